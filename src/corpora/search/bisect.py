"""Blaming every change between two commits on the commits that made it, in one search.

The search splits an interval of commits for as long as `diff` finds its two ends different at a
followed spot. Where it ends on a merge, it goes on in the branch that was merged.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from corpora.comparison.diffing import SideDiff
from corpora.model.differences import Change
from corpora.model.measurements import Finding
from corpora.search.commits import CommitGraph
from corpora.search.trials import RunCommit, Spot, Trial, Trials, spot_of

_TURNS = (1, 2)
"""A culprit and its parent run twice more, since a finding may have come or gone by chance."""


class _Step(NamedTuple):
    """A change without the line numbers of its hunk, which depend on the file's other hunks."""

    spot: Spot
    old: Finding | None
    new: Finding | None


class Blame(NamedTuple):
    commits: tuple[str, ...]
    """One commit; or several, oldest first, if all but the last could not be judged."""
    parent: str
    differences: Mapping[str, SideDiff]
    """By corpus."""


class _Interval(NamedTuple):
    commits: Sequence[str]
    """With both ends, which have run."""
    spots: set[Spot]
    silent: frozenset[str] = frozenset()
    """The commits that were tried, and could not tell of these spots."""


class Bisection:
    """One search. Give `trials` the corpora to follow, call `search`, and read `blames`."""

    def __init__(self, graph: CommitGraph, run_commit: RunCommit) -> None:
        self._graph = graph
        self.trials = Trials(graph.line[0], graph.line[-1], run_commit)
        self._whole = False
        self._unconfirmed: set[Spot] = set()
        """The spots at which a part of a corpus has misled the search."""
        self._guilty: dict[tuple[str, ...], set[Spot]] = {}
        """By a parent and the commits after it, the spots that those changed."""
        self._merged: dict[str, set[_Step]] = {}
        """By merge, the changes that its branches had made already."""

    def search(self, on_blame: Callable[[Blame], None] = lambda _: None) -> None:
        """Search on the files that the changes need, and then on all for what is unconfirmed."""
        self.trials.check_parts()
        self._explain(set().union(*self.trials.spots.values()), on_blame)
        spots, self._unconfirmed, self._whole = self._unconfirmed, set(), True
        for merge, steps in self._merged.items():
            self._merged[merge] = {step for step in steps if step.spot not in spots}
        self._explain(spots, on_blame)

    def blames(self) -> list[Blame]:
        """The commits that were found guilty so far, oldest first."""
        blames = []
        for commits in sorted(self._guilty, key=lambda each: self._graph.positions[each[-1]]):
            blame = self._blame(commits, self._guilty[commits])
            if blame.differences:
                blames.append(blame)
        return blames

    def undecided(self) -> dict[str, list[Change]]:
        """By corpus, the changes that come and go between runs of one commit."""
        changes: dict[str, list[Change]] = {}
        for repo, ends in sorted(self.trials.ends.items()):
            for change in ends.changes:
                if spot_of(repo, change) in self.trials.flaky:
                    changes.setdefault(repo, []).append(change)
        return changes

    def _explain(self, spots: set[Spot], on_blame: Callable[[Blame], None]) -> None:
        pending = [_Interval(self._graph.line, spots)]
        while pending:
            interval = pending.pop()
            commits, spots = interval.commits, self._still_open(interval.spots)
            if not spots:
                continue
            middle = self._choose(interval)
            if middle is not None:
                pending += self._split(interval._replace(spots=spots), middle)
                continue
            branches, suspects = self._look_into_merges(commits, spots)
            pending += branches
            for suspect in suspects:
                if confirmed := self._confirm(suspect):
                    self._guilty.setdefault(tuple(suspect.commits), set()).update(confirmed)
                    on_blame(self._blame(suspect.commits, confirmed))

    def _still_open(self, spots: set[Spot]) -> set[Spot]:
        return spots - self.trials.flaky - self._unconfirmed

    def _trial(self, commit: str) -> Trial:
        return Trial(commit, self._whole)

    def _choose(self, interval: _Interval) -> int | None:
        """The index of the next commit to try, or None if none is left between the ends.

        One that is already built comes first. Otherwise it is the middle of the widest gap, because
        the neighbours of a broken commit are often broken too.
        """
        last = len(interval.commits) - 1
        useless, built = [], []
        for index, commit in enumerate(interval.commits[1:-1], 1):
            if commit in interval.silent or commit in self.trials.unbuilt:
                useless.append(index)
            elif commit in self.trials.built:
                built.append(index)
        if built:
            return min(built, key=lambda index: abs(2 * index - last))
        left, right = max(pairwise([0, *useless, last]), key=lambda gap: gap[1] - gap[0])
        return (left + right) // 2 if right - left > 1 else None

    def _split(self, interval: _Interval, index: int) -> list[_Interval]:
        """Try one commit. Each spot goes on in the halves that change it, or else in the whole."""
        commits, spots, silent = interval
        first, middle, last = (self._trial(commits[each]) for each in (0, index, -1))
        known = self.trials.run(middle, spots)
        early = self.trials.differing(first, middle, known)
        late = self.trials.differing(middle, last, known)
        # A spot that differs from both ends was changed twice, or else is flaky.
        self._repeat(middle, early & late, _TURNS[:1])
        return [
            _Interval(commits, spots - early - late, silent | {middle.commit}),
            _Interval(commits[index:], late, silent),
            _Interval(commits[: index + 1], early, silent),
        ]

    def _look_into_merges(
        self, commits: Sequence[str], spots: set[Spot]
    ) -> tuple[list[_Interval], list[_Interval]]:
        """The merged branches in which the search goes on, and the intervals in which it ends."""
        first, last = self._trial(commits[0]), self._trial(commits[-1])
        unexplained = self._steps(first, last, spots)
        branches, unjudged_commits, unjudged_spots = [], [], set[Spot]()
        for line in self._graph.branches(commits):
            fork, tip = self._trial(line[0]), self._trial(line[-1])
            known = self.trials.run(fork, self.trials.run(tip, spots))
            if spots - known:
                unjudged_commits += line[1:]
                unjudged_spots |= spots - known
            made = self._steps(fork, tip, known)
            self._merged.setdefault(last.commit, set()).update(made)
            # Where both sides changed a spot, the merge may have taken the branch's version.
            taken = self.trials.agreeing(last, tip, {step.spot for step in made})
            branches.append(_Interval(line, taken | {step.spot for step in unexplained & made}))
            unexplained = {step for step in unexplained - made if step.spot not in taken}
            spots = {step.spot for step in unexplained}
        every = sorted({*commits[1:], *unjudged_commits}, key=self._graph.positions.__getitem__)
        suspects = [
            _Interval(commits, spots - unjudged_spots),
            _Interval([first.commit, *every], spots & unjudged_spots),
        ]
        return branches, suspects

    def _steps(self, old: Trial, new: Trial, spots: set[Spot]) -> set[_Step]:
        steps: set[_Step] = set()
        for repo, difference in self.trials.differences(old, new, spots).items():
            steps.update(_step_of(repo, change) for change in difference.changes)
        return steps

    def _confirm(self, suspect: _Interval) -> set[Spot]:
        """The spots at which both ends say the same again, and the same on the whole corpus."""
        ends = [self._trial(suspect.commits[0]), self._trial(suspect.commits[-1])]
        for trial in ends:
            self._repeat(trial, suspect.spots, _TURNS[:1])
            # Where a part has run, the run on the whole corpus is the last of the three.
            self._repeat(trial, self.trials.on_whole_corpora(trial, suspect.spots), _TURNS[1:])
        for trial in ends:
            spots = self._still_open(suspect.spots)
            same = self.trials.agreeing(trial, trial._replace(whole=True), spots)
            self._unconfirmed |= spots - same
        return self._still_open(suspect.spots)

    def _repeat(self, trial: Trial, spots: set[Spot], turns: Sequence[int]) -> None:
        """Run a commit again, and mark the spots at which its runs disagree as flaky."""
        for turn in turns:
            spots = self._still_open(spots)
            same = self.trials.agreeing(trial, trial._replace(turn=turn), spots)
            self.trials.flaky |= spots - same

    def _blame(self, commits: Sequence[str], spots: set[Spot]) -> Blame:
        parent, last = Trial(commits[0], whole=True), Trial(commits[-1], whole=True)
        merged, differences = self._merged.get(last.commit, set()), {}
        for repo, found in self.trials.differences(parent, last, spots - self.trials.flaky).items():
            if own := [each for each in found.changes if _step_of(repo, each) not in merged]:
                differences[repo] = found._replace(changes=own)
        return Blame(tuple(commits[1:]), commits[0], differences)


def _step_of(repo: str, change: Change) -> _Step:
    return _Step(spot_of(repo, change), change.old, change.new)
