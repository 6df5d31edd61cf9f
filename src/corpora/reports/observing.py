"""The results of `measure` and `merge`, for people and for programs."""

from typing import Any

from corpora.errors import Problem
from corpora.model.observing import MeasureResult, Observed
from corpora.model.text import counted, some
from corpora.reports.differences.notices import REVISED
from corpora.reports.screen import Part, Screen, bad, dim, failures_json, good, wary

_SHOWN_WHEN_STORED = 12


def as_json(result: MeasureResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "measurer": result.measurer,
        "corpora": [
            {
                **each.pin._asdict(),
                "outcome": each.outcome,
                "files": each.files,
                "total": each.total,
                "drift": [drift._asdict() for drift in each.drift],
                "warnings": each.warnings,
                "read": each.read,
                "expected": each.expected,
                "unread": each.unread,
            }
            for each in result.corpora
        ],
        "failures": failures_json(result.failures),
        "pruned": result.pruned,
        "kindsAdded": result.kinds_added,
        "kindsRemoved": result.kinds_removed,
    }


def drift_lines(observed: Observed) -> list[str]:
    return [str(drift) for drift in observed.drift] or ["it has no stored observation"]


def problems(result: MeasureResult) -> list[Problem]:
    return [
        Problem("; ".join(drift_lines(each)), result.file, each.line, f"{each.pin.repo} drifted")
        for each in result.corpora
        if result.checked and each.outcome != "unchanged"
    ]


def show_listed_kinds(result: MeasureResult, screen: Screen) -> None:
    for verb, kinds in (("now", result.kinds_added), ("no longer", result.kinds_removed)):
        if kinds:
            screen.line(f"The tool {verb} lists {counted(len(kinds), 'kind')}: {some(kinds)}.")


def _show_changes(result: MeasureResult, screen: Screen) -> None:
    for each in result.corpora:
        if each.drift or (result.checked and each.outcome == "new"):
            lines = drift_lines(each)
            most = len(lines) if result.checked else _SHOWN_WHEN_STORED
            screen.line()
            screen.message(wary(each.pin.repo), "\n".join(["", *lines[:most]]))
            if len(lines) > most:
                screen.line(dim(f"and {len(lines) - most} more (see --json)"), indent=2)
    if any(each.revised and each.drift for each in result.corpora):
        screen.line(wary(REVISED))
    show_listed_kinds(result, screen)
    for key in result.pruned:
        screen.line("To prune: " if result.checked else "Pruned: ", key)
    if result.superseded and not result.shard:
        kept = counted(len(result.superseded), "observation")
        screen.line(dim(f"Kept {kept} of pins that left the manifest; --prune removes those."))


def _read(observed: Observed) -> Part:
    if observed.read is None:
        return wary("unknown")
    figures = f"{observed.read} of {observed.expected}"
    return wary(figures) if observed.unread else figures


def show(result: MeasureResult, screen: Screen) -> None:
    if result.corpora:
        style = {"new": wary, "changed": wary, "unchanged": dim}
        watched = ["Read"] if any(each.expected is not None for each in result.corpora) else []
        rows = [
            (
                c.pin.repo,
                c.files,
                *(_read(c) for _ in watched),
                c.total,
                style[c.outcome](c.outcome),
            )
            for c in result.corpora
        ]
        screen.table(("Corpus", "Files", *watched, "Total", "Observation"), rows, right=(2,))
    _show_changes(result, screen)
    expected = len(result.corpora) + len(result.failures)
    done = f"{len(result.corpora)} of {counted(expected, 'corpus', 'corpora')}"
    screen.line()
    if result.checked and result.changed:
        moved = sum(each.outcome != "unchanged" for each in result.corpora)
        where = f" in {moved} of {counted(expected, 'corpus', 'corpora')}" if moved else ""
        screen.line(bad("Drift: "), f"{result.file} is not what {result.measurer} sees{where}.")
        screen.next_steps("corpora update", lead="If that is meant:")
    elif result.failures:
        screen.line(bad(f"Measured {done}. "), "Those that failed keep their old observations.")
    elif result.checked and not result.corpora:
        screen.line("This shard has no corpora.")
    elif result.checked:
        screen.line(good("No drift: "), f"{done} measured again with {result.measurer}.")
    else:
        screen.line(good(f"Measured {done} "), f"with {result.measurer}, into {result.file}.")
        screen.next_steps(_next(result))


def _next(result: MeasureResult) -> str:
    if result.shard:
        return f"corpora merge FILE...    # {result.shard} and the other shards"
    if not result.has_selection or any(each.outcome == "new" for each in result.corpora):
        return "corpora update --select"
    if result.untouched and any(each.outcome == "changed" for each in result.corpora):
        others = counted(len(result.untouched), "other observation")
        return f"corpora update    # {others} may be out of date too"
    return "corpora update" if result.changed else "corpora check"
