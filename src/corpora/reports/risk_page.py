"""The risk scores as one self-contained page, with a treemap."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import squarify  # type: ignore[import-untyped]

from corpora.model.risk import FileRisk, RiskResult
from corpora.reports.html import render_page
from corpora.reports.risk import EVIDENCE, SHOWN_MEASURES, headline

ASPECT = 1.6
"""The width of the map for a height of 1. At another shape the shares still hold."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Treemap(NamedTuple):
    """Boxes are in percent of the map."""

    tiles: list[tuple[FileRisk, Box]]
    folders: list[Box]


def treemap(files: Sequence[FileRisk]) -> Treemap:
    found = Treemap([], [])
    pending = [(files, 0, Box(0, 0, ASPECT, 1))] if files else []
    while pending:
        members, depth, box = pending.pop()
        by_name = defaultdict(list)
        for file in members:
            by_name[file.path.split("/")[depth]].append(file)
        groups = sorted(by_name.values(), key=_lines, reverse=True)
        for group, part in zip(groups, _split(box, list(map(_lines, groups))), strict=True):
            if len(group) == 1:
                found.tiles.append((group[0], _in_percent(part)))
                continue
            pending.append((group, depth + 1, part))
            if len(groups) > 1:
                found.folders.append(_in_percent(part))
    return found


def _lines(files: Sequence[FileRisk]) -> int:
    return sum(file.loc for file in files)


def _in_percent(box: Box) -> Box:
    return Box(box.left * 100 / ASPECT, box.top * 100, box.width * 100 / ASPECT, box.height * 100)


def _split(box: Box, sizes: list[int]) -> list[Box]:
    """Divide a box in proportion to `sizes`, which must be in descending order."""
    areas = squarify.normalize_sizes(sizes, box.width, box.height)
    return [Box(r["x"], r["y"], r["dx"], r["dy"]) for r in squarify.squarify(areas, *box)]


def page(result: RiskResult) -> str:
    ranked = result.ranked
    return render_page(
        "risk.html.j2",
        name=result.root.name,
        headline=headline(result),
        result=result,
        ranked=ranked,
        ranks={file.path: rank for rank, file in enumerate(ranked, 1)},
        map=treemap(ranked),
        measures=SHOWN_MEASURES,
        evidence=EVIDENCE,
    )
