"""Write changed trees to disk, measure them, and turn the measurements into tables of numbers."""

import math
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from corpora.errors import ToolError
from corpora.model.audit import Difference
from corpora.model.languages import language_of
from corpora.model.measurements import Finding, Measurement
from corpora.model.trees import Mode, Tree, TreeFile
from corpora.system.files import remove_tree

Measure = Callable[[Tree], Measurement]
"""The measurer under test. It keeps no result from one call to the next."""


class FileToWrite(NamedTuple):
    """A file to write into a tree. `content` is its bytes, or the path to copy it from."""

    path: str
    mode: Mode
    content: bytes | Path

    @property
    def is_source(self) -> bool:
        return TreeFile(self.path, self.mode).regular and language_of(self.path) is not None

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read_bytes()


Files = Sequence[FileToWrite]


class Workbench:
    def __init__(
        self, tree: Tree, measure: Measure, scratch: Path, files: Files | None = None
    ) -> None:
        """`files` take the place of the tree's own."""
        own = [FileToWrite(file.path, file.mode, tree.root / file.path) for file in tree.files]
        self.files = own if files is None else list(files)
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


def _write_file(root: Path, file: FileToWrite) -> TreeFile:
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


class CountKey(NamedTuple):
    """The key of one number in a table. Fields that a relation ignores are left empty."""

    kind: str
    quantity: Literal["count", "value"] = "count"
    path: str | None = None
    """None for the kind's total."""
    line: int = 0
    column: int = 0
    message: str = ""

    @property
    def where(self) -> str:
        position = [str(part) for part in (self.path, self.line, self.column) if part]
        return " ".join(filter(None, (":".join(position), self.message)))


Table = dict[CountKey, float]
View = Callable[[Finding], Finding]
"""A finding as a relation expects to see it."""


def identity(finding: Finding) -> Finding:
    return finding


def by_line(finding: Finding) -> Finding:
    """Drop the message, which may quote a line number or a module's name."""
    return finding._replace(message="")


def by_file(finding: Finding) -> Finding:
    return finding._replace(line=0, column=0, message="")


def tabulate(measured: Measurement, view: View) -> Table:
    """Tabulate each kind's total, and the count or summed value of findings at each place."""
    parts: list[Table] = [{CountKey(kind): count for kind, count in measured.counts.items()}]
    for path, line, column, kind, message, value, *_ in map(view, measured.findings):
        key = CountKey(kind, "count", path, line, column, message)
        parts.append({key: 1} if value is None else {key._replace(quantity="value"): value})
    return sum_tables(parts)


def sum_tables(tables: Iterable[Table]) -> Table:
    total: Table = {}
    for each in tables:
        for key, number in each.items():
            total[key] = total.get(key, 0) + number
    return total


class CountComparison(NamedTuple):
    """The predicted and the measured table of a changed tree."""

    expected: Table
    actual: Table
    tested_kinds: set[str]
    """The kinds of which the change could have moved a number."""

    def differing(self) -> list[CountKey]:
        """List the keys whose numbers differ by more than rounding, totals first."""
        expected, actual = self.expected, self.actual
        keys = [
            key
            for key in expected.keys() | actual.keys()
            if not math.isclose(expected.get(key, 0), actual.get(key, 0), rel_tol=1e-12)
        ]
        return sorted(keys, key=lambda key: (key.path is not None, key.where, key[:2]))

    def at(self, key: CountKey) -> Difference:
        numbers = self.expected.get(key, 0), self.actual.get(key, 0)
        return Difference(key.kind, key.where, key.quantity, *numbers)
