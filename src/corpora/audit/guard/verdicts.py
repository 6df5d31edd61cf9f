"""Run the guard on each fault. Only a new diagnostic from the targeted rule kills a fault."""

from corpora.audit.guard import agreement, notes, settings, sufficiency
from corpora.audit.guard.documents import Documents, Guard
from corpora.audit.guard.targets import GuardFault, GuardTarget, NotApplicable
from corpora.errors import Refusal
from corpora.model.audit import GuardVerdict, Slack
from corpora.model.coverage import CheckResult
from corpora.model.text import some

FAULTS = (*agreement.FAULTS, *sufficiency.FAULTS, *notes.FAULTS)


def require_passing(documents: Documents, guard: Guard) -> CheckResult:
    """Run a strict check and return its result. Raise Refusal if it has failures."""
    checked = guard(documents, True)
    if checked.failures:
        codes = some(sorted({diagnostic.code for diagnostic in checked.failures}))
        raise Refusal(
            f"the documents already fail the guard ({codes}), so failing a spoiled copy would "
            "show nothing. Run `corpora check`, and mend what it names."
        )
    # The faults edit the counts of whole kinds.
    return checked._replace(kinds=tuple(each for each in checked.kinds if not each.is_cell))


def run_faults(target: GuardTarget, guard: Guard) -> list[GuardVerdict]:
    faults = (*FAULTS, *settings.faults_of(target.documents))
    return [_verdict(fault, target, guard) for fault in faults]


def _verdict(fault: GuardFault, target: GuardTarget, guard: Guard) -> GuardVerdict:
    verdict = GuardVerdict(fault.name, "unknown", fault.rule, fault.category, "")
    try:
        mutant, subject = fault.build(target)
    except NotApplicable as reason:
        return verdict._replace(detail=f"{reason}.")
    checked = guard(mutant, any(each.rule == fault.rule for each in notes.FAULTS))
    known = {diagnostic.message for diagnostic in target.checked.notes}
    new = [diagnostic for diagnostic in checked.objections if diagnostic.message not in known]
    if not checked.exit_code:
        return verdict._replace(outcome="survived", detail="the guard passed it.")
    for diagnostic in new:
        if diagnostic.code == fault.rule and subject in diagnostic.message:
            return verdict._replace(outcome="killed", detail=diagnostic.message)
    others = sorted({diagnostic.code for diagnostic in new})
    instead = f" The guard reported only other things: {some(others)}." if others else ""
    return verdict._replace(outcome="survived", detail=f"its rule did not see it.{instead}")


def measure_slack(target: GuardTarget, guard: Guard) -> list[Slack]:
    """Find the lowest count of each kind at which the guard still passes.

    Kinds are checked independently, so one bisection serves them all, however many there are.
    """
    documents, kinds = target.documents, [each for each in target.checked.kinds if each.best]
    deferred = {each.kind for each in kinds if each.deferred}
    fails, passes = {each.kind: -1 for each in kinds}, {each.kind: each.best for each in kinds}
    while tried := {k: (fails[k] + n) // 2 for k, n in passes.items() if n - fails[k] > 1}:
        lowered = documents.cap_counts(documents.locked, tried)
        lowered = lowered.cap_counts(None, {kind: tried[kind] for kind in deferred & tried.keys()})
        failures = guard(lowered, False).failures
        named = {diagnostic.place[-1] for diagnostic in failures if diagnostic.place}
        # A threshold for one language is named as `language/kind`.
        named.update([str(name).partition("/")[2] for name in named - passes.keys()])
        for kind, count in tried.items():
            noticed = kind in named or (failures and len(kinds) == 1)
            (fails if noticed else passes)[kind] = count
    return [Slack(each.kind, each.best, passes[each.kind]) for each in kinds]
