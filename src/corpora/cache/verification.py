"""Verify that an entry is the pinned commit: a real `.git`, HEAD at the pin, and every byte."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from corpora.cache.deadline import Deadline
from corpora.cache.entry_locks import locked
from corpora.cache.git import create_repository
from corpora.cache.layout import entry_dir
from corpora.cache.objects import (
    GitObject,
    Listing,
    MissingObject,
    TreeEntry,
    git_reader,
    hasher,
    list_commit,
    proof_reader,
)
from corpora.errors import AlteredTree, FetchError
from corpora.model import limits
from corpora.model.pins import Pin
from corpora.model.text import counted, printable, some
from corpora.model.trees import Mode, Tree, TreeFile
from corpora.system.files import scratch_folder

_CHUNK = 1 << 20
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
_MODE_NAMES = {
    "file": "a plain file",
    "executable": "an executable file",
    "symlink": "a symbolic link",
    "submodule": "an empty folder",
}


class FileDifference(NamedTuple):
    path: str
    what: str


class TreeComparison(NamedTuple):
    """`files` is the whole tree only if there are no `differences`."""

    files: tuple[TreeFile, ...]
    differences: tuple[FileDifference, ...]
    lfs_pointers: tuple[str, ...]


class _Content(NamedTuple):
    mode: Mode
    blob: str
    size: int
    lfs_pointer: bool = False


def compare(folder: Path, listing: Listing) -> TreeComparison:
    """Compare every path, mode and content. Raises OSError if something cannot be read."""
    present = _scan(folder, listing)
    files, pointers = [], []
    differences = [
        FileDifference(os.fsdecode(path), "is extra") for path in present.keys() - listing
    ]
    for path, pinned in sorted(listing.items()):
        name, found = os.fsdecode(path), present.get(path)
        # A submodule is an empty folder, and archives often drop those.
        if pinned.mode == "submodule" and found is None:
            files.append(TreeFile(name, "submodule", 0, pinned.blob))
            continue
        content = found and _read(found)
        if content and (content.mode, content.blob) == pinned:
            files.append(TreeFile(name, content.mode, content.size, content.blob))
            if content.lfs_pointer:
                pointers.append(name)
        else:
            what = _change(content, pinned) if found else "is missing"
            differences.append(FileDifference(name, what))
    return TreeComparison(tuple(files), tuple(sorted(differences)), tuple(pointers))


def _scan(folder: Path, listing: Listing) -> dict[bytes, os.DirEntry[bytes]]:
    """List everything under `folder`, except its `.git` and the listing's own folders."""
    folders = {path for path, pinned in listing.items() if pinned.mode == "submodule"}
    for path in listing:
        while (path := path.rpartition(b"/")[0]) and path not in folders:
            folders.add(path)
    present = {}
    pending = [(b"", os.fsencode(folder))]
    while pending:
        prefix, location = pending.pop()
        with os.scandir(location) as children:
            for child in children:
                path = prefix + child.name
                if path in folders and child.is_dir(follow_symlinks=False):
                    pending.append((path + b"/", child.path))
                elif path != b".git":
                    present[path] = child
    return present


