"""A measurer as it applies to one corpus, and the fingerprint of what decides its results."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from corpora.documents.settings.measurer import MeasurerSettings
from corpora.model.languages import LANGUAGES


def digest(value: object) -> str:
    """A short, stable hash of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Definition:
    """A measurer's settings for one corpus. It holds no local path, so any worker can use it."""

    name: str
    settings: MeasurerSettings
    """With the corpus's own `setup`, `timeout` and `env` in place."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    deps: tuple[str, ...] = ()
    frozen: str | None = None
    """The exact versions of `deps`. None if they have not been frozen as they now are."""
    python: str | None = None
    """The version of Python in {env}, if it is not the one that runs corpora."""
    dir: str = ""
    replaces_setup: bool = False
    """Whether the corpus's `setup` took the place of one that the measurer has."""
    languages: frozenset[str] = LANGUAGES
    """The languages whose files the tool should read, unless its settings name `files`."""
    languages_stated: bool = False
    """Whether those were stated for this tool, and not assumed."""
    file_types: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The `[file-types]` table."""

    def names(self, path: str) -> bool:
        """Whether a path, from `dir`, lies under one of `paths`. With none, every path does."""
        return any(each == "." or f"{path}/".startswith(f"{each}/") for each in self.paths or ".")

    def decisive(self) -> dict[str, Any]:
        """The settings that affect results, as JSON. Timeouts and tool versions are left out."""
        lists = {key: [*getattr(self, key)] for key in ("include", "exclude", "args", "paths")}
        own = {key: value for key, value in (*lists.items(), ("dir", self.dir)) if value}
        if self.deps:
            own["deps"] = [*self.deps] if self.frozen is None else self.frozen.splitlines()
        if self.python:
            own["python"] = self.python
        return self.settings.decisive() | own

    @property
    def fingerprint(self) -> str:
        return digest(self.decisive())
