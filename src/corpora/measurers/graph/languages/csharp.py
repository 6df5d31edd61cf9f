"""C#. A base list mixes a class and interfaces, so each name is resolved to tell them apart."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from corpora.measurers.graph.facts import (
    Access,
    BaseDecl,
    Facts,
    File,
    Import,
    ResolvedSite,
    TypeDecl,
    children,
    count_sites,
    dotted_name,
    field_text,
    in_order,
)
from corpora.measurers.graph.hierarchy import Base, Type
from corpora.measurers.graph.qualified import QualifiedResolver, TypeMember, may_be_same
from corpora.measurers.graph.resolution import last_part
from corpora.measurers.graph.signatures import (
    Arguments,
    Scope,
    Tokens,
    TypeReader,
    Variables,
    bracketed,
    is_name,
    numbered,
    rename,
    tokenize,
)
from corpora.syntax.parsing import Parsed

_NAME_NODES = (
    "alias_qualified_name",
    "generic_name",
    "primary_constructor_base_type",
    "qualified_name",
)
# `IOException` and `IPAddress` are classes.
_INTERFACE_NAME = re.compile("I(?![OP][A-Z])[A-Z]")
# Comments, `global::` and the names of a tuple's elements are no part of a type.
_NO_PART = re.compile(r"//.*|/\*(?s:.*?)\*/|\w+::|(?<=[\w>\])?])\s+@?\w+(?=\s*[,)])|@")
_VALUE_TYPES = {
    "bool": "Boolean",
    "byte": "Byte",
    "sbyte": "SByte",
    "char": "Char",
    "decimal": "Decimal",
    "double": "Double",
    "float": "Single",
    "int": "Int32",
    "uint": "UInt32",
    "long": "Int64",
    "ulong": "UInt64",
    "short": "Int16",
    "ushort": "UInt16",
    "nint": "IntPtr",
    "nuint": "UIntPtr",
}
_KEYWORDS = {
    keyword: f"System.{name}"
    for keyword, name in (
        _VALUE_TYPES | {"object": "Object", "dynamic": "Object", "string": "String", "void": "Void"}
    ).items()
}
_VALUE_NAMES = frozenset(_VALUE_TYPES.values())
_BY_REFERENCE = {"ref": "'ref ", "out": "'out ", "in": "'in "}


def extract(parsed: Parsed) -> Facts:
    captures = parsed.captures(__package__, "csharp.scm")
    captures["returns"] = [node for node in captures["result"] if parsed.text(node) != "void"]
    captures["type_of"] += [node for node in captures["written"] if parsed.text(node) != "var"]
    for node in captures["variables"]:
        if field_text(parsed, node, "type") != "var":
            captures["type_of"] += [n for n in children(node) if n.type == "variable_declarator"]
    reader = _CSharpReader(parsed)
    aliases = {
        alias: reader.type_text(children(directive)[-1], {})
        for directive in in_order(captures["imports"])
        if (alias := field_text(parsed, directive, "name"))
    }
    types = reader.read(captures, variables=aliases)
    return Facts(count_sites(captures), types, *_usings(parsed, captures["imports"]))


def _name(parsed: Parsed, node: Node) -> str:
    """A name as the runtime spells it, since `Sink` and `Sink<T>` are two types: ``Sink`1``."""
    name = node.child_by_field_name("name") if node.type.endswith("_declaration") else node
    text = dotted_name(parsed, name, _NAME_NODES).removeprefix("global.") if name else ""
    if node.type == "primary_constructor_base_type":
        node = children(node)[0]
    while node.type.endswith("qualified_name"):
        node = children(node)[-1]
    for part in children(node):
        if part.type in ("type_parameter_list", "type_argument_list"):
            return f"{text}`{len(children(part))}"
    return text


