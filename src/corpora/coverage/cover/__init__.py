"""Solve set cover exactly, within a budget of work."""

from collections.abc import Sequence
from typing import NamedTuple

from corpora.coverage.cover.problem import CoverAnswer, CoverProblem, Offer, met_by
from corpora.coverage.cover.reduction import greedy, reduced, undominated
from corpora.coverage.cover.search import search


class Budget(NamedTuple):
    """The limit on work: steps of branch and bound, and then seconds of the solver."""

    steps: int
    seconds: float


def _optimise(problem: CoverProblem, start: Sequence[Offer], budget: Budget) -> CoverAnswer:
    from corpora.coverage.cover.solver import optimise  # HiGHS is slow to import.

    return optimise(problem, start, budget.seconds)


def min_cover(offers: Sequence[Offer], required: int, budget: Budget) -> CoverAnswer:
    """Find the best set that meets every need. Each need must have an offer."""
    forced, rest = reduced(offers, required)
    if not rest.required:
        return CoverAnswer(forced, proven=True)
    answer = search(rest, greedy(rest.offers, rest.required), budget.steps)
    if not answer.proven and budget.seconds:
        answer = _optimise(rest, answer.chosen, budget)
    return CoverAnswer([*forced, *answer.chosen], answer.proven)


def max_coverage(problem: CoverProblem, core: Sequence[Offer], budget: Budget) -> CoverAnswer:
    """Meet the most needs with `problem.most` offers. `core` covers the required needs."""
    assert problem.most is not None
    by_number = {offer.number: offer for offer in problem.offers}
    start = [by_number[offer.number] for offer in core]
    if not problem.wanted or not problem.most:
        return CoverAnswer(start, proven=True)
    offers = undominated(problem.offers, problem.required | problem.wanted)
    start += greedy(offers, problem.wanted & ~met_by(start), problem.most - len(start))
    numbers = {offer.number for offer in offers}
    offers += [offer for offer in start if offer.number not in numbers]
    return _optimise(problem._replace(offers=offers), start, budget)
