"""`corpora bless`: accept what a measurer finds now as its baselines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Unpack

from corpora.comparison.baselines import as_old_side
from corpora.comparison.differences import compared
from corpora.comparison.sides import Found, findings_of
from corpora.documents.formats.baselines import Header, NewerBaseline
from corpora.errors import CorporaError, InvalidDocument, UsageError
from corpora.measurers import revision_of
from corpora.model.differences import Blessed, BlessResult, Totals
from corpora.model.options import Options
from corpora.model.pins import Failure
from corpora.runner.jobs import Job, failure_of
from corpora.runner.run import Run, open_run
from corpora.workspace import baseline_files
from corpora.workspace.reading import shown


def bless(
    repos: Sequence[str] = (),
    *,
    reason: str,
    measurer: str | None = None,
    **options: Unpack[Options],
) -> BlessResult:
    """Store a measurer's findings as its baselines, with the `reason` for accepting them.

    A corpus that fails keeps its old baseline. So does one in which `diff` would see nothing, and
    whose pin and definition are the same.
    """
    if not any(each.isalnum() for each in reason):
        raise UsageError("--reason is blank, or has no word. Say why these findings are right.")
    run = open_run(options)
    workspace, name = run.workspace, run.workspace.config.one_measurer(measurer)
    jobs, _ = run.shard(run.jobs(run.scope(repos), new=name), "bless")
    outcomes: dict[Job, Blessed | Failure] = {}
    with findings_of(run, "Blessing", jobs) as ended:
        for job, found in ended:
            outcomes[job] = (
                found if isinstance(found, Failure) else _store(run, job, found, reason.strip())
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


def _store(run: Run, job: Job, found: Found, reason: str) -> Blessed | Failure:
    definition, findings = job.definition("new"), found.sides["new"].runs.steady
    record, revision = found.sides["new"].records.runs[0], revision_of(definition.settings.builtin)
    header = Header(job.pin, definition.name, definition.decisive(), reason, record, revision)
    path = baseline_files.baseline_path(run.workspace, definition.name, job.pin.repo)
    try:
        outcome, totals = _against(path, header, job, found)
        if outcome != "unchanged":
            baseline_files.write_baseline(run.workspace, header, findings)
    except CorporaError as error:
        return run.located(failure_of(job.pin, error))
    return Blessed(job.pin, shown(path), outcome, len(findings), totals, found.warnings)


def _against(
    path: Path, header: Header, job: Job, found: Found
) -> tuple[Literal["new", "updated", "unchanged"], Totals | None]:
    """What blessing does to the stored baseline. A damaged one is replaced."""
    if not path.exists():
        return "new", None
    try:
        with baseline_files.open_baseline(path) as baseline:
            if (stored := baseline.header()).pin != header.pin:
                return "updated", None
            before = as_old_side(stored, baseline.findings(), job.definition("new"), found)
    except NewerBaseline:
        raise
    except InvalidDocument:
        return "updated", None
    corpus = compared(job, before, found)
    # A machine that cannot tell which files were read has no reason to drop that knowledge.
    same_reads = header.record.read in (None, stored.record.read)
    same_run = same_reads and not corpus.differs and not any(corpus.stderr.values())
    same = same_run and stored._replace(reason=header.reason, record=header.record) == header
    return "unchanged" if same else "updated", corpus.totals
