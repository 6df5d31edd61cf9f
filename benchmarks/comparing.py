"""`compare` and `measure` with real tools, against the same tools run bare."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

from uv import find_uv_bin

from benchmarks.figures import Cost, Figure, side_by_side, timed
from benchmarks.releases import install
from benchmarks.workspaces import Scratch, git, real_entries, workspace
from corpora.documents.settings.command_lines import expand
from corpora.system.processes import usable_cores
from corpora.workspace import open_workspace

RUFF_RELEASES = ("0.12.12", "0.17.8")
_PRIMER = {
    "repo": "hauntsaninja/mypy_primer",
    "sha": "ff3d9531335dad605d43fcc208c9c159bb09fa81",
    "license": "MIT",
    "language": "python",
    "locked": True,
}
_RUFF = """\
measurer = "ruff"

[measurers.ruff]
preset = "ruff"
program = "{program}"
"""
_PYFLAKES = """\
measurer = "pyflakes"

[measurers.pyflakes]
command = ["{python}", "-m", "pyflakes", "."]
env = {{ PYTHONPATH = "{{source}}" }}
format = "text"
build = {{ repo = "tool" }}
"""


@contextmanager
def _python_corpora() -> Iterator[tuple[Scratch, list[Path]]]:
    entries = [*real_entries(["psf/requests", "fastapi/fastapi", "pydantic/pydantic"]), _PRIMER]
    with workspace(entries) as scratch:
        scratch.run("fetch")
        yield scratch, [scratch.tree(each["repo"]) for each in entries]


def _bare(commands: Sequence[Sequence[str]], trees: Sequence[Path], at_once: int = 1) -> Cost:
    """Each command in each tree, with the output thrown away."""
    # Linters exit 1 when they find something.
    scripts = [
        f"cd {shlex.quote(str(tree))} && {shlex.join(command)} >/dev/null 2>&1; [ $? -le 1 ]"
        for tree in trees
        for command in commands
    ]
    xargs = f"printf '%s\\0' \"$@\" | xargs -0 -n1 -P{at_once} sh -c"
    return timed(["sh", "-c", xargs, "sh", *scripts])


def ruff() -> Iterator[Figure]:
    with _python_corpora() as (scratch, trees):
        old, new = (str(install("ruff", each, scratch.root) / "ruff") for each in RUFF_RELEASES)
        scratch.configure(_RUFF.format(program=new))
        command = open_workspace(scratch.root).config.settings().command
        _, *arguments = expand(command, {}, {"args": [], "paths": ["."]})
        compare, both, measure, one = side_by_side(
            partial(scratch.run, "compare", "--old", old, "--new", new, "--exit-zero"),
            partial(_bare, [[old, *arguments], [new, *arguments]], trees),
            partial(scratch.run, "measure"),
            partial(_bare, [[new, *arguments]], trees),
        )
    work = "`compare` of two ruff releases, four corpora"
    yield Figure(work, compare.seconds, "s", 1.5, both.seconds, "the bare runs")
    yield Figure("The same: its largest process", compare.mebibytes, "MiB", 250)
    yield Figure("`measure` with ruff", measure.seconds, "s", 1.5, one.seconds, "the bare runs")


def after_an_edit() -> Iterator[Figure]:
    """Pyflakes runs from its source, so no time goes to a build."""
    with _python_corpora() as (scratch, trees):
        source = scratch.root / "tool"
        timed([find_uv_bin(), "pip", "install", "--target", source, "pyflakes==3.4.0"])
        for step in ("init -q", "add .", "commit -qm start"):
            git(source, *step.split())
        scratch.configure(_PYFLAKES.format(python=sys.executable))
        edits = count()

        def compare(*flags: str) -> Cost:
            with (source / "pyflakes/checker.py").open("a", encoding="utf-8") as edited:
                print(f"# Edit {next(edits)}", file=edited)
            return scratch.run("compare", "--base", "HEAD", *flags)

        compare()
        command = ["env", f"PYTHONPATH={source}", sys.executable, "-m", "pyflakes", "."]
        bare = partial(_bare, [command], trees, usable_cores())
        warm, cold, one = side_by_side(compare, partial(compare, "--no-cache"), bare, rounds=5)
    work = "`compare --base` of Pyflakes after an edit"
    yield Figure(work, warm.seconds, "s", 1.25, one.seconds, "that side bare, on every core")
    yield Figure("The same", warm.seconds, "s", 0.7, cold.seconds, "with both sides run")
