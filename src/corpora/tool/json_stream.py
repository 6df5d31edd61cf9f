"""Reading JSON of any size in bounded memory. Every refusal names the line and the cause.

msgspec decodes JSON lines, a piece of the output at a time. It cannot read a part of a document,
so the standard parser reads those, an element at a time. That also reads any lines that msgspec
refuses: it accepts half a surrogate pair, as in a file name that is not UTF-8.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NoReturn

import msgspec

from corpora.documents.text.decoding import deeper_than
from corpora.model import limits
from corpora.tool.output import Output, Unusable, stray_byte, wrong_encoding
from corpora.tool.skimming import may_be_too_deep

_STARTS_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:["{\]]|$))')
_NOT_SPACE = re.compile(r"[^ \t\n]")
_MORE_JSON = re.compile(r'(?:^|(?<=[\]}]))\ *[{\[]\s*["{\]]', re.M)
_BAD_NUMBER = re.compile(r"[:,\[]\s*(-?(?:NaN|Infinity|\d{4301}))")
_COMMA = re.compile(r",[ \t\n]*")
_SLOW_BATCH = 200
_LONG_LINE = 64 * 1024
_MARGIN = 16
"""A token that ends or breaks this near the end of the buffer may only have been cut short."""

# int() refuses NaN and Infinity, which the standard parser would take.
_decode = json.JSONDecoder(parse_constant=int).raw_decode


class JsonStream:
    """Reads JSON values in turn. A line of other text between them is skipped if `ignored`."""

    def __init__(self, output: Output, ignored: Callable[[str], bool] | None = None) -> None:
        self._pieces, self._ignored = output.pieces(), ignored
        self._text = ""
        self._at = self._counted = self._slow_until = 0
        self._line = 1

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while not (token := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = token.start()
        return token[0]

    def skip_ignored(self) -> str:
        """Like `peek`, but past the lines that are ignored. JSON is never ignored."""
        while first := self.peek():
            if not self._ignored or _STARTS_JSON.match(self._text, self._at):
                break
            line = self._rest_of_line(_LONG_LINE)
            indent = self._text[self._text.rfind("\n", 0, self._at) + 1 : self._at]
            if _STARTS_JSON.match(line) or not self._ignored(indent * indent.isspace() + line):
                break
            self._at += len(line)
        return first

    def expect(self, what: str, openers: str = "{[") -> None:
        """Refuse output that does not go on with an object or an array."""
        if not (first := self.skip_ignored()):
            raise Unusable(f"printed nothing, where {what} was expected.")
        if first not in openers:
            raise self._refusal(
                f'{what} was expected. Keep other text out of it, or cover that with "ignore"'
            )

    def leftover(self) -> str:
        """The end of any text after the last value. JSON there would be lost, so it is refused."""
        if not self.skip_ignored():
            return ""
        text = ""
        while not (more := _MORE_JSON.search(self._text, self._at)):
            end = max(self._at, len(self._text) - _MARGIN)
            text = (text + self._text[self._at : end])[-_LONG_LINE:]
            self._at = end
            if not self._read_more():
                return text + self._text[self._at :]
        self._at = more.start()
        raise self._refusal("more JSON follows the end of the result")

    def value(self, depth: int = 0) -> Any:
        """The next value, whole. It lies within `depth` objects and arrays."""
        if self._text[self._at : self._at + 1] in " \t\n":
            self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = len(self._text) - error.pos < _MARGIN or error.msg.startswith("Unterminated")
                if not (cut and self._read_more()):
                    self._at = error.pos
                    self._invalid(error.msg.removesuffix(" at"))
            except RecursionError:
                self._too_deep()
            except ValueError:
                number = _BAD_NUMBER.search(self._text, self._at)
                self._at = number.start(1) if number else self._at
                self._invalid("Not a number that JSON can hold")
            else:
                if len(self._text) - end >= _MARGIN or not self._read_more():
                    break
        # Counting brackets is quick, and nearly always settles it.
        brackets = self._text.count("{", self._at, end) + self._text.count("[", self._at, end)
        if depth + brackets > limits.NESTING and deeper_than(value, limits.NESTING - depth):
            self._too_deep()
        self._at = end
        return value

    def objects(self, record: Any = dict) -> Iterator[tuple[list[Any], Sequence[int]]]:
        """The remaining objects of JSON lines in batches, with the line on which each ends.

        A batch holds either dicts or values of the msgspec type `record`.
        """
        decode = msgspec.json.Decoder(record).decode_lines
        entries: list[Any] = []
        lines: list[int] = []
        while self.skip_ignored():
            self.expect("a JSON object", "{")
            first = self.line
            batch = self._run_of_lines(decode) if self._at >= self._slow_until else []
            if not batch:
                entries.append(self.value())
                lines.append(self.line)
            if entries and (batch or len(entries) == _SLOW_BATCH):
                yield entries, lines
                entries, lines = [], []
            if batch:
                yield batch, range(first, first + len(batch))
        yield entries, lines

    def _run_of_lines(self, decode: Callable[[bytes], list[Any]]) -> list[Any]:
        """The next lines that the buffer holds whole, or none if anything is amiss."""
        self._rest_of_line(_LONG_LINE)  # Reads on, if the buffer ends within this line.
        if (end := self._text.rfind("\n", self._at)) < 0:
            return []
        data, self._slow_until = self._text[self._at : end].encode(), end
        with suppress(msgspec.DecodeError, RecursionError):
            if not may_be_too_deep(data) and len(batch := decode(data)) == data.count(b"\n") + 1:
                self._line = self.line + len(batch) - 1
                self._at = self._counted = end
                return batch
        return []

    def load(self, keys: Sequence[str], shrink: Callable[[Any], Any], depth: int = 0) -> Any:
        """The next value, with `shrink` applied to what lies at `keys`, or to each element there.

        Arrays on the way are passed through, and a null stays null.
        """
        if depth >= limits.NESTING:
            self._too_deep()
        first = self.peek()
        if first == "[":
            if keys:
                return [self.load(keys, shrink, depth + 1) for _ in self._elements("]")]
            return [shrink(self.value(depth + 1)) for _ in self._elements("]")]
        if first != "{" or not keys:
            value = self.value(depth)
            return value if keys or value is None else shrink(value)
        members = {}
        for _ in self._elements("}"):
            if self.peek() != '"':
                self._invalid("Expecting a key")
            if (key := self.value()) in members:
                raise self._refusal(f'the key "{key[:80]}" comes twice')
            self._skip(":")
            members[key] = (
                self.load(keys[1:], shrink, depth + 1) if key == keys[0] else self.value(depth + 1)
            )
        return members

    def _elements(self, closer: str) -> Iterator[None]:
        """Step to each element of the object or array that opens here."""
        self._at += 1
        if self.peek() != closer:
            yield
            while True:
                if comma := _COMMA.match(self._text, self._at):
                    self._at = comma.end()
                elif self.peek() == closer:
                    break
                else:
                    self._skip(",")
                yield
        self._at += 1

    def _skip(self, delimiter: str) -> None:
        if self.peek() != delimiter:
            self._invalid(f"Expecting '{delimiter}' delimiter")
        self._at += 1

    def _rest_of_line(self, most: int) -> str:
        while (end := self._text.find("\n", self._at, self._at + most)) < 0:
            if len(self._text) - self._at >= most or not self._read_more():
                return self._text[self._at : self._at + most]
        return self._text[self._at : end]

    def _excerpt(self) -> str:
        return self._rest_of_line(80).rstrip()

    def _refusal(self, cause: str) -> Unusable:
        return Unusable(f"printed `{self._excerpt()}` on line {self.line}: {cause}.")

    def _invalid(self, cause: str) -> NoReturn:
        line, excerpt = self.line, self._excerpt()
        cause = f"{cause} at `{excerpt}`" if self.peek() else "it ends early, so it was cut off"
        raise Unusable(f"printed invalid JSON on line {line}: {cause}.")

    def _too_deep(self) -> NoReturn:
        limit = limits.NESTING
        raise Unusable(f"printed JSON that is nested more than {limit} deep, on line {self.line}.")

    def _read_more(self) -> bool:
        """Drop the lines that were read, and at least double the rest, to keep retries linear."""
        start = max(self._text.rfind("\n", 0, self._at) + 1, self._at - _MARGIN * 8)
        parts, size = [self._text[start:]], 0
        for piece in self._pieces:
            parts.append(piece)
            size += len(piece)
            if size > len(parts[0]):
                break
        if not size:
            return False
        line = self.line
        self._text = "".join(parts)
        self._at = self._counted = self._at - start
        self._slow_until = 0
        if (stray := stray_byte(self._text)) is not None:
            line += self._text.count("\n", 0, stray)
            raise Unusable(f"printed JSON whose {wrong_encoding(line)}")
        return True
