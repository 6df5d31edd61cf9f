"""From a verified tree to its findings. `bless`, `diff` and `compare` all get theirs here."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from corpora.comparison.findings import normalised, portable
from corpora.comparison.patches import patch_between
from corpora.comparison.records import Records
from corpora.comparison.repeats import Runs, settle
from corpora.errors import ToolError
from corpora.model.measurements import CRASH_KINDS, UNKNOWN_READS, Measurement
from corpora.model.pins import Failure
from corpora.model.text import some
from corpora.runner.jobs import Job, Side, Worker, failure_of
from corpora.runner.run import Run
from corpora.search.isolation import MOST_FILES, can_isolate, guilty_files
from corpora.search.probes import Probe
from corpora.system.processes import in_threads

_BETWEEN_COLLECTIONS = 1_000_000


class Request(NamedTuple):
    """How the sides of every job are to be run."""

    repeat: int = 1
    timings: bool = False
    isolate: bool | None = None
    """None where the command has no such flag."""


class SideResult(NamedTuple):
    """What the runs of one side gave."""

    runs: Runs
    records: Records
    measurements: Sequence[Measurement]
    """One for each run, without its findings."""


class Found(NamedTuple):
    """What the sides of a job gave."""

    sides: Mapping[str, SideResult]
    warnings: Sequence[str]
    patch: Mapping[str, str]
    failure: Failure | None = None
    """Why some files were left out, with their paths."""
    errors: Mapping[str, ToolError] = {}
    """By side, what it gave with those files."""


_Ended = Iterator[tuple[Job, Found | Failure]]
_Measured = dict[str, list[Measurement]]


@contextmanager
def findings_of(
    run: Run, action: str, jobs: Sequence[Job], request: Request | None = None
) -> Iterator[_Ended]:
    """Each job with its findings, as it ends, so that only a few corpora's are held at a time."""
    # Findings hold no cycles, and searching them for some took a quarter of a large run.
    thresholds = gc.get_threshold()
    gc.set_threshold(_BETWEEN_COLLECTIONS)
    try:
        with closing(run.stream(action, partial(find, request or Request()), jobs)) as ended:
            yield _noting_unknown_reads(run, ended)
    finally:
        gc.set_threshold(*thresholds)


def _noting_unknown_reads(run: Run, ended: _Ended) -> _Ended:
    said = False
    for job, found in ended:
        sides = found.sides.values() if isinstance(found, Found) else ()
        if not said and any(each.measurements[0].reads_unknown for each in sides):
            run.progress.note(UNKNOWN_READS)
            said = True
        yield job, found


def find(request: Request, worker: Worker, job: Job) -> Found:
    """Run each side. All run even if one fails, so that the error can say which did."""
    outputs = len(job.sides) == 2 and all(s.definition.settings.format == "tree" for s in job.sides)
    with worker.open(job) as entry:
        tree, failure = entry.tree, None
        measure = partial(worker.measure, tree, outputs=outputs, usage=request.timings)
        at_once = 1 if request.timings else worker.cores
        measured, errors = _run_sides(job.sides, measure, request.repeat, at_once)
        if errors:
            probes = {side.name: Probe(worker, tree, side, outputs=outputs) for side in job.sides}
            failure = _isolated(job, errors, probes, request)
            measure_rest = partial(_without, probes, failure.files)
            measured, again = _run_sides(job.sides, measure_rest, request.repeat, at_once)
            if again:
                raise _one_error(job, errors)
            failure = failure._replace(files=tuple(map(portable, failure.files)))
        patch = (
            patch_between(tree, *(runs[0].outputs for runs in measured.values())) if outputs else {}
        )
    said = (warning for runs in measured.values() for each in runs for warning in each.warnings)
    warnings = list(dict.fromkeys([*entry.warnings, *said]))
    sides = {side.name: _result(side, measured.pop(side.name)) for side in job.sides}
    return Found(sides, warnings, patch, failure, errors)


def _run_sides(
    sides: Sequence[Side], measure: Callable[[Side], Measurement], repeat: int, at_once: int
) -> tuple[_Measured, dict[str, ToolError]]:
    """The runs of each side, and the first error of each that failed. The sides take turns."""
    measured: _Measured = {side.name: [] for side in sides}
    errors: dict[str, ToolError] = {}

    def run(side: Side) -> None:
        try:
            measured[side.name].append(measure(side))
        except ToolError as error:
            errors[side.name] = error

    for _ in range(repeat):
        in_threads(
            run, [side for side in sides if side.name not in errors], min(at_once, len(sides))
        )
    return measured, {side.name: errors[side.name] for side in sides if side.name in errors}


def _result(side: Side, measurements: Sequence[Measurement]) -> SideResult:
    findings = [normalised(each.findings) for each in measurements]
    return SideResult(
        settle(findings, side.definition.settings.tolerance),
        Records.of(measurements),
        [replace(each, findings=(), outputs={}) for each in measurements],
    )


def _isolated(
    job: Job, errors: Mapping[str, ToolError], probes: Mapping[str, Probe], request: Request
) -> Failure:
    """The failure, with the files that cause it. Raises it if those are not to be had."""
    if not all(can_isolate(error, job.definition(side)) for side, error in errors.items()):
        raise _one_error(job, errors)
    if not request.isolate:
        crashed = request.isolate is not None and any(
            e.ending in CRASH_KINDS for e in errors.values()
        )
        raise _one_error(
            job,
            errors,
            "To find the files that cause it, and compare the rest, add --isolate."
            if crashed
            else "",
        )
    found = [guilty_files(probes[side], e, job.definition(side)) for side, e in errors.items()]
    if not all(found):
        raise _one_error(
            job, errors, f"--isolate found no {MOST_FILES} files or fewer that cause it."
        )
    files = sorted({path for paths in found for path in paths})
    error = _one_error(job, errors, f"It ends well without {some([*map(portable, files)])}.")
    return failure_of(job.pin, error)._replace(files=tuple(files))


def _without(probes: Mapping[str, Probe], files: Sequence[str], side: Side) -> Measurement:
    if isinstance(answer := probes[side.name].without(files), ToolError):
        raise answer
    return answer


def _one_error(job: Job, errors: Mapping[str, ToolError], advice: str = "") -> ToolError:
    """One error for a job, which names the sides if it has two."""
    last = [*errors.values()][-1]
    lines = [f"{side} side: {error}" for side, error in errors.items()]
    if len(job.sides) == 1:
        lines = [str(last)]
    elif len(errors) > 1:
        lines.insert(0, "both sides failed.")
    joined = type(last)("\n".join(filter(None, (*lines, advice))))
    vars(joined).update(vars(last))
    return joined
