"""The results of `run` and `freeze`, for people and for programs."""

import re
import shlex
from typing import Any

from corpora.model.measurements import Invocation
from corpora.model.running import FreezeResult, RunResult
from corpora.model.text import counted
from corpora.reports.screen import Screen, bad, dim, failures_json, good, strong, wary

_REPLAYED = 5


def run_json(result: RunResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        **result.pin._asdict(),
        "measurer": result.measurer,
        "findings": result.findings,
        "kept": result.kept and str(result.kept),
        "invocations": [each._asdict() | {"cwd": str(each.cwd)} for each in result.invocations],
        "failures": failures_json(result.failures),
        "warnings": result.warnings,
    }


def show_output(result: RunResult, out: Screen, err: Screen) -> None:
    """What the tool printed, each stream on its own."""
    for each in result.invocations:
        for screen, text in ((out, each.stdout), (err, each.stderr)):
            for line in re.finditer(r"(?!\Z)(.*?)(?:\r?\n|\Z)", text):
                screen.line(line[1].expandtabs(), wrap=False)
            screen.stream.flush()


def replay_line(invocation: Invocation) -> str:
    variables = (f"{name}={value}" for name, value in invocation.env.items())
    command = shlex.join([*invocation.launcher, "env", *variables, *invocation.argv])
    return f"cd {shlex.quote(str(invocation.cwd))} && {command}"


def show_run(result: RunResult, screen: Screen) -> None:
    if result.kept and result.invocations:
        screen.line(f"Kept {result.kept}. To run it again:")
        every = result.invocations
        # Of many runs on single files, those that ended badly are the ones to look at.
        if len(every) > _REPLAYED:
            every = (*(each for each in every if each.status), every[-1])[:_REPLAYED]
        for each in every:
            screen.line(strong(replay_line(each)), indent=2, wrap=False)
    if not result.failures:
        found = counted(result.findings, "finding")
        screen.line(dim(f"{result.measurer} gave {found} on {result.pin.repo}."))


def freeze_json(result: FreezeResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "corpora": [
            {**pin._asdict(), "file": file, "outcome": outcome, "versions": versions}
            for pin, file, outcome, versions in result.corpora
        ],
        "failures": failures_json(result.failures),
    }


def show_freeze(result: FreezeResult, screen: Screen) -> None:
    rows = [
        (pin.repo, len(versions), file, (dim if outcome == "unchanged" else wary)(outcome))
        for pin, file, outcome, versions in result.corpora
    ]
    if rows:
        screen.table(("Corpus", "Packages", "File", ""), rows)
        screen.line()
    asked = counted(len(rows) + len(result.failures), "corpus", "corpora")
    screen.line((bad if result.failures else good)(f"Froze {len(rows)} of {asked}."))
    if changed := [each.file for each in result.corpora if each.outcome != "unchanged"]:
        screen.next_steps(f"git add {shlex.quote(changed[0].rpartition('/')[0])}")
