"""The files of a case, each file's bytes under edits, and where the target lies in them."""

import codecs
import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from corpora.search.reduce.outline import Outline


class Position(NamedTuple):
    """A place in a file. Lines and columns count from 1, and 0 means that there is none."""

    path: str
    line: int = 0
    column: int = 0
    end_column: int = 0
    """Just past the token that the target pointed at. A reduction fills this in."""

    def covers(self, path: str, line: int, column: int) -> bool:
        """Whether a finding at that place is the one that is being followed."""
        if path != self.path or (self.line and line != self.line):
            return False
        return not (self.column and column) or self.column <= column < self.end_column


class Files(Mapping[str, bytes]):
    """Some of the original files, a few of them edited. The others are read only on demand."""

    def __init__(
        self, original: Mapping[str, bytes], paths: Iterable[str], edited: Mapping[str, bytes]
    ) -> None:
        self._original = original
        self._paths = dict.fromkeys(paths)
        self.edited = {path: data for path, data in edited.items() if path in self._paths}
        """The files that differ from the original. A caller can link the rest."""

    def __getitem__(self, path: str) -> bytes:
        if path not in self._paths:
            raise KeyError(path)
        return self.edited[path] if path in self.edited else self._original[path]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


@dataclass(frozen=True)
class Case:
    files: Files
    position: Position | None
    """Where the target now lies, if one was given."""


_SPACES = re.compile(rb"[ \t]*")
_REST_OF_LINE = re.compile(rb"[ \t\r]*(?:\n|\Z)")


class Splice(NamedTuple):
    start: int
    end: int
    text: bytes = b""


@dataclass(frozen=True)
class Source:
    data: bytes
    origins: "array[int]"
    """The original offset of each byte, and of the end. Edits keep the order, so it is sorted."""
    followed: range | None = None
    """The original offsets of the target, if it is in this file."""

    @classmethod
    def of(cls, data: bytes, followed: range | None = None) -> Self:
        return cls(data, array("L", range(len(data) + 1)), followed)

    @property
    def target(self) -> range | None:
        """What is left of the target, in today's offsets."""
        if self.followed is None:
            return None
        start, stop = self.followed.start, self.followed.stop
        return range(bisect_left(self.origins, start), bisect_left(self.origins, stop))

    def touches_target(self, start: int, end: int) -> bool:
        target = self.target
        return target is not None and start < target.stop and target.start < end

    def edited(self, edits: Iterable[Splice]) -> Self:
        """A copy with the edits made. New text takes the origin of what it replaces."""
        data, origins, done = bytearray(), array("L"), 0
        for start, end, text in sorted(edits):
            start = max(start, done)
            data += self.data[done:start] + text
            origins += self.origins[done:start] + self.origins[start : start + 1] * len(text)
            done = max(end, done)
        rest = self.data[done:]
        return replace(self, data=bytes(data) + rest, origins=origins + self.origins[done:])


def line_start(data: bytes, offset: int) -> int:
    """Where the line's text begins, which on the first line is after a byte order mark."""
    start = data.rfind(b"\n", 0, offset) + 1
    return start or len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)


def after_spaces(data: bytes, offset: int) -> int:
    match = _SPACES.match(data, offset)
    return match.end() if match else offset


def before_spaces(data: bytes, offset: int, spaces: bytes = b" \t") -> int:
    while offset and data[offset - 1] in spaces:
        offset -= 1
    return offset


def indent(data: bytes, offset: int) -> int:
    """How many bytes of indentation the line at `offset` has."""
    start = line_start(data, offset)
    return after_spaces(data, start) - start


def begins_line(data: bytes, offset: int) -> bool:
    return before_spaces(data, offset) == line_start(data, offset)


def next_line(data: bytes, offset: int) -> int | None:
    """Where the next line starts, if only white space comes before it."""
    match = _REST_OF_LINE.match(data, offset)
    return match.end() if match else None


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
