"""Building one revision of the measured tool, once."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import sleep

from corpora.cache.layout import logs_dir
from corpora.cache.store import PRIVATE, alone, get_or_make, pools_dir, renewed, writable
from corpora.documents.settings.command_lines import literal, placeholders_in, steps
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.sandbox import SandboxSetting, SandboxSettings
from corpora.errors import BuildError, ToolError, UsageError, crash_error
from corpora.model.languages import language_of
from corpora.model.measurements import Context, Measurement
from corpora.model.text import printable, some
from corpora.runner import checkouts, keys
from corpora.runner.inputs import Inputs, hidden_from_side, names_source
from corpora.runner.repository import Commit, Repository
from corpora.runner.sources import (
    LINK,
    Revision,
    blob_id,
    commit_source,
    ignored_paths,
    tracked_paths,
    working_source,
)
from corpora.system.files import remove_tree, write_atomically
from corpora.tool.directory import run_directory
from corpora.tool.hints import OTHER_VERSION
from corpora.tool.outcome import bad_ending
from corpora.tool.reads import watch_folders

WORKING_TREE = "the working tree"
_SECONDS = 3600
"""The time for a build or an installation, unless the measurer's `timeout` is longer."""


@dataclass(frozen=True, eq=False, repr=False)
class Build:
    """A revision of the tool, and how to build it."""

    source: Revision
    files: Mapping[str, tuple[int, str]]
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
    required: frozenset[str]
    """The files that match "inputs"."""
    whole: bool
    """Whether every file decides it, as it does once the built tool reads {source}."""

    @cached_property
    def inputs(self) -> str:
        return keys.key_of(self.files)

    @property
    def label(self) -> str:
        return self.source.commit.sha[:12] if self.source.commit else WORKING_TREE

    def packed(self) -> "Build":
        return replace(self, source=checkouts.packed(self.source, self.required))

    @cached_property
    def _as_whole(self) -> "Build":
        files = {file.path: (file.mode, file.blob) for file in self.source.files}
        return replace(self, files=files, whole=True)

    def as_known(self, cache: Path) -> "Build":
        """The same, but with every file counting if the tool was seen to read {source}."""
        is_read = not self.whole and any(
            _read_mark(self, root).exists() for root in (cache, writable(cache))
        )
        return self._as_whole if is_read else self

    @cached_property
    def other_versions(self) -> list[Path]:
        """The working tree's files of code that are not as this revision has them."""
        found = []
        for path in self.required if self.source.commit else ():
            with suppress(OSError):
                file, (mode, blob) = self.folder / path, self.files[path]
                if mode != LINK and language_of(path) and blob_id(file, blob) != blob:
                    found.append(file)
        return found

    def with_history(self, sandbox: SandboxSetting, source: Path) -> SandboxSetting:
        """A sandbox in which git can read the checkout of {source}, and the borrowed objects."""
        if not isinstance(sandbox, SandboxSettings):
            return sandbox
        folders = [each for origin in self.source.origins for each in origin.objects]
        if self.source.prefix:
            folders.append(str(source.parents[self.source.prefix.count("/") - 1]))
        return sandbox.model_copy(update={"read": [*sandbox.read, *map(literal, folders)]})

    def key(self, site: keys.BuildSite) -> str:
        named = keys.project_files(self.steps, {}, site)
        layout = (self.source.prefix, self.whole)
        conditions = keys.conditions(self.sandbox, site)
        key = keys.key_of(self.inputs, self.steps, named, layout, conditions)
        return renewed(site.cache, "build", key, site.renewal)

    def cache_key(self, site: keys.BuildSite) -> str:
        """That of {build-cache}. Make does not notice other flags, so they get another folder."""
        key = keys.key_of(self.lineage, keys.machine(self.sandbox))
        return renewed(site.cache, "build-cache", key, site.renewal)


class SourceWasRead(Exception):
    """A run read a {source} that may be another revision's. It must be made again."""


def _read_mark(build: Build, cache: Path) -> Path:
    return pools_dir(cache) / f"{build.lineage}.read"


