"""Presets: real ruff and mypy, and the shapes of output that the other three tools print."""

import json

import pytest
from mypy.errorcodes import error_codes

from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.config import Config
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.presets import TOOLS, starter_files
from corpora.errors import ToolError, UsageError
from corpora.model.measurements import Context, Finding
from corpora.runner.file_scope import measure
from corpora.tool.kinds import list_kinds
from tests.support.sarif import log
from tests.support.tools import executable, make_tree, settings


@pytest.mark.parametrize("name", TOOLS)
def test_a_preset_is_a_whole_definition(name):
    tool = settings(preset=name)
    assert tool.tool.removeprefix("cargo-") == name
    assert "{args}" in steps(tool.command)[-1]
    assert tool.kinds or tool.kinds_command
    assert tool.relations
    assert Config.model_validate(tool.implied()).threshold == "any"
    read = {word.removeprefix("{root}/") for word in steps(tool.command)[-1] if "{root}" in word}
    assert read == starter_files(name).keys()


def test_an_unknown_preset_has_no_files():
    with pytest.raises(UsageError, match="not a preset"):
        starter_files("../ruff")


def test_keys_beside_a_preset_override_it():
    tool = settings(preset="mypy", env={"A": "b"}, fields={"kind": "severity"}, timeout=5)
    assert tool.env == {"MYPYPATH": "{dir}/src", "A": "b"}
    assert (tool.fields.path, tool.fields.kind, tool.timeout) == ("file", "severity", 5)
    assert settings(preset="mypy", command=["mypy", "."], format="text").fields is None
    assert settings(preset="mypy", kinds_command=["codes"]).kinds is None
    assert settings(command=["lint"], format="text").implied() == {}


@pytest.mark.parametrize("keys", [{"program": "out/ruff"}, {"command": ["out/ruff", "check"]}])
def test_ones_own_build_lists_the_kinds_too(keys):
    tool = settings(preset="ruff", **keys)
    assert (tool.command[:2], tool.kinds_command[:2]) == (
        ["out/ruff", "check"],
        ["out/ruff", "rule"],
    )


def test_ruff_obeys_nothing_in_the_corpus(rig):
    files = {
        "ruff.toml": "fix = true\n[lint]\nselect = []\n",
        ".gitignore": "a.py\n",
        ".ignore": "a.py\n",
        "a.py": "import os\n",
        "broken.py": "def (\n",
        "latin.py": b"# caf\xe9\n",
    }
    found = rig.run(files, preset="ruff").findings
    assert ("a.py", 1, 8, "F401", "`os` imported but unused") in [each[:5] for each in found]
    assert {("broken.py", "invalid-syntax"), ("latin.py", "E902")} <= {
        (f.path, f.kind) for f in found
    }


def test_ruff_on_a_path_that_is_not_there_fails(rig):
    with pytest.raises(ToolError, match="reported E902"):
        rig.run(preset="ruff", args=("absent",))


def test_ruffs_kinds_are_the_rules_that_can_fire(tmp_path):
    kinds = list_kinds(settings(preset="ruff"), tmp_path)
    removed, in_preview = "ANN101", "E111"
    assert {"F401", removed, in_preview} & set(kinds) == {"F401"}
    assert len(kinds) > 700


def test_mypy_on_a_corpus_with_its_own_settings_and_clashing_names(rig):
    files = {
        "mypy.ini": "[mypy]\nignore_errors = True\n",
        "src/pkg/__init__.py": "def f(x: int) -> None: ...\n",
        "tests/conftest.py": "import pkg\npkg.f('a')\n",
        "docs/conftest.py": "",
        "sub-project/tests/conftest.py": "",
        "tests/case-1/main.py": "",
        "tests/case-2/main.py": "",
    }
    measured = rig.run(files | {"tests/case-1/notes.txt": ""}, preset="mypy")
    (finding,) = measured.findings
    assert finding[:4] == ("tests/conftest.py", 2, 7, "arg-type")
    (warning,) = measured.warnings
    assert warning.startswith("the mypy preset leaves out 3 files")
    assert warning.endswith("tests/conftest.py, tests/case-1/main.py, tests/case-2/main.py")
    assert settings(preset="mypy", command=["mypy", "--exclude=x", "."]).skipped() == []


def test_mypy_stopped_by_a_syntax_error_is_no_result(rig):
    with pytest.raises(ToolError, match="exit code 2"):
        rig.run({"a.py": "def (\n"}, preset="mypy")


def test_mypys_kinds_exist():
    assert set(settings(preset="mypy").kinds) <= error_codes.keys()


def recorded(rig, preset, output, exit_code=0):
    """Settings for a preset whose program prints this, into the file that it is given if any."""
    (rig.project / "recorded").write_text(json.dumps(output), encoding="utf-8")
    script = f"""
    for word; do case $word in */output) exec > "$word";; esac; done
    sed "s|@DIR@|$PWD|g" '{rig.project}/recorded'; exit {exit_code}"""
    executable(rig.project / "stand-in", script)
    return {"preset": preset, "program": "./stand-in", "setup": ["true"]}


