"""A difference on the terminal. What could not be compared comes first, and the verdict last."""

from collections.abc import Iterator, Sequence
from itertools import islice

from corpora.model.differences import Change, CorpusDiff, DiffResult
from corpora.model.text import counted
from corpora.reports.differences import patches, wording
from corpora.reports.differences.rows import Row, Section, in_reading_order, sections
from corpora.reports.differences.wording import (
    failure_groups,
    notices,
    programs_line,
    run_lines,
    title,
)
from corpora.reports.screen import Screen, bad, diff_line, dim, good, strong, wary

_LISTED = 40
"""Changes are listed up to this many, and then the rarest kinds go first."""
_COMMON = 5
"""How many of the commonest kinds are listed all the same, if they have a rewording."""
_ROWS = 40
_NOTICE_LINES = 10
_PATCH_LINES = 200
_WIDTH = 200
_SIGNS = {"added": good("+"), "removed": bad("-"), "changed": wary("~")}


def show(result: DiffResult, screen: Screen) -> None:
    for heading, failures in failure_groups(result):
        screen.line(bad(f"{heading}: {len(failures)} of {result.expected}"))
        screen.failures(failures)
        screen.line()
    _show_notices(result, screen)
    show_changes(result.corpora, screen)
    _show_flaky(result, screen)
    _show_tables(result, screen)
    _show_verdict(result, screen)
    if command := wording.bless_command(result):
        screen.next_steps(command, lead="To accept the findings as they are now:")


def show_beside_patch(result: DiffResult, screen: Screen) -> None:
    """What a patch cannot say, for standard error."""
    _show_notices(result, screen)
    for line in patches.missing(result):
        screen.line(wary(line))
    _show_verdict(result, screen)


def _show_verdict(result: DiffResult, screen: Screen) -> None:
    for line in filter(None, (*run_lines(result), programs_line(result))):
        screen.line(dim(line))
    sides = result.sides
    name = sides.measurer if sides.command == "diff" else f"{sides.old} -> {sides.new}"
    screen.line(f"{name}: ", (bad if result.exit_code else good)(wording.headline(result)))


def _show_notices(result: DiffResult, screen: Screen) -> None:
    every = notices(result, warnings=False)
    for notice in every[:_ROWS]:
        screen.line(
            (bad if notice.serious else wary)(title(notice) + (":" if notice.lines else ""))
        )
        for line in notice.lines[:_NOTICE_LINES]:
            screen.line(wording.clipped(line, _WIDTH), indent=2)
        if (rest := len(notice.lines) - _NOTICE_LINES) > 0:
            screen.line(dim(f"And {rest:,} more: --json lists them all."), indent=2)
    if every:
        _end_table(len(every), screen)


def _listed(every: Sequence[Section]) -> Iterator[tuple[Section, list[Row]]]:
    """Each section takes an even share of the room that rarer ones have left."""
    common = [each for each in every[_LISTED - _COMMON :] if each.rewordings][-_COMMON:]
    rare = (each for each in every if all(each is not other for other in common))
    room, chosen = _LISTED, [*islice(rare, _LISTED - len(common)), *common]
    for index, section in enumerate(chosen):
        shown = list(islice(section.rows(), room // (len(chosen) - index)))
        room -= len(shown)
        yield section, in_reading_order(shown)


def show_changes(corpora: Sequence[CorpusDiff], screen: Screen) -> None:
    """List a bounded number of changes by kind, and then the start of the patch."""
    every = sections(corpora)
    rest = sum(sum(section.totals) for section in every)
    for section, rows in _listed(every):
        screen.line(strong(wording.clipped(section.title, _WIDTH)))
        for row in rows:
            _show_row(row, screen)
            rest -= row.size
    if rest:
        screen.line(dim(f"And {rest:,} more: --format html and --json have every change."))
    if every:
        screen.line()
    _show_patch(patches.files(corpora), screen)


def _show_row(row: Row, screen: Screen) -> None:
    corpus, change, rewording = row
    if rewording:
        screen.line(_SIGNS["changed"], f" {rewording.heading}: ", rewording.words, indent=2)
        if len(rewording.kinds) > 1:
            screen.line(dim(f"in {rewording.kind_words}"), indent=6)
    place = f" {corpus.pin.repo} {wording.place(change.finding)}"
    sign = dim("such as") if rewording else _SIGNS[change.status]
    screen.line(sign, place, indent=6 if rewording else 2, wrap=False)
    source = wording.source_lines(corpus, change.finding)
    for line in source:
        screen.line(dim(line if len(source) > 1 else f"| {line}"), indent=6, wrap=len(source) == 1)
    said = wording.said(change, _WIDTH)
    for label, text in zip(("was: ", "now: ") if len(said) > 1 else ("",), said, strict=True):
        if label or text:
            screen.line(dim(label), text, indent=6)
    heading, lines = wording.detail_lines(change, _WIDTH)
    if lines:
        screen.line(dim(heading), indent=6)
    for line in lines:
        screen.line(diff_line(line), indent=8)


def _show_patch(files: Sequence[patches.PatchedFile], screen: Screen) -> None:
    shown = patches.first_lines(files, _PATCH_LINES)
    for file, lines in patches.by_path(shown):
        for header in file.headers:
            screen.line(strong(wording.clipped(header, _WIDTH)), wrap=False)
        for line in lines:
            screen.line(diff_line(wording.clipped(line.expandtabs(), _WIDTH)), wrap=False)
        if rest := file.length - len(lines):
            screen.line(dim(f"And {counted(rest, 'more line')} of this file."))
    if rest_words := patches.rest_words(files, shown):
        screen.line(dim(f"{rest_words}: --format patch prints all of it."))
    if files:
        screen.line()


def _show_flaky(result: DiffResult, screen: Screen) -> None:
    flaky = [(corpus.pin.repo, each) for corpus in result.corpora for each in corpus.flaky]
    if not flaky:
        return
    screen.line(wary("Flaky, and not counted as differences"))
    for repo, (side, finding, runs) in flaky[:_ROWS]:
        seen = f" in {runs} of {result.sides.repeat} {side} runs"
        kind = wording.clipped(finding.kind, _WIDTH)
        screen.line(f"? {repo} {wording.place(finding)} {kind}", dim(seen), indent=2)
        for text in filter(None, wording.said(Change(None, finding), _WIDTH)):
            screen.line(text, indent=6)
    if len(flaky) > _ROWS:
        screen.line(dim(f"And {len(flaky) - _ROWS:,} more: --json lists them all."))
    screen.line()


def _show_tables(result: DiffResult, screen: Screen) -> None:
    if result.kinds:
        kinds = islice(result.kinds.items(), _ROWS)
        screen.table(
            wording.KIND_HEADERS, ((wording.clipped(k, 60), *totals) for k, totals in kinds)
        )
        _end_table(len(result.kinds), screen)
    if result.shifts:
        rows = (
            (
                wording.clipped(s.kind, 60),
                wording.clipped(s.language, 60),
                *wording.shift_figures(s),
            )
            for s in result.shifts[:_ROWS]
        )
        screen.table(wording.SHIFT_HEADERS, rows, right=(4, 5))
        _end_table(len(result.shifts), screen)
    if result.corpora:
        screen.table(*wording.corpus_table(result), right=range(6, 12))
        screen.line()


def _end_table(rows: int, screen: Screen) -> None:
    if rows > _ROWS:
        screen.line(dim(f"And {counted(rows - _ROWS, 'more row')}."))
    screen.line()
