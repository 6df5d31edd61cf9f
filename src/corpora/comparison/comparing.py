"""What `diff` and `compare` share: run the jobs, diff the sides, and sum up the corpora."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from corpora.comparison.diffing import diff, differing_codes, files_read, printed_only_by
from corpora.comparison.equal_records import without_equal_records
from corpora.comparison.excerpts import quoted_from, with_excerpts, with_links
from corpora.comparison.running import (
    JobResult,
    JobWork,
    Repeats,
    failure_of_job,
    job_results,
    run_sides,
    suggesting_isolation,
)
from corpora.comparison.verdicts import stored_verdicts, with_outcomes
from corpora.documents.formats.shards import Stamp
from corpora.errors import CorporaError
from corpora.model.differences import (
    Change,
    CorpusDiff,
    DiffResult,
    Flaky,
    Shift,
    SideName,
    SideNames,
)
from corpora.model.languages import OTHER, language_of
from corpora.model.measurements import Finding
from corpora.model.pins import Failure
from corpora.model.results import SideResult, exact, in_order, is_count
from corpora.model.timings import Usage
from corpora.runner.jobs import Job, Worker
from corpora.runner.run import Run
from corpora.runner.sides import run_side


class OldSide(NamedTuple):
    """The old side of one corpus: a run, or a baseline."""

    result: SideResult
    has_detail: bool = True
    """Whether its findings hold the same kind of detail as the new side's."""
    redefined: Sequence[str] = ()
    """The settings that have changed since it ran."""
    revised: bool = False
    warnings: Sequence[str] = ()


class Plan(NamedTuple):
    """The jobs of this shard, and what is asked of them."""

    sides: SideNames
    jobs: Sequence[Job]
    stamp: Stamp | None
    repeats: Repeats
    work: JobWork
    context: int | None
    """How many source lines to quote around each change. None quotes one line of a sample."""


def plan(
    run: Run,
    sides: SideNames,
    jobs: Sequence[Job],
    timings: bool,
    work: JobWork,
    context: int | None,
    *,
    isolate: bool,
) -> Plan:
    tolerances = {job.definition("new").settings.tolerance.model_dump_json() for job in jobs}
    repeats = Repeats(sides.repeat, timings)
    own, stamp = run.shard(jobs, sides, sorted(tolerances), repeats, isolate)
    return Plan(sides, own, stamp, repeats, work, context)


def compare_jobs(
    run: Run,
    planned: Plan,
    old_side: Callable[[Job, JobResult], OldSide | Failure],
    refused: Sequence[Failure] = (),
) -> DiffResult:
    """Compare each corpus with its old side. Those `refused` are not even run."""
    quoted: list[CorpusDiff] = []
    unquoted: list[CorpusDiff] = []
    failures, skipped = list(refused), {failure.pin for failure in refused}
    jobs = [job for job in planned.jobs if job.pin not in skipped]
    verdicts = stored_verdicts(
        run.workspace, planned.sides.measurer, (job.pin.repo for job in jobs)
    )
    with job_results(run, "Comparing", jobs, planned.repeats, planned.work) as ended:
        for job, result in ended:
            if isinstance(result, Failure):
                failures.append(result)
                continue
            failure = failure_of_job(run, job, suggesting_isolation(job, result))
            old = failure if failure and result.has_failed else old_side(job, result)
            if isinstance(old, Failure):
                failures.append(old)
                continue
            corpus = result.compared or compare_corpus(job, old, result)
            if planned.repeats.timings:
                corpus = _timed(corpus, result)
            if result.compared:
                quoted.append(with_links(run, corpus))
            else:
                unquoted.append(corpus)
            if failure:
                failures.append(failure)
        quoted += with_excerpts(run, unquoted, planned.context)
        stamp = planned.stamp.model_dump() if planned.stamp else None
        return with_outcomes(summarise(planned.sides, quoted, failures, stamp), verdicts)


def compare_sides(context: int | None, repeats: Repeats, worker: Worker, job: Job) -> JobResult:
    """Run an old and a new side, and find and quote what differs while the tree is open."""
    # Repeated runs are compared with each other, and the result of a commit is stored whole.
    is_stored = any(side.build and side.build.source.commit for side in job.sides)
    unparsed = repeats.runs == 1 and not is_stored
    with worker.open(job) as entry:
        run_once = partial(run_side, worker, entry.tree, usage=repeats.timings, unparsed=unparsed)
        result = run_sides(job, run_once, repeats, worker.cores, entry.warnings)
        sides = without_equal_records(result.sides["old"], result.sides["new"])
        result = result._replace(sides=sides)
        corpus = compare_corpus(job, old_side_of_job(job, result), result)
        try:
            corpus = quoted_from(entry.tree, worker.spread, corpus, context)
        except CorporaError:
            return result  # The findings stand. The caller tries to quote them, and says why not.
    sides = {name: replace(sides[name], findings=(), flaky=(), outputs=None) for name in sides}
    return result._replace(sides=sides, compared=corpus)


