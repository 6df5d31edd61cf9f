"""The definition of a guard fault, and helpers that pick what it changes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar

from corpora.audit.guard.documents import Documents
from corpora.documents.formats.observations import Observation
from corpora.model.coverage import CheckResult, KindCoverage
from corpora.model.grid import Cell

T = TypeVar("T")

STRAY = "corpora-audit/stray"
"""The name of a repository or a kind that the documents do not have."""


class NotApplicable(Exception):
    """The fault cannot be built on these documents. The message says what is missing."""


def first(items: Iterable[T], reason: str) -> T:
    for item in items:
        return item
    raise NotApplicable(reason)


def require(condition: object, reason: str) -> None:
    if not condition:
        raise NotApplicable(reason)


class GuardTarget(NamedTuple):
    """Documents that pass the guard, with their check result and grid."""

    documents: Documents
    checked: CheckResult
    cells: Sequence[Cell]
    proven: bool
    """Whether the guard can derive the locked set within its bound."""
    stored: Documents
    """The documents before their observations were converted."""

    @property
    def corpus(self) -> Observation:
        """Return the last locked corpus, which a rule that stops at the first would miss."""
        return self.documents.seen[self.documents.locked[-1]]

    @property
    def twin(self) -> Observation:
        """Return a larger copy of `corpus` under another name, which `select` never prefers."""
        larger = {"repo": STRAY, "tracked_files": self.corpus.tracked_files + 1}
        return self.corpus.model_copy(update=larger)

    def kind(self, wanted: Callable[[KindCoverage], object] = bool, that: str = "") -> KindCoverage:
        """Return the last kind that has a count, and is neither waived nor deferred."""
        kinds = (k for k in reversed(self.checked.kinds) if k.best and not (k.waiver or k.deferred))
        return first(filter(wanted, kinds), f"no counted kind {that}is free of waiver and deferral")

    @property
    def stated_kind(self) -> KindCoverage:
        return self.kind(lambda each: each.stated, "with a stated threshold ")

    def cell(self, wanted: Callable[[Cell], object] = bool, reason: str = "") -> Cell:
        """Return the last cell that passes and is not waived."""
        cells = (c for c in reversed(self.cells) if c.verdict == "pass" and not c.waiver)
        return first(filter(wanted, cells), reason or "no cell of the grid passes without a waiver")

    def languages(self, group: str) -> tuple[str, ...]:
        """Return the languages of a column of the grid. The one for any language has none."""
        return next((each.languages for each in self.checked.languages if each.group == group), ())


Mutant = tuple[Documents, str]
"""The faulty documents, and a name that the rule's message must contain."""


class GuardFault(NamedTuple):
    rule: str
    category: Literal["drift", "inertness"]
    build: Callable[[GuardTarget], Mutant]

    @property
    def name(self) -> str:
        return self.build.__name__.replace("_", "-")


def faults_for(
    rule: str,
    drift: Sequence[Callable[[GuardTarget], Mutant]],
    inertness: Sequence[Callable[[GuardTarget], Mutant]],
) -> list[GuardFault]:
    """List a rule's faults: drift creates what it catches, inertness empties its input."""
    return [
        *(GuardFault(rule, "drift", build) for build in drift),
        *(GuardFault(rule, "inertness", build) for build in inertness),
    ]
