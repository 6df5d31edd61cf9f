"""The bugs of a hunt: as text, as JSON, and as Markdown for a tracker."""

import os
import shlex
from typing import Any

from corpora.model.hunting import Bug, HuntResult
from corpora.model.languages import language_of
from corpora.model.measurements import Invocation
from corpora.model.text import counted
from corpora.reports import cases
from corpora.reports.markdown import code, code_block, escape
from corpora.reports.screen import Screen, bad, diff_line, dim, failures_json, good, strong, wary

_MOST_LINES = 40
_TRIALS = {
    "report": "crashes, hangs and internal errors",
    "rerun": "a second run",
    "rewrite": "a rewrite that does not parse or settle",
    "verify": "verify",
}


def as_json(result: HuntResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "measurer": result.measurer,
        "seed": result.seed,
        "seconds": round(result.seconds, 1),
        "bugs": [
            {
                "id": bug.id,
                "check": bug.check,
                "signature": bug.signature,
                "summary": bug.summary,
                "count": bug.inputs,
                "known": bug.known,
                "case": cases.case_json(bug.case),
                "edit": bug.edit and bug.edit._asdict(),
            }
            for bug in result.bugs
        ],
        "tried": {
            "realFiles": result.real_files,
            "mutants": result.mutants,
            "checks": result.checks,
        },
        "unconfirmed": result.unconfirmed,
        "notes": result.notes,
        "interrupted": result.interrupted,
        "failures": failures_json(result.failures),
    }


def _sources(bug: Bug) -> list[tuple[str, list[str]]]:
    """The files of the case. Where the tests need a file whole, its edit says more."""
    if bug.check == "verify" and not bug.case.candidates:
        return []
    return list(cases.sources(bug.case))


def _edit_title(bug: Bug) -> str:
    if bug.check == "unsettled" or not bug.edit:
        return "A further run makes this change:"
    rule = f" of {bug.edit.rule}" if bug.edit.rule else ""
    return f"The edit{rule} at {bug.edit.path}:{bug.edit.line}:"


def _edit_lines(bug: Bug) -> list[str]:
    if bug.edit is None:
        return []
    lines = []
    for sign, text in (("-", bug.edit.before), ("+", bug.edit.after)):
        lines += [sign + line for line in text.expandtabs(4).splitlines()[: _MOST_LINES // 2]]
    return lines


def _unsteady(bug: Bug) -> list[str]:
    runs = bug.case.runs
    return [f"It does not happen every time: it took {runs} fresh runs."] if runs > 1 else []


def _tried(result: HuntResult) -> list[str]:
    inputs = f"{counted(result.real_files, 'real file')} and {counted(result.mutants, 'mutant')}"
    lines = [f"Tried {inputs} in {result.seconds:.0f} s, with seed {result.seed}."]
    for trial, number in result.checks.items():
        lines.append(f"{_TRIALS.get(trial, f'the relation {trial}')}: {counted(number, 'input')}")
    return lines


def _remarks(result: HuntResult) -> list[str]:
    return [*result.notes, *(f"Seen but not confirmed: {each}" for each in result.unconfirmed)]


def _conclusion(result: HuntResult) -> str:
    known = sum(bug.known is not None for bug in result.bugs)
    found = counted(len(result.bugs), "bug") if result.bugs else "no bug"
    return (
        f"{result.measurer}: found {found}"
        + (f" ({known} known)" if known else "")
        + (" before it was interrupted" if result.interrupted else "")
        + (
            f", and saw {len(result.unconfirmed)} that it could not confirm"
            * bool(result.unconfirmed)
        )
        + (
            f", and {counted(len(result.failures), 'corpus', 'corpora')} failed"
            * bool(result.failures)
        )
        + "."
    )


def _show_bug(bug: Bug, screen: Screen) -> None:
    screen.line(strong(f"{bug.id} {bug.check}: "), bug.summary)
    if bug.known is not None:
        screen.line(dim(f"Known: {bug.known}"), indent=2)
        return
    figures = f"{counted(bug.inputs, 'input')}; {cases.figures(bug.case)}"
    screen.line(dim(f"From {cases.origin(bug.case)} ({figures})"), indent=2)
    for path, lines in _sources(bug):
        if len(bug.case.files) > 1:
            screen.line(dim(path), indent=2)
        for line in lines:
            screen.line(dim("| "), line, indent=2, wrap=False)
    if bug.edit:
        screen.line(_edit_title(bug), indent=2)
        for line in _edit_lines(bug):
            screen.line(diff_line(line), indent=2, wrap=False)
    for remark in _unsteady(bug):
        screen.line(dim(remark), indent=2)
    if bug.case.ending != "finished":
        screen.line(dim("The reduction was cut short, so a smaller case may exist."), indent=2)
    if bug.case.folder:
        screen.line(dim(f"Written to {bug.case.folder}."), indent=2)


def show(result: HuntResult, screen: Screen) -> None:
    for bug in result.bugs:
        _show_bug(bug, screen)
        screen.line()
    first, *trials = _tried(result)
    screen.line(first)
    for line in trials:
        screen.line(dim(line), indent=2)
    for remark in _remarks(result):
        screen.line(wary(remark))
    screen.line((bad if result.exit_code else good)(_conclusion(result)))
    if new := [bug.id for bug in result.bugs if bug.known is None]:
        command = f'corpora judge {new[0]} --as wrong --reason "..."'
        screen.next_steps(command, lead="To record a bug as known:")


def _session(invocation: Invocation) -> list[str]:
    """A command and the end of what it printed, without the folders of this machine."""
    program, *arguments = invocation.argv
    lines = [f"$ {shlex.join([os.path.basename(program), *arguments])}"]
    lines += (invocation.stderr.strip() or invocation.stdout.strip()).splitlines()[-_MOST_LINES:]
    folders = {f"{invocation.cwd}/": "", str(invocation.cwd): ".", os.path.expanduser("~/"): "~/"}
    for folder, short in folders.items():
        lines = [line.replace(folder, short) for line in lines]
    return [line.expandtabs(4)[:400] for line in lines]


def bug_markdown(bug: Bug) -> str:
    blocks = [f"## {escape(bug.summary)}"]
    if bug.known is not None:
        blocks.append(f"Known: {escape(bug.known)}")
    for path, lines in _sources(bug):
        blocks += [f"{code(path)}:", code_block(lines, language_of(path) or "")]
    if bug.edit:
        blocks += [escape(_edit_title(bug)), code_block(_edit_lines(bug), "diff")]
    for invocation in bug.case.invocations.get("new", ())[-1:]:
        blocks.append(code_block(_session(invocation), "console"))
    blocks += _unsteady(bug)
    case = bug.case
    place = f"{case.path}:{case.line}" if case.line else case.path
    blocks.append(
        f"Made from {code(place)} of {code(case.pin.short)} ({escape(case.license)}). "
        f"Found by `corpora hunt` as {code(bug.id)}, with the check {code(bug.check)}."
    )
    return "\n\n".join(blocks) + "\n"


def as_markdown(result: HuntResult) -> str:
    first, *trials = _tried(result)
    blocks = [f"# {escape(_conclusion(result))}", escape(first)]
    blocks.append("\n".join(f"- {escape(line)}" for line in trials))
    blocks += map(escape, _remarks(result))
    return (
        "\n\n".join([*filter(None, blocks), *(bug_markdown(b).strip() for b in result.bugs)]) + "\n"
    )
