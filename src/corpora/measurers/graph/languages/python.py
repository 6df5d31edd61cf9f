"""Python. A module is a file, and whether a call makes an instance depends on other files."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import dirname, join, normpath

from tree_sitter import Node

from corpora.measurers.graph.facts import (
    Access,
    Captures,
    Facts,
    File,
    Import,
    ResolvedSite,
    Sites,
    TypeDecl,
    children,
    count_sites,
    dotted_name,
    field_text,
    in_order,
    join_names,
    line_of,
)
from corpora.measurers.graph.hierarchy import Type, overrides_by_name
from corpora.measurers.graph.resolution import Resolver, ScopedName, last_part, shared_folders
from corpora.measurers.graph.signatures import TypeReader, Variables
from corpora.syntax.parsing import Parsed

_NAME_NODES = ("attribute", "dotted_name", "decorator")
_DOTTED = re.compile(rb"\*?([\w\x80-\xff.\s]+)")
_LONGEST_CALLEE = 1000
"""In a chain of calls each callee holds all those before it, and none of them is a name."""
_CONSTRUCTORS = ("__init__", "__new__")
_BUILTINS = frozenset(vars(builtins))


def extract(parsed: Parsed) -> Facts:
    captures = parsed.captures(__package__, "python.scm")
    imports, wildcards = _imports(parsed, captures)
    captures["not.references"] = captures["callee"].copy()
    _mark_definitions(parsed, captures, imports)
    types = _PythonReader(parsed).read(captures)
    called = _called(parsed, captures, imports, types)
    return Facts(count_sites(captures), types, imports, wildcards, called=called)


def _name(parsed: Parsed, node: Node) -> str:
    if node.type == "class_definition":
        return field_text(parsed, node, "name")
    return dotted_name(parsed, children(node)[0] if node.type == "subscript" else node, _NAME_NODES)


class _PythonReader(TypeReader):
    def name(self, node: Node) -> str:
        return _name(self.parsed, node)

    def method(
        self, node: Node, name: str, owner: TypeDecl, variables: Variables
    ) -> tuple[str, str, Access] | None:
        """Python puts the class's name in front of `__x`, so no subclass overrides it."""
        private = name.startswith("__") and not name.endswith("__")
        return None if private or name in _CONSTRUCTORS else (name, "", "public")


def _imports(parsed: Parsed, captures: Captures) -> tuple[dict[str, Import], list[str]]:
    """Every import of the file, wherever it stands. The first to bind a name keeps it."""
    imports: dict[str, Import] = {}
    wildcards = []
    for node in in_order(captures["module"]):
        if alias := field_text(parsed, node, "alias"):
            imports.setdefault(alias, (field_text(parsed, node, "name"), ""))
        else:
            package = parsed.text(node).partition(".")[0]
            imports.setdefault(package, (package, ""))
    for node in in_order(captures["from"]):
        module = field_text(parsed, node, "module_name")
        names = node.children_by_field_name("name")
        if not names:
            wildcards.append(module)
        for name in names:
            if name.type == "aliased_import":
                original = field_text(parsed, name, "name")
                imports.setdefault(field_text(parsed, name, "alias"), (module, original))
            else:
                original = parsed.text(name)
                imports.setdefault(original, (module, original))
    return imports, wildcards


def _mark_definitions(parsed: Parsed, captures: Captures, imports: Mapping[str, Import]) -> None:
    """Add the captures that depend on what a name is: `@override`, and Protocols and ABCs."""

    def original_name(node: Node) -> str:
        name = _name(parsed, node)
        return imports[name][1] if name in imports else last_part(name)

    markers = [node for node in captures["base"] if original_name(node) in ("Protocol", "ABC")]
    markers += [node for node in captures["option"] if original_name(node) == "ABCMeta"]
    for node in set(captures["decorated"]):
        *decorators, function = children(node)
        names = set(map(original_name, decorators))
        constructor = field_text(parsed, function, "name") in _CONSTRUCTORS
        if names & {"override", "overrides"} and not constructor:
            captures["overrides"].append(function)
        if "abstractmethod" in names:
            markers.append(node)
    for marker in markers:
        owner = marker.parent
        while owner and owner.type != "class_definition":
            owner = owner.parent
        # Without a base or a metaclass, `@abstractmethod` has no effect.
        if owner and owner.child_by_field_name("superclasses"):
            captures["interface"].append(owner)


