"""The documents, read and validated for a program's own use.

Each function takes a file, or any folder of a workspace. The default is the current folder.
"""

from pathlib import Path

from corpora.documents.codec import decode_observations, decode_selection
from corpora.documents.formats.manifest import Manifest
from corpora.documents.formats.observations import Observations
from corpora.documents.formats.selection import Selection
from corpora.evidence.kinds import lists_kinds
from corpora.evidence.policy import policy_of
from corpora.model.coverage import Policy
from corpora.model.options import StrPath
from corpora.workspace import open_workspace, read_manifest
from corpora.workspace.reading import read_json


def _file(path: StrPath | None) -> Path | None:
    return None if path is None or Path(path).is_dir() else Path(path)


def load_manifest(path: StrPath | None = None) -> Manifest:
    """Load the manifest from a file, or from a folder's workspace. Raises InvalidDocument.

    The workspace around the file, if there is one, supplies `extra-licenses`.
    """
    if (file := _file(path)) is None:
        return open_workspace(path).manifest()
    return read_manifest(file)


def load_observations(path: StrPath | None = None) -> Observations:
    """Load the observations from a file or a folder's workspace. Raises InvalidDocument."""
    if (file := _file(path)) is None:
        return open_workspace(path).observations(required=True)
    return decode_observations(read_json(file))


def load_selection(path: StrPath | None = None) -> Selection:
    """Load the selection from a file, or from a folder's workspace. Raises InvalidDocument."""
    if (file := _file(path)) is None:
        return open_workspace(path).selection()
    return decode_selection(read_json(file))


def load_policy(path: StrPath | None = None) -> Policy:
    """Load the coverage policy of the workspace around a file or folder."""
    file = _file(path)
    workspace = open_workspace(file.parent if file and file.exists() else path)
    config = workspace.config
    lists = any(lists_kinds(config.settings(name)) for name in config.guarded)
    return policy_of(config, workspace.observations().kinds if lists else None)
