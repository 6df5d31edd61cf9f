"""`add` and `bump`."""

from typing import Annotated

import typer

import corpora
from corpora.cli.options import ACCESS, MEASURING, Json, Repos, shared
from corpora.cli.output import complain, finish, warn
from corpora.model.options import Access, Options
from corpora.reports import pins

Wanted = Annotated[
    list[str] | None,
    typer.Argument(metavar="REPO[@REF]", help="owner/name, owner/name@ref or a GitHub URL."),
]
From = Annotated[
    str | None, typer.Option("--from", metavar="FILE", help="Add those in FILE: lines or JSON.")
]
As = Annotated[
    str | None,
    typer.Option("--as", metavar="OWNER/NAME", help="Pin any git URL under this name."),
]
Dir = Annotated[bool, typer.Option("--dir", help="Measure only the PATH of /tree/REF/PATH.")]
Starter = Annotated[
    str | None,
    typer.Option("--starter", metavar="LANGUAGE", help="Add a dozen well-known repositories."),
]
License = Annotated[
    str | None,
    typer.Option("--license", metavar="ID", help="State it, where the tree leaves it open."),
]
Language = Annotated[
    str | None, typer.Option("--language", metavar="NAME", help="State the main language.")
]
To = Annotated[
    str | None,
    typer.Option("--to", metavar="REF", help="A tag, branch or commit, not the default branch."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")]
Force = Annotated[
    bool,
    typer.Option("--force", help="Move despite drift, another tool, or an unclear licence."),
]


@shared(*ACCESS)
def add_command(
    options: Access,
    repos: Wanted = None,
    from_file: From = None,
    starter: Starter = None,
    name: As = None,
    use_dir: Dir = False,
    licence: License = None,
    language: Language = None,
    json: Json = False,
) -> int:
    """Pin repositories, with their licence and language.

    Each ref becomes a commit, and each entry goes into the manifest, unlocked. A licence
    outside the policy is refused, and the other repositories are still added. There are starter
    sets for python, typescript, go, java, csharp and rust.

    \b
    Examples:
      corpora add psf/requests spf13/cobra@v1.9.1
      corpora add https://github.com/google/gson/releases/tag/gson-parent-2.13.1
      corpora add --from candidates.txt
      corpora add --starter python
      corpora add psf/requests@v2.31.0 --as psf/requests-2.31
      corpora add https://github.com/colinhacks/zod/tree/main/packages/zod --dir
    """
    result = corpora.add(
        repos or (),
        from_file=from_file,
        license=licence,
        language=language,
        name=name,
        dir=use_dir,
        starter=starter,
        **options,
    )
    warn(result.added)
    complain(result.failures)
    return finish(result, pins.added_json, pins.show_added, json=json)


@shared(*MEASURING)
def bump_command(
    options: Options,
    repos: Repos = None,
    to: To = None,
    dry_run: DryRun = False,
    force: Force = False,
    json: Json = False,
) -> int:
    """Move pins, and show what the move does to each count.

    The licence is checked again, and the same tool measures the old commit and the new one.
    A corpus that fails keeps its pin, and so does a locked one whose old commit no longer gives
    its stored observation. selection.json and the baselines are not changed.

    \b
    Examples:
      corpora bump --dry-run
      corpora bump psf/requests --to v2.32.5
    """
    result = corpora.bump(repos or (), to=to, dry_run=dry_run, force=force, **options)
    warn(result.moved)
    complain(result.failures)
    return finish(result, pins.bumped_json, pins.show_bumped, json=json)
