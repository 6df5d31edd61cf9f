"""Checks on what a tool did to its files: `verify`, and `idempotent`."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from corpora.documents.settings.command_lines import placeholders_in
from corpora.errors import ToolError
from corpora.model.languages import language_of
from corpora.model.measurements import Measurement
from corpora.model.text import some
from corpora.model.trees import Tree, TreeFile
from corpora.system.copies import copy_tree
from corpora.system.processes import in_threads
from corpora.tool.adding_up import add_up
from corpora.tool.formats.tree import content, created_files, describe_hunks
from corpora.tool.masks import Masks
from corpora.tool.outcome import BadEnding, Outcome, bad_ending
from corpora.tool.preparing import Prepared, as_operand
from corpora.tool.stderr import is_error, last_line, stderr_lines
from corpora.tool.tally import Tally

_MOST_COMPLAINTS = 5
_FAILED_TEST = re.compile(r"\s*(?:E {2,}|(?:--- )?FAIL(?:ED)?\b|not ok )")
_EXCEPTION = re.compile(r"\w(?:Error|Exception): ")


def _rewritten(before: Tree, copy: Path) -> dict[str, bytes | None]:
    """The new content of each file that differs. None stands for one that is gone."""
    now = ((file.path, content(copy / file.path)) for file in before.files if file.regular)
    return {path: data for path, data in now if data != content(before.root / path)}


def checked(
    prepared: Prepared, first: Measurement, run: Callable[[Prepared], Measurement]
) -> Measurement:
    """Add the findings `broken` and `unstable` to the measurement of a first run."""
    directory, tally = prepared.directory, prepared.tally()
    tally.keep = True  # Even a run that only counts names these files.
    rewritten = _rewritten(prepared.before, directory.copy)
    created = [
        path for path in created_files(prepared.before, directory.copy) if _counts(prepared, path)
    ]
    if directory.settings.verify and (rewritten or created):
        _verify(prepared, [path for path, data in rewritten.items() if data is not None], tally)
    if directory.settings.idempotent and (rewritten or created):
        gone = {path for path, data in rewritten.items() if data is None}
        kept = (file for file in prepared.before.files if file.regular and file.path not in gone)
        files = Tree(directory.copy, tuple(sorted([*kept, *map(TreeFile, created)])))
        output = copy_tree(files, directory.base / "first")
        _run_again(prepared, output, {*rewritten, *created}, first.exit_code, run, tally)
    found = replace(tally.measurement(), files={})
    warnings = [*first.warnings, *found.warnings]
    for kind in () if directory.context.findings else ("broken", "unstable"):
        if paths := [each.path or "the tree" for each in found.findings if each.kind == kind]:
            warnings.append(f"its rewrite is {kind} in {some(paths)}")
    if not directory.context.findings:
        found = replace(found, findings=())
    return replace(add_up([first, found]), warnings=warnings)


def _counts(prepared: Prepared, path: str) -> bool:
    """Whether a new file is a part of the rewrite. A fixer's report or log is none."""
    return prepared.directory.settings.format == "tree" or language_of(path) is not None


def _verify(prepared: Prepared, paths: Sequence[str], tally: Tally) -> None:
    directory = prepared.directory
    targets = paths if "file" in placeholders_in(directory.settings.verify) else [""]
    results = in_threads(partial(_verify_one, prepared), targets, directory.context.cores)
    unchecked = [path for path, (_, before) in zip(targets, results, strict=True) if before]
    for path, (failed, failed_before) in zip(targets, results, strict=True):
        if failed_before:
            what = some(unchecked, 5) if path else "the tree"
            cause = (
                f'("verify") fails on the original too, so the rewrite of {what} cannot be '
                'checked. Correct "verify", or list the files that it refuses under "exclude".'
            )
            raise directory.error(BadEnding("unusable", cause), failed_before)
        if failed:
            message, *more = _complaints(failed, directory.masks)
            tally.add(path, 0, 0, "broken", message, detail="\n".join(more))


def _complaints(failed: Outcome, masks: Masks) -> list[str]:
    """The lines in which `verify` said what is wrong, or else the last that it printed."""
    lines = []
    for stream in (failed.stderr, failed.stdout):
        lines += stderr_lines(stream, masks)
    errors = [line.strip() for line in lines if is_error(line) or _FAILED_TEST.match(line)]
    last = last_line(failed.stderr, masks) or last_line(failed.stdout, masks) or failed.how
    # Of a chain of errors, the first is usually the cause, and one that names an exception is best.
    errors.sort(key=lambda line: not _EXCEPTION.search(line))
    return errors[:_MOST_COMPLAINTS] or [last]


def _verify_one(prepared: Prepared, path: str) -> tuple[Outcome | None, Outcome | None]:
    """The outcome if `verify` fails after the rewrite, and that if it also fails before it."""
    directory, before = prepared.directory, prepared.before.root

    def failure(folder: Path) -> Outcome | None:
        values = {"dir": str(folder), "file": as_operand(path), "original": str(before / path)}
        limit = directory.settings.file_timeout if path else None
        with directory.context.slot if directory.settings.runs_on_each_file else nullcontext():
            outcome = directory.run(
                directory.settings.verify or (),
                cwd=folder,
                crashes=False,
                values=values,
                limit=limit,
            )
        ending = bad_ending(outcome)
        if ending and (ending.kind == "unusable" or not directory.remaining):
            raise directory.error(ending, outcome)
        return ending and outcome

    failed = failure(directory.copy)
    return failed, failed and failure(before)


def _run_again(
    prepared: Prepared,
    first: Tree,
    changed: set[str],
    exit_code: int | None,
    run: Callable[[Prepared], Measurement],
    tally: Tally,
) -> None:
    """Report each file that a second run changes, or can no longer handle."""
    directory, files = prepared.directory, first.files
    if directory.settings.runs_on_each_file:
        files = tuple(file for file in files if file.path in changed)
    # The second run is no evidence by itself, so it may end badly on all its files.
    directory.context = replace(context := directory.context, probe=True, findings=True)
    # A fixer may end with 1 for what it cannot fix, and now has nothing left to change.
    settings = directory.settings
    codes = [*settings.empty_exit_codes, exit_code]
    directory.settings = settings.model_copy(update={"empty_exit_codes": codes})
    try:
        tree = replace(first, files=files, file_types=prepared.tree.file_types)
        second = run(prepared._replace(tree=tree, before=first))
    except ToolError as error:
        raise type(error)(f"on its own output, {error}") from None
    finally:
        directory.context, directory.settings = context, settings
    for crash in second.crashes:
        tally.add(crash.files[0], 0, 0, "unstable", f"a second run ends badly: {crash.summary}")
    for path, data in _rewritten(first, directory.copy).items():
        described = describe_hunks(
            content(first.root / path) or b"", data or b"", tally.masks.message
        )
        _, message = next(described, (0, "removes it"))
        tally.add(path, 0, 0, "unstable", f"a second run {message}")
