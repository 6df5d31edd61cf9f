"""`corpora bless`: accept what a measurer finds now as its baselines."""

from collections.abc import Sequence
from typing import Literal, Unpack

from corpora.comparison.baselines import guarded_entries
from corpora.comparison.blessing import (
    StoredBaseline,
    has_same_settings,
    header_for,
    refuse_new_defects,
    stored_baseline,
)
from corpora.comparison.running import JobResult, failure_of_job, job_results
from corpora.documents.formats.baselines import Header
from corpora.errors import CorporaError, ToolError, UsageError
from corpora.model.differences import Blessed, BlessResult
from corpora.model.options import Options
from corpora.model.pins import Failure
from corpora.model.text import has_word
from corpora.runner.jobs import Job, failure_of
from corpora.runner.run import Run, open_run
from corpora.workspace import baseline_files
from corpora.workspace.reading import shown


def bless(
    repos: Sequence[str] = (),
    *,
    reason: str,
    measurer: str | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> BlessResult:
    """Store a measurer's findings as its baselines, with the `reason` for accepting them.

    A corpus that fails keeps its old baseline. So does one in which `diff` would see nothing, and
    whose pin and definition are the same. A newly broken or unstable rewrite needs `force`.
    """
    if not has_word(reason):
        raise UsageError("--reason is blank, or has no word. Say why these findings are right.")
    run = open_run(options)
    workspace, name = run.workspace, run.workspace.config.one_measurer(measurer)
    jobs, stamp = run.shard(run.jobs(guarded_entries(run, name, repos), new=name), "bless")
    outcomes: dict[Job, Blessed | Failure] = {}
    idle: dict[Job, JobResult] = {}
    with job_results(run, "Blessing", jobs) as ended:
        for job, result in ended:
            if isinstance(result, Failure):
                outcomes[job] = result
            elif failure := failure_of_job(run, job, result):
                outcomes[job] = failure
            elif result.sides["new"].records[0].read == [] and not result.sides["new"].findings:
                idle[job] = result
            else:
                outcomes[job] = _store(run, job, result, reason.strip(), force)
    # A corpus with no file for the tool is fine beside others. If all are so, nothing was tested.
    others = {entry.repo for entry in run.manifest.corpora} - {job.pin.repo for job in idle}
    tested = (
        outcomes
        or stamp
        or any(baseline_files.baseline_path(workspace, name, r).exists() for r in others)
    )
    for job, result in idle.items():
        error = ToolError('no corpus has a file for the tool. Correct "files" or "languages".')
        outcomes[job] = (
            _store(run, job, result, reason.strip(), force)
            if tested
            else run.located(failure_of(job.pin, error))
        )
    ordered = [outcomes[job] for job in jobs]
    pinned = [entry.repo for entry in run.manifest.corpora]
    return BlessResult(
        name,
        shown(baseline_files.baselines_folder(workspace, name)),
        [each for each in ordered if isinstance(each, Blessed)],
        [each for each in ordered if isinstance(each, Failure)],
        [shown(path) for path in baseline_files.orphans(workspace, name, pinned)],
    )


def _store(run: Run, job: Job, result: JobResult, reason: str, force: bool) -> Blessed | Failure:
    header, now = header_for(job, result, reason), result.sides["new"]
    path = baseline_files.baseline_path(run.workspace, header.measurer, job.pin.repo)
    outcome: Literal["new", "updated", "unchanged"] = "updated" if path.exists() else "new"
    try:
        stored = stored_baseline(run.workspace, job, result)
        if not force:
            refuse_new_defects(job, result, stored)
        if _is_unchanged(stored, header):
            outcome = "unchanged"
        else:
            baseline_files.write_baseline(run.workspace, header, now.findings, now.outputs)
    except CorporaError as error:
        return run.located(failure_of(job.pin, error))
    totals = stored.difference.totals if stored.difference else None
    return Blessed(job.pin, shown(path), outcome, len(now.findings), totals, result.warnings)


def _is_unchanged(stored: StoredBaseline, header: Header) -> bool:
    if stored.header is None or (corpus := stored.difference) is None:
        return False
    # A machine that cannot tell which files were read has no reason to drop that knowledge.
    same_reads = header.record.read in (None, stored.header.record.read)
    same_run = same_reads and not corpus.differs and not any(corpus.stderr.values())
    return same_run and has_same_settings(stored.header, header)
