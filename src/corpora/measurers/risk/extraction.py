"""Extract the facts of one syntax tree. They depend on no path or setting, so they can be cached.

What the captures of a query file mean:

    @SIGNAL.some-rule      a hit of that signal; `assertion` stands for a guard and a test hit
    @handler               the body of an error handler: a guard, or a bypass if it does nothing
    @call, @annotation     a name for the vocabulary
    @harmless              cancels the call or the bypass on the same node
    @proof with @value and @type     a type check: the file's casts of that value to it are harmless
    @tests                 the attribute of a test, or of a module of tests, in any file
    @write                 an assignment's target, which is such a name too, ending in `=`
    @alias, @module, @member, @members, @target, @wildcard     see names.py
    @function, @local, @global, @shared                        see writes.py
    @comment, @docstring                                       see lines.py
    @package, @declared, @imported, @used and their like       see references.py
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypedDict

from corpora.measurers.risk.languages import LANGUAGES
from corpora.measurers.risk.lines import read_lines
from corpora.measurers.risk.names import Match, aliases_of, dotted, resolve, with_dots
from corpora.measurers.risk.references import References, references
from corpora.measurers.risk.writes import outermost, shared_writes
from corpora.syntax.grammars import query
from corpora.syntax.parsing import Parsed

if TYPE_CHECKING:
    from tree_sitter import Node

_EMPTY_STATEMENTS = {"comment", "line_comment", "block_comment", "empty_statement"}
_EMPTY_STATEMENTS |= {"pass_statement", "continue_statement", "ellipsis", "nil"}
_MOST_ATTRIBUTES = 200
"""How many attributes and comments of one item are passed over."""


class RiskFacts(TypedDict):
    loc: int
    constructs: list[tuple[int, str, str]]
    """The line, signal and rule of each hit that needs no vocabulary."""
    names: dict[str, list[int]]
    """The lines on which each name is called, assigned or used as an annotation."""
    wildcards: list[str]
    """Modules whose names the file may use without a qualifier."""
    references: References


def extract(parsed: Parsed) -> RiskFacts:
    matches = _matches(parsed)
    unique: dict[str, dict[int, Node]] = defaultdict(dict)
    for match in [*matches, *_proven_casts(parsed, matches)]:
        for capture, captured in match.items():
            unique[capture][captured[0].id] = captured[0]
    nodes = defaultdict(list, {capture: list(by_id.values()) for capture, by_id in unique.items()})

    language = LANGUAGES[parsed.language]
    calls = [(node, dotted(parsed, node)) for node in nodes["call"]]
    writes = [(node, dotted(parsed, node)) for node in nodes["write"]]
    loc, docs = read_lines(parsed, nodes["comment"], nodes["docstring"], language.doc)
    constructs = [
        *_constructs(parsed, nodes),
        *((_line(node), "doc", "doc-comment") for node in docs),
        *(
            (_line(node), "mutation", f"write to {name}")
            for node, name in shared_writes(parsed, nodes, writes, calls, language.implicit_globals)
        ),
    ]

    aliases = aliases_of(parsed, matches)
    names = defaultdict(list)
    for node, parts in calls:
        if parts and node.id not in unique["harmless"]:
            names[resolve(parts, aliases)].append(_line(node))
    for node, parts in writes:
        if len(parts) > 1 or (parts and parts[0] in aliases):
            names[resolve(parts, aliases) + "="].append(_line(node))
    for node in nodes["annotation"]:
        names["@" + with_dots(parsed, node).rpartition(".")[2]].append(_line(node))
    wildcards = sorted({with_dots(parsed, node) for node in nodes["wildcard"]})
    return RiskFacts(
        loc=loc,
        constructs=constructs,
        names=names,
        wildcards=wildcards,
        references=references(parsed, matches, nodes, calls),
    )


def _matches(parsed: Parsed) -> list[Match]:
    from tree_sitter import QueryCursor

    files = (f"queries/{name}.scm" for name in LANGUAGES[parsed.language].queries)
    cursor = QueryCursor(query(parsed.language, __package__, *files))
    matches = [match for _, match in cursor.matches(parsed.root)]
    if tests := [_item_after(match["tests"][0]) for match in matches if "tests" in match]:
        _disarm_tests(matches, tests)
    return matches


def _item_after(attribute: "Node") -> "Node":
    """What an attribute belongs to. A query for this is slow where many stand in a row."""
    node = attribute
    for _ in range(_MOST_ATTRIBUTES):
        if node.type == "attribute_item" or node.is_extra:
            node = node.next_named_sibling or node
    return node


def _disarm_tests(matches: list[Match], tests: "list[Node]") -> None:
    """What a test does is neither an attack on the code around it nor a defence."""
    test_around = outermost(tests)
    for match in matches:
        for capture, nodes in list(match.items()):
            if test_around(nodes[0]) is None:
                continue
            if capture == "call":
                match["harmless"] = nodes
            elif capture.startswith(("bypass.", "guard.", "handler", "write")):
                del match[capture]


def _proven_casts(parsed: Parsed, matches: list[Match]) -> list[Match]:
    def value_and_type(match: Match) -> tuple[str, str]:
        return parsed.text(match["value"][0]), parsed.text(match["type"][0]).removesuffix("<?>")

    proven = {value_and_type(match) for match in matches if "proof" in match}
    casts = (match for match in matches if proven and "bypass.cast" in match)
    return [{"harmless": cast["bypass.cast"]} for cast in casts if value_and_type(cast) in proven]


def _constructs(parsed: Parsed, nodes: "dict[str, list[Node]]") -> Iterator[tuple[int, str, str]]:
    for body in nodes["handler"]:
        if all(
            part.type in _EMPTY_STATEMENTS or parsed.text(part) == "..."
            for part in body.named_children
        ):
            yield _line(body), "bypass", "swallowed-error"
        else:
            yield _line(body), "guard", "error-handler"
    harmless = set(nodes["harmless"])
    for capture, captured in nodes.items():
        signal, _, rule = capture.partition(".")
        for node in captured if rule else ():
            if signal != "bypass" or node not in harmless:
                yield _line(node), signal, rule


def _line(node: "Node") -> int:
    return node.start_point[0] + 1
