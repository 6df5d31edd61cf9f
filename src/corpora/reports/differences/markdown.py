"""A difference as a pull-request comment, which GitHub always has room for.

The totals are exact. Each summary has a fixed share of the room, and in the rest the kinds take
turns, rarest first, so that one hit of a rare rule is shown beside any number of a common one.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from corpora.model.differences import SAMPLE, Change, CorpusDiff, DiffResult, Totals
from corpora.model.measurements import Finding
from corpora.model.pins import Failure
from corpora.model.text import counted
from corpora.reports.differences import patches, wording
from corpora.reports.differences.rows import Row, Section, in_reading_order, sections
from corpora.reports.differences.wording import failure_groups, notices, run_lines
from corpora.reports.differences.wording import title as notice_title
from corpora.reports.markdown import code, code_block, escape, link, row, size, table

LIMIT = 65_000
"""In bytes. GitHub takes 65,536 characters, and a workflow may add a line of its own."""
_SUMMARY = 6_000
_FAILURES = 12_000
_NOTICE_LINES = 10
_MESSAGE = 240
_NAME = 80
_URL = 600
_OPEN_ROWS = 30
_MOST_KINDS = 600
"""More than ever fit."""
_FOLD = ("<details><summary>The findings, by kind</summary>", "</details>")
_PATCH_LINES = 1_000
_OPEN_LINES = 100
_PATCH_FOLD = ("<details><summary>The old output against the new</summary>", "</details>")
_HEADERS = ("", "Place", "Finding", "Source")

_Row = Sequence[str | int]


def as_markdown(result: DiffResult) -> str:
    top = [_title(result), *_failures(result), *_notices(result), *_summaries(result)]
    end = [*_flaky(result), *_advice(result)]
    changes = change_blocks(result.corpora, LIMIT - size(*top, *end))
    return "\n\n".join([*top, *changes, *end]) + "\n"


def change_blocks(corpora: Sequence[CorpusDiff], room: int) -> list[str]:
    """The changes by kind, and then the patch: blocks that take at most `room` bytes in all."""
    files = patches.files(corpora)
    findings = _findings(sections(corpora), room // 2 if files else room)
    return findings + _patch(files, room - size(*findings))


def _name(text: str) -> str:
    return code(wording.clipped(text, _NAME))


def _title(result: DiffResult) -> str:
    sides = result.sides
    title = f"### {_name(sides.measurer)}: {escape(wording.clipped(wording.headline(result), 500))}"
    if sides.command == "diff":
        return title
    old, new = result.programs.get("old", sides.old), result.programs.get("new", sides.new)
    replaced = f" Both in place of {_name(result.replaced)}." if result.replaced else ""
    return f"{title}\n\nOld: {_name(old)}. New: {_name(new)}.{replaced}"


def _fitting(rows: Iterable[_Row], room: int) -> list[_Row]:
    kept = []
    for cells in rows:
        if (room := room - size(row(cells))) < 0:
            break
        kept.append(cells)
    return kept


def _bounded(headers: Sequence[str], rows: Sequence[_Row], right: Sequence[int] = ()) -> str:
    kept = _fitting(rows, _SUMMARY)
    return table(headers, kept, right) + _more(len(rows) - len(kept))


def _more(rest: int) -> str:
    return f"\n\nAnd {rest:,} more." if rest else ""


def _failures(result: DiffResult) -> Iterator[str]:
    groups = failure_groups(result)
    for heading, failures in groups:
        yield f"**{heading}: {counted(len(failures), 'corpus', 'corpora')}.**"
        # Every corpus is named before any gets more than the first line of its message.
        for lines in (30, 4, 1):
            kept = _fitting((_failure(each, lines) for each in failures), _FAILURES // len(groups))
            if len(kept) == len(failures):
                break
        yield table(("Corpus", "Cause", "Message"), kept) + _more(len(failures) - len(kept))


def _failure(failure: Failure, most: int) -> _Row:
    lines = wording.lasting_message(failure).split("\n")[:most]
    message = "<br>".join(code(wording.clipped(line.strip(), _MESSAGE)) for line in lines)
    return code(failure.pin.repo), _name(failure.code), message


def _notices(result: DiffResult) -> Iterator[str]:
    room, every = _SUMMARY, notices(result)
    for shown, notice in enumerate(every):
        text = escape(wording.clipped(notice_title(notice), 500))
        lines = [
            f"- {code(wording.clipped(line, _MESSAGE))}" for line in notice.lines[:_NOTICE_LINES]
        ]
        block = "\n".join([f"**{text}**" if notice.serious else text, *lines])
        block += _more(len(notice.lines) - len(lines))
        if (room := room - size(block)) < 0:
            yield f"{counted(len(every) - shown, 'more notice')} did not fit here."
            return
        yield block


def _summaries(result: DiffResult) -> Iterator[str]:
    if result.kinds:
        kept = _fitting(((_name(kind), *own) for kind, own in result.kinds.items()), _SUMMARY)
        if rest := [*result.kinds.values()][len(kept) :]:
            kept.append((counted(len(rest), "more kind"), *Totals.of(rest)))
        yield table(wording.KIND_HEADERS, kept)
    if result.shifts:
        shifts = [
            (_name(s.kind), _name(s.language), *wording.shift_figures(s)) for s in result.shifts
        ]
        yield _bounded(wording.SHIFT_HEADERS, shifts, right=(4, 5))
    if lines := " ".join(run_lines(result)):
        yield lines
    headers, rows = wording.corpus_table(result)
    telling = [
        (code(each.pin.repo), *cells[1:])
        for each, cells in zip(result.corpora, rows, strict=True)
        if each.differs or any(cells[6:])
    ]
    if telling:
        yield _bounded(headers, telling, right=range(6, 12))


def _lines(lines: Iterable[str]) -> str:
    return "<br>".join(code(wording.clipped(line, _MESSAGE)) for line in lines)


def _place(corpus: CorpusDiff, finding: Finding) -> str:
    url = corpus.excerpt(finding).url
    label = code(f"{corpus.pin.repo} {wording.place(finding)}".rstrip())
    return link(label, url) if url and len(url) <= _URL else label


def _row(shown: Row) -> _Row:
    corpus, change, rewording = shown
    place = _place(corpus, change.finding)
    said = "<br>&rarr; ".join(map(code, wording.said(change, _MESSAGE)))
    heading, lines = wording.detail_lines(change, _MESSAGE - 2)
    if lines:
        said += f"<br>{heading}<br>{_lines(lines)}"
    if rewording:
        kinds = f" in {code(rewording.kind_words)}" if len(rewording.kinds) > 1 else ""
        said = f"**{rewording.heading}**{kinds}: {code(rewording.words)}<br>{said}"
        place = f"such as {place}"
    return change.status, place, said, _lines(wording.source_lines(corpus, change.finding))


def _section(section: Section, rows: Sequence[Row]) -> str:
    name = section.title if section.kind is None else _name(section.kind)
    heading = f"#### {name}: {wording.describe_totals(section.totals)}"
    rest = sum(section.totals) - sum(each.size for each in rows)
    return f"{heading}\n\n{table(_HEADERS, map(_row, rows))}{_more(rest)}"


def _take_turns(every: Sequence[Section], room: int) -> dict[Section, list[Row]]:
    """The rows that fit. A section leaves when it runs out, or its next row is too big."""
    shown: dict[Section, list[Row]] = {}
    waiting = {section: section.rows() for section in every[:_MOST_KINDS]}
    while waiting:
        for section, queue in list(waiting.items()):
            example = next(queue, None)
            frame = 0 if section in shown else size(_section(section, ()))
            if example is None or (cost := frame + size(row(_row(example)))) > room:
                del waiting[section]
            else:
                room -= cost
                shown.setdefault(section, []).append(example)
    return shown


def _findings(every: Sequence[Section], room: int) -> list[str]:
    def omitted(number: int) -> str:
        return f"{number:,} more did not fit here. `--format html` and `--json` have every change."

    total = sum(sum(section.totals) for section in every)
    shown = _take_turns(every, room - size(*_FOLD, omitted(total)))
    blocks = [_section(section, in_reading_order(rows)) for section, rows in shown.items()]
    if sum(map(len, shown.values())) > _OPEN_ROWS:
        blocks = [_FOLD[0], *blocks, _FOLD[1]]
    if rest := total - sum(each.size for rows in shown.values() for each in rows):
        blocks.append(omitted(rest))
    return blocks


def _fenced(file: patches.PatchedFile, lines: Sequence[str]) -> str:
    cut = (line if len(line) <= _MESSAGE else f"{line[:_MESSAGE]}..." for line in lines)
    headers = (wording.clipped(header, _MESSAGE) for header in file.headers)
    rest = file.length - len(lines)
    more = f"\n\nAnd {counted(rest, 'more line')} of this file." if rest else ""
    return code_block((*headers, *cut), "diff") + more


def _patch(files: Sequence[patches.PatchedFile], room: int) -> list[str]:
    advice = ": `--format patch` prints all of it."
    room -= size(*_PATCH_FOLD, patches.rest_words(files, ()) + advice)
    shown = []
    for file, lines in patches.first_lines(files, _PATCH_LINES):
        while lines and size(_fenced(file, lines)) > room:
            lines = lines[: len(lines) // 2]
        if lines:
            room -= size(_fenced(file, lines))
            shown.append((file, lines))
    blocks = [_fenced(*each) for each in patches.by_path(shown)]
    if sum(len(lines) for _, lines in shown) > _OPEN_LINES:
        blocks = [_PATCH_FOLD[0], *blocks, _PATCH_FOLD[1]]
    if rest := patches.rest_words(files, shown):
        blocks.append(rest + advice)
    return blocks


def _advice(result: DiffResult) -> Iterator[str]:
    if command := wording.bless_command(result):
        yield f"To accept the findings as they are now: {code(command)}"


def _flaky(result: DiffResult) -> Iterator[str]:
    def rows() -> Iterator[_Row]:
        for corpus in result.corpora:
            for side, finding, runs in islice(corpus.flaky, SAMPLE):
                seen = f"{runs} of {result.sides.repeat} {side} runs"
                yield seen, _name(finding.kind), *_row(Row(corpus, Change(None, finding)))[1:]

    if total := sum(len(corpus.flaky) for corpus in result.corpora):
        kept = _fitting(rows(), _SUMMARY)
        yield f"#### Flaky, and not counted as differences: {total:,}"
        yield table(("Seen in", "Kind", *_HEADERS[1:]), kept) + _more(total - len(kept))
