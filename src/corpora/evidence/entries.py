"""From what the measurers counted to an entry of observations.json, and its warnings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corpora.coverage.languages import can_read
from corpora.documents.formats.manifest import Entry
from corpora.documents.formats.observations import FILES_READ, Observation, Status
from corpora.documents.settings.config import Config
from corpora.evidence.kinds import declared_kinds, own_names, prefixed
from corpora.evidence.observing import CorpusCounts, Counted, observers
from corpora.evidence.policy import fingerprint_of, reference_fingerprint
from corpora.measurers import declaration, revision_of
from corpora.model.measurements import DEFECT_KINDS, Measurement
from corpora.model.text import counted, some


def _sorted(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list | tuple) else value


def _dense(counts: Mapping[str, int], kinds: Sequence[str]) -> dict[str, int]:
    return dict.fromkeys(kinds, 0) | {kind: count for kind, count in counts.items() if count}


def _status(config: Config, name: str, tool: Counted, listed: Sequence[str] | None) -> Status:
    settings, prefix, measured = config.settings(name), config.guarded[name], tool.measurement
    # A tool's thousands of functions are listed once, and not as zeros in every observation.
    kinds = () if settings.format == "lcov" else declared_kinds(config, name, listed) or ()
    status = {
        **measured.status,
        "edgesByKind": prefixed(prefix, _dense(measured.counts, kinds)),
        "filesByLanguage": measured.files,
    }
    if tool.files_read is not None:
        status.setdefault(FILES_READ, tool.files_read)
    if (breakdown := measured.counts_by_language) is not None:
        # A linter's thousand rules are not repeated, as zeros, for every language.
        zeros = kinds if settings.builtin else ()
        status["edgesByLanguage"] = {
            language: prefixed(prefix, _dense(each, zeros)) for language, each in breakdown.items()
        }
    return Status.model_validate(_sorted(status))


def observation_of(
    entry: Entry, seen: CorpusCounts, config: Config, listed: Sequence[str] | None
) -> Observation:
    """The entry for observations.json. Its keys are sorted, so its bytes depend on nothing else."""
    statuses = {name: _status(config, name, tool, listed) for name, tool in seen.tools.items()}
    first, *others = statuses
    data = entry.model_dump(include={"repo", "sha", "license", "language"}) | {
        "trackedFiles": seen.tracked_files,
        "measurer": config.guarded_name,
        "fingerprint": fingerprint_of(config, entry.repo),
        "status": statuses[first],
    }
    builtins = (config.settings(name).builtin for name in observers(config).values())
    if (revision := max(map(revision_of, builtins))) > 1:
        data["revision"] = revision
    if not others and (file_types := seen.tools[first].file_types):
        data["fileTypes"] = _sorted(file_types)
    if seen.reference is not None:
        own = {"measurer": config.reference, "fingerprint": reference_fingerprint(config)}
        data["reference"] = {k: v for k, v in own.items() if v} | _sorted(seen.reference)
    observation = Observation.model_validate(data)
    return observation.with_parts(statuses) if others else observation


def warnings_of(
    entry: Entry, seen: CorpusCounts, config: Config, listed: Sequence[str] | None
) -> tuple[str, ...]:
    """The run's warnings. With several measurers, each starts with the name of its own."""
    return seen.warnings + tuple(
        f"{prefix} {warning}" if prefix else warning
        for name, prefix in config.guarded.items()
        for warning in _warnings(entry, seen.tools[name].measurement, config, name, listed)
    )


def _warnings(
    entry: Entry, measured: Measurement, config: Config, name: str, listed: Sequence[str] | None
) -> Iterator[str]:
    """One measurer's warnings, and any of kinds or a language that it does not declare."""
    yield from measured.warnings
    settings = config.settings(name)
    declared = settings.kinds or own_names(config.guarded[name], listed) or None
    if settings.format == "status":
        declared = [*(declared or ()), *(declared_kinds(config, name, listed) or ())]
    fired = {kind for kind, count in measured.counts.items() if count}
    fired.difference_update(DEFECT_KINDS if settings.reports_defects else ())
    missing = sorted(fired.difference(declared)) if declared is not None else []
    if missing and settings.expect != "none":
        yield (
            f"{counted(len(missing), 'kind')} that the measurer does not list, and that nothing "
            f"guards: {some(missing)}. To guard them, add them to `kinds`."
        )
    if settings.builtin and not can_read(declaration(settings.builtin).languages, entry.language):
        yield f"{name} does not read {entry.language.title()}, its main language."
