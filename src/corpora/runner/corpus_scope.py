"""Which corpora a command works on. An empty scope is an error, never a quiet success."""

from collections.abc import Sequence

from corpora.coverage.evidence import candidates_in_play
from corpora.documents.formats.manifest import Entry, Manifest
from corpora.documents.pins import checked_repo
from corpora.errors import UsageError
from corpora.model.text import did_you_mean
from corpora.workspace import Workspace


def named(manifest: Manifest, repos: Sequence[str], *, suggest_add: bool = True) -> list[Entry]:
    """The entries of `owner/name` (in any case) or `owner/name@sha`, in the manifest's order."""
    known = {name.lower(): each for each in manifest.corpora for name in (each.repo, each.key)}
    repos = [repos] if isinstance(repos, str) else repos
    problems = []
    for repo in repos:
        if repo.lower() in known:
            continue
        spellings = [each.repo for each in manifest.corpora]
        ending = [each for each in spellings if each.lower().endswith(f"/{repo.lower()}")]
        hint = did_you_mean(ending[0] if ending else repo.partition("@")[0], spellings)
        if suggest_add and not hint:
            hint = f" `corpora add {checked_repo(repo.partition('@')[0])}` pins it."
        problems.append(f'"{repo}" is not in the manifest.{hint}')
    if problems:
        raise UsageError("\n".join(problems))
    wanted = {known[repo.lower()].repo for repo in repos}
    return [entry for entry in manifest.corpora if entry.repo in wanted]


def in_scope(
    workspace: Workspace, manifest: Manifest, repos: Sequence[str], *, everything: bool
) -> list[Entry]:
    """The named entries, or all candidates, or else the locked set."""
    if repos and everything:
        raise UsageError("give repositories or --all, not both.")
    if not manifest.corpora:
        raise UsageError("the manifest has no corpora. Pin one: `corpora add OWNER/NAME`.")
    if repos:
        return named(manifest, repos)
    entries = manifest.locked
    if everything:
        entries = candidates_in_play(
            manifest, workspace.observations(), workspace.selection_if_any()
        )
    if entries:
        return entries
    if everything:
        raise UsageError("every entry is rejected. Name one, or pin another with `corpora add`.")
    raise UsageError(
        "nothing is locked yet. Add --all or name repositories, or lock a set: "
        "`corpora update --select`."
    )
