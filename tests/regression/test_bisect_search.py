from collections import Counter
from itertools import count, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.comparison.diffing import diff
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.measurements import Crash, Finding
from corpora.model.results import RunRecord, SideResult
from corpora.search.bisect import Bisection
from corpora.search.trials import Ends


def result(messages, flaky=()):
    """From the messages at each path."""
    findings = sorted(Finding(path, 1, 1, "K", m) for path in messages for m in messages[path])
    return SideResult(findings, [[Finding(path, 1, 1, "K", "?")] for path in flaky])


def told(change):
    return change.finding.path, *(each and each.message for each in change[:2])


class Line:
    """A history with no merges."""

    def __init__(self, commits):
        self.line = list(commits)
        self.positions = {commit: index for index, commit in enumerate(commits)}

    def branches(self, line):
        return []


def searched(search, ends, tolerance=None):
    """The blames, from each corpus's results at the base and the head."""
    for name, (base, head) in ends.items():
        if changes := diff(base, head, tolerance or Tolerance()).every:
            search.trials.follow(name, Ends(base, head, changes, tolerance or Tolerance()))
    search.search()
    return search.blames()


class History:
    """Commits c0, c1... whose results come from a function, with a record of what was asked."""

    def __init__(self, length, state, corpora=("one",), broken=()):
        self.state, self.corpora, self.broken = state, corpora, broken
        self.graph = Line([f"c{index}" for index in range(length)])
        self.search = Bisection(self.graph, self.results_at)
        self.asked, self.runs = [], []

    @property
    def builds(self):
        return len({index for index, _ in self.asked})

    def results_at(self, commit, corpora, turn=0):
        index = int(commit[1:])
        self.asked += [(index, corpus) for corpus in corpora]
        self.runs += [(index, corpus, corpora[corpus] is None, turn) for corpus in corpora]
        if index in self.broken:
            return None
        states = {corpus: self.state(index, corpus) for corpus in corpora}
        return {name: result(s) if isinstance(s, dict) else s for name, s in states.items()}

    def run(self):
        whole = dict.fromkeys(self.corpora)
        base, head = (self.results_at(self.graph.line[n], whole) for n in (0, -1))
        self.blamed = searched(self.search, {name: (base[name], head[name]) for name in whole})
        return [
            (each.commits, [told(c) for own in each.differences.values() for c in own.changes])
            for each in self.blamed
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
    assert history.builds == 11
    assert [index for index, corpus in history.asked if corpus == "steady"] == [0, 32]
    assert {index for index, corpus in history.asked if corpus == "early" and index > 16} == {32}
    assert [culprit.parent for culprit in history.blamed] == ["c4", "c26"]


def test_equal_ends_cost_two_builds_and_a_change_that_was_undone_is_blamed_on_nobody():
    history = History(20, steps((0, []), (5, ["passing"]), (15, [])))
    assert history.run() == []
    assert history.builds == 2


def test_a_range_of_one_commit_has_no_changes():
    assert History(1, steps((0, ["a"]))).run() == []


@pytest.mark.parametrize(
    ("timeline", "expected"),
    [
        ([(0, []), (3, ["a"]), (12, ["b"])], {3: (None, "a"), 12: ("a", "b")}),
        ([(0, ["a"]), (3, ["b"]), (12, [])], {3: ("a", "b"), 12: ("b", None)}),
        ([(0, ["a"]), (3, ["b"]), (12, ["c"])], {3: ("a", "b"), 12: ("b", "c")}),
        ([(0, ["a"]), (3, ["a", "a"]), (12, ["a"] * 3)], {3: (None, "a"), 12: (None, "a")}),
        ([(0, []), (3, ["z"]), (12, ["a", "z"])], {3: (None, "z"), 12: (None, "a")}),
        ([(0, ["a", "z"]), (3, ["z"]), (12, [])], {3: ("a", None), 12: ("z", None)}),
        ([(0, ["a"]), (3, ["b"]), (12, ["b", "c"])], {3: ("a", "b"), 12: (None, "c")}),
    ],
)
def test_rewordings_and_several_findings_at_one_place(timeline, expected):
    blamed = [((f"c{index}",), [("k", *change)]) for index, change in expected.items()]
    assert History(17, steps(*timeline)).run() == blamed


def test_a_finding_that_every_commit_rewords_costs_one_build_for_each():
    history = History(300, lambda index, _: {"k": [f"m{index}"]})
    assert history.run() == [((f"c{n}",), [("k", f"m{n - 1}", f"m{n}")]) for n in range(1, 300)]
    assert (history.builds, len(history.runs)) == (300, 3 * 300)


def test_a_message_that_differs_in_every_run_is_not_followed_through_every_commit():
    numbers = count()
    history = History(300, lambda index, _: {"k": [f"m{next(numbers)}"]})
    assert (history.run(), history.builds, len(history.search.undecided()["one"])) == ([], 3, 1)


def test_broken_commits_beside_the_culprit_make_the_answer_a_range():
    history = History(17, steps((0, []), (8, ["a"])), broken={7, 8})
    assert history.run() == [(("c7", "c8", "c9"), [("k", None, "a")])]
    assert history.search.trials.unbuilt == {"c7", "c8"}


def test_a_long_broken_stretch_away_from_the_culprit_is_not_walked():
    history = History(129, steps((0, []), (5, ["a"])), broken=range(40, 100))
    assert history.run() == [(("c5",), [("k", None, "a")])]
    assert history.builds <= 10


def test_a_flaky_finding_is_blamed_on_nobody():
    def state(index, _):
        values = {"k": ["a"], "steady": ["b"]} if index >= 3 else {}
        return result(values, flaky={"k"} if index == 8 else ())

    history = History(17, state)
    assert history.run() == [(("c3",), [("steady", None, "b")])]
    assert [change.finding.path for change in history.search.undecided()["one"]] == ["k"]


def crashing(crashes, removed_at):
    def state(index, _):
        if index in crashes:
            return SideResult(failure=Crash("crashed", "KeyError"))
        return {"k": ["a"] if index < removed_at else []}

    return state


def test_a_crash_in_the_middle_is_not_taken_for_a_removal():
    assert History(17, crashing(range(6, 10), 13)).run() == [(("c13",), [("k", "a", None)])]


def test_a_crash_at_the_head_is_blamed_and_the_findings_that_it_hides_are_not():
    assert History(17, crashing(range(6, 17), 99)).run() == [(("c6",), [("", None, "KeyError")])]


@st.composite
def histories(draw):
    """Findings that come or go once, and commits that fail."""
    length = draw(st.integers(2, 40))
    commit = st.integers(1, length - 1)
    middle = st.sets(st.integers(0, length - 1)).map(lambda found: found - {0, length - 1})
    finding = st.tuples(st.sampled_from("xyz"), st.sampled_from(["in", "out"]), st.integers(0, 2))
    events = draw(st.lists(st.tuples(finding, commit), max_size=12))
    return length, events, draw(middle), draw(middle)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(histories())
def test_it_agrees_with_running_every_commit(seeded):
    length, events, broken, x_crashes = seeded

    def found(index, corpus):
        for number, ((owner, way, line), when) in enumerate(events):
            if owner == corpus and (index >= when) == (way == "in"):
                yield number, f"{way}{line}", chr(65 + number)

    def state(index, corpus):
        if corpus == "x" and index in x_crashes:
            return SideResult(failure=Crash("crashed", "boom"))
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
        (each.commits, corpus, change.finding.message)
        for each in history.blamed
        for corpus, own in each.differences.items()
        for change in own.changes
    )
    assert len(history.runs) == len(set(history.runs))


