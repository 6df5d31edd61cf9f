"""`corpora freeze`: resolve each corpus's `deps` into exact versions, to commit."""

from collections.abc import Sequence
from pathlib import Path

from corpora.cache.layout import corpus_root, logs_dir
from corpora.documents.formats import frozen
from corpora.documents.formats.manifest import Entry
from corpora.documents.settings.sandbox import SandboxSetting, SandboxSettings
from corpora.errors import BuildError, UsageError
from corpora.model.measurements import Context
from corpora.model.options import StrPath
from corpora.model.pins import Failure
from corpora.model.running import FreezeResult, Frozen
from corpora.runner.corpus_scope import named
from corpora.runner.environments import resolve
from corpora.runner.jobs import failure_of
from corpora.system.files import write_atomically
from corpora.workspace import Workspace, open_workspace
from corpora.workspace.discovery import frozen_path
from corpora.workspace.reading import shown


def freeze(
    repos: Sequence[str] = (),
    *,
    offline: bool = False,
    root: StrPath | None = None,
    cache_dir: StrPath | None = None,
) -> FreezeResult:
    """Write the exact versions of each corpus's `deps` under corpora/deps/.

    A file that is up to date is left alone, unless its corpus is named: then it gets the newest
    versions. A corpus whose `deps` cannot be resolved keeps its file, and the others go on.
    """
    workspace = open_workspace(root)
    manifest, config = workspace.manifest(), workspace.config
    entries = named(manifest, repos) if repos else manifest.corpora
    having = [e for e in entries if e.repo in config.corpus and config.corpus[e.repo].deps]
    if not having or (repos and having != entries):
        lacking = next((e.repo for e in entries if e not in having), "OWNER/NAME")
        raise UsageError(f'there is nothing to freeze. List "deps" under [corpus."{lacking}"].')
    cache = corpus_root(cache_dir)
    results = [_freeze(workspace, e, cache, again=bool(repos), offline=offline) for e in having]
    return FreezeResult(
        tuple(each for each in results if isinstance(each, Frozen)),
        tuple(each for each in results if isinstance(each, Failure)),
    )


def _sandbox(workspace: Workspace, entry: Entry) -> SandboxSetting:
    """That of the first measurer which installs this corpus's `deps`."""
    for name in workspace.config.measurers:
        definition = workspace.config.definition(name, entry.repo)
        if definition.deps:
            return definition.settings.sandbox
    return SandboxSettings()


def _freeze(
    workspace: Workspace, entry: Entry, cache: Path, *, again: bool, offline: bool
) -> Frozen | Failure:
    path = frozen_path(workspace.root, entry.repo)
    corpus, before = workspace.config.corpus[entry.repo], workspace.config.frozen_of(entry.repo)
    context = Context(workspace.root, logs=logs_dir(cache), hidden=[cache])
    versions = before
    try:
        if again or versions is None:
            sandbox = _sandbox(workspace, entry)
            versions = resolve(corpus, context, cache, sandbox, offline=offline)
    except BuildError as error:
        return failure_of(entry.pin, error)
    result = Frozen(entry.pin, shown(path), "unchanged", tuple(versions.splitlines()))
    if versions == before:
        return result
    result = result._replace(outcome="updated" if path.exists() else "new")
    write_atomically(path, frozen.encode(corpus.deps, versions, corpus.python).encode())
    return result
