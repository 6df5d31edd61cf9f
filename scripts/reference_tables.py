"""Write the manual's reference tables again, from the command line and the documents' models.

A table stands in a page between `<!--generated:NAME-->` and `<!--end-->`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel

from corpora.cli.app import command_line
from corpora.documents.formats.faults import FaultTests
from corpora.documents.formats.selection import Selection
from corpora.documents.settings.config import Config, CorpusSettings
from corpora.documents.settings.measurer import BuildSettings, MeasurerSettings
from corpora.documents.settings.output import JsonFields
from corpora.documents.settings.sandbox import SandboxSettings

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = re.compile(r"(<!--generated:(\w+)-->\n).*?(<!--end-->)", re.S)
MODELS: dict[str, type[BaseModel]] = {
    each.__name__: each
    for each in (
        Config,
        MeasurerSettings,
        BuildSettings,
        SandboxSettings,
        JsonFields,
        CorpusSettings,
        Selection,
        FaultTests,
    )
}
SHARED_FROM = 4
"""A flag that so many commands have is described once."""


def commands() -> dict[str, Any]:
    """Each command and subcommand that runs, by the words after `corpora`."""
    found = {}
    for name, command in command_line().commands.items():
        for word, each in getattr(command, "commands", {"": command}).items():
            found[f"{name} {word}".strip()] = each
    return found


def options(command: Any) -> list[Any]:
    return [each for each in command.params if each.param_type_name == "option" and not each.hidden]


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *rest = (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (head, *rows)
    )
    return "\n".join([first, "|---" * len(head) + "|", *rest]) + "\n"


def _flag(option: Any) -> tuple[str, str]:
    """How a flag is written, and what it does."""
    written, _ = option.get_help_record(typer.Context(command_line()))
    default = f" Default: {option.default}." if option.default else ""
    return f"`{written}`", option.help + (" Required." if option.required else default)


def _flag_list(flags: Iterable[tuple[str, str]]) -> str:
    return "".join(f"- {written}: {text}\n" for written, text in flags)


def _arguments(command: Any) -> str:
    written = ""
    for each in command.params:
        if each.param_type_name == "argument":
            name = each.metavar.removesuffix("...")
            name = name if each.required or name.startswith("[") else f"[{name}]"
            written += f" {name}{'...' * (each.nargs == -1)}"
    return written


def _command_reference() -> str:
    users = defaultdict(list)
    for name, command in commands().items():
        for option in options(command):
            users[_flag(option)].append(name)
    shared = {flag: names for flag, names in users.items() if len(names) >= SHARED_FROM}
    parts = []
    for name, command in commands().items():
        own = _flag_list(flag for flag in map(_flag, options(command)) if flag not in shared)
        summary = command.get_short_help_str(200)
        parts.append(f"### `{name}{_arguments(command)}`\n\n{summary}\n\n{own}".rstrip() + "\n")

    def which(names: list[str]) -> str:
        others = [name for name in commands() if name not in names]
        return f"All but {', '.join(others)}" if len(others) < SHARED_FROM else ", ".join(names)

    rows = [(*flag, which(names)) for flag, names in shared.items()]
    before = _flag_list(_flag(each) for each in options(command_line()))
    return "\n".join(
        [
            *parts,
            "## Shared flags\n",
            _table(("Flag", "Meaning", "Commands"), rows),
            f"These go before the command:\n\n{before}",
        ]
    )


def _choices(annotation: Any) -> list[str]:
    """The words that a key takes, if it takes nothing else."""
    if get_origin(annotation) is Literal:
        return [each for each in get_args(annotation) if isinstance(each, str)]
    kinds = get_args(annotation)
    return _choices(kinds[0]) if kinds[1:] == (type(None),) else []


def _keys(model: type[BaseModel]) -> str:
    rows = []
    for name, field in model.model_fields.items():
        if field.alias in ("$schema", "schemaVersion", "schema-version"):
            continue
        if not (text := field.description):
            raise ValueError(f"{model.__name__}.{name} has no description.")
        if choices := _choices(field.annotation):
            text += f" One of {', '.join(f'`{each}`' for each in choices)}."
        if field.default and not field.is_required() and not field.default_factory:
            text += f" Default: `{json.dumps(field.default)}`."
        rows.append((f"`{field.alias}`", text))
    return _table(("Key", "Meaning"), rows)


def current(page: str) -> str:
    """A page's text, with each generated table as the product now gives it."""

    def fill(match: re.Match[str]) -> str:
        body = _command_reference() if match[2] == "commands" else _keys(MODELS[match[2]])
        return f"{match[1]}\n{body}\n{match[3]}"

    return GENERATED.sub(fill, page)


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(current(path.read_text(encoding="utf-8")), encoding="utf-8")
