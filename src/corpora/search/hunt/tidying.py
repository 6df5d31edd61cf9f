"""The last touches to a reduced case: a mutant's brackets, line breaks and long names go."""

import re
from collections.abc import Callable, Iterator
from string import ascii_lowercase

from corpora.model.languages import language_of
from corpora.search.hunt.material import is_valid
from corpora.search.hunt.tools import Files
from corpora.search.reduce.outline import LANGUAGES, parse_bytes

_MOST_BYTES = 400
_MOST_CANDIDATES = 20


def tidied(files: Files, holds: Callable[[Files], bool]) -> Iterator[Files]:
    """Ever shorter versions of a case of one small file, for each of which `holds` is true."""
    if len(files) != 1:
        return
    ((path, text),) = files.items()
    language, tried = language_of(path) or "", set[bytes]()
    if language not in LANGUAGES or len(text) > _MOST_BYTES:
        return
    for simplify in (_joined, _unwrapped, _renamed):
        candidates = simplify(text, language)
        while len(tried) < _MOST_CANDIDATES and (shorter := next(candidates, None)):
            if len(shorter) >= len(text) or shorter in tried or not is_valid(shorter, language):
                continue
            tried.add(shorter)
            if holds({path: shorter}):
                text, candidates = shorter, simplify(shorter, language)
                yield {path: text}


def _joined(text: bytes, _language: str) -> Iterator[bytes]:
    """The text without the white space inside its brackets, and then as one line."""
    tight = re.sub(rb"(?<=[(\[{])\s+|\s+(?=[)\]}])", b"", text)
    yield tight
    yield re.sub(rb"\s+(?=\S)", b" ", tight.lstrip())


def _spans(text: bytes, language: str, kind: str) -> list[tuple[int, int]]:
    """Where the nodes of a type lie, in order."""
    parsed = parse_bytes(text, language)
    spans, pending = [], [parsed.root] if parsed else []
    while pending:
        node = pending.pop()
        pending += node.named_children
        if kind in node.type:
            spans.append((node.start_byte, node.end_byte))
    return sorted(spans)


def _unwrapped(text: bytes, language: str) -> Iterator[bytes]:
    for start, end in _spans(text, language, "parenthesized"):
        yield text[:start] + text[start + 1 : end - 1].strip() + text[end:]


def _renamed(text: bytes, language: str) -> Iterator[bytes]:
    names = dict.fromkeys(text[start:end] for start, end in _spans(text, language, "identifier"))
    free = [letter.encode() for letter in ascii_lowercase if letter.encode() not in names]
    for name in names if free else ():
        yield re.sub(rb"\b%s\b" % re.escape(name), free[0], text)
