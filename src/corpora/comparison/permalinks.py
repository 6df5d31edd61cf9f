"""Build links to a pinned commit and its files. No link holds a user name or a token."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from corpora.documents.urls import parse_url


class _Forge(NamedTuple):
    tree: str = "tree"
    file: str = "blob"
    line: str = "#L"


# By the first word of the host. Any other is taken to be laid out as GitHub is.
_FORGES = {
    "gitlab": _Forge("-/tree", "-/blob"),
    "bitbucket": _Forge("src", "src", "#lines-"),
    "codeberg": _Forge("src/commit", "src/commit"),
}
# A forge renders these, and has no line to jump to unless it is asked for the source.
_RENDERED = (".md", ".markdown", ".rst", ".adoc", ".ipynb", ".csv", ".tsv", ".svg")


@lru_cache
def _home(remote: str) -> tuple[str | None, _Forge]:
    """Find a repository's web page and its layout. A local folder has no page."""
    url = parse_url(remote)
    if url is None or url.scheme == "file" or not re.fullmatch(r"(?a)(?!/)[\w.~%+/-]+", url.path):
        return None, _Forge()
    scheme, port = (url.scheme, url.port) if url.scheme.startswith("http") else ("https", "")
    path = url.path.rstrip("/").removesuffix(".git")
    return f"{scheme}://{url.host}{port}/{path}", _FORGES.get(url.host.partition(".")[0], _Forge())


def commit_link(remote: str, sha: str) -> str | None:
    """Link to the whole tree at a commit."""
    home, forge = _home(remote)
    return home and f"{home}/{forge.tree}/{sha}"


def permalink(remote: str, sha: str, path: str, line: int) -> str | None:
    """Link to a line of a file, or to the whole file if `line` is 0."""
    home, forge = _home(remote)
    plain = "?plain=1" if path.lower().endswith(_RENDERED) else ""
    anchor = f"{plain}{forge.line}{line}" if line else ""
    return home and f"{home}/{forge.file}/{sha}/{quote(path, errors='surrogateescape')}{anchor}"
