"""Resolve the conflicts that git has left in a workspace's documents.

The three versions of a file come from git's index. If a person has begun to resolve the file, or
the index no longer has them, the two sides are read from the conflict markers instead.
"""

import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from corpora.documents import merging
from corpora.documents.codec import decode, decode_manifest, decode_observations, decode_selection
from corpora.documents.formats.ledger import Ledger
from corpora.documents.merging import Data, Disputed
from corpora.documents.text.decoding import Text, decode_text, shown_place
from corpora.documents.text.json_edit import rewrite
from corpora.documents.text.json_text import JsonSource, parse_json, to_bytes
from corpora.errors import InvalidDocument, Problem
from corpora.model.options import StrPath
from corpora.runner.repository import GitFailed, git
from corpora.workspace import drafts, open_workspace
from corpora.workspace.discovery import CONFIGURATION, locate
from corpora.workspace.ledger import ledger_path
from corpora.workspace.reading import read_text, shown

_MARKER = re.compile(r"^([<|=>])\1{6,}(?: .*)?\r?$\n?", re.M)
_SECTIONS = {"<": "ours", "|": "base", "=": "theirs", ">": "common"}

Merge = Callable[[Data, Data, Data], Data]
Validate = Callable[[JsonSource], object]


class _Versions(NamedTuple):
    base: str | None
    ours: str | None
    theirs: str | None


def resolve_conflicts(start: StrPath | None) -> list[Path]:
    """Draft the merged content of each document that has a conflict, and list those files.

    Raises InvalidDocument with each entry that both branches changed.
    """
    found = locate(Path(start or ".").resolve())
    resolved = []
    if found and _resolve_settings(found[0] / CONFIGURATION):
        resolved.append(found[0] / CONFIGURATION)
    workspace = open_workspace(start)

    def merge_selections(base: Data, ours: Data, theirs: Data) -> Data:
        locked = {entry.repo: entry.key for entry in workspace.manifest().locked}
        return merging.merge_selections(base, ours, theirs, locked)

    check_manifest = partial(decode_manifest, extra_licenses=workspace.config.extra_licenses)
    documents: list[tuple[Path, Merge, Validate]] = [
        (workspace.manifest_path, merging.merge_manifests, check_manifest),
        (workspace.selection_path, merge_selections, decode_selection),
        (workspace.observations_path, merging.merge_observations, decode_observations),
        (ledger_path(workspace), merging.merge_ledgers, partial(decode, Ledger)),
    ]
    for path, merge, validate in documents:
        if path.is_file() and _resolve(path, merge, validate):
            resolved.append(path)
    return resolved


def _sections(content: str, *wanted: str) -> str:
    """The text that is outside the conflicts, with the wanted sections of each conflict."""
    first, *rest = _MARKER.split(content)
    kept = [first]
    for marker, text in zip(rest[::2], rest[1::2], strict=True):
        if _SECTIONS[marker] in ("common", *wanted):
            kept.append(text)
    return "".join(kept)


def _in_index(path: Path) -> _Versions:
    path = path.resolve()
    versions: list[str | None] = []
    for stage in (1, 2, 3):
        try:
            data = git(path.parent, "cat-file", "blob", f":{stage}:./{path.name}")
        except GitFailed:
            versions.append(None)
        else:
            versions.append(decode_text(data, shown(path)).content)
    return _Versions(*versions)


def _has_new_lines(content: str, index: _Versions) -> bool:
    known = {line for version in index for line in (version or "").splitlines()}
    return not known.issuperset(_MARKER.sub("", content).splitlines())


def _resolve(path: Path, merge: Merge, validate: Validate) -> bool:
    text = read_text(path)
    has_markers = _MARKER.search(text.content) is not None
    if not has_markers and text.encoding.startswith("utf-8"):
        return False
    index = _in_index(path)
    # Git takes UTF-16 for binary. It writes no markers, and leaves our side in the file.
    if not has_markers and not (index.theirs and text.content == index.ours):
        return False
    attempts = []
    if index.ours and index.theirs and not _has_new_lines(text.content, index):
        attempts.append(index)
    if has_markers:
        ours, theirs = _sections(text.content, "ours"), _sections(text.content, "theirs")
        attempts.append(_Versions(index.base, ours, theirs))
    errors = []
    for versions in attempts:
        try:
            content = _merged(text, versions, merge, validate)
        except InvalidDocument as error:
            errors.append(error)
        else:
            drafts.write(path, to_bytes(content, text.encoding))
            return True
    raise errors[0]


def _merged(text: Text, versions: _Versions, merge: Merge, validate: Validate) -> str:
    def data_of(content: str | None, side: str) -> Data:
        source = parse_json(Text(f"{text.file} ({side})", content or ""))
        validate(source)
        data: Data = source.data
        return data

    base: Data = {}
    with suppress(InvalidDocument):
        base = data_of(versions.base, "the common ancestor")
    ours, theirs = data_of(versions.ours, "our side"), data_of(versions.theirs, "their side")
    try:
        data = merge(base, ours, theirs)
    except Disputed as error:
        raise InvalidDocument(_dispute(text, *each) for each in error.disputes) from None
    layout = versions.ours or ""
    if "\r\n" in text.content and "\r\n" not in layout:
        layout = layout.replace("\n", "\r\n")  # Git converted the line ends at checkout.
    return rewrite(layout, data)


def _dispute(text: Text, place: tuple[str | int, ...], ours: Any, theirs: Any) -> Problem:
    def told(value: Any) -> str:
        return "removed it" if value is None else f"has {json.dumps(value, ensure_ascii=False)}"

    message = (
        f"both branches changed this. Ours {told(ours)}, and theirs {told(theirs)}. Settle this "
        "entry in the file, and run `corpora update` again. It merges the other conflicts."
    )
    return Problem(message, text.file, None, shown_place(place))


def _resolve_settings(path: Path) -> bool:
    """Keep both sides of each conflict, if that is exactly their merge, as for two new tables."""
    if not path.is_file() or not _MARKER.search((text := read_text(path)).content):
        return False
    both = _sections(text.content, "ours", "theirs")
    index = _in_index(path)
    sides = (index.base or "", _sections(text.content, "ours"), _sections(text.content, "theirs"))
    try:
        if tomllib.loads(both) != merging.merge_settings(*map(tomllib.loads, sides)):
            return False
    except (tomllib.TOMLDecodeError, Disputed):
        return False
    drafts.write(path, both.encode(text.encoding))
    return True
