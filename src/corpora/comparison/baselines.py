"""A stored baseline as the old side of a comparison."""

import re

from corpora.comparison.differences import Before
from corpora.comparison.findings import in_order, is_count
from corpora.comparison.records import Records
from corpora.comparison.repeats import Runs
from corpora.comparison.sides import Found
from corpora.documents.formats.baselines import Header
from corpora.documents.settings.definitions import Definition
from corpora.measurers import revision_of
from corpora.model.measurements import Finding
from corpora.tool.masks import IGNORED, ignoring
from corpora.tool.migration import migrated


def as_old_side(
    stored: Header, findings: list[Finding], definition: Definition, found: Found
) -> Before:
    """What a baseline holds, masked by the `ignore` patterns that have been added since."""
    old, new = stored.definition, definition.decisive()
    applied, record = old.get("ignore"), stored.record
    added = [
        re.compile(pattern)
        for pattern in definition.settings.ignore
        if not (isinstance(applied, list) and pattern in applied)
    ]
    if stored.version <= 2:
        current = found.sides["new"].runs.steady
        findings = migrated(findings, stored.version, old.get("format"), current)
    if added:
        findings = [each if is_count(each) else _masked(each, added) for each in findings]
        if record.stderr:
            lines = (ignoring(line, added) for line in record.stderr)
            record = record._replace(stderr=[x for x in lines if x.replace(IGNORED, "").strip()])
    return Before(
        Runs(in_order(findings)),
        Records([record]),
        has_detail=stored.version > 1 and old.get("format") == new.get("format"),
        redefined=[key for key in sorted({*old, *new}) if old.get(key) != new.get(key)],
        revised=stored.revision != revision_of(definition.settings.builtin),
    )


def _masked(finding: Finding, patterns: list[re.Pattern[str]]) -> Finding:
    message, detail = ignoring(finding.message, patterns), ignoring(finding.detail, patterns)
    return finding._replace(message=message, detail=detail)
