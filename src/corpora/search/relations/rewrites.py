"""Edits that keep a source file's meaning. Each returns None if it cannot be sure of that.

Only UTF-8 with one kind of line end is edited, and a header that must come first stays first.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from corpora.model import limits
from corpora.model.languages import language_of
from corpora.syntax.parsing import Parsed, parse

if TYPE_CHECKING:
    from tree_sitter import Node

SHIFT = 3
CODE_LIKE = "import os; class A(B): eval(run(x.y)); new Thing().call()"

_PARSED = {"csharp", "go", "java", "javascript", "python", "shell", "tsx", "typescript"}
# In these a byte order mark is no part of the code, and CRLF in a literal is read as LF. A tool
# that refuses a mark, as javac does, must not declare the relation.
_BOM_SAFE = {"c", "cpp", "csharp", "kotlin", "ruby", "rust", "swift"} | _PARSED - {"shell"}
_CRLF_SAFE = _BOM_SAFE | {"lua"}
COMMENT_MARKERS = {
    language: marker
    for marker, languages in {
        "//": "c cpp csharp dart fsharp go groovy java javascript kotlin rust scala swift tsx "
        "typescript zig",
        "#": "elixir julia perl powershell python r ruby shell",
        "--": "haskell lua",
        "%": "erlang",
        ";;": "clojure",
    }.items()
    for language in languages.split()
}
_HEADER = re.compile(r"^#!|^\s*#.*coding[:=]|^%%!")
_STATEMENT = re.compile(r"_(?:statement|declaration|definition|directive)$|^command$")
_TEXT = re.compile("string|template|jsx|heredoc|substitution|comment|preproc")
# What follows a comment may be its subject, as with //go:embed, and what follows "\" continues.
_BINDS_NEXT = re.compile(r"^\s*(?:#|//|/\*|\*)|(?:\*/|\\)\s*$")
_WIDTH = 72


class RewritableFile(NamedTuple):
    language: str
    mark: bytes
    lines: list[str]
    newline: str

    @property
    def header(self) -> int:
        """Count the lines that must stay at the top: a shebang and an encoding comment."""
        found = [n for n, line in enumerate(self.lines[:2], 1) if _HEADER.search(line)]
        return max(found, default=0)

    def encoded(self) -> bytes:
        return self.mark + self.newline.join(self.lines).encode()


Rewrite = Callable[[RewritableFile], RewritableFile | None]


def source_of(path: str, data: bytes) -> RewritableFile | None:
    """Split a file into lines. Skip PHP, which prints added text, and binary or huge files."""
    language = language_of(path)
    if language in (None, "php") or b"\0" in data or len(data) > limits.SOURCE_BYTES // 4:
        return None
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    try:
        text = data[len(mark) :].decode()
    except UnicodeError:
        return None
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.split(newline)
    if not text.strip() or any("\r" in line or "\n" in line for line in lines):
        return None
    return RewritableFile(str(language), mark, lines, newline)


def toggle_line_ends(source: RewritableFile) -> RewritableFile | None:
    """Swap LF and CRLF. Skip scripts, where CR would become part of the shebang."""
    if source.language not in _CRLF_SAFE or len(source.lines) < 2:
        return None
    in_string = source.language == "csharp" and _has_multiline_string(source)
    if in_string or source.lines[0].startswith("#!"):
        return None
    return source._replace(newline="\n" if source.newline == "\r\n" else "\r\n")


def toggle_bom(source: RewritableFile) -> RewritableFile | None:
    """Add a byte order mark, or remove the one that is there."""
    if source.language not in _BOM_SAFE or source.header:
        return None
    return source._replace(mark=b"" if source.mark else codecs.BOM_UTF8)


def shifted(source: RewritableFile) -> RewritableFile | None:
    return _inserted(source, {source.header: [""] * SHIFT})


def with_blank_lines(source: RewritableFile) -> RewritableFile | None:
    return _inserted(source, {row: [""] for row in _insertion_rows(source)})


def with_comments(source: RewritableFile) -> RewritableFile | None:
    """Repeat each statement in a comment above it, which doubles a text search's hits."""
    if source.language not in COMMENT_MARKERS:
        return None
    added: dict[int, list[str]] = {}
    for row in _insertion_rows(source):
        echoed = source.lines[row : row + (1 if source.language in _PARSED else 20)]
        texts = [*map(_comment_text, echoed), *([] if added else [CODE_LIKE])]
        indent = re.sub(r"[^ \t].*", "", echoed[0], flags=re.S)
        start = f"{indent}{COMMENT_MARKERS[source.language]} was: "
        added[row] = [
            start + text[: max(_WIDTH - len(start), 20)].rstrip() for text in texts if text
        ]
    return _inserted(source, added)


def _comment_text(line: str) -> str:
    """Strip from a line whatever would end a comment or act as a directive in one."""
    code = re.split(r"#|//|/\*|coding[:=]", line)[0]
    return re.sub(r"[^ -~]|\\|\?\?", "", code).strip()


def _inserted(source: RewritableFile, above: dict[int, list[str]]) -> RewritableFile | None:
    lines = [new for row, line in enumerate(source.lines) for new in (*above.get(row, ()), line)]
    return source._replace(lines=lines) if len(lines) > len(source.lines) else None


def _parsed(source: RewritableFile) -> Parsed | None:
    parsed = parse("\n".join(source.lines).encode(), source.language)
    return parsed if isinstance(parsed, Parsed) and not parsed.root.has_error else None


def _nodes(root: "Node") -> Iterator["Node"]:
    """Yield the named nodes that may start a line, except those inside a literal."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if node.start_point.row < node.end_point.row and not _TEXT.search(node.type):
            pending += node.named_children


def _has_multiline_string(source: RewritableFile) -> bool:
    """Tell whether a C# file may have a line end inside a string's value."""
    if not any('@"' in line or '@$"' in line or '"""' in line for line in source.lines):
        return False
    parsed = _parsed(source)
    return parsed is None or any(
        re.search("string|preproc", node.type) and node.start_point.row < node.end_point.row
        for node in _nodes(parsed.root)
        if '"' in parsed.text(node)
    )


def _insertion_rows(source: RewritableFile) -> list[int]:
    """List the rows to insert above: each statement, or only the top if there is no grammar."""
    header, lines = source.header, source.lines
    if source.language not in _PARSED:
        return [header] if header < len(lines) else []
    parsed = _parsed(source)
    starts = {
        row
        for node in (_nodes(parsed.root) if parsed else ())
        if _STATEMENT.search(node.type)
        for row, column in [node.start_point]
        if row >= header and not lines[row].encode()[:column].strip()
    }
    rows, bound = [], False
    for row, line in enumerate(lines):
        if row in starts and not bound:
            rows.append(row)
        if line.strip() and row >= header:
            bound = bool(_BINDS_NEXT.search(line))
    return rows
