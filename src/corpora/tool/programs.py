"""Finding a tool's program. A relative name means the project's file, never the corpus's."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from corpora.documents.settings.command_lines import fill, placeholders, steps
from corpora.documents.settings.measurer import MeasurerSettings


def locate(program: str, project: Path, env: Mapping[str, str]) -> str | None:
    """The absolute path of a program, if it is there.

    A bare name is sought on PATH, then beside this Python, then in the project's npm packages.
    """
    if os.sep in program:
        path = project / program
        return str(path) if path.is_file() else None
    folders = (*os.get_exec_path(env), os.path.dirname(sys.executable), "node_modules/.bin")
    return shutil.which(program, path=os.pathsep.join(str(project / each) for each in folders))


def find_program(word: str, settings: MeasurerSettings, project: Path) -> str | None:
    """The file that a word of a measurer's command stands for, if that is known before a run."""
    project = project.absolute()
    own_path = _before_any_run(settings.env.get("PATH", os.environ.get("PATH", "")), project)
    program = _before_any_run(word, project)
    return (
        None
        if own_path is None or program is None
        else locate(program, project, {"PATH": own_path})
    )


def missing_program(settings: MeasurerSettings, project: Path) -> str | None:
    """The name of a program that the measurer needs and this machine lacks, if there is one."""
    project = project.absolute()
    own_path = _before_any_run(settings.env.get("PATH", os.environ.get("PATH", "")), project)
    if own_path is None:
        return None
    for index, step in enumerate(steps(settings.setup) + steps(settings.command)):
        program = _before_any_run(step[0], project)
        # An earlier step may build what a later one runs by its path.
        if program is None or (index and settings.setup and os.sep in program):
            continue
        if not locate(program, project, {"PATH": own_path}):
            return program
    return None


def _before_any_run(word: str, project: Path) -> str | None:
    """A word filled in, unless it speaks of a copy that does not exist yet."""
    return None if set(placeholders(word)) - {"root"} else fill(word, {"root": str(project)})
