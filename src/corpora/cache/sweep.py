"""Free space in the cache. Only what corpora made and nobody uses goes; no link is followed."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import get_args

from corpora.cache.deadline import Deadline
from corpora.cache.entry_locks import discard, locked, staging
from corpora.cache.layout import is_entry_name, logs_dir, results_dir, staging_dir, store_dir
from corpora.cache.objects import PROOF
from corpora.cache.store import MARK, PRIVATE, Kind, pools_dir
from corpora.errors import FetchError
from corpora.model.cache import Garbage, GarbageKind
from corpora.model.limits import MIB
from corpora.system.files import abandoned_scratch_folders, remove_tree

RESULT_DAYS = 30
RESULT_BYTES = 512 * MIB
STORE_BYTES = 8 * 1024 * MIB
LOG_DAYS = 14

_DAY = 24 * 60 * 60


def entries(root: Path) -> list[Path]:
    """List the folders that have an entry's name, whoever made them."""
    return [path for path in _children(root, root) if is_entry_name(path.name) and _is_folder(path)]


def made_by_corpora(entry: Path) -> bool:
    return _is_folder(entry / ".git") and os.path.isfile(entry / ".git" / PROOF)


def remove_entry(entry: Path, *, dry_run: bool) -> Garbage:
    remove = partial(_check_unused, entry) if dry_run else partial(discard, entry, Deadline(0))
    return _attempt("entry", entry, remove)


def remove_staging(root: Path, *, dry_run: bool) -> Iterator[Garbage]:
    """Remove the staging folders that no running process has locked."""

    def remove(folder: Path) -> None:
        with staging(root / folder.name, Deadline(0)) as unused:
            # Taking it has emptied it, unless something cannot be removed: this says why.
            for leftover in unused.parent.iterdir():
                remove_tree(leftover)

    for folder in _children(root, staging_dir(root)):
        if is_entry_name(folder.name) and _is_folder(folder):
            yield _attempt("staging", folder, partial(_check_unused if dry_run else remove, folder))


def remove_copies(*, dry_run: bool) -> Iterator[Garbage]:
    """Remove the run directories that killed runs left in the temporary folder."""
    for folder in abandoned_scratch_folders():
        yield _attempt("copy", folder, None if dry_run else partial(remove_tree, folder))


def trim_store(root: Path, *, dry_run: bool) -> Iterator[Garbage]:
    """Remove builds, environments and results that are unfinished, old, or over the budget.

    A build that holds a private file of the working tree goes at any age.
    """

    def remove(entry: Path) -> None:
        with locked(entry, Deadline(0), exclusive=True) as present:
            if present and not dry_run:
                (entry / MARK).unlink(missing_ok=True)
                remove_tree(entry)

    kinds: dict[Path, GarbageKind] = {
        entry: kind if kind in get_args(GarbageKind) else "build"
        for kind in get_args(Kind)
        for entry in filter(_is_folder, _children(root, store_dir(root) / kind))
    }
    uses = []
    for entry in kinds:
        is_private = entry.parent.name == "build" and (entry / "content" / PRIVATE).exists()
        uses.append((0 if is_private else _last_use(entry / MARK), entry))
    for entry in _expired(uses, RESULT_DAYS, STORE_BYTES):
        yield _attempt(kinds[entry], entry, partial(remove, entry))
    for pool in () if dry_run else _children(root, pools_dir(root)):
        with suppress(OSError):
            if pool.is_file():  # The note that a tool reads {source}. The next run finds out anew.
                pool.unlink()
            for file in _children(root, pool):
                if file.lstat().st_nlink == 1:  # No checkout has it any more.
                    file.unlink()


def trim(root: Path, *, dry_run: bool) -> Iterator[Garbage]:
    """Remove old logs and results, and the least recently used results over the budget."""
    folders: tuple[tuple[GarbageKind, Path, int, float], ...] = (
        ("result", results_dir(root), RESULT_DAYS, RESULT_BYTES),
        ("log", logs_dir(root), LOG_DAYS, float("inf")),
    )
    for kind, folder, days, budget in folders:
        uses = [(_last_use(path), path) for path in _children(root, folder)]
        for path in _expired(uses, days, budget):
            yield _attempt(kind, path, None if dry_run else partial(remove_tree, path))


def _expired(uses: list[tuple[float, Path]], days: int, budget: float) -> Iterator[Path]:
    """The paths that were last used over `days` ago, or that newer ones leave no room for."""
    for used, path in sorted(uses, reverse=True):
        budget -= _size(path)
        if budget < 0 or used < time.time() - days * _DAY:
            yield path


def _attempt(kind: GarbageKind, path: Path, remove: Callable[[], None] | None) -> Garbage:
    garbage = Garbage(kind, path, _size(path))
    try:
        if remove:
            remove()
    except FetchError:
        return garbage._replace(in_use=True)
    except FileNotFoundError:
        return garbage._replace(size=0)  # Another `gc` came first.
    except OSError as error:
        return garbage._replace(error=error.strerror or str(error))
    return garbage


def _check_unused(folder: Path) -> None:
    with locked(folder, Deadline(0), exclusive=True):
        pass


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _children(root: Path, folder: Path) -> list[Path]:
    """List a folder, unless the path from the root to it goes through a link."""
    if not folder.is_dir() or folder.resolve() != root.resolve() / folder.relative_to(root):
        return []
    return sorted(folder.iterdir())


def _last_use(path: Path) -> float:
    """A file's time, or 0 if there is none."""
    try:
        return path.lstat().st_mtime
    except FileNotFoundError:
        return 0


def _size(path: Path) -> int:
    """Add up the space on disk, which for many small files is far more than their lengths."""
    walk = os.walk(path) if _is_folder(path) else ()
    inside = (os.path.join(at, name) for at, folders, files in walk for name in folders + files)
    blocks = 0
    for each in (os.fspath(path), *inside):
        with suppress(OSError):
            status = os.lstat(each)
            # Checkouts that share a file each count a part of it. One link is the pool's.
            sharers = 1 if stat.S_ISDIR(status.st_mode) else max(1, status.st_nlink - 1)
            blocks += status.st_blocks // sharers
    return blocks * 512
