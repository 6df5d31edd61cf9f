"""`bisect` and `reduce`."""

from typing import Annotated

import typer

import corpora
from corpora.cli.comparing import Base, Head, New, Old, Repeat
from corpora.cli.differences import Format, View, viewed
from corpora.cli.options import ACCESS, Json, MeasurerName, Repos, shared
from corpora.cli.output import annotate_failures, complain, finish, out
from corpora.errors import UsageError
from corpora.model.options import Options
from corpora.reports import bisection, cases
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
    repos: Repos = None,
    head: Head = None,
    measurer: MeasurerName = None,
    reduce: Annotated[
        bool, typer.Option("--reduce", help="Show a small case for each kind of each commit.")
    ] = False,
    folder: Folder = None,
    repeat: Repeat = 1,
) -> int:
    """Find the commit behind each change.

    It blames every change that `compare --base` would show on a commit of the first-parent
    history, in one search. --kind follows only those kinds. Any change gives exit code 1.

    \b
    Examples:
      corpora bisect --base v1.0 --reduce
      corpora bisect --base v1.0 --head v1.1 psf/requests --kind 'F4*'
    """
    if view.form is Format.PATCH:
        raise UsageError("`bisect` has no --format patch. Use text, markdown, html or json.")
    result = corpora.bisect(
        repos or (),
        base=base,
        head=head,
        measurer=measurer,
        kind=view.kinds,
        reduce=reduce,
        out=folder,
        repeat=repeat,
        context=view.context,
        **options,
    )
    if view.form is not Format.TEXT:
        complain(result.failures)
    match view.form:
        case Format.TEXT:
            bisection.show(result, out())
            annotate_failures(result.failures)
        case Format.JSON:
            out().json(bisection.as_json(result))
        case Format.MARKDOWN:
            out().raw(bisection.as_markdown(result).encode())
        case Format.HTML:
            out().raw(bisection.page(result).encode())
    return result.failure_code if view.exit_zero else result.exit_code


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
        budget=budget,
        out=folder,
        **options,
    )
    complain(result.failures)
    return finish(result, cases.as_json, cases.show, json=json)
