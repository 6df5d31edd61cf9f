"""Field paths into a tool's JSON: keys and indexes joined by dots, and conditions in brackets."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import repeat
from operator import attrgetter
from sys import intern
from types import NoneType
from typing import Any

import msgspec

from corpora.documents.settings.output import split_condition, steps_of

ABSENT: Any = object()
"""The result of a path that leads nowhere, as opposed to one that leads to null."""

Getter = Callable[[Any], Any]

_PLAIN_KEY = re.compile(r"(?!\d+$)[\w$@-]+")
_ENCODER = msgspec.json.Encoder(order="sorted", enc_hook=lambda absent: None)


def getter(path: str) -> Getter:
    """A function from a value to what lies at the path in it, or ABSENT."""
    return _getter(steps_of(path))


def _getter(steps: Sequence[str]) -> Getter:
    pick_at = next((n for n, step in enumerate(steps) if step.startswith("[")), len(steps))
    keys = [(key, int(key) if key.isdecimal() and len(key) < 10 else -1) for key in steps[:pick_at]]
    pick = _picker(steps[pick_at][1:-1], steps[pick_at + 1 :]) if steps[pick_at:] else None

    def get(value: Any) -> Any:
        for key, index in keys:
            if type(value) is dict:
                value = value.get(key, ABSENT)
            elif type(value) is list and 0 <= index < len(value):
                value = value[index]
            else:
                return None if value is None else ABSENT
        return pick(value) if pick else value

    return get


def _picker(clause: str, steps: Sequence[str]) -> Getter:
    """Follow `steps` from the first element that meets the clause, or from each one for `*`."""
    get, holds = _getter(steps), condition([clause])

    def pick(items: Any) -> Any:
        if type(items) is not list:
            return None if items is None else ABSENT
        if clause != "*":
            return next(map(get, filter(holds, items)), ABSENT if items else None)
        found = [value for value in map(get, items) if value is not ABSENT]
        return (
            [value for value in found if value not in (None, [])] if found or not items else ABSENT
        )

    return pick


def is_set(value: Any) -> bool:
    return value is not ABSENT and bool(value)


def condition(clauses: Sequence[str]) -> Callable[[Any], bool]:
    """A test that all of the clauses hold: `field` is set, `field=text`, or either after `!`."""
    parsed = [(getter(path), text, wanted) for path, text, wanted in map(split_condition, clauses)]

    def holds(entry: Any) -> bool:
        for get, text, wanted in parsed:
            value = get(entry)
            if (is_set(value) if text is None else _spelled(value) == text) != wanted:
                return False
        return True

    return holds


def shown(value: Any) -> str:
    """The start of a value, as JSON, for a message."""
    text = json.dumps(value, ensure_ascii=False, default=lambda _: "...")
    return text if len(text) <= 200 else f"{text[:200]}..."


def as_detail(value: Any) -> str:
    """A value as it stands in a detail: text as it is, the rest as JSON with sorted keys.

    Null, an empty list and an empty object say nothing, like a field that is absent.
    """
    if type(value) is str:
        return value
    if value is ABSENT or not (value or value == 0):
        return ""
    try:
        return _ENCODER.encode(value).decode()
    except UnicodeEncodeError:  # msgspec does not write half a surrogate pair.
        return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def detail_lines(name: str, values: Sequence[Any]) -> list[str]:
    """For each value, a line feed and `name: value`, or nothing. See `as_detail`."""
    lead, types = f"\n{name}: ", set(map(type, values))
    if types <= {str, NoneType}:
        return [lead + text if text else "" for text in values]
    if str not in types:
        with suppress(UnicodeEncodeError):
            texts = _ENCODER.encode_lines(values).decode().split("\n")[:-1]
            return ["" if text in ("null", "[]", "{}") else lead + text for text in texts]
    return [lead + text if text else "" for text in map(as_detail, values)]


def _spelled(value: Any) -> str | None:
    if value is ABSENT or isinstance(value, dict | list):
        return None
    return value if isinstance(value, str) else json.dumps(value)


def record_type(paths: Sequence[str]) -> Any:
    """A msgspec type for an object that holds these paths. Decoding it skips all other keys."""
    return _record_type([steps_of(path) for path in paths])


def _record_type(paths: Sequence[Sequence[str]]) -> Any:
    if not all(steps and _PLAIN_KEY.fullmatch(steps[0]) for steps in paths):
        return Any
    keys = dict.fromkeys(steps[0] for steps in paths)
    fields = []
    for key in keys:
        inner = _record_type([steps[1:] for steps in paths if steps[0] == key])
        fields.append((_attribute(key), inner if inner is Any else inner | None, ABSENT))
    names = {_attribute(key): key for key in keys}
    return msgspec.defstruct("Record", fields, rename=names, gc=False)


def _attribute(key: str) -> str:
    # Only an interned name is looked up quickly.
    return intern(f"key_{key.encode().hex()}")


def column(entries: list[Any], path: str) -> list[Any]:
    """What lies at the path in each of many objects, which are all dicts or all records."""
    steps = steps_of(path)
    while steps and isinstance(next(filter(is_set, entries), None), msgspec.Struct):
        name = _attribute(steps.pop(0))
        try:
            entries = list(map(attrgetter(name), entries))
        except AttributeError:
            # A parent that is null or ABSENT has no such attribute, and stands for its child.
            entries = list(map(getattr, entries, repeat(name), entries))
    return list(map(_getter(steps), entries)) if steps else entries
