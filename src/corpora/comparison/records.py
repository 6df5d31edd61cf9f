"""What two sides read, how they ended and what they printed on stderr, and how that differs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from corpora.comparison.findings import portable
from corpora.model.differences import CorpusDiff, RunRecord
from corpora.model.measurements import Measurement


class Records(NamedTuple):
    """The record of each run of one side."""

    runs: Sequence[RunRecord]
    opened: frozenset[str] = frozenset()
    """Every file that any of them read, whether or not the tool is for it."""

    @classmethod
    def of(cls, measurements: Sequence[Measurement]) -> "Records":
        opened = (path for each in measurements if each.reads for path in each.reads.opened or ())
        return cls([*map(_record, measurements)], frozenset(map(portable, opened)))

    @property
    def read(self) -> set[str] | None:
        """The files that every run read, or None if that is unknown."""
        if any(run.read is None for run in self.runs):
            return None
        return set.intersection(*(set(run.read or ()) for run in self.runs))

    @property
    def exit_codes(self) -> list[int | None]:
        return [run.exit_code for run in self.runs]

    def stderr_beyond(self, other: "Records") -> list[str]:
        """The lines that every run printed, and no run of the other side."""
        if any(run.stderr is None for run in (*self.runs, *other.runs)):
            return []
        always = set.intersection(*(set(run.stderr or ()) for run in self.runs))
        always.difference_update(*(run.stderr or () for run in other.runs))
        return [line for line in self.runs[0].stderr or () if line in always]


def _record(measurement: Measurement) -> RunRecord:
    if measurement.exit_code is None:
        return RunRecord()
    # Of a tool that read only other files than we expected, it is unknown which it is for.
    reads = measurement.reads
    read = reads.read if reads and (reads.expected or reads.idle) else None
    paths = None if read is None else sorted(map(portable, read))
    return RunRecord(paths, measurement.exit_code, list(measurement.stderr))


def with_records(corpus: CorpusDiff, old: Records, new: Records) -> CorpusDiff:
    """Add how the runs differ. What either side does not know is no difference."""
    was, now = old.read, new.read
    # As with findings, a code that some run of each side gave is no difference.
    shared = [code for code in old.exit_codes if code in new.exit_codes]
    return replace(
        corpus,
        read={"old": None if was is None else len(was), "new": None if now is None else len(now)},
        unread=() if was is None or now is None else sorted(was - new.opened),
        exit_codes={"old": (shared or old.exit_codes)[0], "new": (shared or new.exit_codes)[0]},
        stderr={"old": old.stderr_beyond(new), "new": new.stderr_beyond(old)},
    )
