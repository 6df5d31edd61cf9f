"""Several runs of one side. A finding that only some of them give is flaky."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from corpora.comparison.findings import in_order, without_detail
from corpora.comparison.matching import Matched, match, without
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import Change, Flaky, SideName
from corpora.model.measurements import Finding


class Runs(NamedTuple):
    """The findings that every run gave, and each run's others. All are `in_order`."""

    steady: Sequence[Finding]
    extras: Sequence[Sequence[Finding]] = ()

    def without_detail(self) -> "Runs":
        return Runs(without_detail(self.steady), [*map(without_detail, self.extras)])

    def flaky(self, side: SideName) -> list[Flaky]:
        seen = Counter(finding for run in self.extras for finding in set(run))
        return [Flaky(side, finding, seen[finding]) for finding in in_order(seen)]


def _olds(changes: Iterable[Change]) -> list[Finding]:
    return in_order(change.old for change in changes if change.old)


def _news(changes: Iterable[Change]) -> list[Finding]:
    return in_order(change.new for change in changes if change.new)


def settle(runs: Sequence[Sequence[Finding]], tolerance: Tolerance) -> Runs:
    """Part the steady findings from the others. A value may waver within the tolerance."""
    steady, *others = runs
    if not others:
        return Runs(steady)
    for run in others:
        steady = without(steady, _olds(match(steady, run, tolerance).changes))
    return Runs(steady, [_news(match(steady, run, tolerance).changes) for run in runs])


def difference(old: Runs, new: Runs, tolerance: Tolerance) -> Matched:
    """The steady findings of each side that nothing on the other side accounts for."""
    matched = match(old.steady, new.steady, tolerance)
    if not any((*old.extras, *new.extras)):
        return matched
    gone = _unexplained(_olds(matched.changes), new, tolerance)
    came = _unexplained(_news(matched.changes), old, tolerance)
    gone, came = (
        in_order([*gone, *_restless(old, new)]),
        in_order([*came, *_restless(new, old)]),
    )
    return matched._replace(changes=match(gone, came, tolerance).changes)


def _restless(own: Runs, other: Runs) -> list[Finding]:
    """Findings that vary, at a place and kind that every run has and no run of the other side."""
    if not own.extras:
        return []
    always = set.intersection(*({each[:4] for each in run} for run in own.extras))
    if always:
        always.difference_update(each[:4] for run in (other.steady, *other.extras) for each in run)
    return [each for each in own.extras[0] if each[:4] in always]


def _unexplained(findings: list[Finding], other: Runs, tolerance: Tolerance) -> list[Finding]:
    """Those that no run of the other side gave."""
    flaky: Counter[Finding] = reduce(or_, map(Counter, other.extras), Counter())
    changes = match(findings, in_order(flaky.elements()), tolerance).changes
    return _olds(changes)
