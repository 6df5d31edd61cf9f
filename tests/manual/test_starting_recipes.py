"""The recipes of docs/recipes.md, each taken through the commands at the top of that page."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest

from tests.builds.test_environments import publish  # noqa: F401
from tests.support.repos import REPOSITORY
from tests.support.tools import executable

PAGE = (REPOSITORY / "docs/recipes.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"^## An? ([\w ]+)\n\n```toml\n(.*?)^```", PAGE, re.M | re.S))
STEPS = re.findall(r"^corpora ([^#\n]*)", PAGE, re.M)


@pytest.fixture
def follow(project):
    """A small local repository stands in for the starter set. It gives the recipe's counts."""

    def run(name, files, *blessing, updating=()):
        sha = project.remotes.commit("psf/requests", files)
        for words in map(shlex.split, STEPS):
            if words[0] == "add":
                project.configure(RECIPES[name])
                project.run("add", "psf/requests", expect=0)
                if "deps" in RECIPES[name]:
                    project.run("freeze", expect=0)
            elif words[0] == "select":
                project.apply_selection()
            else:
                flags = {"bless": blessing, "update": updating}.get(words[0], ())
                project.run(*words, *flags, expect=0)
        project.run("diff", expect=0)
        observations = project.read("observations.json")["observations"]
        return observations[f"psf/requests@{sha}"]["status"]["edgesByKind"]

    return run


def test_each_recipe_has_a_test():
    tests = {f"test_the_{name.replace(' ', '_')}" for name in RECIPES}
    assert tests == {name for name in globals() if name.startswith("test_the_")}


def has_ctags():
    if not shutil.which("ctags"):
        return False
    return b"json" in subprocess.run(["ctags", "--list-features"], capture_output=True).stdout


@pytest.mark.skipif(not has_ctags(), reason="Universal Ctags with JSON is not on PATH")
def test_the_indexer(follow):
    files = {
        "a.py": "class A:\n    def f(self): ...\n",
        "README.md": "# A chapter\n",
        ".ctags.d/own.ctags": "--exclude=a.py\n",
    }
    assert follow("indexer", files) == {"class": 1, "member": 1}


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="sqlite3 is not on PATH")
def test_a_second_step_prints_an_indexers_database(project, tmp_path, monkeypatch):
    (command,) = re.findall(r"^```toml\n(command = .*?)^```", PAGE, re.M | re.S)
    sql = "create table edges as select 'a.py' path, 1 line, 'calls' kind, 'print' name"
    script = f'#!/bin/sh\ncat a.py && sqlite3 index.db "{sql}"\n'
    executable(tmp_path / "my-indexer", "").write_text(script, "utf-8")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    project.remotes.commit("psf/requests", {"a.py": "print()\n"})
    project.run("init", expect=0)
    project.configure(f'measurer = "index"\n[measurers.index]\nformat = "json"\n{command}')
    project.run("add", "psf/requests", expect=0)
    project.run("bless", "--all", "--reason", "First", expect=0)
    baseline = project.root / "corpora/baselines/index/psf+requests.txt"
    assert re.search(r"^a\.py:1\S*\tcalls\tprint$", baseline.read_text("utf-8"), re.M)


def test_a_parser_for_only_some_corpora_needs_its_languages_named(project):
    project.remotes.commit("a/python", {"a.py": "x = 1\n"})
    project.remotes.commit("a/go", {"a.go": "package a\n"})
    project.run("init", expect=0)
    project.configure(RECIPES["parser"])
    project.run("add", "a/python", "a/go", expect=0)
    project.run("measure", expect=0)
    project.run("select", expect=1)
    project.configure('languages = { python = ["python"] }\n' + RECIPES["parser"])
    project.apply_selection()
    project.run("check", expect=0)


def test_the_indexer_that_prints_counts(follow, project, tmp_path, monkeypatch):
    status = {"edgesByKind": {"calls": 1}, "filesByLanguage": {"python": 1}}
    script = f"if [ $1 = index ]; then cat a.py > index; else echo '{json.dumps(status)}'; fi"
    executable(tmp_path / "my-indexer", "").write_text(f"#!/bin/sh\n{script}\n", "utf-8")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    found = follow("indexer that prints counts", {"a.py": "import os\nprint()\n"})
    assert (found["calls"], found["imports"]) == (1, 0)
    assert "a.py:1" in project.run("gaps", "--strict", expect=1).out


def test_the_linter(follow):
    files = {"a.py": "import os\n", "ruff.toml": 'exclude = ["a.py"]\n'}
    assert follow("linter", files) == {"F401": 1, "F841": 0}


def test_the_type_checker(follow, publish):  # noqa: F811
    for name in tomllib.loads(RECIPES["type checker"])["corpus"]["psf/requests"]["deps"]:
        publish(name, "1.0")
    files = {"src/a.py": "import idna\nx: int = ''\n", "tests/b.py": "y: str = 1\n"}
    # Without the dependency, the first would be import-not-found.
    assert follow("type checker", files) == {"import-untyped": 1, "assignment": 1}


def test_the_parser(follow):
    assert follow("parser", {"good.py": "x = 1\n", "bad.py": "def (\n"}) == {"failed": 1}


def test_the_formatter(follow):
    assert follow("formatter", {"a.py": "x=1\n", "b.py": "y = 2\n"}) == {"changed": 1}


def test_the_fixer(follow):
    test = "import unittest, a\nclass T(unittest.TestCase):\n    def test(self): a.sep\n"
    files = {"a.py": "from os import sep\n", "test_a.py": test}
    found = follow("fixer", files, "--force", updating=["--reason", "Known"])
    assert found == {"broken": 1, "changed": 1}
