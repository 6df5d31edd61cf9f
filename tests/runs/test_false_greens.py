"""Ordinary actions that must not end green, or not in silence."""

import json
import os

import pytest

from tests.support.scanner import FILES, WHOLE, Scanner
from tests.support.tools import executable


@pytest.mark.parametrize("measurer", ["scan", "graph"])
def test_a_scope_with_no_file_is_an_error(scan, measurer):
    scan.configure('[corpus."acme/one"]\ninclude = ["source/**"]')
    ran = scan.run("compare", measurer, measurer, expect=2)
    assert '"include" (source/**) leaves no file in scope' in ran.out
    assert "0 of 1 compared" in ran.out


def test_a_pattern_that_matches_nothing_is_a_warning(scan):
    scan.configure('[corpus."acme/one"]\ninclude = ["*.py", "lib/"]\nexclude = ["gen/", "!a.py"]')
    warnings = scan.run("measure", "--json", expect=0).json["corpora"][0]["warnings"]
    assert warnings == [
        'the "include" pattern "lib/" matches no file',
        'the "exclude" pattern "gen/" matches no file',
    ]


def test_a_bare_name_is_sought_on_path_first(scan, monkeypatch):
    scan.build(WHOLE, "installed/mytool")
    scan.build(f"{WHOLE}\nprint('b.py:1: T2 new')", "mytool")
    arguments = "compare", "--old", "mytool", "--new", "./mytool"
    assert "Both sides are the same file, mytool" in scan.run(*arguments, expect=0).out
    monkeypatch.setenv("PATH", f"{scan.project.root}/installed{os.pathsep}{os.environ['PATH']}")
    result = scan.run(*arguments, "--json", expect=1).json
    assert result["programs"] == {"old": "installed/mytool", "new": "mytool"}
    assert (result["totals"]["added"], result["warnings"]) == (1, [])
    assert "installed/mytool" in scan.run(*arguments, "--format", "markdown").out


def test_the_replaced_word_is_named_and_a_doubtful_one_warned_of(scan):
    executable(scan.project.root / "fmt", "true")
    scan.build(WHOLE, "new")
    scan.configure(command=[["./fmt"], ["./tool"]])
    out = scan.compare(expect=0).out
    assert 'The sides replace "./tool"' in out
    assert "In place of ./tool" in out
    scan.configure('program = "./tool"', command=[["./fmt"], ["./tool"]])
    assert "The sides replace" not in scan.compare(expect=0).out


def test_flakiness_excuses_only_a_finding_that_some_run_gave(scan):
    scan.bless()
    scan.build(
        "for p in files: open(p).read()\nfor p in 'ad': print(f'{p}.py:1: T1 {os.getpid()}')"
    )
    result = scan.run("diff", "--repeat", "2", "--json", expect=1).json
    assert (len(result["changes"]), len(result["flaky"])) == (2, 4)


@pytest.fixture
def regressed(scan):
    scan.run("measure", expect=0)
    scan.project.apply_selection()
    scan.build("for path in files: open(path).read()\ncheck('a.py')")
    scan.project.remotes.commit("acme/one", {"README.md": "Hello\n"})
    return scan


def test_bump_does_not_hide_a_regression(regressed):
    documents = [regressed.project.read(n) for n in ("manifest.json", "observations.json")]
    assert "T1: 2 -> 1" in regressed.run("bump", expect=1).err
    assert [regressed.project.read(n) for n in ("manifest.json", "observations.json")] == documents
    out = regressed.run("bump", "--force", expect=0).out
    assert "the tool has drifted from the stored observation:\n  T1: 2 -> 1" in out
    assert regressed.project.read("manifest.json") != documents[0]


def test_bump_moves_once_the_drift_is_accepted(regressed):
    regressed.run("measure", expect=0)
    assert regressed.run("bump", "--json", expect=0).json["moved"][0]["drift"] == []


def test_a_locked_corpus_that_was_never_measured_fails_strict_gaps(scan):
    scan.run("measure", expect=0)
    scan.run("gaps", "--strict", expect=0)
    scan.project.pin("acme/two", FILES)
    out = scan.run("gaps", "--strict", expect=1).out
    assert "acme/two is locked, but not measured" in out
    assert "Incomplete" in out


