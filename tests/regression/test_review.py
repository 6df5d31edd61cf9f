"""Rewordings, details, notebook cells, context, filters and saved results, outside the page."""

import json
from dataclasses import replace

import pytest

from corpora.cache import entries
from corpora.comparison import comparing
from corpora.comparison.diffing import SideDiff
from corpora.model.differences import Change
from corpora.model.pins import Failure, Pin
from corpora.reports.differences.filter import narrowed
from corpora.reports.differences.json import write_json
from corpora.reports.differences.markdown import as_markdown
from corpora.reports.differences.page import page
from corpora.reports.differences.text import show
from corpora.syntax import parsing
from tests.regression.shown import printed, reworded
from tests.support.baselines import at, corpus, result_of
from tests.support.repos import REPOSITORY

COMPARE = ("compare", "--old", "./old")
FORMATS = ("text", "markdown", "html", "patch", "json")
TEN_LINES = "".join(f"line_{n}\n" for n in range(1, 11))


def reports(result):
    return printed(show, result), as_markdown(result)


def test_a_rewording_is_one_group_and_buries_nothing():
    other = Change(at(999, message="No type for argument `z`"), at(999, message="Another thing"))
    result = result_of(corpus([*reworded(300), other]), corpus(reworded(2), "acme/two"))
    for text in reports(result):
        assert text.index("Another thing") < text.index("302 changed")
        assert '"argument" becomes "parameter"' in text
        assert text.count("No type for parameter") == 3


def test_what_a_rewording_would_bury_is_quoted(lint):
    lint.project.pin("acme/one", {"long.py": "".join(f"v{n} = 0\n" for n in range(1, 100))})
    changes = [*reworded(80), Change(at(90, message="one"), at(90, message="two"))]
    for build, side in (("old", 0), ("tool", 1)):
        lint.says(*(each[side]._replace(path="long.py") for each in changes), build=build)
    assert "| v90 = 0\n      was: one\n" in lint.run(*COMPARE, expect=1).out


def test_a_change_of_detail_shows_the_lines_that_differ():
    old = at(1, message="Unused")._replace(detail=f"end: 9\nfix: {'x' * 500} safe\nhint: h")
    new = old._replace(detail=f"end: 9\nfix: {'x' * 500} unsafe")
    for text in reports(result_of(corpus([Change(old, new)]))):
        assert (text.count("Unused"), text.count("the detail changed")) == (1, 1)
        assert all(each in text for each in ("x safe", "- hint: h", "x unsafe"))
        assert "end: 9" not in text
    for text in reports(result_of(corpus([Change(old, new._replace(message="Idle"))]))):
        assert all(each in text for each in ("Unused", "Idle", "the detail changed", "- hint: h"))


def test_cells_are_places_with_their_own_source(lint, monkeypatch):
    sources = [["# Title"], ["import os\n", "x = 1"], "raw", "import re\r\ny = 2\n"]
    notebook = json.dumps({"cells": [{"source": each} for each in sources]}, indent=1)
    sha = lint.project.pin("acme/one", {"n.ipynb": notebook, "bad.ipynb": '{"cells": [1]}'})[-40:]
    lint.configure('[corpus."acme/one"]\nremote = "https://git.test/x/{name}.git"')
    places = [("bad.ipynb", 1), ("n.ipynb", 2), ("n.ipynb", 4), ("n.ipynb", 5)]
    changes = [Change(None, at(1, path=path)._replace(cell=cell)) for path, cell in places]
    monkeypatch.setattr(comparing, "diff", lambda *_: SideDiff(changes, [], {}))
    for build in ("old", "tool"):
        lint.says(build=build)
    ran = lint.run(*COMPARE, "--json", "--context", "1", expect=1)
    assert [each["source"] for each in ran.json["changes"]] == [
        None,
        "import os",
        "import re",
        None,
    ]
    assert ran.json["changes"][1]["url"] == f"https://git.test/x/one/blob/{sha}/n.ipynb"
    lint.project.write("saved.json", ran.stdout)
    text = lint.run("merge", "saved.json", expect=1).out
    assert "n.ipynb:cell 2:1:1\n      1 > import os\n      2 | x = 1\n" in text
    assert "n.ipynb:cell 4:1:1\n      1 > import re\n      2 | y = 2\n" in text


