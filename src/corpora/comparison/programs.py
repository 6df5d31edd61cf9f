"""`--old` and `--new`: two programs in place of the one that a measurer's command names."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.errors import UsageError
from corpora.runner.jobs import Job, Side
from corpora.runner.run import Run
from corpora.tool.programs import find_program, missing_program
from corpora.workspace.reading import shown

_SHARED_PREFIXES = {"/", "/usr", "/usr/local"}
"""These hold far more than one tool, so masking one would change other paths on its side."""


class Replacement(NamedTuple):
    """What a report says of the programs that ran."""

    programs: Mapping[str, str] = {}
    replaced: str | None = None
    warnings: Sequence[str] = ()


def with_programs(
    run: Run, jobs: Sequence[Job], programs: Sequence[str | None]
) -> tuple[list[Job], Replacement]:
    """The jobs with each side's program replaced. None leaves a side as it is configured."""
    settings, root = jobs[0].definition("new").settings, run.workspace.root
    words = [program and _from_root(program, settings, root) for program in programs]
    jobs = [replace(job, sides=tuple(map(_with_program, job.sides, words))) for job in jobs]
    found = {}
    if (run.options.get("executor") or "local") == "local":  # A cluster checks its own workers.
        for side, program in zip(jobs[0].sides, programs, strict=True):
            if path := _locate(side.definition.settings, root, side.name, program):
                found[side.name] = path
    folders = {side: _install_folder(path) for side, path in found.items()}
    if len(set(folders.values())) == 2 and not _SHARED_PREFIXES & {*map(str, folders.values())}:
        jobs = [
            replace(job, sides=tuple(s._replace(installed=folders[s.name]) for s in job.sides))
            for job in jobs
        ]
    warnings = []
    if len(found) == 2 and os.path.samefile(*found.values()):
        warnings.append(f"Both sides are the same file, {shown(found['new'])}.")
    starts = {step[0] for step in steps(settings.command)}
    if not (settings.program or settings.preset) and len(starts) > 1:
        warnings.append(
            f'The sides replace "{settings.tool}", which the last step starts. '
            'If another word of the command is the tool, name it in "program".'
        )
    named = {side: shown(path) for side, path in found.items()}
    return jobs, Replacement(named, settings.tool, warnings)


def _from_root(program: str, settings: MeasurerSettings, root: Path) -> str:
    """A job names no path of this machine, so a relative one is restated from the project root.

    As in a shell, a bare name is sought on PATH. Only if it is not there is it a file here.
    """
    if os.sep not in program and (
        find_program(program, settings, root) or not os.path.isfile(program)
    ):
        return program
    return os.path.join(os.path.relpath(os.curdir, root), program.removeprefix("./"))


def _with_program(side: Side, program: str | None) -> Side:
    if program is None:
        return side
    settings = side.definition.settings.with_program(program)
    build = side.build if settings.uses("build") or settings.uses("source") else None
    return side._replace(definition=replace(side.definition, settings=settings), build=build)


def _install_folder(program: Path) -> Path:
    """Where a program's own files lie: PREFIX for PREFIX/bin/tool, and else beside it."""
    return program.parent.parent if program.parent.name in ("bin", ".bin") else program.parent


def _locate(settings: MeasurerSettings, root: Path, side: str, given: str | None) -> Path | None:
    """The file that a side runs. A mistyped one is one error, and not one for each corpus."""
    if path := find_program(settings.tool, settings, root):
        return Path(os.path.abspath(path))
    if given and missing_program(settings, root) == settings.program:
        where = "is no file" if os.sep in given else "is neither on PATH nor in this folder"
        raise UsageError(f'--{side} "{given}" {where}. Build it first, or correct the path.')
    return None
