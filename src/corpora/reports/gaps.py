"""The result of `gaps`, for people and for programs. It stays short with hundreds of kinds."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from corpora.errors import Problem
from corpora.model.grid import Cell, Gap, GapsResult, Grid
from corpora.model.text import counted, some
from corpora.reports.checking import ROWS, STYLES
from corpora.reports.screen import Part, Screen, Styled, bad, dim, good, strong, wary

_REMEDIES = 12
_FILES = 20
_STALE = 3


def _cell_json(cell: Cell) -> dict[str, Any]:
    return {
        "language": cell.language,
        "kind": cell.kind,
        "verdict": cell.verdict,
        "count": cell.total,
        "reference": cell.reference,
        "repos": list(cell.corpora),
        "inferred": cell.inferred,
        "deferred": cell.deferred,
        "waiver": cell.waiver,
    }


def _gap_json(gap: Gap) -> dict[str, Any]:
    return {
        "language": gap.cell.language,
        "kind": gap.cell.kind,
        "verdict": gap.cell.verdict,
        "priority": round(gap.priority, 6),
        "impact": gap.impact,
        "reach": round(gap.reach, 6),
        "invariant": gap.invariant,
        "technique": gap.technique,
        "advice": gap.advice,
        "candidates": gap.candidates,
        "referenceCount": gap.cell.reference or 0,
        "examples": [{"repo": site.repo, "site": site.place} for site in gap.cell.examples],
    }


def as_json(result: GapsResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "complete": result.grid.complete,
        "cells": [*map(_cell_json, result.grid.cells)],
        "gaps": [*map(_gap_json, result.grid.gaps)],
        "unreached": result.grid.unreached,
        "keep": result.grid.keep,
        "ledger": result.ledger,
        "lost": result.lost,
        "staleObservations": result.grid.stale,
    }


def _unrecorded(result: GapsResult) -> str:
    state = "is out of date" if result.ledger == "stale" else "does not exist"
    if result.lost:
        state = "was not written" if result.refused else state
        return (
            f"The ledger {state}. If the loss is meant, run `corpora gaps --write --reason TEXT`."
        )
    return f"The ledger {state}. Run `corpora gaps --write`."


def problems(result: GapsResult) -> list[Problem]:
    found = [Problem(_unrecorded(result), result.ledger_file)] if result.unrecorded else []
    if result.strict:
        grid = result.grid
        found += [Problem(cause, place="stale-observation") for cause in grid.stale]
        found += [Problem(g.advice, place=f"{g.cell.name} is {g.cell.verdict}") for g in grid.gaps]
    return found


def _mark(cell: Cell) -> Styled:
    count = f"{'~' if cell.inferred else ''}{cell.total}"
    count += "" if cell.reference is None else f" of {cell.reference}"
    marks = {"pass": count, "fail": f"FAIL {count}"}
    return STYLES[cell.verdict](marks.get(cell.verdict, cell.verdict))


def _show_cells(grid: Grid, screen: Screen) -> None:
    rows: list[list[Part]] = [
        [f"{kind} (deferred)" if any(cell.deferred for cell in row) else kind, *map(_mark, row)]
        for kind, row in grid.rows
    ]
    screen.table(("Kind", *grid.languages), rows, right=range(1, len(grid.languages) + 1))
    inferred = any(cell.inferred for cell in grid.cells)
    legend = "; ~ is inferred from a corpus's totals" if inferred else ""
    if any(cell.reference is not None for cell in grid.cells):
        legend += '; "of" gives the reference\'s count'
    screen.line(dim(f"A count is a pass{legend}."))


def _show_tallies(grid: Grid, screen: Screen) -> None:
    tally = Counter[tuple[str, str]]((cell.language, cell.verdict) for cell in grid.cells)
    rows: list[list[Part]] = [[g, *(tally[g, each] for each in STYLES)] for g in grid.languages]
    screen.table(("Language", *STYLES), rows)
    deferred = len({cell.kind for cell in grid.cells if cell.deferred})
    marked = f", {deferred} of them deferred" if deferred else ""
    screen.line(dim(f"{len(grid.kinds)} kinds{marked}. --full shows every cell and gap."))


def _show_remedy(gaps: Sequence[Gap], screen: Screen, full: bool) -> None:
    gap, cell = gaps[0], gaps[0].cell
    kinds = some([each.cell.kind for each in gaps], len(gaps) if full else 10)
    what = cell.name if len(gaps) == 1 else f"{cell.language}, {len(gaps)} kinds: {kinds}"
    rank = dim(f" (priority {gap.priority:.2f}{', deferred' if cell.deferred else ''})")
    screen.line(STYLES[cell.verdict](f"{cell.verdict} "), strong(what), rank)
    shared = f"A locked corpus exercises each in {cell.language}."
    screen.line("Must hold: ", gap.invariant if len(gaps) == 1 else shared, indent=2)
    others = [repo for repo in gap.candidates[1:] if all(repo in g.candidates for g in gaps)]
    also = f" Or {some(others, 3)}." if others and gap.technique == "lock" else ""
    screen.line(gap.advice, also, indent=2)
    for site in cell.examples:
        screen.line(f"{site.repo}  {site.place}", indent=4, wrap=False)


def _show_remedies(grid: Grid, screen: Screen, full: bool) -> None:
    remedies = grid.remedies
    most = len(remedies) if full else _REMEDIES
    for gaps in remedies[:most]:
        screen.line()
        _show_remedy(gaps, screen, full)
    if rest := [gap.cell.name for gaps in remedies[most:] for gap in gaps]:
        screen.line()
        screen.line(f"{counted(len(rest), 'more gap')} (see --full): {some(rest)}.")


def _show_unreached(grid: Grid, screen: Screen, full: bool) -> None:
    """List the tool's functions that no locked corpus reaches, the file with the most first."""
    files = sorted(grid.unreached.items(), key=lambda item: -len(item[1]))
    totals = Counter(kind.partition("::")[0] for kind in grid.functions)
    reached = sum(cell.verdict == "pass" and cell.kind in grid.functions for cell in grid.cells)
    screen.line(f"The locked corpora reach {reached} of {counted(totals.total(), 'function')}.")
    for path, names in files if full else files[:_FILES]:
        screen.line()
        screen.line(strong(path), dim(f" ({len(names)} of {totals[path]} not reached)"))
        screen.line(some(names, len(names) if full else 10), indent=2)
    if not full and (rest := [path for path, _ in files[_FILES:]]):
        screen.line()
        screen.line(f"{counted(len(rest), 'more file')} (see --full): {some(rest)}.")
    if files:
        screen.line()
        screen.line('Pin a corpus that reaches them, or waive them, as in "PATH::*".')


