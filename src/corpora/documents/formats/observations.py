"""observations.json: what a measurer saw in each pin. It holds no verdict."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from pydantic import ConfigDict, Field

from corpora.documents.base import Count, Document, JsonModel, Version1
from corpora.documents.pins import Pinned
from corpora.documents.text.decoding import Place
from corpora.model.languages import KNOWN_LANGUAGES
from corpora.model.pins import Pin

FILES_READ = "filesRead"


class Status(JsonModel):
    """A measurer's counts. Any other key is the measurer's own, and is kept."""

    model_config = ConfigDict(extra="allow")

    edges_by_kind: dict[str, Count] = Field(description="The count of each kind.")
    files_by_language: dict[str, Count] = Field(description="Measured files, by language.")
    edges_by_language: dict[str, dict[str, Count]] | None = Field(
        None, description="The counts by language, then kind."
    )

    @property
    def files_read(self) -> dict[str, int] | None:
        """By language, how many of its files a command read. None where that is unknown."""
        # An indexer's own status may use the same key for something else.
        own = (self.model_extra or {}).get(FILES_READ)
        return own if isinstance(own, dict) and all(type(n) is int for n in own.values()) else None

    @property
    def files_seen(self) -> dict[str, int]:
        """By language, the measured files, but no more than were read where that is known."""
        if (read := self.files_read) is None:
            return self.files_by_language
        return {
            language: min(count, read.get(language, 0)) if self.watched(language) else count
            for language, count in self.files_by_language.items()
        }

    def watched(self, language: str) -> bool:
        """Whether the reads are known for a language. A tool may have names of its own."""
        read = self.files_read
        return read is not None and (language in KNOWN_LANGUAGES or language in read)

    def without_reads(self) -> Self:
        """A copy that does not say which files were read."""
        return self.model_validate(self.model_dump(exclude_unset=True, exclude={FILES_READ}))

    def recounted(self, edit: Callable[[Mapping[str, int]], Mapping[str, int]]) -> Self:
        """A copy with the counts by kind edited, in the totals and in each language alike."""
        by_language = self.edges_by_language
        fields: dict[str, Any] = {
            "edges_by_kind": edit(self.edges_by_kind),
            "edges_by_language": by_language
            and {name: edit(own) for name, own in by_language.items()},
        }
        return self.model_copy(update=fields)

    def only(self, keep: Callable[[str], bool]) -> Self:
        """A copy with the counts of only those kinds that `keep` accepts."""
        return self.recounted(lambda counts: {kind: n for kind, n in counts.items() if keep(kind)})


class MeasurerStatus(JsonModel):
    """What one of several measurers saw, besides its counts. Any other key is its own."""

    model_config = ConfigDict(extra="allow")

    files_by_language: dict[str, Count] = Field(description="Measured files, by language.")
    counts_by_language: bool = Field(description="Whether edgesByLanguage holds its counts.")


class Reference(JsonModel):
    """What the reference measurer saw in the same files."""

    measurer: str
    fingerprint: str | None = Field(None, description="A digest of its settings, if it has any.")
    edges_by_language: dict[str, dict[str, Count]]
    examples: dict[str, dict[str, list[str]]] = Field(
        description="A few path:line sites, by language and then kind."
    )


class Observation(Pinned):
    """One measurement of one pin."""

    license: str
    language: str
    tracked_files: Count = Field(description="The entries of the pinned tree.")
    measurer: str | None = Field(None, description="The name of the measurer that made it.")
    fingerprint: str | None = Field(
        None, description="A digest of the configuration that decides the measurer's results."
    )
    revision: Count = Field(1, description="The revision of the built-in measurer that it used.")
    status: Status
    measurers: dict[str, MeasurerStatus] | None = Field(
        None, description="With several measurers, what each saw besides its counts."
    )
    file_types: dict[str, Count] | None = Field(
        None, description="By language, the files that were not known by a source file's suffix."
    )
    reference: Reference | None = None

    def status_of(self, measurer: str | None) -> Status:
        """The status of one of several measurers, or else the whole. Kinds keep their prefix."""
        if (part := (self.measurers or {}).get(measurer or "")) is None:
            return self.status
        own = self.status.only(lambda kind: kind.startswith(f"{measurer}:"))
        counts = {
            "edgesByKind": own.edges_by_kind,
            "filesByLanguage": part.files_by_language,
            "edgesByLanguage": (own.edges_by_language or {}) if part.counts_by_language else None,
        }
        return Status.model_validate((part.model_extra or {}) | counts)

    def with_parts(self, statuses: Mapping[str, Status]) -> Self:
        """A copy that joins the statuses of several measurers, whose kinds have their prefix."""
        totals: dict[str, int] = {}
        files: dict[str, int] = {}
        by_language: dict[str, dict[str, int]] = {}
        parts = {}
        for name, status in sorted(statuses.items()):
            totals |= status.edges_by_kind
            files |= {k: max(n, files.get(k, 0)) for k, n in status.files_by_language.items()}
            for language, counts in (status.edges_by_language or {}).items():
                by_language.setdefault(language, {}).update(counts)
            own = status.model_dump(exclude={"edges_by_kind", "edges_by_language"})
            divided = status.edges_by_language is not None
            parts[name] = MeasurerStatus.model_validate(own | {"countsByLanguage": divided})
        joined = {
            "edgesByKind": totals,
            "filesByLanguage": dict(sorted(files.items())),
            "edgesByLanguage": dict(sorted(by_language.items())),
        }
        return self.model_copy(update={"status": Status.model_validate(joined), "measurers": parts})

    def without(self, kind: str) -> Self:
        """A copy with the counts of this kind removed."""
        return self.model_copy(update={"status": self.status.only(lambda each: each != kind)})


class Observations(Document):
    """Raw measurements, written by `corpora measure`."""

    schema_version: Version1
    manifest_path: str = Field(description="The manifest, relative to the project root.")
    kinds: list[str] | None = Field(None, description="What kinds-command or an lcov file listed.")
    doubted: dict[str, list[str]] = Field(
        default_factory=dict,
        description="By kind, the entries whose count is from before that kind stopped firing.",
    )
    outdated: list[str] = Field(
        default_factory=list,
        description="The entries that were last measured before the tool was seen to change.",
    )
    observations: dict[str, Observation] = Field(description="Keyed by repo@sha.")


def misfiled(data: Any) -> Iterator[tuple[Place, str]]:
    """Report entries whose key is not their own `repo@sha`."""
    entries = data.get("observations") if isinstance(data, dict) else None
    for key, entry in entries.items() if isinstance(entries, dict) else ():
        if not isinstance(entry, dict):
            continue
        repo, sha = entry.get("repo"), entry.get("sha")
        if isinstance(repo, str) and isinstance(sha, str) and key != (own := Pin(repo, sha).key):
            message = f'the key is not its entry\'s repo@sha, "{own}". Remove it and measure again.'
            yield ("observations", key), message
