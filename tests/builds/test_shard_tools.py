"""`merge` tells two releases of a tool apart, and takes one release from any path."""

import json
import os
import shutil
import venv

import pytest

from tests.support.repos import write_files
from tests.support.scanner import FILES
from tests.support.tools import executable

NO_NODE = pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")


def python_tool(folder, version):
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    code = f"# {version}\nimport glob\nfor name in glob.glob('*.py'): open(name).read()\n"
    write_files(packages, {"mylint/__init__.py": code, f"only_on_{folder.name}.py": ""})
    executable(folder / "bin/mylint", "").write_text(f"#!{folder}/bin/python\nimport mylint\n")


def wrapped_tool(folder, version):
    python_tool(folder, version)
    (folder / "bin/mylint").write_text(f'#!/bin/sh\nexec {folder}/bin/python -c "import mylint"\n')


def node_tool(folder, version):
    package = folder / "lib/node_modules/mylint"
    write_files(package, {"index.js": f"require('fs').readFileSync('a.py') // {version}"})
    executable(package / "bin/cli.js", "").write_text("#!/usr/bin/env node\nrequire('..')\n")
    write_files(folder, {"bin/mylint": package / "bin/cli.js"})


@pytest.mark.parametrize(
    ("install", "command"),
    [
        (python_tool, ["measure"]),
        (wrapped_tool, ["diff", "--json"]),
        (python_tool, ["compare", "--json", "--old", "{folder}/bin/mylint"]),
        pytest.param(node_tool, ["measure"], marks=NO_NODE),
    ],
)
def test_shards_merge_only_if_one_release_made_them(
    project, tmp_path, monkeypatch, install, command
):
    for repo in ("acme/one", "acme/two"):
        project.pin(repo, FILES)
    project.configure('measurer = "m"\n[measurers.m]\ncommand = ["mylint"]\nformat = "text"\n')
    for name, version, index in (("first", 1, 1), ("same", 1, 2), ("other", 2, 2)):
        install(folder := tmp_path / name, version)
        if name == "first" or "--old" not in command:
            monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
        if name == "first" and "diff" in command:
            project.run("bless", "--reason", "First", expect=0)
        words = [*(word.format(folder=folder) for word in command), "--shard", f"{index}/2"]
        if "measure" in command:
            project.run(*words, "--out", f"{name}.json", expect=0)
        else:
            project.write(f"{name}.json", json.loads(project.run(*words, expect=0).out))
    assert "build of the tool" in project.run("merge", "first.json", "other.json", expect=2).err
    project.run("merge", "first.json", "same.json", expect=0)
