"""Update the manifest and selection to match a chosen set, keeping the text that people wrote.

A stated threshold falls only through `lower`, or a rule that stopped firing would go green.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from corpora.coverage.evidence import Evidence
from corpora.coverage.summaries import thresholds_met
from corpora.coverage.thresholds import derived_thresholds
from corpora.documents.formats.selection import DEFERRED, NEEDLESS, Selection, is_drafted
from corpora.errors import UsageError
from corpora.model.coverage import Choice, Policy
from corpora.model.kinds import matches
from corpora.model.pins import Pin
from corpora.model.text import counted, did_you_mean, some

_RULES = {
    "half-best": "half of the kind's best count in any measured candidate, and 2 or more where "
    "that count allows",
    "any": "1 if any measured candidate has the kind, and 0 if none has",
}


def lower(
    evidence: Evidence, patterns: Sequence[str], reason: str
) -> tuple[Evidence, tuple[str, ...]]:
    """Lower matching thresholds to the derived ones. Return the new evidence and the kinds."""
    stated, derived = evidence.all_stated, derived_thresholds(evidence)
    for pattern in patterns:
        if not any(matches(kind, pattern) for kind in (*stated, *derived)):
            hint = did_you_mean(pattern, [*stated, *derived])
            raise UsageError(f'--lower "{pattern}" names no kind.{hint}')
    falling = {
        kind: derived.get(kind, 0)
        for kind, threshold in stated.items()
        if threshold > derived.get(kind, 0) and any(matches(kind, each) for each in patterns)
    }
    if evidence.selection is None or not falling:
        return evidence, ()
    falls = some([f"{kind} from {stated[kind]} to {to}" for kind, to in falling.items()])
    record = f"{evidence.selection.threshold_rationale.rstrip()} Lowered {falls}: {reason.strip()}"
    update = {"min_edges_per_kind": stated | falling, "threshold_rationale": record}
    return replace(evidence, selection=evidence.selection.model_copy(update=update)), (*falling,)


def rescued(evidence: Evidence, choice: Choice) -> tuple[str, ...]:
    """List the kinds that fell in the locked set, and that a possibly older count supplies."""
    return tuple(
        kind
        for kind in choice.bars
        if evidence.locked
        and kind not in evidence.deferred
        and evidence.best_locked[kind][0] < evidence.all_stated.get(kind, 0)
    )


def overruled(evidence: Evidence, choice: Choice) -> dict[str, str]:
    """The chosen repositories that a person had rejected, each with that person's reason."""
    chosen = {Pin.from_key(key).repo for key in choice.locked_set}
    return {
        repo: reason
        for repo, reason in evidence.rejected.items()
        if repo in chosen and not is_drafted(reason)
    }


def out_of_reach(evidence: Evidence) -> dict[str, int]:
    """The kinds whose stated threshold no candidate reaches, each with its best count."""
    best = {kind: evidence.best.get(kind, (0, None))[0] for kind in evidence.all_stated}
    return {kind: count for kind, count in best.items() if count < evidence.all_stated[kind]}


def _in_order(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Order the new items like the old: sorted if those were, else with additions last."""
    if list(old) == sorted(old):
        return sorted(new)
    wanted = set(new)
    return [each for each in dict.fromkeys([*old, *new]) if each in wanted]


def _rejection(evidence: Evidence, choice: Choice, repo: str) -> str:
    observation = evidence.eligible[repo]
    met = thresholds_met(evidence.counts(observation), choice.bars)
    total = counted(sum(map(bool, choice.bars.values())), "bar")
    files = counted(observation.tracked_files, "tracked file")
    facts = f"At {observation.sha[:12]} it has {files} and meets {len(met)} of {total}."
    if set(met).isdisjoint(choice.deferred):
        return f"{facts} {NEEDLESS}"
    return f"{facts} {DEFERRED}"


def _rationale(part: Policy) -> str:
    whose = f" of {part.measurer}" if part.prefix else ""
    return f"Each threshold{whose} was derived as {_RULES[part.threshold]}."


def _selection(evidence: Evidence, choice: Choice, locked: set[str]) -> Selection:
    old = evidence.selection
    data: dict[str, Any] = old.model_dump(exclude_unset=True) if old else {"schemaVersion": 1}
    thresholds = {kind: n for kind, n in evidence.all_stated.items() if n} | dict(choice.bars)
    order = _in_order([*evidence.all_stated], [*thresholds])
    data["minEdgesPerKind"] = {kind: thresholds[kind] for kind in order}
    data.setdefault("thresholdRationale", " ".join(map(_rationale, evidence.policy.each)))
    data["lockedSet"] = _in_order(old.locked_set if old else (), choice.locked_set)
    undecided = sorted(evidence.selectable.keys() - evidence.rejected.keys() - locked)
    reasons = evidence.rejected | {repo: _rejection(evidence, choice, repo) for repo in undecided}
    rejected = _in_order([*evidence.rejected], [repo for repo in reasons if repo not in locked])
    data["rejected"] = [{"repo": repo, "reason": reasons[repo]} for repo in rejected]
    data.setdefault("syntheticKinds", [])
    if choice.deferred or "deferredKinds" in data:
        data["deferredKinds"] = _in_order(old.deferred_kinds if old else (), choice.deferred)
    return Selection.model_validate(data)


def propose(evidence: Evidence, choice: Choice) -> Evidence:
    """Return the evidence with its `locked` flags and selection updated to the choice."""
    keys, reasons, entries = set(choice.locked_set), overruled(evidence, choice), []
    for entry in evidence.manifest.corpora:
        if entry.locked != (entry.key in keys):
            entry = entry.model_copy(update={"locked": not entry.locked})
        if entry.repo in reasons and reasons[entry.repo] not in (entry.note or ""):
            note = f"{entry.note or ''} Once rejected: {reasons[entry.repo]}".lstrip()
            entry = entry.model_copy(update={"note": note})
        entries.append(entry)
    manifest = evidence.manifest.model_copy(update={"corpora": entries})
    selection = _selection(evidence, choice, {entry.repo for entry in manifest.locked})
    return replace(evidence, manifest=manifest, selection=selection)
