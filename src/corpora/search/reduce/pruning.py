"""The passes that delete parts, or put a name in their place, and leave the layout tidy."""

import codecs
import re
from collections import Counter, deque
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpora.search.narrowing import remove_unneeded, shared
from corpora.search.reduce import hints
from corpora.search.reduce.outline import Outline
from corpora.search.reduce.parts import Part
from corpora.search.reduce.search import Search
from corpora.search.reduce.source import (
    Source,
    Splice,
    after_spaces,
    before_spaces,
    begins_line,
    line_start,
    next_line,
)
from corpora.search.reduce.validity import SHELL_BODIES, shell_body

_BRACKETS = {"(", ")", "[", "]", "{", "}", "<", ">"}
_SPACE = b" \t\r\n"


def deletions(outline: Outline, parts: Collection[Part]) -> list[Splice]:
    """Delete the parts with their separators. A body that must not be empty gets a filler."""
    gone = set(parts)
    fillers = dict(_fillers(outline, gone))
    spans = sorted(span for part in parts if part not in fillers for span in _spans(part, gone))
    merged: list[tuple[int, int]] = []
    for start, end in spans:
        if merged and _only_space_between(outline.source, merged[-1][1], start):
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    edits = [Splice(part.start, part.end, text) for part, text in fillers.items()]
    return edits + [_with_space(outline.source, *span) for span in merged]


def is_listed(part: Part) -> bool:
    """Whether a comma parts it from a neighbour."""
    return any(each and each.kind == "," for each in (part.sibling(-1), part.sibling(1)))


def _only_space_between(source: Source, start: int, end: int) -> bool:
    return not source.data[start:end].strip() and not source.touches_target(start, end)


def _fillers(outline: Outline, gone: set[Part]) -> Iterator[tuple[Part, bytes]]:
    for parent in {part.parent for part in gone if part.parent}:
        if outline.language == "python" and parent.kind == "block":
            body, filler = parent.code(), b"pass"
        elif outline.language == "shell" and parent.kind in SHELL_BODIES:
            body, filler = shell_body(parent), b":"
        else:
            continue
        if body and gone.issuperset(body):
            yield body[0], filler


def _spans(part: Part, gone: set[Part]) -> Iterator[tuple[int, int]]:
    """The part, and the comma or the word such as `as` or `->` that would be left dangling."""
    yield part.start, part.end
    if part.is_comment or part.is_text or not part.named:
        return
    before, after = part.sibling(-1), part.sibling(1)
    if after and (after.kind == "," or (after.kind == ";" and part.statement)):
        yield after.start, after.end
    elif before and before.kind == ",":
        while before and before.kind == ",":
            yield before.start, before.end
            item = before.sibling(-1)
            before = item.sibling(-1) if item and item in gone else None
    elif (
        before and before.index and not (part.statement or before.named or before.kind in _BRACKETS)
    ):
        yield before.start, before.end


def _with_space(source: Source, start: int, end: int) -> Splice:
    """The deletion of those bytes and of the white space that belongs to them."""
    data = source.data
    left, right = before_spaces(data, start, _SPACE), end
    while data[right : right + 1].isspace():
        right += 1
    below = next_line(data, end)
    if data[left - 1 : left] + data[right : right + 1] in (b"()", b"[]", b"{}"):
        wide = Splice(left, right)
    elif below is not None and begins_line(data, start):
        above = next_line(data, left) if left > line_start(data, 0) else None
        if above is None and not source.touches_target(end, right):
            below = max(below, line_start(data, right))
        wide = Splice(above or line_start(data, 0), below)
        if source.touches_target(wide.start, start):
            return Splice(line_start(data, start), below)
    elif begins_line(data, start) or data[start - 1] in b"([" or data[start - 1] not in _SPACE:
        is_first = begins_line(data, start) or data[end - 1] in b",;" or data[start - 1] in b"(["
        wide = Splice(start, after_spaces(data, end) if is_first else end)
    else:
        wide = Splice(before_spaces(data, start), end)
    loses_target = source.touches_target(wide.start, wide.end)
    return Splice(start, end) if loses_target and not source.touches_target(start, end) else wide


