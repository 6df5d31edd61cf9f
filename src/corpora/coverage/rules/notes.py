"""Rules that give notes, which fail only a strict check."""

from corpora.coverage.advice import APPLY
from corpora.coverage.cover import Budget
from corpora.coverage.grid import unreferenced
from corpora.coverage.rules.context import Messages, RuleContext
from corpora.coverage.subset import choose
from corpora.errors import NoQualifyingSubset
from corpora.model.pins import Pin
from corpora.model.text import some

QUICK = Budget(steps=20_000, seconds=1)


def low_threshold(context: RuleContext) -> Messages:
    for each in context.kinds:
        if each.waiver or each.is_cell:
            continue
        if each.stated is not None and each.stated < each.derived:
            message = f"the stated threshold, {each.stated}, is under the derived {each.derived}."
            place = ("minEdgesPerKind", each.kind)
            yield f"{each.kind}: {message} Run {APPLY}.", "selection", place


def underived_set(context: RuleContext) -> Messages:
    try:
        choice = choose(context.evidence, budget=QUICK)
    except NoQualifyingSubset:
        return  # Each cause of that is a failure already.
    locked = {entry.repo for entry in context.evidence.manifest.locked}
    derived = {Pin.from_key(key).repo for key in choice.locked_set}
    if choice.proven and derived != locked:
        steps = (("has", derived - locked), ("does without", locked - derived))
        how = ", and ".join(f"{verb} {some(sorted(repos))}" for verb, repos in steps if repos)
        message = f"The locked set is not the derived one, which {how}."
        yield f"{message} Run {APPLY}, or give a reason under keep.", "selection", ("lockedSet",)


def undecided_candidate(context: RuleContext) -> Messages:
    evidence = context.evidence
    for index, entry in enumerate(evidence.manifest.corpora):
        decided = entry.locked or entry.repo in evidence.rejected
        if entry.repo in evidence.selectable and not decided:
            message = f"{entry.repo} is measured, but neither locked nor rejected. Run {APPLY}."
            yield message, "manifest", ("corpora", index)


def unexercised_kind(context: RuleContext) -> Messages:
    for each in context.kinds:
        if each.verdict == "unknown" and not each.waiver:
            message = f"{each.kind}: no corpus has it. Pin one that does, or waive it."
            yield message, "selection", ("minEdgesPerKind", each.kind)


def unknown_cell(context: RuleContext) -> Messages:
    for cell in context.cells:
        if cell.verdict == "unknown":
            message = f"{cell.name}: no evidence. See `corpora gaps`."
            yield message, "selection", ("lockedSet",)


def blind_spot(context: RuleContext) -> Messages:
    for cell in context.cells:
        if cell.verdict == "fail":
            message = f"the tool counts {cell.total} where the reference finds {cell.reference}."
            message = f"{cell.name}: {message} See `corpora gaps`."
            yield message, "selection", ("minEdgesPerKind", cell.kind)


def missing_reference(context: RuleContext) -> Messages:
    for repo in unreferenced(context.evidence):
        message = f"{repo} was measured without the reference, so it can show no blind spot."
        place = ("observations", context.evidence.locked[repo].key)
        yield f"{message} Run `corpora measure {repo}`.", "observations", place
