"""Telling which of the lines beside the findings say something about a file of the corpus."""

import re
from collections.abc import Collection

_LONGEST = 1000
_MOST_PIECES = 8
"""A name may hold spaces and brackets, and is then made of several pieces."""
_PIECE = re.compile(r"[(\[]|[^\s\"'`:;,=|()<>\[\]]+(?<!\.)")
_LINE_NUMBER = re.compile(r"[:(]\d+(?![\d/%])|\W*line \d")
_DURATION = re.compile(r"\{time\}\W*$")
_COUNT = re.compile(r"\b(?:\d+|no) (?:error|file|finding|issue|line|problem|warning)s?\b", re.I)
_WORD = re.compile(r"[^\W\d]+|%|\d/\d")
_PROGRESS = re.compile(
    r"""(?:analy[sz]|check|compil|finish|index|lint|load|pars|process|scann|start|visit)(?:ing|ed)
    | reading | running | done | ok | passed | unchanged | info | debug | time | took | % | \d/\d
    | found | total | file | and | in | of | on
    """,
    re.VERBOSE | re.IGNORECASE,
)


def tells_of_a_file(line: str, files: Collection[str]) -> bool:
    """Whether a masked line names one of the files, and is not progress, a timing or a count."""
    text = line[:_LONGEST].replace("\\", "/")
    spans = [piece.span() for piece in _PIECE.finditer(text)]
    for number, (start, _) in enumerate(spans):
        for _, end in spans[number : number + _MOST_PIECES]:
            if (name := text[start:end]).removeprefix("./") not in files:
                continue
            if _LINE_NUMBER.match(text, end):
                return True
            # A file such as `build` is also a word.
            if not name.isalnum() or name == text.partition(":")[0]:
                return not _is_chatter(f"{text[:start]} {text[end:]}")
    return False


def _is_chatter(rest: str) -> bool:
    words = _WORD.findall(_COUNT.sub("total", rest))
    return bool(_DURATION.search(rest) or (words and all(map(_PROGRESS.fullmatch, words))))
