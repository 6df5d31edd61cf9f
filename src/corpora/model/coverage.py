"""The coverage policy, and the results of `select` and `check`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from corpora.model.pins import Pin

Verdict = Literal["pass", "fail", "unknown", "n/a"]
DocumentName = Literal["manifest", "observations", "selection", "ledger"]
Groups = Mapping[str, tuple[str, ...]]
"""By the name of a language group, the languages in it."""

_EMPTY: Mapping[str, Any] = {}
_KINDS = "calls extends implements imports instantiates overrides references returns type_of"
GRAPH_KINDS = tuple(_KINDS.split())
_GROUPS: Groups = {
    "go": ("go",),
    "java": ("java",),
    "csharp": ("csharp",),
    "python": ("python",),
    "tsjs": ("typescript", "javascript", "tsx"),
}


class Policy(NamedTuple):
    """The configured coverage requirements. `load_policy` reads them from a workspace."""

    kinds: tuple[str, ...] | None = GRAPH_KINDS
    """None stands for those of `parts`, or else those observed and those the selection states."""
    languages: Groups | None = _GROUPS
    """None stands for the languages that the manifest names."""
    visible: tuple[str, ...] | None = None
    """The languages that the measurer can see, where it says so."""
    threshold: Literal["half-best", "any"] = "half-best"
    applies: Mapping[str, tuple[str, ...]] = _EMPTY
    """By group, the kinds (globs) that can occur in it. In any other group all can."""
    impossible: Mapping[str, tuple[str, ...]] = _EMPTY
    """By language, the kinds that the measurer says cannot occur in it."""
    kind_weights: Mapping[str, float] = _EMPTY
    language_weights: Mapping[str, float] = _EMPTY
    reference: str | None = None
    reference_kinds: Mapping[str, str] = _EMPTY
    extra_licenses: tuple[str, ...] = ()
    measurer: str | None = None
    """The name that an observation must have, if it has one. None accepts any."""
    fingerprint: str | None = None
    fingerprints: Mapping[str, str] = _EMPTY
    """By repository, for those with settings of their own."""
    uses_reads: bool = True
    """Whether a language counts only where the tool read a file of it."""
    reference_fingerprint: str | None = None
    """None for `graph`, which has no settings."""
    reference_declares: Sequence[str] | None = None
    """The kinds of the reference. None if they are whatever it reports."""
    reference_floor: float | None = None
    file_types: tuple[str, ...] = ()
    """The languages that `[file-types]` defines."""
    names_languages: bool = False
    """Whether a measurer counts files itself, under names of its own."""
    counts: Literal["findings", "reads", "functions"] = "findings"
    """What the kinds count: the tool's findings, the files it read, or its functions that ran."""
    parts: Mapping[str, "Policy"] = _EMPTY
    """With several measurers, the policy of each. It has that one's kinds and threshold."""
    prefix: str = ""
    """What the kinds of one of several measurers start with, such as `lint:`."""
    defects: tuple[str, ...] = ()
    """The kinds that stand for failures of the tool, and so are not to be covered."""

    @property
    def each(self) -> tuple["Policy", ...]:
        """The policy of each measurer."""
        return tuple(self.parts.values()) or (self,)

    def of_kind(self, kind: str) -> "Policy":
        """The policy of the measurer that counts a kind."""
        return self.parts.get(kind.partition(":")[0], self)

    def has_reference(self, kind: str) -> bool:
        """Tell whether the reference may count a kind."""
        theirs = self.reference_declares
        known = theirs is None or self.reference_kind(kind) in theirs
        return known and self.of_kind(kind).counts == "findings"

    def reference_kind(self, kind: str) -> str:
        """The reference's name for a kind."""
        return self.reference_kinds.get(kind, kind.removeprefix(self.of_kind(kind).prefix))


DEFAULT = Policy()


