"""The result of `hunt`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corpora.model.cases import INTERRUPTED, ReducedCase
from corpora.model.differences import UNFINISHED
from corpora.model.pins import Failure, exit_code


class GuiltyEdit(NamedTuple):
    """The part of a rewrite that is enough to break it."""

    path: str
    line: int
    rule: str
    """Empty if the tool does not say which rule made the edit."""
    before: str
    after: str


class Bug(NamedTuple):
    id: str
    check: str
    """One of crash, hang, internal-error, flaky, unparsable, unsettled, verify and relation."""
    signature: str
    summary: str
    inputs: int
    """How many inputs showed it."""
    case: ReducedCase
    edit: GuiltyEdit | None = None
    known: str | None = None
    """The reason that was given to `judge`, if the bug is recorded as known."""


class HuntResult(NamedTuple):
    measurer: str
    seed: int
    seconds: float
    bugs: Sequence[Bug]
    real_files: int
    mutants: int
    """With `real_files`, how many inputs the tool read."""
    checks: Mapping[str, int]
    """By check, how many inputs it was tried on. Each relation has its own name here."""
    unconfirmed: Sequence[str] = ()
    """What was seen, but in no fresh run. It may be a bug, so the hunt does not pass."""
    notes: Sequence[str] = ()
    """What could not be tried, and why."""
    failures: Sequence[Failure] = ()
    interrupted: bool = False

    @property
    def exit_code(self) -> int:
        if self.interrupted:
            return INTERRUPTED
        code = exit_code(self.failures, objection=any(bug.known is None for bug in self.bugs))
        return code or (UNFINISHED if self.unconfirmed else 0)
