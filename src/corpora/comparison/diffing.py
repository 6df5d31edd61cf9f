"""`diff`, the only definition of "differs". `compare`, `bisect` and `reduce` all ask it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpora.comparison.matching import Matched, match, without
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import Change, ChangeType
from corpora.model.measurements import (
    CRASH_KINDS,
    ENDING_KINDS,
    OUTPUT_KINDS,
    UNMATCHED,
    Crash,
    Finding,
)
from corpora.model.results import SideResult, in_order
from corpora.tool.stderr import is_error


class SideDiff(NamedTuple):
    """What turns one side's result into another's."""

    changes: list[Change]
    """The findings, hunks and crashes, sorted by place."""
    run_changes: list[Change]
    patch: Mapping[str, str]
    tolerated: int = 0

    @property
    def every(self) -> list[Change]:
        return self.changes + self.run_changes


def diff(old: SideResult, new: SideResult, tolerance: Tolerance) -> SideDiff:
    """Every difference between two results. What either side does not know is no difference."""
    if old.failure or new.failure:
        crash = Change(_as_finding(old.failure), _as_finding(new.failure), "crash")
        return SideDiff([] if old.failure and new.failure else [crash], [], {})
    changes, tolerated = _diff_findings(old, new, tolerance)
    # A file that ended badly on one side has no findings there to compare with the other's.
    one_sided = _ended_badly(old) ^ _ended_badly(new)
    patch: Mapping[str, str] = {}
    if old.outputs is not None and new.outputs is not None:
        from corpora.comparison.outputs import diff_outputs

        kinds = _output_kinds(old, new, one_sided)
        hunks, patch = diff_outputs(old.outputs, new.outputs, kinds)
        changes = [
            c for c in changes if not (c.finding.kind in OUTPUT_KINDS and c.finding.path in kinds)
        ]
        changes = sorted(changes + hunks, key=lambda change: change.finding[:4])
    if old.crashes or new.crashes:
        changes = _with_crashes(changes, old, new, one_sided)
    run_changes = [
        *_unread(old, new, one_sided),
        *_exit_codes(old, new, changes),
        *_errors(old, new),
        *_unmatched(old, new),
        *_new_flakiness(old, new),
    ]
    return SideDiff(changes, run_changes, patch, tolerated)


def _as_finding(failure: Crash | None) -> Finding | None:
    if failure is None:
        return None
    return Finding("", 0, 0, "timeout" if failure.kind == "timeout" else "crashed", failure.summary)


def _of_run(change_type: ChangeType, path: str, message: str) -> Change:
    return Change(None, Finding(path, 0, 0, change_type, message), change_type)


def settle(runs: Sequence[SideResult], tolerance: Tolerance) -> SideResult:
    """Take several runs of one side together. A finding that only some of them give is flaky."""
    for run in runs:
        if run.failure or len(runs) == 1:
            return run
    steady = runs[0].findings
    for run in runs[1:]:
        steady = without(steady, _olds(match(steady, run.findings, tolerance).changes))
    crashes = {(crash.files, crash.kind): crash for run in reversed(runs) for crash in run.crashes}
    return replace(
        runs[0],
        findings=steady,
        flaky=[_news(match(steady, run.findings, tolerance).changes) for run in runs],
        records=[record for run in runs for record in run.records],
        crashes=[crashes[key] for key in sorted(crashes)],
        measurements=[measured for run in runs for measured in run.measurements],
    )


def _olds(changes: Iterable[Change]) -> list[Finding]:
    return in_order(change.old for change in changes if change.old)


def _news(changes: Iterable[Change]) -> list[Finding]:
    return in_order(change.new for change in changes if change.new)


def _diff_findings(old: SideResult, new: SideResult, tolerance: Tolerance) -> Matched:
    """The steady findings of each side that nothing on the other side accounts for."""
    matched = match(old.findings, new.findings, tolerance)
    if not any((*old.flaky, *new.flaky)):
        return matched
    gone = _never_given(_olds(matched.changes), new, tolerance) + _varying_only_here(old, new)
    came = _never_given(_news(matched.changes), old, tolerance) + _varying_only_here(new, old)
    return matched._replace(changes=match(in_order(gone), in_order(came), tolerance).changes)


def _never_given(findings: list[Finding], other: SideResult, tolerance: Tolerance) -> list[Finding]:
    flaky: Counter[Finding] = Counter()
    for run in other.flaky:
        flaky |= Counter(run)
    return _olds(match(findings, in_order(flaky.elements()), tolerance).changes)


def _varying_only_here(own: SideResult, other: SideResult) -> list[Finding]:
    """Findings that vary, at a place and kind that every run has and no run of the other side."""
    if not own.flaky:
        return []
    always = {each[:4] for each in own.flaky[0]}
    for run in own.flaky[1:]:
        always &= {each[:4] for each in run}
    for run in (other.findings, *other.flaky) if always else ():
        always.difference_update(each[:4] for each in run)
    return [each for each in own.flaky[0] if each[:4] in always]


def _output_kinds(old: SideResult, new: SideResult, one_sided: set[str]) -> dict[str, str]:
    """By path, the kind of each snapshot to compare. One that is flaky is left to its findings."""
    kinds: dict[str, str] = {}
    for finding in (*old.findings, *new.findings):
        if finding.kind in OUTPUT_KINDS and kinds.get(finding.path) != "deleted":
            kinds[finding.path] = finding.kind
    for run in (*old.flaky, *new.flaky):
        for finding in run:
            if finding.kind in OUTPUT_KINDS:
                kinds.pop(finding.path, None)
    return {path: kind for path, kind in kinds.items() if path not in one_sided}


def _ended_badly(side: SideResult) -> set[str]:
    return {crash.files[0] for crash in side.crashes}


def _with_crashes(
    changes: Sequence[Change], old: SideResult, new: SideResult, one_sided: set[str]
) -> list[Change]:
    """Mark the changes of how a file ends. A new crash counts even if only one run had it."""
    endings = {(crash.files[0], crash.kind) for crash in (*old.crashes, *new.crashes)}
    known = {(crash.files[0], crash.kind) for crash in old.crashes}
    kept = []
    for change in changes:
        path, line, _, kind = change.finding[:4]
        if kind in ENDING_KINDS and not line and (path, kind) in endings:
            kept.append(change._replace(type="crash"))
            known.add((path, kind))
        elif path not in one_sided:
            kept.append(change)
    for crash in new.crashes:
        if crash.kind in CRASH_KINDS and (crash.files[0], crash.kind) not in known:
            kept.append(
                Change(None, Finding(crash.files[0], 0, 0, crash.kind, crash.summary), "crash")
            )
    return sorted(kept, key=lambda change: change.finding[:4])


def files_read(side: SideResult) -> set[str] | None:
    """The files that every run read, or None if that is unknown."""
    if any(run.read is None for run in side.records):
        return None
    return set.intersection(*(set(run.read or ()) for run in side.records))


def _unread(old: SideResult, new: SideResult, one_sided: set[str]) -> Iterator[Change]:
    was = files_read(old)
    if was is None or files_read(new) is None:
        return
    # Against a single old run, a file that only some new runs read may have been flaky before.
    combine = frozenset.intersection if len(old.records) > 1 else frozenset.union
    for path in sorted(was - combine(*(run.opened for run in new.records)) - one_sided):
        yield _of_run("unread", path, "the file is no longer read")


def differing_codes(old: Sequence[int | None], new: Sequence[int | None]) -> tuple[int, int] | None:
    """An exit code of each side, if their runs show a difference."""
    were, are = ([code for code in codes if code is not None] for codes in (old, new))
    others = [code for code in are if code not in were]
    old_is_steady = len(were) > 1 and len(set(were)) == 1
    if were and others and (old_is_steady or len(others) == len(are)):
        return were[0], others[0]
    return None


def _exit_codes(old: SideResult, new: SideResult, changes: Sequence[Change]) -> Iterator[Change]:
    """That of the corpus, and those of the files in which nothing else differs."""
    codes = {"": [[run.exit_code for run in side.records] for side in (old, new)]}
    tables = [[run.file_exit_codes for run in side.records] for side in (old, new)]
    paths = {path for side in tables for table in side for path in table or ()}
    if paths:
        paths -= _ended_badly(old) | _ended_badly(new) | {each.finding.path for each in changes}
    for path in sorted(paths):
        codes[path] = [
            [None if run is None else run.get(path, 0) for run in side] for side in tables
        ]
    for path, (were, are) in codes.items():
        if pair := differing_codes(were, are):
            was, now = (Finding(path, 0, 0, "exit-code", str(code)) for code in pair)
            yield Change(was, now, "exit-code")


def printed_only_by(own: SideResult, other: SideResult) -> list[str]:
    """The lines that every run of one side printed on stderr, and no run of the other."""
    if any(run.stderr is None for run in (*own.records, *other.records)):
        return []
    always = set.intersection(*(set(run.stderr or ()) for run in own.records))
    always.difference_update(*(run.stderr or () for run in other.records))
    return [line for line in own.records[0].stderr or () if line in always]


def _unmatched(old: SideResult, new: SideResult) -> Iterator[Change]:
    """Like a finding, a line about a file counts both when it comes and when it goes."""
    for line in printed_only_by(old, new):
        if line.startswith(UNMATCHED):
            yield Change(Finding("", 0, 0, "stderr", line), None, "stderr")
    for line in printed_only_by(new, old):
        if line.startswith(UNMATCHED):
            yield _of_run("stderr", "", line)


def _errors(old: SideResult, new: SideResult) -> Iterator[Change]:
    for line in printed_only_by(new, old):
        if is_error(line) and not line.startswith(UNMATCHED):
            yield _of_run("stderr", "", line)


def _new_flakiness(old: SideResult, new: SideResult) -> Iterator[Change]:
    """The kinds that are flaky on the new side alone. One old run cannot tell."""
    if len(old.records) > 1:
        was, now = ({each.kind for run in side.flaky for each in run} for side in (old, new))
        for kind in sorted(now - was):
            yield _of_run("flaky", "", kind)
