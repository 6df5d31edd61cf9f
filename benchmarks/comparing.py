"""`compare` and `measure` with real tools, against the same tools run bare."""

import json
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count, pairwise
from pathlib import Path

from uv import find_uv_bin

from benchmarks.figures import Cost, Figure, side_by_side, timed
from benchmarks.releases import install
from benchmarks.workspaces import Scratch, git, made_up_corpus, real_entries, workspace
from corpora.documents.settings.command_lines import expand
from corpora.system.processes import usable_cores
from corpora.workspace import open_workspace

RUFF_RELEASES = ("0.9.10", "0.12.12", "0.17.8")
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
_PRINTER = """\
[measurers.{0}]
command = ["cat", "{{root}}/{0}"]
format = "json"
unread = "ignore"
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
        programs = {
            each: str(install("ruff", each, scratch.root) / "ruff") for each in RUFF_RELEASES
        }
        newest = programs[RUFF_RELEASES[-1]]
        scratch.configure(_RUFF.format(program=newest))
        command = open_workspace(scratch.root).config.settings().command
        _, *arguments = expand(command, {}, {"args": [], "paths": ["."]})
        for releases, target in zip(pairwise(RUFF_RELEASES), (1.3, 1.5), strict=True):
            old, new = (programs[each] for each in releases)
            ours, bare = side_by_side(
                partial(scratch.run, "compare", "--old", old, "--new", new, "--exit-zero"),
                partial(_bare, [[old, *arguments], [new, *arguments]], trees),
            )
            work = f"`compare` of ruff {' and '.join(releases)}, four corpora"
            yield Figure(work, ours.seconds, "s", target, bare.seconds, "the bare runs")
            yield Figure("The same: its largest process", ours.mebibytes, "MiB", 250)
        ours, bare = side_by_side(
            partial(scratch.run, "measure"), partial(_bare, [[newest, *arguments]], trees)
        )
    yield Figure("`measure` with ruff", ours.seconds, "s", 1.4, bare.seconds, "the bare runs")


def many_findings() -> Iterator[Figure]:
    """Two stand-ins that print JSON lines, of which every hundredth differs."""
    with made_up_corpus({f"{n}.py": "x = 1\n" * 1000 for n in range(1000)}, "python") as scratch:
        for name, total in (("few", 100_000), ("many", 1_000_000)):
            for side in ("old", "new"):
                with (scratch.root / f"{name}-{side}").open("w", encoding="utf-8") as output:
                    for n in range(total):
                        finding = {"path": f"{n // 1000}.py", "line": n % 1000 + 1, "kind": "K"}
                        print(json.dumps(finding | {"message": side * (n % 100 == 0)}), file=output)
        names = [f"{name}-{side}" for name in ("few", "many") for side in ("old", "new")]
        scratch.configure("".join(map(_PRINTER.format, names)))
        few, many = side_by_side(
            partial(scratch.run, "compare", *names[:2], "--exit-zero"),
            partial(scratch.run, "compare", *names[2:], "--exit-zero"),
            rounds=3,
        )
    work, tenth = "`compare` of a million findings on each side", "a tenth as many"
    yield Figure(work, many.seconds, "s", 12, few.seconds, tenth)
    yield Figure("The same: memory", many.mebibytes, "MiB", 12, few.mebibytes, tenth)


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
