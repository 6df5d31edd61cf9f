"""The parts of an indexer's status that change from run to run, and say nothing of the corpus."""

from collections.abc import Iterable, Mapping
from typing import Any

VOLATILE_KEYS = frozenset(
    ("score", "lastIndexed", "dbSizeBytes", "projectPath", "indexPath", "worktreeMismatch", "stale")
)


def strip_volatile(status: Mapping[str, Any], extra: Iterable[str] = ()) -> dict[str, Any]:
    """A copy of a status without its times, paths and sizes. The input is not changed.

    At any depth it drops `score`, `lastIndexed`, `dbSizeBytes`, `projectPath`, `indexPath`,
    `worktreeMismatch`, `stale`, keys that end in `At` or `_at`, and the `extra` keys. The keys of
    a table such as `edgesByKind` or `filesByLanguage` are kinds and languages, and always stay.
    """
    dropped = VOLATILE_KEYS.union(extra)

    def strip(value: Any, levels_of_names: int) -> Any:
        if isinstance(value, list | tuple):
            return [strip(item, 0) for item in value]
        if not isinstance(value, Mapping):
            return value
        if levels_of_names:
            return {name: strip(item, levels_of_names - 1) for name, item in value.items()}
        return {
            key: strip(item, _levels_of_names(key))
            for key, item in value.items()
            if key not in dropped and not key.endswith(("At", "_at"))
        }

    return dict(strip(status, 0))


def _levels_of_names(key: str) -> int:
    if key == "edgesByLanguage":
        return 2
    return int(key.endswith(("ByKind", "ByLanguage")))
