"""A difference on the terminal. What could not be compared comes first, and the verdict last."""

from collections.abc import Sequence
from itertools import islice

from corpora.model.differences import Change, CorpusDiff, DiffResult
from corpora.model.groups import Group, Member, groups_of
from corpora.model.text import counted, some
from corpora.reports.differences import notices, patches, quoting, tables, wording
from corpora.reports.screen import Screen, bad, diff_line, dim, good, strong, wary

_LISTED = 40
"""How many examples the groups share. Each of the first `_WITH_EXAMPLE` has one in any case."""
_WITH_EXAMPLE = 80
_TITLED = 200
_ROWS = 40
_NOTICE_LINES = 10
_PATCH_LINES = 200
_WIDTH = 200
_SIGNS = {"added": good("+"), "removed": bad("-"), "changed": wary("~"), "moved": wary(">")}


def show(result: DiffResult, screen: Screen) -> None:
    for heading, failures in notices.failure_groups(result):
        screen.line(bad(f"{heading}: {len(failures)} of {result.expected}"))
        for first, *others in notices.failures_by_cause(failures):
            screen.failures([first])
            if others:
                screen.line(
                    f"It ends the same way on {some([each.pin.repo for each in others])}.", indent=2
                )
        screen.line()
    _show_notices(result, screen)
    show_changes(result.corpora, screen, result.groups)
    _show_flaky(result, screen)
    _show_tables(result, screen)
    if command := wording.judge_command(result):
        screen.line(dim(f"To record a verdict: {command}"))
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
    for line in filter(None, (*wording.run_lines(result), wording.programs_line(result))):
        screen.line(dim(line))
    sides = result.sides
    name = sides.measurer if sides.command == "diff" else f"{sides.old} -> {sides.new}"
    screen.line(f"{name}: ", (bad if result.exit_code else good)(wording.headline(result)))


def _show_notices(result: DiffResult, screen: Screen) -> None:
    every = notices.collect(result, warnings=False)
    for notice in every[:_ROWS]:
        screen.line(
            (bad if notice.serious else wary)(notices.title(notice) + (":" if notice.lines else ""))
        )
        for line in notice.lines[:_NOTICE_LINES]:
            screen.line(quoting.clipped(line, _WIDTH), indent=2)
        if (rest := len(notice.lines) - _NOTICE_LINES) > 0:
            screen.line(dim(f"And {rest:,} more: --json lists them all."), indent=2)
    if every:
        _end_table(len(every), screen)


def show_changes(
    corpora: Sequence[CorpusDiff], screen: Screen, groups: Sequence[Group] | None = None
) -> None:
    """List the groups with a bounded number of examples, and then the start of the patch."""
    groups = groups_of(corpora) if groups is None else groups
    # The crash of a whole run has been told of in full, among the failures.
    groups = [each for each in groups if each.batches or any(path for _, path in each.places)]
    room, listed = _LISTED, min(len(groups), _WITH_EXAMPLE)
    for index, group in enumerate(groups[:_TITLED]):
        share = max(1, room // (listed - index)) if index < listed else 0
        room -= show_group(group, screen, share)
    if rest := groups[_TITLED:]:
        more = (
            f"{counted(len(rest), 'more group')}, of {sum(each.count for each in rest):,} changes"
        )
        screen.line(dim(f"And {more}: --format html and --json have every change."))
    if groups:
        screen.line()
    _show_patch(patches.files(corpora), screen)


def show_group(group: Group, screen: Screen, most: int) -> int:
    """Show a group with up to `most` examples, and say how many that were."""
    size, outcome = wording.group_size(group), wording.group_outcome(group)
    style = bad if group.status == "new" else good if group.status == "mended" else strong
    verdict = (bad if group.outcomes["regression"] else good)(f" [{outcome}]" if outcome else "")
    heading = style(f"{quoting.clipped(group.kind, 80)}, {size}: ")
    screen.line(dim(f"{group.id} "), heading, quoting.clipped(group.title, _WIDTH), verdict)
    if group.is_crash:
        screen.line(quoting.clipped(some(quoting.crash_places(group)), 4 * _WIDTH), indent=2)
        return 0
    examples = group.examples()
    examples = examples[: min(most, 1) if examples[0].change.hunk else most]
    for member in examples:
        _show_member(member, group, screen)
    rest = group.count // (2 if group.status == "moved" else 1) - len(examples)
    if rest and examples:
        screen.line(dim(f"And {rest:,} more."), indent=2)
    return len(examples)


def _show_member(member: Member, group: Group, screen: Screen) -> None:
    corpus, change = member
    screen.line(
        _SIGNS[group.status],
        f" {corpus.pin.repo} {quoting.example_place(change)}",
        indent=2,
        wrap=False,
    )
    if not change.hunk:
        source = quoting.source_lines(corpus, change.finding)
        for line in source:
            screen.line(
                dim(line if len(source) > 1 else f"| {line}"), indent=6, wrap=len(source) == 1
            )
        said = quoting.said(change, _WIDTH)
        for label, text in zip(("was: ", "now: ") if len(said) > 1 else ("",), said, strict=True):
            if label or text not in ("", group.title):
                screen.line(dim(label), text, indent=6)
    for heading, lines in (
        quoting.detail_lines(change, _WIDTH),
        quoting.code_lines(change, _WIDTH),
    ):
        if heading:
            screen.line(dim(heading), indent=6)
        for line in lines:
            screen.line(diff_line(line), indent=8, wrap=False)


def _show_patch(files: Sequence[patches.PatchedFile], screen: Screen) -> None:
    shown = patches.first_lines(files, _PATCH_LINES)
    for file, lines in patches.by_path(shown):
        for header in file.headers:
            screen.line(strong(quoting.clipped(header, _WIDTH)), wrap=False)
        for line in lines:
            screen.line(diff_line(quoting.clipped(line.expandtabs(), _WIDTH)), wrap=False)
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
        kind = quoting.clipped(finding.kind, _WIDTH)
        screen.line(f"? {repo} {quoting.place(finding)} {kind}", dim(seen), indent=2)
        for text in filter(None, quoting.said(Change(None, finding), _WIDTH)):
            screen.line(text, indent=6)
    if len(flaky) > _ROWS:
        screen.line(dim(f"And {len(flaky) - _ROWS:,} more: --json lists them all."))
    screen.line()


def _show_tables(result: DiffResult, screen: Screen) -> None:
    if result.kinds:
        kinds = islice(result.kinds.items(), _ROWS)
        screen.table(
            tables.KIND_HEADERS, ((quoting.clipped(k, 60), *totals) for k, totals in kinds)
        )
        _end_table(len(result.kinds), screen)
    if result.shifts:
        rows = (
            (
                quoting.clipped(s.kind, 60),
                quoting.clipped(s.language, 60),
                *tables.shift_figures(s),
            )
            for s in result.shifts[:_ROWS]
        )
        screen.table(tables.SHIFT_HEADERS, rows, right=(4, 5))
        _end_table(len(result.shifts), screen)
    headers, figures = tables.corpus_table(result)
    if figures:
        screen.table(headers, figures, right=range(6, 12))
        screen.line()
    if unchanged := tables.unchanged_line(result):
        screen.line(dim(unchanged))


def _end_table(rows: int, screen: Screen) -> None:
    if rows > _ROWS:
        screen.line(dim(f"And {counted(rows - _ROWS, 'more row')}."))
    screen.line()
