"""Write the settings of single corpora into corpora.toml, or into pyproject.toml's table."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from corpora.documents.codec import decode_config
from corpora.documents.text.decoding import Text
from corpora.documents.text.toml_edit import remove_table, set_keys, table_text
from corpora.documents.text.toml_text import TomlSource, parse_toml
from corpora.errors import InvalidDocument, Problem
from corpora.system.files import write_atomically
from corpora.workspace import drafts
from corpora.workspace.discovery import CONFIGURATION, PYPROJECT, config_source
from corpora.workspace.reading import shown


def write_corpus_settings(
    root: Path, settings: Mapping[str, Mapping[str, Any]]
) -> tuple[Path, Callable[[], None]]:
    """Set keys under `[corpus."owner/name"]` in one write. The caller holds the workspace's lock.

    Returns the file, and a function that puts it back unless someone has changed it since.
    """
    source = config_source(root)
    prefix = tuple(map(str, source.prefix)) if source else ()
    path = root / (PYPROJECT if prefix else CONFIGURATION)
    text = source.text if source else Text(shown(path), "schema-version = 1\n")
    content = text.content
    for repo, values in settings.items():
        place = (*prefix, "corpus", repo)
        if (edited := set_keys(content, place, values)) is None:
            message = f"cannot be edited safely. Put this in it:\n{table_text(place, values)}"
            raise InvalidDocument([Problem(message.rstrip(), text.file)])
        content = edited
    # Nothing is written that could not be read back.
    whole = parse_toml(Text(text.file, content))
    decode_config(
        TomlSource(whole.text, whole.data["tool"]["corpora"], prefix) if prefix else whole
    )
    old, new = path.read_bytes() if source else None, content.encode(text.encoding)
    write_atomically(path, new)

    def undo() -> None:
        if path.read_bytes() != new:
            return
        if old is None:
            os.unlink(path)
        else:
            write_atomically(path, old)

    return path, undo


def remove_corpus_settings(root: Path, repos: Collection[str]) -> None:
    """Remove the table `[corpus."owner/name"]` of each repository that has one."""
    if (source := config_source(root)) is None:
        return
    prefix, content = tuple(map(str, source.prefix)), source.text.content
    for repo in source.data.get("corpus", {}).keys() & repos:
        if (edited := remove_table(content, (*prefix, "corpus", repo))) is None:
            message = f'cannot be edited safely. Delete the settings of "{repo}" from it first.'
            raise InvalidDocument([Problem(message, source.text.file)])
        content = edited
    if content != source.text.content:
        path = root / (PYPROJECT if prefix else CONFIGURATION)
        drafts.write(path, content.encode(source.text.encoding))
