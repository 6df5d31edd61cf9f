"""What `diff` and `compare` share: run the jobs, match the two sides, quote the source."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpora.comparison.excerpts import with_excerpts
from corpora.comparison.records import Records, with_records
from corpora.comparison.repeats import Runs, difference
from corpora.comparison.sides import Found, Request, findings_of
from corpora.comparison.summary import summarise
from corpora.documents.formats.shards import Stamp
from corpora.errors import UsageError
from corpora.model.differences import CorpusDiff, DiffResult, Sides
from corpora.model.measurements import CRASH_KINDS
from corpora.model.options import Options
from corpora.model.pins import Failure
from corpora.model.timings import Usage
from corpora.runner.jobs import Job
from corpora.runner.run import Run, open_run

_MOST_REPEATS = 1000


class Before(NamedTuple):
    """The old side of one corpus."""

    runs: Runs
    records: Records
    has_detail: bool
    """Whether its findings hold the same kind of detail as the new side's."""
    redefined: Sequence[str] = ()
    """The settings that have changed since it ran."""
    revised: bool = False


class Plan(NamedTuple):
    """The jobs of this shard, and what is asked of them."""

    sides: Sides
    jobs: Sequence[Job]
    stamp: Stamp | None
    request: Request
    context: int | None
    """How many source lines to quote around each change. None quotes one line of a sample."""


def open_repeating_run(options: Options, repeat: int) -> Run:
    if not 1 <= repeat <= _MOST_REPEATS:
        raise UsageError(f"--repeat is {repeat}, and must be from 1 to {_MOST_REPEATS}.")
    return open_run(options, rerun=repeat > 1)  # A cached result would agree with itself.


def plan(
    run: Run, sides: Sides, jobs: Sequence[Job], request: Request, context: int | None
) -> Plan:
    tolerances = {job.definition("new").settings.tolerance.model_dump_json() for job in jobs}
    return Plan(sides, *run.shard(jobs, sides, sorted(tolerances), request), request, context)


def differences(
    run: Run,
    planned: Plan,
    before: Callable[[Job, Found], Before | Failure],
    refused: Sequence[Failure] = (),
) -> DiffResult:
    """Compare each corpus with what `before` gives for it. Those `refused` are not even run."""
    sides, stamp = planned.sides, planned.stamp
    corpora, failures, skipped = [], list(refused), {failure.pin for failure in refused}
    jobs = [job for job in planned.jobs if job.pin not in skipped]
    with findings_of(run, "Comparing", jobs, planned.request) as ended:
        for job, found in ended:
            if isinstance(found, Failure):
                failures.append(found)
            elif isinstance(old := before(job, found), Failure):
                failures.append(old)
            else:
                corpus = compared(job, old, found)
                corpora.append(_timed(corpus, found) if planned.request.timings else corpus)
                if found.failure:
                    failures.append(run.located(found.failure))
        quoted = with_excerpts(run, corpora, planned.context)
        return summarise(sides, quoted, failures, stamp.model_dump() if stamp else None)


def other_side(job: Job, found: Found) -> Before:
    """The "old" side of a job that has two."""
    old, new = (side.definition.settings for side in job.sides)
    listed = [each.fields.detail if each.fields else [] for each in (old, new)]
    alike = old.format == new.format and listed[0] == listed[1]
    return Before(found.sides["old"].runs, found.sides["old"].records, has_detail=alike)


def compared(job: Job, before: Before, found: Found) -> CorpusDiff:
    """The difference between an old side and the "new" side of a job."""
    old, new, settings = before.runs, found.sides["new"].runs, job.definition("new").settings
    isolated = found.failure.files if found.failure else ()
    if isolated:
        old = old._replace(steady=[each for each in old.steady if each.path not in isolated])
    if not before.has_detail:
        old, new = old.without_detail(), new.without_detail()
    changes, tolerated = difference(old, new, settings.tolerance)
    changed = {change.finding.path for change in changes} if found.patch else ()
    corpus = CorpusDiff(
        job.pin,
        old_findings=len(old.steady),
        new_findings=len(new.steady),
        changes=changes,
        flaky=old.flaky("old") + new.flaky("new"),
        tolerated=tolerated,
        redefined=before.redefined,
        warnings=found.warnings,
        revised=before.revised,
        crashes=_new_crashes(old, new) if settings.runs_on_each_file else (),
        isolated=isolated,
        patch={path: hunks for path, hunks in found.patch.items() if path in changed},
        reused=[name for name, side in found.sides.items() if side.measurements[0].reused],
    )
    corpus = with_records(corpus, before.records, found.sides["new"].records)
    # A file that is named for its crash is not named again for being unread.
    named = {*isolated, *corpus.crashes}
    return replace(corpus, unread=[path for path in corpus.unread if path not in named])


def _new_crashes(old: Runs, new: Runs) -> list[str]:
    """The files on which any new run crashed or timed out, in a way that no old run did."""
    return sorted({path for path, _ in _crashes(new) - _crashes(old)})


def _crashes(runs: Runs) -> set[tuple[str, str]]:
    every = (finding for run in (runs.steady, *runs.extras) for finding in run)
    return {(each.path, each.kind) for each in every if each.kind in CRASH_KINDS}


def _timed(corpus: CorpusDiff, found: Found) -> CorpusDiff:
    runs = {name: side.measurements for name, side in found.sides.items()}
    used = {name: [each.usage for each in own if each.usage] for name, own in runs.items()}
    return replace(
        corpus,
        seconds={name: round(min(each.seconds for each in own), 3) for name, own in runs.items()},
        cpu_seconds={
            name: [round(u.cpu_seconds, 3) for u in own] for name, own in used.items() if own
        },
        peak_bytes={name: Usage.total(own).peak_bytes for name, own in used.items() if own},
    )
