"""`merge`."""

from typing import Annotated

import typer

import corpora
from corpora.cli.differences import Format, View, viewed
from corpora.cli.measure import Force, Prune, print_observed
from corpora.cli.options import PLACES, Out, shared
from corpora.cli.progress import TerminalProgress
from corpora.model.cases import BisectResult
from corpora.model.observing import MeasureResult
from corpora.model.options import Options
from corpora.reports.differences.filter import narrowed


@shared(*PLACES)
@viewed
def merge_command(
    options: Options,
    view: View,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="One for every shard, or one saved result.")
    ],
    prune: Prune = False,
    force: Force = False,
    out: Out = None,
) -> int:
    """Join shards, or show a saved result again.

    Shards of `measure` go into observations.json. The JSON of `diff` or `compare`, whole or in
    shards, is printed as one result, and so is that of `bisect`. A missing, repeated or
    mismatched shard is refused.

    \b
    Examples:
      corpora merge shard-1.json shard-2.json shard-3.json
      corpora merge diff-1.json diff-2.json --format markdown
      corpora merge saved.json --kind "E5*" --format html > review.html
    """
    result = corpora.merge(
        files,
        prune=prune,
        force=force,
        out=out,
        differences_only=view not in (View(), View(Format.JSON)),
        context=view.context,
        cache_dir=options.get("cache_dir"),
        progress=TerminalProgress(),
    )
    if isinstance(result, MeasureResult):
        return print_observed(result, view.form is Format.JSON)
    if isinstance(result, BisectResult):
        culprits = [
            c._replace(difference=narrowed(c.difference, view.kinds)) for c in result.culprits
        ]
        return view.show_bisection(result._replace(culprits=culprits))
    return view.show(result)
