"""`--isolate`: find the files that make a tool for whole trees crash or hang."""

from collections.abc import Sequence
from functools import partial

from corpora.comparison.running import JobResult, Repeats, can_isolate, run_sides
from corpora.documents.settings.definitions import Definition
from corpora.model.measurements import CRASH_KINDS, Crash
from corpora.model.results import SideResult, portable
from corpora.model.text import some
from corpora.runner.jobs import Job, Side, Worker
from corpora.runner.sides import run_side
from corpora.search.narrowing import narrow
from corpora.search.probes import Probe
from corpora.system.file_types import with_file_types
from corpora.system.globs import matcher

MOST_FILES = 25
"""A tool that fails on more files than this is simply broken."""


def run_job_isolating(repeats: Repeats, worker: Worker, job: Job) -> JobResult:
    """Run a job. If a side fails, run it again without the files that cause that."""
    with worker.open(job) as entry:
        run_once = partial(run_side, worker, entry.tree, usage=repeats.timings)
        whole = run_sides(job, run_once, repeats, worker.cores, entry.warnings)
        if not (whole.has_failed and can_isolate(job, whole)):
            return whole
        probes = {side.name: Probe(worker, entry.tree, side) for side in job.sides}
        isolated, paths = {}, set[str]()
        for name, side in whole.sides.items():
            if side.failure is None:
                continue
            crashes = crashes_by_file(probes[name], side.failure)
            if not crashes:
                return whole._replace(
                    advice=f"--isolate found no {MOST_FILES} files or fewer that cause it."
                )
            paths.update(crashes)
            isolated[name] = [
                crashes[path]._replace(
                    files=(portable(path),), report=side.failure.report, log=side.failure.log
                )
                for path in sorted(crashes)
            ]

        def run_the_rest(side: Side) -> SideResult:
            if repeats == Repeats():  # The search has made this very run already.
                return probes[side.name].result_without(paths)
            return run_once(side, part=probes[side.name].tree_without(paths))

        rest = run_sides(job, run_the_rest, repeats, worker.cores, entry.warnings)
    if rest.has_failed:
        return whole
    advice = f"It ends well without {some(sorted(map(portable, paths)))}."
    return rest._replace(isolated=isolated, advice=advice)


def crashes_by_file(probe: Probe, crash: Crash) -> dict[str, Crash]:
    """The files without which a side ends well, each with its crash. Empty if there are no such.

    A crash that needs two files together is put down to the later one.
    """
    definition = probe.side.definition
    suspects, guilty = _suspects(probe, definition), dict[str, Crash]()
    # A tool that works through its files has last read the one that stopped it.
    last = crash.last_read and "/".join(filter(None, (definition.dir, crash.last_read)))
    if last and len(suspects) > 1 and not probe.result_without([last]).failure:
        return {last: crash}

    def crash_with(kept: Sequence[str]) -> Crash | None:
        # A part of a corpus may fail for reasons of its own, such as having no file.
        found = probe.result_without(set(suspects).difference(kept)).failure
        return (
            found
            if found and (found.kind in CRASH_KINDS or found.signature == crash.signature)
            else None
        )

    rest = list(suspects)
    while len(guilty) < MOST_FILES:
        needed = narrow(rest, lambda kept: crash_with(kept) is not None)
        if not needed or len(rest) == 1:
            return {}
        guilty[needed[-1]] = crash_with(needed) or crash
        rest.remove(needed[-1])
        if not crash_with(rest):
            return {} if probe.result_without(guilty).failure else guilty
    return {}


def _suspects(probe: Probe, definition: Definition) -> list[str]:
    """The files that the tool is for. Its settings, and all else, stay in every run."""
    paths: Sequence[str] = [file.path for file in probe.in_scope.files if file.regular]
    if globs := definition.settings.files:
        wanted, start = matcher(globs), len(definition.dir) + bool(definition.dir)
        return [path for path in paths if wanted(path[start:])]
    tree = with_file_types(probe.in_scope, definition.languages, definition.file_types)
    if definition.languages_stated:
        return [path for path in paths if tree.language_of(path) in definition.languages]
    return [path for path in paths if tree.language_of(path)] or [*paths]
