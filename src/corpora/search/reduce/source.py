"""A file's bytes under edits, with the offset that each byte had in the original."""

import codecs
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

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
