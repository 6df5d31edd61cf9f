"""What a preset does in a workspace: its notes and warnings, a corpus's `deps`, and the reports."""

import re

from corpora.workspace import open_workspace
from tests.command.test_hiding_places import notebook
from tests.support.tools import executable


def test_mypy_sees_the_deps_of_a_corpus_that_has_them(project):
    project.configure('measurers.mypy.preset = "mypy"\ncorpus."a/one".deps = ["idna"]\n')
    project.write("manifest.json", {"corpora": []})
    config = open_workspace().config
    definition = config.definition("mypy", "a/one")
    assert definition.deps == ("idna",)
    assert "--no-site-packages" not in definition.settings.command
    assert "--no-site-packages" in config.definition("mypy", "a/two").settings.command


def test_the_reports_quote_the_cell_of_a_finding_in_a_notebook(project):
    project.run("init", "--preset", "ruff", expect=0)
    cells = notebook("x = 1", "import os  # second", "y = 2", "import re  # fourth")
    project.pin("a/b", {"a.ipynb": cells, "a.py": "x = 1\n"})
    executable(project.root / "blind", 'exec ruff "$@" --ignore F401')
    compare = ("compare", "--old", "./blind", "--new", "ruff")
    text = project.run(*compare, expect=1).out
    assert re.findall(r"a\.ipynb:(.*)\n +\| (.*)", text) == [
        ("cell 2:1:8", "import os  # second"),
        ("cell 4:1:8", "import re  # fourth"),
    ]
    page = project.run(*compare, "--format", "html", expect=1).out
    assert set(re.findall(r"import \w+  # (\w+)", page)) == {"second", "fourth"}


def test_black_fails_only_the_file_that_it_cannot_parse(project):
    project.run("init", "--preset", "black", expect=0)
    project.pin("a/b", {"a.py": "x='a'\n", "b.py": "def (\n", "c.py": "y=2\n"})
    project.run("measure", expect=0)
    (observation,) = project.read("observations.json")["observations"].values()
    assert observation["status"]["edgesByKind"] == {"changed": 2, "failed": 1}
    executable(project.root / "plain", 'exec black "$@" --skip-string-normalization')
    ran = project.run("compare", "--old", "black", "--new", "./plain", "--json", expect=1)
    assert [each["path"] for each in ran.json["changes"]] == ["a.py"]


def test_under_one_guard_only_ruff_skips_a_script(project):
    project.configure(
        'measurer = ["lint", "format"]\n'
        'measurers.lint.preset = "ruff"\nmeasurers.format.preset = "black"\n'
    )
    project.pin("a/b", {"a.py": "x=1\n", "bin/tool": "#!/usr/bin/python3\nx=1\n"})
    told = project.run("measure", expect=0).err
    assert "lint: Read 1 of 2 files. Not read: bin/tool" in told
    assert "format:" not in told
    project.apply_selection()
    project.run("check", expect=0)
