"""Go. A package is a folder, and a type implements an interface without naming it."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from corpora.measurers.graph.facts import (
    Facts,
    File,
    Import,
    ResolvedSite,
    children,
    count_sites,
    field_text,
    in_order,
)
from corpora.measurers.graph.hierarchy import Type
from corpora.measurers.graph.languages.go_methods import MethodSets
from corpora.measurers.graph.languages.go_types import read_types
from corpora.measurers.graph.resolution import Resolver, ScopedName
from corpora.syntax.parsing import Parsed

_VERSION = re.compile(r"[/.]v\d+$")
# `io` and `net/http` are never the corpus's own `io` and `http`.
_STANDARD = re.compile(
    "[^/]*$|(archive|compress|container|crypto|database|debug|encoding|go|hash|html|image|index"
    "|io|log|math|mime|net|os|path|regexp|runtime|sync|testing|text|time|unicode)/"
)


def extract(parsed: Parsed) -> Facts:
    captures = parsed.captures(__package__, "go.scm")
    imports, wildcards = _imports(parsed, captures["imports"])
    for node in captures["indexed"]:
        generic = parsed.text(children(node)[0]) in imports
        captures["not.references" if generic else "references"].append(node)
    for node in captures["variables"]:
        captures["type_of"] += [part for part in children(node) if part.type == "identifier"]
    # An unnamed parameter is a parameter, but a list of unnamed results holds only types.
    unnamed = set(captures["unnamed"])
    captures["type_of"] += unnamed
    for node in captures["result"] + captures["results"]:
        if node.type == "parameter_list" and unnamed.issuperset(results := children(node)):
            captures["not.type_of"] += results
    captures["returns"] = [
        node for node in captures["result"] if node.type != "parameter_list" or children(node)
    ]
    types = read_types(parsed, captures)
    package = parsed.text(in_order(captures["package"])[0]) if captures["package"] else ""
    return Facts(count_sites(captures), types, imports, wildcards, package)


def _imports(parsed: Parsed, specs: list[Node]) -> tuple[dict[str, Import], list[str]]:
    imports: dict[str, Import] = {}
    wildcards = []
    for spec in in_order(specs):
        path = field_text(parsed, spec, "path")[1:-1]
        name = field_text(parsed, spec, "name") or _package_name(path)
        if name == ".":
            wildcards.append(path)
        else:
            imports[name] = path, ""
    return imports, wildcards


def _package_name(path: str) -> str:
    return _VERSION.sub("", path).rpartition("/")[2]


class GoResolver(Resolver):
    def __init__(self, files: Sequence[File]) -> None:
        self._packages: dict[str, File] = {}
        """A file of the importable package in each folder."""
        for file in files:
            if file.facts.package != "main" and not file.facts.package.endswith("_test"):
                self._packages.setdefault(file.folder, file)
        super().__init__(files)

    def sites(self) -> Iterator[ResolvedSite]:
        return MethodSets(self).sites()

    def scope_of(self, file: File) -> str:
        return f"{file.folder}/ {file.facts.package}"

    def locate(self, file: File, module: str, name: str) -> ScopedName | None:
        """Find the longest folder that the import path ends with. go.mod is not read."""
        if _STANDARD.match(module):
            return None
        folder = module
        while folder := folder.partition("/")[2]:
            if folder in self._packages:
                return self.scope_of(self._packages[folder]), name
        return None

    def in_scope(self, file: File, written: str, referrer: Type | None) -> Iterator[ScopedName]:
        yield self.scope_of(file), written

    def candidates(self, file: File, written: str) -> Sequence[Type]:
        """For `p.T`, each `T` of a package named `p`. A bare name never leaves its package."""
        qualifier, _, name = written.rpartition(".")
        if qualifier in file.facts.imports:
            module = file.facts.imports[qualifier][0]
            if _STANDARD.match(module):
                return ()
            qualifier = _package_name(module)
        return [
            one
            for one in self.named(name)
            if (one.name, one.file.facts.package) == (name, qualifier)
        ]

    def sees(self, referrer: Type | None, type_: Type) -> bool:
        """A type that is local to a function is seen only by the others in that function."""
        function = type_.name.rpartition(".")[0]
        return not function or bool(referrer and referrer.name.startswith(f"{function}."))
