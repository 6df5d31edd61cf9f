"""Find the files that a file uses, by following its names to where they are declared."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from corpora.measurers.risk.modules import MODULES, Files
from corpora.measurers.risk.references import ALL, EVERYWHERE

Target = tuple[str, tuple[str, ...]]
"""A module, and a dotted name within it."""


class Links:
    """The links between the files of one family of languages."""

    def __init__(self, family: str, files: Files, packages: Mapping[str, str]) -> None:
        self.files = files
        self.modules = MODULES[family](files, packages)
        self.declared: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.methods: dict[str, list[str]] = defaultdict(list)
        self.package_names: dict[str, str] = {}
        # Most names in a file are a library's. A search is worth making only for one of these.
        self.known: set[str] = set()
        for path, file in files.items():
            module = self.modules.of(path)
            self.package_names.setdefault(module, file["package"].removesuffix("_test"))
            for name in file["declared"]:
                self.declared[module, name].append(path)
            for name in file["methods"]:
                self.methods[name].append(path)
            self.known.update(file["declared"], file["package"].split("."))
            self.known.update(alias for alias, _, _ in file["imports"])
        if self.modules.shares_names:
            for paths in self.declared.values():
                if len(paths) > 1:
                    paths.clear()
        self._imports = cache(self._resolve_imports)
        self._declaring = cache(self._search)
        sharing = (
            path for path in files if any(i[0] == EVERYWHERE for i in files[path]["imports"])
        )
        self.everywhere = [t for path in sharing for t in self._imports(path).get(EVERYWHERE, [])]

    def imported_by(self, path: str) -> set[str]:
        """The files that `path` imports, or from which it imports a name."""
        targets = (target for group in self._imports(path).values() for target in group)
        return {file for target in targets for file in self._files_of(target)}

    def used_by(self, path: str) -> set[str]:
        """The files whose code `path` calls, or that it imports only to run them."""
        imports = self._imports(path)
        named = {module for name, group in imports.items() if name for module, _ in group}
        found = {module for module, _ in imports.get("", []) if module not in named}
        found &= self.files.keys()
        opened = [module for module, within in imports.get(ALL, []) + self.everywhere if not within]
        scopes = dict.fromkeys(self.modules.visible(path) + opened)
        for name in self.files[path]["used"]:
            parts = tuple(name.split("."))
            if parts[0] in imports:
                for module, within in imports[parts[0]]:
                    found.update(self._files_of((module, within + parts[1:])))
            elif parts[0] in self.known:
                candidates = (self._declaring((module, parts)) for module in scopes)
                found.update(next(filter(None, candidates), ()))
            if len(parts) > 1 and parts[-1] in self.methods:
                # The receiver's type is unknown, so a method counts if one file in scope has it.
                owners = [f for f in self.methods[parts[-1]] if self.modules.of(f) in scopes]
                found.update(owners if len(owners) == 1 else ())
        return found

    def _resolve_imports(self, path: str) -> dict[str, list[Target]]:
        targets = defaultdict(list)
        for alias, name, member in self.files[path]["imports"]:
            if found := self.modules.find(path, name):
                module, within = found[0], (*found[1], *filter(None, [member]))
                # Go imports a package under the name that the package gives itself.
                own_name = self.package_names.get(module) if alias == name else None
                targets[own_name or alias].append((module, within))
        return dict(targets)

    def _files_of(self, target: Target) -> frozenset[str]:
        """The files that declare a name, or else the module's own file."""
        return self._declaring(target) or frozenset({target[0]} & self.files.keys())

    def _search(self, start: Target) -> frozenset[str]:
        """The files that declare a name, and those that export it on the way there."""
        found: set[str] = set()
        pending: list[tuple[Target, tuple[str, ...], bool]] = [(start, (), False)]
        seen = set()
        while pending:
            (module, parts), way, certain = pending.pop()
            if (key := (module, parts[:1])) in seen:
                continue
            seen.add(key)
            own = (module,) if module in self.files else ()
            files = self.declared.get((module, parts[0]), []) if parts else []
            steps = list(self._steps(module, parts)) if parts else []
            if files or (certain and own and not any(sure for _, sure in steps)):
                found.update(files or own, way)
            pending += ((target, way + own, sure) for target, sure in steps)
        return frozenset(found)

    def _steps(self, module: str, parts: tuple[str, ...]) -> Iterator[tuple[Target, bool]]:
        """Where else a module's member may come from, and whether it is sure to be there."""
        if (child := self.modules.child(module, parts[0])) is not None:
            yield (child, parts[1:]), True
        imports = self._imports(module) if module in self.files else {}
        for other, within in imports.get(parts[0], []):
            yield (other, within + parts[1:]), True
        for other, _ in imports.get(ALL, []):
            yield (other, parts), False
