"""Finding the edits of a fix among the details of a finding.

An edit's place is in the tool's own units, and is not checked against the file:

- With a line, the columns count characters from 1. Ruff and ShellCheck count code points, and a
  SARIF log counts what its `columnKind` says. In a notebook, the lines are those of the cell.
- With line 0, as from ESLint, the columns count UTF-16 code units from the start of the file. The
  first unit after any byte order mark is column 1, so ESLint's range [0, 3] is columns 1 to 4.
"""

import json
import re
from functools import partial
from typing import Any

from corpora.model.measurements import Edit
from corpora.tool.fields import as_detail

Fix = tuple[Edit, ...]
new_edit = partial(tuple.__new__, Edit)
"""Makes an Edit from a tuple of all its fields, twice as fast as `Edit(...)`."""

_FIX_KEY = re.compile(r"(?:fix|edit|replace)[^.]*$", re.IGNORECASE)
_SARIF_FIX = re.compile(r"^fix:(?: |$)", re.MULTILINE)
_SARIF_EDIT = re.compile(r'edit: (.*?):(\d+)(?::(\d+))?-(\d+):(\d+) becomes (".*")')


def may_hold_fix(field: str) -> bool:
    """Whether a field is named like a fix. What `[*]` collects are alternatives, not one fix."""
    return "[*]" not in field and bool(_FIX_KEY.search(field))


def take_fix(value: Any) -> tuple[str, Fix]:
    """Split the JSON value of a field into its edits, and the text that stays in the detail."""
    if type(value) is list:
        if fix := _edits(value):
            return "", fix
    elif type(value) is dict:
        if fix := _edits([value]):
            return "", fix
        for key in ("edits", "replacements"):
            if type(value.get(key)) is list and (fix := _edits(value[key])):
                return as_detail({name: value[name] for name in value if name != key}), fix
    return as_detail(value), ()


def _edits(entries: list[Any]) -> Fix:
    """The entries as edits, or none unless each has the shape of one."""
    edits = []
    try:
        for entry in entries:
            if "content" in entry and len(entry) == 3:  # ruff
                start, end, text = entry["location"], entry["end_location"], entry["content"]
                line, column = start["row"], start["column"]
                end_line, end_column = end["row"], end["column"]
            elif "range" in entry and len(entry) == 2:  # ESLint
                (start, end), text = entry["range"], entry["text"]
                line, column, end_line, end_column = 0, start + 1, 0, end + 1
            else:  # ShellCheck
                line, column, text = entry["line"], entry["column"], entry["replacement"]
                end_line, end_column = entry["endLine"], entry["endColumn"]
            # Only whole numbers can be joined by |, and the result is negative if one of them is.
            if type(text) is not str or line | column | end_line | end_column < 0:
                return ()
            edits.append(new_edit((line, column, end_line, end_column, text, "")))
    except (KeyError, TypeError, ValueError):
        return ()
    return tuple(edits)


def split_fix(detail: str, path: str) -> tuple[str, Fix]:
    """Turn a JSON or SARIF detail as 0.2.0 stored it into today's detail and fix.

    `path` is the file of the finding.
    """
    if "\nedit: " in detail:
        return _split_sarif_fix(detail, path)
    lines: list[str] = []
    fix: Fix = ()
    for line in detail.split("\n"):
        field, _, text = line.partition(": ")
        if text.startswith(("{", "[")) and may_hold_fix(field):
            rest, edits = take_fix(_parsed(text))
            if edits:
                fix += edits
                if rest:
                    lines.append(f"{field}: {rest}")
                continue
        lines.append(line)
    return "\n".join(lines), fix


def _split_sarif_fix(detail: str, path: str) -> tuple[str, Fix]:
    starts = [match.start() for match in _SARIF_FIX.finditer(detail)]
    if not starts:
        return detail, ()
    end = starts[1] - 1 if len(starts) > 1 else len(detail)
    description, *edit_lines = detail[starts[0] : end].split("\nedit: ")
    edits = []
    for line in edit_lines:
        match = _SARIF_EDIT.fullmatch(f"edit: {line}")
        if not match or (text := _parsed(match[6])) is None:
            return detail, ()
        place = int(match[2]), int(match[3] or 1), int(match[4]), int(match[5])
        edits.append(Edit(*place, text, "" if match[1] == path else match[1]))
    return detail[: starts[0]] + description + detail[end:], tuple(edits)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
