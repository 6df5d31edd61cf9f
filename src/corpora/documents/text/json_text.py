"""Parsing and writing JSON. A value's line number is computed only when it is asked for."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corpora.documents.text.decoding import Place, Text, deeper_than, shown_place
from corpora.errors import InvalidDocument
from corpora.model import limits

_SPACE = re.compile(r"[ \t\r\n]*")
_BETWEEN = re.compile(r"[ \t\r\n,:]*")
_STRING_OR_BAD_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|-?Infinity|[0-9]{640})|[0-9]+')
_scan = json.JSONDecoder().raw_decode


class JsonMember(NamedTuple):
    """An object's member or an array's item: offsets of its key, its value, and its end."""

    key: str | int
    start: int
    value: int
    end: int


def _skip(pattern: re.Pattern[str], content: str, offset: int) -> int:
    match = pattern.match(content, offset)
    return match.end() if match else offset


def first_value(content: str) -> int:
    return _skip(_SPACE, content, 0)


def members(content: str, offset: int) -> list[JsonMember]:
    """The members of the value at `offset` in valid JSON. A scalar has none."""
    found: list[JsonMember] = []
    if content[offset] not in "[{":
        return found
    start = _skip(_SPACE, content, offset + 1)
    while content[start] not in "]}":
        key, value = len(found), start
        if content[offset] == "{":
            key, after = _scan(content, start)
            value = _skip(_BETWEEN, content, after)
        found.append(JsonMember(key, start, value, _scan(content, value)[1]))
        start = _skip(_BETWEEN, content, found[-1].end)
    return found


@dataclass(frozen=True)
class JsonSource:
    """A parsed file, with its text."""

    text: Text
    data: Any
    has_duplicates: bool = False
    _members: dict[int, dict[str | int, JsonMember]] = field(default_factory=dict, repr=False)

    def line(self, *place: str | int) -> int:
        """The line of a place or, if it is missing, of its nearest parent."""
        start = value = first_value(self.text.content)
        for part in place:
            if value not in self._members:
                self._members[value] = {m.key: m for m in members(self.text.content, value)}
            if (member := self._members[value].get(part)) is None:
                break
            start, value = member.start, member.value
        return self.text.line_at(start)

    def duplicates(self) -> Iterator[tuple[Place, int, str]]:
        """Each repeated key, with its line and a message."""
        if not self.has_duplicates:
            return
        content = self.text.content
        pending: list[tuple[Place, int]] = [((), first_value(content))]
        while pending:
            place, offset = pending.pop()
            first: dict[str | int, JsonMember] = {}
            for member in members(content, offset):
                pending.append(((*place, member.key), member.value))
                if (earlier := first.setdefault(member.key, member)) is not member:
                    message = (
                        f"duplicate key {shown_place((member.key,))}, first on line "
                        f"{self.text.line_at(earlier.start)}. Keep one of them."
                    )
                    yield (*place, member.key), self.text.line_at(member.start), message


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _syntax_error(text: Text, error: ValueError) -> InvalidDocument:
    """The error to raise for text that `json.loads` refused."""
    if not text.content.strip():
        message = "the file is empty. Restore it (git checkout), or delete it and start again."
        return InvalidDocument([text.problem(0, message)])
    if not isinstance(error, json.JSONDecodeError):
        # The parser gives no position for a number that it cannot convert.
        numbers = (each for each in _STRING_OR_BAD_NUMBER.finditer(text.content) if each[1])
        offset = next((each.start() for each in numbers), 0)
        return text.syntax_error("JSON", offset, "this is not a number that JSON can hold")
    offset, cause = error.pos, error.msg.removesuffix(" at")
    before, rest = text.content[:offset].rstrip(), text.content[offset:]
    if not rest.strip():
        cause = "the file ends early"
    elif rest[0] in "]}" and before.endswith(","):
        # Python names this cause, and its line, only from 3.13 on.
        offset, cause = len(before) - 1, "a trailing comma"
    elif rest.startswith(("//", "/*", "#")):
        cause = "it allows no comments"
    return text.syntax_error("JSON", offset, cause)


def parse_json(text: Text) -> JsonSource:
    """Parse strict JSON, or raise InvalidDocument."""
    repeated = False

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeated
        built = dict(pairs)
        repeated |= len(built) != len(pairs)
        return built

    try:
        data = json.loads(text.content, object_pairs_hook=build, parse_constant=_refuse)
    except RecursionError:
        raise text.too_deep() from None
    except ValueError as error:
        raise _syntax_error(text, error) from None
    if deeper_than(data, limits.NESTING):
        raise text.too_deep()
    return JsonSource(text, data, repeated)


def dump_json(value: object) -> str:
    """Format a value as every generated JSON file is formatted."""
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def to_bytes(content: str, encoding: str = "utf-8") -> bytes:
    """Encode JSON text. A lone surrogate is written as its JSON escape."""
    return content.encode(encoding, "backslashreplace")
