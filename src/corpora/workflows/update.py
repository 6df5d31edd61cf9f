"""`corpora update`: bring every generated file up to date, or check that each one is."""

from contextlib import nullcontext
from typing import Unpack

from corpora.comparison.upkeep import BaselineUpkeep
from corpora.coverage.evidence import Evidence
from corpora.coverage.upkeep import (
    ANY_REASON,
    baseline_losses,
    observed_losses,
    removal_command,
    update_command,
)
from corpora.errors import UsageError
from corpora.evidence.conflicts import resolve_conflicts
from corpora.evidence.listed_kinds import listed_kinds
from corpora.evidence.measuring import against_stored, with_lines
from corpora.evidence.observing import observe_tree, observers
from corpora.evidence.policy import load_evidence
from corpora.evidence.reasons import checked_reason
from corpora.evidence.updating import update_ledger, update_selection
from corpora.evidence.upserting import record, refuse_takeover
from corpora.model.observing import MeasureResult
from corpora.model.options import Options
from corpora.model.upkeep import UpdateResult
from corpora.runner.run import Run, open_run
from corpora.system.files import scratch_folder
from corpora.workflows.check import check as check_documents
from corpora.workflows.report import update_reports
from corpora.workspace.drafts import Draft, drafting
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
    with drafting() as draft, nullcontext() if check else scratch_folder() as scratch:
        merged = tuple(map(shown, resolve_conflicts(options.get("root"))))
        run = open_run(options | {"all": True}, rerun=check)
        baselines = BaselineUpkeep(run, reason, force, scratch)
        before = load_evidence(run.workspace, measured=False)
        measured = _draft_observations(run, before, baselines, check, select, force)
        result = UpdateResult(measured, check, merged, failures=measured.failures)
        if result.failures:
            return result._replace(next=removal_command(before, result.failures))
        result = _draft_the_rest(result, before, baselines, draft, reason or ANY_REASON, select)
        if check or result.failures or (result.losses and reason is None):
            return result
        # Until the observations are replaced, a run that follows a kill finds the same losses.
        draft.put_last(run.workspace.observations_path)
        changes = draft.commit(run.workspace.folder, run.workspace.evidence)
    evidence = load_evidence(run.workspace)
    command = update_command(evidence, has_baselines=bool(result.baselines), lost=False)
    return result._replace(
        saved=True,
        written=tuple(shown(path) for path, content in changes.items() if content is not None),
        deleted=tuple(shown(path) for path, content in changes.items() if content is None),
        next=(command,) if command and "--select" in command else (),
    )


def _draft_observations(
    run: Run, before: Evidence, baselines: BaselineUpkeep, check: bool, select: bool, force: bool
) -> MeasureResult:
    workspace, config, stored = run.workspace, run.workspace.config, before.observations
    entries = run.scope(())
    if not (check or force):
        refuse_takeover(stored, {entry.key for entry in entries}, config)
    locked, jobs = {entry.repo for entry in run.manifest.locked}, []
    # Any corpus may get locked, and the guarded measurers run on it anyway.
    in_case = [name for name in baselines.measurers if select and name in config.guarded]
    for entry in entries:
        due = [*baselines.unreviewed(entry.repo, locked), *in_case]
        jobs.append(baselines.job(entry, observers(config), due))
    listed = listed_kinds(run)
    seen, failures = baselines.measure(jobs, observe_tree)
    fresh = against_stored(run, stored, seen, failures, listed, prune=not check)
    measured = with_lines(fresh.result, workspace)._replace(checked=check)
    if measured.changed or not check:
        record(workspace, measured, fresh.observations, fresh.kinds)
    return measured


def _draft_the_rest(
    result: UpdateResult,
    before: Evidence,
    baselines: BaselineUpkeep,
    draft: Draft,
    reason: str,
    select: bool,
) -> UpdateResult:
    """Draft each file as if every loss were accepted. The caller decides whether to keep them."""
    run, workspace = baselines.run, baselines.run.workspace
    evidence = load_evidence(workspace)
    selected, losses = update_selection(workspace, evidence, reason, select=select)
    was, locked = ({entry.repo for entry in each.manifest.locked} for each in (evidence, selected))
    jobs = []
    for entry in run.manifest.corpora:
        if due := baselines.unreviewed(entry.repo, locked):
            jobs.append(baselines.job(entry, {}, due))
    _, failures = baselines.measure(jobs, observe_tree) if jobs else ({}, ())
    states, refusals = baselines.finish(locked, draft)
    if failures or refusals:
        return result._replace(failures=failures + refusals)
    observed = observed_losses(before, evidence, result.measured)
    ledger, ledger_losses = update_ledger(workspace, selected, reason, observed)
    changed = [*baseline_losses(states), *observed]
    result = result._replace(
        baselines=states,
        check=check_documents(root=workspace.root) if selected.selection else None,
        ledger=ledger,
        reports=update_reports(workspace),
        losses=(*changed, *losses, *ledger_losses),
        newly_locked=tuple(sorted(locked - was)),
        unlocked=tuple(sorted(was - locked)),
    )
    if result.ok:
        return result
    command = update_command(
        evidence, has_baselines=bool(states), lost=bool(changed), select=select
    )
    if command and result.measured.is_by_another_measurer:
        command += " --force"
    return result._replace(next=(command,) if command else ())
