"""Extract what one file declares, imports and uses, from which its tests are found.

The captures of a query file, besides the imports of names.py:

    @package               the package or namespace that the file is in
    @declared              a name that other files can use; @shared variables are such names too
    @method                a method, which counts unless this file declares its @receiver too
    @used                  a use that is no call, such as a base class
    @token                 a word among a macro's arguments, which may start a path
    @imported              a module, perhaps with one of these:
        @bound             the name that it has in this file
        @all               all its names are imported, and with @everywhere into every file
        @exported          a list of its names that this file exports
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypedDict

from corpora.measurers.risk.names import (
    UNKNOWN,
    Match,
    alias_matches,
    dotted,
    listed_names,
    module_name,
    with_dots,
)
from corpora.measurers.risk.writes import Named
from corpora.syntax.parsing import Parsed

if TYPE_CHECKING:
    from tree_sitter import Node

ALL, EVERYWHERE = "*", "**"
_PATH = re.compile(rb"(?<!\.)(?<!::)\w+(?:::\w+)*")

Import = tuple[str, str, str]
"""The name in the importing file (or ALL, EVERYWHERE or none), the module, and its member."""


class References(TypedDict):
    package: str
    declared: list[str]
    methods: list[str]
    imports: list[Import]
    used: list[str]
    """Dotted names as they are written, but with a variable's type in place of the variable."""


def references(
    parsed: Parsed, matches: list[Match], nodes: "dict[str, list[Node]]", calls: Named
) -> References:
    imports = sorted(set(_imports(parsed, matches)))
    # A local variable hides a declaration elsewhere, and stands for its type if that is written.
    variables = {parsed.text(node): [UNKNOWN] for node in nodes["local"]}
    variables |= {
        parsed.text(match["alias"][0]): dotted(parsed, match["target"][0]) or [UNKNOWN]
        for match in matches
        if "target" in match
    }
    for alias, _, _ in imports:
        variables.pop(alias.rpartition("/")[2], None)
    distinct = {parsed.text(node): node for node in nodes["used"]}.values()
    uses = {tuple(parts) for _, parts in calls} | {tuple(dotted(parsed, node)) for node in distinct}
    for node in nodes["token"]:
        if path := _PATH.match(parsed.source, node.start_byte):
            uses.add(tuple(path[0].decode().split("::")))
    used = {".".join([*variables.get(use[0], use[:1]), *use[1:]]) for use in uses if use}
    declared = {parsed.text(node) for node in nodes["declared"] + nodes["shared"]}
    methods = {
        parsed.text(match["method"][0])
        for match in matches
        if "method" in match
        and not ("receiver" in match and declared.issuperset(dotted(parsed, match["receiver"][0])))
    }
    package = with_dots(parsed, nodes["package"][0]) if nodes["package"] else ""
    return References(
        package=package,
        declared=sorted(declared),
        methods=sorted(methods),
        imports=imports,
        used=sorted(used),
    )


def _imports(parsed: Parsed, matches: list[Match]) -> Iterator[Import]:
    def text(match: Match, capture: str) -> str:
        return ".".join(module_name(parsed, node) for node in match.get(capture, ()))

    for match in alias_matches(matches):
        if "module" in match:
            yield text(match, "alias"), text(match, "module"), text(match, "member")
    for match in (match for match in matches if "imported" in match):
        module = text(match, "imported")
        if "exported" in match:
            for member, alias in listed_names(match["exported"][0]):
                yield parsed.text(alias), module, parsed.text(member)
        elif "all" in match:
            yield EVERYWHERE if "everywhere" in match else ALL, module, ""
        else:
            yield text(match, "bound"), module, ""
