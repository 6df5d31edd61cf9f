"""`format = "sarif"`: SARIF 2.1.0. A log that reports an incomplete scan is refused.

Rules and artifacts may follow the results that refer to them, so each result is first reduced
to the parts that are needed, and resolved once its run has been read.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from sys import intern
from typing import Any, NamedTuple
from urllib.parse import unquote

from corpora.model.measurements import Measurement
from corpora.tool.fields import as_detail, shown
from corpora.tool.formats import Finished
from corpora.tool.formats.sarif_details import Detail, detail_of
from corpora.tool.formats.sarif_objects import (
    Artifact,
    Object,
    artifact_of,
    element,
    index_at,
    member,
    object_at,
    objects_at,
)
from corpora.tool.json_stream import JsonStream
from corpora.tool.output import Output, Unusable
from corpora.tool.tally import Tally, path_of_uri, position

_ARGUMENT = re.compile(r"\{\{|\}\}|\{(\d{1,6})\}")


class _Result(NamedTuple):
    rule: str | Object
    """An id, or a reference to resolve."""
    message: str | Object
    artifact: Artifact
    line: int
    column: int
    level: str
    detail: Detail


def read(run: Finished, tally: Tally) -> Measurement:
    stream = JsonStream(run.output, tally.masks.covers, quick=True)
    for log in _logs(stream, partial(_shrink, tally.keep)):
        try:
            if (version := log.get("version", "2.1.0")) != "2.1.0":
                raise ValueError(f'its version is {shown(version)}, and only "2.1.0" is read')
            if not (runs := objects_at(log, "runs")):
                raise ValueError('it has no "runs", so nothing was scanned')
            for each in runs:
                _read_run(each, tally)
        except ValueError as error:
            raise Unusable(f"printed SARIF that is no result: {error}.") from None
    tally.warnings += stream.leftover()
    return tally.measurement()


def admitted_failure(output: Output) -> str | None:
    """Why a log says that its scan failed, if it is a log and says so."""
    try:
        for log in _logs(JsonStream(output, quick=True), lambda _: None):
            for run in objects_at(log, "runs"):
                _check_invocations(run)
    except ValueError as error:
        return str(error)
    return None


def _logs(stream: JsonStream, shrink: Callable[[Any], _Result | None]) -> Iterator[Object]:
    """Each log of the output. gcc prints one for each file that it compiles."""
    stream.expect("a SARIF log", "{")
    while stream.skip_ignored() == "{":
        try:
            log = stream.load(("runs", "results"), shrink)
        except ValueError as error:
            raise Unusable(
                f"printed a SARIF result that ends on line {stream.line}: {error}."
            ) from None
        yield log


def _shrink(with_detail: bool, result: Any) -> _Result | None:
    """The parts of a result that are needed later, or None if it reports no problem."""
    if type(result) is not dict:
        raise ValueError(f"{shown(result)} is not an object")
    if result.get("kind") in ("pass", "notApplicable") or result.get("baselineState") == "absent":
        return None
    states = [each.get("status") for each in objects_at(result, "suppressions")]
    if states and "rejected" not in states and "underReview" not in states:
        return None
    message = object_at(result, "message")
    text, rule_id = member(message, "text", str), member(result, "ruleId", str)
    plain = text is not None and not message.get("arguments")
    locations = objects_at(result, "locations")
    physical = object_at(locations[0], "physicalLocation") if locations else {}
    region = object_at(physical, "region")
    return _Result(
        intern(rule_id) if rule_id and plain else _rule_reference(result),
        intern(text or "") if plain else message,
        artifact_of(object_at(physical, "artifactLocation") or object_at(result, "analysisTarget")),
        position(region.get("startLine"), "startLine"),
        position(region.get("startColumn"), "startColumn"),
        intern(as_detail(result.get("level"))),
        detail_of(result, region) if with_detail else (),
    )


def _rule_reference(result: Object) -> Object:
    reference = object_at(result, "rule")
    index = index_at(reference, "index")
    return reference | {
        "id": member(result, "ruleId", str) or member(reference, "id", str),
        "index": index_at(result, "ruleIndex") if index is None else index,
    }


def _read_run(run: Object, tally: Tally) -> None:
    _check_invocations(run)
    results = member(run, "results", list)
    if results is None:
        raise ValueError('"results" is null or absent, which means that the scan did not finish')
    tool = object_at(run, "tool")
    path_of = cache(lambda artifact: _path(run, tally, *artifact))
    levels = _default_levels(tool)

    @cache
    def other_path(artifact: Artifact) -> str:
        try:
            return tally.relative(path_of(artifact))
        except ValueError:
            return ""

    for rule, message, artifact, line, column, level, parts in filter(None, results):
        if not isinstance(rule, str):
            component, descriptor = _descriptor(tool, rule)
            rule = rule["id"] or member(descriptor, "id", str) or ""
            if not isinstance(message, str):
                message = _message(message, descriptor, component)
        detail = "".join([part if isinstance(part, str) else other_path(part) for part in parts])
        level = level or levels.get(rule, "")
        detail = f"level: {level}{detail}" if level else detail[1:]
        tally.add(path_of(artifact), line, column, rule, message, None, detail)


def _default_levels(tool: Object) -> dict[str, str]:
    """By rule id, the level of a result that gives none."""
    levels = {}
    with suppress(ValueError):
        for component in (*objects_at(tool, "extensions"), object_at(tool, "driver")):
            for rule in objects_at(component, "rules"):
                level = object_at(rule, "defaultConfiguration").get("level")
                levels[member(rule, "id", str) or ""] = as_detail(level)
    return levels


def _check_invocations(run: Object) -> None:
    for invocation in objects_at(run, "invocations"):
        for key in ("toolExecutionNotifications", "toolConfigurationNotifications"):
            for notification in objects_at(invocation, key):
                if notification.get("level") == "error":
                    said = object_at(notification, "message").get("text", notification)
                    raise ValueError(f"it reports an error of the tool's own, {shown(said)}")
        if invocation.get("executionSuccessful") is False:
            raise ValueError('"executionSuccessful" is false')


def _descriptor(tool: Object, reference: Object) -> tuple[Object, Object]:
    """The driver or extension that a reference points into, and the rule there."""
    component, named = object_at(tool, "driver"), object_at(reference, "toolComponent")
    extensions = objects_at(tool, "extensions")
    if (index := index_at(named, "index")) is not None:
        component = element(extensions, index, "extension")
    else:
        component = _matching(extensions, named, ("guid", "name")) or component
    rules = objects_at(component, "rules")
    if reference["index"] is not None and (rules or not reference["id"]):
        return component, element(rules, reference["index"], "rule")
    return component, _matching(rules, reference, ("guid", "id"))


def _matching(items: list[Object], reference: Object, keys: tuple[str, ...]) -> Object:
    for key in filter(reference.get, keys):
        for item in items:
            if item.get(key) == reference[key]:
                return item
    return {}


def _message(message: Object, rule: Object, component: Object) -> str:
    text, name = member(message, "text", str), member(message, "id", str) or ""
    arguments = [str(each) for each in member(message, "arguments", list) or ()]
    if text is None:
        strings = object_at(component, "globalMessageStrings") | object_at(rule, "messageStrings")
        text = member(object_at(strings, name), "text", str) or member(message, "markdown", str)
    if text is None:
        return " ".join([name, *arguments]).strip()

    def argument(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return arguments[int(match[1])] if int(match[1]) < len(arguments) else match[0]

    return _ARGUMENT.sub(argument, text)


def _path(run: Object, tally: Tally, uri: str | None, base: str | None, index: int | None) -> str:
    if uri is None and index is not None:
        artifact = element(objects_at(run, "artifacts"), index, "artifact")
        uri, base, _ = artifact_of(object_at(artifact, "location"))
    if not uri:
        return ""
    bases, seen = object_at(run, "originalUriBaseIds"), set()
    while base in bases and not uri.startswith(("file:", "/")):
        if base in seen:
            raise ValueError(f'the base "{base}" of "originalUriBaseIds" is defined by itself')
        seen.add(base)
        prefix, base, _ = artifact_of(object_at(bases, base))
        uri = f"{prefix.removesuffix('/')}/{uri}" if prefix else uri
    decoded = (
        path_of_uri(uri) if uri.startswith("file:") else unquote(uri, errors="surrogateescape")
    )
    # Some tools encode nothing, and then a percent sign is part of the name.
    plain = uri.removeprefix("file://")
    return plain if not tally.tracks(decoded) and tally.tracks(plain) else decoded
