"""Character classes such as `[[:digit:]]`, which git's patterns have and pathspec's lack."""

import re

# These ranges leave out "/", and none starts with "!" or "^".
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": " \t",
    "cntrl": "\x01-\x1f\x7f",
    "digit": "0-9",
    "graph": "0-~!-.",
    "lower": "a-z",
    "print": "0-~ -.",
    "punct": ":-@!-.[-`{-~",
    "space": " \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_CLASS = re.compile(r"(?<=.)\[:(\w*):\]")
_ESCAPE_OR_BRACKETS = re.compile(r"\\.|\[[!^]?\]?(?:\[:\w*:\]|[^]])*+\]")


def without_classes(pattern: str) -> str:
    """The same pattern with its classes written as ranges. KeyError for an unknown one."""

    def as_ranges(brackets: re.Match[str]) -> str:
        return _CLASS.sub(lambda found: _CLASSES[found[1]], brackets[0])

    return _ESCAPE_OR_BRACKETS.sub(as_ranges, pattern)
