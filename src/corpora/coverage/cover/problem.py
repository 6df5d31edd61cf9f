"""A set cover problem, and the ranking of its answers.

Needs are the bits of an integer. Offers are numbered in name order, so of two equally large sets
the one with the smaller sorted numbers is the lexicographically first.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Offer(NamedTuple):
    """One candidate, with the needs that it meets as a bit mask. Sorts cheapest first."""

    files: int
    number: int
    meets: int


class CoverProblem(NamedTuple):
    """Meet all that is `required`, and as much of what is `wanted` as `most` offers can."""

    offers: Sequence[Offer]
    required: int
    wanted: int = 0
    most: int | None = None

    def allows(self, chosen: Sequence[Offer]) -> bool:
        small = self.most is None or len(chosen) <= self.most
        return small and not self.required & ~met_by(chosen)

    def rank(self, chosen: Sequence[Offer]) -> tuple[int, int, int, list[int]]:
        """Lower is better: most needs met, then fewest members, fewest files, first names."""
        missed = (self.wanted & ~met_by(chosen)).bit_count()
        files = sum(each.files for each in chosen)
        return missed, len(chosen), files, sorted(each.number for each in chosen)


class CoverAnswer(NamedTuple):
    """An allowed set, and whether it is proven to be the best."""

    chosen: Sequence[Offer]
    proven: bool


def bits(mask: int) -> Iterator[int]:
    """Yield the positions of the set bits, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def met_by(offers: Iterable[Offer]) -> int:
    met = 0
    for offer in offers:
        met |= offer.meets
    return met


def suppliers(offers: Sequence[Offer], needs: int) -> dict[int, int]:
    """Map each need to a bit mask of the positions in `offers` that meet it."""
    width = needs.bit_length()
    rows = "".join([f"{offer.meets & needs:0{width}b}" for offer in reversed(offers)])
    return {need: int(rows[width - 1 - need :: width] or "0", 2) for need in bits(needs)}
