"""Which files of a revision decide its build."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpora.documents.settings.command_lines import placeholders, placeholders_in, steps
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.errors import UsageError
from corpora.model.text import printable
from corpora.runner import keys
from corpora.runner.sources import Revision
from corpora.system.globs import matcher


class Inputs:
    """Patterns, whatever a command names under {source}, and what git converts files by."""

    def __init__(
        self, patterns: Sequence[str], settings: MeasurerSettings, own: Sequence[Sequence[str]]
    ) -> None:
        """`own` are the steps of the build. With no patterns, every file is an input."""
        self._patterns = [each for each in patterns if not each.startswith("!")]
        self._listed = matcher(patterns or ["*"])
        every = [*own, *_steps(settings), [*settings.env.values()]]
        readings = keys.named_paths((word for step in every for word in step), "source")
        self._named = tuple(f"{os.path.normpath(p)}/" for paths in readings for p in paths if p)

    def has(self, path: str) -> bool:
        is_named = f"{path}/".startswith(self._named) or path.endswith(".gitattributes")
        return is_named or self._listed(path)

    def reach(self, folder: str) -> bool:
        """Whether a folder of unknown files may hold an input."""
        anywhere = (each for each in self._patterns if each.startswith("*"))
        stated = (each.lstrip("/") for each in (*self._patterns, *self._named))
        inside = any(each.startswith(f"{folder}/") for each in stated)
        return inside or any(self.has(f"{folder}/{name}") for name in ("_", *anywhere))

    def unmatched(self, source: Revision) -> list[str]:
        paths = [file.path for file in source.files]
        return [each for each in self._patterns if not any(map(matcher([each]), paths))]


def _steps(settings: MeasurerSettings) -> list[Sequence[str]]:
    before = (settings.prepare, settings.setup)
    commands = (*before, settings.command, settings.verify, settings.kinds_command)
    return [step for each in commands for step in steps(each)]


def names_source(settings: MeasurerSettings) -> bool:
    """Whether {source} is used after the build, when any of its files may be read."""
    return "source" in placeholders_in([*map(list, _steps(settings)), [*settings.env.values()]])


def hidden_from_side(
    settings: MeasurerSettings, project: Path, other_versions: Sequence[Path]
) -> list[Path]:
    """What a side must not read, lest it run the working tree's code in place of its own.

    A path that the measurer names under {root} is meant to be the working tree's.
    """
    words = [*(word for step in _steps(settings) for word in step), *settings.env.values()]
    named = []
    for paths in keys.named_paths(words, "root"):
        named += [os.path.realpath(project / path) for path in paths if path.strip("./")]
    hidden = []
    for file in other_versions:
        if not any(map(file.is_relative_to, named)):
            hidden += [file, file.with_name("__pycache__")]
    return hidden


def taken_from_project(
    settings: MeasurerSettings, project: Path, folder: Path, changed: Sequence[str]
) -> Iterator[str]:
    """Warn where both sides would get one version of an input that `changed` between them.

    `folder` is that of the tool. Raises UsageError if the input is a program that a step starts.
    """

    def own(path: str) -> str | None:
        name = os.path.relpath(os.path.realpath(project / path), folder)
        return printable(name) if any(f"{c}/".startswith(f"{name}/") for c in changed) else None

    every = _steps(settings)
    for program in (step[0].replace("{root}", ".") for step in every):
        if os.sep in program and not placeholders(program) and (name := own(program)):
            raise UsageError(
                f"{name} differs between the revisions, but both would start the working tree's. "
                f'Write {{source}}/{name}, or leave it out of "inputs" if it is not the tool\'s.'
            )
    words = [*(word for step in every for word in step), *settings.env.values()]
    for paths in keys.named_paths(words, "root"):
        path = next((each for each in paths if os.path.exists(project / each)), paths[0])
        if name := own(path):
            yield (
                f"{name} differs between the revisions, but both got the working tree's. "
                f"If it is the tool's, write {{source}}/{name}."
            )
