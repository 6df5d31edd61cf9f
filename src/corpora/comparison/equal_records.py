"""Setting aside the records that both sides printed, so that only the others are parsed.

Equal findings cancel each other in `match`, so the changes are the same with or without them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, count

from corpora.model.measurements import Unparsed
from corpora.model.results import SideResult, normalised


def without_equal_records(old: SideResult, new: SideResult) -> dict[str, SideResult]:
    """Both sides with their findings parsed, but for those that both have, which are counted."""
    differing = _differing(_unparsed(old), _unparsed(new))
    return {"old": _parsed(old, differing), "new": _parsed(new, differing)}


def _unparsed(side: SideResult) -> Unparsed | None:
    return side.measurements[0].unparsed if side.measurements else None


def _differing(old: Unparsed | None, new: Unparsed | None) -> set[bytes] | None:
    """The digests that one side has more often. None if digests prove nothing here."""
    if old is None or new is None or old.reader != new.reader:
        return None
    if any(new.paths.get(raw, path) != path for raw, path in old.paths.items()):
        return None
    return {digest for digest, _ in Counter(old.digests).items() ^ Counter(new.digests).items()}


def _parsed(side: SideResult, differing: set[bytes] | None) -> SideResult:
    if (unparsed := _unparsed(side)) is None:
        return side
    numbers: Sequence[int] = range(len(unparsed.digests))
    if differing is not None:
        numbers = list(compress(count(), map(differing.__contains__, unparsed.digests)))
    return replace(
        side,
        findings=normalised(unparsed.parse(numbers)),
        set_aside=len(unparsed.digests) - len(numbers),
        measurements=[replace(side.measurements[0], unparsed=None)],
    )
