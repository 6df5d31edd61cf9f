"""The order of a hunt: the real files, then batches of mutants until the time is up."""

import posixpath
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice
from random import Random
from typing import Any

from corpora.licenses.files import license_files
from corpora.model.hunting import Bug, HuntResult
from corpora.model.pins import Failure, Pin
from corpora.model.text import counted, some
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, Worker, attempt, builds_of
from corpora.runner.pool import run_locally
from corpora.runner.run import Run
from corpora.runner.shards import parse_shard
from corpora.search.hunt.batches import Haul, InputBatch, examine, survey
from corpora.search.hunt.cases import investigate
from corpora.search.hunt.checks import Sighting
from corpora.search.hunt.material import Material, Syntax
from corpora.search.hunt.tools import OutOfTime, Tool, rewrite_trials, tool_on
from corpora.search.relations.verdicts import declared_relations

_GRACE_SECONDS = 60
"""How long the reductions may go on once the time is up."""
_SECONDS_AFTER_INTERRUPT = 3
_TRIES = 3
"""How many inputs with the same sighting are looked into, if the first are not confirmed."""
_CLUSTER_BATCHES = 32
_PROGRESS_STEPS = 10
_Key = tuple[str, str, str]


@dataclass(frozen=True, eq=False, repr=False)
class _Task(Job):
    """Something to do with the tool on one corpus."""

    work: Callable[[Tool], Any] = field(kw_only=True)
    patience: float = field(kw_only=True)
    deadline: float = field(kw_only=True)


def _perform(worker: Worker, task: Job, tree: Tree | None = None) -> Any:
    """Do a task, unless its time is up. The corpus is opened if its `tree` is not given."""
    assert isinstance(task, _Task)
    if tree is None:
        with worker.open(task) as entry:
            return _perform(worker, task, entry.tree)
    try:
        result = task.work(tool_on(worker, tree, task.side("new"), task.patience, task.deadline))
    except OutOfTime:
        return None
    return _placed(result, task, tree) if isinstance(result, Bug) else result


def _placed(bug: Bug, job: Job, tree: Tree) -> Bug:
    """The bug with its corpus's licence, and with paths from the root of the repository."""
    from_root = partial(posixpath.join, job.definition("new").dir)
    case = bug.case._replace(
        license=job.license,
        license_files={each.path: each.text.encode() for each in license_files(tree)},
        path=from_root(bug.case.path),
        files={from_root(path): data for path, data in bug.case.files.items()},
    )
    return bug._replace(
        case=case, edit=bug.edit and bug.edit._replace(path=from_root(bug.edit.path))
    )


