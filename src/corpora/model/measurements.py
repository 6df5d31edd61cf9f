"""What a measurer returns, and what it is given to work with."""

import json
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from corpora.model.timings import Usage

T = TypeVar("T")
R = TypeVar("R")

_NUMBER = re.compile(r"0x\w+|\d+")
_SETTINGS_FILE = re.compile(
    r"(?:^|/)(?:\.[^/]*|package\.json|[^/]*config\.json|go\.mod)$|\.(?:toml|cfg|ini)$"
)


class Edit(NamedTuple):
    """One replacement of a fix: `text` takes the place of the range. The end is just past it.

    Lines and columns start at 1. With line 0, the columns count from the start of the file.
    """

    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    path: str = ""
    """The file to change, if it is not that of the finding."""


class Finding(NamedTuple):
    """One thing that a tool said. Lines and columns start at 1, and 0 means that it gave none.

    `path` is relative to the tree. Nothing in a finding depends on where the tree lay.
    """

    path: str
    line: int
    column: int
    kind: str
    message: str = ""
    value: float | None = None
    detail: str = ""
    """All else that the tool said of it, such as its severity and its notes."""
    cell: int = 0
    """The cell of a notebook, within which the line is then counted."""
    fix: tuple[Edit, ...] = ()

    @property
    def full_detail(self) -> str:
        """The detail for a person, with a line for each edit of the fix."""
        lines = [self.detail] if self.detail else []
        for line, column, end_line, end_column, text, path in self.fix:
            span = f"{line}:{column}-{end_line}:{end_column}" if line else f"@{column}-{end_column}"
            lines.append(
                f"edit: {path and path + ':'}{span} becomes {json.dumps(text, ensure_ascii=False)}"
            )
        return "\n".join(lines)


class Crash(NamedTuple):
    """A run that ended badly, on one file or as a whole. A timeout is one too."""

    kind: str
    """One of ENDING_KINDS, or "unusable" for a whole run that gave no result for another reason."""
    summary: str
    """The one line that names the cause, such as an exception with its message."""
    signature: str = ""
    """What tells this crash from another of the same build, and stays on a smaller input."""
    files: tuple[str, ...] = ()
    """The files that cause it, where those are known."""
    report: str = ""
    """For a whole run, how it ended and the last that it printed."""
    log: str | None = None
    last_read: str | None = None

    def resembles(self, other: "Crash") -> bool:
        """Whether two builds crash alike, although the lines of the tool may have moved."""
        summaries = [_NUMBER.sub("", each.summary) for each in (self, other)]
        return self.kind == other.kind and summaries[0] == summaries[1]


class Snapshot(NamedTuple):
    """A file before and after a run, or what a run printed. None means that there is no file.

    Both texts are kept compressed, since a corpus may give thousands.
    """

    packed_before: bytes | None
    packed_after: bytes | None

    @classmethod
    def of(cls, before: bytes | None, after: bytes | None) -> "Snapshot":
        return cls(*(None if text is None else zlib.compress(text, 1) for text in (before, after)))

    @property
    def before(self) -> bytes | None:
        return self.packed_before and zlib.decompress(self.packed_before)

    @property
    def after(self) -> bytes | None:
        return self.packed_after and zlib.decompress(self.packed_after)


class Reads(NamedTuple):
    """Which files a command read."""

    expected: Sequence[str]
    """The files that the tool is for, sorted."""
    opened: frozenset[str] | None
    """Every file in scope that it read. None where the file system cannot tell."""
    last: str | None = None
    """The one that it read last."""

    @property
    def read(self) -> list[str] | None:
        opened = self.opened
        return None if opened is None else [path for path in self.expected if path in opened]

    @property
    def unread(self) -> list[str]:
        opened = self.opened
        return [] if opened is None else [path for path in self.expected if path not in opened]

    @property
    def idle(self) -> bool:
        """Whether the tool is known to have read nothing, or only files of settings."""
        return self.opened is not None and all(map(_SETTINGS_FILE.search, self.opened))


CRASH_KINDS = ("crashed", "timeout")
"""The kinds of the findings for a file on which a tool crashed or timed out."""
ENDING_KINDS = ("failed", *CRASH_KINDS)
DEFECT_KINDS = (*ENDING_KINDS, "broken", "unstable")
"""The kinds that corpora gives to a tool's own failures. No corpus is kept to cover one."""
OUTPUT_KINDS = ("changed", "created", "deleted", "output")
"""The kinds of the findings that describe a snapshot."""
UNMATCHED = "unmatched: "
"""Among a run's `stderr` lines, starts one that names a file of the corpus and is no finding."""
NOT_ENFORCED = "this system cannot enforce all of the sandbox, so nothing made the tool "
"""Starts the warning that lists the rules of the sandbox which did not hold."""
UNKNOWN_READS = (
    "Which files the tool read is unknown, since the temporary folder's file system keeps no "
    "access times. To find out, point TMPDIR at one that does, such as /dev/shm."
)


