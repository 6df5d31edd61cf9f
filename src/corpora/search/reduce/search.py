"""The state of one reduction: the best case so far, where its target lies, and what was tried."""

import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from corpora.model.progress import Progress
from corpora.model.text import counted
from corpora.search.reduce.outline import Outline
from corpora.search.reduce.source import Case, Files, Position, Source, line_start

Width = Callable[[str], int]

_WIDTHS: tuple[Width, ...] = (
    len,
    lambda text: len(text.encode("utf-16-le", "surrogatepass")) // 2,
    lambda text: len(text.encode(errors="surrogateescape")),
    lambda text: len(text.expandtabs()),
)
"""Tools count columns in characters, UTF-16 units, bytes or screen cells, and do not say which."""


class Target(NamedTuple):
    path: str
    span: range | None = None
    """Its bytes in the original file: a token or a line. None if it is the whole file."""
    width: Width | None = None
    """How the tool counts columns. None if the target is a whole line."""

    def position(self, source: Source | None) -> Position:
        if source is None or not source.target:
            return Position(self.path)
        data, start, stop = source.data, source.target.start, source.target.stop
        line = data.count(b"\n", 0, start) + 1
        if self.width is None:
            return Position(self.path, line)
        first = line_start(data, start)
        columns = (self.width(_text(data[first:offset])) + 1 for offset in (start, stop))
        return Position(self.path, line, *columns)


def locate(position: Position, data: bytes) -> Target:
    """The token at a position; or else its line; or else, past the last line, its file."""
    path = position.path
    lines = list(re.finditer(rb"[^\n]*\n|[^\n]+", data))
    if not 0 < position.line <= len(lines):
        return Target(path)
    end = lines[position.line - 1].end()
    start = line_start(data, end - 1)
    if position.column > 0:
        root = Outline(path, Source.of(data)).root
        inside = []
        for width in _WIDTHS:
            offset = start + _offset(_text(data[start:end]), position.column, width)
            token = root.path_to(offset, offset + 1)[-1]
            if offset < end and token is not root and not token.children:
                target = Target(path, range(max(token.start, start), min(token.end, end)), width)
                if token.start == offset:
                    return target
                inside.append(target)
        if inside and inside[0].width is len:
            return inside[0]
    line = data[start:end]
    if line.strip():
        start, end = end - len(line.lstrip()), start + len(line.rstrip())
    return Target(path, range(start, end) or None)


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _offset(line: str, column: int, width: Width) -> int:
    characters = bisect_left(range(len(line)), column - 1, key=lambda count: width(line[:count]))
    return len(line[:characters].encode(errors="surrogateescape"))


class BudgetSpent(Exception):
    """One more candidate would be one too many."""


class Search:
    """Passes propose candidates here. One that is still interesting becomes the best case."""

    def __init__(
        self,
        files: Mapping[str, bytes],
        target: Target | None,
        is_interesting: Callable[[Case], bool],
        budget: int,
        progress: Progress,
        keep: Sequence[re.Pattern[str]] = (),
    ) -> None:
        self.target = target
        self.candidates = 0
        self.improvements = 0
        self.failed: set[Hashable] = set()
        """Steps that lost the case, and would most likely lose it in a smaller file too."""
        self.invalid: dict[Hashable, int] = {}
        """Steps that broke the syntax, with the count of improvements when they last did."""
        self._original = files
        self._is_interesting = is_interesting
        self._budget = budget
        self._progress = progress
        self._keep = keep
        self._kept_lines: dict[str, Counter[str]] = {}
        self._outlines: dict[str, Outline] = {}
        self.best = self._case(sorted(files), {})
        self._seen = {_digest(self.best)}

    def outline(self, path: str) -> Outline:
        """The best version of a file."""
        if path not in self._outlines:
            span = self.target.span if self.target and self.target.path == path else None
            self._outlines[path] = Outline(path, Source.of(self._original[path], span))
        return self._outlines[path]

    def use_lines(self, path: str) -> None:
        """From now on, cut this file by lines and brackets."""
        self._outlines[path] = Outline(path, self.outline(path).source, by_lines=True)

    def try_files(self, paths: Iterable[str]) -> bool:
        """Whether the case holds with only these files."""
        case = self._case(paths, self.best.files.edited)
        return bool(case.files) and self._run(case)

    def try_version(self, outline: Outline) -> bool:
        """Whether the case holds with this version of a file. An invalid one costs no run."""
        if not outline.is_as_valid_as(self.outline(outline.path)):
            return False
        if self._keep and self._loses_kept_line(outline):
            return False
        edited = {**self.best.files.edited, outline.path: outline.source.data}
        if not self._run(self._case(self.best.files, edited, outline)):
            return False
        self._outlines[outline.path] = outline
        return True

    def _loses_kept_line(self, outline: Outline) -> bool:
        """Whether a line that the user wants is gone or cut. Its indentation may change."""
        path = outline.path
        if path not in self._kept_lines:
            kept = matching_lines(self._original[path], self._keep)
            self._kept_lines[path] = Counter(line.strip() for line in kept)
        lines = Counter(line.strip() for line in _text(outline.source.data).split("\n"))
        return not self._kept_lines[path] <= lines

    def _case(
        self, paths: Iterable[str], edited: Mapping[str, bytes], new: Outline | None = None
    ) -> Case:
        files = Files(self._original, paths, edited)
        if self.target is None:
            return Case(files, None)
        outline = new if new and new.path == self.target.path else self.outline(self.target.path)
        return Case(files, self.target.position(outline.source))

    def _run(self, case: Case) -> bool:
        digest = _digest(case)
        if digest in self._seen:
            return False
        if self.candidates >= self._budget:
            raise BudgetSpent
        self._seen.add(digest)
        self.candidates += 1
        interesting = self._is_interesting(case)
        if interesting:
            self.best = case
            self.improvements += 1
        self._progress.advance(_size(self.best.files))
        return interesting


def matching_lines(data: bytes, patterns: Sequence[re.Pattern[str]]) -> list[str]:
    lines = (line.removesuffix("\r") for line in _text(data).removesuffix("\n").split("\n"))
    return [line for line in lines if any(pattern.search(line) for pattern in patterns)]


def _digest(case: Case) -> bytes:
    contents = [(path, case.files.edited.get(path)) for path in case.files]
    return hashlib.sha256(ascii(contents).encode()).digest()


def _size(files: Files) -> str:
    """The number of files, and their bytes once editing has begun and so they have been read."""
    size = f", {counted(sum(map(len, files.values())), 'byte')}" if files.edited else ""
    return counted(len(files), "file") + size
