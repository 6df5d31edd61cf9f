"""What the commits that a bisection tries give at the spots where its two ends differ."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from corpora.comparison.diffing import SideDiff, diff, files_read
from corpora.comparison.matching import match, without
from corpora.documents.settings.tolerance import Tolerance
from corpora.model.differences import Change
from corpora.model.measurements import ENDING_KINDS, OUTPUT_KINDS, Crash, Finding
from corpora.model.results import SideResult, in_order, is_count

FilesByCorpus = Mapping[str, Collection[str] | None]
"""The source files to run in each corpus. None stands for all of them."""

RunCommit = Callable[[str, FilesByCorpus, int], Mapping[str, SideResult] | None]
"""From a commit, the files and the number of the run, to each corpus's result. None if no build."""


class Spot(NamedTuple):
    """Where something can change. A file's crash and its output are one spot each."""

    repo: str
    type: str
    path: str
    line: int = 0
    column: int = 0
    cell: int = 0
    kind: str = ""
    text: str = ""


def spot_of(repo: str, change: Change) -> Spot:
    finding = change.finding
    if change.type in ("crash", "hunk"):
        return Spot(repo, change.type, finding.path)
    is_named = change.type in ("stderr", "flaky") or is_count(finding)
    text = finding.message if is_named else ""
    return Spot(repo, change.type, *finding[:3], finding.cell, finding.kind, text)


def by_corpus(spots: Iterable[Spot]) -> dict[str, set[Spot]]:
    grouped: dict[str, set[Spot]] = {}
    for spot in spots:
        grouped.setdefault(spot.repo, set()).add(spot)
    return dict(sorted(grouped.items()))


class Ends(NamedTuple):
    """What a corpus gave at the base and at the head, and the changes to find a commit for."""

    base: SideResult
    head: SideResult
    changes: Sequence[Change]
    tolerance: Tolerance


class Trial(NamedTuple):
    """One run of a commit, on the files that the changes need or on the whole of each corpus."""

    commit: str
    whole: bool = False
    turn: int = 0


