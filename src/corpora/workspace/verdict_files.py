"""The verdicts of a workspace: corpora/verdicts/MEASURER/OWNER+NAME.jsonl."""

import os
from collections.abc import Callable
from pathlib import Path

from corpora.documents.formats.verdicts import Verdict, decode, encode
from corpora.system.files import write_atomically
from corpora.system.locks import folder_lock
from corpora.workspace import Workspace
from corpora.workspace.discovery import VERDICTS
from corpora.workspace.reading import read_text, shown

_ATTRIBUTES = (
    b"# Each line stands alone, so a merge keeps the lines of both branches.\n*.jsonl merge=union\n"
)


def verdicts_folder(workspace: Workspace) -> Path:
    return workspace.evidence / VERDICTS


def verdicts_path(workspace: Workspace, measurer: str, repo: str) -> Path:
    return verdicts_folder(workspace) / measurer / f"{repo.replace('/', '+')}.jsonl"


def read_verdicts(workspace: Workspace, measurer: str, repo: str) -> list[Verdict]:
    path = verdicts_path(workspace, measurer, repo)
    return decode(read_text(path).content, shown(path)) if os.path.lexists(path) else []


def edit_verdicts(
    workspace: Workspace, measurer: str, repo: str, edit: Callable[[list[Verdict]], list[Verdict]]
) -> None:
    """Replace one corpus's verdicts with what `edit` makes of them, as they are under the lock."""
    with folder_lock(workspace.folder):
        stored = read_verdicts(workspace, measurer, repo)
        if (verdicts := edit(stored)) == stored:
            return
        if not (attributes := verdicts_folder(workspace) / ".gitattributes").exists():
            write_atomically(attributes, _ATTRIBUTES)
        text = "".join(f"{line}\n" for line in encode(verdicts))
        write_atomically(verdicts_path(workspace, measurer, repo), text.encode())
