"""The parts of a file in any language, by its lines, indentation, brackets and commas."""

import re
from itertools import groupby

from corpora.search.reduce.parts import Part, split_text
from corpora.search.reduce.source import indent, line_start

_TOKEN = re.compile(
    rb"""(?P<comment>(?<!\S)(?://|\#(?=\s))[^\r\n]*|/\*(?:[^*/]|\*(?!/)|/(?!\*))*+\*/)
    |(?P<string>"(?:[^"\\\n]|\\.)*+"|'\\?.'|(?<![\w&<])'[^'\n()\[\]{}]*')
    |(?P<word>[\w\x80-\xff]+)|\n|\S""",
    re.VERBOSE,
)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_CONTINUES = re.compile(rb"\{|(?:end|fi|done|esac|else|where)\b(?!\s*[:=])")


def parts_of(data: bytes) -> Part:
    # The tokens of each bracket that is still open, after those of the file itself.
    levels: list[list[Part]] = [[]]
    for match in _TOKEN.finditer(data, line_start(data, 0)):
        token = _token(match)
        if token.kind in _OPENERS.values():
            levels.append([token])
        elif len(levels) > 1 and _OPENERS.get(token.kind) == levels[-1][0].kind:
            opener, *inside = levels.pop()
            group = Part("brackets", opener.start, token.end, named=False)
            group.add(opener)
            _arrange(group, inside, data)
            group.add(token)
            levels[-1].append(group)
        else:
            levels[-1].append(token)
    root = Part("file", 0, len(data))
    _arrange(root, [token for level in levels for token in level], data)
    return root


def _token(match: re.Match[bytes]) -> Part:
    kind = match.lastgroup or match[0].decode()
    token = Part(kind, *match.span(), named=kind == "comment", statement=kind == "comment")
    if kind == "comment":
        split_text(token, match.string)
    elif kind == "string":
        split_text(token.add(Part("content", token.start + 1, token.end - 1, False)), match.string)
    return token


def _arrange(parent: Part, tokens: list[Part], data: bytes) -> None:
    """Add the tokens as lines, each of which holds the more deeply indented lines after it."""
    lines = [list(run) for ends, run in groupby(tokens, lambda t: t.kind == "\n") if not ends]
    if parent.kind == "brackets" and sum(map(len, lines)) == len(tokens):
        _add_items(parent, tokens)
        return
    open_lines: list[tuple[int, Part]] = []
    for line in lines:
        start, end = line[0].start, line[-1].end
        depth = indent(data, start)
        continues = bool(_CONTINUES.match(data, start))
        while open_lines and open_lines[-1][0] >= depth + continues:
            open_lines.pop()
        for _, outer in open_lines:
            outer.end = end
        holder = open_lines[-1][1] if open_lines else parent
        if not open_lines or open_lines[-1][0] < depth:
            holder = holder.add(Part("line", start, end, statement=True))
            open_lines.append((depth, holder))
        for token in line:
            holder.add(token)


def _add_items(parent: Part, tokens: list[Part]) -> None:
    for is_comma, run in groupby(tokens, lambda token: token.kind == ","):
        members = list(run)
        holder = parent
        if not is_comma:
            holder = parent.add(Part("item", members[0].start, members[-1].end))
        for token in members:
            holder.add(token)
