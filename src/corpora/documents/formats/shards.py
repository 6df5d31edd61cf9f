"""The stamp on a shard's result, and the check that a set of shards is one whole run."""

from collections import Counter
from collections.abc import Sequence

from pydantic import Field

from corpora.documents.base import JsonModel
from corpora.documents.formats.observations import Observations
from corpora.documents.pins import Key
from corpora.errors import UsageError
from corpora.model.text import some


class Stamp(JsonModel):
    """Which part of which run a result is."""

    index: int = Field(ge=1, description="This shard's number, from 1.")
    count: int = Field(ge=1, le=100_000, description="How many shards the run has.")
    plan: str = Field(description="A digest of the pins, their partition and the measurers.")
    pins: list[Key] = Field(description="The corpora that fell to this shard.")


class ShardFailure(JsonModel):
    code: str
    message: str
    exit_code: int = Field(ge=1, le=3)


class ObservationShard(Observations):
    """What `measure --shard I/N --out FILE` writes, for `merge`."""

    shard: Stamp
    failures: dict[Key, ShardFailure] = Field({}, description="Corpora that gave no result.")


def require_whole(stamps: Sequence[tuple[str, Stamp]]) -> None:
    """Refuse files (name, stamp) that are not each shard of one run exactly once."""
    first_file, first = stamps[0]
    for file, stamp in stamps:
        if (stamp.count, stamp.plan) != (first.count, first.plan) or stamp.index > stamp.count:
            raise UsageError(
                f"mismatched shards: {file} ({stamp.index}/{stamp.count}) is not of the same run "
                f"as {first_file} ({first.index}/{first.count}). Run every shard from one commit, "
                "with the same arguments, release of corpora and build of the tool."
            )
    seen = Counter(stamp.index for _, stamp in stamps)
    problems = [
        f"shard {index}/{first.count} is repeated, in "
        f"{some([file for file, stamp in stamps if stamp.index == index])}. Give it once."
        for index, times in sorted(seen.items())
        if times > 1
    ]
    if missing := [f"{i}/{first.count}" for i in range(1, first.count + 1) if i not in seen]:
        problems.append(f"shard {some(missing)} is missing. Give the file of every shard.")
    if problems:
        raise UsageError("\n".join(problems))
