"""The words in which the terminal, the comment and the page all tell of a difference."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import zip_longest
from statistics import median
from textwrap import dedent
from typing import NamedTuple

from corpora.model.differences import (
    MISSING,
    NOT_COMPARABLE,
    STATUSES,
    Change,
    ChangeType,
    CorpusDiff,
    DiffResult,
    Judgement,
    Shift,
    Totals,
)
from corpora.model.groups import Group, crash_counts
from corpora.model.measurements import CRASH_KINDS, UNMATCHED, Finding
from corpora.model.pins import Failure
from corpora.model.text import counted, printable, some

KIND_HEADERS = ("Kind", "Added", "Removed", "Changed")
SHIFT_HEADERS = ("Values of", "Language", "Up", "Down", "Net", "Largest")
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
_CODE_LINES = 14
_MOST_NAMED = 10
_DETAIL_LINES = 6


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


def crash_places(group: Group) -> list[str]:
    return [f"{repo} {path}".rstrip() for repo, path in group.places]


def example_place(change: Change) -> str:
    old, new = change.old, change.new
    if old and new and old[1:3] != new[1:3]:
        return f"{place(old)} -> {new.line}" + (f":{new.column}" if new.column else "")
    return place(change.finding)


def code_lines(change: Change, most: int) -> tuple[str, list[str]]:
    """A heading, and a hunk or a changed fix as the lines that go (-), come (+) and stay."""
    fixed = change.site.fixed if change.site else None
    if change.hunk:
        heading, old, new = "", change.hunk.old.splitlines(), change.hunk.new.splitlines()
    elif fixed and change.old and change.new:
        old, new = list(fixed.old), list(fixed.new)
        was = "after the old fix" if change.old.fix else "as it is"
        now = "after the new fix" if change.new.fix else "as it is"
        heading = f"the code {was} (-), and {now} (+):"
    else:
        return "", []
    from rapidfuzz.distance import Levenshtein

    lines = []
    for verb, a, b, c, d in Levenshtein.opcodes(old, new).as_list():
        lines += [("  " if verb == "equal" else "- ") + line for line in old[a:b]]
        lines += [f"+ {line}" for line in new[c:d] if verb != "equal"]
    shown = [clipped(line.expandtabs(4), most).rstrip() for line in lines[:_CODE_LINES]]
    return heading, shown + (
        [f"  (and {counted(len(lines) - len(shown), 'more line')})"] if lines[_CODE_LINES:] else []
    )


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


def lasting_message(failure: Failure) -> str:
    """The message without the paths of logs, which mean nothing on another machine."""
    return "\n".join(line for line in failure.message.split("\n") if not line.startswith("Log: "))


def clipped(text: str, most: int) -> str:
    text = printable(text[: most + 1])
    return text if len(text) <= most else f"{text[: most - 3]}..."


def place(finding: Finding) -> str:
    numbers = (finding.line, finding.column) if finding.line else ()
    path = finding.path if len(finding.path) <= 120 else f"...{finding.path[-117:]}"
    cell = [f"cell {finding.cell}"] if finding.cell else []
    return ":".join((path, *cell, *(str(number) for number in numbers if number)))


def number(value: float, sign: str = "") -> str:
    return f"{value:{sign},}" if abs(value) < 1e15 else f"{Decimal(value):{sign}.3e}"


def source_lines(corpus: CorpusDiff, finding: Finding) -> list[str]:
    """The source at a finding. With context, lines are numbered and the finding's is marked."""
    lines = corpus.around(finding)
    if len(lines) < 2:
        return [text.strip().replace("\t", " ") for _, text in lines if text.strip()]
    texts = dedent("\n".join(printable(text.expandtabs(4)) for _, text in lines)).split("\n")
    width = len(str(lines[-1][0]))
    return [
        f"{n:>{width}} {'>' if n == finding.line else '|'} {text}".rstrip()
        for (n, _), text in zip(lines, texts, strict=True)
    ]


def said(change: Change, most: int) -> list[str]:
    """What the sides say: two texts if they differ, and else one."""
    findings = [each for each in change[:2] if each]
    if only_detail(change):
        del findings[0]
    messages = _cut([each.message for each in findings], most)
    return [with_value(text, each.value) for text, each in zip(messages, findings, strict=True)]


def with_value(message: str, value: float | None) -> str:
    if value is None:
        return message
    return f"{message} = {number(value)}" if message else f"value {number(value)}"


