"""Building one revision of the measured tool, once."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from corpora.cache.layout import logs_dir
from corpora.cache.store import alone, get_or_make, renewed
from corpora.documents.settings.command_lines import literal, placeholders_in, steps
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.sandbox import SandboxSetting
from corpora.errors import BuildError, ToolError, UsageError
from corpora.model.languages import language_of
from corpora.model.measurements import Context, Measurement
from corpora.model.text import printable, some
from corpora.runner import keys
from corpora.runner.inputs import Inputs, hidden_from_side
from corpora.runner.repository import Commit, Repository
from corpora.runner.sources import Revision, blob_id, commit_source, tracked_paths, working_source
from corpora.tool.directory import run_directory
from corpora.tool.outcome import bad_ending
from corpora.tool.reads import watch_folders

WORKING_TREE = "the working tree"
_SECONDS = 3600
"""The time for a build or an installation, unless the measurer's `timeout` is longer."""


@dataclass(frozen=True, eq=False, repr=False)
class Build:
    """A revision of the tool, and how to build it."""

    source: Revision
    files: Mapping[str, tuple[str, str]]
    """By path, the mode and the blob of each file that decides it."""
    steps: Sequence[Sequence[str]]
    timeout: float
    lineage: str
    """Builds with the same one share a {build-cache}."""
    stamp: str
    """A digest that every shard of one run must share."""
    warnings: Sequence[str]
    sandbox: SandboxSetting
    folder: Path
    """The working tree of the tool's repository."""

    @cached_property
    def inputs(self) -> str:
        return keys.key_of(self.files)

    @property
    def label(self) -> str:
        return self.source.commit.sha[:12] if self.source.commit else WORKING_TREE

    def packed(self) -> "Build":
        return replace(self, source=self.source.packed())

    @cached_property
    def other_versions(self) -> list[Path]:
        """The working tree's files of code that are not as this revision has them."""
        found = []
        for path, (mode, blob) in self.files.items() if self.source.commit else ():
            with suppress(OSError):
                file = self.folder / path
                if mode != "symlink" and language_of(path) and blob_id(file.read_bytes()) != blob:
                    found.append(file)
        return found

    def key(self, site: keys.Site) -> str:
        named = keys.project_files(self.steps, {}, site)
        key = keys.key_of(self.inputs, self.steps, named, keys.conditions(self.sandbox, site))
        return renewed(site.cache, "build", key, site.renewal)

    def cache_key(self, site: keys.Site) -> str:
        """That of {build-cache}. Make does not notice other flags, so they get another folder."""
        key = keys.key_of(self.lineage, keys.machine(self.sandbox))
        return renewed(site.cache, "build-cache", key, site.renewal)


def plan_build(
    settings: MeasurerSettings, repository: Repository, commit: Commit | None, cache: Path
) -> Build:
    """Read the files of a commit, or of the working tree. Nothing is built yet."""
    assert settings.build is not None
    own = [[_in_source(first), *rest] for first, *rest in steps(settings.build.steps)]
    patterns, where = settings.build.inputs or (), commit.sha[:12] if commit else WORKING_TREE
    error = BuildError if commit else UsageError

    def read(inputs: Inputs) -> Revision:
        if commit:
            return commit_source(repository, commit)
        return working_source(repository, inputs.has, cache)

    source = read(inputs := Inputs(patterns, settings, own))
    if lacking := [*filter(inputs.reach, source.absent)]:
        raise error(
            f"the files of the submodule {some(lacking)} are missing for {where}. Run `git "
            'submodule update --init --recursive` at that revision, or leave it out of "inputs".'
        )
    warnings = []
    if unmatched := inputs.unmatched(source):
        # A folder was renamed or mistyped, so the patterns cannot be trusted to see an edit.
        source = read(inputs := Inputs((), settings, own))
        warnings.append(
            f'In "inputs", {some(unmatched)} matches no file of {where}, so every file counts. '
            "Correct it."
        )
    files = {f.path: (f.mode, f.blob) for f in source.files if inputs.has(f.path)}
    # Shards write their results into the working tree, and those are no edit of the tool.
    outputs = set() if commit else {p for p in files if p.endswith(".json")}
    outputs -= tracked_paths(repository) if outputs else set()
    stamp = keys.key_of(own, {path: files[path] for path in files.keys() - outputs})
    lineage = keys.key_of(str(repository.folder), own)
    timeout = max(settings.timeout, _SECONDS)
    return Build(
        source, files, own, timeout, lineage, stamp, warnings, settings.sandbox, repository.folder
    )


