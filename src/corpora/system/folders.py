"""Any folder as a `Tree`: the files that no .gitignore excludes, found without git.

Links are listed and never followed. Git's index and the user's own ignore file are not read, so
the answer depends on the folder alone.

Walkers built on Rust's `ignore` crate, such as rignore, list other files than git does: they expand
`{a,b}`, follow a linked .gitignore, and stop reading one at a byte that is not UTF-8.
"""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from corpora.errors import CorporaError, UsageError
from corpora.model.trees import Mode, Tree, TreeFile
from corpora.system.gitignore import IgnoreRule, is_ignored, rules_in


def folder_tree(path: Path) -> Tree:
    """The files under a folder, less what its own and its parents' .gitignore files exclude.

    Parents count up to the repository's root, or all the way outside a repository. If they exclude
    the folder itself they are set aside, since it was asked for by name.
    """
    root = Path(os.path.realpath(path))
    if not os.path.isdir(root):
        raise UsageError(f"{path} is not a folder. Name one that exists.")
    try:
        return Tree(root, tuple(sorted(_walk(root, _inherited(root)[1]))))
    except OSError as error:
        raise CorporaError(
            f"cannot read {error.filename}: {error.strerror}. "
            "Make it readable, or list it in .gitignore."
        ) from error


def enclosing(folder: Path) -> list[Path]:
    """A folder and each parent whose tree includes it, nearest first, within one repository."""
    top, _ = _inherited(folder)
    return [parent for parent in (folder, *folder.parents) if parent.is_relative_to(top)]


def is_repository(folder: Path | str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def _inherited(root: Path) -> tuple[Path, list[IgnoreRule]]:
    """The highest folder whose rules reach `root`, and the rules above `root`."""
    top = Path(root.anchor)
    rules: list[IgnoreRule] = []
    for folder in reversed((root, *root.parents)):
        if is_repository(folder) or is_ignored(str(folder), True, rules):
            top, rules = folder, []
        if folder != root:
            rules += rules_in(str(folder))
    return top, rules


def _walk(root: Path, inherited: list[IgnoreRule]) -> Iterator[TreeFile]:
    pending = [(str(root), "", inherited)]
    while pending:
        folder, prefix, above = pending.pop()
        rules = ([] if is_repository(folder) else above) + rules_in(folder)
        with os.scandir(folder) as entries:
            for entry in entries:
                is_folder = entry.is_dir(follow_symlinks=False)
                if entry.name == ".git" or is_ignored(entry.path, is_folder, rules):
                    continue
                if is_folder:
                    pending.append((entry.path, f"{prefix}{entry.name}/", rules))
                    continue
                status = entry.stat(follow_symlinks=False)
                if mode := _mode(status.st_mode):
                    yield TreeFile(prefix + entry.name, mode, status.st_size)


def _mode(bits: int) -> Mode | None:
    """None for a pipe, a socket or a device, which git leaves out too."""
    if stat.S_ISREG(bits):
        return "executable" if bits & stat.S_IXUSR else "file"
    return "symlink" if stat.S_ISLNK(bits) else None