class Unparsed(NamedTuple):
    """Findings that are still records in a tool's output.

    Two records with one digest give equal findings, if their outputs have one `reader` and agree
    on the `paths` that both hold.
    """

    digests: Sequence[bytes]
    reader: str
    """The settings that decide how a record is read."""
    paths: Mapping[str, str]
    """What each path in the records becomes in a finding."""
    parse: Callable[[Iterable[int]], Sequence[Finding]]
    """Gives the findings of the records with these numbers."""


@dataclass(frozen=True)
class Measurement:
    """One complete run of a measurer on a tree. A run that fails raises instead."""

    counts: Mapping[str, int]
    """By kind. Zeros may be left out."""
    files: Mapping[str, int]
    """Measured files, by language."""
    counts_by_language: Mapping[str, Mapping[str, int]] | None = None
    """By language, then kind. None when the tool gives no breakdown."""
    findings: Sequence[Finding] = ()
    unparsed: Unparsed | None = None
    """Stands in place of the findings, if the context allowed that."""
    examples: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """A few `path:line` sites, by language and then kind, when the context asked for them."""
    status: Mapping[str, Any] = field(default_factory=dict)
    """Further deterministic JSON for the observation's `status`."""
    warnings: Sequence[str] = ()
    """For the person at the terminal. Never stored."""
    reads: Reads | None = None
    """None for a built-in measurer, and under `unread = "ignore"`."""
    exit_code: int | None = None
    stderr: Sequence[str] = ()
    """The distinct lines that a command printed beside its report, masked."""
    file_exit_codes: Mapping[str, int] = field(default_factory=dict)
    """With {file} or {files}, the codes other than 0, by the first file of each invocation."""
    crashes: Sequence[Crash] = ()
    """With {file} or {files}, one for each file that ended badly."""
    outputs: Mapping[str, Snapshot] | None = None
    """By path, for the formats "tree" and "stdout", when the context asked for findings."""
    usage: Usage | None = None
    """What the command's steps used, when the context asked."""
    seconds: float = 0
    reused: bool = False

    @property
    def reads_unknown(self) -> bool:
        return self.reads is not None and self.reads.opened is None


class Invocation(NamedTuple):
    """One step as it ran, with all that it printed."""

    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    """The variables that corpora and the settings added."""
    status: int
    stdout: str
    stderr: str
    launcher: Sequence[str] = ()
    """The words that run it in the same sandbox, when they are put before it."""


class Spread(Protocol):
    """`map` over the usable cores, in order. The function, items and results must pickle."""

    def __call__(self, function: Callable[[T], R], items: Sequence[T], /) -> list[R]: ...


def in_process(function: Callable[[T], R], items: Sequence[T], /) -> list[R]:
    """The `Spread` that starts no process."""
    return [function(item) for item in items]


@dataclass(frozen=True)
class Context:
    """What the machine gives a run, and what the caller wants back from it."""

    project: Path
    """The project root, for `{root}` and relative programs."""
    spread: Spread = in_process
    store: Path | None = None
    """The folder of cached per-file results. None turns that cache off."""
    logs: Path | None = None
    """Where the log of a failed run is kept. None means the system's temporary folder."""
    findings: bool = True
    """False when only counts are wanted, so a measurer may leave the findings out."""
    unparsed: bool = False
    """Whether the findings may be left unparsed, since most will never be looked at."""
    examples: bool = False
    sites: bool = False
    """Whether a measurer that gives a total for each file is to give a finding for each site."""
    usage: bool = False
    probe: bool = False
    """True for a part of a corpus, which need not hold its `paths` or give any evidence."""
    folders: Mapping[str, Path] = field(default_factory=dict)
    """What {build}, {source} and {env} stand for."""
    writable: Sequence[Path] = ()
    """Those of the `folders` that this run is to fill."""
    hidden: Sequence[Path] = ()
    """What the tool must not read, even if it lies in the project."""
    downloads: Path | None = None
    """Where package managers may keep what they download, for later runs."""
    hash_seed: int = 0
    """Differs between repeated runs, so that a result which depends on it shows as flaky."""
    cores: int = 1
    slot: AbstractContextManager[Any] = field(default_factory=nullcontext)
    """Held while a command's steps run, so that no more run at once than there are cores."""
    listener: Callable[[Invocation], None] | None = None
    """Told of each invocation of a command, as it ends."""
