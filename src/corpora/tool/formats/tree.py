"""`format = "tree"`: what a tool did to its copy, as one finding for each changed hunk.

A hunk is placed by its line in the original. Each file that differs also gets a snapshot, which is
what two sides are compared by.
"""

import hashlib
import json
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from corpora.model import limits
from corpora.model.measurements import Measurement, Snapshot
from corpora.model.text import counted
from corpora.model.trees import Tree
from corpora.system.files import walk
from corpora.tool.formats import Finished
from corpora.tool.hunks import hunks, split_lines
from corpora.tool.tally import Tally

SHOWN = 160
"""How many characters of a new text a message quotes."""
_USUAL_MODES = {"file": "644", "executable": "755", "symlink": "a link"}


def read(run: Finished, tally: Tally) -> Measurement:
    if not run.settings.runs_on_each_file:
        return measure_changes(run.before, run.copy, tally)
    # The whole copy is compared at the end. Until then it only matters whether this run did work.
    changed = [each for each in run.before.files if _differs(run.before, run.copy, each.path)]
    return Measurement({"changed": len(changed)}, {})


def measure_changes(before: Tree, copy: Path, tally: Tally) -> Measurement:
    """Compare every file of a copy with the files that the command found there."""
    modes = {each.path: _USUAL_MODES[each.mode] for each in before.files if each.regular}
    outputs, changed = {}, 0
    for path in [*modes, *created_files(before, copy)]:
        was = content(before.root / path) if path in modes else None
        now, mode = content(copy / path), _mode(copy / path)
        usual_mode = mode in (None, modes.get(path, _USUAL_MODES["file"]))
        if not usual_mode:
            tally.add(path, 0, 0, "mode", f"the mode becomes {mode}")
        if was != now:
            _add_change(path, was, now, tally)
            if tally.keep:
                outputs[path] = Snapshot.of(was and masked(was, tally), now and masked(now, tally))
        changed += was != now or not usual_mode
    measured = tally.measurement({"changedFiles": changed})
    return replace(measured, outputs=outputs if tally.keep else None)


def _add_change(path: str, was: bytes | None, now: bytes | None, tally: Tally) -> None:
    if now is None:
        tally.add(path, 0, 0, "deleted", "the file is gone")
    elif was is None:
        tally.add(path, 0, 0, "created", quoted(now, tally.masks.message))
    else:
        for line, message in describe_hunks(was, now, tally.masks.message):
            tally.add(path, line, 0, "changed", message)


def _differs(before: Tree, copy: Path, path: str) -> bool:
    return content(before.root / path) != content(copy / path)


def content(path: Path) -> bytes | None:
    """The bytes of a file or the target of a link. The file does not then count as read."""
    if path.is_symlink():
        return os.fsencode(os.readlink(path))
    if not path.is_file():
        return None
    # Only its owner may leave a file's access time alone, and a shared cache may be another's.
    flags = getattr(os, "O_NOATIME", 0) if path.stat().st_uid == os.geteuid() else 0
    with open(os.open(path, os.O_RDONLY | flags), "rb") as stream:
        return stream.read()


def _mode(path: Path) -> str | None:
    if path.is_symlink():
        return _USUAL_MODES["symlink"]
    return f"{stat.S_IMODE(path.stat().st_mode):o}" if path.is_file() else None


def masked(data: bytes, tally: Tally) -> bytes:
    """A text without this run's folders and without what `ignore` matches."""
    text = tally.masks.content(data.decode(errors="surrogateescape"))
    return text.encode(errors="surrogateescape")


def describe_hunks(
    before: bytes, after: bytes, mask: Callable[[str], str]
) -> Iterator[tuple[int, str]]:
    """The line and a description of each hunk that turns one content into another."""
    if max(len(before), len(after)) > limits.SOURCE_BYTES:
        yield 0, f"the file becomes {quoted(after, mask)}"
        return
    old, new = split_lines(before), split_lines(after)
    for gone, added in hunks(old, new):
        text = quoted(b"".join(new[added.start : added.stop]), mask)
        if not gone:
            yield max(gone.start, 1), f"inserts {text} {'below' if gone.start else 'above'}"
        elif not added:
            yield gone.start + 1, f"removes {counted(len(gone), 'line')}"
        else:
            yield gone.start + 1, f"replaces {counted(len(gone), 'line')} with {text}"


def as_text(data: bytes) -> str:
    """Line endings and escapes are the tool's work, so they get signs that no mask removes."""
    text = data.decode("utf-8", "backslashreplace")
    return text.replace("\r", "\u240d").replace("\x1b", "\u241b")


def quoted(data: bytes, mask: Callable[[str], str] = str) -> str:
    """The start of a text, on one line, and a digest of it all if that is not the whole."""
    text = mask(as_text(data))
    start = json.dumps(text[:SHOWN], ensure_ascii=False).replace("\u240d", "\\r")
    if len(text) <= SHOWN:
        return start
    return f"{start}... (sha256 {hashlib.sha256(text.encode()).hexdigest()[:12]})"


def created_files(before: Tree, copy: Path) -> list[str]:
    """The files and links that the command made, apart from its caches."""
    present = {each.path for each in before.files}
    return sorted(path for path in files_outside_caches(copy) if path not in present)


def files_outside_caches(folder: Path) -> Iterator[str]:
    start, tagged = len(str(folder)) + 1, []
    paths = []
    for entry in walk(folder, skip=_is_cache):
        if _is_cache(entry.name) or not (entry.is_symlink() or entry.is_file()):
            continue
        paths.append(entry.path[start:])
        if entry.name == "CACHEDIR.TAG" and "/" in paths[-1]:
            tagged.append(paths[-1].removesuffix(entry.name))
    caches = tuple(tagged)
    return (path for path in paths if not path.startswith(caches))


def _is_cache(name: str) -> bool:
    return name in ("__pycache__", ".git") or (name.startswith(".") and "cache" in name.lower())
