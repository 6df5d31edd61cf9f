"""Solve a set cover problem as a 0/1 program with HiGHS, one objective after another.

The solver works in floating point, so each set that it gives is checked and ranked in integers.
"""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import highspy

from corpora.coverage.cover.problem import CoverAnswer, CoverProblem, Offer, bits, suppliers

_ANY = highspy.kHighsInf
_OPTIONS: dict[str, str | float] = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    "mip_abs_gap": 0.0,
    # The problem comes reduced and with a start. On such covers these cost more than they save.
    "presolve": "off",
    "mip_allow_cut_separation_at_nodes": False,
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pscost_minreliable": 0,
}

Terms = Mapping[int, int]
"""Coefficients, by column."""


class _UnprovenError(Exception):
    """The time is up, or the solver's answer did not hold in integers."""


class _Program:
    """The model: a column for each offer in name order, then one for each optional need."""

    def __init__(self, problem: CoverProblem, start: Sequence[Offer], seconds: float) -> None:
        self.problem, self.best = problem, start
        self.deadline = time.monotonic() + seconds
        self.offers = sorted(problem.offers, key=lambda offer: offer.number)
        self.optional = Counter(suppliers(self.offers, problem.wanted).values())
        self.width = len(self.offers) + len(self.optional)
        self.highs = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in _OPTIONS.items():
            self.highs.setOptionValue(name, value)
        self.highs.HandleUserInterrupt = True
        for column in range(self.width):
            self.highs.addVar(0, 1)
            self.highs.changeColIntegrality(column, highspy.HighsVarType.kInteger)
        for offered_by in suppliers(self.offers, problem.required).values():
            self.bound(_ones(bits(offered_by)), 1, _ANY)
        for missed, offered_by in enumerate(self.optional, len(self.offers)):
            self.bound(_ones([*bits(offered_by), missed]), 1, _ANY)
        if problem.most is not None:
            self.bound(_ones(range(len(self.offers))), 0, problem.most)

    def bound(self, terms: Terms, low: float, high: float) -> None:
        self.highs.addRow(low, high, len(terms), list(terms), list(terms.values()))

    def columns(self) -> list[int]:
        """List the columns that are 1 in the best set so far."""
        numbers = {offer.number for offer in self.best}
        own = [column for column, offer in enumerate(self.offers) if offer.number in numbers]
        chosen = sum(1 << column for column in own)
        optional = enumerate(self.optional, len(self.offers))
        return own + [column for column, offered_by in optional if not offered_by & chosen]

    def _run(self) -> None:
        """Run the solver on another thread, so that this one can still receive Ctrl-C."""
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(self.highs.run).result()
            except BaseException:
                self.highs.cancelSolve()  # type: ignore[no-untyped-call]
                raise

    def solve(self) -> list[Offer] | None:
        """Return an optimal set, or None if infeasible. Update `best` if it is better."""
        seconds = self.deadline - time.monotonic()
        if seconds <= 0:
            raise _UnprovenError
        self.highs.setOptionValue("time_limit", seconds)
        self._run()
        status = self.highs.getModelStatus()
        if status == highspy.HighsModelStatus.kInfeasible:
            return None
        values = self.highs.getSolution().col_value
        found = [offer for offer, value in zip(self.offers, values, strict=False) if value > 0.5]
        if not self.problem.allows(found):
            raise _UnprovenError
        self.best = min(self.best, found, key=self.problem.rank)
        if status != highspy.HighsModelStatus.kOptimal:
            raise _UnprovenError
        return found

    def minimise(self, terms: Terms) -> None:
        """Minimise an objective, and constrain later solutions to that minimum."""
        costs = [float(terms.get(column, 0)) for column in range(self.width)]
        self.highs.changeColsCost(self.width, list(range(self.width)), costs)
        start, ones = highspy.HighsSolution(), set(self.columns())
        start.col_value = [float(column in ones) for column in range(self.width)]
        self.highs.setSolution(start)
        if self.solve() is None:
            raise _UnprovenError
        self.bound(terms, -_ANY, sum(costs[column] for column in self.columns()) + 0.5)

    def has_tie(self, terms: Terms, low: float, high: float) -> bool:
        """Tell whether a set within these bounds ties with the best, names aside."""
        self.bound(terms, low, high)
        found = self.solve()
        self.highs.deleteRows(1, [self.highs.getNumRow() - 1])
        return found is not None

    def break_ties(self) -> None:
        """Break ties by name: fix each member once no earlier offer can replace it."""
        size, files = len(self.best), sum(offer.files for offer in self.best)
        self.highs.setOptionValue("objective_bound", files + 0.5)
        if not self.has_tie(_ones(self.columns()[:size]), 0, size - 1):
            return
        undecided = 0
        for index in range(size):
            while (member := self.columns()[index]) > undecided:
                if not self.has_tie(_ones(range(undecided, member)), 1, _ANY):
                    break
                if self.columns()[index] == member:
                    raise _UnprovenError
            for column in range(undecided, member + 1):
                self.highs.changeColBounds(column, column == member, column == member)
            undecided = member + 1


def _ones(columns: Iterable[int]) -> Terms:
    return dict.fromkeys(columns, 1)


def optimise(problem: CoverProblem, start: Sequence[Offer], seconds: float) -> CoverAnswer:
    """Return the best set that is found in the time. `start` is any allowed set."""
    program = _Program(problem, start, seconds)
    offers = program.offers
    try:
        if program.optional:
            program.minimise(dict(enumerate(program.optional.values(), len(offers))))
        program.minimise(_ones(range(len(offers))))
        program.minimise({column: offer.files for column, offer in enumerate(offers)})
        program.break_ties()
    except _UnprovenError:
        return CoverAnswer(program.best, proven=False)
    return CoverAnswer(program.best, proven=True)
