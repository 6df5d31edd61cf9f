"""Ending a tool when this process is killed outright, and so cannot end it itself."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

# Each line lists the process groups that are running. The input ends when this process does.
_SCRIPT = 'while read -r line; do now=$line; done; for g in $now; do kill -s KILL -- "-$g"; done'

_groups: set[int] = set()
_lock = threading.Lock()


@cache
def _watchdog(_owner: int) -> tuple[int, int]:
    """Start the watchdog of the process with this id. Give its own id, and its input."""
    reading, writing = os.pipe()
    # It is left running in the background, so that it is no child for this process to wait for.
    started = subprocess.run(
        ["/bin/sh", "-c", f"exec 3<&0; ({_SCRIPT}) <&3 >/dev/null & echo $!"],
        stdin=reading,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
    os.close(reading)
    return int(started.stdout), writing


def _report() -> None:
    with suppress(BrokenPipeError):
        os.write(_watchdog(os.getpid())[1], " ".join(map(str, _groups)).encode() + b"\n")


def start() -> int:
    """Have the watchdog ready, so that no tool runs unwatched while it starts. Give its id."""
    with _lock:
        return _watchdog(os.getpid())[0]


@contextmanager
def watched(group: int) -> Iterator[None]:
    """Have a process group killed if this process dies before the block ends."""
    with _lock:
        _groups.add(group)
        _report()
    try:
        yield
    finally:
        with _lock:
            _groups.discard(group)
            _report()
