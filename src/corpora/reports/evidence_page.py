"""Render the report as one HTML file. No verdict is shown by colour alone."""

import json
import math

from corpora.model.coverage import KindCoverage
from corpora.model.grid import Cell
from corpora.model.reporting import ReportData
from corpora.model.text import some
from corpora.reports import evidence as words
from corpora.reports.html import render_page

_SHADES = 5
_FULL_BAR = 3
"""A meter is full at this many times the threshold, so each has its tick at the same place."""


def _fill(kind: KindCoverage) -> int:
    """Return the percentage of its meter that a kind's count fills."""
    return min(100, 100 * kind.best // (_FULL_BAR * max(1, kind.bar)))


def render(report: ReportData) -> str:
    summary = report.summary
    top = max((cell.total for cell in summary.grid.cells), default=0)

    def shade(cell: Cell) -> int:
        """Pick a shade on a logarithmic scale, since counts span five orders of magnitude."""
        return math.ceil(_SHADES * math.log1p(cell.total) / math.log1p(top or 1))

    return render_page(
        "evidence.html.j2",
        report=report,
        summary=summary,
        grid=summary.grid,
        keep=json.dumps(summary.grid.keep, indent=2),
        words=words,
        shade=shade,
        fill=_fill,
        full_bar=_FULL_BAR,
        some=some,
    )
