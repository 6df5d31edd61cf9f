"""Rules that fail when the documents disagree with each other or with the configuration."""

from collections.abc import Iterator

from corpora.coverage.advice import APPLY, lower_advice
from corpora.coverage.patterns import matches_cell
from corpora.coverage.rules.context import Messages, RuleContext
from corpora.documents.formats.manifest import Entry
from corpora.documents.formats.observations import Observation
from corpora.model.coverage import Policy
from corpora.model.kinds import matches
from corpora.model.text import did_you_mean


def empty_locked_set(context: RuleContext) -> Messages:
    if not context.evidence.manifest.locked:
        yield f"Nothing is locked, so nothing is covered. Run {APPLY}.", "manifest", ("corpora",)


def locked_set_mismatch(context: RuleContext) -> Messages:
    entries, listed = context.evidence.manifest.corpora, context.selection.locked_set
    known = set(listed)
    for index, entry in enumerate(entries):
        if entry.locked and entry.key not in known:
            message = f"{entry.key} is locked in the manifest, but lockedSet lacks it."
            place = ("corpora", index, "locked")
            yield f"{message} Add it there, or run {APPLY}.", "manifest", place
    locked = {entry.key for entry in entries if entry.locked}
    for index, key in enumerate(listed):
        if key not in locked:
            message = f"{key} is in lockedSet, but the manifest does not lock that pin."
            yield f"{message} Remove it, or run {APPLY}.", "selection", ("lockedSet", index)


def missing_observation(context: RuleContext) -> Messages:
    for index, entry in enumerate(context.evidence.manifest.corpora):
        if entry.locked and entry.repo not in context.evidence.eligible:
            message = f"{entry.pin.short} is locked, but has no observation."
            yield f"{message} Run `corpora measure {entry.repo}`.", "manifest", ("corpora", index)


def staleness(entry: Entry, seen: Observation, policy: Policy) -> Iterator[tuple[str, str]]:
    """Yield each out-of-date field of an observation, with the cause and the fix."""
    again = f"Run `corpora measure {entry.repo}"
    if seen.license != entry.license:
        cause = f'was measured as "{seen.license}", and the manifest says "{entry.license}"'
        yield "license", f"{cause}. {again}`."
    if seen.measurer is None or policy.measurer is None:
        return
    if seen.measurer != policy.measurer:
        cause = f'was measured by "{seen.measurer}", not by the configured "{policy.measurer}"'
        yield "measurer", f"{cause}. {again} --force`."
    elif seen.fingerprint not in (None, policy.fingerprints.get(entry.repo, policy.fingerprint)):
        cause = f'was measured with other settings of "{seen.measurer}" than the configured ones'
        yield "fingerprint", f"{cause}, or with an older preset. {again}`."


def stale_observation(context: RuleContext) -> Messages:
    evidence = context.evidence
    for entry in evidence.manifest.corpora:
        if seen := evidence.eligible.get(entry.repo):
            for key, cause in staleness(entry, seen, evidence.policy):
                yield f"{entry.repo} {cause}", "observations", ("observations", entry.key, key)


def missing_threshold(context: RuleContext) -> Messages:
    for each in context.kinds:
        if each.stated is None:
            repair = f'Add "{each.kind}": {each.derived}, or run {APPLY}.'
            yield f"minEdgesPerKind lacks {each.kind}. {repair}", "selection", ("minEdgesPerKind",)


def unknown_kind(context: RuleContext) -> Messages:
    kinds = context.evidence.kinds
    unstated = [kind for kind in kinds if kind not in context.evidence.stated]
    known = set(kinds)
    for kind, stated in context.evidence.stated.items():
        if kind not in known:
            repair = f"Remove it, or add it to `kinds`. {lower_advice([kind]) if stated else ''}"
            if context.evidence.policy.of_kind(kind).counts != "findings":
                repair = f"Remove it. {lower_advice([kind]) if stated else ''}"
            message = f"minEdgesPerKind has {kind}, which is not a declared kind."
            hint = did_you_mean(kind, unstated) or f" {repair.rstrip()}"
            yield message + hint, "selection", ("minEdgesPerKind", kind)
    for index, kind in enumerate(context.selection.deferred_kinds):
        if kind not in known:
            message = f"deferredKinds has {kind}, which is not a declared kind. Remove it."
            yield message, "selection", ("deferredKinds", index)


def synthetic_coverage(context: RuleContext) -> Messages:
    for index, kind in enumerate(context.selection.synthetic_kinds):
        message = f"{kind} is in syntheticKinds, and made-up code is no evidence."
        repair = "Remove it there, and pin a repository that has it or waive it with a reason."
        yield f"{message} {repair}", "selection", ("syntheticKinds", index)


def _unmatched_waivers(context: RuleContext) -> Iterator[tuple[str, str]]:
    kinds = context.evidence.kinds
    names = {*kinds, *(cell.name for cell in context.cells)}
    for pattern in context.selection.waivers:
        if not (
            pattern in names
            or any(matches(kind, pattern) for kind in kinds)
            or any(matches_cell(cell.language, cell.kind, pattern) for cell in context.cells)
        ):
            yield pattern, did_you_mean(pattern, sorted(names))


def contradictory_selection(context: RuleContext) -> Messages:
    locked = {entry.repo for entry in context.evidence.manifest.locked}
    for index, each in enumerate(context.selection.rejected):
        if each.repo in locked:
            message = f"{each.repo} is both locked and rejected. Unlock it, or remove it here."
            yield message, "selection", ("rejected", index)
    for repo in context.selection.keep:
        if repo not in locked:
            message = f"{repo} is kept, but not locked. Take it out of keep, or run {APPLY}."
            yield message, "selection", ("keep", repo)
    for pattern, hint in _unmatched_waivers(context):
        message = f'The waiver "{pattern}" names no kind and no language/kind.'
        yield message + (hint or " Remove it."), "selection", ("waivers", pattern)
