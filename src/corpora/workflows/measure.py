"""`corpora measure`: record what the measurer sees in each corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from corpora.coverage.evidence import Evidence
from corpora.documents.formats.observations import Observation, Observations
from corpora.documents.formats.shards import Stamp
from corpora.documents.text.json_text import dump_json, to_bytes
from corpora.errors import UsageError
from corpora.evidence.listed_kinds import listed_kinds
from corpora.evidence.measuring import against_stored, with_lines
from corpora.evidence.observing import observe, observers
from corpora.evidence.policy import policy_of, refuse_unknown_languages
from corpora.evidence.upserting import record, refuse_takeover, upsert
from corpora.model.observing import MeasureResult
from corpora.model.options import Options, StrPath
from corpora.model.pins import Failure
from corpora.runner.run import open_run
from corpora.system.files import write_atomically
from corpora.workspace import output_path


def measure(
    repos: Sequence[str] = (),
    *,
    check: bool = False,
    prune: bool = False,
    force: bool = False,
    out: StrPath | None = None,
    **options: Unpack[Options],
) -> MeasureResult:
    """Measure corpora and upsert observations.json. A corpus that fails keeps its old entry.

    `check` writes nothing, parses every file afresh, and makes any drift a failure. `prune`
    removes the entries of pins that have left the manifest, and `force` replaces another
    measurer's. With `out`, the result is written there instead: for a shard, as `merge` takes it.
    """
    if check and out:
        raise UsageError("--check writes nothing, so it takes no --out.")
    run = open_run(options, rerun=check)
    workspace, config = run.workspace, run.workspace.config
    target = output_path(out, workspace, observations=not options.get("shard")) if out else None
    stored = workspace.observations()
    refuse_unknown_languages(workspace, Evidence(run.manifest, stored, policy=policy_of(config)))
    scope = run.scope(repos) if check else run.scope_or_all(repos, "measures")
    jobs, stamp = run.shard(run.jobs(scope, **observers(config)), "measure")
    if stamp and prune:
        raise UsageError("--prune needs the whole run. Give it to `corpora merge` instead.")
    if not (force or check or (stamp and target)):
        refuse_takeover(stored, {job.pin.key for job in jobs}, config)
    listed: Sequence[str] | None = listed_kinds(run)

    results, failures = run.each("Measuring", observe, jobs)
    seen = {job.pin: each for job, each in results.items()}
    result, fresh, listed, own = against_stored(run, stored, seen, failures, listed, prune=prune)
    if check:
        return with_lines(result, workspace)._replace(checked=True)
    if stamp and target:
        _write_shard(target, stored, stamp, fresh, own, failures)
        return result._replace(file=str(out), shard=f"{stamp.index}/{stamp.count}")
    if stamp:
        run.progress.note("This changes the sizes that shards are cut by. For `merge`, add --out.")
    return record(workspace, result, fresh, listed, target)


def _write_shard(
    target: Path,
    stored: Observations,
    stamp: Stamp,
    fresh: Sequence[Observation],
    listed: Sequence[str] | None,
    failures: Sequence[Failure],
) -> None:
    data: dict[str, Any] = {
        "schemaVersion": 1,
        "manifestPath": stored.manifest_path,
        "shard": stamp.model_dump(),
        "failures": {
            each.pin.key: {"code": each.code, "message": each.message, "exitCode": each.exit_code}
            for each in failures
        },
        "observations": {},
    }
    upsert(data, fresh, listed)
    write_atomically(target, to_bytes(dump_json(data)))
