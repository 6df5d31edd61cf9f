"""The last pass: blank lines, a byte order mark and the final newline."""

import codecs
import re
from dataclasses import replace

from corpora.search.narrowing import remove_unneeded, shared
from corpora.search.reduce.search import Search
from corpora.search.reduce.source import Splice

_BLANK_LINE = re.compile(rb"^[ \t\r]*\n", re.MULTILINE)


def tidy(search: Search, path: str) -> None:
    outline = search.outline(path)
    source, data = outline.source, outline.source.data
    edits = [Splice(*blank.span()) for blank in _BLANK_LINE.finditer(data)]
    if data.startswith(codecs.BOM_UTF8):
        edits.append(Splice(0, len(codecs.BOM_UTF8)))
    if data and not data.endswith(b"\n"):
        edits.append(Splice(len(data), len(data), b"\r\n" if b"\r\n" in data else b"\n"))

    def key(edit: Splice) -> tuple[str, int, str]:
        return path, source.origins[edit.start], "layout"

    edits = [edit for edit in edits if key(edit) not in search.failed]
    needed = remove_unneeded(
        edits,
        lambda _: shared(edits, 0.5),
        lambda made: search.try_version(replace(outline, source=source.edited(made))),
    )
    search.failed.update(map(key, needed))
