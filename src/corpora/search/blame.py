"""What each commit of the tool gives on each corpus, in the terms that the bisection compares."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpora.comparison.differences import compared, other_side
from corpora.comparison.findings import in_order, is_count
from corpora.comparison.matching import match, without
from corpora.comparison.sides import Found, Request, findings_of
from corpora.documents.settings.tolerance import Tolerance
from corpora.errors import BuildError, ToolError, ToolTimeout
from corpora.model.differences import CorpusDiff
from corpora.model.kinds import matches
from corpora.model.measurements import ENDING_KINDS, Finding
from corpora.model.pins import Failure
from corpora.model.text import some
from corpora.runner.builds import Build, plan_build
from corpora.runner.jobs import Job, failure_of
from corpora.runner.repository import Commit, Repository
from corpora.runner.run import Run
from corpora.search.bisect import State

WORKING = ""
"""Stands for the working tree among the commits' ids."""
UNREAD, EXIT_CODE = "unread", "exit-code"
_CRASHES = {ToolError.code: "crashed", ToolTimeout.code: "timeout"}
_CAUSE = re.compile(r"^\s*(?:[\w.]*(?:Error|Exception)\b|panic: |crash: ).*", re.MULTILINE)
_NUMBER = re.compile(r"0x\w+|\d+")


class Key(NamedTuple):
    """A place and a kind at which something can change."""

    kind: str
    path: str = ""
    line: int = 0
    column: int = 0
    cell: int = 0
    language: str = ""
    """That of a count for the whole corpus."""
    of_run: bool = False
    """Whether it is a fact of the run, and not a finding of the tool."""

    @classmethod
    def of(cls, finding: Finding) -> "Key":
        language = finding.message if is_count(finding) else ""
        return cls(finding.kind, *finding[:3], finding.cell, language)


_CRASH, _EXIT = Key("crashed", of_run=True), Key(EXIT_CODE, of_run=True)
CorpusState = State[Key, Finding]


class _Ends(NamedTuple):
    """What a corpus gave at the base and the head, by which other commits are judged."""

    keys: Collection[Key]
    """Those that differ."""
    base: Mapping[Key, Sequence[Finding]]
    endings: Collection[tuple[str, str]]
    """Each path that ended badly at an end, with how it did. "" is the whole run."""
    always_bad: Collection[str]
    """The files that ended badly at both, so that what is said of them can be compared."""


