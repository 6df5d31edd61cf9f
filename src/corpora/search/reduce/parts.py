"""The tree that the passes work on, whether a grammar or lines and brackets gave it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_LONG_TEXT = 16
_LINE = re.compile(rb"\S(?:[^\n]*\S)?")
_WORD = re.compile(rb"\[[^][]*\]|\([^()]*\)|\{[^{}]*\}|\S[^\s\[({]*")
"""A bracketed group, or else what comes before the next space or bracket."""


@dataclass(eq=False, repr=False, slots=True)
class Part:
    kind: str
    start: int
    end: int
    named: bool = True
    """False for keywords and punctuation."""
    role: str = ""
    """The grammar's name for its place in its parent, such as `name` or `body`."""
    statement: bool = False
    """Whether it is one of a sequence: a statement, a member, a clause, a comment or a line."""
    is_preprocessor: bool = False
    """Whether it is a directive of C#, whose grammar does not pair an `#if` with its `#endif`."""
    parent: "Part | None" = None
    index: int = 0
    children: "list[Part]" = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def is_comment(self) -> bool:
        return self.kind.endswith("comment")

    @property
    def is_text(self) -> bool:
        """Whether it is a line or a word of a string or a comment."""
        return self.kind == "text"

    def add(self, child: "Part") -> "Part":
        child.parent, child.index = self, len(self.children)
        self.children.append(child)
        return child

    def code(self) -> "list[Part]":
        """The children that are neither punctuation nor prose."""
        return [c for c in self.children if c.named and not c.is_comment and not c.is_text]

    def sibling(self, step: int) -> "Part | None":
        """The next (1) or previous (-1) child of its parent that is no comment."""
        siblings = self.parent.children if self.parent else []
        index = self.index + step
        while 0 <= index < len(siblings):
            if not siblings[index].is_comment:
                return siblings[index]
            index += step
        return None

    def ancestors(self) -> "Iterator[Part]":
        part = self.parent
        while part:
            yield part
            part = part.parent

    def walk(self) -> "Iterator[Part]":
        """It and all below it, in the order of the file."""
        pending = [self]
        while pending:
            part = pending.pop()
            yield part
            pending += reversed(part.children)

    def path_to(self, start: int, end: int) -> "list[Part]":
        """It, and the ever smaller parts below it that hold all of those bytes."""
        path = [self]
        while inner := [c for c in path[-1].children if c.start <= start and end <= c.end]:
            path.append(inner[0])
        return path


def split_text(part: Part, data: bytes) -> None:
    """Give a long string or comment its lines and words as children, so that it can shrink."""
    if part.size <= _LONG_TEXT:
        return
    for line in _LINE.finditer(data, part.start, part.end):
        whole = line.span() == (part.start, part.end)
        has_marker = part.is_comment and (line.start() == part.start or line.end() == part.end)
        holder = part if whole else part.add(Part("text", *line.span(), named=not has_marker))
        words = list(_WORD.finditer(data, *line.span()))
        for word in words if len(words) > 1 else ():
            # A word such as `#` or `*/` is what makes it a comment.
            is_marker = part.is_comment and not re.search(rb"\w", word[0])
            holder.add(Part("text", *word.span(), named=not is_marker))
