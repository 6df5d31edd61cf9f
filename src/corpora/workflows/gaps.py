"""`corpora gaps`: the grid of languages and kinds, and what to do about its holes."""

from corpora.coverage.gaps import grid_of
from corpora.coverage.ledger import cell_losses, is_current, ledger_for
from corpora.errors import UsageError
from corpora.evidence.policy import load_evidence
from corpora.evidence.reasons import checked_reason
from corpora.model.grid import GapsResult, LedgerState
from corpora.model.options import StrPath
from corpora.workspace import open_workspace
from corpora.workspace.ledger import ledger_path, write_ledger
from corpora.workspace.reading import shown


def gaps(
    *,
    write: bool = False,
    reason: str | None = None,
    check: bool = False,
    strict: bool = False,
    root: StrPath | None = None,
) -> GapsResult:
    """Give a verdict for each language group and kind in the locked set. Needs no selection.

    `write` records the verdicts and floors in the ledger, but a lost cell or a lower floor only
    with a `reason`. `check` fails unless the ledger already has them.
    With `strict`, a cell that is `unknown` or `fail` fails the result, as does a stale observation.
    """
    if write and check:
        raise UsageError("--check writes nothing, so it cannot go with --write.")
    if reason is not None and not write:
        raise UsageError("--reason goes with --write.")
    reason = checked_reason(reason)
    workspace = open_workspace(root)
    evidence = load_evidence(workspace)
    grid = grid_of(evidence)
    ledger, losses = ledger_for(evidence, grid, reason), cell_losses(evidence, grid.cells)
    state: LedgerState = "absent"
    if evidence.ledger is not None:
        state = "current" if is_current(evidence.ledger, ledger) else "stale"
    refused = write and bool(losses) and reason is None
    if write and not refused:
        write_ledger(workspace, ledger)
        state = "written"
    return GapsResult(
        grid,
        shown(ledger_path(workspace)),
        state,
        lost=tuple(loss.name for loss in losses),
        has_selection=evidence.selection is not None,
        has_keep=bool(evidence.keep),
        strict=strict,
        checked=check,
        losses=tuple(map(str, losses)),
        refused=refused,
    )
