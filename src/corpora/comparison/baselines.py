"""A baseline as the old side of a comparison. One of an earlier version is migrated here."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from corpora.comparison.comparing import OldSide
from corpora.comparison.stored_hunks import as_cut_now
from corpora.documents.formats.baselines import Decoder, Header
from corpora.documents.formats.manifest import Entry
from corpora.documents.settings.definitions import Definition
from corpora.measurers import revision_of
from corpora.model.measurements import ENDING_KINDS, UNMATCHED, Crash, Finding, Snapshot
from corpora.model.results import RunRecord, SideResult, in_order, is_count
from corpora.runner.run import Run
from corpora.tool.masks import IGNORED, ignoring
from corpora.tool.migration import migrated
from corpora.workspace.baseline_files import baseline_path


def guarded_entries(run: Run, measurer: str, repos: Sequence[str]) -> list[Entry]:
    """The named entries, or else those that are locked or have a baseline. --all adds the rest."""
    if repos:
        return run.scope(repos)
    chosen = run.scope(()) if run.options.get("all") else run.manifest.locked
    wanted = {entry.repo for entry in chosen}
    entries = []
    for entry in run.manifest.corpora:
        if entry.repo in wanted or os.path.lexists(
            baseline_path(run.workspace, measurer, entry.repo)
        ):
            entries.append(entry)
    return entries or run.scope(())


def read_old_side(
    stored: Header, baseline: Decoder, definition: Definition, now: SideResult
) -> OldSide:
    """The rest of a baseline whose header has been read, in the terms of today's definition."""
    old, new = stored.definition, definition.decisive()
    findings, warnings = baseline.findings(), list[str]()
    if stored.version < 3:
        findings = migrated(findings, stored.version, old.get("format"), now.findings)
    if stored.version < 3 and old.get("format") == "tree" and now.outputs is not None:
        findings, warnings = as_cut_now(findings, now)
    has_outputs = stored.version >= 3 and old.get("format") in ("tree", "stdout")
    result = SideResult(
        findings,
        records=[stored.record if stored.version >= 3 else _with_unmatched(stored.record, now)],
        crashes=_crashes(findings) if definition.settings.runs_on_each_file else (),
        outputs=baseline.outputs if has_outputs else None,
    )
    applied = old.get("ignore")
    added = [
        each
        for each in definition.settings.ignore
        if not (isinstance(applied, list) and each in applied)
    ]
    if added:
        result = _masked(result, [re.compile(pattern) for pattern in added])
    return OldSide(
        replace(result, findings=in_order(result.findings)),
        has_detail=stored.version > 1 and old.get("format") == new.get("format"),
        redefined=[key for key in sorted({*old, *new}) if old.get(key) != new.get(key)],
        revised=stored.revision != revision_of(definition.settings.builtin),
        warnings=warnings,
    )


def _with_unmatched(old: RunRecord, now: SideResult) -> RunRecord:
    """Older baselines kept no unmatched lines, and what is unknown is no difference."""
    lines = [line for run in now.records for line in run.stderr or () if line.startswith(UNMATCHED)]
    return old if old.stderr is None else old._replace(stderr=[*old.stderr, *lines])


def _crashes(findings: Sequence[Finding]) -> list[Crash]:
    crashes = []
    for finding in findings:
        if finding.kind in ENDING_KINDS and finding.path and not finding.line:
            crashes.append(Crash(finding.kind, finding.message, files=(finding.path,)))
    return crashes


def _masked(result: SideResult, patterns: Sequence[re.Pattern[str]]) -> SideResult:
    """Apply the `ignore` patterns that have been added since the baseline was stored."""
    findings = []
    for each in result.findings:
        message, detail = ignoring(each.message, patterns), ignoring(each.detail, patterns)
        fix = tuple(edit._replace(text=ignoring(edit.text, patterns)) for edit in each.fix)
        findings.append(
            each if is_count(each) else each._replace(message=message, detail=detail, fix=fix)
        )
    (record,) = result.records
    if record.stderr:
        lines = []
        for line in record.stderr:
            text = line.removeprefix(UNMATCHED)
            if (masked := ignoring(text, patterns)).replace(IGNORED, "").strip():
                lines.append(line.removesuffix(text) + masked)
        record = record._replace(stderr=lines)

    def mask(data: bytes | None) -> bytes | None:
        return data and ignoring(data.decode(errors="surrogateescape"), patterns).encode(
            errors="surrogateescape"
        )

    outputs = result.outputs and {
        path: Snapshot.of(mask(each.before), mask(each.after))
        for path, each in result.outputs.items()
    }
    return replace(result, findings=findings, records=[record], outputs=outputs)
