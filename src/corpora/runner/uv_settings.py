"""The part of the user's settings for uv that says where packages come from.

The rest, such as a project's overrides and constraints, would change which versions are installed.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

from corpora.errors import BuildError
from corpora.tool.variables import settings_files

_SOURCES = {
    *("index", "index-url", "extra-index-url", "no-index", "find-links", "index-strategy"),
    *("keyring-provider", "allow-insecure-host", "native-tls", "system-certs", "offline"),
    *("http-proxy", "https-proxy", "no-proxy"),
}
_PLACES = {"index", "url", "index-url", "extra-index-url", "find-links"}


def index_settings(project: Path) -> str:
    """The text of a uv.toml with those settings, from the files that uv would read."""
    import tomlkit

    merged: dict[str, Any] = {}
    for file in _files(project):
        table = _table(file) or {}
        for layer in (table.get("pip", {}), table):
            for key in sorted(layer.keys() & _SOURCES):
                value = _from_folder(key, layer[key], file.parent)
                if key in merged and isinstance(value, list):
                    merged[key] += value
                else:
                    merged.setdefault(key, value)
    if "index" in merged:  # Of two indexes with one name, the nearer one counts.
        named: dict[str, Any] = {}
        for index in merged["index"]:
            named.setdefault(index.get("name", index.get("url")), index)
        merged["index"] = [*named.values()]
    return tomlkit.dumps(merged)


def _files(project: Path) -> list[Path]:
    """The files in order, so that each beats those after it."""
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        return [project / chosen]
    if os.environ.get("UV_NO_CONFIG", "").lower() in ("1", "true"):
        return []
    files = []
    for folder in (project, *project.parents):
        files = [f for f in (folder / "uv.toml", folder / "pyproject.toml") if _table(f)][:1]
        if files:
            break
    if users := settings_files().get(".config/uv/uv.toml"):
        files.append(users)
    return [*files, Path("/etc/uv/uv.toml")]


def _table(file: Path) -> dict[str, Any] | None:
    if not os.path.isfile(file):
        return None
    try:
        data = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise BuildError(f"uv's settings in {file} cannot be read: {error}") from None
    table: dict[str, Any] | None = data
    return data.get("tool", {}).get("uv") if file.name == "pyproject.toml" else table


def _from_folder(key: str, value: Any, folder: Path) -> Any:
    """A value with its relative paths made absolute, since it moves to another file."""
    if isinstance(value, list):
        return [_from_folder(key, each, folder) for each in value]
    if isinstance(value, dict):
        return {name: _from_folder(name, each, folder) for name, each in value.items()}
    if key in _PLACES and isinstance(value, str) and "://" not in value:
        return str(folder / value)
    return value