def test_a_slow_drift_is_blamed_where_it_leaves_the_tolerance():
    def results_at(commit, corpora, turn=0):
        return {"one": SideResult([Finding("k", 1, 1, "K", "", 10 + 0.6 * int(commit))])}

    ends = {"one": [results_at(commit, ())["one"] for commit in "03"]}
    blames = searched(Bisection(Line("0123"), results_at), ends, Tolerance(absolute=1))
    assert [each.commits for each in blames] == [("2",)]


def test_a_part_that_misleads_between_the_ends_is_given_up_for_the_whole():
    def results_at(commit, files, turn=0):
        since = 6 if files["one"] is None else 2
        return {"one": result({"k": ["a"] if int(commit) >= since else []})}

    ends = {"one": [results_at(commit, {"one": None})["one"] for commit in "08"]}
    blames = searched(Bisection(Line("012345678"), results_at), ends)
    assert [each.commits for each in blames] == [("6",)]


def test_a_file_that_crashes_on_the_whole_corpus_confirms_nothing():
    def results_at(commit, files, turn=0):
        if commit == "2" and files["one"] is None:
            return {"one": SideResult(crashes=[Crash("crashed", "KeyError", files=("k",))])}
        return {"one": result({"k": ["a"] if int(commit) >= 2 else []})}

    ends = {"one": [results_at(commit, {"one": None})["one"] for commit in "04"]}
    blames = searched(Bisection(Line("01234"), results_at), ends)
    assert [each.commits for each in blames] == [("2", "3")]


def test_a_commit_of_which_the_reads_are_unknown_does_not_lose_an_unread_file():
    def state(index, _):
        read = ["a", "b"] if index < 6 else ["a"]
        record = RunRecord() if index == 4 else RunRecord(read, opened=frozenset(read))
        return SideResult(records=[record])

    assert [commits for commits, _ in History(9, state).run()] == [("c6",)]
