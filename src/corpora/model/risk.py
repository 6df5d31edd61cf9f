"""Risk scores as values: what was found in a file, how it was weighed, and a folder's result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

Measure = Literal["verification", "safety"]
Band = Literal["ironclad", "low", "moderate", "high", "very-high"]
Signal = Literal["danger", "bypass", "mutation", "guard", "test", "doc"]
Role = Literal["source", "test", "untestable"]
Evidence = Literal["name", "use", "indirect"]
"""How a test was found: it is named for the file, uses it, or uses code that uses it."""

MEASURES: tuple[Measure, ...] = get_args(Measure)
BANDS: tuple[Band, ...] = get_args(Band)
SIGNALS: tuple[Signal, ...] = get_args(Signal)


class Hit(NamedTuple):
    """One signal in a file. `rule` is the name or the construct that gave it."""

    line: int
    signal: Signal
    rule: str
    text: str = ""
    """The line itself, where the file is being explained."""


class Term(NamedTuple):
    """One step of a formula."""

    name: str
    value: float
    template: str
    numbers: tuple[float, ...]

    @property
    def working(self) -> str:
        """The step as arithmetic, with its numbers filled in."""
        return self.template.format(*(f"{number:g}" for number in self.numbers))


class Score(NamedTuple):
    """From 0 to 100, where higher is more exposed. `terms` are the steps of its formula."""

    value: float
    band: Band
    terms: tuple[Term, ...] = ()


class FileRisk(NamedTuple):
    """The two scores of one file. `sibling` is the test file that was found for it."""

    path: str
    language: str
    loc: int
    role: Role
    verification: Score
    safety: Score
    sibling: str | None = None
    hits: tuple[Hit, ...] = ()
    syntax_errors: bool = False
    sibling_evidence: Evidence | None = None

    def score(self, measure: Measure) -> Score:
        return self.verification if measure == "verification" else self.safety

    def count(self, signal: Signal) -> int:
        return sum(hit.signal == signal for hit in self.hits)


class NotScored(NamedTuple):
    """A source file whose risk is unknown, which is not the same as 0."""

    path: str
    language: str
    reason: str


@dataclass(frozen=True)
class RiskResult:
    """The scores of a folder. Paths are relative to `root`, and sorted."""

    root: Path
    files: tuple[FileRisk, ...]
    not_scored: tuple[NotScored, ...]
    by: Measure = "safety"
    """The score that ranks the files, and that `fail_above` limits."""
    fail_above: float | None = None
    explained: bool = False
    """Whether the result explains one file, with its hits and formulas."""

    @property
    def ranked(self) -> list[FileRisk]:
        """The source files, most exposed first. Ties go to the other score, then to size."""
        return sorted(
            (file for file in self.files if file.role == "source"),
            key=lambda file: (
                -file.score(self.by).value,
                -(file.verification.value + file.safety.value),
                -file.loc,
            ),
        )

    def bands(self, measure: Measure) -> dict[Band, int]:
        """How many of the ranked files lie in each band."""
        found = [file.score(measure).band for file in self.files if file.role == "source"]
        return {band: found.count(band) for band in BANDS}

    @property
    def above(self) -> list[FileRisk]:
        """The ranked files that score above `fail_above`."""
        if self.fail_above is None:
            return []
        return [file for file in self.ranked if file.score(self.by).value > self.fail_above]

    @property
    def unknown(self) -> list[NotScored]:
        """The files that would have a score if they could be read, such as those too large."""
        out_of_scope = ("unsupported-language", "no-suffix")
        return [file for file in self.not_scored if file.reason not in out_of_scope]

    @property
    def exit_code(self) -> int:
        """With a limit, 1 if a file is above it or has an unknown score, or none was scored."""
        if self.fail_above is None:
            return 0
        return int(bool(self.above or self.unknown) or not self.ranked)
