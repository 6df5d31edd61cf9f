"""Rank the gaps of the grid, and say how to close each."""

import shlex
from collections.abc import Mapping, Sequence

from corpora.coverage.advice import measure_advice, unmeasured_in_group
from corpora.coverage.cover import Budget, min_cover
from corpora.coverage.cover.problem import Offer, met_by
from corpora.coverage.evidence import Evidence, files_in
from corpora.coverage.grid import cells_of, examples_of, exercised, referenced, unreferenced
from corpora.coverage.patterns import Patterns
from corpora.coverage.rules.agreement import staleness
from corpora.coverage.summaries import candidates, summarise_kinds, summarise_languages
from corpora.model.coverage import Verdict
from corpora.model.grid import ANY_LANGUAGE, Cell, CoverageSummary, Gap, Grid, Technique
from corpora.model.text import counted, some

# A suggestion need not be proven best, and a report must not depend on the machine's speed.
_REPEATABLE = Budget(steps=20_000, seconds=0)
_INVARIANTS: Mapping[Verdict, str] = {
    "fail": "The tool reports {kind} in {language} code that has it.",
    "unknown": "A locked corpus exercises {kind} in {language}.",
}


def _candidates_by_kind(evidence: Evidence, group: str) -> dict[str, list[str]]:
    """Map each kind to the unlocked repositories that have it in a group, smallest first."""
    spare = (each for repo, each in evidence.selectable.items() if repo not in evidence.locked)
    repos = [each.repo for each in sorted(spare, key=lambda each: (each.tracked_files, each.repo))]
    return {kind: list(counts) for kind, counts in exercised(evidence, group, repos).items()}


def _remedy(evidence: Evidence, cell: Cell, closers: Sequence[str]) -> tuple[Technique, str]:
    if cell.verdict == "fail":
        sites = counted(cell.reference or 0, "site")
        advice = f"Mend the tool: it counts {cell.total} where the reference finds {sites}."
        listing = f" See `corpora gaps --sites {shlex.quote(cell.name)}`."
        return "fix", advice + (listing if cell.corpora else "")
    pinned = unmeasured_in_group(evidence, cell.language)
    # A pin that has just moved may well close the gap again, with no further corpus.
    if moved := [entry.repo for entry in pinned if entry.locked]:
        return "measure", measure_advice(moved)
    if closers:
        return "lock", f"Lock {closers[0]}."
    judged = referenced(evidence, evidence.selectable, cell.language, cell.kind)
    if sites_elsewhere := examples_of(evidence, judged, cell.language, cell.kind):
        repo, place = sites_elsewhere[0]
        return "fix", f"Mend the tool, then lock {repo}: only the reference finds {place} there."
    if pinned:
        return "measure", measure_advice([entry.repo for entry in pinned])
    return "add", "No measured candidate has it. Pin one with `corpora add`, or waive it."


def _invariant(evidence: Evidence, cell: Cell) -> str:
    if cell.corpora:
        share = f"{100 * (evidence.policy.reference_floor or 0):g}%"
        return f"The tool reports at least {share} of the {cell.kind} in {cell.language} code."
    if evidence.policy.of_kind(cell.kind).counts == "functions":
        return f"A locked corpus reaches {cell.kind}."
    return _INVARIANTS[cell.verdict].format(kind=cell.kind, language=cell.language)


def _gaps_in(evidence: Evidence, group: str, cells: Sequence[Cell]) -> list[Gap]:
    policy, eligible = evidence.policy, evidence.eligible.values()
    every_file = sum(sum(each.status.files_seen.values()) for each in eligible)
    reach = 1.0
    if languages := evidence.groups.get(group):
        reach = sum(files_in(each, languages) for each in eligible) / (every_file or 1)
    closers, weights, gaps = _candidates_by_kind(evidence, group), Patterns(policy.kind_weights), []
    for cell in cells:
        weight, repos = weights.of_kind(cell.kind), tuple(closers.get(cell.kind, ()))
        impact = (1 if weight is None else weight) * policy.language_weights.get(group, 1)
        invariant = _invariant(evidence, cell)
        gaps.append(Gap(cell, impact, reach, invariant, *_remedy(evidence, cell, repos), repos))
    return gaps


def _keep(evidence: Evidence, gaps: Sequence[Gap]) -> dict[str, str]:
    """Suggest `keep` entries: the fewest candidates that close every gap that locking can."""
    closable = [gap for gap in gaps if gap.technique == "lock"]
    closes: dict[str, int] = {}
    for bit, gap in enumerate(closable):
        for repo in gap.candidates:
            closes[repo] = closes.get(repo, 0) | 1 << bit
    repos = sorted(closes)
    offers = [Offer(evidence.eligible[r].tracked_files, n, closes[r]) for n, r in enumerate(repos)]
    chosen = min_cover(offers, met_by(offers), _REPEATABLE).chosen
    return {
        repo: f"Exercises {some([gap.cell.name for gap in closable if repo in gap.candidates], 2)}."
        for repo in sorted(repos[offer.number] for offer in chosen)
    }


def _stale(evidence: Evidence, unmeasured: Sequence[str]) -> tuple[str, ...]:
    missing = (
        f"{repo} is locked, but not measured. {measure_advice([repo])}" for repo in unmeasured
    )
    return tuple(missing) + tuple(
        f"{entry.repo} {cause}"
        for entry in evidence.manifest.corpora
        if entry.repo in evidence.eligible
        for _, cause in staleness(entry, evidence.eligible[entry.repo], evidence.policy)
    )


def grid_of(evidence: Evidence) -> Grid:
    """Build the grid, with gaps ranked by impact times reach. Blind spots win ties."""
    cells, gaps = cells_of(evidence), []
    columns = tuple(dict.fromkeys([*evidence.groups, *(cell.language for cell in cells)]))
    policy = evidence.policy
    functions = frozenset(k for k in evidence.kinds if policy.of_kind(k).counts == "functions")
    if functions and len(functions) == len(evidence.kinds):
        columns = (ANY_LANGUAGE,)
    for group in columns:
        if open_cells := [cell for cell in cells if cell.language == group and cell.is_gap]:
            gaps += _gaps_in(evidence, group, open_cells)
    gaps.sort(key=lambda gap: (-gap.priority, gap.cell.verdict != "fail", gap.cell.name))
    missing = tuple(entry.repo for entry in evidence.unmeasured if entry.locked)
    keep, unseen, stale = _keep(evidence, gaps), unreferenced(evidence), _stale(evidence, missing)
    grid = Grid(columns, evidence.kinds, cells, tuple(gaps), keep, unseen, stale, missing)
    return grid._replace(functions=functions, floor=policy.reference_floor)


def summarise(evidence: Evidence) -> CoverageSummary:
    """Gather the coverage figures that a report shows."""
    kinds, languages = summarise_kinds(evidence), summarise_languages(evidence)
    return CoverageSummary(kinds, languages, candidates(evidence, kinds), grid_of(evidence))