def details_are_alike(job: Job) -> bool:
    settings = [side.definition.settings for side in job.sides]
    listed = [(each.format, each.fields.detail if each.fields else []) for each in settings]
    return listed[0] == listed[-1]


def old_side_of_job(job: Job, result: JobResult) -> OldSide:
    return OldSide(result.sides["old"], details_are_alike(job))


def compare_corpus(job: Job, before: OldSide, result: JobResult) -> CorpusDiff:
    """The difference between an old side and the "new" side of a job."""
    old, new, isolated = before.result, result.sides["new"], result.left_out
    if isolated:
        old = old.narrowed(lambda path: path not in isolated)
    if not before.has_detail:
        old, new = old.without_detail(), new.without_detail()
    difference = diff(old, new, job.definition("new").settings.tolerance)
    warnings, changes = [*result.warnings, *before.warnings], difference.changes
    if old.failure:
        warnings.append(
            "the old side crashed, so no findings were compared. --isolate compares the other files"
        )
    for crash in result.isolated.get("old", ()) if "new" not in result.isolated else ():
        mended = Change(Finding(crash.files[0], 0, 0, crash.kind, crash.summary), None, "crash")
        changes = sorted([*changes, mended], key=lambda change: change.finding[:4])
    read = {"old": files_read(old), "new": files_read(new)}
    endings = {}
    for name, side in (("old", old), ("new", new)):
        if crashes := [
            *side.crashes,
            *result.isolated.get(name, ()),
            *filter(None, [side.failure]),
        ]:
            endings[name] = [each._replace(report="", log=None, last_read=None) for each in crashes]
    return CorpusDiff(
        job.pin,
        old_findings=len(old.findings) + old.set_aside,
        new_findings=len(new.findings) + new.set_aside,
        changes=changes,
        run_changes=difference.run_changes,
        patch=difference.patch,
        tolerated=difference.tolerated,
        flaky=_flaky("old", old) + _flaky("new", new),
        read={name: None if paths is None else len(paths) for name, paths in read.items()},
        exit_codes=_exit_codes(old, new),
        stderr={"old": printed_only_by(old, new), "new": printed_only_by(new, old)},
        endings=endings,
        isolated=isolated,
        reused=[
            name
            for name, side in result.sides.items()
            if any(m.reused for m in side.measurements[:1])
        ],
        redefined=before.redefined,
        revised=before.revised,
        warnings=warnings,
    )


def _flaky(name: SideName, side: SideResult) -> list[Flaky]:
    seen: Counter[Finding] = Counter()
    for run in side.flaky:
        seen.update(set(run))
    return [Flaky(name, finding, seen[finding]) for finding in in_order(seen)]


def _exit_codes(old: SideResult, new: SideResult) -> dict[str, int | None]:
    were, are = ([run.exit_code for run in side.records] for side in (old, new))
    shared = [code for code in were if code in are]
    was, now = differing_codes(were, are) or ((shared or were)[0], (shared or are)[0])
    return {"old": was, "new": now}


def _timed(corpus: CorpusDiff, result: JobResult) -> CorpusDiff:
    seconds, cpu_seconds, peak_bytes = {}, {}, {}
    for name, side in result.sides.items():
        if side.failure:
            continue
        seconds[name] = round(min(each.seconds for each in side.measurements), 3)
        if used := [each.usage for each in side.measurements if each.usage]:
            cpu_seconds[name] = [round(each.cpu_seconds, 3) for each in used]
            peak_bytes[name] = Usage.total(used).peak_bytes
    return replace(corpus, seconds=seconds, cpu_seconds=cpu_seconds, peak_bytes=peak_bytes)


def summarise(
    sides: SideNames,
    corpora: Iterable[CorpusDiff],
    failures: Iterable[Failure],
    shard: Mapping[str, Any] | None = None,
) -> DiffResult:
    """One result, which does not depend on the order in which the corpora ended."""
    compared, failed = sorted(corpora, key=_by_name), sorted(failures, key=_by_name)
    return DiffResult(sides, compared, failed, list(_shifts(compared)), shard)


def _by_name(each: CorpusDiff | Failure) -> str:
    return each.pin.repo.lower()


def _shifts(corpora: Sequence[CorpusDiff]) -> Iterator[Shift]:
    moves: dict[tuple[str, str], list[Decimal]] = {}
    for corpus in corpora:
        for change in corpus.changes:
            old, new = change.old, change.new
            if not (old and new) or old.value is None or new.value is None:
                continue
            if move := exact(new.value) - exact(old.value):
                language = (new.message if is_count(new) else language_of(new.path)) or OTHER
                moves.setdefault((new.kind, language), []).append(move)
    for (kind, language), own in sorted(moves.items()):
        up = sum(move > 0 for move in own)
        net, largest = sum(own, Decimal()), max(max(own), min(own), key=abs)
        yield Shift(kind, language, up, len(own) - up, _number(net), _number(largest))


def _number(value: Decimal) -> float:
    return int(value) if value == int(value) else float(value)
