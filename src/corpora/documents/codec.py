"""Parsed text to a model, or one error that names every problem's place, value and fix."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from corpora.documents.base import MISPLACED, TomlModel
from corpora.documents.formats.manifest import Manifest, repeated_repos
from corpora.documents.formats.observations import Observations, misfiled
from corpora.documents.formats.selection import Selection, repeated_items
from corpora.documents.settings.config import Config, name_problems
from corpora.documents.text.decoding import Place, shown_place
from corpora.documents.text.json_text import JsonSource
from corpora.documents.text.toml_text import TomlSource
from corpora.errors import (
    DuplicateObservationKey,
    InvalidDocument,
    InvalidRepo,
    InvalidSha,
    Problem,
)
from corpora.model.text import did_you_mean

_EXPECTED = {
    "bool_type": "true or false",
    "dict_type": "an object (a table in TOML)",
    "float_type": "a number",
    "int_type": "a whole number",
    "list_type": "a list",
    "model_type": "an object (a table in TOML)",
    "string_type": "text in quotes",
    "tuple_type": "a list",
}


class FieldProblem(NamedTuple):
    """A problem with one value, before its file and line are known."""

    place: Place
    message: str
    code: str = "invalid"


class _Located(NamedTuple):
    error: ErrorDetails
    place: Place
    union: Place | None
    """Where the first union on the way stands, if there is one."""
    branch: str = ""


def _locate(error: ErrorDetails, data: Any) -> _Located:
    """Separate the keys in an error's location from pydantic's names for union branches."""
    place: Place = ()
    union, branch = None, ""
    for position, part in enumerate(error["loc"], 1):
        if (isinstance(data, dict) and part in data) or (
            isinstance(data, list) and isinstance(part, int)
        ):
            place, data = (*place, part), data[part]  # type: ignore[index]
        elif error["type"] == "missing" and position == len(error["loc"]):
            place = (*place, part)
        elif union is None and part != "[key]":
            union, branch = place, str(part)
    return _Located(error, place, union, branch)


def _grouped(errors: list[_Located]) -> Iterator[list[_Located]]:
    """Group the errors by problem. For a union, keep only the branch that fits best."""
    unions: dict[Place, dict[str, list[_Located]]] = {}
    for located in errors:
        if located.union is None:
            yield [located]
        else:
            unions.setdefault(located.union, {}).setdefault(located.branch, []).append(located)
    for place, branches in unions.items():
        best = max(branches.values(), key=lambda b: (max(len(e.place) for e in b), -len(b)))
        if best[0].place == place:
            yield [branch[0] for branch in branches.values()]
        else:
            yield from ([located] for located in best)


def _keys(schema: dict[str, Any], node: Any, place: Place) -> list[str]:
    """The keys that the schema allows in the object at a place."""
    if not isinstance(node, dict):
        return []
    if "$ref" in node:
        return _keys(schema, schema["$defs"][node["$ref"].rpartition("/")[2]], place)
    if "anyOf" in node:
        return [key for option in node["anyOf"] for key in _keys(schema, option, place)]
    properties = node.get("properties", {})
    if not place:
        return list(properties)
    others = [*node.get("patternProperties", {}).values(), node.get("additionalProperties")]
    inner = properties.get(place[0]) or node.get("items") or others[0]
    return _keys(schema, inner, place[1:])


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else text[:77] + "..."


def _correction(kind: str, value: Any) -> str:
    word = value.strip().lower() if isinstance(value, str) else _shown(value)
    if kind == "bool_type" and word in ("true", "yes", "1", "false", "no", "0"):
        return f" Write {str(word in ('true', 'yes', '1')).lower()}, without quotes."
    if kind in ("int_type", "float_type") and re.fullmatch(r"[0-9]{1,16}(\.0+)?", word):
        quotes = ", without quotes" if isinstance(value, str) else ""
        return f" Write {int(word.partition('.')[0])}{quotes}."
    if kind == "float_type" and re.fullmatch(r"[0-9]{1,16}\.[0-9]{1,16}", word):
        return f" Write {word}, without quotes."
    if kind == "list_type" and isinstance(value, str):
        return f" Write [{_shown(value)}]."
    return ""


def _message(errors: list[ErrorDetails]) -> str:
    error = next((e for e in errors if e["type"] not in _EXPECTED), errors[0])
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    if kind in _EXPECTED or kind == "literal_error":
        wanted = [_EXPECTED.get(e["type"]) or e.get("ctx", {}).get("expected") for e in errors]
        expected = " or ".join(dict.fromkeys(filter(None, wanted))).replace("'", '"')
        hint = _correction(kind, value)
        if kind == "literal_error":
            hint = did_you_mean(str(value), re.findall('"([^"]*)"', expected))
        return f"is {_shown(value)}, and must be {expected}.{hint}"
    if kind == "missing":
        return "is missing. Add it."
    if kind == "too_short" and not value:
        return "is empty, and needs at least 1 item. Add one, or remove it."
    if kind == "greater_than_equal" and context["ge"] == 0:
        return f"is {_shown(value)}, and cannot be negative."
    if kind == "string_pattern_mismatch" and "A-Za-z0-9" in context["pattern"]:
        return f'{_shown(value)} may hold only letters, digits, ".", "_" and "-".'
    if "message" in context or "error" in context:
        return str(context.get("message") or context["error"])
    return f"is {_shown(value)}: {error['msg'][:1].lower()}{error['msg'][1:]}."


def problems_of(error: ValidationError, model: type[BaseModel], data: Any) -> list[FieldProblem]:
    """One problem for each thing to fix. A misspelled key is not also reported as missing."""
    schema = model.model_json_schema()
    problems, meant = [], set()
    for group in _grouped([_locate(each, data) for each in error.errors(include_url=False)]):
        place, kind = group[0].place, group[0].error["type"]
        if kind == "extra_forbidden":
            known = _keys(schema, schema, place[:-1])
            hint = did_you_mean(str(place[-1]), known)
            meant |= {(*place[:-1], key) for key in known if f'"{key}"' in hint}
            if issubclass(model, TomlModel) and place[-1] in schema["properties"]:
                hint = f" {MISPLACED}"
            hint = hint or f" Remove it, or use one of: {', '.join(known)}."
            problems.append(FieldProblem(place, f"unknown key.{hint}"))
        else:
            message = _message([each.error for each in group])
            if kind == "model_type" and (known := _keys(schema, schema, place)):
                message += f" Its keys are: {', '.join(known)}."
            problems.append(FieldProblem(place, message, kind))
    return [each for each in problems if not (each.code == "missing" and each.place in meant)]


M = TypeVar("M", bound=BaseModel)
Rule = Callable[[Any], Iterable[tuple[Place, str]]]
"""A check across fields. It reads the raw data, so it runs even when the model is refused."""

_ERRORS = {"observation-key": DuplicateObservationKey, "repo": InvalidRepo, "sha": InvalidSha}


def decode(
    model: type[M],
    source: JsonSource | TomlSource,
    rule: Rule | None = None,
    context: Mapping[str, Any] | None = None,
) -> M:
    """Validate a source. Raises InvalidDocument, or the subclass for the first problem with one."""
    problems = [FieldProblem(*each) for each in rule(source.data)] if rule else []
    document = None
    try:
        document = model.model_validate(source.data, context=context)
    except ValidationError as error:
        problems += problems_of(error, model, source.data)
    located = [(source.line(*each.place), each) for each in problems]
    for place, line, message in source.duplicates() if isinstance(source, JsonSource) else ():
        code = "observation-key" if place[:-1] == ("observations",) else "invalid"
        located.append((line, FieldProblem(place, message, code)))
    if document is not None and not located:
        return document
    # A newer format may well have keys that this release lacks: do not report those.
    located = [each for each in located if each[1].code == "newer-version"] or located
    located.sort(key=lambda each: each[0])
    kind = next((_ERRORS[p.code] for _, p in located if p.code in _ERRORS), InvalidDocument)
    raise kind(
        Problem(each.message, source.text.file, line, shown_place(each.place) or "the document")
        for line, each in located
    )


def decode_manifest(source: JsonSource, extra_licenses: Sequence[str] = ()) -> Manifest:
    return decode(Manifest, source, repeated_repos, {"extra_licenses": extra_licenses})


def decode_observations(source: JsonSource) -> Observations:
    return decode(Observations, source, misfiled)


def decode_selection(source: JsonSource) -> Selection:
    return decode(Selection, source, repeated_items)


def decode_config(source: TomlSource) -> Config:
    return decode(Config, source, name_problems)