def _called(
    parsed: Parsed, captures: Captures, imports: Mapping[str, Import], types: Sequence[TypeDecl]
) -> dict[str, Sites]:
    """Count calls by name, leaving out the names that this file shows are not classes."""
    source = parsed.source
    written: dict[bytes, list[Node]] = defaultdict(list)
    callees: dict[bytes, list[Node]] = defaultdict(list)
    for node in captures["callee"] + captures["generic"]:
        start, end = node.byte_range
        if end - start <= _LONGEST_CALLEE:
            written[source[start:end]].append(node)
    for text, nodes in written.items():
        if match := _DOTTED.fullmatch(text):
            callees[match[1].translate(None, b" \t\n")] += nodes
    known = {*imports, *(last_part(declared.name) for declared in types)}
    functions = {field_text(parsed, node, "name") for node in captures["method"]}
    called = {}
    for text, sites in sorted(callees.items()):
        name = text.decode()
        head, dot, _ = name.partition(".")
        if head in known or not (dot or name in functions or name in _BUILTINS):
            called[name] = sorted(map(line_of, sites))
    return called


class PythonResolver(Resolver):
    def __init__(self, files: Sequence[File]) -> None:
        self._modules: dict[str, str] = {}
        """The path of each module and package, by its path without `.py` or `/__init__.py`."""
        for file in files:
            stem = file.path.rpartition(".")[0].removesuffix("/__init__")
            self._modules.setdefault("" if stem == "__init__" else stem, file.path)
        self._top_level = self._importable()
        self._absolute: dict[str, list[ScopedName]] = {}
        """Where each absolute import may lead."""
        super().__init__(files)

    def _importable(self) -> dict[str, list[str]]:
        """By name, the modules and folders that lie in no package, so that `import` finds them."""
        stems = set(self._modules)
        for stem in self._modules:
            while (stem := dirname(stem)) and stem not in stems:
                stems.add(stem)
        found = defaultdict(list)
        for stem in sorted(stems):
            folder, _, name = stem.rpartition("/")
            if not folder or folder not in self._modules:
                found[name].append(stem)
        return found

    def sites(self) -> Iterator[ResolvedSite]:
        # Most calls are of functions, and need no search.
        aliases = {
            alias
            for file in self.files.values()
            for alias, (_, name) in file.facts.imports.items()
            if name and name != alias
        }
        for file in self.files.values():
            for name, lines in file.facts.called.items():
                last = last_part(name)
                if (last in aliases or self.named(last)) and self.resolve(file, name):
                    yield from (ResolvedSite(file.path, "instantiates", line) for line in lines)
        for type_ in self.types:
            for base in type_.bases:
                if base.target and base.target.form == "interface":
                    yield ResolvedSite(base.file.path, "implements", base.line)
        yield from overrides_by_name(self.types)

    def locate(self, file: File, module: str, name: str) -> ScopedName | None:
        inner = module.lstrip(".")
        steps = join_names(inner, name)
        if n := len(module) - len(inner):
            return self._in_module(normpath(join("/", file.folder, *[".."] * (n - 1)))[1:], steps)
        if steps not in self._absolute:
            head, _, rest = steps.partition(".")
            places = (self._in_module(root, rest) for root in self._top_level.get(head, ()))
            self._absolute[steps] = list(filter(None, places))
        found = self._absolute[steps]
        if len(found) > 1:
            return max(found, key=lambda place: shared_folders(place[0], file.path))
        return found[0] if found else None

    def _in_module(self, root: str, name: str) -> ScopedName | None:
        """Split a dotted name into the deepest module below `root` and the name in it."""
        steps = name.split(".")
        for cut in reversed(range(len(steps))):
            if path := self._modules.get("/".join([root, *steps[:cut]]).lstrip("/")):
                return path, ".".join(steps[cut:])
        return None

    def candidates(self, file: File, written: str) -> Sequence[Type]:
        return () if written in _BUILTINS else super().candidates(file, written)
