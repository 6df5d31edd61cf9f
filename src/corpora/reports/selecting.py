"""The result of `select`, for people and for programs."""

import shlex
from collections.abc import Sequence
from typing import Any

from corpora.model.coverage import Candidate, SelectResult
from corpora.model.text import counted, some
from corpora.reports.checking import diagnostics_json, show_kinds
from corpora.reports.screen import Part, Screen, diff_line, good, wary

_WARNINGS = 5


def as_json(result: SelectResult) -> dict[str, Any]:
    choice = result.choice
    patch = {} if result.patch is None else {"patch": result.patch.decode()}
    return {
        "minEdgesPerKind": choice.bars,
        "lockedSet": choice.locked_set,
        "eligible": choice.eligible,
        "proven": choice.proven,
        "deferredKinds": choice.deferred,
        "lowered": result.lowered,
        "unmeasured": result.unmeasured,
        "warnings": warnings(result),
        "changed": result.changed,
        "remainingFailures": diagnostics_json(result.check.failures),
        **patch,
    }


def warnings(result: SelectResult) -> list[str]:
    """List what the choice could not take into account, and the failures that remain."""
    found = []
    if not result.choice.proven:
        found.append("the search met its bound. This set qualifies, but a better one may exist.")
    if repos := result.unmeasured:
        found.append(f"not measured, so left out: {some(repos)}. Run `corpora measure --all`.")
    if result.rescued:
        found.append(
            f"the locked set fell under the stated threshold of {some(result.rescued)}. This "
            "choice rests on counts of other corpora, which may be older than that fall: run "
            "`corpora measure --all` first."
        )
    for repo, reason in result.overruled.items():
        found.append(
            f'this locks {repo}, which was rejected with "{reason}". That reason moves to its note '
            "in the manifest. To rule it out, put it under never in selection.json."
        )
    failures = result.check.failures
    found += [f"`check` will still fail [{f.code}]: {f.message}" for f in failures[:_WARNINGS]]
    if len(failures) > _WARNINGS:
        found.append(f"`check` will fail in {len(failures) - _WARNINGS} more places.")
    return found


def _row(each: Candidate) -> list[Part]:
    role = ("kept", *each.groups) if each.kept else each.groups
    return [each.pin.repo, each.tracked_files or 0, len(each.meets), ", ".join(role)]


def _show_outcome(result: SelectResult, screen: Screen) -> None:
    choice = result.choice
    size = f"{len(choice.locked_set)} of {counted(len(choice.eligible), 'measured candidate')}"
    proof = "proven best" if choice.proven else "not proven best"
    kinds = counted(len(choice.deferred), "kind")
    deferred = f", with {kinds} deferred" if choice.deferred else ""
    screen.line((good if choice.proven else wary)(f"Selected {size} "), f"({proof}){deferred}.")
    changes = {"Locks": result.newly_locked, "Unlocks": result.unlocked, "Lowers": result.lowered}
    for verb, names in changes.items():
        if names:
            screen.line(f"{verb} {some(names)}.")
    if choice.deferred:
        screen.line("Kinds stay deferred until a larger --max, or an edit, takes them back.")
    if not result.changed:
        screen.line("The documents already say so: there is nothing to change.")


def show(result: SelectResult, screen: Screen, again: Sequence[str], git: Sequence[str]) -> None:
    """Show the choice. `again` is this command as typed, and `git` applies its patch."""
    show_kinds(result.check.kinds, screen)
    screen.line()
    members = sorted((each for each in result.candidates if each.locked), key=lambda c: c.pin)
    screen.table(("Locked set", "Tracked files", "Bars met", "Languages"), map(_row, members))
    screen.line()
    _show_outcome(result, screen)
    apply = [_pipeline(again, git)] if result.changed else []
    screen.next_steps(*apply, "corpora update")


def _pipeline(again: Sequence[str], git: Sequence[str]) -> str:
    return f"{shlex.join([*again, '--patch'])} | {shlex.join(git)}"


def show_patch(result: SelectResult, screen: Screen) -> None:
    """Write the patch: exact bytes to a pipe, coloured and escaped text to a terminal."""
    patch = result.patch or b""
    if not screen.terminal:
        screen.raw(patch)
        return
    for line in patch.decode().split("\n")[:-1] if result.changed else ():
        screen.line(diff_line(line.removesuffix("\r").expandtabs()), wrap=False)


def show_beside_patch(
    result: SelectResult, screen: Screen, again: Sequence[str], git: Sequence[str]
) -> None:
    _show_outcome(result, screen)
    if result.changed:
        screen.next_steps(_pipeline(again, git), lead="Unless git is reading this, apply it with:")
    screen.next_steps("corpora update")
