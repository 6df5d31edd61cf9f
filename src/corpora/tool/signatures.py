"""What tells one crash from another: its ending, its exception, and where in the tool it arose."""

import re

from corpora.tool.masks import Masks
from corpora.tool.outcome import Outcome
from corpora.tool.output import end_of

_EXCEPTION = re.compile(r"\b[A-Za-z_][\w.]*(?:Error|Exception)\b|(?<=Sanitizer: )[\w-]+")
_PYTHON_FRAME = re.compile(r'File "([^"]+)", line (\d+), in ')
_OTHER_FRAME = re.compile(
    r"(?:panicked at (?:'.*', )?|^\s+at .*?|^\t|^\s+#\d+ .* )([\w./@{}-]+\.\w+):(?:line )?(\d+)",
    re.MULTILINE,
)
# Quoted text, file names and numbers come from the input.
_OF_THE_INPUT = re.compile(r"'[^']*'|\"[^\"]*\"|`[^`]*`|\S*[./]\w\S*|0x\w+|\d+")


def signature(outcome: Outcome, masks: Masks) -> str:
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
