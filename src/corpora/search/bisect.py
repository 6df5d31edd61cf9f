"""Blaming every change between two commits on the commit that made it, in one search.

The search starts no process. It asks what a commit gives on some corpora, and splits an interval
for as long as `diff` finds its two ends different at a followed place. So a change that is made
and undone between two tried commits is not seen.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from corpora.comparison.diffing import SideDiff, diff
from corpora.comparison.matching import match, without
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import Change
from corpora.model.measurements import ENDING_KINDS, OUTPUT_KINDS, Crash, Finding
from corpora.model.results import SideResult, in_order, is_count

_TURNS = (1, 2)
"""A culprit and its parent run twice more, since a finding may have come or gone by chance."""

ResultsAt = Callable[[str, Sequence[str], int], Mapping[str, SideResult] | None]
"""From a commit, some corpora and the number of the run, to what each gives. None if no build."""


class Spot(NamedTuple):
    """Where something can change. A file's crash and its output are one spot each."""

    type: str
    path: str
    line: int = 0
    column: int = 0
    cell: int = 0
    kind: str = ""
    text: str = ""


def spot_of(change: Change) -> Spot:
    finding = change.finding
    if change.type == "crash":
        return Spot("crash", finding.path)
    if change.type == "hunk":
        return Spot("hunk", finding.path)
    named = change.type in ("stderr", "flaky") or is_count(finding)
    return Spot(
        change.type, *finding[:3], finding.cell, finding.kind, finding.message if named else ""
    )


Spots = Mapping[str, Collection[Spot]]
"""By corpus."""


class Ends(NamedTuple):
    """What a corpus gave at the base and at the head, and the changes to find a commit for."""

    base: SideResult
    head: SideResult
    changes: Sequence[Change]
    tolerance: Tolerance


class Blame(NamedTuple):
    commits: tuple[str, ...]
    """One commit; or several, oldest first, if all but the last could not be judged."""
    parent: str
    differences: Mapping[str, SideDiff]
    """By corpus."""


