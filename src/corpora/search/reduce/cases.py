"""What a reduction hands to its caller: a case, and where the target lies in it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Position(NamedTuple):
    """A place in a file. Lines and columns count from 1, and 0 means that there is none."""

    path: str
    line: int = 0
    column: int = 0
    end_column: int = 0
    """Just past the token that the target pointed at. A reduction fills this in."""

    def covers(self, path: str, line: int, column: int) -> bool:
        """Whether a finding at that place is the one that is being followed."""
        if path != self.path or (self.line and line != self.line):
            return False
        return not (self.column and column) or self.column <= column < self.end_column


class Files(Mapping[str, bytes]):
    """Some of the original files, a few of them edited. The others are read only on demand."""

    def __init__(
        self, original: Mapping[str, bytes], paths: Iterable[str], edited: Mapping[str, bytes]
    ) -> None:
        self._original = original
        self._paths = dict.fromkeys(paths)
        self.edited = {path: data for path, data in edited.items() if path in self._paths}
        """The files that differ from the original. A caller can link the rest."""

    def __getitem__(self, path: str) -> bytes:
        if path not in self._paths:
            raise KeyError(path)
        return self.edited[path] if path in self.edited else self._original[path]

    def __contains__(self, path: object) -> bool:
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


@dataclass(frozen=True)
class Case:
    files: Files
    position: Position | None
    """Where the target now lies, if one was given."""
