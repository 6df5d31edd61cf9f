"""A baseline as text: a header, one finding a line, any outputs, and a last line with a count.

Any finding survives the round trip, and no line ends in white space, which editors remove. Text
that is not a whole baseline is an error: it is never read as fewer findings.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec

from corpora.errors import InvalidDocument, Problem
from corpora.model.measurements import Edit, Finding, Snapshot
from corpora.model.pins import Pin
from corpora.model.results import RunRecord
from corpora.model.text import printable

VERSION = 3
_MOST_PROBLEMS = 10
_CACHE_SIZE = 50_000
_SETTING = "setting "
_TITLE = re.compile(r"corpora baseline, version ([0-9]{1,9})")
_FIELD = re.compile(
    r"(pin|measurer|reason|revision|exit code|file exit code|files read|stderr|read"
    r"|setting [\w-]+): (.+)"
)
_NUMBERED = ("revision", "exit code", "files read")
_END = re.compile(r"end, findings: ([0-9]{1,12})")
_FINDING = re.compile(
    r"([^\t]*):([0-9]{1,16}):([0-9]{1,16})\t([^\t]+)"
    r"(?:\t([^\t]*)(?:\t([^\t]*)(?:\t([^\t]*)(?:\tcell ([0-9]{1,16}))?(?:\tfix (.*))?)?)?)?"
)
_OUTPUT = re.compile(r"(rewritten|created|deleted) output:(?: (.+))?")
_NUMBER = re.compile(r"-?[0-9]{1,400}(\.[0-9]+)?(e[-+]?[0-9]+)?")
_ESCAPE = re.compile(r"\\(?:[\\tnr]|x[0-9a-f]{2}|u[0-9a-f]{4})?|[\ud800-\udfff\x00]")
_decode_fix = msgspec.json.Decoder(tuple[Edit, ...]).decode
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
    """Version 1 has no record of the run and no details. Version 2 has no fixes and no outputs."""


class NewerBaseline(InvalidDocument):
    """A baseline in a newer format, which this release must neither read nor replace."""


def _escaped(text: str) -> str:
    if not text.isprintable() or "\\" in text:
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


def encode(
    header: Header, findings: Sequence[Finding], outputs: Mapping[str, Snapshot] | None = None
) -> Iterator[str]:
    """The lines of a baseline, without line endings."""
    yield f"corpora baseline, version {VERSION}"
    yield f"pin: {header.pin.key}"
    yield f"measurer: {header.measurer}"
    for key, value in sorted(header.definition.items()):
        yield f"{_SETTING}{key}: {json.dumps(value, sort_keys=True)}"
    yield f"reason: {_escaped(header.reason)}"
    if header.revision > 1:
        yield f"revision: {header.revision}"
    read, exit_code, stderr, file_exit_codes, _ = header.record
    if exit_code is not None:
        yield f"exit code: {exit_code}"
    for path, code in sorted((file_exit_codes or {}).items()):
        yield f"file exit code: {code} {_escaped(path)}"
    yield from (f"stderr: {_escaped(line)}" for line in stderr or ())
    if read is not None:
        yield f"files read: {len(read)}"
        yield from (f"read: {_escaped(path)}" for path in read)
    yield ""
    escaped = lru_cache(_CACHE_SIZE)(_escaped)
    for path, line, column, kind, message, value, detail, cell, fix in findings:
        columns = f"{escaped(kind)}\t{escaped(message)}\t{'' if value is None else value}"
        if detail or cell or fix:
            columns += f"\t{escaped(detail)}" + (f"\tcell {cell}" if cell else "")
        if fix:
            columns += f"\tfix {json.dumps(fix, separators=(',', ':'))}"
        yield f"{escaped(path)}:{line}:{column}\t{columns}".rstrip("\t")
    for path, snapshot in sorted((outputs or {}).items()):
        yield from _output_lines(path, snapshot.before, snapshot.after)
    yield f"end, findings: {len(findings)}"


def _output_lines(path: str, before: bytes | None, after: bytes | None) -> Iterator[str]:
    """Both texts whole. "-" leads a line of the original, "+" of the output and "|" of both."""
    from rapidfuzz.distance import Levenshtein

    fate = "created" if before is None else "deleted" if after is None else "rewritten"
    yield f"{fate} output: {_escaped(path)}".rstrip()
    old, new = (
        [] if text is None else text.decode(errors="surrogateescape").split("\n")
        for text in (before, after)
    )
    for verb, a, b, c, d in Levenshtein.opcodes(old, new, score_hint=64).as_list():
        for line in old[a:b]:
            yield ("|" if verb == "equal" else "-") + _escaped(line)
        for line in new[c:d] if verb != "equal" else ():
            yield f"+{_escaped(line)}"


class Decoder:
    """Parses a baseline: call `header()`, then `findings()`, which also fills `outputs`."""

    def __init__(self, lines: Iterable[str], file: str) -> None:
        self._file, self._number = file, 0
        self._lines = self._numbered(lines)
        self.outputs: dict[str, Snapshot] = {}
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
        has_file_codes = "exit code" in fields and int(title[1]) >= 3
        return Header(
            Pin.from_key(fields["pin"]),
            fields["measurer"],
            {k.removeprefix(_SETTING): v for k, v in fields.items() if k.startswith(_SETTING)},
            fields["reason"],
            RunRecord(
                lists["read"] if "files read" in fields else None,
                fields.get("exit code"),
                lists["stderr"] if "exit code" in fields else None,
                self._file_exit_codes(lists["file exit code"]) if has_file_codes else None,
            ),
            fields.get("revision", 1),
            int(title[1]),
        )

    def _file_exit_codes(self, lines: Sequence[str]) -> dict[str, int]:
        codes = {}
        for line in lines:
            if not (parts := re.fullmatch(r"([0-9]{1,3}) (.+)", line, re.DOTALL)):
                raise self._refusal(f'"file exit code: {line[:80]}" is not a code and a path')
            codes[parts[2]] = int(parts[1])
        return codes

    def _fields(self) -> tuple[dict[str, Any], dict[str, list[str]]]:
        """The header's keys that stand once, and those that stand on many lines."""
        fields: dict[str, Any] = {}
        lists: dict[str, list[str]] = {"stderr": [], "read": [], "file exit code": []}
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
            while "\t" not in line and (title := _OUTPUT.fullmatch(line)):
                line = self._read_output(title)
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

    def _read_output(self, title: re.Match[str]) -> str:
        """Read one output, and give the line after it."""
        before, after = [], []
        try:
            path = _unescaped(title[2] or "")
            for line in self._lines:
                if not line.startswith(("|", "-", "+")):
                    break
                text = _unescaped(line[1:])
                if line[0] != "+":
                    before.append(text)
                if line[0] != "-":
                    after.append(text)
            else:
                raise self._refusal('the file is cut short: it has no "end" line')
            texts = [
                "\n".join(each).encode(errors="surrogateescape") if each else None
                for each in (before, after)
            ]
        except ValueError as error:
            raise self._refusal(f"an output {error}") from None
        if (not before, not after) != (
            title[1] == "created",
            title[1] == "deleted",
        ) or path in self.outputs:
            raise self._refusal(f'the output above, of "{path[:80]}", is damaged')
        self.outputs[path] = Snapshot.of(*texts)
        return line

    def _finding(self, line: str) -> Finding:
        if not (found := _FINDING.fullmatch(line)):
            raise ValueError("is not path:line:column, a tab and a kind")
        path, row, column, kind, message, value, detail, cell, fix = found.groups("")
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
            _fix(fix) if fix else (),
        )
        return tuple.__new__(Finding, parts)  # `Finding(*parts)`, without its call in Python.

    def _end_problems(self, stated: int, found: int) -> Iterator[Problem]:
        if stated != found:
            yield self._problem(f"the last line counts {stated} findings, and there are {found}")
        if any(line.strip() for line in self._lines):
            yield self._problem('there is text after the "end" line')


def _fix(text: str) -> tuple[Edit, ...]:
    try:
        if "\\udc" not in text:  # msgspec is far quicker, but refuses the stand-in of a stray byte.
            return _decode_fix(text)
        return msgspec.convert(json.loads(text), tuple[Edit, ...])
    except (ValueError, RecursionError):
        raise ValueError("has a fix that is not a list of edits") from None


def _value(text: str) -> float:
    if not (number := _NUMBER.fullmatch(text)) or not math.isfinite(float(text)):
        raise ValueError("has a value that is not a finite number")
    return float(text) if number.lastindex else int(text)
