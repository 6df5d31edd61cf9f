"""The risk scores as one self-contained page, with a treemap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import squarify  # type: ignore[import-untyped]

from corpora.model.risk import FileRisk, RiskResult, Signal
from corpora.model.text import counted, some
from corpora.reports.html import render_page
from corpora.reports.risk import EVIDENCE, SHOWN_MEASURES, headline

ASPECT = 1.6
"""The width of the map for a height of 1. At another shape the shares still hold."""
# A high score is bad, so the page names each score for what it warns of.
_TITLES = {"safety": "Unsafe code", "verification": "Untested code"}
_BAND_WORDS = {
    "ironclad": "least risk",
    "low": "low risk",
    "moderate": "moderate risk",
    "high": "high risk",
    "very-high": "very high risk",
}
_RISKS: dict[Signal, str] = {"danger": "Dangers", "bypass": "Bypassed checks"}
_DEFENCES: dict[Signal, str] = {"guard": "guard", "test": "test signal", "doc": "doc comment"}


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Treemap(NamedTuple):
    """Boxes are in percent of the map."""

    tiles: list[tuple[FileRisk, Box]]
    folders: list[Box]


def treemap(files: Sequence[FileRisk]) -> Treemap:
    found = Treemap([], [])
    pending = [(files, 0, Box(0, 0, ASPECT, 1))] if files else []
    while pending:
        members, depth, box = pending.pop()
        by_name = defaultdict(list)
        for file in members:
            by_name[file.path.split("/")[depth]].append(file)
        groups = sorted(by_name.values(), key=_lines, reverse=True)
        for group, part in zip(groups, _split(box, list(map(_lines, groups))), strict=True):
            if len(group) == 1:
                found.tiles.append((group[0], _in_percent(part)))
                continue
            pending.append((group, depth + 1, part))
            if len(groups) > 1:
                found.folders.append(_in_percent(part))
    return found


def _lines(files: Sequence[FileRisk]) -> int:
    return sum(file.loc for file in files)


def _in_percent(box: Box) -> Box:
    return Box(box.left * 100 / ASPECT, box.top * 100, box.width * 100 / ASPECT, box.height * 100)


def _split(box: Box, sizes: list[int]) -> list[Box]:
    """Divide a box in proportion to `sizes`, which must be in descending order."""
    areas = squarify.normalize_sizes(sizes, box.width, box.height)
    return [Box(r["x"], r["y"], r["dx"], r["dy"]) for r in squarify.squarify(areas, *box)]


def reasons(file: FileRisk) -> Iterator[str]:
    """What raises and lowers a file's scores, in a few sentences."""
    for signal, heading in _RISKS.items():
        lines = defaultdict(list)
        for hit in file.hits:
            if hit.signal == signal:
                lines[hit.rule].append(str(hit.line))
        commonest = sorted(lines.items(), key=lambda each: -len(each[1]))
        rules = [
            f"{rule} ({'line' if len(own) == 1 else 'lines'} {some(own, 3)})"
            for rule, own in commonest
        ]
        if rules:
            yield f"{heading}: {some(rules, 4)}."
    if mutations := file.count("mutation"):
        yield f"{counted(mutations, 'mutation')} of state."
    defences = [counted(n, noun) for signal, noun in _DEFENCES.items() if (n := file.count(signal))]
    if mutations or any(map(file.count, _RISKS)):
        yield f"In its defence: {', '.join(defences) or 'nothing'}."
    else:
        yield "No danger was found in it."
    if file.sibling_evidence:
        yield f"The test {file.sibling} {EVIDENCE[file.sibling_evidence]}."
    else:
        yield "No test file was found for it."


def page(result: RiskResult) -> str:
    ranked = result.ranked
    return render_page(
        "risk.html.j2",
        name=result.root.name,
        headline=headline(result),
        result=result,
        ranked=ranked,
        ranks={file.path: rank for rank, file in enumerate(ranked, 1)},
        map=treemap(ranked),
        measures=SHOWN_MEASURES,
        titles=_TITLES,
        band_words=_BAND_WORDS,
        reasons=reasons,
    )
