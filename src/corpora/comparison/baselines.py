"""A stored baseline as the old side of a comparison."""

import posixpath
import re
from collections.abc import Collection

from corpora.comparison.differences import Before
from corpora.comparison.findings import in_order, is_count
from corpora.comparison.records import Records
from corpora.comparison.repeats import Runs
from corpora.comparison.sides import Found
from corpora.documents.formats.baselines import Header
from corpora.documents.settings.definitions import Definition
from corpora.measurers import revision_of
from corpora.model.measurements import Finding
from corpora.tool.formats.text import without_prefix
from corpora.tool.masks import IGNORED, ignoring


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
    if stored.version == 1 and old.get("format") == "text":
        paths = {each.path for each in found.sides["new"].runs.steady}
        findings = _without_prefixes(findings, paths)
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


def _without_prefixes(findings: list[Finding], paths: Collection[str]) -> list[Finding]:
    """Version 1 took words such as "In file included from" for a part of the path."""
    mended = {
        path: posixpath.normpath(rest)
        for path in {each.path for each in findings}.difference(paths)
        if (rest := without_prefix(path)) != path
    }
    return [f._replace(path=mended[f.path]) if f.path in mended else f for f in findings]


def _masked(finding: Finding, patterns: list[re.Pattern[str]]) -> Finding:
    message, detail = ignoring(finding.message, patterns), ignoring(finding.detail, patterns)
    return finding._replace(message=message, detail=detail)
