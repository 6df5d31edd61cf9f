"""From a command's arguments to results: choose corpora, make jobs, take a shard, and run it."""

import os
import uuid
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import corpora
from corpora.cache.layout import corpus_root
from corpora.cache.workspaces import remember
from corpora.documents.formats.manifest import Entry, Manifest
from corpora.documents.formats.shards import Stamp
from corpora.documents.remotes import checked_remote, mirror_urls, remote_url
from corpora.documents.settings.definitions import Definition, digest
from corpora.errors import InvalidDocument, Problem, UsageError, WorkerError
from corpora.model.differences import SideNames
from corpora.model.options import Options
from corpora.model.pins import Failure, Pin
from corpora.model.progress import Progress
from corpora.model.text import counted, did_you_mean, some
from corpora.runner.corpus_scope import in_scope
from corpora.runner.durations import Durations
from corpora.runner.jobs import (
    Job,
    JobOptions,
    Side,
    Work,
    Worker,
    attempt,
    builds_of,
    failure_of,
)
from corpora.runner.languages import with_languages
from corpora.runner.pool import Pool, run_locally
from corpora.runner.shards import heaviest_first, parse_shard, partition, work_of
from corpora.system.processes import worker_count
from corpora.workspace import Workspace, open_workspace
from corpora.workspace.discovery import config_source
from corpora.workspace.reading import read_json, shown

if TYPE_CHECKING:
    from corpora.runner.builds import Build
    from corpora.runner.repository import Repository

R = TypeVar("R")

_MISSPELLED = 0.9
"""Two names of repositories that are this alike differ by a slip, such as one letter."""


