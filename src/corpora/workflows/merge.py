"""`corpora merge`: join the results of shards, once they are shown to be the whole run."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from corpora.comparison.excerpts import quoted_again
from corpora.comparison.saved import merge_differences, saved_bisection
from corpora.comparison.verdicts import as_judged_in
from corpora.documents.codec import decode
from corpora.documents.formats.observations import Observation, misfiled
from corpora.documents.formats.shards import ObservationShard, require_whole
from corpora.documents.text.json_text import JsonSource
from corpora.errors import UsageError
from corpora.evidence.listed_kinds import functions_among, with_earlier_functions
from corpora.evidence.policy import fingerprint_of
from corpora.evidence.upserting import record, refuse_takeover, summarise
from corpora.model.cases import BisectResult
from corpora.model.differences import DiffResult
from corpora.model.observing import MeasureResult
from corpora.model.options import Options, StrPath
from corpora.model.pins import Failure, Pin
from corpora.model.progress import Progress
from corpora.model.text import some
from corpora.workspace import Workspace, find_workspace, open_workspace, output_path
from corpora.workspace.reading import read_json


def merge(
    files: Sequence[StrPath],
    *,
    prune: bool = False,
    force: bool = False,
    out: StrPath | None = None,
    differences_only: bool = False,
    context: int | None = None,
    root: StrPath | None = None,
    cache_dir: StrPath | None = None,
    progress: Progress | None = None,
) -> MeasureResult | DiffResult | BisectResult:
    """Join shards of `measure` into observations.json, or shards of `diff` or `compare` into one.

    Missing, repeated and mismatched shards are refused. The result is the one that the run would
    have given unsharded, and `prune`, `force` and `out` are those of `measure`.
    `differences_only` refuses shards of `measure`, so that nothing can be written.

    The saved JSON of a whole `diff`, `compare` or `bisect` is taken alone. Where `context`
    asks for more source lines than were saved, they are read from the cache. Nothing is
    fetched.
    """
    files = [files] if isinstance(files, str | os.PathLike) else files
    sources = [read_json(Path(file)) for file in files]
    if not sources:
        raise UsageError("there is nothing to merge. Name the file of every shard.")
    options = Options(root=root, cache_dir=cache_dir, progress=progress)
    if any(isinstance(each.data, dict) and "culprits" in each.data for each in sources):
        if len(sources) > 1 or prune or force or out:
            raise UsageError(
                "the result of `bisect` is whole. Give it alone, with no --prune, --force or --out."
            )
        return saved_bisection(sources[0], context, options)
    for source in sources:
        if not isinstance(source.data, dict) or not (
            source.data.get("shard") or source.data.get("command") in ("diff", "compare")
        ):
            raise UsageError(
                f"{source.text.file} is no shard and no comparison. `corpora measure --shard I/N "
                "--out FILE` writes the one, and `corpora diff --json` prints the other."
            )
    differences = [source.text.file for source in sources if "command" in source.data]
    if differences and len(differences) < len(sources):
        raise UsageError(
            f"mismatched shards: {some(differences)} hold differences, and the others "
            "observations. Merge each kind on its own."
        )
    if differences and (prune or force or out):
        raise UsageError("--prune, --force and --out are for shards of `measure`. Remove them.")
    if differences:
        result = merge_differences(sources)
        if context is not None:
            result = replace(result, corpora=quoted_again(result.corpora, context, options))
        # In a workspace, its verdicts decide the outcomes, whatever the file says.
        workspace = find_workspace(root)
        return as_judged_in(workspace, result) if workspace else result
    if differences_only or context is not None:
        raise UsageError(
            "--kind, --context, --exit-zero and any --format but text and json are for shards of "
            "`diff` or `compare`, and these are of `measure`. Remove the flag."
        )
    workspace = open_workspace(root)
    target = output_path(out, workspace, observations=True) if out else None
    return _merge_observations(workspace, sources, prune, force, target)


def _checked_observations(
    workspace: Workspace, file: str, shard: ObservationShard
) -> list[Observation]:
    """A shard's observations, if they are what it was given, as this workspace would measure it."""
    if odd := sorted(set(shard.shard.pins) ^ {*shard.observations, *shard.failures}):
        raise UsageError(
            f"{file} does not hold the corpora of its shard: {some(odd)}. Run it again."
        )
    for each in shard.observations.values():
        configured = workspace.config.guarded_name, fingerprint_of(workspace.config, each.repo)
        if (each.measurer, each.fingerprint) != configured:
            raise UsageError(
                f"mismatched shard: {file} measured {each.repo} with another configuration than "
                "this workspace's. Merge at the commit that the shards ran on."
            )
    return list(shard.observations.values())


def _merge_observations(
    workspace: Workspace, sources: Sequence[JsonSource], prune: bool, force: bool, out: Path | None
) -> MeasureResult:
    shards = [(each.text.file, decode(ObservationShard, each, misfiled)) for each in sources]
    require_whole([(file, shard.shard) for file, shard in shards])
    order = {entry.key: n for n, entry in enumerate(workspace.manifest().corpora)}
    listed = {kind for _, shard in shards for kind in shard.kinds or ()}
    # Each shard names the functions that its own corpora led the tool to load.
    required = listed - functions_among(workspace.config, listed)
    for file, shard in shards:
        if unpinned := sorted(set(shard.shard.pins) - order.keys()):
            raise UsageError(
                f"mismatched shard: {file} is of pins that the manifest lacks: {some(unpinned)}. "
                "Merge at the commit that the shards ran on."
            )
        if lacking := required.difference(shard.kinds or ()):
            other = next(name for name, each in shards if lacking.intersection(each.kinds or ()))
            raise UsageError(
                f"mismatched shards: the tool lists other kinds in {file} than in {other}. "
                "Run every shard with one version of the tool."
            )
    fresh = [
        each for file, shard in shards for each in _checked_observations(workspace, file, shard)
    ]
    fresh.sort(key=lambda each: order[each.key])
    failed = {key: each for _, shard in shards for key, each in shard.failures.items()}
    failures = tuple(
        Failure(Pin.from_key(key), failed[key].code, failed[key].message, failed[key].exit_code)
        for key in sorted(failed, key=order.__getitem__)
    )
    stored = workspace.observations()
    if not force:
        refuse_takeover(stored, {each.key for each in fresh}, workspace.config)
    keys = (each.key for each in fresh)
    kinds = with_earlier_functions(sorted(listed) or None, workspace, stored, keys)
    result = summarise(workspace, stored, fresh, kinds, failures, prune=prune)
    return record(workspace, result, fresh, kinds, out)
