"""`[measurers.NAME]`: a command and how to read it, or a built-in measurer with other constants.

A valid table can be run: a key that would have no effect is refused, never ignored.
"""

import os
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from corpora.documents.base import Glob, TomlModel, Words, problem
from corpora.documents.settings.command_lines import (
    Argv,
    Commands,
    Word,
    literal,
    placeholders,
    placeholders_in,
    steps,
    swap,
)
from corpora.documents.settings.output import Encoding, FieldPath, JsonFields, LinePattern, Mask
from corpora.documents.settings.presets import (
    PRESETS,
    filled_in,
    implied_settings,
    preset_problem,
    skipped_paths,
)
from corpora.documents.settings.relations import Relations
from corpora.documents.settings.risk import RiskSettings
from corpora.documents.settings.sandbox import SandboxSetting, SandboxSettings
from corpora.documents.settings.tolerance import Tolerance, ToleranceSetting
from corpora.errors import UsageError

Format = Literal["sarif", "json", "text", "checkstyle", "lcov", "status", "tree", "stdout", "exit"]
ExitCodes = Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(min_length=1)]
Variable = Annotated[str, Field(pattern=r"^[^=\x00]+$")]

_BUILT = {"build", "source"}
_ANYWHERE = {"dir", "root", "scratch", "output", *_BUILT}
ON_A_CORPUS = {"repo", "sha", "args", "paths", "env", *_ANYWHERE}
_FILE_NAMES = {"file", "original"}
_BUILTIN_KEYS = {"builtin", "constants", "kinds", "tolerance", "relations"}
_REQUIRED_FORMAT = {"fields": "json", "pattern": "text", "volatile": "status"}
# These say whether a run counts, or what is done with its results, but change none of them.
_NOT_IN_FINGERPRINT = {
    *("preset", "program", "timeout", "ok_exit_codes", "empty_exit_codes", "fatal_kinds"),
    *("kinds", "kinds_command", "kinds_field", "kinds_where", "tolerance", "relations"),
    *("unread", "crash_patterns", "expect", "file_timeout", "build", "sandbox"),
}


class BuildSettings(TomlModel):
    """How to make {build} from {source}, which holds the files of one revision of the tool."""

    repo: Words = Field(".", description="The tool's repository: a folder, or a git URL.")
    steps: Commands | None = Field(None, description="What runs in {source} to fill {build}.")
    inputs: Annotated[list[Glob], Field(min_length=1)] | None = Field(
        None, description="Globs for the files that decide a build. The default is all."
    )


