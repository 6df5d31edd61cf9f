"""Field paths into a tool's JSON: keys and indexes joined by dots, and conditions in brackets."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from itertools import repeat
from operator import attrgetter
from sys import intern
from types import NoneType
from typing import Any

import msgspec

ABSENT: Any = object()
"""The result of a path that leads nowhere, as opposed to one that leads to null."""

Getter = Callable[[Any], Any]

_STEP = re.compile(r"\[[^\[\]]*\]|[^.\[\]]+")
_CONDITION = re.compile(r"(!?)((?:\[[^\]]*\]|[^=])*)(?:=(.*))?", re.S)
_PLAIN_KEY = re.compile(r"(?!\d+$)[\w$@-]+")
_ENCODER = msgspec.json.Encoder(order="sorted", enc_hook=lambda absent: None)


def _steps_of(path: str) -> list[str]:
    """The keys, indexes and bracketed conditions of a field path."""
    return _STEP.findall(path)


def _split_condition(clause: str) -> tuple[str, str | None, bool]:
    """A condition's path, the text after its `=`, and False if `!` negates it."""
    negated, path, text = _CONDITION.split(clause, maxsplit=1)[1:4]
    return path, text, not negated


def getter(path: str) -> Getter:
    """A function from a value to what lies at the path in it, or ABSENT."""
    return _getter(_steps_of(path))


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
    parsed = [(getter(path), text, wanted) for path, text, wanted in map(_split_condition, clauses)]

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


def are_plain(paths: Collection[str]) -> bool:
    """Whether the paths are made of keys alone, and none leads into another."""
    keys_only = all(_PLAIN_KEY.fullmatch(step) for path in paths for step in _steps_of(path))
    return keys_only and not any(one.startswith(f"{other}.") for one in paths for other in paths)


def record_type(types: Mapping[str, Any]) -> Any:
    """A msgspec type for an object with values of these types, by path. It skips all other keys.

    The types hold only if the paths `are_plain`.
    """
    return _record_type({tuple(_steps_of(path)): leaf for path, leaf in types.items()})


def _record_type(types: Mapping[tuple[str, ...], Any]) -> Any:
    if [*types] == [()]:
        return types[()]
    if not all(steps and _PLAIN_KEY.fullmatch(steps[0]) for steps in types):
        return Any
    keys = dict.fromkeys(steps[0] for steps in types)
    fields = []
    for key in keys:
        inner = _record_type({steps[1:]: types[steps] for steps in types if steps[0] == key})
        is_leaf = inner is Any or (key,) in types
        fields.append((_attribute(key), inner if is_leaf else inner | None, ABSENT))
    names = {_attribute(key): key for key in keys}
    return msgspec.defstruct("Record", fields, rename=names, gc=False, omit_defaults=True)


def _attribute(key: str) -> str:
    # Only an interned name is looked up quickly.
    return intern(f"key_{key.encode().hex()}")


def column(entries: list[Any], path: str) -> list[Any]:
    """What lies at the path in each of many objects, which are all dicts or all records."""
    steps = _steps_of(path)
    while steps and isinstance(next(filter(is_set, entries), None), msgspec.Struct):
        name = _attribute(steps.pop(0))
        try:
            entries = list(map(attrgetter(name), entries))
        except AttributeError:
            # A parent that is null or ABSENT has no such attribute, and stands for its child.
            entries = list(map(getattr, entries, repeat(name), entries))
    return list(map(_getter(steps), entries)) if steps else entries
