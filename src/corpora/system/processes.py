"""Child processes. Each leads its own group, and the whole group ends with the call."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from corpora.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")

# Git sets these for its hooks. Inherited, they aim any git below us at the user's repository.
REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)

_groups: set[int] = set()
_stopping = threading.Event()


def worker_count(jobs: int | None) -> int:
    """How many things to do at once: `--jobs`, or else the number of usable cores."""
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs is {jobs}, and must be 1 or more.")
    return jobs or usable_cores()


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def clean_environment() -> dict[str, str]:
    """This process's environment, less what points at the user's repository."""
    return {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}


def end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


@contextmanager
def supervised(process: "subprocess.Popen[Any]") -> Iterator[None]:
    """End the group of a process started with `start_new_session`, on exit or on an interrupt."""
    _groups.add(process.pid)
    try:
        pause(0)
        yield
    finally:
        _groups.discard(process.pid)
        end_group(process.pid)
        process.wait()
    pause(0)


def pause(seconds: float) -> None:
    """Sleep, but raise KeyboardInterrupt in this thread as soon as the run is being stopped."""
    if _stopping.wait(seconds):
        raise KeyboardInterrupt


@contextmanager
def stopping() -> Iterator[None]:
    """End every child, and refuse new ones, while the caller waits for its threads."""
    _stopping.set()
    try:
        for leader in tuple(_groups):
            end_group(leader)
        yield
    finally:
        _stopping.clear()


def in_threads(function: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """`map` for calls that mostly wait for a child. An error drops those still to come."""
    if threads == 1:
        return [*map(function, items)]
    # Each thread takes its next item itself. A future for each would wake the caller every time.
    waiting = enumerate(list(items))
    results: dict[int, R] = {}
    errors: dict[int, BaseException] = {}

    def work() -> None:
        for number, item in waiting:
            try:
                results[number] = function(item)
            except BaseException as error:
                errors[number] = error
            if errors:
                return

    with ThreadPoolExecutor(threads) as executor:
        try:
            wait([executor.submit(work) for _ in range(threads)])
        except KeyboardInterrupt as interrupt:
            errors[-1] = interrupt
            with stopping():
                executor.shutdown()
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(results))]
