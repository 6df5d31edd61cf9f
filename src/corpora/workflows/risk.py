"""`corpora risk`: score a folder. It needs no workspace.

Within a project a file's score is the same from wherever it is asked for: path rules and sibling
tests are always taken from the project's root.
"""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from corpora.documents.settings.risk import SCORED_LANGUAGES, RiskSettings
from corpora.errors import UsageError
from corpora.measurers.risk.scoring import inside, related_languages, score_tree
from corpora.model.languages import OTHER, language_of
from corpora.model.measurements import Context, in_process
from corpora.model.options import StrPath
from corpora.model.risk import MEASURES, FileRisk, Measure, NotScored, RiskResult, Score
from corpora.reports.risk_page import page
from corpora.runner.pool import Pool
from corpora.syntax.sources import read_source
from corpora.system.file_types import with_file_types
from corpora.system.files import write_atomically
from corpora.system.folders import enclosing, folder_tree, is_repository
from corpora.system.processes import worker_count
from corpora.workspace import find_workspace, output_path
from corpora.workspace.discovery import config_source, read_config

# Below this much source, starting workers costs more than they save.
_MIN_PARALLEL_BYTES = 2_000_000
_ZERO = Score(0.0, "ironclad")


def risk(
    path: StrPath = ".",
    *,
    explain: StrPath | None = None,
    by: Measure | None = None,
    fail_above: float | None = None,
    measurer: str = "risk",
    out: StrPath | None = None,
    jobs: int | None = None,
) -> RiskResult:
    """The verification and safety scores of the files in a folder, or of one file.

    `explain` narrows the result to one file, whose hits then carry their source lines. `by` is the
    score that ranks, safety by default. With `fail_above`, the result's `exit_code` is 1 if a
    source file has more of that score, or if there is none. `out` is a file for the HTML treemap.

    `measurer` names other constants, from `[measurers.NAME]`. The configuration is that of the
    project around `path` or, if that has none, of the one around the current folder.
    """
    if fail_above is not None and not 0 <= fail_above <= 100:
        raise UsageError(f"--fail-above is {fail_above:g}. Give a score from 0 to 100.")
    if by not in (None, *MEASURES):
        raise UsageError(f'--by is "{by}". Give {" or ".join(MEASURES)}.')
    workers = worker_count(jobs)
    page_file = None if out is None else output_path(out, find_workspace())
    target = _existing(Path(path))
    folder = target if target.is_dir() else target.parent
    if explain is not None:
        target = _file_to_explain(folder, Path(explain))
        folder = folder if folder in enclosing(target.parent) else target.parent
    root = _project(folder) or folder
    files, unknown = _score(root, target, _settings(root, measurer), workers)

    def from_folder(name: str) -> str:
        return os.path.relpath(root / name, folder)

    if explain is not None:
        files = [_with_lines(root, file) for file in files]
    result = RiskResult(
        folder,
        tuple(
            file._replace(
                path=from_folder(file.path), sibling=file.sibling and from_folder(file.sibling)
            )
            for file in files
        ),
        tuple(file._replace(path=from_folder(file.path)) for file in unknown),
        by or "safety",
        fail_above,
        explained=explain is not None,
    )
    if page_file:
        write_atomically(page_file, page(result).encode())
    return result


def _score(
    root: Path, target: Path, settings: RiskSettings, jobs: int
) -> tuple[list[FileRisk], list[NotScored]]:
    """Score the files at or under `target`, with paths from `root`."""
    tree, within = folder_tree(root), "/".join(target.relative_to(root).parts)
    wanted = [file for file in tree.files if file.regular and inside(file.path, within)]
    one_file = not target.is_dir()
    if one_file and not wanted:
        raise UsageError(f"{within} has no score, because a .gitignore excludes it.")
    languages = related_languages(file.path for file in wanted)
    size = sum(file.size for file in tree.files if language_of(file.path) in languages)
    with closing(Pool(jobs)) as pool:
        spread = pool.spread if jobs > 1 and size > _MIN_PARALLEL_BYTES else in_process
        scores = score_tree(tree, settings, Context(root, spread), within)
    files = scores.files + [
        FileRisk(path, language_of(path) or OTHER, 0, "untestable", _ZERO, _ZERO)
        for path in scores.untestable
    ]
    scored, skipped = {file.path for file in files}, scores.scan.skipped
    typed = with_file_types(replace(tree, files=tuple(wanted)), SCORED_LANGUAGES)
    unknown = []
    for path, *_ in wanted:
        language = typed.language_of(path)
        if path not in scored and (language or one_file):
            usual = "no-suffix" if path in typed.file_types else "unsupported-language"
            unknown.append(NotScored(path, language or OTHER, str(skipped.get(path, usual))))
    return sorted(files), unknown


def _existing(path: Path) -> Path:
    if not (os.path.isdir(path) or os.path.isfile(path)):
        raise UsageError(f"there is no folder or file {path}.")
    return path.resolve()


def _file_to_explain(folder: Path, file: Path) -> Path:
    """Find `file` in the scored folder, or else in the current one."""
    found = _existing(folder / file if os.path.exists(folder / file) else file)
    if found.is_dir():
        raise UsageError(f"--explain {file} is a folder. Name one file.")
    return found


def _project(folder: Path) -> Path | None:
    """The nearest folder around this one that is a repository or has our configuration."""
    return next((up for up in enclosing(folder) if is_repository(up) or config_source(up)), None)


def _settings(root: Path, measurer: str) -> RiskSettings:
    configured = root if config_source(root) else _project(Path.cwd())
    settings = read_config(configured or root).settings(measurer)
    if settings.builtin != "risk":
        raise UsageError(
            f'the measurer "{measurer}" gives no scores. Name one with builtin = "risk".'
        )
    return settings.constants or RiskSettings()


def _with_lines(root: Path, file: FileRisk) -> FileRisk:
    source = read_source(str(root / file.path))
    lines = dict(enumerate(source.decode().split("\n"), 1)) if isinstance(source, bytes) else {}
    hits = (hit._replace(text=lines.get(hit.line, "").strip()[:200]) for hit in file.hits)
    return file._replace(hits=tuple(hits))
