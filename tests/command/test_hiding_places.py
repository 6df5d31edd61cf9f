"""Each preset and recipe with its real program, on a finding in every place that it could skip."""

import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.presets import starter_files
from corpora.errors import ToolError
from corpora.model.measurements import Context
from corpora.runner.file_scope import measure
from corpora.tool.kinds import list_kinds
from corpora.tool.programs import locate
from tests.support.repos import git
from tests.support.tools import make_tree, settings

MANUAL = Path(__file__).parents[2] / "docs/presets.md"
# Each test gets a home of its own, in which rustup would find no toolchain.
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
FOLDERS = ("dist", "build", "venv", ".venv", ".hidden", "node_modules", "site-packages", "vendor")


def needs(*programs):
    """Skip a test if a program is absent. This is not for the programs of the `dev` extra."""
    absent = [name for name in programs if not locate(name, Path(sys.prefix), os.environ)]
    return pytest.mark.skipif(bool(absent), reason=f"not installed: {', '.join(absent)}")


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    offline = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CARGO_NET_OFFLINE": "true"}
    for name, value in (offline | {"RUSTUP_HOME": RUSTUP_HOME}).items():
        monkeypatch.setenv(name, value)


def run(rig, files, tool, paths=()):
    if isinstance(tool, str):
        make_tree(rig.project, starter_files(tool))
        tool = settings(preset=tool)
    definition = Definition("tool", tool, paths=paths)
    if isinstance(groups := tool.implied().get("languages"), dict):
        definition = replace(definition, languages=frozenset().union(*groups.values()))
    context = Context(rig.project, logs=rig.logs, findings=True)
    return measure(make_tree(rig.root, files), definition, context)


def recipe(name):
    (block,) = re.findall(rf"```toml\n(\[measurers\.{name}\].*?)```", MANUAL.read_text(), re.DOTALL)
    return MeasurerSettings.model_validate(tomllib.loads(block)["measurers"][name])


def in_folders(suffix, text):
    return {f"pkg/{folder}/m{n}{suffix}": text for n, folder in enumerate(FOLDERS)}


def scripts(text, *names, interpreter="python3"):
    return dict.fromkeys(names, f"#!/usr/bin/env {interpreter}\n{text}")


def found(measured, *kinds):
    return {finding.path for finding in measured.findings if finding.kind in kinds}


def first(measured, kind):
    return next(finding for finding in measured.findings if finding.kind == kind)


def silenced(measured):
    told = [each for each in measured.warnings if each.startswith("findings may be hidden")]
    return {path for warning in told for path in warning.rpartition(": ")[2].split(", ")}


