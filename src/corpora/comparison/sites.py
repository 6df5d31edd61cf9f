"""What the code is like at the place of a change: its syntax, its identity, and its fixes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache, cached_property
from hashlib import blake2b
from itertools import compress, count, repeat
from operator import eq
from typing import TYPE_CHECKING

from corpora.model.causes import mentioned_names
from corpora.model.differences import Change, FixedCode, Site
from corpora.model.languages import language_of
from corpora.model.measurements import Edit

if TYPE_CHECKING:
    from tree_sitter import Node

    from corpora.syntax.parsing import Parsed

_STATEMENT = re.compile(
    r"statement$|declaration$|definition$|_clause$|_item$|^decorator$|^command$"
)
_SEQUENCES = {
    "ruby": {"program", "body_statement", "block_body", "then", "else", "do", "begin", "ensure"},
    "rust": {"block", "match_block"},
}
"""By language, the nodes whose children are statements, though their types do not say so."""
_SECTION = re.compile(r"\n\n(?=[A-Za-z_@])")
"""An empty line, and then one that is not indented. Only sections with a change are parsed."""
_MOST_STATEMENT_LINES = 30
"""Of a longer statement, such as a table of data, only the line itself counts."""
_MOST_FIXED_LINES = 200
_FEW_LINES = 6


class SourceText:
    """A file of a corpus, or one cell of a notebook."""

    def __init__(self, path: str, text: str, cell: int = 0) -> None:
        self.text, self.lines = text, text.replace("\r\n", "\n").split("\n")
        self._language = "python" if cell else language_of(path)
        self._trees: dict[range, Parsed | None] = {}
        self._rows_by_line: dict[bytes, list[int]] = {}

    @cached_property
    def _section_rows(self) -> list[int]:
        """The first row of each section of whole top-level statements.

        Only Python has several. Elsewhere a line that is not indented may lie in a namespace or a
        comment, and what follows it may still parse.
        """
        text, rows, row, at, in_string = "\n".join(self.lines), [0], 0, 0, False
        for found in _SECTION.finditer(text) if self._language == "python" else ():
            passed, at = text[at : found.end()], found.end()
            row += passed.count("\n")
            in_string ^= (passed.count('"""') + passed.count("'''")) % 2 == 1
            if not in_string:
                rows.append(row)
        return [*rows, len(self.lines)]

    def _parsed_around(self, row: int) -> "Parsed | None":
        """The row's section, if that is valid code by itself, and otherwise the whole text."""
        index = bisect_right(self._section_rows, row)
        section = self._parsed(range(*self._section_rows[index - 1 : index + 1]))
        if section and not section.root.has_error:
            return section
        return self._parsed(range(len(self.lines)))

    def _parsed(self, rows: range) -> "Parsed | None":
        from corpora.syntax.grammars import can_parse
        from corpora.syntax.parsing import Parsed, parse

        if not (self._language and can_parse(self._language)):
            return None
        if rows not in self._trees:
            # Empty lines stand for those before, so that the nodes have the rows of the file.
            text = "\n" * rows.start + "\n".join(self.lines[rows.start : rows.stop])
            parsed = parse(text.encode(errors="replace"), self._language)
            self._trees[rows] = parsed if isinstance(parsed, Parsed) else None
        return self._trees[rows]

    @cached_property
    def _squeezed_lines(self) -> list[bytes]:
        return self.text.encode(errors="replace").translate(None, b" \t\r\f\v").split(b"\n")

    def _twins(self, row: int) -> list[int]:
        """The rows that equal this one, whatever their spaces."""
        lines = self._squeezed_lines
        if (line := lines[row]) not in self._rows_by_line:
            # Searching for a few lines is quicker than indexing them all.
            if len(self._rows_by_line) < _FEW_LINES:
                self._rows_by_line[line] = list(compress(count(), map(eq, lines, repeat(line))))
            else:
                self._rows_by_line.clear()
                for number, each in enumerate(lines):
                    self._rows_by_line.setdefault(each, []).append(number)
        return self._rows_by_line[line]

    @cached_property
    def _whole_code(self) -> str:
        return _digest(self.text.split())

    def site_of(self, change: Change) -> Site:
        finding = change.finding
        row, fixed = finding.line - 1, self._fixed(change)
        if not 0 <= row < len(self.lines):
            # What is said of a whole file is about all of its code.
            return Site("", self._whole_code, (), fixed)
        line = self.lines[row]
        column = max(finding.column - 1, len(line) - len(line.lstrip()))
        node, parsed = None, None if change.hunk else self._parsed_around(row)
        if parsed:
            offset = len(line[:column].encode(errors="replace"))
            node = parsed.root.named_descendant_for_point_range((row, offset), (row, offset + 1))
        first, last, scope, names = self._surroundings(parsed, node, row)
        statement = self.lines[first : last + 1]
        before = "".join([*self.lines[first:row], line[:column]])
        # Equal lines of one function are told apart by their order, and by how many there are.
        twins = self._twins(row)
        start, end = bisect_left(twins, scope.start), bisect_left(twins, scope.stop)
        order = bisect_left(twins, row) - start, end - start
        code = _digest([names, _squeezed("".join(statement)), len(_squeezed(before)), order])
        mentioned = mentioned_names(finding.message, "\n".join(statement))
        return Site(_shape(node), code, mentioned, fixed)

    def _surroundings(
        self, parsed: "Parsed | None", node: "Node | None", row: int
    ) -> tuple[int, int, range, list[str]]:
        """The first and last row of the statement, and the rows and names of what defines it."""
        statement, scope, names = None, None, []
        while node is not None and parsed:
            body = node.child_by_field_name("body") or node.child_by_field_name("consequence")
            if statement is None and _is_statement(node, parsed.language):
                statement = _rows_before(node, body)
            if body and (name := _name_of(node)):
                names.append(parsed.text(name))
                scope = scope or range(node.start_point[0], node.end_point[0] + 1)
            node = node.parent
        if not statement or row not in statement or len(statement) > _MOST_STATEMENT_LINES:
            statement = range(row, row + 1)
        return statement[0], statement[-1], scope or range(len(self.lines)), names

    def _fixed(self, change: Change) -> FixedCode | None:
        """None if the fixes are equal, or cannot be shown as lines of this file."""
        fixes = [each.fix if each else () for each in change[:2]]
        if fixes[0] == fixes[1] or any(edit.path for fix in fixes for edit in fix):
            return None
        spans = [self._spans(fix) for fix in fixes]
        if spans[0] is None or spans[1] is None:
            return None
        every = spans[0] + spans[1]
        start = self.text.rfind("\n", 0, min(span[0] for span in every)) + 1
        last = max(span[1] for span in every)
        end = self.text.find("\n", last) + 1 or len(self.text)
        old, new = (_applied(self.text, start, end, own) for own in (spans[0], spans[1]))
        line = self.text.count("\n", 0, start) + 1
        # An import at the top and an edit far below leave much in between that no fix touches.
        return FixedCode(line, *_without_long_equal_runs(old, new))

    def _spans(self, fix: Sequence[Edit]) -> list[tuple[int, int, str]] | None:
        spans = sorted(
            (self._offset(e.line, e.column), self._offset(e.end_line, e.end_column), e.text)
            for e in fix
        )
        at = 0
        for start, end, _ in spans:
            if not at <= start <= end <= len(self.text):
                return None
            at = end
        return spans

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text)), len(self.text)]

    def _offset(self, line: int, column: int) -> int:
        if not line:  # ESLint counts UTF-16 units from the start of the file.
            units = self.text.encode("utf-16-le", "replace")
            return (
                len(units[: 2 * (column - 1)].decode("utf-16-le", "replace"))
                if 2 * (column - 1) <= len(units)
                else -1
            )
        return self._starts[line - 1] + column - 1 if line <= len(self._starts) else -1


