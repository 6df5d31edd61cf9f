"""Bringing the findings of an older baseline into the form that the readers give today."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from corpora.model.measurements import Finding
from corpora.tool.fixes import split_fix
from corpora.tool.formats.text import split_prefix, with_prefix

_SARIF_REGION = re.compile(
    r"^((?:location|related|flow \d+|edit): .*?):(\d+)(:\d+)?(?:-\2|(-[\d:]+))?(?= |$)",
    re.MULTILINE,
)


def migrated(
    findings: list[Finding], version: int, output_format: object, current: Sequence[Finding]
) -> list[Finding]:
    """The findings of a baseline of version 1 or 2. They may need sorting again.

    `current` is what the tool reports now, which tells what an older release did not store.
    """
    if output_format == "text":
        findings = _with_prefixes(findings, current)
    if output_format == "sarif":
        findings = [_with_sarif_defaults(each) for each in findings]
    if version == 1:
        return [each._replace(detail="") if each.detail else each for each in findings]
    if output_format in ("json", "sarif"):
        findings = [_with_fix(each) for each in findings]
    return findings


def _with_fix(finding: Finding) -> Finding:
    detail, fix = split_fix(finding.detail, finding.path)
    return finding._replace(detail=detail, fix=fix) if fix else finding


def _with_sarif_defaults(finding: Finding) -> Finding:
    lines = [line for line in finding.detail.split("\n") if line != f"end: {finding.line}"]
    detail = "\n".join(lines)
    if not detail.startswith("level: "):
        detail = f"level: warning\n{detail}".removesuffix("\n")
    detail = _SARIF_REGION.sub(lambda m: f"{m[1]}:{m[2]}{m[3] or ':1'}{m[4] or ''}", detail)
    column = finding.column or (1 if finding.line else 0)
    return finding._replace(column=column, detail=detail)


def _with_prefixes(findings: list[Finding], current: Sequence[Finding]) -> list[Finding]:
    """Older releases took some words before a path for a part of it, and dropped the others."""
    paths = {each.path for each in current}
    split = cache(lambda raw: split_prefix(raw, lambda path: posixpath.normpath(path) in paths))
    prefixed = defaultdict(list)
    for each in current:
        if each.detail.startswith("prefix: "):
            prefixed[each._replace(detail=each.detail.partition("\n")[2])].append(each)
    mended = []
    for finding in findings:
        prefix, path = split(finding.path)
        if path != finding.path:
            detail = with_prefix(prefix, finding.detail)
            mended.append(finding._replace(path=posixpath.normpath(path), detail=detail))
        elif prefixed.get(finding):
            mended.append(prefixed[finding].pop())
        else:
            mended.append(finding)
    return mended
