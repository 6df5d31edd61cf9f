"""Several measurers under one guard."""

import json

import pytest

import corpora
from corpora.evidence.suite import Suite
from tests.coverage.steps import audited, failures, marks, settle, stored, table, verdicts
from tests.support.tools import shell

LINT, STYLE = marks("TODO", "L001"), marks("WIDE", "L001")


def configure(project, lint=LINT, style=STYLE, top="", more="", names='["lint", "style"]'):
    tables = table("lint", lint, more) + table("style", style)
    project.configure(f'measurer = {names}\nlanguages = "auto"\n{top}\n{tables}')


@pytest.fixture
def both(project):
    project.pin("a/todo", {"a.py": "# TODO\n# TODO\n"}, locked=False)
    project.pin("b/wide", {"a.py": "# WIDE\n"}, locked=False)
    project.pin("c/clean", {"a.py": "x = 1\n"}, locked=False)
    configure(project)
    return project


def test_one_locked_set_covers_the_kinds_of_both(both):
    kinds = settle(both)["kinds"]
    suppliers = {kind: (each["repo"], each["count"]) for kind, each in kinds.items()}
    assert suppliers == {"lint:L001": ("a/todo", 2), "style:L001": ("b/wide", 1)}
    assert len(both.read("observations.json")["observations"]) == 3
    assert [e.repo for e in Suite(both.root, offline=True).exercising("python", "style:*")] == [
        "b/wide"
    ]
    configure(both, names='["style", "lint"]')
    both.run("measure", "--check", expect=0)
    outcomes = audited(both)
    assert outcomes["one-measurer-silent"] == outcomes["stray-threshold"] == "killed"


@pytest.mark.parametrize("broken", ["lint", "style"])
def test_breaking_either_turns_it_red(both, broken):
    for name, command in (("lint", LINT), ("style", STYLE)):
        both.write(name, command[2])
    configure(both, ["sh", "{root}/lint"], ["sh", "{root}/style"])
    settle(both)
    both.write(broken, "cat a.py > /dev/null")
    assert f"{broken}:L001" in both.run("measure", "--check", expect=1).out
    both.run("measure", expect=0)
    (below, silent) = failures(both)
    assert (below[0], below[1].split(": ")[0]) == ("below-threshold", f"{broken}:L001")
    assert silent[0] == "no-evidence"
    assert f"Every kind of {broken} " in silent[1]


def test_a_failure_names_its_measurer(both):
    configure(both, style=shell("exit 7"))
    assert "style: " in both.run("measure", "a/todo", expect=3).err


def test_other_settings_of_one_make_the_observations_stale(both):
    settle(both)
    configure(both, style=marks("LONG", "L001"))
    assert {code for code, _ in failures(both)} == {"stale-observation"}


def test_each_lists_its_own_kinds_and_shards_merge(both):
    configure(both, more=f"kinds-command = {json.dumps(shell('echo L001; echo L002'))}")
    for n in (1, 2):
        both.run("measure", "--all", "--shard", f"{n}/2", "--out", f"{n}.json", expect=0)
    both.run("merge", "1.json", "2.json", expect=0)
    assert both.read("observations.json")["kinds"] == ["lint:L001", "lint:L002"]
    assert stored(both, "b/wide")["status"]["edgesByKind"] == {
        "lint:L001": 0,
        "lint:L002": 0,
        "style:L001": 1,
    }
    both.run("measure", "--all", "--check", expect=0)


def test_bump_measures_both_commits_with_both(both):
    settle(both)
    both.remotes.commit("b/wide", {"b.py": "# WIDE\n"})
    (moved,) = corpora.bump(["b/wide"]).moved
    assert "style:L001: 1 -> 2 (+1)" in map(str, moved.changes)
    assert stored(both, "a/todo")["measurer"] == "lint+style"


def test_a_measurer_has_no_gap_in_a_language_that_it_is_not_for(project):
    project.pin("a/py", {"a.py": "# TODO\n"})
    project.pin("b/go", {"a.go": "// WIDE\n"}, language="go")
    lint = table("lint", LINT, 'files = ["*.py"]')
    style = table("style", marks("WIDE", "S1", "*"))
    project.configure(f'measurer = ["lint", "style"]\nlanguages = "auto"\n{lint}{style}')
    settle(project)
    assert verdicts(project) == {
        "go/lint:L001": "n/a",
        "go/style:S1": "pass",
        "python/lint:L001": "pass",
        "python/style:S1": "unknown",
    }


def test_a_language_needs_every_measurer_that_is_for_it(project):
    project.pin("a/mixed", {"a.py": "# TODO\n", "a.go": "// WIDE\n"})
    tables = table("lint", LINT) + table("style", marks("WIDE", "S1", "*"))
    groups = 'languages = { go = ["go"], python = ["python"] }'
    project.configure(f'measurer = ["lint", "style"]\n{groups}\n{tables}')
    assert "lint: Read 1 of 2 files" in project.run("measure", expect=0).err
    assert "go: no measured candidate has a file" in project.run("select", expect=1).err


def test_each_has_its_own_threshold_and_presets_bring_their_languages(project):
    project.write("manifest.json", {"corpora": []})
    presets = '[measurers.py]\npreset = "ruff"\n[measurers.go]\npreset = "golangci-lint"\n'
    project.configure(f'measurer = ["py", "go", "style"]\n{presets}{table("style", STYLE)}')
    policy = corpora.load_policy()
    assert policy.languages == {"go": ("go",), "python": ("python",)}
    assert [policy.of_kind(k).threshold for k in ("py:E1", "style:E1")] == ["any", "half-best"]


def test_a_builtin_and_a_command_go_together(project):
    project.pin("a/py", {"a.py": "import os  # TODO\n"})
    project.pin("b/go", {"a.go": 'package a\nimport "os"\n'}, language="go")
    lint = table("lint", LINT, 'files = ["*.py"]')
    project.configure(f'measurer = ["graph", "lint"]\nlanguages = "auto"\n{lint}')
    assert settle(project)["checkedCorpora"] == 2
    assert verdicts(project)["go/graph:imports"] == "pass"


@pytest.mark.parametrize("line", ["diff", "bless --reason x", "compare --new x", "audit relations"])
def test_a_command_for_one_measurer_names_the_flag(both, line):
    assert "--measurer lint or --measurer style" in both.run(*line.split(), "--all", expect=2).err


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"names": '["lint", "lint"]'}, '"lint" is a duplicate'),
        ({"names": '["lint", "styel"]'}, 'Did you mean "style"?'),
        ({"names": "[]"}, "is empty"),
        ({"top": 'kinds = ["L001"]'}, 'Write "lint:L001" or "style:L001"'),
    ],
)
def test_bad_settings_are_refused(both, settings, words):
    configure(both, **settings)
    assert words in both.run("report", expect=2).err
