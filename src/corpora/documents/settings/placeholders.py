"""Which placeholders each key of a measurer may hold."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from corpora.documents.settings.command_lines import placeholders, placeholders_in, steps

if TYPE_CHECKING:
    from corpora.documents.settings.measurer import MeasurerSettings

_BUILT = {"build", "source"}
_ANYWHERE = {"dir", "root", "scratch", "output", *_BUILT}
ON_A_CORPUS = {"repo", "sha", "args", "paths", "env", *_ANYWHERE}
_FILE_NAMES = {"file", "original"}


def placeholder_problems(settings: "MeasurerSettings") -> Iterator[str]:
    """Report placeholders that stand for nothing where they are written."""
    keys = {
        "command": (settings.command, {"file", "files", *ON_A_CORPUS}),
        "setup": (settings.setup, ON_A_CORPUS),
        "prepare": (settings.prepare, ON_A_CORPUS),
        "verify": (settings.verify, _FILE_NAMES | ON_A_CORPUS),
        "env": ([*settings.env.values()], ON_A_CORPUS - {"args", "paths"}),
        "kinds-command": (settings.kinds_command, _ANYWHERE),
        "build.steps": (
            settings.build.steps if settings.build else None,
            {"root", "scratch", "build-cache", *_BUILT},
        ),
    }
    for key, (commands, allowed) in keys.items():
        used = placeholders_in(commands)
        for name in sorted(used - allowed):
            why = "runs on no corpus, so it " if key in ("kinds-command", "build.steps") else ""
            yield f'"{key}" {why}has no {{{name}}}. Remove that.'
        for name in sorted(used & _BUILT) if settings.build is None else ():
            yield f'"{key}" has {{{name}}}, which needs a "build" table. Add one.'
    yield from _file_problems(settings)
    named = placeholders_in([*steps(settings.prepare), [*settings.env.values()]])
    if settings.prepare and "env" not in named:
        yield '"prepare" fills {env}, and does not name it. For work in the copy, use "setup".'
    if settings.build and not any(map(settings.uses, _BUILT)):
        yield '"build" makes {build} and {source}, and the command has neither. Write one there.'


def _file_problems(settings: "MeasurerSettings") -> Iterator[str]:
    if {"file", "files"} <= placeholders_in(settings.command):
        yield "the command has both {file} and {files}. Keep one."
    if settings.format == "exit" and not settings.runs_on_each_file:
        yield 'format = "exit" tells how each file ended. Put {file} or {files} in the command.'
    if settings.format == "stdout" and "files" in placeholders_in(settings.command):
        yield 'format = "stdout" keeps the output of each file. Write {file} in place of {files}.'
    if "file_timeout" in settings.model_fields_set and not settings.runs_on_each_file:
        yield '"file-timeout" needs {file} or {files} in the command. Use "timeout".'
    for step in steps(settings.command) + steps(settings.verify):
        for before, word in zip(["", *step], step, strict=False):
            script = re.search(r"[\s<>;|&$`]", word) or (before == "-c" and step[0].endswith("sh"))
            if script and (name := min(_FILE_NAMES.intersection(placeholders(word)), default="")):
                yield (
                    f"{{{name}}} stands inside a script, where a file's name would be read as "
                    "code. Pass it as an argument: "
                    f'["sh", "-c", "tool \\"$1\\"", "sh", "{{{name}}}"].'
                )