def plan_build(
    settings: MeasurerSettings, repository: Repository, commit: Commit | None, cache: Path
) -> Build:
    """Read the files of a commit, or of the working tree. Nothing is built yet."""
    assert settings.build is not None
    own = [[_in_source(first), *rest] for first, *rest in steps(settings.build.steps)]
    patterns, where = settings.build.inputs or (), commit.sha[:12] if commit else WORKING_TREE
    error = BuildError if commit else UsageError

    if commit:
        source = commit_source(repository, commit, cache)
    else:
        spelled_out = [os.path.normpath(each.lstrip("/")) for each in patterns]
        source = working_source(repository, [p for p in spelled_out if ".." not in p], cache)
    inputs = Inputs(patterns, settings, own)
    if lacking := [*filter(inputs.reach, source.absent)]:
        remedy = "Run `git submodule update --init --recursive` at that revision"
        if repository.is_bare:
            remedy = 'Clone the tool with `--recurse-submodules` and name that folder in "repo"'
        raise error(
            f"the files of the submodule {some(lacking)} are missing for {where}. {remedy}, "
            'or leave it out of "inputs".'
        )
    warnings = []
    if unmatched := inputs.unmatched(source):
        # A folder was renamed or mistyped, so the patterns cannot be trusted to see an edit.
        inputs = Inputs((), settings, own)
        warnings.append(
            f'In "inputs", {some(unmatched)} matches no file of {where}, so every file counts. '
            "Correct it."
        )
    every = {file.path: (file.mode, file.blob) for file in source.files}
    required = frozenset(filter(inputs.has, every))
    whole = names_source(settings) or not patterns
    files = every if whole else {path: every[path] for path in required}
    if not (commit or own):  # With steps, these are usually made anew.
        ignored = [path for path in ignored_paths(repository.folder) if path not in every]
        if code := [path for path in ignored if language_of(path) and inputs.has(path)]:
            warnings.append(_ignored_hint(code))
    # Shards write their results into the working tree, and those are no edit of the tool.
    outputs = set() if commit else {p for p in files if p.endswith(".json") or p not in required}
    outputs -= tracked_paths(repository.folder) if outputs else set()
    build = Build(
        source=source,
        files=files,
        steps=own,
        timeout=max(settings.timeout, _SECONDS),
        lineage=keys.key_of(str(repository.folder), own),
        stamp=keys.key_of(own, {path: files[path] for path in files.keys() - outputs}),
        warnings=warnings,
        sandbox=settings.sandbox,
        folder=repository.folder,
        required=required,
        whole=whole,
    )
    return build.as_known(cache)


def _in_source(program: str) -> str:
    """Like a build's own scripts, its relative programs are the revision's."""
    is_relative = os.sep in program and not program.startswith((os.sep, "{"))
    return f"{{source}}/{program}" if is_relative else program


@contextmanager
def built(
    build: Build, site: keys.BuildSite, note: Callable[[str], None] = lambda _: None
) -> Iterator[dict[str, Path]]:
    """The folders of {source} and {build}. Raises BuildError, with a log, if a step fails."""
    cache, revision = site.cache, build.source

    def make(content: Path) -> None:
        pool = pools_dir(writable(cache)) / f"{build.lineage}-{os.geteuid()}"
        pool.mkdir(0o700, parents=True, exist_ok=True)
        (content / "build").mkdir()
        if any(file.private for file in revision.files):
            (content / PRIVATE).touch()
        top, names = content / "source", checkouts.pool_names(revision)
        if not build.steps:
            linked = checkouts.link_from_pool(pool, names, top / revision.prefix)
            checkouts.check_out(revision, top, build.required, linked)
        else:
            note(f"Building {build.label}.")
            names = _run_build(build, site, content, names)
        checkouts.share(pool, names, top / revision.prefix)

    with get_or_make(cache, "build", build.key(site), make) as content:
        yield {"source": content / "source" / revision.prefix, "build": content / "build"}


def _run_build(
    build: Build, site: keys.BuildSite, content: Path, names: dict[str, str]
) -> dict[str, str]:
    """Check out and run the steps. Gives those of `names` whose files the steps left alone."""
    folders = {"build": content / "build"}
    if "build-cache" not in placeholders_in([[*step] for step in build.steps]):
        with _watched_checkout(build, content / "source", names, {}) as untouched:
            _compile(build, site, content / "source", folders)
        return {path: names[path] for path in untouched}

    # Build systems go by paths and times. So every revision is built at one path, where a file
    # keeps its time if the last build had it too, and is else newer than all in the cache.
    key = build.cache_key(site)
    with get_or_make(site.cache, "build-cache", key, lambda _: None) as kept, alone(kept):
        top, record = kept.with_name("source"), kept.with_name("times.json")
        last = json.loads(record.read_bytes()) if record.exists() else {}
        record.unlink(missing_ok=True)
        remove_tree(top)
        times = {path: time for path, (name, time) in last.items() if names.get(path) == name}
        untouched = {}
        try:
            with _watched_checkout(build, top, names, times) as untouched:
                _compile(build, site, top, folders | {"build-cache": kept})
            top.rename(content / "source")
        finally:
            remove_tree(top)
            known = {path: (names[path], time) for path, time in untouched.items()}
            write_atomically(record, json.dumps(known).encode())
    return {path: names[path] for path in untouched}