class Hunt:
    """One hunt. Its inputs depend on the seed alone, and the time decides only how many run."""

    def __init__(self, run: Run, jobs: Sequence[Job], seconds: float, seed: int) -> None:
        self._run, self._jobs, self._seconds, self._seed = run, jobs, seconds, seed
        self._settings = jobs[0].definition("new").settings
        self._shard, self._shards = parse_shard(run.options.get("shard") or "1/1")
        self._is_local = (run.options.get("executor") or "local") == "local"
        self._trees: dict[Pin, Tree] = {}
        self._patience: dict[Pin, float] = {}
        self._material: dict[Pin, Material] = {}
        self._failures: dict[Pin, Failure] = {}
        self._tried: Counter[str] = Counter()
        self._read: dict[Pin, int] = {}
        self._mutants = self._steps_shown = 0
        self._suspects: dict[_Key, tuple[Job, InputBatch, Sighting]] = {}
        self._counts: Counter[_Key] = Counter()
        self._attempts: Counter[_Key] = Counter()
        self._unconfirmed: dict[_Key, str] = {}
        self._bugs: dict[_Key, Bug] = {}
        self._ids: set[str] = set()
        self._notes: list[str] = []
        self._late: set[str] = set()

    @property
    def _real_files(self) -> int:
        return sum(self._read.values())

    def result(self) -> HuntResult:
        interrupted = False
        with ExitStack() as self._held:
            self._worker = self._held.enter_context(self._run.local_worker())
            if self._is_local:
                self._held.enter_context(self._run.built(builds_of(self._jobs)))
            self._started = time.time()
            self._deadline = self._started + self._seconds
            self._run.progress.start("Hunting", _PROGRESS_STEPS)
            try:
                self._hunt_real_files()
                self._hunt_mutants()
            except KeyboardInterrupt:
                interrupted = True
                with suppress(KeyboardInterrupt):
                    self._confirm_quickly()
            finally:
                self._run.progress.finish()
        if rewrite_trials(self._settings) and self._read and not self._tried["rewrite"]:
            self._notes.append("The tool changed no file, so no rewrite was checked.")
        if self._late:
            late = some(sorted(self._late))
            self._notes.append(f"The time was up before every trial of the real files of {late}.")
        bugs: dict[str, Bug] = {}
        for key, bug in self._bugs.items():
            earlier = bugs.get(bug.id, bug._replace(inputs=0))
            bugs[bug.id] = earlier._replace(inputs=earlier.inputs + self._counts[key])
        return HuntResult(
            self._jobs[0].definition("new").name,
            self._seed,
            time.time() - self._started,
            list(bugs.values()),
            self._real_files,
            self._mutants,
            dict(+self._tried),
            [summary for key, summary in self._unconfirmed.items() if key not in self._bugs],
            list(dict.fromkeys(self._notes)),
            list(self._failures.values()),
            interrupted,
        )

    def _hunt_real_files(self) -> None:
        """However short the time is, the real files of the first corpus go through each trial."""
        patience = max(self._settings.file_timeout, self._seconds / 4)
        surveys = []
        for job in self._jobs:
            work = partial(survey, f"{self._seed} {job.pin.repo}")
            surveys.append(self._task(job, work, self._real_deadline(job), patience))
        for task, haul in self._execute(surveys):
            if haul:
                self._patience[task.pin] = 10 + 3 * haul.seconds
                self._material[task.pin] = haul.material
                self._read[task.pin] = haul.read
                self._record(task, InputBatch(()), haul)
            elif task.pin not in self._failures:
                self._late.add(task.pin.repo)
        self._investigate()
        for trial in rewrite_trials(self._settings):
            mine = self._usable()[self._shard - 1 :: self._shards]
            self._examine([(job, InputBatch([trial])) for job in mine])

    def _real_deadline(self, job: Job) -> float:
        return self._deadline + (self._settings.timeout if job is self._jobs[0] else 0)

    def _usable(self) -> list[Job]:
        return [job for job in self._jobs if job.pin in self._material]

    def _hunt_mutants(self) -> None:
        batches = islice(self._batches(), self._shard - 1, None, self._shards)
        size = 2 * self._worker.cores if self._is_local else _CLUSTER_BATCHES
        made = 0
        while time.time() < self._deadline and (wave := list(islice(batches, size))):
            wave = [(job, batch) for job, batch in wave if job.pin not in self._failures]
            self._examine(wave)
            made += sum(batch.material is not None for _, batch in wave)
            if made >= 8 and not self._mutants:
                self._notes.append("The tool read none of the mutants, so no more were made.")
                return
            if all(job.pin in self._failures for job in self._usable()):
                return

    def _batches(self) -> Iterator[tuple[Job, InputBatch]]:
        """Batches of mutants without end, and among the first, the relations on the real files."""
        relations = [name for name in declared_relations(self._settings) if name != "rerun"]
        real = [(job, InputBatch([name])) for name in relations for job in self._usable()]
        syntax: dict[str, Syntax] = {}
        random = Random(self._seed)
        for job in self._usable():
            for language, own in self._material[job.pin].syntax.items():
                syntax.setdefault(language, Syntax()).add(own, random)
        jobs = [job for job in self._usable() if self._material[job.pin].by_sort.kept]
        if not jobs:
            if self._real_files:
                self._notes.append(
                    "There are no mutants, since it read no file that has a grammar."
                )
            yield from real
            return
        rewrites = rewrite_trials(self._settings, of_mutants=True)
        for number in count():
            job, cut = random.choice(jobs), number % 5 == 2
            further = random.choice(["rerun", *relations])
            trials = ["report"] if cut else ["report", *rewrites, further]
            yield (
                job,
                InputBatch(trials, f"{self._seed} {number}", self._material[job.pin], syntax, cut),
            )
            if real and number % 2:
                yield real.pop(0)

    def _examine(self, batches: Sequence[tuple[Job, InputBatch]]) -> None:
        tasks = {}
        for job, batch in batches:
            deadline = self._deadline if batch.material else self._real_deadline(job)
            tasks[self._task(job, partial(examine, batch), deadline)] = batch
        for task, haul in self._execute(list(tasks)):
            if haul:
                self._mutants += haul.read
                self._record(task, tasks[task], haul)
                if haul.is_cut_short and not tasks[task].material:
                    self._late.add(task.pin.repo)
        self._investigate()

    def _record(self, job: Job, batch: InputBatch, haul: Haul) -> None:
        for trial in haul.trials:
            self._tried[trial] += haul.read if batch.material else self._read[job.pin]
        for sighting in haul.sightings:
            key = sighting.key
            self._counts[key] += 1
            if key not in self._bugs and self._attempts[key] < _TRIES:
                self._suspects.setdefault(key, (job, batch, sighting))
                self._unconfirmed[key] = f"{sighting.summary} ({job.pin.repo})"

    def _investigate(self, deadline: float | None = None) -> None:
        """Confirm and reduce what is new. A reduction stops at the deadline."""
        deadline = deadline or max(self._deadline, time.time()) + _GRACE_SECONDS
        tasks = {
            self._task(job, partial(investigate, batch, sighting, self._ids), deadline): key
            for key, (job, batch, sighting) in self._suspects.items()
        }
        for task, found in self._execute(list(tasks)):
            key = tasks[task]
            if isinstance(found, Bug):
                self._bugs[key] = found
            elif found:
                self._notes.append(found)
                del self._unconfirmed[key]
            del self._suspects[key]
            self._attempts[key] += 1
            if isinstance(found, Bug) and found.id not in self._ids:
                self._ids.add(found.id)
                self._run.progress.note(f"found {found.id}: {found.summary}")

    def _confirm_quickly(self) -> None:
        """After an interrupt, confirm what has been seen so far. A hang would take too long."""
        self._suspects = {key: each for key, each in self._suspects.items() if key[0] != "hang"}
        self._investigate(time.time() + _SECONDS_AFTER_INTERRUPT)

    def _task(
        self, job: Job, work: Callable[[Tool], Any], deadline: float, patience: float = 0
    ) -> _Task:
        return _Task(
            *(job.pin, job.license, job.url, job.sides),
            fallbacks=job.fallbacks,
            work=work,
            patience=patience or self._patience[job.pin],
            deadline=deadline,
        )

    def _execute(self, tasks: Sequence[Job]) -> Iterator[tuple[Any, Any]]:
        """Each task with its result, as it ends. That of a task which failed is None."""
        if not tasks:
            return
        if self._is_local:
            work = partial(attempt, self._perform_here, self._worker)
            ended = run_locally(work, tasks, self._worker.cores)
        else:
            quiet = replace(self._run, options=self._run.options | {"progress": None})
            ended = quiet.stream("Hunting", _perform, tasks)
        with closing(ended):
            for task, result in ended:
                if isinstance(result, Failure):
                    self._failures.setdefault(task.pin, self._run.located(result))
                yield task, None if isinstance(result, Failure) else result
                self._show_progress()

    def _perform_here(self, worker: Worker, task: Job) -> Any:
        """On this machine a corpus stays open, so that it is not verified for every batch."""
        if task.pin not in self._trees:
            self._trees[task.pin] = self._held.enter_context(worker.open(task)).tree
        return _perform(worker, task, self._trees[task.pin])

    def _show_progress(self) -> None:
        share = min(1, (time.time() - self._started) / self._seconds)
        while self._steps_shown < int(share * _PROGRESS_STEPS):
            self._steps_shown += 1
            inputs = counted(self._real_files + self._mutants, "input")
            self._run.progress.advance(f"{inputs}, {counted(len(self._ids), 'bug')}")
