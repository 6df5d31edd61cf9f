"""Detect phrases in and around a licence that signal a restriction, a choice or a third party.

These are lists of English phrases. So they never refuse a licence: they only raise a doubt.
"""

import re
from functools import cache

from corpora.licenses.alignment import Match, WordEdit
from corpora.licenses.words import spaced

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
