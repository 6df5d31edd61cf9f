"""Mutants: excerpts of real files, each with a few random changes to its syntax tree."""

import posixpath
import re
from collections.abc import Mapping
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from corpora.search.hunt.material import Material, Place, Syntax, is_valid, slot_of, sort_of
from corpora.search.reduce.outline import parse_bytes
from corpora.search.reduce.source import Splice, after_spaces, begins_line, line_start
from corpora.search.relations.rewrites import COMMENT_MARKERS

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_CHANGES = 5
_ATTEMPTS = 4
"""How many places are tried, on average, for each mutant that is asked for."""


class Mutant(NamedTuple):
    text: bytes
    path: str
    line: int
    """With `path`, the place in the corpus that it was made from."""


def make_mutants(
    material: Material, syntax: Mapping[str, Syntax], count: int, random: Random, *, cut: bool
) -> dict[str, Mutant]:
    """Mutants by their new paths. With `cut` each ends midway, and otherwise each is valid."""
    by_sort, by_finding = (
        [*each.kept.values()] for each in (material.by_sort, material.by_finding)
    )
    mutants: dict[str, Mutant] = {}
    texts: set[bytes] = set()
    for _ in range(count * _ATTEMPTS if by_sort else 0):
        groups = by_finding if by_finding and random.random() < 0.5 else by_sort
        place = random.choice(random.choice(groups))
        text = _mutated(place, syntax[place.excerpt.language], random)
        if text is None:
            continue
        if cut:
            letters = text.decode(errors="replace")
            text = letters[: random.randint(min(place.start, len(letters)), len(letters))].encode()
        if not text.strip() or text in texts:
            continue
        texts.add(text)
        path = place.excerpt.path
        mutants[_path_beside(path, len(mutants))] = Mutant(text, path, place.line)
        if len(mutants) == count:
            break
    return mutants


def _path_beside(path: str, number: int) -> str:
    """A new name that keeps the folder, the suffixes and any prefix that marks a test."""
    folder, name = posixpath.split(path)
    return posixpath.join(folder, re.sub("^(test_|)", rf"\1m{number}_", name, count=1))


def _mutated(place: Place, syntax: Syntax, random: Random) -> bytes | None:
    """The excerpt with a change at the place and some elsewhere, if that leaves it valid."""
    text, language = place.excerpt.text, place.excerpt.language
    if (parsed := parse_bytes(text, language)) is None:
        return None
    root = parsed.root
    node = root.named_descendant_for_byte_range(place.start, place.end) or root
    if node.named_child_count and random.random() < 0.7:
        node = random.choice(node.named_children)
    splices = [_change(node, text, language, syntax, random)]
    for _ in range(random.randrange(_MOST_CHANGES)):
        offset = after_spaces(text, random.randrange(len(text)))
        node = root.named_descendant_for_byte_range(offset, offset) or root
        while node.parent and random.random() < 0.4:
            node = node.parent
        new = _change(node, text, language, syntax, random)
        if node != root and all(new.end < old.start or old.end < new.start for old in splices):
            splices.append(new)
    while splices:
        changed = text
        for start, end, replacement in sorted(splices, reverse=True):
            changed = changed[:start] + replacement + changed[end:]
        if changed != text and is_valid(changed, language):
            return changed
        splices = random.sample(splices, len(splices) // 2)
    return None


def _change(node: "Node", text: bytes, language: str, syntax: Syntax, random: Random) -> Splice:
    """One random change of a node. It need not give valid code."""
    start, end = node.start_byte, node.end_byte
    own, first = text[start:end], line_start(text, start)
    newline = b"\n" + text[first : after_spaces(text, first)]
    comment = COMMENT_MARKERS.get(language, "#").encode() + b" note"
    (choice,) = random.choices(("replace", "delete", "brackets", "comment"), (6, 1, 1, 1))
    if choice == "delete":
        following = node.next_sibling
        return Splice(start, following.end_byte if following and following.type == "," else end)
    if choice == "replace":
        snippet = _snippet_for(node, syntax, random).replace(b"\n", newline)
        keeps_own = begins_line(text, start) and random.random() < 0.3
        return Splice(start, end, snippet + newline + own if keeps_own else snippet)
    if choice == "brackets":
        forms = [
            b"(%s)",
            b"(%s)",
            b"((%s))",
            b"[%s]",
            b"{%s}",
            b"(" + newline + b"%s" + newline + b")",
        ]
    else:
        forms = [comment + newline + b"%s", b"%s  " + comment + newline]
        forms += [b"(" + form + b")" for form in forms]
        if comment.startswith(b"//"):
            forms += [b"/* note */ %s", b"%s /* note */"]
    return Splice(start, end, random.choice(forms).replace(b"%s", own))


def _snippet_for(node: "Node", syntax: Syntax, random: Random) -> bytes:
    """Code that the corpora have in this slot, or in another slot that takes this sort of node."""
    slot = slot_of(node)
    if random.random() < 0.4:
        slot = random.choice(syntax.slots_of_sort.get(sort_of(node), [slot]))
    if slot not in syntax.sorts_in_slot:
        return b""
    return random.choice(syntax.snippets.kept[random.choice(syntax.sorts_in_slot[slot])])
