"""The edits that delete parts and leave the layout tidy."""

from collections.abc import Collection, Iterator

from corpora.search.reduce.outline import Outline
from corpora.search.reduce.parts import Part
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
