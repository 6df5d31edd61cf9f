"""Writes to shared state: a function changes a module's variable or a static field.

A name is shared if the file declares it @shared, unless the outermost @function around the write
has it as a @local and does not call it @global. An object's own fields are not shared state.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from corpora.measurers.risk.names import UNKNOWN
from corpora.syntax.parsing import Parsed

if TYPE_CHECKING:
    from tree_sitter import Node

Named = list[tuple["Node", list[str]]]

_MUTATORS = {
    *("add", "addall", "addrange", "append", "clear", "delete", "discard", "extend", "insert"),
    *("pop", "push", "put", "putall", "putifabsent", "remove", "set", "setdefault", "shift"),
    *("splice", "tryadd", "tryremove", "unshift", "update"),
}


def shared_writes(
    parsed: Parsed, nodes: "dict[str, list[Node]]", writes: Named, calls: Named, implicit: bool
) -> "Iterator[tuple[Node, str]]":
    """Each assignment to a shared name, and each call of a collection's mutator on one."""
    function_of = outermost(nodes["function"])
    shared = {parsed.text(node) for node in nodes["shared"] + nodes["global"]}
    declared, made_global = (
        {(function_of(node), parsed.text(node)) for node in nodes[capture]}
        for capture in ("local", "global")
    )
    local = declared - made_global
    changes = [
        (node, parts)
        for node, parts in writes
        if parts and parts[0] not in ("_", UNKNOWN) and (implicit or parts[0] in shared)
    ] + [
        (node, parts[:1])
        for node, parts in calls
        if len(parts) == 2 and parts[0] in shared and parts[1].lower() in _MUTATORS
    ]
    for node, parts in changes:
        function = function_of(node)
        if function is not None and (function, parts[0]) not in local:
            yield node, ".".join(parts)


def outermost(functions: "list[Node]") -> "Callable[[Node], int | None]":
    """A look-up of the outermost function around a node, which is cheaper than walking up."""
    starts: list[int] = []
    ends: list[int] = []
    for start, end in sorted((node.byte_range for node in functions), key=lambda r: (r[0], -r[1])):
        if not ends or start >= ends[-1]:
            starts.append(start)
            ends.append(end)

    def around(node: "Node") -> int | None:
        index = bisect_right(starts, node.start_byte) - 1
        return index if index >= 0 and node.start_byte < ends[index] else None

    return around
