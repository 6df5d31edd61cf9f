"""Small tools with a bug each."""

import json
import textwrap

from tests.support.tools import python

_EACH_FILE = """
import glob, os, sys
for path in sys.argv[1:] or sorted(glob.glob("**/*.{suffix}", recursive=True)):
    text = open(path).read()
    def write(new): open(path, "w").write(new)
"""


def each_file(body, *arguments, suffix="py"):
    """A command that runs some Python for each file, which has `path`, `text` and `write`."""
    start = _EACH_FILE.format(suffix=suffix)
    return python(start + textwrap.indent(textwrap.dedent(body), "    "), *arguments)


def configure(project, command, more="", output="text"):
    project.configure(
        f'measurer = "t"\n[measurers.t]\ncommand = {json.dumps(command)}\n'
        f'format = "{output}"\nfiles = ["*.py", "*.js"]\n{more}'
    )


def bugs(ran):
    """Each bug's check and signature, with the text of its case."""
    return {
        (bug["check"], bug["signature"]): "".join(bug["case"]["files"].values()).strip()
        for bug in ran.json["bugs"]
    }
