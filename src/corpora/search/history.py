"""The commits of the tool between two revisions, built and run on demand for a bisection."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from corpora.comparison.comparing import compare_corpus, old_side_of_job
from corpora.comparison.diffing import diff
from corpora.comparison.pairing import Paired
from corpora.comparison.running import Repeats, failure_of_job, job_results
from corpora.errors import BuildError, UsageError
from corpora.model.differences import Change, CorpusDiff
from corpora.model.kinds import matches
from corpora.model.measurements import Crash
from corpora.model.pins import Failure
from corpora.model.results import SideResult
from corpora.runner.builds import Build, plan_build
from corpora.runner.jobs import Job
from corpora.runner.run import Run
from corpora.search.bisect import Bisection, Ends

WORKING = ""
"""Stands for the working tree among the commits' ids."""


class History:
    def __init__(self, run: Run, paired: Paired, repeat: int) -> None:
        """The sides "old" and "new" of the paired jobs are the base and the head."""
        assert paired.repository is not None
        self._run, self._repository, self._repeats = run, paired.repository, Repeats(repeat)
        self.jobs = {job.pin.repo: job for job in paired.jobs}
        base, head = paired.about["commits"]["old"], paired.about["commits"]["new"]
        if base == head:
            raise UsageError(f"--base and --head are both {base[:12]}. Name an earlier base.")
        ends = [self._repository.commit(each or "HEAD") for each in (base, head)]
        self.commits = {commit.sha: commit for commit in self._repository.history(*ends)}
        self.ids = [*self.commits] if head else [*self.commits, WORKING]
        self._builds = {}
        for commit, side in zip((base, head or WORKING), paired.jobs[0].sides, strict=True):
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

    def build(self, commit: str) -> Build:
        if commit not in self._builds:
            settings = next(iter(self.jobs.values())).definition("new").settings
            self._builds[commit] = plan_build(
                settings, self._repository, self.commits[commit], self._run.cache
            )
        return self._builds[commit]

    def compare_ends(self, kinds: Sequence[str]) -> Bisection:
        """Compare the base with the head as `compare` does, and start a search for the changes."""
        search = Bisection(self.ids, self._results_at)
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
                    search.follow(job.pin.repo, Ends(base, head, changes, tolerance))
        return search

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

    def _results_at(
        self, commit: str, repos: Sequence[str], turn: int
    ) -> Mapping[str, SideResult] | None:
        results = {}
        try:
            build, jobs = self.build(commit), []
            for repo in repos:
                side = self.jobs[repo].side("new")._replace(build=build, turn=turn)
                jobs.append(replace(self.jobs[repo], sides=(side,)))
            with job_results(self._run, f"Trying {build.label}", jobs, self._repeats) as ended:
                for job, result in ended:
                    if isinstance(result, Failure):
                        results[job.pin.repo] = SideResult(
                            failure=Crash("unusable", result.message)
                        )
                    else:
                        results[job.pin.repo] = result.sides["new"]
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
