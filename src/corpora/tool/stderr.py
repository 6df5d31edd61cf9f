"""What a tool's stderr says of its run. A wrapper may hide a crash behind exit code 0."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from corpora.model.measurements import UNMATCHED
from corpora.tool.masks import IGNORED, Masks
from corpora.tool.output import Output, Unusable, end_of

_SIGNALS = (
    "Segmentation fault|Bus error|Illegal instruction|Floating point exception|Aborted|Abort trap"
    "|Killed|Terminated|Trace/breakpoint trap|File size limit exceeded|CPU time limit exceeded"
)
USUAL_CRASHES = (
    # Python
    r"^[ +|]*(?:Exception Group )?Traceback \(most recent call last\):",
    r"^Fatal Python error: ",
    r"^[╭+][─-]+ Traceback \(most recent call last\)",
    # Rust
    r"^thread '.*' (?:\(\d+\) )?(?:panicked at|has overflowed its stack)",
    r"^memory allocation of \d+ bytes failed",
    r"^error: internal compiler error",
    # Go
    r"^panic: ",
    r"^goroutine \d+ .*\[.+\]:$",
    # The JVM
    r'^Exception in thread "',
    r"^# +A fatal error has been detected by the Java",
    # Node
    r"^Node\.js v\d",
    r"^FATAL ERROR: .*(?:heap|memory)",
    r"^\(node:\d+\) UnhandledPromiseRejection",
    r"^\w*Error(?: \[\w+\])?: .*\n +at .+:\d+:\d+\)?$",
    # .NET
    r"^(?:Unhandled [Ee]xception[.:]|Stack overflow\.|Fatal error\. |Process terminated\.)",
    # C, C++ and their sanitizers
    r"^terminate called ",
    r"^(?:==\d+== ?(?:ERROR|WARNING)|WARNING|SUMMARY): \w+Sanitizer",
    r"^\S+:\d+:\d+: runtime error: ",
    # Shells, find and xargs
    rf"^(?:\S+: (?:line \d+: +)?\d+ +)?(?:{_SIGNALS})(?:: \d+)?(?:$| +\(core dumped\)| {{2}})",
    rf"^\S+: line \d+: +\d+ (?:{_SIGNALS})",
    r"^(?:\S*/)?(?:find|xargs): .*(?:terminated by signal \d+|exited with status 255)",
    r"^\S+: (?:line )?\d+: \S+: (?:command )?not found$",
)
# These are clear enough to count in the middle of a line, as after a progress bar.
_MID_LINE_CRASHES = (
    r'Traceback \(most recent call last\):\n[ |]+File "',
    r"thread '[^'\n]*' (?:\(\d+\) )?panicked at ",
    r'Exception in thread "[^"\n]*" .*\n\tat ',
    r"Unhandled [Ee]xception[.:] .*\n +at ",
    r"terminate called after throwing an instance of '",
    r"Segmentation fault \(core dumped\)$",
)
_OVERLAP = 4096
_MOST_LINES = 200
_MOST_ERRORS = 10_000
_LONG = 32 * 1024
_WIDTH = 300
_ERROR = re.compile(r"^\W*(?:\S+:? )?(?:fatal|error)\b[^:]{0,20}[:\]]", re.IGNORECASE)
_TROUBLE = re.compile(
    r"(?<![\w/.-])(?:ERROR|FATAL|CRITICAL|SEVERE|PANIC|BUG)(?![\w/.-])|\w(?:Error|Exception): "
    r"|(?i:(?:^|[\s\[])(?:error|fatal|panic|exception)(?:\[[\w-]+\])?[:\]]"
    r"|level\W{1,4}(?:error|fatal)\b|\binternal (?:\w+ )?(?:error|failure)\b"
    r"|\b(?:failed to|could not|couldn't|unable to|cannot) \w)"
)
# Times of day and durations, which differ in every run.
_TIME = re.compile(
    r"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|\b(?:\d+m)?\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|(?:milli)?seconds?)\b"
)
_ADDRESS = re.compile(r"\b0x[0-9a-f]{8,}\b|(?<=^==)\d+(?===)|(?<=' \()\d+(?=\) )")


@cache
def _compiled(patterns: tuple[str, ...] | None) -> list[re.Pattern[str]]:
    if patterns is None:  # One search of a long stderr is much quicker than twenty.
        patterns = ("^(?:" + "|".join(USUAL_CRASHES) + ")", *_MID_LINE_CRASHES)
    return [re.compile(pattern, re.MULTILINE) for pattern in patterns]


def crash_line(stderr: Path, patterns: Sequence[str] | None) -> str:
    """The first line of a crash in a file, or "". With None, the usual crashes are sought."""
    if not stderr.exists():
        return ""
    text = ""
    try:
        for piece in Output(stderr).pieces():
            kept = text[text.rfind("\n", 0, max(len(text) - _OVERLAP, 0)) + 1 :][-2 * _OVERLAP :]
            if line := crash_in(text := kept + piece, patterns):
                return line
    except Unusable:
        return crash_in(end_of(stderr), patterns)
    return ""


def crash_in(text: str, patterns: Sequence[str] | None) -> str:
    """The same for a text."""
    for pattern in _compiled(None if patterns is None else tuple(patterns)):
        if found := pattern.search(text):
            start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 100)
            return text[start : start + 200].partition("\n")[0].strip() or "an empty line"
    return ""


def steady(line: str, masks: Masks) -> str:
    """A line without the folders, times, addresses and process ids of one run."""
    return _ADDRESS.sub("{number}", _TIME.sub("{time}", masks.message(line)))


def last_line(stderr: Path, masks: Masks) -> str:
    """The last line of a file that is not blank, masked."""
    return steady(end_of(stderr).rstrip().rpartition("\n")[2], masks).strip()[:_WIDTH]


def stderr_lines(stderr: Path, masks: Masks) -> list[str]:
    """The errors and the last lines of a file, masked so that two equal runs give equal lines."""
    if not stderr.exists():
        return []
    lines = end_of(stderr).splitlines()
    if stderr.stat().st_size > _LONG:  # Progress lines must not push an early error out of sight.
        with suppress(Unusable):
            errors = (line for line in Output(stderr).lines() if is_error(line))
            lines = [*islice(errors, _MOST_ERRORS), *lines]
    masked = (steady(line, masks).rstrip()[:_WIDTH] for line in lines)
    return most_telling([line for line in masked if line.replace(IGNORED, "").strip()])


def most_telling(lines: Sequence[str]) -> list[str]:
    """The distinct lines, in order. Of many, only those that are compared and the last ones."""
    unmatched = dict.fromkeys(line for line in lines if line.startswith(UNMATCHED))
    distinct = [line for line in dict.fromkeys(lines) if line not in unmatched]
    earlier, last = distinct[:-_MOST_LINES], distinct[-_MOST_LINES:]
    return [line for line in earlier if is_error(line)][:_MOST_ERRORS] + last + [*unmatched]


def is_error(line: str) -> bool:
    """Whether a line says that something went wrong, unlike progress, a timing or a count."""
    return bool(_ERROR.match(line) or _TROUBLE.search(line))


def error_line(lines: Sequence[str]) -> str:
    """The first line that calls itself an error, as in "fatal: no config", or ""."""
    return next(filter(_ERROR.match, lines), "")
