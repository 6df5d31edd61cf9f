"""Having the Linux kernel confine the programs that we start.

Landlock and seccomp bind the thread that asks for them, and all that it starts. So one thread
confines itself and starts each program, while the rest of this process stays free.
"""

import ctypes
import errno
import os
import platform
import signal
import stat
import struct
import termios
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import py_landlock as landlock
from py_landlock import AccessFs, Scope
from py_landlock.abi import get_supported_fs, get_supported_scope

from corpora.errors import ToolError
from corpora.system import watchdog

T = TypeVar("T")

# The first version of Landlock is not used, since it lets no file move between folders.
_OLDEST_VERSION = 2
_SIGNALS_VERSION = 6
_SOCKETS_VERSION = 9
_VERSION_THAT_ENFORCES = {
    "read only the permitted files": _OLDEST_VERSION,
    "write only in its own folders": 3,
    "stay off the network": _OLDEST_VERSION,
    "leave no daemon behind": _SIGNALS_VERSION,
    "stay off other programs' Unix sockets": _SOCKETS_VERSION,
}

_CONNECT_TO_SOCKET = 1 << 16
_LIST = int(AccessFs.READ_DIR)
_READ = int(AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE)
_EDIT = int(AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.IOCTL_DEV)
_EVERYTHING = (1 << 17) - 1
_RIGHTS_OF_A_FILE = _EDIT | int(AccessFs.EXECUTE) | _CONNECT_TO_SOCKET
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts")
# Semaphores, such as those of Python's multiprocessing, are files in /dev/shm.
_SEMAPHORES = _EDIT | int(AccessFs.MAKE_REG | AccessFs.REMOVE_FILE)

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 4, 22, 38
# CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER and CAP_FSETID, which root needs for others' files.
_FILE_CAPABILITIES = 0b11011
# For each processor: its name in seccomp, and the numbers of the calls `socket` and `ioctl`.
_SYSTEM_CALLS = {"x86_64": (0xC000003E, 41, 16), "aarch64": (0xC00000B7, 198, 29)}
_IO_URING_SETUP = 425
_UNIX_FAMILY, _NETLINK_FAMILY = 1, 16


class Permissions(NamedTuple):
    """What a confined program may do. A folder stands for all that is under it."""

    read: Sequence[Path]
    write: Sequence[Path]
    list_only: Sequence[Path]
    network: bool


@cache
def landlock_version() -> int:
    try:
        return landlock.get_abi_version()
    except landlock.LandlockError:
        return 0


def unenforced() -> list[str]:
    """The rules to which this kernel cannot hold a program."""
    return [rule for rule, needed in _VERSION_THAT_ENFORCES.items() if landlock_version() < needed]


class Confinement:
    """A thread that starts confined programs. Closing it ends all that they left running."""

    def __init__(self, access: Permissions) -> None:
        self._outsider = watchdog.start()
        self._thread = ThreadPoolExecutor(1)
        try:
            if landlock_version() >= _OLDEST_VERSION:
                self.call(lambda: _confine_this_thread(access))
        except (OSError, landlock.LandlockError) as error:
            self._thread.shutdown()
            raise ToolError(
                f"the kernel refused to confine the tool: {error}. "
                "To run it unconfined, set sandbox = false in the measurer's table."
            ) from error

    def call(self, function: Callable[[], T]) -> T:
        return self._thread.submit(function).result()

    def close(self) -> None:
        if landlock_version() >= _SIGNALS_VERSION:
            self.call(self._end_processes)
        self._thread.shutdown()

    def _end_processes(self) -> None:
        """The kernel lets this thread signal only the processes that descend from it."""
        if not _is_out_of_reach(self._outsider):
            return
        tried = {os.getpid()}
        while True:
            running = {int(name) for name in os.listdir("/proc") if name.isdigit()}
            ours = [pid for pid in running - tried if not _is_out_of_reach(pid)]
            if not ours:
                return
            for pid in ours:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            tried.update(ours)


