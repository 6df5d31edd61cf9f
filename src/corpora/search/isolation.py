"""`--isolate`: find the files that make a tool for whole trees crash or hang."""

import math
from collections.abc import Sequence
from functools import partial

from corpora.comparison.running import JobResult, Repeats, can_isolate, run_sides
from corpora.model.measurements import CRASH_KINDS, Crash
from corpora.model.results import SideResult, portable
from corpora.model.text import some
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, Side, Worker
from corpora.runner.sides import run_side
from corpora.search.narrowing import narrow
from corpora.search.probes import Probe, timed_out

MOST_FILES = 25
"""A tool that fails on more files than this is simply broken."""


def run_job_isolating(repeats: Repeats, worker: Worker, job: Job) -> JobResult:
    """Run a job. If a side fails, run it again without the files that cause that."""
    with worker.open(job) as entry:
        run_once = partial(run_side, worker, entry.tree, usage=repeats.timings)
        whole = run_sides(job, run_once, repeats, worker.cores, entry.warnings)
        if not (whole.has_failed and can_isolate(job, whole)):
            return whole
        probes, isolated, paths = {}, {}, set[str]()
        for name, side in whole.sides.items():
            if side.failure is None:
                continue
            probes[name], crashes = _isolate(worker, entry.tree, job, name, whole)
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
            probe = probes.get(side.name) or Probe(worker, entry.tree, side)
            # The search has often made this very run already.
            if repeats == Repeats() and not timed_out(known := probe.result_without(paths)):
                return known
            return run_once(side, part=probe.tree_without(paths))

        rest = run_sides(job, run_the_rest, repeats, worker.cores, entry.warnings)
    if rest.has_failed:
        return whole
    advice = f"It ends well without {some(sorted(map(portable, paths)))}."
    return rest._replace(isolated=isolated, advice=advice)


def _isolate(
    worker: Worker, tree: Tree, job: Job, name: str, whole: JobResult
) -> tuple[Probe, dict[str, Crash]]:
    """Search one side that failed, with a time limit from the other side if that ended well."""
    failure = whole.sides[name].failure
    assert failure is not None
    probe = Probe(worker, tree, job.side(name))
    for side in job.sides:
        if side.definition.name == probe.side.definition.name:
            probe.learn_pace(whole.sides[side.name])
    crashes = crashes_by_file(probe, failure)
    if _may_have_cut_off_sound_runs(probe, failure, crashes):
        probe = Probe(worker, tree, job.side(name))
        crashes = crashes_by_file(probe, failure)
    return probe, crashes


def _may_have_cut_off_sound_runs(probe: Probe, failure: Crash, crashes: dict[str, Crash]) -> bool:
    """Whether the search must be made again with the measurer's own timeout."""
    if probe.cut_off_after == math.inf:
        return False
    if failure.kind != "timeout":
        return not crashes or any(crash.kind == "timeout" for crash in crashes.values())
    if not crashes:
        return False
    return 2 * probe.result_without(crashes).measurements[0].seconds > probe.cut_off_after


def crashes_by_file(probe: Probe, crash: Crash) -> dict[str, Crash]:
    """The files without which a side ends well, each with its crash. Empty if there are no such.

    A crash that needs two files together is put down to the later one.
    """
    definition = probe.side.definition
    suspects, guilty = probe.source_files(), dict[str, Crash]()
    # A tool that works through its files has last read the one that stopped it.
    last = crash.last_read and "/".join(filter(None, (definition.dir, crash.last_read)))
    if last and len(suspects) > 1 and not probe.result_without([last]).failure:
        return {last: crash}

    def crash_with(kept: Sequence[str]) -> Crash | None:
        # A part of a corpus may fail for reasons of its own, such as having no file.
        found = probe.result_without(set(suspects).difference(kept)).failure
        if found and (found.kind in CRASH_KINDS or found.signature == crash.signature):
            return found
        return None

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
