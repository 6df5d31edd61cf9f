"""manifest.json: the only authority on pins."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from pydantic import Field, ValidationInfo, field_validator

from corpora.documents.base import Document, Version1, problem, strings_in
from corpora.documents.pins import Pinned
from corpora.documents.text.decoding import Place

LICENSES = ("MIT", "Apache-2.0")

T = TypeVar("T")


def _spelling(name: str) -> str:
    return re.sub(
        r"the|licen[sc]e|version|v(?=\d)|\.0\b|[^a-z0-9]",
        "",
        unicodedata.normalize("NFKC", name).lower(),
    )


def license_problem(name: str, extra: Sequence[str]) -> str | None:
    """Why the policy does not allow a licence, if it does not."""
    allowed = (*LICENSES, *extra)
    if name in allowed:
        return None
    if not name.strip():
        return f"is blank. Write the SPDX id of the licence: {' or '.join(allowed)}."
    for known in allowed:
        if _spelling(name) in (_spelling(known), _spelling(known.partition("-2.0")[0])):
            return f'"{name}" is not spelled as its SPDX id. Write "{known}".'
    return (
        f'"{name}" is outside the licence policy ({", ".join(allowed)}). '
        f'To allow it, add extra-licenses = ["{name}"] to corpora.toml.'
    )


class Entry(Pinned):
    """One candidate repository at one commit."""

    license: str = Field(
        description="The SPDX id: MIT, Apache-2.0, or one of extra-licenses.", examples=[*LICENSES]
    )
    language: str = Field(description="The main language.", examples=["go", "java", "python"])
    locked: bool = Field(description="Whether it is in the set that CI runs on.")
    note: str | None = Field(None, description="Anything that a reader should know.")

    @field_validator("license")
    @classmethod
    def _allowed(cls, name: str, info: ValidationInfo) -> str:
        if message := license_problem(name, (info.context or {}).get("extra_licenses", ())):
            raise problem(message)
        return name


class Manifest(Document):
    """The candidate repositories, each pinned to a commit."""

    schema_version: Version1 = 1
    note: str | None = Field(None, description="Anything that a reader should know.")
    corpora: list[Entry] = Field(description="The candidates. Their order settles ties.")

    @property
    def locked(self) -> list[Entry]:
        return [entry for entry in self.corpora if entry.locked]


def insert_in_order(items: list[T], new: T, name_of: Callable[[T], str]) -> None:
    """Insert before the first item whose name sorts later. Two branches then seldom collide."""
    name = name_of(new).lower()
    later = (n for n, item in enumerate(items) if name_of(item).lower() > name)
    items.insert(next(later, len(items)), new)


def repeated_repos(data: Any) -> Iterator[tuple[Place, str]]:
    """Report entries that repeat a repository, in any letter case."""
    first: dict[str, tuple[Place, str]] = {}
    for place, repo in strings_in(data, "corpora", "repo"):
        other, spelled = first.setdefault(repo.lower(), (place, repo))
        if other != place:
            how = "" if spelled == repo else f' ("{spelled}" differs only in case)'
            yield place, f'"{repo}" is a duplicate of corpora[{other[1]}]{how}. Keep one of them.'
