"""Prove that the guard, a measurer and a test suite can fail.

\b
Examples:
  corpora audit guard
  corpora audit relations --measurer lint
  corpora audit faults --anchors
"""

from typing import Annotated, Any

import typer

import corpora
from corpora.cli.options import FETCHING, Json, MeasurerName, Repos, shared
from corpora.cli.output import annotate, complain, finish
from corpora.model.options import Options
from corpora.reports import audit

Strict = Annotated[bool, typer.Option("--strict", help="Fail on an unknown outcome too.")]


def _guard(strict: Strict = False, json: Json = False) -> int:
    """Test each rule of `check` on spoiled copies of your documents.

    A fault is killed only by the rule that it aims at. The report also gives each kind's slack:
    how far its count could fall unnoticed. No file is changed.

    \b
    Examples:
      corpora audit guard
      corpora audit guard --strict --json
    """
    result = corpora.audit_guard(strict=strict)
    annotate(audit.guard_problems(result))
    return finish(result, audit.guard_json, audit.show_guard, json=json)


@shared(*FETCHING)
def _relations(
    options: Options,
    repos: Repos = None,
    measurer: MeasurerName = None,
    folder: Annotated[
        str | None, typer.Option("--folder", metavar="DIR", help="Use this folder, not corpora.")
    ] = None,
    relations: Annotated[
        list[str] | None,
        typer.Option("--relation", metavar="NAME", help="Only this, declared or not. Repeatable."),
    ] = None,
    strict: Strict = False,
    json: Json = False,
) -> int:
    """Test a measurer by changes whose effect is known.

    A copy of each corpus is changed in each way that the measurer declares: comments are added,
    files are renamed, the tree is doubled. A violation is narrowed to the fewest files.

    \b
    Examples:
      corpora audit relations
      corpora audit relations psf/requests --measurer lint --relation crlf
      corpora audit relations --folder tests/samples
    """
    result = corpora.audit_relations(
        repos or (),
        measurer=measurer,
        folder=folder,
        relations=relations or (),
        strict=strict,
        **options,
    )
    complain(result.failures)
    annotate(audit.relations_problems(result))
    return finish(result, audit.relations_json, audit.show_relations, json=json)


@shared("jobs")
def _faults(
    options: dict[str, Any],
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="ID", help="Faults and defects. The default is all."),
    ] = None,
    anchors: Annotated[
        bool, typer.Option("--anchors", help="Run no test; check that each anchor occurs once.")
    ] = False,
    json: Json = False,
) -> int:
    """Test a test suite with the faults of corpora/faults.toml.

    Each fault is applied alone to a copy of the project, whose tests must then fail. It works in
    any project and language, and needs no manifest.

    \b
    Examples:
      corpora audit faults
      corpora audit faults --anchors
      corpora audit faults limit-is-exclusive
    """
    result = corpora.audit_faults(ids or (), anchors=anchors, **options)
    annotate(audit.faults_problems(result))
    return finish(result, audit.faults_json, audit.show_faults, json=json)


audit_command = {"guard": _guard, "relations": _relations, "faults": _faults}
