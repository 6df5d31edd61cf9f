"""Choose the locked set: the fewest members, then the fewest tracked files, then by name."""

from collections.abc import Iterator, Mapping

from corpora.coverage.advice import doubt_notice, language_advice, lower_advice
from corpora.coverage.cover import Budget, max_coverage, min_cover
from corpora.coverage.cover.problem import CoverAnswer, CoverProblem, Offer, met_by
from corpora.coverage.evidence import Evidence, files_in
from corpora.coverage.summaries import thresholds_met
from corpora.coverage.thresholds import effective_thresholds
from corpora.documents.formats.manifest import Manifest
from corpora.documents.formats.observations import Observation, Observations
from corpora.documents.formats.selection import Selection
from corpora.errors import NoQualifyingSubset, UsageError
from corpora.model.coverage import DEFAULT, Choice, Policy
from corpora.model.text import counted, did_you_mean, some

THOROUGH = Budget(steps=50_000, seconds=30)


def _unmet_requirements(evidence: Evidence, thresholds: Mapping[str, int]) -> Iterator[str]:
    """Yield a message for each requirement that no eligible corpus meets."""
    pinned = {entry.repo for entry in evidence.manifest.corpora}
    for repo in evidence.never.keys() - pinned:
        hint = did_you_mean(repo, sorted(pinned)) or " Remove it."
        yield f"{repo} is in never, but not in the manifest.{hint}"
    if evidence.eligible and not evidence.selectable:
        yield "Every measured candidate is in never. Pin another with `corpora add OWNER/NAME`."
    if not evidence.eligible:
        yield "No pin of the manifest is measured. Run `corpora measure --all`."
    for repo in evidence.keep:
        if repo not in evidence.eligible:
            verb, lack = ("measure", "measured") if repo in pinned else ("add", "in the manifest")
            yield f"{repo} is kept, but is not {lack}. Run `corpora {verb} {repo}`."
    for group, languages in evidence.groups.items():
        if not any(files_in(each, languages) for each in evidence.selectable.values()):
            yield f"{group}: no measured candidate has a file. {language_advice(evidence, group)}"
    short = [kind for kind, threshold in thresholds.items() if evidence.best[kind][0] < threshold]
    for kind in short:
        best, leader = evidence.best[kind]
        found = f"the best count is {best} ({leader})" if leader else "every count is 0"
        doubt = doubt_notice(evidence, kind)
        yield f"{kind}: the stated threshold is {thresholds[kind]}, and {found}.{doubt}"
    if short:
        yield f"If the tool has regressed, mend it and measure again. {lower_advice(short)}"


class _Needs:
    """Assigns a bit to each need: a non-empty set, each language group and each threshold."""

    def __init__(self, evidence: Evidence, thresholds: Mapping[str, int]) -> None:
        self.thresholds, self.counts = thresholds, evidence.counts
        self.groups = {2 << n: each for n, each in enumerate(evidence.groups.values())}
        self.basic = 1 | sum(self.groups)
        nonzero = (kind for kind, threshold in thresholds.items() if threshold)
        self.kinds = {kind: 1 << n for n, kind in enumerate(nonzero, self.basic.bit_length())}

    def met_by(self, observation: Observation) -> int:
        groups = sum(bit for bit, each in self.groups.items() if files_in(observation, each))
        met = thresholds_met(self.counts(observation), self.thresholds)
        kinds = sum(self.kinds[kind] for kind in met)
        return 1 | groups | kinds


def _cover_with_limit(problem: CoverProblem, kept: int, budget: Budget) -> CoverAnswer:
    assert problem.most is not None
    core = min_cover(problem.offers, problem.required, budget)
    if len(core.chosen) > problem.most:
        needed = counted(kept + len(core.chosen), "corpus", "corpora")
        raise NoQualifyingSubset(
            f"--max {problem.most + kept} is too few. Only kinds can be deferred, and the "
            f"language groups and `keep` entries alone take {needed}."
        )
    return max_coverage(problem, core.chosen, budget)


def choose(evidence: Evidence, most: int | None = None, budget: Budget = THOROUGH) -> Choice:
    """Choose the best set, of at most `most` members if given. Raises NoQualifyingSubset."""
    if most is not None and most < 1:
        raise UsageError(f"--max is {most}, and must be 1 or more.")
    thresholds = effective_thresholds(evidence)
    if reasons := list(_unmet_requirements(evidence, thresholds)):
        raise NoQualifyingSubset("\n".join(["no set of corpora qualifies.", *reasons]))
    needs = _Needs(evidence, thresholds)
    by_name = [evidence.selectable[repo] for repo in sorted(evidence.selectable)]
    offers = [Offer(each.tracked_files, n, needs.met_by(each)) for n, each in enumerate(by_name)]
    kept = [offer for offer in offers if by_name[offer.number].repo in evidence.keep]
    free = [offer for offer in offers if by_name[offer.number].repo not in evidence.keep]
    unmet = ~met_by(kept)
    if most is None:
        held = sum(bit for kind, bit in needs.kinds.items() if kind not in evidence.deferred)
        problem = CoverProblem(free, (needs.basic | held) & unmet)
        answer = min_cover(free, problem.required, budget)
    else:
        wanted = sum(needs.kinds.values()) & unmet
        problem = CoverProblem(free, needs.basic & unmet, wanted, most - len(kept))
        answer = _cover_with_limit(problem, len(kept), budget)
    chosen = [offers[offer.number] for offer in answer.chosen]
    # A search that was cut short must not replace the locked set with a worse one.
    present = [offer for offer in free if by_name[offer.number].repo in evidence.locked]
    if not answer.proven and problem.allows(present):
        chosen = min(chosen, present, key=problem.rank)
    met = met_by(kept + chosen)
    unreached = {kind for kind, bit in needs.kinds.items() if not bit & met}
    deferred = evidence.deferred & thresholds.keys() if most is None else unreached
    return Choice(
        locked_set=tuple(sorted(by_name[offer.number].key for offer in kept + chosen)),
        bars=thresholds,
        eligible=tuple(sorted(each.key for each in by_name)),
        proven=answer.proven,
        deferred=tuple(sorted(deferred)),
    )


def choose_on_current_counts(evidence: Evidence, most: int | None = None) -> Choice:
    """The same, but refuse to choose while some counts are from before the tool changed."""
    choice = choose(evidence, most)
    if evidence.outdated:
        raise NoQualifyingSubset(
            f"the counts of {some(evidence.outdated)} are stale: the tool has changed since they "
            "were measured. Run `corpora measure --all`, then select again."
        )
    return choice


def select_locked_set(
    manifest: Manifest,
    observations: Observations,
    selection: Selection | None = None,
    policy: Policy = DEFAULT,
    *,
    most: int | None = None,
) -> Choice:
    """Choose the smallest set in which a member reaches each threshold and has each language.

    A selection adds its stated thresholds, `keep`, `never`, waivers and deferred kinds. With
    `most`, the set is that of at most so many corpora which meets the most thresholds, and the
    other kinds are deferred. Raises NoQualifyingSubset, which names each unmet requirement.
    """
    return choose_on_current_counts(Evidence(manifest, observations, selection, policy), most)
