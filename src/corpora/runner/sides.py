"""`run_side`, the only way to run a tool. Builds, environments and reuse are behind it."""

import time
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from corpora.cache.layout import logs_dir, results_dir
from corpora.documents.settings.definitions import Definition
from corpora.errors import ToolError, ToolTimeout, crash_error
from corpora.model.measurements import Context, Crash, Measurement
from corpora.model.results import RunRecord, SideResult, normalised, portable
from corpora.model.trees import Tree
from corpora.runner import file_scope
from corpora.runner.jobs import Side, Worker


def run_side(
    worker: Worker, tree: Tree, side: Side, *, part: Tree | None = None, **wanted: Any
) -> SideResult:
    """Run a side once on a corpus, or on a `part` of it. `wanted` sets fields of the Context."""
    context = Context(
        worker.options.project,
        worker.spread,
        None if worker.options.no_cache else results_dir(worker.cache),
        logs_dir(worker.cache),
        probe=part is not None,
        folders={"build": side.installed} if side.installed else {},
        hidden=[worker.cache],
        hash_seed=side.turn,
        cores=worker.cores,
        slot=worker.measuring,
        **wanted,
    )
    try:
        if side.build or side.definition.settings.uses("env"):
            measured = _measure_built(worker, tree, side, part or tree, context)
        else:
            measured = _measure(worker, part or tree, side.definition, context)
    except ToolError as error:
        crash = Crash("timeout" if isinstance(error, ToolTimeout) else "unusable", str(error))
        return SideResult(failure=error.crash or crash._replace(report=str(error)))
    return _result_of(measured)


def completed(result: SideResult) -> Measurement:
    """The measurement of a single run. Raises ToolError if the run failed."""
    if result.failure:
        raise crash_error(result.failure)
    return result.measurements[0]


def _result_of(measured: Measurement) -> SideResult:
    findings, outputs = normalised(measured.findings), measured.outputs
    if outputs:
        outputs = {portable(path): snapshot for path, snapshot in outputs.items()}
    crashes = [each._replace(files=(*map(portable, each.files),)) for each in measured.crashes]
    return SideResult(
        findings,
        records=[_record_of(measured)],
        crashes=crashes,
        outputs=outputs,
        measurements=[measured],
    )


def _record_of(measured: Measurement) -> RunRecord:
    if measured.exit_code is None:
        return RunRecord()
    codes = {portable(path): code for path, code in measured.file_exit_codes.items()}
    record = RunRecord(None, measured.exit_code, list(measured.stderr), codes)
    reads = measured.reads
    if reads is None or reads.read is None:
        return record
    record = record._replace(opened=frozenset(map(portable, reads.opened or ())))
    # Of a tool that read only other files than we expected, it is unknown which it is for.
    if reads.expected or reads.idle:
        record = record._replace(read=sorted(map(portable, reads.read)))
    return record


def _measure(worker: Worker, tree: Tree, definition: Definition, context: Context) -> Measurement:
    # A command takes a slot only while its steps run, unless the whole run is being timed.
    settings = definition.settings
    throughout = settings.builtin or (context.usage and not settings.runs_on_each_file)
    context = replace(context, slot=nullcontext()) if throughout else context
    with worker.measuring if throughout else nullcontext():
        started = time.perf_counter()
        measured = file_scope.measure(tree, definition, context)
        return replace(measured, seconds=time.perf_counter() - started)


def _measure_built(
    worker: Worker, tree: Tree, side: Side, part: Tree, context: Context
) -> Measurement:
    """Measure with {build}, {source} and {env} in place, unless the result is stored."""
    from corpora.runner.builds import SourceWasRead, built, measure_revision
    from corpora.runner.environments import environment, environment_key
    from corpora.runner.keys import BuildSite, key_of
    from corpora.runner.reuse import result_key, reused_or_run

    cache, definition = worker.cache, side.definition
    if side.build:
        side = side._replace(build=side.build.as_known(cache))
    measure = partial(_measure, worker, part)
    site = BuildSite(context.project, cache, worker.options.renewal, worker.memory)
    build_key = side.build.key(site) if side.build else None
    env_key = None
    if definition.settings.uses("env"):
        env_key = environment_key(tree, definition, site, build_key)

    def run() -> Measurement:
        with ExitStack() as held:
            folders = dict(context.folders)
            if side.build:
                folders |= held.enter_context(built(side.build, site))
            if env_key:
                own, offline = replace(context, folders=folders), worker.options.offline
                folders["env"] = held.enter_context(
                    environment(tree, definition, own, cache, env_key, offline=offline)
                )
            equipped = replace(context, folders=folders)
            if side.build and not side.replaced:
                return measure_revision(side.build, definition, equipped, cache, measure)
            return measure(definition, equipped)

    try:
        if not (side.build and side.build.source.commit) or context.usage or part.root != tree.root:
            return run()
        key = result_key(tree, definition, context, site, side.build, env_key)
        if context.probe:
            key = key_of(key, [file.path for file in part.files])
        return reused_or_run(cache, f"{key}-{side.turn}", run, fresh=worker.options.no_cache)
    except SourceWasRead:
        return _measure_built(worker, tree, side, part, context)
