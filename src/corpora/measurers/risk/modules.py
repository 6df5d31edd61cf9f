"""Find the module that an import names, by the rules of each language.

A module is a file in Python, JavaScript, Rust and shell, a folder in Go, a package or namespace in
Java, C# and PHP, and the whole project in C, C++ and Ruby. Where an import could mean two modules,
it means none.
"""

import json
import re
import tomllib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from posixpath import basename, dirname, join, normpath, splitext

from corpora.measurers.risk.references import References
from corpora.model.trees import Tree
from corpora.syntax.sources import read_source

Files = Mapping[str, References]
Found = tuple[str, list[str]] | None
"""A module, and the parts of the imported name that lie within it."""

_SOURCE_FOLDERS = ("", "src", "lib", "source")
_MANIFESTS = ("/go.mod", "/package.json", "/Cargo.toml")
_JS_SUFFIX = re.compile(r"\.[cm]?[jt]sx?$")
_BUILD_FOLDER = re.compile(r"(^|/)(?:dist|distribution|build|out|lib)(?=/|$)")


def package_folders(tree: Tree) -> dict[str, str]:
    """Map the name in each go.mod, package.json and Cargo.toml to its folder."""
    found: dict[str, str] = {}
    for file in tree.files:
        if file.regular and f"/{file.path}".endswith(_MANIFESTS):
            with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
                if not isinstance(data := read_source(str(tree.root / file.path)), bytes):
                    continue
                if file.path.endswith(".json"):
                    name = json.loads(data)["name"]
                elif file.path.endswith(".toml"):
                    crate = str(tomllib.loads(data.decode())["package"]["name"])
                    name = f"crate {crate.replace('-', '_')}"
                else:
                    name = re.findall(rb'^module\s+"?([^\s"]+)', data, re.M)[0].decode()
                found.setdefault(str(name), dirname(file.path))
    return found


class Modules(ABC):
    """The modules of one family of languages. By default each file is one."""

    shares_names = False
    """Whether unrelated files share a module, so that a name which two declare means neither."""

    def __init__(self, files: Files, packages: Mapping[str, str]) -> None:
        self.files, self.packages = files, packages

    def of(self, path: str) -> str:
        """The module that a file belongs to."""
        return path

    def visible(self, path: str) -> list[str]:
        """The modules whose names a file can use without an import, nearest first."""
        return [self.of(path)]

    @abstractmethod
    def find(self, path: str, name: str) -> Found:
        """The module that the file `path` means when it imports `name`."""

    def child(self, module: str, name: str) -> str | None:
        """The module that is the member `name` of another."""
        return None

    def _in_package(self, name: str) -> tuple[str, str] | None:
        """The folder of the go.mod or package.json that `name` starts with, and the rest."""
        for package in _upward(name):
            if package in self.packages:
                return self.packages[package], name[len(package) + 1 :]
        return None


class _Python(Modules):
    def __init__(self, files: Files, packages: Mapping[str, str]) -> None:
        super().__init__(files, packages)
        self.folders = {folder for path in files for folder in _upward(dirname(path))}
        self.top_packages = defaultdict(list)
        for folder in filter(self._is_package, self.folders):
            if not self._is_package(dirname(folder)):
                self.top_packages[basename(folder)].append(dirname(folder))
        self._from_folder = cache(self._find_from)

    def find(self, path: str, name: str) -> Found:
        return self._from_folder(dirname(path), name)

    def _find_from(self, folder: str, name: str) -> Found:
        parts = name.lstrip(".").split(".")
        if dots := len(name) - len(name.lstrip(".")):
            roots = [*_upward(folder)][dots - 1 : dots]
        else:
            around = (up for up in _upward(folder) if not self._is_package(up))
            roots = [join(up, source) for up in around for source in _SOURCE_FOLDERS]
            if len(elsewhere := self.top_packages.get(parts[0], [])) == 1:
                roots += elsewhere
        modules = (self._at(join(root, *parts).rstrip("/")) for root in roots)
        return next(((module, []) for module in modules if module is not None), None)

    def child(self, module: str, name: str) -> str | None:
        return self._at(join(module.removesuffix("__init__.py"), name))

    def _is_package(self, folder: str) -> bool:
        return join(folder, "__init__.py") in self.files

    def _at(self, stem: str) -> str | None:
        """A package, a plain module, or the folder of a namespace package."""
        paths = (join(stem, "__init__.py"), f"{stem}.py")
        return next((p for p in paths if p in self.files), stem if stem in self.folders else None)


