"""`corpora bless`: accept what a measurer finds now as its baselines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Unpack

from corpora.comparison.baselines import guarded_entries, read_old_side
from corpora.comparison.comparing import compare_corpus
from corpora.comparison.running import JobResult, failure_of_job, job_results
from corpora.documents.formats.baselines import Header, NewerBaseline
from corpora.errors import CorporaError, InvalidDocument, Refusal, ToolError, UsageError
from corpora.measurers import revision_of
from corpora.model.differences import Blessed, BlessResult, Totals
from corpora.model.measurements import Finding
from corpora.model.options import Options
from corpora.model.pins import Failure
from corpora.model.text import some
from corpora.runner.jobs import Job, failure_of
from corpora.runner.run import Run, open_run
from corpora.workspace import baseline_files
from corpora.workspace.reading import shown

_BAD_REWRITES = ("broken", "unstable")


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
    if not any(each.isalnum() for each in reason):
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
    definition, now = job.definition("new"), result.sides["new"]
    record = now.records[0]._replace(opened=frozenset())
    revision = revision_of(definition.settings.builtin)
    header = Header(job.pin, definition.name, definition.decisive(), reason, record, revision)
    path = baseline_files.baseline_path(run.workspace, definition.name, job.pin.repo)
    try:
        outcome, totals, accepted = _against(path, header, job, result)
        if definition.settings.reports_defects and not force:
            _refuse_new_defects(now.findings, accepted)
        if outcome != "unchanged":
            baseline_files.write_baseline(run.workspace, header, now.findings, now.outputs)
    except CorporaError as error:
        return run.located(failure_of(job.pin, error))
    return Blessed(job.pin, shown(path), outcome, len(now.findings), totals, result.warnings)


def _refuse_new_defects(findings: Sequence[Finding], accepted: Sequence[Finding]) -> None:
    known = {(each.path, each.kind) for each in accepted if each.kind in _BAD_REWRITES}
    new = [
        f"{each.path or 'the tree'} is {each.kind} ({each.message})"
        for each in findings
        if each.kind in _BAD_REWRITES and (each.path, each.kind) not in known
    ]
    if new:
        raise Refusal(
            f"after the rewrite, {some(new, 5)}. Mend the tool, or add --force to accept that."
        )


def _against(
    path: Path, header: Header, job: Job, result: JobResult
) -> tuple[Literal["new", "updated", "unchanged"], Totals | None, Sequence[Finding]]:
    """What blessing does to the stored baseline, and its findings. A damaged one is replaced."""
    if not path.exists():
        return "new", None, ()
    try:
        with baseline_files.open_baseline(path) as baseline:
            stored = baseline.header()
            before = read_old_side(stored, baseline, job.definition("new"), result.sides["new"])
    except NewerBaseline:
        raise
    except InvalidDocument:
        return "updated", None, ()
    if stored.pin != header.pin:
        return "updated", None, before.result.findings
    corpus = compare_corpus(job, before, result)
    # A machine that cannot tell which files were read has no reason to drop that knowledge.
    same_reads = header.record.read in (None, stored.record.read)
    same_run = same_reads and not corpus.differs and not any(corpus.stderr.values())
    same = same_run and stored._replace(reason=header.reason, record=header.record) == header
    return "unchanged" if same else "updated", corpus.totals, before.result.findings
