"""`corpora run`: run a measurer once on one corpus, and keep all that the tool printed."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from corpora.errors import ToolError, UsageError
from corpora.model.measurements import CRASH_KINDS, Invocation
from corpora.model.options import Options, StrPath
from corpora.model.running import RunResult
from corpora.model.text import did_you_mean, printable, some
from corpora.model.trees import Tree
from corpora.runner import file_scope
from corpora.runner.arguments import as_list, new_folder, require_local
from corpora.runner.jobs import Job, Side, Worker, failure_of
from corpora.runner.run import open_run
from corpora.runner.sides import completed, run_side


def run(
    repo: str,
    paths: Sequence[str] = (),
    *,
    measurer: str | None = None,
    keep: StrPath | None = None,
    **options: Unpack[Options],
) -> RunResult:
    """Run a command measurer on a corpus, or on some files and folders of it. Nothing is stored.

    `keep` is a new folder to run in, which is then left in place.
    """
    require_local("run", options)
    opened = open_run(options, rerun=True)
    name = opened.workspace.config.one_measurer(measurer)
    if opened.workspace.config.settings(name).builtin:
        raise UsageError(f'"{name}" is built in, and runs no command. Name one with --measurer.')
    folder = new_folder("--keep", keep)
    (job,) = opened.jobs(opened.scope([repo]), tool=name)
    wanted = [*map(posixpath.normpath, as_list(paths))]
    results, failures = opened.each("Running", partial(_run, wanted, folder), [job])
    return results.get(job) or RunResult(job.pin, name, (), 0, failures=failures)


def _run(paths: Sequence[str], keep: Path | None, worker: Worker, job: Job) -> RunResult:
    invocations: list[Invocation] = []
    with worker.open(job) as entry:
        tree = replace(entry.tree, run_at=keep)
        side, part = _narrowed(tree, job.sides[0], paths) if paths else (job.sides[0], None)
        result = RunResult(job.pin, side.definition.name, (), 0, keep)
        try:
            measured = completed(
                run_side(worker, tree, side, part=part, listener=invocations.append)
            )
            result = result._replace(
                findings=len(measured.findings), warnings=(*measured.warnings,)
            )
            crashed = [each.files[0] for each in measured.crashes if each.kind in CRASH_KINDS]
            if crashed:
                raise ToolError(printable(f"the tool crashes or hangs on {some(crashed)}."))
        except ToolError as error:
            result = result._replace(failures=(failure_of(job.pin, error),))
    return result._replace(invocations=tuple(invocations))


def _narrowed(tree: Tree, side: Side, paths: Sequence[str]) -> tuple[Side, Tree]:
    """A side and a tree that give the tool only these paths to work on."""
    definition, whole = side.definition, file_scope.in_scope(tree, side.definition)
    known = [file.path for file in whole.files]
    for path in paths:
        if path != "." and not any(f"{each}/".startswith(f"{path}/") for each in known):
            hint = did_you_mean(path, known) or " Paths start at the root of the repository."
            raise UsageError(printable(f'"{path}" is no file or folder in scope.{hint}'))
    own = tuple(posixpath.relpath(path, definition.dir or ".") for path in paths)
    definition = replace(definition, paths=own)
    return side._replace(definition=definition), file_scope.in_scope(tree, definition)