@dataclass
class Bisection:
    """One search. `commits` start with the base and end with the head."""

    commits: Sequence[str]
    results_at: ResultsAt
    skipped: set[int] = field(default_factory=set)
    """The commits that were tried and did not build."""
    _ends: dict[str, Ends] = field(default_factory=dict)
    _spots: dict[str, set[Spot]] = field(default_factory=dict)
    _flaky: dict[str, set[Spot]] = field(default_factory=dict)
    _results: dict[tuple[int, int], dict[str, SideResult]] = field(default_factory=dict)
    """By the index of the commit and the number of the run, and then by corpus."""

    def follow(self, repo: str, ends: Ends) -> None:
        """Take up a corpus. Only what its results say of the changed spots is remembered."""
        spots = self._spots[repo] = {spot_of(change) for change in ends.changes}
        self._flaky[repo] = {spot for spot in spots if spot.type == "flaky"}
        ends = ends._replace(base=_trimmed(ends.base, spots), head=_trimmed(ends.head, spots))
        self._ends[repo] = ends
        for index, result in ((0, ends.base), (len(self.commits) - 1, ends.head)):
            self._remember(index, 0, repo, result)

    def blame(self) -> list[Blame]:
        """The guilty commits, oldest first."""
        found: dict[tuple[int, int], dict[str, set[Spot]]] = {}
        # An interval has its ends, the spots to explain, and the commits that cannot tell.
        intervals = [(0, len(self.commits) - 1, self._spots, frozenset[int]())]
        while intervals:
            low, high, spots, silent = intervals.pop()
            spots = self._differing(low, high, spots)
            if not spots:
                continue
            middle = self._choose(low, high, silent)
            if middle is None:
                for repo in spots:
                    found.setdefault((low, high), {}).setdefault(repo, set()).update(spots[repo])
                continue
            known, unknown = self._split(middle, spots)
            # A spot that differs from both ends was changed twice, or else is flaky.
            self._check_again(
                middle,
                self._differing(low, middle, self._differing(middle, high, known)),
                _TURNS[:1],
            )
            intervals.append((low, high, unknown, silent | {middle}))
            intervals.append((middle, high, known, silent))
            intervals.append((low, middle, known, silent))
        for (low, high), spots in found.items():
            self._check_again(low, spots, _TURNS)
            self._check_again(high, spots, _TURNS)
        blames = []
        for (low, high), spots in sorted(found.items()):
            steady = self._differing(low, high, spots)
            differences = {
                repo: self._diff(low, high, repo, steady[repo]) for repo in sorted(steady)
            }
            if differences:
                blames.append(
                    Blame(tuple(self.commits[low + 1 : high + 1]), self.commits[low], differences)
                )
        return blames

    def undecided(self) -> dict[str, list[Change]]:
        """By corpus, the changes that come and go between runs of one commit."""
        changes = {}
        for repo, ends in sorted(self._ends.items()):
            if own := [each for each in ends.changes if spot_of(each) in self._flaky[repo]]:
                changes[repo] = own
        return changes

    def _diff(self, low: int, high: int, repo: str, spots: Collection[Spot]) -> SideDiff:
        paths = {spot.path for spot in spots}
        old, new = (
            self._results[index, 0][repo].narrowed(paths.__contains__) for index in (low, high)
        )
        whole = diff(old, new, self._ends[repo].tolerance)
        changes = [change for change in whole.every if spot_of(change) in spots]
        patch = {path: text for path, text in whole.patch.items() if Spot("hunk", path) in spots}
        return SideDiff(sorted(changes, key=lambda change: change.finding[:4]), [], patch)

    def _differing(self, low: int, high: int, spots: Spots) -> dict[str, set[Spot]]:
        differing = {}
        for repo, own in spots.items():
            steady = set(own) - self._flaky[repo]
            if steady and (changes := self._diff(low, high, repo, steady).changes):
                differing[repo] = {spot_of(change) for change in changes}
        return differing

    def _choose(self, low: int, high: int, silent: Collection[int]) -> int | None:
        """The next commit to try between two others, or None if none is left.

        One that is already built comes first. Otherwise it is the middle of the widest gap, because
        the neighbours of a broken commit are often broken too.
        """
        useless = {index for index in (*silent, *self.skipped) if low < index < high}
        built = [index for index, _ in self._results if low < index < high and index not in useless]
        if built:
            return min(built, key=lambda index: abs(2 * index - low - high))
        left, right = max(pairwise([low, *sorted(useless), high]), key=lambda gap: gap[1] - gap[0])
        return (left + right) // 2 if right - left > 1 else None

    def _run(self, index: int, repos: Collection[str], turn: int) -> Mapping[str, SideResult]:
        known = self._results.setdefault((index, turn), {})
        if missing := [repo for repo in repos if repo not in known]:
            results = self.results_at(self.commits[index], missing, turn)
            if results is None:
                self.skipped.add(index)
            for repo, result in (results or {}).items():
                self._remember(index, turn, repo, _trimmed(result, self._spots[repo]))
        return known

    def _remember(self, index: int, turn: int, repo: str, result: SideResult) -> None:
        ends = self._ends[repo]
        self._results.setdefault((index, turn), {})[repo] = _as_at_base(result, ends)
        for run in result.flaky:
            self._flaky[repo].update(spot_of(Change(None, finding)) for finding in run)

    def _split(self, index: int, spots: Spots) -> tuple[dict[str, set[Spot]], dict[str, set[Spot]]]:
        """The spots of which a commit can tell, and the others."""
        results = self._run(index, spots, 0)
        known, unknown = {}, {}
        for repo, own in spots.items():
            result, ends = results.get(repo), self._ends[repo]
            known[repo] = _known_spots(own, result, ends) if result else set()
            unknown[repo] = set(own) - known[repo]
        return known, unknown

    def _check_again(self, index: int, spots: Spots, turns: Sequence[int]) -> None:
        """Run a commit again, and mark the spots at which its runs disagree as flaky."""
        for turn in turns:
            results = self._run(index, spots, turn)
            for repo, own in spots.items():
                first, again = self._results[index, 0][repo], results.get(repo)
                if again is None or bool(first.failure) != bool(again.failure):
                    self._flaky[repo].update(own)
                    continue
                for old, new in ((first, again), (again, first)):
                    changes = diff(old, new, self._ends[repo].tolerance).every
                    self._flaky[repo].update(set(own).intersection(map(spot_of, changes)))
                self._flaky[repo].update(set(own) - _known_spots(own, again, self._ends[repo]))


def _trimmed(result: SideResult, spots: Collection[Spot]) -> SideResult:
    def is_kept(finding: Finding) -> bool:
        return (
            finding.kind in (*OUTPUT_KINDS, *ENDING_KINDS)
            or spot_of(Change(None, finding)) in spots
        )

    own = result.narrowed({spot.path for spot in spots}.__contains__)
    return replace(own, findings=list(filter(is_kept, own.findings)), crashes=result.crashes)


def _known_spots(spots: Collection[Spot], result: SideResult, ends: Ends) -> set[Spot]:
    """A bad ending says nothing of findings, and one that neither end has says nothing at all."""
    at_ends = [_endings(ends.base), _endings(ends.head)]
    endings, strange = _endings(result), set()
    for path, crash in endings.items():
        if not any(path in end and crash.resembles(end[path]) for end in at_ends):
            strange.add(path)
    known = set()
    for spot in spots:
        if result.failure:
            is_known = spot == Spot("crash", "") and not strange
        elif spot.type == "crash":
            is_known = spot.path not in strange
        elif spot.path:
            is_known = spot.path not in endings or all(spot.path in end for end in at_ends)
        else:
            is_known = not strange
        if is_known:
            known.add(spot)
    return known


def _endings(result: SideResult) -> dict[str, Crash]:
    """By path, how the tool ended badly. "" is the whole run."""
    return (
        {"": result.failure} if result.failure else {each.files[0]: each for each in result.crashes}
    )


def _as_at_base(result: SideResult, ends: Ends) -> SideResult:
    """Put the base's values in place of those within the tolerance, so that no slow drift hides."""
    changes, tolerated = match(ends.base.findings, result.findings, ends.tolerance)
    if not tolerated:
        return result
    kept = without(ends.base.findings, [change.old for change in changes if change.old])
    return replace(result, findings=in_order([*kept, *(each.new for each in changes if each.new)]))
