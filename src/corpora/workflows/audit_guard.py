"""`corpora audit guard`: show that each rule of `check` can fail, on the workspace's documents."""

from corpora.audit.guard.documents import Documents
from corpora.audit.guard.targets import GuardTarget
from corpora.audit.guard.verdicts import measure_slack, require_passing, run_faults
from corpora.coverage.evidence import Evidence
from corpora.coverage.grid import cells_of
from corpora.coverage.guard import run_guard
from corpora.coverage.rules.notes import QUICK
from corpora.coverage.subset import choose
from corpora.evidence.policy import load_evidence
from corpora.model.audit import GuardResult
from corpora.model.coverage import CheckResult
from corpora.model.options import StrPath
from corpora.workspace import open_workspace


def audit_guard(*, strict: bool = False, root: StrPath | None = None) -> GuardResult:
    """Seed faults into copies of the documents, and check that the right rule reports each.

    A fault that cannot be built on these documents is `unknown`, which fails the result only
    under `strict`. Raises Refusal if the documents fail the guard as they are.
    """
    evidence = load_evidence(open_workspace(root), selected=True)
    stored = Documents(*(getattr(evidence, field) for field in Documents._fields))
    checked = require_passing(stored, _guard)
    # Most faults edit counts, so they are given the counts that the guard judges.
    judged = {each.key: each for each in evidence.eligible.values()}
    documents = stored.with_observations(stored.seen | judged)._replace(converted=True)
    proven = choose(evidence, budget=QUICK).proven
    target = GuardTarget(documents, checked, cells_of(evidence), proven, stored)
    verdicts, slack = run_faults(target, _guard), measure_slack(target, _guard)
    return GuardResult(tuple(verdicts), tuple(slack), strict)


def _guard(documents: Documents, strict: bool) -> CheckResult:
    return run_guard(Evidence(*documents), strict=strict, notes=strict)
