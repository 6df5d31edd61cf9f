"""`format = "sarif"`: SARIF 2.1.0. A log that reports an incomplete scan is refused.

Rules and artifacts may follow the results that refer to them, so each result is first reduced
to the parts that are needed, and resolved once its run has been read.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from sys import intern
from typing import Any, TypeVar
from urllib.parse import unquote

from msgspec import Struct, ValidationError
from msgspec.structs import astuple, replace

from corpora.model.measurements import Edit, Measurement
from corpora.tool.fields import as_detail, shown
from corpora.tool.formats import Finished
from corpora.tool.formats.sarif_details import OffsetTable, details_of, end_of, span_of
from corpora.tool.formats.sarif_objects import (
    ArtifactLocation,
    Component,
    Log,
    Message,
    PhysicalLocation,
    Region,
    RuleDescriptor,
    RuleReference,
    SarifResult,
    SarifRun,
    decoded,
)
from corpora.tool.json_stream import JsonStream
from corpora.tool.output import Output, Unusable
from corpora.tool.tally import Tally, path_of_uri

T = TypeVar("T")

_ARGUMENT = re.compile(r"\{\{|\}\}|\{(\d{1,6})\}")
_NO_PROBLEM = ("pass", "notApplicable", "informational")
_NOWHERE = PhysicalLocation()


class _Reduced(Struct, gc=False):
    """A result in little memory."""

    rule: RuleReference
    message: str | Message
    artifact: ArtifactLocation
    region: Region
    kind: str
    level: str
    invocation: int
    pieces: Sequence[str | ArtifactLocation]
    edits: Sequence[tuple[ArtifactLocation, Edit]]


def read(run: Finished, tally: Tally) -> Measurement:
    stream = JsonStream(run.output, tally.masks.covers)
    try:
        for each in _runs(stream, partial(_reduce, tally.keep, cache(lambda value: value))):
            _RunReader(each, tally, run.copy).add_results()
    except (ValueError, ValidationError) as error:
        raise Unusable(f"printed SARIF that is no result: {error}.") from None
    tally.note_other_text(stream.leftover())
    return tally.measurement()


def admitted_failure(output: Output) -> str | None:
    """Why a log says that its scan failed, if it is a log and says so."""
    try:
        for _ in _runs(JsonStream(output), lambda _: None):
            pass
    except (ValueError, ValidationError) as error:
        return str(error)
    return None


def _runs(stream: JsonStream, reduce: Callable[[Any], _Reduced | None]) -> Iterator[SarifRun]:
    """The runs of every log. gcc prints a log for each file that it compiles."""
    stream.expect("a SARIF log", "{")
    while stream.skip_ignored() == "{":
        try:
            document = stream.load(("runs", "results"), reduce)
        except ValidationError as error:
            raise Unusable(
                f"printed a SARIF result that ends on line {stream.line}: {error}."
            ) from None
        if (version := document.get("version", "2.1.0")) != "2.1.0":
            raise ValueError(f'its version is {shown(version)}, and only "2.1.0" is read')
        if not (runs := decoded(document, Log).runs):
            raise ValueError('it has no "runs", so nothing was scanned')
        for run in runs:
            _check_complete(run)
            yield run


def _check_complete(run: SarifRun) -> None:
    for each in run.invocations:
        for notice in each.tool_execution_notifications + each.tool_configuration_notifications:
            if notice.level == "error":
                said = notice.message.text or notice.message.id
                raise ValueError(f"it reports an error of the tool's own, {shown(said)}")
        if not each.execution_successful:
            raise ValueError('"executionSuccessful" is false')
    if run.results is None:
        raise ValueError('"results" is null or absent, which means that the scan did not finish')


def _reduce(with_detail: bool, shared: Callable[[Any], Any], raw: Any) -> _Reduced | None:
    """None for a result that reports no problem. `shared` gives one object for equal values."""
    malformed = []
    try:
        result = decoded(raw, SarifResult)
    except ValidationError:
        # A malformed detail does not spoil the finding, and a change in it must still show.
        for key in ("relatedLocations", "codeFlows", "fixes"):
            if type(raw) is dict and key in raw:
                malformed.append(f"\n{key}: {as_detail(raw.pop(key))}")
        result = decoded(raw, SarifResult)
    if result.kind in _NO_PROBLEM or result.baseline_state == "absent":
        return None
    for suppression in result.suppressions:
        if suppression.status == "accepted":
            return None
    rule = RuleReference(result.rule_id, result.rule_index)
    if given := result.rule:
        index = result.rule_index if given.index < 0 else given.index
        rule = replace(given, id=result.rule_id or given.id, index=index)
    message = result.message
    place = (result.locations[0].physical_location if result.locations else None) or _NOWHERE
    pieces, edits = details_of(result) if with_detail else ([], [])
    return _Reduced(
        shared(rule),
        message if message.text is None or message.arguments else intern(message.text),
        shared(place.artifact_location or result.analysis_target),
        place.region,
        intern(result.kind),
        intern(result.level),
        result.provenance.invocation_index,
        (*pieces, *malformed),
        [(shared(artifact), edit) for artifact, edit in edits] if edits else (),
    )


class _RunReader:
    """Resolves what the results of one run refer to, and adds them to the tally."""

    def __init__(self, run: SarifRun, tally: Tally, copy: Path) -> None:
        self._run, self._tally, self._copy = run, tally, copy
        self._rule = cache(self._find_rule)
        self._level = cache(self._configured_level)
        self._path = cache(self._find_path)
        self._offsets = lru_cache(32)(self._read_offsets)

    def add_results(self) -> None:
        results = self._run.results or []
        while results:
            if result := results.pop():
                self._add(result)

    def _add(self, result: _Reduced) -> None:
        reference, message, artifact, region, kind, level, invocation, pieces, edits = astuple(
            result
        )
        component, rule = self._rule(reference)
        path = self._path(artifact)
        if not isinstance(message, str):
            message = _formatted(message, rule, component)
        if kind == "fail":
            detail = f"level: {level or self._level(reference, invocation)}"
        else:
            detail = f"level: {level or 'none'}\nkind: {kind}"
        if region.start_line < 1 and span_of(region) and (table := self._offsets(path)):
            region = table.with_lines(region)
        line, column = region.start_line, max(region.start_column, 0)
        if line < 1:
            line = column = 0
            if span := span_of(region):
                detail += f"\nregion: {span}"
        elif end := end_of(region):
            detail += f"\nend: {end}"
        for piece in pieces:
            detail += piece if isinstance(piece, str) else self._shown_path(piece)
        fix = []
        for target, edit in edits:
            if target is artifact or self._shown_path(target) == self._tally.relative(path):
                fix.append(edit)
            else:
                fix.append(edit._replace(path=self._shown_path(target)))
        name = reference.id or rule.id
        self._tally.add(path, line, column, name, message, None, detail, 0, tuple(fix))

    def _read_offsets(self, path: str) -> OffsetTable | None:
        file = self._copy / self._tally.relative(path)
        if self._tally.tracks(path) and file.is_file():
            return OffsetTable(file.read_bytes(), self._run.column_kind)
        return None

    def _find_rule(self, reference: RuleReference) -> tuple[Component, RuleDescriptor]:
        """The driver or extension that a reference points into, and the rule there."""
        tool, named = self._run.tool, reference.tool_component
        component = tool.driver
        if named.index >= 0:
            component = _element(tool.extensions, named.index, "extension")
        else:
            for each in tool.extensions:
                if (named.guid == each.guid != "") or (named.name == each.name != ""):
                    component = each
        if 0 <= reference.index < len(component.rules) or (
            reference.index >= 0 and not reference.id
        ):
            return component, _element(component.rules, reference.index, "rule")
        # The id of a result may add one level to that of its rule, as in CA5350/md5.
        for name in (reference.id, reference.id.rpartition("/")[0]):
            for each in (component, *tool.extensions):
                for rule in each.rules:
                    if (reference.guid == rule.guid != "") or (name == rule.id != ""):
                        return each, rule
        return component, RuleDescriptor(reference.id)

    def _configured_level(self, reference: RuleReference, invocation: int) -> str:
        """The level of a result that gives none: that of an override, or else of its rule."""
        _, rule = self._rule(reference)
        invocations = self._run.invocations
        if invocation < 0 and len(invocations) == 1:
            invocation = 0
        if 0 <= invocation < len(invocations):
            for override in invocations[invocation].rule_configuration_overrides:
                if override.configuration.level and self._rule(override.descriptor)[1] == rule:
                    return override.configuration.level
        return rule.default_configuration.level or "warning"

    def _shown_path(self, artifact: ArtifactLocation) -> str:
        try:
            return self._tally.relative(self._path(artifact))
        except ValueError:
            return ""

    def _find_path(self, artifact: ArtifactLocation) -> str:
        if artifact.uri is None and artifact.index >= 0:
            artifact = _element(self._run.artifacts, artifact.index, "artifact").location
        uri, base = artifact.uri, artifact.uri_base_id
        if not uri:
            return ""
        bases, seen = self._run.original_uri_base_ids, set()
        while base in bases and not uri.startswith(("file:", "/")):
            if base in seen:
                raise ValueError(f'the base "{base}" of "originalUriBaseIds" is defined by itself')
            seen.add(base)
            if prefix := bases[base].uri:
                uri = f"{prefix.removesuffix('/')}/{uri}"
            base = bases[base].uri_base_id
        path = (
            path_of_uri(uri) if uri.startswith("file:") else unquote(uri, errors="surrogateescape")
        )
        # Some tools encode nothing, and then a percent sign is part of the name.
        plain = uri.removeprefix("file://")
        return plain if not self._tally.tracks(path) and self._tally.tracks(plain) else path


def _element(items: Sequence[T], index: int, name: str) -> T:
    if index >= len(items):
        raise ValueError(f"a result refers to {name} {index}, and there are only {len(items)}")
    return items[index]


def _formatted(message: Message, rule: RuleDescriptor, component: Component) -> str:
    """The text of a message that has arguments, or that names one of its rule's strings."""
    text, arguments = message.text, [str(each) for each in message.arguments]
    if text is None:
        strings = component.global_message_strings | rule.message_strings
        text = strings.get(message.id, Message()).text or message.markdown
    if text is None:
        return " ".join([message.id, *arguments]).strip()

    def argument(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return arguments[int(match[1])] if int(match[1]) < len(arguments) else match[0]

    return _ARGUMENT.sub(argument, text)
