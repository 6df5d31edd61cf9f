"""Folders that are made once and shared: builds, environments and reused results.

Each lies at `KIND/KEY/content`. Whoever uses one holds a shared lock on `KEY`, which keeps `gc`
away, and whoever makes one holds the lock on `KEY/making`. Locks die with their process.
"""

import atexit
import math
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

from corpora.cache.deadline import Deadline
from corpora.cache.entry_locks import locked
from corpora.cache.layout import store_dir
from corpora.system.files import remove_tree, scratch_folder, write_atomically

Kind = Literal["build", "build-cache", "repository", "environment", "result"]
MARK = "done"
"""The file that says that a folder is complete. Its time is that of the last use."""
PRIVATE = "private"
"""The file in a build's folder that says that it holds a private file of the working tree."""
_spare: list[Path] = []
_making_spare = threading.Lock()


def writable(root: Path) -> Path:
    """The cache, or if it is read-only, a temporary one that lasts as long as this process."""
    with suppress(OSError):
        store_dir(root).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=store_dir(root)):
            return root
    with _making_spare:
        if not _spare:
            held = ExitStack()
            _spare.append(held.enter_context(scratch_folder()))
            atexit.register(held.close)
    return _spare[0]


def pools_dir(root: Path) -> Path:
    """The files that checkouts of the tool share, in one folder for each tool."""
    return store_dir(root) / "files"


@contextmanager
def get_or_make(
    root: Path,
    kind: Kind,
    key: str,
    make: Callable[[Path], None],
    is_sound: Callable[[Path], bool] = Path.is_dir,
) -> Iterator[Path]:
    """Use the folder of a key. If there is none, `make` first fills it, at its final path.

    Of several threads or processes, one makes it and the others wait. What a failed or killed
    maker leaves is never used.
    """
    entry = store_dir(root) / kind / key
    if (spare := writable(root)) != root:
        if kind != "build-cache" and _is_done(entry) and is_sound(entry / "content"):
            with locked(entry, Deadline(math.inf)):
                yield entry / "content"
            return
        entry = store_dir(spare) / kind / key
    content = entry / "content"
    while True:
        with suppress(FileNotFoundError):  # `gc` may be removing it just now.
            (entry / "making").mkdir(parents=True, exist_ok=True)
        with locked(entry, Deadline(math.inf)) as present:
            if not present or not (entry / "making").is_dir():
                continue
            if not (_is_done(entry) and is_sound(content)):
                with alone(content):
                    if not (_is_done(entry) and is_sound(content)):
                        _make(entry, make)
            with suppress(OSError):
                os.utime(entry / MARK)
            yield content
            return


def renewed(root: Path, kind: Kind, key: str, renewal: str) -> str:
    """The key of the newest folder that stands for `key`.

    A `renewal` that was never given before asks for a new folder, which later runs then get too.
    The old one is left to `gc`, since another run may be using it.
    """
    pointer = f"{key}-newest"
    if renewal or (store_dir(root) / kind / pointer).exists():
        with get_or_make(
            writable(root) if renewal else root, kind, pointer, lambda _: None
        ) as folder:
            if renewal:
                write_atomically(folder / "renewal", renewal.encode())
            elif (folder / "renewal").exists():
                renewal = (folder / "renewal").read_text("ascii")
    return f"{key}-{renewal}" if renewal else key


@contextmanager
def alone(content: Path) -> Iterator[None]:
    """Lock a folder from `get_or_make` against every other writer. Its readers carry on."""
    with locked(content.with_name("making"), Deadline(math.inf), exclusive=True):
        yield


def _is_done(entry: Path) -> bool:
    # The mark holds the path, since a virtual environment that was moved no longer works.
    with suppress(OSError):
        return (entry / MARK).read_bytes() == os.fsencode(entry)
    return False


def _make(entry: Path, make: Callable[[Path], None]) -> None:
    content = entry / "content"
    (entry / MARK).unlink(missing_ok=True)
    remove_tree(content)
    content.mkdir()
    try:
        make(content)
    except BaseException:
        with suppress(OSError):
            remove_tree(content)
        raise
    (entry / MARK).write_bytes(os.fsencode(entry))
