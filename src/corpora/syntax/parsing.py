"""Parse within limits. The limits count work, not time, so every machine skips the same files.

A respelling keeps every byte offset and line, and adds or removes no call, import or declaration.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from corpora.syntax.grammars import grammar, query, reports_progress
from corpora.syntax.sources import Skip


class Respelling(NamedTuple):
    """Each byte of the pattern's group 1 becomes `filler`."""

    pattern: bytes
    filler: bytes


_SPECIFIER = rb"""import\(['"][\w@./:#~$-]*['"]\)"""
_TYPESCRIPT_ALWAYS = (
    # `f(await g<A, B>(x))` is taken for two comparisons.
    Respelling(rb"(await)(?<![\w$.]await) [\w$.]+<", b" "),
    # An imported type is taken for a call. As a value, `import()` is only ever a promise.
    Respelling(rb"typeof (%s)" % _SPECIFIER, b"_"),
    Respelling(rb"(%s)\.(?!then\b|catch\b|finally\b)[\w$]" % _SPECIFIER, b"_"),
)
_TYPESCRIPT_ON_ERROR = (
    Respelling(rb"export (type) \*", b" "),
    # Variance, as in `interface Sink<in T>`.
    Respelling(rb"(?:<|, |\n[ \t]+)(in out|in|out) [A-Z_$][\w$]*(?=[,>]| =| extends)", b" "),
)
# Without semicolons, a generic call signature is taken for type arguments of the line above.
_CALL_SIGNATURE = Respelling(rb"(?<![;,(=:|&?\n])\n+[ \t]*([ \t])<", b";")
_GO_TYPE = rb"\s*\**(?:\[|<-|(?:map|chan|func|struct|interface)\b|[A-Za-z_][\w.]*[,)])"

ALWAYS = {"tsx": _TYPESCRIPT_ALWAYS, "typescript": _TYPESCRIPT_ALWAYS}
"""By language, the rewrites of code that is misread without a syntax error."""

ON_ERROR = {
    "go": (
        # `new` of a value, and a `make` of one's own: the grammar allows them only a type.
        Respelling(rb"\b(new|make)\((?!%s)" % _GO_TYPE, b"_"),
        # A method's own type parameters.
        Respelling(rb"\nfunc \([^()\n]*\) \w+(\[[^()\n]*\])\(", b" "),
    ),
    # A record pattern with a qualified name.
    "java": (Respelling(rb"\b(?:case|instanceof) ((?:\w+\.)+)\w+\(", b" "),),
    # A JSX attribute that is a reserved word.
    "javascript": (Respelling(rb"""\s(class|default|for|in)=["'{]""", b"_"),),
    # A comment that stands further left than the decorator above it. Quotes may end a string.
    "python": (Respelling(rb"\n[ \t]*(#(?:(?!\"{3}|'{3}).)*+)(?=\n)", b" "),),
    "tsx": _TYPESCRIPT_ON_ERROR,
    "typescript": (*_TYPESCRIPT_ON_ERROR, _CALL_SIGNATURE),
}
"""By language, the rewrites to try on a file with errors. They are kept if no error is left."""

# A header that ends in .h may be in either language. These lines occur only in C++.
_ONLY_CPP = (
    rb"(?m)^[ \t]*+(?:namespace\b[\w: ]*+\s*+\{|using namespace \w|template ?<"
    rb"|class \w[\w ]*+\s*+[:{]|(?:public|protected|private):|#include <\w+>)"
)


def respell(source: bytes, respellings: Iterable[Respelling]) -> bytes:
    text = bytearray(source)
    for pattern, filler in respellings:
        for match in re.finditer(pattern, source):
            text[match.start(1) : match.end(1)] = filler * len(match[1])
    return bytes(text)


if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Tree

STEPS = 20_000_000
"""Parser operations. Ordinary code takes about one for each byte."""
BYTES_READ = 256 * 1024 * 1024
"""Bytes handed to the lexer, which an unclosed comment can make read the same text for ever."""
DEPTH = 20_000
"""Levels of a tree. The query engine holds a depth in 16 bits, and past that it misses nodes."""
LOOSE_TOKENS = 10_000
"""Tokens in one error node. A query's time grows with the square of their number."""
SECONDS = 60
"""Processor time for one file. It varies by machine, so it fails the run and skips nothing."""
UNCOUNTED_SECONDS = 2
"""The limit of a parse whose steps cannot be counted. `STEPS` take twice as long at least."""

_CHUNK = 4096
_STEPS_PER_REPORT = 100
_REPORTS_PER_CHECK = 16
"""Reading the clock is a system call, and reports come often enough for its cost to show."""


