"""selection.json: the coverage policy. People edit it, and no command writes it."""

from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field

from corpora.documents.base import Count, Document, JsonModel, Version1, Words
from corpora.documents.pins import Key, Repo
from corpora.documents.text.decoding import Place

T = TypeVar("T")
# Go writes an empty list as null.
_ListOrNull = Annotated[
    list[T],
    BeforeValidator(lambda value: [] if value is None else value),
    Field(json_schema_extra={"type": ["array", "null"]}),
]


class Rejection(JsonModel):
    """A candidate that was considered and left out."""

    repo: Repo
    reason: Words


class Selection(Document):
    """The thresholds, the locked set, and the reasons for both."""

    schema_version: Version1
    min_edges_per_kind: dict[str, Count] = Field(
        description='By "kind" or "language/kind", the count that one locked corpus must reach.'
    )
    threshold_rationale: Words = Field(description="Why the thresholds are what they are.")
    locked_set: list[Key] = Field(description="The locked corpora, as repo@sha.")
    rejected: _ListOrNull[Rejection] = Field(description="Candidates left out, with reasons.")
    synthetic_kinds: _ListOrNull[str] = Field(
        description="Kinds covered only by made-up code. The guard wants none."
    )
    keep: dict[Repo, Words] = Field({}, description="Repositories that are always in the set.")
    waivers: dict[str, Words] = Field(
        {}, description='Reasons by "kind" or "language/kind". Globs are allowed.'
    )
    deferred_kinds: list[str] = Field([], description="Kinds left to the run on every candidate.")


def repeated_items(data: Any) -> Iterator[tuple[Place, str]]:
    """Report names that appear twice in one list."""
    for key in ("lockedSet", "rejected", "deferredKinds"):
        items = data.get(key) if isinstance(data, dict) else None
        seen = set()
        for index, item in enumerate(items if isinstance(items, list) else ()):
            name = item.get("repo") if isinstance(item, dict) else item
            if isinstance(name, str):
                if name in seen:
                    yield (key, index), f'"{name}" is a duplicate. Keep one of them.'
                seen.add(name)