def only_detail(change: Change) -> bool:
    old, new = change.old, change.new
    return bool(old and new and (old.message, old.value) == (new.message, new.value))


def detail_lines(change: Change, most: int) -> tuple[str, list[str]]:
    """A heading, and the lines of detail that went (-) and came (+), if any did."""
    old, new = change.old, change.new
    if not old or not new or change.hunk or old[1:3] != new[1:3]:
        return "", []
    as_code = change.site and change.site.fixed
    was, now = (
        Counter((each.detail if as_code else each.full_detail).split("\n")) for each in (old, new)
    )
    gone, came = (list(filter(None, lines.elements())) for lines in (was - now, now - was))
    if not (gone or came):
        return ("only the order of the details changed" if old.detail != new.detail else ""), []
    pairs = [
        _cut([*gone[n : n + 1], *came[n : n + 1]], most)
        for n in range(min(_DETAIL_LINES, max(len(gone), len(came))))
    ]
    lines = []
    for sign, own, side in (("-", gone, 0), ("+", came, -1)):
        lines += [f"{sign} {pair[side]}" for pair in pairs[: len(own)]]
        if (rest := len(own) - _DETAIL_LINES) > 0:
            lines.append(f"{sign} (and {counted(rest, 'more line')})")
    return "the detail changed:", lines


def _cut(texts: Sequence[str], most: int) -> list[str]:
    """One text or two, each at most this long. Two are cut so that they still differ."""
    letters = zip_longest(*texts) if len(texts) == 2 else ()
    alike = next((at for at, (was, now) in enumerate(letters) if was != now), 0)
    skip = alike - most // 4 if alike > most * 3 // 4 else 0
    return [clipped(f"...{text[skip:]}" if skip else text, most) for text in texts]


def unchanged_line(result: DiffResult) -> str:
    """One line for all the corpora that the table leaves out."""
    rest = [each for each in result.corpora if not (each.differs or each.seconds)]
    if not rest:
        return ""
    findings = counted(sum(each.new_findings for each in rest), "finding")
    names = some([each.pin.repo for each in rest])
    return f"No change in {counted(len(rest), 'corpus', 'corpora')} ({findings}): {names}."


def failures_by_cause(failures: Sequence[Failure]) -> list[list[Failure]]:
    """Corpora on which the tool crashes alike are told of once."""
    alike: dict[object, list[Failure]] = {}
    for failure in failures:
        signatures = tuple(
            (side, crash.signature) for side, crash in failure.endings if crash.kind in CRASH_KINDS
        )
        alike.setdefault(
            signatures if signatures and len(signatures) == len(failure.endings) else failure.pin,
            [],
        ).append(failure)
    return list(alike.values())


def corpus_table(result: DiffResult) -> tuple[list[str], list[list[str | int]]]:
    """The headers and rows of the corpora that differ or were timed. Timings start at column 7."""
    corpora = [each for each in result.corpora if each.differs or each.seconds]
    timings = [
        (f"{side.title()} {unit}", [figure(each, side) for each in corpora])
        for unit, figure in (("(s)", _wall), ("CPU (s)", _cpu), ("MiB", _memory))
        for side in ("old", "new")
    ]
    timings = [(header, cells) for header, cells in timings if any(cells)]
    headers = ["Corpus", "Before", "After", "Added", "Removed", "Changed"]
    rows: list[list[str | int]] = [
        [
            *(each.pin.repo, each.old_findings, each.new_findings, *each.totals),
            *(cells[index] for _, cells in timings),
        ]
        for index, each in enumerate(corpora)
    ]
    return headers + [header for header, _ in timings], rows


def _wall(corpus: CorpusDiff, side: str) -> str:
    return f"{corpus.seconds[side]:.2f}" if corpus.seconds and side in corpus.seconds else ""


def _cpu(corpus: CorpusDiff, side: str) -> str:
    return f"{median(rounds):.2f}" if (rounds := corpus.cpu_seconds.get(side)) else ""


def _memory(corpus: CorpusDiff, side: str) -> str:
    return f"{peak / 2**20:.0f}" if (peak := corpus.peak_bytes.get(side)) else ""


def shift_figures(shift: Shift) -> tuple[int, int, str, str]:
    return shift.up, shift.down, number(shift.net, "+"), number(shift.largest, "+")


REVISED = (
    "corpora changed, and not your tool: this release corrects what its built-in measurer "
    "reports, and the stored results are from before that."
)


