"""Resolve a type's name: in the same file, then by import or package, then as a unique name.

Every step depends only on the files' paths and facts, so the answer is the same on every run.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from operator import itemgetter

from corpora.measurers.graph.facts import File, ResolvedSite, TypeDecl, join_names
from corpora.measurers.graph.hierarchy import Base, Type

ScopedName = tuple[str, str]
"""A scope, and a dotted name in it."""


def last_part(name: str) -> str:
    return name.rpartition(".")[2]


def shared_folders(path: str, other: str) -> int:
    """The number of leading folders that two paths share."""
    pairs = zip(path.split("/")[:-1], other.split("/")[:-1], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


class Resolver(ABC):
    """Resolves the type names of one family of languages. A subclass gives the scoping rules."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files = {file.path: file for file in files}
        self.types: list[Type] = []
        self._by_place: dict[ScopedName, list[Type]] = defaultdict(list)
        self._by_last_part: dict[str, list[Type]] = defaultdict(list)
        self._by_file: dict[tuple[str, str], list[tuple[int, Type]]] = defaultdict(list)
        self._partial: dict[ScopedName, Type] = {}
        self._followed: dict[ScopedName, list[Type]] = {}
        declarations = []
        for file in files:
            own: list[Type] = []
            for position, declared in enumerate(file.facts.types):
                own.append(self._add(file, position, declared))
                if declared.outer is not None:
                    own[-1].outer = own[declared.outer]
                declarations.append((file, position, declared, own[-1]))
        for file, position, declared, type_ in declarations:
            for written, line, relation, arguments in declared.bases:
                target = self.resolve(file, written, type_, position) if written else None
                type_.bases.append(Base(file, written, line, relation, arguments, target))

    @abstractmethod
    def sites(self) -> Iterable[ResolvedSite]:
        """Find the sites that depend on other files."""

    def scope_of(self, file: File) -> str:
        """The scope of a file's declarations. A file that is its own scope re-exports imports."""
        return file.path

    @abstractmethod
    def locate(self, file: File, module: str, name: str) -> ScopedName | None:
        """What an import in `file` refers to, or None if that is plainly outside the corpus."""

    def in_scope(self, file: File, written: str, referrer: Type | None) -> Iterable[ScopedName]:
        """Where a name that is not imported may be declared, nearest first."""
        return ()

    def candidates(self, file: File, written: str) -> Sequence[Type]:
        """The types that an unresolved name may mean. It resolves only if there is just one."""
        return () if "." in written or written in file.facts.imports else self.named(written)

    def named(self, name: str) -> Sequence[Type]:
        return self._by_last_part.get(name, ())

    def nested(self, written: str, scope: Type | None) -> Type | None:
        """The type of that name that `scope`, or a type around it, declares or inherits."""
        return None

    def sees(self, referrer: Type | None, type_: Type) -> bool:
        """Whether a type of the same file can be named without an import."""
        return True

    def resolve(
        self, file: File, written: str, referrer: Type | None = None, position: int = 0
    ) -> Type | None:
        """Find the type that a name means. It is never `referrer`, the type that uses the name."""
        head, dot, _ = written.partition(".")
        found = self.nested(written, referrer and referrer.outer)
        if found and found is not referrer:
            return found
        imported = dot and head in file.facts.imports
        found = None if imported else self._in_file(file, written, referrer, position)
        if found := found or self.look_up(file, written, referrer, skip=referrer):
            return found
        matches = self.candidates(file, written)
        return matches[0] if len(matches) == 1 and matches[0] is not referrer else None

    def look_up(
        self, file: File, written: str, referrer: Type | None, skip: Type | None = None
    ) -> Type | None:
        """Find a type through the file's imports and package alone."""
        imported = written.partition(".")[0] in file.facts.imports
        places = [] if imported else list(self.in_scope(file, written, referrer))
        for place in places + self._imported(file, written):
            types = self._follow(place)
            if len(types) > 1:
                others = (type_ for type_ in types if type_ is not skip)
                return max(others, key=lambda type_: shared_folders(type_.file.path, file.path))
            if types and types[0] is not skip:
                return types[0]
        return None

    def _add(self, file: File, position: int, declared: TypeDecl) -> Type:
        place, last = (self.scope_of(file), declared.name), last_part(declared.name)
        type_ = self._partial.get(place) if declared.partial else None
        if type_ is None:
            type_ = Type(declared.name, declared.form, file, declared)
            self.types.append(type_)
            self._by_place[place].append(type_)
            self._by_last_part[last].append(type_)
            if declared.partial:
                self._partial[place] = type_
        elif type_.form == "part":
            type_.form, type_.file, type_.declared = declared.form, file, declared
        type_.parts.append((file, declared))
        self._by_file[file.path, last].append((position, type_))
        return type_

    def _in_file(
        self, file: File, written: str, referrer: Type | None, position: int
    ) -> Type | None:
        """The nearest declaration above, or else the nearest below."""
        entries = self._by_file.get((file.path, last_part(written)))
        if not entries:
            return None
        here = bisect_left(entries, position, key=itemgetter(0))
        for indices in (range(here - 1, -1, -1), range(here, len(entries))):
            for index in indices:
                type_ = entries[index][1]
                named = f".{type_.name}".endswith(f".{written}")
                if named and type_ is not referrer and self.sees(referrer, type_):
                    return type_
        return None

    def _imported(self, file: File, written: str) -> list[ScopedName]:
        """What a file's import of a name refers to, or else what its wildcard imports may."""
        head, _, rest = written.partition(".")
        if source := file.facts.imports.get(head):
            place = self.locate(file, source[0], join_names(source[1], rest))
            return [place] if place else []
        return [place for one in file.facts.wildcards if (place := self.locate(file, one, written))]

    def _follow(self, start: ScopedName) -> list[Type]:
        """The types that have a scoped name, following re-exports."""
        if start not in self._followed:
            self._followed[start] = []
            places, seen = [start], set()
            for scope, name in places:
                if found := self._by_place.get((scope, name)):
                    self._followed[start] = found
                    break
                # By its first part only: in a cycle of imports the rest can grow for ever.
                step = scope, name.partition(".")[0]
                if scope in self.files and step not in seen:
                    seen.add(step)
                    places.extend(self._imported(self.files[scope], name))
        return self._followed[start]
