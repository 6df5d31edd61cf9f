"""From what a job's sides give on a corpus to small cases, one for each kind."""

import math
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from corpora.comparison.comparing import details_are_alike
from corpora.comparison.diffing import diff
from corpora.comparison.running import JobResult, failure_of_job, job_results
from corpora.errors import ToolError
from corpora.licenses.files import license_files
from corpora.model.cases import BUDGET, ReducedCase
from corpora.model.differences import Change, CorpusDiff
from corpora.model.measurements import CRASH_KINDS, Crash, Finding, Invocation
from corpora.model.pins import Failure
from corpora.model.results import SideResult, portable
from corpora.model.text import printable
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, Worker, failure_of
from corpora.runner.run import Run
from corpora.search.conditions import UserTest
from corpora.search.goals import NOTHING, Goal
from corpora.search.hunt.batches import InputBatch
from corpora.search.hunt.rewriting import try_verify_tree
from corpora.search.hunt.tools import tool_on
from corpora.search.isolation import run_job_isolating
from corpora.search.probes import Probe
from corpora.search.reduce.engine import reduce
from corpora.search.reduce.search import matching_lines
from corpora.search.reduce.source import Case, Position

_TRIES = 3
"""How many changes of a kind are tried, if the first do not hold in a fresh run."""
_CRASH_RUNS = 10
"""How often a crash is run to tell how often it happens."""
_MISSED = 0.05
"""The chance that may remain of throwing away a candidate on which a flaky crash can happen."""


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


class _Corpus(NamedTuple):
    """A corpus that is open for reducing, with a probe for each side."""

    worker: Worker
    job: Job
    tree: Tree
    probes: Mapping[str, Probe]
    contents: _Contents


class _Runs(NamedTuple):
    """Fresh runs of one case."""

    total: int
    reproduced: int
    results: Mapping[str, SideResult]
    invocations: Mapping[str, Sequence[Invocation]]
    """With `results`, those of a run that showed the change, if any did."""


@dataclass
class Reducer:
    """Gathers cases. It works in the calling thread, so an interrupt leaves the best so far."""

    run: Run
    budget: int = BUDGET
    keep: Sequence[re.Pattern[str]] = ()
    test: UserTest | None = None
    cases: list[ReducedCase] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    interrupted: bool = False
    seen: list[Finding] = field(default_factory=list)
    """All that the last corpus gave, wanted or not."""
    corpora: list[CorpusDiff] = field(default_factory=list)
    """With two sides, the changes that a case does not settle: crashes and unread files."""
    refusals: list[str] = field(default_factory=list)
    """For each corpus that the user's test rejects as it is, the reason."""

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
            corpus = _open_corpus(worker, job, entry.tree, result)
            by_kind: dict[str, list[Goal]] = {}
            done = {case.kind for case in self.cases}
            for goal in goals:
                is_open = goal.kind not in done and _has_input(goal, corpus.contents)
                if is_open and wanted(goal.change):
                    by_kind.setdefault(goal.kind, []).append(goal)
            if not by_kind or self._is_refused(corpus):
                return
            for _, own in sorted(by_kind.items()):
                if self.interrupted or len(self.cases) == most:
                    return
                own.sort(key=lambda goal: corpus.contents.sizes.get(goal.change.finding.path, 0))
                self._first_case(corpus, own[:_TRIES])

    def _is_refused(self, corpus: _Corpus) -> bool:
        if self.test is None:
            return False
        objection = self.test.objection_to_original(corpus.probes["new"], corpus.contents)
        if objection:
            self.refusals.append(f"--test rejects {corpus.job.pin.repo} as it is: {objection}.")
        return bool(objection)

    def _first_case(self, corpus: _Corpus, goals: Sequence[Goal]) -> None:
        for goal in goals:
            if case := self._case(corpus, goal):
                self.cases.append(case)
                self._note_unmatched_patterns(case)
            if case or self.interrupted:
                return
        message = (
            f"{goal.kind} did not happen again in a fresh run on less than the whole corpus, so it "
            "has no case. It may be flaky, or need a higher --budget."
        )
        self.failures.append(failure_of(corpus.job.pin, ToolError(message)))

    def _note_unmatched_patterns(self, case: ReducedCase) -> None:
        for pattern in self.keep:
            if not any(matching_lines(data, [pattern]) for data in case.files.values()):
                message = f'--keep "{pattern.pattern}" matches no line of the files of {case.kind}.'
                self.run.progress.note(printable(message))

    def _case(self, corpus: _Corpus, goal: Goal) -> ReducedCase | None:
        _, job, tree, probes, contents = corpus
        start, blame = _blamed_edit(corpus, goal) or (goal.start, "")
        if blame:
            self.run.progress.note(printable(blame))
        attempts = _attempts_for_each_candidate(corpus, goal)
        last_shown: dict[str, SideResult] = {}

        def is_interesting(case: Case) -> bool:
            results = _results_that_show(goal, probes, case, attempts)
            if not results or (self.test and self.test.objection(probes["new"], case.files)):
                return False
            last_shown.update(results)
            return True

        done = reduce(
            contents,
            is_interesting,
            start,
            budget=self.budget,
            progress=self.run.progress,
            keep=self.keep,
        )
        self.interrupted = done.ending == "interrupted"
        files, position = dict(sorted(done.case.files.items())), done.case.position
        if len(files) == len(contents) > 1 and not done.case.files.edited:
            return None
        times = _CRASH_RUNS if _may_be_flaky(goal) and not self.interrupted else 1
        try:
            runs = _run_afresh(goal, probes, files, position, times, patient=not self.interrupted)
        except KeyboardInterrupt:
            self.interrupted = True
            runs = _run_afresh(goal, probes, files, position, 1, patient=False)
        # A crash that was seen once is real. A finding that does not come again is no difference.
        if not runs.reproduced and not (goal.change.type == "crash" and last_shown):
            return None
        finding = goal.change.finding
        path, line = finding[:2] if goal.start else (start or Position(next(iter(files), "")))[:2]
        said = goal.describe(runs.results if runs.reproduced else last_shown, position)
        if blame:
            said[goal.side].insert(0, blame)
        return ReducedCase(
            job.pin,
            job.license,
            portable(path),
            line,
            goal.kind,
            files,
            done.candidates,
            said,
            done.ending,
            done.without_grammar,
            runs.invocations,
            {each.path: each.text.encode() for each in license_files(tree)},
            runs=runs.total,
            reproduced=runs.reproduced,
        )


