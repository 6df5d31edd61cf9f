"""Checks on what a tool did to its files: `verify`, and `idempotent`."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from corpora.documents.settings.command_lines import placeholders_in
from corpora.errors import ToolError
from corpora.model.measurements import ENDING_KINDS, Measurement
from corpora.model.text import counted, some
from corpora.model.trees import Tree, TreeFile
from corpora.system.copies import copy_tree
from corpora.system.processes import in_threads
from corpora.tool.formats.tree import changes, new_sources
from corpora.tool.outcome import Outcome, bad_ending
from corpora.tool.preparing import Prepared, as_operand
from corpora.tool.stderr import last_line
from corpora.tool.sums import add_up
from corpora.tool.tally import Tally


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None


def _rewritten(before: Tree, copy: Path) -> dict[str, bytes | None]:
    """The new content of each file that differs. None stands for one that is gone."""
    now = ((file.path, _content(copy / file.path)) for file in before.files if file.regular)
    return {path: data for path, data in now if data != _content(before.root / path)}


def outputs(prepared: Prepared) -> dict[str, bytes]:
    """What each file holds that is no longer the corpus's own."""
    tree, copy = prepared.tree, prepared.directory.copy
    made = {path: _content(copy / path) for path in new_sources(tree, copy)}
    return {path: data or b"" for path, data in (_rewritten(tree, copy) | made).items()}


def checked(
    prepared: Prepared, first: Measurement, run: Callable[[Prepared], Measurement]
) -> Measurement:
    """Add the findings `broken` and `unstable` to the measurement of a first run."""
    directory, tally = prepared.directory, prepared.tally()
    rewritten = _rewritten(prepared.before, directory.copy)
    created = new_sources(prepared.before, directory.copy)
    if directory.settings.verify and (rewritten or created):
        _verify(prepared, [path for path, data in rewritten.items() if data is not None], tally)
    if directory.settings.idempotent and (rewritten or created):
        gone = {path for path, data in rewritten.items() if data is None}
        kept = (file for file in prepared.before.files if file.regular and file.path not in gone)
        files = Tree(directory.copy, tuple(sorted([*kept, *map(TreeFile, created)])))
        output = copy_tree(files, directory.base / "first")
        _run_again(prepared, output, {*rewritten, *created}, first.exit_code, run, tally)
    found = replace(tally.measurement(), files={})
    return replace(add_up([first, found]), warnings=[*first.warnings, *found.warnings])


def _verify(prepared: Prepared, paths: Sequence[str], tally: Tally) -> None:
    directory = prepared.directory
    targets = paths if "file" in placeholders_in(directory.settings.verify) else [""]
    results = in_threads(partial(_verify_one, prepared), targets, directory.context.cores)
    excused = []
    for path, (failed, failed_before) in zip(targets, results, strict=True):
        if failed and failed_before:
            excused.append(path or "the tree")
        elif failed:
            said = (last_line(each, directory.masks) for each in (failed.stderr, failed.stdout))
            tally.add(path, 0, 0, "broken", next(filter(None, said), failed.how))
    if excused:
        what = "the original" if len(excused) == 1 else counted(len(excused), "original")
        tally.warnings.append(
            f'"verify" fails on {what} too, so the rewrite of {some(excused, 3)} is not checked. '
            "`corpora run` shows why it fails"
        )


def _verify_one(prepared: Prepared, path: str) -> tuple[Outcome | None, bool]:
    """The outcome if `verify` fails after the rewrite, and whether it fails before it too."""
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
    return failed, bool(failed and failure(before))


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
    if each_file := directory.settings.runs_on_each_file:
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
    for finding in second.findings:
        if each_file and finding.kind in ENDING_KINDS and not finding.line:
            tally.add(finding.path, 0, 0, "unstable", f"a second run ends badly: {finding.message}")
    for path, data in _rewritten(first, directory.copy).items():
        _, message = next(
            changes((first.root / path).read_bytes(), data or b"", tally), (0, "removes it")
        )
        tally.add(path, 0, 0, "unstable", f"a second run {message}")
