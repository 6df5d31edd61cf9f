"""Verdicts as JSON lines: one on a line and sorted, for people to read and git to merge."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from corpora.documents.text.json_text import JsonSource
from corpora.errors import InvalidDocument, Problem
from corpora.model.text import has_word, printable

_MOST_PROBLEMS = 10


class Verdict(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    forbid_unknown_fields=True,
    omit_defaults=True,
    gc=False,
):
    """Whether a finding, a change or a bug is right. The first five fields say which one."""

    path: str
    kind: str
    of: Literal["finding", "change", "bug"]
    code: str
    """A digest of the code that it is about, and for a change also of what changed."""
    names: tuple[str, ...] = ()
    """They tell apart the findings of one kind at one place."""
    verdict: Literal["right", "wrong"]
    reason: Annotated[str, msgspec.Meta(min_length=1)]
    line: int = 0
    source: str = ""
    """With `line`, where it was when it was judged. They are only for the reader."""
    sampled: bool = False

    @property
    def subject(self) -> tuple[str, str, str, str, tuple[str, ...]]:
        return self.path, self.kind, self.of, self.code, self.names


def encode(verdicts: Iterable[Verdict]) -> Iterator[str]:
    for verdict in sorted(verdicts, key=lambda each: (each.subject, each.reason)):
        yield json.dumps(msgspec.to_builtins(verdict), ensure_ascii=False)


def decode(text: str, file: str) -> list[Verdict]:
    """Any order is read, as a merge leaves it. Raises InvalidDocument with each damaged line."""
    parse, verdicts, problems = msgspec.json.Decoder(Verdict).decode, [], []
    first: dict[object, tuple[int, str]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            verdict = parse(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            message = f"this line is no verdict ({error}). Correct it, or restore it from git."
            if line.startswith(("<<<<<<<", "=======", ">>>>>>>", "|||||||")):
                message = "a merge conflict is left here. Delete this line, and keep both sides."
            problems.append(Problem(message, file, number))
        else:
            verdicts.append(verdict)
            other, said = first.setdefault(verdict.subject, (number, verdict.verdict))
            if said != verdict.verdict:
                message = f'it contradicts line {other}, which says "{said}". Delete one of them.'
                problems.append(Problem(message, file, number))
        if len(problems) == _MOST_PROBLEMS:
            break
    if problems:
        raise InvalidDocument(problems)
    return list(dict.fromkeys(verdicts))


class _Export(msgspec.Struct, forbid_unknown_fields=True):
    measurer: str
    verdicts: dict[str, list[Verdict]]


def exported_verdicts(source: JsonSource) -> tuple[str, dict[str, list[Verdict]]]:
    """The measurer and, by corpus, the verdicts in a file that the review page saved."""
    try:
        export = msgspec.convert(source.data, _Export)
        msgspec.json.encode(export)  # Refuses half a surrogate pair, which no file could hold.
    except (msgspec.ValidationError, UnicodeError) as error:
        message = f"these are no verdicts ({error}). Save them from the review page again."
        raise InvalidDocument([Problem(message, source.text.file)]) from None
    wordless = (
        Problem(
            f'the reason "{printable(each.reason)}" has no word. Say why, for the next reader.',
            source.text.file,
            source.line("verdicts", repo, index, "reason"),
        )
        for repo, own in export.verdicts.items()
        for index, each in enumerate(own)
        if not has_word(each.reason)
    )
    if problems := list(islice(wordless, _MOST_PROBLEMS)):
        raise InvalidDocument(problems)
    return export.measurer, {
        repo: [replace(each, reason=printable(each.reason.strip())) for each in own]
        for repo, own in export.verdicts.items()
    }
