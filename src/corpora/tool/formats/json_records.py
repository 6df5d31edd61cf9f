"""From the fields of JSON records to the parts of findings."""

from collections.abc import Sequence
from types import NoneType
from typing import Any

from corpora.documents.settings.output import JsonFields
from corpora.model import limits
from corpora.tool.fields import ABSENT, detail_lines, getter, shown
from corpora.tool.fixes import Fix, may_hold_fix, take_fix
from corpora.tool.tally import Batch, position, score

Columns = dict[str, Sequence[Any]]
"""For each field path, what many findings hold there. A value may be ABSENT."""

PARTS = ("path", "line", "column", "kind", "message", "value", "cell")


def is_finding(record: dict[str, Any], fields: JsonFields) -> bool:
    """Whether an object is a finding itself, and not a document that holds them."""
    own = (fields.kind, fields.line, fields.message)
    return any(getter(path)(record) is not ABSENT for path in own)


def batch_of(columns: Columns, fields: JsonFields, detail: Sequence[str]) -> Batch:
    """Convert the values to the parts of findings. ValueError says what is wrong with one."""
    size = len(columns[fields.path])
    values: list[float | None] = [None] * size
    if fields.value:
        values = [None if each is ABSENT else score(each) for each in columns[fields.value]]
    details, fixes = _details(columns, detail, size)
    return Batch(
        _texts(columns[fields.path], "path"),
        _positions(columns[fields.line], "line", fields.first_line),
        _positions(columns[fields.column], "column", fields.first_column),
        _texts(columns[fields.kind], "kind"),
        _texts(columns[fields.message], "message"),
        values,
        details,
        _positions(columns[fields.cell], "cell", 1) if fields.cell else [0] * size,
        fixes,
    )


def _details(columns: Columns, paths: Sequence[str], size: int) -> tuple[list[str], list[Fix]]:
    """The detail and the fix of each finding."""
    fixes: list[Fix] = [()] * size
    lines = []
    for path in paths:
        values = columns[path]
        if may_hold_fix(path):
            values = list(values)
            for index, value in enumerate(values):
                if value is not None and value is not ABSENT:
                    # A tuple is what the reader has split already.
                    values[index], fix = value if type(value) is tuple else take_fix(value)
                    fixes[index] += fix
            if not any(values):
                continue
        lines.append(detail_lines(path, values))
    if not lines:
        return [""] * size, fixes
    return [text[1:] for text in map("".join, zip(*lines, strict=True))], fixes


def _positions(values: Sequence[Any], name: str, first: int) -> Sequence[int]:
    types = set(map(type, values))
    if types == {int} and first == 1 and min(values) >= 0 and max(values) <= limits.COUNT:
        return values
    if types == {NoneType}:
        return [0] * len(values)
    return [0 if each is ABSENT else position(each, name, first) for each in values]


def _texts(values: Sequence[Any], name: str) -> Sequence[str]:
    return values if set(map(type, values)) == {str} else [_text(each, name) for each in values]


def _text(raw: Any, name: str) -> str:
    if isinstance(raw, str):
        return raw
    if isinstance(raw, dict | list):
        raise ValueError(f"its {name} is {shown(raw)}, not text")
    return "" if raw is None or raw is ABSENT else shown(raw)