def _in_source(program: str) -> str:
    """Like a build's own scripts, its relative programs are the revision's."""
    is_relative = os.sep in program and not program.startswith((os.sep, "{"))
    return f"{{source}}/{program}" if is_relative else program


@contextmanager
def built(
    build: Build, site: keys.Site, note: Callable[[str], None] = lambda _: None
) -> Iterator[dict[str, Path]]:
    """The folders of {source} and {build}. Raises BuildError, with a log, if a step fails."""
    project, cache = site.project, site.cache

    def make(content: Path) -> None:
        if build.steps:
            note(f"Building {build.label}.")
        if "build-cache" not in placeholders_in([[*step] for step in build.steps]):
            return compile_in(content, {})
        # The files are written under the lock, so they are newer than all that the cache holds.
        key = build.cache_key(site)
        with get_or_make(cache, "build-cache", key, lambda _: None) as kept, alone(kept):
            return compile_in(content, {"build-cache": kept})

    def compile_in(content: Path, more: Mapping[str, Path]) -> None:
        build.source.export(content / "source")
        (content / "build").mkdir()
        folders = {**_folders(content), **more}
        context = Context(
            project,
            logs=logs_dir(cache),
            folders=folders,
            writable=[*folders.values()],
            hidden=[cache],
        )
        try:
            with downloads(cache, "builds") as kept:
                own = replace(context, downloads=kept)
                run_steps(
                    build.steps, own, "build", content / "source", build.sandbox, build.timeout
                )
        except ToolError as error:
            subject = f" ({printable(build.source.commit.subject)})" if build.source.commit else ""
            raise BuildError(f"{build.label}{subject} does not build: {error}") from None

    with get_or_make(cache, "build", build.key(site), make) as content:
        yield _folders(content)


def measure_revision(
    build: Build,
    settings: MeasurerSettings,
    context: Context,
    measure: Callable[[Context], Measurement],
) -> Measurement:
    """Measure with a built revision. Raises ToolError if some other copy of the tool ran."""
    hidden = hidden_from_side(settings, context.project, build.other_versions)
    context = replace(context, hidden=[*context.hidden, *hidden])
    # `prepare` may have installed the tool into {env}.
    if context.probe or placeholders_in(settings.prepare) & {"source", "build"}:
        return measure(context)
    none_was_read = watch_folders([context.folders["source"], context.folders["build"]])
    measured = measure(context)
    had_no_file = settings.runs_on_each_file and measured.reads and not measured.reads.expected
    if not had_no_file and none_was_read():
        raise ToolError(
            f"this side read nothing of {{source}} or {{build}}, so it did not run {build.label}. "
            "The command finds another copy of the tool, such as an installed one. Have it start "
            "the one under {source} or {build}."
        )
    return measured


def _folders(content: Path) -> dict[str, Path]:
    return {name: content / name for name in ("source", "build")}


def downloads(cache: Path, purpose: str) -> AbstractContextManager[Path]:
    """The package managers' caches. A corpus's dependencies get no say in those of builds."""
    return get_or_make(cache, "build-cache", f"downloads-for-{purpose}", lambda _: None)


def run_steps(
    every: Sequence[Sequence[str]],
    context: Context,
    label: str,
    cwd: Path,
    sandbox: SandboxSetting,
    timeout: float = _SECONDS,
) -> None:
    """Run steps that install, and belong to no corpus. Raises ToolError at the first that fails."""
    # If the cache lies in a repository, git must not take that one for the tool's.
    env = {"GIT_CEILING_DIRECTORIES": literal(str(cwd.parent))} if cwd != context.project else {}
    if label == "build":
        env["UV_COMPILE_BYTECODE"] = "1"  # No run can write it into {build} later.
    setup = [[*step] for step in every]
    settings = MeasurerSettings.model_construct(
        setup=setup, timeout=timeout, env=env, sandbox=sandbox
    )
    with run_directory(settings, context, label) as directory:
        for step in every:
            if ending := bad_ending(directory.run(step, cwd=cwd, crashes=False, installs=True)):
                raise directory.error(ending)
