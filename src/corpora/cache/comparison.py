"""Compare a folder with a commit's listing. It hashes every byte and follows no link."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from corpora.cache.objects import GitObject, Listing, TreeEntry, hasher
from corpora.model.trees import Mode, TreeFile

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
