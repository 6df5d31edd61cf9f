"""Where the processor time of a hunt goes, and whether its memory grows with the minutes."""

import sys
from collections.abc import Iterator

from benchmarks.figures import Figure, timed
from benchmarks.releases import install
from benchmarks.workspaces import Scratch, real_entries, workspace

MINUTES = 2
_CONFIGURATION = """\
measurer = "pyflakes"

[measurers.pyflakes]
files = ["*.py"]
command = ["{program}", "."]
format = "text"
"""
_HUNT = """
import os, resource, sys
import corpora
result = corpora.hunt(minutes=float(sys.argv[1]), cache_dir=sys.argv[2], jobs=1)
assert result.mutants and not result.failures, result
times = os.times()
print(sum(times[:4]), sum(times[2:4]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def _hunt(scratch: Scratch, minutes: float) -> list[float]:
    """All the processor seconds, those of the tool's processes, and the peak MiB of corpora."""
    cost = timed([sys.executable, "-c", _HUNT, str(minutes), scratch.cache], cwd=scratch.root)
    return [float(word) for word in cost.output.split()]


def run() -> Iterator[Figure]:
    with workspace(real_entries(["psf/requests"])) as scratch:
        program = install("pyflakes", "3.4.0", scratch.root / "tools") / "pyflakes"
        scratch.configure(_CONFIGURATION.format(program=program))
        scratch.run("fetch")
        *_, early_memory = _hunt(scratch, MINUTES / 4)
        seconds, tool_seconds, memory = _hunt(scratch, MINUTES)
    work = f"`hunt` in Pyflakes for {MINUTES} minutes: processor time"
    yield Figure(work, seconds, "s", 2, tool_seconds, "that of Pyflakes")
    yield Figure("The same: memory", memory, "MiB", 1.1, early_memory, "a quarter as long")
