"""Fetch commits and look up refs on a remote, with retries. No error holds a secret."""

import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from corpora.cache import git
from corpora.cache.deadline import Deadline
from corpora.cache.git_config import conditional_settings
from corpora.cache.git_errors import Diagnosis, Remedy, diagnose
from corpora.documents.urls import mask, parse_url
from corpora.errors import FetchError, UsageError
from corpora.model.text import did_you_mean, printable
from corpora.system.files import remove_tree, scratch_folder
from corpora.system.processes import pause

R = TypeVar("R")

RETRY_SECONDS = (0.5, 1.5, 4.0)
RATE_LIMIT_SECONDS = (10.0, 30.0, 60.0, 120.0)

# With less time left, an attempt would only replace the real cause with "timed out".
_MIN_ATTEMPT_SECONDS = 0.5
_REMOTE = "corpora"
_SETTINGS = {
    "fetch.fsckObjects": "false",  # Real history has commits that today's checks refuse.
    "fetch.unpackLimit": "1",  # One pack is quicker to write and to restore than many files.
    "fetch.writeCommitGraph": "false",
    # This also ends a git whose parent was killed, which no deadline of ours can.
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
    # With these, newer gits pass on a rate limit's Retry-After, and leave the waiting to us.
    "http.maxRetries": "1",
    "http.maxRetryTime": "0",
    "http.retryAfter": "1",
    "protocol.version": "2",
}
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")


class _NeedsFullFetch(FetchError):
    """The remote gives whole branches only."""


def download(git_dir: Path, urls: Sequence[str], sha: str, deadline: Deadline) -> None:
    """Make a repository at `git_dir` with the object `sha`, from the first URL that gives it."""

    def fetch(url: str) -> None:
        try:
            _run_with_retries(git_dir, url, [*_FETCH, "--depth=1", _REMOTE, sha], deadline)
        except _NeedsFullFetch:
            refs = [f"+refs/{kind}/*:refs/corpora/{kind}/*" for kind in ("heads", "tags")]
            _run_with_retries(git_dir, url, [*_FETCH, _REMOTE, *refs], deadline)

    _first_that_works(urls, fetch)


def _first_that_works(urls: Sequence[str], action: Callable[[str], R]) -> R:
    errors = []
    for url in urls:
        try:
            return action(url)
        except FetchError as error:
            errors.append(str(error))
    raise FetchError("\n".join(errors))


def resolve_ref(
    url: str, ref: str | None, *, fallbacks: Sequence[str] = (), timeout: float | None = None
) -> str:
    """Find the commit of a tag, a branch or a full ref name. None means the default branch.

    A full SHA is returned as it is, and only a fetch shows that the remote has it. Raises
    UsageError for a ref that names nothing or two things, and FetchError.
    """
    ref = "HEAD" if ref is None else ref
    if re.fullmatch("[0-9a-fA-F]{40}", ref):
        return ref.lower()
    exact = ref == "HEAD" or ref.startswith("refs/")
    args = [_REMOTE, ref, f"{ref}^{{}}"] if exact else ["--heads", "--tags", _REMOTE]
    deadline = Deadline(timeout)

    def list_refs(url: str) -> tuple[str, bytes]:
        with scratch_folder() as folder:
            return url, _run_with_retries(folder / ".git", url, ["ls-remote", *args], deadline)

    url, listing = _first_that_works([url, *fallbacks], list_refs)
    # A tag's peeled line comes after its own, and so replaces it.
    lines = re.findall(r"^(\w+)\t(.+?)(?:\^\{\})?$", listing.decode("utf-8", "replace"), re.M)
    refs: dict[str, str] = {name: sha for sha, name in lines}
    names = [ref] if exact else [f"refs/tags/{ref}", f"refs/heads/{ref}"]
    commits = {refs[name] for name in names if name in refs}
    if len(commits) != 1:
        problem = _missing_ref_problem(ref, list(refs))
        if commits:
            problem = f'"{ref}" is both a tag and a branch. Write "{names[0]}" or "{names[1]}".'
        raise UsageError(printable(f"{mask(url)}: {problem}"))
    if len(commit := commits.pop()) != 40:
        raise UsageError(f"{mask(url)} uses SHA-256 object names. A pin must be SHA-1.")
    return commit


def _missing_ref_problem(ref: str, names: Sequence[str]) -> str:
    if ref == "HEAD":
        return "there is no default branch. Name a branch or a tag."
    if re.fullmatch("[0-9a-fA-F]{4,39}", ref):
        return (
            f'"{ref}" is no tag or branch, and a remote cannot look up a short SHA. '
            "Write all 40 characters."
        )
    short = [name.split("/", 2)[-1] for name in names]
    return f'there is no tag or branch "{ref}".{did_you_mean(ref, short)}'


def _run_with_retries(git_dir: Path, url: str, args: Sequence[str], deadline: Deadline) -> bytes:
    """Run a command against the remote, each attempt in a new repository."""
    source = f"cannot fetch from {printable(mask(url))}"
    remedies: list[Remedy] = []
    while True:
        remove_tree(git_dir)
        git.create_repository(git_dir)
        try:
            result = git.run(git_dir, args, _environment(git_dir, url, deadline), deadline)
        except FetchError as error:
            raise FetchError(f"{source}: {error}") from None
        if result.ok:
            return result.output
        found = diagnose(result.stderr, url)
        wait = _wait(found, remedies.count(found.remedy), deadline)
        remedies.append(found.remedy)
        if wait is None:
            tried = f" ({len(remedies)} attempts)" if len(remedies) > 1 else ""
            failure = _NeedsFullFetch if found.remedy == "full-fetch" else FetchError
            raise failure(f"{source}{tried}: {found.message}")
        pause(wait)


def _environment(git_dir: Path, url: str, deadline: Deadline) -> git.Environment:
    address, login, variables = git.with_login_apart(url)
    own = [*_SETTINGS.items(), (f"remote.{_REMOTE}.url", address), *login]
    # A folder on this machine needs no credentials, so it is spared the look.
    users = conditional_settings(git_dir, own, deadline) if parse_url(url) else ()
    return git.online([*users, *own], **variables)


def _wait(found: Diagnosis, earlier: int, deadline: Deadline) -> float | None:
    """Choose the seconds to wait after a failure with `earlier` ones like it. None gives up."""
    waits = {"retry": RETRY_SECONDS, "wait": RATE_LIMIT_SECONDS}.get(found.remedy, ())
    if earlier >= len(waits):
        return None
    longest = waits[earlier]
    if found.remedy == "wait":
        longest = min(longest, deadline.remaining / 2)
    if max(longest, found.retry_after) + _MIN_ATTEMPT_SECONDS > deadline.remaining:
        return None
    # Jobs that one outage stopped together should not all return together.
    return max(longest * random.uniform(0.5, 1), found.retry_after)
