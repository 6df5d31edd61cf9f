"""Running a command to its end, with a deadline, and saving what it prints."""

import fcntl
import json
import operator
import os
import select
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from corpora.model import limits
from corpora.model.timings import Usage
from corpora.system import watchdog
from corpora.system.processes import supervised

NODE_PRELOAD = Path(__file__).with_name("blocking.cjs")
_PRELOADING = f"--require {json.dumps(str(NODE_PRELOAD), ensure_ascii=False)}"
_PIPE_BYTES = limits.MIB
_PAGE = 4096
_POLL_MILLISECONDS = 50
_EXITING_SECONDS = 0.00002
"""Usually enough for a process to end once its files are closed. `wait` would sleep far longer."""
_GATHERING_SECONDS = 0.002
# A child's peak memory starts at its parent's, so the program is started from a small process.
_USAGE_SCRIPT = """
import os, sys, _signal
report, argv = int(sys.argv[1]), sys.argv[2:]
os.set_inheritable(report, False)
child = os.posix_spawn(argv[0], argv, os.environ, setsigdef=(_signal.SIGPIPE, _signal.SIGXFSZ))
_, status, used = os.wait4(child, 0)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
ended = [os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, peak]
os.write(report, repr(ended).encode())
"""


class Ended(NamedTuple):
    """How a process ended. A negative `status` is the signal that ended it."""

    status: int
    seconds: float
    timed_out: bool = False
    overflowed: bool = False
    unsaved: str = ""
    """The system's reason, if a part of what it printed could not be saved."""
    usage: Usage | None = None
    printed: bool = True


def _no_link(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o666)


class _Capture:
    """A pipe that is copied into a file, which is made when the first bytes arrive.

    A tool that is given the file itself empties it by opening /dev/stdout, and may carry on in
    silence when the disk is full.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._capacity = path, 64 * 1024
        self._file: BinaryIO | None = None
        self.unsaved, self.size = "", 0
        self.reading, self.writing = os.pipe()
        os.set_blocking(self.reading, False)
        if hasattr(fcntl, "F_SETPIPE_SZ"):
            with suppress(OSError):
                self._capacity = fcntl.fcntl(self.reading, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def copy(self) -> int:
        """Save what is in the pipe now, and say how many bytes that was."""
        # Outside the sandbox, a Node that has lost NODE_OPTIONS can make its end non-blocking.
        os.set_blocking(self.writing, True)
        try:
            data = os.read(self.reading, _PIPE_BYTES)
        except BlockingIOError:
            return 0
        self.size += (size := len(data))
        try:
            self._file = self._file or open(self._path, "ab", 0, opener=_no_link)  # noqa: SIM115
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            self.unsaved = error.strerror or str(error)
        return size

    def let_gather(self) -> None:
        """Wait for more of a large output, since waking for each write slows both ends."""
        if self._capacity >= _PIPE_BYTES and self.size > _PIPE_BYTES:
            time.sleep(_GATHERING_SECONDS)

    def close(self) -> None:
        os.close(self.reading)
        os.close(self.writing)
        if self._file:
            self._file.close()


def with_blocking_node(env: Mapping[str, str]) -> dict[str, str]:
    """The variables, and one that keeps Node from dropping the end of its output as it exits."""
    return {**env, "NODE_OPTIONS": f"{_PRELOADING} {env.get('NODE_OPTIONS', '')}".strip()}


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdout: Path,
    stderr: Path,
    timeout: float,
    usage: bool = False,
    caller: Callable[[Callable[[], Any]], Any] = operator.call,
) -> Ended:
    """Run a program with no stdin, appending its output to files. OSError if it cannot start.

    The two files may be one, and one that would be empty may be absent. `usage` measures the
    program's processor time and memory. `caller` makes the call that starts it.
    """
    watchdog.start()
    started = time.monotonic()
    with ExitStack() as stack:
        captures = {path: stack.enter_context(closing(_Capture(path))) for path in {stdout, stderr}}

        def too_large() -> bool:
            return max(each.size for each in captures.values()) > limits.TOOL_OUTPUT_BYTES

        # Only the program holds this pipe open, so its end wakes us without any polling.
        exited, held = os.pipe()
        stack.callback(os.close, exited)
        try:
            start = partial(
                subprocess.Popen,
                [sys.executable, "-IS", "-c", _USAGE_SCRIPT, str(held), *argv] if usage else argv,
                cwd=cwd,
                env=with_blocking_node(env),
                stdin=subprocess.DEVNULL,
                stdout=captures[stdout].writing,
                stderr=captures[stderr].writing,
                pass_fds=(held,),
                start_new_session=True,
                umask=0o022,
            )
            process = caller(start)
        finally:
            os.close(held)
        with watchdog.watched(process.pid), supervised(process):
            timed_out = False
            for _ in _copying(process, exited, [*captures.values()]):
                timed_out = time.monotonic() - started >= timeout
                if timed_out or too_large() or any(each.unsaved for each in captures.values()):
                    break
        for capture in captures.values():
            capture.copy()
        status, used = process.returncode, None
        with suppress(BlockingIOError, ValueError):
            if usage:
                os.set_blocking(exited, False)
                status, seconds, peak = json.loads(os.read(exited, _PAGE))
                used = Usage(seconds, peak)
        return Ended(
            status,
            time.monotonic() - started,
            timed_out,
            too_large(),
            max((each.unsaved for each in captures.values()), default=""),
            used,
            any(each.size for each in captures.values()),
        )


def _copying(
    process: "subprocess.Popen[bytes]", exited: int, captures: Sequence[_Capture]
) -> Iterator[None]:
    """Copy output for as long as the process runs, and yield now and then."""
    by_descriptor, poll = {each.reading: each for each in captures}, select.poll()
    for descriptor in (exited, *by_descriptor):
        poll.register(descriptor, select.POLLIN)
    while process.poll() is None:
        yield
        for descriptor, _ in poll.poll(_POLL_MILLISECONDS):
            if descriptor == exited:
                poll.unregister(exited)
                # The process is all but gone, unless it only closed the pipe.
                time.sleep(_EXITING_SECONDS)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.01)
            elif by_descriptor[descriptor].copy() < _PIPE_BYTES // 2:
                by_descriptor[descriptor].let_gather()
