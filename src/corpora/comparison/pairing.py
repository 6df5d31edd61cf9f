"""The two sides of a comparison, from the three ways to name them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from corpora.comparison.programs import with_programs
from corpora.documents.formats.manifest import Entry
from corpora.errors import UsageError
from corpora.model.differences import Sides
from corpora.model.text import printable
from corpora.runner.jobs import Job
from corpora.runner.run import Run

if TYPE_CHECKING:
    from corpora.runner.builds import Build
    from corpora.runner.repository import Repository

_CONFIGURED = "the configured program"


class SideChoice(NamedTuple):
    """What the user named: two revisions, two programs or two measurers."""

    measurer: str | None = None
    measurers: Sequence[str] = ()
    programs: Sequence[str | None] = (None, None)
    base: str | None = None
    head: str | None = None

    @property
    def has_sides(self) -> bool:
        return any(
            each is not None for each in (*self.measurers, *self.programs, self.base, self.head)
        )

    def check(self) -> None:
        """Raise UsageError unless this names exactly two sides."""
        given = zip(
            ("old", "new", "base", "head"), (*self.programs, self.base, self.head), strict=True
        )
        for flag in (flag for flag, value in given if value == ""):
            raise UsageError(
                f"--{flag} is empty. Name a {'program' if flag in ('old', 'new') else 'commit'}."
            )
        if self.measurers and (any(self.programs) or self.measurer or self.base):
            raise UsageError(
                f'"{self.measurers[0]}" is taken for a measurer, since a repository is owner/name. '
                "Give two measurers, or else --base, --old, --new and --measurer."
            )
        if self.head and not self.base:
            raise UsageError("--head needs --base, the revision to compare it with.")
        if self.base and any(self.programs):
            raise UsageError("--base builds both sides, so it takes no --old and no --new.")
        if len(self.measurers) != 2 and not any(self.programs) and not self.base:
            raise UsageError(
                "there must be two sides: `corpora compare --base REV` for two revisions of a "
                "tool, `corpora compare --old EXE --new EXE` for two builds, or "
                "`corpora compare NAME NAME` for two measurers."
            )


class Paired(NamedTuple):
    """Jobs with the sides "old" and "new", and what a report says of those."""

    sides: Sides
    jobs: Sequence[Job]
    about: Mapping[str, Any]
    """Fields of the DiffResult."""
    repository: "Repository | None" = None


@contextmanager
def pair(run: Run, entries: Sequence[Entry], choice: SideChoice) -> Iterator[Paired]:
    if choice.measurers:
        old, new = choice.measurers
        yield Paired(Sides("compare", new, old, new), run.jobs(entries, old=old, new=new), {})
        return
    name = run.workspace.config.one_measurer(choice.measurer)
    if not choice.base:
        old, new = (program or _CONFIGURED for program in choice.programs)
        jobs, replacement = with_programs(
            run, run.jobs(entries, old=name, new=name), choice.programs
        )
        yield Paired(Sides("compare", name, old, new), jobs, replacement._asdict())
        return
    from corpora.runner.builds import plan_build
    from corpora.runner.inputs import taken_from_project

    settings = run.workspace.config.settings(name)
    with run.repository(name, [choice.base, choice.head]) as repository:
        head = choice.head or ("HEAD" if repository.is_bare else None)
        commits = {
            "old": repository.commit(choice.base),
            "new": repository.commit(head) if head else None,
        }
        builds = {
            side: plan_build(settings, repository, c, run.cache) for side, c in commits.items()
        }
        before, after = builds["old"].files, builds["new"].files
        changed = [path for path in {*before, *after} if before.get(path) != after.get(path)]
        warnings = [
            *builds["new"].warnings,
            *taken_from_project(settings, run.workspace.root, repository.folder, changed),
        ]
        if not changed:
            warnings.append("Both sides have the same inputs, so they are one build.")
        shas = {side: commit and commit.sha for side, commit in commits.items()}
        about = {"commits": shas, "warnings": [*dict.fromkeys(warnings)]}
        sides = Sides(
            "compare", name, _label(builds["old"], choice.base), _label(builds["new"], head)
        )
        yield Paired(sides, run.jobs(entries, builds, old=name, new=name), about, repository)


def _label(build: "Build", asked: str | None) -> str:
    """A side's name in a report: the commit, and what the user called it."""
    commit = build.source.commit
    if commit is None or not asked or commit.sha.startswith(asked):
        return build.label
    return f"{printable(asked)} ({build.label})"
