"""From the outcome of an invocation to a measurement, or to the reason why it gives none."""

from collections.abc import Sequence
from dataclasses import replace

from corpora.documents.settings.command_lines import steps
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.model.measurements import Measurement
from corpora.tool.formats import Finished, reader
from corpora.tool.outcome import BadEnding, Outcome, bad_ending
from corpora.tool.output import Crashed, Unusable, end_of
from corpora.tool.preparing import Prepared
from corpora.tool.stderr import error_line, stderr_lines
from corpora.tool.tally import Tally


def parse(prepared: Prepared, outcome: Outcome, tally: Tally) -> Measurement | BadEnding:
    """Read what the tool reported, or say why the invocation does not count."""
    directory, settings = prepared.directory, prepared.directory.settings
    if ending := bad_ending(outcome):
        return _with_exit_code_hint(ending, outcome, settings)
    try:
        output = directory.output(outcome, steps(settings.command), settings.stream)
        context = directory.context
        # Defects are added to the findings afterwards, so those must be parsed by then.
        may_defer = context.unparsed and not settings.reports_defects
        finished = Finished(
            settings, output, prepared.before, directory.copy, context.spread, may_defer
        )
        measurement = reader(str(settings.format)).read(finished, tally)
    except Crashed as line:
        return BadEnding("crashed", f"printed an uncaught exception or another crash: `{line}`")
    except Unusable as cause:
        return BadEnding("unusable", str(cause))
    stderr = stderr_lines(outcome.stderr, directory.masks) if settings.stream == "stdout" else []
    warnings = [*measurement.warnings]
    if not any(measurement.counts.values()) and settings.format != "exit":
        on_stderr = (
            settings.format == "text"
            and settings.stream == "stdout"
            and _printed(outcome, "stderr")
        )
        hint = ' If it reports on stderr, set stream = "stderr".' if on_stderr else ""
        if doubt := _doubt_empty(outcome, settings, stderr):
            return BadEnding("failed", doubt + hint)
        if hint:
            warnings.insert(0, f"there was no finding on stdout.{hint}")
    # The reader has kept the errors that were printed among the findings.
    stderr += [line for line in measurement.stderr if line not in stderr]
    return replace(measurement, warnings=warnings, exit_code=outcome.status, stderr=stderr)


def _printed(outcome: Outcome, stream: str) -> bool:
    return bool(end_of(outcome.stream(stream)).strip())


def _with_exit_code_hint(
    ending: BadEnding, outcome: Outcome, settings: MeasurerSettings
) -> BadEnding:
    """Pylint and others tell of findings with exit codes of their own."""
    reporting = ending.kind == "failed" and outcome.ok_exit_codes == tuple(settings.ok_exit_codes)
    if reporting and not settings.preset and _printed(outcome, settings.stream):
        hint = 'If a complete run can end so, add the code to "ok-exit-codes".'
        return ending._replace(cause=f"{ending.cause} {hint}")
    return ending


def _doubt_empty(outcome: Outcome, settings: MeasurerSettings, stderr: Sequence[str]) -> str:
    """Why a result with no finding may be a crash, or "" if it is believed."""
    code = outcome.status
    if code not in settings.empty_exit_codes:
        advice = f'If that is its way to say that all is well, add {code} to "empty-exit-codes".'
        if settings.format == "text" and _printed(outcome, settings.stream):
            advice = f'If it printed findings in another layout, set "pattern". {advice}'
        if settings.format == "tree":
            advice = "It must rewrite its copy, so leave out any flag like --check or --diff."
        return f"ended with exit code {code} and no finding, which is how a crash looks. {advice}"
    silent = settings.format != "tree" and not (
        settings.uses("output") or _printed(outcome, "stdout")
    )
    if silent and (error := error_line(stderr)):
        return f"reported nothing, and printed an error: `{error}`."
    return ""
