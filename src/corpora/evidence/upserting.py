"""Putting new observations among the stored ones. Nothing else in the file is lost or moved.

When a corpus drifts, the tool has changed. The corpora outside the run still hold their counts
from before, so they are marked as outdated, and `select` waits until they are measured again. If a
kind stopped firing in the whole run, their counts of it are also doubted, which `check` heeds too.
"""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from corpora.documents.formats.observations import Observation, Observations
from corpora.documents.settings.config import Config
from corpora.errors import UsageError
from corpora.evidence.drift import as_data, drift_between
from corpora.model.observing import Drift, MeasureResult, Observed
from corpora.model.pins import Failure, Pin
from corpora.model.text import counted, some
from corpora.workspace import Workspace
from corpora.workspace.reading import shown


def refuse_takeover(stored: Observations, keys: Collection[str], config: Config) -> None:
    """Raise UsageError if these keys hold the observations of another measurer."""
    name = config.guarded_name
    # Only a lone command can be the tool that wrote an entry with no name.
    ours = len(config.guarded) > 1 or config.settings().builtin
    foreign = {
        old.repo: old.measurer or "an unnamed tool"
        for key, old in stored.observations.items()
        if key in keys and old.measurer != name and (old.measurer is not None or ours)
    }
    if foreign:
        raise UsageError(
            f"{counted(len(foreign), 'observation')} ({some(list(foreign))}) came from "
            f'{some(sorted(set(foreign.values())))}, not from the measurer "{name}". '
            "Set `measurer` in the configuration, or add --force to replace them."
        )


def _is_built_in(drift: Drift, config: Config) -> bool:
    """Whether a value that drifted is one that a built-in measurer gave."""
    top, *rest = drift.place
    if top == "reference":
        return bool(config.reference and config.settings(config.reference).builtin)
    if top == "measurers" and rest and rest[0] in config.guarded:
        return bool(config.settings(rest[0]).builtin)
    # With several measurers, `status` only repeats what stands under `measurers`.
    return top == "status" and (len(config.guarded) > 1 or bool(config.settings().builtin))


def _against(
    stored: Observations, new: Observation, config: Config, warnings: Sequence[str]
) -> Observed:
    """Compare a new observation with the stored one."""
    old = stored.observations.get(new.key)
    drift = drift_between(old, new) if old else ()
    revised = old is not None and old.revision != new.revision
    return Observed(
        new.pin,
        "new" if old is None else "changed" if drift else "unchanged",
        sum(new.status.files_by_language.values()),
        sum(new.status.edges_by_kind.values()),
        drift,
        tuple(warnings),
        revised=revised and all(_is_built_in(each, config) for each in drift),
    )


def upsert(
    data: dict[str, Any],
    fresh: Sequence[Observation],
    kinds: Sequence[str] | None,
    pruned: Collection[str] = (),
    drifted: Collection[str] = (),
) -> None:
    """Change the raw document in place. A sorted file stays sorted; another keeps its order.

    `drifted` holds the keys of stored entries that the tool no longer gives.
    """
    old: Mapping[str, Any] = data.pop("observations")
    entries = {key: entry for key, entry in old.items() if key not in pruned}
    entries |= {new.key: as_data(new) for new in sorted(fresh, key=lambda new: new.key)}
    if kinds is None:
        data.pop("kinds", None)
    else:
        data["kinds"] = sorted(set(kinds))
    if doubts := doubts_after(data.pop("doubted", {}), old, fresh, pruned):
        data["doubted"] = doubts
    outdated = set(data.pop("outdated", ()))
    # Drift in an entry that was known to be outdated is no sign of a further change.
    if not outdated.issuperset(drifted):
        outdated = set(entries)
    if outdated := outdated.intersection(entries).difference(new.key for new in fresh):
        data["outdated"] = sorted(outdated)
    data["observations"] = dict(sorted(entries.items())) if list(old) == sorted(old) else entries


def summarise(
    workspace: Workspace,
    stored: Observations,
    fresh: Sequence[Observation],
    listed: Sequence[str] | None,
    failures: tuple[Failure, ...],
    *,
    prune: bool,
    warnings: Mapping[Pin, Sequence[str]] | None = None,
) -> MeasureResult:
    """What storing these observations would change."""
    pinned = {entry.key for entry in workspace.manifest().corpora}
    failed = {failure.pin.repo for failure in failures}
    superseded = [old for old in stored.observations.values() if old.key not in pinned]
    pruned = tuple(old.key for old in superseded if prune and old.repo not in failed)
    before, after = set(stored.kinds or ()), set(listed or ())
    config = workspace.config
    return MeasureResult(
        config.guarded_name,
        shown(workspace.observations_path),
        tuple(_against(stored, new, config, (warnings or {}).get(new.pin, ())) for new in fresh),
        failures,
        pruned=pruned,
        superseded=tuple(old.key for old in superseded if old.key not in pruned),
        kinds_added=tuple(sorted(after - before)),
        kinds_removed=tuple(sorted(before - after)),
        untouched=tuple(sorted(pinned.intersection(stored.observations) - {o.key for o in fresh})),
        has_selection=workspace.selection_path.exists(),
    )


def record(
    workspace: Workspace,
    result: MeasureResult,
    fresh: Sequence[Observation],
    listed: Sequence[str] | None,
    out: Path | None = None,
    drifted: Collection[str] = (),
) -> MeasureResult:
    """Store what `summarise` described, on top of whatever other runs have stored since.

    `drifted` holds the keys of entries that are not in the result, and were found to have drifted.
    """
    drifted = {*drifted, *(each.pin.key for each in result.corpora if _tool_changed(each.drift))}
    if fresh or result.pruned:
        workspace.edit_observations(
            lambda data: upsert(data, fresh, listed, result.pruned, drifted), out
        )
    return result._replace(file=shown(out)) if out else result


def _tool_changed(drift: Sequence[Drift]) -> bool:
    """Whether the counts changed although the settings did not."""
    changed = {each.place[0] for each in drift}
    return "fingerprint" not in changed and not changed.isdisjoint(("status", "measurers"))


def doubts_after(
    doubted: Mapping[str, Sequence[str]],
    stored: Mapping[str, Any],
    fresh: Sequence[Observation],
    pruned: Collection[str],
) -> dict[str, list[str]]:
    """Map each kind to the keys whose count is in doubt once `fresh` is added to `stored`."""
    firing = {kind for new in fresh for kind in _counted_kinds(new.status.edges_by_kind)}
    counts = {key: entry["status"]["edgesByKind"] for key, entry in stored.items()}
    # Under other settings, such as a new `exclude`, a loss says nothing about the tool.
    alike = (new.key for new in fresh if _same_settings(stored.get(new.key, {}), new))
    lost = {kind for key in alike for kind in _counted_kinds(counts[key])}
    outside = stored.keys() - {new.key for new in fresh} - set(pruned)
    doubts = {}
    for kind in sorted(lost.union(doubted) - firing):
        suspects = outside if kind in lost else outside.intersection(doubted[kind])
        if keys := sorted(key for key in suspects if counts[key].get(kind)):
            doubts[kind] = keys
    return doubts


def _counted_kinds(counts: Mapping[str, int]) -> set[str]:
    return {kind for kind, count in counts.items() if count}


def _same_settings(old: Mapping[str, Any], new: Observation) -> bool:
    return bool(old) and old.get("fingerprint") == new.fingerprint
