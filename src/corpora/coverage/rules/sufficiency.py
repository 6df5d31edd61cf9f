"""Rules that fail when the locked set does not cover what it must."""

from corpora.coverage.advice import (
    APPLY,
    doubt_notice,
    language_advice,
    lower_advice,
    unreadable_notice,
)
from corpora.coverage.evidence import Evidence, files_in
from corpora.coverage.ledger import cell_losses
from corpora.coverage.rules.context import Messages, RuleContext
from corpora.model.coverage import KindCoverage, Policy


def _threshold_advice(evidence: Evidence, coverage: KindCoverage) -> str:
    best, repo = evidence.best[coverage.kind]
    if best < coverage.bar:
        cause = "No measured candidate reaches it: the tool may have regressed."
        return f"{cause}{doubt_notice(evidence, coverage.kind)} {lower_advice([coverage.kind])}"
    role = "sets the bar" if coverage.bar == coverage.derived else "reaches it"
    return (
        f"{repo}, which is not locked, {role} with {best}. That count may be old: "
        f"run `corpora measure --all`, then {APPLY}."
    )


def below_threshold(context: RuleContext) -> Messages:
    for each in context.kinds:
        if each.verdict == "fail":
            among = "measured" if each.deferred else "locked"
            where = f" ({each.supplier})" if each.supplier else ""
            message = f"the best {among} count is {each.best}{where}, under the bar of {each.bar}."
            message = f"{each.kind}: {message} {_threshold_advice(context.evidence, each)}"
            yield message, "selection", ("minEdgesPerKind", each.kind)


def missing_language(context: RuleContext) -> Messages:
    evidence = context.evidence
    for each in context.languages:
        if not each.files:
            having = [o for o in evidence.selectable.values() if files_in(o, each.languages)]
            if having:
                cheapest = min(having, key=lambda observation: observation.tracked_files)
                repair = f"{cheapest.repo} has some: run {APPLY}."
            else:
                repair = language_advice(evidence, each.group)
            read = (
                " that the tool read"
                if any(o.status.files_read is not None for o in evidence.locked.values())
                else ""
            )
            message = f"{each.group}: no locked corpus has a file{read}. {repair}"
            yield message, "selection", ("lockedSet",)


def no_evidence(context: RuleContext) -> Messages:
    if context.evidence.unreadable and not context.evidence.groups:
        repair = "Every count comes from stray files. Set `measurer` to a tool for this code."
        yield f"{unreadable_notice(context.evidence)} {repair}", "manifest", ("corpora",)
        return
    for part in context.evidence.policy.each:
        best = context.evidence.best_locked.items()
        if not any(count for kind, (count, _) in best if kind.startswith(part.prefix)):
            yield _nothing_shown(part), "observations", ("observations",)


def _nothing_shown(part: Policy) -> str:
    if part.counts == "reads":
        return (
            f"{part.measurer} is not known to have read a file of a locked corpus, and with "
            'expect = "none" nothing else is evidence. See that "unread" is not "ignore", then '
            "`corpora measure`."
        )
    whose = f" of {part.measurer}" if part.prefix else ""
    return (
        f"Every kind{whose} counts zero in the locked corpora, so nothing is shown. "
        "See that the measurer works and that `kinds` are its own, then `corpora measure`."
    )


def ledger_regression(context: RuleContext) -> Messages:
    in_grid = {cell.name for cell in context.cells}
    for loss in cell_losses(context.evidence, context.cells):
        waive = "waive it or " if loss.name in in_grid and loss.floor is None else ""
        accept = f"If the loss is meant, {waive}run `corpora gaps --write --reason TEXT`."
        place = ("cells" if loss.floor is None else "floors", loss.group, loss.kind)
        yield f"{loss} See `corpora gaps`. {accept}", "ledger", place
