"""`corpora schema`: the JSON Schema of a document, for editors."""

import json
from importlib.resources import files
from typing import Any

from corpora.documents.schemas import MODELS, document_schema
from corpora.documents.text.json_text import dump_json, to_bytes
from corpora.errors import UsageError
from corpora.model.options import StrPath
from corpora.model.text import did_you_mean
from corpora.system.files import write_atomically
from corpora.workspace import find_workspace, output_path

NAMES = (*MODELS, "status")


def schema(name: str, *, out: StrPath | None = None, root: StrPath | None = None) -> dict[str, Any]:
    """Return the schema of a document or of `status` output. `out` also writes it to a file.

    The manifest's schema lists the licences that the surrounding workspace allows.
    """
    if name not in NAMES:
        hint = did_you_mean(name, NAMES) or f" Use one of {', '.join(NAMES)}."
        raise UsageError(f'there is no schema "{name}".{hint}')
    workspace = find_workspace(root) if name == "manifest" or out else None
    if name == "status":
        published = files("corpora.tool") / "status.schema.json"
        found: dict[str, Any] = json.loads(published.read_bytes())
    else:
        found = document_schema(name, workspace.config.extra_licenses if workspace else ())
    if out:
        write_atomically(output_path(out, workspace), to_bytes(dump_json(found)))
    return found
