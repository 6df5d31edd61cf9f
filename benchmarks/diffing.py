"""`corpora diff` on a million findings: a tool's output and a baseline, read, matched and shown."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from benchmarks.figures import Cost, Figure, side_by_side
from benchmarks.workspaces import Scratch, made_up_corpus

FINDINGS = 1_000_000
FILES = 2_000
KINDS = 500
CONFIGURATION = """\
measurer = "lint"

[measurers.lint]
command = ["cat", "{root}/output.txt"]
format = "text"
"""


def _output(findings: int, changed_every: int = 0) -> Iterator[str]:
    """A linter's report. Every message is different, so that none can be shared in memory."""
    for n in range(findings):
        verb = "is never read" if changed_every and n % changed_every == 0 else "is never used"
        place = f"src/module_{n % FILES}.py:{n // FILES + 1}:{n % 7 + 1}"
        yield f"{place}: R{n % KINDS:03} Local variable `name_{n}` {verb}\n"


@contextmanager
def _blessed(findings: int) -> Iterator[Scratch]:
    files = {f"src/module_{n}.py": f"x = {n}\n" * (findings // FILES) for n in range(FILES)}
    with made_up_corpus(files, "python") as scratch:
        scratch.configure(CONFIGURATION)
        _say(scratch, _output(findings))
        scratch.run("bless", "--reason", "A benchmark")
        yield scratch


def _say(scratch: Scratch, lines: Iterator[str]) -> None:
    with (scratch.root / "output.txt").open("w", encoding="utf-8") as output:
        output.writelines(lines)


def _diff(scratch: Scratch, changed: int) -> Cost:
    cost = scratch.run("diff", "--format", "markdown", "--exit-zero", "--offline")
    if f"0 added, 0 removed, {changed:,} changed" not in cost.output.partition("\n")[0]:
        raise RuntimeError(f"the diff is wrong: {cost.output[:200]}")
    return cost


def run() -> Iterator[Figure]:
    tenth = FINDINGS // 10
    with _blessed(FINDINGS) as large, _blessed(tenth) as small:
        _say(large, _output(FINDINGS, changed_every=10))
        _say(small, _output(tenth, changed_every=10))
        runs = partial(_diff, large, FINDINGS // 10), partial(_diff, small, tenth // 10)
        many, few = side_by_side(*runs, rounds=3)
        work = "`diff` of a million findings, a tenth changed"
        yield Figure(work, many.seconds, "s", 20)
        yield Figure("The same: memory", many.mebibytes, "MiB", 1024)
        yield Figure(
            "The same: growth of time", many.seconds, "s", 12, few.seconds, "a tenth as many"
        )
        yield Figure(
            "The same: growth of memory",
            many.mebibytes,
            "MiB",
            12,
            few.mebibytes,
            "a tenth as many",
        )
        _say(large, _output(FINDINGS, changed_every=1))
        worst = _diff(large, FINDINGS)
        work = "`diff` of a million findings, all changed"
        yield Figure(work, worst.seconds, "s", 20)
        yield Figure("The same: memory", worst.mebibytes, "MiB", 1024)


def with_verdicts() -> Iterator[Figure]:
    """A thousand changes, of which each has a verdict, among 100,000 verdicts."""
    with _blessed(FINDINGS // 10) as scratch:
        _say(scratch, _output(FINDINGS // 10, changed_every=100))
        result = json.loads(scratch.run("diff", "--json", "--exit-zero").output)
        groups = [group["id"] for group in result["groups"]]
        scratch.run("judge", *groups, "--as", "right", "--reason", "A benchmark")
        (file,) = (scratch.root / "corpora/verdicts").rglob("*.jsonl")
        judged = file.read_text("utf-8")
        others = "".join(judged.replace('"code": "', f'"code": "{n}') for n in range(99))

        def diff(verdicts: str) -> Cost:
            file.write_text(verdicts, "utf-8")
            return _diff(scratch, FINDINGS // 1000)

        many, none = side_by_side(partial(diff, judged + others), partial(diff, ""), rounds=5)
    yield Figure("What 100,000 verdicts add to a `diff`", many.seconds - none.seconds, "s", 1)
