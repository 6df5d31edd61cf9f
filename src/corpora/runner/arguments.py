"""Checks of the arguments that several workflows take. They are made before any work."""

from collections.abc import Sequence
from pathlib import Path

from corpora.errors import UsageError
from corpora.model.options import Options, StrPath


def as_list(values: Sequence[str]) -> list[str]:
    """Take a bare string as one value, and not as its letters."""
    return [values] if isinstance(values, str) else [*values]


def new_folder(flag: str, path: StrPath | None) -> Path | None:
    """The folder that a flag names. It must be absent or empty, so that nothing is overwritten."""
    if path is None:
        return None
    folder = Path(path).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{flag} {path} is not empty. Name a new folder.")
    return folder


def require_local(command: str, options: Options) -> None:
    if options.get("shard") or (options.get("executor") or "local") != "local":
        raise UsageError(
            f"`{command}` works on this machine, so it takes no shard and no executor."
        )
