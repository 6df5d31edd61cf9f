"""What bringing the documents up to date would lose, and the command that would do it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from corpora.coverage import proposal
from corpora.coverage.counts import READ
from corpora.coverage.evidence import Evidence
from corpora.coverage.grid import cells_of
from corpora.coverage.guard import run_guard
from corpora.coverage.ledger import cell_losses
from corpora.coverage.subset import choose
from corpora.documents.formats.observations import Observation
from corpora.errors import EmptyScope, NoQualifyingSubset, ToolError
from corpora.model.coverage import Policy
from corpora.model.observing import MeasureResult
from corpora.model.pins import Failure
from corpora.model.text import counted
from corpora.model.upkeep import BaselineState, Loss

ANY_REASON = "TEXT"
"""Stands in for a reason in a command that is printed, and in files that will not be written."""


def reselect(evidence: Evidence, reason: str) -> tuple[Evidence, list[Loss]]:
    """Apply `select`, and lower the thresholds that are out of reach. Raises NoQualifyingSubset."""
    lowered, _ = proposal.lower(evidence, [*proposal.out_of_reach(evidence)], reason)
    choice = choose(lowered)
    losses = threshold_losses(evidence)
    for repo, why in proposal.overruled(evidence, choice).items():
        message = f'{repo} gets locked, though it was rejected with "{why}". `never` rules it out.'
        losses.append(Loss("rejection", repo, message))
    return proposal.propose(lowered, choice), losses


def threshold_losses(evidence: Evidence) -> list[Loss]:
    losses = []
    for kind, best in proposal.out_of_reach(evidence).items():
        stated = evidence.all_stated[kind]
        message = f"{kind} counts {best} at best, under its stated threshold of {stated}."
        losses.append(Loss("threshold", kind, message))
    return losses


def ledger_losses(evidence: Evidence) -> list[Loss]:
    return [
        Loss("cell" if loss.floor is None else "floor", loss.name, str(loss))
        for loss in cell_losses(evidence, cells_of(evidence))
    ]


def baseline_losses(states: Sequence[BaselineState]) -> list[Loss]:
    losses = []
    for each in states:
        if each.state == "changed":
            message = f"The {each.measurer} baseline of {each.repo} {each.detail}."
            losses.append(Loss("baseline", f"{each.measurer}/{each.repo}", message, each.file))
    return losses


def observed_losses(before: Evidence, after: Evidence, measured: MeasureResult) -> list[Loss]:
    """Where the tool has more defects than in the stored observations, or reads fewer files."""
    stored = before.observations.observations
    by_repo = {each.repo: each for each in stored.values()}
    losses: list[Loss] = []
    for each in measured.corpora:
        new = after.observations.observations[each.pin.key]
        old = stored.get(new.key) or by_repo.get(new.repo)
        for part in after.policy.each:
            losses += _more_defects(old, new, part)
            # If it reads every file in scope, it is the scope that has shrunk.
            if old and old.key == new.key and each.unread:
                losses += _fewer_reads(old, new, part, is_indexer=after.policy.names_languages)
    return [loss._replace(file=measured.file) for loss in losses]


def _more_defects(old: Observation | None, new: Observation, part: Policy) -> Iterator[Loss]:
    """A file that the tool refuses is no defect, since a corpus may hold invalid ones."""
    for kind in part.defects:
        was, now = (each.status.edges_by_kind.get(kind, 0) if each else 0 for each in (old, new))
        if now > was and kind != f"{part.prefix}failed":
            message = f"{kind} counts {now} in {new.repo}, up from {was}."
            yield Loss("defects", f"{new.repo}/{kind}", message)


def _fewer_reads(
    old: Observation, new: Observation, part: Policy, *, is_indexer: bool
) -> Iterator[Loss]:
    was, now = old.status_of(part.measurer), new.status_of(part.measurer)
    for language, count in (now.files_read or {}).items():
        read = (was.files_read or {}).get(language, 0)
        gone = was.files_by_language.get(language, 0) - now.files_by_language.get(language, 0)
        # An indexer counts its files itself, so a lower count shows no smaller scope.
        if read - count > (0 if is_indexer else max(gone, 0)):
            files = counted(count, f"{language} file")
            message = f"{part.measurer} reads {files} of {new.repo}, down from {read}."
            yield Loss("reads", f"{new.repo}/{part.prefix}{READ}{language}", message)


def removal_command(evidence: Evidence, failures: Sequence[Failure]) -> tuple[str, ...]:
    """Offer to remove the pins that failed, if all are new ones that the tool may not be for."""
    new = {entry.repo for entry in evidence.unmeasured if not entry.locked}
    for failure in failures:
        if failure.pin.repo not in new or failure.code not in (ToolError.code, EmptyScope.code):
            return ()
    # If the tool has never worked, it is more likely the tool that is wrong.
    repos = " ".join(failure.pin.repo for failure in failures)
    return (f"corpora remove {repos}",) if evidence.eligible else ()


def update_command(
    evidence: Evidence, *, has_baselines: bool, lost: bool, select: bool = False
) -> str | None:
    """The `update` after which the guard passes, or None if a person must first mend something.

    `lost` says that a reason is needed in any case, and `select` that --select is wanted. A
    workspace with baselines needs no selection.
    """
    if select:
        # If only choosing again would lose something, the way that loses nothing comes first.
        plain = update_command(evidence, has_baselines=has_baselines, lost=lost)
        if plain == "corpora update":
            return plain
    command = "corpora update"
    losses: list[Loss] = []
    if select or not (has_baselines if evidence.selection is None else _passes(evidence)):
        command += " --select"
        try:
            evidence, losses = reselect(evidence, ANY_REASON)
        except NoQualifyingSubset:
            # With no selection there is no failure to read, and this command names what is missing.
            return command if evidence.selection is None else None
        if not _passes(evidence):
            return None
    if lost or losses or ledger_losses(evidence):
        command += f" --reason {ANY_REASON}"
    return command


def _passes(evidence: Evidence) -> bool:
    """Whether the guard passes once the ledger is written and the settings are measured."""
    failures = run_guard(replace(evidence, ledger=None), notes=False).failures
    return all(each.code == "stale-observation" for each in failures)
