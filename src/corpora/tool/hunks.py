"""Where two lists of lines differ, in near-linear time.

Lines that occur once on each side anchor the comparison, as in git's patience diff. difflib alone
is cubic at worst, so it gets only the short stretches between anchors.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from operator import itemgetter, ne

_MOST_PAIRS = 10_000
_MOST_EDITS = 1000


def hunks(
    old: Sequence[bytes], new: Sequence[bytes], *, coarse: bool = False
) -> Iterator[tuple[range, range]]:
    """Each stretch of `old` that differs, with the stretch of `new` that replaces it, in order.

    With `coarse`, a long stretch that has no anchor is not divided.
    """
    at_old = at_new = 0
    for next_old, next_new in (*_anchors(old, new), (len(old), len(new))):
        yield from _between(old, new, range(at_old, next_old), range(at_new, next_new), coarse)
        at_old, at_new = next_old + 1, next_new + 1


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """The longest run of unique lines that are in the same order on both sides."""
    in_old, in_new = Counter(old), Counter(new)
    unique = {line: at for at, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    pairs = [(at, unique[line]) for at, line in enumerate(old) if line in unique]
    tails: list[int] = []
    lengths = []
    for _, at_new in pairs:
        length = bisect_left(tails, at_new)
        tails[length : length + 1] = [at_new]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def _between(
    old: Sequence[bytes], new: Sequence[bytes], gone: range, added: range, coarse: bool
) -> Iterator[tuple[range, range]]:
    while gone and added and old[gone[0]] == new[added[0]]:
        gone, added = gone[1:], added[1:]
    while gone and added and old[gone[-1]] == new[added[-1]]:
        gone, added = gone[:-1], added[:-1]
    if 1 < len(gone) * len(added) <= _MOST_PAIRS:
        sides = old[gone.start : gone.stop], new[added.start : added.stop]
        for verb, a, b, c, d in SequenceMatcher(None, *sides, autojunk=False).get_opcodes():
            if verb != "equal":
                yield gone[a:b], added[c:d]
    elif gone and added and not coarse and (edits := _fewest_edits(old, new, gone, added)):
        yield from edits
    elif gone or added:
        yield gone, added


def _fewest_edits(
    old: Sequence[bytes], new: Sequence[bytes], gone: range, added: range
) -> list[tuple[range, range]] | None:
    """The hunks of a long stretch that has no anchor. None if most of it was rewritten.

    This is Ukkonen's search for the fewest replaced, removed and inserted lines. For each number
    of edits, it finds how far into `old` each diagonal (position in `new` less that) reaches.
    """
    a, b = old[gone.start : gone.stop], new[added.start : added.stop]
    goal, longer = len(b) - len(a), max(len(a), len(b))
    most = min(_MOST_EDITS, 2 * longer // 3)
    rounds: list[dict[int, int]] = [{0: 0}]
    hopeful = longer - (Counter(a) & Counter(b)).total() <= most
    while hopeful and len(rounds) <= most and rounds[-1].get(goal) != len(a):
        last, reach = rounds[-1], {}
        for diagonal in range(max(-len(rounds), -len(a)), min(len(rounds), len(b)) + 1):
            at = min(_best_step(last, diagonal)[0], len(a), len(b) - diagonal)
            while at < len(a) and at + diagonal < len(b) and a[at] == b[at + diagonal]:
                at += 1
            reach[diagonal] = at
        rounds.append(reach)
    if rounds[-1].get(goal) == len(a):
        edits = _trace(rounds, goal)
    elif not goal and 3 * sum(map(ne, a, b)) <= 2 * longer:  # Very many edits, each in its place.
        edits = [(at, at + 1, at, at + 1) for at in range(len(a)) if a[at] != b[at]]
    else:
        return None
    joined: list[tuple[int, int, int, int]] = []
    for i, j, k, m in edits:
        if joined and (joined[-1][1], joined[-1][3]) == (i, k):
            i, _, k, _ = joined.pop()
        joined.append((i, j, k, m))
    return [(gone[i:j], added[k:m]) for i, j, k, m in joined]


def _best_step(last: dict[int, int], diagonal: int) -> tuple[int, int]:
    """Where one more edit leads on a diagonal, and from which one. Replacing wins a tie."""
    steps = ((diagonal, 1), (diagonal + 1, 1), (diagonal - 1, 0))
    return max(((last.get(k, -2) + ahead, k) for k, ahead in steps), key=itemgetter(0))


def _trace(rounds: Sequence[dict[int, int]], diagonal: int) -> list[tuple[int, int, int, int]]:
    """The start and end of each edit, in the old lines and then in the new."""
    edits = []
    for last in reversed(rounds[:-1]):
        end, origin = _best_step(last, diagonal)
        edits.append((last[origin], end, last[origin] + origin, end + diagonal))
        diagonal = origin
    return edits[::-1]
