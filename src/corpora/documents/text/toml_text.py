"""Parsing TOML, and finding the line of each key."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from corpora.documents.text.decoding import Place, Text, deeper_than
from corpora.errors import InvalidDocument
from corpora.model import limits

_TOKEN = re.compile(
    r""""{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|#[^\n]*|[][{}\n]""",
    re.S,
)
_LONG_KEY = re.compile(rf"^[ \t\[]*+(?:[^\n.=#]++\.){{{limits.NESTING}}}", re.M)


def statements(content: str) -> Iterator[tuple[int, str]]:
    start = depth = 0
    for token in _TOKEN.finditer(content + "\n"):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "\n" and depth == 0:
            yield start, content[start : token.end()]
            start = token.end()


def places_in(value: Any, place: Place = ()) -> Iterator[Place]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield (*place, key)
        yield from places_in(inner, (*place, key))


@dataclass(frozen=True)
class TomlSource:
    """A parsed file, or the table at `prefix` in it, with its text."""

    text: Text
    data: Any
    prefix: Place = ()

    @cached_property
    def _offsets(self) -> dict[Place, int]:
        offsets: dict[Place, int] = {}
        arrays: dict[Place, int] = {}
        table: Place = ()
        for offset, statement in statements(self.text.content):
            places = list(places_in(tomllib.loads(statement)))
            if statement.lstrip().startswith("["):
                table = ()
                for depth, key in enumerate(places[-1], 1):
                    table = (*table, key)
                    offsets.setdefault(table, offset)
                    if depth == len(places[-1]) and statement.lstrip().startswith("[["):
                        arrays[table] = arrays.get(table, -1) + 1
                    table = (*table, arrays[table]) if table in arrays else table
                places = [()]
            for place in places:
                offsets.setdefault((*table, *place), offset)
        return offsets

    def line(self, *place: str | int) -> int:
        """The line of a place or, if it is missing, of its nearest parent."""
        place = (*self.prefix, *place)
        while place and place not in self._offsets:
            place = place[:-1]
        return self.text.line_at(self._offsets.get(place, 0))


def _syntax_error(text: Text, error: ValueError) -> InvalidDocument:
    """Before Python 3.14, the parser gives its position only as part of the message."""
    cause, _, where = str(error).partition(" (at ")
    offset = len(text.content.rstrip())
    if found := re.search(r"line (\d+), column (\d+)\)$", where):
        offset = text.line_starts[int(found[1]) - 1] + int(found[2]) - 1
    return text.syntax_error("TOML", offset, cause)


def parse_toml(text: Text) -> TomlSource:
    """Parse, or raise InvalidDocument."""
    text = Text(text.file, re.sub(r"\r(?!\n)", "\n", text.content), text.encoding)
    # The parser's time is quadratic in the parts of a dotted key.
    if any(" " not in key[0].strip() for key in _LONG_KEY.finditer(text.content)):
        raise text.too_deep()
    try:
        data = tomllib.loads(text.content)
    except RecursionError:
        raise text.too_deep() from None
    except ValueError as error:
        raise _syntax_error(text, error) from None
    if deeper_than(data, limits.NESTING):
        raise text.too_deep()
    return TomlSource(text, data)
