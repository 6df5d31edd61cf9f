"""`corpora path`: where the cache, or one corpus in it, lies."""

from pathlib import Path

from corpora.cache.layout import corpus_root, entry_dir
from corpora.model.options import StrPath
from corpora.runner.corpus_scope import named
from corpora.workspace import open_workspace


def path(
    repo: str | None = None, *, root: StrPath | None = None, cache_dir: StrPath | None = None
) -> Path:
    """Return a corpus's folder, fetched or not. Without `repo`, return the cache root."""
    cache = corpus_root(cache_dir)
    if repo is None:
        return cache
    (entry,) = named(open_workspace(root).manifest(), [repo])
    return entry_dir(cache, entry.pin)
