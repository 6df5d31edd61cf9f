from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.search.bisect import EndDoesNotBuild, State, bisect


class History:
    """Commits c0, c1... whose states come from a function, with a record of what was asked."""

    def __init__(self, length, state, corpora=("one",), broken=()):
        self.commits = [f"c{index}" for index in range(length)]
        self.state, self.corpora, self.broken = state, corpora, broken
        self.asked = []

    def observe(self, commit, corpora):
        index = int(commit[1:])
        self.asked += [(index, corpus) for corpus in corpora]
        if index in self.broken:
            return None
        states = {corpus: self.state(index, corpus) for corpus in corpora}
        return {name: s if isinstance(s, State) else State(s) for name, s in states.items()}

    def run(self):
        self.result = bisect(self.commits, self.corpora, self.observe)
        return [
            (culprit.commits, [(each.key, each.old, each.new) for each in culprit.changes])
            for culprit in self.result.culprits
        ]


def steps(*timeline):
    """A state function for one key: from each given commit on, it has the given values."""
    return lambda index, _: {"k": next(v for start, v in reversed(timeline) if start <= index)}


def test_two_culprits_are_found_in_one_search_that_runs_only_the_corpus_in_doubt():
    def state(index, corpus):
        if corpus == "early":
            return {"a": ["old"] if index < 5 else []}
        return {"b": ["new"] if corpus == "late" and index >= 27 else [], "c": ["always"]}

    history = History(33, state, ("early", "late", "steady"))
    assert history.run() == [(("c5",), [("a", "old", None)]), (("c27",), [("b", None, "new")])]
    assert history.result.builds == 11
    assert [index for index, corpus in history.asked if corpus == "steady"] == [0, 32]
    assert {index for index, corpus in history.asked if corpus == "early" and index > 16} == {32}
    assert [culprit.parent for culprit in history.result.culprits] == ["c4", "c26"]


def test_equal_ends_cost_two_builds_and_a_change_that_was_undone_is_blamed_on_nobody():
    history = History(20, steps((0, []), (5, ["passing"]), (15, [])))
    assert history.run() == []
    assert history.result.builds == 2


def test_a_range_of_one_commit_has_no_changes():
    assert History(1, steps((0, ["a"]))).run() == []


@pytest.mark.parametrize(
    ("timeline", "expected"),
    [
        ([(0, []), (3, ["a"]), (12, ["b"])], {3: (None, "b")}),
        ([(0, ["a"]), (3, ["b"]), (12, [])], {12: ("a", None)}),
        ([(0, ["a"]), (3, ["b"]), (12, ["c"])], {3: ("a", "c")}),
        ([(0, ["a"]), (3, ["a", "a"]), (12, ["a"] * 3)], {3: (None, "a"), 12: (None, "a")}),
        ([(0, []), (3, ["z"]), (12, ["a", "z"])], {3: (None, "z"), 12: (None, "a")}),
        ([(0, ["a", "z"]), (3, ["z"]), (12, [])], {3: ("a", None), 12: ("z", None)}),
        ([(0, ["a"]), (3, ["b"]), (12, ["b", "c"])], {3: ("a", "b"), 12: (None, "c")}),
        ([(0, ["a"]), (3, ["b"]), (9, ["a"]), (12, ["a", "c"])], {12: (None, "c")}),
        (
            [
                (0, []),
                (3, ["unused y"]),
                (10, ["bad x", "unused y"]),
                (14, ["bad x", "unused 'y'"]),
            ],
            {3: (None, "unused 'y'"), 10: (None, "bad x")},
        ),
    ],
)
def test_rewordings_and_several_findings_at_one_place(timeline, expected):
    blamed = [((f"c{index}",), [("k", *change)]) for index, change in expected.items()]
    assert History(17, steps(*timeline)).run() == blamed


def test_broken_commits_beside_the_culprit_make_the_answer_a_range():
    history = History(17, steps((0, []), (8, ["a"])), broken={7, 8})
    assert history.run() == [(("c7", "c8", "c9"), [("k", None, "a")])]
    assert history.result.skipped == ["c7", "c8"]


def test_a_long_broken_stretch_away_from_the_culprit_is_not_walked():
    history = History(129, steps((0, []), (5, ["a"])), broken=range(40, 100))
    assert history.run() == [(("c5",), [("k", None, "a")])]
    assert history.result.builds <= 10


@pytest.mark.parametrize("end", [0, 4])
def test_an_end_that_does_not_build_is_named(end):
    with pytest.raises(EndDoesNotBuild, match=f"c{end} does not build"):
        History(5, steps((0, [])), broken={end}).run()


@pytest.mark.parametrize("flaky_at", [0, 8, 16])
def test_a_flaky_finding_is_blamed_on_nobody(flaky_at):
    def state(index, _):
        values = {"k": ["a"], "steady": ["b"]} if index >= 3 else {}
        return State(values, flaky={"k"} if index == flaky_at else ())

    history = History(17, state)
    assert history.run() == [(("c3",), [("steady", None, "b")])]
    assert [change.key for change in history.result.undecided] == ["k"]


def crashing(crashes, removed_at):
    def state(index, _):
        if index in crashes:
            return State({"crash": ["KeyError"]}, is_unknown=lambda key: key != "crash")
        return {"k": ["a"] if index < removed_at else []}

    return state


def test_a_crash_in_the_middle_is_not_taken_for_a_removal():
    assert History(17, crashing(range(6, 10), 13)).run() == [(("c13",), [("k", "a", None)])]


def test_a_crash_at_the_head_is_blamed_and_the_findings_that_it_hides_are_not():
    assert History(17, crashing(range(6, 17), 99)).run() == [
        (("c6",), [("crash", None, "KeyError")])
    ]


@st.composite
def histories(draw):
    """Findings that come or go once and may be reworded after they come; and failing commits."""
    length = draw(st.integers(2, 40))
    commit = st.integers(1, length - 1)
    middle = st.sets(st.integers(0, length - 1)).map(lambda found: found - {0, length - 1})
    finding = st.tuples(st.sampled_from("xyz"), st.sampled_from(["in", "out"]), st.integers(0, 2))
    events = draw(st.lists(st.tuples(finding, commit, commit), max_size=12))
    return length, events, draw(middle), draw(middle)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(histories())
def test_it_agrees_with_running_every_commit(seeded):
    length, events, broken, x_crashes = seeded

    def found(index, corpus):
        for number, ((owner, way, line), when, reworded) in enumerate(events):
            if owner == corpus and (index >= when) == (way == "in"):
                yield number, (way, line), chr(65 + number) * 5 + "!" * (index >= reworded > when)

    def state(index, corpus):
        if corpus == "x" and index in x_crashes:
            return State({"crash": ["boom"]}, is_unknown=lambda key: key != "crash")
        values = {}
        for _, key, message in found(index, corpus):
            values.setdefault(key, []).append(message)
        return values

    expected = Counter()
    for corpus in "xyz":
        failing = broken | (x_crashes if corpus == "x" else set())
        good = [index for index in range(length) if index not in failing]
        for low, high in pairwise(good):
            before, after = ({each[0] for each in found(index, corpus)} for index in (low, high))
            commits = tuple(f"c{index}" for index in range(low + 1, high + 1))
            expected.update((commits, corpus, chr(65 + number)) for number in before ^ after)

    history = History(length, state, "xyz", broken)
    history.run()
    assert expected == Counter(
        (culprit.commits, change.corpus, (change.old or change.new)[0])
        for culprit in history.result.culprits
        for change in culprit.changes
    )
    assert len(history.asked) == len(set(history.asked))
    assert history.result.builds == len({index for index, _ in history.asked})
