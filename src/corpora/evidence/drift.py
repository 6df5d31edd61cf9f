"""The values that differ between two observations of one pin."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from corpora.documents.formats.observations import FILES_READ, Observation, Observations
from corpora.model.languages import OTHER
from corpora.model.observing import Drift


def as_data(observation: Observation) -> dict[str, Any]:
    return observation.model_dump(exclude_unset=True)


def _differences(old: Any, new: Any, place: tuple[str, ...]) -> Iterator[Drift]:
    if old == new:
        return
    if isinstance(old, dict | None) and isinstance(new, dict | None) and (old or new):
        old, new = old or {}, new or {}
        for key in {**new, **old}:
            yield from _differences(old.get(key), new.get(key), (*place, key))
    else:
        yield Drift(place, old, new)


def _align_reads(old: Observation, new: Observation, name: str | None, *data: Any) -> None:
    """Edit one measurer's data on both sides, so that reads differ only if both know them."""
    was, now = old.status_of(name).files_read, new.status_of(name).files_read
    for status, own in zip(data, (was, now), strict=True):
        if own is not None:
            # A language that is new to the configuration was read 0 times before.
            status[FILES_READ] = (
                dict.fromkeys({**was, **now}, 0) | own
                if was is not None and now is not None
                else None
            )


def _undo_file_types(before: Any, after: Any, file_types: Mapping[str, int]) -> None:
    """Edit two statuses to agree on scripts and data files, which the first gave no language."""
    after["filesByLanguage"] = dict(Counter(after["filesByLanguage"]) - Counter(file_types))
    for status in (before, after):
        for language in file_types:
            (status.get(FILES_READ) or {}).pop(language, None)
            if counts := (rows := status.get("edgesByLanguage") or {}).pop(language, None):
                rows[OTHER] = dict(Counter(rows.get(OTHER)) + Counter(counts))


def drift_between(old: Observation, new: Observation) -> tuple[Drift, ...]:
    """Every value that differs. An older entry is compared on what it holds."""
    ignored = {"revision", "fileTypes", *(() if old.measurer else ("measurer", "fingerprint"))}
    before, after = as_data(old), as_data(new)
    _align_reads(old, new, None, before["status"], after["status"])
    for name in (old.measurers or {}).keys() & (new.measurers or {}).keys():
        _align_reads(old, new, name, before["measurers"][name], after["measurers"][name])
    if new.file_types and old.file_types is None:
        _undo_file_types(before["status"], after["status"], new.file_types)
    found = _differences(before, after, ())
    return tuple(drift for drift in found if drift.place[0] not in ignored)


def keeping_reads(new: Observation, stored: Observations) -> Observation:
    """For a machine that cannot tell what was read: the stored entry, if nothing else changed."""
    if (old := stored.observations.get(new.key)) is None or drift_between(old, new):
        return new
    return old if any(old.status_of(name).files_read for name in old.measurers or [""]) else new
