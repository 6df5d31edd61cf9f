"""Guessing from names what a case needs. A wrong guess costs runs, never the result."""

import re
from collections import Counter

from corpora.search.reduce.outline import Outline
from corpora.search.reduce.parts import Part

_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_NAMING = {"name", "left", "pattern"}
_NOT_NAMING = {"body", "value", "right", "parameters", "arguments", "consequence", "condition"}
_IMPORT = re.compile(rb"(?:import|using|use|from|#\s*include)\b")
_IMPORT_WORDS = {b"import", b"using", b"use", b"from", b"as", b"include", b"type", b"static"}
_QUALIFIER = re.compile(rb"\b\w+(?:::|\\)")
_DIRECTIVE = re.compile(rb"#!|from __future__|['\"]use strict|package\b|#\s*include ?[<\"]")
_DECLARED = re.compile(
    rb"\b(?:fn|def|struct|enum|class|trait|type|let(?: mut)?|const|static|define)\s+(\w+)"
    rb"|(\w+)\s*=[^=]|&(\w+)$"
)


def words(text: bytes) -> set[bytes]:
    return set(_WORD.findall(text))


def count_words(text: bytes) -> Counter[bytes]:
    return Counter(_WORD.findall(text))


def is_word(text: bytes) -> bool:
    return bool(_WORD.fullmatch(text))


def is_directive(outline: Outline, part: Part) -> bool:
    """Whether it changes how the whole file is read, though nothing mentions it."""
    return bool(_DIRECTIVE.match(outline.source.data, part.start))


def _is_name(part: Part) -> bool:
    if part.role == "declarator":  # In C, the name is the innermost of several.
        return part.kind.endswith("identifier")
    if part.parent and part.parent.kind == "impl_item":
        return part.role == "type"
    return part.role in _NAMING and part.kind != "command_name"


def declared(outline: Outline, part: Part) -> set[bytes]:
    """The names that a part defines or imports."""
    text = outline.text(part)
    if part.is_comment or part.is_text:
        return set()
    if _IMPORT.match(text) or part.kind.startswith("import"):
        return words(_QUALIFIER.sub(b"", text)) - _IMPORT_WORDS
    if not outline.language:
        return {b"".join(groups) for groups in _DECLARED.findall(text.partition(b"\n")[0])}
    if not part.statement and is_word(text):
        return {text}
    names: set[bytes] = set()
    level = [part]
    for _ in range(4):
        inner = [child for outer in level for child in outer.code()]
        for child in inner:
            if _is_name(child):
                names |= words(outline.text(child))
            elif child.statement and child.kind.startswith("import"):
                names |= words(outline.text(child)) - _IMPORT_WORDS
        # Below an `if` or a `try` there are definitions too, but below a name they are local.
        level = (
            [] if names else [c for c in inner if c.role not in _NOT_NAMING or c.kind == "block"]
        )
    return names
