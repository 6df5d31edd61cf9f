"""Writing and removing files. A reader sees the old bytes or the new ones, never a part."""

import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from corpora.errors import CorporaError
from corpora.system.locks import folder_lock

_SCRATCH_PREFIX = "corpora-"
_SCRATCH_MARK = ".corpora-scratch"


def write_atomically(path: Path, data: bytes | Iterator[bytes], *, durable: bool = True) -> None:
    """Replace a file in one step, keeping its permissions and any link that leads to it.

    A file that is not `durable` does not wait for the disk, so a power cut may damage it.
    """
    target = Path(os.path.realpath(path))
    pieces = [data] if isinstance(data, bytes) else data
    partial = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe is written to, never replaced.
            path.write_bytes(b"".join(pieces))
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as stream:
            stream.writelines(pieces)
            stream.flush()
            if durable:
                os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, partial)
        os.replace(partial, target)
    except OSError as error:
        raise CorporaError(f"cannot write {path}: {error.strerror}. It is unchanged.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def walk(root: Path, skip: Callable[[str], bool] = lambda _: False) -> Iterator[os.DirEntry[str]]:
    """Every entry under a folder, each folder before its content. `skip` takes a folder's name.

    No link is followed. Unlike `os.walk` before Python 3.12, it does not recurse.
    """
    pending = [os.fspath(root)]
    while pending:
        with os.scandir(pending.pop()) as entries:
            found = list(entries)
        for entry in found:
            yield entry
            if entry.is_dir(follow_symlinks=False) and not skip(entry.name):
                pending.append(entry.path)


def remove_tree(path: Path) -> None:
    """Remove a folder, its read-only parts included. Links are removed, never followed."""
    if path.is_symlink() or path.is_file():
        path.unlink()
        return
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        path.chmod(stat.S_IRWXU)
        folders = [os.fspath(path)]
        for entry in walk(path):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, stat.S_IRWXU)
                folders.append(entry.path)
            else:
                os.unlink(entry.path)
        for folder in reversed(folders):
            os.rmdir(folder)


def make_folders(root: Path, paths: Iterable[str]) -> None:
    """Make a folder, and under it the folders that these relative paths of files lie in."""
    root.mkdir(parents=True, exist_ok=True)
    folders = {""}
    for folder in paths:
        while (folder := os.path.dirname(folder)) not in folders:
            folders.add(folder)
    for folder in sorted(folders - {""}):
        with suppress(FileExistsError):
            os.mkdir(os.path.join(root, folder))


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder, by its real path, that is removed afterwards, or else by `gc`."""
    folder = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX, dir=parent)).resolve()
    with folder_lock(folder):
        try:
            (folder / _SCRATCH_MARK).touch()
            yield folder
        finally:
            # Unlike this thread, `rm` is not held up by another that parses. It leaves what is
            # read-only.
            with suppress(OSError):
                subprocess.call(["/bin/rm", "-rf", folder], stderr=subprocess.DEVNULL)
            remove_tree(folder)


def abandoned_scratch_folders() -> Iterator[Path]:
    """This user's scratch folders whose process was killed before it could remove them."""
    for folder in sorted(Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*")):
        with suppress(OSError):
            status = folder.lstat()
            ours = stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()
            if ours and (folder / _SCRATCH_MARK).exists():
                with folder_lock(folder, wait=False):
                    yield folder