@contextmanager
def _watched_checkout(
    build: Build, top: Path, names: Mapping[str, str], times: Mapping[str, int]
) -> Iterator[dict[str, int]]:
    """Check out, with these `times`. Gives a dict that ends with those of the untouched files."""
    checkouts.check_out(build.source, top, build.required)
    source = top / build.source.prefix
    for path, time in times.items():
        os.utime(source / path, ns=(time, time))

    def state(path: str) -> tuple[int, ...]:
        with suppress(OSError):
            status = os.lstat(source / path)
            return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size
        return ()

    before = {path: state(path) for path in names}
    # Times move in ticks, and an edit within the tick of the checkout would not show.
    sleep(0.01)
    untouched: dict[str, int] = {}
    try:
        yield untouched
    finally:
        untouched |= {path: was[0] for path, was in before.items() if was and state(path) == was}


def _compile(build: Build, site: keys.BuildSite, top: Path, folders: Mapping[str, Path]) -> None:
    source = top / build.source.prefix
    sandbox = build.with_history(build.sandbox, source)
    try:
        with downloads(site.cache, "builds") as kept:
            context = Context(
                site.project,
                logs=logs_dir(writable(site.cache)),
                folders={**folders, "source": source},
                writable=[top, *folders.values()],
                hidden=[site.cache],
                downloads=kept,
            )
            run_steps(build.steps, context, "build", source, sandbox, build.timeout, top.parent)
    except ToolError as error:
        subject = f" ({printable(build.source.commit.subject)})" if build.source.commit else ""
        explained = _explained(error, build, source)
        raise BuildError(f"{build.label}{subject} does not build: {explained}") from None


def _explained(error: ToolError, build: Build, source: Path) -> ToolError:
    """The error, with what {source} lacks that a person would expect to find there."""
    if not (crash := error.crash):
        return error
    if OTHER_VERSION in crash.report:  # The command is at fault, so this is no crash of the tool.
        return crash_error(crash._replace(kind="unusable"))
    said = re.sub(r"\{(build|build-cache|env|scratch)\}\S*", "", crash.report)
    words, ignored, hints = set(re.findall(r"\w+", said)), [], []
    for path in ignored_paths(build.folder):
        stem = re.findall(r"\w+", Path(path).stem)
        if stem and words.issuperset(stem) and not os.path.lexists(source / path):
            ignored.append(path)
    if ignored := [path for path in ignored if not re.search(r"(^|/)(\.|__pycache__)", path)]:
        hints.append(_ignored_hint(ignored))
    if links := [*checkouts.outward_links(build.source.files, source)]:
        hints.append(f"The link {some(links)} leads out of {{source}}. Commit what it leads to.")
    if build.source.absent:
        hints.append(f"The submodule {some(build.source.absent)} is missing from {{source}}.")
    return crash_error(crash._replace(report="\n".join([crash.report, *hints])))


def _ignored_hint(paths: Sequence[str]) -> str:
    return (
        f"Git ignores {some(paths)}, so {{source}} lacks it. If the tool needs it, generate it in "
        'the "steps" of the build, or add its path to "inputs".'
    )


def measure_revision(
    build: Build,
    definition: Definition,
    context: Context,
    cache: Path,
    measure: Callable[[Definition, Context], Measurement],
) -> Measurement:
    """Measure with a built revision. Raises ToolError if some other copy of the tool ran.

    Revisions with equal inputs share {source} too, so reading it raises SourceWasRead.
    """
    source = context.folders["source"]
    sandbox = build.with_history(definition.settings.sandbox, source)
    settings = definition.settings.model_copy(update={"sandbox": sandbox})
    definition = replace(definition, settings=settings)
    hidden = hidden_from_side(settings, context.project, build.other_versions)
    context = replace(context, hidden=[*context.hidden, *hidden])
    if context.probe and build.whole:
        return measure(definition, context)
    source_is_unread = watch_folders([source])
    build_is_unread = None if context.probe else watch_folders([context.folders["build"]])

    def check_source() -> None:
        if not (build.whole or source_is_unread()):
            write_atomically(_read_mark(build, writable(cache)), b"")
            raise SourceWasRead

    try:
        measured = measure(definition, context)
    except ToolError as error:
        check_source()
        raise _explained(error, build, source) from None
    check_source()
    had_no_file = settings.runs_on_each_file and measured.reads and not measured.reads.expected
    # `prepare` may have installed the tool into {env}.
    is_excused = had_no_file or placeholders_in(settings.prepare) & {"source", "build"}
    if not is_excused and build_is_unread and build_is_unread() and source_is_unread():
        raise ToolError(
            f"this side read nothing of {{source}} or {{build}}, so it did not run {build.label}. "
            "The command finds another copy of the tool, such as an installed one. Have it start "
            "the one under {source} or {build}."
        )
    return measured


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
    ceiling: Path | None = None,
) -> None:
    """Run steps that install, and belong to no corpus. Raises ToolError at the first that fails."""
    # If the cache lies in a repository, git must not take that one for the tool's.
    env = {"GIT_CEILING_DIRECTORIES": literal(str(ceiling))} if ceiling else {}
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
