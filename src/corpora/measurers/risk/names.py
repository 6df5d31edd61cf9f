"""Resolve a call to its dotted name, through the file's imports and typed variables.

Aliases hold for a whole file, with no scopes. A query gives one as @alias with either @module
(and perhaps a @member of it) or @target, an expression or type that is itself resolved. An @alias
alone is the file's own definition, which hides a built-in of that name. @members with @module is a
list of imported or destructured names, and @use_tree is all that follows Rust's `use`.

Every language's names are written with dots, so `a::b` and `a\\b` become `a.b`.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from corpora.syntax.parsing import Parsed

if TYPE_CHECKING:
    from tree_sitter import Node

Match = dict[str, list["Node"]]
"""The nodes that one pattern of a query captured, by name."""

UNKNOWN = "?"
"""Stands for a receiver that has no name."""

_MAX_DEPTH = 16
# By node type, the fields that hold its receiver and its member.
_MEMBERS = {
    "attribute": ("object", "attribute"),
    "field_access": ("object", "field"),
    "member_access_expression": ("expression", "name"),
    "member_binding_expression": ("", "name"),
    "member_expression": ("object", "property"),
    "method_invocation": ("object", "name"),
    "qualified_name": ("qualifier", "name"),
    "qualified_type": ("package", "name"),
    "selector_expression": ("operand", "field"),
}
_C_MEMBERS = {"field_expression": ("argument", "field")}
# These grammars use some of the same node types for other things, so each has its own table.
_OWN_MEMBERS = {
    "c": _C_MEMBERS,
    "cpp": _C_MEMBERS,
    "php": {
        "member_access_expression": ("object", "name"),
        "member_call_expression": ("object", "name"),
        "nullsafe_member_call_expression": ("object", "name"),
        "scoped_call_expression": ("scope", "name"),
    },
    "ruby": {"call": ("receiver", "method")},
    "rust": {"field_expression": ("value", "field")},
}
# By node type, the field that it is named after. Without one, that is its first child.
_WRAPPERS = {
    "array_access": "array",
    "await_expression": "",
    "call": "function",
    "call_expression": "function",
    "command_name": "",
    "element_access_expression": "expression",
    "element_reference": "object",
    "extends_clause": "value",
    "function_call_expression": "function",
    "generic_function": "function",
    "generic_name": "",
    "generic_type": "",
    "index_expression": "operand",
    "invocation_expression": "function",
    "new_expression": "constructor",
    "non_null_expression": "",
    "object_creation_expression": "type",
    "parenthesized_expression": "",
    "pointer_expression": "argument",
    "pointer_type": "",
    "subscript": "",
    "subscript_expression": "object",
    "template_function": "name",
    "try_expression": "",
}
# By node type in a list of @members, the fields that hold the member and its other name, if any.
_ENTRIES = {
    "export_specifier": ("name", "alias"),
    "import_specifier": ("name", "alias"),
    "pair_pattern": ("key", "value"),
    "shorthand_property_identifier_pattern": ("", ""),
}
_CALLS = {"call", "call_expression", "invocation_expression"}
_IDENTIFIERS = ("identifier", "word", "variable_name", "this", "predefined_type")
_OTHER_NAMES = {"name", "qualified_name", "relative_scope", "constant", "scope_resolution", "self"}
_OTHER_NAMES |= {"global_variable", "class_variable"}
_TYPE_ARGUMENTS = re.compile(r"(?:::)?<.*|\s", re.DOTALL)


def dotted(parsed: Parsed, start: "Node") -> list[str]:
    """`a.b(x).c[0]` as a, b, c. The result of a call, called in its turn, has no name."""
    parts: list[str] = []
    node: Node | None = start
    members = _OWN_MEMBERS.get(parsed.language, _MEMBERS)
    if start.type in _CALLS and start.type not in members:
        return parts
    for _ in range(_MAX_DEPTH):
        if node is None:
            break
        kind = node.type
        if kind.endswith(_IDENTIFIERS) or (kind in _OTHER_NAMES and members is not _MEMBERS):
            return [*with_dots(parsed, node).split("."), *reversed(parts)]
        if kind in members:
            receiver, member = map(node.child_by_field_name, members[kind])
            parts.append(parsed.text(member).partition("<")[0] if member else UNKNOWN)
            if receiver is None and kind in ("method_invocation", "call"):
                return parts[::-1]
            node = receiver
        elif module := _required_module(parsed, node):
            return [module, *reversed(parts)]
        else:
            node = _unwrapped(node)
    return [UNKNOWN, *reversed(parts)] if parts else parts


def with_dots(parsed: Parsed, node: "Node") -> str:
    """The text of a name that may be qualified."""
    text = parsed.text(node)
    if parsed.language not in _OWN_MEMBERS or node.type.startswith("string"):
        return text
    return _TYPE_ARGUMENTS.sub("", text).replace("::", ".").replace("\\", ".").lstrip(".")


def aliases_of(parsed: Parsed, matches: list[Match]) -> dict[str, str]:
    """Map each imported, defined or typed name of a file to its full name."""
    aliases: dict[str, str] = {}
    for match in alias_matches(matches):
        alias = parsed.text(match["alias"][0]).rpartition("/")[2]
        if "module" in match:
            parts = [
                module_name(parsed, node) for node in match["module"] + match.get("member", [])
            ]
            aliases[alias] = ".".join(parts)
        elif "target" not in match:
            aliases.setdefault(alias, f"{UNKNOWN}.{alias}")
        elif parts := dotted(parsed, match["target"][0]):
            aliases[alias] = resolve(parts, aliases)
    return aliases


def resolve(parts: list[str], aliases: dict[str, str]) -> str:
    return ".".join([aliases.get(parts[0], parts[0]), *parts[1:]])


def alias_matches(matches: list[Match]) -> Iterator[Match]:
    for match in matches:
        if "alias" in match:
            yield match
        for member, alias in listed_names(match["members"][0]) if "members" in match else ():
            yield {"module": match["module"], "member": [member], "alias": [alias]}
        if "use_tree" in match:
            yield from _use_tree(match["use_tree"][0])


def _use_tree(tree: "Node") -> Iterator[Match]:
    """Each name that `a::{self, b::{c, d as e}}` imports, with the pieces of its path."""
    pending: list[tuple[Node, list[Node]]] = [(tree, [])]
    while pending:
        node, above = pending.pop()
        path, inner, alias, name = map(node.child_by_field_name, ("path", "list", "alias", "name"))
        if node.type == "use_list":
            pending += ((child, above) for child in node.named_children)
        elif inner and len(above) < _MAX_DEPTH:
            pending.append((inner, [*above, path] if path else above))
        elif alias and path:
            yield {"module": above if path.type == "self" else [*above, path], "alias": [alias]}
        elif node.type == "self" and above:
            yield {"module": above, "alias": [above[-1].child_by_field_name("name") or above[-1]]}
        elif node.type.endswith("identifier"):
            yield {"module": [*above, node], "alias": [name or node]}


def listed_names(names: "Node") -> "Iterator[tuple[Node, Node]]":
    """Each member in a list such as `{a, b as c}`, and the name that it is given."""
    for entry in names.named_children:
        if entry.type in _ENTRIES:
            member, alias = map(entry.child_by_field_name, _ENTRIES[entry.type])
            yield member or entry, alias or member or entry


def _unwrapped(node: "Node") -> "Node | None":
    field = _WRAPPERS.get(node.type)
    if field is None:
        return None
    code = (child for child in node.named_children if not child.is_extra)
    return node.child_by_field_name(field) or next(code, None)


def _required_module(parsed: Parsed, node: "Node") -> str | None:
    """The module of `require("module")`."""
    if parsed.source.startswith(b"require(", node.start_byte) and node.type == "call_expression":
        function, arguments = map(node.child_by_field_name, ("function", "arguments"))
        if function and function.type == "identifier" and arguments and arguments.named_children:
            return module_name(parsed, arguments.named_children[0])
    return None


def module_name(parsed: Parsed, node: "Node") -> str:
    return with_dots(parsed, node).strip("\"'`").removeprefix("node:")
