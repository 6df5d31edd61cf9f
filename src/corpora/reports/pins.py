"""The results of `add` and `bump`, for people and for programs."""

import shlex
from typing import Any

from corpora.model.pinning import AddResult, BumpResult, Moved
from corpora.model.text import counted
from corpora.reports.screen import Part, Screen, bad, dim, failures_json, good, strong, wary

_MOST_ROWS = 30


def _after_add(result: AddResult) -> list[str]:
    return ["corpora update --select"] if result.added else []


def added_json(result: AddResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "added": [
            {
                **each.pin._asdict(),
                "license": each.license,
                "language": each.language,
                **each.settings,
                "warnings": each.warnings,
            }
            for each in result.added
        ],
        "present": [pin._asdict() for pin in result.present],
        "failures": failures_json(result.failures),
        "next": _after_add(result),
    }


def show_added(result: AddResult, screen: Screen) -> None:
    if result.added:
        rows = [(a.pin.repo, a.pin.sha[:12], a.license, a.language) for a in result.added]
        screen.table(("Corpus", "Commit", "Licence", "Language"), rows)
        screen.line()
    for pin in result.present:
        screen.line(f"{pin.short} is already pinned. `corpora bump` moves a pin.")
    asked = counted(len(result.added) + len(result.failures), "corpus", "corpora")
    if not result.added:
        screen.line(f"Nothing was added to {result.file}.")
        return
    share = f"{len(result.added)} of {asked}"
    done = bad(f"Added {share}") if result.failures else good(f"Added {asked}")
    screen.line(done, f" to {result.file}, unlocked.")
    if result.config_file:
        keys = dict.fromkeys(key for each in result.added for key in each.settings)
        screen.line(f"Wrote {', '.join(keys)} to {result.config_file}.")
    screen.next_steps(*_after_add(result))


def _after_bump(result: BumpResult) -> list[str]:
    if result.dry_run or not result.moved:
        return []
    # The move is a reason for the baselines of these corpora, and for no other loss.
    commands = []
    for measurer in sorted({name for each in result.moved for name in each.baselines}):
        pins = [each.pin for each in result.moved if measurer in each.baselines]
        reason = f"Move to {pins[0].sha[:12]}" if len(pins) == 1 else "Move the pin"
        repos = [pin.repo for pin in pins]
        commands.append(
            shlex.join(["corpora", "bless", *repos, "--measurer", measurer, "--reason", reason])
        )
    return [*commands, "corpora update --select"]


def _counts(moved: Moved) -> dict[str, tuple[int, int]]:
    """Map each changed kind to its old and new count. A missing kind counts as zero."""
    return {
        drift.place[2]: (drift.old or 0, drift.new or 0)
        for drift in moved.changes or ()
        if drift.place[:2] == ("status", "edgesByKind")
    }


def _moved_json(moved: Moved) -> dict[str, Any]:
    known = moved.changes is not None
    counts = {kind: {"old": old, "new": new} for kind, (old, new) in _counts(moved).items()}
    return {
        **moved.pin._asdict(),
        "oldSha": moved.old_sha,
        "license": moved.license,
        "oldLicense": moved.old_license,
        "counts": counts if known else None,
        "changes": [drift._asdict() for drift in moved.changes or ()] if known else None,
        "drift": [drift._asdict() for drift in moved.drift],
        "warnings": moved.warnings,
    }


def bumped_json(result: BumpResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "dryRun": result.dry_run,
        "measurer": result.measurer,
        "moved": [_moved_json(each) for each in result.moved],
        "current": [pin._asdict() for pin in result.current],
        "failures": failures_json(result.failures),
        "next": _after_bump(result),
    }


def _row(name: str, old: int, new: int) -> tuple[Part, ...]:
    share = "new" if not old else wary("gone") if not new else f"{(new - old) / old:+.1%}"
    return name, old, new, f"{new - old:+}", share


def _show_move(moved: Moved, screen: Screen) -> None:
    screen.line(strong(moved.pin.repo), f"  {moved.old_sha[:12]} -> {moved.pin.sha[:12]}")
    if moved.license != moved.old_license:
        screen.line(wary(f"The licence changes from {moved.old_license} to {moved.license}."))
    if moved.drift:
        screen.line(wary("Apart from the move, the tool has drifted from the stored observation:"))
        for drift in moved.drift[:_MOST_ROWS]:
            screen.line(str(drift), indent=2)
    if moved.changes is None:
        screen.line(wary("What the move does to the counts is unknown."))
        return
    counts = _counts(moved)
    largest = sorted(counts, key=lambda kind: (-abs(counts[kind][1] - counts[kind][0]), kind))
    rows = [_row(kind, *counts[kind]) for kind in largest[:_MOST_ROWS]]
    rows += [
        _row("(tracked files)", drift.old, drift.new)
        for drift in moved.changes
        if drift.place == ("trackedFiles",)
    ]
    if rows:
        screen.table(("Kind", "Old", "New", "Change", ""), rows, right=(3, 4))
    if len(counts) > _MOST_ROWS:
        screen.line(dim(f"and {len(counts) - _MOST_ROWS} more (see --json)"))
    if not counts:
        scope = " with the move" if moved.drift else ""
        screen.line(dim(f"No kind's count changes{scope}."))


def show_bumped(result: BumpResult, screen: Screen) -> None:
    for moved in result.moved:
        _show_move(moved, screen)
        screen.line()
    for pin in result.current:
        screen.line(dim(f"{pin.repo} is already at {pin.sha[:12]}."))
    pins = counted(len(result.moved), "pin")
    if not result.moved:
        screen.line("No pin moved.")
    elif result.dry_run:
        screen.line(f"Would move {pins}, as measured by {result.measurer}. Nothing was written.")
    else:
        screen.line(good(f"Moved {pins}"), f" in {result.file}, as measured by {result.measurer}.")
    if result.failures:
        screen.line(bad(f"Kept {counted(len(result.failures), 'pin')} that could not be moved."))
    if commands := _after_bump(result):
        screen.next_steps(*commands)
