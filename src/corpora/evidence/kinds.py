"""The kinds that a workspace's measurers declare.

When several measurers are guarded, `lint:L001` is the kind `L001` of `lint`.
"""

from collections.abc import Iterable, Mapping, Sequence

from corpora.documents.settings.config import Config
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.measurers import declaration


def prefixed(prefix: str, counts: Mapping[str, int]) -> dict[str, int]:
    return {prefix + kind: count for kind, count in counts.items()}


def own_names(prefix: str, kinds: Iterable[str] | None) -> list[str]:
    """One measurer's kinds, as that measurer names them."""
    return [kind.removeprefix(prefix) for kind in kinds or () if kind.startswith(prefix)]


def lists_kinds(settings: MeasurerSettings) -> bool:
    """Whether the measurer's kinds are found out by running it, and kept with the observations."""
    return bool(settings.kinds_command) or settings.format == "lcov"


def declared_kinds(
    config: Config, name: str, listed: Sequence[str] | None
) -> tuple[str, ...] | None:
    """Return one measurer's kinds, with no prefix: the configured, the listed, or else its own.

    None for a tool that reports findings and lists no rules: its kinds are whatever it has seen.
    """
    settings, prefix = config.settings(name), config.guarded[name]
    listed = own_names(prefix, listed if lists_kinds(settings) else None)
    if kinds := own_names(prefix, config.kinds) or settings.kinds or listed:
        return tuple(sorted(set(kinds)))
    if settings.builtin or settings.format == "status":
        return tuple(sorted(declaration(settings.builtin or "graph").kinds))
    return None
