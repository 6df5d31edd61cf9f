"""The results of `diff`, `compare` and `bless`. Every total is counted from the changes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from corpora.model.measurements import CRASH_KINDS, Crash, Finding
from corpora.model.pins import Failure, Pin, exit_code
from corpora.model.timings import Speed, speed_of

if TYPE_CHECKING:
    from corpora.model.groups import Group

SideName = Literal["old", "new"]
ChangeType = Literal["finding", "hunk", "crash", "unread", "exit-code", "stderr", "flaky"]
Judgement = Literal["improvement", "regression"]
Status = Literal["added", "removed", "changed"]
STATUSES: tuple[Status, ...] = ("added", "removed", "changed")
MISSING, NOT_COMPARABLE = "no-baseline", "not-comparable"
"""The codes of the failures that `bless` mends."""
UNFINISHED = 3
MOST_CONTEXT = 100

Place = tuple[str, int] | tuple[str, int, int]
"""A path and a line, and in a notebook also the cell."""


def place_of(finding: Finding) -> Place:
    path, line, cell = finding.path, finding.line, finding.cell
    return (path, line, cell) if cell else (path, line)


class Hunk(NamedTuple):
    """A run of lines in which two outputs differ, with the line where it starts in each."""

    old_line: int
    new_line: int
    old: str
    new: str


class FixedCode(NamedTuple):
    """The same lines of a file after each side's fix. A side with no fix leaves them alone."""

    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]


class Site(NamedTuple):
    """What the code is like where a change lies."""

    shape: str
    """The types of the syntax node there and of its parent, or "" if they are not known."""
    code: str
    """A digest of the statement and the place in it, which other edits to the file leave alone."""
    names: tuple[str, ...] = ()
    """The names of that statement which the message mentions."""
    fixed: FixedCode | None = None


class Change(NamedTuple):
    """One difference between two sides, told as a finding before and after.

    One of the two may be absent, and both have one place and kind.
    """

    old: Finding | None
    new: Finding | None
    type: ChangeType = "finding"
    hunk: Hunk | None = None
    site: Site | None = None
    outcome: Judgement | None = None
    """What the verdicts make of it."""

    @property
    def status(self) -> Status:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    @property
    def finding(self) -> Finding:
        """The later of the two that exists."""
        finding = self.new or self.old
        assert finding is not None
        return finding

    @property
    def is_fatal(self) -> bool:
        """Whether a whole run newly fails, or a file newly crashes or hangs."""
        if self.type != "crash" or self.old:
            return False
        return not self.finding.path or self.finding.kind in CRASH_KINDS


def change_ids(repo: str, changes: Iterable[Change]) -> Iterator[str]:
    """A short id for each change, which is the same on every run and machine."""
    last, copies = None, 0
    for change in changes:
        copies = copies + 1 if change == last else 0
        last = change
        yield blake2b(ascii((repo, copies, *_identity(change))).encode(), digest_size=6).hexdigest()


def _identity(change: Change) -> tuple[object, ...]:
    old, new, change_type, hunk = change[:4]
    return old and old[:], new and new[:], change_type, hunk and hunk[2:]


class Flaky(NamedTuple):
    """A finding that only `runs` of one side's runs gave."""

    side: SideName
    finding: Finding
    runs: int


class Excerpt(NamedTuple):
    """A place in a pinned file: its permalink and the text of its line, where they exist."""

    url: str | None = None
    source: str | None = None


