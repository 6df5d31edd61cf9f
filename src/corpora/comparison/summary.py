"""From compared corpora to one result, which does not depend on the order they ended in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from corpora.comparison.findings import exact, is_count
from corpora.model.differences import CorpusDiff, DiffResult, Shift, Sides
from corpora.model.languages import OTHER, language_of
from corpora.model.pins import Failure


def summarise(
    sides: Sides,
    corpora: Iterable[CorpusDiff],
    failures: Iterable[Failure],
    shard: Mapping[str, Any] | None = None,
) -> DiffResult:
    compared, failed = sorted(corpora, key=_by_name), sorted(failures, key=_by_name)
    return DiffResult(sides, compared, failed, list(_shifts(compared)), shard)


def _by_name(each: CorpusDiff | Failure) -> str:
    return each.pin.repo.lower()


def _shifts(corpora: Sequence[CorpusDiff]) -> Iterator[Shift]:
    moves: dict[tuple[str, str], list[Decimal]] = {}
    for old, new in (change for corpus in corpora for change in corpus.changes):
        if not (old and new) or old.value is None or new.value is None:
            continue
        if move := exact(new.value) - exact(old.value):
            language = (new.message if is_count(new) else language_of(new.path)) or OTHER
            moves.setdefault((new.kind, language), []).append(move)
    for (kind, language), own in sorted(moves.items()):
        up = sum(move > 0 for move in own)
        largest = max(max(own), min(own), key=abs)
        yield Shift(
            kind, language, up, len(own) - up, _number(sum(own, Decimal())), _number(largest)
        )


def _number(value: Decimal) -> float:
    return int(value) if value == int(value) else float(value)
