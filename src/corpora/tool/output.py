"""Reading a tool's output as text, in pieces and without colour codes."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TextIO

from corpora.model import limits
from corpora.model.text import detect_encoding
from corpora.system.processes import pause

PIECE = limits.MIB // 8

_LONGEST_ESCAPE = 4096
# Colours and cursor moves, hyperlinks and titles, and the character set that `tput sgr0` selects.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([0-~])")


class Unusable(Exception):
    """A run gave no usable result. The message continues a sentence that names the program."""


class Crashed(Unusable):
    """The output ends in a crash. The message is its first line."""


def without_colour(text: str) -> str:
    return _ESCAPE.sub("", text) if "\x1b" in text else text


def stray_byte(text: str) -> int | None:
    """The position of the first byte that was not valid in the encoding."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError as error:
        return error.start
    return None


def wrong_encoding(line: int) -> str:
    return (
        f"line {line} is not valid in the expected encoding. Have the tool print UTF-8, "
        'or name its encoding, as in encoding = "cp1252".'
    )


def end_of(path: Path, most: int = 64 * 1024) -> str:
    """The end of a file, to show in a message or log. The file may be huge, absent or binary."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                codec = detect_encoding(stream.read(4))
                start = stream.seek(max(path.stat().st_size - most, 0) // 4 * 4)
                text = without_colour(stream.read(most + 4).decode(codec, "replace"))
            return f"[the first {start} bytes are left out]\n{text}" if start else text
    return ""


class Output(NamedTuple):
    """A file that a tool wrote. `encoding` is for one that is not marked as Unicode."""

    path: Path
    encoding: str | None = None

    @property
    def size(self) -> int:
        """Its bytes. A tool that printed nothing left no file."""
        return self.path.stat().st_size if self.path.exists() else 0

    def pieces(self) -> Iterator[str]:
        """The text, in pieces that cut no colour code. Every line ending is LF."""
        held = ""
        with self._open() as stream:
            while piece := stream.read(PIECE):
                pause(0)
                text = without_colour(held + piece)
                # What is left of an escape this near the end may be completed by the next piece.
                cut = text.find("\x1b", max(len(text) - _LONGEST_ESCAPE, 0))
                text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
                yield text
        yield held

    def lines(self) -> Iterator[str]:
        """Each line, without its ending."""
        with self._open() as stream:
            while lines := stream.readlines(PIECE):
                pause(0)
                yield from without_colour("".join(lines)).removesuffix("\n").split("\n")

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        """The file as text, in which a byte that is not valid becomes a surrogate."""
        if not self.size:
            yield io.StringIO()
            return
        if self.size > limits.TOOL_OUTPUT_BYTES:
            raise Unusable(f"wrote more than {limits.TOOL_OUTPUT_BYTES // limits.MIB} MiB.")
        with self.path.open("rb") as stream:
            codec = detect_encoding(stream.read(4))
        if self.encoding and codec == "utf-8":
            codec = self.encoding
        try:
            with self.path.open(encoding=codec, errors="surrogateescape") as text:
                yield text
        except UnicodeError:
            line = 1
            with suppress(UnicodeError), self.path.open(encoding=codec, errors="replace") as text:
                line += sum(1 for _ in takewhile(lambda each: "\ufffd" not in each, text))
            raise Unusable(f"printed broken {codec}: {wrong_encoding(line)}") from None
