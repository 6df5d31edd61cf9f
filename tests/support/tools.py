"""Stand-in tools, and a way to run a command measurer on a folder with no workspace."""

import json
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

from corpora.documents.settings.command_lines import literal
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.errors import ToolError
from corpora.model.measurements import Context
from corpora.model.pins import Pin
from corpora.model.trees import Tree, TreeFile
from corpora.runner.file_scope import measure

PIN = Pin("acme/widgets", "a" * 40)
FILES = {"a.py": "x = 1\n", "src/b c.py": "y = 2\n", "main.go": "package main\n", "README": "hi\n"}


class Link(NamedTuple):
    target: str


def python(code, *arguments):
    """The argv of a Python stand-in. Braces in the code are no placeholders."""
    return [sys.executable, "-IS", "-c", literal(textwrap.dedent(code)), *arguments]


def shell(script, *arguments):
    """The argv of a shell stand-in, whose arguments are $1 and so on."""
    return ["sh", "-c", literal(script), "sh", *arguments]


def executable(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def make_tree(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    modes = {name: "symlink" if isinstance(files[name], Link) else "file" for name in files}
    return Tree(root, tuple(TreeFile(name, modes[name]) for name in sorted(files)), PIN)


def settings(**keys):
    """Measurer settings from keywords, with `_` for `-`."""
    return MeasurerSettings.model_validate({k.replace("_", "-"): v for k, v in keys.items()})


class Rig:
    """A project, a tree and a folder of logs, side by side."""

    def __init__(self, folder: Path):
        self.project, self.root, self.logs = (folder / n for n in ("project", "tree", "logs"))
        self.project.mkdir()

    def run(self, files=FILES, *, args=(), exclude=(), findings=True, **keys):
        """The stand-ins seldom read their files, so that is watched only with `unread`.

        They may leave marks in the project, unless `sandbox` is given.
        """
        keys.setdefault("unread", "ignore")
        keys.setdefault("sandbox", {"write": ["{root}"]})
        definition = Definition("tool", settings(**keys), exclude=exclude, args=args)
        context = Context(self.project, logs=self.logs, findings=findings)
        return measure(make_tree(self.root, files), definition, context)

    def read(self, output, output_format, *, exit_code=0, **keys):
        """Measure with a tool that prints this: bytes, text, or a value as JSON.

        `@DIR@` in it stands for the folder that the tool runs in.
        """
        if not isinstance(output, bytes | str):
            output = json.dumps(output, indent=1)
        data = output.encode() if isinstance(output, str) else output
        (self.project / "recorded").write_bytes(data)
        show = 'sed "s|@DIR@|$PWD|g"' if b"@DIR@" in data else "cat"
        command = shell(f'{show} "$1"; exit {exit_code}', "{root}/recorded")
        return self.run(command=command, format=output_format, **keys)

    def refusal(self, output, output_format, **keys):
        """The first line of the error for an output that must be refused."""
        try:
            measurement = self.read(output, output_format, **keys)
        except ToolError as error:
            return str(error).partition("\n")[0]
        raise AssertionError(f"the output was accepted: {measurement}")
