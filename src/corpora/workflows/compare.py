"""`corpora compare`: two revisions or builds of a tool, or two measurers, with no baseline."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

from corpora.comparison.comparing import compare_jobs, compare_sides, old_side_of_job, plan
from corpora.comparison.excerpts import check_context
from corpora.comparison.pairing import SideChoice, pair
from corpora.comparison.running import open_repeating_run
from corpora.comparison.verdicts import keep_as_last
from corpora.errors import UsageError
from corpora.model.differences import DiffResult
from corpora.model.options import Options, StrPath
from corpora.model.timings import ROUNDS
from corpora.search.isolation import run_job_isolating


def compare(
    repos: Sequence[str] = (),
    *,
    old: StrPath | None = None,
    new: StrPath | None = None,
    base: str | None = None,
    head: str | None = None,
    measurer: str | None = None,
    measurers: Sequence[str] = (),
    locked: bool = False,
    repeat: int = 1,
    timings: bool = False,
    fail_slower: float | None = None,
    isolate: bool = False,
    context: int | None = None,
    **options: Unpack[Options],
) -> DiffResult:
    """Run two sides on each corpus, and compare their findings. The workspace is not changed.

    The sides are `measurer` built at the revisions `base` and `head` (by default the working
    tree); or `measurer` with its program replaced by `old` and by `new`; or two `measurers`.
    `old` and `new` are paths from the current folder, or names on PATH, and one that is left out
    is the configured program. `fail_slower` is the percentage of processor time that the new side
    may add. With no `repos` it takes every pin, or with `locked` the locked set. The other
    arguments are those of `diff`.
    """
    programs = [None if each is None else os.fspath(each) for each in (old, new)]
    choice = SideChoice(measurer, measurers, programs, base, head)
    choice.check()
    if fail_slower is not None:
        if not 0 <= fail_slower < 1e9:
            raise UsageError(
                f"--fail-slower is {fail_slower:g}, and must be a percentage from 0 up."
            )
        timings = True
        if 0 < repeat < ROUNDS:
            repeat = ROUNDS
    check_context(context)
    run = open_repeating_run(options, repeat)
    entries = run.every_pin(repos, locked=locked)
    with pair(run, entries, choice) as paired:
        builtin = any(side.definition.settings.builtin for side in paired.jobs[0].sides)
        if builtin and fail_slower is not None:
            raise UsageError("--fail-slower times a command, and a built-in measurer runs none.")
        sides = paired.sides._replace(repeat=repeat)
        work = run_job_isolating if isolate else partial(compare_sides, context)
        planned = plan(run, sides, paired.jobs, timings, work, context, isolate=isolate)
        result = compare_jobs(run, planned, old_side_of_job)
    left_out = 0 if repos else len(run.manifest.corpora) - len(entries)
    result = replace(result, left_out=left_out, fail_slower=fail_slower, **paired.about)
    # The sides are named so that they mean the same later, and from any folder.
    for index, side in enumerate(("old", "new")):
        if programs[index] and side in result.programs:
            programs[index] = os.path.abspath(result.programs[side])
    choice = choice._replace(
        programs=programs, base=result.commits.get("old"), head=result.commits.get("new")
    )
    keep_as_last(run.workspace, run.cache, result, choice._asdict())
    return result
