"""A project with a small real tool, which reports each line that holds TODO."""

import json
import sys
import textwrap

from tests.support.tools import executable

FILES = {"a.py": "# TODO\n", "b.py": "x = 1\n", "c.py": "y = 2\n", "d.py": "# TODO\n", "e.py": ""}
TOOL = """\
import os, pathlib, sys
def check(path):
    for number, line in enumerate(pathlib.Path(path).read_text().splitlines(), 1):
        if "TODO" in line:
            print(f"{path}:{number}: T1 left to do", flush=True)
files = sys.argv[1:] or sorted(map(str, pathlib.Path().rglob("*.py")))
"""
WHOLE = "for path in files: check(path)"


class Scanner:
    def __init__(self, project, files=FILES):
        self.project, self.run = project, project.run
        self.key = project.pin("acme/one", files)
        self.build(WHOLE)
        self.configure()

    def build(self, main, name="tool"):
        """Write a build of the tool, whose `main` may use `files` and `check`."""
        path = executable(self.project.root / name, "")
        path.write_text(f"#!{sys.executable} -IS\n{TOOL}{textwrap.dedent(main)}\n", "utf-8")

    def configure(self, more="", top='languages = "auto"', command=("./tool",), form="text"):
        """The tool may leave marks in the project, unless `more` has a `sandbox` of its own."""
        if "sandbox" not in more:
            more = f'sandbox.write = ["{{root}}"]\n{more}'
        table = f'command = {json.dumps(command)}\nformat = "{form}"\n{more}'
        self.project.configure(f'measurer = "scan"\n{top}\n[measurers.scan]\n{table}\n')

    def compare(self, *arguments, expect=None):
        """Compare `./tool` with `./new`."""
        return self.run("compare", "--new", "./new", *arguments, expect=expect)

    def bless(self, expect=0):
        return self.run("bless", "--reason", "Checked", expect=expect)

    def status(self):
        return self.project.read("observations.json")["observations"][self.key]["status"]
