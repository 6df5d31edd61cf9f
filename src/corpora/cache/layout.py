"""The paths in the cache. Entries are at the top, and everything else is under `.corpora/`."""

import hashlib
import os
import re
from pathlib import Path

from corpora.model.pins import Pin


def corpus_root(cache_dir: str | os.PathLike[str] | None = None) -> Path:
    """The cache root, as an absolute path. Nothing is created.

    It is `cache_dir`, else `$CORPORA_CACHE_DIR`, else `$XDG_CACHE_HOME/corpora`, else
    `~/.cache/corpora`, on every system. An empty value is unset.
    """
    chosen = cache_dir or os.environ.get("CORPORA_CACHE_DIR")
    if not chosen:
        from platformdirs.unix import Unix

        chosen = Unix("corpora").user_cache_dir
    return Path(os.path.abspath(os.path.expanduser(chosen)))


def slug(repo: str) -> str:
    """A repository's name as one path segment. The digest keeps `a-b/c` and `a/b-c` apart."""
    return f"{repo.replace('/', '-')}-{hashlib.sha256(repo.encode()).hexdigest()[:8]}"


def entry_dir(root: Path, pin: Pin) -> Path:
    """The checkout of a pin, whether or not it is there."""
    return root / f"{slug(pin.repo)}@{pin.sha}"


def is_entry_name(name: str) -> bool:
    return re.fullmatch(r".+-[0-9a-f]{8}@[0-9a-f]{40}", name) is not None


def is_cached(entry: Path) -> bool:
    """Whether a checkout is there. Only verification says whether it is the right one."""
    return os.path.isdir(entry / ".git")


def results_dir(root: Path) -> Path:
    """The built-in measurers' results: flat files, each touched when it is used."""
    return root / ".corpora" / "results-v1"


def workspace_file(root: Path, manifest: Path, suffix: str) -> Path:
    """A file among the results that belongs to one workspace, such as its last comparison."""
    name = hashlib.sha256(os.fsencode(manifest.absolute())).hexdigest()[:32]
    return results_dir(root) / f"{name}{suffix}"


def store_dir(root: Path) -> Path:
    """Builds, environments and reused results: one folder for each kind, and in it for each key."""
    return root / ".corpora" / "store-v1"


def logs_dir(root: Path) -> Path:
    """The output of measurers that failed."""
    return root / ".corpora" / "logs-v1"


def staging_dir(root: Path) -> Path:
    """One folder for each entry that is being made or removed. The folder is also its lock."""
    return root / ".corpora" / "staging-v1"


def workspaces_dir(root: Path) -> Path:
    """One file for each manifest that has used this cache."""
    return root / ".corpora" / "workspaces-v1"
