"""Verify that an entry is the pinned commit: a real `.git`, HEAD at the pin, and every file."""

from contextlib import suppress
from pathlib import Path

from corpora.cache.comparison import TreeComparison, compare
from corpora.cache.deadline import Deadline
from corpora.cache.git import create_repository
from corpora.cache.objects import Listing, MissingObject, git_reader, list_commit, proof_reader
from corpora.errors import AlteredTree, FetchError
from corpora.model.pins import Pin
from corpora.model.text import counted, printable, some
from corpora.system.files import scratch_folder


def verify(entry: Path, pin: Pin, deadline: Deadline) -> TreeComparison:
    """Verify an entry without writing. Raises AlteredTree, or FetchError if it is unreadable."""
    try:
        comparison = compare(entry, _listing(entry, pin, deadline))
    except MissingObject as error:
        raise altered(entry, pin, f"in its .git, {error}") from None
    except OSError as error:
        raise FetchError(f"cannot verify {entry}: {error}") from error
    if comparison.differences:
        raise altered(entry, pin, describe(comparison))
    return comparison


def altered(entry: Path, pin: Pin, how: str) -> AlteredTree:
    return AlteredTree(
        f"the cached tree is not the pinned commit: {how}. It was left as it is, in {entry}. "
        f"To replace it, run `corpora fetch --repair {pin.repo}`."
    )


def describe(comparison: TreeComparison) -> str:
    return printable(some([f"{path} {what}" for path, what in comparison.differences], 5))


def unfetched_warnings(comparison: TreeComparison) -> tuple[str, ...]:
    """Warn of submodules and Git LFS files, whose content is not fetched."""
    submodules = [file.path for file in comparison.files if file.mode == "submodule"]
    kinds = (
        (submodules, "submodule", "not fetched"),
        (comparison.lfs_pointers, "Git LFS file", "present only as a pointer"),
    )
    return tuple(
        printable(f"{counted(len(paths), noun)}, {state}: {some(paths, 3)}")
        for paths, noun, state in kinds
        if paths
    )


def _listing(entry: Path, pin: Pin, deadline: Deadline) -> Listing:
    git_dir = entry / ".git"
    if git_dir.is_symlink() or not (git_dir / "HEAD").is_file():
        raise altered(entry, pin, "it has no .git folder of its own")
    if (git_dir / "HEAD").read_bytes().strip() != pin.sha.encode():
        with git_reader(git_dir, deadline) as read:
            head = read("HEAD")
        if head is None or head.name != pin.sha:
            raise altered(entry, pin, f"HEAD is at {head.name if head else 'no readable commit'}")
    with suppress(MissingObject):
        return list_commit(proof_reader(git_dir), pin.sha)[0]
    # Another program made this entry, or its proof is damaged. Git is shown its objects only,
    # since the rest of a restored `.git` may lack the empty folders that git insists on.
    with scratch_folder() as stand_in:
        create_repository(stand_in)
        with git_reader(stand_in, deadline, GIT_OBJECT_DIRECTORY=str(git_dir / "objects")) as read:
            return list_commit(read, pin.sha)[0]
