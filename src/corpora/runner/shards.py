"""Dividing corpora among shards: the same on every machine, and balanced by known work."""

import heapq
import re
from collections.abc import Mapping

from corpora.documents.formats.observations import Observation
from corpora.errors import UsageError

_FINDINGS_IN_A_FILE = 20
"""About how many findings take as long as one tracked file."""


def parse_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})/([0-9]{1,5})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f'--shard "{text}" is not I/N with I from 1 to N. Write, say, 1/3.')
    return int(match[1]), int(match[2])


def work_of(seen: Observation) -> int:
    """A stand-in for how long a corpus takes that, unlike a time, is equal on every machine."""
    return seen.tracked_files + sum(seen.status.edges_by_kind.values()) // _FINDINGS_IN_A_FILE


def heaviest_first(sizes: Mapping[str, int | None]) -> list[tuple[str, int]]:
    """Names with their weights. One of unknown size weighs what the median known one does."""
    known = sorted(size for size in sizes.values() if size is not None) or [1]
    usual = known[len(known) // 2]
    weights = {name: max(1, usual if size is None else size) for name, size in sizes.items()}
    return sorted(weights.items(), key=lambda item: (-item[1], item[0]))


def partition(sizes: Mapping[str, int | None], count: int) -> list[list[str]]:
    """Each name, heaviest first, goes to the shard that is lightest so far."""
    shards: list[list[str]] = [[] for _ in range(count)]
    loads = [(0, index) for index in range(count)]
    for name, weight in heaviest_first(sizes):
        load, index = loads[0]
        heapq.heapreplace(loads, (load + weight, index))
        shards[index].append(name)
    return shards
