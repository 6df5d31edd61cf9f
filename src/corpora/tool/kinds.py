"""`kinds-command`: every kind that a tool can report, whether or not a corpus triggers it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpora.documents.settings.measurer import MeasurerSettings
from corpora.model.measurements import Context
from corpora.tool.directory import run_directory
from corpora.tool.fields import condition, shown
from corpora.tool.json_stream import JsonStream
from corpora.tool.masks import encodable
from corpora.tool.outcome import bad_ending
from corpora.tool.output import Output, Unusable


def list_kinds(
    settings: MeasurerSettings,
    project: Path,
    logs: Path | None = None,
    folders: Mapping[str, Path] | None = None,
    *,
    hidden: Sequence[Path] = (),
) -> list[str] | None:
    """What `kinds-command` prints, sorted, or None if there is no such command.

    It runs in the project root. A failure or an empty list raises ToolError.
    """
    if not settings.kinds_command:
        return None
    with run_directory(
        settings, Context(project, logs=logs, folders=folders or {}, hidden=hidden), "kinds-command"
    ) as directory:
        outcome = directory.run(settings.kinds_command, cwd=directory.project)
        if ending := bad_ending(outcome):
            raise directory.error(ending)
        output = directory.output(outcome, [settings.kinds_command], "stdout")
        kinds = {encodable(kind.strip()) for kind in _read(output, settings)} - {""}
        if not kinds:
            raise Unusable('listed no kinds. Correct "kinds-command" or "kinds-field".')
    return sorted(kinds)


def _read(output: Output, settings: MeasurerSettings) -> Iterator[str]:
    first = next((line for line in output.lines() if line.strip()), "")
    if not re.match(r'\s*(?:\{|\[\s*(?:["{\]]|$))', first):
        yield from output.lines()
        return
    keys = settings.kinds_field.split(".") if settings.kinds_field else []
    stream = JsonStream(output)
    while stream.peek():
        stream.expect("JSON")
        document = stream.value()
        # The keys of a record, or of a wrapper around the list, are not the kinds.
        if isinstance(document, dict) and not keys:
            values = document.values()
            if stream.peek() or any(isinstance(value, list) for value in values):
                raise _needs_field(document)
        yield from _names(document, keys, condition(settings.kinds_where))


def _needs_field(entry: dict[str, Any]) -> Unusable:
    return Unusable(f'listed {shown(entry)}. Set "kinds-field" to the path of the names.')


def _names(node: Any, keys: Sequence[str], wanted: Callable[[Any], bool]) -> Iterator[str]:
    """The names at a path: strings, or the keys of an object. Arrays are passed through."""
    if isinstance(node, list):
        for item in node:
            if isinstance(item, dict) and not keys:
                raise _needs_field(item)
            yield from _names(item, keys, wanted)
    elif not isinstance(node, dict):
        if not keys and type(node) in (str, int):
            yield str(node)
    elif not keys:
        yield from (name for name, entry in node.items() if wanted(entry))
    elif len(keys) > 1 or isinstance(node.get(keys[0]), dict | list) or wanted(node):
        yield from _names(node.get(keys[0]), keys[1:], wanted)
