"""The files of one revision of the measured tool: a commit, or the working tree."""

import hashlib
import io
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from corpora.errors import BuildError
from corpora.model.text import printable
from corpora.model.trees import Mode
from corpora.runner.repository import Commit, GitFailed, Repository, git
from corpora.system.files import make_folders
from corpora.system.folders import folder_tree, is_repository

_MODES: Mapping[bytes, Mode] = {b"100755": "executable", b"120000": "symlink"}
_ANY_WORK_TREE = ("--work-tree=.",)
"""Git refuses to start in the repository of a removed submodule, which names a lost folder."""


class SourceFile(NamedTuple):
    path: str
    mode: Mode
    blob: str
    """Git's id of its content. A file of the working tree that is no input has none."""
    holder: Path
    """The repository that has the blob, or the file itself in a working tree."""


@dataclass(frozen=True, eq=False, repr=False)
class Revision:
    """The files of a revision, sorted. `commit` is None for the working tree."""

    commit: Commit | None
    files: tuple[SourceFile, ...]
    contents: Mapping[str, bytes] = field(default_factory=dict)
    """By path, what has been read already. The rest is read when it is needed."""
    absent: tuple[str, ...] = ()
    """The submodules whose files are not to be had."""

    def packed(self) -> "Revision":
        """The same with every file read, for a machine that lacks the repository."""
        return replace(self, contents=dict(self._read()))

    def export(self, folder: Path) -> None:
        """Write the files into a folder. Links come last, so that none is written through."""
        make_folders(folder, (file.path for file in self.files))
        contents = dict(self._read())
        for path, mode, _, _ in sorted(self.files, key=lambda file: file.mode == "symlink"):
            if mode == "symlink":
                (folder / path).symlink_to(os.fsdecode(contents[path]))
            else:
                (folder / path).write_bytes(contents[path])
                (folder / path).chmod(0o755 if mode == "executable" else 0o644)

    def _read(self) -> Iterator[tuple[str, bytes]]:
        yield from self.contents.items()
        wanted: defaultdict[Path, list[SourceFile]] = defaultdict(list)
        for file in (file for file in self.files if file.path not in self.contents):
            if self.commit:
                wanted[file.holder].append(file)
            else:
                yield file.path, _content(file.holder)
        for holder, files in wanted.items():
            asked = "".join(f"{file.blob}\n" for file in files).encode()
            answers = io.BytesIO(git(holder, *_ANY_WORK_TREE, "cat-file", "--batch", stdin=asked))
            for file in files:
                if not (size := answers.readline().split()[-1]).isdigit():
                    raise BuildError(f"the tool's repository lacks {file.path}. Fetch it whole.")
                yield file.path, answers.read(int(size) + 1)[:-1]


def commit_source(repository: Repository, commit: Commit) -> Revision:
    absent: list[str] = []
    listing = git(repository.folder, "ls-tree", "-r", "-z", commit.sha)
    files = sorted(_committed(repository.folder, listing, "", absent))
    return Revision(commit, tuple(files), absent=tuple(absent))


def _committed(
    folder: Path, listing: bytes, prefix: str, absent: list[str]
) -> Iterator[SourceFile]:
    for record in listing.split(b"\0")[:-1]:
        facts, _, name = record.partition(b"\t")
        (mode, kind, blob), path = facts.split(), os.fsdecode(name)
        if {"..", ".git"}.intersection(path.split("/")):
            raise BuildError(f"the tool holds a path that git would refuse: {printable(path)}")
        if kind == b"blob":
            yield SourceFile(prefix + path, _MODES.get(mode, "file"), blob.decode(), folder)
            continue
        for holder in _submodules(folder, path):
            with suppress(GitFailed):
                inner = git(holder, *_ANY_WORK_TREE, "ls-tree", "-r", "-z", blob.decode())
                yield from _committed(holder, inner, f"{prefix}{path}/", absent)
                break
        else:
            absent.append(prefix + path)


def _submodules(folder: Path, path: str) -> Iterator[Path]:
    """The repositories that may hold a submodule: its checkout, and those that git has kept."""
    if is_repository(folder / path):
        yield folder / path
    kept = git(folder, *_ANY_WORK_TREE, "rev-parse", "--git-path", "modules").rstrip(b"\n")
    for parent, folders, files in os.walk(folder / os.fsdecode(kept)):
        if "HEAD" in files:
            folders.clear()
            yield Path(parent)


def working_source(
    repository: Repository, is_input: Callable[[str], bool], cache: Path
) -> Revision:
    """The files that git tracks or would add, as they are now. The inputs are read at once."""
    files, contents, absent = [], {}, []
    for path in sorted(set(_working_paths(repository.folder))):
        file = repository.folder / path
        if file.is_relative_to(cache):
            continue
        mode: Mode
        if file.is_symlink():
            mode = "symlink"
        elif file.is_file():
            mode = "executable" if file.stat().st_mode & 0o100 else "file"
        else:
            if file.is_dir() and not any(file.iterdir()):  # A submodule that is not checked out.
                absent.append(path)
            continue
        blob = ""
        if is_input(path):
            data = contents[path] = _content(file)
            blob = blob_id(data)
        files.append(SourceFile(path, mode, blob, file))
    return Revision(None, tuple(files), contents, tuple(absent))


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def tracked_paths(repository: Repository) -> set[str]:
    with suppress(GitFailed):
        listed = git(repository.folder, "ls-files", "-z", "--recurse-submodules")
        return {*map(os.fsdecode, listed.split(b"\0"))}
    return set()


def _working_paths(folder: Path) -> Iterator[str]:
    try:
        listed = git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except GitFailed:
        listed = b""
    if not listed:  # It is in no repository, or in one that ignores it.
        yield from (file.path for file in folder_tree(folder).files)
    for path in (os.fsdecode(name).rstrip("/") for name in listed.split(b"\0")[:-1]):
        if is_repository(folder / path) and not (folder / path).is_symlink():
            yield from (f"{path}/{inner}" for inner in _working_paths(folder / path))
        else:
            yield path


def _content(file: Path) -> bytes:
    return os.fsencode(os.readlink(file)) if file.is_symlink() else file.read_bytes()
