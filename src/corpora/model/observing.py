"""The results of `measure` and `merge`."""

import json
from typing import Any, Literal, NamedTuple

from corpora.model.pins import Failure, Pin, exit_code

_SHORT = {
    "edgesByKind": "",
    "edgesByLanguage": "",
    "filesByLanguage": "files of ",
    "filesRead": "files read of ",
}


class Drift(NamedTuple):
    """One value of an observation that is not what it was. None stands for its absence."""

    place: tuple[str, ...]
    old: Any
    new: Any

    def __str__(self) -> str:
        place, old, new = self
        name = ".".join(place)
        if place[0] == "measurers" and len(place) > 3 and place[2] in _SHORT:
            name = f"{place[1]}: {_SHORT[place[2]]}{'/'.join(place[3:])}"
        if place[0] == "status" and len(place) > 2 and place[1] in _SHORT:
            name = _SHORT[place[1]] + "/".join(place[2:])
        was, now = ("none" if each is None else json.dumps(each) for each in (old, new))
        shift = f" ({new - old:+})" if type(old) is int and type(new) is int else ""
        return f"{name}: {was} -> {now}{shift}"


class Observed(NamedTuple):
    """The measurement of one corpus, compared with its stored observation."""

    pin: Pin
    outcome: Literal["new", "changed", "unchanged"]
    files: int
    total: int
    drift: tuple[Drift, ...] = ()
    warnings: tuple[str, ...] = ()
    line: int | None = None
    """Where the stored observation stands, when it has drifted."""
    expected: int | None = None
    """How many files a command is for. None if its reads are not watched."""
    read: int | None = None
    """How many of those it read. None if that is unknown."""
    unread: tuple[str, ...] = ()
    revised: bool = False
    """Whether a release of corpora has changed the built-in measurer since the stored one."""


class MeasureResult(NamedTuple):
    """With `checked` nothing was written, and whatever would have been is drift."""

    measurer: str
    file: str
    corpora: tuple[Observed, ...]
    failures: tuple[Failure, ...] = ()
    checked: bool = False
    pruned: tuple[str, ...] = ()
    superseded: tuple[str, ...] = ()
    """Keys that the manifest no longer pins, and that were kept."""
    kinds_added: tuple[str, ...] = ()
    kinds_removed: tuple[str, ...] = ()
    shard: str | None = None
    has_selection: bool = False
    untouched: tuple[str, ...] = ()
    """Keys that the manifest pins, and whose stored observation the run did not renew."""

    @property
    def changed(self) -> bool:
        moved = any(each.outcome != "unchanged" for each in self.corpora)
        return moved or bool(self.pruned or self.kinds_added or self.kinds_removed)

    @property
    def is_by_another_measurer(self) -> bool:
        """Whether a stored observation is that of another measurer than this run's."""
        return any(drift.place == ("measurer",) for each in self.corpora for drift in each.drift)

    @property
    def exit_code(self) -> int:
        return exit_code(self.failures, objection=self.checked and self.changed)
