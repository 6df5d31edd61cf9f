"""Compute thresholds, for both `select` and the guard."""

from corpora.coverage.evidence import Evidence
from corpora.documents.formats.manifest import Manifest
from corpora.documents.formats.observations import Observations
from corpora.model.coverage import DEFAULT, Policy


def derive_threshold(best: int, policy: Policy) -> int:
    if policy.threshold == "any":
        return min(1, best)
    return min(max(2, best // 2), best)


def derived_thresholds(evidence: Evidence) -> dict[str, int]:
    policy = evidence.policy.of_kind
    return {kind: derive_threshold(best, policy(kind)) for kind, (best, _) in evidence.best.items()}


def effective_thresholds(evidence: Evidence) -> dict[str, int]:
    """Take the higher of each stated and derived threshold, or the stated one if waived.

    A cell's threshold is always the stated one, since only a person sets it.
    """
    thresholds = derived_thresholds(evidence)
    for kind, stated in evidence.stated.items():
        if kind in thresholds:
            waived = evidence.waivers.of_kind(kind)
            thresholds[kind] = stated if waived else max(stated, thresholds[kind])
    return thresholds | evidence.stated_cells


def compute_thresholds(
    manifest: Manifest, observations: Observations, policy: Policy = DEFAULT
) -> dict[str, int]:
    """Derive each kind's threshold from its best count in any pinned corpus, locked or not.

    That is `min(max(2, best // 2), best)`, or `min(1, best)` where the policy says "any".
    """
    return derived_thresholds(Evidence(manifest, observations, policy=policy))
