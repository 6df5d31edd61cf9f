"""From what a run saw to its result, as `measure` and `update` both report it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpora.documents.formats.observations import Observation, Observations
from corpora.errors import ToolError
from corpora.evidence.drift import keeping_reads
from corpora.evidence.entries import observation_of, warnings_of
from corpora.evidence.listed_kinds import with_earlier_functions, with_functions
from corpora.evidence.observing import CorpusCounts
from corpora.evidence.upserting import summarise
from corpora.model.measurements import UNKNOWN_READS
from corpora.model.observing import MeasureResult, Observed
from corpora.model.pins import Failure, Pin
from corpora.runner.jobs import failure_of
from corpora.runner.run import Run
from corpora.workspace import Workspace
from corpora.workspace.reading import read_json


class MeasuredRun(NamedTuple):
    result: MeasureResult
    observations: Sequence[Observation]
    kinds: Sequence[str] | None
    """The listed kinds to store."""
    own_kinds: Sequence[str] | None
    """Those of them that this run listed."""


def against_stored(
    run: Run,
    stored: Observations,
    seen: Mapping[Pin, CorpusCounts],
    failures: tuple[Failure, ...],
    listed: Sequence[str] | None,
    *,
    prune: bool,
) -> MeasuredRun:
    """Make the observations of a run, and compare them with the stored ones. Nothing is written."""
    workspace, config = run.workspace, run.workspace.config
    entries = {entry.pin: entry for entry in run.manifest.corpora}
    if not run.options.get("shard") and _tested_nothing(seen, stored):
        error = ToolError('no corpus has a file for the tool. Correct "files" or "languages".')
        failures += tuple(run.located(failure_of(pin, error)) for pin in seen)
        seen = {}
    fresh = [observation_of(entries[pin], each, config, listed) for pin, each in seen.items()]
    own = with_functions(listed, config, seen.values())
    listed = with_earlier_functions(own, workspace, stored, (each.key for each in fresh))
    unknown = {pin for pin, each in seen.items() if any(m.reads_unknown for m in each.measurements)}
    if unknown:
        run.progress.note(UNKNOWN_READS)
        fresh = [keeping_reads(new, stored) if new.pin in unknown else new for new in fresh]
    warnings = {pin: warnings_of(entries[pin], each, config, listed) for pin, each in seen.items()}
    result = summarise(workspace, stored, fresh, listed, failures, prune=prune, warnings=warnings)
    result = result._replace(corpora=tuple(_with_reads(c, seen[c.pin]) for c in result.corpora))
    return MeasuredRun(result, fresh, listed, own)


def _tested_nothing(seen: Mapping[Pin, CorpusCounts], stored: Observations) -> bool:
    """A corpus with no file for the tool is fine beside others, measured now or before."""
    for each in seen.values():
        for measured in each.measurements:
            reads = measured.reads
            if reads is None or reads.expected or not reads.idle or any(measured.counts.values()):
                return False
    others = (each.status for each in stored.observations.values() if each.pin not in seen)
    return not any(any({**(s.files_read or {}), **s.edges_by_kind}.values()) for s in others)


def _with_reads(observed: Observed, seen: CorpusCounts) -> Observed:
    """Add which files were read. With several measurers, each that is for a file must read it."""
    if not (watched := [each.reads for each in seen.measurements if each.reads]):
        return observed
    expected = {path for reads in watched for path in reads.expected}
    unread = sorted({path for reads in watched for path in reads.unread})
    known = all(reads.opened is not None for reads in watched)
    read = len(expected) - len(unread) if known else None
    return observed._replace(read=read, expected=len(expected), unread=tuple(unread))


def with_lines(result: MeasureResult, workspace: Workspace) -> MeasureResult:
    """Add the line of observations.json at which each corpus drifted."""
    if not any(each.drift for each in result.corpora):
        return result
    line = read_json(workspace.observations_path).line
    located = (
        each._replace(line=line("observations", each.pin.key, *each.drift[0].place))
        if each.drift
        else each
        for each in result.corpora
    )
    return result._replace(corpora=tuple(located))
