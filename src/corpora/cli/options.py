"""The flags that commands share, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from corpora.cli.progress import TerminalProgress

Repos = Annotated[
    list[str] | None,
    typer.Argument(metavar="REPO", help="The corpora. The default is the locked set."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Out = Annotated[str | None, typer.Option("--out", metavar="FILE", help="Write the result here.")]
Reason = Annotated[
    str | None, typer.Option("--reason", metavar="TEXT", help="Accept the losses, and say why.")
]
MeasurerName = Annotated[
    str | None,
    typer.Option("--measurer", metavar="NAME", help="Use this one, not the configured one."),
]
CacheDir = Annotated[
    str | None, typer.Option("--cache-dir", metavar="DIR", help="The cache (CORPORA_CACHE_DIR).")
]
Remote = Annotated[
    str | None,
    typer.Option("--remote", metavar="URL", help="Fetch from this template (CORPORA_REMOTE)."),
]


def _flag(name: str, text: str) -> tuple[Any, bool]:
    return Annotated[bool, typer.Option(name, help=text)], False


def _value(kind: type, names: str, metavar: str, text: str) -> tuple[Any, None]:
    return Annotated[kind | None, typer.Option(*names.split(), metavar=metavar, help=text)], None


_SHARED = {
    "all": _flag("--all", "Every candidate, not only the locked set."),
    "jobs": _value(int, "--jobs -j", "N", "Work on N cores. The default is all."),
    "offline": _flag("--offline", "Fail rather than fetch."),
    "no_cache": _flag("--no-cache", "Reuse no result, build or {env}."),
    "shard": _value(str, "--shard", "I/N", "Take only part I of N, from 1."),
    "executor": _value(str, "--executor", "ADDRESS", "Run on Dask, at tcp://HOST:PORT."),
    "timeout": _value(float, "--timeout", "SECONDS", "The time allowed for one fetch."),
    "remote": (Remote, None),
    "cache_dir": (CacheDir, None),
}

PLACES = ("cache_dir",)
ACCESS = ("jobs", "timeout", "remote", *PLACES)
FETCHING = ("all", "offline", "shard", "executor", *ACCESS)
MEASURING = ("no_cache", *FETCHING)


def shared(*names: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Give a command these flags. Its first parameter gets them, ready for `**options`.

    A command that takes `jobs` also gets `progress`.
    """

    def decorate(command: Callable[..., int]) -> Callable[..., int]:
        @wraps(command)
        def with_options(context: typer.Context, **given: Any) -> int:
            options = {name: given.pop(name) for name in names}
            for name, before_command in context.obj.items():
                if name in options and options[name] is None:
                    options[name] = before_command
            if "jobs" in options:
                options["progress"] = TerminalProgress()
            return command(options, **given)

        keyword = inspect.Parameter.KEYWORD_ONLY
        own = list(inspect.signature(command).parameters.values())[1:]
        parameters = [
            inspect.Parameter("context", keyword, annotation=typer.Context),
            *(parameter.replace(kind=keyword) for parameter in own),
            *(
                inspect.Parameter(name, keyword, annotation=annotation, default=default)
                for name, (annotation, default) in _SHARED.items()
                if name in names
            ),
        ]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_options

    return decorate
