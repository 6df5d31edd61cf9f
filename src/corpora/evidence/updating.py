"""The steps of `update` that follow from the observations: the selection and the ledger."""

from collections.abc import Sequence

from corpora.coverage.evidence import Evidence
from corpora.coverage.gaps import grid_of
from corpora.coverage.ledger import is_current, ledger_for
from corpora.coverage.upkeep import ledger_losses, reselect, threshold_losses
from corpora.model.grid import LedgerState
from corpora.model.upkeep import Loss
from corpora.workspace import Workspace
from corpora.workspace.ledger import ledger_path, write_ledger
from corpora.workspace.patch import write_documents
from corpora.workspace.reading import shown


def update_selection(
    workspace: Workspace, evidence: Evidence, reason: str, *, select: bool
) -> tuple[Evidence, list[Loss]]:
    """With `select`, write the new locks and selection. In any case, list their losses."""
    if select:
        evidence, losses = reselect(evidence, reason)
        assert evidence.selection is not None
        write_documents(workspace, evidence.manifest, evidence.selection)
    else:
        losses = threshold_losses(evidence)
    return evidence, [loss._replace(file=shown(workspace.selection_path)) for loss in losses]


def update_ledger(
    workspace: Workspace, evidence: Evidence, reason: str, others: Sequence[Loss]
) -> tuple[LedgerState, list[Loss]]:
    """Write the ledger, once something is locked. Return how the stored one compared.

    It also keeps the reason for the `others`, which are no losses of its own.
    """
    stored = evidence.ledger
    if stored is None and not evidence.manifest.locked:
        return "absent", []
    ledger = ledger_for(evidence, grid_of(evidence), reason, [each.name for each in others])
    if stored is None or stored.model_dump() != ledger.model_dump():
        write_ledger(workspace, ledger)
    state: LedgerState = "current" if stored and is_current(stored, ledger) else "stale"
    file = shown(ledger_path(workspace))
    losses = [loss._replace(file=file) for loss in ledger_losses(evidence)]
    return state, losses
