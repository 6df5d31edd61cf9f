"""A command that runs once for each file, against xargs."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from benchmarks.figures import Figure, program, side_by_side, timed
from benchmarks.workspaces import Scratch, made_up_corpus
from corpora.system.processes import usable_cores

FILES = 5_000
_CONFIGURATION = """\
measurer = "parser"

[measurers.parser]
files = ["src/**"]
command = {}
format = "{}"
expect = "none"
"""


class _Parser(NamedTuple):
    command: str
    language: str
    suffix: str
    function: str
    """Source with a place for a number."""
    target: float = 1.3
    format: str = "exit"


_GCC = _Parser("gcc -fsyntax-only", "c", "c", "int f{0}(int x) {{ return x ? x + {0} : 0; }}\n")
_BASH = _Parser("bash -n", "shell", "sh", 'f{0}() {{ if [ "$1" ]; then echo {0}; fi; }}\n', 1.4)
"""It is done in about two milliseconds, so this is the worst case."""
_AST = _Parser(
    f"{sys.executable} -S -m ast", "python", "py", "def f{0}(x): return x + {0}\n", format="stdout"
)


@contextmanager
def _corpus(parser: _Parser, number: int) -> Iterator[Scratch]:
    body = "".join(map(parser.function.format, range(40)))
    files = {
        f"src/{n % 50}/file_{n}.{parser.suffix}": body + parser.function.format(40 + n)
        for n in range(number)
    }
    with made_up_corpus(files, parser.language) as scratch:
        command = json.dumps([*parser.command.split(), "{file}"])
        scratch.configure(_CONFIGURATION.format(command, parser.format))
        yield scratch


def _figures(parser: _Parser) -> Iterator[Figure]:
    with _corpus(parser, FILES) as large, _corpus(parser, FILES // 10) as small:
        xargs = f"find src -type f | xargs -n1 -P{usable_cores()} {parser.command}"
        many, floor, few = side_by_side(
            partial(large.run, "measure"),
            partial(timed, ["sh", "-c", xargs], cwd=large.root / "origin"),
            partial(small.run, "measure"),
            rounds=3,
        )
    work = f"`{parser.command} {{file}}` on {FILES:,} files"
    yield Figure(work, many.seconds, "s", parser.target, floor.seconds, "`xargs -n1 -P`")
    yield Figure("The same: growth of time", many.seconds, "s", 12, few.seconds, "a tenth as many")


def run() -> Iterator[Figure]:
    program("gcc", "apt install gcc")
    yield from _figures(_GCC)
    yield from _figures(_BASH)


def snapshots() -> Iterator[Figure]:
    with _corpus(_AST, FILES) as scratch:
        xargs = f"find src -type f | xargs -n1 -P{usable_cores()} {_AST.command} >/dev/null"
        ours, floor = side_by_side(
            partial(scratch.run, "bless", "--reason", "A benchmark."),
            partial(timed, ["sh", "-c", xargs], cwd=scratch.root / "origin"),
            rounds=1,
        )
    work = f"`bless` of what `python -m ast {{file}}` prints for {FILES:,} files"
    yield Figure(work, ours.seconds, "s", _AST.target, floor.seconds, "`xargs -n1 -P`")
    yield Figure("The same: its largest process", ours.mebibytes, "MiB", 250)
