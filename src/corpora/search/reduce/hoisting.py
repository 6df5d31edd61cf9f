"""The passes that put an inner part in the place of an outer one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from corpora.search.reduce import hints
from corpora.search.reduce.outline import Outline
from corpora.search.reduce.parts import Part
from corpora.search.reduce.search import Search
from corpora.search.reduce.source import Splice, after_spaces, indent

_REACH = 5
"""How many levels below a part to look for one that can stand in its place."""
_DEEP = 16
"""From this many levels on, nesting is halved before it is peeled."""
_BINDINGS = {"typed_parameter", "typed_default_parameter", "default_parameter"}
"""Python parameters that read as an assignment when they stand alone."""
_NEED_SEMICOLONS = {"c", "cpp", "csharp", "java", "php"}
_NOT_BODIES = ("_clause", "decorator", "attribute_item", "attribute_list")
_TRAILING_COMMENT = re.compile(rb"[ \t]+(?:#|//)[^\r\n]*")


def isolate(search: Search, path: str) -> None:
    """Try the target's own statement as the whole file, or else the largest piece that can be."""
    outline = search.outline(path)
    holders = _holders(outline)
    statements = [index for index, part in enumerate(holders) if part.statement]
    if not statements or not outline.root.children:
        return
    code = [part for part in outline.root.children if part.kind != "php_tag"]
    first, last = code[0], code[-1]
    whole = Part(outline.root.kind, first.start, last.end, statement=True)
    pieces = [part for part in holders[statements[-1] :] if part.statement or part.code()]
    versions = (_hoisted(outline, whole, piece) for piece in pieces[:_REACH])
    if version := next(filter(None, versions), None):
        search.try_version(version)


def hoist_target(search: Search, path: str) -> None:
    """Take away what wraps the target: all at once if that works, and else a layer at a time."""
    while _try_any(search, path, _around_target(search.outline(path))):
        pass


def hoist_statements(search: Search, path: str) -> None:
    """Replace each compound statement by its body."""
    while _try_any(search, path, _bodies(search.outline(path))):
        pass


def hoist_details(search: Search, path: str) -> bool:
    """Replace one part, anywhere in the file, by a part of itself. False if none can be."""
    outline = search.outline(path)
    pairs = ((outer, inner) for outer in outline.root.walk() for inner in _inner(outline, outer))
    return _try_any(search, path, pairs)


def halve_nesting(search: Search, path: str) -> None:
    while _try_any(search, path, _halves(search.outline(path))):
        pass


_Pairs = Iterator[tuple[Part, Iterable[Part]]]
"""An outer part, and inner ones of which the first that can stand in its place is tried."""


def _try_any(search: Search, path: str, pairs: _Pairs) -> bool:
    outline = search.outline(path)
    for outer, options in pairs:
        for inner in options:
            key = outline.identity(outer), outline.identity(inner)
            if key in search.failed:
                break
            if version := _hoisted(outline, outer, inner):
                if search.try_version(version):
                    return True
                search.failed.add(key)
                break
    return False


def _holders(outline: Outline) -> list[Part]:
    """The parts that hold the target, outermost first, without the root."""
    target = outline.source.target
    path = outline.root.path_to(target.start, target.start + 1) if target else []
    return [part for part in path[1:] if part.named and outline.holds_target(part)]


def _around_target(outline: Outline) -> _Pairs:
    holders = _holders(outline)
    statements = [part for part in holders if part.statement]
    if not statements:
        return
    own = holders.index(statements[-1])
    # A finding usually points at the start of the construct that it is about.
    subject = [p for p in holders[own + 1 :] if p.start == holders[-1].start and p.code()][:2]
    if len(statements) > 1:
        yield statements[0], [statements[-1], *subject]
    yield statements[-1], subject
    for index, outer in enumerate(holders):
        if _is_replaceable(outer):
            below = [p for p in holders[index + 1 : index + 1 + _REACH] if p.size < outer.size]
            yield outer, [p for p in below if p.code() or not outer.statement or p.statement]


def _bodies(outline: Outline) -> _Pairs:
    for outer in outline.root.walk():
        if outer.statement:
            for body in _bodies_of(outer):
                if not outline.holds_target(outer) or outline.holds_target(body):
                    yield outer, [body]


