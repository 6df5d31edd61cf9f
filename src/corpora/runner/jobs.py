"""A job, the sides that it runs, and the worker that runs it."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from corpora.documents.settings.definitions import Definition
from corpora.errors import CorporaError, describe
from corpora.model.measurements import Spread, in_process
from corpora.model.pins import Failure, Pin

if TYPE_CHECKING:
    from corpora.cache.entries import Verified
    from corpora.runner.builds import Build

R = TypeVar("R")

UNSTATED = ""
"""The licence of a job whose corpus is not in the manifest yet."""


class Side(NamedTuple):
    """One thing to run on a corpus, such as the "old" or the "new" side of a comparison."""

    name: str
    definition: Definition
    build: "Build | None" = None
    installed: Path | None = None
    """The folder of a program that was built elsewhere, which is masked as {build}."""
    replaced: bool = False
    """Whether the user named another program, which need not use the `build`."""
    turn: int = 0
    """Tells repeated runs apart, so that each has a hash seed and a stored result of its own."""


@dataclass(frozen=True, eq=False, repr=False)
class Job:
    """Work on one corpus. It holds no path of this machine, so any worker can take it.

    A job is equal only to itself, so several may share a pin and each has its own result.
    """

    pin: Pin
    license: str
    url: str
    sides: tuple[Side, ...] = ()
    fallbacks: tuple[str, ...] = field(default=(), kw_only=True)
    """Other URLs to try, if `url` does not give the commit."""

    def __repr__(self) -> str:
        # The address may hold a token, and clusters log their jobs.
        return f"Job({self.pin.key})"

    def side(self, name: str) -> Side:
        return next(side for side in self.sides if side.name == name)

    def definition(self, side: str) -> Definition:
        return self.side(side).definition


class JobOptions(NamedTuple):
    """What the user asked of every job in a run."""

    project: Path
    offline: bool = False
    timeout: float | None = None
    no_cache: bool = False
    renewal: str = ""
    """Names the run, if it is to make its builds and environments afresh."""


@dataclass(frozen=True)
class Worker:
    """One machine's cache and cores. Fetches and measurements have separate slots, and overlap."""

    cache: Path
    options: JobOptions
    spread: Spread = in_process
    fetching: AbstractContextManager[Any] = field(default_factory=nullcontext)
    measuring: AbstractContextManager[Any] = field(default_factory=nullcontext)
    cores: int = 1
    memory: dict[object, object] = field(default_factory=dict)
    """What this run has found out about the installed packages."""

    @classmethod
    def local(cls, cache: Path, options: JobOptions, spread: Spread, jobs: int) -> "Worker":
        return cls(
            cache, options, spread, threading.Semaphore(jobs), threading.Semaphore(jobs), jobs
        )

    @contextmanager
    def open(self, job: Job, *, repair: bool = False) -> Iterator["Verified"]:
        """The job's verified tree, fetched if need be, and with the licence that the job states."""
        from corpora.cache.entries import use
        from corpora.licenses import confirm

        offline, timeout = self.options.offline, self.options.timeout
        urls = [job.url, *job.fallbacks]
        entry = use(self.cache, job.pin, *urls, offline=offline, repair=repair, timeout=timeout)
        with ExitStack() as held:
            with self.fetching:
                verified = held.enter_context(entry)
            doubts = confirm(verified.tree, job.license) if job.license != UNSTATED else ()
            yield verified._replace(warnings=verified.warnings + doubts)


Work = Callable[[Worker, Job], R]
"""A module's function, or a `partial` of one. It returns a value, and writes no document."""


def failure_of(pin: Pin, error: Exception) -> Failure:
    kind = error if isinstance(error, CorporaError) else CorporaError
    return Failure(pin, kind.code, describe(error), kind.exit_code)


def attempt(work: Work[R], worker: Worker, job: Job) -> R | Failure:
    """Do a job. Any error becomes its Failure, so that the other jobs go on."""
    try:
        return work(worker, job)
    except Exception as error:
        if os.environ.get("CORPORA_DEBUG") and not isinstance(error, CorporaError):
            raise
        return failure_of(job.pin, error)


def builds_of(jobs: Sequence[Job]) -> list["Build"]:
    return [*dict.fromkeys(side.build for job in jobs for side in job.sides if side.build)]
