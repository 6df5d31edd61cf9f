"""The plug-in as it is installed, in a real pytest of its own."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.workspaces import run

SUITE = """
import pytest

def test_every(corpus):
    assert (corpus.path / "LICENSE").is_file()
    assert corpus.observation.key == f"{corpus.repo}@{corpus.sha}"

@pytest.mark.corpus(language="go")
def test_language(corpus): assert corpus.repo == "a/go"

@pytest.mark.corpus(kind="imports")
def test_kind(corpus): assert corpus.repo == "a/py"

@pytest.mark.corpus(language="tsjs", kind="calls")
def test_cell(corpus): assert corpus.repo == "a/py"

@pytest.mark.corpus(language="go", kind="imports")
def test_hole(corpus): pass

@pytest.mark.corpus(langauge="go")
def test_misspelled(corpus): pass

@pytest.mark.corpus(language="go")
class TestBoth:
    @pytest.mark.corpus(kind="calls")
    def test_narrowed(self, corpus): assert corpus.repo == "a/go"
"""
OUTCOMES = {
    "test_every[a/go]": "PASSED",
    "test_every[a/py]": "PASSED",
    "test_language[a/go]": "PASSED",
    "test_kind[a/py]": "PASSED",
    "test_cell[a/py]": "PASSED",
    "test_hole[no-corpus]": "ERROR",
    "test_misspelled[no-corpus]": "ERROR",
    "test_narrowed[a/go]": "PASSED",
}
ONE = "def test_it(corpus): pass"


@pytest.fixture
def measured(project):
    project.pin("a/go", {"a.go": "package a\nfunc f() { f() }\n"}, language="go")
    project.pin("a/py", {"a.py": "import os\nf()\n", "b.js": "f()\n"})
    project.pin("a/spare", {"a.py": "import os\n"}, locked=False)
    run("measure", "--all", expect=0)
    shutil.rmtree(project.cache)


def pytest_on(project, source, *arguments):
    project.write("tests/test_mine.py", source)
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:hypothesispytest", *arguments]
    said = subprocess.run(command, capture_output=True, text=True).stdout
    found = re.findall(r"^(PASSED|FAILED|ERROR|SKIPPED) \S*::(\S+)", said, re.M)
    return {name: outcome for outcome, name in found}, said


@pytest.mark.parametrize("arguments", [(), ("-n", "2")], ids=["alone", "xdist"])
def test_a_test_runs_on_the_corpora_that_exercise_its_cell(project, measured, arguments):
    outcomes, said = pytest_on(project, SUITE, "--strict-markers", *arguments)
    assert outcomes == OUTCOMES
    assert "no locked corpus exercises go/imports" in said


def test_a_corpus_that_cannot_be_had_is_an_error(project, measured):
    outcomes, said = pytest_on(project, ONE, "--corpora-offline")
    assert (set(outcomes.values()), "not in the cache" in said) == ({"ERROR"}, True)
    shutil.rmtree(project.remotes.path("a/go"))
    assert pytest_on(project, ONE)[0] == {"test_it[a/go]": "ERROR", "test_it[a/py]": "PASSED"}


def test_a_test_that_writes_into_the_tree_is_told(project, measured):
    outcomes, said = pytest_on(project, "def test_it(corpus): (corpus.path / 'x').touch()")
    assert "ERROR" in outcomes.values()
    assert "2 passed, 1 error" in said
    assert [
        repo for repo in ("a/go", "a/py") if f"{repo}: the cached tree is not" not in said
    ] == []


def test_no_workspace_no_locked_set_and_no_observation_are_errors(project):
    assert "corpora init" in pytest_on(project, ONE)[1]
    project.pin("a/b", {}, locked=False)
    assert "nothing is locked" in pytest_on(project, ONE)[1]
    project.pin("a/b", {})
    outcomes, said = pytest_on(project, f"import pytest\n@pytest.mark.corpus(kind='calls')\n{ONE}")
    assert (outcomes, "corpora measure" in said) == ({"test_it[no-corpus]": "ERROR"}, True)


def test_unused_it_loads_nothing_and_leaves_a_suites_own_corpus_alone(project):
    source = """
import sys, pytest

@pytest.mark.parametrize("corpus", [1])
def test_parameter(corpus): assert corpus == 1

class TestOwn:
    @pytest.fixture
    def corpus(self): return 2
    def test_fixture(self, corpus): assert corpus == 2

def test_modules():
    loaded = {m for m in sys.modules if m.startswith(("corpora.", "pydantic"))}
    assert loaded == {"corpora.pytest_plugin"}
"""
    assert list(pytest_on(project, source)[0].values()) == ["PASSED"] * 3


def test_it_loads_without_the_names_that_pytest_6_lacks():
    code = (
        "import pytest\n"
        "del pytest.StashKey, pytest.Parser, pytest.Config, pytest.Metafunc\n"
        "import corpora.pytest_plugin"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_path_is_the_dir_of_a_corpus_that_has_one(project):
    project.pin("a/mono", {"packages/core/a.py": "", "other/b.py": ""})
    project.write("test_it.py", "def test_it(corpus): assert (corpus.path / 'a.py').is_file()")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    for folder, said in (("packages/core", "1 passed"), ("packages/cor", "is no folder")):
        project.configure(f'[corpus."a/mono"]\ndir = "{folder}"\n')
        assert said in subprocess.run(command, capture_output=True, text=True).stdout
