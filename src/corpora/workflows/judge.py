"""`corpora judge`: record whether findings and changes are right, so that nobody is asked twice."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Unpack

from corpora.comparison.judging import Judge, draw_sample, groups_named, walk
from corpora.comparison.saved import merge_differences
from corpora.comparison.verdicts import (
    add_verdicts,
    as_judged_in,
    keep_as_last,
    last_comparison,
    stored_verdicts,
)
from corpora.documents.formats.verdicts import Verdict, exported_verdicts
from corpora.documents.text.json_text import JsonSource
from corpora.errors import UsageError
from corpora.model.differences import DiffResult
from corpora.model.groups import Decision, Group
from corpora.model.options import Options, StrPath
from corpora.model.pins import exit_code
from corpora.model.subjects import Answer
from corpora.model.text import has_word, printable
from corpora.runner.arguments import as_list
from corpora.runner.run import Run, open_run
from corpora.workspace.reading import read_json, shown
from corpora.workspace.verdict_files import verdicts_folder


class JudgeResult(NamedTuple):
    folder: str
    recorded: Sequence[tuple[str, Verdict]]
    """Each verdict that was stored, with its corpus."""
    comparison: DiffResult | None = None
    """The comparison or the sample, with its outcomes as they are now."""

    @property
    def exit_code(self) -> int:
        sample = self.comparison if self.comparison and self.comparison.sampled else None
        return exit_code(sample.failures if sample else ())


def judge(
    ids: Sequence[str] = (),
    *,
    verdict: Answer | None = None,
    reason: str | None = None,
    source: StrPath | None = None,
    sample: int | None = None,
    kind: Sequence[str] = (),
    seed: int = 0,
    measurer: str | None = None,
    ask: Callable[[Group, int], Decision] | None = None,
    **options: Unpack[Options],
) -> JudgeResult:
    """Record a `verdict` on changes or groups of the last comparison, or of the file `source`.

    `source` may also hold verdicts from the review page. `sample` draws that many of today's
    findings, which then stand in for the last comparison. With no ids, `ask` is called for each
    group that is not judged yet. The id of a bug is looked up in the last hunt instead.
    """
    ids = as_list(ids)
    _check_arguments(ids, verdict, reason, source, sample, bool(kind or seed or measurer))
    run = open_run(options)
    workspace, saved = run.workspace, read_json(Path(source)) if source else None
    folder = shown(verdicts_folder(workspace))
    if saved and isinstance(saved.data, dict) and "verdicts" in saved.data and not ids:
        return JudgeResult(folder, _take_over(run, saved))
    if verdict and reason and any(each.startswith("bug-") for each in ids):
        from corpora.search.hunt.known import record_bugs

        return JudgeResult(folder, record_bugs(run, saved, ids, verdict, printable(reason.strip())))
    if sample is not None:
        jobs = run.jobs(
            run.every_pin((), locked=False), new=workspace.config.one_measurer(measurer)
        )
        result = draw_sample(run, jobs, sample, as_list(kind), seed)
        keep_as_last(workspace, run.cache, result, {"measurer": result.sides.measurer})
    else:
        result = merge_differences([saved]) if saved else last_comparison(workspace, run.cache)
    workspace.config.one_measurer(result.sides.measurer)
    result = as_judged_in(workspace, result)
    recorder = Judge(workspace, result)
    if ids and verdict and reason:
        members = [member for group in groups_named(result, ids) for member in group.members()]
        if not members:
            raise UsageError(
                "that is a crash, which no verdict excuses. Mend it, or exclude its file."
            )
        recorder.record(members, verdict, printable(reason.strip()))
    elif ask:
        walk(recorder, result, ask)
    elif sample is None:
        raise UsageError(
            "name the ids to judge. With none, `judge` asks about each, which needs a terminal."
        )
    return JudgeResult(folder, recorder.recorded, as_judged_in(workspace, result))


def _check_arguments(
    ids: Sequence[str],
    verdict: str | None,
    reason: str | None,
    source: object,
    sample: int | None,
    draws: bool,
) -> None:
    if ids and verdict not in ("right", "wrong"):
        raise UsageError("say what they are: --as right or --as wrong.")
    if ids and not has_word(reason or ""):
        raise UsageError("--reason is missing, or has no word. Say why, for the next reader.")
    if not ids and (verdict or reason):
        raise UsageError("--as and --reason need the ids of the changes or groups to judge.")
    if sample is None and draws:
        raise UsageError("--kind, --seed and --measurer are for --sample. Add that.")
    if sample is not None and (ids or source):
        raise UsageError("--sample draws new findings, so it takes no ids and no --from.")
    if sample is not None and not 1 <= sample <= 10_000:
        raise UsageError(f"--sample is {sample}, and must be from 1 to 10,000.")


def _take_over(run: Run, saved: JsonSource) -> list[tuple[str, Verdict]]:
    """Store the verdicts that the review page exported."""
    measurer, by_repo = exported_verdicts(saved)
    run.workspace.config.one_measurer(measurer)
    if by_repo:
        run.scope(list(by_repo))  # Refuses a corpus that is not pinned here.
    spelled = {entry.repo.lower(): entry.repo for entry in run.manifest.corpora}
    stored_verdicts(run.workspace, measurer, spelled.values())  # Refuses a damaged file.
    recorded = []
    for repo, verdicts in by_repo.items():
        add_verdicts(run.workspace, measurer, spelled[repo.lower().partition("@")[0]], verdicts)
        recorded += [(repo, verdict) for verdict in verdicts]
    return recorded
