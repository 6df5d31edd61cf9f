"""Write changed trees to disk and measure them, always at one path so that only the files vary."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from corpora.errors import ToolError
from corpora.model.languages import language_of
from corpora.model.measurements import Measurement
from corpora.model.trees import Mode, Tree, TreeFile
from corpora.system.files import remove_tree

Measure = Callable[[Tree], Measurement]
"""The measurer under test. It keeps no result from one call to the next."""


class TreeEntry(NamedTuple):
    """A file to write into a tree. `content` is its bytes, or the path to copy it from."""

    path: str
    mode: Mode
    content: bytes | Path

    @property
    def is_source(self) -> bool:
        return TreeFile(self.path, self.mode).regular and language_of(self.path) is not None

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()


Files = Sequence[TreeEntry]


class Sandbox:
    def __init__(self, tree: Tree, measure: Measure, scratch: Path) -> None:
        self.files = [TreeEntry(file.path, file.mode, tree.root / file.path) for file in tree.files]
        self._name = tree.root.name or "corpus"
        self._pin, self._measure, self._scratch = tree.pin, measure, scratch
        self._whole = self.measure(self.files)

    def unchanged(self, files: Files) -> Measurement:
        """Measure the files, reusing the first result if they are the whole original tree."""
        return self._whole if files == self.files else self.measure(files)

    def measure(
        self, files: Files, *, elsewhere: bool = False, backwards: bool = False
    ) -> Measurement:
        place = self._scratch / ("lab/elsewhere/tests" if elsewhere else "lab")
        root = place / "tree" / (f"moved-{self._name[:64]}" if elsewhere else self._name)
        try:
            root.mkdir(parents=True)
            ordered = sorted(files, key=lambda file: file.path, reverse=backwards)
            made = tuple(_write_file(root, file) for file in ordered)
            return self._measure(Tree(root, made, self._pin, place / "run"))
        except OSError as error:
            raise ToolError(f"cannot make a changed tree: {error.strerror}.") from error
        finally:
            remove_tree(self._scratch / "lab")


def _write_file(root: Path, file: TreeEntry) -> TreeFile:
    target = root / file.path
    target.parent.mkdir(parents=True, exist_ok=True)
    if file.mode == "submodule":
        target.mkdir()
    elif isinstance(file.content, bytes):
        target.write_bytes(file.content)
    else:
        shutil.copyfile(file.content, target, follow_symlinks=False)
    if file.mode == "executable":
        target.chmod(0o755)
    return TreeFile(file.path, file.mode, os.lstat(target).st_size)
