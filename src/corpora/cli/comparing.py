"""`diff`, `bless`, `compare`, `bisect` and `reduce`."""

from typing import Annotated

import typer

import corpora
from corpora.cli.differences import View, viewed
from corpora.cli.options import ACCESS, MEASURING, Json, MeasurerName, shared
from corpora.cli.output import complain, finish, warn
from corpora.errors import UsageError
from corpora.model.cases import BUDGET
from corpora.model.options import Options
from corpora.reports import blessing, cases

Guarded = Annotated[
    list[str] | None,
    typer.Argument(metavar="REPO", help="The corpora. The default is the locked and the blessed."),
]
Repeat = Annotated[
    int, typer.Option("--repeat", metavar="N", help="Run N times, and set flaky findings apart.")
]
Timings = Annotated[bool, typer.Option("--timings", help="Show each side's time and memory.")]
Isolate = Annotated[
    bool, typer.Option("--isolate", help="Find the files that crash it; compare the rest.")
]
Base = Annotated[
    str | None, typer.Option("--base", metavar="REV", help="Build this revision as the old side.")
]
Head = Annotated[
    str | None,
    typer.Option("--head", metavar="REV", help="The new one. The default is the working tree."),
]
Locked = Annotated[bool, typer.Option("--locked", help="Take only the locked set, not every pin.")]
Old = Annotated[str | None, typer.Option("--old", metavar="EXE", help="The build to compare with.")]
New = Annotated[str | None, typer.Option("--new", metavar="EXE", help="The new build.")]


@shared(*MEASURING)
@viewed
def diff_command(
    options: Options,
    view: View,
    repos: Guarded = None,
    measurer: MeasurerName = None,
    repeat: Repeat = 1,
    timings: Timings = False,
    isolate: Isolate = False,
) -> int:
    """Compare the findings with their baselines.

    Any difference gives exit code 1. A corpus whose tool fails, or whose baseline is missing or
    from another pin, is not compared, and never passes.

    \b
    Examples:
      corpora diff
      corpora diff psf/requests --measurer lint --repeat 3
      corpora diff --format markdown > comment.md
    """
    result = corpora.diff(
        repos or (),
        measurer=measurer,
        repeat=repeat,
        timings=timings,
        isolate=isolate,
        context=view.context,
        **options,
    )
    return view.show(result)


@shared(*MEASURING)
def bless_command(
    options: Options,
    reason: Annotated[
        str, typer.Option("--reason", metavar="TEXT", help="Why these findings are right.")
    ],
    repos: Guarded = None,
    measurer: MeasurerName = None,
    force: Annotated[
        bool, typer.Option("--force", help="Accept a broken or unstable rewrite too.")
    ] = False,
    json: Json = False,
) -> int:
    """Accept the findings as the baselines.

    Each corpus has one text file under corpora/baselines/. It is left alone if the run fails, or
    if nothing has changed.

    \b
    Examples:
      corpora bless --reason "First baselines"
      corpora bless psf/requests --reason "B006 now sees sets"
    """
    result = corpora.bless(repos or (), reason=reason, measurer=measurer, force=force, **options)
    warn(result.corpora)
    complain(result.failures)
    return finish(result, blessing.as_json, blessing.show, json=json)


@shared(*MEASURING)
@viewed
def compare_command(
    options: Options,
    view: View,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME|REPO]...",
            help="Two measurers, old then new, and the corpora (by default every pin).",
        ),
    ] = None,
    base: Base = None,
    head: Head = None,
    old: Old = None,
    new: New = None,
    fail_slower: Annotated[
        float | None,
        typer.Option(
            "--fail-slower", metavar="PERCENT", help="Exit 1 if the new side is so much slower."
        ),
    ] = None,
    measurer: MeasurerName = None,
    locked: Locked = False,
    repeat: Repeat = 1,
    timings: Timings = False,
    isolate: Isolate = False,
) -> int:
    """Compare two revisions or builds of a tool, or two measurers.

    No baseline is needed. --base builds both sides as the measurer's build table says. --old and
    --new stand in for its program, and one that is left out is the configured one. The exit codes
    are those of `diff`.

    \b
    Examples:
      corpora compare --base main
      corpora compare --old base/bin/ruff --new bin/ruff
      corpora compare --old base/bin/ruff --format markdown --exit-zero
      corpora compare --base main --format html > review.html
      corpora compare narrow wide psf/requests
    """
    result = corpora.compare(
        [name for name in names or () if "/" in name],
        measurers=[name for name in names or () if "/" not in name],
        base=base,
        head=head,
        old=old,
        new=new,
        measurer=measurer,
        repeat=repeat,
        timings=timings,
        locked=locked,
        fail_slower=fail_slower,
        isolate=isolate,
        context=view.context,
        **options,
    )
    return view.show(result)


_LOCAL = ("all", "offline", "no_cache", *ACCESS)
Folder = Annotated[
    str | None, typer.Option("--out", metavar="DIR", help="Write each case to a folder there.")
]


@shared("executor", *_LOCAL)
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

    It blames every change that `compare --base` would show on the commits that made it, in one
    search that also looks inside merges. --kind follows only those kinds. Ctrl-C gives the answer
    so far. The exit codes are those of `compare`.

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
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[OLD NEW] [REPO:PATH[:LINE]]",
            help="Two measurers, if those are the sides, and where it happens.",
        ),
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
    keep: Annotated[
        list[str] | None,
        typer.Option("--keep", metavar="REGEX", help="Keep the lines that match. May be repeated."),
    ] = None,
    test: Annotated[
        str | None,
        typer.Option("--test", metavar="COMMAND", help="It must exit 0 among a case's files."),
    ] = None,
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
      corpora reduce g1f0c9a2e
      corpora reduce narrow wide --kind B042 --keep 'def __reduce__'
    """
    # A lone word is the id of a group, since measurers come in twos.
    lone = len(names or ()) == 1
    places = [name for name in names or () if lone or "/" in name or ":" in name]
    if len(places) > 1:
        raise UsageError("`reduce` takes one place. Run it once for each.")
    result = corpora.reduce(
        places[0] if places else None,
        kind=kind,
        measurers=[name for name in names or () if name not in places],
        base=base,
        head=head,
        old=old,
        new=new,
        measurer=measurer,
        locked=locked,
        keep=keep or (),
        test=test,
        budget=budget,
        out=folder,
        **options,
    )
    complain(result.failures)
    return finish(result, cases.as_json, cases.show, json=json)
