"""Where two texts differ, line by line."""

from collections.abc import Sequence

_LIKELY_EDITS = 64
"""A first guess, which keeps the search quick where a long text has few edits."""


def split_lines(text: bytes) -> list[bytes]:
    """The lines with their endings. Only LF ends one, as in git, so that a link shows it."""
    *whole, last = text.split(b"\n")
    lines = [line + b"\n" for line in whole]
    if last:
        lines.append(last)
    return lines


def hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[range, range]]:
    """Each run of `old` lines that differs, with the run of `new` lines that replaces it."""
    from rapidfuzz.distance import Levenshtein

    found: list[tuple[range, range]] = []
    for verb, a, b, c, d in Levenshtein.opcodes(old, new, score_hint=_LIKELY_EDITS).as_list():
        if verb == "equal":
            continue
        if found and found[-1][0].stop == a:
            gone, came = found.pop()
            a, c = gone.start, came.start
        found.append((range(a, b), range(c, d)))
    return found