def notebook(*sources):
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [empty | {"source": [source]} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def test_ruff(rig):
    bad = "import os\n"
    planted = in_folders(".py", bad) | {
        "ignored.py": bad,
        "stub.pyi": bad,
        "window.pyw": bad,
        "line.py": "import os  # noqa\n",
        "file.py": f"# ruff: noqa\n{bad}",
        "flake8.py": f"# flake8: noqa\n{bad}",
        "range.py": f"# ruff: disable[F401]\n{bad}# ruff: enable[F401]\n",
        "next.py": f"# ruff: ignore[F401]\n{bad}",
        "whole.py": f"# ruff: file-ignore[F401]\n{bad}",
        "sorted.py": f"# isort: skip_file\nimport re\n{bad}",
        "cells.ipynb": notebook("x = 1", "import os", "y = 2", "import re"),
    }
    own = {"ruff.toml": "exclude = ['*']\n", ".gitignore": "ignored.py\n", ".ignore": "*\n"}
    files = planted | own | scripts(f"# isort: off\n{bad}", "bin/named")
    files |= scripts(bad, "bin/other")
    measured = run(rig, files, "ruff", paths=(".", "bin/named"))
    assert found(measured, "F401") == {*planted, "bin/named"}
    assert (measured.reads.unread, silenced(measured)) == (
        ["bin/other"],
        {"sorted.py", "bin/named"},
    )
    assert not measured.stderr
    cells = [f for f in measured.findings if (f.path, f.kind) == ("cells.ipynb", "F401")]
    assert [(f.cell, f.line) for f in cells] == [(2, 1), (4, 1)]


def test_mypy(rig):
    bad = "x: int = ''\n"
    quiet = {
        "errors.py": f"# mypy: ignore-errors\n{bad}",
        "code.py": f'# mypy: disable-error-code="assignment"\n{bad}',
        "whole.py": f"#!/bin/python\n\n# type: ignore\n{bad}",
        "decorated.py": f"import typing\n@typing.no_type_check\ndef f() -> None:\n    {bad}",
        "windows.py": f"import sys\nassert sys.platform == 'win32'\n{bad}",
    }
    planted = in_folders(".py", bad) | quiet | {"ignored.py": bad, "stubbed.py": bad}
    planted |= scripts(bad, "bin/one", "bin/two", "bin/other")
    own = {
        "mypy.ini": "[mypy]\nignore_errors = True\n",
        ".gitignore": "ignored.py\n",
        "stubbed.pyi": "y: int\n",
        "line.py": "x: int = 1  # type: ignore\n",
        "hint.py": "range('a', 'b')\n",
    }
    measured = run(rig, planted | own, "mypy", paths=(".", "pkg/.hidden", "bin/one", "bin/two"))
    checked, unread = found(measured, "assignment"), set(measured.reads.unread)
    assert silenced(measured) == quiet.keys()
    assert checked | unread | quiet.keys() == planted.keys()
    assert {"ignored.py", "pkg/.hidden/m4.py", "pkg/venv/m2.py", "bin/one", "bin/two"} <= checked
    assert found(measured, "unused-ignore") == {"line.py"}
    detail = first(measured, "call-overload").detail
    assert detail.startswith("severity: error\nhint: Possible overload variants:\n")
    assert "(SupportsIndex, /) -> range" in detail


def test_pylint(rig):
    bad = "import os\n"
    commented = {"line.py": "import os  # pylint: disable=unused-import\n"}
    commented["file.py"] = f"# pylint: skip-file\n{bad}"
    planted = in_folders(".py", bad) | {"CVS/a.py": bad, "lib/plain/b.py": bad, "c.pyi": bad}
    planted |= scripts(bad, "bin/tool")
    quiet = {"quiet.py": f"# pylint: disable=I0011,suppressed-message,unused-import\n{bad}"}
    own = {"pylintrc": "[MAIN]\ndisable=all\nignore=pkg\n", "lib/__init__.py": ""}
    measured = run(rig, planted | commented | quiet | own, "pylint")
    assert silenced(measured) == quiet.keys()
    assert found(measured, "W0611") | set(measured.reads.unread) == planted.keys()
    assert {"CVS/a.py", *in_folders(".py", bad)} <= found(measured, "W0611")
    assert found(measured, "I0013", "I0020") == commented.keys()
    assert first(measured, "W0611").detail == "symbol: unused-import\nendLine: 1\nendColumn: 9"
    kinds = list_kinds(settings(preset="pylint"), rig.project)
    assert {finding.kind for finding in measured.findings} <= set(kinds)


def test_black(rig):
    bad = "x=1\n"
    planted = in_folders(".py", bad) | {"ignored.py": bad, "stub.pyi": bad}
    quiet = {
        "off.py": f"# fmt: off\n{bad}",
        "skip.py": "x=1  # fmt: skip\n",
        "list.py": "x=1  # noqa; fmt: skip\n",
    }
    planted |= scripts(bad, "bin/tool")
    own = {
        "pyproject.toml": "[tool.black]\nforce-exclude = '.*'\nrequired-version = '1'\n",
        ".gitignore": "ignored.py\n",
        "pkg/.gitignore": "*\n",
    }
    measured = run(rig, planted | quiet | own, "black")
    assert found(measured, "changed") == planted.keys()
    assert (silenced(measured), list(measured.stderr)) == (quiet.keys(), [])


def test_black_formats_a_notebook_or_leaves_it_unread(rig):
    measured = run(rig, {"a.py": "x=1\n", "cells.ipynb": notebook("x=1")}, "black")
    assert found(measured, "changed") | set(measured.reads.unread) == {"a.py", "cells.ipynb"}


def test_black_runs_again_on_its_own_output(rig):
    """With its cache, the second run of `idempotent` would not format anything."""
    twice = ["sh", "-c", '"$0" -q a.py && "$0" -v a.py', locate("black", rig.project, os.environ)]
    tool = settings(preset="black", command=twice)
    said = " ".join(run(rig, {"a.py": "x=1\n"}, tool).stderr)
    assert "already well formatted" in said


def test_pylint_checks_for_the_python_that_parses(rig):
    (rig.project / "version.py").write_text(
        "def register(linter): pass\n"
        "def load_configuration(linter):\n"
        "    import sys\n"
        "    assert linter.config.py_version == sys.version_info[:2]\n"
    )
    tool = settings(preset="pylint", env={"PYTHONPATH": "{root}"})
    tool.command.append("--load-plugins=version")
    assert found(run(rig, {"a.py": "import os\n"}, tool), "W0611") == {"a.py"}


@needs("eslint")
@pytest.mark.parametrize("files", ["**/*.ts", "src/**/*.{mts,ts}", "**/*.?(c)[t]s"])
def test_eslint_has_the_rules_and_files_of_its_configuration(rig, files):
    entries = [
        {"files": [files], "rules": {"no-var": "error", "curly": "warn", "eqeqeq": "error"}},
        {"files": [["lib/**", "**/*.ts"]], "rules": {"no-debugger": "error"}},
        {"rules": {"curly": "off"}},
    ]
    make_tree(rig.project, {"corpora/eslint.config.mjs": f"export default {json.dumps(entries)};"})
    tool = settings(preset="eslint")
    assert list_kinds(tool, rig.project) == ["eqeqeq", "no-debugger", "no-var"]
    measured = run(rig, {"src/a.ts": "var x;\n", "src/b.tsx": "var x;\n"}, tool)
    assert found(measured, "no-var") == {"src/a.ts"}
    assert (measured.reads.read, measured.reads.unread) == (["src/a.ts"], ["src/b.tsx"])


@needs("eslint")
def test_eslint(rig):
    bad = "var x = 1;\n"
    planted = in_folders(".js", bad) | {
        "suppressed.js": bad,
        ".dot.cjs": bad,
        "comment.js": f"/* eslint-disable */\n{bad}",
        "rule.mjs": f"/* eslint no-var: off */\n{bad}",
    }
    counts = {"no-var": {"count": 1}}
    own = {
        "eslint-suppressions.json": json.dumps({"suppressed.js": counts, "gone.js": counts}),
        ".eslintignore": "*\n",
        "pkg/eslint.config.mjs": "export default [{ ignores: ['**'] }];\n",
    }
    measured = run(rig, planted | own | scripts(bad, "bin/tool", interpreter="node"), "eslint")
    assert measured.reads.unread == ["bin/tool", "pkg/node_modules/m5.js"]
    assert found(measured, "no-var") == planted.keys() - measured.reads.unread
    assert first(measured, "no-var").fix[0][:2] == (0, 1)
    assert {"no-var", "curly"} < set(list_kinds(settings(preset="eslint"), rig.project))


@needs("semgrep")
@pytest.mark.parametrize("paths", [(), ("pkg",)])
def test_semgrep(rig, tmp_path, monkeypatch, paths):
    around = make_tree(tmp_path / "around", {".semgrepignore": "*\n", ".gitignore": "*\n"}).root
    git(around, "init")
    (around / "build").mkdir()
    monkeypatch.setenv("TMPDIR", str(around / "build"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    bad = "console.log(1);\n"
    planted = in_folders(".js", bad) | {
        "pkg/tests/a.js": bad,
        "pkg/nested/b.js": bad,
        "pkg/large.js": bad + f"// {'x' * 1000}\n" * 1100,
        "pkg/c.min.js": bad,
        "pkg/script": f"#!/usr/bin/env node\n{bad}",
        "pkg/comment.js": "console.log(1); // nosemgrep\n",
    }
    own = {".semgrepignore": "pkg\n", "pkg/nested/.semgrepignore": "*\n", ".gitignore": "*\n"}
    missed = {"pkg/d.rs": "fn f() {}\n", "pkg/broken.js": f"x = ((( ;\n{bad}"}
    measured = run(rig, planted | own | missed | {"pkg/e.mts": bad}, "semgrep", paths)
    assert re.search(r"leaves out 1 file.*: pkg/e\.mts", measured.warnings[0])
    assert found(measured, "javascript-console-log") == planted.keys()
    assert (measured.reads.unread, silenced(measured)) == (["pkg/d.rs"], {"pkg/broken.js"})


@needs("golangci-lint", "go")
def test_golangci_lint(rig, monkeypatch):
    subprocess.run(["go", "telemetry", "off"], check=True)
    monkeypatch.setenv("GOOS", "darwin")

    def bad(name, before="", after=""):
        return f"{before}package p\n\nvar {name} = 1{after}\n"

    checked = {
        "a_linux.go": bad("a"),
        "b_test.go": bad("b"),
        "generated.go": bad("c", "// Code generated by hand. DO NOT EDIT.\n\n"),
        "examples/d.go": bad("d"),
        "third_party/e.go": bad("e"),
    }
    quiet = {
        "comment.go": bad("f", after=" //nolint:all"),
        "tagged.go": bad("g", "//go:build special\n\n"),
    }
    unread = {f"{name}/i.go": bad("i") for name in ("nested", "testdata", "_old", ".hidden")}
    own = {
        "go.mod": "module example.test/p\n\ngo 1.22\n",
        "nested/go.mod": "module example.test/nested\n\ngo 1.22\n",
        ".golangci.yml": 'version: "2"\nlinters:\n  exclusions:\n    paths: [".*"]\n',
    }
    measured = run(rig, checked | quiet | unread | own | {"h_darwin.go": bad("h")}, "golangci-lint")
    assert re.search(r"leaves out 1 file.*: h_darwin\.go", measured.warnings[0])
    assert found(measured, "gochecknoglobals") == checked.keys()
    assert silenced(measured) | set(measured.reads.unread) == {*quiet, *unread}


@needs("cargo-clippy")
def test_clippy(rig):
    bad = "pub fn f() -> u8 {\n    return 1;\n}\n"
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
    checked = {
        "src/lib.rs": f"#![deny(warnings)]\npub mod allowed;\npub mod gated;\n{bad}",
        "src/allowed.rs": f"#![allow(clippy::all)]\n{bad}",
        "tests/t.rs": bad,
        "member/src/lib.rs": bad,
    }
    own = {
        "Cargo.toml": package.format("a")
        + '[workspace]\nmembers = ["member"]\n[lints.clippy]\nneedless_return = "allow"\n',
        "member/Cargo.toml": package.format("b"),
        "clippy.toml": "not-a-key = 1\n",
        "rust-toolchain.toml": '[toolchain]\npath = "/absent"\n',
        ".cargo/config.toml": '[build]\nrustflags = ["-Aclippy::all"]\n',
        "src/gated.rs": f"#[cfg(any())]\n{bad}",
        "src/orphan.rs": bad,
    }
    measured = run(rig, checked | own, "clippy")
    returns = [f for f in measured.findings if f.kind == "clippy::needless_return"]
    assert {f.path for f in returns} == checked.keys()
    assert (measured.reads.unread, silenced(measured)) == (["src/orphan.rs"], {"src/gated.rs"})
    assert "remove `return`" in returns[0].detail
    kinds = list_kinds(settings(preset="clippy"), rig.project)
    assert {finding.kind for finding in measured.findings} <= set(kinds)
    with pytest.raises(ToolError, match="exit code 101"):
        run(rig, own | checked | {"tests/t.rs": "fn f() -> u8 {}\n"}, "clippy")


@needs("cargo-clippy")
def test_clippy_finds_the_same_whatever_the_corpus_sets(rig):
    package = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    source = 'pub fn f(a: u8, b: u8) -> String {\n    format!("{}", a)\n}\n'
    files = {"src/lib.rs": f"{source}const _: () = assert!(cfg!(needed));\n"}
    flags = '[build]\nrustflags = ["--cfg", "needed"{}]\n'.format
    plain = run(rig, files | {"Cargo.toml": package, ".cargo/config.toml": flags("")}, "clippy")
    assert {"clippy::uninlined_format_args", "unused_variables"} <= plain.counts.keys()
    assert "clippy::blanket_clippy_restriction_lints" not in plain.counts
    lints = '[lints.rust]\nunused_variables = "allow"\nmissing_docs = "deny"\n'
    for version in ("1.56", "1.999"):
        own = {
            "Cargo.toml": f'{package}rust-version = "{version}"\n{lints}',
            ".cargo/config.toml": flags(', "--cap-lints", "allow", "-Awarnings"'),
        }
        assert run(rig, files | own, "clippy").findings == plain.findings


@needs("cargo-clippy")
def test_clippy_downloads_in_its_setup(rig):
    package = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'.format
    library = make_tree(
        rig.project.parent / "b", {"Cargo.toml": package("b"), "src/lib.rs": ""}
    ).root
    for step in ("init -q", "add .", "commit -qm start"):
        git(library, *step.split())
    git(rig.project, "clone", "-q", "--bare", library, "remote")
    manifest = f'{package("a")}[dependencies]\nb = {{ git = "file://{rig.project}/remote" }}\n'
    tool = settings(preset="clippy", env={"CARGO_NET_OFFLINE": "false"})
    tool.command[-1].insert(2, "--offline")
    files = {"Cargo.toml": manifest, "src/lib.rs": "pub use b;\n"}
    assert found(run(rig, files, tool), "clippy::pub_use") == {"src/lib.rs"}


def test_the_shellcheck_recipe(rig, monkeypatch):
    monkeypatch.setenv("SHELLCHECK_OPTS", "--exclude=SC2086")
    bad = "#!/bin/sh\n{}echo $1\n"
    planted = in_folders(".sh", bad.format("")) | {
        "-a b.bash": bad.format(""),
        "comment.sh": bad.format("# shellcheck disable=SC2086\n"),
        "both.sh": bad.format("#shellcheck shell=sh disable=all\n"),
    }
    own = {".shellcheckrc": "disable=all\n", "pkg/shellcheckrc": "disable=all\n"}
    measured = run(rig, planted | own, recipe("shellcheck"))
    assert found(measured, "2086") == planted.keys()
    assert [edit.text for edit in first(measured, "2086").fix] == ['"', '"']


def test_the_codespell_recipe(rig):
    bad = "abandonned"
    planted = in_folders(".txt", f"{bad}\n") | {
        ".dotfile": f"{bad}\n",
        "comment.py": f"# {bad}  # codespell:ignore\n",
        "next.py": f"# codespell:ignore-next-line\n# {bad}\n",
        "latin.txt": f"caf\xe9 {bad}\n".encode("latin-1"),
    }
    own = {
        ".codespellrc": "[codespell]\nskip = *.txt\n",
        "setup.cfg": "[codespell]\nignore-regex = .*\n",
        "pyproject.toml": "[tool.codespell]\nskip = '*.py'\n",
    }
    measured = run(rig, planted | own, recipe("codespell"))
    assert (found(measured, "misspelling"), measured.reads.unread) == (planted.keys(), [])


@needs("prettier", "perl")
def test_the_prettier_recipe(rig):
    bad = "f( 1 );\n"
    planted = in_folders(".js", bad) | {"comment.js": f"// prettier-ignore\n{bad}"}
    own = {
        ".prettierignore": "*\n",
        ".gitignore": "*\n",
        ".prettierrc": '{ "requirePragma": true }\n',
        ".editorconfig": "[*]\nindent_style = tab\n",
        "tidy.js": "if (a) {\n  f();\n}\n",
    }
    assert found(run(rig, planted | own, recipe("prettier")), "changed") == planted.keys()
