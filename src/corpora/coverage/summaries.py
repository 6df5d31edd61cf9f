"""Summarise the coverage of each kind, language group and candidate."""

from collections.abc import Mapping, Sequence

from corpora.coverage.evidence import Evidence, files_in
from corpora.coverage.thresholds import derived_thresholds, effective_thresholds
from corpora.documents.formats.manifest import Entry
from corpora.documents.formats.observations import Observation
from corpora.model.coverage import Candidate, KindCoverage, LanguageCoverage, Verdict


def thresholds_met(counts: Mapping[str, int], thresholds: Mapping[str, int]) -> list[str]:
    """List the kinds whose threshold is above zero and is reached by one corpus's counts."""
    return [kind for kind, count in counts.items() if 0 < thresholds.get(kind, 0) <= count]


def summarise_kinds(evidence: Evidence) -> tuple[KindCoverage, ...]:
    derived, summaries = derived_thresholds(evidence), []
    for kind, threshold in effective_thresholds(evidence).items():
        deferred = kind in evidence.deferred
        best, supplier = (evidence.best if deferred else evidence.best_locked)[kind]
        verdict: Verdict = "fail" if best < threshold else "pass" if best else "unknown"
        stated, waiver = evidence.all_stated.get(kind), evidence.waivers.of_kind(kind)
        row = (kind, threshold, stated, derived[kind], best, supplier, verdict, deferred, waiver)
        summaries.append(KindCoverage(*row, is_cell=kind in evidence.stated_cells))
    return tuple(summaries)


def summarise_languages(evidence: Evidence) -> tuple[LanguageCoverage, ...]:
    summaries = []
    for group, languages in evidence.groups.items():
        files = {repo: files_in(each, languages) for repo, each in evidence.locked.items()}
        suppliers = sorted(filter(files.__getitem__, files), key=lambda repo: -files[repo])
        summaries.append(LanguageCoverage(group, languages, sum(files.values()), tuple(suppliers)))
    return tuple(summaries)


def candidates(evidence: Evidence, kinds: Sequence[KindCoverage]) -> tuple[Candidate, ...]:
    thresholds = {each.kind: each.bar for each in kinds}
    supplied: dict[str | None, list[str]] = {}
    for each in kinds:
        supplied.setdefault(each.supplier, []).append(each.kind)

    def candidate(entry: Entry, seen: Observation | None) -> Candidate:
        counts = evidence.counts(seen) if seen else {}
        groups = (g for g, names in evidence.groups.items() if seen and files_in(seen, names))
        return Candidate(
            entry.pin,
            entry.license,
            entry.language,
            entry.locked,
            entry.note,
            tracked_files=seen.tracked_files if seen else None,
            files=seen.status.files_by_language if seen else {},
            counts={kind: count for kind, count in counts.items() if count and kind in thresholds},
            groups=tuple(groups),
            meets=tuple(sorted(thresholds_met(counts, thresholds))),
            supplies=tuple(supplied.get(entry.repo, ())),
            kept=evidence.keep.get(entry.repo),
            rejected=evidence.never.get(entry.repo) or evidence.rejected.get(entry.repo),
        )

    return tuple(candidate(e, evidence.eligible.get(e.repo)) for e in evidence.manifest.corpora)
