"""What every document model shares: strict types, no unknown keys, and the common fields.

A validator raises `problem(...)` or ValueError with the value and the fix. `codec` adds the line.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError

from corpora.documents.text.decoding import Place
from corpora.model import limits
from corpora.model.character_classes import without_classes

MISPLACED = "It is a top-level key, but stands under a table's header. Move it above that header."


class JsonModel(BaseModel):
    """An object of a JSON document, whose keys are camelCase."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
        alias_generator=to_camel,
        serialize_by_alias=True,
    )


class TomlModel(JsonModel):
    """A table of a TOML document, whose keys are kebab-case."""

    model_config = ConfigDict(alias_generator=lambda name: name.replace("_", "-"))


class Document(JsonModel):
    """A whole JSON document."""

    schema_uri: str | None = Field(None, alias="$schema", description="A schema, for editors.")


def problem(message: str, code: str = "invalid") -> PydanticCustomError:
    """The exception for a validator to raise."""
    return PydanticCustomError(code, "{message}", {"message": message})


def strings_in(data: Any, key: str, field: str) -> Iterator[tuple[Place, str]]:
    """Each string at `data[key][index][field]`, with its place. The data may be malformed."""
    entries = data.get(key) if isinstance(data, dict) else None
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        if isinstance(entry, dict) and isinstance(value := entry.get(field), str):
            yield (key, index, field), value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise problem("is blank. Write a few words.")
    return text


def _glob(pattern: str) -> str:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([without_classes(pattern)])
    except Exception:  # pathspec lets the regex engine's own errors through.
        raise ValueError(f'"{pattern}" is not a .gitignore pattern. Separate with "/".') from None
    return pattern.removeprefix(".") if pattern.startswith("./") else pattern


def _inside(path: str) -> str:
    plain = posixpath.normpath(path)
    if plain.split("/")[0] in ("", "..") or re.search(r"[\\\x00]", path):
        raise problem(f'"{path}" is no path inside the corpus. Write one like "src/app".')
    return plain


def version(newest: int) -> AfterValidator:
    """The rule for a format's version number."""

    def known(number: int) -> int:
        if number > newest:
            raise problem(
                f"version {number} is newer than this release reads ({newest}): upgrade corpora.",
                "newer-version",
            )
        if number < 1:
            raise problem(f"there is no version {number}. Write {newest}.")
        return number

    return AfterValidator(known)


Count = Annotated[int, Field(ge=0, le=limits.COUNT)]
Words = Annotated[str, AfterValidator(_not_blank), Field(json_schema_extra={"pattern": r"\S"})]
Glob = Annotated[Words, AfterValidator(_glob)]
CorpusPath = Annotated[Words, AfterValidator(_inside)]
Version1 = Annotated[
    int,
    version(1),
    Field(description="The version of this format.", json_schema_extra={"const": 1}),
]
