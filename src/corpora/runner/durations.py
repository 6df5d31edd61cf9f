"""How long the tools took on each corpus on this machine, so that the longest can start first."""

import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from corpora.cache.layout import workspace_file
from corpora.errors import CorporaError
from corpora.runner.jobs import Job, Work, Worker
from corpora.system.files import write_atomically

R = TypeVar("R")


class _TimedSlot:
    """Adds up how long a slot is held, which leaves out the time spent waiting for it."""

    def __init__(self, slot: AbstractContextManager[Any]) -> None:
        self._slot = slot
        self.moments: list[float] = []
        """When it was given back, and negated, when it was taken. Several threads append."""

    def __enter__(self) -> None:
        self._slot.__enter__()
        self.moments.append(-time.monotonic())

    def __exit__(self, *error: Any) -> None:
        self.moments.append(time.monotonic())
        self._slot.__exit__(*error)


class Durations:
    """Those of one workspace, kept in the cache. They decide the order of jobs and nothing else."""

    def __init__(self, cache: Path, manifest: Path) -> None:
        self._file = workspace_file(cache, manifest, ".durations")
        self._earlier: Mapping[str, float] = {}
        self._now: dict[str, float] = {}
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            self._earlier = msgspec.json.decode(self._file.read_bytes(), type=dict[str, float])

    def of(self, job: Job) -> float | None:
        return self._earlier.get(_name(job))

    def timed(self, work: Work[R], worker: Worker, job: Job) -> R:
        slot = _TimedSlot(worker.measuring)
        result = work(replace(worker, measuring=slot), job)
        if slot.moments:
            self._now[_name(job)] = round(sum(slot.moments), 3)
        return result

    def save(self) -> None:
        if self._now:
            with suppress(CorporaError):
                content = json.dumps({**self._earlier, **self._now}).encode()
                write_atomically(self._file, content, durable=False)


def _name(job: Job) -> str:
    """The commit is left out, since a moved pin takes about as long as it did."""
    return " ".join([job.pin.repo, *(side.definition.name for side in job.sides)])
