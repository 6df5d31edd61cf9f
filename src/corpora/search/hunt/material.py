"""What mutants are made of: short excerpts of real files, and the syntax that the corpora have.

Everything is listed under its sort of node, with only a few examples of each. A sort is later
chosen before an example is, so rare syntax is tried as often as common syntax.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from corpora.model.languages import language_of
from corpora.model.measurements import Finding
from corpora.search.reduce.outline import LANGUAGES, parse_bytes
from corpora.search.reduce.source import indent
from corpora.search.reduce.validity import python_problems
from corpora.syntax.sources import Skip, normalise

if TYPE_CHECKING:
    from tree_sitter import Node

T = TypeVar("T")

_EXCERPT_BYTES = 1200
_SNIPPET_BYTES = 300
_EXAMPLES = 24
_SOURCE_BYTES = 2_000_000
"""How much of one corpus is taken apart. The seed decides which files those are."""
_MOST_DEPTH = 8
_BODY = re.compile(r"block|_body$|declaration_list|statement_list|compound_statement|do_group")
_IMPORT = re.compile(r"import|^using_directive|^use_declaration")
_PREAMBLE = re.compile(r"^package|^future_import|^php_tag|^preproc_include|^hash_bang")
_NAME = re.compile(rb"\b(?!(?:import|from|as|type|use|using|static)\b)\w+")


class Fragment(NamedTuple):
    """A few statements of a real file, with their imports and whatever encloses them."""

    path: str
    language: str
    text: bytes


class Place(NamedTuple):
    """A node of an excerpt, and its line in the real file."""

    excerpt: Fragment
    start: int
    end: int
    line: int


class Examples(Generic[T]):
    """For each key, a random sample of all that was offered under it."""

    def __init__(self) -> None:
        self.kept: dict[str, list[T]] = {}
        self._offered: dict[str, int] = {}

    def offer(self, key: str, example: T, random: Random) -> None:
        offered = self._offered[key] = self._offered.get(key, 0) + 1
        if offered <= _EXAMPLES:
            self.kept.setdefault(key, []).append(example)
        elif (index := int(random.random() * offered)) < _EXAMPLES:
            self.kept[key][index] = example


@dataclass
class Syntax:
    """What the corpora show of one language. A slot is a role under a type of parent."""

    snippets: Examples[bytes] = field(default_factory=Examples)
    """Source text by sort of node, without the indentation of its first line."""
    sorts_in_slot: dict[str, list[str]] = field(default_factory=dict)
    slots_of_sort: dict[str, list[str]] = field(default_factory=dict)

    def allow(self, slot: str, sort: str) -> None:
        slots = self.slots_of_sort.setdefault(sort, [])
        if slot not in slots:
            slots.append(slot)
            self.sorts_in_slot.setdefault(slot, []).append(sort)

    def add(self, other: "Syntax", random: Random) -> None:
        for sort, snippets in other.snippets.kept.items():
            for snippet in snippets:
                self.snippets.offer(sort, snippet, random)
            for slot in other.slots_of_sort[sort]:
                self.allow(slot, sort)


@dataclass
class Material:
    """The places of one corpus at which to make a change."""

    by_sort: Examples[Place] = field(default_factory=Examples)
    by_finding: Examples[Place] = field(default_factory=Examples)
    """Where the tool already reports something, by the kind of the finding."""
    syntax: dict[str, Syntax] = field(default_factory=dict)


def sort_of(node: "Node") -> str:
    """A node's type with its own keywords and operators, so that `is` differs from `<`."""
    tokens = {child.type for child in node.children if not child.is_named}
    return " ".join([node.type, *sorted(tokens)])


def slot_of(node: "Node") -> str:
    if (parent := node.parent) is None:
        return ""
    return f"{parent.type}.{parent.field_name_for_child(parent.children.index(node))}"


def is_valid(text: bytes, language: str) -> bool:
    """Whether a text parses, or for Python, whether it compiles."""
    if language == "python":
        return next(python_problems(text), None) is None
    parsed = parse_bytes(text, language)
    return parsed is not None and not parsed.root.has_error


def gather(files: Mapping[str, bytes], findings: Iterable[Finding], random: Random) -> Material:
    """Take apart those of the files that have a grammar."""
    reported: dict[str, list[Finding]] = {}
    for finding in findings:
        reported.setdefault(finding.path, []).append(finding)
    material, room = Material(), _SOURCE_BYTES
    for path in random.sample(sorted(files), len(files)):
        language = language_of(path) or ""
        if language not in LANGUAGES or len(files[path]) > room:
            continue
        text = normalise(files[path])
        if isinstance(text, Skip) or (parsed := parse_bytes(text, language)) is None:
            continue
        room -= len(text)
        _File(Fragment(path, language, text), material, random).add(
            parsed.root, reported.get(path, [])
        )
    return material