def test_graph_says_that_it_does_not_read_rust(project):
    project.run("init", expect=0)
    stray = {"main.rs": "fn main() {}\n", "x.py": "import os\nos.getcwd()\n"}
    project.pin("acme/one", stray, language="rust", locked=False)
    project.pin("acme/two", {"lib.rs": "fn f() {}\n"}, language="rust", locked=False)
    assert project.run("measure", expect=0).err.count("graph does not read Rust") == 2
    project.apply_selection()
    assert "graph does not read Rust" in project.run("check", expect=1).out
    project.pin("acme/three", {"a.py": "import os\nos.getcwd()\n"}, locked=False)
    project.run("measure", "--all", expect=0)
    project.apply_selection()
    assert "graph does not read Rust" in project.run("check", expect=0).out


def test_a_status_kind_that_is_not_declared_is_warned_of(scan):
    status = {"edgesByKind": {"calls": 1, "decorates": 2}, "filesByLanguage": {"python": 4}}
    scan.build(f"for path in files: open(path).read()\nprint({json.dumps(status)!r})")
    scan.configure(form="status")
    assert "does not list, and that nothing guards: decorates" in scan.run("measure", expect=0).err
    scan.project.apply_selection()
    assert "not guarded: decorates" in scan.run("check", expect=0).out


def test_the_headline_counts_the_entries_that_were_left_out(scan):
    scan.build(WHOLE, "new")
    for name in ("two", "three"):
        scan.project.pin(f"acme/{name}", FILES, locked=False)
    assert "1 of 1 compared; no differences; 2 left out" in scan.compare("--locked", expect=0).out
    assert "2 left out" in scan.compare("--locked", "--format", "markdown").out
    assert "left out" not in scan.compare("--all", expect=0).out
    assert "left out" not in scan.compare("acme/two", expect=0).out


def test_with_nothing_locked_compare_takes_every_entry(scan):
    scan.build(WHOLE, "new")
    for name in ("one", "two"):
        scan.project.pin(f"acme/{name}", FILES, locked=False)
    assert "2 of 2 compared" in scan.compare(expect=0).out


def test_a_corpus_dir_is_the_scope_and_where_the_tool_starts(project):
    scan = Scanner(
        project, {"top.py": "# TODO\n", **{f"pkg/core/{n}": t for n, t in FILES.items()}}
    )
    scan.configure('[corpus."acme/one"]\ndir = "pkg/core"')
    scan.build(f"assert os.path.exists('a.py')\n{WHOLE}")
    scan.run("measure", expect=0)
    assert project.read("observations.json")["observations"][scan.key]["trackedFiles"] == 5
    scan.build("check('a.py')", "new")
    result = scan.compare("--json", expect=1).json
    assert [(c["path"], c["source"]) for c in result["changes"]] == [("pkg/core/d.py", "# TODO")]
    assert result["corpora"][0]["unread"][0] == "pkg/core/b.py"
    scan.configure('[corpus."acme/one"]\ndir = "pkg/cor"')
    assert 'Did you mean "pkg/core"' in scan.run("measure", expect=2).err


def test_paths_and_env_of_a_corpus(scan):
    scan.build(f"assert (os.environ['A'], os.environ['B']) == ('1', '3')\n{WHOLE}")
    own = '[corpus."acme/one"]\npaths = ["a.py", "b.py"]\nenv = { B = "3" }'
    scan.configure(f'env = {{ A = "1", B = "2" }}\n{own}', command=["./tool", "{paths}"])
    assert "2 of 2" in scan.run("measure", expect=0).out
    assert scan.status()["edgesByKind"] == {"T1": 1}
    scan.configure('[corpus."acme/one"]\npaths = ["src"]', command=["./tool", "{paths}"])
    assert '"paths" has "src"' in scan.run("measure", expect=2).err


def test_a_corpus_setup_that_replaces_the_measurers_is_said(scan):
    scan.configure('setup = ["true"]\n[corpus."acme/one"]\nsetup = ["true", "x"]')
    assert "runs in place of the measurer's" in scan.run("measure", expect=0).err
