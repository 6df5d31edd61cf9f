"""The result of `bisect`: on the terminal, as Markdown, as a page and as JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from corpora.model.cases import BisectResult, Culprit, ReducedCase
from corpora.model.differences import CorpusDiff
from corpora.model.text import counted
from corpora.reports import cases
from corpora.reports.differences.markdown import LIMIT, change_blocks
from corpora.reports.differences.notices import lasting_message
from corpora.reports.differences.page import change_data
from corpora.reports.differences.patches import write_patch
from corpora.reports.differences.quoting import clipped
from corpora.reports.differences.text import show_changes
from corpora.reports.differences.wording import describe_changes
from corpora.reports.html import render_page
from corpora.reports.markdown import code, code_block, escape, size
from corpora.reports.screen import Screen, bad, dim, good, strong, wary

UNDECIDED = "Blamed on nobody, since they come and go between runs of one commit"
_SUBJECT = 200
_LEAST_ROOM = 1_500


def headline(result: BisectResult) -> str:
    changes = sum(sum(each.totals) for each in result.culprits)
    undecided = sum(len(each.changes) for each in result.undecided)
    unsettled = undecided or result.nothing_read or result.hidden or result.interrupted
    parts = [f"{result.compared} of {result.expected} compared"]
    if result.nothing_read:
        parts.append("no file was read")
    if changes:
        guilty = f"{len(result.culprits)} of {counted(result.commits, 'commit')}"
        parts.append(f"{counted(changes, 'change')} from {guilty}")
    elif result.compared and not unsettled:
        parts.append("no differences in those" if result.failures else "no differences")
    if result.interrupted:
        parts.append("interrupted, so this is the answer so far")
    if result.hidden:
        parts.append(f"{counted(result.hidden, 'change')} of other kinds than --kind")
    if undecided:
        parts.append(f"{undecided:,} flaky")
    parts.append(counted(result.builds, "build"))
    if result.skipped:
        parts.append(f"{len(result.skipped)} did not build")
    if result.left_out:
        parts.append(f"{result.left_out} left out by --locked")
    return "; ".join(parts)


def name(commit: str | None) -> str:
    return commit[:12] if commit else "working tree"


def describe_commit_range(culprit: Culprit) -> str:
    if not culprit.range:
        return ""
    others = counted(len(culprit.range) - 1, "commit")
    first = name(culprit.range[0])
    return f"Or one of the {others} before it, from {first} on, which could not be judged."


def _changes_json(corpora: Sequence[CorpusDiff]) -> list[Any]:
    from corpora.reports.differences.json import change_objects

    return [
        json.loads(change)
        for corpus in corpora
        for change in change_objects(corpus, corpus.changes)
    ]


def as_json(result: BisectResult) -> dict[str, Any]:
    from corpora.reports.differences.json import corpus_object, failure_object, source_objects

    return {
        "ok": result.exit_code == 0,
        "measurer": result.sides.measurer,
        "old": result.sides.old,
        "new": result.sides.new,
        "commits": result.commits,
        "compared": result.compared,
        "expected": result.expected,
        "leftOut": result.left_out,
        "hidden": result.hidden,
        "nothingRead": result.nothing_read,
        "interrupted": result.interrupted,
        "culprits": [
            {
                "commit": each.commit,
                "subject": each.subject,
                "range": each.range or None,
                "totals": each.totals._asdict(),
                "changes": _changes_json(each.difference.corpora),
                "cases": [*map(cases.case_json, each.cases)],
                "corpora": [
                    corpus_object(c, filtered=any(c.hidden))
                    for c in each.difference.corpora
                    if c.pin.sha
                ],
                "sources": [
                    json.loads(s) for c in each.difference.corpora for s in source_objects(c)
                ],
            }
            for each in result.culprits
        ],
        "builds": result.builds,
        "skipped": result.skipped,
        "undecided": _changes_json(result.undecided),
        "warnings": result.warnings,
        "failures": [*map(failure_object, result.failures)],
    }


def show(result: BisectResult, screen: Screen) -> None:
    # A crash that has a commit is shown under that commit.
    blamed = {corpus.pin.repo for corpus in result.corpora if corpus.fatal_changes}
    if failures := [each for each in result.failures if each.pin.repo not in blamed]:
        screen.failures(failures)
        screen.line()
    for culprit in result.culprits:
        screen.line(wary(name(culprit.commit)), " ", strong(clipped(culprit.subject, _SUBJECT)))
        for line in filter(
            None, (describe_commit_range(culprit), describe_changes(culprit.difference))
        ):
            screen.line(dim(line))
        screen.line()
        show_changes(culprit.difference.corpora, screen)
        for case in culprit.cases:
            cases.show_case(case, screen)
            screen.line()
    if result.undecided:
        screen.line(wary(UNDECIDED))
        show_changes(result.undecided, screen)
    for warning in result.warnings:
        screen.line(wary("warning: "), warning)
    verdict = (bad if result.exit_code else good)(headline(result))
    screen.line(f"{result.sides.old} -> {result.sides.new}: ", verdict)


def write_patches(result: BisectResult, screen: Screen, errors: Screen) -> None:
    """Each commit's patch, under a line that `patch` skips. All else goes to `errors`."""
    for culprit in result.culprits:
        if any(corpus.patch for corpus in culprit.difference.corpora):
            screen.line(
                f"# {name(culprit.commit)} {clipped(culprit.subject, _SUBJECT)}", wrap=False
            )
            write_patch(culprit.difference, screen)
        else:
            errors.line(
                wary(f"{name(culprit.commit)} has no patch. --format text lists its changes.")
            )
    errors.line(f"{result.sides.old} -> {result.sides.new}: {headline(result)}")


