"""How every format sums up a comparison: its headline, its groups and what to run next."""

from collections.abc import Iterator, Mapping

from corpora.model.differences import (
    MISSING,
    NOT_COMPARABLE,
    STATUSES,
    ChangeType,
    DiffResult,
    Judgement,
    Totals,
)
from corpora.model.groups import Group, crash_counts
from corpora.model.text import counted, some

_RUN_CHANGES: dict[ChangeType, str] = {
    "exit-code": "another exit code",
    "stderr": "a new error or an unmatched line",
    "flaky": "newly flaky",
}
_CRASH_WORDS = {
    "new": ("new crash or timeout", "new crashes or timeouts"),
    "mended": ("mended crash", "mended crashes"),
    "both": ("crash on both sides", "crashes on both sides"),
}
_JUDGEMENTS: tuple[Judgement, ...] = ("improvement", "regression")
_MOST_NAMED = 10


def describe_totals(totals: Totals) -> str:
    return ", ".join(f"{n:,} {status}" for n, status in zip(totals, STATUSES, strict=True))


def describe_changes(result: DiffResult) -> str:
    """The hunks and files of the patch, and the totals of the changes that it does not show."""
    hunks = files = 0
    others = []
    for corpus in result.corpora:
        files += len(corpus.patch)
        hunks += sum(patch.count("\n@@ ") + 1 for patch in corpus.patch.values())
        unpatched = (each for each in corpus.changes if each.type != "hunk")
        others += [Totals.counting(unpatched), corpus.hidden] if corpus.patch else [corpus.totals]
    parts = [f"{counted(hunks, 'hunk')} in {counted(files, 'file')}"] if files else []
    if any(Totals.of(others)):
        parts.append(describe_totals(Totals.of(others)))
    return "; ".join(parts)


def describe_outcomes(outcomes: Mapping[Judgement | None, int]) -> str:
    judged = [counted(outcomes[each], each) for each in _JUDGEMENTS]
    return f"{', '.join(judged)}, {outcomes[None]:,} not judged"


def group_size(group: Group) -> str:
    """How many there are of what: "12 added", "3 moved", "2 new"."""
    if group.status == "moved":
        return f"{group.count // 2:,} moved"
    if not group.is_crash and group.batches[0][1][0].hunk:
        return counted(group.count, "edit")
    return f"{group.count:,} {'on both sides' if group.status == 'both' else group.status}"


def group_outcome(group: Group) -> str:
    """What the verdicts make of a group, or "" if none of it is judged."""
    outcomes = [each for each in ("regression", "improvement", None) if group.outcomes[each]]
    if len(outcomes) > 1:
        return describe_outcomes(group.outcomes)
    return (outcomes[0] or "") if outcomes else ""


def headline(result: DiffResult) -> str:
    """It never says "no differences" of corpora that were not compared."""
    return "; ".join((*_outcome(result), *_caveats(result)))


def _outcome(result: DiffResult) -> list[str]:
    parts = [f"{result.compared} of {result.expected} compared"]
    if partly := sum(bool(corpus.isolated) for corpus in result.corpora):
        parts.append(f"{partly} partly compared")
    crashes = crash_counts(result.groups)
    for status, (one, many) in _CRASH_WORDS.items():
        if crashes[status]:
            parts.append(counted(crashes[status], one, many))
    if any(result.totals):
        parts.append(describe_changes(result))
    if result.outcomes["improvement"] or result.outcomes["regression"]:
        parts.append(describe_outcomes(result.outcomes))
    if hidden := sum(sum(corpus.hidden) for corpus in result.corpora):
        parts.append(f"{hidden:,} of them hidden by --kind")
    if unread := sum(len(corpus.unread) for corpus in result.corpora):
        parts.append(f"{counted(unread, 'file')} no longer read")
    for change_type, what in _RUN_CHANGES.items():
        if number := sum(bool(corpus.paths_of(change_type)) for corpus in result.corpora):
            parts.append(f"{what} in {counted(number, 'corpus', 'corpora')}")
    return parts + _conclusion(result)


def _conclusion(result: DiffResult) -> list[str]:
    parts = []
    if result.nothing_read:
        parts.append("no file was read")
    elif result.corpora and not any(corpus.differs for corpus in result.corpora):
        parts.append("no differences in those" if result.failures else "no differences")
    if result.speed and result.speed.too_slow:
        parts.append(f"{result.speed.percent:g}% slower")
    return parts


def _caveats(result: DiffResult) -> Iterator[str]:
    if result.left_out:
        yield f"{result.left_out} left out by --locked"
    if flaky := sum(len(corpus.flaky) for corpus in result.corpora):
        yield f"{flaky:,} flaky"
    if result.redefined:
        yield f"definition changed ({some(result.redefined)})"
    if result.shard:
        yield f"shard {result.shard['index']}/{result.shard['count']}"


def bless_command(result: DiffResult) -> str:
    """What accepts the result of a `diff`, if there is anything to accept."""
    stale = [each.pin.repo for each in result.corpora if each.differs or each.redefined]
    stale += [each.pin.repo for each in result.failures if each.code in (MISSING, NOT_COMPARABLE)]
    if not stale or result.sides.command != "diff":
        return ""
    scope = " ".join(sorted(stale)) if len(stale) <= _MOST_NAMED else "[REPO... | --all]"
    return f'corpora bless {scope} --measurer {result.sides.measurer} --reason "..."'


def judge_command(result: DiffResult) -> str:
    open_groups = [each for each in result.groups if each.outcomes[None] and not each.is_crash]
    return (
        f'corpora judge {open_groups[0].id} --as right|wrong --reason "..."' if open_groups else ""
    )


def programs_line(result: DiffResult) -> str:
    """Which files ran, and in place of what."""
    if not result.replaced:
        return ""
    sides = result.sides
    old, new = result.programs.get("old", sides.old), result.programs.get("new", sides.new)
    return f"In place of {result.replaced}, the old side ran {old} and the new side ran {new}."


def run_lines(result: DiffResult) -> Iterator[str]:
    """What was built, read, reused and tolerated. No sentence holds outside text."""
    if result.commits:
        built = [
            f"the {side} side from {f'commit {sha[:12]}' if sha else 'the working tree'}"
            for side, sha in result.commits.items()
        ]
        yield f"Built {' and '.join(built)}."
    read = [
        f"{sum(counts):,} by the {side} side"
        for side in ("old", "new")
        if (counts := [n for each in result.corpora if (n := each.read.get(side)) is not None])
        and len(counts) == len(result.corpora)
    ]
    if read:
        yield f"Files read: {', '.join(read)}."
    if reused := sum(len(corpus.reused) for corpus in result.corpora):
        yield f"Reused {counted(reused, 'result')} of an earlier run. --no-cache runs every side."
    if tolerated := sum(corpus.tolerated for corpus in result.corpora):
        yield f"{counted(tolerated, 'value')} moved within the tolerance."
