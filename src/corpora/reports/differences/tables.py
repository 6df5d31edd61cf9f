"""The headers and rows of a comparison's tables, for every format."""

from statistics import median

from corpora.model.differences import (
    CorpusDiff,
    DiffResult,
    Shift,
)
from corpora.model.text import counted, some
from corpora.reports.differences.quoting import number

KIND_HEADERS = ("Kind", "Added", "Removed", "Changed")
SHIFT_HEADERS = ("Values of", "Language", "Up", "Down", "Net", "Largest")


def unchanged_line(result: DiffResult) -> str:
    """One line for all the corpora that the table leaves out."""
    rest = [each for each in result.corpora if not (each.differs or each.seconds)]
    if not rest:
        return ""
    findings = counted(sum(each.new_findings for each in rest), "finding")
    names = some([each.pin.repo for each in rest])
    return f"No change in {counted(len(rest), 'corpus', 'corpora')} ({findings}): {names}."


def corpus_table(result: DiffResult) -> tuple[list[str], list[list[str | int]]]:
    """The headers and rows of the corpora that differ or were timed. Timings start at column 7."""
    corpora = [each for each in result.corpora if each.differs or each.seconds]
    timings = [
        (f"{side.title()} {unit}", [figure(each, side) for each in corpora])
        for unit, figure in (("(s)", _wall), ("CPU (s)", _cpu), ("MiB", _memory))
        for side in ("old", "new")
    ]
    timings = [(header, cells) for header, cells in timings if any(cells)]
    headers = ["Corpus", "Before", "After", "Added", "Removed", "Changed"]
    rows: list[list[str | int]] = [
        [
            *(each.pin.repo, each.old_findings, each.new_findings, *each.totals),
            *(cells[index] for _, cells in timings),
        ]
        for index, each in enumerate(corpora)
    ]
    return headers + [header for header, _ in timings], rows


def _wall(corpus: CorpusDiff, side: str) -> str:
    return f"{corpus.seconds[side]:.2f}" if corpus.seconds and side in corpus.seconds else ""


def _cpu(corpus: CorpusDiff, side: str) -> str:
    return f"{median(rounds):.2f}" if (rounds := corpus.cpu_seconds.get(side)) else ""


def _memory(corpus: CorpusDiff, side: str) -> str:
    return f"{peak / 2**20:.0f}" if (peak := corpus.peak_bytes.get(side)) else ""


def shift_figures(shift: Shift) -> tuple[int, int, str, str]:
    return shift.up, shift.down, number(shift.net, "+"), number(shift.largest, "+")