class Diagnostic(NamedTuple):
    """A failure or a note from the guard. The message says how to fix it."""

    code: str
    message: str
    document: DocumentName
    place: tuple[str | int, ...] = ()
    file: str = ""
    line: int | None = None
    """The file and line are known once a workflow has looked the place up."""


class KindCoverage(NamedTuple):
    """One kind's best count and threshold. `bar` is the threshold that is enforced."""

    kind: str
    bar: int
    stated: int | None
    derived: int
    best: int
    """The highest count among the locked corpora, or among all eligible if it is deferred."""
    supplier: str | None
    verdict: Verdict
    deferred: bool
    waiver: str | None
    is_cell: bool = False
    """Whether `kind` is `language/kind`, with a stated threshold of its own."""

    @property
    def margin(self) -> int:
        return self.best - self.bar

    @property
    def marked_verdict(self) -> str:
        deferred = ", deferred" if self.deferred else ""
        return self.verdict + deferred + (", waived" if self.waiver else "")


class LanguageCoverage(NamedTuple):
    """One language group in the locked set."""

    group: str
    languages: tuple[str, ...]
    files: int
    suppliers: tuple[str, ...]
    """The locked repositories that have a file of it, the one with the most first."""


class Candidate(NamedTuple):
    """One entry of the manifest, with what is known of it."""

    pin: Pin
    license: str
    language: str
    locked: bool
    note: str | None
    tracked_files: int | None
    """None until it is measured at this pin."""
    files: Mapping[str, int]
    """Measured files, by language."""
    counts: Mapping[str, int]
    """By kind, without zeros."""
    groups: tuple[str, ...]
    """The language groups that it has a file of."""
    meets: tuple[str, ...]
    """The kinds whose threshold is above zero, and that it reaches alone."""
    supplies: tuple[str, ...]
    """The kinds that it is the supplier of."""
    kept: str | None
    rejected: str | None
    """These two are the reasons that the selection gives."""


class CheckResult(NamedTuple):
    """What the guard found. Notes fail it only when it is `strict`."""

    kinds: tuple[KindCoverage, ...]
    languages: tuple[LanguageCoverage, ...]
    checked_corpora: int
    failures: tuple[Diagnostic, ...]
    notes: tuple[Diagnostic, ...]
    strict: bool = False
    extra_licenses: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """What the claim leaves out. These fail nothing."""

    @property
    def checked_kinds(self) -> int:
        return sum(not each.is_cell for each in self.kinds)

    @property
    def objections(self) -> tuple[Diagnostic, ...]:
        return self.failures + (self.notes if self.strict else ())

    @property
    def ok(self) -> bool:
        return not self.objections

    @property
    def exit_code(self) -> int:
        return int(not self.ok)


class Choice(NamedTuple):
    """A locked set and its thresholds (`bars`). The sets hold `repo@sha`, sorted."""

    locked_set: tuple[str, ...]
    bars: Mapping[str, int]
    eligible: tuple[str, ...]
    proven: bool
    """False when the search met its bound: the set qualifies, and a better one may exist."""
    deferred: tuple[str, ...] = ()


class SelectResult(NamedTuple):
    """The chosen set, and the state of the documents once its patch is applied."""

    choice: Choice
    candidates: tuple[Candidate, ...]
    check: CheckResult
    """What the guard's failures would be once the patch is applied. It has no notes."""
    newly_locked: tuple[str, ...]
    unlocked: tuple[str, ...]
    lowered: tuple[str, ...]
    unmeasured: tuple[str, ...]
    """The pins that could not be considered, for lack of an observation."""
    rescued: tuple[str, ...]
    """The kinds that fell under their stated threshold, and that an unlocked corpus still has."""
    changed: bool
    git_arguments: tuple[str, ...]
    """Those with which git, started in the current folder, applies the patch."""
    patch: bytes | None = None
    overruled: Mapping[str, str] = _EMPTY
    """The chosen repositories that a person had rejected, each with that person's reason."""

    @property
    def exit_code(self) -> int:
        return 0
