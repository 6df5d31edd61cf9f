"""Faults that take coverage away from the locked set."""

from collections.abc import Mapping

from corpora.audit.guard.documents import Documents
from corpora.audit.guard.targets import STRAY, GuardTarget, Mutant, faults_for, first
from corpora.documents.formats.ledger import Ledger
from corpora.model.coverage import LanguageCoverage
from corpora.model.grid import Cell


def one_under_the_bar(t: GuardTarget) -> Mutant:
    """Give every locked corpus one too few, which a guard that sums counts would pass."""
    kind = t.stated_kind
    short = {kind.kind: (kind.stated or 0) - 1}
    return t.documents.map_counts(t.documents.locked, lambda own: {**own, **short}), kind.kind


def threshold_raised(t: GuardTarget) -> Mutant:
    kind = t.kind()
    return t.documents.with_thresholds({kind.kind: kind.best + 1}), kind.kind


def unlocked_supplier(t: GuardTarget) -> Mutant:
    """Move a kind to an unlocked corpus, so that only its derived threshold can fail."""
    kind = t.kind()
    supplied = {kind.kind: kind.best}
    added = t.documents.with_corpus(t.twin).with_status([t.twin.key], edges_by_kind=supplied)
    return added.cap_counts(added.locked, {kind.kind: 0}).with_thresholds({kind.kind: 0}), kind.kind


def deferred_kind_lost(t: GuardTarget) -> Mutant:
    kind = t.stated_kind.kind
    return t.documents.with_selection(deferred_kinds=[kind]).cap_counts(None, {kind: 0}), kind


def kind_unreported(t: GuardTarget) -> Mutant:
    kind = t.stated_kind.kind
    return t.documents.without_kind(None, kind), kind


def _group(t: GuardTarget) -> LanguageCoverage:
    return first(reversed(t.checked.languages), "no language group is required")


def language_only_unlocked(t: GuardTarget) -> Mutant:
    group = _group(t)
    added = t.documents.with_corpus(t.twin)
    added = added.with_status([t.twin.key], files_by_language=dict.fromkeys(group.languages, 1))
    for key in added.locked:
        files = added.seen[key].status.files_by_language | dict.fromkeys(group.languages, 0)
        added = added.with_status([key], files_by_language=files)
    return added, group.group


def files_emptied(t: GuardTarget) -> Mutant:
    return t.documents.with_status(None, files_by_language={}), _group(t).group


def zeroed(t: GuardTarget) -> Mapping[str, int]:
    return {each.kind: 0 for each in t.checked.kinds}


def every_count_zero(t: GuardTarget) -> Mutant:
    return t.documents.cap_counts(None, zeroed(t)).with_thresholds(zeroed(t)), ""


def counts_emptied(t: GuardTarget) -> Mutant:
    return t.documents.map_counts(None, lambda _: {}).with_thresholds(zeroed(t)), ""


def without_cell(t: GuardTarget, cell: Cell) -> Documents:
    """Zero a cell in the locked corpora. Totals stay where there are counts by language."""
    documents, languages = t.documents, t.languages(cell.language)
    part = documents.policy.of_kind(cell.kind)
    for key in documents.locked:
        seen = documents.seen[key]
        if not languages or seen.status_of(part.measurer).edges_by_language is None:
            documents = documents.cap_counts([key], {cell.kind: 0})
        else:
            divided = seen.status.edges_by_language or {}
            lost = {name: divided[name] | {cell.kind: 0} for name in languages if name in divided}
            documents = documents.with_status([key], edges_by_language=divided | lost)
    return documents


def _ledger(t: GuardTarget) -> Ledger:
    reason = "there is no ledger, which `corpora gaps --write` makes"
    return first(filter(None, [t.documents.ledger]), reason)


def _recorded(t: GuardTarget) -> Cell:
    cells = _ledger(t).cells
    return t.cell(
        lambda cell: cells.get(cell.language, {}).get(cell.kind) == "pass",
        "the ledger records no pass that is not waived",
    )


def recorded_cell_lost(t: GuardTarget) -> Mutant:
    cell = _recorded(t)
    return without_cell(t, cell), cell.name


def ledger_forged(t: GuardTarget) -> Mutant:
    forged = _ledger(t).model_copy(update={"cells": {STRAY: {STRAY: "pass"}}})
    return t.documents.with_selection(waivers={})._replace(ledger=forged), STRAY


def grid_emptied(t: GuardTarget) -> Mutant:
    cell = _recorded(t)
    # A cell that belongs to no language group goes only with its kind.
    kinds = t.documents.policy.kinds if t.languages(cell.language) else ()
    policy = t.documents.policy._replace(languages={}, kinds=kinds)
    return t.documents._replace(policy=policy), cell.name


FAULTS = (
    *faults_for(
        "below-threshold",
        [one_under_the_bar, threshold_raised, unlocked_supplier, deferred_kind_lost],
        [kind_unreported],
    ),
    *faults_for("missing-language", [language_only_unlocked], [files_emptied]),
    *faults_for("no-evidence", [every_count_zero], [counts_emptied]),
    *faults_for("ledger-regression", [recorded_cell_lost, ledger_forged], [grid_emptied]),
)
