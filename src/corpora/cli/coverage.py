"""`select`, `check` and `gaps`."""

from functools import partial
from typing import Annotated

import typer

import corpora
from corpora.cli.options import ACCESS, Json, Reason, shared
from corpora.cli.output import annotate, complain, err, finish, out, warn
from corpora.errors import UsageError
from corpora.model.options import Options
from corpora.reports import checking, gap_sites, gaps, selecting
from corpora.reports.screen import wary


def _flags(name: str, *values: object) -> list[str]:
    return [word for value in values if value is not None for word in (name, str(value))]


def select_command(
    context: typer.Context,
    patch: Annotated[bool, typer.Option("--patch", help="Print a diff for `git apply`.")] = False,
    most: Annotated[
        int | None,
        typer.Option("--max", metavar="N", help="Lock N at most, and defer the other kinds."),
    ] = None,
    lower: Annotated[
        list[str] | None,
        typer.Option("--lower", metavar="KIND", help="Let a stated threshold fall. Takes globs."),
    ] = None,
    reason: Annotated[
        str | None, typer.Option("--reason", metavar="TEXT", help="Why, for the rationale.")
    ] = None,
    json: Json = False,
) -> int:
    """Derive the thresholds and the smallest set that meets them.

    It never writes. The patch keeps what people wrote, and lowers no stated threshold without
    --lower.

    \b
    Examples:
      corpora select
      corpora select --patch | git apply
      corpora select --max 3 --patch | git apply
      corpora select --lower 'PD*' --reason "rules retired" --patch | git apply
    """
    result = corpora.select(patch=patch, most=most, lower=lower or (), reason=reason)
    folders = _flags("-C", *context.find_root().params["folders"] or ())
    own = [*_flags("--max", most), *_flags("--lower", *lower or ()), *_flags("--reason", reason)]
    again, git = ["corpora", *folders, "select", *own], ["git", *folders, *result.git_arguments]
    for warning in selecting.warnings(result):
        err().message(wary("warning:"), warning)
    if json:
        out().json(selecting.as_json(result))
    elif result.patch is None:
        selecting.show(result, out(), again, git)
    else:
        selecting.show_patch(result, out())
        selecting.show_beside_patch(result, err(), again, git)
    return result.exit_code


def check_command(
    strict: Annotated[bool, typer.Option("--strict", help="Fail on notes too.")] = False,
    json: Json = False,
) -> int:
    """Guard the claim that the locked set covers every kind.

    It reads the documents only, and needs neither git nor the cache. Each failure has a stable
    code and says how to repair it.

    \b
    Examples:
      corpora check
      corpora check --strict --json
    """
    result = corpora.check(strict=strict)
    annotate(checking.problems(result))
    return finish(result, checking.as_json, checking.show, json=json)


@shared("all", "offline", *ACCESS)
def gaps_command(
    options: Options,
    write: Annotated[bool, typer.Option("--write", help="Record it in the ledger.")] = False,
    reason: Reason = None,
    check: Annotated[bool, typer.Option("--check", help="Fail if the ledger is stale.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on any gap.")] = False,
    sites: Annotated[
        str | None,
        typer.Option("--sites", metavar="LANGUAGE/KIND", help="List what the tool misses there."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Shorten no list.")] = False,
    json: Json = False,
) -> int:
    """Show which kinds are never exercised in which language.

    A cell is unknown when no locked corpus shows it, and fails when the tool counts nothing
    where the reference measurer finds sites. Each gap comes with what would settle it.
    Only --sites runs the measurers, and takes the flags of a run.

    \b
    Examples:
      corpora gaps
      corpora gaps --write
      corpora gaps --write --reason "Java is no longer supported"
      corpora gaps --strict --check
      corpora gaps --sites python/extends
    """
    if sites is not None:
        if write or check or reason:
            raise UsageError("--sites does not use the ledger. Remove --write and --check.")
        found = corpora.gap_sites(sites, strict=strict, **options)
        warn(found.corpora)
        complain(found.failures)
        return finish(found, gap_sites.as_json, partial(gap_sites.show, full=full), json=json)
    if options["all"]:
        raise UsageError("the grid is of the locked corpora, so --all goes only with --sites.")
    result = corpora.gaps(write=write, reason=reason, check=check, strict=strict)
    annotate(gaps.problems(result))
    return finish(result, gaps.as_json, partial(gaps.show, full=full), json=json)
