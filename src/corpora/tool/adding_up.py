"""Adding up the measurements of several invocations on one tree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from corpora.model.measurements import Finding, Measurement, Snapshot


def add_up(parts: Sequence[Measurement]) -> Measurement:
    """The first measurement, with the counts, files and findings of the others added to it."""
    counts: Counter[str] = Counter()
    files: Counter[str] = Counter()
    by_language: defaultdict[str, Counter[str]] = defaultdict(Counter)
    status: dict[str, Any] = {}
    outputs: dict[str, Snapshot] | None = None
    for part in parts:
        if part.outputs is not None:
            outputs = outputs or {}
            outputs.update(part.outputs)
        counts.update(part.counts)
        files.update(part.files)
        for language, own in (part.counts_by_language or {}).items():
            by_language[language].update(own)
        for key, value in part.status.items():
            summed = type(value) is int and type(status.get(key)) is int
            status[key] = status[key] + value if summed else value
    divided = all(part.counts_by_language is not None for part in parts)
    return replace(
        parts[0],
        counts=dict(sorted(counts.items())),
        files=dict(sorted(files.items())),
        counts_by_language={k: dict(v) for k, v in by_language.items()} if divided else None,
        findings=_findings(parts),
        status=status,
        outputs=outputs,
    )


def _findings(parts: Sequence[Measurement]) -> list[Finding]:
    """All the findings. Those that are a count for the whole corpus are added up."""
    findings = []
    totals: defaultdict[Finding, float] = defaultdict(int)
    for finding in (finding for part in parts for finding in part.findings):
        if finding.path or finding.value is None:
            findings.append(finding)
        else:
            totals[finding._replace(value=None)] += finding.value
    findings += (finding._replace(value=total) for finding, total in totals.items())
    return sorted(findings, key=lambda each: each[:5])
