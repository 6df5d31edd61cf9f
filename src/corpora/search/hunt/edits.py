"""Searching the edits of a rewrite for the one that breaks it, and the rule that made it."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from corpora.model.hunting import GuiltyEdit
from corpora.model.measurements import Edit, Finding
from corpora.search.hunt.tools import Files, Tool
from corpora.search.narrowing import narrow
from corpora.search.reduce.source import Splice, line_start
from corpora.tool.hunks import hunks, split_lines

_NOT_SAFE = re.compile(r"applicability\W+(?:unsafe|display)", re.IGNORECASE)
_NEVER_APPLIED = re.compile(r"applicability\W+display", re.IGNORECASE)


class Step(NamedTuple):
    """What must be applied together: the fix of one finding, or one run of changed lines."""

    path: str
    line: int
    rule: str
    splices: tuple[Splice, ...]


def fixes_of(tool: Tool, files: Files, *, safely: bool) -> list[Step]:
    """The fixes that the tool offers on these files."""
    answer = tool.list_fixes(files)
    skipped = _NOT_SAFE if safely else _NEVER_APPLIED
    by_path: dict[str, list[Finding]] = {}
    for finding in answer.result.findings if answer else ():
        is_local = not finding.cell and not any(edit.path for edit in finding.fix)
        if (
            finding.fix
            and is_local
            and finding.path in files
            and not skipped.search(finding.detail)
        ):
            by_path.setdefault(finding.path, []).append(finding)
    steps = []
    for path, findings in by_path.items():
        data = files[path]
        starts = [line_start(data, 0), *(match.end() for match in re.finditer(b"\n", data))]
        for finding in findings:
            splices = tuple(splice_of(edit, data, starts) for edit in finding.fix)
            steps.append(Step(path, finding.line, finding.kind, splices))
    return steps


def splice_of(edit: Edit, data: bytes, starts: Sequence[int]) -> Splice:
    def offset(line: int, column: int) -> int:
        if line > len(starts):
            return len(data)
        start, count = starts[max(line - 1, 0)], max(column - 1, 0)
        text = data[start : start + 4 * count].decode(errors="replace")
        if not line:  # The columns then count UTF-16 units.
            count = len(text.encode("utf-16-le")[: 2 * count].decode("utf-16-le", "ignore"))
        return start + len(text[:count].encode())

    start, end = offset(edit.line, edit.column), offset(edit.end_line, edit.end_column)
    return Splice(start, end, edit.text.encode(errors="replace"))


def hunks_of(path: str, before: bytes, after: bytes) -> list[Step]:
    old, new = split_lines(before), split_lines(after)
    starts = [0]
    for line in old:
        starts.append(starts[-1] + len(line))
    steps = []
    for gone, came in hunks(old, new):
        text = b"".join(new[came.start : came.stop])
        splice = Splice(starts[gone.start], starts[gone.stop], text)
        steps.append(Step(path, gone.start + 1, "", (splice,)))
    return steps


def applied(files: Files, steps: Iterable[Step]) -> dict[str, bytes]:
    """The files that the steps change. A step that overlaps an earlier one is left out."""
    taken: dict[str, set[Splice]] = {}
    for step in steps:
        own = taken.setdefault(step.path, set())
        new = set(step.splices) - own
        if not any(one.start <= two.end and two.start <= one.end for one in new for two in own):
            own |= new
    changed = {}
    for path, splices in taken.items():
        data = files[path]
        for start, end, text in sorted(splices, reverse=True):
            data = data[:start] + text + data[end:]
        changed[path] = data
    return changed


def guilty_steps(
    files: Files, steps: Sequence[Step], breaks: Callable[[Files], bool]
) -> list[Step]:
    """The few steps that are enough to break the files. All of them together do."""

    def shows(some: list[Step]) -> bool:
        return bool(some) and breaks(applied(files, some))

    def within(paths: list[str]) -> list[Step]:
        return [step for step in steps if step.path in paths]

    paths = narrow(sorted({step.path for step in steps}), lambda paths: shows(within(paths)))
    return narrow(within(paths), shows)


def steps_of_rewrite(
    tool: Tool, files: Files, outputs: Files, breaks: Callable[[Files], bool]
) -> list[Step]:
    """A broken rewrite as steps: the tool's own fixes if those break it too, or else its hunks."""
    changed = {path: hunks_of(path, files[path], after) for path, after in outputs.items()}

    def was_made(step: Step) -> bool:
        hunks = [hunk.splices[0] for hunk in changed.get(step.path, ())]
        return any(
            hunk.start <= own.end
            and own.start <= hunk.end
            and own.text.strip() in outputs[step.path]
            for own in step.splices
            for hunk in hunks
        )

    fixes = [step for step in fixes_of(tool, files, safely=True) if was_made(step)]
    if fixes and breaks(applied(files, fixes)):
        return fixes
    return [step for own in changed.values() for step in own]


def described(files: Files, steps: Sequence[Step]) -> GuiltyEdit:
    """The lines that some steps change in the first of their files, before and after."""
    path = steps[0].path
    old, new = split_lines(files[path]), split_lines(applied(files, steps)[path])
    before, after = b"", b""
    for gone, came in hunks(old, new):
        before += b"".join(old[gone.start : gone.stop])
        after += b"".join(new[came.start : came.stop])
    texts = (each.decode(errors="replace") for each in (before, after))
    return GuiltyEdit(path, steps[0].line, rules_of(steps), *texts)


def rules_of(steps: Iterable[Step]) -> str:
    return ", ".join(sorted({step.rule for step in steps if step.rule}))
