"""Find a licence's terms in a text, and list every word in which the two differ.

A score of similarity cannot do this job: one added word can turn a grant into a ban.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from corpora.licenses.templates import NAME, OPTIONAL, Template, templates

_VERSION = re.compile(r"\bv(?:ersion|\.)?\s*(\d(?:\.[1-9])?)")
_WORD = re.compile(r"version\d(?:\.\d)?|[^\W\d_]{2,}")
_BULLETS = ("ii", "iii", "iv", "vi", "vii", "viii", "ix")
_MARKUP = ("br", "nbsp", "quot", "amp", "lt", "gt")
_SPELLINGS = {
    **dict.fromkeys((*_BULLETS, *_MARKUP), ""),
    "licence": "license",
    "licences": "licenses",
    "licenced": "licensed",
    "sublicence": "sublicense",
    "http": "https",
}


def words_of(text: str) -> list[str]:
    """Split a text into lower-case words. Drop numbers, except versions like `version2.1`."""
    found = _WORD.findall(_VERSION.sub(r"version\1 ", text.lower()))
    return list(filter(None, map(_SPELLINGS.get, found, found)))


def spaced(words: list[str]) -> str:
    """Join words with a space on both sides of each, so that a search finds whole words."""
    return f" {' '.join(words)} "


_MIN_SHARE = 0.75
_MAX_SKIPPED = 120
"""The words of a template that can be missing in one place."""
_MAX_ADDED = 1500
"""The characters that a text can add in one place."""
_WORD_LENGTH = 6
_STRIDE = 16
_MAX_STARTS = 4
_OPENINGS = range(0, 12, 2)
"""The words of a template at which a copy may first agree with it."""


class WordEdit(NamedTuple):
    """One difference from the template. `named` is true where the template expects a name."""

    added: list[str]
    missing: list[str]
    named: bool


class Match(NamedTuple):
    """A copy of a licence in a text. `start` and `end` are the spaces around its terms."""

    template: Template
    start: int
    end: int
    shared: int
    edits: list[WordEdit]
    runners_up: tuple["Match", ...] = ()
    """The other licences that fit the same place, less closely."""

    @property
    def score(self) -> int:
        """Count the words in common, less those that differ."""
        return self.shared - sum(len(e.missing) + len(e.added) * (not e.named) for e in self.edits)


def _edit(added: str, skipped: list[str]) -> WordEdit:
    missing = [token for token in skipped if token[0] not in (OPTIONAL, NAME)]
    return WordEdit(added.split(), missing, NAME in skipped)


def _rejoin(template: Template, index: int, text: str, at: int) -> tuple[int, int] | None:
    """Find the nearest place, in the template and the text, where three words agree again."""
    words, best, least, cost = template.words, None, _MAX_ADDED, 0
    for ahead in range(index, min(index + _MAX_SKIPPED, len(words) - 1)):
        found = text.find(spaced(words[ahead : ahead + 3]), at, at + least - cost + 80)
        if found >= 0 and cost + found - at < least:
            best, least = (ahead, found), cost + found - at
        cost += 1 if template.tokens[ahead][0] in (OPTIONAL, NAME) else _WORD_LENGTH
        if cost >= least:
            break
    return best


def _align(template: Template, index: int, text: str, start: int) -> Match | None:
    """Align the template from its word `index` with the text from offset `start`."""
    words, tokens, at, shared = template.words, template.tokens, start, 0
    edits = [_edit("", tokens[:index])]
    spare = template.required * (1 - _MIN_SHARE) - len(edits[0].missing)
    while index < len(words) and spare >= 0:
        stride = words[index : index + _STRIDE]
        if not text.startswith(spaced(stride), at):
            stride = stride[:1]
        if text.startswith(phrase := spaced(stride), at):
            at, index, shared = at + len(phrase) - 1, index + len(stride), shared + len(stride)
            continue
        ahead, found = _rejoin(template, index, text, at) or (len(words), at)
        edits.append(_edit(text[at:found], tokens[index:ahead]))
        spare -= len(edits[-1].missing)
        index, at = ahead, found
    return Match(template, start, at, shared, edits) if spare >= 0 else None


def _first(template: Template, text: str, at: int) -> Match | None:
    """Find the first copy of the terms from `at` on. Other licences may open alike."""
    for _ in range(_MAX_STARTS):
        places = {n: text.find(spaced(template.words[n : n + 4]), at) for n in _OPENINGS}
        starts = {index: start for index, start in places.items() if start >= 0}
        if not starts:
            return None
        # A heading may repeat words from within the opening, just before it.
        beyond = min(starts.values()) + _OPENINGS.stop * _WORD_LENGTH
        index, start = min(each for each in starts.items() if each[1] < beyond)
        # What stands between the very first word and here is within the terms too.
        reach = max(at, start - 2 * _OPENINGS.stop * _WORD_LENGTH)
        if index and (first := text.rfind(spaced(template.words[:1]), reach, start + 1)) >= 0:
            index, start = 0, first
        if match := _align(template, index, text, start):
            return match
        at = beyond
    return None


def _likely(template: Template, text: str) -> bool:
    absent = 0
    for probe in template.probes:
        absent += probe not in text
        if 2 * absent > len(template.probes):
            return False
    return True


def matches(text: str) -> Iterator[Match]:
    """Yield the licences in a `spaced` text in order, taking the closest where several fit."""
    found = [_first(each, text, 0) for each in templates() if _likely(each, text)]
    while pending := [match for match in found if match]:
        first = min(pending, key=lambda match: match.start)
        best, *rest = sorted((m for m in pending if m.start < first.end), key=lambda m: -m.score)
        yield best._replace(runners_up=tuple(rest))
        found = [m if m.start >= best.end else _first(m.template, text, best.end) for m in pending]
