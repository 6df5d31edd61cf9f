"""The result of `report`."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

from corpora.model.coverage import Diagnostic
from corpora.model.grid import CoverageSummary

ReportFormat = Literal["markdown", "html"]
_Z = 1.959964
"""This many standard deviations on each side hold 95% of a normal distribution."""


class Precision(NamedTuple):
    """How many of the findings of one kind that were drawn at random were judged right."""

    kind: str
    right: int
    sampled: int

    @property
    def share(self) -> float:
        return self.right / self.sampled

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which also holds for few verdicts and for shares near 0 or 1."""
        centre = self.right + _Z**2 / 2
        reach = _Z * math.sqrt(self.right * (1 - self.share) + _Z**2 / 4)
        total = self.sampled + _Z**2
        return max(0.0, (centre - reach) / total), min(1.0, (centre + reach) / total)


class ReportData(NamedTuple):
    """The content of a report. It is derived from the committed files alone."""

    summary: CoverageSummary
    measurer: str
    links: Mapping[str, str | None]
    """By repository, the web address of its pinned tree."""
    failures: tuple[Diagnostic, ...] | None
    """The guard's. None before there is a selection."""
    note: str | None
    rationale: str | None
    rejections: Mapping[str, str]
    waivers: Mapping[str, str]
    extra_licenses: tuple[str, ...]
    precisions: tuple[Precision, ...]


class ReportResult(NamedTuple):
    text: str
    format: ReportFormat
    file: str | None
    state: Literal["written", "current", "stale", "absent", "unwritten"]

    @property
    def exit_code(self) -> int:
        return int(self.state in ("stale", "absent"))
