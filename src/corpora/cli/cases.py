"""`bisect` and `reduce`."""

from typing import Annotated

import typer

import corpora
from corpora.cli.comparing import Base, Head, Locked, New, Old, Repeat
from corpora.cli.differences import View, viewed
from corpora.cli.options import ACCESS, Json, MeasurerName, shared
from corpora.cli.output import complain, finish
from corpora.model.options import Options
from corpora.reports import cases
from corpora.search.reduce.engine import BUDGET

_LOCAL = ("all", "offline", "no_cache", *ACCESS)
Folder = Annotated[
    str | None, typer.Option("--out", metavar="DIR", help="Write each case to a folder there.")
]


@shared(*_LOCAL)
@viewed
def bisect_command(
    options: Options,
    view: View,
    base: Annotated[str, typer.Option("--base", metavar="REV", help="The revision to start from.")],
    repos: Annotated[
        list[str] | None,
        typer.Argument(metavar="REPO", help="The corpora. The default is every pin."),
    ] = None,
    head: Head = None,
    measurer: MeasurerName = None,
    locked: Locked = False,
    reduce: Annotated[
        bool, typer.Option("--reduce", help="Show a small case for each kind of each commit.")
    ] = False,
    folder: Folder = None,
    repeat: Repeat = 1,
) -> int:
    """Find the commit behind each change.

    It blames every change that `compare --base` would show on a commit of the first-parent
    history, in one search. --kind follows only those kinds. The exit codes are those of `compare`.

    \b
    Examples:
      corpora bisect --base v1.0 --reduce
      corpora bisect --base v1.0 --head v1.1 psf/requests --kind 'F4*'
    """
    result = corpora.bisect(
        repos or (),
        base=base,
        head=head,
        measurer=measurer,
        locked=locked,
        kind=view.kinds,
        reduce=reduce,
        out=folder,
        repeat=repeat,
        context=view.context,
        **options,
    )
    return view.show_bisection(result)


@shared(*_LOCAL)
def reduce_command(
    options: Options,
    place: Annotated[
        str | None, typer.Argument(metavar="REPO:PATH[:LINE]", help="Where it happens.")
    ] = None,
    kind: Annotated[
        str | None, typer.Option("--kind", metavar="KIND", help="A kind, a glob, or LANGUAGE/KIND.")
    ] = None,
    base: Base = None,
    head: Head = None,
    old: Old = None,
    new: New = None,
    measurer: MeasurerName = None,
    locked: Locked = False,
    budget: Annotated[
        int, typer.Option("--budget", metavar="N", help="Try N candidates at most for a case.")
    ] = BUDGET,
    folder: Folder = None,
    json: Json = False,
) -> int:
    """Shrink an input to a small case.

    With two sides, as `compare` takes them, the case keeps their difference or a crash, and with
    no place there is one for each kind that differs. With no sides it keeps a finding.

    \b
    Examples:
      corpora reduce --base main
      corpora reduce psf/requests:src/requests/api.py:14 --old v1/lint
      corpora reduce --kind B006 --out cases
    """
    result = corpora.reduce(
        place,
        kind=kind,
        base=base,
        head=head,
        old=old,
        new=new,
        measurer=measurer,
        locked=locked,
        budget=budget,
        out=folder,
        **options,
    )
    complain(result.failures)
    return finish(result, cases.as_json, cases.show, json=json)
