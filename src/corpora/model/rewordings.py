"""The words in which two findings differ. Changes with the same edit are one rewording."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import TYPE_CHECKING, NamedTuple

from corpora.model.measurements import Finding

if TYPE_CHECKING:
    from corpora.model.differences import Change

MANY = 5
"""From this many on, changes with the same edit are shown as one row."""
_WORDS = re.compile(r"\w+|\W")
_LETTER = re.compile(r"\w")
_MOST_EDITS = 1_000
"""Changes that have shown this many different edits are not searched further."""
_MOST_PAIRS = 10_000
"""difflib is cubic at worst, so a longer stretch counts as replaced whole."""

Replacements = tuple[tuple[str, str], ...]
"""Each stretch of words that went, with the one that came in its place. Either may be empty."""


class WordingChange(NamedTuple):
    message: Replacements
    detail: Replacements


def by_edit(changes: Sequence["Change"]) -> dict[WordingChange | None, list["Change"]]:
    """Changes by their edit. Under None are those in which more than words changed."""
    found: dict[WordingChange | None, list[Change]] = {}
    gone = came = ""
    alike: list[Change] = []
    for change in changes:
        old, new = change.old, change.new
        if not old or not new or old.value != new.value or old.fix != new.fix:
            found.setdefault(None, []).append(change)
        elif gone and old.detail == new.detail and _swaps(old.message, new.message, gone, came):
            alike.append(change)  # Trying the last edit is several times as fast as a search.
        else:
            edit = edit_of(old, new) if len(found) < _MOST_EDITS else None
            alike = found.setdefault(edit, [])
            alike.append(change)
            gone, came = edit.message[0] if edit and _is_one_swap(edit) else ("", "")
    return found


def _is_one_swap(edit: WordingChange) -> bool:
    return len(edit.message) == 1 and not edit.detail


def _swaps(old: str, new: str, gone: str, came: str) -> bool:
    """Whether `new` is `old` with `came` in place of the whole words `gone`."""
    before, found, after = old.partition(gone)
    if not found or new != f"{before}{came}{after}":
        return False
    return not _LETTER.search(before[-1:] + after[:1])


def edit_of(old: Finding, new: Finding) -> WordingChange:
    """What turns the message and the detail of one finding into those of the other."""
    message = () if old.message == new.message else _replacements(old.message, new.message)
    if old.detail == new.detail:
        return WordingChange(message, ())
    gone, came = differing_lines(old.detail, new.detail)
    return WordingChange(message, _replacements("\n".join(gone), "\n".join(came)))


def differing_lines(old: str, new: str) -> tuple[list[str], list[str]]:
    """The lines that each text has and the other lacks, or else those that only moved."""
    was, now = _middles(*(text.split("\n") if text else [] for text in (old, new)))
    if not was or not now or len(was) == len(now) == 1:
        return was, now
    gone, came = _missing_from(now, was), _missing_from(was, now)
    return (gone, came) if gone or came else (was, now)


def _missing_from(others: Sequence[str], lines: Sequence[str]) -> list[str]:
    """The lines that `others` lacks, or has less often."""
    spare, found = Counter(others), []
    for line in lines:
        spare[line] -= 1
        if spare[line] < 0:
            found.append(line)
    return found


def _middles(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """Both lists without the start and the end that they share."""
    start = next(compress(count(), map(ne, old, new)), min(len(old), len(new)))
    old, new = old[start:], new[start:]
    end = next(compress(count(), map(ne, reversed(old), reversed(new))), min(len(old), len(new)))
    return old[: len(old) - end], new[: len(new) - end]


@lru_cache(maxsize=1 << 14)
def _replacements(old: str, new: str) -> Replacements:
    if not old or not new:
        return ((old, new),)
    was, now = _middles(_WORDS.findall(old), _WORDS.findall(new))
    if not 1 < len(was) * len(now) <= _MOST_PAIRS:
        return (("".join(was), "".join(now)),)
    # With a number for each word, messages that differ only in their names are matched once.
    numbers = {" ": 0}
    shapes = [tuple([numbers.setdefault(w, len(numbers)) for w in side]) for side in (was, now)]
    return tuple(("".join(was[a:b]), "".join(now[c:d])) for a, b, c, d in _stretches(*shapes))


@lru_cache(maxsize=1 << 10)
def _stretches(old: tuple[int, ...], new: tuple[int, ...]) -> list[tuple[int, int, int, int]]:
    """Where two lists of words differ. A space, which is 0, does not end a stretch."""
    found: list[tuple[int, int, int, int]] = []
    for tag, a, b, c, d in SequenceMatcher(_is_space, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        if found and not any(old[found[-1][1] : a]):
            a, _, c, _ = found.pop()
        found.append((a, b, c, d))
    return found


def _is_space(word: int) -> bool:
    return word == 0
