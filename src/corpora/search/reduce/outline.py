"""One version of one file, with its parts: by a grammar, or else by lines and brackets."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby

from corpora.model.languages import language_of
from corpora.search.reduce import validity
from corpora.search.reduce.parts import Part, split_text
from corpora.search.reduce.source import Source, indent, line_start
from corpora.syntax import grammars
from corpora.syntax.parsing import Parsed, parse

_TOKEN = re.compile(
    rb"""(?P<comment>(?<!\S)(?://|\#(?=\s))[^\r\n]*|/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/)
    |(?P<string>"(?:[^"\\\n]|\\.)*+"|'\\?.'|(?<![\w&<])'[^'\n()\[\]{}]*')
    |(?P<word>[\w\x80-\xff]+)|\n|\S""",
    re.VERBOSE,
)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_CONTINUES = re.compile(rb"\{|(?:end|fi|done|esac|else|where)\b(?!\s*[:=])")


def parts_by_lines(data: bytes) -> Part:
    # The tokens of each bracket that is still open, after those of the file itself.
    levels: list[list[Part]] = [[]]
    for match in _TOKEN.finditer(data, line_start(data, 0)):
        token = _token(match)
        if token.kind in _OPENERS.values():
            levels.append([token])
        elif len(levels) > 1 and _OPENERS.get(token.kind) == levels[-1][0].kind:
            opener, *inside = levels.pop()
            group = Part("brackets", opener.start, token.end, named=False)
            group.add(opener)
            _arrange(group, inside, data)
            group.add(token)
            levels[-1].append(group)
        else:
            levels[-1].append(token)
    root = Part("file", 0, len(data))
    _arrange(root, [token for level in levels for token in level], data)
    return root


def _token(match: re.Match[bytes]) -> Part:
    kind = match.lastgroup or match[0].decode()
    token = Part(kind, *match.span(), named=kind == "comment", statement=kind == "comment")
    if kind == "comment":
        split_text(token, match.string)
    elif kind == "string":
        split_text(token.add(Part("content", token.start + 1, token.end - 1, False)), match.string)
    return token


def _arrange(parent: Part, tokens: list[Part], data: bytes) -> None:
    """Add the tokens as lines, each of which holds the more deeply indented lines after it."""
    lines = [list(run) for ends, run in groupby(tokens, lambda t: t.kind == "\n") if not ends]
    if parent.kind == "brackets" and sum(map(len, lines)) == len(tokens):
        _add_items(parent, tokens)
        return
    open_lines: list[tuple[int, Part]] = []
    for line in lines:
        start, end = line[0].start, line[-1].end
        depth = indent(data, start)
        continues = bool(_CONTINUES.match(data, start))
        while open_lines and open_lines[-1][0] >= depth + continues:
            open_lines.pop()
        for _, outer in open_lines:
            outer.end = end
        holder = open_lines[-1][1] if open_lines else parent
        if not open_lines or open_lines[-1][0] < depth:
            holder = holder.add(Part("line", start, end, statement=True))
            open_lines.append((depth, holder))
        for token in line:
            holder.add(token)


def _add_items(parent: Part, tokens: list[Part]) -> None:
    for is_comma, run in groupby(tokens, lambda token: token.kind == ","):
        members = list(run)
        holder = parent
        if not is_comma:
            holder = parent.add(Part("item", members[0].start, members[-1].end))
        for token in members:
            holder.add(token)


LANGUAGES = grammars.LANGUAGES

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
_C_SEQUENCES = re.compile(
    r"(compound|case)_statement|\w*declaration_list|preproc_(if|ifdef|else|elif|elifdef)"
)
_C_CLAUSES = re.compile(r"(else|catch)_clause|comment")
# By language, the parts whose children are statements, and those that are one wherever they are.
_OWN_KINDS = {
    "c": (_C_SEQUENCES, _C_CLAUSES),
    "cpp": (_C_SEQUENCES, _C_CLAUSES),
    "php": (
        re.compile(r"(compound|case|default)_statement|\w*declaration_list|\w+_block"),
        re.compile(r"(else_if|else|catch|finally)_clause|attribute_list|comment"),
    ),
    "ruby": (
        re.compile(r"body_statement|block_body|then|else|do|begin|ensure"),
        re.compile(r"elsif|else|when|in_clause|comment"),
    ),
    "shell": (_SHELL_SEQUENCES, _CLAUSES),
}
_HEADS = {"condition", "value", "type", "communication"}
_TEXTS = re.compile(r"\w*(comment|content|fragment|text)|raw_string|heredoc_body")
_QUOTES = {"string_start", "string_end", "heredoc_start", "heredoc_end", "switch_label"}
_QUOTES |= {"php_tag", "php_end_tag"}
_RUST_ATTRIBUTE = re.compile(rb"#\[|///(?!/)|/\*\*")


def parse_bytes(data: bytes, language: str) -> Parsed | None:
    """The syntax tree, unless the file is too complex. Stray bytes count as letters."""
    text = re.sub("[\udc80-\udcff]", "_", data.decode(errors="surrogateescape"))
    parsed = parse(text.encode(), language)
    return parsed if isinstance(parsed, Parsed) else None


@cache
def _is_one_of(kinds: re.Pattern[str], kind: str) -> bool:
    return bool(kinds.fullmatch(kind))


def parts_by_grammar(parsed: Parsed) -> Part:
    data = parsed.source
    sequences, clauses = _OWN_KINDS.get(parsed.language, (_SEQUENCES, _CLAUSES))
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
            is_directive = parsed.language == "csharp" and kind.startswith("preproc_")
            if is_directive and part.children and part.children[-1].kind == "#":
                start = part.children.pop().start  # C#'s grammar leaves it out of the directive.
            if not child.is_named or kind in _QUOTES:
                part.add(Part(kind, start, end, named=False))
                continue
            role = node.field_name_for_child(index) or ""
            is_head = role in _HEADS or (role == "name" and part.kind.startswith("preproc_"))
            listed = is_sequence and not is_head and kind != "statement_list"
            statement = listed or _is_one_of(clauses, kind)
            inner = Part(kind, start, end, True, role, statement, is_directive)
            if parsed.language == "rust" and not inner.is_comment and kind != "attribute_item":
                _take_attributes(inner, part.children, data)
            part.add(inner)
            if _is_one_of(_TEXTS, kind):
                split_text(inner, data)
            elif child.child_count and not inner.is_preprocessor:
                pending.append((child, inner))
    return root


def _take_attributes(item: Part, before: list[Part], data: bytes) -> None:
    """Move the attributes and doc comments above an item into it, so that they go when it does."""
    first = len(before)
    for part in reversed(before):
        if not part.is_comment and part.kind != "attribute_item":
            break
        if _RUST_ATTRIBUTE.match(data, part.start):
            first, item.start = part.index, part.start
    for part in before[first:]:
        item.add(part)
    del before[first:]


@dataclass(frozen=True)
class Outline:
    path: str
    source: Source
    by_lines: bool = False
    """Use lines and brackets even where there is a grammar."""

    @cached_property
    def _parsed(self) -> Parsed | None:
        language = language_of(self.path) or ""
        if language not in LANGUAGES:
            return None
        return parse_bytes(self.source.data, language)

    @cached_property
    def _syntax(self) -> Part | None:
        return parts_by_grammar(self._parsed) if self._parsed else None

    @property
    def language(self) -> str:
        """The grammar that gave the parts, or nothing if lines and brackets did."""
        return self._parsed.language if self._parsed and not self.by_lines else ""

    @property
    def parses(self) -> bool:
        return self._parsed is not None and not self._parsed.root.has_error

    @cached_property
    def root(self) -> Part:
        return (not self.by_lines and self._syntax) or parts_by_lines(self.source.data)

    @cached_property
    def _problems(self) -> set[str]:
        if not self._parsed or not self._syntax:
            return set()
        return validity.problems(self._syntax, self.source.data, self._parsed.language)

    @cached_property
    def _compiles(self) -> bool:
        return language_of(self.path) == "python" and not any(
            validity.python_problems(self.source.data)
        )

    def is_as_valid_as(self, other: "Outline") -> bool:
        """Whether it still has its target, and no sort of problem that `other` lacks."""
        if self.source.target is not None and not self.source.target:
            return False
        if other.parses and not self.parses:
            return False
        if (
            other._compiles
        ):  # Python's own verdict is exact, and far quicker than building the parts.
            return self._compiles
        return other._parsed is None or self._problems <= other._problems

    def text(self, part: Part) -> bytes:
        return self.source.data[part.start : part.end]

    def holds_target(self, part: Part) -> bool:
        """Whether the target would go with it. A target that is a whole line may lose pieces."""
        target = self.source.target
        if not target or not part.start <= target.start < part.end:
            return False
        return part.statement or target.stop <= part.end

    def has_part(self, start: int, end: int, kind: str = "") -> bool:
        """Whether the grammar reads exactly those bytes as one part, of `kind` if that is given."""
        path = self.root.path_to(start, end)
        return any((p.start, p.end) == (start, end) and kind in ("", p.kind) for p in path)

    def identity(self, part: Part) -> tuple[str, int, str]:
        """What names a part in every version of the file."""
        return self.path, self.source.origins[part.start], part.kind
