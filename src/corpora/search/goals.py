"""What must stay true of an input while it is reduced: one change is still there."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from corpora.comparison.diffing import diff
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.cases import visible_lines
from corpora.model.differences import Change
from corpora.model.measurements import OUTPUT_KINDS, Finding
from corpora.model.results import SideResult, is_count
from corpora.search.reduce.source import Position

NOTHING = SideResult(outputs={})
"""The old side where there is only a new one. Against it, all that a tool says is a change."""
_PARTS = ("message", "value", "detail", "fix")
_TOKEN = re.compile(r"\w+|\S")


class Goal(NamedTuple):
    change: Change
    sides: tuple[str, ...]
    """The sides to run. One that is left out counts as NOTHING."""
    tolerance: Tolerance
    has_detail: bool = True
    signature: str = ""
    """That of the crash, if the change is one."""

    @property
    def kind(self) -> str:
        return self.change.finding.kind

    @property
    def side(self) -> str:
        """The side that says it. If both do, the new one."""
        return "new" if self.change.new else "old"

    @property
    def start(self) -> Position | None:
        finding = self.change.finding
        if not finding.path or finding.kind == "created":
            return None
        # A line of a notebook's cell is no line of its file.
        whole_file = finding.cell or self.change.type not in ("finding", "hunk")
        return Position(finding.path) if whole_file else Position(*finding[:3])

    def holds(self, result_of: Callable[[str], SideResult], position: Position | None) -> bool:
        """Whether a candidate still shows the change, given where its start now lies."""
        # Most candidates lose the finding or the crash, and then the other side need not run.
        own = result_of(self.side)
        if self.change.type == "crash":
            signatures = [crash.signature for crash in (own.failure, *own.crashes) if crash]
            if self.signature not in signatures:
                return False
        at_place = (self._is_at(finding, position) for finding in own.findings)
        if self.change.type == "finding" and not any(at_place):
            return False
        old, new = (result_of(side) if side in self.sides else NOTHING for side in ("old", "new"))
        if not self.has_detail:
            old, new = old.without_detail(), new.without_detail()
        return any(self._is_same(each, position) for each in diff(old, new, self.tolerance).every)

    def _is_same(self, found: Change, position: Position | None) -> bool:
        """Messages quote the code, which shrinks, so they are compared only between the sides."""
        wanted = self.change
        if found.type != wanted.type or (found.type != "hunk" and found.status != wanted.status):
            return False
        if found.type == "finding":
            return self._is_at(found.finding, position) and _part(wanted) in _parts(found)
        if found.type == "hunk":
            return _is_same_hunk(found, wanted, position)
        if found.type == "stderr":
            return found == wanted
        return found.type == "crash" or found.finding.path == wanted.finding.path

    def _is_at(self, finding: Finding, position: Position | None) -> bool:
        wanted = self.change.finding
        if finding.kind != wanted.kind:
            return False
        if is_count(wanted):
            return finding.message == wanted.message
        if not wanted.path:  # It is about the whole tree, whichever place is followed.
            return True
        return position is None or position.covers(*finding[:3])

    def describe(
        self, results: Mapping[str, SideResult], position: Position | None
    ) -> dict[str, list[str]]:
        """What each side says of a case, as lines for a person."""
        return {side: self._lines(result, position) for side, result in results.items()}

    def _lines(self, result: SideResult, position: Position | None) -> list[str]:
        if result.failure:
            return list(
                dict.fromkeys([result.failure.report.partition("\n")[0], result.failure.summary])
            )
        if self.change.type == "exit-code":
            return [f"exit code {result.records[0].exit_code}"]
        if self.change.type == "stderr":
            return list(result.records[0].stderr or ())
        lines = []
        if self.kind in OUTPUT_KINDS and result.outputs:
            for snapshot in result.outputs.values():
                lines += [f"  {line}" for line in visible_lines(snapshot.after or b"")]
            return ["prints:" if self.kind == "output" else "rewrites it to:", *lines]
        for finding in result.findings:
            if self._is_at(finding, position):
                place = ":".join(str(part) for part in finding[:3] if part)
                value = "" if finding.value is None else f"= {finding.value}"
                words = (place and f"{place}:", finding.kind, finding.message, value)
                lines.append(" ".join(filter(None, words)))
                lines += [f"  {line}" for line in finding.full_detail.split("\n") if line]
        return lines


def _is_same_hunk(found: Change, wanted: Change, position: Position | None) -> bool:
    """Whether it lies at the followed line, and makes no edit that the wanted hunk does not."""
    assert found.hunk is not None
    if found.finding.path != wanted.finding.path:
        return False
    if position and position.line:
        length = max(found.hunk.old.count("\n"), found.hunk.new.count("\n"), 1)
        if not found.finding.line <= position.line <= found.finding.line + length:
            return False
    return _edits(found) <= _edits(wanted)


def _edits(change: Change) -> set[tuple[str, str]]:
    """The tokens that a hunk takes out and puts in. If there are none, then the white space."""
    assert change.hunk is not None
    texts = [change.hunk.old, change.hunk.new]
    if change.finding.kind == "output":  # The line numbers in it fall as the input shrinks.
        texts = [re.sub(r"\d+", "0", text) for text in texts]
    old, new = (Counter(_TOKEN.findall(text)) for text in texts)
    if old == new:
        old, new = (Counter(re.findall(r"\s", text)) for text in texts)
    edits = {("out", token) for token in old - new} | {("in", token) for token in new - old}
    return edits or {("moved", "")}


def _parts(change: Change) -> list[str]:
    """The parts in which the two findings of a change differ."""
    if not (change.old and change.new):
        return [""]
    return [part for part in _PARTS if getattr(change.old, part) != getattr(change.new, part)]


def _part(change: Change) -> str:
    return _parts(change)[0]
