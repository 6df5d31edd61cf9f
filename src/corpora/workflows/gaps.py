"""`corpora gaps`: the grid of languages and kinds, and what to do about its holes."""

from corpora.coverage.gaps import grid_of
from corpora.coverage.grid import lost_cells
from corpora.documents.formats.ledger import ledger_of
from corpora.errors import UsageError
from corpora.evidence.policy import load_evidence
from corpora.model.grid import GapsResult, LedgerState
from corpora.model.options import StrPath
from corpora.workspace import open_workspace
from corpora.workspace.ledger import ledger_path, write_ledger
from corpora.workspace.reading import shown


def gaps(
    *, write: bool = False, check: bool = False, strict: bool = False, root: StrPath | None = None
) -> GapsResult:
    """Give a verdict for each language group and kind in the locked set. Needs no selection.

    `write` records the verdicts in the ledger, and `check` fails unless it already has them.
    With `strict`, a cell that is `unknown` or `fail` fails the result, as does a stale observation.
    """
    if write and check:
        raise UsageError("--check writes nothing, so it cannot go with --write.")
    workspace = open_workspace(root)
    evidence = load_evidence(workspace)
    grid, stored = grid_of(evidence), evidence.ledger
    ledger = ledger_of(grid, stored)
    state: LedgerState = "absent" if stored is None else "current" if stored == ledger else "stale"
    if write:
        write_ledger(workspace, ledger)
        state = "written"
    return GapsResult(
        grid,
        shown(ledger_path(workspace)),
        state,
        lost=tuple("/".join(cell) for cell in lost_cells(evidence, grid.cells)),
        has_selection=evidence.selection is not None,
        has_keep=bool(evidence.keep),
        strict=strict,
        checked=check,
    )
