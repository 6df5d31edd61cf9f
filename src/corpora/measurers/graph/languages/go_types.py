"""Read Go's type declarations and methods, with each signature in one spelling."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from corpora.measurers.graph.facts import (
    BaseDecl,
    Captures,
    Form,
    Method,
    Relation,
    TypeDecl,
    children,
    dotted_name,
    field_text,
    in_order,
    line_of,
)
from corpora.measurers.graph.signatures import LONGEST, Variables, numbered, rename
from corpora.syntax.parsing import Parsed

_NAMED = ("type_identifier", "qualified_type", "generic_type")
_NAME_NODES = ("qualified_type", "generic_type", "pointer_type", "parenthesized_type")
_PLAIN = re.compile(rb"(?:\*|\[\]|map\[\w+\])*[\w.]+")
"""A type that has only one spelling."""


def read_types(parsed: Parsed, captures: Captures) -> list[TypeDecl]:
    """The file's types, and then its methods as one partial declaration for each receiver."""
    types = [_declaration(parsed, node) for node in in_order(captures["declared"])]
    by_text: dict[str, tuple[TypeDecl, Variables]] = {}
    for method in in_order(captures["attached"]):
        for receiver in children(method.child_by_field_name("receiver"))[:1]:
            written = receiver.child_by_field_name("type") or receiver
            if (text := parsed.text(written)) not in by_text:
                base = _base(parsed, written, {}, "extends")
                part = TypeDecl(base.name, "part", base.line, True, None, [], [], [])
                by_text[text] = part, numbered(base.arguments)
            part, variables = by_text[text]
            part.methods.append(_method(parsed, method, variables))
    return types + [part for part, _ in by_text.values()]


def _declaration(parsed: Parsed, node: Node) -> TypeDecl:
    groups = children(node.child_by_field_name("type_parameters"))
    variables = numbered(
        [parsed.text(n) for one in groups for n in one.children_by_field_name("name")]
    )
    written = node.child_by_field_name("type") or node
    bases, methods, terms = [], [], []
    fields: list[str] = []
    form: Form = "class"
    if written.type == "struct_type":
        for field in children(written.named_child(written.named_child_count - 1)):
            if names := field.children_by_field_name("name"):
                fields += map(parsed.text, names)
            elif embedded := field.child_by_field_name("type"):
                bases.append(_base(parsed, embedded, variables, "extends"))
                fields.append(bases[-1].name.rpartition(".")[2])
    elif written.type == "interface_type":
        form = "interface"
        for element in children(written):
            if element.type == "method_elem":
                methods.append(_method(parsed, element, variables))
            elif len(inner := children(element)) == 1 and inner[0].type in _NAMED:
                bases.append(_base(parsed, inner[0], variables, "extends"))
            else:
                terms.append(_spell(parsed, element))
    else:
        terms.append(_spell(parsed, written))
        if written.type in _NAMED:
            bases.append(_base(parsed, written, variables, "underlying"))
    if node.type == "type_alias":
        form, terms = "alias", [_spell(parsed, written)]
    name, outermost = field_text(parsed, node, "name"), parsed.root.child_with_descendant(node)
    if local := bool(outermost and outermost.type != "type_declaration"):
        name = f"{line_of(outermost or node)}.{name}"
    definition = rename("\n".join(terms), variables)
    return TypeDecl(
        name,
        form,
        line_of(node),
        not local,
        None,
        bases,
        methods,
        list(variables),
        fields,
        definition,
    )


def _base(parsed: Parsed, node: Node, variables: Variables, relation: Relation) -> BaseDecl:
    name = dotted_name(parsed, node, _NAME_NODES)
    while node.type in ("pointer_type", "parenthesized_type") and children(node):
        node = children(node)[0]
    written = children(node.child_by_field_name("type_arguments"))
    arguments = [rename(_spell(parsed, each), variables) for each in written]
    return BaseDecl(name, line_of(node), relation, arguments)


def _method(parsed: Parsed, node: Node, variables: Variables) -> Method:
    pieces = (each if isinstance(each, str) else _spell(parsed, each) for each in _signature(node))
    signature = rename("".join(pieces), variables)
    return Method(field_text(parsed, node, "name"), signature, "public", line_of(node), False)


def _signature(node: Node) -> Iterator[Node | str]:
    """The types of a function's parameters and results, as in `(int,int)(error)`."""
    for field in ("parameters", "result"):
        written = node.child_by_field_name(field)
        yield "("
        if written and written.type != "parameter_list":
            yield written
        elif written:
            comma = ""
            for group in written.named_children:
                if type_ := group.child_by_field_name("type"):
                    dots = "..." if group.type == "variadic_parameter_declaration" else ""
                    for _ in group.children_by_field_name("name") or "_":
                        yield comma + dots
                        yield type_
                        comma = ","
        yield ")"


def _spell(parsed: Parsed, node: Node) -> str:
    """A type without comments, needless brackets and the names of parameters."""
    if plain := _PLAIN.fullmatch(parsed.source, node.start_byte, node.end_byte):
        return plain[0].decode()
    words: list[str] = []
    pending: list[Node | str] = [node]
    while pending and len(words) < LONGEST:
        each = pending.pop()
        if isinstance(each, str):
            words.append(each)
        else:
            pending += reversed(list(_pieces(parsed, each)))
    return " ".join(filter(None, words))


def _pieces(parsed: Parsed, node: Node) -> Iterator[Node | str]:
    match node.type:
        case "function_type" | "method_elem":
            name = field_text(parsed, node, "name")
            yield f"'{name}" if name else "func"
            yield from _signature(node)
        case "interface_type":
            yield "interface{"
            for element in sorted(children(node), key=parsed.text):
                yield from (element, ",")
            yield "}"
        case "field_declaration_list":
            yield "{"
            for field in children(node):
                labels = [f"'{parsed.text(n)}" for n in field.children_by_field_name("name")]
                for label in labels or [""]:
                    yield from (label, field.child_by_field_name("type") or "", ",")
            yield "}"
        case "array_type":
            yield f"['{field_text(parsed, node, 'length').rpartition('.')[2]}]"
            yield node.child_by_field_name("element") or ""
        case "parenthesized_type":
            yield from children(node)
        case _ if node.type == "qualified_type" or not node.child_count:
            yield parsed.text(node)
        case _:
            yield from (child for child in node.children if not child.is_extra)
