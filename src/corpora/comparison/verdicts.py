"""Applying a workspace's verdicts to a comparison, and keeping the last one for `judge`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec.structs import replace as replace_fields

from corpora.cache.layout import workspace_file
from corpora.documents.formats.verdicts import Verdict
from corpora.errors import CorporaError, UsageError
from corpora.model.differences import Change, CorpusDiff, DiffResult
from corpora.model.subjects import Answer, Subject, outcome_of, subjects
from corpora.model.text import printable
from corpora.reports.differences.json import json_pieces
from corpora.system.files import write_atomically
from corpora.workspace import Workspace
from corpora.workspace.reading import read_json
from corpora.workspace.verdict_files import edit_verdicts, read_verdicts

MOST_KEPT = 50_000
"""A comparison with more changes than this is not kept as the last one."""


class VerdictIndex:
    """The verdicts on one corpus."""

    def __init__(self, verdicts: Iterable[Verdict]) -> None:
        self._by_code: defaultdict[tuple[str, ...], list[Verdict]] = defaultdict(list)
        for verdict in verdicts:
            self._by_code[verdict.path, verdict.kind, verdict.of, verdict.code].append(verdict)

    def matching(self, subject: Subject) -> list[Verdict]:
        near = self._by_code.get(subject[:4], ())
        same = [each for each in near if each.names == subject.names]
        return same or [each for each in near if subject.may_be(each.names)]

    def answer(self, subject: Subject) -> Answer | None:
        answers = {each.verdict for each in self.matching(subject)}
        return answers.pop() if len(answers) == 1 else None


def stored_verdicts(
    workspace: Workspace, measurer: str, repos: Iterable[str]
) -> dict[str, list[Verdict]]:
    """By corpus, for those that have any."""
    return {repo: own for repo in repos if (own := read_verdicts(workspace, measurer, repo))}


def with_outcomes(result: DiffResult, verdicts: Mapping[str, Sequence[Verdict]]) -> DiffResult:
    if not verdicts:
        return result
    return replace(
        result, corpora=[_judged(each, verdicts.get(each.pin.repo, ())) for each in result.corpora]
    )


def as_judged_in(workspace: Workspace, result: DiffResult) -> DiffResult:
    """A saved result with the outcomes of today's verdicts, in place of those that it holds."""
    corpora = []
    for corpus in result.corpora:
        verdicts = read_verdicts(workspace, result.sides.measurer, corpus.pin.repo)
        has_outcomes = any(each.outcome for each in (*corpus.changes, *corpus.run_changes))
        corpora.append(_judged(corpus, verdicts) if verdicts or has_outcomes else corpus)
    return replace(result, corpora=corpora)


def _judged(corpus: CorpusDiff, verdicts: Sequence[Verdict]) -> CorpusDiff:
    index, changes = VerdictIndex(verdicts), []
    for change, subject in subjects(corpus):
        answer = subject and index.answer(subject)
        outcome = outcome_of(change, subject, answer) if subject and answer else None
        changes.append(change if outcome == change.outcome else change._replace(outcome=outcome))
    count = len(corpus.changes)
    return replace(corpus, changes=changes[:count], run_changes=changes[count:])


def verdict_on(
    corpus: CorpusDiff,
    change: Change,
    subject: Subject,
    answer: Answer,
    reason: str,
    *,
    sampled: bool,
) -> Verdict:
    source = printable(corpus.excerpt(change.finding).source or "")
    return Verdict(
        **subject._asdict(),
        verdict=answer,
        reason=reason,
        line=change.finding.line,
        source=source,
        sampled=sampled,
    )


def add_verdicts(workspace: Workspace, measurer: str, repo: str, new: Sequence[Verdict]) -> None:
    """Each takes the place of earlier ones on its subject, and stays sampled if one of them was."""

    def edit(stored: list[Verdict]) -> list[Verdict]:
        sampled = {each.subject for each in stored if each.sampled}
        latest = {
            each.subject: replace_fields(each, sampled=each.sampled or each.subject in sampled)
            for each in new
        }
        return [each for each in stored if each.subject not in latest] + list(latest.values())

    edit_verdicts(workspace, measurer, repo, edit)


def _last_path(workspace: Workspace, cache: Path) -> Path:
    return workspace_file(cache, workspace.manifest_path, ".comparison")


def keep_as_last(
    workspace: Workspace, cache: Path, result: DiffResult, sides: Mapping[str, object]
) -> None:
    """Keep a result in the cache, so that its ids can be judged, and reduced with these `sides`."""
    path = _last_path(workspace, cache)
    with suppress(OSError, CorporaError):
        path.unlink(missing_ok=True)
        if not result.shard and sum(result.totals) <= MOST_KEPT:
            write_atomically(path.with_suffix(".sides"), json.dumps(sides).encode(), durable=False)
            write_atomically(path, (piece.encode() for piece in json_pieces(result)), durable=False)


def last_sides(workspace: Workspace, cache: Path) -> dict[str, Any]:
    sides: dict[str, Any] = read_json(_last_path(workspace, cache).with_suffix(".sides")).data
    return sides


def last_comparison(workspace: Workspace, cache: Path) -> DiffResult:
    from corpora.comparison.saved import merge_differences

    if not (path := _last_path(workspace, cache)).exists():
        raise UsageError(
            "this workspace has no last comparison. Run `corpora compare` or `corpora diff` first. "
            f"For shards, or over {MOST_KEPT:,} changes, save the result with --json and give "
            "it to --from."
        )
    return merge_differences([read_json(path)])
