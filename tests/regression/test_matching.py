"""Which findings are added, removed, changed and flaky."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.comparison.diffing import diff
from corpora.comparison.matching import match
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import Change, Shift
from corpora.model.results import in_order, normalised
from tests.support.baselines import at, corpus, result_of, side

A, B, C = at(1, message="a"), at(1, message="b"), at(1, message="c")
EXACT = Tolerance()


def changes(old, new, **tolerance):
    found = match(in_order(old), in_order(new), Tolerance(**tolerance)).changes
    return [(each.old, each.new) for each in found]


def valued(*values):
    return [at(1, value=value) for value in values]


def count(language, value):
    return at(0, "calls", language, value, path="", column=0)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([A], [A], []),
        ([A], [A, A], [(None, A)]),
        ([A, A, A], [A], [(A, None), (A, None)]),
        ([A], [B], [(A, B)]),
        ([A, B], [B, C], [(A, C)]),
        ([B], [A, B], [(None, A)]),
        ([A, B], [C], [(A, C), (B, None)]),
        ([at(1)], [at(2)], [(at(1), None), (None, at(2))]),
        ([at(1, column=2)], [at(1)], [(None, at(1)), (at(1, column=2), None)]),
        ([at(1)], [at(1, "K2")], [(at(1), None), (None, at(1, "K2"))]),
        ([at(1)], [at(1, path="b.py")], [(at(1), None), (None, at(1, path="b.py"))]),
        (valued(None), valued(0), [(*valued(None, 0),)]),
        (valued(3), valued(3.0), []),
    ],
)
def test_findings_pair_by_place_and_kind_and_duplicates_count(old, new, expected):
    assert changes(old, new) == expected


def test_equal_messages_pair_before_others():
    old = [at(1, message="b", value=1)]
    new = [at(1, message="a", value=1), at(1, message="b", value=2)]
    assert changes(old, new) == [(old[0], new[1]), (None, new[0])]


def test_one_languages_count_never_becomes_anothers():
    old, new = [count("go", 5), count("java", 7)], [count("java", 8), count("python", 5)]
    assert changes(old, new) == [(old[1], new[0]), (old[0], None), (None, new[1])]
    assert changes(old[:1], new[1:]) == [(old[0], None), (None, new[1])]


@pytest.mark.parametrize(
    ("old", "new", "tolerance", "differs"),
    [
        (1.0, 1.1, {"absolute": 0.1}, False),
        (1.1, 1.0, {"absolute": 0.1}, False),
        (1.0, 1.1000001, {"absolute": 0.1}, True),
        (1.1000001, 1.0, {"absolute": 0.1}, True),
        (1.0, 1.0000001, {}, True),
        (100, 105, {"relative": 0.05}, False),
        (-100, -95, {"relative": 0.05}, False),
        (100, 105.1, {"relative": 0.05}, True),
        (95, 100, {"relative": 0.05}, True),
        (0, 1, {"relative": 1.0}, True),
        (0, 1, {"relative": 0.05, "absolute": 1.0}, False),
        (0, None, {"absolute": 5.0}, True),
        (1e308, -1e308, {"absolute": 5.0}, True),
    ],
)
def test_the_tolerance_holds_its_bound_as_written(old, new, tolerance, differs):
    matched = match(valued(old), valued(new), Tolerance(**tolerance))
    assert (len(matched.changes), matched.tolerated) == ((1, 0) if differs else (0, 1))


def test_the_tolerance_forgives_no_message_and_finds_the_near_partner():
    assert changes([A._replace(value=1)], [B._replace(value=1)], absolute=9.0)
    assert changes(valued(1, 5), valued(5.5), absolute=1.0) == [(*valued(1), None)]
    assert changes(valued(5.5), valued(None, 1, 5), absolute=1.0) == [
        (None, each) for each in valued(None, 1)
    ]


FINDINGS = st.lists(
    st.builds(
        at,
        st.integers(0, 1),
        st.sampled_from(["K1", "K2"]),
        st.sampled_from("ab"),
        st.sampled_from([None, 0, 1, 2.5]),
        st.sampled_from(["", "a.py"]),
    ),
    max_size=12,
)


@given(FINDINGS, FINDINGS)
def test_the_changes_are_exactly_what_each_side_has_alone(old, new):
    found = changes(old, new)
    assert Counter(was for was, _ in found if was) == Counter(old) - Counter(new)
    assert Counter(now for _, now in found if now) == Counter(new) - Counter(old)
    assert all(was[:4] == now[:4] for was, now in found if was and now)


def test_values_have_one_spelling():
    found = normalised(valued(2.5, 3.0, -0.0, 1e300, None))
    assert [repr(each.value) for each in found] == ["None", "0", "2.5", "3", "1e+300"]


def test_what_only_some_runs_give_is_flaky_and_no_difference():
    new = side([A, A, at(2)], [A, at(3)], [A, at(2)])
    assert new.findings == [A]
    assert new.flaky == [[A, at(2)], [at(3)], [at(2)]]
    for old in ([A], [A, at(2)], [A, A, at(3)]):
        assert diff(side(old), new, EXACT).changes == []
        assert diff(new, side(old), EXACT).changes == []


def test_a_flaky_finding_hides_no_steady_difference():
    new = side([A, at(2), at(4)], [at(2), at(4)._replace(message="n")])
    old = side([A, A, at(3), at(4, message="o")])
    lost = [(A, None), (None, at(2)), (at(3), None), (at(4, message="o"), None)]
    assert diff(old, new, EXACT).changes == [Change(*each) for each in lost]
    reworded = side([B, at(2)], [B])
    assert diff(side([A]), reworded, EXACT).changes == [Change(A, B)]


def test_a_value_that_wavers_within_the_tolerance_is_not_flaky():
    runs = [valued(1), valued(1.2)]
    assert side(*runs, tolerance=Tolerance(absolute=0.5)).flaky == [[], []]
    assert side(*runs).flaky == runs


def test_shifts_are_summed_by_kind_and_language():
    def moved(path, old, new):
        return Change(at(1, value=old, path=path), at(1, value=new, path=path))

    result = result_of(
        corpus([moved("a.py", 1, 1.1), moved("b.py", 5, 2), moved("c.go", 0, 2)]),
        corpus(
            [
                moved("a.py", 0.1, 0.3),
                moved("README", 1, 2),
                moved("d.py", None, 2),
                Change(None, at(1, value=9)),
                Change(A._replace(value=1), B._replace(value=1)),
                Change(count("java", 10), count("java", 7)),
            ],
            "acme/two",
        ),
    )
    assert result.shifts == [
        Shift("K1", "go", 1, 0, 2, 2),
        Shift("K1", "other", 1, 0, 1, 1),
        Shift("K1", "python", 2, 1, -2.7, -3),
        Shift("calls", "java", 0, 1, -3, -3),
    ]
