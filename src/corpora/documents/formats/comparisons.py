"""What `diff`, `compare` and `bisect` print as JSON, whole or as a shard, as `merge` reads it."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from corpora.documents.base import Count, JsonModel, Version1, problem
from corpora.documents.formats.shards import ShardFailure, Stamp
from corpora.documents.pins import Repo, Sha
from corpora.documents.settings.config import Name
from corpora.model.differences import MOST_CONTEXT, ChangeType, Judgement, SideName, Status

Seconds = Annotated[float, Field(ge=0, le=1e9)]
LineNumber = Annotated[str, Field(pattern=r"^[1-9][0-9]{0,15}$")]


def _stands_for_bytes(text: str) -> str:
    try:
        text.encode("utf-8", "surrogateescape")
    except UnicodeError:
        raise problem("holds half a surrogate pair. Run the comparison again.") from None
    return text


FileText = Annotated[str, AfterValidator(_stands_for_bytes)]


class EditEntry(JsonModel):
    line: Count
    column: Count
    end_line: Count
    end_column: Count
    text: str
    path: str = ""


class HunkEntry(JsonModel):
    old_line: Count
    new_line: Count
    old: str
    new: str


class FixedEntry(JsonModel):
    line: Count
    old: list[str]
    new: list[str]


class SiteEntry(JsonModel):
    shape: str
    code: str
    names: list[str]
    fixed: FixedEntry | None = None


class EndingEntry(JsonModel):
    kind: str
    summary: str
    signature: str
    files: list[str]


class FindingEntry(JsonModel):
    message: str
    value: int | float | None
    detail: str = ""
    fix: list[EditEntry] = []


class LocatedEntry(JsonModel):
    repo: str
    path: str
    line: Count
    column: Count
    kind: str
    cell: Count = 0
    url: str | None = Field(None, pattern=r"^https?://[!-~]+$")
    source: str | None = None


class ChangeEntry(LocatedEntry):
    id: str = ""
    type: ChangeType | None = None
    hunk: HunkEntry | None = None
    site: SiteEntry | None = None
    outcome: Judgement | None = None
    status: Status
    old: FindingEntry | None
    new: FindingEntry | None

    @model_validator(mode="after")
    def _has_a_side(self) -> Self:
        if self.old is None and self.new is None:
            raise problem('has neither "old" nor "new". Run the comparison again.')
        return self


class FlakyEntry(LocatedEntry):
    side: SideName
    runs: Count
    finding: FindingEntry


class SourceEntry(JsonModel):
    repo: str
    path: str
    cell: Count
    lines: dict[LineNumber, str]


class TotalsEntry(JsonModel):
    added: Count
    removed: Count
    changed: Count


class CorpusEntry(JsonModel):
    repo: Repo
    sha: Sha
    old_findings: Count
    new_findings: Count
    totals: TotalsEntry
    tolerated: Count
    redefined: list[str]
    seconds: dict[str, Seconds] | None = None
    read: dict[SideName, Count | None] = {"old": None, "new": None}
    unread: list[str] = []
    exit_codes: dict[SideName, Count | None] = {"old": None, "new": None}
    stderr: dict[SideName, list[str]] = {"old": [], "new": []}
    revised: bool = False
    crashes: list[str] = []
    endings: dict[SideName, list[EndingEntry]] = {}
    isolated: list[str] = []
    reused: list[SideName] = []
    cpu_seconds: dict[SideName, list[Seconds]] = {}
    peak_bytes: dict[SideName, Count] = {}
    patch: dict[FileText, FileText] = {}
    context: int | None = Field(None, ge=0, le=MOST_CONTEXT)
    hidden: TotalsEntry | None = None
    warnings: list[str] = []


class FailureEntry(ShardFailure):
    repo: Repo
    sha: Sha
    files: list[str] = []
    endings: dict[SideName, EndingEntry] = {}


class SavedComparison(JsonModel):
    """The differences of a shard or a whole run. `merge` computes the summaries again."""

    schema_version: Version1
    ok: bool
    command: Literal["diff", "compare"]
    measurer: Name
    old: str
    new: str
    repeat: Count
    shard: Stamp | None = None
    kind_filters: list[Annotated[list[str], Field(min_length=1)]] = []
    left_out: Count = 0
    programs: dict[SideName, str] = {}
    replaced: str | None = None
    commits: dict[SideName, Sha | None] = {}
    fail_slower: float | None = None
    speed: dict[str, Any] | None = None
    warnings: list[str] = []
    totals: TotalsEntry
    compared: Count
    expected: Count
    failures: list[FailureEntry]
    corpora: list[CorpusEntry]
    kinds: dict[str, TotalsEntry]
    shifts: list[dict[str, Any]]
    sampled: bool = False
    outcomes: dict[str, Count] = {}
    crashes: dict[str, Count] = {}
    groups: list[dict[str, Any]] = []
    flaky: list[FlakyEntry]
    changes: list[ChangeEntry]
    run_changes: list[ChangeEntry] | None = None
    sources: list[SourceEntry] = []


class CaseEntry(JsonModel):
    repo: Repo
    sha: Sha
    license: str
    path: str
    line: Count
    kind: str
    files: dict[str, FileText]
    candidates: Count
    runs: Count = 1
    reproduced: Count = 1
    said: dict[str, list[str]]
    ending: str
    without_grammar: list[str]
    folder: str | None


class CulpritEntry(JsonModel):
    commit: Sha | None
    subject: str
    range: list[Sha | None] | None
    totals: TotalsEntry
    changes: list[ChangeEntry]
    cases: list[CaseEntry]
    corpora: list[CorpusEntry] = []
    sources: list[SourceEntry] = []


class BisectFailure(FailureEntry):
    exit_code: int = Field(3, ge=1, le=3)


class SavedBisection(JsonModel):
    ok: bool
    measurer: Name
    old: str
    new: str
    commits: Count
    compared: Count
    expected: Count
    left_out: Count = 0
    hidden: Count = 0
    nothing_read: bool | None = None
    interrupted: bool = False
    culprits: list[CulpritEntry]
    builds: Count
    skipped: list[str]
    undecided: list[ChangeEntry]
    warnings: list[str]
    failures: list[BisectFailure]
