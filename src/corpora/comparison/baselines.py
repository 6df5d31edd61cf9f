"""A baseline as the old side of a comparison. One of an earlier version is migrated here."""

import hashlib
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from corpora.comparison.comparing import OldSide
from corpora.documents.formats.baselines import Decoder, Header
from corpora.documents.formats.manifest import Entry
from corpora.documents.settings.definitions import Definition
from corpora.measurers import revision_of
from corpora.model.findings import in_order, is_count
from corpora.model.languages import language_of
from corpora.model.measurements import ENDING_KINDS, Crash, Finding, Snapshot
from corpora.model.results import SideResult
from corpora.model.text import some
from corpora.runner.run import Run
from corpora.tool.formats.text import without_prefix
from corpora.tool.masks import IGNORED, ignoring
from corpora.workspace.baseline_files import baseline_path

_HUNK = re.compile(
    r"(?:replaces|removes) (?P<gone>\d+) lines?(?: with (?P<text>.*))?"
    r"|inserts (?P<inserted>.*) (?P<where>above|below)",
    re.DOTALL,
)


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
    if stored.version == 1 and old.get("format") == "text":
        findings = _without_prefixes(findings, {each.path for each in now.findings})
    if stored.version < 3 and old.get("format") == "tree" and now.outputs is not None:
        findings, warnings = _as_cut_now(findings, now)
    has_outputs = stored.version >= 3 and old.get("format") in ("tree", "stdout")
    result = SideResult(
        findings,
        records=[stored.record],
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
        lines = [ignoring(line, patterns) for line in record.stderr]
        record = record._replace(
            stderr=[line for line in lines if line.replace(IGNORED, "").strip()]
        )

    def mask(data: bytes | None) -> bytes | None:
        return data and ignoring(data.decode(errors="surrogateescape"), patterns).encode(
            errors="surrogateescape"
        )

    outputs = result.outputs and {
        path: Snapshot.of(mask(each.before), mask(each.after))
        for path, each in result.outputs.items()
    }
    return replace(result, findings=findings, records=[record], outputs=outputs)


def _without_prefixes(findings: list[Finding], paths: Collection[str]) -> list[Finding]:
    """Version 1 took words such as "In file included from" for a part of the path."""
    mended = {}
    for path in {each.path for each in findings}.difference(paths):
        if (rest := without_prefix(path)) != path:
            mended[path] = posixpath.normpath(rest)
    return [f._replace(path=mended[f.path]) if f.path in mended else f for f in findings]


def _as_cut_now(stored: list[Finding], now: SideResult) -> tuple[list[Finding], list[str]]:
    """Versions 1 and 2 cut a rewrite into other hunks, and knew no modes and only source files.

    Where the stored hunks lead to today's output, today's hunks stand in for them.
    """
    hunks: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in stored:
        if finding.kind == "changed":
            hunks[finding.path].append(finding)
    same = set()
    for path, snapshot in (now.outputs or {}).items():
        before, after = snapshot.before, snapshot.after
        if before is not None and after is not None and _lead_to(hunks[path], before, after):
            same.add(path)
    findings = [each for each in stored if not (each.kind == "changed" and each.path in same)]
    unknown = []
    for finding in now.findings:
        hidden = "/." in f"/{posixpath.dirname(finding.path)}" or not language_of(finding.path)
        if finding.kind == "mode" or (finding.kind == "created" and hidden):
            unknown.append(finding)
        elif finding.kind == "changed" and finding.path in same:
            findings.append(finding)
    paths = some(sorted({each.path for each in unknown}), 3)
    warning = f"its baseline is too old to hold the mode or the text of {paths}. Bless it again"
    return findings + unknown, [warning] if unknown else []


def _lead_to(hunks: Sequence[Finding], before: bytes, after: bytes) -> bool:
    from corpora.tool.hunks import split_lines

    old, new = split_lines(before), split_lines(after)
    steps = []
    for hunk in hunks:
        if not (parts := _HUNK.fullmatch(hunk.message)):
            return False
        start = hunk.line - (parts["where"] != "below")
        steps.append((start, int(parts["gone"] or 0), parts["text"] or parts["inserted"] or ""))
    at_old = at_new = 0
    for start, gone, text in sorted(steps):
        kept = old[at_old:start]
        if new[at_new : at_new + len(kept)] != kept:
            return False
        end = _end_of_quote(text, new, at_new + len(kept)) if text else at_new + len(kept)
        if end is None:
            return False
        at_old, at_new = start + gone, end
    return bool(steps) and old[at_old:] == new[at_new:]


def _end_of_quote(quote: str, lines: Sequence[bytes], start: int) -> int | None:
    """Where the lines end that a hunk's message quotes, whole or by their digest."""
    from corpora.tool.formats.tree import SHOWN, as_text, quoted

    digest, length = hashlib.sha256(), 0
    for end in range(start + 1, len(lines) + 1):
        text = as_text(lines[end - 1])
        digest.update(text.encode())
        length += len(text)
        likely = length <= SHOWN or quote.endswith(f"(sha256 {digest.hexdigest()[:12]})")
        if likely and quoted(b"".join(lines[start:end])) == quote:
            return end
    return None
