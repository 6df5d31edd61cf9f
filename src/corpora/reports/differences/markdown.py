"""A difference as a pull-request comment, which GitHub always has room for.

The totals are exact. Each summary has a fixed share of the room, and in the rest the groups take
turns, in their order, so that one hit of a rare rule is shown beside any number of a common one.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from corpora.model.differences import Change, CorpusDiff, DiffResult, Totals
from corpora.model.groups import Group, Member, groups_of
from corpora.model.pins import Failure
from corpora.model.text import counted, some
from corpora.reports.differences import notices, patches, quoting, tables, wording
from corpora.reports.markdown import code, code_block, escape, link, row, size, table

LIMIT = 65_000
"""In bytes. GitHub takes 65,536 characters, and a workflow may add a line of its own."""
_SUMMARY = 6_000
_GROUPS = 14_000
_FAILURES = 12_000
_NOTICE_LINES = 10
_MESSAGE = 240
_NAME = 80
_URL = 600
_OPEN_ROWS = 30
_FLAKY = 50
_MOST_GROUPS = 600
"""More than ever fit."""
_FOLD = ("<details><summary>Examples of each group</summary>", "</details>")
_PATCH_LINES = 1_000
_OPEN_LINES = 100
_PATCH_FOLD = ("<details><summary>The old output against the new</summary>", "</details>")
_HEADERS = ("", "Place", "Finding", "Source")

_Row = Sequence[str | int]


def as_markdown(result: DiffResult) -> str:
    top = [_title(result), *_failures(result), *_notices(result), *_group_table(result.groups)]
    end = [*_summaries(result), *_flaky(result), *_advice(result)]
    changes = change_blocks(result.corpora, LIMIT - size(*top, *end), result.groups)
    return "\n\n".join([*top, *changes, *end]) + "\n"


def change_blocks(
    corpora: Sequence[CorpusDiff], room: int, groups: Sequence[Group] | None = None
) -> list[str]:
    """Examples of each group, and then the patch: blocks that take at most `room` bytes in all."""
    files, groups = patches.files(corpora), groups_of(corpora) if groups is None else groups
    findings = _findings([each for each in groups if each.batches], room // 2 if files else room)
    return findings + _patch(files, room - size(*findings))


def _group_table(groups: Sequence[Group]) -> Iterator[str]:
    """Every group on a line. A few need none, since their examples follow at once."""
    if len(groups) > 3 or any(each.is_crash for each in groups):
        rows = []
        for group in groups[:_MOST_GROUPS]:
            title = code(quoting.clipped(group.title, _MESSAGE))
            if group.is_crash:
                title += (
                    f"<br>{code(quoting.clipped(some(quoting.crash_places(group), 3), _MESSAGE))}"
                )
            rows.append(
                (
                    code(group.id),
                    _name(group.kind),
                    wording.group_size(group),
                    title,
                    wording.group_outcome(group),
                )
            )
        kept = _fitting(rows, _GROUPS)
        yield table(
            ("Group", "Kind", "Changes", "What they have in common", "Verdict"), kept
        ) + _more(len(groups) - len(kept))


def _name(text: str) -> str:
    return code(quoting.clipped(text, _NAME))


def _title(result: DiffResult) -> str:
    sides = result.sides
    title = f"### {_name(sides.measurer)}: {escape(quoting.clipped(wording.headline(result), 500))}"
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
    groups = notices.failure_groups(result)
    for heading, failures in groups:
        yield f"**{heading}: {counted(len(failures), 'corpus', 'corpora')}.**"
        # Every cause is named before any gets more than the first line of its message.
        causes = notices.failures_by_cause(failures)
        for lines in (30, 4, 1):
            kept = _fitting((_failure(each, lines) for each in causes), _FAILURES // len(groups))
            if len(kept) == len(causes):
                break
        yield table(("Corpus", "Cause", "Message"), kept) + _more(len(causes) - len(kept))


def _failure(alike: Sequence[Failure], most: int) -> _Row:
    lines = notices.lasting_message(alike[0]).split("\n")[:most]
    message = "<br>".join(code(quoting.clipped(line.strip(), _MESSAGE)) for line in lines)
    return code(some([each.pin.repo for each in alike])), _name(alike[0].code), message


def _notices(result: DiffResult) -> Iterator[str]:
    room, every = _SUMMARY, notices.collect(result)
    for shown, notice in enumerate(every):
        text = escape(quoting.clipped(notices.title(notice), 500))
        lines = [
            f"- {code(quoting.clipped(line, _MESSAGE))}" for line in notice.lines[:_NOTICE_LINES]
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
        yield table(tables.KIND_HEADERS, kept)
    if result.shifts:
        shifts = [
            (_name(s.kind), _name(s.language), *tables.shift_figures(s)) for s in result.shifts
        ]
        yield _bounded(tables.SHIFT_HEADERS, shifts, right=(4, 5))
    if lines := " ".join(wording.run_lines(result)):
        yield lines
    headers, rows = tables.corpus_table(result)
    if rows:
        yield _bounded(
            headers, [(code(str(repo)), *cells) for repo, *cells in rows], right=range(6, 12)
        )
    if unchanged := tables.unchanged_line(result):
        yield escape(unchanged)


def _lines(lines: Iterable[str]) -> str:
    return "<br>".join(code(quoting.clipped(line, _MESSAGE)) for line in lines)


def _row(member: Member, status: str) -> _Row:
    corpus, change = member
    url = corpus.excerpt(change.finding).url
    place = code(f"{corpus.pin.repo} {quoting.example_place(change)}".rstrip())
    said = [] if change.hunk else ["<br>&rarr; ".join(map(code, quoting.said(change, _MESSAGE)))]
    for heading, lines in (
        quoting.detail_lines(change, _MESSAGE - 2),
        quoting.code_lines(change, _MESSAGE),
    ):
        said += filter(None, (escape(heading), _lines(lines)))
    source = [] if change.hunk else quoting.source_lines(corpus, change.finding)
    return (
        status,
        link(place, url) if url and len(url) <= _URL else place,
        "<br>".join(said),
        _lines(source),
    )


def _covered(group: Group, rows: Sequence[_Row]) -> int:
    return len(rows) * (2 if group.status == "moved" else 1)


def _section(group: Group, rows: Sequence[_Row]) -> str:
    outcome, title = wording.group_outcome(group), code(quoting.clipped(group.title, _MESSAGE))
    heading = f"#### {code(group.id)} {_name(group.kind)}, {wording.group_size(group)}: {title}"
    rest = _more(max(group.count - _covered(group, rows), 0))
    return f"{heading}{outcome and f' ({outcome})'}\n\n{table(_HEADERS, rows)}{rest}"


def _take_turns(groups: Sequence[Group], room: int) -> dict[Group, list[_Row]]:
    """The rows that fit. A group leaves when it runs out, or its next row is too big."""
    shown: dict[Group, list[_Row]] = {}
    waiting = {group: iter(group.examples()) for group in groups[:_MOST_GROUPS]}
    while waiting:
        for group, queue in list(waiting.items()):
            member = next(queue, None)
            cells = _row(member, group.status) if member else ()
            cost = size(row(cells)) + (0 if group in shown else size(_section(group, ())))
            # The patch shows the other hunks.
            if member is None or cost > room or (member.change.hunk and group in shown):
                del waiting[group]
            else:
                room -= cost
                shown.setdefault(group, []).append(cells)
    return shown


def _findings(groups: Sequence[Group], room: int) -> list[str]:
    def omitted(number: int) -> str:
        return f"{number:,} more did not fit here. `--format html` and `--json` have every change."

    total = sum(group.count for group in groups)
    shown = _take_turns(groups, room - size(*_FOLD, omitted(total)))
    blocks = [_section(group, rows) for group, rows in shown.items()]
    if sum(map(len, shown.values())) > _OPEN_ROWS:
        blocks = [_FOLD[0], *blocks, _FOLD[1]]
    if rest := total - sum(_covered(group, rows) for group, rows in shown.items()):
        blocks.append(omitted(rest))
    return blocks


def _fenced(file: patches.PatchedFile, lines: Sequence[str]) -> str:
    cut = (line if len(line) <= _MESSAGE else f"{line[:_MESSAGE]}..." for line in lines)
    headers = (quoting.clipped(header, _MESSAGE) for header in file.headers)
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
            for side, finding, runs in islice(corpus.flaky, _FLAKY):
                seen = f"{runs} of {result.sides.repeat} {side} runs"
                yield (
                    seen,
                    _name(finding.kind),
                    *_row(Member(corpus, Change(None, finding)), "")[1:],
                )

    if total := sum(len(corpus.flaky) for corpus in result.corpora):
        kept = _fitting(rows(), _SUMMARY)
        yield f"#### Flaky, and not counted as differences: {total:,}"
        yield table(("Seen in", "Kind", *_HEADERS[1:]), kept) + _more(total - len(kept))