def _open_corpus(worker: Worker, job: Job, tree: Tree, result: JobResult) -> _Corpus:
    probes, in_scope = {}, set[str]()
    for side in job.sides:
        probe = probes[side.name] = Probe(worker, tree, side)
        in_scope.update(file.path for file in probe.in_scope.files)
        original = result.sides[side.name]
        probe.learn_pace(original)
        if hung := [each.files[0] for each in original.crashes if each.kind == "timeout"]:
            probe.result_without(hung)  # The original's time was mostly that of the hang.
    files = tuple(file for file in tree.files if file.path in in_scope)
    return _Corpus(worker, job, tree, probes, _Contents(replace(tree, files=files)))


def _blamed_edit(corpus: _Corpus, goal: Goal) -> tuple[Position, str] | None:
    """If a whole tree fails `verify`, the place of an edit that is enough, and what it does."""
    if goal.kind != "broken" or goal.start:
        return None
    side = corpus.job.side(goal.side)
    tool = tool_on(corpus.worker, corpus.tree, side, math.inf, math.inf)
    try:
        found = next(try_verify_tree(tool, InputBatch(()).inputs(tool).files), None)
    except ToolError:  # The files can be reduced without it.
        return None
    if not (found and found.edit):
        return None
    path = posixpath.join(side.definition.dir, found.edit.path)
    return Position(path, found.edit.line), found.summary


def _may_be_flaky(goal: Goal) -> bool:
    """A hang is left out, since each run of it takes the whole time limit."""
    return goal.change.type == "crash" and goal.kind != "timeout"


def _attempts_for_each_candidate(corpus: _Corpus, goal: Goal) -> int:
    """More than one if a crash happens only now and then, on its file or else on the corpus."""
    if not _may_be_flaky(goal):
        return 1
    start = goal.start
    inputs: list[Mapping[str, bytes]] = [corpus.contents]
    if start:
        inputs.insert(0, {start.path: corpus.contents[start.path]})
    for files in inputs:
        runs = _run_afresh(goal, corpus.probes, files, start, _CRASH_RUNS // 2, patient=False)
        if runs.reproduced == runs.total:
            break
        if runs.reproduced:
            # So few runs may overrate the chance, so one more miss is counted.
            chance = runs.reproduced / (runs.total + 1)
            return math.ceil(math.log(_MISSED) / math.log(1 - chance))
    return 1


def _results_that_show(
    goal: Goal, probes: Mapping[str, Probe], case: Case, attempts: int
) -> dict[str, SideResult]:
    """By side, the results of the first attempt that shows the change. Empty if none does."""
    results: dict[str, SideResult] = {}

    def result_of(side: str) -> SideResult:
        if side not in results:
            run = probes[side].result_for_files if attempts == 1 else probes[side].fresh_result
            results[side] = run(case.files)
        return results[side]

    for _ in range(attempts):
        if goal.holds(result_of, case.position):
            return dict(sorted(results.items(), reverse=True))
        results.clear()
    return {}


def _run_afresh(
    goal: Goal,
    probes: Mapping[str, Probe],
    files: Mapping[str, bytes],
    position: Position | None,
    times: int,
    *,
    patient: bool,
) -> _Runs:
    """Run the side that has the change several times, and the other side once."""
    results: dict[str, SideResult] = {}
    invocations: dict[str, list[Invocation]] = {}
    runs = _Runs(times, 0, results, invocations)
    for turn in range(times):
        for side in [goal.side] if turn else probes:
            invocations[side] = []
            results[side] = probes[side].fresh_result(
                files, invocations[side].append, patient=patient
            )
        if goal.holds(results.__getitem__, position):
            runs = _Runs(times, runs.reproduced + 1, dict(results), dict(invocations))
    return runs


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
    # If the other side fails too, only this side's crash can be kept.
    alone = len({name for name, _ in _whole_crashes(result)}) > 1
    for name, crash in _whole_crashes(result):
        finding = Finding(crash.files[0] if crash.files else "", 0, 0, crash.kind, crash.summary)
        change = Change(None, finding, "crash") if name == "new" else Change(finding, None, "crash")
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
