"""The files of a case, and each file's bytes under edits, with their offsets in the original."""

import codecs
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self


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