@pytest.fixture
def ten(lint):
    """A comparison with three kinds, in a file of ten lines."""
    lint.project.pin("acme/one", {"ten.py": TEN_LINES})
    lint.says(at(10, "W1", "went", path="ten.py"), build="old")
    lint.says(at(1, "E[1]", "first", path="ten.py"), at(5, "E2", "fifth", path="ten.py"))
    return lint


def test_context_is_the_lines_around_each_change(ten):
    text = ten.run(*COMPARE, "--context", "1", expect=1).out
    assert "ten.py:1:1\n      1 > line_1\n      2 | line_2\n" in text
    assert "4 | line_4\n      5 > line_5\n      6 | line_6\n" in text
    assert "       9 | line_9\n      10 > line_10\n" in text
    comment = ten.run(*COMPARE, "--context", "1", "--format", "markdown", expect=1).out
    assert r"`4 \| line_4`<br>`5 > line_5`<br>`6 \| line_6`" in comment
    for number in ("-1", "101"):
        assert "from 0 to 100" in ten.run(*COMPARE, "--context", number, expect=2).err


def test_quoting_verifies_only_the_quoted_files_and_shows_no_altered_one(ten, monkeypatch):
    ten.bless()
    ten.says(at(6, path="ten.py"))
    verified, verify, quote = [], entries.verify, comparing.with_excerpts
    monkeypatch.setattr(entries, "verify", lambda *given: verified.append(1) or verify(*given))
    for command in (COMPARE, ["diff"]):
        assert "line_6" in ten.run(*command, expect=1).out
    assert len(verified) == 2

    def after_tampering(*given):
        (file,) = ten.project.cache.glob("*/ten.py")
        file.chmod(0o644)
        file.write_text(TEN_LINES.replace("line", "fake"))
        return quote(*given)

    monkeypatch.setattr(comparing, "with_excerpts", after_tampering)
    ran = ten.run("diff", expect=1)
    assert "fake_6" not in ran.out
    assert "ten.py has other contents" in ran.err


def test_a_source_that_cannot_be_parsed_in_time_loses_no_change(ten, monkeypatch):
    def too_slow(*_):
        raise TimeoutError("reading it took too long")

    monkeypatch.setattr(parsing, "parse", too_slow)
    ran = ten.run(*COMPARE, expect=1)
    assert "fifth" in ran.out
    assert "without source lines: ten.py: reading it took too long" in ran.err


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json"])
def test_a_filter_narrows_every_format_and_says_so(ten, form):
    text = ten.run(*COMPARE, "--kind", "E[1]", "--kind", "W*", "--format", form, expect=1).out
    assert ('"fifth"' if form == "html" else "fifth") not in text
    assert all(each in text for each in ("first", "went"))
    assert ('"kindFilters"' if form == "json" else "2 of 3 changes") in text


def test_a_filter_keeps_the_verdict_also_when_its_json_is_read_again(ten):
    ran = ten.run(*COMPARE, "--kind", "nothing", "--json", expect=1)
    assert (ran.json["ok"], ran.json["changes"], ran.json["totals"]["added"]) == (False, [], 2)
    ten.project.write("saved.json", ran.stdout)
    text = ten.run("merge", "saved.json", "--kind", "*", expect=1).out
    assert "match nothing, and also *: 0 of 3 changes" in text
    assert "2 added, 1 removed, 0 changed; 3 of them hidden by --kind" in text
    assert "no differences" not in text
    ten.project.write("saved.json", ran.json | {"kindFilters": []})
    assert "hidden changes" in ten.run("merge", "saved.json", expect=2).err


