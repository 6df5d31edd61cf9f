"""What every format tells besides the changes: failures, warnings and unread files."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpora.model.differences import (
    CorpusDiff,
    DiffResult,
)
from corpora.model.measurements import CRASH_KINDS, UNMATCHED
from corpora.model.pins import Failure
from corpora.model.text import counted, some

REVISED = (
    "corpora changed, and not your tool: this release corrects what its built-in measurer "
    "reports, and the stored results are from before that."
)


def lasting_message(failure: Failure) -> str:
    """The message without the paths of logs, which mean nothing on another machine."""
    return "\n".join(line for line in failure.message.split("\n") if not line.startswith("Log: "))


def failures_by_cause(failures: Sequence[Failure]) -> list[list[Failure]]:
    """Corpora on which the tool crashes alike are told of once."""
    alike: dict[object, list[Failure]] = {}
    for failure in failures:
        signatures = tuple(
            (side, crash.signature) for side, crash in failure.endings if crash.kind in CRASH_KINDS
        )
        alike.setdefault(
            signatures if signatures and len(signatures) == len(failure.endings) else failure.pin,
            [],
        ).append(failure)
    return list(alike.values())


class Notice(NamedTuple):
    """A sentence, and lines of outside text under it. A serious one is a difference."""

    text: str
    lines: Sequence[str] = ()
    serious: bool = False
    repos: Sequence[str] = ()


def failure_groups(result: DiffResult) -> list[tuple[str, list[Failure]]]:
    """The failures under their headings. A corpus with isolated files was compared without them."""
    partly = {corpus.pin for corpus in result.corpora}
    groups = [
        (heading, [each for each in result.failures if (each.pin in partly) == compared])
        for heading, compared in (("Not compared", False), ("Partly compared", True))
    ]
    return [(heading, failures) for heading, failures in groups if failures]


def collect(result: DiffResult, *, warnings: bool = True) -> list[Notice]:
    """The serious ones first. What several corpora have in common is said once.

    Turn off the corpora's `warnings` for a reader who also sees standard error.
    """
    found: dict[tuple[str, tuple[str, ...], bool], list[str]] = {}
    for corpus in result.corpora:
        own = [*_of_corpus(corpus), *map(Notice, corpus.warnings if warnings else ())]
        for text, lines, serious, _ in own:
            found.setdefault((text, tuple(lines), serious), []).append(corpus.pin.repo)
    every = [Notice(warning) for warning in result.warnings]
    if result.kind_filters:
        every.insert(0, Notice(_filter_words(result)))
    if any(corpus.revised and corpus.differs for corpus in result.corpora):
        every.append(Notice(REVISED))
    if result.nothing_read:
        text = 'No corpus has a file for the tool. Correct "files" or "languages".'
        every.append(Notice(text, serious=True))
    if speed := result.speed:
        noise = f", where the noise is {speed.noise:g}%" if result.sides.repeat > 1 else ""
        text = (
            f"Processor time: {speed.old:g} s, then {speed.new:g} s ({speed.percent:+g}%{noise})."
        )
        every.append(Notice(text, serious=speed.too_slow))
    every += [Notice(*key, repos) for key, repos in found.items()]
    return sorted(every, key=lambda notice: not notice.serious)


def title(notice: Notice) -> str:
    return f"{some(notice.repos, 3)}: {notice.text}" if notice.repos else notice.text


def _filter_words(result: DiffResult) -> str:
    globs = ", and also ".join(" or ".join(each) for each in result.kind_filters)
    shown = sum(len(corpus.changes) for corpus in result.corpora)
    return (
        f"Filtered to the kinds that match {globs}: {shown:,} of {sum(result.totals):,} changes. "
        "The totals and the exit code are of all kinds."
    )


def _of_corpus(corpus: CorpusDiff) -> Iterator[Notice]:
    if corpus.isolated:
        files = counted(len(corpus.isolated), "file")
        yield Notice(f"partly compared, without {files}", corpus.isolated, True)
    if corpus.unread:
        files = counted(len(corpus.unread), "file")
        yield Notice(
            f"the new side did not read {files} that the old side read", corpus.unread, True
        )
    yield from _of_runs(corpus)


def _of_runs(corpus: CorpusDiff) -> Iterator[Notice]:
    codes, errors, flaky = list[str](), list[str](), list[str]()
    for old, new, change_type, *_ in corpus.run_changes:
        if change_type == "exit-code" and old and new and new.path:
            codes.append(f"{new.path}: was {old.message}, and is now {new.message}")
        elif change_type == "exit-code" and old and new:
            yield Notice(f"the exit code was {old.message}, and is now {new.message}", (), True)
        elif change_type in ("stderr", "flaky") and new and not new.message.startswith(UNMATCHED):
            (errors if change_type == "stderr" else flaky).append(new.message)
    if codes:
        yield Notice(f"the exit code changed for {counted(len(codes), 'file')}", codes, True)
    if errors:
        yield Notice("only the new side printed an error on stderr", errors, True)
    if flaky:
        yield Notice("only the new side is flaky, in these kinds", flaky, True)
    for side in ("new", "old"):
        lines = [line for line in corpus.stderr.get(side, ()) if line not in errors]
        if named := [line.removeprefix(UNMATCHED) for line in lines if line.startswith(UNMATCHED)]:
            yield Notice(f"only the {side} side printed this, which is no finding", named, True)
        if printed := [line for line in lines if not line.startswith(UNMATCHED)]:
            yield Notice(f"only the {side} side printed this on stderr", printed)
