"""What a SARIF result says besides its rule and message: its places, code flows and fixes."""

from bisect import bisect_right
from itertools import accumulate
from json.encoder import encode_basestring
from typing import Any

from corpora.model.measurements import Edit
from corpora.tool.fields import as_detail
from corpora.tool.fixes import new_edit
from corpora.tool.formats.sarif_objects import (
    ArtifactLocation,
    ProposedFix,
    Region,
    SarifLocation,
    SarifResult,
)

Pieces = list[str | ArtifactLocation]
"""Pieces of text, each line led by a line feed, and artifacts that stand for their paths."""
Edits = list[tuple[ArtifactLocation, Edit]]


def details_of(result: SarifResult) -> tuple[Pieces, Edits]:
    """The detail of a result, and the edits of its first fix. Further fixes are alternatives."""
    pieces: Pieces = []
    for location in result.locations[1:]:
        pieces += _location("location", location)
    for location in result.related_locations:
        pieces += _location("related", location)
    number = 0
    for flow in result.code_flows:
        for thread in flow.thread_flows:
            number += 1
            for step in thread.locations:
                pieces += _location(f"flow {number}", step.location)
    edits = _edits(result.fixes[0]) if result.fixes else []
    for index, fix in enumerate(result.fixes):
        pieces.append(f"\nfix: {_text(fix.description)}".rstrip())
        if index > 0 or not edits:
            pieces += _edits_as_text(fix)
    return pieces, edits


def _location(name: str, location: SarifLocation) -> Pieces:
    physical, message = location.physical_location, _text(location.message)
    if physical is None:
        return [f"\n{name}: {message}".rstrip()]
    rest = f"{span_of(physical.region)} {message}".rstrip()
    return [f"\n{name}: ", physical.artifact_location or ArtifactLocation(), rest]


def _edits(fix: ProposedFix) -> Edits:
    """The edits of a fix, or none unless each is of text and gives its lines and end column."""
    edits = []
    for change in fix.artifact_changes:
        for each in change.replacements:
            region, content = each.deleted_region, each.inserted_content
            line, column, end_column = region.start_line, region.start_column, region.end_column
            end_line = region.end_line or line
            if content.binary or line < 1 or column < 1 or end_line < 1 or end_column < 1:
                return []
            edit = (line, column, end_line, end_column, content.text, "")
            edits.append((change.artifact_location, new_edit(edit)))
    return edits


def _edits_as_text(fix: ProposedFix) -> Pieces:
    pieces: Pieces = []
    for change in fix.artifact_changes:
        for each in change.replacements:
            new = encode_basestring(each.inserted_content.text or each.inserted_content.binary)
            span = span_of(each.deleted_region)
            pieces += "\nedit: ", change.artifact_location, f"{span} becomes {new}"
    return pieces


def _text(message: Any) -> str:
    """A message's text. One with an id or arguments is given whole."""
    if type(message) is dict and "text" in message and not message.get("arguments"):
        message = message["text"]
    return message if type(message) is str else as_detail(message)


def span_of(region: Region) -> str:
    """`:3:5-3:9`, or `@120+4` for an offset and a length."""
    if region.start_line:
        start, end = f":{region.start_line}:{region.start_column}", end_of(region)
        return f"{start}-{end}" if end else start
    if region.char_offset >= 0:
        return f"@{region.char_offset}+{region.char_length}"
    if region.byte_offset >= 0:
        return f"@{region.byte_offset}+{region.byte_length}"
    return ""


def end_of(region: Region) -> str:
    if region.end_column:
        return f"{region.end_line or region.start_line}:{region.end_column}"
    return "" if region.end_line in (0, region.start_line) else str(region.end_line)


class OffsetTable:
    """Turns the offsets into one file into lines and columns."""

    def __init__(self, content: bytes, column_kind: str) -> None:
        self._utf16 = column_kind == "utf16CodeUnits"
        self._lines = content.split(b"\n")
        self._byte_starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._char_starts = [0, *accumulate(self._width(line) + 1 for line in self._lines)]

    def with_lines(self, region: Region) -> Region:
        """The same region by line and column. One that lies outside the file stays as it is."""
        in_bytes = region.char_offset < 0
        offset = region.byte_offset if in_bytes else region.char_offset
        length = region.byte_length if in_bytes else region.char_length
        start, end = self._place(offset, in_bytes), self._place(offset + length, in_bytes)
        if start is None or end is None:
            return region
        return Region(*start, *end) if length else Region(*start)

    def _place(self, offset: int, in_bytes: bool) -> tuple[int, int] | None:
        starts = self._byte_starts if in_bytes else self._char_starts
        line = bisect_right(starts, offset)
        if not 1 <= line <= len(self._lines):
            return None
        before = offset - starts[line - 1]
        if in_bytes:
            before = self._width(self._lines[line - 1][:before])
        return line, before + 1

    def _width(self, data: bytes) -> int:
        """How many columns these bytes take. A byte order mark takes none."""
        text = data.decode("utf-8", "replace").removeprefix("\ufeff")
        return len(text.encode("utf-16-le")) // 2 if self._utf16 else len(text)
