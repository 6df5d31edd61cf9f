"""A difference as JSON, which holds all that `merge` needs to render it again.

Changes are written in batches, so that a million need little memory. Each is put together from
encoded strings, since encoding it as an object takes several times as long.
"""

import json
from collections.abc import Iterator
from itertools import islice
from json.encoder import encode_basestring_ascii as _string
from typing import Any

from corpora.model.differences import CorpusDiff, DiffResult
from corpora.model.measurements import Finding
from corpora.reports.differences.words import lasting_message
from corpora.reports.escaping import inert_json
from corpora.reports.screen import Screen

_AT_ONCE = 1000


def write_json(result: DiffResult, screen: Screen) -> None:
    screen.stream.writelines(map(inert_json, _pieces(result)))


def _pieces(result: DiffResult) -> Iterator[str]:
    yield json.dumps(_summary(result), indent=2, allow_nan=False).removesuffix("\n}")
    yield from _array("flaky", (each for corpus in result.corpora for each in _flaky(corpus)))
    yield from _array(
        "changes", (each for corpus in result.corpora for each in change_objects(corpus))
    )
    if any(corpus.sources for corpus in result.corpora):
        yield from _array("sources", (each for one in result.corpora for each in _sources(one)))
    yield "\n}\n"


def _array(key: str, items: Iterator[str]) -> Iterator[str]:
    yield f',\n  "{key}": ['
    comma = ""
    while batch := [*islice(items, _AT_ONCE)]:
        yield f"{comma}\n    " + ",\n    ".join(batch)
        comma = ","
    yield "\n  ]" if comma else "]"


def _summary(result: DiffResult) -> dict[str, Any]:
    return {
        "schemaVersion": 1,
        "ok": result.exit_code == 0,
        **result.sides._asdict(),
        **({"shard": result.shard} if result.shard else {}),
        **({"kindFilters": result.kind_filters} if result.kind_filters else {}),
        "leftOut": result.left_out,
        "programs": result.programs,
        "replaced": result.replaced,
        "warnings": result.warnings,
        "commits": result.commits,
        "failSlower": result.fail_slower,
        "speed": result.speed and {**result.speed._asdict(), "tooSlow": result.speed.too_slow},
        "totals": result.totals._asdict(),
        "compared": result.compared,
        "expected": result.expected,
        "failures": [
            {
                **each.pin._asdict(),
                "code": each.code,
                "message": lasting_message(each),
                "exitCode": each.exit_code,
                "files": each.files,
            }
            for each in result.failures
        ],
        "corpora": [
            {
                **each.pin._asdict(),
                "oldFindings": each.old_findings,
                "newFindings": each.new_findings,
                "totals": each.totals._asdict(),
                "tolerated": each.tolerated,
                "redefined": each.redefined,
                **({"seconds": each.seconds} if each.seconds else {}),
                "read": each.read,
                "unread": each.unread,
                "exitCodes": each.exit_codes,
                "stderr": each.stderr,
                "revised": each.revised,
                "warnings": each.warnings,
                "crashes": each.crashes,
                "isolated": each.isolated,
                "reused": each.reused,
                "cpuSeconds": each.cpu_seconds,
                "peakBytes": each.peak_bytes,
                "patch": each.patch,
                **({} if each.context is None else {"context": each.context}),
                **({"hidden": each.hidden._asdict()} if result.kind_filters else {}),
            }
            for each in result.corpora
        ],
        "kinds": {kind: totals._asdict() for kind, totals in result.kinds.items()},
        "shifts": [shift._asdict() for shift in result.shifts],
    }


def _place(corpus: CorpusDiff, finding: Finding) -> str:
    path, line, column, kind, _, _, _, cell, _ = finding
    excerpt = corpus.excerpts.get((path, line, cell) if cell else (path, line))
    quoted = f", {json.dumps(excerpt._asdict())[1:-1]}" if excerpt else ""
    if cell:
        quoted = f', "cell": {cell}{quoted}'
    return (
        f'"repo": {_string(corpus.pin.repo)}, "path": {_string(path)}, "line": {line}, '
        f'"column": {column}, "kind": {_string(kind)}{quoted}'
    )


def _said(finding: Finding | None) -> str:
    if finding is None:
        return "null"
    value = "null" if finding.value is None else json.dumps(finding.value, allow_nan=False)
    message, detail = _string(finding.message), _string(finding.detail)
    return f'{{"message": {message}, "value": {value}, "detail": {detail}}}'


def change_objects(corpus: CorpusDiff) -> Iterator[str]:
    """Each change of a corpus, as the text of a JSON object."""
    for change in corpus.changes:
        place, old, new = _place(corpus, change.finding), _said(change.old), _said(change.new)
        yield f'{{"status": "{change.status}", {place}, "old": {old}, "new": {new}}}'


def _flaky(corpus: CorpusDiff) -> Iterator[str]:
    for side, finding, runs in corpus.flaky:
        place = _place(corpus, finding)
        yield f'{{"side": "{side}", "runs": {runs}, {place}, "finding": {_said(finding)}}}'


def _sources(corpus: CorpusDiff) -> Iterator[str]:
    for (path, cell), lines in corpus.sources.items():
        yield json.dumps({"repo": corpus.pin.repo, "path": path, "cell": cell, "lines": lines})
