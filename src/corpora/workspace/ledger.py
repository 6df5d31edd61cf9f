"""Reading and writing the ledger."""

from pathlib import Path

from corpora.documents.codec import decode
from corpora.documents.formats.ledger import Ledger
from corpora.documents.text.json_text import dump_json, to_bytes
from corpora.errors import InvalidDocument
from corpora.system.locks import folder_lock
from corpora.workspace import Workspace, drafts
from corpora.workspace.discovery import LEDGER
from corpora.workspace.reading import read_json


def ledger_path(workspace: Workspace) -> Path:
    return workspace.evidence / LEDGER


def read_ledger(workspace: Workspace) -> Ledger | None:
    path = ledger_path(workspace)
    try:
        return decode(Ledger, read_json(path)) if drafts.exists(path) else None
    except InvalidDocument as error:
        *others, last = error.problems
        if "merge conflict" in last.message:
            raise
        message = (
            f"{last.message}\nRestore it from git, or delete it and run `corpora gaps --write`."
        )
        raise InvalidDocument([*others, last._replace(message=message)]) from None


def write_ledger(workspace: Workspace, ledger: Ledger) -> None:
    content = dump_json(ledger.model_dump(exclude_none=True))
    with folder_lock(workspace.folder):
        drafts.write(ledger_path(workspace), to_bytes(content))
