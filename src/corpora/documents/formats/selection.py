"""selection.json: the coverage policy. People edit it, and commands keep what they wrote."""

import re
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

NEEDLESS = "The locked set meets those without it."
DEFERRED = "What it adds to the locked set is deferred to the run on every candidate."
_DRAFTED = re.compile(
    r"At [0-9a-f]{12} it has [\d,]+ tracked files? and meets \d+ of [\d,]+ bars?\. "
    f"({re.escape(NEEDLESS)}|{re.escape(DEFERRED)})"
)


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
    never: dict[Repo, Words] = Field({}, description="Repositories that are never in the set.")
    waivers: dict[str, Words] = Field(
        {}, description='Reasons by "kind" or "language/kind". Globs are allowed.'
    )
    deferred_kinds: list[str] = Field(
        [], description="Kinds that only unlocked corpora need to cover."
    )


def is_drafted(reason: str) -> bool:
    """Whether a rejection's reason is one that `select` drafted, and no person has changed."""
    return _DRAFTED.fullmatch(reason) is not None


def repeated_items(data: Any) -> Iterator[tuple[Place, str]]:
    """Report names that appear twice in one list, or in both `keep` and `never`."""
    keep, never = (data.get(key) if isinstance(data, dict) else None for key in ("keep", "never"))
    if isinstance(keep, dict) and isinstance(never, dict):
        for repo in keep.keys() & never.keys():
            yield ("never", repo), f'"{repo}" is in keep too. Take it out of one of them.'
    for key in ("lockedSet", "rejected", "deferredKinds"):
        items = data.get(key) if isinstance(data, dict) else None
        seen = set()
        for index, item in enumerate(items if isinstance(items, list) else ()):
            name = item.get("repo") if isinstance(item, dict) else item
            if isinstance(name, str):
                if name in seen:
                    yield (key, index), f'"{name}" is a duplicate. Keep one of them.'
                seen.add(name)