class History:
    """Runs commits of the tool on corpora. Only what differs between the ends is remembered."""

    def __init__(
        self,
        run: Run,
        repository: Repository,
        ends: Sequence[Job],
        commits: Mapping[str, Commit],
        repeat: int,
    ) -> None:
        """`ends` are jobs whose sides "old" and "new" are the base and the head."""
        self._run, self._repository, self._commits = run, repository, commits
        self.jobs = {job.pin.repo: job for job in ends}
        self._request = Request(repeat)
        base, head = (side.build for side in ends[0].sides)
        assert base is not None
        assert head is not None
        self._builds = {_id(base): base, _id(head): head}
        self._base, self._head = _id(base), _id(head)
        self._ends: dict[str, _Ends] = {}
        self._states: dict[tuple[str, str, int], CorpusState] = {}
        self.failures: list[Failure] = []
        self.compared: list[CorpusDiff] = []
        """The comparison of the ends on each corpus, without its changes."""

    @property
    def builds(self) -> int:
        return len({build.inputs for build in self._builds.values()})

    def build(self, commit: str) -> Build:
        if commit not in self._builds:
            settings = next(iter(self.jobs.values())).definition("new").settings
            self._builds[commit] = plan_build(
                settings, self._repository, self._commits[commit], self._run.cache
            )
        return self._builds[commit]

    def compare_ends(self, kinds: Sequence[str]) -> list[str]:
        """Run both ends on every corpus, and give those that differ in one of the kinds."""
        ends = {
            self._job(repo, end, 0): end for repo in self.jobs for end in (self._base, self._head)
        }
        waiting: defaultdict[str, dict[str, Found | Failure]] = defaultdict(dict)
        with findings_of(self._run, "Comparing", [*ends], self._request) as ended:
            for job, found in ended:
                (both := waiting[repo := job.pin.repo])[ends[job]] = found
                if len(both) == 2:
                    self._note_ends(repo, waiting.pop(repo), kinds)
        return [repo for repo in self.jobs if repo in self._ends]

    def _note_ends(
        self, repo: str, both: Mapping[str, Found | Failure], kinds: Sequence[str]
    ) -> None:
        job, old, new = self.jobs[repo], both[self._base], both[self._head]
        failures = [each for each in (old, new) if isinstance(each, Failure)]
        if len(failures) == 2 or any(each.code not in _CRASHES for each in failures):
            self.failures.append(failures[-1])
            return

        def is_wanted(kind: str) -> bool:
            return not kinds or any(matches(kind, glob) for glob in kinds)

        before, after = _endings(job, old), _endings(job, new)
        if isinstance(old, Found) and isinstance(new, Found):
            pair = new._replace(sides={"old": old.sides["new"], "new": new.sides["new"]})
            corpus = compared(job, other_side(job, pair), pair)
            keys = {key for key in _differing(corpus) if is_wanted(key.kind)}
            warnings = [*dict.fromkeys([*old.warnings, *new.warnings])]
            self.compared.append(replace(corpus, changes=[], flaky=[], warnings=warnings))
        else:
            keys = {_CRASH} if is_wanted(_CRASHES[failures[0].code]) else set()
        # What ended badly at one end is not compared, and `kinds` must not hide that.
        alone = before.keys() ^ after.keys()
        if hidden := sorted(p for p in alone if not is_wanted((before | after)[p].kind)):
            error = ToolError(
                f"the tool ends badly on {some(hidden)} at one end only, so the findings there "
                "cannot be compared. To blame that on a commit, leave out --kind."
            )
            self.failures.append(failures[0] if failures else failure_of(job.pin, error))
        if keys:
            endings = {(f.path, _manner(f)) for f in (*before.values(), *after.values())}
            base = _values(old, keys) if isinstance(old, Found) else {}
            self._ends[repo] = _Ends(keys, base, endings, before.keys() & after.keys())
            for commit, found in both.items():
                self._states[commit, repo, 0] = _state(job, found, self._ends[repo])

    def states(
        self, commit: str, repos: Sequence[str], turn: int = 0
    ) -> dict[str, CorpusState] | None:
        """What a commit gives on some corpora, or None if it does not build.

        Each `turn` is a run of its own, with its own stored result.
        """
        try:
            jobs = [
                self._job(repo, commit, turn)
                for repo in repos
                if (commit, repo, turn) not in self._states
            ]
            if jobs:
                action = f"Trying {self.build(commit).label}"
                with findings_of(self._run, action, jobs, self._request) as ended:
                    for job, found in ended:
                        repo = job.pin.repo
                        self._states[commit, repo, turn] = _state(job, found, self._ends[repo])
        except BuildError as error:
            self._run.progress.note(f"Stepping around a commit: {str(error).splitlines()[0]}")
            return None
        return {repo: self._states[commit, repo, turn] for repo in repos}

    def is_steady(self, commit: str, repo: str, key: Key, turns: Sequence[int]) -> bool:
        """Whether runs of a commit agree at a key. Of a crash, only that it happens counts."""
        states = [self._states.get((commit, repo, turn)) for turn in turns]
        values = [s.values.get(key, []) for s in states if s and not s.is_unknown(key)]
        if len(values) < len(turns):
            return False
        if key == _CRASH:
            return len({*map(len, values)}) == 1
        tolerance = _tolerance(self.jobs[repo])
        return not any(match(values[0], own, tolerance).changes for own in values)

    def _job(self, repo: str, commit: str, turn: int) -> Job:
        side = self.jobs[repo].side("new")._replace(build=self.build(commit), turn=turn)
        return replace(self.jobs[repo], sides=(side,))

    def between(self, repo: str, old: str, new: str) -> Job:
        """A job that compares two commits on a corpus."""
        job = self.jobs[repo]
        sides = (
            job.side("old")._replace(build=self.build(old)),
            job.side("new")._replace(build=self.build(new)),
        )
        return replace(job, sides=sides)


