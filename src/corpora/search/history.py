"""The commits of the tool between two revisions, built and run on demand for a bisection."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from corpora.comparison.comparing import compare_corpus, old_side_of_job
from corpora.comparison.diffing import diff
from corpora.comparison.pairing import Paired
from corpora.comparison.running import (
    JobResult,
    Repeats,
    failure_of_job,
    job_results,
    run_job,
    run_sides,
)
from corpora.errors import BuildError, UsageError
from corpora.model.differences import Change, CorpusDiff
from corpora.model.kinds import matches
from corpora.model.measurements import Crash
from corpora.model.pins import Failure
from corpora.model.results import SideResult, portable
from corpora.runner.builds import Build, plan_build
from corpora.runner.jobs import Job, Worker
from corpora.runner.run import Run
from corpora.runner.sides import run_side
from corpora.search.commits import WORKING, CommitGraph
from corpora.search.probes import Probe
from corpora.search.trials import Ends, FilesByCorpus, Trials


class History:
    def __init__(self, run: Run, paired: Paired, repeat: int) -> None:
        """The sides "old" and "new" of the paired jobs are the base and the head."""
        assert paired.repository is not None
        self._run, self._repository, self._repeats = run, paired.repository, Repeats(repeat)
        self.jobs = {job.pin.repo: job for job in paired.jobs}
        base, head = paired.about["commits"]["old"], paired.about["commits"]["new"] or WORKING
        if base == head:
            raise UsageError(f"--base and --head are both {base[:12]}. Name an earlier base.")
        self.graph = CommitGraph(self._repository, base, head)
        self._builds = {}
        for commit, side in zip((base, head), paired.jobs[0].sides, strict=True):
            assert side.build is not None
            self._builds[commit] = side.build
        self.failures: list[Failure] = []
        self.compared: list[CorpusDiff] = []
        """The comparison of the ends on each corpus, without its changes."""
        self.hidden = 0
        """How many changes are of other kinds than those asked for."""

    @property
    def builds(self) -> int:
        return len({build.inputs for build in self._builds.values()})

    def subject(self, commit: str) -> str:
        if commit == WORKING:
            return "Changes that are not committed"
        return self._repository.commit(commit).subject

    def build(self, commit: str) -> Build:
        if commit not in self._builds:
            settings = next(iter(self.jobs.values())).definition("new").settings
            self._builds[commit] = plan_build(
                settings, self._repository, self._repository.commit(commit), self._run.cache
            )
        return self._builds[commit]

    def compare_ends(self, trials: Trials, kinds: Sequence[str]) -> None:
        """Compare the base with the head as `compare` does, and give `trials` the changes."""
        with job_results(self._run, "Comparing", [*self.jobs.values()], self._repeats) as ended:
            for job, result in ended:
                if isinstance(result, Failure):
                    self.failures.append(result)
                    continue
                base, head = result.sides["old"], result.sides["new"]
                tolerance = job.definition("new").settings.tolerance
                if failure := failure_of_job(self._run, job, result):
                    self.failures.append(failure)
                    changes = diff(base, head, tolerance).changes
                else:
                    corpus = compare_corpus(job, old_side_of_job(job, result), result)
                    self.compared.append(replace(corpus, changes=[], run_changes=[], flaky=[]))
                    changes = self._followed(corpus, kinds)
                if changes:
                    trials.follow(job.pin.repo, Ends(base, head, changes, tolerance))

    def _followed(self, corpus: CorpusDiff, kinds: Sequence[str]) -> list[Change]:
        followed = []
        for change in corpus.changes:
            if not kinds or change.is_fatal or any(matches(change.finding.kind, k) for k in kinds):
                followed.append(change)
            else:
                self.hidden += 1
        for change in corpus.run_changes:
            # An exit code that only follows the findings needs no commit of its own.
            if change.finding.path or change.type != "exit-code" or not corpus.changes:
                followed.append(change)
        return followed

    def run_commit(
        self, commit: str, files: FilesByCorpus, turn: int
    ) -> Mapping[str, SideResult] | None:
        """What a commit gives on some corpora, or None if it does not build."""
        results = {}
        try:
            build, jobs = self.build(commit), []
            for repo in files:
                side = self.jobs[repo].side("new")._replace(build=build, turn=turn)
                jobs.append(replace(self.jobs[repo], sides=(side,)))
            action, work = f"Trying {build.label}", partial(_run_on_files, files)
            with job_results(self._run, action, jobs, self._repeats, work) as ended:
                for job, result in ended:
                    results[job.pin.repo] = _only_side(result)
        except BuildError as error:
            self._run.progress.note(f"Stepping around a commit: {str(error).splitlines()[0]}")
            return None
        return results

    def job_between(self, repo: str, old: str, new: str) -> Job:
        job = self.jobs[repo]
        sides = (
            job.side("old")._replace(build=self.build(old)),
            job.side("new")._replace(build=self.build(new)),
        )
        return replace(job, sides=sides)


def _only_side(result: JobResult | Failure) -> SideResult:
    if isinstance(result, JobResult):
        return result.sides["new"]
    if result.code == BuildError.code:  # On a cluster, the build is a part of the job.
        raise BuildError(result.message)
    return SideResult(failure=Crash("unusable", result.message))


def _run_on_files(files: FilesByCorpus, repeats: Repeats, worker: Worker, job: Job) -> JobResult:
    """Run a job without the other source files. Settings and data files stay."""
    wanted = files[job.pin.repo]
    if wanted is None:
        return run_job(repeats, worker, job)
    with worker.open(job) as entry:
        probe = Probe(worker, entry.tree, job.side("new"))
        others = {path for path in probe.source_files() if portable(path) not in wanted}
        run_once = partial(run_side, worker, entry.tree, part=probe.tree_without(others))
        return run_sides(job, run_once, repeats, worker.cores, entry.warnings)
