"""`corpora hunt`: find bugs in a tool, with no baseline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from corpora.errors import ToolError, UsageError
from corpora.model.hunting import HuntResult
from corpora.model.options import Options, StrPath
from corpora.reports.hunt import bug_markdown
from corpora.runner.arguments import as_list, new_folder
from corpora.runner.run import Run, open_run
from corpora.search.case_files import write_cases
from corpora.search.hunt.known import keep_as_last, known_bugs
from corpora.search.hunt.schedule import Hunt


def hunt(
    repos: Sequence[str] = (),
    *,
    measurer: str | None = None,
    minutes: float = 10,
    seed: int = 0,
    out: StrPath | None = None,
    **options: Unpack[Options],
) -> HuntResult:
    """Run a measurer on real files and then on mutants of them, and reduce each bug that shows.

    The same `seed` gives the same inputs in the same order. `out` is a new folder to write the
    cases to. A KeyboardInterrupt ends the hunt, and gives what it has found.
    """
    if not 0 < minutes < 1e6:
        raise UsageError(f"--minutes is {minutes:g}, and must be a number above 0.")
    folder, run = new_folder("--out", out), open_run(options, rerun=True)
    name = run.workspace.config.one_measurer(measurer)
    jobs = run.jobs(run.every_pin(as_list(repos), locked=False), new=name)
    known = known_bugs(run, name)  # Read first, so that a damaged file does not waste a hunt.
    result = Hunt(run, jobs, 60 * minutes, seed).result()
    if not (result.real_files or result.bugs or result.failures or result.interrupted):
        raise ToolError(
            f'"{name}" read no source file of any corpus, so nothing was tried. '
            "See what it does with `corpora run`."
        )
    result = result._replace(bugs=[bug._replace(known=known.get(bug.id)) for bug in result.bugs])
    keep_as_last(run, result)
    return _written(run, result, folder) if folder else result


def _written(run: Run, result: HuntResult, folder: Path) -> HuntResult:
    cases = write_cases(run.workspace, [bug.case for bug in result.bugs], folder)
    bugs = [bug._replace(case=case) for bug, case in zip(result.bugs, cases, strict=True)]
    for bug in bugs:
        Path(str(bug.case.folder), "bug.md").write_text(bug_markdown(bug), "utf-8")
    return result._replace(bugs=bugs)
