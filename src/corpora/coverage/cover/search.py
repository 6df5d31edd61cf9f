"""Branch and bound for the best cover, within a number of steps.

It settles small problems without loading a solver, and dense ones, whose covers have few members
and whose linear relaxation says little, far sooner than a solver does.
"""

from collections.abc import Sequence

from corpora.coverage.cover.problem import CoverAnswer, CoverProblem, Offer, bits, suppliers


class _Search:
    """The search's state. A set of offers is a bit mask of positions in `problem.offers`."""

    def __init__(self, problem: CoverProblem, start: Sequence[Offer], steps: int) -> None:
        self.problem, self.steps = problem, steps
        self.best, self.rank = start, problem.rank(start)
        offered_by = suppliers(problem.offers, problem.required)
        rarest_first = sorted(offered_by.items(), key=lambda each: each[1].bit_count())
        self.needs = [(1 << need, offers) for need, offers in rarest_first]
        self.most_met = max(offer.meets.bit_count() for offer in problem.offers)
        # No offer meets two of these needs (languages, as a rule), so each takes a member.
        self.disjoint = taken = 0
        for need, offers in self.needs:
            if not offers & taken:
                self.disjoint, taken = self.disjoint | need, taken | offers

    def extend(self, chosen: list[Offer], size: int, missing: int, free: int) -> None:
        """Try every way to meet what is `missing` with `free` offers, in a set of `size`."""
        self.steps -= 1
        room = size - len(chosen)
        too_many = missing.bit_count() > room * self.most_met
        if too_many or (missing & self.disjoint).bit_count() > room:
            return
        if room == 1:
            self._finish(chosen, missing, free)
            return
        offers = self.problem.offers
        others = sum(each.files for each in chosen) + (room - 1) * offers[0].files
        rarest = next(offered_by for need, offered_by in self.needs if need & missing)
        for position in bits(rarest & free):
            offer = offers[position]
            if self.steps < 0 or (size, others + offer.files) > self.rank[1:3]:
                return
            free ^= 1 << position
            self.extend([*chosen, offer], size, missing & ~offer.meets, free)

    def _finish(self, chosen: list[Offer], missing: int, free: int) -> None:
        for need, offered_by in self.needs:
            if need & missing and not (free := free & offered_by):
                return
        found = [*chosen, self.problem.offers[next(bits(free))]]
        if (rank := self.problem.rank(found)) < self.rank:
            self.best, self.rank = found, rank


def search(problem: CoverProblem, start: Sequence[Offer], steps: int) -> CoverAnswer:
    """Find the best cover of a reduced problem, size by size. `start` is any cover."""
    state = _Search(problem, start, steps)
    size = 0
    while size < len(state.best) and state.steps >= 0:
        size += 1
        state.extend([], size, problem.required, (1 << len(problem.offers)) - 1)
    return CoverAnswer(state.best, proven=state.steps >= 0)
