"""What is extracted from one file by a query's captures. It is JSON, and depends on no path.

The capture names that mean the same in every language:

    @KIND, @not.KIND      a site of that kind, and a node to leave out of that kind
    @wrapped              a callee in brackets: the member access inside is no reference
    @class, @interface, @alias
                          a type's declaration; @partial marks one that may have other parts
    @namespace            a named scope around types
    @base, @method        a supertype and a method, of the innermost type around them
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from tree_sitter import Node

from corpora.measurers.graph.declaration import DECLARATION
from corpora.syntax.parsing import Parsed

Sites = list[int]
"""The line of each site of one kind in a file, in order."""

Import = tuple[str, str]
"""A module as it is written, and a dotted name in it. An empty name is the module itself."""

Form = Literal["class", "interface", "alias", "part"]
"""A `part` only adds methods to a type that is declared elsewhere."""

Access = Literal["public", "package", "static", "explicit"]
"""Who can override a method, or how it overrides. `explicit` is C#'s `void I.F()`."""

Relation = Literal["extends", "implements", "underlying"]
"""`underlying` is the `B` of Go's `type A B`."""


class Method(NamedTuple):
    name: str
    signature: str
    """Its types, as `signatures.py` describes. Empty where methods match by name."""
    access: Access
    line: int
    marked: bool
    """Whether it is marked as overriding, and so is counted already."""


class BaseDecl(NamedTuple):
    """A supertype as it is written."""

    name: str
    line: int
    relation: Relation
    arguments: Sequence[str]


class TypeDecl(NamedTuple):
    """One declaration of a type. Read back from JSON, its bases and methods are plain lists."""

    name: str
    """Qualified by the namespaces and types around it. An anonymous class has none."""
    form: Form
    line: int
    partial: bool
    """Partial declarations of one name in one scope are one type."""
    outer: int | None
    """The index, among the file's types, of the type around it."""
    bases: list[BaseDecl]
    methods: list[Method]
    parameters: list[str]
    """Its type parameters: in Go their names, and in Java their erasures."""
    fields: Sequence[str] = ()
    """In Go, the names of a struct's fields, which hide promoted methods."""
    definition: str = ""
    """In Go, the type after the name or, for an interface, its type terms, one union a line."""


class Facts(NamedTuple):
    sites: Mapping[str, Sites]
    """By kind, the sites that need no other file."""
    types: Sequence[TypeDecl]
    """In the order of the source."""
    imports: Mapping[str, Import]
    """By the name that the import binds."""
    wildcards: Sequence[str]
    """The modules of wildcard imports."""
    package: str = ""
    called: Mapping[str, Sites] = {}
    """By name, the calls that may instantiate a class."""

    @classmethod
    def from_json(cls, value: Sequence[Any]) -> "Facts":
        sites, types, *rest = value
        return cls(sites, [TypeDecl(*declared) for declared in types], *rest)


class File(NamedTuple):
    path: str
    facts: Facts

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


class ResolvedSite(NamedTuple):
    """A site that was found by resolving names across files."""

    path: str
    kind: str
    line: int


Captures = defaultdict[str, list[Node]]

_BRACKETS = ("parenthesized_expression", "non_null_expression", "postfix_unary_expression")
_START = attrgetter("start_byte")


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def in_order(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=_START)


def children(node: Node | None) -> list[Node]:
    """A node's named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def field_text(parsed: Parsed, node: Node, field: str) -> str:
    child = node.child_by_field_name(field)
    return parsed.text(child) if child else ""


def join_names(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer and inner else outer or inner


def dotted_name(parsed: Parsed, node: Node, name_nodes: Collection[str]) -> str:
    """The name in `a.b.C<T>`, or "" if there is none. `name_nodes` are the node types to enter."""
    if node.type == "identifier":
        return parsed.text(node)
    names, pending = [], [node]
    while pending:
        node = pending.pop()
        if node.type in name_nodes:
            pending.extend(reversed(children(node)))
        elif node.type.endswith("identifier"):
            names.append(parsed.text(node))
        elif not names and not node.type.endswith("annotation"):
            return ""
    return ".".join(names)


def count_sites(captures: Captures) -> dict[str, Sites]:
    captures["not.references"].extend(map(_unwrapped, captures["wrapped"]))
    sites = {}
    for kind in DECLARATION.kinds:
        nodes = set(captures[kind])
        nodes.difference_update(captures[f"not.{kind}"])
        if nodes:
            sites[kind] = sorted(map(line_of, nodes))
    return sites


def _unwrapped(node: Node) -> Node:
    while node.type in _BRACKETS and (inner := children(node)):
        node = inner[0]
    return node