@dataclass(frozen=True)
class Run:
    """A workspace, and the user's options for working on its corpora."""

    workspace: Workspace
    manifest: Manifest
    options: Options
    renewal: str = ""
    """Names this run, if it is to make its builds and environments afresh."""
    _working_builds: dict[str, "Build | None"] = field(default_factory=dict)

    @property
    def progress(self) -> Progress:
        return self.options.get("progress") or Progress()

    @property
    def cache(self) -> Path:
        return corpus_root(self.options.get("cache_dir"))

    def scope(self, repos: Sequence[str]) -> list[Entry]:
        """The entries that the arguments name, before any are left to other shards."""
        everything = self.options.get("all", False)
        return in_scope(self.workspace, self.manifest, repos, everything=everything)

    def scope_or_all(self, repos: Sequence[str], verb: str) -> list[Entry]:
        """The same, but every entry while nothing is locked or named."""
        if not (repos or self.options.get("all") or self.manifest.locked):
            self.options["all"] = True
            everything = counted(len(self.scope(())), "candidate")
            self.progress.note(f"Nothing is locked yet, so this {verb} every entry ({everything}).")
        return self.scope(repos)

    def every_pin(self, repos: Sequence[str], *, locked: bool) -> list[Entry]:
        """The named entries, or else the whole manifest. `locked` narrows it to the locked set."""
        if locked and (repos or self.options.get("all")):
            raise UsageError("--locked goes with neither repositories nor --all. Give one of them.")
        if repos or locked or not self.manifest.corpora:
            return self.scope(repos)
        return list(self.manifest.corpora)

    def urls(self, repo: str, remote: str | None = None) -> list[str]:
        """List where to fetch a repository from. The flag beats the variable beats the file.

        `remote` stands in for the file's, for a corpus that is being added.
        """
        root, remote = self.workspace.root, remote or self.workspace.config.remote_of(repo)
        flag, variable = self.options.get("remote"), os.environ.get("CORPORA_REMOTE")
        if mirror := flag or variable:
            try:
                return mirror_urls(checked_remote(mirror), remote, repo, root)
            except ValueError as error:
                raise UsageError(f"{'--remote' if flag else 'CORPORA_REMOTE'} {error}") from None
        return [remote_url(remote, repo, root)]

    def job(self, pin: Pin, licence: str, *sides: Side) -> Job:
        url, *fallbacks = self.urls(pin.repo)
        return Job(pin, licence, url, sides, fallbacks=tuple(fallbacks))

    def jobs(
        self,
        entries: Sequence[Entry],
        builds: Mapping[str, "Build"] | None = None,
        /,
        **measurers: str,
    ) -> list[Job]:
        """A job for each entry. Each keyword names a side, and its value that side's measurer.

        `builds` gives sides their revision of the tool. The default is the working tree.
        """
        own = {
            side: (builds or {}).get(side) or self.working_build(name)
            for side, name in measurers.items()
        }
        jobs = [
            self.job(
                entry.pin,
                entry.license,
                *(
                    Side(side, self.definition(name, entry.repo), own[side])
                    for side, name in measurers.items()
                ),
            )
            for entry in entries
        ]
        if unfrozen := [
            job.pin.repo
            for job in jobs
            if any(s.definition.deps and s.definition.frozen is None for s in job.sides)
        ]:
            raise UsageError(
                f'the "deps" of {some(unfrozen)} are not frozen, or have changed since. '
                "Run `corpora freeze`, and commit corpora/deps."
            )
        return jobs

    def working_build(self, measurer: str) -> "Build | None":
        """The tool as it is now, if the measurer says how to build it."""
        if measurer not in self._working_builds:
            build = None
            if (settings := self.workspace.config.settings(measurer)).build:
                from corpora.runner.builds import plan_build

                with self.repository(measurer, [None]) as repository:
                    commit = repository.commit("HEAD") if repository.is_bare else None
                    build = plan_build(settings, repository, commit, self.cache)
                for warning in build.warnings:
                    self.progress.note(warning)
            self._working_builds[measurer] = build
        return self._working_builds[measurer]

    def repository(
        self, measurer: str, wanted: Sequence[str | None]
    ) -> AbstractContextManager["Repository"]:
        """The repository of a measurer's tool, with these revisions in it."""
        from corpora.runner.repository import open_repository

        if (build := self.workspace.config.settings(measurer).build) is None:
            raise UsageError(
                f'--base needs to know how to build "{measurer}". Add '
                f"[measurers.{measurer}.build], and run it from {{build}} or {{source}}."
            )
        offline = self.options.get("offline", False)
        return open_repository(build.repo, self.workspace.root, self.cache, wanted, offline=offline)

    def definition(self, measurer: str, repo: str | None = None) -> Definition:
        """A measurer as it applies to a corpus, with the languages whose files it should read."""
        config = self.workspace.config
        return with_languages(config.definition(measurer, repo), config, self._languages)

    @cached_property
    def _languages(self) -> frozenset[str]:
        return frozenset(entry.language for entry in self.manifest.corpora)

    def shard(self, jobs: Sequence[Job], *purpose: object) -> tuple[list[Job], Stamp | None]:
        """The jobs of this shard, and its stamp. `purpose` is JSON that all shards must share."""
        if (shard := self.options.get("shard")) is None:
            return list(jobs), None
        index, count = parse_shard(shard)
        shards = partition(self._sizes(jobs), count)
        releases: dict[str, str | None] = {}
        measurers = {job.pin.key: [self._identity(s, releases) for s in job.sides] for job in jobs}
        if any(side.replaced for job in jobs for side in job.sides):
            # The paths that the user gave for the programs may differ from machine to machine.
            purpose = tuple(
                each._replace(old="", new="") if isinstance(each, SideNames) else each
                for each in purpose
            )
        plan = digest([corpora.__version__, purpose, shards, measurers])
        mine = set(shards[index - 1])
        stamp = Stamp(index=index, count=count, plan=plan, pins=sorted(mine))
        return [job for job in jobs if job.pin.key in mine], stamp

    def _identity(self, side: Side, releases: dict[str, str | None]) -> list[object]:
        """What a side runs, in terms that are equal on every machine that runs the same."""
        from corpora.runner.keys import BuildSite
        from corpora.runner.releases import release_of

        definition, settings = side.definition, side.definition.settings
        if (command := digest([settings.command, settings.setup, settings.env])) not in releases:
            releases[command] = release_of(settings, BuildSite(self.workspace.root, self.cache))
        if side.replaced:
            definition = replace(definition, settings=settings.with_program("tool"))
        built = side.build and side.build.stamp
        return [definition.name, definition.fingerprint, built, releases[command]]

    def stream(
        self, action: str, work: Work[R], jobs: Sequence[Job]
    ) -> Generator[tuple[Job, R | Failure], None, None]:
        """Each job with its result or failure, as it ends. Close it if you stop early."""
        self.progress.start(action, len(jobs))
        try:
            with self._executing(work, jobs) as ended:
                for job, result in ended:
                    self.progress.advance(job.pin.repo)
                    if isinstance(result, WorkerError):
                        result = failure_of(job.pin, result)
                    yield job, self.located(result) if isinstance(result, Failure) else result
        finally:
            self.progress.finish()

    def each(
        self, action: str, work: Work[R], jobs: Sequence[Job]
    ) -> tuple[dict[Job, R], tuple[Failure, ...]]:
        """The results and the failures, both in the order of the jobs."""
        ended = dict(self.stream(action, work, jobs))
        results = [(job, ended[job]) for job in jobs]
        return (
            {job: result for job, result in results if not isinstance(result, Failure)},
            tuple(result for _, result in results if isinstance(result, Failure)),
        )

    def located(self, failure: Failure) -> Failure:
        """The failure, with the place of its corpus in the manifest."""
        line = self._lines.get(failure.pin.repo)
        return failure._replace(file=shown(self.workspace.manifest_path), line=line)

    @cached_property
    def _lines(self) -> Mapping[str, int]:
        line = read_json(self.workspace.manifest_path).line
        return {
            each.repo: line("corpora", n, "repo") for n, each in enumerate(self.manifest.corpora)
        }

    @contextmanager
    def _executing(
        self, work: Work[R], jobs: Sequence[Job]
    ) -> Iterator[Iterator[tuple[Job, R | Failure | WorkerError]]]:
        durations = Durations(self.cache, self.workspace.manifest_path)
        jobs = self._ordered(jobs, durations)
        if (address := self.options.get("executor") or "local") != "local":
            from corpora.runner.remote import run_remotely

            with closing(run_remotely(work, jobs, self._job_options, address)) as remotely:
                yield remotely
            return
        with self.local_worker() as worker, self.built(builds_of(jobs)):
            # While as many corpora as there are cores are measured, as many more are fetched.
            timed = partial(durations.timed, work)
            running = run_locally(partial(attempt, timed, worker), jobs, 2 * worker.cores)
            with closing(running) as locally:
                yield locally
            if not self.options.get("no_cache"):
                durations.save()

    @property
    def _job_options(self) -> JobOptions:
        offline, no_cache = self.options.get("offline", False), self.options.get("no_cache", False)
        timeout = self.options.get("timeout")
        return JobOptions(self.workspace.root, offline, timeout, no_cache, self.renewal)

    @contextmanager
    def local_worker(self) -> Iterator[Worker]:
        """This machine's cache and cores."""
        remember(self.cache, self.workspace.manifest_path)
        cores = worker_count(self.options.get("jobs"))
        with closing(Pool(cores)) as pool:
            yield Worker.local(self.cache, self._job_options, pool.spread, cores)

    @contextmanager
    def built(self, builds: Sequence["Build"]) -> Iterator[list[Mapping[str, Path]]]:
        """Build here, before any corpus, so that a failed build is one error for the run."""
        with ExitStack() as held:
            folders: list[Mapping[str, Path]] = []
            for build in builds:
                from corpora.runner.builds import built
                from corpora.runner.keys import BuildSite

                site = BuildSite(self.workspace.root, self.cache, self.renewal)
                folders.append(held.enter_context(built(build, site, self.progress.note)))
            yield folders

    def _sizes(self, jobs: Sequence[Job]) -> Mapping[str, int | None]:
        """The work that the observations show, by key. A moved pin is about as large as before."""
        seen = self.workspace.observations().observations
        sizes = {each.repo: work_of(each) for each in seen.values()}
        sizes |= {key: work_of(each) for key, each in seen.items()}
        return {job.pin.key: sizes.get(job.pin.key, sizes.get(job.pin.repo)) for job in jobs}

    def _ordered(self, jobs: Sequence[Job], durations: Durations) -> Sequence[Job]:
        """Longest first, so that the run does not end with one large corpus on its own."""
        if all(durations.of(job) is not None for job in jobs):
            return sorted(jobs, key=lambda job: -(durations.of(job) or 0))
        try:
            rank = {key: n for n, (key, _) in enumerate(heaviest_first(self._sizes(jobs)))}
        except InvalidDocument:
            return jobs
        return sorted(jobs, key=lambda job: rank[job.pin.key])


