"""`corpora remove`: take pins out of the workspace, with all that belongs to them."""

from collections.abc import Sequence
from dataclasses import replace

from corpora.coverage.evidence import Evidence
from corpora.coverage.grid import cells_of
from corpora.coverage.guard import run_guard
from corpora.coverage.upkeep import update_command
from corpora.errors import UsageError
from corpora.evidence.policy import load_evidence
from corpora.model.coverage import Diagnostic
from corpora.model.options import StrPath
from corpora.model.upkeep import RemoveResult
from corpora.pinning.removing import draft_removal, notes_on
from corpora.runner.arguments import as_list
from corpora.runner.corpus_scope import named
from corpora.workspace import open_workspace
from corpora.workspace.drafts import drafting
from corpora.workspace.reading import shown


def remove(repos: Sequence[str], *, root: StrPath | None = None) -> RemoveResult:
    """Remove pins, with their observations, baselines, settings and entries in the selection.

    The result says what coverage that costs. The ledger and the thresholds stay as they are, so
    a loss fails `check` until `update` is given a reason for it. The cache is left to `gc`.
    """
    if not (repos := as_list(repos)):
        raise UsageError("name the repositories to remove.")
    with drafting() as draft:
        workspace = open_workspace(root)
        before = load_evidence(workspace, measured=False)
        entries = named(before.manifest, repos, suggest_add=False)
        draft_removal(workspace, {entry.repo for entry in entries}, draft)
        after = replace(
            before,
            manifest=workspace.manifest(),
            observations=workspace.observations(),
            selection=workspace.selection_if_any(),
        )
        changes = draft.commit(workspace.folder, workspace.evidence)
    counts = {cell.name: cell.total for cell in cells_of(after)}
    cells = {cell.name: (cell.total, counts.get(cell.name, 0)) for cell in cells_of(before)}
    known = {each.message for each in _failures(before)}
    command: str | None = "corpora add OWNER/NAME"
    if after.manifest.corpora:
        has_baselines = bool(workspace.blessed_measurers())
        command = update_command(after, has_baselines=has_baselines, lost=False)
    return RemoveResult(
        tuple(entry.pin for entry in entries),
        written=tuple(shown(path) for path, content in changes.items() if content is not None),
        deleted=tuple(shown(path) for path, content in changes.items() if content is None),
        notes=notes_on(entries, before.selection),
        cells={name: (old, new) for name, (old, new) in cells.items() if new < old},
        failures=tuple(each for each in _failures(after) if each.message not in known),
        next=(command,) if command else (),
    )


def _failures(evidence: Evidence) -> tuple[Diagnostic, ...]:
    return run_guard(evidence, notes=False).failures if evidence.selection else ()
