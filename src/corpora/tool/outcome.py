"""How one invocation of a tool ended, and whether a run that ended so counts."""

import signal
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from corpora.model import limits
from corpora.model.measurements import Reads
from corpora.model.timings import Usage


@dataclass(frozen=True)
class Outcome:
    """What is known of one invocation. Its files last as long as its run directory."""

    argv: tuple[str, ...]
    stdout: Path
    stderr: Path
    output: Path
    """What {output} stood for."""
    ok_exit_codes: tuple[int, ...]
    timeout: float
    timeout_key: str = "timeout"
    status: int = 0
    """The exit code, or minus the number of the signal that ended it."""
    printed: bool = True
    """Whether it wrote anything to stdout or stderr."""
    timed_out: bool = False
    overflowed: bool = False
    not_started: str = ""
    """Why the program could not be started, if it could not."""
    unsaved: str = ""
    """Why its output could not be saved whole, if it could not."""
    crash: str = ""
    """The first line of a crash on its stderr, if there is one."""
    seconds: float = 0
    usage: Usage | None = None
    reads: Reads | None = None
    """Which files were read, by this step and by those of the command before it."""

    @property
    def how(self) -> str:
        """How it ended, in a few words."""
        if self.timed_out:
            return "timed out"
        names = {-each.value: each.name for each in signal.Signals}
        if self.status < 0:
            return f"killed by signal {names.get(self.status, -self.status)}"
        return f"exit code {self.status}"

    def stream(self, name: str) -> Path:
        return self.stderr if name == "stderr" else self.stdout

    def discard(self) -> None:
        """Remove what it printed."""
        for path in (self.stdout, self.stderr) if self.printed else ():
            path.unlink(missing_ok=True)


class BadEnding(NamedTuple):
    """Why a run does not count. `cause` follows the program's name in a sentence."""

    kind: Literal["failed", "crashed", "timeout", "unusable"]
    cause: str


def bad_ending(outcome: Outcome) -> BadEnding | None:
    """Why an invocation does not count, or None if its output may be read."""
    status = outcome.status
    if outcome.not_started:
        return BadEnding("unusable", outcome.not_started)
    if outcome.timed_out:
        return BadEnding(
            "timeout",
            f"timed out after {outcome.timeout:g} s, and was ended with its children. "
            f'If it needs longer, raise "{outcome.timeout_key}".',
        )
    if outcome.overflowed:
        most = limits.TOOL_OUTPUT_BYTES // limits.MIB
        return BadEnding("unusable", f"printed more than {most} MiB.")
    if outcome.unsaved:
        return BadEnding(
            "unusable",
            f"could not have all its output saved ({outcome.unsaved}). "
            "Free some space in the temporary folder, or point TMPDIR elsewhere.",
        )
    if status < 0:
        return BadEnding("crashed", f"was {outcome.how}.")
    if outcome.crash:
        return BadEnding(
            "crashed",
            f"ended with exit code {status} after an uncaught exception or another crash: "
            f"`{outcome.crash}`",
        )
    if status not in outcome.ok_exit_codes:
        expected = " or ".join(map(str, outcome.ok_exit_codes))
        return BadEnding("failed", f"ended with exit code {status}, where {expected} was expected.")
    return None