class Notice(NamedTuple):
    """A sentence, and lines of outside text under it. A serious one is a difference."""

    text: str
    lines: Sequence[str] = ()
    serious: bool = False
    repos: Sequence[str] = ()


def failure_groups(result: DiffResult) -> list[tuple[str, list[Failure]]]:
    """The failures under their headings. A corpus with isolated files was compared without them."""
    partly = {corpus.pin for corpus in result.corpora}
    groups = [
        (heading, [each for each in result.failures if (each.pin in partly) == compared])
        for heading, compared in (("Not compared", False), ("Partly compared", True))
    ]
    return [(heading, failures) for heading, failures in groups if failures]


def notices(result: DiffResult, *, warnings: bool = True) -> list[Notice]:
    """The serious ones first. What several corpora have in common is said once.

    Turn off the corpora's `warnings` for a reader who also sees standard error.
    """
    found: dict[tuple[str, tuple[str, ...], bool], list[str]] = {}
    for corpus in result.corpora:
        own = [*_of_corpus(corpus), *map(Notice, corpus.warnings if warnings else ())]
        for text, lines, serious, _ in own:
            found.setdefault((text, tuple(lines), serious), []).append(corpus.pin.repo)
    every = [Notice(warning) for warning in result.warnings]
    if result.kind_filters:
        every.insert(0, Notice(_filter_words(result)))
    if any(corpus.revised and corpus.differs for corpus in result.corpora):
        every.append(Notice(REVISED))
    if result.nothing_read:
        text = 'No corpus has a file for the tool. Correct "files" or "languages".'
        every.append(Notice(text, serious=True))
    if speed := result.speed:
        noise = f", where the noise is {speed.noise:g}%" if result.sides.repeat > 1 else ""
        text = (
            f"Processor time: {speed.old:g} s, then {speed.new:g} s ({speed.percent:+g}%{noise})."
        )
        every.append(Notice(text, serious=speed.too_slow))
    every += [Notice(*key, repos) for key, repos in found.items()]
    return sorted(every, key=lambda notice: not notice.serious)


def title(notice: Notice) -> str:
    return f"{some(notice.repos, 3)}: {notice.text}" if notice.repos else notice.text


def _filter_words(result: DiffResult) -> str:
    globs = ", and also ".join(" or ".join(each) for each in result.kind_filters)
    shown = sum(len(corpus.changes) for corpus in result.corpora)
    return (
        f"Filtered to the kinds that match {globs}: {shown:,} of {sum(result.totals):,} changes. "
        "The totals and the exit code are of all kinds."
    )


def _of_corpus(corpus: CorpusDiff) -> Iterator[Notice]:
    if corpus.isolated:
        files = counted(len(corpus.isolated), "file")
        yield Notice(f"partly compared, without {files}", corpus.isolated, True)
    if corpus.unread:
        files = counted(len(corpus.unread), "file")
        yield Notice(
            f"the new side did not read {files} that the old side read", corpus.unread, True
        )
    yield from _of_runs(corpus)


def _of_runs(corpus: CorpusDiff) -> Iterator[Notice]:
    codes, errors, flaky = list[str](), list[str](), list[str]()
    for old, new, change_type, *_ in corpus.run_changes:
        if change_type == "exit-code" and old and new and new.path:
            codes.append(f"{new.path}: was {old.message}, and is now {new.message}")
        elif change_type == "exit-code" and old and new:
            yield Notice(f"the exit code was {old.message}, and is now {new.message}", (), True)
        elif change_type in ("stderr", "flaky") and new and not new.message.startswith(UNMATCHED):
            (errors if change_type == "stderr" else flaky).append(new.message)
    if codes:
        yield Notice(f"the exit code changed for {counted(len(codes), 'file')}", codes, True)
    if errors:
        yield Notice("only the new side printed an error on stderr", errors, True)
    if flaky:
        yield Notice("only the new side is flaky, in these kinds", flaky, True)
    for side in ("new", "old"):
        lines = corpus.stderr.get(side, ())
        if named := [line.removeprefix(UNMATCHED) for line in lines if line.startswith(UNMATCHED)]:
            yield Notice(f"only the {side} side printed this, which is no finding", named, True)
        if printed := [
            line for line in lines if not (line.startswith(UNMATCHED) or line in errors)
        ]:
            yield Notice(f"only the {side} side printed this on stderr", printed)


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
