"""What one side gave on one corpus, and the one form in which findings are compared and stored."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple, TypeVar

from corpora.model import limits
from corpora.model.measurements import Crash, Finding, Measurement, Snapshot


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted by place, kind, message and value, with no value before any."""
    found = list(findings)
    try:
        found.sort()
    except TypeError:  # Rare, and a key would double the cost of every other sort.
        found.sort(key=lambda each: (*each[:5], each.value is not None, *each[5:]))
    return found


def portable(path: str) -> str:
    """A file's name as a UTF-8 locale spells it."""
    return path.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")


def plain(value: float) -> float:
    """3.0 and 3 are one value, so they have one spelling."""
    return int(value) if abs(value) <= limits.COUNT and value == int(value) else value


def _normal(finding: Finding) -> Finding:
    path, value = finding.path, finding.value
    if value is None and path.isascii():
        return finding
    return finding._replace(path=portable(path), value=None if value is None else plain(value))


def normalised(findings: Iterable[Finding]) -> list[Finding]:
    return in_order(map(_normal, findings))


def without_detail(findings: Iterable[Finding]) -> list[Finding]:
    """Sorted findings as a source that holds no detail would give them. They stay sorted."""
    return [Finding(*each[:6]) if any(each[6:]) else each for each in findings]


def exact(value: float) -> Decimal:
    """A value as it was written, so that 1.1 is 0.1 above 1.0 and not a hair more."""
    return Decimal(repr(value))


def is_count(finding: Finding) -> bool:
    """Whether it is a figure for a whole corpus. Its message then names a language."""
    return not finding.path and finding.value is not None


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
    set_aside: int = 0
    """How many more findings there were, which the other side of the comparison gave too."""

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
