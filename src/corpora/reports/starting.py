"""The results of `init` and `demo`, for people and for programs."""

import shlex
from typing import Any

from corpora.model.starting import DemoResult, InitResult
from corpora.model.text import counted
from corpora.reports import bisection, cache, checking, gaps, observing, selecting
from corpora.reports.screen import Screen, Styled, dim, good


def init_json(result: InitResult) -> dict[str, Any]:
    return {"root": str(result.root), "created": result.created, "kept": result.kept}


def show_init(result: InitResult, screen: Screen) -> None:
    for file in result.created:
        screen.line(good("created "), file)
    for file in result.kept:
        screen.line(dim("kept    "), file)
    screen.line()
    pin = () if result.corpora else ("corpora add OWNER/NAME OWNER/NAME@TAG",)
    screen.next_steps(*pin, "corpora update --select")


def demo_json(result: DemoResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "root": str(result.root),
        "select": selecting.as_json(result.selected),
        "check": checking.as_json(result.checked),
        "spoiled": checking.as_json(result.spoiled),
        "gaps": gaps.as_json(result.gaps),
        "bisect": bisection.as_json(result.bisected),
        "report": str(result.page),
    }


def show_demo(result: DemoResult, screen: Screen) -> None:
    quiet = Screen(screen.stream, advises=False)

    def step(command: str, purpose: str) -> Screen:
        screen.line()
        screen.line(Styled(f"$ {command}", "bold cyan"), wrap=False)
        screen.line(dim(purpose))
        screen.line()
        return quiet

    samples = counted(len(result.measured.corpora), "sample project")
    screen.line(f"{samples} are now git repositories, and manifest.json pins them.")
    purpose = "Bring the pinned commits, and hash every file against them."
    cache.show_fetch(result.fetched, step("corpora fetch --all", purpose))
    purpose = "Count calls, imports and seven other kinds with the built-in measurer."
    measured = result.measured._replace(file="observations.json")
    observing.show(measured, step("corpora measure", purpose))
    purpose = "Derive a bar for each kind, and lock the smallest set that meets them all."
    selecting.show(result.selected, step("corpora select --patch | git apply", purpose), [], [])
    checking.show(result.checked, step("corpora check", "Derive that claim again, as CI would."))
    purpose = f"A spoiled copy, as if the tool had stopped seeing {result.lost_kind}."
    checking.show(result.spoiled, step("corpora -C spoiled check", purpose))
    purpose = "Totals hide holes, so look at each kind in each language."
    gaps.show(result.gaps, step("corpora gaps", purpose))
    purpose = "The small linter in tidy/ has gone wrong. Find the commit, and a test for it."
    bisection.show(result.bisected, step(result.bisect_command, purpose))
    screen.line()
    screen.next_steps(
        f"cd {shlex.quote(str(result.root))} && corpora audit guard",
        lead="Next, see the guard attacked:",
    )
    screen.next_steps(
        "corpora init",
        "corpora add psf/requests spf13/cobra",
        "corpora update --select",
        lead="Or start on real repositories, in your own project:",
    )
    screen.line()
    screen.line("The HTML report: ", str(result.page), wrap=False)
