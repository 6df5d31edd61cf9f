"""Pairing two sorted lists of findings, in one pass. Each finding has at most one partner.

Both sides saw the same pinned bytes, so a finding never moves: partners share a place and a kind.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import Change
from corpora.model.measurements import Finding
from corpora.model.results import exact, is_count

_Findings = Sequence[Finding]


class Matched(NamedTuple):
    changes: list[Change]
    tolerated: int


def match(old: _Findings, new: _Findings, tolerance: Tolerance) -> Matched:
    """What turns `old` into `new`. Both are `in_order`."""
    changes, tolerated = [], 0
    for gone, came in _disputed_places(old, new):
        if len(gone) == len(came) == 1 and gone[0].value is None and gone[0].cell == came[0].cell:
            changes.append(Change(gone[0], came[0]))  # The usual case, made quick.
            continue
        for change in (each for cell in _by_cell(gone, came) for each in _pairs(*cell, tolerance)):
            if change.old and change.new and _tolerable(change.old, change.new, tolerance):
                tolerated += 1
            else:
                changes.append(change)
    return Matched(changes, tolerated)


def without(findings: _Findings, dropped: _Findings) -> list[Finding]:
    """The findings, less one occurrence for each in `dropped`."""
    return list((Counter(findings) - Counter(dropped)).elements())


def _disputed_places(old: _Findings, new: _Findings) -> Iterator[tuple[_Findings, _Findings]]:
    at_old = at_new = 0
    all_old, all_new = len(old), len(new)
    while at_old < all_old or at_new < all_new:
        if at_old == all_old:
            place = new[at_new][:4]
        elif at_new == all_new:
            place = old[at_old][:4]
        elif old[at_old] == new[at_new]:
            at_old, at_new = at_old + 1, at_new + 1
            continue
        else:
            place = min(old[at_old][:4], new[at_new][:4])
        from_old, from_new = at_old, at_new
        while at_old < all_old and old[at_old][:4] == place:
            at_old += 1
        while at_new < all_new and new[at_new][:4] == place:
            at_new += 1
        yield old[from_old:at_old], new[from_new:at_new]


def _by_cell(gone: _Findings, came: _Findings) -> Iterator[tuple[_Findings, _Findings]]:
    """The same line in two cells of a notebook is two places."""
    for cell in sorted({each.cell for each in (*gone, *came)}):
        yield [f for f in gone if f.cell == cell], [f for f in came if f.cell == cell]


def _pairs(gone: _Findings, came: _Findings, tolerance: Tolerance) -> Iterator[Change]:
    """Equal findings cancel. Of the rest, those with one message pair first, then any two."""
    if gone and came:
        gone, came = without(gone, came), without(came, gone)
        messages: dict[str, tuple[list[Finding], list[Finding]]] = {}
        for side, findings in enumerate((gone, came)):
            for finding in findings:
                messages.setdefault(finding.message, ([], []))[side].append(finding)
        gone, came = [], []
        for olds, news in messages.values():
            near, olds, news = _near_pairs(olds, news, tolerance)
            yield from near
            yield from map(Change, olds, news)
            gone += olds[len(news) :]
            came += news[len(olds) :]
    for old, new in zip_longest(gone, came):
        # The count of one language does not turn into that of another.
        if old and new and is_count(old) and is_count(new) and old.message != new.message:
            yield from (Change(old, None), Change(None, new))
        else:
            yield Change(old, new)


def _near_pairs(
    olds: list[Finding], news: list[Finding], tolerance: Tolerance
) -> tuple[list[Change], list[Finding], list[Finding]]:
    """As many pairs within the tolerance as there can be, and what is left of each side."""
    near, far_old, far_new = [], [], []
    at_old = at_new = 0
    while at_old < len(olds) and at_new < len(news):
        old, new = olds[at_old], news[at_new]
        if _tolerable(old, new, tolerance):
            near.append(Change(old, new))
            at_old, at_new = at_old + 1, at_new + 1
        elif old.value is None or (new.value is not None and old.value < new.value):
            far_old.append(old)
            at_old += 1
        else:
            far_new.append(new)
            at_new += 1
    return near, far_old + olds[at_old:], far_new + news[at_new:]


def _tolerable(old: Finding, new: Finding, tolerance: Tolerance) -> bool:
    if old.value is None or new.value is None or old.message != new.message:
        return False
    if old.detail != new.detail or old.fix != new.fix:
        return False
    before = exact(old.value)
    shift = abs(exact(new.value) - before)
    return shift <= exact(tolerance.absolute) or shift <= exact(tolerance.relative) * abs(before)