def test_a_filter_hides_no_failure():
    crash = Change(None, at(0, "crashed", "signal 11", path="bad.py"), "crash")
    failure = Failure(Pin("acme/two", "b" * 40), "tool-failed", "it broke", 3)
    whole = result_of(corpus([Change(None, at(1)), crash]), failures=[failure])
    result = narrowed(whole, ["other"])
    for text in (*reports(result), page(result), printed(write_json, result)):
        assert all(each in text for each in ("signal 11", "it broke"))


def test_a_saved_result_is_shown_as_the_run_would_be(ten):
    ten.project.write("saved.json", ten.run(*COMPARE, "--json").stdout)
    ten.project.write("wide.json", ten.run(*COMPARE, "--json", "--context", "4").stdout)
    for form in FORMATS:
        live = ten.run(*COMPARE, "--format", form, expect=1).stdout
        assert ten.run("merge", "saved.json", "--format", form, expect=1).stdout == live
    live = ten.run(*COMPARE, "--context", "2").out
    assert ten.run("merge", "saved.json", "--context", "2").out == live
    assert "not in the cache" in ten.run("merge", "saved.json", "--context=2", "--cache-dir=no").err
    (ten.project.root / "manifest.json").unlink()
    assert ten.run("merge", "wide.json", "--context", "2").out == live
    ran = ten.run("merge", "saved.json", "--context", "2", expect=1)
    assert "ten.py:5:1\n      | line_5\n" in ran.out
    assert "Only the saved source lines" in ran.err


def test_a_saved_result_that_lost_a_corpus_or_a_failure_is_refused(three):
    three.says(build="old")
    three.says()
    three.says(at(1), repo="acme/one")
    three.does("exit 9", "acme/three")
    saved = three.run(*COMPARE, "--json", expect=3).json
    three.project.write("saved.json", saved)
    three.run("merge", "saved.json", "--exit-zero", expect=3)
    assert "Give it alone" in three.run("merge", "saved.json", "saved.json", expect=2).err
    for edit in ({"failures": []}, {"corpora": saved["corpora"][1:], "changes": []}):
        three.project.write("saved.json", saved | edit)
        assert "not 3 corpora" in three.run("merge", "saved.json", expect=2).err


@pytest.mark.parametrize("form", FORMATS)
def test_a_whole_result_of_the_first_release_is_shown(project, form):
    shards = (REPOSITORY / "tests/released/0.1.0/files/shards").glob("changed-diff-*.json")
    saved = next(each for path in shards if (each := json.loads(path.read_bytes()))["changes"])
    del saved["shard"]
    project.write("saved.json", saved)
    ran = project.run("merge", "saved.json", "--format", form, expect=1)
    assert ("no patch" if form == "patch" else saved["changes"][0]["kind"]) in ran.text


def test_every_report_tells_of_the_runs():
    partial = corpus(
        [],
        isolated=["bad.py"],
        reused=["old"],
        read={"old": 4, "new": 3},
        run_changes=[
            Change(None, at(0, "unread", path="skipped.py"), "unread"),
            Change(*(at(0, "exit-code", code, path="") for code in "01"), "exit-code"),
        ],
        exit_codes={"old": 0, "new": 1},
        stderr={"old": [], "new": ["deprecated"]},
        cpu_seconds={"old": [1.0], "new": [2.5]},
        peak_bytes={"old": 77 << 20, "new": 88 << 20},
        warnings=["Read 1 of 4 files"],
    )
    failure = Failure(partial.pin, "tool-failed", "it crashed", 3, files=("bad.py",))
    result = replace(result_of(partial, failures=[failure]), commits={"old": "c" * 40, "new": None})
    expected = ["Partly compared", "bad.py", "Reused 1 result", "4 by the old side, 3 by the new"]
    expected += ["skipped.py", "is now 1", "deprecated", "+150%", "2.50", "88"]
    expected += ["commit cccccccccccc and the new side from the working tree"]
    terminal, comment = reports(result)
    for text in (terminal, comment, page(result)):
        assert [each for each in expected if each not in text] == []
        assert "Not compared" not in text
    assert all("acme/one: Read 1 of 4 files" in text for text in (comment, page(result)))
