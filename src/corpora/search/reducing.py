"""From what a job's sides give on a corpus to small cases, one for each kind."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from corpora.comparison.differences import compared, other_side
from corpora.comparison.findings import portable
from corpora.comparison.sides import Found, Request, findings_of
from corpora.errors import ToolError, ToolTimeout
from corpora.licenses.files import license_files
from corpora.model.cases import ReducedCase
from corpora.model.differences import Change
from corpora.model.measurements import CRASH_KINDS, Finding, Invocation, Measurement
from corpora.model.pins import Failure
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, failure_of
from corpora.runner.run import Run
from corpora.search.goals import REWRITES, Goal, change_goal, crash_goal, rewrite_goal, summary
from corpora.search.probes import Probe
from corpora.search.reduce.cases import Case
from corpora.search.reduce.engine import BUDGET, reduce

Wanted = Callable[[Finding], bool]
"""Picks what may become a case. A crash of a whole run is a finding with no line."""

_TRIES = 3
"""How many findings of a kind are tried, if the first do not hold in a fresh run."""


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

    def reduce_job(self, job: Job, wanted: Wanted, *, most: int | None = None) -> None:
        """Add a case for each wanted kind that has none yet, but no more than `most` in all."""
        with findings_of(self.run, "Running", [job], Request(isolate=True)) as ended:
            ((_, found),) = ended
        if isinstance(found, Failure) and found.code not in (ToolError.code, ToolTimeout.code):
            self.failures.append(found)
            return
        with self.run.local_worker() as worker, worker.open(job) as entry:
            tree, probes = entry.tree, {}
            for side in job.sides:
                outputs = side.definition.settings.format == "tree"
                probes[side.name] = Probe(worker, tree, side, outputs=outputs)
            contents = _Contents(probes["new"].in_scope)
            if isinstance(found, Found):
                by_kind = self._goals(job, found, probes, contents, wanted)
            elif not (by_kind := _whole_crash(probes, contents, wanted)):
                self.failures.append(found)
            for kind, goals in by_kind.items():
                if self.interrupted or len(self.cases) == most:
                    return
                if not any(case.kind == kind for case in self.cases):
                    self._first_case(job, tree, probes, contents, goals)

    def _goals(
        self,
        job: Job,
        found: Found,
        probes: Mapping[str, Probe],
        contents: _Contents,
        wanted: Wanted,
    ) -> dict[str, list[Callable[[], Goal]]]:
        """By kind, a few things to reduce. Those in the smallest files come first."""
        paired, settings = "old" in probes, job.definition("new").settings
        if paired:
            changes = compared(job, other_side(job, found), found).changes
        else:
            changes = [Change(None, each) for each in found.sides["new"].runs.steady]
        self.seen = [change.finding for change in changes]
        goals: dict[str, list[Callable[[], Goal]]] = {}
        for side, error in reversed([*found.errors.items()]):
            others = [name for name in probes if name not in found.errors]
            for path in found.failure.files if found.failure else ():
                self.seen.append(crash := Finding(path, 0, 0, error.ending))
                if wanted(crash) and found.failure:
                    rest = [each for each in found.failure.files if each != path]
                    goal = partial(_crash_of, probes[side], side, rest, path, others, error)
                    goals.setdefault(error.ending, []).append(goal)
        inside = (c for c in changes if _has_input(c.finding, contents) and wanted(c.finding))
        for change in sorted(inside, key=lambda each: contents.sizes.get(each.finding.path, 0)):
            finding = change.finding
            if len(own := goals.setdefault(finding.kind, [])) >= _TRIES:
                continue
            if settings.format == "tree" and finding.kind in REWRITES:
                own.append(partial(rewrite_goal, finding, paired=paired))
            else:
                own.append(
                    partial(_change_of, probes, contents, change, settings.runs_on_each_file)
                )
        return dict(sorted(goals.items()))

    def _first_case(
        self,
        job: Job,
        tree: Tree,
        probes: Mapping[str, Probe],
        contents: _Contents,
        goals: Sequence[Callable[[], Goal]],
    ) -> None:
        for make_goal in goals:
            goal = make_goal()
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
            return goal.holds(lambda side: probes[side].on(case.files), case.position)

        done = reduce(
            contents, is_interesting, goal.start, budget=self.budget, progress=self.run.progress
        )
        self.interrupted = done.ending == "interrupted"
        files, position = dict(sorted(done.case.files.items())), done.case.position
        if len(files) == len(contents) > 1 and not done.case.files.edited:
            return None
        invocations: dict[str, list[Invocation]] = {side: [] for side in probes}
        answers = {
            side: probe.afresh(files, invocations[side].append) for side, probe in probes.items()
        }
        if not goal.holds(answers.__getitem__, position):
            return None
        path, line = goal.start[:2] if goal.start else (next(iter(files), ""), 0)
        return ReducedCase(
            job.pin,
            job.license,
            portable(path),
            line,
            goal.kind,
            files,
            done.candidates,
            summary(goal, answers, position),
            done.ending,
            done.without_grammar,
            invocations,
            {each.path: each.text.encode() for each in license_files(tree)},
        )


def _has_input(finding: Finding, contents: _Contents) -> bool:
    """A finding outside the files in scope has none to shrink."""
    return finding.path in contents or finding.kind == "created" or not finding.path


def _whole_crash(
    probes: Mapping[str, Probe], contents: _Contents, wanted: Wanted
) -> dict[str, list[Callable[[], Goal]]]:
    """The goal of one side's crash that cannot be isolated, since most files or all cause it."""
    answers = {side: probe.without(()) for side, probe in probes.items()}
    errors = [(side, each) for side, each in answers.items() if isinstance(each, ToolError)]
    if len(errors) != 1:
        return {}
    ((side, error),) = errors
    path = error.last_read if error.last_read in contents.sizes else None
    if error.ending not in CRASH_KINDS or not wanted(Finding(path or "", 0, 0, error.ending)):
        return {}
    others = [name for name in probes if name != side]
    return {error.ending: [partial(crash_goal, side, error, path, others)]}


def _crash_of(
    probe: Probe, side: str, rest: Sequence[str], path: str, others: list[str], error: ToolError
) -> Goal:
    """The goal of the crash that one file causes, where other files may cause other crashes."""
    own = probe.without(rest) if rest else error
    return crash_goal(side, own if isinstance(own, ToolError) else error, path, others)


def _change_of(
    probes: Mapping[str, Probe], contents: _Contents, change: Change, each_file: bool
) -> Goal:
    finding, signature = change.finding, ""
    if each_file and finding.detail.startswith("ending: "):
        alone = probes["new" if change.new else "old"].on({finding.path: contents[finding.path]})
        found = alone.findings if isinstance(alone, Measurement) else ()
        detail = next((each.detail for each in found if each.kind == finding.kind), "")
        signature = detail.rpartition("\n")[2]
    return change_goal(change, paired="old" in probes, signature=signature)
