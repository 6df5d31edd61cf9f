"""Faults for the rules that give notes. Each must fail a strict check."""

from corpora.audit.guard.documents import Documents
from corpora.audit.guard.sufficiency import without_cell, zeroed
from corpora.audit.guard.targets import STRAY, GuardTarget, Mutant, faults_for, first, require
from corpora.documents.formats.observations import Reference
from corpora.model.coverage import KindCoverage
from corpora.model.grid import Cell


def _fully_stated_kind(t: GuardTarget) -> KindCoverage:
    return t.kind(lambda each: (each.stated or 0) >= each.derived, "with a full threshold ")


def threshold_lowered(t: GuardTarget) -> Mutant:
    kind = _fully_stated_kind(t)
    return t.documents.with_thresholds({kind.kind: kind.derived - 1}), kind.kind


def thresholds_zeroed(t: GuardTarget) -> Mutant:
    return t.documents.with_thresholds(zeroed(t)), _fully_stated_kind(t).kind


def needless_corpus(t: GuardTarget) -> Mutant:
    require(t.proven, "the smallest set cannot be proven within the guard's bound")
    return t.documents.with_corpus(t.twin, locked=True), ""


def empty_corpus_locked(t: GuardTarget) -> Mutant:
    locked, _ = needless_corpus(t)
    return locked.with_status([t.twin.key], edges_by_kind={}, files_by_language={}), ""


def new_candidate(t: GuardTarget) -> Mutant:
    return t.documents.with_corpus(t.twin), STRAY


def rejections_emptied(t: GuardTarget) -> Mutant:
    rejected = {each.repo for each in t.documents.selection.rejected}
    measured = (e.repo for e in t.documents.manifest.corpora if e.key in t.documents.seen)
    repo = first(filter(rejected.__contains__, measured), "no measured candidate is rejected")
    return t.documents.with_selection(rejected=[]), repo


def kind_never_seen(t: GuardTarget) -> Mutant:
    kind = t.kind().kind
    return t.documents.cap_counts(None, {kind: 0}).with_thresholds({kind: 0}), kind


def kind_never_reported(t: GuardTarget) -> Mutant:
    kind = t.kind().kind
    return t.documents.without_kind(None, kind).with_thresholds({kind: 0}), kind


def cell_lost(t: GuardTarget) -> Mutant:
    cell = t.cell()
    return without_cell(t, cell).with_observed(None, reference=None), cell.name


def breakdown_emptied(t: GuardTarget) -> Mutant:
    cell = t.cell()
    emptied = t.documents.with_status(None, edges_by_language={})
    part = t.documents.policy.of_kind(cell.kind)
    undivided = part.prefix and t.corpus.status_of(part.measurer).edges_by_language is None
    if undivided or not t.languages(cell.language):
        emptied = emptied.with_status(None, edges_by_kind={})
    return emptied.with_observed(None, reference=None), cell.name


def _reference(t: GuardTarget) -> str:
    return first(filter(None, [t.documents.policy.reference]), "no reference is configured")


def referenced_cell(t: GuardTarget) -> Cell:
    """Return a passing cell whose kind the reference may count."""
    _reference(t)
    has_reference = t.documents.policy.has_reference
    return t.cell(lambda cell: has_reference(cell.kind), "the reference counts no passing cell")


def with_sites(t: GuardTarget, documents: Documents, key: str, sites: int = 1) -> Mutant:
    """Make the reference measurer report sites in `referenced_cell`, in one corpus."""
    cell = referenced_cell(t)
    found = {t.languages(cell.language)[-1]: {documents.policy.reference_kind(cell.kind): sites}}
    seen = Reference.model_construct(measurer=_reference(t), edges_by_language=found, examples={})
    return documents.with_observed([key], reference=seen), cell.name


def tool_goes_blind(t: GuardTarget) -> Mutant:
    return with_sites(t, without_cell(t, referenced_cell(t)), t.corpus.key)


def tool_reports_nothing(t: GuardTarget) -> Mutant:
    return with_sites(t, t.documents.map_counts(None, lambda _: {}), t.corpus.key)


def _with_reference(t: GuardTarget) -> str:
    _reference(t)
    keys = (key for key in reversed(t.documents.locked) if t.documents.seen[key].reference)
    return first(keys, "no locked corpus was measured with the reference")


def reference_dropped(t: GuardTarget) -> Mutant:
    key = _with_reference(t)
    return t.documents.with_observed([key], reference=None), t.documents.seen[key].repo


def references_emptied(t: GuardTarget) -> Mutant:
    repo = t.documents.seen[_with_reference(t)].repo
    return t.documents.with_observed(None, reference=None), repo


FAULTS = (
    *faults_for("low-threshold", [threshold_lowered], [thresholds_zeroed]),
    *faults_for("underived-set", [needless_corpus], [empty_corpus_locked]),
    *faults_for("undecided-candidate", [new_candidate], [rejections_emptied]),
    *faults_for("unexercised-kind", [kind_never_seen], [kind_never_reported]),
    *faults_for("unknown-cell", [cell_lost], [breakdown_emptied]),
    *faults_for("blind-spot", [tool_goes_blind], [tool_reports_nothing]),
    *faults_for("missing-reference", [reference_dropped], [references_emptied]),
)
