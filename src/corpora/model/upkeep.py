"""The results of `update` and `remove`."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from corpora.model.coverage import CheckResult, Diagnostic
from corpora.model.grid import LedgerState
from corpora.model.observing import MeasureResult
from corpora.model.pins import Failure, Pin, exit_code
from corpora.model.reporting import ReportResult


class Loss(NamedTuple):
    """Something that the workspace guarded and would no longer guard. It needs a reason."""

    code: Literal["baseline", "cell", "floor", "threshold", "rejection", "reads", "defects"]
    name: str
    message: str
    file: str = ""


class BaselineState(NamedTuple):
    """How one stored baseline compares with what its measurer finds now."""

    measurer: str
    repo: str
    file: str
    state: Literal["current", "new", "changed", "orphaned"]
    detail: str = ""
    """What changed, as the end of a sentence about the baseline."""
    has_diff: bool = False
    """Whether `diff` can show the changes."""


class UpdateResult(NamedTuple):
    """What `update` found. If a corpus failed, only `measured` is known."""

    measured: MeasureResult
    checked: bool
    merged: tuple[str, ...] = ()
    """The files whose merge conflicts were resolved."""
    baselines: tuple[BaselineState, ...] = ()
    check: CheckResult | None = None
    """The guard's verdict on the updated files. None if there is no selection."""
    ledger: LedgerState | None = None
    """How the stored ledger compared with the updated one."""
    reports: tuple[ReportResult, ...] = ()
    losses: tuple[Loss, ...] = ()
    newly_locked: tuple[str, ...] = ()
    unlocked: tuple[str, ...] = ()
    failures: tuple[Failure, ...] = ()
    saved: bool = False
    """Whether the files on the disk were brought up to date."""
    written: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    next: tuple[str, ...] = ()
    """The commands that lead to a passing `update --check`, where commands alone can."""

    @property
    def is_stale(self) -> bool:
        """Whether the stored files were out of date."""
        return (
            bool(self.merged or self.losses)
            or self.measured.changed
            or self.ledger == "stale"
            or any(each.state != "current" for each in self.baselines)
            or any(each.state != "current" for each in self.reports)
        )

    @property
    def guards_nothing(self) -> bool:
        return self.check is None and not self.baselines

    @property
    def exit_code(self) -> int:
        objection = (self.is_stale or self.guards_nothing) if self.checked else not self.saved
        guard_fails = self.check is not None and not self.check.ok
        return exit_code(self.failures, objection=objection or guard_fails)

    @property
    def ok(self) -> bool:
        return self.exit_code == 0


class RemoveResult(NamedTuple):
    """The pins that `remove` took out, and the coverage that went with them."""

    removed: tuple[Pin, ...]
    written: tuple[str, ...]
    deleted: tuple[str, ...]
    notes: Mapping[str, str]
    """What people had written about them, by where it stood."""
    cells: Mapping[str, tuple[int, int]]
    """The old and new count of each cell of the grid whose count fell."""
    failures: tuple[Diagnostic, ...]
    """What the guard now objects to, and did not before."""
    next: tuple[str, ...]

    @property
    def exit_code(self) -> int:
        return 0
