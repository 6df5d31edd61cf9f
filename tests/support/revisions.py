"""A project that is the repository of its own tool, and that logs each build and each run."""

import json
import venv

from tests.support.repos import git
from tests.support.scanner import FILES

TOOL = """\
import pathlib, sys
for path in sorted(pathlib.Path().rglob("*.py")):
    for number, line in enumerate(path.read_text().splitlines(), 1):
        for word, message in {rules!r}.items():
            if word in line:
                if message == "crash":
                    raise ValueError(word)
                print(f"{{path}}:{{number}}:{{line.index(word) + 1}}: {{message}}")
{more}
"""
BUILD = 'grep -qv BROKEN tool.py && ! grep -q BROKEN tool.py && cp tool.py "$0" && echo >> "$1"'


class ToolProject:
    def __init__(self, project, files=FILES):
        self.project, self.run, self.root = project, project.run, project.root
        self.logs = project.root.parent / "logs"
        self.logs.mkdir(exist_ok=True)
        # With no packages, it is quick to tell whether a result can be reused.
        venv.create(project.root.parent / "venv", symlinks=True)
        self.python = str(project.root.parent / "venv/bin/python")
        project.pin("acme/one", files)
        git(self.root, "init", "-q", "--template=", "-b", "main")
        self.configure()
        self.base = self.commit({"TODO": "T1 to do"}, "Start")

    def configure(self, more="", build="", arguments=(), top=""):
        script = 'echo >> "$0"; exec "$@"'
        command = [
            "sh",
            "-c",
            script,
            str(self.logs / "runs"),
            self.python,
            "-IS",
            "{build}/tool.py",
            *arguments,
        ]
        steps = ["sh", "-c", BUILD, "{build}", str(self.logs / "builds")]
        self.project.configure(
            f'measurer = "lint"\nlanguages = "auto"\n{top}\n[measurers.lint]\nformat = "text"\n'
            f"command = {json.dumps(command)}\n"
            f"sandbox.write = [{json.dumps(str(self.logs))}]\n{more}\n"
            f'[measurers.lint.build]\nsteps = {json.dumps(steps)}\ninputs = ["tool.py"]\n{build}\n'
        )

    def edit(self, rules, more=""):
        self.project.write("tool.py", TOOL.format(rules=rules, more=more))

    def commit(self, rules, subject="Change", more=""):
        if rules is not None:
            self.edit(rules, more)
        git(self.root, "add", "-A")
        git(self.root, "commit", "-q", "--allow-empty", "-m", subject)
        return git(self.root, "rev-parse", "HEAD")

    def count(self, what):
        """How many "builds" or "runs" there were since the last call."""
        log = self.logs / what
        number = len(log.read_bytes()) if log.exists() else 0
        log.unlink(missing_ok=True)
        return number

    def compare(self, *arguments, expect=None):
        return self.run("compare", "--base", self.base, "--json", *arguments, expect=expect).json

    def reused(self, *arguments):
        return self.compare(*arguments)["corpora"][0]["reused"]
