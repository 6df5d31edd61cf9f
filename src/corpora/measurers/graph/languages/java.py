"""Java. Only `overrides` depends on other files, and it compares the erasures of signatures."""

from collections.abc import Iterator

from tree_sitter import Node

from corpora.measurers.graph.facts import (
    Access,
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
from corpora.measurers.graph.signatures import (
    Arguments,
    Scope,
    Tokens,
    TypeReader,
    Variables,
    is_name,
    numbered,
    rename,
    substitute,
    tokenize,
)
from corpora.syntax.parsing import Parsed

_NAME_NODES = (
    "annotated_type",
    "generic_type",
    "import_declaration",
    "scoped_identifier",
    "scoped_type_identifier",
)
_PRIMITIVES = frozenset(("boolean", "byte", "char", "double", "float", "int", "long", "short"))
_INFERRED = "?"
"""The type arguments of `new Sink<>() {}`, which match any class."""


def extract(parsed: Parsed) -> Facts:
    captures = parsed.captures(__package__, "java.scm")
    captures["type_of"] += [node for node in captures["written"] if parsed.text(node) != "var"]
    for node in captures["locals"]:
        if field_text(parsed, node, "type") != "var":
            captures["type_of"] += node.children_by_field_name("declarator")
    reader = _JavaReader(parsed)
    package = reader.name(in_order(captures["package"])[0]) if captures["package"] else ""
    types = reader.read(captures, package)
    return Facts(count_sites(captures), types, *_imports(parsed, captures["imports"]), package)


class _JavaReader(TypeReader):
    def name(self, node: Node) -> str:
        if node.type.endswith("_declaration"):
            return field_text(self.parsed, node, "name")
        return dotted_name(self.parsed, node, _NAME_NODES)

    def enter(self, node: Node, declared: TypeDecl | None, outer: Scope) -> Variables:
        """A type's own parameters are numbered. Every other is replaced by its erasure."""
        variables = outer.variables
        if declared and variables:
            bounds = self._bounds(outer)
            variables = {name: bounds.get(text, text) for name, text in variables.items()}
        if declared and node.type == "class_body":
            declared.bases.append(self.base(_anonymous_base(node), variables, False))
        if not (parameters := node.child_by_field_name("type_parameters")):
            return variables
        erasures = dict(map(self._parameter, children(parameters)))
        for name, bound in erasures.items():
            erasures[name] = erasures.get(bound) or variables.get(bound, bound)
        if declared:
            declared.parameters.extend(erasures.values())
        return {**variables, **(numbered(list(erasures)) if declared else erasures)}

    def _bounds(self, scope: Scope) -> dict[str, str]:
        around = [] if scope.position is None else self.types[scope.position].parameters
        return {f"#{position}": bound for position, bound in enumerate(around)}

    def _parameter(self, node: Node) -> tuple[str, str]:
        """A type parameter's name and first bound."""
        parts = {part.type: part for part in children(node)}
        bounds = children(parts.get("type_bound"))
        name = self.parsed.text(parts.get("type_identifier", node))
        return name, self.name(bounds[0]) if bounds else "Object"

    def arguments(self, base: Node, variables: Variables) -> list[str]:
        if base.type == "annotated_type":
            base = children(base)[-1]
        if base.type != "generic_type":
            return []
        written = [self._erasure(each) for each in children(children(base)[-1])]
        return [rename(each, variables) for each in written] or [_INFERRED]

    def method(
        self, node: Node, name: str, owner: TypeDecl, variables: Variables
    ) -> tuple[str, str, Access] | None:
        first = node.child(0)
        words = (
            {each.type for each in first.children} if first and first.type == "modifiers" else ()
        )
        if "private" in words or "static" in words:
            return None
        public = "public" in words or "protected" in words or owner.form == "interface"
        types = []
        for parameter in children(node.child_by_field_name("parameters")):
            if parameter.type == "spread_parameter":
                written = [each for each in children(parameter) if each.type != "modifiers"]
                types.append(self._erasure(written[0]) + "[]")
            elif type_ := parameter.child_by_field_name("type"):
                dimensions = field_text(self.parsed, parameter, "dimensions").count("[")
                types.append(self._erasure(type_) + "[]" * dimensions)
        return name, rename(",".join(types), variables), "public" if public else "package"

    def _erasure(self, node: Node) -> str:
        """A type without its type arguments and annotations."""
        if not node.named_child_count:
            return self.parsed.text(node)
        if node.type == "annotated_type":
            node = children(node)[-1]
        element = node.child_by_field_name("element") or node
        dimensions = field_text(self.parsed, node, "dimensions").count("[")
        return (self.name(element) or self.parsed.text(element)) + "[]" * dimensions


def _anonymous_base(body: Node) -> Node:
    """The supertype of an anonymous class: the type after `new`, or a constant's enum."""
    node = body.parent
    while node and node.type not in ("object_creation_expression", "enum_declaration"):
        node = node.parent
    return (node.child_by_field_name("type") or node) if node else body


def _imports(parsed: Parsed, declarations: list[Node]) -> tuple[dict[str, Import], list[str]]:
    imports: dict[str, Import] = {}
    wildcards = []
    for declaration in in_order(declarations):
        name = dotted_name(parsed, declaration, _NAME_NODES)
        if any(part.type == "asterisk" for part in children(declaration)):
            wildcards.append(name)
        else:
            module, _, member = name.rpartition(".")
            imports[member] = module, member
    return imports, wildcards


class JavaResolver(QualifiedResolver):
    def sites(self) -> Iterator[ResolvedSite]:
        return self.overrides()

    def read_type(self, file: File, owner: Type, text: str) -> Tokens:
        return tuple(
            self.qualified(file, owner, each) if is_name(each) and each not in _PRIMITIVES else each
            for each in tokenize(text)
        )

    def passed_to(self, owner: Type, base: Base) -> Arguments:
        bounds = self._bounds(base.target) if base.target else ()
        if base.arguments == [_INFERRED]:
            return ((_INFERRED,),) * len(bounds)
        return tuple(self.tokens(base.file, owner, each) for each in base.arguments) or bounds

    def overrider(
        self, inherited: TypeMember, signature: Tokens, own: list[TypeMember]
    ) -> TypeMember | None:
        subtype, package = own[0].owner, inherited.file.facts.package
        if inherited.method.access == "package" and package != subtype.file.facts.package:
            return None
        bounds = self._bounds(subtype)
        wanted, alike = substitute(signature, bounds), None
        for member in own:
            found = substitute(self.tokens(member.file, subtype, member.method.signature), bounds)
            if found == wanted:
                return member
            if len(found) == len(wanted) and all(map(_fits, wanted, found)):
                alike = alike or member
        return alike

    def _bounds(self, type_: Type) -> Arguments:
        return tuple(self.tokens(type_.file, type_, each) for each in type_.declared.parameters)


def _fits(wanted: str, found: str) -> bool:
    return found not in _PRIMITIVES if wanted == _INFERRED else may_be_same(wanted, found)
