"""A flaky finding excuses as many steady copies of itself as one run gave, and no more."""

import pytest

from corpora.comparison.diffing import diff
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import Change
from tests.support.baselines import at, side

EXACT = Tolerance()
FINDING = at(1)


@pytest.mark.parametrize(
    ("copies_by_run", "unexplained"), [((1, 1, 0), 1), ((1, 1, 1, 0), 1), ((2, 1, 0), 0)]
)
def test_copies_from_different_runs_do_not_add_up(copies_by_run, unexplained):
    twice = side([FINDING] * 2)
    flaky = side(*[[FINDING] * copies for copies in copies_by_run])
    assert diff(twice, flaky, EXACT).changes == [Change(FINDING, None)] * unexplained
    assert diff(flaky, twice, EXACT).changes == [Change(None, FINDING)] * unexplained
