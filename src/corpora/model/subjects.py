"""What a verdict on a change is about, in terms that outlast the run and the pin."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import Literal, NamedTuple

from corpora.model.causes import cause_of, erased
from corpora.model.differences import Change, CorpusDiff, Judgement
from corpora.model.groups import moved_pairs
from corpora.model.text import printable

Answer = Literal["right", "wrong"]
_NUMBER = re.compile(r"\d+")


class Subject(NamedTuple):
    path: str
    kind: str
    of: Literal["finding", "change"]
    code: str
    names: tuple[str, ...] = ()

    def may_be(self, names: tuple[str, ...]) -> bool:
        """A reworded message may name more or fewer things, while another finding names others."""
        return set(names) <= set(self.names) or set(self.names) <= set(names)


def subjects(corpus: CorpusDiff) -> Iterator[tuple[Change, Subject | None]]:
    """Each change with its subject. That is None where the code at its place was not examined."""
    partners = {}
    for kind in corpus.kinds:
        removed, added = (corpus.by_kind.get((kind, status), ()) for status in ("removed", "added"))
        for pair in moved_pairs(removed, added):
            partners.update(dict.fromkeys(map(id, pair), pair))
    for change in corpus.changes:
        if id(change) in partners:
            yield change, _move_subject(*partners[id(change)])
        elif change.site or _is_about_no_code(change):
            yield change, _subject(change)
        else:
            yield change, None
    for change in corpus.run_changes:
        yield change, _subject(change)


def _is_about_no_code(change: Change) -> bool:
    return not change.finding.path or change.finding.kind == "created" or change.type == "unread"


def _subject(change: Change) -> Subject:
    finding, site = change.finding, change.site
    path, kind, code = printable(finding.path), printable(finding.kind), site.code if site else ""
    names = site.names if site else ()
    if change.type == "finding" and not (change.old and change.new):
        # Where there is no line of code to tell findings apart, their messages must.
        own = (
            code
            if finding.line and site
            else _digest(code, erased(finding.message) if site else finding.message)
        )
        return Subject(path, kind, "finding", own, names)
    if change.hunk:
        what: object = change.hunk[2:]
    elif change.type == "finding":
        sides = [each for each in change[:2] if each]
        details = [set(_NUMBER.sub("", each.detail).split("\n")) for each in sides]
        fixes = [[edit.text for edit in each.fix] for each in sides if sides[0].fix != sides[1].fix]
        what = (
            cause_of(change),
            sorted(details[1] - details[0]),
            fixes,
            [each.value for each in sides],
        )
    else:
        what = change.type, [each and each.message for each in change[:2]]
    return Subject(path, kind, "change", _digest(code, what), names)


def _move_subject(gone: Change, came: Change) -> Subject | None:
    if not (gone.site and came.site):
        return None
    path, kind = printable(came.finding.path), printable(came.finding.kind)
    return Subject(
        path, kind, "change", _digest("moved", gone.site.code, came.site.code), came.site.names
    )


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()


def outcome_of(change: Change, subject: Subject, answer: Answer) -> Judgement | None:
    """A right finding that is lost is a regression, and a wrong one that goes an improvement."""
    is_good = (answer == "right") != (subject.of == "finding" and change.new is None)
    if not is_good:
        return "regression"
    return None if change.is_fatal else "improvement"
