"""The difference between two sides' snapshots: its hunks, and the same as a unified diff."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence

from corpora.model.differences import Change, Hunk
from corpora.model.measurements import Finding, Snapshot
from corpora.model.text import counted
from corpora.tool.formats.tree import quoted
from corpora.tool.hunks import hunks, split_lines

_CONTEXT = 3

Runs = Sequence[tuple[range, range]]


def diff_outputs(
    old: Mapping[str, Snapshot], new: Mapping[str, Snapshot], kinds: Mapping[str, str]
) -> tuple[list[Change], dict[str, str]]:
    """The changes, and by path the patch. `kinds` has the paths to compare, with their kind."""
    changes: list[Change] = []
    patch = {}
    for path in sorted(kinds):
        was, now = old.get(path), new.get(path)
        either = was or now
        if either is None or was == now:
            continue
        # A side that has no snapshot of a file left it as it was.
        original = either.before
        before, after = was.after if was else original, now.after if now else original
        if before == after:
            continue
        old_lines, new_lines = split_lines(before or b""), split_lines(after or b"")
        runs = hunks(old_lines, new_lines)
        if runs:
            patch[path] = _unified(old_lines, new_lines, runs)
        if runs and kinds[path] == "changed":
            changes += _rewrite_changes(path, original or b"", old_lines, new_lines, runs)
        elif runs and was and now:
            changes += _text_changes(path, kinds[path], old_lines, new_lines, runs)
        else:
            sides = [Finding(path, 0, 0, kinds[path], _size(text)) for text in (before, after)]
            hunk = Hunk(1, 1, _text(old_lines), _text(new_lines)) if runs else None
            changes.append(
                Change(was and sides[0], now and sides[1], "hunk" if runs else "finding", hunk)
            )
    return changes, patch


def _size(text: bytes | None) -> str:
    return "the file is gone" if text is None else counted(len(split_lines(text)), "line")


def _text(lines: Sequence[bytes]) -> str:
    return b"".join(lines).decode(errors="surrogateescape")


def _hunk_change(
    place: Finding, old: Sequence[bytes], new: Sequence[bytes], run: tuple[range, range]
) -> Change:
    gone, came = old[run[0].start : run[0].stop], new[run[1].start : run[1].stop]
    was, now = (place._replace(message=quoted(b"".join(lines))) for lines in (gone, came))
    return Change(
        was, now, "hunk", Hunk(run[0].start + 1, run[1].start + 1, _text(gone), _text(came))
    )


def _text_changes(
    path: str, kind: str, old: Sequence[bytes], new: Sequence[bytes], runs: Runs
) -> Iterator[Change]:
    """The hunks of a text that has no original, so that they have no line in the corpus."""
    for run in runs:
        change = _hunk_change(Finding(path, 0, 0, kind), old, new, run)
        yield change._replace(
            old=change.old if run[0] else None, new=change.new if run[1] else None
        )


def _rewrite_changes(
    path: str, original: bytes, old: Sequence[bytes], new: Sequence[bytes], runs: Runs
) -> Iterator[Change]:
    """The hunks of a rewritten file. One is added if the old side left that place as it was."""
    source = split_lines(original)
    old_edits, new_edits = hunks(source, old), hunks(source, new)
    for run in runs:
        old_line, old_edited = _origin(old_edits, run[0])
        new_line, new_edited = _origin(new_edits, run[1])
        line = max(1, min(old_line if old_edited else new_line, len(source)))
        change = _hunk_change(Finding(path, line, 0, "changed"), old, new, run)
        if old_edited != new_edited:
            change = change._replace(old=None) if new_edited else change._replace(new=None)
        yield change


def _origin(edits: Runs, lines: range) -> tuple[int, bool]:
    """The line of the original at which some lines of an output lie, and if they were edited."""
    index = bisect_left(edits, lines.start, key=lambda edit: edit[1].stop)
    for source, output in edits[index : index + 2]:
        # An edit that only touches the lines counts where one of the two is empty.
        reach = 0 if output and lines else 1
        if output.start < lines.stop + reach and lines.start < output.stop + reach:
            return source.start + 1 + max(0, min(lines.start - output.start, len(source) - 1)), True
    index = bisect_right(edits, lines.start, key=lambda edit: edit[1].stop)
    shift = edits[index - 1][0].stop - edits[index - 1][1].stop if index else 0
    return lines.start + shift + 1, False


def _unified(old: Sequence[bytes], new: Sequence[bytes], runs: Runs) -> str:
    groups: list[list[tuple[range, range]]] = []
    for run in runs:
        if groups and run[0].start - groups[-1][-1][0].stop <= 2 * _CONTEXT:
            groups[-1].append(run)
        else:
            groups.append([run])
    lines = []
    for group in groups:
        lead = min(_CONTEXT, group[0][0].start)
        trail = min(_CONTEXT, len(old) - group[-1][0].stop)
        spans = [
            _span(group[0][side].start - lead, group[-1][side].stop + trail) for side in (0, 1)
        ]
        lines.append(f"@@ -{spans[0]} +{spans[1]} @@\n".encode())
        at = group[0][0].start - lead
        for gone, came in group:
            lines += [b" " + line for line in old[at : gone.start]]
            lines += [b"-" + line for line in old[gone.start : gone.stop]]
            lines += [b"+" + line for line in new[came.start : came.stop]]
            at = gone.stop
        lines += [b" " + line for line in old[at : at + trail]]
    unended = b"\n\\ No newline at end of file\n"
    return _text([line if line.endswith(b"\n") else line + unended for line in lines])


def _span(start: int, stop: int) -> str:
    if stop - start == 1:
        return str(stop)
    return f"{start + 1 if stop > start else start},{stop - start}"