class Totals(NamedTuple):
    added: int = 0
    removed: int = 0
    changed: int = 0

    @classmethod
    def of(cls, parts: Iterable["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*parts, strict=True)))

    @classmethod
    def counting(cls, changes: Iterable[Change]) -> "Totals":
        counts = Counter(change.status for change in changes)
        return cls(*(counts[status] for status in STATUSES))


class Shift(NamedTuple):
    """How the changed values of one kind moved, in one language."""

    kind: str
    language: str
    up: int
    down: int
    net: float
    largest: float


def _unknown() -> dict[str, None]:
    return {"old": None, "new": None}


@dataclass(frozen=True)
class CorpusDiff:
    """One corpus that was compared. The changes are sorted by place."""

    pin: Pin
    old_findings: int
    new_findings: int
    changes: Sequence[Change] = ()
    """The findings, hunks and crashes that differ. The totals count these."""
    flaky: Sequence[Flaky] = ()
    tolerated: int = 0
    """Values that moved, but within the tolerance."""
    redefined: Sequence[str] = ()
    """The settings that are not what they were when the baseline was blessed."""
    excerpts: Mapping[Place, Excerpt] = field(default_factory=dict)
    seconds: Mapping[str, float] | None = None
    """The fastest run of each side that ran, if timings were asked for."""
    warnings: Sequence[str] = ()
    read: Mapping[str, int | None] = field(default_factory=_unknown)
    """By side, how many files it read."""
    run_changes: Sequence[Change] = ()
    """The other differences: unread files, exit codes, errors on stderr and new flakiness."""
    exit_codes: Mapping[str, int | None] = field(default_factory=_unknown)
    stderr: Mapping[str, Sequence[str]] = field(default_factory=lambda: {"old": (), "new": ()})
    """By side, the lines that only that side printed."""
    revised: bool = False
    """Whether a release of corpora has changed this built-in measurer since the baseline."""
    endings: Mapping[str, Sequence[Crash]] = field(default_factory=dict)
    """By side, each file on which it ended badly, whether or not the other side did too."""
    isolated: Sequence[str] = ()
    """The files that were left out because they make a side fail. It is then partly compared."""
    patch: Mapping[str, str] = field(default_factory=dict)
    """By path, the unified diff from the old output to the new one."""
    reused: Sequence[str] = ()
    """The sides whose result came from an earlier run."""
    cpu_seconds: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """By side, the tool's processor time in each round, if timings were asked for."""
    peak_bytes: Mapping[str, int] = field(default_factory=dict)
    context: int | None = None
    """How many lines on each side of every change are quoted. None quotes only its own line."""
    sources: Mapping[tuple[str, int], Mapping[int, str]] = field(default_factory=dict)
    """Those lines, by path and cell, and then by number."""
    hidden: Totals = field(default_factory=Totals)
    """The changes that a filter took out of `changes`. They still count."""

    def paths_of(self, change_type: ChangeType) -> list[str]:
        return [each.finding.path for each in self.run_changes if each.type == change_type]

    @property
    def unread(self) -> list[str]:
        return self.paths_of("unread")

    @cached_property
    def fatal_changes(self) -> list[Change]:
        every = chain(self.changes, self.run_changes)
        return [each for each in every if each.type == "crash" and each.is_fatal]

    @property
    def crashes(self) -> list[str]:
        """The files on which only the new side crashed or timed out."""
        return [each.finding.path for each in self.fatal_changes]

    @property
    def differs(self) -> bool:
        return bool(self.changes or self.run_changes or any(self.hidden))

    @property
    def objects(self) -> bool:
        """Whether it has a difference that no verdict calls an improvement."""
        if any(self.hidden) or any(each.outcome != "improvement" for each in self.changes):
            return True
        for change in self.run_changes:
            follows_the_findings = change.type == "exit-code" and not change.finding.path
            if change.outcome != "improvement" and not (follows_the_findings and self.changes):
                return True
        return False

    @property
    def is_whole(self) -> bool:
        """Whether the findings in all of its files were compared."""
        crashed = any(not each.files for crashes in self.endings.values() for each in crashes)
        return not (self.isolated or crashed)

    @cached_property
    def ids(self) -> list[str]:
        """Those of `changes`, in their order."""
        return list(change_ids(self.pin.repo, self.changes))

    @cached_property
    def by_kind(self) -> Mapping[tuple[str, Status], Sequence[Change]]:
        found: defaultdict[tuple[str, Status], list[Change]] = defaultdict(list)
        for change in self.changes:
            found[change.finding.kind, change.status].append(change)
        return dict(found)

    @cached_property
    def kinds(self) -> Mapping[str, Totals]:
        return {
            kind: Totals(*(len(self.by_kind.get((kind, status), ())) for status in STATUSES))
            for kind, _ in self.by_kind
        }

    @property
    def totals(self) -> Totals:
        return Totals.of((*self.kinds.values(), self.hidden))

    def excerpt(self, finding: Finding) -> Excerpt:
        return self.excerpts.get(place_of(finding), Excerpt())

    def around(self, finding: Finding) -> list[tuple[int, str]]:
        """The quoted lines at and around a finding, with their numbers."""
        lines, reach = self.sources.get((finding.path, finding.cell), {}), self.context or 0
        if finding.line in lines:
            numbers = range(finding.line - reach, finding.line + reach + 1)
            return [(number, lines[number]) for number in numbers if number in lines]
        source = self.excerpt(finding).source
        return [(finding.line, source)] if source else []


def comparison_exit_code(
    corpora: Sequence[CorpusDiff], failures: Iterable[Failure], *, exit_zero: bool = False
) -> int:
    """The exit code of every command that compares. `exit_zero` forgives a mere difference."""
    if any(corpus.fatal_changes for corpus in corpora):
        return UNFINISHED
    differs = not exit_zero and any(corpus.objects for corpus in corpora)
    return exit_code(failures, objection=differs)


class SideNames(NamedTuple):
    """What was compared with what, in the user's own words."""

    command: Literal["diff", "compare"]
    measurer: str
    old: str
    new: str
    repeat: int = 1


@dataclass(frozen=True)
class DiffResult:
    """The corpora that were compared, and those that were not. Both are sorted by name."""

    sides: SideNames
    corpora: Sequence[CorpusDiff]
    failures: Sequence[Failure] = ()
    shifts: Sequence[Shift] = ()
    shard: Mapping[str, Any] | None = None
    """The stamp of a part of a run, as JSON."""
    left_out: int = 0
    """The entries of the manifest that were not asked for, where no corpus was named."""
    programs: Mapping[str, str] = field(default_factory=dict)
    """By side, the file that --old or --new led to."""
    replaced: str | None = None
    """The word of the command whose place those took."""
    warnings: Sequence[str] = ()
    commits: Mapping[str, str | None] = field(default_factory=dict)
    """By side, the commit of the tool that was built. None stands for the working tree."""
    fail_slower: float | None = None
    kind_filters: Sequence[Sequence[str]] = ()
    """The globs of each --kind filter that the changes went through."""
    sampled: bool = False
    """Whether the changes are a random sample of today's findings, and no comparison."""

    @cached_property
    def groups(self) -> "list[Group]":
        """The changes that probably share a cause. What most needs a look comes first."""
        from corpora.model.groups import groups_of

        return groups_of(self.corpora, self.failures)

    @cached_property
    def outcomes(self) -> Counter[Judgement | None]:
        return Counter(change.outcome for each in self.corpora for change in each.changes)

    @cached_property
    def kinds(self) -> dict[str, Totals]:
        """The kinds that differ, those with the most changes first."""
        parts: dict[str, list[Totals]] = {}
        for corpus in self.corpora:
            for kind, totals in corpus.kinds.items():
                parts.setdefault(kind, []).append(totals)
        summed = {kind: Totals.of(parts[kind]) for kind in sorted(parts)}
        return dict(sorted(summed.items(), key=lambda item: -sum(item[1])))

    @property
    def totals(self) -> Totals:
        return Totals.of(each.totals for each in self.corpora)

    @property
    def compared(self) -> int:
        """How many corpora were compared whole."""
        return sum(each.is_whole for each in self.corpora)

    @property
    def expected(self) -> int:
        return len({each.pin for each in self.corpora} | {each.pin for each in self.failures})

    @property
    def redefined(self) -> Sequence[str]:
        return sorted({key for corpus in self.corpora for key in corpus.redefined})

    @cached_property
    def speed(self) -> Speed | None:
        return speed_of([each.cpu_seconds for each in self.corpora], self.fail_slower)

    @property
    def nothing_read(self) -> bool:
        """Whether no corpus of a whole run has a file for the tool, so that nothing is shown."""
        empty = (each.read["new"] == 0 and not each.new_findings for each in self.corpora)
        return bool(self.corpora) and not self.shard and all(empty)

    @property
    def failure_code(self) -> int:
        """The exit code where a difference is no objection, as under --exit-zero."""
        if self.nothing_read:
            return UNFINISHED
        too_slow = self.speed is not None and self.speed.too_slow and not self.shard
        return max(comparison_exit_code(self.corpora, self.failures, exit_zero=True), int(too_slow))

    @property
    def exit_code(self) -> int:
        return max(self.failure_code, comparison_exit_code(self.corpora, self.failures))


class Blessed(NamedTuple):
    """One baseline. `totals` are against the one it replaced, if that was comparable."""

    pin: Pin
    file: str
    outcome: Literal["new", "updated", "unchanged"]
    findings: int
    totals: Totals | None = None
    warnings: Sequence[str] = ()


class BlessResult(NamedTuple):
    measurer: str
    folder: str
    corpora: Sequence[Blessed]
    failures: Sequence[Failure] = ()
    orphans: Sequence[str] = ()
    """Baseline files of repositories that have left the manifest."""

    @property
    def exit_code(self) -> int:
        return exit_code(self.failures)