class _CSharpReader(TypeReader):
    def name(self, node: Node) -> str:
        return _name(self.parsed, node)

    def enter(self, node: Node, declared: TypeDecl | None, outer: Scope) -> Variables:
        variables = outer.variables
        if declared:
            # The parameters of a type around this one are compared by name.
            variables = {name: text for name, text in variables.items() if text[:1] != "#"}
            lists = (each for each in children(node) if each.type == "type_parameter_list")
            parameters = children(next(lists, None))
        else:
            parameters = children(node.child_by_field_name("type_parameters"))
        if not parameters:
            return variables
        names = [field_text(self.parsed, each, "name") for each in parameters]
        return {**variables, **numbered(names, "#" if declared else "'")}

    def base(self, node: Node, variables: Variables, implemented: bool) -> BaseDecl:
        """Only a class's first base can be a class."""
        before, owner = node.prev_sibling, node.parent and node.parent.parent
        while before and before.is_extra:
            before = before.prev_sibling
        struct = bool(owner and any(each.type == "struct" for each in owner.children))
        return super().base(node, variables, struct or bool(before and before.type == ","))

    def arguments(self, base: Node, variables: Variables) -> list[str]:
        while base.type.endswith("qualified_name"):
            base = children(base)[-1]
        written = children(children(base)[-1]) if base.type == "generic_name" else []
        return [self.type_text(each, variables) for each in written]

    def method(
        self, node: Node, name: str, owner: TypeDecl, variables: Variables
    ) -> tuple[str, str, Access] | None:
        """Without `override`, a method can only implement an interface's, or else it hides."""
        if not (owner.bases or owner.partial or owner.form == "interface"):
            return None
        words: set[str] = set()
        access: Access = "public"
        for part in children(node):
            if part.type == "modifier":
                words.add(self.parsed.text(part))
            elif part.type == "explicit_interface_specifier":
                name, access = f"{self.name(children(part)[0])}.{name}", "explicit"
        if access != "explicit" and not _can_be_implemented(words, owner):
            return None
        generic = len(children(node.child_by_field_name("type_parameters")))
        result = self.type_text(node.child_by_field_name("returns") or node, variables)
        parameters = ",".join(self._parameters(node.child_by_field_name("parameters"), variables))
        return name, f"{int('static' in words)} {generic} {result}({parameters})", access

    def _parameters(self, parameters: Node | None, variables: Variables) -> Iterator[str]:
        for parameter in children(parameters):
            if written := parameter.type == "parameter" and parameter.child_by_field_name("type"):
                before = self.parsed.source[parameter.start_byte : written.start_byte]
                words = before.rpartition(b"]")[2].decode(errors="replace").split()
                mode = "".join(_BY_REFERENCE.get(word, "") for word in words)
                yield mode + self.type_text(written, variables)
        # The grammar gives a `params` array no node of its own.
        if parameters and (written := parameters.child_by_field_name("type")):
            yield self.type_text(written, variables)

    def type_text(self, node: Node, variables: Variables) -> str:
        text = self.parsed.text(node)
        if text.isalnum():
            return variables.get(text, text)
        return rename(_NO_PART.sub("", text), variables)


def _can_be_implemented(modifiers: set[str], owner: TypeDecl) -> bool:
    """Whether a method can be either side of an implicit implementation."""
    if owner.form != "interface":
        return "public" in modifiers
    if "static" in modifiers:
        return not modifiers.isdisjoint(("abstract", "virtual"))
    return modifiers.isdisjoint(("private", "sealed"))


def _usings(parsed: Parsed, directives: list[Node]) -> tuple[dict[str, Import], list[str]]:
    aliases: dict[str, Import] = {}
    wildcards = []
    for directive in in_order(directives):
        for target in children(directive)[-1:]:
            if alias := field_text(parsed, directive, "name"):
                aliases[alias] = "", _name(parsed, target)
            else:
                wildcards.append(_name(parsed, target))
    return aliases, wildcards


class CSharpResolver(QualifiedResolver):
    def sites(self) -> Iterator[ResolvedSite]:
        for type_ in self.types:
            for base in type_.bases:
                implements = type_.form != "interface" and _is_interface(base)
                yield ResolvedSite(
                    base.file.path, "implements" if implements else "extends", base.line
                )
            for file, method in type_.methods():
                interface = method.name.rpartition(".")[0]
                if interface and self.resolve(file, interface, type_):
                    yield ResolvedSite(file.path, "overrides", method.line)
        yield from self.overrides()

    def read_type(self, file: File, owner: Type, text: str) -> Tokens:
        tokens = tokenize(text)
        for index in reversed(range(len(tokens))):
            if tokens[index] in _KEYWORDS:
                tokens[index] = _KEYWORDS[tokens[index]]
            elif is_name(name := tokens[index]):
                generic = tokens[index + 1 : index + 2] == ["<"]
                arguments, end = bracketed(tokens, index + 1) if generic else ((), 0)
                if len(arguments) == 1 and name in ("Nullable", "System.Nullable"):
                    tokens[index:end] = [*arguments[0], "?"]
                else:
                    name += f"`{len(arguments)}" if generic else ""
                    tokens[index] = self.qualified(file, owner, name)
        return tuple(tokens)

    def passed_to(self, owner: Type, base: Base) -> Arguments | None:
        """An interface that only a base class names is implemented there."""
        if not _is_interface(base):
            return None
        return tuple(self.tokens(base.file, owner, each) for each in base.arguments)

    def overrider(
        self, inherited: TypeMember, signature: Tokens, own: list[TypeMember]
    ) -> TypeMember | None:
        if inherited.method.access == "explicit" or own[0].owner.form == "interface":
            return None
        interface = last_part(inherited.owner.name)
        explicit = [m for m in own if last_part(m.method.name.rpartition(".")[0]) == interface]
        implicit = [member for member in own if member.method.access != "explicit"]
        tests: tuple[Callable[[Tokens, Tokens], bool], ...] = (tuple.__eq__, _alike)
        for same in tests:
            for member in explicit + implicit:
                if same(signature, self.tokens(member.file, member.owner, member.method.signature)):
                    return None if member in explicit else member
        return None


def _alike(one: Tokens, other: Tokens) -> bool:
    """Whether two signatures may be the same, where `?` may only mark a class as nullable."""
    one, other = _without_annotations(one), _without_annotations(other)
    return len(one) == len(other) and all(map(may_be_same, one, other))


def _without_annotations(tokens: Tokens) -> Tokens:
    pairs = zip(("", *tokens), tokens, strict=False)
    return tuple(each for before, each in pairs if each != "?" or last_part(before) in _VALUE_NAMES)


def _is_interface(base: Base) -> bool:
    if base.target:
        return base.target.form == "interface"
    return base.relation == "implements" or bool(_INTERFACE_NAME.match(last_part(base.written)))
