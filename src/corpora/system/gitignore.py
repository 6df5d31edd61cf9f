"""Read a folder's .gitignore, and match one entry at a time against it, as git does."""

import codecs
import os
import re
from pathlib import Path
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from corpora.model.character_classes import without_classes

# pathspec lets a pattern match everything under a folder, so `!docs` would bring back an ignored
# `docs/a.log`. Git matches one entry at a time. A last segment that no name can hold, added to both
# the pattern and the path, restores that.
_END = "/\0"


class IgnoreRule(NamedTuple):
    base: str
    """The folder of its file, ending in a slash."""
    pattern: GitIgnoreSpecPattern
    folders_only: bool


def is_ignored(path: str, is_folder: bool, rules: list[IgnoreRule]) -> bool:
    """Whether the last rule that matches an absolute path excludes it."""
    for base, pattern, folders_only in reversed(rules):
        if (is_folder or not folders_only) and pattern.match_file(path[len(base) :] + _END):
            return bool(pattern.include)
    return False


def rules_in(folder: str) -> list[IgnoreRule]:
    """The rules that a folder holds, weakest first."""
    base = os.path.join(folder, "")
    return [
        rule
        for name in (".git/info/exclude", ".gitignore")
        for line in _lines(base + name)
        if (rule := _rule(base, line))
    ]


def _lines(path: str) -> list[str]:
    if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return []
    # Patterns are paths, so they are decoded as paths are. Git skips a byte order mark.
    return re.split("\r?\n", os.fsdecode(Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)))


def _rule(base: str, line: str) -> IgnoreRule | None:
    """None for a comment, a blank line, or a pattern that git would never match."""
    text = re.sub(r"(?<![\\ ]) +$|(?<=\\ ) +$", "", line)
    sign, glob = ("!", text[1:]) if text.startswith("!") else ("", text)
    glob, folders_only = glob.removesuffix("/"), glob.endswith("/")
    if line.startswith("#") or not glob or glob.endswith("\\"):
        return None
    if "/" not in glob:
        glob = f"**/{glob}"
    if glob.endswith("/**"):
        glob += "/*"
    try:
        glob = without_classes(glob)
        return IgnoreRule(base, GitIgnoreSpecPattern(sign + glob + _END), folders_only)
    except (KeyError, ValueError, re.error):
        return None
