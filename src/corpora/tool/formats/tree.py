"""`format = "tree"`: what a formatter did to its copy, as one finding for each changed hunk.

A hunk is placed by its line in the original, and its message holds what stands there now. So two
runs differ exactly where their output does.
"""

import hashlib
import json
import stat
from collections.abc import Iterator
from pathlib import Path

from corpora.model import limits
from corpora.model.languages import language_of
from corpora.model.measurements import Measurement
from corpora.model.text import counted
from corpora.model.trees import Tree
from corpora.system.files import walk
from corpora.tool.formats import Finished
from corpora.tool.hunks import hunks
from corpora.tool.tally import Tally

_SHOWN = 160


def read(run: Finished, tally: Tally) -> Measurement:
    changed = add_changes(run.before, run.copy, tally, coarse=run.coarse_hunks)
    # A run on some of the files is not told apart from the others by what it creates.
    if not run.settings.runs_on_each_file:
        changed += add_new_sources(run.before, run.copy, tally)
    return tally.measurement({"changedFiles": changed})


def add_changes(before: Tree, copy: Path, tally: Tally, *, coarse: bool = False) -> int:
    """Add the findings of each file that was changed or deleted, and give their number."""
    changed = 0
    for file in (file for file in before.files if file.regular):
        old, new = before.root / file.path, copy / file.path
        if new.is_symlink() or not new.is_file():
            tally.add(file.path, 0, 0, "deleted", "the file is gone")
        elif (was := old.read_bytes()) != (now := new.read_bytes()):
            lost = file.mode == "executable" and not new.stat().st_mode & stat.S_IXUSR
            detail = "the file is no longer executable" if lost else ""
            for line, message in changes(was, now, tally, coarse=coarse):
                tally.add(file.path, line, 0, "changed", message, detail=detail)
        else:
            continue
        changed += 1
    return changed


def add_new_sources(before: Tree, copy: Path, tally: Tally) -> int:
    """Add a finding for each source file that the command made, and give their number."""
    paths = new_sources(before, copy)
    for path in paths:
        tally.add(path, 0, 0, "created", _quoted((copy / path).read_bytes(), tally))
    return len(paths)


def changes(
    before: bytes, after: bytes, tally: Tally, *, coarse: bool = False
) -> Iterator[tuple[int, str]]:
    """The line and a description of each hunk that turns one content into another."""
    if max(len(before), len(after)) > limits.SOURCE_BYTES:
        yield 0, f"the file becomes {_quoted(after, tally)}"
        return
    # Only LF ends a line here, as in git, so that a permalink shows the right one.
    old, new = ([line + b"\n" for line in data.split(b"\n")] for data in (before, after))
    for lines in (old, new):
        if last := lines.pop()[:-1]:
            lines.append(last)
    for gone, added in hunks(old, new, coarse=coarse):
        text = _quoted(b"".join(new[added.start : added.stop]), tally)
        if not gone:
            yield max(gone.start, 1), f"inserts {text} {'below' if gone.start else 'above'}"
        elif not added:
            yield gone.start + 1, f"removes {counted(len(gone), 'line')}"
        else:
            yield gone.start + 1, f"replaces {counted(len(gone), 'line')} with {text}"


def _quoted(data: bytes, tally: Tally) -> str:
    """The start of the new text, on one line, and a digest of it all if that is not the whole."""
    # Line endings and escapes are the formatter's work, so they are hidden from the masks.
    text = (
        data.decode("utf-8", "backslashreplace").replace("\r", "\u240d").replace("\x1b", "\u241b")
    )
    text = tally.masks.message(text)
    start = json.dumps(text[:_SHOWN], ensure_ascii=False).replace("\u240d", "\\r")
    if len(text) <= _SHOWN:
        return start
    return f"{start}... (sha256 {hashlib.sha256(text.encode()).hexdigest()[:12]})"


def new_sources(before: Tree, copy: Path) -> list[str]:
    """Source files that the command made. Hidden folders and other files are its caches."""
    present, start = {file.path for file in before.files}, len(str(copy)) + 1
    entries = walk(copy, skip=lambda name: name.startswith("."))
    paths = (each.path[start:] for each in entries if each.is_file(follow_symlinks=False))
    return sorted(path for path in paths if path not in present and language_of(path))