class MeasurerSettings(TomlModel):
    """One measurer, with its preset already filled in."""

    builtin: Literal["graph", "risk"] | None = Field(
        None, description="A built-in measurer, in place of a command."
    )
    constants: RiskSettings | None = Field(None, description='Constants for builtin = "risk".')
    preset: str | None = Field(
        None,
        description="A whole definition of a known tool. Any key beside it overrides.",
        json_schema_extra={"enum": [*PRESETS]},
    )
    command: Commands | None = Field(
        None, description="An argv list, or several to run in order, of which the last reports."
    )
    program: Word | None = Field(
        None,
        description="The word of the command that is the tool, which `compare` replaces. "
        "The default is what the last step starts.",
    )
    format: Format | None = Field(None, description="How the command's result is read.")
    files: Annotated[list[Glob], Field(min_length=1)] | None = Field(
        None,
        description="Globs for the files that the tool is for. The default is the source files "
        "of the configured languages.",
    )
    unread: Literal["warn", "fail", "ignore"] = Field(
        "warn", description="What it means if the tool does not read one of those files."
    )
    expect: Literal["findings", "none"] = Field(
        "findings", description='With "none", the files that were read are the guard\'s evidence.'
    )
    crash_patterns: list[Mask] | None = Field(
        None, description="Regular expressions for a crash on stderr, in place of the usual ones."
    )
    setup: Commands | None = Field(None, description="What runs in the copy before the command.")
    prepare: Commands | None = Field(None, description="What fills {env}, once for each pin.")
    build: BuildSettings | None = Field(None, description="How the tool is built from its source.")
    idempotent: bool = Field(False, description="Run the tool again on its own output.")
    verify: Argv | None = Field(None, description="A command that must exit 0 after a rewrite.")
    env: dict[Variable, Word] = Field({}, description="Variables to add to the environment.")
    sandbox: SandboxSetting = Field(
        default_factory=SandboxSettings,
        description="What the tool may use beyond its own folders. false turns the sandbox off.",
    )
    timeout: float = Field(600, gt=0, description="Seconds for all the steps on one corpus.")
    file_timeout: float = Field(60, gt=0, description="Seconds for one file of {file} or {files}.")
    ok_exit_codes: ExitCodes = Field(
        [0, 1], description='The exit codes of a complete last step. For format = "exit", only 0.'
    )
    empty_exit_codes: ExitCodes = Field(
        [0], description="The exit codes that are accepted from a run that found nothing."
    )
    stream: Literal["stdout", "stderr", "both"] = Field(
        "stdout", description="Where the tool reports."
    )
    encoding: Encoding | None = Field(
        None, description="The encoding of the output, if it is not UTF-8, UTF-16 or UTF-32."
    )
    fields: JsonFields | None = Field(None, description="For json: the path of each field.")
    pattern: LinePattern | None = Field(
        None, description="For text: a regular expression with named groups, for one line."
    )
    volatile: list[Words] = Field([], description="For status: more keys to drop at any depth.")
    default_kind: Words | None = Field(
        None, description="The kind of a finding with no rule, in place of unclassified."
    )
    ignore: list[Mask] = Field(
        [], description="Regular expressions to mask in messages and details."
    )
    fatal_kinds: list[Words] = Field(
        [], description='Findings that fail the run: globs for "kind" or "kind: message".'
    )
    kinds: list[Words] | None = Field(None, description="Every kind that the tool can report.")
    kinds_command: Argv | None = Field(
        None, description="Prints every kind that the tool can report, one a line or as JSON."
    )
    kinds_field: FieldPath | None = Field(None, description="Where that JSON holds the kinds.")
    kinds_where: list[FieldPath] = Field(
        [], description='Conditions on an entry of that JSON, as in "where" of the fields.'
    )
    tolerance: ToleranceSetting = Field(
        default_factory=Tolerance, description="How far a value may move and be no difference."
    )
    relations: Relations | None = Field(None, description="What `audit relations` checks.")

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("preset") in PRESETS and not data.get("builtin"):
            data = filled_in(data["preset"], data)
        if isinstance(data, dict) and data.get("format") == "exit":
            data = {"ok-exit-codes": [0], **data}
        return data

    @field_validator("preset")
    @classmethod
    def _check_preset(cls, preset: str | None) -> str | None:
        if preset is not None and (message := preset_problem(preset)):
            raise problem(message)
        return preset

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        problems = list(self._builtin_problems() if self.builtin else self._command_problems())
        if self.constants is not None and self.builtin != "risk":
            problems.append('"constants" goes only with builtin = "risk". Remove it.')
        if problems:
            raise problem(" ".join(problems))
        return self

    def _builtin_problems(self) -> Iterator[str]:
        if unused := self.model_dump(exclude=_BUILTIN_KEYS, exclude_defaults=True):
            keys = ", ".join(f'"{key}"' for key in unused)
            yield (
                f'builtin = "{self.builtin}" runs no command, so it cannot go with {keys}. '
                "Remove one or the other."
            )

    def _command_problems(self) -> Iterator[str]:
        if not self.command:
            yield (
                'there is nothing to run. Add "command" and "format", or "preset" '
                f'({", ".join(PRESETS)}), or "builtin".'
            )
        elif not self.format:
            yield f'"format" is missing. Add one of: {", ".join(get_args(Format))}.'
        elif self.program is not None and not self._steps_with(self.program):
            yield f'"program" is "{self.program}", which the command does not hold. Write it there.'
        for key, needed in _REQUIRED_FORMAT.items():
            if getattr(self, key) and self.format not in (None, needed):
                yield f'"{key}" goes only with format = "{needed}", not "{self.format}". Remove it.'
        if (self.kinds_field or self.kinds_where) and self.kinds_command is None:
            yield '"kinds-field" and "kinds-where" read what "kinds-command" prints. Add that.'
        yield from _placeholder_problems(self)

    def _steps_with(self, word: str) -> list[list[str]]:
        return [step for step in steps(self.command) if word in step]

    def uses(self, placeholder: str) -> bool:
        """Whether anything that runs on a corpus, or a value of `env`, holds a placeholder."""
        commands = (self.prepare, self.setup, self.command, self.verify, [*self.env.values()])
        return any(placeholder in placeholders_in(each) for each in commands)

    @property
    def reports_defects(self) -> bool:
        """Whether the tool's failures on single files become findings."""
        return bool(self.runs_on_each_file or self.verify or self.idempotent)

    @property
    def runs_on_each_file(self) -> bool:
        return bool(placeholders_in(self.command) & {"file", "files"})

    def decisive(self) -> dict[str, Any]:
        """The settings that affect results and differ from their defaults, as JSON."""
        return self.model_dump(mode="json", exclude=_NOT_IN_FINGERPRINT, exclude_defaults=True)

    def implied(self) -> dict[str, Any]:
        """The top-level settings (`languages`, `threshold`) that its preset supplies."""
        return implied_settings(self.preset) if self.preset else {}

    def skipped(self) -> list[str]:
        """Regular expressions for the paths that its preset tells the tool to skip."""
        return skipped_paths(self.preset, steps(self.command)[-1]) if self.preset else []

    @property
    def tool(self) -> str:
        """The word of the command that is the tool: `program`, or what the last step starts."""
        return self.program or steps(self.command)[-1][0]

    def with_program(self, exe: str) -> "MeasurerSettings":
        """The same measurer with another build of the tool, in every step that runs it.

        Like any program, a relative `exe` is relative to the project root.
        """
        if not self.command:
            raise UsageError(
                f'"{self.builtin}" is built in, so there is no program to replace with {exe}. '
                "Name a measurer that runs a command, with --measurer."
            )
        old, new = self.tool, literal(exe)
        # As another program's argument, a relative path would lead into the corpus.
        if os.sep in exe and any(step[0] != old for step in self._steps_with(old)):
            new = os.path.join("{root}", new)
        last = self._steps_with(old)[-1]
        start = last[: last.index(old) + 1]
        update = {
            "program": new,
            "command": swap(self.command, old, new),
            "kinds_command": self.kinds_command and swap(self.kinds_command, old, new),
            # Setup may name the tool without running it, as `pip install ruff` does.
            "setup": self.setup
            and [
                swap(step, old, new) if step[0] == old or step[: len(start)] == start else step
                for step in steps(self.setup)
            ],
        }
        return self.model_copy(update=update)


def _placeholder_problems(settings: MeasurerSettings) -> Iterator[str]:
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


def _file_problems(settings: MeasurerSettings) -> Iterator[str]:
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
