"""What one side gave on one corpus, whether it has just run or was stored as a baseline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from corpora.model.findings import without_detail
from corpora.model.measurements import Crash, Finding, Measurement, Snapshot

T = TypeVar("T")


class RunRecord(NamedTuple):
    """What is known of one run beside its findings. None stands for unknown."""

    read: Sequence[str] | None = None
    """The files that the tool is for and that it read, sorted."""
    exit_code: int | None = None
    stderr: Sequence[str] | None = None
    file_exit_codes: Mapping[str, int] | None = None
    opened: frozenset[str] = frozenset()
    """Every file that it read, whether or not the tool is for it. A baseline leaves this out."""


@dataclass(frozen=True)
class SideResult:
    """One run of a side, or several of them taken together."""

    findings: Sequence[Finding] = ()
    """Those that every run gave, sorted."""
    flaky: Sequence[Sequence[Finding]] = ()
    """If there were several runs, the other findings of each."""
    records: Sequence[RunRecord] = (RunRecord(),)
    crashes: Sequence[Crash] = ()
    """The single files on which any run ended badly."""
    failure: Crash | None = None
    """Why a whole run does not count. Nothing else is known then."""
    outputs: Mapping[str, Snapshot] | None = None
    measurements: Sequence[Measurement] = ()
    """The counts, warnings and cost of each run. A baseline has none."""

    def without_detail(self) -> "SideResult":
        flaky = [without_detail(run) for run in self.flaky]
        return replace(self, findings=without_detail(self.findings), flaky=flaky)

    def narrowed(self, keeps: Callable[[str], bool]) -> "SideResult":
        """What it says of some paths only. "" stands for the corpus as a whole."""
        records = []
        for record in self.records:
            read = None if record.read is None else list(filter(keeps, record.read))
            codes = record.file_exit_codes and _only(keeps, record.file_exit_codes)
            opened = frozenset(filter(keeps, record.opened))
            records.append(record._replace(read=read, file_exit_codes=codes, opened=opened))
        return replace(
            self,
            findings=[each for each in self.findings if keeps(each.path)],
            flaky=[[each for each in run if keeps(each.path)] for run in self.flaky],
            records=records,
            crashes=[each for each in self.crashes if keeps(each.files[0])],
            outputs=self.outputs and _only(keeps, self.outputs),
        )


def _only(keeps: Callable[[str], bool], by_path: Mapping[str, T]) -> dict[str, T]:
    return {path: value for path, value in by_path.items() if keeps(path)}
