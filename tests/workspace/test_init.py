import json

import pytest
from jsonschema import Draft202012Validator

import corpora
from corpora.workflows.schema import NAMES
from corpora.workspace import open_workspace
from tests.support.repos import git
from tests.support.workspaces import run


def files(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def test_from_an_empty_folder_to_a_green_guard(project):
    told = run("init", expect=0).out
    assert told.index("corpora add") < told.index("corpora update --select")
    project.pin("a/one", {"a.py": "import os\nos.getcwd()\n"}, locked=False)
    project.pin("a/two", {"b.py": "def f(x: int) -> int:\n    return g(x.y)\n"}, locked=False)
    assert "corpora update --select" in run("measure", expect=0).out
    patch = run("select", "--patch", expect=0)
    assert "corpora update" in patch.err
    git(project.root, "apply", stdin=patch.stdout)
    assert run("check", "--json", expect=0).json["checkedCorpora"] == 2
    selection = project.read("selection.json")
    Draft202012Validator(project.read(selection["$schema"])).validate(selection)


def test_editors_are_led_to_the_schemas(project):
    run("init", expect=0)
    assert project.read(project.read("manifest.json")["$schema"]) == corpora.schema("manifest")
    directive, path = (project.root / "corpora.toml").read_text().splitlines()[0].split()
    assert (directive, project.read(path)) == ("#:schema", corpora.schema("config"))


def test_nothing_is_overwritten(project):
    project.pin("a/b", {})
    project.configure("# mine\n")
    before = files(project)
    assert run("init", "--json", expect=0).json["kept"] == ["manifest.json", "corpora.toml"]
    assert files(project).items() >= before.items()
    assert run("init", "--json", expect=0).json["created"] == []
    assert 'preset = "ruff"' in run("init", "--preset", "ruff", expect=2).err
    assert files(project).items() >= before.items()


def test_a_web_apps_manifest_sends_ours_to_the_corpora_folder(project):
    project.write("manifest.json", {"name": "app"})
    run("init", expect=0)
    assert open_workspace().manifest_path == project.root / "corpora/manifest.json"
    assert project.read("manifest.json") == {"name": "app"}


def test_a_selection_that_exists_keeps_its_languages(project):
    project.write("manifest.json", {"corpora": []})
    project.write("selection.json", {})
    run("init", expect=0)
    assert open_workspace().config.languages is None


def test_a_preset_is_the_whole_configuration():
    assert 'Did you mean "ruff"?' in run("init", "--preset", "ruf", expect=2).err
    run("init", "--preset", "ruff", expect=0)
    assert open_workspace().config.settings().command[0] == "ruff"


@pytest.mark.parametrize("name", NAMES)
def test_every_schema_is_one(name):
    Draft202012Validator.check_schema(run("schema", name, expect=0).json)
    assert name in run("schema", "--help").out


def test_the_manifests_schema_follows_the_licence_policy(project):
    run("init")
    project.configure('extra-licenses = ["ISC"]')
    run("schema", "manifest", "--out", "schema.json", expect=0)
    assert '"enum": ["MIT", "Apache-2.0", "ISC"]' in json.dumps(project.read("schema.json"))
    run("schema", "manifest", "--out", "manifest.json", expect=2)


@pytest.mark.parametrize(("asked", "tool"), [("ruff",) * 2, ("ruff@2", "ruff"), ("black",) * 2])
def test_a_preset_is_written_under_the_tools_name(asked, tool):
    run("init", "--preset", asked, expect=0)
    config = open_workspace().config
    assert (config.measurer, config.settings().preset) == (tool, tool)
    assert run("init", "--preset", asked, "--json", expect=0).json["created"] == []


def test_a_workspace_with_a_first_preset_keeps_it(project):
    project.configure('measurer = "eslint"\nmeasurers.eslint.preset = "eslint@2"\n')
    run("init", "--preset", "eslint", expect=0)
    assert (project.root / "corpora/eslint.config.mjs").exists()
    assert 'Did you mean "eslint"?' in run("init", "--preset", "eslint@3", expect=2).err
    assert open_workspace().config.settings().preset == "eslint@2"