def _bodies_of(outer: Part) -> Iterator[Part]:
    """The runs of statements directly inside a statement, each as one part."""
    pending = [outer]
    while pending:
        part = pending.pop()
        run = [c for c in part.code() if c.statement and not c.kind.endswith(_NOT_BODIES)]
        if len(run) > 1:
            yield Part("", run[0].start, run[-1].end, statement=True)
        elif run and run[0].kind != "pass_statement" and run[0].size > 1:
            yield run[0]
        pending += [child for child in reversed(part.children) if child not in set(run)]


def _inner(outline: Outline, outer: Part) -> Iterator[list[Part]]:
    """For each child, it and its largest descendants: the nearest that fits is worth a run."""
    if not _is_replaceable(outer) or (outer.statement and _is_definition(outline, outer)):
        return
    pending = [(child, 1) for child in reversed(outer.children)]
    while pending:
        part, depth = pending.pop()
        if part.is_comment or part.is_text or (part.statement and outer.statement):
            continue
        if outline.holds_target(outer) and not outline.source.touches_target(part.start, part.end):
            continue
        if _is_promising(outline, outer, part) and _hoisted(outline, outer, part):
            yield [part]
        elif depth < _REACH:
            pending += [(child, depth + 1) for child in reversed(part.children)]


def _is_definition(outline: Outline, part: Part) -> bool:
    """Whether it is away from the target and gives a name, which is then why it is needed."""
    names = hints.declared(outline, part) if not outline.holds_target(part) else set()
    data = outline.source.data
    is_wrapper = part.kind in ("decorated_definition", "export_statement")
    return not is_wrapper and bool(names & hints.words(data[: part.start] + data[part.end :]))


def _is_promising(outline: Outline, outer: Part, inner: Part) -> bool:
    if not inner.named or inner.size == outer.size:
        return False
    if not outline.language:
        return inner.kind == outer.kind
    if not hints.is_word(outline.text(inner)) and (inner.size > 1 or not outer.statement):
        return True
    if outer.statement or outline.text(inner) == b"x":
        return False
    is_mentioned = outline.source.data.count(outline.text(inner)) > 1
    return inner.start == outer.start or is_mentioned or outline.holds_target(inner)


def _is_replaceable(part: Part) -> bool:
    if not part.named or part.parent is None or part.is_comment or part.is_text:
        return False
    if part.statement:
        return True
    is_body = any(child.statement and not child.is_comment for child in part.children)
    return not is_body and part.size < part.parent.size


def _halves(outline: Outline) -> _Pairs:
    """Each of the outer parts of a deep nest, with its like from halfway down."""
    chain = [outline.root]
    while chain[-1].children:
        children = chain[-1].children
        chain.append(max(children, key=lambda part: (outline.holds_target(part), part.size)))
    for top in range(1, min(len(chain), _DEEP)):
        alike = [part for part in chain[top:] if part.named and part.kind == chain[top].kind]
        if len(alike) > _DEEP and alike[0] is chain[top]:
            yield alike[0], [alike[len(alike) // 2]]


def _hoisted(outline: Outline, outer: Part, inner: Part) -> Outline | None:
    """The file with `inner` in the place of `outer`, if it is valid and means the same there."""
    data, end = outline.source.data, inner.end
    ending = b""
    if outer.statement and not inner.statement and data[end - 1] not in b";}":
        has_semicolon = data[outer.end - 1 : outer.end] == b";"
        ending = b";" * (has_semicolon or outline.language in _NEED_SEMICOLONS)
    comment = _TRAILING_COMMENT.match(data, end, outer.end)
    if comment and outer.statement and not ending:
        end = comment.end()
    dedents = list(_dedents(data, inner, indent(data, inner.start) - indent(data, outer.start)))
    edits = [Splice(outer.start, inner.start), *dedents, Splice(end, outer.end, ending)]
    version = replace(outline, source=outline.source.edited(edits))
    if version.source.data == data or not version.is_as_valid_as(outline):
        return None
    size = inner.size - sum(edit.end - edit.start for edit in dedents)
    if outline.language and inner.kind:
        kind = (
            "assignment" if outline.language == "python" and inner.kind in _BINDINGS else inner.kind
        )
        return version if version.has_part(outer.start, outer.start + size, kind) else None
    return version if inner.statement == outer.statement else None


def _dedents(data: bytes, part: Part, width: int) -> Iterator[Splice]:
    """Take up to `width` bytes of indentation from each line of a part after its first."""
    start = part.start
    while width > 0 and (start := data.find(b"\n", start, part.end) + 1):
        yield Splice(start, min(start + width, after_spaces(data, start), part.end))
