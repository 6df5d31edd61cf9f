"""Telling apart the lines that follow a finding in text output."""

import re
from collections.abc import Callable

from corpora.model.trees import Tree
from corpora.tool.masks import Masks

# `12 | source` and the bare bar under it, as in gcc, clang, rustc and ruff.
_GUTTER = re.compile(r"\s*+(?:(?:>\s*+)?(?:\d++|\+\+\+|\.\.\.)?\s*+[|\u2502]|\.\.\.\s*+$)")
# A line of a suggested fix, as in `12 + new`. Only after a gutter does it differ from a list item.
_FIX = re.compile(r"(?:\s*+\d++)?\s++[-+~](?:\s|$)")
_CARETS = re.compile(r"[~\s]*+\^[~^-]*+(?:\s|$)|\s*+~[~\s]*+$")
# An indented line, a note with or without a place, or a place in Pylint's duplicate-code.
_CONTINUES = re.compile(r"\s|(?:\S.*?[\d)]: )?(?i:note|help|hint):|==\S+:\[\d+:\d+\]")
_DUPLICATE = re.compile(r"==(\S+):\[(\d{1,9}):(\d{1,9})\]")

CONTEXT = re.compile(
    r"""(?:In\ file\ included|\s+)\ from\ .+:\d+[:,]$
    | (?:\S.*?:\ )?(?:In\ (?:\w+\ )*(?:function|\w+structor|instantiation|substitution)\b.*[:,]
                    | At\ (?:top\ level|global\ scope):)$
    | \S.*?:\d+:\ {3}(?:recursively\ )?required\ (?:from|by)\b
    | \s+inlined\ from\ .+[:,]$
    | \*{13}\ Module\ """,
    re.VERBOSE,
)
"""The lines by which gcc, clang and Pylint introduce the next finding."""


def module_lines(tree: Tree, module: str) -> list[list[str]]:
    """The lines of each file that may be this Python module."""
    stem = "/" + module.replace(".", "/")
    names = (f"{stem}.py", f"{stem}.pyi", f"{stem}/__init__.py")
    paths = [each.path for each in tree.files if each.regular and f"/{each.path}".endswith(names)]
    return [(tree.root / path).read_text("utf-8", "replace").split("\n") for path in paths]


class Continuation:
    """Collects the detail of one finding from the lines under it, less any quoted source."""

    def __init__(self, masks: Masks, sources: Callable[[str], list[list[str]]]) -> None:
        self.lines: list[str] = []
        self._masks, self._sources = masks, sources
        self._duplicated: set[str] = set()
        self._open = True
        self._in_gutter = False

    def take(self, line: str, following: str) -> bool:
        """Read a line that is no finding, and say whether it belongs to this one."""
        # Pylint quotes one of the duplicates, and which one varies from run to run.
        if self._duplicated and line.removesuffix(" (duplicate-code)").strip() in self._duplicated:
            return True
        if place := _DUPLICATE.match(line):
            for lines in self._sources(place[1]):
                self._duplicated.update(map(str.strip, lines[int(place[2]) : int(place[3])]))
        self._in_gutter = bool(_GUTTER.match(line) or (self._in_gutter and _FIX.match(line)))
        if self._in_gutter or _CARETS.match(line):
            return True
        # Source with no gutter, as mypy and Pyflakes quote it, is known by the carets under it.
        if _CARETS.match(following) and line.strip():
            return True
        # The lines that say how a header was included may come before a note.
        if not self._open or CONTEXT.match(line[:1000]):
            return False
        self._open = bool(line.strip() and _CONTINUES.match(line))
        if self._open and not self._masks.covers(line):
            self.lines.append(line.rstrip())
        return self._open
