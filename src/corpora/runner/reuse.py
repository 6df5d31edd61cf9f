"""Results of earlier runs. A stale one would be a false pass, so the key holds all that counts."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import corpora
from corpora.cache.store import get_or_make
from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.definitions import Definition
from corpora.model.languages import language_of
from corpora.model.measurements import (
    Context,
    Edit,
    Finding,
    Measurement,
    Reads,
    Snapshot,
)
from corpora.model.trees import Tree
from corpora.runner import keys
from corpora.runner.builds import Build
from corpora.runner.sources import working_paths

_FILE = "result"
_OUR_DOCUMENTS = re.compile(
    r"corpora/(baselines/|verdicts/|ledger\.json)|(corpora/)?observations\.json"
)


def result_key(
    tree: Tree,
    definition: Definition,
    context: Context,
    site: keys.BuildSite,
    build: Build,
    environment: str | None,
) -> str:
    """The key of `build` holds the machine and its environment variables."""
    settings = definition.settings
    commands = [*steps(settings.setup), *steps(settings.command), *steps(settings.verify)]
    return keys.key_of(
        corpora.__version__,
        build.key(site),
        _other_project_files(commands, definition, site, build),
        environment,
        settings.model_dump(mode="json", exclude={"build"}),
        definition.decisive(),
        (sorted(definition.languages), definition.languages_stated),
        [*definition.file_types.items()],
        keys.project_files(commands, settings.env, site),
        keys.installed_packages(settings, [[*step, *definition.args] for step in commands], site),
        tree.pin,
        context.findings,
    )


def _other_project_files(
    commands: Sequence[Sequence[str]], definition: Definition, site: keys.BuildSite, build: Build
) -> object:
    """A digest of the project's files, if the measurer names one: that one may include any other.

    The tool's own code is left out, since a side can read only its own revision's version of it.
    """
    words = [*(word for step in commands for word in step), *definition.settings.env.values()]
    is_started = any(os.sep in step[0] and step[0][0] not in "/{" for step in commands)
    if not (is_started or any("{root}" in word for word in words)):
        return None
    memory, name = {} if site.memory is None else site.memory, ("project", build.required)
    if name not in memory:
        code = {build.folder / path for path in build.required if language_of(path)}
        found = {}
        for path in working_paths(site.project, site.cache):
            file = site.project / path
            if not (file in code or file.is_relative_to(site.cache) or _OUR_DOCUMENTS.match(path)):
                found[path] = keys.file_digest(file)
        memory[name] = keys.key_of(found)
    return memory[name]


class _NotKept(Exception):
    """A measurement that is fit for this run only."""


def reused_or_run(
    cache: Path, key: str, run: Callable[[], Measurement], *, fresh: bool
) -> Measurement:
    """The stored result of a key, or else that of `run`. A failure is never stored.

    With `fresh` it runs in any case, and later runs get that result.
    """
    found: list[Measurement] = []

    def make(folder: Path) -> None:
        found.append(measured := run())
        # A crash or a timeout on one file may be the machine's doing.
        if measured.crashes:
            raise _NotKept
        (folder / _FILE).write_bytes(_encode(measured, key))

    def is_sound(folder: Path) -> bool:
        if fresh:
            return False
        with suppress(OSError):
            checksum, _, body = (folder / _FILE).read_bytes().partition(b"\n")
            if checksum == _checksum(key, body):
                found.append(replace(_decode(body), reused=True))
        return bool(found)

    with suppress(_NotKept), get_or_make(cache, "result", key, make, is_sound):
        pass
    return found[0]


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).hexdigest().encode()


def _encode(measured: Measurement, key: str) -> bytes:
    reads = measured.reads
    data = vars(measured) | {
        "reads": reads and [reads.expected, None if reads.opened is None else [*reads.opened]],
        "outputs": measured.outputs and dict(map(_as_hex, measured.outputs.items())),
    }
    body = json.dumps(data, separators=(",", ":")).encode()
    return _checksum(key, body) + b"\n" + body


def _as_hex(output: tuple[str, Snapshot]) -> tuple[str, Any]:
    path, snapshot = output
    return path, [text and text.hex() for text in snapshot]


def _decode(body: bytes) -> Measurement:
    data = json.loads(body)
    if reads := data["reads"]:
        data["reads"] = Reads(reads[0], None if reads[1] is None else frozenset(reads[1]))
    data["findings"] = [
        Finding(*row[:-1])._replace(fix=tuple(map(Edit._make, row[-1]))) for row in data["findings"]
    ]
    for path, texts in (data["outputs"] or {}).items():
        data["outputs"][path] = Snapshot(*(text and bytes.fromhex(text) for text in texts))
    return Measurement(**data | {"usage": None})
