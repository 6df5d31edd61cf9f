"""Give a verdict for each language group and kind. Only a count from the tool passes a cell."""

from collections.abc import Iterable, Iterator

from corpora.coverage.counts import READ, credited, dominates
from corpora.coverage.evidence import Evidence
from corpora.model.coverage import Policy, Verdict
from corpora.model.grid import ANY_LANGUAGE, Cell, Location
from corpora.model.kinds import matches

_EXAMPLES = 3


def exercised(evidence: Evidence, group: str, repos: Iterable[str]) -> dict[str, dict[str, int]]:
    """Map each kind to its count in those of the repositories that have it in a column."""
    found: dict[str, dict[str, int]] = {}
    for repo in repos:
        for part in evidence.policy.each:
            languages = None if part.counts == "functions" else evidence.groups.get(group)
            for kind, count in credited(evidence.statuses(part)[repo], languages).items():
                found.setdefault(kind, {})[repo] = count
    return found


def referenced(evidence: Evidence, repos: Iterable[str], group: str, kind: str) -> dict[str, int]:
    """Map each repository in which the reference can judge a cell to the reference's count."""
    policy, languages = evidence.policy, evidence.groups.get(group, ())
    part, counts = policy.of_kind(kind), {}
    if not policy.has_reference(kind):
        return {}
    for repo in repos:
        if (reference := evidence.eligible[repo].reference) is None:
            continue
        status = evidence.statuses(part)[repo]
        # A total that cannot be divided among languages may well hold these sites.
        undivided = status.edges_by_language is None and status.edges_by_kind.get(kind)
        if not undivided or dominates(status, languages):
            rows = (reference.edges_by_language.get(each, {}) for each in languages)
            counts[repo] = sum(row.get(policy.reference_kind(kind), 0) for row in rows)
    return counts


def examples_of(
    evidence: Evidence, repos: Iterable[str], group: str, kind: str
) -> tuple[Location, ...]:
    """List a few of the reference's sites in a cell."""
    theirs = evidence.policy.reference_kind(kind)
    examples = [
        Location(repo, place)
        for repo in repos
        if (reference := evidence.eligible[repo].reference)
        for language in evidence.groups.get(group, ())
        for place in reference.examples.get(language, {}).get(theirs, ())
    ]
    return tuple(examples[:_EXAMPLES])


def _can_occur(evidence: Evidence, group: str, kind: str, *, own_counts: bool) -> bool:
    if group not in evidence.groups:
        return True
    policy, part = evidence.policy, evidence.policy.of_kind(kind)
    if group in policy.applies and part.counts == "findings":
        return any(matches(kind, pattern) for pattern in policy.applies[group])
    own = kind.removeprefix(part.prefix)
    excluded = (own in part.impossible.get(each, ()) for each in evidence.groups[group])
    return not (own_counts and all(excluded))


def _only_column(evidence: Evidence, part: Policy, kind: str) -> str | None:
    """The one column that a kind has a cell in. None for a finding, which may be in any group."""
    if part.counts == "findings":
        return None
    group = kind.removeprefix(part.prefix + READ)
    return group if part.counts == "reads" and group in evidence.groups else ANY_LANGUAGE


def _verdict(
    corpora: dict[str, int], reference: dict[str, int], floor: float | None, waiver: str | None
) -> Verdict:
    theirs = sum(reference.values())
    if not corpora:
        return "n/a" if waiver else "fail" if theirs else "unknown"
    ours = sum(corpora.get(repo, 0) for repo in reference)
    return "fail" if floor and theirs and ours / theirs < floor and not waiver else "pass"


def _row(evidence: Evidence, group: str) -> Iterator[Cell]:
    # What a measurer declares impossible says nothing of the counts of an unnamed tool.
    own_counts = all(each.measurer for each in evidence.eligible.values())
    locked = evidence.locked
    policy, counts, grouped = evidence.policy, exercised(evidence, group, locked), evidence.groups
    others = {p.prefix for p in policy.each if group in grouped and not evidence.is_for(p, group)}
    for kind in evidence.kinds:
        part = policy.of_kind(kind)
        column = _only_column(evidence, part, kind)
        if not (group == column if column else group in grouped):
            continue
        corpora, waiver = counts.get(kind, {}), evidence.waivers.of_cell(group, kind)
        reference = referenced(evidence, locked, group, kind)
        verdict = _verdict(corpora, reference, policy.reference_floor, waiver)
        foreign = part.prefix in others and not corpora
        if foreign or not _can_occur(evidence, group, kind, own_counts=own_counts):
            verdict = "n/a"
        statuses = evidence.statuses(part)
        divided = column or any(statuses[repo].edges_by_language is not None for repo in corpora)
        yield Cell(
            group,
            kind,
            verdict,
            corpora,
            inferred=bool(corpora) and not divided,
            deferred=kind in evidence.deferred,
            missed=0 if corpora else sum(reference.values()),
            examples=() if corpora else examples_of(evidence, reference, group, kind),
            waiver=waiver,
            reference=sum(reference.values()) if reference else None,
        )


def cells_of(evidence: Evidence) -> tuple[Cell, ...]:
    columns = dict.fromkeys([*evidence.groups, ANY_LANGUAGE])
    return tuple(cell for column in columns for cell in _row(evidence, column))


def unreferenced(evidence: Evidence) -> tuple[str, ...]:
    """List the locked repositories that the configured reference has not measured."""
    lacking = (repo for repo, each in evidence.locked.items() if each.reference is None)
    return tuple(lacking) if evidence.policy.reference else ()
