"""From a tool's line and column to bytes, and back."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from corpora.search.reduce.cases import Position
from corpora.search.reduce.outline import Outline
from corpora.search.reduce.source import Source, line_start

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
