"""Corpora's jobs on a cluster: what is sent with them, and what a worker must have."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import corpora
from corpora.cache.layout import corpus_root
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.errors import WorkerError
from corpora.model.pins import Failure
from corpora.runner.cluster import run_on_cluster
from corpora.runner.jobs import Job, JobOptions, R, Work, Worker, attempt, builds_of
from corpora.tool.programs import missing_program


def run_remotely(
    work: Work[R], jobs: Sequence[Job], options: JobOptions, address: str
) -> Generator[tuple[Job, R | Failure | WorkerError], None, None]:
    """Each job with its result, as it ends."""
    tools = [side.definition.settings for side in jobs[0].sides] if jobs else []
    check = partial(_worker_problem, corpora.__version__, tools, options.project)
    sent = dict(zip(_packed(jobs), jobs, strict=True))
    function = partial(_attempt_remotely, work, options)
    with closing(run_on_cluster(function, [*sent], address, check)) as ended:
        yield from ((sent[job], result) for job, result in ended)


def _packed(jobs: Sequence[Job]) -> list[Job]:
    """The jobs with the tool's files in them, since a cluster's workers lack its repository."""
    packed = {build: build.packed() for build in builds_of(jobs)}
    return [
        replace(job, sides=tuple(s._replace(build=s.build and packed[s.build]) for s in job.sides))
        for job in jobs
    ]


def _project_here(project: Path) -> Path:
    """A cluster's worker has the project at the same path, or else where it was started."""
    return project if project.is_dir() else Path.cwd()


def _attempt_remotely(work: Work[R], options: JobOptions, job: Job) -> R | Failure:
    """Do a job on a cluster's worker, with that machine's own cache."""
    worker = Worker(corpus_root(), options._replace(project=_project_here(options.project)))
    return attempt(work, worker, job)


def _worker_problem(version: str, tools: Sequence[MeasurerSettings], project: Path) -> str | None:
    """Why this process cannot be given jobs, or None if it can."""
    if corpora.__version__ != version:
        return f"it has corpora {corpora.__version__}. Install {version} there."
    for settings in tools:
        if program := missing_program(settings, _project_here(project)):
            return f"it lacks the measured tool: {program}"
    return None
