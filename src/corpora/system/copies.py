"""Copy the files of a tree into a folder that a tool may write to."""

import os
import unicodedata
from pathlib import Path

from corpora.errors import CorporaError
from corpora.model.text import printable
from corpora.model.trees import Mode, Tree
from corpora.system.files import make_folders
from corpora.system.locks import one_at_a_time

_BUFFER = 64 * 1024


def copy_tree(tree: Tree, destination: Path) -> Tree:
    """A writable copy of the files in scope, made in their order. Links stay links."""
    here, there = os.path.join(tree.root, ""), os.path.join(destination, "")
    with one_at_a_time:
        make_folders(destination, (file.path for file in tree.files))
        _refuse_aliases(tree, destination)
        for file in tree.files:
            _copy(here + file.path, there + file.path, file.mode)
    return Tree(destination, tuple(file._replace(blob=None) for file in tree.files), tree.pin)


def _copy(source: str, target: str, mode: Mode) -> None:
    if mode == "submodule":
        os.makedirs(target, exist_ok=True)
    elif mode == "symlink":
        os.symlink(os.readlink(source), target)
    else:
        _copy_file(source, target, 0o755 if mode == "executable" else 0o644)


def _copy_file(source: str, target: str, permissions: int) -> None:
    """Most files are small, and `shutil` and file objects would double the time for those."""
    original = os.open(source, os.O_RDONLY)
    try:
        copy = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, permissions)
        try:
            while data := os.read(original, _BUFFER):
                while data:
                    data = data[os.write(copy, data) :]
            os.fchmod(copy, permissions)
        finally:
            os.close(copy)
    finally:
        os.close(original)


def _refuse_aliases(tree: Tree, destination: Path) -> None:
    """Raise an error if two paths would be one file, as on a disk that ignores letter case."""
    first: dict[str, str] = {}
    for file in tree.files:
        other = first.setdefault(unicodedata.normalize("NFD", file.path).casefold(), file.path)
        if other != file.path and _same_name(destination / other, destination / file.path):
            raise CorporaError(
                printable(f'"{other}" and "{file.path}" are one file in the temporary folder. ')
                + 'Point TMPDIR at a disk that tells them apart, or list one under "exclude".'
            )


def _same_name(one: Path, other: Path) -> bool:
    if os.path.lexists(one):
        return os.path.lexists(other) and os.path.samefile(one, other)
    one.touch()
    same = os.path.lexists(other)
    one.unlink()
    return same
