"""`update` and `remove`."""

from typing import Annotated

import typer

import corpora
from corpora.cli.options import ACCESS, Json, Reason, shared
from corpora.cli.output import annotate, complain, finish, warn
from corpora.model.options import Options
from corpora.reports import upkeep

Check = Annotated[bool, typer.Option("--check", help="Write nothing; run every check.")]
Select = Annotated[bool, typer.Option("--select", help="Also choose the locked set again.")]
Force = Annotated[
    bool, typer.Option("--force", help="Do what `measure` and `bless` do only with --force.")
]


@shared("no_cache", "offline", "executor", *ACCESS)
def update_command(
    options: Options,
    check: Check = False,
    select: Select = False,
    reason: Reason = None,
    force: Force = False,
    json: Json = False,
) -> int:
    """Bring every generated file up to date, or check that it is.

    It measures every pin, and writes the observations, the ledger, and any baselines and report:
    all of them or none. A loss needs --reason. After a git merge, it resolves the conflicts in
    these files, the manifest and selection.json.

    \b
    Examples:
      corpora update
      corpora update --select
      corpora update --reason "Unused imports in __init__.py are now allowed"
      corpora update --check
    """
    result = corpora.update(check=check, select=select, reason=reason, force=force, **options)
    warn(result.measured.corpora)
    complain(result.failures)
    annotate(upkeep.problems(result))
    return finish(result, upkeep.updated_json, upkeep.show_updated, json=json)


def remove_command(
    repos: Annotated[list[str], typer.Argument(metavar="REPO", help="The corpora to remove.")],
    json: Json = False,
) -> int:
    """Take pins out, and say what coverage that costs.

    Their observations, baselines, settings and entries in selection.json go too. A loss fails
    `check` until `update` is given a reason for it.

    \b
    Example:
      corpora remove psf/requests
    """
    return finish(corpora.remove(repos), upkeep.removed_json, upkeep.show_removed, json=json)
