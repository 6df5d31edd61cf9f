"""Which files a tool read, told from their access times, with no help from the tool."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from corpora.documents.settings.definitions import Definition
from corpora.model.measurements import UNKNOWN_READS, Reads
from corpora.model.text import counted, some
from corpora.model.trees import Tree
from corpora.system.files import scratch_folder, walk
from corpora.system.globs import matcher
from corpora.system.locks import one_at_a_time
from corpora.tool.output import Unusable
from corpora.tool.preparing import Prepared

Watch = Callable[[], Reads | None]
"""Says which files of a copy have been read since `watch_reads` made it."""

_LONG_AGO_NS = 10**18
"""September 2001. Even with `relatime`, a read moves an access time that is this old."""
_TICK_NS = 10**7


class _Signature(NamedTuple):
    """What changes when a file is read, rewritten or replaced."""

    inode: int
    size: int
    modified: int
    accessed: int


def _signature(path: str) -> _Signature | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return _Signature(status.st_ino, status.st_size, status.st_mtime_ns, status.st_atime_ns)


def _backdate(path: str) -> _Signature | None:
    if signature := _signature(path):
        os.utime(path, ns=(_LONG_AGO_NS, signature.modified), follow_symlinks=False)
    return _signature(path)


def keeps_access_times(folder: Path) -> bool:
    """Whether reading a file in this folder moves its access time."""
    probe = folder / "probe"
    probe.write_bytes(b"x")
    before = _backdate(str(probe))
    probe.read_bytes()
    after = _signature(str(probe))
    probe.unlink()
    return before is not None and before.accessed == _LONG_AGO_NS and after != before


def watch_folders(folders: Sequence[Path]) -> Callable[[], bool]:
    """Gives a function that says whether it is certain that no file in them was read since.

    Other runs may be watching them too, so no access time is set back. A file's mode is set to
    what it is instead, after which even `relatime` notes the next read.
    """
    before = {}
    try:
        for folder in folders:
            for entry in walk(folder):
                # Git reads a checkout's HEAD whenever it lists a folder around it.
                if entry.is_file(follow_symlinks=False) and not entry.path.endswith("/.git/HEAD"):
                    status = entry.stat()
                    before[entry.path] = status.st_atime_ns
                    if status.st_atime_ns > status.st_ctime_ns:
                        os.chmod(entry.path, status.st_mode)
        # Times move in ticks, and a read within the tick of the one before would not show.
        if time.time_ns() - max(before.values(), default=0) < _TICK_NS:
            time.sleep(_TICK_NS / 1e9)
    except OSError:
        return lambda: False

    def none_was_read() -> bool:
        for path, accessed in before.items():
            now = _signature(path)
            if now is None or now.accessed != accessed:
                return False
        with suppress(OSError), scratch_folder(folders[0].parent) as beside:
            return keeps_access_times(beside)
        return False

    return none_was_read


def expected_files(tree: Tree, definition: Definition) -> list[str]:
    """The files in scope that the tool is for, empty ones included."""
    paths = [file.path for file in tree.files if file.regular and definition.names(file.path)]
    if globs := definition.settings.files:
        return [*filter(matcher(globs), paths)]
    return [path for path in paths if tree.language_of(path) in definition.languages]


def watch_reads(prepared: Prepared) -> Watch:
    directory = prepared.directory
    if directory.settings.unread == "ignore":
        return lambda: None
    paths = (file.path for file in prepared.tree.files if file.regular)
    prefix = os.path.join(directory.copy, "")
    # Reading an empty file need not move its time.
    with one_at_a_time:
        before = {path: mark for path in paths if (mark := _backdate(prefix + path)) and mark.size}
    expected = [
        path for path in expected_files(prepared.tree, prepared.definition) if path in before
    ]
    if not keeps_access_times(directory.base):
        return lambda: Reads(expected, None)

    def since() -> Reads:
        with one_at_a_time:
            after = {path: _signature(prefix + path) for path in before}
        moved = {path: now for path, now in after.items() if now != before[path]}
        times = ((now.accessed, path) for path in expected if (now := moved.get(path)))
        return Reads(expected, frozenset(moved), max(times, default=(0, None))[1])

    return since


def check_reads(reads: Reads, definition: Definition, *, found: bool) -> list[str]:
    """Warn of files that were not read. Raises Unusable where that leaves the run no evidence."""
    if reads.opened is None:
        if definition.settings.unread == "fail":
            raise Unusable(f'cannot be held to unread = "fail". {UNKNOWN_READS}')
        return []
    unread, expected = reads.unread, len(reads.expected)
    figures = f"{expected - len(unread)} of {counted(expected, 'file')}"
    if unread and definition.settings.unread == "fail":
        raise Unusable(f'read {figures}, and "unread" is "fail". Not read: {some(unread, 5)}.')
    if not found and _read_nothing(reads, definition):
        raise Unusable(
            f"read {figures} and found nothing, which is no evidence. Check its arguments. If it "
            'is for other files, name them in "files"; if it need not read, set unread = "ignore".'
        )
    if not expected and definition.settings.files:
        return ['no file in scope matches "files"']
    if not expected and reads.idle and not found:
        return ["no file in scope is for the tool, and it read none"]
    return [f"Read {figures}. Not read: {some(unread, 5)}"] if unread else []


def _read_nothing(reads: Reads, definition: Definition) -> bool:
    if definition.languages_stated or definition.settings.files:
        return bool(reads.expected) and not reads.read
    # Nobody has said what this tool is for, so any file counts, but for settings.
    return bool(reads.expected) and reads.idle
