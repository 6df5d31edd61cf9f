"""The table of commands. Only the one that is asked for is imported and built."""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import corpora
from corpora.cli.options import CacheDir, Remote
from corpora.errors import UsageError

# Group, then command, then the module of this package that has `<command>_command`.
GROUPS = {
    "Start": {"demo": "start", "init": "start"},
    "Pins": {
        "add": "pins",
        "bump": "pins",
        "remove": "upkeep",
        "list": "cache",
        "path": "cache",
        "freeze": "running",
    },
    "Cache": {"fetch": "cache", "verify": "cache", "gc": "cache"},
    "Evidence": {
        "update": "upkeep",
        "measure": "measure",
        "merge": "merge",
        "select": "coverage",
        "check": "coverage",
        "gaps": "coverage",
        "report": "report",
    },
    "Regressions": {
        "diff": "comparing",
        "bless": "comparing",
        "compare": "comparing",
        "judge": "judge",
        "bisect": "comparing",
        "reduce": "comparing",
        "hunt": "hunt",
        "run": "running",
        "risk": "risk",
    },
    "Assurance": {"audit": "audit", "schema": "start"},
}
_MODULES = {name: module for group in GROUPS.values() for name, module in group.items()}
_PLAIN: dict[str, Any] = {
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"]},
}


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """As typer's own, without the Python type beside each argument."""
        for kind, title in (("argument", "Arguments"), ("option", "Options")):
            own = [each for each in self.get_params(ctx) if each.param_type_name == kind]
            records = filter(None, (each.get_help_record(ctx) for each in own))
            if rows := [
                (name.partition(" <")[0] if kind == "argument" else name, text)
                for name, text in records
            ]:
                with formatter.section(title):
                    formatter.write_dl(rows)


@cache
def _build(name: str) -> Any:
    """A command is a function, or a table of subcommands under its module's docstring."""
    module = import_module(f"corpora.cli.{_MODULES[name]}")
    found = getattr(module, f"{name}_command")
    app = typer.Typer(name=name, help=module.__doc__, add_completion=False, **_PLAIN)
    for each, function in found.items() if isinstance(found, dict) else [(name, found)]:
        app.command(each, cls=_Command)(function)
    return typer.main.get_command(app)


class _Commands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _build(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


class _Root(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()  # type: ignore[assignment]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in GROUPS.items():
            with formatter.section(title):
                rows = [(f"{name:7}", _build(name).get_short_help_str(68)) for name in names]
                formatter.write_dl(rows)


def _version(asked: bool) -> None:
    if asked:
        typer.echo(f"corpora {corpora.__version__}")
        raise typer.Exit


def _root(
    context: typer.Context,
    folders: Annotated[
        list[str] | None, typer.Option("-C", metavar="DIR", help="Run as if started in DIR.")
    ] = None,
    cache_dir: CacheDir = None,
    remote: Remote = None,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Test a code tool on pinned, verified repositories, and prove what they cover.

    \b
    Example:
      corpora demo
    """
    for folder in filter(None, folders or ()):
        try:
            os.chdir(folder)
        except OSError as error:
            raise UsageError(f"-C {folder}: {error.strerror}.") from None
    context.obj = {"cache_dir": cache_dir, "remote": remote}


@cache
def command_line() -> Any:
    app = typer.Typer(name="corpora", cls=_Root, **_PLAIN)
    app.callback()(_root)
    return typer.main.get_command(app)
