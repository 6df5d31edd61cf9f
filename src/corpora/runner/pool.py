"""Threads for this machine's jobs, and worker processes in which a death fails only one call.

The standard library's pool fails every pending call when one worker dies, and its workers
import the caller's main script again. These workers are plain child processes.
"""

import pickle
import queue
import selectors
import subprocess
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import islice
from typing import Any, TypeVar

from corpora.errors import WorkerError
from corpora.system.processes import pause, stopping, supervised

J = TypeVar("J")
R = TypeVar("R")


def run_locally(
    function: Callable[[J], R], jobs: Sequence[J], threads: int
) -> Generator[tuple[J, R], None, None]:
    """Each job with its result, as it ends. No more results are held than there are threads.

    However the caller leaves, no thread or child process outlives this.
    """
    waiting = iter(jobs)
    with ThreadPoolExecutor(threads) as executor:
        try:
            running = {executor.submit(function, job): job for job in islice(waiting, threads)}
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    running |= {executor.submit(function, job): job for job in islice(waiting, 1)}
                    yield running.pop(future), future.result()
        except BaseException:
            with stopping():
                executor.shutdown(cancel_futures=True)
            raise


T = TypeVar("T")

CALL_SECONDS = 600
_START = "import sys; sys.path[:] = sys.argv[1:]; import corpora.runner.pool_worker as w; w.serve()"


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._held = ExitStack()
        self._held.enter_context(self.process)
        self._held.enter_context(supervised(self.process))

    def ask(self, request: bytes, seconds: float) -> tuple[bool, Any]:
        """Whether the call returned, and its value or exception. WorkerError if it is lost."""
        assert self.process.stdin
        assert self.process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            self.process.stdin.write(request)
            self.process.stdin.flush()
            with selectors.PollSelector() as selector:
                selector.register(self.process.stdout, selectors.EVENT_READ)
                if not selector.select(seconds):
                    raise WorkerError(f"a worker process gave no answer in {seconds:g} s.")
            returned, value = pickle.load(self.process.stdout)
            return returned, value
        status = self.process.wait()
        pause(0)
        how = f"signal {-status}" if status < 0 else f"exit code {status}"
        raise WorkerError(f"a worker process died ({how}). If memory ran out, try fewer --jobs.")

    def close(self) -> None:
        with suppress(OSError, KeyboardInterrupt):
            self._held.close()


class Pool:
    """Up to `size` workers, each started when it is first needed."""

    def __init__(self, size: int, seconds: float = CALL_SECONDS) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self._seconds = seconds

    def _call(self, function: Callable[[T], R], item: T) -> R:
        request = pickle.dumps((function, item))
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = _Worker()
        try:
            returned, value = worker.ask(request, self._seconds)
        except BaseException:
            worker.close()
            raise
        self._idle.put(worker)
        if not returned:
            raise value
        return value  # type: ignore[no-any-return]

    def spread(self, function: Callable[[T], R], items: Sequence[T], /) -> list[R]:
        """`map` over the workers. Several threads may call it at once."""
        return list(self._threads.map(lambda item: self._call(function, item), items))

    def close(self) -> None:
        self._threads.shutdown()
        while not self._idle.empty():
            self._idle.get().close()
