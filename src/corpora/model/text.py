"""Decoding text, showing it safely, and phrases that messages share."""

import json
import re
from collections.abc import Sequence

_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def detect_encoding(data: bytes) -> str:
    """The codec that the first four bytes call for: UTF-8, UTF-16 or UTF-32."""
    return json.detect_encoding(data)


def decode(data: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, UTF-16 or UTF-32, and drop the byte order mark."""
    return data.decode(detect_encoding(data), errors)


def printable(text: str) -> str:
    """One line, with control characters, direction overrides and stray bytes spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def has_word(text: str) -> bool:
    """Whether a text says anything, as a reason must."""
    return any(each.isalnum() for each in text)


def counted(number: int, singular: str, plural: str = "") -> str:
    """`1 kind`, `2 kinds`."""
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def some(names: Sequence[str], most: int = 8) -> str:
    """A list that stays readable: `a, b and 40 more`."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest} more" if rest > 0 else "")


def did_you_mean(word: str, choices: Sequence[str], likeness: float = 0.6) -> str:
    """` Did you mean "x"?` for the nearest choice, or nothing when none is near."""
    from difflib import get_close_matches

    folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(word[:200].casefold(), folded, n=1, cutoff=likeness)
    return f' Did you mean "{folded[near[0]]}"?' if near else ""
