"""Faults for optional settings. They are seeded only where the setting is in use."""

from collections.abc import Iterator, Mapping

from corpora.audit.guard.documents import Documents
from corpora.audit.guard.notes import referenced_cell, with_sites
from corpora.audit.guard.targets import GuardFault, GuardTarget, Mutant, faults_for, first
from corpora.documents.formats.observations import FILES_READ, Observation


def _reading(t: GuardTarget, read: Mapping[str, int] | None) -> Mutant:
    """Replace what a measurer with `expect = "none"` read, in the stored observations."""
    part = next(each for each in t.stored.policy.each if each.counts == "reads")
    name = str(part.measurer)

    def change(seen: Observation) -> dict[str, object]:
        if parts := seen.measurers:
            return {"measurers": parts | {name: parts[name].model_copy(update={FILES_READ: read})}}
        return {"status": seen.status.model_copy(update={FILES_READ: read})}

    return t.stored.edit(t.stored.locked, change), name


def nothing_read(t: GuardTarget) -> Mutant:
    languages = (name for each in t.checked.languages for name in each.languages)
    return _reading(t, dict.fromkeys(languages, 0))


def reads_unknown(t: GuardTarget) -> Mutant:
    return _reading(t, None)


def one_measurer_silent(t: GuardTarget) -> Mutant:
    """Zero the last measurer alone, which a guard that looks at all kinds together would pass."""
    part = t.documents.policy.each[-1]
    own = {each.kind: 0 for each in t.checked.kinds if each.kind.startswith(part.prefix)}
    return t.documents.cap_counts(None, own).with_thresholds(own), str(part.measurer)


def under_the_floor(t: GuardTarget) -> Mutant:
    cell = referenced_cell(t)
    keys = (key for key in t.documents.locked if t.documents.seen[key].repo in cell.corpora)
    sites = int(cell.total / (t.documents.policy.reference_floor or 1)) + 1
    return with_sites(t, t.documents, first(keys, "no locked corpus has the cell"), sites)


def one_under_its_floor(t: GuardTarget) -> Mutant:
    """Raise a passing cell's floor to one more than its count."""
    policy, ledger = t.documents.policy, t.documents.ledger
    assert ledger is not None
    floors = ledger.floors or {}
    cell = t.cell(
        lambda cell: (
            cell.kind in floors.get(cell.language, {})
            and policy.of_kind(cell.kind).threshold == "half-best"
        ),
        "no cell with a floor passes without a waiver",
    )
    raised = {cell.language: {cell.kind: cell.total + 1}}
    return t.documents._replace(ledger=ledger.model_copy(update={"floors": raised})), cell.name


def locked_and_never(t: GuardTarget) -> Mutant:
    return t.documents.with_selection(never={t.corpus.repo: "Seeded."}), t.corpus.repo


def faults_of(documents: Documents) -> Iterator[GuardFault]:
    policy = documents.policy
    if documents.ledger and documents.ledger.floors:
        yield from faults_for("ledger-regression", [one_under_its_floor], [])
    if documents.selection.never:
        yield from faults_for("contradictory-selection", [locked_and_never], [])
    if any(part.counts == "reads" for part in policy.each):
        yield from faults_for("no-evidence", [nothing_read], [reads_unknown])
    if policy.parts:
        yield from faults_for("no-evidence", [one_measurer_silent], [])
    if policy.reference_floor:
        yield from faults_for("blind-spot", [under_the_floor], [])
