"""Reading the lines and sites of changes from source files. Worker processes do this."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from corpora.comparison.sites import SourceText
from corpora.errors import CorporaError
from corpora.model.differences import Change, Site
from corpora.model.text import printable
from corpora.syntax.sources import read_source

_WIDTH = 160


class WantedFile(NamedTuple):
    path: str
    location: Path | None
    """None for a link or a submodule, which has no lines."""
    lines: Mapping[int, Collection[int]]
    """Line numbers, by cell. Outside a notebook the cell is 0."""
    reach: int
    """How many more lines to quote on each side of those."""
    changes: Sequence[Change]


class QuotedFile(NamedTuple):
    lines: dict[int, dict[int, str]]
    """By cell, and then by number."""
    sites: list[Site]


def read_files(files: Sequence[WantedFile]) -> list[QuotedFile]:
    quoted = []
    for file in files:
        try:
            quoted.append(_read_file(file))
        except OSError as error:  # This includes a parse that takes too long.
            raise CorporaError(f"{printable(file.path)}: {error}.") from None
    return quoted


def _read_file(file: WantedFile) -> QuotedFile:
    text = _text_of(file.location) if file.location else ""
    texts = dict(enumerate([text, *(_cells(text) if any(file.lines) else ())]))
    sources = {cell: SourceText(file.path, texts.get(cell, ""), cell) for cell in file.lines}
    lines = {
        cell: _around(source.text.replace("\r\n", "\n"), file.lines[cell], file.reach)
        for cell, source in sources.items()
    }
    return QuotedFile(lines, [sources[each.finding.cell].site_of(each) for each in file.changes])


def _text_of(file: Path) -> str:
    """CRLF stays, since a fix may count its characters."""
    source = read_source(str(file))
    if not isinstance(source, bytes):
        return ""
    text = source.decode()
    return (
        text.replace("\n", "\r\n") if file.read_bytes().count(b"\r\n") == text.count("\n") else text
    )


def _cells(notebook: str) -> list[str]:
    """The source of every cell of a Jupyter notebook, whether it holds code or not."""
    try:
        return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def _around(text: str, numbers: Collection[int], reach: int) -> dict[int, str]:
    lines = text.removesuffix("\n").split("\n") if text else []
    near = {
        each
        for number in numbers
        if 0 < number <= len(lines)
        for each in range(max(1, number - reach), min(len(lines), number + reach) + 1)
    }
    return {number: _clipped(lines[number - 1].rstrip()) for number in sorted(near)}


def _clipped(line: str) -> str:
    """Indentation does not count towards the width, unless it is wider than that itself."""
    body = line.lstrip()
    indentation = line[: min(len(line) - len(body), _WIDTH)]
    return indentation + (body if len(body) <= _WIDTH else f"{body[: _WIDTH - 3]}...")
