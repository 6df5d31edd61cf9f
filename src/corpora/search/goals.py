"""What must stay true of an input while it is reduced: a finding, a difference or a crash."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from corpora.comparison.findings import is_count
from corpora.errors import ToolError
from corpora.model.differences import Change
from corpora.model.measurements import Finding, Measurement
from corpora.search.probes import Answer
from corpora.search.reduce.cases import Position

Ask = Callable[[str], Answer]
"""From the name of a side to what it gives on a candidate."""
REWRITES = ("changed", "created", "deleted")


class Goal(NamedTuple):
    kind: str
    start: Position | None
    holds: Callable[[Ask, Position | None], bool]
    """Whether a candidate still shows it, given where the start now lies."""


def crash_goal(side: str, error: ToolError, path: str | None, others: list[str]) -> Goal:
    """A side ends badly in the same way, while the `others` end well."""

    def holds(ask: Ask, _: Position | None) -> bool:
        answer = ask(side)
        same = isinstance(answer, ToolError) and answer.signature == error.signature
        return same and all(isinstance(ask(other), Measurement) for other in others)

    return Goal(error.ending, Position(path) if path else None, holds)


def rewrite_goal(finding: Finding, *, paired: bool) -> Goal:
    """The two sides rewrite a file differently, or the one side rewrites it at all."""

    def holds(ask: Ask, _: Position | None) -> bool:
        answers = [ask(side) for side in (("new", "old") if paired else ("new",))]
        outputs = [
            each.outputs.get(finding.path) for each in answers if isinstance(each, Measurement)
        ]
        return len(outputs) == len(answers) and outputs[0] != (outputs[1] if paired else None)

    return Goal(finding.kind, None if finding.kind == "created" else Position(finding.path), holds)


def change_goal(change: Change, *, paired: bool, signature: str = "") -> Goal:
    """The finding at one place is there on the same sides, or still differs between them.

    Messages quote the code, which shrinks, so they are compared only between the sides.
    `signature` is a line that the detail must keep.
    """
    finding = change.finding
    having, other = ("new", "old") if change.new else ("old", "new")
    at = partial(_findings_at, finding)

    def holds(ask: Ask, position: Position | None) -> bool:
        # Most candidates lose the finding, and then the other side need not run.
        mine = at(ask(having), position)
        if not mine or (signature and not any(signature in f.detail.split("\n") for f in mine)):
            return False
        if not paired:
            return True
        if (theirs := at(ask(other), position)) is None:
            return False
        if change.old and change.new:
            return len(theirs) == len(mine) and _differ_alike(change, theirs, mine)
        return len(theirs) < len(mine)

    # A line of a notebook's cell is no line of its file.
    place = finding[:1] if finding.cell else finding[:3]
    return Goal(finding.kind, Position(*place) if finding.path else None, holds)


def _findings_at(like: Finding, answer: Answer, position: Position | None) -> list[Finding] | None:
    """The findings of the same kind at the place that is followed. None if the run failed."""
    if isinstance(answer, ToolError):
        return None
    found = [each for each in answer.findings if each.kind == like.kind]
    if is_count(like):
        return [each for each in found if each.message == like.message]
    return [each for each in found if position is None or position.covers(*each[:3])]


def _differ_alike(change: Change, olds: list[Finding], news: list[Finding]) -> bool:
    """Whether the sides differ in the first part in which the original findings do."""
    part = next(
        p for p in ("message", "value", "detail") if len({getattr(f, p) for f in change}) > 1
    )
    return sorted(str(getattr(f, part)) for f in olds) != sorted(
        str(getattr(f, part)) for f in news
    )


def summary(
    goal: Goal, answers: Mapping[str, Answer], position: Position | None
) -> dict[str, list[str]]:
    """What each side says of a case, as lines for a person."""
    return {side: _lines(goal, answer, position) for side, answer in answers.items()}


def _lines(goal: Goal, answer: Answer, position: Position | None) -> list[str]:
    if isinstance(answer, ToolError):
        lines = [line.strip() for line in str(answer).split("\n") if not line.startswith("Log: ")]
        return [*dict.fromkeys((lines[0], lines[-1]))]
    if goal.kind in REWRITES and answer.outputs:
        texts = (data.decode(errors="replace") for data in answer.outputs.values())
        return ["rewrites it to:", *(f"  {line}" for text in texts for line in text.splitlines())]
    lines = []
    for each in answer.findings:
        if each.kind == goal.kind and (position is None or position.covers(*each[:3])):
            place = ":".join(str(part) for part in each[:3] if part)
            value = "" if each.value is None else f"= {each.value}"
            lines.append(
                " ".join(filter(None, (place and f"{place}:", each.kind, each.message, value)))
            )
            lines += (
                f"  {line}"
                for line in each.detail.split("\n")
                if line and not line.startswith("signature: ")
            )
    return lines
