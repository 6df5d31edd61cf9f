"""`corpora bump`: move pins. A pin moves only together with a fresh observation of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack

from corpora.documents.formats.manifest import Entry
from corpora.documents.formats.observations import Observation, Observations
from corpora.documents.requests import parse_requests, ref_problem
from corpora.errors import CorporaError, Refusal, ToolError, ToolTimeout, UsageError, WrongLicense
from corpora.evidence.drift import drift_between
from corpora.evidence.entries import observation_of, warnings_of
from corpora.evidence.listed_kinds import listed_kinds, with_earlier_functions, with_functions
from corpora.evidence.observing import REFERENCE, CorpusCounts, observe, observers
from corpora.evidence.upserting import record, refuse_takeover, summarise
from corpora.licenses import confirm
from corpora.model.observing import Drift
from corpora.model.options import Options
from corpora.model.pinning import BumpResult, Moved, Request
from corpora.model.pins import Failure, Pin
from corpora.model.trees import Tree
from corpora.pinning.resolving import UnknownLicense, allowed_license, resolve_refs
from corpora.runner.arguments import as_list
from corpora.runner.jobs import UNSTATED, Job, Worker, failure_of
from corpora.runner.run import Run, open_run
from corpora.workspace.baseline_files import measurers_with_baseline
from corpora.workspace.reading import shown

_SHOWN_DRIFT = 12


class _Both(NamedTuple):
    """What one tool saw in the two commits of a move."""

    license: str
    new: CorpusCounts
    old: CorpusCounts | Failure


def bump(
    repos: Sequence[str] = (),
    *,
    to: str | None = None,
    dry_run: bool = False,
    force: bool = False,
    **options: Unpack[Options],
) -> BumpResult:
    """Move pins to the ref `to`, or to the tip of each default branch, and measure them.

    The old commit is measured again beside the new, so the changes are the corpus's and not the
    tool's. A corpus that fails keeps its pin, and so does a locked one whose old commit no longer
    gives the stored observation. `force` moves such a pin, those that another measurer observed,
    and those whose licence becomes unclear. `dry_run` writes no document. The selection and the
    baselines are left as they are.
    """
    run = open_run(options)
    workspace, config = run.workspace, run.workspace.config
    stored = workspace.observations()
    entries, requests = _targets(run, as_list(repos), to)
    if not (force or dry_run):
        refuse_takeover(stored, {entry.key for entry in entries.values()}, config)

    pins, unresolved = resolve_refs(run, requests)
    moving = [entries[pin.repo].model_copy(update={"sha": pin.sha}) for pin in pins]
    moving = [entry for entry in moving if entry != entries[entry.repo]]
    listed: Sequence[str] | None = listed_kinds(run) if moving else None
    old_pins = {entry.repo: entry.pin for entry in entries.values()}
    work = partial(_observe_both, old_pins, config.extra_licenses, force)
    seen, failed = run.each("Measuring", work, run.jobs(moving, **observers(config)))

    moves = [
        _move(run, stored, entries[job.pin.repo], job.pin, both, listed)
        for job, both in seen.items()
    ]
    drifted = [m for m, _ in moves if m.drift and entries[m.pin.repo].locked and not force]
    moves = [move for move in moves if move[0] not in drifted]
    refused = tuple(run.located(_refusal(each)) for each in drifted)
    kept = {each.pin.repo: each for each in unresolved + failed + refused}
    failures = tuple(kept[repo]._replace(pin=e.pin) for repo, e in entries.items() if repo in kept)
    if moves and not dry_run:
        # The evidence goes first: a run that stops in between leaves no pin without it.
        fresh = [observation for _, observation in moves]
        listed = with_functions(listed, config, (both.new for both in seen.values()))
        listed = with_earlier_functions(listed, workspace, stored, (each.key for each in fresh))
        summary = summarise(workspace, stored, fresh, listed, failures, prune=False)
        changed = [entries[moved.pin.repo].key for moved, _ in moves if moved.drift]
        record(workspace, summary, fresh, listed, drifted=changed)
        workspace.edit_manifest(partial(_repin, [moved for moved, _ in moves]))
    return BumpResult(
        config.guarded_name,
        shown(workspace.manifest_path),
        tuple(moved for moved, _ in moves),
        tuple(pin for pin in pins if pin == entries[pin.repo].pin),
        failures,
        dry_run,
    )


def _targets(
    run: Run, repos: Sequence[str], to: str | None
) -> tuple[dict[str, Entry], list[Request]]:
    """The entries in scope by name, and where each is to go. An argument may name its own ref."""
    if to is not None and (problem := ref_problem(to)):
        raise UsageError(f"--to {problem}")
    # A name without an owner is left to the scope, which suggests the entry that was meant.
    named = {each.repo.lower(): each for each in parse_requests(r for r in repos if "/" in r)}
    if to is not None and any(each.refs for each in named.values()):
        raise UsageError("give a ref with the repository or with --to, not both.")
    scope = run.scope(
        [*(each.repo for each in named.values()), *(r for r in repos if "/" not in r)]
    )
    mine = {job.pin for job in run.shard(run.jobs(scope), "bump")[0]}
    entries = {entry.repo: entry for entry in scope if entry.pin in mine}
    requests = [named.get(repo.lower(), Request(repo))._replace(repo=repo) for repo in entries]
    return entries, [each._replace(refs=(to,)) if to else each for each in requests]


def _license_now(tree: Tree, job: Job, extra: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The entry's licence, or the allowed one that has replaced it, and any warnings."""
    with suppress(WrongLicense):
        return job.license, confirm(tree, job.license)
    try:
        return allowed_license(tree, extra), ()
    except (WrongLicense, UnknownLicense) as error:
        message = f"the manifest says {job.license}, but at {job.pin.sha[:12]} {error}"
        raise WrongLicense(message) from None