def _check_options(options: Options) -> None:
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    worker_count(options.get("jobs"))
    timeout, executor = options.get("timeout"), options.get("executor")
    if timeout is not None and not 0 < timeout < 1e9:
        raise UsageError(f"--timeout is {timeout:g}, and must be a number of seconds above 0.")
    if executor and executor != "local" and not executor.startswith(("tcp://", "tls://")):
        raise UsageError(f'--executor "{executor}" is neither "local" nor tcp://HOST:PORT.')


def open_run(options: Options, *, rerun: bool = False, adding: bool = False) -> Run:
    """Read the workspace. Every problem in the manifest is raised here, before git starts.

    `rerun` reuses no result, as `no_cache` does, but keeps the builds and the environments.
    `adding` allows settings for a corpus that is not pinned yet.
    """
    _check_options(options)
    workspace = open_workspace(options.get("root"))
    renewal = uuid.uuid4().hex[:12] if options.get("no_cache") else ""
    if rerun:
        options = options | {"no_cache": True}
    run = Run(workspace, workspace.manifest(), options, renewal)
    if not adding:
        _check_corpus_tables(run)
    return run


def _check_corpus_tables(run: Run) -> None:
    """Note each `[corpus."owner/name"]` that names no pin, and refuse one that misspells a pin."""
    tables, repos = run.workspace.config.corpus, [entry.repo for entry in run.manifest.corpora]
    for repo in sorted(tables.keys() - repos):
        said = f'[corpus."{repo}"] is configured but not in the manifest.'
        meant = did_you_mean(repo, [each for each in repos if each not in tables], _MISSPELLED)
        if meant and (source := config_source(run.workspace.root)):
            fix = f"{said}{meant} If not, delete the table until you have added {repo}."
            raise InvalidDocument([Problem(fix, source.text.file, source.line("corpus", repo))])
        run.progress.note(said)
