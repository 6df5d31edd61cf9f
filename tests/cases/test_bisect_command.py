"""`corpora bisect`, on real histories of a small tool."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import corpora
from tests.support.repos import git
from tests.support.revisions import ToolProject

TODO = {"TODO": "T1 to do"}
X = {"x =": "T2 short"}
Y = {"y =": "T3 other"}


def bisect(tool, *arguments, expect=1):
    return tool.run("bisect", "--base", tool.base, "--json", *arguments, expect=expect).json


def blamed(result):
    return [
        (each["commit"], [(c["status"], c["kind"], c["path"]) for c in each["changes"]])
        for each in result["culprits"]
    ]


def filler(tool, rules, times):
    return [
        tool.commit(rules, more=f"# {git(tool.root, 'rev-parse', 'HEAD')}") for _ in range(times)
    ]


def test_every_change_is_blamed_in_one_search_that_resumes_for_free(tool):
    tool.project.pin("acme/still", {"a.py": "pass\n"})
    filler(tool, TODO, 5)
    added = tool.commit(TODO | X, "Add T2")
    filler(tool, TODO | X, 4)
    filler(tool, TODO | X, 1)
    removed = tool.commit(X, "Drop T1")
    filler(tool, X, 4)
    result = bisect(tool)
    assert blamed(result) == [
        (added, [("added", "T2", "b.py")]),
        (removed, [("removed", "T1", "a.py"), ("removed", "T1", "d.py")]),
    ]
    assert [each["subject"] for each in result["culprits"]] == ["Add T2", "Drop T1"]
    assert result["culprits"][1]["totals"] == {"added": 0, "removed": 2, "changed": 0}
    assert result["builds"] == tool.count("builds") <= 9
    # The corpus that does not differ runs at the ends only, and each culprit four times more.
    assert tool.count("runs") <= result["builds"] + 2 + 8 + 1
    assert bisect(tool, "--head", "main")["culprits"] == result["culprits"]
    tool.count("runs")
    assert bisect(tool, "--head", "main")["culprits"] == result["culprits"]
    assert (tool.count("builds"), tool.count("runs")) == (0, 0)
    assert blamed(bisect(tool, "--head", "main", "--kind", "T2")) == blamed(result)[:1]
    assert tool.count("builds") == 0


def test_a_commit_that_does_not_build_makes_a_range(tool):
    filler(tool, TODO, 1)
    broken = tool.commit(TODO | X, more="# BROKEN")
    mended = tool.commit(TODO | X)
    filler(tool, TODO | X, 1)
    result = bisect(tool)
    assert (result["culprits"][0]["range"], result["skipped"]) == ([broken, mended], [broken])
    assert f"from {broken[:12]} on" in tool.run("bisect", "--base", tool.base).out


def test_a_crash_an_unread_file_and_uncommitted_changes_are_blamed(tool):
    tool.project.pin("acme/two", {"a.py": "BOOM\n"})
    crash = tool.commit(TODO | {"BOOM": "crash"})
    source = (tool.root / "tool.py").read_text("utf-8")
    tool.project.write("tool.py", source.replace('"*.py"', '"[abd].py"'))
    skips = tool.commit(None)
    tool.project.write(
        "tool.py", source.replace('"*.py"', '"[abd].py"') + "print('b.py:1: T9 new')"
    )
    assert blamed(bisect(tool, expect=3)) == [
        (crash, [("added", "crashed", "")]),
        (skips, [("added", "unread", "c.py")]),
        (None, [("added", "T9", "b.py")]),
    ]


@pytest.mark.parametrize("flags", [[], ["--repeat", "2"]])
def test_a_flaky_finding_is_blamed_on_nobody(tool, flags):
    flaky = "import os; print('c.py:1: F1', os.urandom(16).hex())"
    tool.base = tool.commit(TODO, more=flaky)
    guilty = tool.commit(TODO | X, more=flaky)
    result = bisect(tool, "--head", "main", *flags)
    assert blamed(result) == [(guilty, [("added", "T2", "b.py")])]
    assert [each["kind"] for each in result["undecided"]] == ([] if flags else ["F1"])


@pytest.mark.parametrize("arguments", [[], ["{file}"]])
def test_a_kind_does_not_hide_a_crash(tool, arguments):
    tool.configure(arguments=arguments)
    tool.commit(TODO, more="assert sys.argv[1:] not in ([], ['a.py'])")
    (culprit,) = bisect(tool, "--kind", "T1", expect=3)["culprits"]
    assert culprit["changes"][0]["kind"] == "crashed"


ON_A = "if sys.argv[1:] in ([], ['a.py']): {}".format


@pytest.mark.parametrize("arguments", [[], ["{file}"]])
@pytest.mark.parametrize(("last", "kind"), [("pass", "F1"), ("1 / 0", "crashed")])
def test_a_crash_that_was_mended_is_not_blamed(tool, arguments, last, kind):
    tool.configure(arguments=arguments)
    good = ON_A("print('a.py:1: F1 found')")
    tool.base = tool.commit({}, more=good)
    tool.commit({}, more=ON_A("import forgotten"))
    tool.commit({}, more=f"{good} # mended")
    guilty = tool.commit({}, more=ON_A(last))
    (culprit,) = bisect(tool, "--head", "main", expect=3 if kind == "crashed" else 1)["culprits"]
    assert (culprit["commit"], [c["kind"] for c in culprit["changes"]]) == (guilty, [kind])


def test_a_value_within_the_tolerance_has_not_changed(tool):
    tool.configure("tolerance = 1\npattern = '(?P<path>\\S+) (?P<kind>\\w+) (?P<value>.+)'")
    wavering = "import random; print('a.py score', {} + random.random() / 2)".format
    tool.base, _, guilty = (tool.commit({}, more=wavering(value)) for value in (10, 10.1, 50))
    assert blamed(bisect(tool)) == [(guilty, [("changed", "score", "a.py")])]


def test_nothing_read_is_no_pass_and_warnings_are_shown(project):
    tool = ToolProject(project, {"a.txt": "TODO\n"})
    tool.configure('[corpus."acme/one"]\nargs = ["unused"]')
    filler(tool, TODO, 1)
    for form in ("text", "markdown", "html", "json"):
        out = tool.run("bisect", "--base", tool.base, "--format", form, expect=3).out
        assert "were not used" in out
        assert "no differences" not in out


def test_no_difference_and_ends_that_cannot_be_compared(tool, monkeypatch):
    filler(tool, TODO, 2)
    result = bisect(tool, expect=0)
    assert (result["culprits"], result["builds"]) == ([], 2)
    tool.base = tool.commit({"TODO": "crash"})
    tool.commit({"TODO": "crash"}, more="# again")
    assert bisect(tool, expect=3)["failures"][0]["code"] == "tool-failed"
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert "::error " in tool.run("bisect", "--base", tool.base, expect=3).err
    tool.commit(TODO, more="# BROKEN")
    assert "does not build" in tool.run("bisect", "--base", tool.base, expect=3).err
    ran = tool.run("bisect", "--base", "main", "--head", "main~2", expect=2)
    assert "is no ancestor" in ran.err


def test_each_commit_gets_its_cases_in_every_format(tool):
    subject = "<b>@all</b> \x1b[31m ##[error] `x`"
    tool.commit(TODO | X, subject)
    tool.commit(TODO | X | {"y =": "crash"}, "Crash")
    tool.commit(TODO | X, "Mend")
    tool.commit(TODO | X | Y, "Add T3")
    result = bisect(tool, "--reduce", "--out", "cases")
    cases = [
        [(c["kind"], c["files"], c["folder"]) for c in each["cases"]] for each in result["culprits"]
    ]
    assert cases == [
        [("T2", {"b.py": "x = 1\n"}, "cases/1-T2")],
        [("T3", {"c.py": "y = 2\n"}, "cases/2-T3")],
    ]
    for form in ("text", "markdown", "html"):
        out = tool.run("bisect", "--base", tool.base, "--reduce", "--format", form, expect=1).out
        assert "y = 2" in out
        assert "Add T3" in out
        assert not any(raw in out for raw in ("\x1b", "##["))
    assert "<b>" not in out


@pytest.mark.parametrize("number", [1, 30])
def test_a_crash_on_every_file_gets_its_case(project, number):
    tool = ToolProject(project, {f"m{n}.py": "x = 1\nBOOM\n" for n in range(number)})
    tool.commit({"BOOM": "crash"})
    (case,) = bisect(tool, "--reduce", expect=3)["culprits"][0]["cases"]
    assert (case["kind"], [*case["files"].values()]) == ("crashed", ["BOOM\n"])


STEPS = st.lists(
    st.sampled_from(["same", "add", "drop", "reword", "broken", "merge"]), min_size=2, max_size=6
)
WORDS = [f"w{number}" for number in range(8)]


@settings(max_examples=6)
@given(steps=STEPS)
def test_it_agrees_with_running_every_commit(project, tmp_path_factory, steps):
    """Every change lasts. A merge brings its change in on a second parent."""
    project.root = tmp_path_factory.mktemp("history") / "project"
    project.root.mkdir()
    tool = ToolProject(
        project, {"a.py": "".join(f"old{w} {w}\n" for w in WORDS).replace("oldw", "o")}
    )
    rules = {f"o{number}": f"K{number} old" for number in range(8)}
    tool.base = tool.commit(rules)
    for number, step in enumerate([*steps, "same"]):
        if step in ("add", "broken", "merge"):
            rules[f"w{number}"] = f"N{number} new"
        elif step == "drop":
            del rules[f"o{number}"]
        elif step == "reword":
            rules[f"o{number}"] = f"K{number} reworded"
        if step == "merge":
            git(tool.root, "checkout", "-qb", f"side{number}")
        tool.commit(rules, more="# BROKEN" if step == "broken" else f"# {number}")
        if step == "merge":
            git(tool.root, "checkout", "-q", "main")
            git(tool.root, "merge", "-q", "--no-ff", "-m", "Merge", f"side{number}")
    found = corpora.bisect(base=tool.base, head="main", root=tool.root)
    expected, last = {}, tool.base
    for commit in git(tool.root, "rev-list", "--topo-order", "--reverse", f"{tool.base}..").split():
        try:
            changes = corpora.compare(base=last, head=commit, root=tool.root).corpora[0].changes
        except corpora.BuildError:
            continue
        expected[commit], last = changes, commit
    assert {each.commit: each.changes for each in found.culprits} == {
        c: own for c, own in expected.items() if own
    }
