"""A bad ending as a value: its cause, and what tells it from another one."""

import re

from corpora.model.measurements import Crash
from corpora.tool.masks import Masks
from corpora.tool.outcome import BadEnding, Outcome
from corpora.tool.output import end_of
from corpora.tool.stderr import last_line, steady

_WIDTH = 300
_CAUSE = re.compile(r"^[ \t]*(?:[\w.]*(?:Error|Exception)\b|panic: ).*", re.MULTILINE)
_EXCEPTION = re.compile(r"\b[A-Za-z_][\w.]*(?:Error|Exception)\b|(?<=Sanitizer: )[\w-]+")
_PYTHON_FRAME = re.compile(r'File "([^"]+)", line (\d+), in ')
_OTHER_FRAME = re.compile(
    r"(?:panicked at (?:'.*', )?|^\s+at .*?|^\t|^\s+#\d+ .* )([\w./@{}-]+\.\w+):(?:line )?(\d+)",
    re.MULTILINE,
)
# Quoted text, file names and numbers come from the input.
_OF_THE_INPUT = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`|\S*[./]\w\S*|0x\w+|\d+")


def crash_of(outcome: Outcome, ending: BadEnding, masks: Masks) -> Crash:
    causes = [] if outcome.timed_out else _CAUSE.findall(end_of(outcome.stderr))
    if causes:
        summary = steady(causes[-1], masks).strip()[:_WIDTH]
    elif outcome.timed_out or outcome.status < 0:
        summary = outcome.how
    else:
        summary = steady(outcome.crash, masks) or last_line(outcome.stderr, masks) or outcome.how
    last_read = outcome.reads.last if outcome.reads else None
    return Crash(ending.kind, summary, _signature(outcome, masks), last_read=last_read)


def _signature(outcome: Outcome, masks: Masks) -> str:
    """Describe a bad ending by what stays the same when its input is made smaller."""
    if outcome.timed_out:
        return "timeout"
    text = masks.places(end_of(outcome.stderr))
    names = _EXCEPTION.findall(text)
    # Python prints the innermost frame last, and the others print it first.
    if frames := _PYTHON_FRAME.findall(text):
        what = [*names[-1:], *(() if "RecursionError" in names else frames[-1])]
    elif frames := _OTHER_FRAME.findall(text):
        what = [*names[:1], *frames[0]]
    elif outcome.status < 0:
        what = []
    else:
        what = [_OF_THE_INPUT.sub("_", outcome.crash or text.strip().rpartition("\n")[2])]
    return " ".join([f"status {outcome.status}", *what])
