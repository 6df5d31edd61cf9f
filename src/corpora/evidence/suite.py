"""Corpora for a test suite: which of the locked ones exercise a cell, and their verified trees."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from corpora.cache.workspaces import remember
from corpora.coverage.counts import credited
from corpora.coverage.evidence import Evidence, files_in
from corpora.documents.formats.manifest import Entry
from corpora.documents.formats.observations import Observation
from corpora.errors import UsageError
from corpora.evidence.policy import load_evidence
from corpora.model.kinds import matches
from corpora.model.text import did_you_mean
from corpora.runner.file_scope import rooted_at, under
from corpora.runner.jobs import JobOptions, Worker
from corpora.runner.run import open_run


@dataclass(frozen=True)
class Corpus:
    """What the `corpus` fixture gives. The tree at `path` is the cache's: do not write to it."""

    path: Path
    """The corpus's `dir`, or else the top of the repository."""
    repo: str
    sha: str
    observation: Observation | None
    """None if the pin has not been measured."""


def _exercises(
    evidence: Evidence, seen: Observation, language: str | None, kind: str | None
) -> bool:
    counts: Mapping[str, int] = seen.status.edges_by_kind
    if language is not None:
        languages = evidence.groups.get(language, (language,))
        if kind is None:
            return files_in(seen, languages) > 0
        statuses = (evidence.statuses(part)[seen.repo] for part in evidence.policy.each)
        counts = sum((credited(status, languages) for status in statuses), Counter())
    return kind is None or any(count and matches(name, kind) for name, count in counts.items())


class Suite:
    """A workspace, as a test session sees it."""

    def __init__(self, start: Path, *, offline: bool) -> None:
        self._run = open_run({"root": start})
        self._evidence = load_evidence(self._run.workspace, measured=False)
        self._worker = Worker(self._run.cache, JobOptions(self._run.workspace.root, offline))

    def exercising(self, language: str | None = None, kind: str | None = None) -> list[Entry]:
        """The locked entries that exercise a language, a kind or both. None is an error."""
        evidence, locked = self._evidence, self._evidence.manifest.locked
        if not locked:
            raise UsageError("nothing is locked. Run `corpora select --patch | git apply`.")
        if language is None and kind is None:
            return locked
        if unknown := [entry.repo for entry in locked if entry.repo not in evidence.locked]:
            raise UsageError(f"what {unknown[0]} exercises is unknown. Run `corpora measure`.")
        if found := [
            e for e in locked if _exercises(evidence, evidence.locked[e.repo], language, kind)
        ]:
            return found
        hints = (
            did_you_mean(name, [*known])
            for name, known in ((language, evidence.groups), (kind, evidence.kinds))
            if name and name not in known
        )
        cell = "/".join(filter(None, (language, kind)))
        raise UsageError(f"no locked corpus exercises {cell}.{''.join(hints)} See `corpora gaps`.")

    @contextmanager
    def open(self, entry: Entry) -> Iterator[Corpus]:
        """The verified tree, fetched if need be."""
        remember(self._run.cache, self._run.workspace.manifest_path)
        config = self._run.workspace.config
        folder = config.definition(next(iter(config.guarded)), entry.repo).dir
        with self._worker.open(self._run.job(entry.pin, entry.license)) as found:
            tree = rooted_at(under(found.tree, folder), folder)
            yield Corpus(tree.root, *entry.pin, self._evidence.pinned.get(entry.repo))
