"""The baselines' part of `update`: which are due, how each compares, and their new content."""

import gc
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from corpora.cache.entries import Verified
from corpora.comparison.blessing import (
    StoredBaseline,
    has_same_settings,
    header_for,
    refuse_new_defects,
    stored_baseline,
)
from corpora.comparison.running import JobResult, Repeats, failure_of_job, run_sides
from corpora.documents.formats.manifest import Entry
from corpora.documents.settings.config import BUILTIN
from corpora.errors import CorporaError
from corpora.model.pins import Failure, Pin
from corpora.model.results import SideResult
from corpora.model.text import counted, some
from corpora.model.upkeep import BaselineState
from corpora.runner.jobs import Job, Worker, failure_of
from corpora.runner.run import Run
from corpora.runner.sides import run_side
from corpora.workspace import Workspace
from corpora.workspace.baseline_files import baseline_path, orphans, write_baseline
from corpora.workspace.drafts import Draft
from corpora.workspace.reading import shown

T = TypeVar("T")
Observe = Callable[[Worker, Job, Verified, Mapping[str, SideResult]], T]
"""Works on a job's open tree, and is given the result of each measurer that has run already."""

_SIDE = "baseline of "
_FIRST = "The first baseline of this corpus."


@dataclass
class BaselineUpkeep:
    """Reviews each run as it ends, so that only a few corpora's findings are held at a time."""

    run: Run
    reason: str | None
    force: bool
    scratch: Path | None
    """Where new baselines wait until it is known which are wanted. None makes none."""
    _reviews: dict[tuple[str, str], BaselineState | Failure] = field(default_factory=dict)

    @property
    def measurers(self) -> list[str]:
        known = {*BUILTIN, *self.run.workspace.config.measurers}
        return [name for name in self.run.workspace.blessed_measurers() if name in known]

    def is_due(self, measurer: str, repo: str, locked: Collection[str]) -> bool:
        return repo in locked or os.path.lexists(baseline_path(self.run.workspace, measurer, repo))

    def unreviewed(self, repo: str, locked: Collection[str]) -> list[str]:
        """The measurers whose baseline of a corpus is due, and that have not run on it yet."""
        due = [name for name in self.measurers if self.is_due(name, repo, locked)]
        return [name for name in due if (name, repo) not in self._reviews]

    def job(self, entry: Entry, others: Mapping[str, str], measurers: Sequence[str]) -> Job:
        """A job with a side for each measurer's baseline, and with the sides in `others`."""
        (job,) = self.run.jobs([entry], **others, **{_SIDE + name: name for name in measurers})
        return job

    def measure(
        self, jobs: Sequence[Job], observe: Observe[T]
    ) -> tuple[dict[Pin, T], tuple[Failure, ...]]:
        """Run the jobs, and review their baselines. Return what `observe` makes of other sides."""
        observed, failures = {}, {}
        stream = self.run.stream("Measuring", partial(_run_once, observe), jobs)
        with _few_collections(), closing(stream) as ended:
            for job, outcome in ended:
                if isinstance(outcome, Failure):
                    failures[job] = outcome
                    continue
                observation, results = outcome
                if observation is not None:
                    observed[job] = observation
                for each, result in zip(_baseline_jobs(job), results, strict=True):
                    key = each.definition("new").name, job.pin.repo
                    self._reviews[key] = self._review(each, result)
        return (
            {job.pin: observed[job] for job in jobs if job in observed},
            tuple(failures[job] for job in jobs if job in failures),
        )

    def _review(self, job: Job, result: JobResult) -> BaselineState | Failure:
        try:
            return failure_of_job(self.run, job, result) or self._compare(job, result)
        except CorporaError as error:
            return self.run.located(failure_of(job.pin, error))

    def _compare(self, job: Job, result: JobResult) -> BaselineState:
        workspace, measurer = self.run.workspace, job.definition("new").name
        path = baseline_path(workspace, measurer, job.pin.repo)
        state = BaselineState(measurer, job.pin.repo, shown(path), "new")
        stored = stored_baseline(workspace, job, result)
        header = header_for(job, result, self.reason or _FIRST)
        if stored.header and stored.difference and not stored.difference.differs:
            state = state._replace(state="current")
            if has_same_settings(stored.header, header):
                return state
            # The findings are those that were accepted, so their reason stands.
            header = header._replace(reason=stored.header.reason)
            state = state._replace(has_old_header=True)
        elif os.path.lexists(path):
            detail, has_diff = _what_changed(stored, job.pin), stored.difference is not None
            state = state._replace(state="changed", detail=detail, has_diff=has_diff)
        if self.scratch is not None:
            if not self.force:
                refuse_new_defects(job, result, stored)
            now = result.sides["new"]
            write_baseline(self._waiting, header, now.findings, now.outputs)
        return state

    @property
    def _waiting(self) -> Workspace:
        assert self.scratch is not None
        (folder := self.scratch / "workspace").mkdir(exist_ok=True)
        return replace(self.run.workspace, root=folder, folder=folder)

    def finish(
        self, locked: Collection[str], draft: Draft
    ) -> tuple[tuple[BaselineState, ...], tuple[Failure, ...]]:
        """Draft the baselines that are due, and the deletion of those that nothing can check."""
        workspace, states, failures = self.run.workspace, [], []
        for (measurer, repo), review in sorted(self._reviews.items()):
            if not self.is_due(measurer, repo, locked):
                continue
            if isinstance(review, Failure):
                failures.append(review)
                continue
            states.append(review)
            if self.scratch and (new := baseline_path(self._waiting, measurer, repo)).exists():
                draft.put(baseline_path(workspace, measurer, repo), new.read_bytes())
        pinned = [entry.repo for entry in self.run.manifest.corpora]
        for measurer in workspace.blessed_measurers():
            is_known = measurer in self.measurers
            for path in orphans(workspace, measurer, pinned if is_known else ()):
                state = BaselineState(
                    measurer, path.stem.replace("+", "/"), shown(path), "orphaned"
                )
                if not is_known:
                    detail = "goes, since the configuration no longer has that measurer"
                    state = state._replace(state="changed", detail=detail)
                states.append(state)
                draft.put(path, None)
        return tuple(states), tuple(failures)


