"""The result of `check`, for people and for programs."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from corpora.errors import Problem
from corpora.model.coverage import CheckResult, Diagnostic, KindCoverage
from corpora.model.text import counted
from corpora.reports.screen import Part, Screen, bad, dim, good, wary

STYLES = {"pass": good, "fail": bad, "unknown": wary, "n/a": dim}
ROWS = 24
"""With more kinds than this, a tally replaces the table."""
_NOTES_PER_CODE = 3


def diagnostics_json(diagnostics: Sequence[Diagnostic]) -> list[dict[str, Any]]:
    return [
        {"code": each.code, "message": each.message}
        | ({"file": each.file, "line": each.line} if each.file else {})
        for each in diagnostics
    ]


def as_json(result: CheckResult) -> dict[str, Any]:
    return {
        "ok": result.ok,
        "checkedKinds": result.checked_kinds,
        "checkedCorpora": result.checked_corpora,
        "kinds": {
            each.kind: {
                "threshold": each.bar,
                "stated": each.stated,
                "derived": each.derived,
                "count": each.best,
                "repo": each.supplier,
                "verdict": each.verdict,
                "deferred": each.deferred,
                "waiver": each.waiver,
            }
            for each in result.kinds
        },
        "languages": {
            each.group: {"files": each.files, "repos": each.suppliers} for each in result.languages
        },
        "deferredKinds": [each.kind for each in result.kinds if each.deferred],
        "extraLicenses": result.extra_licenses,
        "failures": diagnostics_json(result.failures),
        "notes": diagnostics_json(result.notes),
        "warnings": result.warnings,
    }


def problems(result: CheckResult) -> list[Problem]:
    return [Problem(each.message, each.file, each.line, each.code) for each in result.objections]


def _row(each: KindCoverage) -> list[Part]:
    verdict = STYLES[each.verdict](each.marked_verdict)
    return [each.kind, each.bar, each.best, each.supplier or "-", verdict]


def show_kinds(kinds: Sequence[KindCoverage], screen: Screen) -> None:
    """Show a row for each kind, or a tally if there are very many."""
    if len(kinds) > ROWS:
        verdicts: list[str] = [each.verdict for each in kinds]
        words = {"pass": "at their bar", "fail": "under it", "unknown": "with no evidence"}
        tally = [f"{n} {text}" for each, text in words.items() if (n := verdicts.count(each))]
        screen.line(f"{len(kinds)} kinds: {', '.join(tally)}. ", dim("--json lists them."))
    elif kinds:
        screen.table(("Kind", "Bar", "Count", "Supplier", "Verdict"), map(_row, kinds))
    if deferred := sum(each.deferred for each in kinds):
        held = "held against every measured candidate, which `corpora measure --all` keeps true"
        screen.line(f"{counted(deferred, 'kind')} deferred: {held}.")


def _show_notes(result: CheckResult, screen: Screen) -> None:
    style = bad if result.strict else wary
    for code, group in groupby(result.notes, key=lambda note: note.code):
        notes = list(group)
        show_all = result.strict or len(notes) == _NOTES_PER_CODE + 1
        most = len(notes) if show_all else _NOTES_PER_CODE
        for note in notes[:most]:
            screen.line(style(f"note [{code}] "), note.message)
        if len(notes) > most:
            screen.line(dim(f"and {len(notes) - most} more like it (see --json)"), indent=2)


def show_warnings(result: CheckResult, screen: Screen) -> None:
    for warning in result.warnings:
        screen.line(wary("warning: "), warning)


def show_failures(failures: Sequence[Diagnostic], screen: Screen) -> None:
    for each in failures:
        screen.line(bad(f"[{each.code}] "), dim(f"{each.file}:{each.line}"))
        screen.line(each.message, indent=2)


def show(result: CheckResult, screen: Screen) -> None:
    show_kinds(result.kinds, screen)
    if result.languages:
        groups = (f"{each.group} {each.files}" for each in result.languages)
        screen.line("Locked files: ", ", ".join(groups), ".")
    if result.extra_licenses:
        screen.line(wary("Extra licences allowed: "), ", ".join(result.extra_licenses), ".")
    show_warnings(result, screen)
    if result.notes:
        screen.line()
        _show_notes(result, screen)
    if result.failures:
        screen.line()
    show_failures(result.failures, screen)
    screen.line()
    corpora = counted(result.checked_corpora, "corpus", "corpora")
    checked = f"{counted(result.checked_kinds, 'kind')} and {corpora} checked"
    notes = f", {counted(len(result.notes), 'note')}" if result.notes else ""
    if result.ok:
        screen.line(good("Passed: "), f"{checked}{notes}.")
        drift = (
            "corpora update --check    # in CI: this, and that the tool still gives these counts"
        )
        screen.next_steps("corpora gaps              # what the totals hide", drift)
    else:
        failures = counted(len(result.failures), "failure")
        why = " (--strict fails on notes)" if result.strict and result.notes else ""
        screen.line(bad("Failed: "), f"{failures}{notes}{why}; {checked}.")
