"""Blaming every change between two commits on the commit that made it, in one search.

The search starts no process. It asks a function what some corpora yield at a commit, and splits an
interval only while a change is still to be explained in it. So a change that is made and undone
between two probes is not seen.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=Hashable)


@dataclass(frozen=True)
class State(Generic[Key, Value]):
    """What one corpus yields at one commit."""

    values: Mapping[Key, Sequence[Value]]
    """By key (such as a place and a kind), the values there (such as messages), never None."""
    flaky: Collection[Key] = ()
    """Keys that vary from run to run. Their changes are blamed on nobody."""
    is_unknown: Callable[[Key], bool] = lambda key: False
    """Whether this run says nothing about a key, as a crash says nothing about findings."""


@dataclass(frozen=True, eq=False)
class Change(Generic[Key, Value]):
    """One value that was added (`old` is None), removed (`new` is None) or replaced."""

    corpus: str
    key: Key
    old: Value | None
    new: Value | None


@dataclass(frozen=True)
class Culprit(Generic[Key, Value]):
    commits: tuple[str, ...]
    """One commit; or several, oldest first, if all but the last could not be judged."""
    parent: str
    """The commit before them, which does not have the changes."""
    changes: list[Change[Key, Value]]


@dataclass(frozen=True)
class Bisection(Generic[Key, Value]):
    culprits: list[Culprit[Key, Value]]
    """Oldest first."""
    undecided: list[Change[Key, Value]]
    """The changes of flaky keys."""
    builds: int
    """How many commits were asked about, with the two ends and the skipped ones."""
    skipped: list[str]
    """The commits that were asked about and did not build."""


class EndDoesNotBuild(Exception):
    """There is nothing to compare, because the first or the last commit does not build."""

    def __init__(self, commit: str) -> None:
        super().__init__(f"{commit} does not build, and it is an end of the range")
        self.commit = commit


Observe = Callable[[str, Sequence[str]], Mapping[str, State[Key, Value]] | None]
"""Given a commit and corpora, the state of each. None if the commit does not build."""


def bisect(
    commits: Sequence[str], corpora: Sequence[str], observe: Observe[Key, Value]
) -> Bisection[Key, Value]:
    """Blame each change between the ends of `commits`, which start with the base."""
    probes = _Probes(commits, observe)
    last = len(commits) - 1
    base, head = probes.end(0, corpora), probes.end(last, corpora)
    places = [place for name in corpora for place in _places(name, base[name], head[name])]
    place_of = {change: place for place in places for change in place.changes}
    flaky = {
        change
        for change in place_of
        if change.key in base[change.corpus].flaky or change.key in head[change.corpus].flaky
    }

    # Each interval holds changes that `low` lacks and `high` has, and commits that cannot tell.
    intervals = [(0, last, [c for c in place_of if c not in flaky], frozenset[int]())]
    blamed: dict[Change[Key, Value], tuple[int, int]] = {}
    while intervals:
        low, high, changes, silent = intervals.pop()
        if not changes:
            continue
        middle = probes.choose(low, high, silent)
        if middle is None:
            blamed.update(dict.fromkeys(changes, (low, high)))
            continue
        states = probes.ask(middle, list(dict.fromkeys(change.corpus for change in changes)))
        before: list[Change[Key, Value]] = []
        after: list[Change[Key, Value]] = []
        unknown = []
        made: dict[_Place[Key, Value], set[Change[Key, Value]]] = {}
        for change in changes:
            state, place = states and states[change.corpus], place_of[change]
            if not state or state.is_unknown(change.key):
                unknown.append(change)
            elif change.key in state.flaky:
                flaky.add(change)
            else:
                if place not in made:
                    made[place] = place.made(state.values.get(change.key, ()))
                (before if change in made[place] else after).append(change)
        intervals.append((low, high, unknown, silent | {middle}))
        intervals.append((middle, high, after, silent))
        intervals.append((low, middle, before, silent))

    by_interval = defaultdict(list)
    for change in place_of:
        if change in blamed:
            by_interval[blamed[change]].append(change)
    culprits = [
        Culprit(tuple(commits[low + 1 : high + 1]), commits[low], by_interval[low, high])
        for low, high in sorted(by_interval)
    ]
    undecided = [change for change in place_of if change in flaky]
    skipped = [commits[index] for index in sorted(probes.broken)]
    return Bisection(culprits, undecided, len(probes.states), skipped)


@dataclass
class _Probes(Generic[Key, Value]):
    """What is known of each commit, by its index. No corpus is asked about twice at one commit."""

    commits: Sequence[str]
    observe: Observe[Key, Value]
    states: dict[int, dict[str, State[Key, Value]]] = field(default_factory=dict)
    broken: set[int] = field(default_factory=set)

    def ask(self, index: int, corpora: Sequence[str]) -> dict[str, State[Key, Value]] | None:
        known = self.states.setdefault(index, {})
        if missing := [name for name in corpora if name not in known]:
            answer = self.observe(self.commits[index], missing)
            if answer is None:
                self.broken.add(index)
                return None
            known.update(answer)
        return known

    def end(self, index: int, corpora: Sequence[str]) -> dict[str, State[Key, Value]]:
        states = self.ask(index, corpora)
        if states is None:
            raise EndDoesNotBuild(self.commits[index])
        return states

    def choose(self, low: int, high: int, silent: Collection[int]) -> int | None:
        """The next commit to ask about between two others, or None if none is left.

        One that is already built comes first. Otherwise it is the middle of the widest gap, because
        the neighbours of a broken commit are often broken too.
        """
        useless = {index for index in (*silent, *self.broken) if low < index < high}
        if built := [index for index in self.states if low < index < high and index not in useless]:
            return min(built, key=lambda index: abs(2 * index - low - high))
        left, right = max(pairwise([low, *sorted(useless), high]), key=lambda gap: gap[1] - gap[0])
        return (left + right) // 2 if right - left > 1 else None


@dataclass(frozen=True, eq=False)
class _Place(Generic[Key, Value]):
    """The changes of one key between the two ends."""

    kept: Counter[Value]
    changes: list[Change[Key, Value]]

    def made(self, values: Sequence[Value]) -> set[Change[Key, Value]]:
        """Which of the changes a commit with these values has.

        The number of values decides how many were added or removed, so that a rewording is neither.
        The values themselves decide only which ones those are.
        """
        added = [change for change in self.changes if change.old is None]
        removed = [change for change in self.changes if change.new is None]
        replaced = [c for c in self.changes if c.old is not None and c.new is not None]
        olds = Counter(change.old for change in replaced + removed)
        others: Counter[Value | None] = Counter(values)
        others -= self.kept
        growth = len(values) - self.kept.total() - olds.total()
        fewer = min(max(-growth, 0), len(removed))
        reworded = max((olds - others).total() - fewer, 0)
        return {
            *_best_matches(added, [c.new for c in added], others - olds)[: max(growth, 0)],
            *_best_matches(removed, [c.old for c in removed], others)[::-1][:fewer],
            *_best_matches(replaced, [c.old for c in replaced], others)[::-1][:reworded],
        }


def _places(
    corpus: str, base: State[Key, Value], head: State[Key, Value]
) -> Iterator[_Place[Key, Value]]:
    """The keys that differ. As in a comparison, equal values cancel and the rest pair in order."""
    for key in dict.fromkeys([*base.values, *head.values]):
        before, after = base.values.get(key, ()), head.values.get(key, ())
        if before == after or base.is_unknown(key) or head.is_unknown(key):
            continue
        olds, news = Counter(before), Counter(after)
        pairs = zip_longest((olds - news).elements(), (news - olds).elements())
        yield _Place(olds & news, [Change(corpus, key, old, new) for old, new in pairs])


def _best_matches(
    changes: list[Change[Key, Value]], values: list[Value | None], present: Counter[Value | None]
) -> list[Change[Key, Value]]:
    """The changes: first those whose value is present, then by how like a present one it is."""
    if len(changes) < 2:
        return changes
    unclaimed, likeness = present.copy(), {}
    for change, value in zip(changes, values, strict=True):
        if unclaimed[value] > 0:
            unclaimed[value] -= 1
            likeness[change] = 2.0
    for change, value in zip(changes, values, strict=True):
        if change not in likeness:
            ratios = (SequenceMatcher(None, str(value), str(each)).ratio() for each in +unclaimed)
            likeness[change] = max(ratios, default=0.0)
    return sorted(changes, key=lambda change: -likeness[change])