class _File:
    """Adds one file to the material."""

    def __init__(self, whole: Fragment, material: Material, random: Random) -> None:
        self._whole, self._material, self._random = whole, material, random
        self._syntax = material.syntax.setdefault(whole.language, Syntax())

    def add(self, root: "Node", findings: Sequence[Finding]) -> None:
        text = self._whole.text
        lines = [finding.line for finding in findings]
        heads = [each for each in root.named_children if _is_head(each)]
        for before, nodes, after in _groups(root.named_children, text, b"", b"\n"):
            start = nodes[0].start_byte
            body = text[start : nodes[-1].end_byte]
            before = self._head([each for each in heads if each.end_byte <= start], body) + before
            excerpt = self._whole._replace(text=before + body + after)
            if not is_valid(excerpt.text, excerpt.language):
                continue
            places = self._add_nodes(nodes, excerpt, len(before) - start)
            first, last = nodes[0].start_point.row + 1, nodes[-1].end_point.row + 1
            for finding in findings[bisect_left(lines, first) : bisect_left(lines, last + 1)]:
                if near := places.get(finding.line):
                    place = self._random.choice(near)
                    self._material.by_finding.offer(finding.kind, place, self._random)

    def _head(self, heads: Sequence["Node"], body: bytes) -> bytes:
        """The lines that start the file, less the imports of which the body uses nothing."""
        names, kept = set(_NAME.findall(body)), b""
        for node in heads:
            text = self._whole.text[node.start_byte : node.end_byte]
            if not _IMPORT.match(node.type) or names.intersection(_NAME.findall(text)):
                kept += text + b"\n"
        return kept

    def _add_nodes(
        self, nodes: Sequence["Node"], excerpt: Fragment, shift: int
    ) -> dict[int, list[Place]]:
        """List every node under these, and give their places by line."""
        text, random = self._whole.text, self._random
        places: dict[int, list[Place]] = {}
        pending = [(node, slot_of(node)) for node in nodes]
        while pending:
            node, slot = pending.pop()
            start, end, sort = node.start_byte, node.end_byte, sort_of(node)
            place = Place(excerpt, start + shift, end + shift, node.start_point.row + 1)
            places.setdefault(place.line, []).append(place)
            self._material.by_sort.offer(f"{excerpt.language} {sort}", place, random)
            if end - start <= _SNIPPET_BYTES:
                snippet = text[start:end]
                if b"\n" in snippet:
                    snippet = re.sub(rb"\n[ \t]{0,%d}" % indent(text, start), b"\n", snippet)
                self._syntax.snippets.offer(sort, snippet, random)
                self._syntax.allow(slot, sort)
            for index, child in enumerate(node.children):
                if child.is_named:
                    pending.append((child, f"{node.type}.{node.field_name_for_child(index)}"))
        return places


def _is_head(node: "Node") -> bool:
    is_shebang = node.start_byte == 0 and (node.text or b"").startswith(b"#!")
    return is_shebang or bool(_IMPORT.match(node.type) or _PREAMBLE.match(node.type))


def _groups(
    statements: Sequence["Node"], text: bytes, before: bytes, after: bytes, depth: int = 0
) -> Iterator[tuple[bytes, list["Node"], bytes]]:
    """Short runs of statements, each with the text that must come before and after it."""
    group: list[Node] = []
    for node in statements:
        if group and node.end_byte - group[0].start_byte > _EXCERPT_BYTES:
            yield before, group, after
            group = []
        if node.end_byte - node.start_byte <= _EXCERPT_BYTES:
            group.append(node)
        elif depth < _MOST_DEPTH and (inner := _body_of(node)):
            opening = before + text[node.start_byte : inner[0].start_byte]
            closing = text[inner[-1].end_byte : node.end_byte] + after
            if len(opening) + len(closing) <= 2 * _EXCERPT_BYTES:
                yield from _groups(inner, text, opening, closing, depth + 1)
    if group:
        yield before, group, after


def _body_of(node: "Node") -> list["Node"]:
    """The statements or members that make up most of a long node, if any do."""
    while node.named_child_count:
        node = max(node.named_children, key=lambda child: child.end_byte - child.start_byte)
        if _BODY.search(node.type) and node.named_child_count > 1:
            return node.named_children
    return []
