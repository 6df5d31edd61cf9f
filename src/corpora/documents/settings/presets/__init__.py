"""Presets: whole definitions of well-known tools, each one TOML file beside this module."""

import os
import tomllib
from importlib.resources import files
from typing import Any

from corpora.documents.settings.command_lines import steps, swap
from corpora.errors import UsageError
from corpora.model.text import did_you_mean

TOOLS = ("ruff", "mypy", "pylint", "black", "eslint", "semgrep", "golangci-lint", "clippy")
PRESETS = (*TOOLS, *(f"{tool}@2" for tool in TOOLS))
"""Release 0.2.0 wrote `ruff@2` into configurations. It means the same as `ruff`."""


def tool_of(preset: str) -> str:
    return preset.removesuffix("@2")


def preset_problem(name: str) -> str | None:
    """Why a name is no preset, if it is none."""
    if name in PRESETS:
        return None
    return f'"{name}" is not a preset.{did_you_mean(name, TOOLS)} There are {", ".join(TOOLS)}.'


def _load(name: str) -> dict[str, Any]:
    if message := preset_problem(name):
        raise UsageError(message)
    # A file named ruff.toml would be taken for ruff's own configuration.
    file = files(__name__).joinpath(f"{tool_of(name)}.preset.toml")
    return tomllib.loads(file.read_text("utf-8"))


def silencers(preset: str) -> dict[str, str]:
    """What silences the tool whatever its flags: regular expressions for source, with names."""
    return dict(_load(preset).get("silencers", {}))


def partly_checked(preset: str) -> dict[str, str]:
    """Where the tool's JSON lists the files that it did not check whole: field paths, with why."""
    return dict(_load(preset).get("partly-checked", {}))


def fixing_words(preset: str) -> dict[str, list[str]]:
    """The flags with which `hunt` makes the tool fix files. They are empty if it cannot."""
    return dict(_load(preset).get("fixing", {}))


def implied_settings(preset: str) -> dict[str, Any]:
    """The top-level settings that a preset stands for, as they would be written."""
    return dict(_load(preset)["implied"])


def starter_files(preset: str) -> dict[str, str]:
    """The files that a preset's command reads, by their path under the project root."""
    return dict(_load(preset).get("starter-files", {}))


def skipped_paths(preset: str, argv: list[str]) -> list[str]:
    """Regular expressions for the paths that a preset, or its own words in `argv`, leave out."""
    whole = _load(preset)
    flag, own = whole.get("skips-with"), steps(whole["measurer"]["command"])[-1]
    flagged = [w.removeprefix(flag) for w in own if flag and w.startswith(flag) and w in argv]
    return [*flagged, *whole.get("skips", ())]


def with_deps(preset: str, command: list[Any]) -> list[Any]:
    """A preset's command for a corpus that has `deps`, which points the tool at them if it can."""
    for usual, word in _load(preset).get("with-deps", {}).items():
        command = swap(command, usual, word)
    return command


def filled_in(preset: str, own: dict[str, Any]) -> dict[str, Any]:
    """A preset's table under the keys written beside it. `env` and `fields` merge key by key."""
    base: dict[str, Any] = _load(preset)["measurer"]
    usual = steps(base["command"])[-1][0]
    if program := _other_program(own, usual):
        for key in base.keys() & {"command", "kinds-command"}:
            base[key] = swap(base[key], usual, program)
    if own.get("format", base["format"]) != base["format"]:
        base.pop("fields", None)
    if own.get("kinds-command"):
        base.pop("kinds", None)
    merged = base | own
    for key in ("env", "fields"):
        if key in base and isinstance(own.get(key), dict):
            merged[key] = base[key] | own[key]
    return merged


def _other_program(own: dict[str, Any], usual: str) -> str | None:
    """The user's own build of the tool, which must then list the kinds too."""
    program, command = own.get("program"), own.get("command")
    if isinstance(program, str):
        return program
    first = command[0] if isinstance(command, list) and command else None
    return first if isinstance(first, str) and os.path.basename(first) == usual else None
