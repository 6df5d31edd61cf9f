"""Reduced cases, for people and for programs."""

from collections.abc import Iterator
from typing import Any

from corpora.model.cases import ReducedCase, ReduceResult, visible_lines
from corpora.model.text import counted, some
from corpora.reports.screen import Screen, dim, failures_json, good, strong, wary

_MOST_LINES = 40
_MOST_FILES = 8
_ENDINGS = {
    "budget": "The budget ran out, so a smaller case may exist: raise --budget.",
    "interrupted": "The search was interrupted, so a smaller case may exist.",
}


def case_json(case: ReducedCase) -> dict[str, Any]:
    return {
        **case.pin._asdict(),
        "license": case.license,
        "path": case.path,
        "line": case.line,
        "kind": case.kind,
        "files": {path: data.decode(errors="surrogateescape") for path, data in case.files.items()},
        "candidates": case.candidates,
        "runs": case.runs,
        "reproduced": case.reproduced,
        "said": case.said,
        "ending": case.ending,
        "withoutGrammar": case.without_grammar,
        "folder": case.folder,
    }


def as_json(result: ReduceResult) -> dict[str, Any]:
    return {
        "ok": result.exit_code == 0,
        "cases": [*map(case_json, result.cases)],
        "unread": {each.pin.repo: each.unread for each in result.corpora if each.unread},
        "failures": failures_json(result.failures),
    }


def origin(case: ReducedCase) -> str:
    return f"{case.pin.repo} {case.path}" + (f":{case.line}" if case.line else "")


def figures(case: ReducedCase) -> str:
    size = sum(map(len, case.files.values()))
    return f"{counted(size, 'byte')}, {counted(case.candidates, 'candidate')}"


def sources(case: ReducedCase) -> Iterator[tuple[str, list[str]]]:
    """The path and the lines of each file, as far as a person would read them."""
    for path, data in [*case.files.items()][:_MOST_FILES]:
        lines = [line.expandtabs(4) for line in visible_lines(data)]
        rest = len(lines) - _MOST_LINES
        yield (
            path,
            lines[:_MOST_LINES] + ([f"... and {counted(rest, 'more line')}"] if rest > 0 else []),
        )


def side_lines(case: ReducedCase) -> Iterator[str]:
    """What each side says, with its name if there are two."""
    for side, said in case.said.items():
        first, *rest = said[:_MOST_LINES] or ["nothing"]
        label = f"{side}: " if len(case.said) > 1 else ""
        yield label + first
        yield from (" " * len(label) + line for line in rest)


def remarks(case: ReducedCase) -> Iterator[str]:
    if (rest := len(case.files) - _MOST_FILES) > 0:
        yield f"And {counted(rest, 'more file')}."
    if case.without_grammar:
        yield f"With no grammar for {some(case.without_grammar, 3)}, lines and brackets were used."
    if case.reproduced < case.runs:
        runs = counted(case.runs, "fresh run")
        yield f"It failed during the search, and in {case.reproduced} of {runs}."
    if case.ending in _ENDINGS:
        yield _ENDINGS[case.ending]
    if case.folder:
        yield f"Written to {case.folder}."


def show_case(case: ReducedCase, screen: Screen) -> None:
    screen.line(strong(case.kind), f", from {origin(case)} ", dim(f"({figures(case)})"))
    for path, lines in sources(case):
        if len(case.files) > 1:
            screen.line(dim(path), indent=2)
        for line in lines:
            screen.line(dim("| "), line, indent=2, wrap=False)
    for line in side_lines(case):
        screen.line(line, indent=2)
    for remark in remarks(case):
        screen.line(dim(remark), indent=2)


def show(result: ReduceResult, screen: Screen) -> None:
    for case in result.cases:
        show_case(case, screen)
        screen.line()
    for corpus in result.corpora:
        if corpus.unread:
            screen.line(
                wary(f"{corpus.pin.repo}: the new side does not read "), some(corpus.unread)
            )
    if unsteady := sum(case.reproduced < case.runs for case in result.cases):
        cases = counted(len(result.cases), "case")
        screen.line(wary(f"{cases}, of which {unsteady} did not fail in every fresh run."))
    elif result.cases:
        screen.line(good(f"{counted(len(result.cases), 'case')}, "), "confirmed by a fresh run.")
    elif result.failures or result.interrupted or any(each.differs for each in result.corpora):
        screen.line(wary("There is no case."))
    else:
        screen.line(wary("Found nothing to reduce."))
