"""The guard: run every rule on the documents, and report every failure."""

from collections.abc import Iterator, Sequence

from corpora.coverage.advice import unreadable_notice
from corpora.coverage.evidence import Evidence
from corpora.coverage.grid import cells_of
from corpora.coverage.rules import FAILURES, NOTES
from corpora.coverage.rules.context import Rule, RuleContext
from corpora.coverage.summaries import summarise_kinds, summarise_languages
from corpora.documents.formats.ledger import Ledger
from corpora.documents.formats.manifest import Manifest
from corpora.documents.formats.observations import Observations
from corpora.documents.formats.selection import Selection
from corpora.model.coverage import DEFAULT, CheckResult, Diagnostic, Policy
from corpora.model.text import some


def _run_rules(context: RuleContext, rules: Sequence[Rule]) -> tuple[Diagnostic, ...]:
    found = (Diagnostic(rule.code, *each) for rule in rules for each in rule.find(context))
    return tuple(sorted(found, key=lambda diagnostic: (diagnostic.code, diagnostic.message)))


def _warnings(evidence: Evidence) -> Iterator[str]:
    if evidence.unreadable:
        yield f"{unreadable_notice(evidence)} Only the other files of those corpora count."
    for entry in evidence.unread_candidates:
        yield (
            f"The tool read no {entry.language} file of {entry.repo}, so that language is not "
            f"covered. If the tool is not for it, run `corpora remove {entry.repo}`."
        )
    for group, unknown in evidence.unknown_languages.items():
        yield from (f"In the group {group}, {message}" for message in unknown.values())
    fired = {
        k for each in evidence.locked.values() for k, n in each.status.edges_by_kind.items() if n
    }
    # Leaving out some of a built-in measurer's kinds is always a choice.
    fired = {kind for kind in fired if not evidence.policy.of_kind(kind).visible}
    if undeclared := sorted(fired.difference(evidence.kinds)):
        yield f"Counted, but not declared, and so not guarded: {some(undeclared)}."


def run_guard(evidence: Evidence, *, strict: bool = False, notes: bool = True) -> CheckResult:
    """Run the rules. The evidence must have a selection."""
    assert evidence.selection is not None
    kinds, languages = summarise_kinds(evidence), summarise_languages(evidence)
    context = RuleContext(evidence, evidence.selection, kinds, languages, cells_of(evidence))
    return CheckResult(
        kinds,
        languages,
        checked_corpora=len(evidence.locked),
        failures=_run_rules(context, FAILURES),
        notes=_run_rules(context, NOTES if notes else ()),
        strict=strict,
        extra_licenses=evidence.policy.extra_licenses,
        warnings=tuple(_warnings(evidence)),
    )


def check_coverage(
    manifest: Manifest,
    observations: Observations,
    selection: Selection,
    policy: Policy = DEFAULT,
    *,
    ledger: Ledger | None = None,
    strict: bool = False,
) -> CheckResult:
    """Check the documents, without reading a file. A failed check is a result, not an error.

    A `ledger` adds the rule that no passing cell is lost. With `strict`, notes fail it too.
    """
    return run_guard(Evidence(manifest, observations, selection, policy, ledger), strict=strict)
