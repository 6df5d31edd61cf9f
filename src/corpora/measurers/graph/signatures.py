"""Read a file's type declarations, with their supertypes, methods and written types.

In extracted text, `#0` is the first type parameter of the type that declares the method, and a word
after `'` is no type's name. Nothing here knows a language.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from tree_sitter import Node

from corpora.measurers.graph.facts import (
    Access,
    BaseDecl,
    Captures,
    Form,
    Method,
    Relation,
    TypeDecl,
    join_names,
    line_of,
)
from corpora.syntax.parsing import Parsed

Tokens = tuple[str, ...]
Arguments = tuple[Tokens, ...]
"""The type arguments of a generic type."""

LONGEST = 1000
"""Tokens in a type. The rest are dropped, since each replacement can double its length."""

_WORD = re.compile(r"[#']?[\w$]+(?:\.[\w$]+)*")
_TOKEN = re.compile(rf"{_WORD.pattern}|\.\.\.|<-|\S")
_OPENING, _CLOSING = frozenset("([{<"), frozenset(")]}>")


def tokenize(text: str) -> list[str]:
    return _TOKEN.findall(text)[:LONGEST]


def is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] in "_$"


def numbered(parameters: Sequence[str], mark: str = "#") -> dict[str, str]:
    """What stands for each type parameter, so that its name does not matter."""
    return {name: f"{mark}{position}" for position, name in enumerate(parameters)}


def rename(text: str, names: Mapping[str, str]) -> str:
    return _WORD.sub(lambda word: names.get(word[0], word[0]), text) if names else text


def substitute(tokens: Tokens, arguments: Arguments) -> Tokens:
    """Replace each type parameter that has an argument."""
    if not arguments:
        return tokens
    given = {f"#{position}": argument for position, argument in enumerate(arguments)}
    return tuple(each for token in tokens for each in given.get(token, (token,)))[:LONGEST]


def end_of_type(tokens: Sequence[str], start: int) -> int:
    """The index of the comma or closing bracket that ends the type at `start`."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += (tokens[index] in _OPENING) - (tokens[index] in _CLOSING)
        if depth < 0 or (depth == 0 and tokens[index] == ","):
            return index
    return len(tokens)


def bracketed(tokens: Sequence[str], start: int) -> tuple[Arguments, int]:
    """The types between the bracket at `start` and its partner, and the index after that."""
    types = []
    while start < len(tokens) and tokens[start] not in _CLOSING:
        end = end_of_type(tokens, start + 1)
        types.append(tuple(tokens[start + 1 : end]))
        start = end
    return tuple(filter(None, types)), start + 1


def unify(pattern: Tokens, tokens: Tokens, bound: dict[str, Tokens]) -> bool:
    """Whether some type arguments turn `pattern` into `tokens`. Those found are put in `bound`."""
    at = 0
    for token in pattern:
        end = end_of_type(tokens, at) if token[0] == "#" else at + 1
        found = tokens[at:end]
        if not found or found != (bound.setdefault(token, found) if token[0] == "#" else (token,)):
            return False
        at = end
    return at == len(tokens)


Variables = Mapping[str, str]
"""The type parameters in scope, each with the text that stands for it in a signature."""

_ROLES = ("namespace", "class", "interface", "alias", "base", "method")
_LONGEST_NAME = 1000


class Scope(NamedTuple):
    end: int
    name: str
    owner: TypeDecl | None
    """The type whose body this is. A method's body has none."""
    position: int | None
    """The index of the innermost type around it."""
    variables: Variables


class TypeReader(ABC):
    """A language's subclass reads names and, if it compares them, signatures."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self.types: list[TypeDecl] = []

    @abstractmethod
    def name(self, node: Node) -> str:
        """The name of a declaration, a namespace or a base."""

    def enter(self, node: Node, declared: TypeDecl | None, outer: Scope) -> Variables:
        """The type parameters in scope inside a type or, with no `declared`, inside a method."""
        return outer.variables

    def arguments(self, base: Node, variables: Variables) -> list[str]:
        """The type arguments that a supertype is given."""
        return []

    @abstractmethod
    def method(
        self, node: Node, name: str, owner: TypeDecl, variables: Variables
    ) -> tuple[str, str, Access] | None:
        """A method's name, signature and access. None if it takes no part in overriding."""

    def read(
        self, captures: Captures, package: str = "", variables: Variables | None = None
    ) -> list[TypeDecl]:
        # A node with two roles has the later one.
        roles = {node: role for role in _ROLES for node in captures[role]}
        partial, marked = set(captures["partial"]), set(captures["overrides"])
        implemented = set(captures["implements"])
        scopes = [Scope(len(self.parsed.source) + 1, package, None, None, variables or {})]
        for node, role in sorted(roles.items(), key=lambda entry: entry[0].start_byte):
            while scopes[-1].end <= node.start_byte:
                scopes.pop()
            _, prefix, owner, _, inner = scope = scopes[-1]
            if role == "base":
                if owner:
                    owner.bases.append(self.base(node, inner, node in implemented))
            elif role == "method":
                inner = self.enter(node, None, scope)
                if owner and (label := node.child_by_field_name("name")):
                    found = self.method(node, self.parsed.text(label), owner, inner)
                    if found:
                        owner.methods.append(Method(*found, line_of(label), node in marked))
                scopes.append(Scope(node.end_byte, prefix, None, scope.position, inner))
            else:
                own = self.name(node)
                name = own and join_names(prefix, own)[-_LONGEST_NAME:]
                declared, position = None, scope.position
                if role != "namespace":
                    form = cast(Form, role)
                    line, is_part = line_of(node), node in partial
                    declared = TypeDecl(name, form, line, is_part, scope.position, [], [], [])
                    position = len(self.types)
                    self.types.append(declared)
                    inner = self.enter(node, declared, scope)
                # C# names a generic type `List`1`, and the types in it `List.Node`.
                prefix = name.partition("`")[0] or prefix
                scopes.append(Scope(node.end_byte, prefix, declared, position, inner))
        return self.types

    def base(self, node: Node, variables: Variables, implemented: bool) -> BaseDecl:
        arguments = self.arguments(node, variables)
        relation: Relation = "implements" if implemented else "extends"
        return BaseDecl(self.name(node), line_of(node), relation, arguments)
