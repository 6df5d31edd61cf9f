"""The results of `reduce` and `bisect`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpora.model.differences import (
    UNFINISHED,
    Change,
    CorpusDiff,
    DiffResult,
    SideNames,
    Totals,
    comparison_exit_code,
)
from corpora.model.measurements import Invocation
from corpora.model.pins import Failure, Pin

INTERRUPTED = 130
BUDGET = 400
"""How many candidates a reduction may run by default."""


class ReducedCase(NamedTuple):
    """A small input on which the same thing still happens."""

    pin: Pin
    license: str
    path: str
    line: int
    """With `path`, where it happens in the corpus. 0 if the tool gave no line."""
    kind: str
    files: Mapping[str, bytes]
    candidates: int
    """How many distinct inputs were run."""
    said: Mapping[str, Sequence[str]]
    """By side, what the tool says of the case, in a few lines."""
    ending: str = "finished"
    """Or "budget" or "interrupted", where a longer search may find a smaller case."""
    without_grammar: Sequence[str] = ()
    """The files that were reduced by lines and brackets."""
    invocations: Mapping[str, Sequence[Invocation]] = {}
    """By side, the run that confirmed it."""
    license_files: Mapping[str, bytes] = {}
    folder: str | None = None
    """Where it was written, if it was."""
    runs: int = 1
    reproduced: int = 1
    """How many fresh runs the case had, and how many of those showed it. A crash may be flaky."""


def visible_lines(data: bytes) -> list[str]:
    """The lines of a file for a person, with carriage returns and a missing last newline shown."""
    lines = data.decode(errors="replace").replace("\r", "\\r").split("\n")
    if lines[-1]:
        return [*lines, "\\ No newline at end of file"]
    return lines[:-1]


class ReduceResult(NamedTuple):
    cases: Sequence[ReducedCase]
    failures: Sequence[Failure] = ()
    interrupted: bool = False
    corpora: Sequence[CorpusDiff] = ()
    """With two sides, the changes that a case does not settle: crashes and unread files."""

    @property
    def exit_code(self) -> int:
        if self.interrupted:
            return INTERRUPTED
        return max(comparison_exit_code(self.corpora, self.failures), int(not self.cases))


class Culprit(NamedTuple):
    """A commit of the tool, and the changes that it made. `commit` is None for the working tree."""

    commit: str | None
    subject: str
    difference: DiffResult
    """Its share of the comparison. Changes of every type are among the `changes` there."""
    range: Sequence[str | None] = ()
    """Where earlier commits could not be judged: all that may be the cause, oldest first."""
    cases: Sequence[ReducedCase] = ()

    @property
    def totals(self) -> Totals:
        return self.difference.totals

    @property
    def changes(self) -> list[Change]:
        return [change for corpus in self.difference.corpora for change in corpus.changes]


class BisectResult(NamedTuple):
    sides: SideNames
    commits: int
    """How many the range has after its base."""
    compared: int
    expected: int
    """How many corpora were compared at the two ends, and how many were asked for."""
    culprits: Sequence[Culprit]
    """Oldest first."""
    builds: int
    """How many builds the search needed, made now or earlier, with those of the ends."""
    skipped: Sequence[str] = ()
    """The commits that did not build."""
    undecided: Sequence[CorpusDiff] = ()
    """The changes that come and go between runs of one commit, so no commit is blamed."""
    failures: Sequence[Failure] = ()
    left_out: int = 0
    interrupted: bool = False
    warnings: Sequence[str] = ()
    nothing_read: bool = False
    """Whether the head read no file of any corpus, so that nothing is shown."""
    hidden: int = 0
    """How many changes --kind left without a commit. They still count."""

    @property
    def corpora(self) -> list[CorpusDiff]:
        blamed = [corpus for each in self.culprits for corpus in each.difference.corpora]
        return [*blamed, *self.undecided]

    @property
    def failure_code(self) -> int:
        if self.interrupted:
            return INTERRUPTED
        if self.nothing_read:
            return UNFINISHED
        return comparison_exit_code(self.corpora, self.failures, exit_zero=True)

    @property
    def exit_code(self) -> int:
        code = comparison_exit_code(self.corpora, self.failures)
        return max(self.failure_code, code, int(self.hidden > 0))
