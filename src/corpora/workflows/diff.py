"""`corpora diff`: compare what a measurer finds now with its baselines."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Unpack

from corpora.comparison.baselines import guarded_entries, read_old_side
from corpora.comparison.comparing import OldSide, compare_jobs, plan
from corpora.comparison.excerpts import check_context
from corpora.comparison.running import JobResult, open_repeating_run, run_job
from corpora.comparison.verdicts import keep_as_last
from corpora.documents.formats.baselines import NewerBaseline
from corpora.errors import InvalidDocument, Refusal, UsageError
from corpora.model.differences import MISSING, NOT_COMPARABLE, DiffResult, SideNames
from corpora.model.options import Options
from corpora.model.pins import Failure
from corpora.runner.jobs import Job
from corpora.runner.run import Run
from corpora.search.isolation import run_job_isolating
from corpora.workspace.baseline_files import baseline_path, open_baseline
from corpora.workspace.reading import shown


def diff(
    repos: Sequence[str] = (),
    *,
    measurer: str | None = None,
    repeat: int = 1,
    timings: bool = False,
    isolate: bool = False,
    context: int | None = None,
    **options: Unpack[Options],
) -> DiffResult:
    """Compare a measurer's findings with its baselines. The workspace is not changed.

    A corpus whose tool fails, or whose baseline is missing, damaged or from another pin, is among
    the result's `failures`. With `repeat`, findings on which the runs disagree are listed apart.
    `isolate` finds the files that make the tool crash or hang, and compares the rest.
    """
    check_context(context)
    run = open_repeating_run(options, repeat)
    name = run.workspace.config.one_measurer(measurer)
    sides = SideNames("diff", name, "baseline", "now", repeat)
    jobs = run.jobs(guarded_entries(run, name, repos), new=name)
    work = run_job_isolating if isolate else run_job
    planned = plan(run, sides, jobs, timings, work, context, isolate=isolate)
    refused = [failure for job in planned.jobs if (failure := _unusable(run, job))]
    result = compare_jobs(run, planned, partial(_baseline, run), refused)
    keep_as_last(run.workspace, run.cache, result, {"measurer": name})
    return result


def _unusable(run: Run, job: Job) -> Failure | None:
    """Why the baseline cannot be compared, judged by its header before the tool runs."""
    path = baseline_path(run.workspace, job.definition("new").name, job.pin.repo)
    if not os.path.lexists(path):
        return run.located(Failure(job.pin, MISSING, "it has no baseline.", UsageError.exit_code))
    try:
        with open_baseline(path) as baseline:
            blessed = baseline.header().pin
    except InvalidDocument as error:
        return _damaged(run, job, error)
    if blessed == job.pin:
        return None
    message = f"not comparable: its baseline is of {blessed.short}, and it is now {job.pin.short}."
    return Failure(job.pin, NOT_COMPARABLE, message, Refusal.exit_code, shown(path), 2)


def _baseline(run: Run, job: Job, result: JobResult) -> OldSide | Failure:
    definition = job.definition("new")
    try:
        with open_baseline(baseline_path(run.workspace, definition.name, job.pin.repo)) as baseline:
            return read_old_side(baseline.header(), baseline, definition, result.sides["new"])
    except InvalidDocument as error:
        return _damaged(run, job, error)


def _damaged(run: Run, job: Job, error: InvalidDocument) -> Failure:
    """The message names the file from the root, so that it reads the same wherever it was made."""
    first = error.problems[0]
    file = os.path.relpath(first.file, run.workspace.root)
    lines = [str(problem._replace(file=file)) for problem in error.problems]
    if not isinstance(error, NewerBaseline):
        lines.append("Restore the file from git, or bless this corpus again.")
    return Failure(job.pin, error.code, "\n".join(lines), error.exit_code, first.file, first.line)
