"""Turn the arguments of `add` into requests. Every problem in them is raised before git starts."""

import os
from collections.abc import Sequence
from pathlib import Path

from corpora.documents.pins import repo_problem
from corpora.documents.remotes import checked_remote, filled, is_local, remote_url
from corpora.documents.requests import (
    format_of,
    not_a_list,
    parse_requests,
    parse_source,
    starter_requests,
)
from corpora.documents.text.decoding import Text
from corpora.documents.urls import quoted, without_secrets
from corpora.errors import InvalidDocument, UsageError
from corpora.model import limits
from corpora.model.options import StrPath
from corpora.model.pinning import Request
from corpora.runner.run import Run
from corpora.workspace.reading import read_text, shown


def requests_of(
    run: Run, repos: Sequence[str], from_file: StrPath | None, name: str | None, starter: str | None
) -> list[Request]:
    """Return the requests, each with the manifest's spelling of a repository that it has."""
    listing = None if from_file is None else _read_list(Path(from_file))
    if name is None:
        requests = parse_requests(repos, listing)
    elif len(repos) == 1 and listing is None and starter is None:
        requests = [_renamed(run, parse_source(repos[0]), name)]
    else:
        raise UsageError("--as names one repository, as in `corpora add URL --as OWNER/NAME`.")
    if starter is not None:
        named = {each.repo.lower() for each in requests}
        # A repository that the user has pinned already stays at the user's commit.
        pinned = {entry.repo.lower(): (entry.sha,) for entry in run.manifest.corpora}
        requests += [
            each._replace(refs=pinned.get(each.repo.lower(), each.refs))
            for each in starter_requests(starter)
            if each.repo.lower() not in named
        ]
        if starter.strip().lower() == "rust" and run.workspace.config.settings().builtin:
            run.progress.note("The built-in measurers do not read Rust. Configure one that does.")
    if not requests:
        cause = f"{listing.file} names no repository" if listing else "there is nothing to add"
        raise UsageError(
            f"{cause}. Name one, as in `corpora add OWNER/NAME`, or try --starter LANGUAGE."
        )
    spelled = {repo.lower(): repo for repo in run.workspace.config.corpus}
    spelled |= {entry.repo.lower(): entry.repo for entry in run.manifest.corpora}
    return [each._replace(repo=spelled.get(each.repo.lower(), each.repo)) for each in requests]


def _read_list(path: Path) -> Text:
    try:
        return read_text(path, limits.CONFIGURATION_BYTES)
    except InvalidDocument:
        # Advice on its encoding or its size would be of no use for a spreadsheet or an archive.
        if path.is_file() and os.access(path, os.R_OK) and (what := format_of(path.name)):
            raise not_a_list(shown(path), what) from None
        raise


def _renamed(run: Run, source: Request, name: str) -> Request:
    """Give a request the user's name, the `remote` to commit, and the URL to fetch from now."""
    if message := repo_problem(name):
        raise UsageError(f"--as {message}")
    root, address = run.workspace.root, source.address
    if address is None:
        remote = filled(run.workspace.config.remote_of(source.repo), source.repo)
        return source._replace(repo=name, remote=remote, url=run.urls(source.repo)[0])
    if address.startswith("."):
        # The user's path starts here, and that of a remote at the workspace's root.
        relative = os.path.relpath(os.path.realpath(address), root)
        address = relative if relative.startswith("../") else f"./{relative}"
    try:
        remote = checked_remote(without_secrets(address))
    except ValueError as error:
        raise UsageError(f"{quoted(address)} {error}") from None
    # A mirror's copy of another repository by this name must not be pinned in its place.
    url = remote_url(address, name, root)
    url = url if is_local(url) else run.urls(name, address)[0]
    return source._replace(repo=name, remote=remote, url=url)