class Parsed(NamedTuple):
    """One source file. `root.has_error` says whether any of it could not be parsed."""

    language: str
    source: bytes
    root: "Node"

    def text(self, node: "Node") -> str:
        """A node's text, several times faster than `node.text`."""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def captures(self, package: str, *names: str) -> "defaultdict[str, list[Node]]":
        """The nodes that a package's query files capture, by name and in no certain order."""
        from tree_sitter import QueryCursor

        cursor = QueryCursor(query(self.language, package, *names))
        # A small tree cannot take long, and most are small, so they are spared the callback.
        if self.root.descendant_count < LOOSE_TOKENS or not reports_progress():
            return defaultdict(list, cursor.captures(self.root))
        budget = _Budget(self.source)
        found = cursor.captures(self.root, progress_callback=budget.should_stop_query)
        budget.check_time()
        return defaultdict(list, found)


class _Budget:
    """Feeds the parser, and stops it at a limit. Its callbacks run inside C, so none raises."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.reads = BYTES_READ // _CHUNK
        self.reports = STEPS // _STEPS_PER_REPORT
        self.deadline = time.thread_time() + SECONDS
        self.timed_out = False
        self.parsing = True

    def read(self, offset: int, _point: object) -> bytes:
        # The tree keeps this function to give its nodes' text, which is not counted.
        self.reads -= self.parsing
        return self.source[offset : offset + _CHUNK] if self.reads >= 0 else b""

    def should_stop(self, _offset: int, _has_error: bool) -> bool:
        self.reports -= 1
        return not self.reports % _REPORTS_PER_CHECK and (self.exhausted() or self.out_of_time())

    def exhausted(self) -> bool:
        return self.reports < 0 or self.reads < 0

    def should_stop_query(self, _offset: int) -> bool:
        self.reports -= 1
        return not self.reports % _REPORTS_PER_CHECK and self.out_of_time()

    def out_of_time(self) -> bool:
        self.timed_out = time.thread_time() > self.deadline
        return self.timed_out

    def check_time(self) -> None:
        if self.timed_out:
            raise TimeoutError(f"reading it took more than {SECONDS} s")


def parse(source: bytes, language: str) -> Parsed | Skip:
    """Parse normalised source, as far as it is valid. Raises TimeoutError after `SECONDS`."""
    # A byte that was not UTF-8 is most often a letter of a name, so the grammar is shown one.
    source = source.replace("\ufffd".encode(), "\u1e8b".encode())
    if language == "c" and re.search(_ONLY_CPP, source):
        language = "cpp"
    source = respell(source, ALWAYS.get(language, ()))
    parsed = _parse(source, language)
    if isinstance(parsed, Parsed) and parsed.root.has_error:
        respelled = respell(source, ON_ERROR.get(language, ()))
        again = _parse(respelled, language) if respelled != source else parsed
        if isinstance(again, Parsed) and not again.root.has_error:
            return again
    return parsed


def _parse(source: bytes, language: str) -> Parsed | Skip:
    from tree_sitter import Parser

    parser = Parser(grammar(language))
    budget = _Budget(source)
    try:
        if reports_progress():
            tree = parser.parse(budget.read, progress_callback=budget.should_stop)
        else:
            tree = _parse_uncounted(parser, budget)
    except ValueError:
        budget.check_time()
        if not budget.exhausted():
            raise
    budget.parsing = False
    if budget.exhausted() or not _can_be_queried(tree.root_node):
        return Skip.TOO_COMPLEX
    return Parsed(language, source, tree.root_node)


def _parse_uncounted(parser: "Parser", budget: _Budget) -> "Tree":
    """Fail on a file that may be past `STEPS`, since a newer runtime would skip it."""
    deadline = time.thread_time() + UNCOUNTED_SECONDS

    def read(offset: int, point: object) -> bytes:
        late = budget.parsing and time.thread_time() > deadline
        return b"" if late else budget.read(offset, point)

    tree = parser.parse(read)
    if time.thread_time() > deadline and not budget.exhausted():
        raise TimeoutError(
            f"parsing it took more than {UNCOUNTED_SECONDS} s, and only tree-sitter 0.27 can tell "
            "whether such a file is too complex"
        )
    return tree


def _can_be_queried(root: "Node") -> bool:
    """Whether a tree is within `DEPTH` and `LOOSE_TOKENS`. Only large subtrees are entered."""
    pending = [(root, 1)]
    while pending:
        node, depth = pending.pop()
        size = node.descendant_count
        if depth > DEPTH:
            return False
        if node.is_error and node.child_count - node.named_child_count > LOOSE_TOKENS:
            return False
        if depth + size > DEPTH or (size > LOOSE_TOKENS and node.has_error):
            pending.extend((child, depth + 1) for child in node.children)
    return True
