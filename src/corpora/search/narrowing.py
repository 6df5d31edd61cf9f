"""The one way to narrow a list: finding the few needed items among many, in few runs.

This is group testing with prior chances. Items are removed in groups that are as likely as not to
hold a needed one. A group that does is halved until that item is found.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from itertools import accumulate
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)

_EVEN_ODDS = 0.75
"""The sum of chances at which a group holds a needed item about half of the time."""


def narrow(
    items: Sequence[Item], shows: Callable[[list[Item]], bool], likely: Collection[Item] = ()
) -> list[Item]:
    """The few items that `shows` needs to be true, in their order. It is true of them all."""

    def chances(needed: Sequence[Item]) -> dict[Item, float]:
        chance = shared(items, 0.1 if needed or likely else 0.74, most=0.74)
        return chance | dict.fromkeys(likely, 0.9)

    def try_without(left_out: list[Item]) -> bool:
        gone = set(left_out)
        return shows([item for item in items if item not in gone])

    needed = set(remove_unneeded(items, chances, try_without))
    return [item for item in items if item in needed]


def remove_unneeded(
    items: Sequence[Item],
    chances: Callable[[Sequence[Item]], Mapping[Item, float]],
    try_without: Callable[[list[Item]], bool],
) -> list[Item]:
    """Remove what can go, and return the rest.

    `chances` estimates, from the items found needed so far, how likely each item is to be needed.
    `try_without` is given all the items to leave out, with those that are already gone.
    """
    undecided = list(items)
    gone: list[Item] = []
    needed: list[Item] = []
    chance = chances(needed)
    expected = 0.0
    while undecided:
        undecided.sort(key=chance.__getitem__)
        # Finding more needed items than expected makes the groups smaller.
        surprise = max(1.0, len(needed) / (1 + expected))
        group = _leading(undecided, chance, _EVEN_ODDS / surprise)
        known = len(gone)
        if try_without(gone + group):
            gone += group
            decided = group
        else:
            while len(group) > 1:
                half = _leading(group[:-1], chance, sum(chance[item] for item in group) / 2)
                if try_without(gone + half):
                    gone += half
                    group = group[len(half) :]
                else:
                    group = half
            needed += group
            decided = gone[known:] + group
        expected += sum(chance[item] for item in decided)
        undecided = undecided[len(decided) :]
        if undecided and len(decided) > len(gone) - known:
            chance = chances(needed)
    return needed


def _leading(items: list[Item], chance: Mapping[Item, float], most: float) -> list[Item]:
    """The first items whose chances add up to no more than `most`, and at least one."""
    totals = accumulate(chance[item] for item in items)
    return items[: max(1, sum(total <= most * 1.001 for total in totals))]


def shared(items: Sequence[Item], total: float, most: float = 0.5) -> dict[Item, float]:
    """Equal chances that add up to `total`, though none is above `most`."""
    return dict.fromkeys(items, min(most, total / max(1, len(items))))
