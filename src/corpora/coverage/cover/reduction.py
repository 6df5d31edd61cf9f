"""Shrink a set cover problem without changing its best answer, ties included."""

from collections.abc import Sequence

from corpora.coverage.cover.problem import CoverProblem, Offer, bits, met_by, suppliers


def undominated(offers: Sequence[Offer], needs: int) -> list[Offer]:
    """Drop each offer that a cheaper or earlier one can replace. Sort the rest by cost."""
    cheapest: dict[int, Offer] = {}
    for offer in sorted(offers):
        cheapest.setdefault(offer.meets & needs, offer)
    cheapest.pop(0, None)
    kept: list[Offer] = []
    offered_by = dict.fromkeys(bits(needs), 0)
    for meets, offer in cheapest.items():
        rivals = -1
        for need in bits(meets):
            if not (rivals := rivals & offered_by[need]):
                break
        if not rivals:
            for need in bits(meets):
                offered_by[need] |= 1 << len(kept)
            kept.append(offer._replace(meets=meets))
    return kept


def _unimplied(offered_by: dict[int, int]) -> int:
    """Drop each need that is met whenever a rarer one is, and return a mask of the rest."""
    kept: dict[int, int] = {}
    for need, offers in sorted(offered_by.items(), key=lambda each: each[1].bit_count()):
        if all(rarer & offers != rarer for rarer in kept.values()):
            kept[need] = offers
    return sum(1 << need for need in kept)


def reduced(offers: Sequence[Offer], required: int) -> tuple[list[Offer], CoverProblem]:
    """Return the offers that the best cover must contain, and the remaining problem."""
    forced: list[Offer] = []
    while True:
        offers = undominated(offers, required)
        offered_by = suppliers(offers, required)
        alone = {each for each in offered_by.values() if each.bit_count() == 1}
        newly = [offers[each.bit_length() - 1] for each in alone]
        forced += newly
        remaining = required & ~met_by(newly) if newly else _unimplied(offered_by)
        if remaining == required:
            return forced, CoverProblem(offers, required)
        required = remaining


def greedy(offers: Sequence[Offer], needs: int, most: int | None = None) -> list[Offer]:
    """Build a cover by repeatedly taking the offer that meets the most remaining needs."""
    chosen: list[Offer] = []
    while needs and len(chosen) != most:
        chosen.append(max(offers, key=lambda offer: (offer.meets & needs).bit_count()))
        needs &= ~chosen[-1].meets
    return chosen
