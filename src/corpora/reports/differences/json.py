"""A difference as JSON, which holds all that `merge` needs to render it again.

Changes are written in batches, so that a million need little memory. Each is put together from
encoded strings, since encoding it as an object takes several times as long.
"""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from json.encoder import encode_basestring_ascii as _string
from typing import Any

from pydantic.alias_generators import to_camel

from corpora.documents.formats.comparisons import CorpusEntry, EndingEntry
from corpora.model.differences import Change, CorpusDiff, DiffResult, Hunk, Site, change_ids
from corpora.model.groups import Group, crash_counts
from corpora.model.measurements import Crash, Edit, Finding
from corpora.model.pins import Failure
from corpora.reports.differences.notices import lasting_message
from corpora.reports.escaping import inert_json
from corpora.reports.screen import Screen

_AT_ONCE = 1000
_alias = cache(to_camel)


def write_json(result: DiffResult, screen: Screen) -> None:
    screen.stream.writelines(map(inert_json, json_pieces(result)))


def json_pieces(result: DiffResult) -> Iterator[str]:
    yield json.dumps(_summary(result), indent=2, allow_nan=False).removesuffix("\n}")
    yield from _array("groups", map(json.dumps, group_objects(result.groups)))
    yield from _array("flaky", (each for corpus in result.corpora for each in _flaky(corpus)))
    yield from _array(
        "changes",
        (each for corpus in result.corpora for each in change_objects(corpus, corpus.changes)),
    )
    yield from _array(
        "runChanges",
        (each for corpus in result.corpora for each in change_objects(corpus, corpus.run_changes)),
    )
    if any(corpus.sources for corpus in result.corpora):
        yield from _array(
            "sources", (each for one in result.corpora for each in source_objects(one))
        )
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
        "outcomes": {
            name or "unjudged": result.outcomes[name]
            for name in ("improvement", "regression", None)
        },
        "crashes": crash_counts(result.groups),
        **({"sampled": True} if result.sampled else {}),
        "compared": result.compared,
        "expected": result.expected,
        "failures": [*map(failure_object, result.failures)],
        "corpora": [
            corpus_object(each, filtered=bool(result.kind_filters)) for each in result.corpora
        ],
        "kinds": {kind: totals._asdict() for kind, totals in result.kinds.items()},
        "shifts": [shift._asdict() for shift in result.shifts],
    }


def group_objects(groups: Sequence[Group]) -> Iterator[dict[str, Any]]:
    ids: dict[int, str] = {}
    for corpus in {id(corpus): corpus for group in groups for corpus, _ in group.batches}.values():
        ids.update(zip(map(id, corpus.changes), corpus.ids, strict=True))
    for group in groups:
        entry = {name: getattr(group, name) for name in ("id", "kind", "status", "title", "count")}
        entry["changes"] = [ids[id(change)] for _, changes in group.batches for change in changes]
        if group.places:
            entry["places"] = [{"repo": repo, "path": path} for repo, path in group.places]
        yield entry


def _ending(crash: Crash) -> dict[str, Any]:
    return {name: getattr(crash, name) for name in EndingEntry.model_fields}


def failure_object(failure: Failure) -> dict[str, Any]:
    return {
        **failure.pin._asdict(),
        "code": failure.code,
        "message": lasting_message(failure),
        "exitCode": failure.exit_code,
        "files": failure.files,
        **(
            {"endings": {side: _ending(crash) for side, crash in failure.endings}}
            if failure.endings
            else {}
        ),
    }


def corpus_object(corpus: CorpusDiff, *, filtered: bool) -> dict[str, Any]:
    """The keys are those of the schema that reads it back."""
    values: dict[str, Any] = {
        **corpus.pin._asdict(),
        "totals": corpus.totals._asdict(),
        "hidden": corpus.hidden._asdict() if filtered else None,
        "endings": {side: [*map(_ending, own)] for side, own in corpus.endings.items()},
    }
    entry = {}
    for name, field in CorpusEntry.model_fields.items():
        value = values[name] if name in values else getattr(corpus, name)
        if value is not None:
            entry[field.alias or name] = value
    return entry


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
    fix = f', "fix": {json.dumps([*map(_camel_case, finding.fix)])}' if finding.fix else ""
    return f'{{"message": {message}, "value": {value}, "detail": {detail}{fix}}}'


def _camel_case(value: Edit | Hunk) -> dict[str, Any]:
    return {_alias(name): part for name, part in zip(value._fields, value, strict=True)}


def change_objects(corpus: CorpusDiff, changes: Sequence[Change]) -> Iterator[str]:
    """Some changes of a corpus, each as the text of a JSON object."""
    ids = corpus.ids if changes is corpus.changes else change_ids(corpus.pin.repo, changes)
    for change, change_id in zip(changes, ids, strict=True):
        place, old, new = _place(corpus, change.finding), _said(change.old), _said(change.new)
        hunk = f', "hunk": {json.dumps(_camel_case(change.hunk))}' if change.hunk else ""
        what = f'"id": "{change_id}", "type": "{change.type}", "status": "{change.status}"'
        site = f', "site": {json.dumps(_site_object(change.site))}' if change.site else ""
        outcome = f'"{change.outcome}"' if change.outcome else "null"
        yield f'{{{what}, "outcome": {outcome}, {place}, "old": {old}, "new": {new}{hunk}{site}}}'


def _site_object(site: Site) -> dict[str, Any]:
    return site._asdict() | {"fixed": site.fixed and site.fixed._asdict()}


def _flaky(corpus: CorpusDiff) -> Iterator[str]:
    for side, finding, runs in corpus.flaky:
        place = _place(corpus, finding)
        yield f'{{"side": "{side}", "runs": {runs}, {place}, "finding": {_said(finding)}}}'


def source_objects(corpus: CorpusDiff) -> Iterator[str]:
    for (path, cell), lines in corpus.sources.items():
        yield json.dumps({"repo": corpus.pin.repo, "path": path, "cell": cell, "lines": lines})
