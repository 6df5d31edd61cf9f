"""`corpora update`: bring every generated file up to date, or check that each one is."""

from typing import Unpack

from corpora.coverage.upkeep import ANY_REASON, update_command
from corpora.errors import UsageError
from corpora.evidence.conflicts import resolve_conflicts
from corpora.evidence.listed_kinds import listed_kinds
from corpora.evidence.measuring import against_stored, with_lines
from corpora.evidence.observing import observe, observers
from corpora.evidence.policy import load_evidence
from corpora.evidence.reasons import checked_reason
from corpora.evidence.updating import update_ledger, update_selection
from corpora.evidence.upserting import record, refuse_takeover
from corpora.model.options import Options
from corpora.model.upkeep import UpdateResult
from corpora.runner.run import Run, open_run
from corpora.workflows.check import check as check_documents
from corpora.workflows.report import update_reports
from corpora.workspace.drafts import drafting
from corpora.workspace.reading import shown


def update(
    *,
    check: bool = False,
    select: bool = False,
    reason: str | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> UpdateResult:
    """Measure every pin, and write the observations, the ledger, and any baselines and report.

    It writes all of them or none: none if a corpus fails, or if a loss has no `reason`. Merge
    conflicts in the documents are resolved first. `select` also applies the patch of `select`, and
    `force` is that of `measure` and `bless`. `check` writes nothing, and fails if a file is out of
    date or the guard objects.
    """
    if check and (select or force or reason is not None):
        raise UsageError("--check writes nothing, so it takes no --select, --reason or --force.")
    if options.get("shard"):
        raise UsageError("`update` needs every corpus, so it takes no shard.")
    reason = checked_reason(reason)
    with drafting() as draft:
        merged = tuple(map(shown, resolve_conflicts(options.get("root"))))
        run = open_run(options | {"all": True}, rerun=check)
        result = _draft_update(run, check, select, reason, force)._replace(merged=merged)
        if check or result.failures or (result.losses and reason is None):
            return result._replace(next=()) if result.ok else result
        changes = draft.commit(run.workspace.folder, run.workspace.evidence)
    evidence = load_evidence(run.workspace)
    command = update_command(evidence, has_baselines=bool(result.baselines), lost=False)
    return result._replace(
        saved=True,
        written=tuple(shown(path) for path, content in changes.items() if content is not None),
        deleted=tuple(shown(path) for path, content in changes.items() if content is None),
        next=(command,) if command and "--select" in command else (),
    )


def _draft_update(
    run: Run, check: bool, select: bool, reason: str | None, force: bool
) -> UpdateResult:
    """Draft every file as if each loss had a reason. The caller decides whether to keep them."""
    workspace, config = run.workspace, run.workspace.config
    before = load_evidence(workspace, measured=False)
    entries = run.scope(())
    if not (check or force):
        refuse_takeover(before.observations, {entry.key for entry in entries}, config)
    listed = listed_kinds(run)
    results, failures = run.each("Measuring", observe, run.jobs(entries, **observers(config)))
    seen = {job.pin: each for job, each in results.items()}
    fresh = against_stored(run, before.observations, seen, failures, listed, prune=not check)
    measured = with_lines(fresh.result, workspace)._replace(checked=check)
    if failures:
        return UpdateResult(measured, check)
    if measured.changed or not check:
        record(workspace, measured, fresh.observations, fresh.kinds)
    why = reason or ANY_REASON
    measured_evidence = load_evidence(workspace)
    selected, losses = update_selection(workspace, measured_evidence, why, select=select)
    ledger, ledger_losses = update_ledger(workspace, selected, why)
    was, now = ({entry.repo for entry in each.manifest.locked} for each in (before, selected))
    command = update_command(measured_evidence, has_baselines=False, lost=False)
    return UpdateResult(
        measured,
        check,
        check=check_documents(root=workspace.root) if selected.selection else None,
        ledger=ledger,
        reports=update_reports(workspace),
        losses=(*losses, *ledger_losses),
        newly_locked=tuple(sorted(now - was)),
        unlocked=tuple(sorted(was - now)),
        next=(command,) if command else (),
    )
