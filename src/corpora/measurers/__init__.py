"""The built-in measurers. Each package has a `declaration` and a `measuring` module.

Every worker process imports this, so it loads no parser and no document model.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple, cast


class Declaration(NamedTuple):
    kinds: tuple[str, ...]
    languages: tuple[str, ...]
    impossible: Mapping[str, tuple[str, ...]]
    """By language, the kinds that cannot occur in it."""
    relations: Mapping[str, tuple[str, ...]]
    """By relation, the kinds (globs) for which it holds."""
    revision: int = 1
    """Raised whenever a release of corpora changes what the measurer reports."""


def declaration(builtin: str) -> Declaration:
    """The declaration of the built-in measurer of that name."""
    return cast(Declaration, import_module(f"{__name__}.{builtin}.declaration").DECLARATION)


def revision_of(builtin: str | None) -> int:
    """Which revision of a built-in measurer this release has. A command's is always 1."""
    return declaration(builtin).revision if builtin else 1
