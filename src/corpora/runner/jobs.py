"""A job, the sides that it runs, and the worker that runs it."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from corpora.cache.layout import logs_dir, results_dir
from corpora.documents.settings.definitions import Definition
from corpora.errors import CorporaError, describe
from corpora.model.measurements import Context, Measurement, Spread, in_process
from corpora.model.pins import Failure, Pin
from corpora.model.trees import Tree
from corpora.runner import file_scope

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
    turn: int = 0
    """Tells repeated runs apart, so that each has a stored result of its own."""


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

    def measure(
        self, tree: Tree, side: Side, *, part: Tree | None = None, **wanted: Any
    ) -> Measurement:
        """Run a side on a corpus, or on a `part` of it. `wanted` sets fields of the Context.

        The result of a commit's build is reused where nothing that decides it has changed.
        """
        project, definition = self.options.project, side.definition
        context = Context(
            project,
            self.spread,
            None if self.options.no_cache else results_dir(self.cache),
            logs_dir(self.cache),
            probe=part is not None,
            folders={"build": side.installed} if side.installed else {},
            cores=self.cores,
            slot=self.measuring,
            **wanted,
        )
        if not (side.build or definition.settings.uses("env")):
            return self._timed(part or tree, definition, context)
        from corpora.runner.equipment import measure_equipped

        return measure_equipped(
            self, tree, side, context, partial(self._timed, part or tree, definition)
        )

    def _timed(self, tree: Tree, definition: Definition, context: Context) -> Measurement:
        # A command takes a slot only while its steps run, unless the whole run is being timed.
        settings = definition.settings
        throughout = settings.builtin or (context.usage and not settings.runs_on_each_file)
        context = replace(context, slot=nullcontext()) if throughout else context
        with self.measuring if throughout else nullcontext():
            started = time.perf_counter()
            measured = file_scope.measure(tree, definition, context)
            return replace(measured, seconds=time.perf_counter() - started)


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
