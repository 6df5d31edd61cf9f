"""The parts of a file, by a tree-sitter grammar."""

import re
from functools import cache

from corpora.search.reduce.parts import Part, split_text
from corpora.syntax.parsing import Parsed, parse

LANGUAGES = frozenset(
    {"csharp", "go", "java", "javascript", "python", "shell", "tsx", "typescript"}
)

_SEQUENCES = re.compile(
    r"module|program|source_file|compilation_unit|\w*block|\w+_body|\w*declaration_list"
    r"|statement_list|enum_body_declarations|import_spec_list|object_type|interface_type"
    r"|switch_(case|default|section|block_statement_group)|\w+_case"
)
_SHELL_SEQUENCES = re.compile(
    r"program|subshell|do_group|(compound|if|case)_statement|el(se|if)_clause|case_item"
)
_CLAUSES = re.compile(
    r"(elif|else|except|catch|finally)_clause|decorator|preproc_\w+|\w+_case|\w*comment"
)
_HEADS = {"condition", "value", "type", "communication"}
_TEXTS = re.compile(r"\w*(comment|content|fragment|text)|raw_string|heredoc_body")
_QUOTES = {"string_start", "string_end", "heredoc_start", "heredoc_end", "switch_label"}


def parse_bytes(data: bytes, language: str) -> Parsed | None:
    """The syntax tree, unless the file is too complex. Stray bytes count as letters."""
    text = re.sub("[\udc80-\udcff]", "_", data.decode(errors="surrogateescape"))
    parsed = parse(text.encode(), language)
    return parsed if isinstance(parsed, Parsed) else None


@cache
def _is_one_of(kinds: re.Pattern[str], kind: str) -> bool:
    return bool(kinds.fullmatch(kind))


def parts_of(parsed: Parsed) -> Part:
    data = parsed.source
    sequences = _SHELL_SEQUENCES if parsed.language == "shell" else _SEQUENCES
    root = Part(parsed.root.type, 0, len(data))
    pending = [(parsed.root, root)]
    while pending:
        node, part = pending.pop()
        is_sequence = part is root or _is_one_of(sequences, part.kind)
        for index, child in enumerate(node.children):
            kind, start, end = child.type, child.start_byte, child.end_byte
            while end > start and data[end - 1] in b"\r\n":
                end -= 1
            if start == end and not child.is_named:
                continue
            if kind.startswith("preproc_") and part.children and part.children[-1].kind == "#":
                start = part.children.pop().start  # C#'s grammar leaves it out of the directive.
            if not child.is_named or kind in _QUOTES:
                part.add(Part(kind, start, end, named=False))
                continue
            role = node.field_name_for_child(index) or ""
            listed = is_sequence and role not in _HEADS and kind != "statement_list"
            statement = listed or _is_one_of(_CLAUSES, kind)
            inner = part.add(Part(kind, start, end, role=role, statement=statement))
            if _is_one_of(_TEXTS, kind):
                split_text(inner, data)
            elif child.child_count and not inner.is_preprocessor:
                pending.append((child, inner))
    return root
