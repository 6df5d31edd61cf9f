"""Give the manifest and the selection new data, directly or by a patch for `git apply`.

The patch's headers are plain: in a subfolder of a repository, git silently skips `diff --git` ones.
"""

import os
import re
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import Any, NamedTuple

from corpora.documents.formats.manifest import Manifest
from corpora.documents.formats.selection import Selection
from corpora.documents.text.decoding import Text
from corpora.documents.text.json_edit import rewrite
from corpora.documents.text.json_text import dump_json, to_bytes
from corpora.errors import InvalidDocument, Problem
from corpora.workspace import Workspace, drafts
from corpora.workspace.reading import read_json, shown

_BOM_OF_PATCHABLE = {"utf-8": "", "utf-8-sig": "\ufeff"}


class _Change(NamedTuple):
    path: Path
    """With links resolved, since git would patch the link."""
    old: list[str]
    new: list[str]


def _lines(content: str) -> list[str]:
    """Lines as git sees them: only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", content)


def _new_text(path: Path, document: Manifest | Selection) -> tuple[Text, str]:
    """A file's text, which is empty if it does not exist, and its content with this document."""
    data: dict[str, Any] = document.model_dump(exclude_unset=True)
    if not drafts.exists(path):
        return Text(shown(path), ""), dump_json(data)
    source = read_json(path)
    added = {key: data[key] for key in data if key not in source.data}
    return source.text, rewrite(source.text.content, _ordered_like(source.data | added, data))


def _change(path: Path, document: Manifest | Selection) -> _Change | None:
    """A file's old and new lines, or None if git cannot patch it and it needs no change."""
    text, content = _new_text(path, document)
    if not text.content:
        return _Change(path, [], _lines(content))
    if (mark := _BOM_OF_PATCHABLE.get(text.encoding)) is not None:
        return _Change(path.resolve(), _lines(mark + text.content), _lines(mark + content))
    if content == text.content:
        return None
    message = f"is {text.encoding.upper()}, which `git apply` cannot patch. Save it as UTF-8."
    raise InvalidDocument([Problem(message, shown(path))])


def _ordered_like(old: Any, new: Any) -> Any:
    """The new data, with keys in their author's order wherever they are the same keys."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return {key: _ordered_like(old[key], new[key]) for key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [*map(_ordered_like, old, new)]
    # Where null stands for an empty list, it is no change.
    return None if old is None and new == [] else new


def _no_op_hunk(lines: list[str]) -> list[str]:
    """The first line replaced by itself. Git wants a change in a hunk, and context after it."""
    first, *context = lines[:4]
    span = f"1,{1 + len(context)}"
    return [f"@@ -{span} +{span} @@\n", f"-{first}", f"+{first}", *(f" {c}" for c in context)]


def _file_diff(change: _Change, base: Path) -> Iterator[str]:
    name = change.path.relative_to(base).as_posix()
    end = "\t\n" if " " in name else "\n"
    yield f"--- a/{name}{end}" if change.old else "--- /dev/null\n"
    yield f"+++ b/{name}{end}"
    hunks = list(unified_diff(change.old, change.new))[2:] or _no_op_hunk(change.old)
    for line in hunks:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _documents(workspace: Workspace) -> list[Path]:
    return [workspace.manifest_path.resolve(), workspace.selection_path.resolve()]


def _base(workspace: Workspace) -> Path:
    """The nearest folder that holds both files, from the current one up: git refuses `..`."""
    start = Path.cwd() if Path.cwd().is_relative_to(workspace.root) else workspace.root
    return Path(os.path.commonpath([start, *(path.parent for path in _documents(workspace))]))


def git_arguments(workspace: Workspace) -> tuple[str, ...]:
    """How git, started in the current folder, applies the patch."""
    base = _base(workspace)
    folder = () if base == Path.cwd() else ("-C", shown(base))
    # Git takes a path that starts with the current folder's name to be from the repository's top.
    repeats = any(path.relative_to(base).parts[0] == base.name for path in _documents(workspace))
    return (*folder, "apply", "-p1") if repeats else (*folder, "apply")


def _with_schema(workspace: Workspace, selection: Selection) -> Selection:
    if not workspace.selection_path.exists() and (uri := workspace.schema_reference("selection")):
        return selection.model_copy(update={"schema_uri": uri})
    return selection


def write_documents(workspace: Workspace, manifest: Manifest, selection: Selection) -> None:
    """Make the changes that the patch would make."""
    documents: dict[Path, Manifest | Selection] = {
        workspace.manifest_path: manifest,
        workspace.selection_path: _with_schema(workspace, selection),
    }
    for path, document in documents.items():
        text, content = _new_text(path, document)
        if content != text.content:
            drafts.write(path, to_bytes(content, text.encoding))


def patch_to(workspace: Workspace, manifest: Manifest, selection: Selection) -> bytes:
    """Build the patch. With nothing to change it is a no-op, since git refuses an empty one."""
    selection = _with_schema(workspace, selection)
    pair = _change(workspace.manifest_path, manifest), _change(workspace.selection_path, selection)
    files = [change for change in pair if change]
    changes = [change for change in files if change.old != change.new]
    if not any(change.old for change in changes):
        # An existing file also makes git refuse, where a new one would land in the wrong folder.
        changes = [change for change in files if change.old][:1] + changes
    base = _base(workspace)
    return to_bytes("".join(line for change in changes for line in _file_diff(change, base)))
