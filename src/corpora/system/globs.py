"""Path patterns, in .gitignore's syntax."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from corpora.model.character_classes import without_classes
from corpora.model.trees import Tree


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether a relative path matches the patterns."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(map(without_classes, patterns)).match_file


def narrow(tree: Tree, include: Sequence[str], exclude: Sequence[str]) -> Tree:
    """The files that match `include` (all, if it is empty) and do not match `exclude`."""
    files = tree.files
    if include:
        wanted = matcher(include)
        files = tuple(file for file in files if wanted(file.path))
    if exclude:
        unwanted = matcher(exclude)
        files = tuple(file for file in files if not unwanted(file.path))
    return replace(tree, files=files)