def _is_statement(node: "Node", language: str) -> bool:
    if language in _SEQUENCES and node.parent and node.parent.type in _SEQUENCES[language]:
        return True
    return _names_a_statement(node.type)


@cache
def _names_a_statement(node_type: str) -> bool:
    return bool(_STATEMENT.search(node_type))


def _name_of(definition: "Node") -> "Node | None":
    """In C and C++, a function's name is the innermost of its declarators."""
    name = definition.child_by_field_name("name")
    while inner := (name or definition).child_by_field_name("declarator"):
        name = inner
    return name


def _rows_before(node: "Node", body: "Node | None") -> range:
    """The rows of a statement. Those of a compound one end where its body starts."""
    first, last = node.start_point[0], node.end_point[0]
    if body is not None:
        last = (body.prev_sibling or body).end_point[0]
    return range(first, last + 1)


def _shape(node: "Node | None") -> str:
    if node is None:
        return ""
    return f"{node.type} in {node.parent.type}" if node.parent else node.type


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _digest(value: object) -> str:
    return blake2b(ascii(value).encode(), digest_size=6).hexdigest()


def _applied(text: str, start: int, end: int, spans: Sequence[tuple[int, int, str]]) -> list[str]:
    pieces: list[str] = []
    for gone_from, gone_to, replacement in spans:
        pieces += text[start:gone_from], replacement
        start = gone_to
    result = "".join([*pieces, text[start:end]]).replace("\r\n", "\n")
    return result.removesuffix("\n").split("\n") if result else []


def _without_long_equal_runs(
    old: list[str], new: list[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    from rapidfuzz.distance import Levenshtein

    was: list[str] = []
    now: list[str] = []
    for verb, a, b, c, d in Levenshtein.opcodes(old, new).as_list():
        if verb == "equal" and b - a > 3:
            kept = [old[a], "...", old[b - 1]]
            was, now = was + kept, now + kept
        else:
            was, now = was + old[a:b], now + new[c:d]
    return tuple(was[:_MOST_FIXED_LINES]), tuple(now[:_MOST_FIXED_LINES])
