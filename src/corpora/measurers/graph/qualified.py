"""What Java and C# share: every type has a qualified name, and methods override by signature."""

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpora.measurers.graph.facts import File, Method, ResolvedSite, join_names
from corpora.measurers.graph.hierarchy import Base, Type, with_ancestors
from corpora.measurers.graph.resolution import Resolver, ScopedName, last_part
from corpora.measurers.graph.signatures import Arguments, Tokens, substitute

_MOST_INSTANCES = 1000
"""Of one generic supertype. In a cycle, its type arguments can grow for ever."""


class TypeMember(NamedTuple):
    owner: Type
    file: File
    method: Method


class QualifiedResolver(Resolver):
    def __init__(self, files: Sequence[File]) -> None:
        self._read: dict[tuple[Type, str, str], Tokens] = {}
        self._holders: dict[str, dict[Type, list[Type]]] = {}
        """By a written name, the member types that have it, by the type that they are in."""
        super().__init__(files)

    @abstractmethod
    def read_type(self, file: File, owner: Type, text: str) -> Tokens:
        """The tokens of a type or signature that `owner` has, with each name made `qualified`."""

    @abstractmethod
    def passed_to(self, owner: Type, base: Base) -> Arguments | None:
        """The type arguments of a base. None if its methods are not to be compared."""

    @abstractmethod
    def overrider(
        self, inherited: TypeMember, signature: Tokens, own: list[TypeMember]
    ) -> TypeMember | None:
        """Which of a subtype's methods, all with one name, overrides an inherited one."""

    def scope_of(self, file: File) -> str:
        return ""

    def locate(self, file: File, module: str, name: str) -> ScopedName:
        return "", join_names(module, name)

    def in_scope(self, file: File, written: str, referrer: Type | None) -> Iterator[ScopedName]:
        prefix = (referrer.name.rpartition(".")[0] if referrer else "") or file.facts.package
        while prefix:
            yield "", f"{prefix}.{written}"
            prefix = prefix.rpartition(".")[0]
        yield "", written

    def nested(self, written: str, scope: Type | None) -> Type | None:
        if written not in self._holders:
            self._holders[written] = {}
            for type_ in self.named(last_part(written)):
                holder = type_.outer
                for _ in range(written.count(".")):
                    holder = holder and holder.outer
                if holder and type_.name.endswith(f".{written}"):
                    self._holders[written].setdefault(holder, []).append(type_)
        holders = self._holders[written]
        while holders and scope:
            for type_ in with_ancestors([scope]):
                # Several are local to methods, and are told apart by their position in the file.
                if found := holders.get(type_):
                    return found[0] if len(found) == 1 else None
            scope = scope.outer
        return None

    def qualified(self, file: File, owner: Type, written: str) -> str:
        """A name in the body of `owner`, as fully qualified as the corpus and the imports allow."""
        if found := self.nested(written, owner) or self.look_up(file, written, owner):
            return found.name
        head, _, rest = written.partition(".")
        return join_names(join_names(*file.facts.imports.get(head, ("", head))), rest)

    def tokens(self, file: File, owner: Type, text: str) -> Tokens:
        key = owner, file.path, text
        if key not in self._read:
            self._read[key] = self.read_type(file, owner, text)
        return self._read[key]

    def overrides(self) -> Iterator[ResolvedSite]:
        """Find the unmarked methods that override one of a supertype in the corpus."""
        subtypes = [type_ for type_ in self.types if any(base.target for base in type_.bases)]
        members: dict[Type, dict[str, list[TypeMember]]] = {}
        for type_ in with_ancestors(subtypes):
            members[type_] = defaultdict(list)
            for file, method in type_.methods():
                members[type_][last_part(method.name)].append(TypeMember(type_, file, method))
        declarers = Counter(name for own in members.values() for name in own)
        for subtype in subtypes:
            own = members[subtype]
            sought = {
                (each.file.path, each.method): name
                for name, named in own.items()
                for each in named
                if declarers[name] > 1 and not each.method.marked
            }
            for ancestor, arguments in self._supertypes(subtype) if sought else ():
                names = members[ancestor].keys() & sought.values()
                for inherited in (each for name in names for each in members[ancestor][name]):
                    written = self.tokens(inherited.file, ancestor, inherited.method.signature)
                    named = own[last_part(inherited.method.name)]
                    found = self.overrider(inherited, substitute(written, arguments), named)
                    if found and sought.pop((found.file.path, found.method), None):
                        yield ResolvedSite(found.file.path, "overrides", found.method.line)
                if not sought:
                    break

    def _supertypes(self, subtype: Type) -> Iterator[tuple[Type, Arguments]]:
        """Each supertype with its type arguments, in terms of the subtype's type parameters."""
        queue: list[tuple[Type, Arguments]] = [(subtype, ())]
        seen: dict[Type, set[Arguments]] = defaultdict(set)
        for type_, outer in queue:
            for base in type_.bases:
                target = base.target
                if not target or target is subtype or (own := self.passed_to(type_, base)) is None:
                    continue
                arguments = tuple(substitute(each, outer) for each in own)
                if arguments not in seen[target] and len(seen[target]) < _MOST_INSTANCES:
                    seen[target].add(arguments)
                    queue.append((target, arguments))
                    yield target, arguments


def may_be_same(one: str, other: str) -> bool:
    """Whether two tokens are equal, or are names of which one is more fully qualified."""
    return one == other or one.endswith(f".{other}") or other.endswith(f".{one}")