def _was_confirmed(worker: Worker, old: Job, licence: str) -> bool:
    try:
        with worker.open(old) as entry:
            return not confirm(entry.tree, licence)
    except CorporaError:
        return False


def _observe_both(
    pins: Mapping[str, Pin], extra: Sequence[str], force: bool, worker: Worker, job: Job
) -> _Both:
    unstated = replace(job, license=UNSTATED)
    with worker.open(unstated) as entry:
        licence, warnings = _license_now(entry.tree, job, extra)
    tools = tuple(side for side in job.sides if side.name != REFERENCE)
    old = replace(unstated, pin=pins[job.pin.repo], sides=tools)
    if warnings and not force and _was_confirmed(worker, old, job.license):
        raise UnknownLicense(
            f"at {job.pin.sha[:12]}, {warnings[0]} Read its terms. If they still hold, add --force."
        )
    new = observe(worker, unstated)
    new = new._replace(warnings=warnings + new.warnings)
    try:
        return _Both(licence, new, observe(worker, old))
    except CorporaError as error:
        return _Both(licence, new, failure_of(old.pin, error))


def _move(
    run: Run, stored: Observations, old: Entry, pin: Pin, both: _Both, listed: Sequence[str] | None
) -> tuple[Moved, Observation]:
    config = run.workspace.config
    entry = old.model_copy(update={"sha": pin.sha, "license": both.license})
    warnings, changes = warnings_of(entry, both.new, config, listed), None
    drift: tuple[Drift, ...] = ()
    earlier = stored.observations.get(old.key)
    if earlier and earlier.measurer not in (None, config.guarded_name):
        earlier = None
    if isinstance(both.old, Failure):
        warnings += (f"the old commit could not be measured: {both.old.message}",)
        # A commit that is gone is a reason to move on. A tool that now fails on it has regressed.
        if earlier and both.old.code in (ToolError.code, ToolTimeout.code):
            drift = (Drift(("run",), "complete", both.old.message.partition("\n")[0]),)
    else:
        # As observations of one entry, the two differ only in what was measured.
        sides = (both.old, both.new._replace(reference=None))
        changes = drift_between(*(observation_of(entry, side, config, listed) for side in sides))
        if earlier:
            # The reference did not run again, and the manifest's own fields are no measurement.
            again = drift_between(earlier, observation_of(old, both.old, config, listed))
            drift = tuple(each for each in again if each.place[0] in ("status", "measurers"))
    baselines = tuple(measurers_with_baseline(run.workspace, pin.repo))
    moved = Moved(pin, old.sha, both.license, old.license, changes, baselines, warnings, drift)
    return moved, observation_of(entry, both.new, config, listed)


def _refusal(moved: Moved) -> Failure:
    lines = [
        "the tool no longer gives its stored observation of the old commit, so the pin stays:",
        *map(str, moved.drift[:_SHOWN_DRIFT]),
        f"Mend the tool, or accept that with `corpora measure {moved.pin.repo}`. "
        "Then bump again, or add --force.",
    ]
    if (rest := len(moved.drift) - _SHOWN_DRIFT) > 0:
        lines.insert(-1, f"and {rest} more")
    return Failure(moved.pin, "drifted", "\n".join(lines), Refusal.exit_code)


def _repin(moves: Sequence[Moved], data: dict[str, Any]) -> None:
    entries = {entry["repo"]: entry for entry in data["corpora"]}
    for moved in moves:
        entry = entries.get(moved.pin.repo, {})
        if entry.get("sha") not in (moved.old_sha, moved.pin.sha):
            raise CorporaError(
                f"the entry of {moved.pin.repo} was changed while it was being measured, "
                "so no pin was moved. Run `corpora bump` again."
            )
        entry.update(sha=moved.pin.sha, license=moved.license)
