"""From the saved JSON of `diff` or `compare`, whole or in shards, to the result of the run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from corpora.comparison.summary import summarise
from corpora.documents.codec import decode
from corpora.documents.formats.difference_shards import DifferenceShard, FindingEntry, LocatedEntry
from corpora.documents.formats.shards import require_whole
from corpora.documents.text.json_text import JsonSource
from corpora.errors import InvalidDocument, Problem, UsageError
from corpora.model.differences import (
    Change,
    CorpusDiff,
    DiffResult,
    Excerpt,
    Flaky,
    Place,
    Sides,
    Totals,
    place_of,
)
from corpora.model.measurements import Finding
from corpora.model.pins import Failure, Pin
from corpora.reports.differences.filter import narrowed

_COPIED = {
    *("warnings", "read", "unread", "exit_codes", "stderr", "revised", "crashes", "isolated"),
    *("reused", "cpu_seconds", "peak_bytes", "patch", "context"),
}
_ABOUT = {"left_out", "programs", "replaced", "commits", "fail_slower"}


def merge_differences(sources: Sequence[JsonSource]) -> DiffResult:
    """The whole result. Missing, repeated, mismatched and edited shards are refused."""
    shards = [(source, decode(DifferenceShard, source)) for source in sources]
    stamps = [(source.text.file, shard.shard) for source, shard in shards if shard.shard]
    if len(stamps) == len(shards):
        require_whole(stamps)
    elif len(shards) > 1:
        whole = next(source.text.file for source, shard in shards if not shard.shard)
        raise UsageError(f"{whole} is no shard, but the result of a whole run. Give it alone.")
    if len({shard.fail_slower for _, shard in shards}) > 1:
        raise UsageError("mismatched shards: give every shard the same --fail-slower.")
    corpora, failures = [], []
    for source, shard in shards:
        compared = list(_corpora(shard))
        _require_intact(source, shard, compared)
        corpora += compared
        failures += [
            Failure(Pin(f.repo, f.sha), f.code, f.message, f.exit_code, files=tuple(f.files))
            for f in shard.failures
        ]
    _, first = shards[0]
    sides = Sides(first.command, first.measurer, first.old, first.new, first.repeat)
    about = first.model_dump(by_alias=False, include=_ABOUT)
    warnings = [*dict.fromkeys(each for _, shard in shards for each in shard.warnings)]
    result = replace(summarise(sides, corpora, failures), warnings=warnings, **about)
    # A filter of one shard goes for all, so that what the report says of it is true.
    for globs in (globs for _, shard in shards for globs in shard.kind_filters):
        result = narrowed(result, globs)
    return result


def _finding(entry: LocatedEntry, side: FindingEntry) -> Finding:
    place = entry.path, entry.line, entry.column
    return Finding(*place, entry.kind, side.message, side.value, side.detail, entry.cell)


def _corpora(shard: DifferenceShard) -> Iterator[CorpusDiff]:
    changes: dict[str, list[Change]] = defaultdict(list)
    flaky: dict[str, list[Flaky]] = defaultdict(list)
    excerpts: dict[str, dict[Place, Excerpt]] = defaultdict(dict)
    sources: dict[str, dict[tuple[str, int], dict[int, str]]] = defaultdict(dict)
    for change in shard.changes:
        sides = (_finding(change, side) if side else None for side in (change.old, change.new))
        changes[change.repo].append(Change(*sides))
    for each in shard.flaky:
        flaky[each.repo].append(Flaky(each.side, _finding(each, each.finding), each.runs))
    for entry in (*shard.changes, *shard.flaky):
        if "url" in entry.model_fields_set:
            place = place_of(Finding(entry.path, entry.line, 0, "", cell=entry.cell))
            excerpts[entry.repo][place] = Excerpt(entry.url, entry.source)
    for file in shard.sources:
        sources[file.repo][file.path, file.cell] = {int(n): line for n, line in file.lines.items()}
    for corpus in shard.corpora:
        yield CorpusDiff(
            Pin(corpus.repo, corpus.sha),
            corpus.old_findings,
            corpus.new_findings,
            changes[corpus.repo],
            flaky[corpus.repo],
            corpus.tolerated,
            corpus.redefined,
            excerpts[corpus.repo],
            corpus.seconds,
            sources=sources[corpus.repo],
            hidden=Totals(**corpus.hidden.model_dump()) if corpus.hidden else Totals(),
            **corpus.model_dump(by_alias=False, include=_COPIED),
        )


def _require_intact(
    source: JsonSource, shard: DifferenceShard, compared: Sequence[CorpusDiff]
) -> None:
    """A file accounts for each of its corpora once, and for each change that it counted."""
    told = [each.pin.key for each in compared if not each.isolated] + [
        Pin(f.repo, f.sha).key for f in shard.failures
    ]
    stated = [*(each.totals.model_dump() for each in shard.corpora), shard.totals.model_dump()]
    totals = [each.totals for each in compared]
    counted = [each._asdict() for each in (*totals, Totals.of(totals))]
    if shard.shard and sorted(told) != sorted(shard.shard.pins):
        place, cause = "corpora", "with the failures, these are not the corpora of this shard"
    elif not len(told) == len(set(told)) == shard.expected:
        place, cause = "corpora", f"with the failures, these are not {shard.expected} corpora"
    elif stated != counted or len(shard.changes) != sum(len(each.changes) for each in compared):
        place, cause = "changes", "these do not add up to the totals of the corpora"
    elif not shard.kind_filters and any(any(each.hidden) for each in compared):
        place, cause = "corpora", 'these have hidden changes, but there are no "kindFilters"'
    else:
        return
    message = f"{cause}. Run the comparison again, and give its output unedited."
    raise InvalidDocument([Problem(message, source.text.file, source.line(place), place)])
