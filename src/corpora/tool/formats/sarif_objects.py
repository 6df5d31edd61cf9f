"""Reading the members of SARIF's objects. ValueError says which one has the wrong type."""

from sys import intern
from typing import Any, TypeVar

from corpora.tool.fields import shown

T = TypeVar("T")
Object = dict[str, Any]
Artifact = tuple[str | None, str | None, int | None]
"""The URI, the id of its base, and the index among the run's artifacts."""

_NAMES = {dict: "an object", list: "an array", str: "a string", int: "an integer"}


def member(parent: Object, key: str, expected: type[T]) -> T | None:
    value = parent.get(key)
    if value is None or type(value) is expected:
        return value
    raise ValueError(f'"{key}" is {shown(value)}, not {_NAMES[expected]}')


def object_at(parent: Object, key: str) -> Object:
    return member(parent, key, dict) or {}


def objects_at(parent: Object, key: str) -> list[Object]:
    items = member(parent, key, list) or []
    for item in items:
        if type(item) is not dict:
            raise ValueError(f'"{key}" holds {shown(item)}, not an object')
    return items


def index_at(parent: Object, key: str) -> int | None:
    index = member(parent, key, int)
    return None if index is None or index < 0 else index


def element(items: list[Object], index: int, name: str) -> Object:
    if index >= len(items):
        raise ValueError(f"a result refers to {name} {index}, and there are only {len(items)}")
    return items[index]


def artifact_of(location: Object) -> Artifact:
    uri, base = member(location, "uri", str), member(location, "uriBaseId", str)
    return uri and intern(uri), base and intern(base), index_at(location, "index")