def _is_out_of_reach(pid: int) -> bool:
    """Whether a process exists, and this thread is not allowed to signal it."""
    try:
        os.kill(pid, 0)
    except OSError as error:
        return error.errno == errno.EPERM
    return False


def _confine_this_thread(access: Permissions) -> None:
    # This thread shares the program's confinement, so /proc would show it our variables.
    _call_libc("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)
    _call_libc("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _apply_landlock(access)
    _drop_capabilities()
    _filter_system_calls(access.network)


def _apply_landlock(access: Permissions) -> None:
    version = landlock.ABIVersion(landlock_version())
    handled, scopes = int(get_supported_fs(version)), int(get_supported_scope(version))
    if access.network:
        scopes &= ~int(Scope.ABSTRACT_UNIX_SOCKET)
    elif version >= _SOCKETS_VERSION:
        handled |= _CONNECT_TO_SOCKET
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled, 0, scopes))
    try:
        for paths, rights in (
            (access.list_only, _LIST),
            (access.read, _READ),
            (access.write, _EVERYTHING),
            ([Path("/dev", name) for name in _DEVICES], _EDIT),
            ([Path("/dev/shm")], _SEMAPHORES),
        ):
            for path in paths:
                _allow(ruleset, path, rights & handled)
        landlock.restrict_self(ruleset, None)
    finally:
        os.close(ruleset)


def _allow(ruleset: landlock.RulesetFd, path: Path, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:
        return
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _RIGHTS_OF_A_FILE
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights, descriptor))
    finally:
        os.close(descriptor)


def _drop_capabilities() -> None:
    """Root's other powers reach past Landlock, for example to every process's variables."""
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)
    held = (ctypes.c_uint32 * 6)()
    _call_libc("capget", header, held)
    kept = (ctypes.c_uint32 * 6)(held[0] & _FILE_CAPABILITIES, held[1] & _FILE_CAPABILITIES)
    _call_libc("capset", header, kept)


def _filter_system_calls(network: bool) -> None:
    """Refuse sockets of every network protocol. Landlock knows only some of them."""
    processor, socket_call, ioctl_call = _SYSTEM_CALLS[platform.machine()]
    allow, fail_with = 0x7FFF0000, 0x50000
    refuse = allow if network else fail_with | errno.EACCES
    absent = allow if network else fail_with | errno.ENOSYS
    # An instruction is: what to do, how many to skip if true, how many if false, and a value.
    load, equals, at_least, answer = 0x20, 0x15, 0x35, 0x06
    number, architecture, first_argument, second_argument = 0, 4, 16, 24
    program = [
        # io_uring and the calls of 32-bit programs would be other ways to make a socket.
        (load, 0, 0, architecture),
        (equals, 0, 3, processor),
        (load, 0, 0, number),
        (at_least, 1, 0, 0x40000000),
        (equals, 0, 1, _IO_URING_SETUP),
        (answer, 0, 0, absent),
        (equals, 0, 4, socket_call),
        (load, 0, 0, first_argument),
        (equals, 9, 0, _UNIX_FAMILY),
        (equals, 8, 0, _NETLINK_FAMILY),
        (answer, 0, 0, refuse),
        # Stdout and stderr stay blocking, even for a Node whose wrapper replaced NODE_OPTIONS.
        (equals, 0, 6, ioctl_call),
        (load, 0, 0, second_argument),
        (equals, 0, 4, termios.FIONBIO),
        (load, 0, 0, first_argument),
        (equals, 1, 0, 1),
        (equals, 0, 1, 2),
        (answer, 0, 0, fail_with | 0),
        (answer, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    description = struct.pack("HP", len(program), ctypes.addressof(code))
    _call_libc("prctl", _PR_SET_SECCOMP, 2, description, 0, 0)


def _call_libc(name: str, *arguments: object) -> None:
    words = [ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments]
    if getattr(_LIBC, name)(*words):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
