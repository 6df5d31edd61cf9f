"""A project whose tool says whatever a test tells it to, and results made without a project."""

import json

from corpora.comparison.comparing import summarise
from corpora.comparison.diffing import settle
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import CorpusDiff, SideNames
from corpora.model.measurements import Finding
from corpora.model.pins import Pin
from corpora.model.results import SideResult
from tests.support.tools import executable

SOURCE = {"a.py": "import os\nx = 1\n    y = 2\n", "docs/read me.md": "# Title\n"}
CONFIGURATION = """\
measurer = "lint"
{top}
[measurers.lint]
command = ["./tool", "{{repo}}"]
format = "json"
fields = {{ value = "value" }}
{more}
"""


def at(line, kind="K1", message="m", value=None, path="a.py", column=1):
    return Finding(path, line, column, kind, message, value)


class Linter:
    """`./tool`, and any other build of it. Each runs a script of its own for each corpus."""

    def __init__(self, project, repos=("acme/one",)):
        self.project, self.run = project, project.run
        self.keys = {repo: project.pin(repo, {**SOURCE, "name": repo}) for repo in repos}
        self.configure()

    def configure(self, more="", top=""):
        """The tool may leave marks in the project, unless `more` has a `sandbox` of its own."""
        if "sandbox" not in more:
            more = f'sandbox.write = ["{{root}}"]\n{more}'
        self.project.configure(CONFIGURATION.format(more=more, top=top))

    def does(self, script, repo=None, build="tool"):
        executable(self.project.root / build, 'cat a.py > /dev/null; . "$0.does/$1"')
        for each in [repo] if repo else self.keys:
            self.project.write(f"{build}.does/{each}", script)

    def says(self, *findings, repo=None, build="tool"):
        self.does(printing(findings), repo, build)

    def alternates(self, *runs, build="tool"):
        """Each run prints the next list of findings."""
        cases = "".join(f"{n})\n{printing(run)};;\n" for n, run in enumerate(runs))
        count = 'echo >> "$0.runs"; n=$(wc -l < "$0.runs")'
        self.does(f"{count}\ncase $(((n - 1) % {len(runs)})) in\n{cases}esac", build=build)

    def bless(self, *arguments, expect=0):
        return self.run("bless", "--reason", "Checked", *arguments, expect=expect)

    def baseline(self, repo="acme/one"):
        return self.project.root / f"corpora/baselines/lint/{repo.replace('/', '+')}.txt"


def printing(findings):
    return f"cat <<'END'\n{json.dumps([each._asdict() for each in findings])}\nEND\n"


def side(*runs, tolerance=None):
    """One side, from the findings of each of its runs."""
    return settle([SideResult(run) for run in runs], tolerance or Tolerance())


def corpus(changes, repo="acme/one", **more):
    return CorpusDiff(Pin(repo, "a" * 40), 0, 0, changes, **more)


def result_of(*corpora, failures=()):
    return summarise(SideNames("compare", "lint", "old", "new"), corpora, failures)
