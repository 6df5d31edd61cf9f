"""The quick way through JSON lines: count them on every core, and parse only those asked for."""

import json
import os
import weakref
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from corpora.documents.settings.output import JsonFields
from corpora.model import limits
from corpora.model.measurements import Finding, Unparsed, in_process
from corpora.tool import skimming
from corpora.tool.fields import ABSENT, are_plain, column, getter, record_type
from corpora.tool.formats import Finished
from corpora.tool.formats.json_records import PARTS, batch_of, is_finding
from corpora.tool.tally import BATCH, Tally

_PIECES_WORTH_A_WORKER = 3


class Overview(NamedTuple):
    first: dict[str, Any]
    """The first record, whole."""
    unseen: set[str]
    """The field paths that no record has."""
    unparsed: Unparsed | None


def skim_into(
    tally: Tally, run: Finished, fields: JsonFields, detail: Sequence[str]
) -> Overview | None:
    """Add the counts of the output to the tally. None leaves it all to the ordinary reader."""
    file, must_parse = run.output.path, tally.keep and not run.may_defer
    if must_parse or fields.items or fields.where or fields.errors or run.output.encoding:
        return None
    first = _first_record(file) if 0 < run.output.size <= limits.TOOL_OUTPUT_BYTES else None
    if first is None or not is_finding(first, fields):
        return None
    parts = [(path, name) for name in PARTS if (path := getattr(fields, name))]
    parts += [(path, "detail") for path in detail]
    paths = [path for path, _ in parts]
    if len(set(paths)) < len(paths) or not are_plain(paths):
        return None
    unseen = {path for path in paths if getter(path)(first) is ABSENT}
    own_folders = tally.masks.own_folders if tally.keep else None
    request = skimming.SkimRequest(file, tuple(parts), [*unseen], str(run.copy), own_folders)
    pieces = list(skimming.pieces_of(file))
    spread = run.spread if len(pieces) >= _PIECES_WORTH_A_WORKER else in_process
    skimmed = spread(partial(skimming.skim, request), pieces)
    counts: list[tuple[tuple[str, str], int]] = []
    digests: list[bytes] = []
    starts = array("Q", [0])
    for piece in skimmed:
        if piece is None:
            return None
        counts += piece.counts.items()
        unseen -= piece.seen
        digests += piece.digests
        starts += piece.ends
    if any(map(tally.may_be_fatal, {kind for (_, kind), _ in counts})):
        return None
    tally.add_counts(counts)
    if not tally.keep:
        return Overview(first, unseen, None)
    settings, named = run.settings, {path for (path, _), _ in counts}
    unparsed = Unparsed(
        digests,
        repr((fields, settings.ignore, settings.default_kind)),
        {raw.replace(f"{run.copy}/", "\0", 1): tally.relative(raw) for raw in named},
        partial(_parse, _Lines(file, starts), fields, paths, detail, tally),
    )
    return Overview(first, unseen, unparsed)


def _first_record(file: Path) -> dict[str, Any] | None:
    with file.open("rb") as stream, suppress(ValueError, RecursionError, msgspec.MsgspecError):
        return msgspec.json.decode(stream.readline(skimming.PIECE_BYTES), type=dict)
    return None


class _Lines:
    """The lines of a file by number. They can be read after the file has been removed."""

    def __init__(self, file: Path, starts: Sequence[int]) -> None:
        self._descriptor, self._starts = os.open(file, os.O_RDONLY), starts
        weakref.finalize(self, os.close, self._descriptor)

    def __getitem__(self, number: int) -> bytes:
        start = self._starts[number]
        return os.pread(self._descriptor, self._starts[number + 1] - start, start)


def _parse(
    lines: _Lines,
    fields: JsonFields,
    paths: Sequence[str],
    detail: Sequence[str],
    skimmed: Tally,
    numbers: Iterable[int],
) -> Sequence[Finding]:
    tally, wanted = skimmed.afresh(), iter(numbers)
    decode = msgspec.json.Decoder(record_type(dict.fromkeys(paths, Any))).decode
    while batch := [lines[number] for number in islice(wanted, BATCH)]:
        try:
            records = list(map(decode, batch))
        except msgspec.DecodeError:  # It refuses half a surrogate pair.
            records = list(map(json.loads, batch))
        tally.extend(batch_of({path: column(records, path) for path in paths}, fields, detail))
    return tally.measurement().findings
