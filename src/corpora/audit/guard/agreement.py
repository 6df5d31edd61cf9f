"""Faults that make the documents disagree with each other or with the configuration."""

from corpora.audit.guard.targets import STRAY, GuardTarget, Mutant, faults_for, first, require
from corpora.documents.formats.selection import Rejection


def _other_sha(sha: str) -> str:
    return sha[:-1] + ("1" if sha.endswith("0") else "0")


def everything_unlocked(t: GuardTarget) -> Mutant:
    unlocked = t.documents.with_entry_fields(t.documents.locked, locked=False)
    return unlocked.with_selection(locked_set=[]), ""


def manifest_emptied(t: GuardTarget) -> Mutant:
    return t.documents.with_entries([]), ""


def unlocked_in_manifest_only(t: GuardTarget) -> Mutant:
    return t.documents.with_entry_fields([t.corpus.key], locked=False), t.corpus.repo


def locked_in_manifest_only(t: GuardTarget) -> Mutant:
    locked = t.documents.with_corpus(t.twin, locked=True)
    return locked.with_selection(locked_set=t.documents.locked), STRAY


def pin_moved_in_manifest_only(t: GuardTarget) -> Mutant:
    moved = t.documents.with_entry_fields([t.corpus.key], sha=_other_sha(t.corpus.sha))
    return moved, t.corpus.repo


def locked_set_emptied(t: GuardTarget) -> Mutant:
    return t.documents.with_selection(locked_set=[]), t.corpus.repo


def pin_moved_unmeasured(t: GuardTarget) -> Mutant:
    moved, repo = pin_moved_in_manifest_only(t)
    return moved.with_selection(locked_set=moved.locked), repo


def observations_emptied(t: GuardTarget) -> Mutant:
    return t.documents.with_observations({}), t.corpus.repo


def licence_changed(t: GuardTarget) -> Mutant:
    other = "Apache-2.0" if t.corpus.license == "MIT" else "MIT"
    return t.documents.with_entry_fields([t.corpus.key], license=other), t.corpus.repo


def other_measurer(t: GuardTarget) -> Mutant:
    require(t.documents.policy.measurer, "the policy names no measurer")
    return t.documents.with_observed([t.corpus.key], measurer=STRAY), t.corpus.repo


def other_settings(t: GuardTarget) -> Mutant:
    require(t.corpus.measurer and t.corpus.fingerprint, "the observations hold no fingerprint")
    changed = t.documents.policy._replace(fingerprint=STRAY, fingerprints={})
    return t.documents._replace(policy=changed), t.corpus.repo


def licence_blanked(t: GuardTarget) -> Mutant:
    return t.documents.with_observed([t.corpus.key], license=""), t.corpus.repo


def threshold_dropped(t: GuardTarget) -> Mutant:
    kind = first((each.kind for each in t.checked.kinds if each.best), "no kind has a count")
    stated = t.documents.selection.min_edges_per_kind
    rest = {name: count for name, count in stated.items() if name != kind}
    return t.documents.with_selection(min_edges_per_kind=rest), kind


def thresholds_emptied(t: GuardTarget) -> Mutant:
    return t.documents.with_selection(min_edges_per_kind={}), ""


def stray_threshold(t: GuardTarget) -> Mutant:
    policy = t.documents.policy
    closed = policy.kinds is not None or policy.parts or policy.counts == "reads"
    require(closed, "the measurer declares no list of kinds")
    return t.documents.with_thresholds({STRAY: 0}), STRAY


def stray_deferred_kind(t: GuardTarget) -> Mutant:
    return t.documents.with_selection(deferred_kinds=[STRAY]), STRAY


def declared_kinds_emptied(t: GuardTarget) -> Mutant:
    return t.documents._replace(policy=t.documents.policy._replace(kinds=())), ""


def synthetic_kind(t: GuardTarget) -> Mutant:
    kind = t.checked.kinds[-1].kind
    return t.documents.with_selection(synthetic_kinds=[kind]), kind


def synthetic_kind_blanked(t: GuardTarget) -> Mutant:
    """Blank the entry, not the list, since an empty list is what this rule requires."""
    return t.documents.with_selection(synthetic_kinds=[""]), ""


def locked_and_rejected(t: GuardTarget) -> Mutant:
    rejected = [*t.documents.selection.rejected, Rejection(repo=t.corpus.repo, reason="Seeded.")]
    return t.documents.with_selection(rejected=rejected), t.corpus.repo


def kept_but_unlocked(t: GuardTarget) -> Mutant:
    return t.documents.with_corpus(t.twin).with_selection(keep={STRAY: "Seeded."}), STRAY


def stray_waiver(t: GuardTarget) -> Mutant:
    return t.documents.with_selection(waivers={STRAY: "Seeded."}), STRAY


def kept_with_no_manifest(t: GuardTarget) -> Mutant:
    emptied = t.documents.with_entries([])
    return emptied.with_selection(keep={t.corpus.repo: "Seeded."}), t.corpus.repo


FAULTS = (
    *faults_for("empty-locked-set", [everything_unlocked], [manifest_emptied]),
    *faults_for(
        "locked-set-mismatch",
        [unlocked_in_manifest_only, locked_in_manifest_only, pin_moved_in_manifest_only],
        [locked_set_emptied],
    ),
    *faults_for("missing-observation", [pin_moved_unmeasured], [observations_emptied]),
    *faults_for(
        "stale-observation", [licence_changed, other_measurer, other_settings], [licence_blanked]
    ),
    *faults_for("missing-threshold", [threshold_dropped], [thresholds_emptied]),
    *faults_for("unknown-kind", [stray_threshold, stray_deferred_kind], [declared_kinds_emptied]),
    *faults_for("synthetic-coverage", [synthetic_kind], [synthetic_kind_blanked]),
    *faults_for(
        "contradictory-selection",
        [locked_and_rejected, kept_but_unlocked, stray_waiver],
        [kept_with_no_manifest],
    ),
)
