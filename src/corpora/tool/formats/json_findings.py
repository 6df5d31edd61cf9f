"""`format = "json"`: an array, an object that holds one, or JSON lines, read by field paths.

A path that leads nowhere is an error, since it would make every run look clean.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, islice
from sys import intern
from typing import Any, NamedTuple

from corpora.documents.settings.output import JsonFields
from corpora.documents.settings.presets import partly_checked
from corpora.model.measurements import Measurement
from corpora.model.text import counted, did_you_mean, some
from corpora.system.locks import one_at_a_time
from corpora.tool.fields import (
    ABSENT,
    as_detail,
    column,
    condition,
    getter,
    is_set,
    record_type,
    shown,
)
from corpora.tool.fixes import may_hold_fix, take_fix
from corpora.tool.formats import Finished, json_lines
from corpora.tool.formats.json_records import PARTS, Columns, batch_of, is_finding
from corpora.tool.json_stream import JsonStream
from corpora.tool.output import Unusable
from corpora.tool.tally import BATCH, Tally

_USUAL_NAMES = {
    "path": "file filename filepath uri",
    "line": "row lineno linenumber startline",
    "column": "col coloffset columnnumber startcolumn",
    "kind": "rule ruleid checkid testid code symbol check id",
    "message": "msg text issuetext description",
    "value": "score count",
    "cell": "",
}


class _Found(NamedTuple):
    values: tuple[Any, ...]
    """One for each field path."""
    line: int
    """The line of the output on which it ends."""


def read(run: Finished, tally: Tally) -> Measurement:
    fields = run.settings.fields or JsonFields.model_validate({})
    parts = [path for name in PARTS if (path := getattr(fields, name))]
    # The tally puts the cell in the detail.
    detail = [path for path in dict.fromkeys(fields.detail) if tally.keep and path != fields.cell]
    if skimmed := json_lines.skim_into(tally, run, fields, detail):
        tally.warnings += _check_fields(skimmed.unseen, skimmed.first, fields, run)
        return replace(tally.measurement(), unparsed=skimmed.unparsed)
    stream = JsonStream(run.output, tally.masks.covers)
    reader = _Reader(fields, parts, detail, stream)
    unseen, found = {*parts, *detail}, False
    with one_at_a_time:
        for columns, lines in reader.batches():
            found = True
            unseen = {path for path in unseen if all(each is ABSENT for each in columns[path])}
            try:
                tally.extend(batch_of(columns, fields, detail))
            except ValueError:
                _refuse_first_bad(columns, lines, fields)
                raise
    if found:
        tally.warnings += _check_fields(unseen, reader.first, fields, run)
    elif reader.left_out and not run.settings.preset:
        tally.warnings.append(f'"where" left out every entry of the output ({reader.left_out})')
    if run.settings.preset and run.settings.unread != "ignore":
        tally.warnings += _partly_checked(run.settings.preset, reader.document, tally)
    tally.note_other_text(stream.leftover())
    return tally.measurement()


def _partly_checked(preset: str, document: Any, tally: Tally) -> Iterator[str]:
    """Warn of the files that the tool read, and by its own account did not check whole."""
    for field, cause in partly_checked(preset).items():
        listed = getter(field)(document)
        names = listed if isinstance(listed, list) else []
        if paths := sorted({tally.relative(name) for name in names if isinstance(name, str)}):
            where = f"{counted(len(paths), 'file')} with {cause}"
            yield f"findings may be hidden in {where}: {some(paths, 3)}"


def _check_fields(
    unseen: set[str], first: dict[str, Any], fields: JsonFields, run: Finished
) -> Iterator[str]:
    """Warn of the paths that no finding has, and refuse the run if it needs one of them."""
    missing = [name for name in PARTS if getattr(fields, name) in unseen]
    likely, keys = _likely(missing, first), [*first]
    paths = [(name, getattr(fields, name)) for name in missing]
    for name, path in paths + [("detail", path) for path in fields.detail if path in unseen]:
        message = (
            f'findings with no field "{path}".{did_you_mean(path, keys)} They have '
            f'{some(keys, 20) or "none"}: set "{name}" in "fields".'
        )
        if name in likely:
            table = ", ".join(f'{part} = "{likely[part]}"' for part in likely)
            message += f" These look right: {{ {table} }}."
        # Without its line or message, a finding could move or be reworded unseen.
        elsewhere = name in likely and name in ("line", "message")
        if name == "path" or (name == "kind" and not run.settings.default_kind) or elsewhere:
            raise Unusable(f"printed {message}")
        # A preset also lists what only some findings, or some releases of its tool, have.
        if run.settings.preset and name in ("detail", "cell"):
            continue
        if name in fields.model_fields_set:
            yield f"the output has {message}"


def _likely(parts: Sequence[str], finding: dict[str, Any]) -> dict[str, str]:
    """Where a finding seems to hold these parts, by the names that tools give them."""
    paths: dict[str, str] = {}
    for key, value in finding.items():
        if not isinstance(value, dict | list):
            paths[_folded(key)] = key
        elif isinstance(value, dict) and not key.startswith("end"):
            paths = {_folded(inner): f"{key}.{inner}" for inner in value} | paths
    return {
        part: found[0]
        for part in parts
        if (found := [paths[name] for name in (part, *_USUAL_NAMES[part].split()) if name in paths])
    }


def _folded(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def _refuse_first_bad(columns: Columns, lines: Sequence[int], fields: JsonFields) -> None:
    for index, line in enumerate(lines):
        try:
            batch_of({path: [values[index]] for path, values in columns.items()}, fields, ())
        except ValueError as error:
            raise Unusable(
                f'printed a finding that ends on line {line}, but {error}. Correct "fields".'
            ) from None


class _Reader:
    """Reads findings from the stream. A field that one lacks comes from the objects around it."""

    def __init__(
        self, fields: JsonFields, parts: Sequence[str], detail: Sequence[str], stream: JsonStream
    ) -> None:
        self.first: dict[str, Any] = {}
        """The first finding, whole, for a message."""
        self.document: Any = None
        """The last whole document, for what it holds beside the findings."""
        self.left_out = 0
        self._fields, self._stream = fields, stream
        self._route = fields.items.split(".") if fields.items else []
        self._paths = [*dict.fromkeys([*parts, *detail])]
        self._getters = [getter(path) for path in self._paths]
        self._compactors = [
            (index, take_fix if may_hold_fix(path) else as_detail)
            for index, path in enumerate(self._paths)
            if path not in parts
        ]
        self._errors = getter(fields.errors) if fields.errors else None
        self._wanted = condition(fields.where)

    def batches(self) -> Iterator[tuple[Columns, Sequence[int]]]:
        """Some findings at a time, and the line of the output on which each ends."""
        stream, route = self._stream, self._route
        # No output at all is what JSON lines look like when there is nothing to say.
        if stream.skip_ignored() or route:
            stream.expect("JSON")
        while (first := stream.skip_ignored()) in ("{", "["):
            if route or first == "[":
                self.document = self._checked(stream.load(route, self._shrink))
                found = self._within(self.document, route)
            else:
                document, line = self._checked(stream.value()), stream.line
                if (key := self._findings_key(document)) is None:
                    yield from self._json_lines(document, line)
                    return
                found = self._within(document | {key: [*map(self._shrink, document[key])]}, [key])
            while batch := list(islice(found, BATCH)):
                rows, lines = zip(*batch, strict=True)
                yield dict(zip(self._paths, zip(*rows, strict=True), strict=True)), lines

    def _json_lines(self, first: Any, line: int) -> Iterator[tuple[Columns, Sequence[int]]]:
        whole = self._fields.where or self._errors
        record = Any if whole else record_type(dict.fromkeys(self._paths, Any))
        rest = self._stream.objects(dict if record is Any else record)
        for entries, lines in chain([([first], [line])], rest):
            if whole:
                wanted = [self._wanted(self._checked(entry)) for entry in entries]
                self.left_out += wanted.count(False)
                entries, lines = list(compress(entries, wanted)), list(compress(lines, wanted))
            if entries:
                self.first = self.first or (entries[0] if type(entries[0]) is dict else {})
                yield {path: column(entries, path) for path in self._paths}, lines

    def _checked(self, document: Any) -> Any:
        if self._errors and is_set(errors := self._errors(document)):
            raise Unusable(f"reported errors of its own: {shown(errors)}")
        return document

    def _findings_key(self, document: dict[str, Any]) -> str | None:
        """The key of the findings in an object, unless it is the first of JSON lines."""
        if is_finding(document, self._fields):
            return None
        if self._stream.skip_ignored() == "{" and not self._wanted(document):
            return None
        arrays = [
            key
            for key, value in document.items()
            if key != self._fields.errors and isinstance(value, list)
            if all(isinstance(item, dict) for item in value)
        ]
        if len(arrays) > 1:
            raise Unusable(
                f"printed an object with several arrays ({some(arrays)}). "
                'Name the one with the findings: set "items" in "fields".'
            )
        return arrays[0] if arrays else None

    def _values(self, entry: dict[str, Any]) -> tuple[Any, ...]:
        """What an object holds at each path, in little memory: all are kept to a document's end."""
        values = [get(entry) for get in self._getters]
        for index, compact in self._compactors:
            if values[index] is not ABSENT and values[index] is not None:
                values[index] = compact(values[index])
        return tuple([intern(each) if type(each) is str else each for each in values])

    def _shrink(self, entry: Any) -> _Found | None:
        """The fields of a finding, or None for one that `where` leaves out."""
        if type(entry) is not dict:
            raise Unusable(
                f"printed {shown(entry)} on line {self._stream.line}, where a finding (an object) "
                'was expected. Correct "items" in "fields".'
            )
        if not self._wanted(entry):
            self.left_out += 1
            return None
        self.first = self.first or entry
        return _Found(self._values(entry), self._stream.line)

    def _within(
        self, node: Any, route: Sequence[str], outer: tuple[Any, ...] = ()
    ) -> Iterator[_Found]:
        if isinstance(node, _Found):
            yield _Found(_inherit(node.values, outer), node.line) if outer else node
        elif isinstance(node, list):
            for child in node:
                yield from self._within(child, route, outer)
        elif isinstance(node, dict) and route[0] in node:
            own = self._values({key: node[key] for key in node if key != route[0]})
            yield from self._within(node[route[0]], route[1:], _inherit(own, outer))
        elif node is not None:
            keys = [*node] if isinstance(node, dict) else []
            raise Unusable(
                f'printed JSON with no "{route[0]}" in {shown(node)}.'
                f'{did_you_mean(route[0], keys)} Correct "items" in "fields".'
            )


def _inherit(own: tuple[Any, ...], outer: tuple[Any, ...]) -> tuple[Any, ...]:
    pairs = zip(own, outer or own, strict=True)
    return tuple([far if near is ABSENT else near for near, far in pairs])
