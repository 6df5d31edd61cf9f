"""`corpora hunt`."""

from enum import StrEnum
from typing import Annotated

import typer

import corpora
from corpora.cli.options import FETCHING, Json, MeasurerName, shared
from corpora.cli.output import complain, finish, out
from corpora.model.options import Options
from corpora.reports import hunt


class HuntFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


@shared(*(name for name in FETCHING if name != "all"))
def hunt_command(
    options: Options,
    repos: Annotated[
        list[str] | None, typer.Argument(metavar="REPO", help="The corpora. The default is all.")
    ] = None,
    minutes: Annotated[
        float, typer.Option("--minutes", metavar="N", help="Hunt for so long.")
    ] = 10,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Decides the mutants.")] = 0,
    folder: Annotated[
        str | None, typer.Option("--out", metavar="DIR", help="Write each case to this new folder.")
    ] = None,
    measurer: MeasurerName = None,
    form: Annotated[
        HuntFormat, typer.Option("--format", metavar="FORMAT", help="text, markdown or json.")
    ] = HuntFormat.TEXT,
    json: Json = False,
) -> int:
    """Find bugs in the tool, with no baseline.

    It runs the tool on the real files, and then on mutants of them. Each crash, hang, flaky result,
    broken rewrite and violated relation is reported once, with a small case. Ctrl-C ends the hunt
    and shows what it found.

    \b
    Examples:
      corpora hunt
      corpora hunt psf/requests --minutes 2 --seed 7 --out bugs
    """
    result = corpora.hunt(
        repos or (), measurer=measurer, minutes=minutes, seed=seed, out=folder, **options
    )
    complain(result.failures)
    if form is HuntFormat.MARKDOWN and not json:
        out().raw(hunt.as_markdown(result).encode())
        return result.exit_code
    return finish(result, hunt.as_json, hunt.show, json=json or form is HuntFormat.JSON)
