"""Every rule of the guard. A code that is not in these tables cannot be reported."""

from corpora.coverage.rules import agreement, never, notes, sufficiency
from corpora.coverage.rules.context import Rule

FAILURES = (
    Rule("empty-locked-set", agreement.empty_locked_set),
    Rule("locked-set-mismatch", agreement.locked_set_mismatch),
    Rule("missing-observation", agreement.missing_observation),
    Rule("stale-observation", agreement.stale_observation),
    Rule("missing-threshold", agreement.missing_threshold),
    Rule("unknown-kind", agreement.unknown_kind),
    Rule("below-threshold", sufficiency.below_threshold),
    Rule("missing-language", sufficiency.missing_language),
    Rule("synthetic-coverage", agreement.synthetic_coverage),
    Rule("contradictory-selection", never.contradictory_selection),
    Rule("no-evidence", sufficiency.no_evidence),
    Rule("ledger-regression", sufficiency.ledger_regression),
)

NOTES = (
    Rule("low-threshold", notes.low_threshold),
    Rule("underived-set", notes.underived_set),
    Rule("undecided-candidate", notes.undecided_candidate),
    Rule("unexercised-kind", notes.unexercised_kind),
    Rule("unknown-cell", notes.unknown_cell),
    Rule("blind-spot", notes.blind_spot),
    Rule("missing-reference", notes.missing_reference),
)