class Trials:
    """Runs each trial once, and remembers only what it says of the followed spots."""

    def __init__(self, base: str, head: str, run_commit: RunCommit) -> None:
        self._base, self._head, self._run_commit = base, head, run_commit
        self.ends: dict[str, Ends] = {}
        self.spots: dict[str, set[Spot]] = {}
        self.flaky: set[Spot] = set()
        self.built: set[str] = set()
        self.unbuilt: set[str] = set()
        self._files: dict[str, set[str]] = {}
        """The corpora of which a part is enough, each with the source files of that part."""
        self._results: dict[tuple[str, Trial], SideResult] = {}

    def follow(self, repo: str, ends: Ends) -> None:
        spots = self.spots[repo] = {spot_of(repo, change) for change in ends.changes}
        self.flaky.update(spot for spot in spots if spot.type == "flaky")
        base, head = (_trimmed(repo, result, spots) for result in (ends.base, ends.head))
        self.ends[repo] = ends._replace(base=base, head=head)
        self._remember(repo, Trial(self._base, whole=True), base)
        self._remember(repo, Trial(self._head, whole=True), head)
        paths, read = {spot.path for spot in spots}, files_read(ends.base)
        # A spot with no path is about the whole run, and most of a corpus costs as much as all.
        if "" not in paths and (read is None or 2 * len(paths) <= len(read)):
            self._files[repo] = paths

    def check_parts(self) -> None:
        """Use the whole of each corpus whose part does not show its changes at the two ends."""
        spots = {spot for repo in self._files for spot in self.spots[repo]}
        same = spots
        for commit in (self._base, self._head):
            same = self.agreeing(Trial(commit, whole=True), Trial(commit), same)
        shown = self.differing(Trial(self._base), Trial(self._head), same)
        for repo in by_corpus(spots - shown):
            del self._files[repo]

    def run(self, trial: Trial, spots: set[Spot]) -> set[Spot]:
        """Run a trial on the corpora of some spots, and give the spots of which it can tell."""
        grouped = by_corpus(spots)
        missing = {}
        for repo in grouped:
            if self._key(repo, trial) not in self._results:
                missing[repo] = None if trial.whole else self._files.get(repo)
        if missing and trial.commit not in self.unbuilt:
            results = self._run_commit(trial.commit, missing, trial.turn)
            (self.unbuilt if results is None else self.built).add(trial.commit)
            for repo, result in (results or {}).items():
                self._remember(repo, trial, _trimmed(repo, result, self.spots[repo]))
        known: set[Spot] = set()
        for repo, own in grouped.items():
            if found := self._results.get(self._key(repo, trial)):
                known |= _known_spots(own, found, self.ends[repo])
        return known

    def on_whole_corpora(self, trial: Trial, spots: set[Spot]) -> set[Spot]:
        return {spot for spot in spots if trial.whole or spot.repo not in self._files}

    def differences(self, old: Trial, new: Trial, spots: set[Spot]) -> dict[str, SideDiff]:
        """By corpus, the changes at some spots between two trials that have run."""
        differences = {}
        for repo, own in by_corpus(spots).items():
            paths = {spot.path for spot in own}
            before = self._results[self._key(repo, old)].narrowed(paths.__contains__)
            after = self._results[self._key(repo, new)].narrowed(paths.__contains__)
            found = diff(before, after, self.ends[repo].tolerance)
            changes = [change for change in found.every if spot_of(repo, change) in own]
            changes.sort(key=lambda change: change.finding[:4])
            patch = {p: text for p, text in found.patch.items() if Spot(repo, "hunk", p) in own}
            if changes:
                differences[repo] = SideDiff(changes, [], patch)
        return differences

    def differing(self, old: Trial, new: Trial, spots: set[Spot]) -> set[Spot]:
        differing: set[Spot] = set()
        for repo, difference in self.differences(old, new, spots).items():
            differing.update(spot_of(repo, change) for change in difference.changes)
        return differing

    def agreeing(self, first: Trial, second: Trial, spots: set[Spot]) -> set[Spot]:
        """Run a second trial, and give the spots at which it says the same as the first."""
        known = self.run(second, spots)
        for repo, own in by_corpus(known).items():
            results = (self._results[self._key(repo, trial)] for trial in (first, second))
            if len({result.failure is None for result in results}) > 1:
                known -= own
        # Some changes, such as an unread file, are seen in one direction only.
        return known - self.differing(first, second, known) - self.differing(second, first, known)

    def _key(self, repo: str, trial: Trial) -> tuple[str, Trial]:
        return repo, trial if repo in self._files else trial._replace(whole=True)

    def _remember(self, repo: str, trial: Trial, result: SideResult) -> None:
        self._results[self._key(repo, trial)] = _as_at_base(result, self.ends[repo])
        for run in result.flaky:
            self.flaky.update(spot_of(repo, Change(None, finding)) for finding in run)


def _trimmed(repo: str, result: SideResult, spots: Collection[Spot]) -> SideResult:
    def is_kept(finding: Finding) -> bool:
        if finding.kind in (*OUTPUT_KINDS, *ENDING_KINDS):
            return True
        return spot_of(repo, Change(None, finding)) in spots

    own = result.narrowed({spot.path for spot in spots}.__contains__)
    return replace(own, findings=list(filter(is_kept, own.findings)), crashes=result.crashes)


def _known_spots(spots: Collection[Spot], result: SideResult, ends: Ends) -> set[Spot]:
    """A bad ending says nothing of findings, and one that neither end has says nothing at all."""
    at_ends = [_endings(ends.base), _endings(ends.head)]
    endings, strange = _endings(result), set()
    for path, crash in endings.items():
        if not any(path in end and crash.resembles(end[path]) for end in at_ends):
            strange.add(path)
    known = set()
    for spot in spots:
        if result.failure:
            is_known = spot.type == "crash" and not spot.path and not strange
        elif spot.type == "crash":
            is_known = spot.path not in strange
        elif spot.path:
            is_known = spot.path not in endings or all(spot.path in end for end in at_ends)
        else:
            is_known = not strange
        if is_known:
            known.add(spot)
    return known


def _endings(result: SideResult) -> dict[str, Crash]:
    """By path, how the tool ended badly. "" is the whole run."""
    if result.failure:
        return {"": result.failure}
    return {each.files[0]: each for each in result.crashes}


def _as_at_base(result: SideResult, ends: Ends) -> SideResult:
    """Put the base's values in place of those within the tolerance, so that no slow drift hides."""
    changes, tolerated = match(ends.base.findings, result.findings, ends.tolerance)
    if not tolerated:
        return result
    kept = without(ends.base.findings, [change.old for change in changes if change.old])
    return replace(result, findings=in_order([*kept, *(each.new for each in changes if each.new)]))
