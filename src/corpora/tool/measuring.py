"""One run of a command on one tree, in three steps: prepare, execute and parse."""

from contextlib import ExitStack, nullcontext
from dataclasses import replace

from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.definitions import Definition
from corpora.model.measurements import Context, Measurement
from corpora.model.text import printable
from corpora.model.timings import Usage
from corpora.model.trees import Tree
from corpora.system.locks import one_at_a_time
from corpora.tool import rewrites
from corpora.tool.each_file import measure_each_file
from corpora.tool.outcome import BadEnding, Outcome, bad_ending
from corpora.tool.parsing import parse
from corpora.tool.preparing import Prepared, prepare
from corpora.tool.reads import Watch, check_reads, watch_reads


def measure(tree: Tree, definition: Definition, context: Context) -> Measurement:
    """Run the tool on a copy of `tree`. A failed run raises ToolError or ToolTimeout."""
    settings = definition.settings
    run = measure_each_file if settings.runs_on_each_file else _measure_whole_tree
    with ExitStack() as held:
        # Were it to wait again between these two, every copy would be made before any tool starts.
        with nullcontext() if settings.setup else one_at_a_time:
            prepared = held.enter_context(prepare(tree, definition, context))
            reads = watch_reads(prepared)
        measured = run(prepared, reads)
        warnings = [*prepared.warnings, *_check_reads(prepared, measured)]
        if settings.verify or settings.idempotent:
            measured = rewrites.checked(prepared, measured, lambda it: run(it, watch_reads(it)))
    return replace(measured, warnings=[*map(printable, (*warnings, *measured.warnings))])


def execute(prepared: Prepared, reads: Watch) -> Outcome:
    """Run the command's steps, and give the outcome of the last, or of the first that fails."""
    directory = prepared.directory
    *earlier, last = steps(directory.settings.command)
    outcomes = []
    for step in earlier:
        outcomes.append(directory.run(step))
        if bad_ending(outcomes[-1]):
            break
    else:
        outcomes.append(directory.run(last, directory.settings.ok_exit_codes))
    if not (directory.settings.verify or directory.settings.idempotent):
        directory.release_slot()
    usage = Usage.total(each.usage for each in outcomes if each.usage)
    return replace(outcomes[-1], reads=reads(), usage=usage)


def _measure_whole_tree(prepared: Prepared, reads: Watch) -> Measurement:
    outcome = execute(prepared, reads)
    # The JSON reader may wait for workers, so it takes the lock itself.
    with nullcontext() if prepared.directory.settings.format == "json" else one_at_a_time:
        result = parse(prepared, outcome, prepared.tally())
    if isinstance(result, BadEnding):
        raise prepared.directory.error(result, outcome)
    return replace(result, reads=outcome.reads, usage=outcome.usage)


def _check_reads(prepared: Prepared, measured: Measurement) -> list[str]:
    if measured.reads is None or prepared.directory.context.probe:
        return []
    found = any(measured.counts.values())
    warnings = check_reads(measured.reads, prepared.definition, found=found)
    said = f". The end of its stderr: {' | '.join(measured.stderr[-3:])}" if measured.stderr else ""
    return [warning + said for warning in warnings]
