"""What the sandbox costs: the same work with it, and with `sandbox = false`."""

from collections.abc import Iterator
from functools import partial

from benchmarks import comparing, each_file
from benchmarks.figures import Cost, Figure, side_by_side
from benchmarks.releases import install
from benchmarks.workspaces import Scratch

_WITHOUT = "`sandbox = false`"


def _with_and_without(scratch: Scratch, *arguments: str, rounds: int) -> list[Cost]:
    """The measurer's table must be the last in the configuration."""
    sealed = (scratch.root / "corpora.toml").read_text("utf-8")

    def run(configuration: str) -> Cost:
        scratch.configure(configuration)
        return scratch.run(*arguments)

    unsealed = f"{sealed}sandbox = false\n"
    return side_by_side(partial(run, sealed), partial(run, unsealed), rounds=rounds)


def run() -> Iterator[Figure]:
    with comparing._python_corpora() as (scratch, _):
        releases = comparing.RUFF_RELEASES[-2:]
        old, new = (str(install("ruff", each, scratch.root) / "ruff") for each in releases)
        scratch.configure(comparing._RUFF.format(program=new))
        arguments = ("compare", "--old", old, "--new", new, "--exit-zero")
        sealed, unsealed = _with_and_without(scratch, *arguments, rounds=11)
    work = "`compare` of two ruff releases, in the sandbox"
    yield Figure(work, sealed.seconds, "s", 1.03, unsealed.seconds, _WITHOUT)
    with each_file._corpus(each_file._BASH, each_file.FILES) as scratch:
        sealed, unsealed = _with_and_without(scratch, "measure", rounds=5)
    work = f"`bash -n {{file}}` on {each_file.FILES:,} files, in the sandbox"
    yield Figure(work, sealed.seconds, "s", 1.1, unsealed.seconds, _WITHOUT)