def _id(build: Build) -> str:
    return build.source.commit.sha if build.source.commit else WORKING


def _tolerance(job: Job) -> Tolerance:
    return job.definition("new").settings.tolerance


def _differing(corpus: CorpusDiff) -> Iterator[Key]:
    """The keys of all that `compare` calls a difference."""
    yield from (Key.of(change.finding) for change in corpus.changes)
    yield from (Key(UNREAD, path, of_run=True) for path in corpus.unread)
    # An exit code that only follows the findings is no change of its own.
    if corpus.exit_code_changed and not corpus.changes:
        yield _EXIT


def _endings(job: Job, found: Found | Failure) -> dict[str, Finding]:
    """By path, how the tool ended badly. "" is the whole run."""
    if isinstance(found, Failure):
        lines = [line.strip() for line in found.message.split("\n") if not line.startswith("Log: ")]
        causes = (cause.strip() for cause in _CAUSE.findall(found.message))
        detail = "\n".join(line for line in (lines[0], *causes) if line != lines[-1])
        return {"": Finding("", 0, 0, _CRASHES[found.code], lines[-1], detail=detail)}
    if not job.definition("new").settings.runs_on_each_file:
        return {}
    runs = found.sides["new"].runs
    every = (finding for run in (runs.steady, *runs.extras) for finding in run)
    return {f.path: f for f in every if f.kind in ENDING_KINDS and f.path and not f.line}


def _manner(ending: Finding) -> str:
    """What tells one bad ending from another, while the tool's own lines move."""
    causes = _CAUSE.findall(ending.detail)
    return _NUMBER.sub("", "\n".join([ending.kind, ending.message, *causes]))


def _values(found: Found, keys: Collection[Key]) -> dict[Key, list[Finding]]:
    side, values = found.sides["new"], defaultdict(list)
    paths = {key.path for key in keys}
    for finding in side.runs.steady:
        if finding.path in paths and (key := Key.of(finding)) in keys:
            values[key].append(finding)
    for key in keys:
        if key == _EXIT:
            values[key].append(Finding("", 0, 0, EXIT_CODE, str(side.records.exit_codes[0])))
        elif key.of_run and key.kind == UNREAD and key.path not in side.records.opened:
            values[key].append(Finding(key.path, 0, 0, UNREAD, "the file is no longer read"))
    return values


def _state(job: Job, found: Found | Failure, ends: _Ends) -> CorpusState:
    """A bad ending says nothing of findings, and one that neither end has says nothing at all."""
    if isinstance(found, Failure) and found.code not in _CRASHES:
        return State({}, is_unknown=lambda _: True)
    endings = _endings(job, found)
    strange = {path for path, f in endings.items() if (path, _manner(f)) not in ends.endings}
    if isinstance(found, Failure):
        crash = {_CRASH: [endings[""]]} if _CRASH in ends.keys else {}
        return State(crash, is_unknown=lambda key: key != _CRASH or bool(strange))

    def is_unknown(key: Key) -> bool:
        if not key.path:
            return key != _CRASH and bool(strange)
        if key.kind in ENDING_KINDS and not key.line:
            return key.path in strange
        return key.path in endings and key.path not in ends.always_bad

    values = _values(found, ends.keys)
    for key in values.keys() & ends.base.keys():
        values[key] = _as_at_base(values[key], ends.base[key], _tolerance(job))
    flaky = {Key.of(finding) for run in found.sides["new"].runs.extras for finding in run}
    return State(values, flaky, is_unknown)


def _as_at_base(own: list[Finding], base: Sequence[Finding], tolerance: Tolerance) -> list[Finding]:
    """The findings, with the base's in place of those that are within the tolerance of it."""
    changes, tolerated = match(base, own, tolerance)
    if not tolerated:
        return own
    kept = without(base, [change.old for change in changes if change.old])
    return in_order([*kept, *(change.new for change in changes if change.new)])
