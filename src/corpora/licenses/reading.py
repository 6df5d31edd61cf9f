"""Parse one licence file, telling the project's own licences from third-party notices.

These are lists of English phrases. So they never refuse a licence: they only raise a doubt.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from corpora.licenses.alignment import Match, WordEdit, matches, spaced, words_of
from corpora.licenses.templates import Family, templates

_LONGEST_TYPO = 6
"""The words that can be added or lost in one place, none of them operative, and change nothing."""
_LONGEST_NAME = 40

_GRANTS = (
    "granted grants use copy modify merge publish distribute sublicense sell reproduce not no "
    "free irrevocable perpetual worldwide permitted restriction without"
)
_LIMITS = (
    "not no non never only solely except excluding unless must cannot prohibited forbidden "
    "commercial noncommercial personal educational academic research evaluation nonprofit "
    "paid fee fees payment until revocable temporary"
)

RIDER = r"commons clause|does not grant to you the right to sell"
NAMING = {
    "MIT": r"under (?:the )?(?:terms of the )?mit|mit licensed",
    "Apache-2.0": r"under (?:the )?(?:terms of the )?apache|apache licensed",
}
CHOICE = (
    r"dual(?:ly)? ?licens\w+|at your (?:option|choice|discretion)|your choice|either of"
    r"|(?:under|of) either|choose|alternative(?:ly)?|(?:two|both|multiple) (?:\w+ ){0,2}licenses"
)
THIRD_PARTY = (
    r"(?:third|rd) ?party (?!may|shall|must)\w+|bundle[sd]|vendored|subcomponents"
    r"|externally maintained|portions? of|(?:derived|adapted|taken|copied|ported) from"
    r"|(?:includes|contains|incorporates|uses) (?:\w+ ){0,3}(?:code|software|files|components"
    r"|libraries|copy|works?)|following (?:files|components|libraries|packages)|dependencies"
)
BAN = (
    rf"{RIDER}|non ?commercial(?:ly)?(?! and)|commercial (?:use|usage|license|purposes?)"
    r"|(?:additional|following|further|extra) (?:restrictions?|limitations?)"
    r"|additional (?:conditions?|terms|clauses?)|prohibited|forbidden|military"
    r"|(?:may|shall|must|can) ?not (?:be )?(?:used?|sell|sold|resell|offer|provide|host)"
    r"(?! (?:in advertising|to endorse|this file except))"
    r"|not (?:allowed|permitted)|(?:personal|educational|academic|research|evaluation) "
    r"(?:use|purposes)"
)
CONDITION = (
    rf"{BAN}|proprietary|must|shall|cannot|may not(?! use this file except)"
    r"|not (?:be(?! interpreted)|for|designed|intended|licensed)|you (?:acknowledge|agree)"
    r"|do(?:es)? not (?:grant|permit|allow|apply|extend|cover|use|sell)|(?:requires?|needs?) "
    r"(?:\w+ ){0,2}(?:license|permission|consent|approval|agreement|payment|fee)"
    r"|(?:may|can) only|only (?:be|for|if|to|by)|(?:use|purposes) only|solely|provided that"
    r"|on (?:the )?condition|required to|no (?:\w+ ){1,4}may|excluded|not granted"
    r"|no (?:license|permission|rights?|use)|except (?:for|that|by)|restricted|expires?|revoked?"
    r"|(?:no|not|never)(?= $)"
)


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    return re.compile(rf" (?:{phrases})(?= )")


def find(phrases: str, text: str, usual: str = "") -> int | None:
    """Return the offset of the first phrase, skipping those that the `usual` text has too."""
    for hit in _pattern(phrases).finditer(text):
        before = text[: hit.start()].rsplit(maxsplit=2)[-2:]
        after = text[hit.end() :].split(maxsplit=2)[:2]
        phrase = hit[0].split()
        settings = [words for words in (before + phrase, phrase + after) if words != phrase]
        if not any(spaced(words) in usual for words in settings):
            return hit.start()
    return None


def quoted(text: str, at: int) -> str:
    """Quote the words around an offset."""
    return '"' + " ".join(text[:at].split()[-3:] + text[at:].split(maxsplit=9)[:9]) + '"'


def _changes_terms(edit: WordEdit) -> bool:
    added, missing = set(edit.added), set(edit.missing)
    if "".join(edit.added) == "".join(edit.missing):
        return False
    if len(edit.missing) > _LONGEST_TYPO or (missing - added).intersection(_GRANTS.split()):
        return True
    if edit.named:
        clause = find(f"{BAN}|must|shall|acknowledge|agree", spaced(edit.added)) is not None
        return clause or len(edit.added) > _LONGEST_NAME
    foreign = not "".join(edit.added).isascii()
    limits = (added - missing).intersection(_LIMITS.split())
    return len(edit.added) > _LONGEST_TYPO or foreign or bool(limits)


def changed_terms(match: Match) -> str | None:
    """Describe the first difference from the licence's terms that could change its meaning."""
    for edit in filter(_changes_terms, match.edits):
        verb, words = ("adds", edit.added) if edit.added else ("leaves out", edit.missing)
        return f'{verb} "{" ".join(words[:12])}"'
    return None


