"""What bringing the documents up to date would lose, and the command that would do it."""

from dataclasses import replace

from corpora.coverage import proposal
from corpora.coverage.evidence import Evidence
from corpora.coverage.grid import cells_of
from corpora.coverage.guard import run_guard
from corpora.coverage.ledger import cell_losses
from corpora.coverage.subset import choose
from corpora.errors import NoQualifyingSubset
from corpora.model.upkeep import Loss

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


def update_command(evidence: Evidence, *, has_baselines: bool, lost: bool) -> str | None:
    """The `update` after which the guard passes, or None if a person must first mend something.

    `lost` says that a reason is needed in any case. A workspace with baselines needs no selection.
    """
    command = "corpora update"
    losses: list[Loss] = []
    if not (has_baselines if evidence.selection is None else _passes(evidence)):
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
