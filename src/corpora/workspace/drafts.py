"""Change several files of a workspace together, or none of them.

Inside `drafting()`, what is written stays in memory, and reading a file gives its drafted content.
So a command can be made of the same steps as other commands, and still write nothing until it
calls `commit`.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from corpora.errors import CorporaError
from corpora.system.files import write_atomically
from corpora.system.locks import folder_lock

_STAGED = ".corpora-staged"


class Draft:
    def __init__(self) -> None:
        self.files: dict[Path, bytes | None] = {}
        """The new content of each file. None deletes it."""
        self._versions: dict[Path, tuple[int, ...] | None] = {}

    def note_version(self, path: Path) -> None:
        """Remember the file as it was when the draft first used it."""
        if path not in self._versions:
            self._versions[path] = _version(path)

    def put(self, path: Path, content: bytes | None) -> None:
        self.note_version(path)
        self.files[path] = content

    def put_last(self, path: Path) -> None:
        if path in self.files:
            self.files[path] = self.files.pop(path)

    def changes(self) -> dict[Path, bytes | None]:
        """The drafted files that differ from those on the disk."""
        return {path: new for path, new in self.files.items() if new != _on_disk(path)}

    def commit(self, folder: Path, evidence: Path) -> dict[Path, bytes | None]:
        """Write the files that differ, in the order in which they were drafted, and return them.

        Every file is whole on the disk before the first is put in place, so a full disk changes
        nothing. `folder` and `evidence` are the workspace's.
        """
        with folder_lock(folder):
            _remove_staged(folder, evidence)
            changes = self.changes()
            for path in changes:
                if _version(path) != self._versions[path]:
                    raise CorporaError(
                        f"{path} was changed while this command ran, so nothing was written. "
                        "Run it again."
                    )
            try:
                _stage(changes)
                for path, content in changes.items():
                    if content is None:
                        path.unlink()
                    else:
                        os.replace(_staged(path), path.resolve())
            finally:
                for path in changes:
                    with suppress(OSError):
                        _staged(path).unlink()
        return changes


_current: ContextVar[Draft | None] = ContextVar("draft", default=None)


@contextmanager
def drafting() -> Iterator[Draft]:
    draft = Draft()
    token = _current.set(draft)
    try:
        yield draft
    finally:
        _current.reset(token)


def drafted(path: Path) -> bytes | None:
    """The drafted content of a file that is about to be read, or None if the disk has it."""
    if (draft := _current.get()) is None:
        return None
    draft.note_version(path)
    return draft.files.get(path)


def exists(path: Path) -> bool:
    return drafted(path) is not None or os.path.lexists(path)


def write(path: Path, content: bytes) -> None:
    """Put a file in the draft if there is one, and else on the disk."""
    if (draft := _current.get()) is None:
        write_atomically(path, content)
    else:
        draft.put(path, content)


def _version(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _on_disk(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _staged(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(f".{target.name}{_STAGED}")


def _stage(changes: dict[Path, bytes | None]) -> None:
    for path, content in changes.items():
        if content is None:
            continue
        staged = _staged(path)
        try:
            staged.parent.mkdir(parents=True, exist_ok=True)
            staged.unlink(missing_ok=True)
            with staged.open("xb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            if path.exists():
                shutil.copymode(path, staged)
        except OSError as error:
            message = f"cannot write {path}: {error.strerror}. No file was changed."
            raise CorporaError(message) from error


def _remove_staged(folder: Path, evidence: Path) -> None:
    """Remove what a run that was killed has left."""
    for pattern in (".*", "baselines/*/.*"):
        for path in [*folder.glob(pattern + _STAGED), *evidence.glob(pattern + _STAGED)]:
            path.unlink(missing_ok=True)