PLACEHOLDER = b"x"
_MODIFIERS = {"async", "static", "readonly", "public", "private", "protected", "final", "abstract"}
_ESSENTIAL = {"name", "body", "function", "object", "left", "arguments", "parameters", "condition"}
_IMPORTED_FROM = {"module_name", "source"}
"""An import keeps its module: a shorter name could reach it through more files."""
_SIMPLER_KEYWORDS = {"nonlocal": b"global", "const": b"let"}
"""Each needs less around it than the one it replaces: no outer binding, or no value."""
_MOST_CHECKED = 64
"""Cuts to check in one round. Each check parses the file, which may still be large."""


class Cut(NamedTuple):
    """Delete a part, or if there is `text`, replace it."""

    part: Part
    text: bytes = b""


def prune_preprocessor(search: Search, path: str) -> None:
    """Delete all directives at once, since an `#if` can go only with its `#endif`."""
    outline = search.outline(path)
    directives = (part for part in outline.root.walk() if part.is_preprocessor)
    if cuts := [Cut(part) for part in directives if not outline.holds_target(part)]:
        search.try_version(apply(outline, cuts))


def prune_statements(search: Search, path: str) -> None:
    while _Round(search, path, statements_only=True).run():
        pass


def prune_details(search: Search, path: str) -> bool:
    """One round over the largest parts that have not been tried. False if there were none."""
    return _Round(search, path, statements_only=False).run()


def apply(outline: Outline, cuts: Sequence[Cut]) -> Outline:
    edits = deletions(outline, [cut.part for cut in cuts if not cut.text])
    edits += [Splice(part.start, part.end, text) for part, text in cuts if text]
    return replace(outline, source=outline.source.edited(edits))


class _Round:
    """Cuts that do not overlap, tried in groups against one version of a file."""

    def __init__(self, search: Search, path: str, *, statements_only: bool) -> None:
        self.search = search
        self.outline = search.outline(path)
        self.statements_only = statements_only
        others = (search.best.files[other] for other in search.best.files if other != path)
        self.elsewhere = {word for data in others for word in hints.words(data)}
        self.uses = hints.count_words(self.outline.source.data)
        self.checked = 0

    def run(self) -> bool:
        cuts = sorted(self._cuts(), key=lambda cut: -cut.part.start)
        if not cuts:
            return False
        needed = remove_unneeded(
            cuts,
            _Chances(self.outline, cuts, self.elsewhere),
            lambda gone: self.search.try_version(apply(self.outline, gone)),
        )
        self.uses = hints.count_words(self.search.outline(self.outline.path).source.data)
        for cut in needed:
            if apply(self.outline, [cut]).is_as_valid_as(self.outline):
                self.search.failed.add(self._key(cut))
            else:
                self.search.invalid[self._key(cut)] = self.search.improvements
        return True

    def _cuts(self) -> Iterator[Cut]:
        """The first cut left to try for each largest part that has one."""
        pending = deque(self.outline.root.children)
        while pending and self.checked < _MOST_CHECKED:
            part = pending.popleft()
            if part.role in _IMPORTED_FROM:
                continue
            untried = (cut for cut in self._ways(part) if self._key(cut) not in self.search.failed)
            if cut := next(filter(self._is_possible, untried), None):
                yield cut
                self.checked += self._needs_check(cut)
            else:
                pending += part.children

    def _ways(self, part: Part) -> Iterator[Cut]:
        if self.outline.holds_target(part) or not part.size:
            return
        if part.statement:
            if self.outline.text(part) not in (b"pass", b":") or _has_company(part):
                yield Cut(part)
        elif not self.statements_only:
            if _is_optional(part, self.outline.language):
                yield Cut(part)
            if self.outline.language and _is_compound(self.outline, part):
                yield Cut(part, PLACEHOLDER)
            if part.kind in _SIMPLER_KEYWORDS:
                yield Cut(part, _SIMPLER_KEYWORDS[part.kind])

    def _needs_check(self, cut: Cut) -> bool:
        part = cut.part
        if cut.text or part.kind.endswith("_clause") or part.is_preprocessor:
            return True
        return not (part.statement or part.is_text or is_listed(part))

    def _is_possible(self, cut: Cut) -> bool:
        key, invalid = self._key(cut), self.search.invalid
        if key not in invalid and not self._needs_check(cut):
            return True
        if invalid.get(key) == self.search.improvements:
            return False
        result, start = apply(self.outline, [cut]), cut.part.start
        if result.is_as_valid_as(self.outline) and (
            not cut.text or result.has_part(start, start + len(cut.text))
        ):
            return True
        invalid[key] = self.search.improvements
        return False

    def _key(self, cut: Cut) -> Hashable:
        """A definition that was needed is worth another try once nothing mentions it."""
        names = hints.declared(self.outline, cut.part)
        own = hints.count_words(self.outline.text(cut.part)) if names else Counter()
        used = any(name in self.elsewhere or self.uses[name] > own[name] for name in names)
        return self.outline.identity(cut.part), cut.text, used


