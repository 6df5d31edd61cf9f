"""The measured tool's own repository. It is only read: no checkout, index or ref is touched."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from corpora.cache.git import parameters, with_login_apart
from corpora.cache.store import alone, get_or_make
from corpora.documents.settings.definitions import digest
from corpora.documents.urls import mask
from corpora.errors import FetchError, UsageError
from corpora.model.text import printable
from corpora.system.processes import clean_environment, supervised

_URL = re.compile(r"[a-z][a-z0-9+]*://|[^/]+@[^/]+:")
_COMMIT_ID = re.compile(r"[0-9a-f]{40}")
_GET_HISTORY = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."


class Commit(NamedTuple):
    sha: str
    subject: str


class GitFailed(Exception):
    """Git refused. The message is the last that it said."""


def git(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
    """Run git in a folder with the user's own settings, and give its output."""
    process = subprocess.Popen(
        ["git", *arguments],
        cwd=folder,
        env=clean_environment() | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    with process, supervised(process):
        output, errors = process.communicate(stdin)
    if process.returncode:
        raise GitFailed(printable(mask(errors.decode(errors="replace").strip()[-300:])))
    return output


class Repository(NamedTuple):
    """A folder of the tool's source. Only the files under it count, wherever its .git lies."""

    folder: Path

    def _says(self, question: str) -> bool | None:
        """Git's answer to a question of `rev-parse`, or None outside a repository."""
        try:
            return git(self.folder, "rev-parse", question).strip() == b"true"
        except GitFailed:
            return None

    @property
    def is_bare(self) -> bool | None:
        return self._says("--is-bare-repository")

    def commit(self, revision: str) -> Commit:
        """Look up a branch, a tag or any other name that git has for a commit."""
        try:
            asked = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
            sha = git(self.folder, "rev-parse", *asked).decode().strip()
            return self._log("-1", sha)[0]
        except (GitFailed, ValueError):
            raise UsageError(self._why_missing(revision)) from None

    def _why_missing(self, revision: str) -> str:
        name, shallow = printable(revision), self._says("--is-shallow-repository")
        if shallow is None:
            advice = 'Set "repo" in the "build" table.'
            return f'{self.folder} is in no git repository, so it has no "{name}". {advice}'
        advice = "Check its spelling, or get it with `git fetch`."
        if git(self.folder, "for-each-ref", f"refs/remotes/origin/{revision}"):
            advice = f'Did you mean "origin/{name}"?'
        elif shallow:
            advice = f"The clone is shallow. {_GET_HISTORY}"
            advice += f" For one branch or tag, `git fetch origin {name}:{name}` is enough."
        return f'the tool\'s repository has no commit "{name}". {advice}'

    def history(self, base: Commit, head: Commit) -> list[Commit]:
        """The base, and then the head's first-parent commits that it lacks, oldest first."""
        try:
            git(self.folder, "merge-base", "--is-ancestor", base.sha, head.sha)
        except GitFailed:
            advice = "Name one that is, such as the one that `git merge-base` prints."
            if self._says("--is-shallow-repository"):
                advice = f"The clone is shallow. {_GET_HISTORY}"
            raise UsageError(
                f"{base.sha[:12]} is no ancestor of {head.sha[:12]}. {advice}"
            ) from None
        return [base, *self._log("--first-parent", "--reverse", f"{base.sha}..{head.sha}")]

    def _log(self, *arguments: str) -> list[Commit]:
        listed = git(self.folder, "rev-list", "--encoding=UTF-8", "--format=%s", *arguments, "--")
        entries = re.findall(
            r"^commit ([0-9a-f]{40,})\n(?:(?!commit [0-9a-f]{40,}$)(.*)\n)?",
            listed.decode(errors="replace"),
            re.M,
        )
        return [Commit(*entry) for entry in entries]


@contextmanager
def open_repository(
    repo: str, project: Path, cache: Path, wanted: Sequence[str | None], *, offline: bool
) -> Iterator[Repository]:
    """A folder from the project's root, or a cached clone of a URL that has these revisions."""
    if not _URL.match(repo):
        if not (folder := project / Path(repo).expanduser()).is_dir():
            raise UsageError(
                f'"repo" of the "build" table, "{printable(repo)}", is no folder. Correct it.'
            )
        yield Repository(folder.resolve())
        return

    def update(clone: Path) -> None:
        if offline:
            raise FetchError(f"--offline cannot fetch {mask(repo)}. Run once without it.")
        try:
            git(clone, "init", "--quiet", "--bare", "--template=")
            refs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "+HEAD:refs/default")
            address, login, env = with_login_apart(repo)
            inherited = os.environ.get("GIT_CONFIG_PARAMETERS", "")
            env["GIT_CONFIG_PARAMETERS"] = f"{inherited} {parameters(login)}".strip()
            fetch = ("fetch", "--quiet", "--prune", "--no-write-fetch-head")
            git(clone, *fetch, "--", address, *refs, env=env)
            git(clone, "update-ref", "--no-deref", "HEAD", "refs/default")
        except GitFailed as error:
            raise FetchError(f"cannot fetch the tool from {mask(repo)}: {error}") from None
        fetched.append(clone)

    fetched: list[Path] = []
    with get_or_make(cache, "repository", digest(repo), update) as clone:
        # A commit's id always means the same, while a branch may have moved.
        if not (fetched or offline or all(_has(clone, each) for each in wanted)):
            with alone(clone):
                update(clone)
        yield Repository(clone)


def _has(clone: Path, revision: str | None) -> bool:
    if not _COMMIT_ID.fullmatch(revision or ""):
        return False
    return b" commit " in git(clone, "cat-file", "--batch-check", stdin=f"{revision}\n".encode())
