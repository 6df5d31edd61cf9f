"""The diffs that the review page shows, whole and with their tabs.

Each is a text whose lines start with "-" if they go, "+" if they come, and " " if they stay.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from corpora.model.differences import Change, Hunk

_HEADER = re.compile(r"@@ -(\d{1,18})")
_CONTEXT = 3


def unchanged_lines(patch: str) -> dict[int, str]:
    """The lines of context in a patch, by their number in the old output."""
    lines, number = {}, 0
    for line in patch.split("\n"):
        if header := _HEADER.match(line):
            number = int(header[1])
        elif line.startswith(" "):
            lines[number] = line
        if line.startswith((" ", "-")):
            number += 1
    return lines


def hunk_diff(hunk: Hunk, unchanged: Mapping[int, str]) -> str:
    """A hunk between the unchanged lines next to it."""
    gone, came = _signed("-", hunk.old), _signed("+", hunk.new)
    first, end = hunk.old_line, hunk.old_line + hunk.old.count("\n")
    start, stop = first, end
    while start - 1 in unchanged and first - start < _CONTEXT:
        start -= 1
    while stop in unchanged and stop - end < _CONTEXT:
        stop += 1
    lines = [unchanged[number] for number in range(start, first)]
    lines += [*gone, *came, *(unchanged[number] for number in range(end, stop))]
    if all(line.endswith("\r") for line in lines):
        lines = [line[:-1] for line in lines]
    return "\n".join(lines)


def _signed(sign: str, text: str) -> list[str]:
    *lines, unended = text.split("\n")
    signed = [sign + line for line in lines]
    return [*signed, sign + unended, "\\ No newline at end of file"] if unended else signed


def fix_diff(change: Change) -> tuple[str, str]:
    """A heading, and the code after one side's fix against that after the other's."""
    if not (change.site and change.site.fixed):
        return "", ""
    from rapidfuzz.distance import Levenshtein

    _, old, new = change.site.fixed
    if not change.new:
        heading, old, new = "What its fix did", new, old
    elif not (change.old and change.old.fix):
        heading = "What its new fix does" if change.old else "What its fix does"
    elif not change.new.fix:
        heading = "The code after the old fix (-), and as it now stays (+)"
    else:
        heading = "The code after the old fix (-), and after the new fix (+)"
    if old == new:
        heading = "The fix has other edits, which give the same code"
    lines: list[str] = []
    gone: list[str] = []
    came: list[str] = []
    for verb, a, b, c, d in Levenshtein.opcodes(old, new).as_list():
        if verb == "equal":
            lines += [*gone, *came, *(f" {line}" for line in old[a:b])]
            gone, came = [], []
        else:
            gone += [f"-{line}" for line in old[a:b]]
            came += [f"+{line}" for line in new[c:d]]
    return heading, "\n".join([*lines, *gone, *came])


@lru_cache(maxsize=1 << 10)
def detail_diff(old: str, new: str) -> str:
    """The lines that only one detail has. If only their order changed, it is all of them."""
    if old == new:
        return ""
    was, now = (text.split("\n") if text else [] for text in (old, new))
    gone = list((Counter(was) - Counter(now)).elements())
    came = list((Counter(now) - Counter(was)).elements())
    if not (gone or came):
        gone, came = was, now
    return "\n".join([*(f"-{line}" for line in gone), *(f"+{line}" for line in came)])
