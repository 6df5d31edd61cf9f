"""`corpora risk`, as a user runs it."""

import os
import re
from pathlib import Path

import pytest

import corpora
from corpora.model import limits
from tests.support.repos import write_files
from tests.support.risk import go_file, python_file
from tests.support.workspaces import run

EVAL = python_file("eval(x)")


def scores(*arguments):
    return {file["path"]: file for file in run("risk", "--json", *arguments).json["files"]}


def test_an_eval_in_python_scores_like_a_process_in_go():
    write_files(".", {"a.py": EVAL, "b.go": go_file('exec.Command("x").Run()')})
    found = scores()
    assert [(file["language"], file["loc"], file["safety"]) for file in found.values()] == [
        ("python", 150, 57.8751),
        ("go", 150, 57.0123),
    ]


@pytest.mark.parametrize("line", ["x = 1  # eval(x)", "x = 'eval(x)'", "model.eval()"])
def test_the_word_alone_is_no_danger(line):
    write_files(".", {"a.py": python_file(line)})
    assert scores()["a.py"]["safety"] == 0


def test_the_listing_ranks_sources_and_leaves_tests_out():
    files = {"calm.py": "x = 1", "wild.py": EVAL, "tested.py": EVAL, "test_tested.py": "eval(x)"}
    write_files(".", files | {"README.md": "hello"})
    out = run("risk", expect=0).out
    assert re.findall(r"\w+\.py", out) == ["wild.py", "tested.py", "calm.py"]
    assert re.search(r"57.9 +100.0 +150 +wild.py", out)
    assert re.search(r"safety +1 +0 +2 +0 +0\nverification +1 +0 +0 +0 +2", out)
    assert "3 source files ranked. Left out: 1 test file and 1 untestable file." in out
    out = run("risk", "--by", "verification", "--top", 2).out
    assert re.findall(r"\w+\.py", out) == ["wild.py", "calm.py"]
    assert "and 1 more" in out


def test_the_page_shows_safety_first_and_the_result_ranks_by_it():
    write_files(".", {"calm.py": "x = 1", "wild.py": "eval(input())", "test_wild.py": "f()"})
    page = run("risk", "--format", "html", expect=0).out
    assert re.findall(r'<section id="(\w+)', page) == ["safety", "verification"]
    assert re.findall(r"<b>(\w+\.py)", page) == ["wild.py", "calm.py"]
    assert [file.path for file in corpora.risk().ranked] == ["wild.py", "calm.py"]


