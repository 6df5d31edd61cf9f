"""Fetch a pinned commit into a new folder, check it out and verify it."""

import errno
import os
import stat
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from corpora.cache import git
from corpora.cache.deadline import Deadline
from corpora.cache.git_errors import NO_COMMIT, diagnose
from corpora.cache.objects import (
    PROOF,
    Listing,
    MissingObject,
    Reader,
    first_reference,
    git_reader,
    list_commit,
)
from corpora.cache.remotes import download
from corpora.cache.verification import TreeComparison, compare, describe
from corpora.errors import FetchError
from corpora.model.text import printable

_ENTRY_PATH_BYTES = 100
"""About what a staging folder adds to a path, however short the cache's own path is."""


def check_out(folder: Path, urls: Sequence[str], sha: str, deadline: Deadline) -> TreeComparison:
    """Fetch, write and verify, in three git calls. Raises FetchError or OSError."""
    git_dir = folder / ".git"
    download(git_dir, urls, sha, deadline)
    with git_reader(git_dir, deadline) as read:
        _require_commit(read, sha)
        try:
            listing, proof = list_commit(read, sha)
        except MissingObject as error:
            raise FetchError(f"the remote sent an incomplete commit: {error}.") from None
    _require_short_paths(folder, listing)
    args = [f"--work-tree={folder}", "read-tree", "--reset", "-u", sha]
    result = git.run(git_dir, args, git.isolated(), deadline)
    comparison = compare(folder, listing)
    if not result.ok or comparison.differences:
        cause = f"{describe(comparison)}." if result.ok else diagnose(result.stderr).message
        raise FetchError(f"cannot check out the commit: {_disk_problem(git_dir, listing) or cause}")
    # A file in refs/ keeps that folder in an archive that drops empty ones. Git needs it.
    for name in ("HEAD", "refs/pinned"):
        (git_dir / name).write_text(f"{sha}\n", encoding="ascii")
    (git_dir / PROOF).write_bytes(proof)
    return comparison


def _require_commit(read: Reader, sha: str) -> None:
    found = target = read(sha)
    if found is None:
        raise FetchError(f"{NO_COMMIT}.")
    if found.kind == "commit":
        return
    while target and target.kind == "tag":
        target = read(first_reference(target.body))
    what = "an annotated tag" if found.kind == "tag" else f"a {found.kind}"
    fix = "Pin a commit"
    if target and target.kind == "commit":
        fix = f'Write the commit that it names, "{target.name}"'
    raise FetchError(f"{sha} is {what}, not a commit. {fix}.")


def _require_short_paths(folder: Path, listing: Listing) -> None:
    """Refuse a tree with a path past the system's limit, before any of it is written."""
    path_max = os.pathconf(folder, "PC_PATH_MAX")
    # The limit also counts the slash after the folder, and a closing zero byte.
    room = path_max - len(os.fsencode(folder)) - 2
    path = max(listing, key=len, default=b"")
    if len(path) > room:
        could_fit = len(path) + _ENTRY_PATH_BYTES < path_max
        fix = " Use a --cache-dir with a shorter path." if could_fit else ""
        start = printable(os.fsdecode(path[:60]))
        raise FetchError(
            f"cannot check out the commit: the path {start}... is too long. It has {len(path)} "
            f"bytes, and this system's limit (PATH_MAX) leaves {room} in the cache.{fix}"
        )


def _disk_problem(scratch: Path, listing: Listing) -> str | None:
    """Probe the file system, and say why it cannot hold the tree, or return None."""
    probe = scratch / "probe"
    try:
        probe.touch()
    except OSError:
        return None
    lack = None
    if (scratch / "PROBE").exists() and (pair := _case_collision(listing)):
        lack = f"ignores letter case, and the tree has both {pair[0]} and {pair[1]}"
    elif any(pinned.mode == "symlink" for pinned in listing.values()) and not _can_link(probe):
        lack = "has no symbolic links, and the tree has some"
    elif not _keeps_executable_bit(probe):
        lack = "does not keep the executable bit"
    return lack and printable(
        f"the cache's file system {lack}. Set CORPORA_CACHE_DIR to a folder on another one."
    )


def _case_collision(listing: Listing) -> tuple[str, str] | None:
    """Find two paths that only letter case or Unicode normalisation tells apart."""
    seen: dict[str, str] = {}
    for path in map(os.fsdecode, sorted(listing)):
        while path:
            other = seen.setdefault(unicodedata.normalize("NFD", path).casefold(), path)
            if other != path:
                return other, path
            path = path.rpartition("/")[0]
    return None


def _can_link(probe: Path) -> bool:
    try:
        probe.with_name("probe-link").symlink_to(probe.name)
    except OSError as error:
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return True


def _keeps_executable_bit(probe: Path) -> bool:
    for mode in (0o700, 0o600):
        with suppress(OSError):
            probe.chmod(mode)
        if (probe.stat().st_mode ^ mode) & stat.S_IXUSR:
            return False
    return True
