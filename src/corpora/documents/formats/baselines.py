"""A baseline as text: a header, one finding a line, and a last line that counts them.

Any finding survives the round trip, and no line ends in white space, which editors remove. Text
that is not a whole baseline is an error: it is never read as fewer findings.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from corpora.errors import InvalidDocument, Problem
from corpora.model.differences import RunRecord
from corpora.model.measurements import Finding
from corpora.model.pins import Pin
from corpora.model.text import printable

VERSION = 2
_MOST_PROBLEMS = 10
_CACHE_SIZE = 50_000
_SETTING = "setting "
_TITLE = re.compile(r"corpora baseline, version ([0-9]{1,9})")
_FIELD = re.compile(
    r"(pin|measurer|reason|revision|exit code|files read|stderr|read|setting [\w-]+): (.+)"
)
_NUMBERED = ("revision", "exit code", "files read")
_END = re.compile(r"end, findings: ([0-9]{1,12})")
_FINDING = re.compile(
    r"([^\t]*):([0-9]{1,16}):([0-9]{1,16})\t([^\t]+)"
    r"(?:\t([^\t]*)(?:\t([^\t]*)(?:\t([^\t]*)(?:\tcell ([0-9]{1,16}))?)?)?)?"
)
_NUMBER = re.compile(r"-?[0-9]{1,400}(\.[0-9]+)?(e[-+]?[0-9]+)?")
_ESCAPE = re.compile(r"\\(?:[\\tnr]|x[0-9a-f]{2}|u[0-9a-f]{4})?|[\ud800-\udfff\x00]")
_NAMED = {"\\\\": "\\", "\\t": "\t", "\\n": "\n", "\\r": "\r"}


class Header(NamedTuple):
    """The pin and measurer that gave the findings, and why they were accepted."""

    pin: Pin
    measurer: str
    definition: Mapping[str, Any]
    reason: str
    record: RunRecord = RunRecord()
    revision: int = 1
    """The revision of the built-in measurer. A command's is always 1."""
    version: int = VERSION
    """Version 1 has no record of the run, and its findings have no detail."""


class NewerBaseline(InvalidDocument):
    """A baseline in a newer format, which this release must neither read nor replace."""


def _escaped(text: str) -> str:
    text = printable(text.replace("\\", "\\\\"))
    return f"{text[:-1]}\\u{ord(text[-1]):04x}" if text[-1:].isspace() else text


def _character(match: re.Match[str]) -> str:
    if match[0] == "\\":
        raise ValueError("has a backslash that starts no escape")
    if len(match[0]) == 1:
        raise ValueError("has a byte that is not UTF-8 text")
    return _NAMED.get(match[0]) or chr(int(match[0][2:], 16))


def _unescaped(text: str) -> str:
    return text if text.isprintable() and "\\" not in text else _ESCAPE.sub(_character, text)


def encode(header: Header, findings: Sequence[Finding]) -> Iterator[str]:
    """The lines of a baseline, without line endings."""
    yield f"corpora baseline, version {VERSION}"
    yield f"pin: {header.pin.key}"
    yield f"measurer: {header.measurer}"
    for key, value in sorted(header.definition.items()):
        yield f"{_SETTING}{key}: {json.dumps(value, sort_keys=True)}"
    yield f"reason: {_escaped(header.reason)}"
    if header.revision > 1:
        yield f"revision: {header.revision}"
    read, exit_code, stderr = header.record
    if exit_code is not None:
        yield f"exit code: {exit_code}"
    yield from (f"stderr: {_escaped(line)}" for line in stderr or ())
    if read is not None:
        yield f"files read: {len(read)}"
        yield from (f"read: {_escaped(path)}" for path in read)
    yield ""
    escaped = lru_cache(_CACHE_SIZE)(_escaped)
    for path, line, column, kind, message, value, detail, cell, _ in findings:
        columns = f"{escaped(kind)}\t{escaped(message)}\t{'' if value is None else value}"
        if detail or cell:
            columns += f"\t{escaped(detail)}" + (f"\tcell {cell}" if cell else "")
        yield f"{escaped(path)}:{line}:{column}\t{columns}".rstrip("\t")
    yield f"end, findings: {len(findings)}"