def _read(found: os.DirEntry[bytes]) -> _Content | None:
    """Hash a file or a symbolic link. None for a folder, a pipe or a device."""
    if found.is_symlink():
        target = os.readlink(found.path)
        return _Content("symlink", GitObject("blob", target).name, len(target))
    if not found.is_file(follow_symlinks=False):
        return None
    descriptor = os.open(found.path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        digest = hasher("blob", status.st_size)
        # Asking for one byte more than is there finds the end without a second call.
        step = min(status.st_size + 1, _CHUNK)
        chunk = head = os.read(descriptor, step)
        left = status.st_size - len(chunk)
        digest.update(chunk)
        while chunk and left > 0:
            digest.update(chunk := os.read(descriptor, step))
            left -= len(chunk)
    finally:
        os.close(descriptor)
    mode: Mode = "executable" if status.st_mode & stat.S_IXUSR else "file"
    return _Content(mode, digest.hexdigest(), status.st_size, head.startswith(_LFS_POINTER))


def _change(content: _Content | None, pinned: TreeEntry) -> str:
    if content is None or content.mode != pinned.mode:
        return f"has another mode (it should be {_MODE_NAMES[pinned.mode]})"
    return "points elsewhere" if pinned.mode == "symlink" else "has other contents"


def verify(entry: Path, pin: Pin, deadline: Deadline) -> TreeComparison:
    """Verify an entry without writing. Raises AlteredTree, or FetchError if it is unreadable."""
    try:
        comparison = compare(entry, _listing(entry, pin, deadline))
    except MissingObject as error:
        raise altered(entry, pin, f"in its .git, {error}") from None
    except OSError as error:
        raise FetchError(f"cannot verify {entry}: {error}") from error
    if comparison.differences:
        raise altered(entry, pin, describe(comparison))
    return comparison


def altered(entry: Path, pin: Pin, how: str) -> AlteredTree:
    return AlteredTree(
        f"the cached tree is not the pinned commit: {how}. It was left as it is, in {entry}. "
        f"To replace it, run `corpora fetch --repair {pin.repo}`."
    )


def describe(comparison: TreeComparison) -> str:
    return printable(some([f"{path} {what}" for path, what in comparison.differences], 5))


def unfetched_warnings(comparison: TreeComparison) -> tuple[str, ...]:
    """Warn of submodules and Git LFS files, whose content is not fetched."""
    submodules = [file.path for file in comparison.files if file.mode == "submodule"]
    kinds = (
        (submodules, "submodule", "not fetched"),
        (comparison.lfs_pointers, "Git LFS file", "present only as a pointer"),
    )
    return tuple(
        printable(f"{counted(len(paths), noun)}, {state}: {some(paths, 3)}")
        for paths, noun, state in kinds
        if paths
    )


def _listing(entry: Path, pin: Pin, deadline: Deadline) -> Listing:
    git_dir = entry / ".git"
    if git_dir.is_symlink() or not (git_dir / "HEAD").is_file():
        raise altered(entry, pin, "it has no .git folder of its own")
    if (git_dir / "HEAD").read_bytes().strip() != pin.sha.encode():
        with git_reader(git_dir, deadline) as read:
            head = read("HEAD")
        if head is None or head.name != pin.sha:
            raise altered(entry, pin, f"HEAD is at {head.name if head else 'no readable commit'}")
    with suppress(MissingObject):
        return list_commit(proof_reader(git_dir), pin.sha)[0]
    # Another program made this entry, or its proof is damaged. Git is shown its objects only,
    # since the rest of a restored `.git` may lack the empty folders that git insists on.
    with scratch_folder() as stand_in:
        create_repository(stand_in)
        with git_reader(stand_in, deadline, GIT_OBJECT_DIRECTORY=str(git_dir / "objects")) as read:
            return list_commit(read, pin.sha)[0]


@contextmanager
def use_files(root: Path, pin: Pin, paths: Collection[str]) -> Iterator[Tree | None]:
    """Yield a locked tree of those `paths`, as UTF-8 spells them, that the commit has.

    Each regular file in it has the pinned bytes. None means that this could not be shown, and
    that `entries.use` must fetch or verify the entry.
    """
    entry = entry_dir(root, pin)
    with locked(entry, Deadline()) as present:
        yield _verified(entry, pin, paths) if present else None


def _verified(entry: Path, pin: Pin, paths: Collection[str]) -> Tree | None:
    try:
        listing, _ = list_commit(proof_reader(entry / ".git"), pin.sha)
        files = tuple(
            TreeFile(os.fsdecode(path), pinned.mode, blob=pinned.blob)
            for path, pinned in sorted(listing.items())
            if path.decode("utf-8", "surrogateescape") in paths
        )
        intact = all(_blob(entry / file.path) == file.blob for file in files if file.regular)
    except (MissingObject, OSError):
        return None
    return Tree(entry, files, pin) if intact else None


def _blob(file: Path) -> str | None:
    small = file.is_file() and file.stat().st_size <= limits.SOURCE_BYTES
    return GitObject("blob", file.read_bytes()).name if small else None