def as_markdown(result: BisectResult) -> str:
    """A comment that fits. The commits share the room, and what one leaves goes to the next."""
    sides = result.sides
    blocks = [
        f"### {code(sides.measurer)}: {escape(headline(result))}",
        f"Old: {code(clipped(sides.old, 80))}. New: {code(clipped(sides.new, 80))}.",
    ]
    for failure in result.failures[:20]:
        first = clipped(lasting_message(failure).partition("\n")[0], 240)
        blocks.append(f"**Failed:** {code(failure.pin.repo)} {code(first)}")
    blocks += (f"**Warning:** {code(clipped(each, 240))}" for each in result.warnings[:20])
    room = LIMIT - size(*blocks) - 200
    for index, culprit in enumerate(result.culprits):
        if room < 2 * _LEAST_ROOM:
            blocks.append(
                f"And {counted(len(result.culprits) - index, 'more commit')}: see `--json`."
            )
            break
        sharing = len(result.culprits) - index + bool(result.undecided)
        own = [*_culprit_blocks(culprit, max(room // sharing, _LEAST_ROOM))]
        blocks, room = blocks + own, room - size(*own)
    if result.undecided and room > _LEAST_ROOM:
        blocks += [
            f"### {UNDECIDED}",
            *change_blocks(result.undecided, room - 100),
        ]
    return "\n\n".join(blocks) + "\n"


def _culprit_blocks(culprit: Culprit, room: int) -> Iterator[str]:
    title = f"### {code(name(culprit.commit))} {code(clipped(culprit.subject, _SUBJECT))}"
    top = [
        title,
        f"{describe_changes(culprit.difference)}. {describe_commit_range(culprit)}".rstrip(),
    ]
    shown: list[str] = []
    for block in map(_case_block, culprit.cases):
        if size(*shown, block) <= room // 2:
            shown.append(block)
    yield from top
    yield from change_blocks(culprit.difference.corpora, room - size(*top, *shown))
    yield from shown


def _case_block(case: ReducedCase) -> str:
    lines = [
        f"A case of {code(case.kind)}, from {code(cases.origin(case))} ({cases.figures(case)}):"
    ]
    for path, source in cases.sources(case):
        block = code_block(f"| {line}".rstrip() for line in source)
        lines += ["", *([code(path)] if len(case.files) > 1 else []), block]
    lines += ["", *(f"- {code(clipped(line.strip(), 240))}" for line in cases.side_lines(case))]
    return "\n".join([*lines, *(f"- {escape(remark)}" for remark in cases.remarks(case))])


def page(result: BisectResult) -> str:
    return render_page(
        "bisection.html.j2",
        result=result,
        headline=headline(result),
        name=name,
        describe_commit_range=describe_commit_range,
        change_data=change_data,
        undecided=UNDECIDED,
        cases=cases,
        describe_changes=describe_changes,
        lasting_message=lasting_message,
    )
