"""Set keys and remove tables in TOML text, and keep its comments and layout."""

import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit

from corpora.documents.text.toml_text import places_in, statements


def table_text(place: Sequence[str], values: Mapping[str, Any]) -> str:
    """Write one table, under its header."""
    return f"[{tomlkit.key(place).as_string()}]\n{tomlkit.dumps(values)}"


def set_keys(content: str, place: Sequence[str], values: Mapping[str, Any]) -> str | None:
    """Set keys of the table at `place`. None if that would change anything else."""
    expected = table = tomllib.loads(content)
    for key in place:
        table = table.setdefault(key, {})
    table.update(values)
    uses_crlf = "\r\n" in content and content.count("\r\n") == content.count("\n")
    text = content.replace("\r\n", "\n") if uses_crlf else content
    for edit in (_appended, _edited_in_place):
        try:
            edited = edit(text, place, values)
            if tomllib.loads(edited) == expected:
                return edited.replace("\n", "\r\n") if uses_crlf else edited
        except (ValueError, tomlkit.exceptions.TOMLKitError):
            continue
    return None


def _appended(text: str, place: Sequence[str], values: Mapping[str, Any]) -> str:
    """Add a table at the end. Anywhere else, it could part a comment from the table below it."""
    gap = "\n" * (2 - min(2, len(text) - len(text.rstrip("\n"))))
    return f"{text}{gap if text else ''}{table_text(place, values)}"


def _edited_in_place(text: str, place: Sequence[str], values: Mapping[str, Any]) -> str:
    """Edit a table that exists, or add one to an inline table, which no header can extend."""
    table: Any
    document = table = tomlkit.parse(text)
    for key in place:
        if key not in table:
            table[key] = tomlkit.inline_table()
        table = table[key]
    table.update(values)
    return tomlkit.dumps(document)


def remove_table(content: str, place: Sequence[str]) -> str | None:
    """Remove the table at `place`. None if that would change anything else."""
    expected = _without(tomllib.loads(content), place)
    for edit in (_without_statements, _without_inline_table):
        try:
            edited = edit(content, place)
            remaining = tomllib.loads(edited)
            if not _has(remaining, place) and _without(remaining, place) == expected:
                return edited
        except (ValueError, tomlkit.exceptions.TOMLKitError):
            continue
    return None


def _has(data: Any, place: Sequence[str]) -> bool:
    return not place or (place[0] in data and _has(data[place[0]], place[1:]))


def _without(data: dict[str, Any], place: Sequence[str]) -> dict[str, Any]:
    """The data without the value at `place`, and without the parents that this leaves empty."""
    rest = {key: value for key, value in data.items() if key != place[0]}
    if place[1:] and (inner := _without(data.get(place[0], {}), place[1:])):
        rest[place[0]] = inner
    return rest


def _without_statements(text: str, place: Sequence[str]) -> str:
    """Drop the table's lines, each with the comments directly above it."""
    kept: list[str] = []
    comments: list[str] = []
    table: tuple[str | int, ...] = ()
    for _, statement in statements(text):
        if statement.lstrip().startswith("#") and not statement.startswith("#:schema"):
            comments.append(statement)
            continue
        places = list(places_in(tomllib.loads(statement + "\n")))
        if statement.lstrip().startswith("["):
            table, places = places[-1], [()]
        if not (places and _all_within([(*table, *each) for each in places], place)):
            kept += [*comments, statement]
        elif kept and not kept[-1].strip():
            kept.pop()
        comments = []
    return "".join(kept + comments)


def _all_within(places: Sequence[tuple[str | int, ...]], table: Sequence[str]) -> bool:
    """Whether a statement sets something in a table, and nothing outside it but its parents."""
    reaches = any(len(each) >= len(table) for each in places)
    return reaches and all(each[: len(table)] == tuple(table[: len(each)]) for each in places)


def _without_inline_table(text: str, place: Sequence[str]) -> str:
    table: Any
    document = table = tomlkit.parse(text)
    for key in place[:-1]:
        table = table[key]
    del table[place[-1]]
    return tomlkit.dumps(document)
