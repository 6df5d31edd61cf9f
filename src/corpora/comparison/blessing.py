"""Comparing a run with the baseline that it would replace, as `bless` and `update` do."""

from collections.abc import Sequence
from typing import NamedTuple

from corpora.comparison.baselines import read_old_side
from corpora.comparison.comparing import compare_corpus
from corpora.comparison.running import JobResult
from corpora.documents.formats.baselines import Header, NewerBaseline
from corpora.errors import InvalidDocument, Refusal
from corpora.measurers import revision_of
from corpora.model.differences import CorpusDiff
from corpora.model.measurements import Finding
from corpora.model.text import some
from corpora.runner.jobs import Job
from corpora.workspace import Workspace
from corpora.workspace.baseline_files import baseline_path, open_baseline

_BAD_REWRITES = ("broken", "unstable")


class StoredBaseline(NamedTuple):
    header: Header | None = None
    """None if it is missing or damaged."""
    findings: Sequence[Finding] = ()
    difference: CorpusDiff | None = None
    """How the run differs from it. None if it is of another commit, too."""


def header_for(job: Job, result: JobResult, reason: str) -> Header:
    definition = job.definition("new")
    record = result.sides["new"].records[0]._replace(opened=frozenset())
    revision = revision_of(definition.settings.builtin)
    return Header(job.pin, definition.name, definition.decisive(), reason, record, revision)


def has_same_settings(stored: Header, new: Header) -> bool:
    """Whether two headers are equal but for the reason and the record of the run."""
    return stored._replace(reason=new.reason, record=new.record) == new


def stored_baseline(workspace: Workspace, job: Job, result: JobResult) -> StoredBaseline:
    """Raises NewerBaseline for one that this release must not replace."""
    definition = job.definition("new")
    try:
        with open_baseline(baseline_path(workspace, definition.name, job.pin.repo)) as baseline:
            header = baseline.header()
            before = read_old_side(header, baseline, definition, result.sides["new"])
    except NewerBaseline:
        raise
    except InvalidDocument:
        return StoredBaseline()
    difference = compare_corpus(job, before, result) if header.pin == job.pin else None
    return StoredBaseline(header, before.result.findings, difference)


def refuse_new_defects(job: Job, result: JobResult, stored: StoredBaseline) -> None:
    if not job.definition("new").settings.reports_defects:
        return
    known = {(each.path, each.kind) for each in stored.findings if each.kind in _BAD_REWRITES}
    new = [
        f"{each.path or 'the tree'} is {each.kind} ({each.message})"
        for each in result.sides["new"].findings
        if each.kind in _BAD_REWRITES and (each.path, each.kind) not in known
    ]
    if new:
        raise Refusal(
            f"after the rewrite, {some(new, 5)}. Mend the tool, or add --force to accept that."
        )
