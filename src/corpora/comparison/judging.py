"""From the ids of changes and groups to verdicts, and drawing a sample of findings to judge."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from corpora.comparison.comparing import summarise
from corpora.comparison.excerpts import MOST_EXAMINED, with_excerpts
from corpora.comparison.running import failure_of_job, job_results
from corpora.comparison.verdicts import VerdictIndex, add_verdicts, stored_verdicts, verdict_on
from corpora.documents.formats.verdicts import Verdict
from corpora.errors import UsageError
from corpora.model.differences import Change, CorpusDiff, DiffResult, SideNames
from corpora.model.groups import Decision, Group, Member, single_groups
from corpora.model.kinds import matches
from corpora.model.measurements import Finding
from corpora.model.pins import Failure, Pin
from corpora.model.subjects import Answer, Subject, subjects
from corpora.model.text import did_you_mean, printable
from corpora.runner.jobs import Job
from corpora.runner.run import Run
from corpora.workspace import Workspace
from corpora.workspace.verdict_files import edit_verdicts

_SHORTEST_ID = 4


def groups_named(result: DiffResult, ids: Sequence[str]) -> list[Group]:
    """The groups and changes with these ids. The start of an id will do, if no other has it."""
    known = {group.id: group for group in result.groups} | dict(single_groups(result))
    found, problems = [], []
    for given in ids:
        near = [given] if given in known else [each for each in known if each.startswith(given)]
        if len(near) == 1 and len(given) >= _SHORTEST_ID:
            found.append(known[near[0]])
        elif near:
            problems.append(f'"{printable(given)}" is too short to name one id. Give more of it.')
        else:
            hint = did_you_mean(given, list(known)[:1000]) or " Compare again to see today's ids."
            problems.append(f'the comparison has no change or group "{printable(given)}".{hint}')
    if problems:
        raise UsageError("\n".join(problems))
    return found


class Judge:
    """Records verdicts on the changes of one result."""

    def __init__(self, workspace: Workspace, result: DiffResult) -> None:
        self._workspace, self._result = workspace, result
        self._subjects = {
            id(change): subject for each in result.corpora for change, subject in subjects(each)
        }
        self.recorded: list[tuple[str, Verdict]] = []
        """Each verdict with its corpus."""

    def record(self, members: Sequence[Member], answer: Answer, reason: str) -> None:
        """Store a verdict on each change. If one cannot be judged, none is stored."""
        by_repo: defaultdict[str, dict[Subject, Verdict]] = defaultdict(dict)
        for corpus, change in members:
            if (subject := self._subjects[id(change)]) is None:
                raise UsageError(
                    f"the code at {corpus.pin.repo} {printable(change.finding.path)} was not "
                    "examined, so a verdict could not follow it. Compare again with this release, "
                    f"on {MOST_EXAMINED:,} changes or fewer."
                )
            verdict = verdict_on(
                corpus, change, subject, answer, reason, sampled=self._result.sampled
            )
            by_repo[corpus.pin.repo][subject] = verdict
        stored_verdicts(
            self._workspace, self._result.sides.measurer, by_repo
        )  # Refuses a damaged file.
        for repo, own in by_repo.items():
            add_verdicts(self._workspace, self._result.sides.measurer, repo, list(own.values()))
            self.recorded += [(repo, verdict) for verdict in own.values()]


def walk(judge: Judge, result: DiffResult, ask: Callable[[Group, int], Decision]) -> None:
    """Ask about each group that is not judged, with how many are left. Store each answer."""
    singles = [group for _, group in single_groups(result)]
    alone = {id(group.batches[0][1][0]): group for group in singles}
    waiting = singles if result.sampled else [*result.groups]
    if not result.sampled:
        waiting += [
            alone[id(change)]
            for each in result.corpora
            for change in each.run_changes
            if change.finding.path or change.type != "exit-code" or not each.changes
        ]
    waiting = [each for each in reversed(waiting) if each.outcomes[None] and each.status != "new"]
    while waiting:
        group = waiting.pop()
        members = [each for each in group.members() if each.change.outcome is None]
        action, reason = ask(group, len(waiting))
        if action == "quit":
            return
        if action == "each":
            waiting += [alone[id(each.change)] for each in reversed(members)]
        elif action != "skip":
            judge.record(members, "right" if action == "right" else "wrong", reason)


def draw_sample(
    run: Run, jobs: Sequence[Job], size: int, kinds: Sequence[str], seed: int
) -> DiffResult:
    """Some of today's findings, each as likely as any other. They stand as added changes.

    A verdict counts as sampled for as long as its finding is reported, so that is checked too.
    """
    measurer = jobs[0].definition("new").name
    stored = stored_verdicts(run.workspace, measurer, (job.pin.repo for job in jobs))
    drawn: list[tuple[bytes, Pin, Finding]] = []
    earlier: dict[Pin, list[Finding]] = {}
    failures = []
    with job_results(run, "Sampling", jobs) as ended:
        for job, result in ended:
            failure = result if isinstance(result, Failure) else failure_of_job(run, job, result)
            if isinstance(result, Failure) or failure:
                failures.append(failure)
                continue
            findings = result.sides["new"].findings
            places = {
                (each.path, each.kind) for each in stored.get(job.pin.repo, ()) if each.sampled
            }
            earlier[job.pin] = [
                each for each in findings if (printable(each.path), printable(each.kind)) in places
            ]
            wanted = (
                f for f in findings if not kinds or any(matches(f.kind, glob) for glob in kinds)
            )
            lots = ((_lot(seed, job.pin, finding), job.pin, finding) for finding in wanted)
            drawn = heapq.nsmallest(size, [*drawn, *lots], key=lambda each: each[0])
    corpora = []
    for pin, findings in earlier.items():
        own = {finding for _, where, finding in drawn if where == pin}
        changes = [
            Change(None, each) for each in sorted(own.union(findings), key=lambda each: each[:5])
        ]
        (corpus,) = with_excerpts(run, [CorpusDiff(pin, 0, len(changes), changes)], None)
        _update_sampled(run.workspace, measurer, corpus, own)
        corpora.append(
            replace(corpus, changes=[each for each in corpus.changes if each.finding in own])
        )
    sides = SideNames("compare", measurer, "nothing", "a sample of today's findings")
    return replace(summarise(sides, corpora, filter(None, failures)), sampled=True)


def _lot(seed: int, pin: Pin, finding: Finding) -> bytes:
    return hashlib.blake2b(ascii((seed, pin.repo, finding[:5], finding.cell)).encode()).digest()


def _update_sampled(
    workspace: Workspace, measurer: str, corpus: CorpusDiff, drawn: set[Finding]
) -> None:
    """A drawn finding that was judged before joins the sample, and one that is gone leaves."""

    def edit(stored: list[Verdict]) -> list[Verdict]:
        index, sampled = VerdictIndex(stored), set[Verdict]()
        for change, subject in subjects(corpus):
            if subject is None:  # It is unknown which of the findings are still there.
                return stored
            sampled.update(
                each for each in index.matching(subject) if each.sampled or change.finding in drawn
            )
        return [replace_fields(each, sampled=each in sampled) for each in stored]

    edit_verdicts(workspace, measurer, corpus.pin.repo, edit)
