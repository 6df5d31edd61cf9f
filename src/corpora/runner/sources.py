"""Which files one revision of the measured tool has: a commit, or the working tree."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from corpora.errors import BuildError
from corpora.model.limits import MIB
from corpora.model.text import printable
from corpora.runner.repository import Commit, GitFailed, Repository, git, with_objects
from corpora.system.folders import folder_tree, is_repository

LINK = 0o120000
_ANY_WORK_TREE = ("--work-tree=.",)
"""Git refuses to start in the repository of a removed submodule, which names a lost folder."""
_HELD_BYTES = 32 * MIB


class SourceFile(NamedTuple):
    path: str
    mode: int
    """Git's mode for it."""
    blob: str
    """Git's id of its content."""
    original: Path | None = None
    """The file in the working tree. Without one, git checks it out."""
    private: bool = False
    """Whether other users may not read the original."""


class Origin(NamedTuple):
    """A commit of the tool's repository, or of one of its submodules."""

    folder: Path
    sha: str
    place: str
    """The path of its files in the whole checkout: empty, or ending with a slash."""
    objects: Sequence[str]
    """The folders that hold its objects."""


@dataclass(frozen=True, eq=False, repr=False)
class Revision:
    """The files of a revision, sorted. `commit` is None for the working tree."""

    commit: Commit | None
    files: Sequence[SourceFile]
    origins: Sequence[Origin] = ()
    prefix: str = ""
    """The tool's folder within its repository: empty, or ending with a slash."""
    absent: Sequence[str] = ()
    """The submodules whose files are not to be had."""
    offline: bool = False
    contents: Mapping[str, bytes] = field(default_factory=dict)
    """The newest files of a working tree, which are the likeliest to change before the build."""
    archive: bytes = b""
    """The whole checkout, for a machine that lacks the repository."""


def commit_source(repository: Repository, commit: Commit, cache: Path) -> Revision:
    prefix, files, origins, absent = repository.prefix, [], [], []

    def add(holder: Repository, sha: str, path: str) -> None:
        options, inner = (_ANY_WORK_TREE, "") if path else ((), prefix)
        objects = holder.objects_for(sha, inner, cache, options)
        listing = git(holder.folder, *options, "ls-tree", "-rz", sha, env=with_objects(objects))
        origins.append(Origin(holder.folder, sha, path and prefix + path, objects))
        for record in listing.split(b"\0")[:-1]:
            facts, _, name = os.fsdecode(record).partition("\t")
            mode, kind, blob = facts.split()
            if {"..", ".git"}.intersection(name.split("/")):
                raise BuildError(f"the tool holds a path that git would refuse: {printable(name)}")
            if kind == "blob":
                files.append(SourceFile(path + name, int(mode, 8), blob))
                continue
            for folder in _submodules(holder.folder, name):
                with suppress(GitFailed):
                    add(holder._replace(folder=folder), blob, f"{path}{name}/")
                    break
            else:
                absent.append(path + name)

    try:
        add(repository, commit.sha, "")
    except GitFailed as error:
        raise BuildError(f"git cannot list the files of {commit.sha[:12]}: {error}") from None
    return Revision(commit, sorted(files), origins, prefix, absent, repository.offline)


def _submodules(folder: Path, path: str) -> Iterator[Path]:
    """The repositories that may hold a submodule: its checkout, and those that git has kept."""
    if is_repository(folder / path):
        yield folder / path
    kept = git(folder, *_ANY_WORK_TREE, "rev-parse", "--git-path", "modules").rstrip(b"\n")
    for parent, folders, files in os.walk(folder / os.fsdecode(kept)):
        if "HEAD" in files:
            folders.clear()
            yield Path(parent)


def working_source(repository: Repository, wanted: Sequence[str], cache: Path) -> Revision:
    """The files that git tracks or would add, as they are now, and the ignored ones `wanted`."""
    folder, head = repository.folder, Revision(None, ())
    tracked = _listed(folder, "-t")
    left_out = {line[2:] for line in tracked if line.startswith("S")}
    left_out = {path for path in left_out if not os.path.lexists(folder / path)}
    with suppress(GitFailed):
        sha = git(folder, "rev-parse", "--verify", "HEAD").decode().strip()
        if left_out:
            head = commit_source(repository, Commit(sha, ""), cache)
        elif tracked:
            origin = Origin(folder, sha, "", repository.objects())
            head = Revision(None, (), [origin], repository.prefix)
    # A sparse checkout lacks files that the tool still has.
    files = [file for file in head.files if file.path in left_out]
    absent, present = [], {}
    for path in {*working_paths(folder, cache), *wanted}:
        file = folder / path
        if file.is_relative_to(cache):
            continue
        if file.is_symlink() or file.is_file():
            present[path] = file.lstat()
        elif path in left_out:
            files += [each for each in head.files if each.path.startswith(f"{path}/")]
            absent += [path] if path in head.absent else []
        elif file.is_dir() and not any(file.iterdir()):  # A submodule that is not checked out.
            absent.append(path)

    like = head.origins[0].sha if head.origins else ""
    contents, room = {}, _HELD_BYTES
    for path, status in sorted(present.items(), key=lambda item: -item[1].st_mtime_ns):
        file, mode = folder / path, 0o100755 if status.st_mode & 0o100 else 0o100644
        if file.is_symlink():
            mode, contents[path] = LINK, os.fsencode(os.readlink(file))
        elif status.st_size <= room:
            contents[path] = file.read_bytes()
            room -= status.st_size
        blob = blob_id(contents.get(path, file), like)
        files.append(SourceFile(path, mode, blob, file, not status.st_mode & 0o004))
    return Revision(
        None, sorted(files), head.origins, head.prefix, sorted(absent), head.offline, contents
    )


def blob_id(content: bytes | Path, like: str) -> str:
    """Git's id for some bytes or a file, with the same hash function as the id `like`."""
    digest = hashlib.new("sha256" if len(like) == 64 else "sha1", usedforsecurity=False)
    if isinstance(content, bytes):
        digest.update(b"blob %d\0" % len(content))
        digest.update(content)
        return digest.hexdigest()
    with content.open("rb") as stream:
        digest.update(b"blob %d\0" % content.stat().st_size)
        return hashlib.file_digest(stream, lambda: digest).hexdigest()


def tracked_paths(folder: Path) -> set[str]:
    return set(_listed(folder, "--recurse-submodules"))


def ignored_paths(folder: Path) -> list[str]:
    """What git ignores. A folder that is ignored as a whole ends with a slash."""
    return _listed(folder, "--others", "--ignored", "--exclude-standard", "--directory")


def working_paths(folder: Path, cache: Path) -> Iterator[str]:
    """The files that git tracks or would add, those of submodules included."""
    listed = _listed(folder, "--cached", "--others", "--exclude-standard")
    if not listed:  # It is in no repository, or in one that ignores it.
        yield from (file.path for file in folder_tree(folder).files)
    for path in (name.rstrip("/") for name in listed):
        if (folder / path).is_relative_to(cache):
            continue
        if is_repository(folder / path) and not (folder / path).is_symlink():
            yield from (f"{path}/{inner}" for inner in working_paths(folder / path, cache))
        else:
            yield path


def _listed(folder: Path, *options: str) -> list[str]:
    try:
        return os.fsdecode(git(folder, "ls-files", "-z", *options)).split("\0")[:-1]
    except (GitFailed, FileNotFoundError):
        return []
