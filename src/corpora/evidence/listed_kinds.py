"""The kinds that only a run can tell: those of a `kinds-command`, and an lcov file's functions."""

from collections.abc import Iterable, Sequence

from corpora.cache.layout import logs_dir
from corpora.documents.formats.observations import Observations
from corpora.documents.settings.config import Config
from corpora.evidence.observing import CorpusCounts
from corpora.runner.run import Run
from corpora.workspace import Workspace


def listed_kinds(run: Run) -> list[str] | None:
    """Run the `kinds-command` of each guarded measurer that has one."""
    guarded = run.workspace.config.guarded.items()
    return [prefix + kind for name, prefix in guarded for kind in _listed_by(run, name)] or None


def _listed_by(run: Run, name: str) -> list[str]:
    settings = run.workspace.config.settings(name)
    if not settings.kinds_command:
        return []
    from corpora.tool.kinds import list_kinds

    build = run.working_build(name)
    with run.built([build] if build else []) as folders:
        return (
            list_kinds(
                settings, run.workspace.root, logs_dir(run.cache), *folders, hidden=[run.cache]
            )
            or []
        )


def with_functions(
    listed: Sequence[str] | None, config: Config, corpora: Iterable[CorpusCounts]
) -> Sequence[str] | None:
    """Add to the listed kinds every function, reached or not, that an lcov file named."""
    functions = {
        config.guarded[name] + kind
        for seen in corpora
        for name, tool in seen.tools.items()
        if config.settings(name).format == "lcov"
        for kind in tool.measurement.counts
    }
    return sorted(functions.union(listed or ())) or None


def functions_among(config: Config, kinds: Iterable[str] | None) -> set[str]:
    """The kinds that come from an lcov file."""
    guarded = config.guarded.items()
    prefixes = tuple(prefix for name, prefix in guarded if config.settings(name).format == "lcov")
    return {kind for kind in kinds or () if kind.startswith(prefixes) and "::" in kind}


def with_earlier_functions(
    listed: Sequence[str] | None, workspace: Workspace, stored: Observations, keys: Iterable[str]
) -> Sequence[str] | None:
    """Add the stored functions to those of a run, unless its `keys` renew every observation.

    Some coverage tools list only the files that were loaded, so part of the corpora may list fewer.
    """
    config, pinned = workspace.config, {entry.key for entry in workspace.manifest().corpora}
    others = pinned.intersection(stored.observations).difference(keys)
    if any(stored.observations[key].measurer == config.guarded_name for key in others):
        return sorted(functions_among(config, stored.kinds).union(listed or ())) or listed
    return listed
