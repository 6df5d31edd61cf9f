"""Text that the Markdown and HTML reports share, and the output of the `report` command."""

from typing import Any

from corpora.errors import Problem
from corpora.model.coverage import Candidate
from corpora.model.grid import Cell, Grid
from corpora.model.reporting import Precision, ReportData, ReportResult
from corpora.model.text import counted
from corpora.reports.gaps import tally_text
from corpora.reports.screen import Screen, bad, good

PRECISION_HEADERS = ("Kind", "Right", "Sampled", "Precision", "95% interval")
ABOUT_PRECISION = (
    "Precision is the share of findings that are right. Only verdicts on findings that were drawn "
    "at random count here. To draw more, run `corpora judge --sample N`."
)


def guard_verdict(report: ReportData) -> str:
    summary = report.summary
    locked = counted(sum(c.locked for c in summary.candidates), "locked corpus", "locked corpora")
    scope = f"{counted(len(summary.kinds), 'kind')} and {locked}"
    if report.failures is None:
        return "There is no selection yet, so the guard has checked nothing."
    if report.failures:
        return f"The guard fails, with {counted(len(report.failures), 'failure')} on {scope}."
    return f"The guard passes on {scope}."


def grid_verdict(grid: Grid) -> str:
    state = "complete" if grid.complete else "incomplete"
    stale = ", on stale observations" if grid.stale else ""
    return f"Coverage is {state}{stale}: {tally_text(grid)}."


def cell_text(cell: Cell, grid: Grid) -> str:
    """A cell's count or verdict, with the reference's count if a floor makes that matter."""
    count = f"{'~' if cell.inferred else ''}{cell.total:,}"
    compared = grid.floor is not None and cell.reference is not None
    count += f" of {cell.reference:,}" if compared else ""
    if cell.verdict == "pass":
        return count
    if cell.verdict == "fail" and compared:
        return f"fail, {count}"
    return "waived" if cell.waiver else cell.verdict


def candidate_status(candidate: Candidate) -> str:
    if candidate.locked:
        return "locked, kept" if candidate.kept else "locked"
    if candidate.rejected:
        return "rejected"
    return "not measured" if candidate.tracked_files is None else "undecided"


def precision_figures(precision: Precision) -> tuple[str, str, str, str]:
    low, high = precision.interval
    counts = f"{precision.right:,}", f"{precision.sampled:,}"
    return *counts, f"{precision.share:.1%}", f"{low:.1%} to {high:.1%}"


def as_json(result: ReportResult) -> dict[str, Any]:
    shown = {"text": result.text} if result.file is None else {"file": result.file}
    return {"ok": result.exit_code == 0, "format": result.format, "state": result.state, **shown}


def problems(result: ReportResult) -> list[Problem]:
    state = "is out of date" if result.state == "stale" else "does not exist"
    message = f"{state}. Run the same `corpora report` without --check, and commit the result."
    return [Problem(message, result.file or "")] if result.exit_code else []


def show(result: ReportResult, screen: Screen) -> None:
    if result.file is None:
        screen.raw(result.text.encode())
    elif result.exit_code:
        screen.line(bad("Stale: "), f"{result.file} {problems(result)[0].message}")
    else:
        screen.line(good("Wrote " if result.state == "written" else "Up to date: "), result.file)
