"""The `corpora risk` command."""

from typing import Annotated, Literal

import typer

import corpora
from corpora.cli.options import Json, MeasurerName
from corpora.cli.output import annotate, err, finish, out
from corpora.errors import UsageError
from corpora.model.risk import Measure
from corpora.reports import risk as report
from corpora.reports.risk_page import page


def risk_command(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A folder, or one file.")] = ".",
    explain: Annotated[
        str | None, typer.Option(metavar="FILE", help="Show one file's hits and formulas.")
    ] = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="N", help="Exit 1 if a source file scores above N.")
    ] = None,
    by: Annotated[
        Measure | None, typer.Option(help="Rank and gate on this score. The default is safety.")
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=0, help="List N files; 0 lists all.")] = 15,
    form: Annotated[
        Literal["text", "html"] | None, typer.Option("--format", help="html is a treemap.")
    ] = None,
    file: Annotated[
        str | None, typer.Option("--out", metavar="FILE", help="Write the treemap here.")
    ] = None,
    measurer: MeasurerName = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", help="Work on N cores. The default is all."),
    ] = None,
    json: Json = False,
) -> int:
    """Score each file of a folder for verification and safety.

    Both scores run from 0 to 100, and higher is more exposed. They are heuristics from the syntax
    tree. No workspace is needed, and .gitignore is respected.

    \b
    Examples:
      corpora risk src
      corpora risk --explain src/shell.py
      corpora risk --fail-above 80
      corpora risk --format html --out risk.html
    """
    if file is not None and form != "html" and (json or form):
        raise UsageError("--out takes the HTML page. Redirect other output with `> FILE`.")
    if json and form == "html" and file is None:
        raise UsageError("--json and --format html both want standard output. Add --out FILE.")
    result = corpora.risk(
        path,
        explain=explain,
        by=by,
        fail_above=fail_above,
        measurer=measurer or "risk",
        out=file,
        jobs=jobs,
    )
    annotate(report.problems(result))
    if form == "html" and file is None:
        out().raw(page(result).encode())
        report.show_verdict(result, err())
        return result.exit_code
    code = finish(result, report.as_json, lambda r, screen: report.show(r, screen, top), json=json)
    if file is not None:
        err().line(f"Wrote {file}.")
    return code
