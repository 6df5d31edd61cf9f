"""The two sides of a comparison: two revisions, two programs or two measurers."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from corpora.documents.formats.manifest import Entry
from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.errors import UsageError
from corpora.model.differences import SideNames
from corpora.model.text import printable
from corpora.runner.jobs import Job, Side
from corpora.runner.run import Run
from corpora.tool.programs import find_program, missing_program
from corpora.workspace.reading import shown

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

    sides: SideNames
    jobs: Sequence[Job]
    about: Mapping[str, Any]
    """Fields of the DiffResult."""
    repository: "Repository | None" = None


@contextmanager
def pair(run: Run, entries: Sequence[Entry], choice: SideChoice) -> Iterator[Paired]:
    if choice.measurers:
        old, new = choice.measurers
        yield Paired(SideNames("compare", new, old, new), run.jobs(entries, old=old, new=new), {})
        return
    name = run.workspace.config.one_measurer(choice.measurer)
    if not choice.base:
        old, new = (program or _CONFIGURED for program in choice.programs)
        jobs, replacement = with_programs(
            run, run.jobs(entries, old=name, new=name), choice.programs
        )
        yield Paired(SideNames("compare", name, old, new), jobs, replacement._asdict())
        return
    from corpora.runner.builds import plan_build
    from corpora.runner.inputs import taken_from_project

    settings = run.workspace.config.settings(name)
    with run.repository(name, [choice.base, choice.head]) as repository:
        head = choice.head or ("HEAD" if repository.is_bare else None)
        base, base_name, doubts = repository.commit(choice.base), choice.base, []
        if not choice.head and repository.is_branch(choice.base):
            # What the branch has gained since the two parted is no change of the working tree's.
            if (shared := repository.merge_base(base)) is None:
                doubts.append(
                    f"The history shows no commit that {printable(choice.base)} shares with HEAD, "
                    "so its tip is compared. If the clone is shallow, run `git fetch --unshallow`."
                )
            elif shared != base:
                base, base_name = shared, f"the merge base with {choice.base}"
        commits = {"old": base, "new": repository.commit(head) if head else None}
        builds = {
            side: plan_build(settings, repository, c, run.cache) for side, c in commits.items()
        }
        before, after = builds["old"].files, builds["new"].files
        changed = [path for path in {*before, *after} if before.get(path) != after.get(path)]
        inputs = builds["old"].required | builds["new"].required
        edited = [path for path in changed if path in inputs]
        warnings = [
            *doubts,
            *builds["new"].warnings,
            *taken_from_project(settings, run.workspace.root, repository.folder, edited),
        ]
        if not changed:
            warnings.append("Both sides have the same inputs, so they are one build.")
        shas = {side: commit and commit.sha for side, commit in commits.items()}
        about = {"commits": shas, "warnings": [*dict.fromkeys(warnings)]}
        sides = SideNames(
            "compare", name, _label(builds["old"], base_name), _label(builds["new"], head)
        )
        yield Paired(sides, run.jobs(entries, builds, old=name, new=name), about, repository)


def _label(build: "Build", asked: str | None) -> str:
    """A side's name in a report: the commit, and what the user called it."""
    commit = build.source.commit
    if commit is None or not asked or commit.sha.startswith(asked):
        return build.label
    return f"{printable(asked)} ({build.label})"


_SHARED_PREFIXES = {"/", "/usr", "/usr/local"}
"""These hold far more than one tool, so masking one would change other paths on its side."""


class Replacement(NamedTuple):
    """What a report says of the programs that ran."""

    programs: Mapping[str, str] = {}
    replaced: str | None = None
    warnings: Sequence[str] = ()


def with_programs(
    run: Run, jobs: Sequence[Job], programs: Sequence[str | None]
) -> tuple[list[Job], Replacement]:
    """The jobs with each side's program replaced. None leaves a side as it is configured."""
    settings, root = jobs[0].definition("new").settings, run.workspace.root
    words = [program and _from_root(program, settings, root) for program in programs]
    jobs = [replace(job, sides=tuple(map(_with_program, job.sides, words))) for job in jobs]
    found = {}
    if (run.options.get("executor") or "local") == "local":  # A cluster checks its own workers.
        for side, program in zip(jobs[0].sides, programs, strict=True):
            if path := _locate(side.definition.settings, root, side.name, program):
                found[side.name] = path
    folders = {side: _install_folder(path) for side, path in found.items()}
    if len(set(folders.values())) == 2 and not _SHARED_PREFIXES & {*map(str, folders.values())}:
        jobs = [
            replace(job, sides=tuple(s._replace(installed=folders[s.name]) for s in job.sides))
            for job in jobs
        ]
    warnings = []
    if len(found) == 2 and os.path.samefile(*found.values()):
        warnings.append(f"Both sides are the same file, {shown(found['new'])}.")
    starts = {step[0] for step in steps(settings.command)}
    if not (settings.program or settings.preset) and len(starts) > 1:
        warnings.append(
            f'The sides replace "{settings.tool}", which the last step starts. '
            'If another word of the command is the tool, name it in "program".'
        )
    named = {side: shown(path) for side, path in found.items()}
    return jobs, Replacement(named, settings.tool, warnings)


def _from_root(program: str, settings: MeasurerSettings, root: Path) -> str:
    """A job names no path of this machine, so a relative one is restated from the project root.

    As in a shell, a bare name is sought on PATH. Only if it is not there is it a file here.
    """
    if os.sep not in program and (
        find_program(program, settings, root) or not os.path.isfile(program)
    ):
        return program
    return os.path.join(os.path.relpath(os.curdir, root), program.removeprefix("./"))


def _with_program(side: Side, program: str | None) -> Side:
    if program is None:
        return side
    settings = side.definition.settings.with_program(program)
    build = side.build if settings.uses("build") or settings.uses("source") else None
    return side._replace(
        definition=replace(side.definition, settings=settings), build=build, replaced=True
    )


def _install_folder(program: Path) -> Path:
    """Where a program's own files lie: PREFIX for PREFIX/bin/tool, and else beside it."""
    return program.parent.parent if program.parent.name in ("bin", ".bin") else program.parent


def _locate(settings: MeasurerSettings, root: Path, side: str, given: str | None) -> Path | None:
    """The file that a side runs. A mistyped one is one error, and not one for each corpus."""
    if path := find_program(settings.tool, settings, root):
        return Path(os.path.abspath(path))
    if given and missing_program(settings, root) == settings.program:
        where = "is no file" if os.sep in given else "is neither on PATH nor in this folder"
        raise UsageError(f'--{side} "{given}" {where}. Build it first, or correct the path.')
    return None
