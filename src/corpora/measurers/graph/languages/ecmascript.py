"""JavaScript, TypeScript and TSX. A module is a file, and the three see each other's classes."""

import re
from collections.abc import Iterator, Sequence
from posixpath import join, normpath

from tree_sitter import Node

from corpora.measurers.graph.facts import (
    Access,
    Captures,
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
from corpora.measurers.graph.hierarchy import Type, overrides_by_name
from corpora.measurers.graph.resolution import Resolver, ScopedName, last_part
from corpora.measurers.graph.signatures import TypeReader, Variables
from corpora.syntax.parsing import Parsed

_QUERIES = {
    "javascript": ("ecmascript.scm", "javascript.scm"),
    "tsx": ("ecmascript.scm", "typescript.scm"),
    "typescript": ("ecmascript.scm", "typescript.scm"),
}
_NAME_NODES = ("generic_type", "member_expression", "nested_identifier", "nested_type_identifier")
_CHAINS = ("member_expression", "subscript_expression", "instantiation_expression")
_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_THIS_FILE = ""


def extract(parsed: Parsed) -> Facts:
    captures = parsed.captures(__package__, *_QUERIES[parsed.language])
    captures["returns"] = [
        node for node in captures["result"] if list(map(parsed.text, children(node))) != ["void"]
    ]
    _exclude_type_names(captures)
    _add_merges_and_aliases(parsed, captures)
    types = _EcmaScriptReader(parsed).read(captures)
    return Facts(count_sites(captures), types, *_bindings(parsed, captures))


def _exclude_type_names(captures: Captures) -> None:
    """Leave `typeof a.b` and `namespace a.b.c` out of `references`: they access no member."""
    for node in captures["name"]:
        while node.type in _CHAINS:
            captures["not.references"].append(node)
            node = children(node)[0]


def _name(parsed: Parsed, node: Node) -> str:
    if node.type == "class" and (parent := node.parent):
        if parent.type == "variable_declarator":
            return field_text(parsed, parent, "name")
        if parent.type in ("export_statement", "assignment_expression"):
            return field_text(parsed, node, "name") or "default"
    if node.type not in _NAME_NODES:
        node = node.child_by_field_name("name") or node
    return dotted_name(parsed, node, _NAME_NODES)


def _add_merges_and_aliases(parsed: Parsed, captures: Captures) -> None:
    """Capture a class that merges with an interface, and `type A = B & { f(): void }`."""
    classes = {_name(parsed, node): node for node in in_order(captures["class"])}
    interfaces = (_name(parsed, node) for node in captures["interface"])
    captures["partial"] += [classes[name] for name in interfaces if name in classes]
    for alias in captures["named"]:
        bases, methods = [], []
        pending = alias.children_by_field_name("value")
        for node in pending:
            if node.type in ("intersection_type", "parenthesized_type"):
                pending += children(node)
            elif node.type == "object_type":
                methods += [one for one in children(node) if one.type == "method_signature"]
            elif node.type == "type_identifier" or node.type in _NAME_NODES:
                bases.append(node)
        if (bases or methods) and _name(parsed, alias) not in classes:
            captures["alias"].append(alias)
            captures["base"] += bases
            captures["method"] += methods


class _EcmaScriptReader(TypeReader):
    def name(self, node: Node) -> str:
        return _name(self.parsed, node)

    def method(
        self, node: Node, name: str, owner: TypeDecl, variables: Variables
    ) -> tuple[str, str, Access] | None:
        access: Access = "public"
        for part in node.children:
            if part.type.startswith("static"):
                access = "static"
            elif part.type == "accessibility_modifier" and self.parsed.text(part) == "private":
                return None
        name = name.strip("\"'")
        return None if name == "constructor" or name.startswith("#") else (name, "", access)


def _bindings(parsed: Parsed, captures: Captures) -> tuple[dict[str, Import], list[str]]:
    """What the file imports, and what it exports under another name or from another file."""
    bindings: dict[str, Import] = {}
    wildcards = []
    for statement in in_order(captures["imports"] + captures["exports"]):
        module = field_text(parsed, statement, "source")[1:-1]
        if statement.type == "export_statement" and len(children(statement)) == 1 and module:
            wildcards.append(module)
        for clause in children(statement):
            for name, source in _clause(parsed, clause, module):
                if source != (_THIS_FILE, name):
                    bindings.setdefault(name, source)
    for declarator in in_order(captures["required"]):
        bindings.update(_required(parsed, declarator))
    for node in in_order(captures["default"] + captures["assigned"]):
        if name := _name(parsed, children(node)[-1]):
            bindings["default"] = _THIS_FILE, name
    return bindings, wildcards


def _clause(parsed: Parsed, clause: Node, module: str) -> Iterator[tuple[str, Import]]:
    for node in children(clause) if clause.type == "import_clause" else [clause]:
        if node.type == "identifier" and clause.type == "import_clause":
            yield parsed.text(node), (module, "default")
        elif node.type in ("namespace_import", "namespace_export", "import_require_clause"):
            source = field_text(parsed, node, "source")[1:-1] or module
            yield from ((parsed.text(name), (source, "")) for name in children(node)[:1])
        elif node.type in ("named_imports", "export_clause"):
            for specifier in children(node):
                name = field_text(parsed, specifier, "name")
                yield field_text(parsed, specifier, "alias") or name, (module, name)


def _required(parsed: Parsed, declarator: Node) -> Iterator[tuple[str, Import]]:
    pattern, *_, call = children(declarator)
    for argument in children(call.child_by_field_name("arguments"))[:1]:
        module = parsed.text(argument)[1:-1]
        if pattern.type == "identifier":
            yield parsed.text(pattern), (module, "")
        for entry in children(pattern):
            name = field_text(parsed, entry, "key") or parsed.text(entry)
            yield field_text(parsed, entry, "value") or name, (module, name)


class ModuleResolver(Resolver):
    def __init__(self, files: Sequence[File]) -> None:
        self._modules: dict[str, str] = {}
        """Each file's path, by that path without its suffix. TypeScript wins over JavaScript."""
        for file in sorted(files, key=lambda file: not file.path.endswith(("ts", "tsx"))):
            self._modules.setdefault(_SUFFIX.sub("", file.path), file.path)
        self._folders = {name for file in files for name in file.folder.split("/")}
        super().__init__(files)

    def sites(self) -> Iterator[ResolvedSite]:
        yield from overrides_by_name(self.types)
        yield from overrides_by_name(self.types, "static", lambda base: base.relation == "extends")

    def locate(self, file: File, module: str, name: str) -> ScopedName | None:
        if module == _THIS_FILE:
            return file.path, name
        if not module.startswith("."):
            return None
        target = normpath(join(file.folder, module))
        path = self._modules.get(_SUFFIX.sub("", target))
        path = path or self._modules.get(normpath(join(target, "index")))
        return (path, name or "default") if path else None

    def candidates(self, file: File, written: str) -> Sequence[Type]:
        """An import may go through a path alias or a workspace, whose settings are not read."""
        found = self._candidates(file, written)
        return [type_ for type_ in found if type_.form != "alias"] or found

    def _candidates(self, file: File, written: str) -> Sequence[Type]:
        head = written.partition(".")[0]
        if head not in file.facts.imports:
            return super().candidates(file, written)
        module, name = file.facts.imports[head]
        own = module.startswith((".", "@/", "~", "#", "$")) or self._folders.intersection(
            module.split("/")
        )
        exported = name if written == head and name not in ("", "default") else last_part(written)
        return self.named(exported) if own else ()