_MAX_LICENSES = 12
_LONGEST_PREFACE = 4000
_IDENTIFIER = re.compile(r"SPDX-License-Identifier:([\w ().+-]+)")


class Grant(NamedTuple):
    """A licence that a file offers."""

    license: str
    family: Family
    doubt: str | None = None
    """Why this may not be the plain licence."""
    own: bool = True
    """False when it may be a third party's, and so contradicts nothing."""


class ParsedFile(NamedTuple):
    grants: tuple[Grant, ...]
    rider: bool = False
    """Whether the Commons Clause applies."""
    choice: bool = False
    """Whether the file speaks of a choice of licences, which other files may hold."""
    ban: str | None = None
    """A restriction in a file that has no known licence."""


def _spdx_grants(text: str) -> tuple[Grant, ...]:
    """Read the licences from a file's SPDX tag."""
    tag = _IDENTIFIER.search(text)
    families = {each.license: each.family for each in templates()}
    names = [plain_id(name.strip(" ()")) for name in tag[1].split(" OR ")] if tag else []
    return tuple(Grant(name, families[name]) for name in names if name in families)


def plain_id(name: str) -> str:
    """Strip "-only", "-or-later" and "+", which do not change a licence's text."""
    return re.sub(r"(?:-only|-or-later|\+)$", "", name)


def _restriction(phrases: str, gaps: list[str], usual: str) -> str | None:
    for gap in gaps:
        if (at := find(phrases, gap, usual)) is not None:
            return f"also says {quoted(gap, at)}"
    return None


def _own_part(found: list[Match], gaps: list[str], usual: str) -> list[str | None]:
    """Return a doubt or None for each licence that precedes the third-party notices."""
    first, doubts = found[0].template, list[str | None]([None])
    for index, match in enumerate(found[1:], 1):
        if find(THIRD_PARTY, gaps[index], usual) is not None:
            break
        choice = any(find(CHOICE, g, usual) is not None for g in gaps[: index + 1])
        if choice or match.template.license == first.license:
            doubts.append(None)
        elif first.family == "permissive":
            doubts.append(f"has it after {first.license}, and speaks of no choice")
        else:
            break
    return doubts


def _grants(match: Match, doubt: str | None, *, own: bool) -> Iterator[Grant]:
    """Yield a match's licence and, if its terms were changed, the others that it resembles."""
    changed = changed_terms(match)
    if own or not changed:
        yield Grant(match.template.license, match.template.family, changed or doubt, own)
    for other in match.runners_up if own and changed else ():
        reason = changed_terms(other) or changed
        yield Grant(other.template.license, other.template.family, reason, own=False)


def _named(preface: str, usual: str) -> list[Grant]:
    return [
        Grant(name, "permissive", "only names it", own=False)
        for name, phrases in NAMING.items()
        if find(phrases, preface, usual) is not None
    ]


def _split(words: str) -> tuple[list[Match], list[str]]:
    """Return the licences in a text, and the words before, between and after them."""
    found = list(islice(matches(words), _MAX_LICENSES + 1))
    ends = [0, *(match.end for match in found)]
    starts = [*(match.start for match in found), len(words)]
    gaps = [words[end : start + 1] for end, start in zip(ends, starts, strict=True)]
    if found and found[0].template.filled_in:
        gaps[0] = " "
    return found[:_MAX_LICENSES], gaps[: _MAX_LICENSES + 1]


@lru_cache(maxsize=32)
def read(text: str) -> ParsedFile:
    """Parse a file. Its first licence is the project's, as are later ones offered by choice."""
    found, gaps = _split(spaced(words_of(text)))
    preface, usual = gaps[0], "".join(match.template.trimmings for match in found)
    choice = find(CHOICE, preface, usual) is not None
    if not found:
        rider, ban = find(RIDER, preface), _restriction(BAN, gaps, usual)
        tagged = () if ban else _spdx_grants(text)
        return ParsedFile(tagged or tuple(_named(preface, usual)), rider is not None, choice, ban)

    doubts = _own_part(found, gaps, usual)
    count = len(doubts)
    notices = find(THIRD_PARTY, gaps[count], usual)
    around = [*gaps[:count], gaps[count][: None if notices is None else notices + 1]]
    doubt = _restriction(CONDITION, around, usual)
    doubt = doubt or _restriction(BAN, gaps[count:], usual)
    foreign = find(THIRD_PARTY, preface, usual) is not None and not choice
    if partial := foreign or len(preface) > _LONGEST_PREFACE:
        doubt = "has it after other terms, so it may cover only a part"
    grants: dict[str, Grant] = {}
    for match, unsure in zip(found, doubts, strict=False):
        for grant in _grants(match, doubt or unsure, own=not (partial or unsure)):
            earlier = grants.get(grant.license)
            if earlier is None or (grant.own and not earlier.doubt):
                grants[grant.license] = grant
    named = [grant for grant in _named(preface, usual) if grant.license not in grants]
    restricted = any(find(RIDER, gap) is not None for gap in around)
    return ParsedFile((*grants.values(), *named), restricted, choice)
