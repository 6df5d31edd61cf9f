"""Counting and hashing JSON lines without making findings of them.

Worker processes skim the pieces of a large output, so this module imports little. A piece that is
anything but one usual record on each line is left to the ordinary reader, which names any fault.
"""

import io
import json
import os
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from xxhash import xxh3_128_digest

from corpora.documents.text.decoding import deeper_than
from corpora.model import limits
from corpora.tool.fields import ABSENT, column, record_type

PIECE_BYTES = limits.MIB
_POSITION = Annotated[int, msgspec.Meta(lt=limits.COUNT)] | None
_TYPES: Mapping[str, Any] = {
    **dict.fromkeys(("path", "kind", "message"), str | None),
    **dict.fromkeys(("line", "column", "cell"), _POSITION),
    "value": float | None,
    "detail": msgspec.Raw,
}
_NOT_OUTLINE = bytes(range(256)).translate(None, b"{[\n")
_TOO_DEEP = b"[" * (limits.NESTING + 1)
_MOST_DIGITS = 4300
"""Python reads no longer number."""
_ESCAPES = (rb"\/", rb"\u")
"""These can spell a folder's name in another way, or put a colour code into it."""


class SkimRequest(NamedTuple):
    file: Path
    parts: tuple[tuple[str, str], ...]
    """Each field path that counts, with the part of a finding that it holds, or "detail"."""
    unseen: Sequence[str]
    """Those that the first record lacks."""
    copy: str
    """The folder in which the tool ran."""
    own_folders: Sequence[str] | None
    """The folders that only this run masks. None asks for no digests."""


class Skimmed(NamedTuple):
    counts: dict[tuple[str, str], int]
    """By path and kind, as the tool gave them."""
    seen: set[str]
    """Those of the request's `unseen` that a record has."""
    digests: list[bytes]
    ends: "array[int]"
    """Where in the file each line ends."""


def pieces_of(file: Path) -> Iterator[range]:
    """Divide a file at line ends. A line longer than a piece is cut, and so cannot be skimmed."""
    start, size = 0, file.stat().st_size
    with file.open("rb") as stream:
        while start < size:
            stream.seek(start + PIECE_BYTES)
            stream.readline(PIECE_BYTES)
            end = min(stream.tell(), size)
            yield range(start, end)
            start = end


def may_be_too_deep(lines: bytes) -> bool:
    """Whether a line opens more objects and arrays than may be nested."""
    return _TOO_DEEP in lines.translate(bytes.maketrans(b"{", b"["), _NOT_OUTLINE)


def skim(request: SkimRequest, piece: range) -> Skimmed | None:
    with request.file.open("rb") as stream:
        data = os.pread(stream.fileno(), len(piece), piece.start)
        if not data.endswith(b"\n") and piece.stop < stream.seek(0, os.SEEK_END):
            return None
    lines = io.BytesIO(data).readlines()
    lengths = list(map(len, lines))
    try:
        if not data.isascii():
            data.decode()  # msgspec does not check the text that it skips.
        records = list(map(_decoder(request.parts).decode, lines))
        if max(lengths) > _MOST_DIGITS or may_be_too_deep(data):
            _check_large(lines)
        digests = _digests(records, request)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        return None
    path_of = {part: path for path, part in request.parts}
    found = Counter(zip(*(column(records, path_of[p]) for p in ("path", "kind")), strict=True))
    if not all(type(path) is str and type(kind) is str for path, kind in found):
        found = _with_empty_texts(found)
    seen = {p for p in request.unseen if any(each is not ABSENT for each in column(records, p))}
    ends = array("Q", accumulate(lengths if digests else (), initial=piece.start))
    return Skimmed(dict(found), seen, digests, ends[1:])


@cache
def _decoder(parts: tuple[tuple[str, str], ...]) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(record_type({path: _TYPES[part] for path, part in parts}))


def _check_large(lines: Sequence[bytes]) -> None:
    """Raise ValueError for a line that is nested too deep, or holds too long a number."""
    for line in lines:
        is_large = len(line) > _MOST_DIGITS or line.count(b"{") + line.count(b"[") > limits.NESTING
        if is_large and deeper_than(json.loads(line), limits.NESTING):
            raise ValueError


def _with_empty_texts(counts: Counter[tuple[Any, ...]]) -> Counter[tuple[Any, ...]]:
    """A path or kind that is null or absent becomes empty."""
    mended: Counter[tuple[Any, ...]] = Counter()
    for key, count in counts.items():
        mended[tuple(each if type(each) is str else "" for each in key)] += count
    return mended


def _digests(records: list[Any], request: SkimRequest) -> list[bytes]:
    """A hash of the fields that count in each record, wherever the copy lay."""
    if request.own_folders is None:
        return []
    # JSON holds no NUL, so nothing else is mistaken for the copy.
    in_copy = b'"' + _spelled(f"{request.copy}/")
    data = msgspec.json.Encoder().encode_lines(records).replace(in_copy, b"\0")
    lines = io.BytesIO(data).readlines()
    digests = list(map(xxh3_128_digest, lines))
    # The other side does not mask these folders, so a record that may name one equals no other.
    for text in (*map(_spelled, request.own_folders), *_ESCAPES):
        number, counted = 0, 0
        while (found := data.find(text, counted)) >= 0:
            number += data.count(b"\n", counted, found)
            digests[number] = os.urandom(16)
            counted = data.index(b"\n", found)
    return digests


def _spelled(text: str) -> bytes:
    return msgspec.json.encode(text)[1:-1]
