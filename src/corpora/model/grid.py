"""The grid of language groups and kinds, and the result of `gaps`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from corpora.model.coverage import Candidate, KindCoverage, LanguageCoverage, Verdict

Technique = Literal["lock", "measure", "add", "fix"]
LedgerState = Literal["absent", "current", "stale", "written"]

ANY_LANGUAGE = "any"
"""The grid's column for the kinds that belong to no language group, such as a tool's functions."""


class Location(NamedTuple):
    """Where the reference measurer found something, as `path:line`."""

    repo: str
    place: str


class Cell(NamedTuple):
    """One kind in one language group, as the locked corpora show it."""

    language: str
    kind: str
    verdict: Verdict
    corpora: Mapping[str, int]
    """The tool's count in each locked repository that exercises the cell."""
    inferred: bool = False
    """Whether the whole count comes from totals with no breakdown by language."""
    deferred: bool = False
    missed: int = 0
    """The sites that the reference finds in locked corpora where the tool counts none."""
    examples: tuple[Location, ...] = ()
    waiver: str | None = None
    reference: int | None = None
    """The reference's count in the locked corpora. None if it has not counted this kind."""

    @property
    def name(self) -> str:
        return f"{self.language}/{self.kind}"

    @property
    def total(self) -> int:
        return sum(self.corpora.values())

    @property
    def is_gap(self) -> bool:
        return self.verdict in ("fail", "unknown")


class Gap(NamedTuple):
    """A cell that is `fail` or `unknown`, and how to close it."""

    cell: Cell
    impact: float
    reach: float
    invariant: str
    technique: Technique
    advice: str
    candidates: tuple[str, ...]
    """The measured repositories in which the tool finds it, cheapest first."""

    @property
    def priority(self) -> float:
        return self.impact * self.reach


class Grid(NamedTuple):
    """Every cell, by language and then kind, and the gaps in the order of their rank."""

    languages: tuple[str, ...]
    kinds: tuple[str, ...]
    cells: tuple[Cell, ...]
    gaps: tuple[Gap, ...]
    keep: Mapping[str, str]
    """The `keep` entries that close every gap that a measured candidate can close."""
    unreferenced: tuple[str, ...] = ()
    """Locked repositories that the configured reference has not measured."""
    stale: tuple[str, ...] = ()
    """Why observations that the grid rests on are out of date, each with its repair."""
    unmeasured: tuple[str, ...] = ()
    """Locked repositories that have no observation."""
    functions: frozenset[str] = frozenset()
    """The kinds that are functions of a tool, as `path::name`."""
    floor: float | None = None
    """The share of the reference's count under which a cell fails."""

    @property
    def complete(self) -> bool:
        known = all(cell.verdict != "unknown" for cell in self.cells)
        unchecked = self.floor and self.unreferenced
        return bool(self.cells) and known and not self.unmeasured and not unchecked

    @property
    def sound(self) -> bool:
        return self.complete and not self.gaps and not self.stale

    @property
    def rows(self) -> list[tuple[str, tuple[Cell, ...]]]:
        """List each kind with its cell in every column. Where it has none, that is `n/a`."""
        cells = {(cell.language, cell.kind): cell for cell in self.cells}

        def cell(language: str, kind: str) -> Cell:
            return cells.get((language, kind)) or Cell(language, kind, "n/a", {})

        return [(kind, tuple(cell(each, kind) for each in self.languages)) for kind in self.kinds]

    def without_functions(self) -> "Grid":
        cells = tuple(cell for cell in self.cells if cell.kind not in self.functions)
        return self._replace(
            languages=tuple(dict.fromkeys(cell.language for cell in cells)),
            kinds=tuple(kind for kind in self.kinds if kind not in self.functions),
            cells=cells,
            gaps=tuple(gap for gap in self.gaps if gap.cell.kind not in self.functions),
            functions=frozenset(),
        )

    @property
    def unreached(self) -> dict[str, list[str]]:
        """Map each file of a tool to its functions that no locked corpus reaches."""
        files: dict[str, list[str]] = {}
        for kind in sorted(self.functions.intersection(gap.cell.kind for gap in self.gaps)):
            path, _, name = kind.partition("::")
            files.setdefault(path, []).append(name)
        return files

    @property
    def remedies(self) -> list[list[Gap]]:
        """Group the ranked gaps that have the same advice. Each blind spot is its own group."""
        alike: dict[object, list[Gap]] = {}
        for gap in self.gaps:
            cell = gap.cell
            file = cell.kind.partition("::")[0] if cell.kind in self.functions else ""
            key = (cell.language, file, gap.priority, gap.advice, cell.deferred)
            alike.setdefault(cell.name if cell.verdict == "fail" else key, []).append(gap)
        return list(alike.values())


class CoverageSummary(NamedTuple):
    """The coverage of every kind, language, candidate and cell. It needs no selection."""

    kinds: tuple[KindCoverage, ...]
    languages: tuple[LanguageCoverage, ...]
    candidates: tuple[Candidate, ...]
    grid: Grid


class GapsResult(NamedTuple):
    """The grid, and whether the ledger matches it."""

    grid: Grid
    ledger_file: str
    ledger: LedgerState
    lost: tuple[str, ...] = ()
    """The cells, as `language/kind`, that no longer pass or are under their floor."""
    has_selection: bool = True
    has_keep: bool = False
    strict: bool = False
    checked: bool = False
    losses: tuple[str, ...] = ()
    """What has become of each of `lost`, as a sentence."""
    refused: bool = False
    """Whether the ledger was to be written, and was not, because its losses have no reason."""

    @property
    def unrecorded(self) -> bool:
        """Tell whether the ledger was to match this grid, and does not."""
        return self.refused or (self.checked and self.ledger != "current")

    @property
    def exit_code(self) -> int:
        return int(self.unrecorded or (self.strict and not self.grid.sound))