@contextmanager
def _few_collections() -> Iterator[None]:
    """Findings hold no cycles, and searching them for some takes a third of a large run."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _baseline_jobs(job: Job) -> list[Job]:
    sides = [side for side in job.sides if side.name.startswith(_SIDE)]
    return [replace(job, sides=(side._replace(name="new"),)) for side in sides]


def _run_once(observe: Observe[T], worker: Worker, job: Job) -> tuple[T | None, list[JobResult]]:
    others = tuple(side for side in job.sides if not side.name.startswith(_SIDE))
    results, done = [], {}
    with worker.open(job) as entry:
        for each in _baseline_jobs(job):
            result = run_sides(each, partial(run_side, worker, entry.tree), Repeats(), 1, ())
            results.append(result)
            done[each.definition("new").name] = result.sides["new"]
        observed = observe(worker, replace(job, sides=others), entry, done) if others else None
    return observed, results


def _what_changed(stored: StoredBaseline, pin: Pin) -> str:
    if stored.header is None:
        return "cannot be read, as after a merge conflict, so its changes are unknown"
    if (difference := stored.difference) is None:
        return f"is of {stored.header.pin.sha[:12]}, and the pin is now {pin.sha[:12]}"
    parts = [f"{count} {name}" for name, count in difference.totals._asdict().items() if count]
    if difference.crashes:
        parts.append(f"a new crash on {some(difference.crashes, 3)}")
    if difference.run_changes:
        parts.append(f"{counted(len(difference.run_changes), 'change')} in how the tool ran")
    kinds = f" ({some(sorted(difference.kinds), 5)})" if difference.kinds else ""
    return f"differs: {', '.join(parts)}{kinds}"
