"""From what a job's sides give on a corpus to small cases, one for each kind."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from corpora.comparison.comparing import details_are_alike
from corpora.comparison.diffing import diff
from corpora.comparison.running import JobResult, failure_of_job, job_results
from corpora.errors import ToolError
from corpora.licenses.files import license_files
from corpora.model.cases import ReducedCase
from corpora.model.differences import Change, CorpusDiff
from corpora.model.measurements import CRASH_KINDS, Crash, Finding, Invocation
from corpora.model.pins import Failure
from corpora.model.results import portable
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, failure_of
from corpora.runner.run import Run
from corpora.search.goals import NOTHING, Goal
from corpora.search.isolation import run_job_isolating
from corpora.search.probes import Probe
from corpora.search.reduce.engine import BUDGET, reduce
from corpora.search.reduce.source import Case

_TRIES = 3
"""How many changes of a kind are tried, if the first do not hold in a fresh run."""


class _Contents(Mapping[str, bytes]):
    """The regular files of a tree, read when they are asked for."""

    def __init__(self, tree: Tree) -> None:
        self.sizes = {file.path: file.size for file in tree.files if file.regular}
        self._read: Callable[[str], bytes] = cache(lambda path: (tree.root / path).read_bytes())

    def __getitem__(self, path: str) -> bytes:
        if path not in self.sizes:
            raise KeyError(path)
        return self._read(path)

    def __iter__(self) -> Iterator[str]:
        return iter(self.sizes)

    def __len__(self) -> int:
        return len(self.sizes)


@dataclass
class Reducer:
    """Gathers cases. It works in the calling thread, so an interrupt leaves the best so far."""

    run: Run
    budget: int = BUDGET
    cases: list[ReducedCase] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    interrupted: bool = False
    seen: list[Finding] = field(default_factory=list)
    """All that the last corpus gave, wanted or not."""
    corpora: list[CorpusDiff] = field(default_factory=list)
    """With two sides, the changes that a case does not settle: crashes and unread files."""

    def reduce_job(
        self, job: Job, wanted: Callable[[Change], bool], *, most: int | None = None
    ) -> None:
        """Add a case for each wanted kind that has none yet, but no more than `most` in all."""
        with job_results(self.run, "Running", [job], work=run_job_isolating) as ended:
            ((_, result),) = ended
        if isinstance(result, Failure):
            self.failures.append(result)
            return
        goals = _goals(job, result)
        self.seen = [goal.change.finding for goal in goals]
        if failure := failure_of_job(self.run, job, result):
            asked_for = any(goal.change.type == "crash" and wanted(goal.change) for goal in goals)
            # With one side, a crash is what the user came to reduce, and no comparison failed.
            if len(job.sides) == 2 or (result.has_failed and not asked_for):
                self.failures.append(failure)
        if len(job.sides) == 2:
            lasting = [g.change for g in goals if g.change.is_fatal or g.change.type == "unread"]
            self.corpora.append(CorpusDiff(job.pin, 0, 0, run_changes=lasting))
        with self.run.local_worker() as worker, worker.open(job) as entry:
            probes = {side.name: Probe(worker, entry.tree, side) for side in job.sides}
            contents = _Contents(probes["new"].in_scope)
            by_kind: dict[str, list[Goal]] = {}
            for goal in goals:
                if _has_input(goal, contents) and wanted(goal.change):
                    by_kind.setdefault(goal.kind, []).append(goal)
            for kind, own in sorted(by_kind.items()):
                if self.interrupted or len(self.cases) == most:
                    return
                if not any(case.kind == kind for case in self.cases):
                    own.sort(key=lambda goal: contents.sizes.get(goal.change.finding.path, 0))
                    self._first_case(job, entry.tree, probes, contents, own[:_TRIES])

    def _first_case(
        self,
        job: Job,
        tree: Tree,
        probes: Mapping[str, Probe],
        contents: _Contents,
        goals: Sequence[Goal],
    ) -> None:
        for goal in goals:
            if case := self._case(job, tree, probes, contents, goal):
                self.cases.append(case)
            if case or self.interrupted:
                return
        message = (
            f"{goal.kind} did not happen again in a fresh run, so it has no case. It may be flaky."
        )
        self.failures.append(failure_of(job.pin, ToolError(message)))

    def _case(
        self, job: Job, tree: Tree, probes: Mapping[str, Probe], contents: _Contents, goal: Goal
    ) -> ReducedCase | None:
        def is_interesting(case: Case) -> bool:
            return goal.holds(lambda side: probes[side].result_for_files(case.files), case.position)

        done = reduce(
            contents, is_interesting, goal.start, budget=self.budget, progress=self.run.progress
        )
        self.interrupted = done.ending == "interrupted"
        files, position = dict(sorted(done.case.files.items())), done.case.position
        if len(files) == len(contents) > 1 and not done.case.files.edited:
            return None
        invocations: dict[str, list[Invocation]] = {side: [] for side in probes}
        results = {
            side: probe.fresh_result(files, invocations[side].append)
            for side, probe in probes.items()
        }
        if not goal.holds(results.__getitem__, position):
            return None
        finding = goal.change.finding
        path, line = finding[:2] if goal.start else (next(iter(files), ""), 0)
        return ReducedCase(
            job.pin,
            job.license,
            portable(path),
            line,
            goal.kind,
            files,
            done.candidates,
            goal.describe(results, position),
            done.ending,
            done.without_grammar,
            invocations,
            {each.path: each.text.encode() for each in license_files(tree)},
        )


def _has_input(goal: Goal, contents: _Contents) -> bool:
    """An unread file is the case already, and a place outside the scope has nothing to shrink."""
    return goal.change.type != "unread" and (
        goal.start is None or goal.start.path in contents.sizes
    )


def _goals(job: Job, result: JobResult) -> list[Goal]:
    """One for each change between a job's sides, or for all that its only side says."""
    names = tuple(side.name for side in job.sides)
    tolerance, has_detail = job.definition("new").settings.tolerance, details_are_alike(job)
    goals = []
    for name, crash in _whole_crashes(result):
        finding = Finding(crash.files[0] if crash.files else "", 0, 0, crash.kind, crash.summary)
        change = Change(None, finding, "crash") if name == "new" else Change(finding, None, "crash")
        # If the other side fails too, only this side's crash can be kept.
        alone = len({name for name, _ in _whole_crashes(result)}) > 1
        goals.append(
            Goal(change, (name,) if alone else names, tolerance, signature=crash.signature)
        )
    if result.has_failed:
        return goals
    old, new = result.sides.get("old", NOTHING), result.sides["new"]
    if not has_detail:
        old, new = old.without_detail(), new.without_detail()
    difference = diff(old, new, tolerance)
    for change in difference.every:
        if change.type == "exit-code" and difference.changes:
            continue  # It only follows the findings.
        crashes = (new if change.new else old).crashes if change.type == "crash" else ()
        signatures = [each.signature for each in crashes if each.files[0] == change.finding.path]
        goals.append(Goal(change, names, tolerance, has_detail, *signatures[:1]))
    return goals


def _whole_crashes(result: JobResult) -> Iterator[tuple[str, Crash]]:
    """The crashes that end a whole run, the new side's first, with their files where known."""
    for name, side in reversed(list(result.sides.items())):
        for crash in result.isolated.get(name, ()):
            yield name, crash
        if side.failure and side.failure.kind in CRASH_KINDS:
            yield name, side.failure
