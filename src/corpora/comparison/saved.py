"""From the saved JSON of `diff`, `compare` or `bisect`, whole or in shards, to the result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

from corpora.comparison.comparing import summarise
from corpora.comparison.excerpts import quoted_again
from corpora.documents.codec import decode
from corpora.documents.formats.comparisons import (
    CaseEntry,
    ChangeEntry,
    CorpusEntry,
    EndingEntry,
    FailureEntry,
    FindingEntry,
    FlakyEntry,
    LocatedEntry,
    SavedBisection,
    SavedComparison,
    SiteEntry,
    SourceEntry,
)
from corpora.documents.formats.shards import require_whole
from corpora.documents.text.json_text import JsonSource
from corpora.errors import InvalidDocument, Problem, UsageError
from corpora.model.cases import BisectResult, Culprit, ReducedCase
from corpora.model.differences import (
    Change,
    ChangeType,
    CorpusDiff,
    DiffResult,
    Excerpt,
    FixedCode,
    Flaky,
    Hunk,
    Place,
    SideNames,
    Site,
    Totals,
    place_of,
)
from corpora.model.measurements import CRASH_KINDS, OUTPUT_KINDS, Crash, Edit, Finding
from corpora.model.options import Options
from corpora.model.pins import Failure, Pin
from corpora.reports.differences.filter import narrowed

_COPIED = {field.name for field in fields(CorpusDiff)} & CorpusEntry.model_fields.keys()
_ABOUT = {"left_out", "programs", "replaced", "commits", "fail_slower", "sampled"}
_OF_A_BISECTION = {
    *("commits", "compared", "expected", "builds", "skipped", "warnings"),
    *("left_out", "hidden", "interrupted"),
}
E = TypeVar("E", ChangeEntry, FlakyEntry, SourceEntry)


def merge_differences(sources: Sequence[JsonSource]) -> DiffResult:
    """The whole result. Missing, repeated, mismatched and edited shards are refused."""
    shards = [(source, decode(SavedComparison, source)) for source in sources]
    stamps = [(source.text.file, shard.shard) for source, shard in shards if shard.shard]
    if len(stamps) == len(shards):
        require_whole(stamps)
    elif len(shards) > 1:
        whole = next(source.text.file for source, shard in shards if not shard.shard)
        raise UsageError(f"{whole} is no shard, but the result of a whole run. Give it alone.")
    if len({shard.fail_slower for _, shard in shards}) > 1:
        raise UsageError("mismatched shards: give every shard the same --fail-slower.")
    corpora: list[CorpusDiff] = []
    failures: list[Failure] = []
    for source, shard in shards:
        compared = _corpora(
            shard.corpora, shard.changes, shard.flaky, shard.sources, shard.run_changes
        )
        _require_intact(source, shard, compared)
        corpora += compared
        failures += map(_failure, shard.failures)
    _, first = shards[0]
    sides = SideNames(first.command, first.measurer, first.old, first.new, first.repeat)
    about = first.model_dump(by_alias=False, include=_ABOUT)
    warnings = [*dict.fromkeys(each for _, shard in shards for each in shard.warnings)]
    result = replace(summarise(sides, corpora, failures), warnings=warnings, **about)
    # A filter of one shard goes for all, so that what the report says of it is true.
    for globs in (globs for _, shard in shards for globs in shard.kind_filters):
        result = narrowed(result, globs)
    return result


def saved_bisection(source: JsonSource, context: int | None, options: Options) -> BisectResult:
    saved = decode(SavedBisection, source)
    sides, culprits = SideNames("compare", saved.measurer, saved.old, saved.new), []
    for index, each in enumerate(saved.culprits):
        corpora = _corpora(
            each.corpora or _bare_corpora(each.changes), each.changes, (), each.sources, ()
        )
        difference = summarise(sides, corpora, ())
        if difference.totals._asdict() != each.totals.model_dump():
            message = (
                "these do not add up to its totals. Bisect again, and give the output unedited."
            )
            line = source.line("culprits", index, "changes")
            raise InvalidDocument([Problem(message, source.text.file, line, "changes")])
        if context is not None:
            difference = replace(difference, corpora=quoted_again(corpora, context, options))
        culprits.append(
            Culprit(
                each.commit, each.subject, difference, each.range or (), [*map(_case, each.cases)]
            )
        )
    unexplained = not (saved.ok or culprits or saved.undecided or saved.failures)
    return BisectResult(
        sides,
        culprits=culprits,
        undecided=_corpora(_bare_corpora(saved.undecided), saved.undecided, (), (), ()),
        failures=[*map(_failure, saved.failures)],
        nothing_read=unexplained if saved.nothing_read is None else saved.nothing_read,
        **saved.model_dump(by_alias=False, include=_OF_A_BISECTION),
    )


def _bare_corpora(changes: Sequence[ChangeEntry]) -> list[CorpusEntry]:
    """Entries for the corpora of which only the name was saved."""
    repos = dict.fromkeys(change.repo for change in changes)
    counts: dict[str, Any] = {"old_findings": 0, "new_findings": 0, "tolerated": 0}
    return [
        CorpusEntry.model_construct(repo=repo, sha="", redefined=[], **counts) for repo in repos
    ]


def _case(entry: CaseEntry) -> ReducedCase:
    files = {path: text.encode(errors="surrogateescape") for path, text in entry.files.items()}
    rest = entry.model_dump(by_alias=False, exclude={"repo", "sha", "files"})
    return ReducedCase(Pin(entry.repo, entry.sha), files=files, **rest)


def _failure(entry: FailureEntry) -> Failure:
    pin = Pin(entry.repo, entry.sha)
    endings = tuple((side, _crash(crash)) for side, crash in entry.endings.items())
    return Failure(
        pin, entry.code, entry.message, entry.exit_code, files=tuple(entry.files), endings=endings
    )


def _crash(entry: EndingEntry) -> Crash:
    return Crash(entry.kind, entry.summary, entry.signature, tuple(entry.files))


def _site(entry: SiteEntry) -> Site:
    saved = entry.fixed
    fixed = FixedCode(saved.line, tuple(saved.old), tuple(saved.new)) if saved else None
    return Site(entry.shape, entry.code, tuple(entry.names), fixed)


def _finding(entry: LocatedEntry, side: FindingEntry) -> Finding:
    place = entry.path, entry.line, entry.column
    fix = tuple(Edit(**edit.model_dump(by_alias=False)) for edit in side.fix)
    return Finding(*place, entry.kind, side.message, side.value, side.detail, entry.cell, fix)


def _change(entry: ChangeEntry, corpus: CorpusEntry) -> Change:
    old, new = (_finding(entry, side) if side else None for side in (entry.old, entry.new))
    hunk = Hunk(**entry.hunk.model_dump(by_alias=False)) if entry.hunk else None
    site = _site(entry.site) if entry.site else None
    return Change(old, new, entry.type or _type_in_0_2(entry, corpus), hunk, site, entry.outcome)


def _type_in_0_2(entry: ChangeEntry, corpus: CorpusEntry) -> ChangeType:
    if entry.kind in CRASH_KINDS and not entry.line:
        return "crash"
    return "hunk" if entry.kind in OUTPUT_KINDS and entry.path in corpus.patch else "finding"


def _run_changes_in_0_2(corpus: CorpusEntry, changes: Sequence[Change]) -> Iterator[Change]:
    """Release 0.2.0 saved these only as keys of the corpus."""
    for path in corpus.unread:
        yield Change(None, Finding(path, 0, 0, "unread", "the file is no longer read"), "unread")
    was, now = corpus.exit_codes.get("old"), corpus.exit_codes.get("new")
    if None not in (was, now) and was != now:
        old, new = (Finding("", 0, 0, "exit-code", str(code)) for code in (was, now))
        yield Change(old, new, "exit-code")
    for path in sorted(
        set(corpus.crashes) - {each.finding.path for each in changes if each.is_fatal}
    ):
        yield Change(None, Finding(path, 0, 0, "crashed", "in some runs"), "crash")


def _by_repo(entries: Iterable[E]) -> defaultdict[str, list[E]]:
    found = defaultdict(list)
    for entry in entries:
        found[entry.repo].append(entry)
    return found


def _corpora(
    entries: Sequence[CorpusEntry],
    changes: Sequence[ChangeEntry],
    flaky: Sequence[FlakyEntry],
    sources: Sequence[SourceEntry],
    run_changes: Sequence[ChangeEntry] | None,
) -> list[CorpusDiff]:
    changes_of, run_changes_of = _by_repo(changes), _by_repo(run_changes or ())
    flaky_of, sources_of = _by_repo(flaky), _by_repo(sources)
    corpora = []
    for entry in entries:
        repo, values = entry.repo, {name: getattr(entry, name) for name in _COPIED}
        own = [_change(each, entry) for each in changes_of[repo]]
        values["changes"] = own
        values["run_changes"] = [_change(each, entry) for each in run_changes_of[repo]]
        if run_changes is None:
            values["run_changes"] = list(_run_changes_in_0_2(entry, own))
        values["flaky"] = [Flaky(f.side, _finding(f, f.finding), f.runs) for f in flaky_of[repo]]
        values["hidden"] = Totals(**entry.hidden.model_dump()) if entry.hidden else Totals()
        values["endings"] = {
            side: [*map(_crash, crashes)] for side, crashes in entry.endings.items()
        }
        excerpts: dict[Place, Excerpt] = {}
        for located in (*changes_of[repo], *flaky_of[repo]):
            if "url" in located.model_fields_set:
                place = place_of(Finding(located.path, located.line, 0, "", cell=located.cell))
                excerpts[place] = Excerpt(located.url, located.source)
        lines = {}
        for file in sources_of[repo]:
            lines[file.path, file.cell] = {int(n): line for n, line in file.lines.items()}
        corpora.append(CorpusDiff(Pin(repo, entry.sha), excerpts=excerpts, sources=lines, **values))
    return corpora


def _require_intact(
    source: JsonSource, shard: SavedComparison, compared: Sequence[CorpusDiff]
) -> None:
    """A file accounts for each of its corpora once, and for each change that it counted."""
    told = [Pin(failure.repo, failure.sha).key for failure in shard.failures]
    # A corpus that was compared without some of its files may be among the failures too.
    told += [each.pin.key for each in compared if not (each.isolated and each.pin.key in told)]
    stated = [*(each.totals.model_dump() for each in shard.corpora), shard.totals.model_dump()]
    totals = [each.totals for each in compared]
    counted = [each._asdict() for each in (*totals, Totals.of(totals))]
    if shard.shard and sorted(told) != sorted(shard.shard.pins):
        place, cause = "corpora", "with the failures, these are not the corpora of this shard"
    elif not len(told) == len(set(told)) == shard.expected:
        place, cause = "corpora", f"with the failures, these are not {shard.expected} corpora"
    elif stated != counted or len(shard.changes) != sum(len(each.changes) for each in compared):
        place, cause = "changes", "these do not add up to the totals of the corpora"
    elif len(shard.run_changes or ()) > sum(len(each.run_changes) for each in compared):
        place, cause = "runChanges", "some are of no corpus that was compared"
    elif any(list(a.unread) != b.unread for a, b in zip(compared, shard.corpora, strict=True)):
        place, cause = "corpora", 'their "unread" files are not those of "runChanges"'
    elif not shard.kind_filters and any(any(each.hidden) for each in compared):
        place, cause = "corpora", 'these have hidden changes, but there are no "kindFilters"'
    else:
        return
    message = f"{cause}. Run the comparison again, and give its output unedited."
    raise InvalidDocument([Problem(message, source.text.file, source.line(place), place)])
