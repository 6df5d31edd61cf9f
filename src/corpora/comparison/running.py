"""Running the sides of a job, as `bless`, `diff`, `compare` and the searches do."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from corpora.comparison.diffing import settle
from corpora.errors import UsageError, crash_error
from corpora.model.differences import CorpusDiff
from corpora.model.measurements import CRASH_KINDS, UNKNOWN_READS, Crash
from corpora.model.options import Options
from corpora.model.pins import Failure
from corpora.model.results import SideResult
from corpora.runner.jobs import Job, Side, Worker, failure_of
from corpora.runner.run import Run, open_run
from corpora.runner.sides import run_side
from corpora.system.processes import in_threads

_BETWEEN_COLLECTIONS = 1_000_000
_MOST_REPEATS = 1000


class Repeats(NamedTuple):
    """How often each side runs, and whether it is timed."""

    runs: int = 1
    timings: bool = False


class JobResult(NamedTuple):
    sides: Mapping[str, SideResult]
    warnings: Sequence[str]
    isolated: Mapping[str, Sequence[Crash]] = {}
    """By side, the crashes whose files were left out of every side's run."""
    advice: str = ""
    """What to tell the user beside a failure."""
    compared: CorpusDiff | None = None
    """What differs, if the job has found that out itself. The sides then hold no findings."""

    @property
    def left_out(self) -> list[str]:
        return sorted({each.files[0] for own in self.isolated.values() for each in own})

    @property
    def has_failed(self) -> bool:
        return any(side.failure for side in self.sides.values())


JobWork = Callable[[Repeats, Worker, Job], JobResult]
Ended = Iterator[tuple[Job, JobResult | Failure]]


def open_repeating_run(options: Options, repeat: int) -> Run:
    if not 1 <= repeat <= _MOST_REPEATS:
        raise UsageError(f"--repeat is {repeat}, and must be from 1 to {_MOST_REPEATS}.")
    return open_run(options, rerun=repeat > 1)  # A cached result would agree with itself.


def run_job(repeats: Repeats, worker: Worker, job: Job) -> JobResult:
    with worker.open(job) as entry:
        run_once = partial(run_side, worker, entry.tree, usage=repeats.timings)
        return run_sides(job, run_once, repeats, worker.cores, entry.warnings)


def run_sides(
    job: Job,
    run_once: Callable[[Side], SideResult],
    repeats: Repeats,
    cores: int,
    warnings: Sequence[str],
) -> JobResult:
    """Run the sides in turns. All run even if one fails, so that the error can say which did."""
    runs: dict[str, list[SideResult]] = {side.name: [] for side in job.sides}

    def run(side: Side) -> None:
        own = runs[side.name]
        if not (own and own[-1].failure):
            own.append(run_once(side._replace(turn=side.turn + len(own))))

    for _ in range(repeats.runs):
        in_threads(run, job.sides, 1 if repeats.timings else min(cores, len(job.sides)))
    results, warnings = {}, list(warnings)
    for side in job.sides:
        result = settle(runs.pop(side.name), side.definition.settings.tolerance)
        for measured in result.measurements:
            warnings += measured.warnings
        costs = [replace(each, findings=(), outputs=None) for each in result.measurements]
        results[side.name] = replace(result, measurements=costs)
    return JobResult(results, list(dict.fromkeys(warnings)))


@contextmanager
def job_results(
    run: Run,
    action: str,
    jobs: Sequence[Job],
    repeats: Repeats | None = None,
    work: JobWork = run_job,
) -> Iterator[Ended]:
    """Each job with its result, as it ends, so that only a few corpora's are held at a time."""
    # Findings hold no cycles, and searching them for some took a quarter of a large run.
    thresholds = gc.get_threshold()
    gc.set_threshold(_BETWEEN_COLLECTIONS)
    try:
        with closing(run.stream(action, partial(work, repeats or Repeats()), jobs)) as ended:
            yield _noting_unknown_reads(run, ended)
    finally:
        gc.set_threshold(*thresholds)


def _noting_unknown_reads(run: Run, ended: Ended) -> Ended:
    said = False
    for job, result in ended:
        sides = result.sides.values() if isinstance(result, JobResult) else ()
        if not said and any(each.reads_unknown for side in sides for each in side.measurements):
            run.progress.note(UNKNOWN_READS)
            said = True
        yield job, result


def can_isolate(job: Job, result: JobResult) -> bool:
    for name, side in result.sides.items():
        each_file = job.definition(name).settings.runs_on_each_file
        if side.failure and (each_file or side.failure.kind == "unusable"):
            return False
    return True


def failure_of_job(run: Run, job: Job, result: JobResult) -> Failure | None:
    """One failure for the sides that failed, or that would have failed with every file.

    A crash of the old side alone has been mended, and is no failure.
    """
    crashes = {name: side.failure for name, side in result.sides.items() if side.failure}
    crashes = crashes or {name: own[0] for name, own in result.isolated.items()}
    if not crashes or (list(crashes) == ["old"] and crashes["old"].kind in CRASH_KINDS):
        return None
    lines = ["both sides failed."] if len(crashes) > 1 else []
    for name, crash in crashes.items():
        error = crash_error(crash)
        lines.append(f"{name} side: {error}" if len(job.sides) > 1 else str(error))
    message = "\n".join([*lines, result.advice]).rstrip("\n")
    failure = failure_of(job.pin, error)._replace(message=message, files=tuple(result.left_out))
    endings = []
    for name, side in result.sides.items():
        if side.failure:
            endings.append((name, Crash(*side.failure[:3])))
    return run.located(failure._replace(endings=tuple(endings)))


def suggesting_isolation(job: Job, result: JobResult) -> JobResult:
    crashed = any(
        each.failure and each.failure.kind in CRASH_KINDS for each in result.sides.values()
    )
    if crashed and not result.advice and can_isolate(job, result):
        advice = "To find the files that cause it, and compare the rest, add --isolate."
        return result._replace(advice=advice)
    return result