class Decoder:
    """Parses a baseline: call `header()`, then `findings()`. Both can raise InvalidDocument."""

    def __init__(self, lines: Iterable[str], file: str) -> None:
        self._file, self._number = file, 0
        self._lines = self._numbered(lines)
        # Findings share their paths, kinds and numbers, which keeps a million of them small.
        self._name, self._int = cache(_unescaped), cache(int)
        self._detail = lru_cache(_CACHE_SIZE)(_unescaped)

    def _numbered(self, lines: Iterable[str]) -> Iterator[str]:
        for self._number, line in enumerate(lines, 1):
            if "\t" not in line and line.startswith("<<<<<<<"):
                raise self._refusal("a merge conflict is left here")
            yield line.rstrip("\r\n")

    def _problem(self, message: str) -> Problem:
        return Problem(f"{message}.", self._file, max(self._number, 1))

    def _refusal(self, message: str) -> InvalidDocument:
        return InvalidDocument([self._problem(message)])

    def header(self) -> Header:
        first = next(self._lines, None)
        if not (title := _TITLE.fullmatch(first or "")) or not int(title[1]):
            start = f'does not start with "corpora baseline, version {VERSION}"'
            raise self._refusal(f"the file {'is empty' if first is None else start}")
        if int(title[1]) > VERSION:
            newer = f"version {title[1]} is newer than this release reads ({VERSION})"
            raise NewerBaseline([self._problem(f"{newer}: upgrade corpora")])
        fields, lists = self._fields()
        for name in ("pin", "measurer", "reason"):
            if name not in fields:
                raise self._refusal(f'the header ends without "{name}"')
        if fields.get("files read", 0) != len(lists["read"]):
            raise self._refusal('"files read" is not the number of "read" lines')
        return Header(
            Pin.from_key(fields["pin"]),
            fields["measurer"],
            {k.removeprefix(_SETTING): v for k, v in fields.items() if k.startswith(_SETTING)},
            fields["reason"],
            RunRecord(
                lists["read"] if "files read" in fields else None,
                fields.get("exit code"),
                lists["stderr"] if "exit code" in fields else None,
            ),
            fields.get("revision", 1),
            int(title[1]),
        )

    def _fields(self) -> tuple[dict[str, Any], dict[str, list[str]]]:
        """The header's keys that stand once, and those that stand on many lines."""
        fields: dict[str, Any] = {}
        lists: dict[str, list[str]] = {"stderr": [], "read": []}
        while line := next(self._lines, ""):
            field = _FIELD.fullmatch(line)
            if not field or field[1] in fields:
                raise self._refusal(f'"{line[:80]}" does not belong in the header')
            key, text = field.groups()
            try:
                if key in lists:
                    lists[key].append(_unescaped(text))
                elif key.startswith(_SETTING):
                    fields[key] = json.loads(text)
                else:
                    fields[key] = int(text) if key in _NUMBERED else _unescaped(text)
            except (ValueError, RecursionError):
                raise self._refusal(f'the value of "{key}" is damaged') from None
        return fields, lists

    def findings(self) -> list[Finding]:
        findings: list[Finding] = []
        problems: list[Problem] = []
        for line in self._lines:
            if "\t" not in line and (end := _END.fullmatch(line)):
                problems = problems or [*self._end_problems(int(end[1]), len(findings))]
                break
            try:
                findings.append(self._finding(line))
            except ValueError as error:
                problems.append(self._problem(f'"{line[:80]}" {error}'))
                if len(problems) == _MOST_PROBLEMS:
                    break
        else:
            problems.append(self._problem('the file is cut short: it has no "end" line'))
        if problems:
            raise InvalidDocument(problems)
        return findings

    def _finding(self, line: str) -> Finding:
        if not (found := _FINDING.fullmatch(line)):
            raise ValueError("is not path:line:column, a tab and a kind")
        path, row, column, kind, message, value, detail, cell = found.groups("")
        name, integer, number = self._name, self._int, _value(value) if value else None
        parts = (
            name(path),
            integer(row),
            integer(column),
            name(kind),
            _unescaped(message),
            number,
            detail and self._detail(detail),
            integer(cell) if cell else 0,
            (),
        )
        return tuple.__new__(Finding, parts)  # `Finding(*parts)`, without its call in Python.

    def _end_problems(self, stated: int, found: int) -> Iterator[Problem]:
        if stated != found:
            yield self._problem(f"the last line counts {stated} findings, and there are {found}")
        if any(line.strip() for line in self._lines):
            yield self._problem('there is text after the "end" line')


def _value(text: str) -> float:
    if not (number := _NUMBER.fullmatch(text)) or not math.isfinite(float(text)):
        raise ValueError("has a value that is not a finite number")
    return float(text) if number.lastindex else int(text)
