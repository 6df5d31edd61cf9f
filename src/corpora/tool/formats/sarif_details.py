"""The detail of a SARIF result: its end, further locations, code flows and fixes."""

from json.encoder import encode_basestring
from typing import Any

from corpora.tool.fields import as_detail
from corpora.tool.formats.sarif_objects import (
    Artifact,
    Object,
    artifact_of,
    object_at,
    objects_at,
)

Detail = tuple[str | Artifact, ...]
"""Pieces of text, each line led by a line feed, and artifacts that stand for their paths."""

_KEYS = ("locations", "relatedLocations", "codeFlows", "fixes")


def detail_of(result: Object, region: Object) -> Detail:
    """`region` is that of the result's first location."""
    end = _end(region)
    pieces: list[str | Artifact] = [f"\nend: {end}"] if end else []
    try:
        for location in objects_at(result, "locations")[1:]:
            pieces += _location("location", location)
        if "relatedLocations" in result:
            for location in objects_at(result, "relatedLocations"):
                pieces += _location("related", location)
        if "codeFlows" in result:
            pieces += _flows(result)
        for fix in objects_at(result, "fixes"):
            pieces += _fix(fix)
    except ValueError:
        # A malformed detail does not spoil the finding, and a change in it must still show.
        return tuple(f"\n{key}: {as_detail(result[key])}" for key in _KEYS if result.get(key))
    return tuple(pieces)


def _flows(result: Object) -> list[str | Artifact]:
    threads = [
        t for flow in objects_at(result, "codeFlows") for t in objects_at(flow, "threadFlows")
    ]
    return [
        piece
        for number, thread in enumerate(threads, 1)
        for step in objects_at(thread, "locations")
        for piece in _location(f"flow {number}", object_at(step, "location"))
    ]


def _location(name: str, location: Object) -> list[str | Artifact]:
    physical = object_at(location, "physicalLocation")
    rest = f"{_span(object_at(physical, 'region'))} {_text(location.get('message'))}"
    artifact = artifact_of(object_at(physical, "artifactLocation"))
    return [f"\n{name}: ", artifact, rest.rstrip()] if physical else [f"\n{name}:{rest.rstrip()}"]


def _fix(fix: Object) -> list[str | Artifact]:
    pieces: list[str | Artifact] = [f"\nfix: {_text(fix.get('description'))}".rstrip()]
    for change in objects_at(fix, "artifactChanges"):
        artifact = artifact_of(object_at(change, "artifactLocation"))
        for edit in objects_at(change, "replacements"):
            content = object_at(edit, "insertedContent")
            new = content.get("text") or content.get("binary") or ""
            span = _span(object_at(edit, "deletedRegion"))
            pieces += "\nedit: ", artifact, f"{span} becomes {encode_basestring(str(new))}"
    return pieces


def _text(message: Any) -> str:
    """A message's text. One with an id or arguments is given whole."""
    plain = type(message) is dict and "text" in message and not message.get("arguments")
    return as_detail(message["text"] if plain else message)


def _span(region: Object) -> str:
    """`:3:5-3:9`, or `@120+4` for an offset and a length."""
    if (line := region.get("startLine")) is not None:
        column, end = region.get("startColumn"), _end(region)
        return f":{line}{'' if column is None else f':{column}'}{end and f'-{end}'}"
    unit = "char" if "charOffset" in region else "byte"
    offset = region.get(f"{unit}Offset")
    return "" if offset is None else f"@{offset}+{region.get(f'{unit}Length', 0)}"


def _end(region: Object) -> str:
    line, column = region.get("endLine"), region.get("endColumn")
    if column is None:
        return "" if line is None else str(line)
    return f"{line or region.get('startLine')}:{column}"
