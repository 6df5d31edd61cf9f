"""Making a tree ready for a command. The tool sees a copy, with no way back to the original."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.presets import silencers
from corpora.errors import EmptyScope
from corpora.model.measurements import NOT_ENFORCED, Context
from corpora.model.text import counted, printable, some
from corpora.model.trees import Mode, Tree, TreeFile
from corpora.system.confinement import unenforced
from corpora.system.copies import copy_tree
from corpora.system.file_types import with_file_types
from corpora.system.files import walk
from corpora.tool.directory import RunDirectory, run_directory
from corpora.tool.formats.tree import files_outside_caches
from corpora.tool.outcome import bad_ending
from corpora.tool.tally import Tally


class Prepared(NamedTuple):
    """A copy of a tree in which the command can run, once or many times."""

    directory: RunDirectory
    definition: Definition
    tree: Tree
    before: Tree
    """The files as the command finds them, in a place that it does not write to."""
    warnings: list[str]

    def tally(self) -> Tally:
        """An empty collector of findings in this copy."""
        directory = self.directory
        keep = directory.context.findings
        return Tally(self.tree, directory.copy, directory.masks, directory.settings, keep=keep)


@contextmanager
def prepare(tree: Tree, definition: Definition, context: Context) -> Iterator[Prepared]:
    """Copy a tree and run `setup` in the copy, which is removed afterwards."""
    tree = with_file_types(tree, definition.languages, definition.file_types, definition.dir)
    settings = definition.settings
    setup = steps(settings.setup)
    label = f"{definition.name}-{tree.pin.short if tree.pin else tree.root.name}"
    with run_directory(
        settings, context, label, name=tree.root.name, pin=tree.pin, at=tree.run_at
    ) as directory:
        copy = copy_tree(tree, directory.copy)
        warnings = _cut_links(copy, "out of the tree", lambda to: not to.is_relative_to(copy.root))
        directory.lists = {
            "args": definition.args,
            "paths": [*map(as_operand, definition.paths or ["."])],
        }
        if definition.args and not settings.uses("args"):
            warnings.append('its "args" were not used, since the command has no {args}')
        if definition.replaces_setup:
            warnings.append('its "setup" runs in place of the measurer\'s, and not after it')
        warnings += _skipped(tree, definition)
        if settings.sandbox and (rules := unenforced()):
            warnings.append(NOT_ENFORCED + ", or ".join(rules))
        for step in setup:
            # Installers print the tracebacks of attempts that they recover from.
            if ending := bad_ending(directory.run(step, crashes=False, installs=True)):
                raise directory.error(ending)
        directory.end_stage()
        present = [path for path in definition.paths if (copy.root / path).exists()]
        if (missing := sorted({*definition.paths} - {*present})) and not context.probe:
            message = f'its "paths" has "{missing[0]}", which is not in scope. Correct it.'
            raise EmptyScope(printable(message))
        directory.lists["paths"] = [*map(as_operand, present or ["."])]
        # Tools fail on a link whose target is excluded. It is cut late, as `setup` may make one.
        warnings += _cut_links(copy, "nowhere", lambda to: not os.path.exists(to))
        rewrites = settings.format == "tree" or settings.idempotent or settings.runs_on_each_file
        before = _snapshot(tree, directory) if (setup and rewrites) or settings.verify else tree
        yield Prepared(directory, definition, tree, before, warnings)


def as_operand(path: str) -> str:
    """A relative path that no program takes for an option, or for a file of arguments."""
    return f"./{path}" if path.startswith(("-", "@", "+")) else path


def _skipped(tree: Tree, definition: Definition) -> Iterator[str]:
    """Warn of the source files in scope that a preset keeps from the tool, or that silence it."""
    settings = definition.settings
    if not settings.preset:
        return
    patterns, marks = settings.skipped(), silencers(settings.preset)
    if not (patterns or marks):
        return
    groups = settings.implied()["languages"]
    read = definition.languages if groups == "auto" else set().union(*groups.values())
    named = (file for file in tree.files if definition.names(file.path))
    sources = [file for file in named if tree.language_of(file.path) in read]
    if paths := [f.path for f in sources if any(re.search(each, f.path) for each in patterns)]:
        what = f"the {settings.preset} preset leaves out {counted(len(paths), 'file')}"
        yield f'{what}, which "exclude" can take out of scope: {some(paths, 3)}'
    holders: dict[str, list[str]] = {mark: [] for mark in marks}
    for file in sources if marks and settings.unread != "ignore" else ():
        content = (tree.root / file.path).read_bytes() if file.regular else b""
        for mark in marks:
            if re.search(mark.encode(), content):
                holders[mark].append(file.path)
    for mark, paths in holders.items():
        if paths:
            where = f"{counted(len(paths), 'file')} with {marks[mark]}"
            yield f"findings may be hidden in {where}: {some(paths, 3)}"


def _cut_links(copy: Tree, where: str, unwanted: Callable[[Path], bool]) -> list[str]:
    """Remove the tracked links whose final target is unwanted, and say which they were."""
    links = (copy.root / file.path for file in copy.files if file.mode == "symlink")
    cut = [link for link in links if link.is_symlink() and unwanted(Path(os.path.realpath(link)))]
    for link in cut:
        link.unlink()
    names = [link.relative_to(copy.root).as_posix() for link in cut]
    return [f"links that lead {where} were left out: {some(names)}"] if cut else []


def _snapshot(tree: Tree, directory: RunDirectory) -> Tree:
    """The copy as `setup` left it, so that its work is not taken for the formatter's.

    `verify` runs there too, so it then gets all that `setup` made.
    """
    tracked, start = {file.path for file in tree.files}, len(str(directory.copy)) + 1
    found = sorted(
        TreeFile(entry.path[start:], _mode(entry))
        for entry in walk(directory.copy)
        if entry.is_file(follow_symlinks=False) or entry.is_symlink()
    )
    counted_paths = tracked.union(files_outside_caches(directory.copy))
    sources = tuple(file for file in found if file.path in counted_paths)
    copied = tuple(found) if directory.settings.verify else sources
    root = directory.base / "before" / directory.copy.name
    return replace(copy_tree(Tree(directory.copy, copied), root), files=sources)


def _mode(entry: os.DirEntry[str]) -> Mode:
    if entry.is_symlink():
        return "symlink"
    return "executable" if entry.stat().st_mode & stat.S_IXUSR else "file"
