"""The error for a run that does not count, and its log."""

import re
import shlex
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from corpora.errors import ToolError, crash_error
from corpora.model import limits
from corpora.model.measurements import Context
from corpora.model.text import printable
from corpora.tool.crashes import crash_of
from corpora.tool.masks import Masks
from corpora.tool.outcome import BadEnding, Outcome
from corpora.tool.output import end_of

_SHOWN_LINES = 12
_SHOWN_WIDTH = 300


def tool_error(
    ending: BadEnding,
    steps: Sequence[Outcome],
    masks: Masks,
    label: str,
    context: Context,
) -> ToolError:
    """An error with the cause, the end of what the last step printed, and the path of a log."""
    last = steps[-1]
    headline = printable(masks.places(f"{last.argv[0]} {ending.cause}"))
    lines = [headline]
    for name, path in (("stderr", last.stderr), ("stdout", last.stdout)):
        text = masks.places(end_of(path))
        if said := [line for line in text.splitlines() if line.strip()][-_SHOWN_LINES:]:
            lines.append(f"The end of its {name}:")
            lines += [f"  {printable(line.expandtabs(4)[:_SHOWN_WIDTH])}" for line in said]
            break
    log = None
    try:
        if not context.probe:  # A search makes a tool fail hundreds of times.
            log = _write_log(headline, steps, label, context.logs)
    except OSError as cause:
        lines.append(f"Its log could not be kept: {cause.strerror}.")
    return crash_error(crash_of(last, ending, masks)._replace(report="\n".join(lines), log=log))


def _write_log(headline: str, steps: Sequence[Outcome], label: str, logs: Path | None) -> str:
    if logs:
        logs.mkdir(parents=True, exist_ok=True)
    prefix = re.sub(r"[^A-Za-z0-9._]+", "-", label)[:120] + time.strftime("-%Y%m%d-%H%M%S-")
    descriptor, path = tempfile.mkstemp(".log", prefix, logs)
    with open(descriptor, "w", encoding="utf-8", errors="backslashreplace") as log:
        log.write(f"{headline}\n")
        for step in steps:
            log.write(f"\n$ {shlex.join(step.argv)}\n")
            for name, file in (("stdout", step.stdout), ("stderr", step.stderr)):
                log.write(f"--- {name}\n{end_of(file, limits.MIB)}\n")
        if said := end_of(steps[-1].output, limits.MIB):
            log.write(f"--- {{output}}\n{said}\n")
    return path
