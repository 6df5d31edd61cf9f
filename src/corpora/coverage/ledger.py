"""What the grid has lost since the ledger was written, and the ledger that would record it now."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from corpora.coverage.evidence import Evidence
from corpora.documents.formats.ledger import Ledger
from corpora.model.grid import Cell, Grid


class CellLoss(NamedTuple):
    """A cell that passes in the ledger, and now does not pass or is under its floor."""

    group: str
    kind: str
    verdict: str
    total: int
    floor: int | None
    """The floor that it is under. None if it does not pass at all."""

    @property
    def name(self) -> str:
        return f"{self.group}/{self.kind}"

    def __str__(self) -> str:
        if self.floor is None:
            return f"{self.name} passes in the ledger, and is now {self.verdict}."
        return f"{self.name} counts {self.total}, under its floor of {self.floor}."


def floor_for(count: int) -> int:
    """Half of a count, rounded down to one of 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on."""
    half = max(1, count // 2)
    dropped_bits = max(0, half.bit_length() - 2)
    return half >> dropped_bits << dropped_bits


def _has_floor(evidence: Evidence, cell: Cell) -> bool:
    return cell.verdict == "pass" and evidence.policy.of_kind(cell.kind).threshold == "half-best"


def _stored_floor(evidence: Evidence, cell: Cell) -> int:
    floors = evidence.ledger.floors if evidence.ledger else None
    return (floors or {}).get(cell.language, {}).get(cell.kind, 0)


def cell_losses(evidence: Evidence, cells: Sequence[Cell]) -> list[CellLoss]:
    """List the losses since the ledger. A waiver excuses one."""
    now = {(cell.language, cell.kind): cell for cell in cells}
    losses = []
    for group, row in (evidence.ledger.cells if evidence.ledger else {}).items():
        for kind, verdict in row.items():
            if verdict != "pass" or evidence.waivers.of_cell(group, kind):
                continue
            cell = now.get((group, kind))
            if cell is None:
                losses.append(CellLoss(group, kind, "not in the grid", 0, None))
            elif cell.verdict != "pass":
                losses.append(CellLoss(group, kind, cell.verdict, cell.total, None))
            elif _has_floor(evidence, cell) and cell.total < _stored_floor(evidence, cell):
                floor = _stored_floor(evidence, cell)
                losses.append(CellLoss(group, kind, cell.verdict, cell.total, floor))
    return losses


def ledger_for(
    evidence: Evidence, grid: Grid, reason: str | None = None, other_losses: Sequence[str] = ()
) -> Ledger:
    """Build the ledger of a grid. With a `reason`, it also records the losses that it accepts.

    A floor rises with its count, and falls only when the count has gone under it.
    """
    old = evidence.ledger
    cells: dict[str, dict[str, str]] = {language: {} for language in sorted(grid.languages)}
    floors: dict[str, dict[str, int]] = {}
    for cell in grid.cells:
        cells[cell.language][cell.kind] = cell.verdict
        if _has_floor(evidence, cell):
            stored = _stored_floor(evidence, cell)
            floor = max(floor_for(cell.total), stored if stored <= cell.total else 0)
            floors.setdefault(cell.language, {})[cell.kind] = floor
    accepted = [each.model_dump() for each in (old.accepted if old else None) or ()]
    if reason and (losses := cell_losses(evidence, grid.cells)):
        accepted.append({"reason": reason, "cells": [loss.name for loss in losses]})
    if other_losses and (entry := {"reason": reason, "cells": [*other_losses]}) not in accepted:
        accepted.append(entry)
    gaps = sorted(grid.gaps, key=lambda gap: (gap.cell.language, gap.cell.kind))
    data: dict[str, Any] = {
        "$schema": old.schema_uri if old else None,
        "schemaVersion": 1,
        "complete": grid.complete,
        "cells": cells,
        "floors": dict(sorted(floors.items())) or None,
        "gaps": [
            {"language": gap.cell.language, "kind": gap.cell.kind, "technique": gap.technique}
            for gap in gaps
        ],
        "accepted": accepted or None,
    }
    return Ledger.model_validate(data)


def is_current(stored: Ledger, fresh: Ledger) -> bool:
    """Compare two ledgers. One that has no floors yet is not out of date for that."""
    if stored.floors is None:
        fresh = fresh.model_copy(update={"floors": None})
    return stored.model_dump() == fresh.model_dump()
