"""Reading a document's file, within the stated limits."""

import os
from pathlib import Path

from corpora.documents.text.decoding import Text, decode_text
from corpora.documents.text.json_text import JsonSource, parse_json
from corpora.documents.text.toml_text import TomlSource, parse_toml
from corpora.errors import InvalidDocument, Problem
from corpora.model import limits
from corpora.workspace.drafts import drafted


def shown(path: Path) -> str:
    """A path as the user would type it from the current folder."""
    relative = os.path.relpath(path)
    return relative if relative.count("..") <= 3 else str(path)


def read_text(path: Path, limit: int = limits.DOCUMENT_BYTES, *, if_missing: str = "") -> Text:
    """A file's text. `if_missing` says what to do when there is no such file."""
    if (content := drafted(path)) is not None:
        return decode_text(content, shown(path))
    try:
        with path.open("rb") as stream:
            # A pipe has no size, so it is read up to the limit.
            size = os.fstat(stream.fileno()).st_size
            data = b"" if size > limit else stream.read((size or limit) + 1)
    except FileNotFoundError:
        message = f"there is no such file. {if_missing}".strip()
    except OSError as error:
        message = f"cannot be read: {error.strerror}."
    else:
        if max(size, len(data)) <= limit:
            return decode_text(data, shown(path))
        message = f"is larger than {limit // limits.MIB} MiB, which is the limit."
    raise InvalidDocument([Problem(message, shown(path))])


def read_json(path: Path, *, if_missing: str = "") -> JsonSource:
    return parse_json(read_text(path, if_missing=if_missing))


def read_toml(path: Path) -> TomlSource:
    return parse_toml(read_text(path, limits.CONFIGURATION_BYTES))
