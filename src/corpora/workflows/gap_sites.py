"""`corpora gaps --sites`: where the reference finds more than the tool, in one cell of the grid."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, Unpack

from corpora.coverage.evidence import Evidence
from corpora.errors import UsageError
from corpora.evidence.observing import by_language, reference_side, typed_tree
from corpora.evidence.policy import load_evidence
from corpora.model.languages import KNOWN_LANGUAGES
from corpora.model.options import Options
from corpora.model.sites import CorpusSites, Precision, Shortfall, SitesResult
from corpora.model.text import did_you_mean, some
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, Side, Worker
from corpora.runner.run import open_run
from corpora.runner.sides import completed, run_side

_PRECISIONS: tuple[Precision, ...] = ("totals", "files", "lines")
"""By how many parts of a site's `(path, line)` are known."""


class _Sites(NamedTuple):
    """One measurer's sites in a cell."""

    sites: Sequence[tuple[str, int]]
    known: int
    """An index into `_PRECISIONS`. With totals there are no sites."""
    total: int

    def tally(self, known: int) -> Counter[tuple[str, int]]:
        if not known:
            return Counter({("", 0): self.total})
        return Counter((path, line if known > 1 else 0) for path, line in self.sites)


def gap_sites(cell: str, *, strict: bool = False, **options: Unpack[Options]) -> SitesResult:
    """List the sites that the reference finds and the tool misses, in the cell `LANGUAGE/KIND`.

    Both are run, and nothing is written. With `strict`, any such site fails the result.
    """
    run = open_run(options)
    evidence = load_evidence(run.workspace, measured=False)
    policy = evidence.policy
    if not policy.reference:
        raise UsageError('--sites compares the tool with a reference. Set reference = "graph".')
    group, kind = _parse(cell, evidence)
    part = policy.of_kind(kind)
    measurer = str(part.measurer)
    kinds = {"tool": kind.removeprefix(part.prefix), "reference": policy.reference_kind(kind)}
    jobs = run.jobs(run.scope_or_all((), "compares"), tool=measurer, reference=policy.reference)
    work = partial(_compare, evidence.groups.get(group, (group,)), kinds)
    results, failures = run.each("Measuring", work, run.shard(jobs)[0])
    corpora = tuple(results.values())
    return SitesResult(group, kind, measurer, policy.reference, corpora, failures, strict)


def _parse(cell: str, evidence: Evidence) -> tuple[str, str]:
    group, _, kind = cell.partition("/")
    policy, groups = evidence.policy, [*evidence.groups]
    if not kind:
        raise UsageError(f'--sites "{cell}" is no cell. Write LANGUAGE/KIND, as in python/calls.')
    if group not in groups and group not in KNOWN_LANGUAGES:
        hint = did_you_mean(group, groups) or f" Use one of: {some(groups)}."
        raise UsageError(f'--sites: "{group}" names no language group.{hint}')
    part = policy.of_kind(kind)
    if kind not in evidence.kinds and (part.parts or part.kinds is not None):
        hint = did_you_mean(kind, evidence.kinds) or f" Use one of: {some(evidence.kinds)}."
        raise UsageError(f'--sites: "{kind}" names no kind.{hint}')
    if not policy.has_reference(kind):
        raise UsageError(
            f'--sites: {policy.reference} does not count "{kind}". If it has another name for '
            "that, give it in `reference-kinds`."
        )
    return group, kind


def _find(worker: Worker, tree: Tree, side: Side, languages: Sequence[str], kind: str) -> _Sites:
    measured = completed(run_side(worker, tree, side, sites=True))
    typed = typed_tree(tree, side)
    rows = by_language(measured)
    # A total that cannot be divided among languages may well hold these sites.
    total = sum(rows.get(each, {}).get(kind, 0) for each in languages)
    total = total if rows else measured.counts.get(kind, 0)
    own = [each for each in measured.findings if each.kind == kind]
    found = [(each.path, each.line) for each in own if typed.language_of(each.path) in languages]
    if len(found) != total or not all(each.path for each in own):
        return _Sites((), 0, total)
    return _Sites(found, 2 if all(line for _, line in found) else 1, total)


def _compare(
    languages: Sequence[str], kinds: Mapping[str, str], worker: Worker, job: Job
) -> CorpusSites:
    with worker.open(job) as entry:
        tool, reference = (
            _find(worker, entry.tree, side, languages, kinds[side.name])
            for side in (job.side("tool"), reference_side(job))
        )
    # A tool that counts nothing misses every site, however coarsely it reports.
    known = min(tool.known, reference.known) if tool.total else reference.known
    ours, theirs = tool.tally(known), reference.tally(known)
    missed = tuple(Shortfall(*site, ours[site], theirs[site]) for site in sorted(theirs - ours))
    surplus = (ours - theirs).total()
    return CorpusSites(
        job.pin, _PRECISIONS[known], tool.total, reference.total, missed, surplus, entry.warnings
    )