def test_eslint(rig):
    hit = {"ruleId": "no-var", "severity": 2, "message": "No var.", "line": 2, "column": 1}
    unparsed = {"ruleId": None, "fatal": True, "message": "Parsing error", "line": 1, "column": 5}
    output = [
        {"filePath": "@DIR@/a.js", "messages": [hit], "suppressedMessages": [hit]},
        {"filePath": "@DIR@/b.js", "messages": [unparsed]},
        {"filePath": "@DIR@/c.js", "messages": []},
    ]
    assert rig.run(**recorded(rig, "eslint", output, 1)).findings == [
        Finding("a.js", 2, 1, "no-var", "No var.", detail="severity: 2"),
        Finding("b.js", 1, 5, "parse-error", "Parsing error"),
    ]
    config = {"rules": {"no-var": [2], "curly": [0, "all"]}, "plugins": ["@"]}
    assert list_kinds(settings(**recorded(rig, "eslint", config)), rig.project) == ["no-var"]


def test_semgrep_lists_its_rules(rig):
    assert list_kinds(settings(**recorded(rig, "semgrep", log())), rig.project) == ["D0", "D1"]


def test_the_files_that_semgrep_could_not_parse_are_named(rig):
    hit = {"check_id": "R", "path": "a.py", "start": {"line": 1, "col": 1}}
    told = [{"level": "warn", "path": "./a.py"}] * 2 + [{"level": "warn", "message": "slow"}]
    output = {"results": [hit | {"extra": {"message": "m"}}], "errors": told}
    tool = recorded(rig, "semgrep", output)
    hidden = "findings may be hidden in 1 file with code that Semgrep could not parse or finish"
    assert f"{hidden}: a.py" in rig.run(**tool, unread="warn").warnings
    assert rig.run(**tool, unread="ignore").warnings == []


def test_a_sarif_log_names_the_cause_of_a_bad_exit_code(rig):
    told = [{"level": "error", "message": {"text": "Rule parse error in rule go-panic"}}]
    output = log(invocations=[{"toolExecutionNotifications": told}])
    assert "Rule parse error in rule go-panic" in rig.refusal(output, "sarif", exit_code=2)


def test_golangci_lint(rig):
    where = {"Filename": "@DIR@/main.go", "Offset": 9, "Line": 4, "Column": 0}
    issue = {"FromLinter": "godot", "Text": "No period", "Pos": where}
    report = {"Linters": [{"Name": "godot", "Enabled": True}]}
    tool = recorded(rig, "golangci-lint", {"Issues": [issue], "Report": report}, 1)
    assert rig.run(**tool).findings == [Finding("main.go", 4, 0, "godot", "No period")]
    for output, code, cause in (
        ({"Issues": [], "Report": report}, 7, "exit code 7"),
        ({"Issues": [], "Report": {"Error": "no module"}}, 0, "no module"),
        ({"Issues": [issue | {"FromLinter": "typecheck"}]}, 1, "reported typecheck"),
    ):
        with pytest.raises(ToolError, match=cause):
            rig.run(**recorded(rig, "golangci-lint", output, code))
    linters = {"Enabled": [{"name": "godot"}], "Disabled": [{"name": "lll"}]}
    assert list_kinds(settings(**recorded(rig, "golangci-lint", linters)), rig.project) == ["godot"]


@pytest.mark.parametrize("name", TOOLS)
def test_a_name_with_a_version_is_the_same_preset(name):
    assert settings(preset=name).decisive() == settings(preset=f"{name}@2").decisive()


@pytest.mark.parametrize("name", TOOLS)
def test_a_preset_runs_a_build_of_ones_own(name):
    usual = settings(preset=name).tool
    tool = settings(preset=name, program="{build}/bin/tool", build={"steps": ["make"]})
    assert steps(tool.command)[-1][0] == "{build}/bin/tool"
    assert usual not in (tool.kinds_command or ())


def test_a_lost_fix_is_one_change(project):
    project.run("init", "--preset", "ruff", expect=0)
    project.pin("a/b", {"a.py": '"""A."""\n\nimport os\nimport re\n'})
    executable(project.root / "unfixing", 'exec ruff "$@" --unfixable ALL')
    ran = project.run("compare", "--old", "ruff", "--new", "./unfixing", "--json", expect=1)
    assert [ran.json["totals"][key] for key in ("added", "removed", "changed")] == [0, 0, 2]


def test_only_the_paths_that_are_measured_are_warned_of(rig):
    quiet = "# isort: skip_file\n"
    tree = make_tree(rig.root, {"src/a.py": quiet, "src2/b.py": quiet})
    definition = Definition("ruff", settings(preset="ruff"), paths=("src",))
    (warning,) = measure(tree, definition, Context(rig.project)).warnings
    assert warning.endswith("1 file with an isort comment, which turns off I001: src/a.py")
