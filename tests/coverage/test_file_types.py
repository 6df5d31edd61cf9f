"""Scripts, data files and `[file-types]` as languages."""

import json

import pytest

from corpora.pinning.resolving import main_language
from corpora.system.file_types import with_file_types
from tests.coverage.steps import failures, marks, settle, stored, table
from tests.support.tools import Link, make_tree, shell

FILES = {
    "bin/run": "#!/usr/bin/env bash\n# TODO\n",
    "lib.sh": "# TODO\n",
    "ci.yml": "# TODO\n",
    "README.md": "TODO\n",
    "rules/a.star": "# TODO\n",
}
TOOL = table("tool", marks("TODO", "T1", "*"))


def configure(project, languages, more="", tool=TOOL):
    project.configure(f'measurer = "tool"\nlanguages = {languages}\n{more}\n{tool}')


@pytest.mark.parametrize(
    ("name", "content", "language"),
    [
        ("a", "#!/bin/sh\n", "shell"),
        ("v1.0/a", "#!/usr/bin/env -S python3.12 -u\r\n", "python"),
        ("a", "#!/usr/bin/env bats\n", "bats"),
        ("a", "#!/bin/zsh", "zsh"),
        ("a.txt", "#!/bin/sh\n", None),
        ("a.py", "#!/bin/sh\n", "python"),
        ("a", "#!\n", None),
        ("a", b"#!\xff\x00", None),
        ("a", Link("/nowhere"), None),
        ("a.yml", "", None),
    ],
)
def test_a_script_is_known_by_its_first_line(tmp_path, name, content, language):
    assert with_file_types(make_tree(tmp_path, {name: content})).language_of(name) == language


def test_a_shell_project_is_not_taken_for_its_tests(tmp_path):
    files = {"libexec/run": "#!/usr/bin/env bash\n", "test/run.bats": "x"}
    tree = make_tree(tmp_path, files)
    sizes = tuple(f._replace(size=900 if f.path.endswith("bats") else 20) for f in tree.files)
    assert main_language(type(tree)(tree.root, sizes)) == "shell"


def test_only_the_languages_that_are_named_are_counted(project):
    project.pin("a/one", FILES, language="shell")
    groups = '{ sh = ["shell"], data = ["yaml"], build = ["starlark"] }'
    configure(project, groups, 'file-types = { starlark = ["/rules/*.star"] }')
    settle(project)
    status = stored(project, "a/one")["status"]
    assert status["filesByLanguage"] == {"shell": 2, "starlark": 1, "yaml": 1}
    assert status["filesRead"] == status["filesByLanguage"]
    assert status["edgesByLanguage"]["other"] == {"T1": 1}
    project.run("gaps", "--strict", expect=0)
    configure(project, groups, 'file-types = { starlark = ["*.bzl"] }')
    assert [code for code, _ in failures(project)] == ["stale-observation"]


def test_a_tool_that_runs_on_each_file_is_given_the_scripts(project):
    project.pin("a/one", FILES, language="shell")
    command = shell('! grep -q bash "$1"', "{file}")
    configure(project, '"auto"', tool=table("tool", command, 'expect = "none"', "exit"))
    assert settle(project)["kinds"]["read:shell"]["count"] == 2
    assert stored(project, "a/one")["status"]["edgesByLanguage"] == {"shell": {"failed": 1}}


def test_globs_start_at_the_root_of_the_repository(project):
    project.pin("a/one", FILES, language="starlark")
    more = 'file-types = { starlark = ["/rules/*.star"] }\ncorpus."a/one".dir = "rules"'
    configure(project, '"auto"', more)
    assert settle(project)["languages"] == {"starlark": {"files": 1, "repos": ["a/one"]}}


def test_an_observation_from_before_scripts_were_known_does_not_drift(project):
    key = project.pin("a/one", FILES, language="shell")
    configure(project, '"auto"')
    settle(project)
    document = project.read("observations.json")
    old = document["observations"][key]
    assert old.pop("fileTypes") == {"shell": 1}
    by_suffix = {"other": {"T1": 4}, "shell": {"T1": 1}}
    old["status"] = {
        "edgesByKind": {"T1": 5},
        "edgesByLanguage": by_suffix,
        "filesByLanguage": {"shell": 1},
    }
    project.write("observations.json", document)
    project.run("measure", "--check", expect=0)
    by_suffix["shell"]["T1"] = 2
    project.write("observations.json", document)
    project.run("measure", "--check", expect=1)


def test_the_builtin_measurers_go_by_suffix_alone(project):
    project.pin("a/one", {"a.py": "import a\n", "run": "#!/usr/bin/python\nimport b\n", "b.x": "x"})
    project.configure('languages = "auto"')
    settle(project)
    project.configure('languages = "auto"\nfile-types = { python = ["*.x"] }')
    project.run("measure", "--check", expect=0)
    assert stored(project, "a/one")["status"]["filesByLanguage"] == {"python": 1}


@pytest.mark.parametrize("command", ["measure", "select", "check", "gaps"])
def test_an_unknown_language_is_an_error(project, command):
    project.pin("a/one", FILES, language="shell")
    configure(project, '"auto"')
    settle(project)
    configure(project, '{ data = ["yml"] }')
    error = project.run(command, expect=2).err
    assert 'corpora.toml:2: languages.data: "yml" is an unknown language' in error
    assert 'Did you mean "yaml"?' in error


def test_a_stray_name_beside_a_known_one_is_a_warning(project):
    project.pin("a/one", FILES, language="shell")
    configure(project, '{ sh = ["shell", "ash"] }')
    (warning,) = settle(project)["warnings"]
    assert '"ash" is an unknown language' in warning


def test_an_indexer_names_its_own_languages(project):
    project.pin("a/one", FILES, language="shell")
    status = json.dumps({"edgesByKind": {"calls": 1}, "filesByLanguage": {"Star": 1}})
    indexer = table("tool", shell(f"echo '{status}'"), form="status")
    configure(project, '{ build = ["Star"] }', tool=indexer)
    assert settle(project)["languages"]["build"]["files"] == 1
    configure(project, '{ build = ["Moon"] }', tool=indexer)
    assert "reports no language named Moon" in project.run("check", expect=1).out