class _Chances:
    """How likely each cut is to lose the case, by the names that the rest of the case mentions."""

    def __init__(self, outline: Outline, cuts: list[Cut], elsewhere: set[bytes]) -> None:
        self.outline = outline
        self.cuts = cuts
        self.names = {cut: hints.declared(outline, cut.part) for cut in cuts}
        rest = outline.source.edited(Splice(part.start, part.end, b" ") for part, _ in cuts)
        self.mentioned = hints.words(rest.data) | elsewhere

    def __call__(self, needed: Sequence[Cut]) -> dict[Cut, float]:
        outline, cuts = self.outline, self.cuts
        mentioned = self.mentioned | self._words(needed)
        direct = [cut for cut in cuts if self.names[cut] & mentioned]
        mentioned = self._words(direct)
        indirect = [cut for cut in cuts if self.names[cut] & mentioned]
        directives = [cut for cut in cuts if hints.is_directive(outline, cut.part)]
        beside = [cut for cut in cuts if self._is_beside_target(cut.part)]
        details = [cut for cut in cuts if not cut.part.statement and not cut.part.is_text]
        chance = shared(cuts, 0.2, 0.1)
        hinted = (
            shared(direct, 0.8, 0.35),
            shared(indirect, 0.1, 0.05),
            shared(directives, 0.3, 0.2),
            shared(beside, 0.3, 0.1),
            shared(details, 1.0, 0.1),
        )
        for extra in hinted:
            for cut in extra:
                chance[cut] += extra[cut]
        return chance

    def _words(self, cuts: Sequence[Cut]) -> set[bytes]:
        return {word for cut in cuts for word in hints.words(self.outline.text(cut.part))}

    def _is_beside_target(self, part: Part) -> bool:
        neighbours = part.sibling(-1), part.sibling(1)
        return any(each and self.outline.holds_target(each) for each in neighbours)


def _has_company(part: Part) -> bool:
    return any(each and each.statement for each in (part.sibling(-1), part.sibling(1)))


def _is_optional(part: Part, language: str) -> bool:
    """Whether it may be possible to leave it out. Dropping one part of two is left to hoisting."""
    if not part.named or part.parent is None:
        return part.kind in _MODIFIERS
    if part.is_text or is_listed(part):
        return True
    if part.role in _ESSENTIAL or any(child.statement for child in part.children):
        return False
    if part.kind == "variable_declarator":
        return False
    if part.role in ("type", "returns") and language in ("c", "cpp", "csharp", "java"):
        return False
    if len(part.parent.children) > 8:
        return True
    return len(part.parent.code()) != 2 and part.size < part.parent.size


def _is_compound(outline: Outline, part: Part) -> bool:
    """Whether a name in its place would be simpler. Names are never replaced by other names."""
    text = outline.text(part)
    if not part.named or part.is_text or len(text) <= 3 or hints.is_word(text):
        return False
    if part.parent is None or part.size == part.parent.size or part.role == "name":
        return False
    if part.parent.statement and len(part.parent.code()) == 1 and part.start == part.parent.start:
        return False
    is_body = any(child.statement and not child.is_comment for child in part.children)
    return not is_body and not part.kind.endswith(("content", "fragment"))


_BLANK_LINE = re.compile(rb"^[ \t\r]*\n", re.MULTILINE)


def tidy(search: Search, path: str) -> None:
    outline = search.outline(path)
    source, data = outline.source, outline.source.data
    edits = [Splice(*blank.span()) for blank in _BLANK_LINE.finditer(data)]
    if data.startswith(codecs.BOM_UTF8):
        edits.append(Splice(0, len(codecs.BOM_UTF8)))
    if data and not data.endswith(b"\n"):
        edits.append(Splice(len(data), len(data), b"\r\n" if b"\r\n" in data else b"\n"))

    def key(edit: Splice) -> tuple[str, int, str]:
        return path, source.origins[edit.start], "layout"

    edits = [edit for edit in edits if key(edit) not in search.failed]
    needed = remove_unneeded(
        edits,
        lambda _: shared(edits, 0.5),
        lambda made: search.try_version(replace(outline, source=source.edited(made))),
    )
    search.failed.update(map(key, needed))
