"""Edits to JSON text that leave every other byte as its author wrote it."""

import json
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from corpora.documents.text.json_text import JsonMember, first_value, members


class _Layout(NamedTuple):
    newline: str
    step: str

    def render(self, value: Any, indent: str | None) -> str:
        """A value on lines of its own at `indent`, or on one line for None."""
        step = None if indent is None else self.step
        text = json.dumps(value, indent=step, ensure_ascii=False, allow_nan=False)
        return text.replace("\n", self.newline + (indent or ""))


def _same(old: Any, new: Any) -> bool:
    """Equal as JSON, where 1 is neither true nor 1.0."""
    return bool(old == new) and json.dumps(old, sort_keys=True) == json.dumps(new, sort_keys=True)


def _match_members(
    old: Any, new: Any, found: list[JsonMember]
) -> list[tuple[Any, JsonMember | None]]:
    """For each key or index of the new value, the old member that corresponds to it, if any."""
    if isinstance(new, Mapping):
        by_key = {member.key: member for member in found}
        return [(key, by_key.get(key)) for key in new]
    if len(new) == len(old):
        return list(enumerate(found))
    by_value = {json.dumps(old[member.key], sort_keys=True): member for member in found}
    return [(i, by_value.get(json.dumps(item, sort_keys=True))) for i, item in enumerate(new)]


def _rewrite(
    content: str, span: tuple[int, int], old: Any, new: Any, layout: _Layout, indent: str | None
) -> str:
    start, end = span
    if _same(old, new):
        return content[start:end]
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return layout.render(new, indent)
    found = members(content, start)
    opening, closing = content[start + 1 : found[0].start], content[found[-1].end : end - 1]
    inner = opening.rpartition("\n")[2] if "\n" in opening else None
    comma = ", " if inner is None else f",{layout.newline}{inner}"
    after = {a.end: content[a.end : b.start] for a, b in pairwise(found)}
    pieces = []
    for key, member in _match_members(old, new, found):
        if member is None:
            label = f"{layout.render(key, None)}: " if isinstance(new, dict) else ""
            pieces += [label + layout.render(new[key], inner), comma]
        else:
            span = (member.value, member.end)
            value = _rewrite(content, span, old[member.key], new[key], layout, inner)
            pieces += [content[member.start : member.value] + value, after.get(member.end, comma)]
    return content[start] + opening + "".join(pieces[:-1]) + closing + content[end - 1]


def rewrite(content: str, new: Any) -> str:
    """Change valid JSON text as little as possible, so that it holds `new`.

    What is equal keeps its bytes. What is added takes the file's indentation and line ends.
    """
    start = first_value(content)
    old, end = json.JSONDecoder().raw_decode(content, start)
    indented = re.search(r"\n([ \t]+)\S", content)
    layout = _Layout("\r\n" if "\r\n" in content else "\n", indented[1] if indented else "  ")
    return content[:start] + _rewrite(content, (start, end), old, new, layout, "") + content[end:]