class _JavaScript(Modules):
    def __init__(self, files: Files, packages: Mapping[str, str]) -> None:
        super().__init__(files, packages)
        self.by_stem = {splitext(path)[0]: path for path in files}

    def find(self, path: str, name: str) -> Found:
        for stem in map(normpath, self._places(path, name)):
            for each in (_JS_SUFFIX.sub("", stem), normpath(f"{stem}/index")):
                if each in self.by_stem:
                    return stem if stem in self.files else self.by_stem[each], []
        return None

    def _places(self, path: str, name: str) -> list[str]:
        if name.startswith("."):
            place = normpath(join(dirname(path), name))
            # A test may import what is built from the source, or the package's own folder.
            built = [_BUILD_FOLDER.sub(rf"\1{source}", place, 1) for source in ("src", "source")]
            return [place, *built, *(join(place, source) for source in _SOURCE_FOLDERS)]
        if package := self._in_package(name):
            return [join(package[0], source, package[1]) for source in _SOURCE_FOLDERS]
        # The usual aliases of a source folder are `@/a`, `~/a` and `src/a`.
        rest = re.sub(r"^[@~#]/", "", name)
        around = _upward(dirname(path)) if "/" in name else ()
        return [join(up, source, rest) for up in around for source in _SOURCE_FOLDERS]


class _Go(Modules):
    def of(self, path: str) -> str:
        return dirname(path)

    def find(self, path: str, name: str) -> Found:
        package = self._in_package(name)
        return (join(*package).rstrip("/"), []) if package else None


class _Java(Modules):
    def __init__(self, files: Files, packages: Mapping[str, str]) -> None:
        super().__init__(files, packages)
        self.names = {file["package"] for file in files.values()} - {""}

    def of(self, path: str) -> str:
        return self.files[path]["package"]

    def find(self, path: str, name: str) -> Found:
        package = next((up for up in _upward(name, ".") if up in self.names), None)
        return (package, name[len(package) :].split(".")[1:]) if package else None

    def child(self, module: str, name: str) -> str | None:
        return inner if (inner := f"{module}.{name}".lstrip(".")) in self.names else None


class _CSharp(_Java):
    def visible(self, path: str) -> list[str]:
        return list(_upward(self.of(path), "."))


class _Shell(Modules):
    """A script's folder is usually in a variable, so it is found by its file name."""

    def __init__(self, files: Files, packages: Mapping[str, str]) -> None:
        super().__init__(files, packages)
        self.by_name = defaultdict(list)
        for path in files:
            self.by_name[basename(path)].append(path)

    def find(self, path: str, name: str) -> Found:
        paths = self.by_name.get(basename(name), [])
        return (paths[0], []) if len(paths) == 1 else None


class _Rust(Modules):
    def find(self, path: str, name: str) -> Found:
        first, *rest = name.split(".")
        module: str | None
        if first == "crate":
            module = next(filter(None, map(self._root, _upward(dirname(path)))), None)
        elif first in ("self", "super"):
            module, rest = path, [first, *rest]
        elif (folder := self.packages.get(f"crate {first}")) is not None:
            module = self._root(join(folder, "src"))
        else:
            module = self.child(path, first)
        while module and rest and (inner := self.child(module, rest[0])):
            module, rest = inner, rest[1:]
        return (module, rest) if module else None

    def child(self, module: str, name: str) -> str | None:
        is_folder = basename(module) in ("mod.rs", "lib.rs", "main.rs")
        own = dirname(module) if is_folder else module.removesuffix(".rs")
        if name == "self":
            return module
        if name == "super":
            return self._at(dirname(own)) or self._root(dirname(own))
        # A file directly in tests/ is a crate of its own, so its modules lie beside it.
        return self._at(join(dirname(own) if basename(dirname(own)) == "tests" else own, name))

    def _at(self, stem: str) -> str | None:
        return next((p for p in (f"{stem}.rs", f"{stem}/mod.rs") if p in self.files), None)

    def _root(self, folder: str) -> str | None:
        paths = (join(folder, "lib.rs"), join(folder, "main.rs"))
        return next((path for path in paths if path in self.files), None)


class _Included(_Shell):
    """C, C++ and Ruby. The build sets the search path, so a file is found by how its path ends."""

    shares_names = True

    def of(self, path: str) -> str:
        return ""

    def find(self, path: str, name: str) -> Found:
        name += ".rb" if path.endswith(".rb") and not name.endswith(".rb") else ""
        if (beside := normpath(join(dirname(path), name))) in self.files:
            return beside, []
        paths = [p for p in self.by_name.get(basename(name), []) if f"/{p}".endswith(f"/{name}")]
        return (paths[0], []) if len(paths) == 1 else None


MODULES: dict[str, type[Modules]] = {
    "c": _Included,
    "csharp": _CSharp,
    "go": _Go,
    "java": _Java,
    "javascript": _JavaScript,
    "php": _Java,
    "python": _Python,
    "ruby": _Included,
    "rust": _Rust,
    "shell": _Shell,
}


def _upward(name: str, separator: str = "/") -> Iterator[str]:
    """`a/b`, then `a`, then the empty string."""
    while name:
        yield name
        name = name.rpartition(separator)[0]
    yield ""
