"""A pin, and the failure of work on one. Pins are validated where they enter, in `documents`."""

from collections.abc import Iterable
from typing import NamedTuple

from corpora.model.measurements import Crash


class Pin(NamedTuple):
    """A repository (`owner/name`) at one commit."""

    repo: str
    sha: str

    @property
    def key(self) -> str:
        return f"{self.repo}@{self.sha}"

    @property
    def short(self) -> str:
        return f"{self.repo}@{self.sha[:12]}"

    @classmethod
    def from_key(cls, key: str) -> "Pin":
        repo, _, sha = key.partition("@")
        return cls(repo, sha)


class Failure(NamedTuple):
    """Why one corpus gave no result. `code` and `exit_code` are those of the error behind it."""

    pin: Pin
    code: str
    message: str
    exit_code: int
    file: str = ""
    line: int | None = None
    """Where the manifest has the corpus, once the run has looked it up."""
    files: tuple[str, ...] = ()
    """The files that make a side fail, where they were isolated."""
    endings: tuple[tuple[str, Crash], ...] = ()
    """Each side whose whole run ended badly, with how it did."""


def exit_code(failures: Iterable[Failure], *, objection: bool = False) -> int:
    """The exit code of a run: being unable to finish wins over a check that said no."""
    return max((int(objection), *(failure.exit_code for failure in failures)))