def _show_keep(result: GapsResult, screen: Screen) -> None:
    closed = counted(sum(gap.technique == "lock" for gap in result.grid.gaps), "gap")
    screen.line()
    lines = f'"keep": {json.dumps(result.grid.keep, indent=2)}'.split("\n")
    where = "`keep` in selection.json" if result.has_keep else "selection.json"
    screen.line(f"To close {closed}, add this to {where}:")
    for line in lines[1:-1] if result.has_keep else lines:
        screen.line(line, indent=2, wrap=False)


def tally_text(grid: Grid) -> str:
    """Count the cells by verdict, as in `45 cells, 32 pass, 13 unknown`."""
    tally = Counter[str](cell.verdict for cell in grid.cells)
    verdicts = (f"{tally[each]} {each}" for each in STYLES if tally[each])
    return ", ".join([counted(len(grid.cells), "cell"), *verdicts])


def _show_outcome(result: GapsResult, screen: Screen) -> None:
    grid = result.grid
    for cause in grid.stale[:_STALE]:
        screen.line((bad if result.strict else wary)("Stale: "), cause)
    if len(grid.stale) > _STALE:
        screen.line(dim(f"and {len(grid.stale) - _STALE} more like it (see --json)"), indent=2)
    if grid.unreferenced:
        unseen = f"the reference has not measured {some(grid.unreferenced)}"
        screen.line(wary("No blind spot can show yet: "), f"{unseen}. Run `corpora measure`.")
    if result.lost:
        screen.line(bad("Lost since the ledger: "), some(result.lost), ".")
    for loss in result.losses[:_REMEDIES]:
        screen.line(loss, indent=2)
    blind = sum(cell.verdict == "fail" for cell in grid.cells)
    state = "Complete" if grid.complete else "Incomplete"
    state += f", with {counted(blind, 'blind spot')}" if blind else ""
    state += ", on stale observations" if grid.stale else ""
    style = good if grid.sound else bad if result.strict else wary
    screen.line(style(f"{state}: "), f"{tally_text(grid)}.")
    if result.ledger == "written":
        screen.line(f"Wrote {result.ledger_file}. `corpora check` now fails if a pass is lost.")
    elif result.ledger == "stale" or result.unrecorded:
        screen.line((bad if result.unrecorded else wary)(_unrecorded(result)))


def show(result: GapsResult, screen: Screen, *, full: bool = False) -> None:
    grid = result.grid
    table = grid.without_functions()
    if table.cells:
        (_show_tallies if len(table.kinds) > ROWS and not full else _show_cells)(table, screen)
    elif not grid.functions:
        screen.line("There is no language group or no kind. Set `languages` and `kinds`.")
    _show_remedies(table, screen, full)
    if grid.functions:
        if table.cells:
            screen.line()
        _show_unreached(grid, screen, full)
    if grid.keep and result.has_selection:
        _show_keep(result, screen)
    screen.line()
    _show_outcome(result, screen)
    if grid.stale or result.unrecorded:
        return  # Nothing should be locked or recorded on such counts, and each has its repair.
    if grid.keep or not result.has_selection:
        screen.next_steps("corpora update --select")
    elif result.ledger == "absent":
        screen.next_steps("corpora update    # writes the ledger, so that `check` notices a loss")
