"""`corpora select`: derive the thresholds and the minimal set. It never writes."""

from collections.abc import Sequence

from corpora.coverage import proposal
from corpora.coverage.guard import run_guard
from corpora.coverage.subset import choose_on_current_counts
from corpora.coverage.summaries import candidates
from corpora.errors import UsageError
from corpora.evidence.policy import load_evidence
from corpora.model.coverage import SelectResult
from corpora.model.options import StrPath
from corpora.runner.arguments import as_list
from corpora.workspace import open_workspace
from corpora.workspace.patch import git_arguments, patch_to


def select(
    *,
    patch: bool = False,
    most: int | None = None,
    lower: Sequence[str] = (),
    reason: str | None = None,
    root: StrPath | None = None,
) -> SelectResult:
    """Choose the locked set. Raises NoQualifyingSubset if there is none.

    With `patch`, the result holds a diff that brings the manifest and the selection in line.
    `most` limits the set, and defers the kinds that it then misses. `lower` names the kinds
    (or globs) whose stated threshold may fall to the derived one, and needs a `reason`.
    """
    lower = as_list(lower)
    if lower and not (reason and reason.strip()):
        raise UsageError('--lower needs --reason "TEXT", which joins the rationale.')
    if reason is not None and not lower:
        raise UsageError("--reason goes with --lower KIND.")
    workspace = open_workspace(root)
    before = load_evidence(workspace)
    evidence, lowered = proposal.lower(before, lower, reason) if reason else (before, ())
    choice = choose_on_current_counts(evidence, most)
    after = proposal.propose(evidence, choice)
    assert after.selection is not None
    outlook = run_guard(after, notes=False)
    was, now = ({entry.repo for entry in each.manifest.locked} for each in (before, after))
    return SelectResult(
        choice,
        candidates(after, outlook.kinds),
        outlook,
        newly_locked=tuple(sorted(now - was)),
        unlocked=tuple(sorted(was - now)),
        lowered=lowered,
        unmeasured=tuple(entry.repo for entry in before.unmeasured),
        rescued=proposal.rescued(evidence, choice),
        changed=was != now or before.selection != after.selection,
        git_arguments=git_arguments(workspace),
        patch=patch_to(workspace, after.manifest, after.selection) if patch else None,
        overruled=proposal.overruled(evidence, choice),
    )
