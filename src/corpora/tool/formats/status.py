"""`format = "status"`: an indexer's own counts, as one JSON object of the published schema."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from corpora.documents.text.decoding import Text, deeper_than
from corpora.documents.text.json_text import JsonSource, parse_json
from corpora.errors import InvalidDocument
from corpora.model import limits
from corpora.model.measurements import Finding, Measurement
from corpora.model.text import did_you_mean, some
from corpora.tool.fields import shown
from corpora.tool.formats import Finished
from corpora.tool.json_stream import JsonStream
from corpora.tool.masks import Masks, encodable
from corpora.tool.output import Output, Unusable, stray_byte, wrong_encoding
from corpora.tool.tally import Tally
from corpora.tool.volatile import strip_volatile

ALL_LANGUAGES = "all languages"
_OTHER_NAMES = (
    " These names are fixed. If the tool cannot print them, have it list what it found, "
    'and set format = "json".'
)
_MOST_NESTING = limits.NESTING - 3
"""A status lies three levels down in observations.json, which has to stay readable."""


def read(run: Finished, tally: Tally) -> Measurement:
    source = _parse(run.output)
    problems = {(line, message) for _, line, message in source.duplicates()} | {
        (source.line(*error.absolute_path), message)
        for error in _schema().iter_errors(source.data)
        for message in _problems(error)
    }
    if problems:
        listed = some([f"line {line}: {text.rstrip('.')}" for line, text in sorted(problems)])
        other = "" if {"edgesByKind", "filesByLanguage"} <= source.data.keys() else _OTHER_NAMES
        raise Unusable(f"printed a status that cannot be used: {listed}.{other}")
    status = _masked(strip_volatile(source.data, run.settings.volatile), tally.masks)
    if "edgesByKind" not in status or "filesByLanguage" not in status:
        raise Unusable('printed counts that "volatile" drops. Take their key out of that list.')
    counts, measured = _counts(status.pop("edgesByKind")), _counts(status.pop("filesByLanguage"))
    by_language = status.pop("edgesByLanguage", None)
    if by_language is not None:
        by_language = {language: _counts(table) for language, table in by_language.items()}
    for kind in (kind for kind, count in counts.items() if count):
        tally.refuse_fatal(kind)
    return Measurement(
        counts=counts,
        files=measured,
        counts_by_language=by_language,
        findings=sorted(_findings(counts, by_language or {})),
        status=status,
    )


def _parse(output: Output) -> JsonSource:
    """A status ends up in a document, so it is read as strictly as one."""
    if output.size > limits.CONFIGURATION_BYTES:
        raise Unusable(f"printed a status of over {limits.CONFIGURATION_BYTES // limits.MIB} MiB.")
    JsonStream(output).expect("one JSON object", "{")
    text = Text("", "".join(output.pieces()))
    if (stray := stray_byte(text.content)) is not None:
        raise Unusable(f"printed JSON whose {wrong_encoding(text.line_at(stray))}")
    try:
        source = parse_json(text)
    except InvalidDocument as error:
        message, _, line, _ = error.problems[0]
        raise Unusable(
            f"printed invalid JSON on line {line}: {message}"
            if line
            else f"printed JSON that {message}"
        ) from None
    if deeper_than(source.data, _MOST_NESTING):
        raise Unusable(f"printed a status that is nested more than {_MOST_NESTING} deep.")
    return source


@cache
def _schema() -> Draft202012Validator:
    text = files("corpora.tool").joinpath("status.schema.json").read_text("utf-8")
    return Draft202012Validator(json.loads(text))


def _problems(error: ValidationError) -> Iterator[str]:
    place, value = ".".join(map(str, error.absolute_path)), error.instance
    if error.validator == "required" and isinstance(value, dict):
        for key in set(error.schema["required"]) - value.keys():  # type: ignore[index]
            near = did_you_mean(key, [*value]).replace("Did you mean", "is it").strip()
            yield f'"{key}" is missing' + (f" ({near})" if near else "")
    elif error.validator == "pattern":
        yield f"{place} has a blank name"
    elif error.validator == "type" and error.validator_value != "integer":
        yield f"{place} is {shown(value)}, not an object"
    elif isinstance(value, str) and value.isdecimal():
        yield f"{place} is {shown(value)}, a number in quotes (print {value[:20]})"
    else:
        yield f"{place} is {shown(value)}, not a count"


def _masked(value: Any, masks: Masks) -> Any:
    """The same JSON with its keys sorted, since a tool may print them in any order."""
    if isinstance(value, dict):
        named = {encodable(masks.places(key)): item for key, item in value.items()}
        return {key: _masked(named[key], masks) for key in sorted(named)}
    if isinstance(value, list):
        return [_masked(item, masks) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise Unusable("printed a status with a number too large to store.")
    return masks.message(value) if isinstance(value, str) else value


def _counts(table: dict[str, float]) -> dict[str, int]:
    return {name: int(count) for name, count in table.items()}


def _findings(counts: dict[str, int], by_language: dict[str, dict[str, int]]) -> Iterator[Finding]:
    """One value for each language and kind, and the total where those do not add up to it."""
    totals: Counter[str] = Counter()
    for language, table in by_language.items():
        totals.update(table)
        yield from (Finding("", 0, 0, kind, language, n) for kind, n in table.items() if n)
    for kind in counts.keys() | totals.keys():
        if (count := counts.get(kind, 0)) != totals[kind]:
            yield Finding("", 0, 0, kind, ALL_LANGUAGES, count)
