"""A document's text, its line numbers, and the errors that JSON and TOML share."""

import os
import re
import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from corpora.errors import InvalidDocument, Problem
from corpora.model import limits
from corpora.model.text import detect_encoding

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: .*)?\r?$", re.M)
_MERGED_BY_UPDATE = ("manifest.json", "selection.json", "observations.json", "ledger.json")


@dataclass(frozen=True)
class Text:
    """A decoded file. `content` keeps its line ends, and has no byte order mark."""

    file: str
    content: str
    encoding: str = "utf-8"

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", self.content))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def problem(self, offset: int, message: str) -> Problem:
        return Problem(message, self.file, self.line_at(offset))

    def leftovers(self) -> list[Problem]:
        """Find merge conflict markers or a Markdown fence, in text that failed to parse."""
        if self.content.lstrip().startswith("```"):
            message = "a Markdown code fence was pasted with the text. Delete the ``` lines."
            return [self.problem(self.content.index("```"), message)]
        fix = "Keep what each side added, and delete the marker lines."
        if os.path.basename(self.file) in _MERGED_BY_UPDATE:
            fix = "Run `corpora update`, which merges the two sides."
        message = f"a merge conflict is left here. {fix}"
        markers = list(_CONFLICT.finditer(self.content))
        starts = [marker for marker in markers if marker[0].startswith("<")] or markers
        return [self.problem(marker.start(), message) for marker in starts]

    def too_deep(self) -> InvalidDocument:
        message = f"is nested more than {limits.NESTING} levels deep, which is the limit."
        return InvalidDocument([Problem(message, self.file)])

    def syntax_error(self, language: str, offset: int, cause: str) -> InvalidDocument:
        """The error for a parser that stopped at `offset`. It quotes the line."""
        cause = cause[:1].lower() + cause[1:]
        # Curly quotes and no-break spaces look right in the quoted line, so they are named.
        if not (found := self.content[offset : offset + 1]).isascii():
            cause += f", at U+{ord(found):04X} {unicodedata.name(found, '')}".rstrip()
        start = self.line_starts[self.line_at(offset) - 1]
        line = re.split(r"[\r\n]", self.content[max(start, offset - 60) : offset + 60])[0].strip()
        message = (
            f"not valid {language}: {cause} (column {offset - start + 1}). The line is: {line}"
        )
        return InvalidDocument(self.leftovers() or [self.problem(offset, message)])


def deeper_than(value: object, most: int) -> bool:
    """Whether a value has more than `most` levels of nested objects and arrays."""
    level = [value] if isinstance(value, (dict, list)) else []
    for _ in range(most):
        if not level:
            break
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
    return bool(level)


def decode_text(data: bytes, file: str) -> Text:
    """Read UTF-8, UTF-16 or UTF-32. Any other encoding would be a guess, so it is refused."""
    encoding = detect_encoding(data)
    try:
        return Text(file, data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        message = (
            f"byte 0x{error.object[error.start]:02X} is not {error.encoding.upper()}: the file is "
            "in another encoding (such as Windows-1252), or damaged. Save it as UTF-8."
        )
        raise InvalidDocument([Problem(message, file, line)]) from None


def shown_place(place: Place) -> str:
    """Format a place as `corpora[2].sha`, with unusual keys in quotes."""
    shown = ""
    for part in place:
        if isinstance(part, int):
            shown += f"[{part}]"
        else:
            shown += "." + (part if re.fullmatch(r"[\w$-]+", part) else f'"{part[:160]}"')
    return shown.removeprefix(".")