def test_untestable_files_score_0_and_unknown_ones_have_no_score(monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", 100)
    untestable = {"README.md": "x", "Makefile": "x", "__init__.py": "", "a.pyi": "x: int"}
    unknown = {"a.lua": "eval(x)", "big.py": EVAL, "blob.js": b"\0\1\2"}
    write_files(".", untestable | unknown | {"logo.png": b"\0", "test_a.py": "x = ("})
    result = run("risk", "--json", expect=0).json
    assert {(f["path"], f["verification"], f["role"]) for f in result["files"]} == {
        *((name, 0, "untestable") for name in untestable),
        ("test_a.py", 100, "test"),
    }
    assert [(file["path"], file["reason"]) for file in result["notScored"]] == [
        ("a.lua", "unsupported-language"),
        ("big.py", "too-large"),
        ("blob.js", "binary"),
    ]
    out = run("risk").out
    assert "3 files not scored: a.lua (unsupported language)" in out
    assert "as far as they parse: test_a.py" in out


@pytest.mark.parametrize(
    ("arguments", "above"),
    [
        ([57.8751], []),
        ([57.875], ["wild.py"]),
        ([100], []),
        ([57, "--by", "safety"], ["wild.py"]),
        ([57, "--by", "verification"], ["calm.py"]),
        ([0, "--by", "safety"], ["wild.py"]),
    ],
)
def test_the_gate_fails_strictly_above_the_limit(arguments, above):
    write_files(".", {"calm.py": "x = 1", "wild.py": EVAL, "test_wild.py": "eval(x)\n" * 9})
    result = run("risk", "--json", "--fail-above", *arguments, expect=int(bool(above))).json
    assert (result["ok"], result["above"]) == (not above, above)
    assert ("Failed" if above else "Passed") in run("risk", "--fail-above", *arguments).out


@pytest.mark.parametrize("files", [{}, {"a.lua": "x"}, {"README.md": "x"}, {"test_a.py": "x"}])
def test_no_scored_file_is_never_a_pass(files):
    write_files(".", files)
    assert "no source file was scored" in run("risk", "--fail-above", 100, expect=1).out
    run("risk", expect=0)


def test_a_script_with_no_suffix_is_named_as_not_scored():
    write_files(".", {"a.py": "x = 1", "tool": "#!/usr/bin/python3\neval(x)\n", "NOTES": "x"})
    listed = run("risk", "--json", expect=0).json["notScored"]
    assert listed == [{"path": "tool", "language": "python", "reason": "no-suffix"}]


def test_a_file_that_could_not_be_scored_is_no_pass(monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", 100)
    write_files(".", {"calm.py": "x = 1", "big.py": EVAL, "other.lua": "x"})
    assert "the score of big.py is unknown" in run("risk", "--fail-above", 100, expect=1).out
    write_files(".", {"corpora.toml": 'risk.untestable = ["big.py"]'})
    run("risk", "--fail-above", 100, expect=0)


def test_the_gate_annotates_the_dangerous_line(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    write_files(".", {"src/a.py": "x = 1\neval(x)"})
    assert "::error file=src/a.py,line=2," in run("risk", "src", "--fail-above", 50, expect=1).err


def test_ignored_files_and_links_are_not_scored():
    files = {".gitignore": "gen/", "gen/a.py": EVAL, "a.py": EVAL, "link.py": Path("gen/a.py")}
    write_files(".", files)
    assert list(scores()) == ["a.py"]
    assert list(scores("gen")) == ["a.py"]


@pytest.mark.parametrize("marker", [".git/HEAD", "corpora.toml"])
def test_a_score_is_the_same_from_anywhere_in_a_project(marker):
    files = {"src/core/a.py": EVAL, "tests/core/test_a.py": "f()", "src/core2/b.py": "x"}
    write_files(".", files | {marker: ""})
    whole, part = scores()["src/core/a.py"], scores("src/core")
    assert whole["verification"] == 26.6196  # With its sibling, and Mp 1.2.
    assert part == {"a.py": whole | {"path": "a.py", "sibling": "../../tests/core/test_a.py"}}
    assert scores("src/core/a.py") == part


def test_explain_shows_each_hit_and_each_term():
    write_files(".", {"src/a.py": "# Note.\n" + EVAL, "src/b.py": EVAL})
    out = run("risk", "--explain", "src/a.py", expect=0).out
    assert re.search(r"2 +danger: eval +eval\(x\)", out)
    assert "attack    = 1 * (4 + 2) / (150 + 20) * 0.75 = 0.0264706" in out
    assert "threshold = (15 + 3 * 2) * 1 = 21" in out
    assert "Safety 57.9 (moderate)" in out
    for name in ("a.py", "src/a.py"):
        (file,) = scores("src", "--explain", name).values()
        assert file["hits"] == [{"line": 2, "signal": "danger", "rule": "eval", "text": "eval(x)"}]
        assert round(file["terms"]["safety"][-1]["value"], 4) == file["safety"]


def test_explain_says_why_a_file_has_no_working():
    write_files(".", {"a.md": "x", "a.bin": "x"})
    assert "untestable" in run("risk", "--explain", "a.md", expect=0).out
    assert "not scored: a.bin" in run("risk", "--explain", "a.bin", expect=0).out


def test_configuration_needs_no_workspace_and_reaches_other_folders(tmp_path):
    toml = """
        [risk]
        leniency = 1
        [measurers.soft]
        builtin = "risk"
        constants = { leniency = 0 }
    """
    write_files(".", {"corpora.toml": toml, "a.py": EVAL})
    write_files(tmp_path, {"a.py": EVAL})
    assert scores()["a.py"]["safety"] == scores(tmp_path)["a.py"]["safety"] == 60.4327
    assert scores("--measurer", "soft")["a.py"]["safety"] == 50
    write_files(tmp_path, {"pyproject.toml": "[tool.corpora.risk]\nleniency = 0.75"})
    assert scores(tmp_path)["a.py"]["safety"] == 57.8751


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "no folder or file nowhere"),
        (["--explain", "nowhere.py"], "no folder or file nowhere.py"),
        (["--explain", "."], "is a folder"),
        (["--explain", "ignored.py"], ".gitignore excludes it"),
        (["--fail-above", "nan"], "from 0 to 100"),
        (["--fail-above", "101"], "from 0 to 100"),
        (["--jobs", "0"], "1 or more"),
        (["--measurer", "graph"], "gives no scores"),
        (["--json", "--out", "a.json"], "--out takes the HTML page"),
        (["--json", "--format", "html"], "Add --out"),
        (["--out", "manifest.json"], "would overwrite"),
    ],
)
def test_bad_usage_is_explained(arguments, words):
    files = {".gitignore": "ignored.py", "ignored.py": "x", "manifest.json": '{"corpora": []}'}
    write_files(".", files)
    assert words in run("risk", *arguments, expect=2).err


def test_a_bad_setting_is_located():
    write_files(".", {"corpora.toml": "[risk.safety]\nslop = 3\n"})
    assert re.search(r'corpora.toml:2.*"slope"', run("risk", expect=2).err)


def test_names_and_source_lines_stay_text():
    name = os.fsdecode(b"\x1b[31m\xff\n::error::.py")
    write_files(".", {name: "eval(x)  # \x1b[2J"})
    for arguments in ([], ["--explain", name], ["--format", "html"]):
        ran = run("risk", *arguments, "--fail-above", 0, expect=1)
        assert "\x1b" not in ran.text
        assert "\n::" not in ran.text
    assert list(scores()) == [name]


def test_workers_give_the_same_result(monkeypatch):
    monkeypatch.setattr("corpora.workflows.risk._MIN_PARALLEL_BYTES", 0)
    write_files(".", {"a.py": EVAL, "b.go": go_file("panic(1)")})
    assert corpora.risk(jobs=2) == corpora.risk(jobs=1)


def test_the_measurer_feeds_observations(project):
    project.pin("a/b", {"a.py": EVAL})
    project.configure('measurer = "risk"')
    project.run("measure", expect=0)
    (observation,) = project.read("observations.json")["observations"].values()
    counts = observation["status"]["edgesByKind"]
    assert len(counts) == 10
    assert [kind for kind in sorted(counts) if counts[kind]] == [
        "safety/moderate",
        "verification/very-high",
    ]


def test_compare_shows_a_score_that_crosses_a_band_as_one_change(project):
    project.pin("a/b", {"a.py": EVAL, "b.go": go_file("panic(1)")})
    project.configure('[measurers.strict]\nbuiltin = "risk"\nconstants = { leniency = 1.0 }')
    result = project.run("compare", "risk", "strict", "--json", expect=1).json
    assert result["totals"] == {"added": 0, "removed": 0, "changed": 1}
    assert [(s["kind"], s["language"], s["up"]) for s in result["shifts"]] == [
        ("safety", "python", 1)
    ]
