"""The results of `update` and `remove`, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from corpora.errors import Problem
from corpora.model.text import counted, some
from corpora.model.upkeep import RemoveResult, UpdateResult
from corpora.reports import checking, observing
from corpora.reports.differences.notices import REVISED
from corpora.reports.screen import Part, Screen, bad, dim, failures_json, good, strong, wary

_MOST_LINES = 12
_MOST_DRIFT = 6


def updated_json(result: UpdateResult) -> dict[str, Any]:
    return {
        "ok": result.ok,
        "saved": result.saved,
        "written": result.written,
        "deleted": result.deleted,
        "merged": result.merged,
        "corpora": observing.as_json(result.measured)["corpora"],
        "baselines": [
            {"measurer": each.measurer, "repo": each.repo, "file": each.file, "state": each.state}
            for each in result.baselines
        ],
        "check": checking.as_json(result.check) if result.check else None,
        "ledger": result.ledger,
        "reports": {each.file: each.state for each in result.reports},
        "locked": result.newly_locked,
        "unlocked": result.unlocked,
        "losses": [each._asdict() for each in result.losses],
        "failures": failures_json(result.failures),
        "next": result.next,
    }


def problems(result: UpdateResult) -> list[Problem]:
    found = checking.problems(result.check) if result.check else []
    if result.saved:
        return found
    found += [Problem(each.message, each.file, place="loss") for each in result.losses]
    if result.checked:
        found += observing.problems(result.measured)
        if result.is_stale or result.guards_nothing:
            advice = f" Run `{result.next[0]}`." if result.next else ""
            found.append(Problem(f"The workspace is not up to date.{advice}"))
    return found


def _show_lines(lines: Sequence[str], screen: Screen, most: int = _MOST_LINES) -> None:
    for line in lines[:most]:
        screen.message("", line, indent=2)
    if len(lines) > most:
        screen.line(dim(f"and {len(lines) - most} more (see --json)"), indent=2)


def _show_drift(result: UpdateResult, screen: Screen) -> None:
    measured = result.measured
    for each in measured.corpora:
        if each.drift or (result.checked and each.outcome == "new"):
            screen.line(wary(each.pin.repo))
            _show_lines(observing.drift_lines(each), screen, _MOST_DRIFT)
            screen.line()
    if any(each.revised and each.drift for each in measured.corpora):
        screen.line(wary(REVISED))
    observing.show_listed_kinds(measured, screen)


def _tally(states: Sequence[str]) -> str:
    return ", ".join(f"{states.count(state)} {state}" for state in sorted(set(states)))


def _rows(result: UpdateResult) -> list[list[Part]]:
    """One row for each thing that was checked: its name, its verdict, and what that rests on."""
    differs = good("updated") if result.saved else bad("stale")
    same, absent = good("current"), dim("none")
    changed = _tally([each.outcome for each in result.measured.corpora])
    rows: list[list[Part]] = [
        ["Observations", differs if result.measured.changed else same, changed]
    ]
    for measurer in dict.fromkeys(each.measurer for each in result.baselines):
        states: list[str] = [each.state for each in result.baselines if each.measurer == measurer]
        verdict = same if set(states) == {"current"} else differs
        rows.append([f"Baselines of {measurer}", verdict, _tally(states)])
    if result.ledger == "absent":
        rows.append(["Ledger", absent, ""])
    else:
        rows.append(["Ledger", same if result.ledger == "current" else differs, ""])
    for report in result.reports:
        rows.append(["Report", same if report.state == "current" else differs, report.file or ""])
    if (check := result.check) is None:
        rows.append(["Coverage", absent, "there is no selection.json"])
    else:
        locked = counted(check.checked_corpora, "locked corpus", "locked corpora")
        scope = f"{counted(check.checked_kinds, 'kind')}, {locked}"
        rows.append(["Coverage", good("passes") if check.ok else bad("fails"), scope])
    return rows


def _show_files(written: Sequence[str], deleted: Sequence[str], screen: Screen) -> None:
    for verb, files in (("Wrote", written), ("Deleted", deleted)):
        if files:
            screen.line(f"{verb} {some(files)}.")


def _show_losses(result: UpdateResult, screen: Screen) -> None:
    for verb, repos in (("lock", result.newly_locked), ("unlock", result.unlocked)):
        if repos:
            done = f"{verb.title()}ed" if result.saved else f"Would {verb}"
            screen.line(f"{done} {some(repos)}.")
    if result.losses:
        screen.line(wary("Accepted:") if result.saved else bad("Losses:"))
    # Each sort is shortened alone, so that many baselines cannot hide a lost cell.
    for code in dict.fromkeys(each.code for each in result.losses):
        _show_lines([each.message for each in result.losses if each.code == code], screen)
    if result.saved:
        return
    if result.unlocked and any(each.code in ("cell", "floor") for each in result.losses):
        screen.line("A corpus stays locked if it is under keep in selection.json.")
    for name in sorted({each.measurer for each in result.baselines if each.has_diff}):
        screen.line(f"`corpora diff --measurer {name}` lists the findings that changed.")


def _show_outcome(result: UpdateResult, screen: Screen) -> None:
    guard_fails = result.check is not None and not result.check.ok
    if result.saved:
        if result.merged:
            screen.line(f"Merged both sides of {some(result.merged)}.")
        _show_files(result.written, result.deleted, screen)
        if guard_fails:
            screen.line(bad("Failed: "), "the files are up to date, but the coverage check fails.")
        else:
            screen.line(good("Up to date."))
        if result.merged:
            screen.line("Stage the files with `git add`, and go on with the merge.")
    elif not result.checked:
        losses = counted(len(result.losses), "loss", "losses")
        screen.line(bad("Nothing was written: "), f"{losses} without a reason.")
    elif result.ok:
        screen.line(good("Passed: "), "everything is up to date.")
    elif result.merged:
        screen.line(bad("Failed: "), f"a merge conflict is left in {some(result.merged)}.")
    elif result.guards_nothing:
        screen.line(bad("Failed: "), "with no selection and no baselines, nothing is guarded.")
    else:
        cause = "the files are out of date." if result.is_stale else "the coverage check fails."
        screen.line(bad("Failed: "), cause)


def show_updated(result: UpdateResult, screen: Screen) -> None:
    if result.failures:
        failed = counted(len(result.failures), "corpus", "corpora")
        screen.line(bad("Failed: "), f"{failed} gave no result. Nothing was written.")
        if result.next:
            screen.line("A new pin that the tool is not for can be taken out again.")
            screen.next_steps(*result.next)
        return
    _show_drift(result, screen)
    screen.table(("What", "State", ""), _rows(result))
    screen.line()
    _show_losses(result, screen)
    if result.check:
        checking.show_warnings(result.check, screen)
        checking.show_failures(result.check.failures, screen)
    _show_outcome(result, screen)
    if result.next:
        if "--reason" in result.next[-1]:
            screen.line("If the tool is wrong, mend it. If the losses are meant, say why for TEXT.")
        screen.next_steps(*result.next)


def removed_json(result: RemoveResult) -> dict[str, Any]:
    return {
        "ok": True,
        "removed": [pin._asdict() for pin in result.removed],
        "written": result.written,
        "deleted": result.deleted,
        "notes": result.notes,
        "cells": {name: {"old": old, "new": new} for name, (old, new) in result.cells.items()},
        "remainingFailures": checking.diagnostics_json(result.failures),
        "next": result.next,
    }


def show_removed(result: RemoveResult, screen: Screen) -> None:
    screen.line(good("Removed "), some([pin.short for pin in result.removed]), ".")
    _show_files(result.written, result.deleted, screen)
    for place, note in result.notes.items():
        screen.message(dim(f"With it went {place}:"), note)
    screen.line()
    if result.cells:
        gone = sum(new == 0 for _, new in result.cells.values())
        fall = f"The locked set now counts less in {counted(len(result.cells), 'cell')}"
        screen.line(strong(f"{fall}, and nothing in {gone} of them:" if gone else f"{fall}:"))
        cells = sorted(result.cells.items(), key=lambda item: item[1][1] / item[1][0])
        _show_lines([f"{name}: {old} -> {new}" for name, (old, new) in cells], screen)
    else:
        screen.line("That costs the locked set no coverage.")
    if result.next:
        screen.next_steps(*result.next)
    # The cells that the ledger misses have just been listed.
    elif failures := [each for each in result.failures if each.code != "ledger-regression"]:
        screen.line(wary("`check` now fails, and choosing again cannot mend that:"))
        _show_lines([each.message for each in failures], screen)
