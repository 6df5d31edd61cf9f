"""`corpora check`: the guard for CI. It reads the documents, and needs neither git nor a cache."""

from functools import cache

from corpora.coverage.guard import run_guard
from corpora.evidence.policy import load_evidence
from corpora.model.coverage import CheckResult, Diagnostic
from corpora.model.options import StrPath
from corpora.workspace import open_workspace
from corpora.workspace.ledger import ledger_path
from corpora.workspace.reading import read_json, shown


def check(*, strict: bool = False, root: StrPath | None = None) -> CheckResult:
    """Check that the locked set covers what it must. With `strict`, notes fail it too.

    Whatever fails it has its file and line. Raises InvalidDocument for unusable documents.
    """
    workspace = open_workspace(root)
    result = run_guard(load_evidence(workspace, selected=True), strict=strict)
    paths = {
        "manifest": workspace.manifest_path,
        "observations": workspace.observations_path,
        "selection": workspace.selection_path,
        "ledger": ledger_path(workspace),
    }
    source = cache(read_json)

    def located(diagnostic: Diagnostic) -> Diagnostic:
        path = paths[diagnostic.document]
        return diagnostic._replace(file=shown(path), line=source(path).line(*diagnostic.place))

    notes = tuple(map(located, result.notes)) if strict else result.notes
    return result._replace(failures=tuple(map(located, result.failures)), notes=notes)
