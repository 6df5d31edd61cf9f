"""Known bugs: those that `judge` has recorded, from the last hunt or a saved one."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from corpora.cache.layout import workspace_file
from corpora.comparison.verdicts import add_verdicts, stored_verdicts
from corpora.documents.formats.verdicts import Verdict
from corpora.documents.text.json_text import JsonSource
from corpora.errors import CorporaError, InvalidDocument, Problem, UsageError
from corpora.model.hunting import HuntResult
from corpora.model.subjects import Answer
from corpora.model.text import did_you_mean, printable
from corpora.reports.hunt import as_json
from corpora.runner.run import Run
from corpora.system.files import write_atomically
from corpora.workspace.reading import read_json


class _SavedCase(msgspec.Struct):
    repo: str


class _SavedBug(msgspec.Struct):
    id: str
    check: str
    summary: str
    case: _SavedCase


class _SavedHunt(msgspec.Struct):
    measurer: str
    bugs: list[_SavedBug]


def known_bugs(run: Run, measurer: str) -> dict[str, str]:
    """The reason for each id. A bug is the tool's, so it is known whichever corpus shows it."""
    repos = [entry.repo for entry in run.manifest.corpora]
    known: dict[str, str] = {}
    for verdicts in stored_verdicts(run.workspace, measurer, repos).values():
        known |= {each.code: each.reason for each in verdicts if each.of == "bug"}
    return known


def _last_hunt(run: Run) -> Path:
    return workspace_file(run.cache, run.workspace.manifest_path, ".hunt")


def keep_as_last(run: Run, result: HuntResult) -> None:
    with suppress(OSError, CorporaError):  # The cache may be read-only.
        write_atomically(_last_hunt(run), json.dumps(as_json(result)).encode(), durable=False)


def record_bugs(
    run: Run, saved: JsonSource | None, ids: Sequence[str], answer: Answer, reason: str
) -> list[tuple[str, Verdict]]:
    """Store a verdict on each of these bugs, with the corpus that showed it."""
    if saved is None and not _last_hunt(run).exists():
        raise UsageError("this workspace has no last hunt. Run `corpora hunt`, or give --from.")
    saved = saved or read_json(_last_hunt(run))
    try:
        hunt = msgspec.convert(saved.data, _SavedHunt)
    except msgspec.ValidationError as error:
        message = f"this is no result of `corpora hunt --json` ({error})."
        raise InvalidDocument([Problem(message, saved.text.file)]) from None
    run.workspace.config.one_measurer(hunt.measurer)
    bugs, recorded = {bug.id: bug for bug in hunt.bugs}, []
    for name in dict.fromkeys(ids):
        if (bug := bugs.get(name)) is None:
            hint = did_you_mean(name, [*bugs]) or " Judge changes in a command of their own."
            raise UsageError(printable(f'"{name}" is no bug of that hunt.{hint}'))
        (entry,) = run.scope([bug.case.repo])
        verdict = Verdict(
            path="",
            kind=printable(bug.check),
            of="bug",
            code=printable(bug.id),
            verdict=answer,
            reason=reason,
            source=printable(bug.summary),
        )
        recorded.append((entry.repo, verdict))
    for repo, verdict in recorded:
        add_verdicts(run.workspace, hunt.measurer, repo, [verdict])
    return recorded
