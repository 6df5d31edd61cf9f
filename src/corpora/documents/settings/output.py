"""How a tool's output is read: field paths, regular expressions and encodings."""

import codecs
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from corpora.documents.base import TomlModel, problem
from corpora.model.text import did_you_mean

GROUPS = ("path", "line", "column", "kind", "message", "value", "cell", "detail")

# A number in brackets is refused, since an index is written after a dot.
_PICK = re.compile(r"\[(?!\d*\])(?![?@'\"])[^\[\]]+\](?=[.\[=]|$)")


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        hint = " Name a group with (?P<name>...)." if re.search(r"\(\?<\w", text) else ""
        raise problem(f"'{text[:200]}' is not a regular expression: {error}.{hint}") from None
    return text


def _mask(text: str) -> str:
    if re.fullmatch(text, ""):
        raise problem(f"'{text}' matches the empty string. Write + in place of * or ?.")
    return text


def _line_pattern(text: str) -> str:
    names = re.compile(text).groupindex
    for name in names:
        if name not in GROUPS:
            hint = did_you_mean(name, GROUPS)
            raise problem(
                f'the group "{name}" is no part of a finding.{hint} '
                f"The parts are {', '.join(GROUPS)}."
            )
    if not names:
        raise problem(
            f"'{text}' names no group. Write (?P<path>...) and so on: {', '.join(GROUPS)}."
        )
    return text


def _field_path(text: str) -> str:
    if "" in text.split(".") or re.search(r"[\[\]]|^\$\.", text):
        guess = ".".join(filter(None, re.split(r"[.\[\]*]", text.removeprefix("$."))))
        raise problem(
            f'"{text}" is not a field path, which is keys and indexes joined by dots. '
            f'Write "{guess or "location.row"}".'
        )
    return text


def _picking_path(text: str) -> str:
    _field_path(text if "[" in (plain := _PICK.sub("", text)) or "]" in plain else plain)
    return text


def _encoding(name: str) -> str:
    try:
        b"a\0\0\0".decode(name, "replace")
        codecs.getincrementaldecoder(name)
    except (LookupError, ValueError):
        raise problem(f'"{name}" is not a text encoding. Write one such as "cp1252".') from None
    return name


Mask = Annotated[str, AfterValidator(_regex), AfterValidator(_mask)]
LinePattern = Annotated[str, AfterValidator(_regex), AfterValidator(_line_pattern)]
FieldPath = Annotated[str, AfterValidator(_field_path)]
PickingPath = Annotated[str, AfterValidator(_picking_path)]
"""A field path that may pick from a list, as in `spans[is_primary].line`."""
Encoding = Annotated[str, AfterValidator(_encoding)]


class JsonFields(TomlModel):
    """Where the parts of a finding lie in JSON output. What a finding lacks, a parent may hold."""

    items: FieldPath | None = Field(
        None, description="The path to the findings. Arrays on the way are passed through."
    )
    path: PickingPath = Field("path", description="The file.")
    line: PickingPath = Field("line", description="The line.")
    column: PickingPath = Field("column", description="The column.")
    kind: PickingPath = Field("kind", description="The rule.")
    message: PickingPath = Field("message", description="The text.")
    value: PickingPath | None = Field(None, description="A number, such as a score.")
    cell: PickingPath | None = Field(None, description="The cell of a notebook, counted from 1.")
    detail: list[PickingPath] = Field(
        [], description="What else to compare, such as the severity, the end and the fix."
    )
    first_line: Literal[0, 1] = Field(1, description="The tool's number for the first line.")
    first_column: Literal[0, 1] = Field(1, description="The tool's number for the first column.")
    where: list[PickingPath] = Field(
        [], description='Conditions on a finding: "field", "field=text", or either after "!".'
    )
    errors: PickingPath | None = Field(
        None, description="The tool's own errors. The run fails if there are any."
    )
