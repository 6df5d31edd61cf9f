"""The settings that `add` writes for a corpus: its `remote`, its `dir` and a starter's own."""

import json
from typing import Any, NamedTuple

from corpora.documents.remotes import filled
from corpora.documents.urls import without_secrets
from corpora.errors import UsageError
from corpora.model.pinning import Request
from corpora.model.pins import Pin
from corpora.model.text import did_you_mean
from corpora.model.trees import Tree
from corpora.runner.run import Run


class AlreadyPinned(UsageError):
    """The manifest has the repository at another commit, or with other settings."""

    code = "already-pinned"


class PlannedSettings(NamedTuple):
    """What is known of an entry before its tree is read."""

    settings: dict[str, Any]
    """The keys to write under `[corpus."owner/name"]`."""
    folder: str
    """The folder that will be measured. Empty for the whole repository."""
    warnings: tuple[str, ...]


def plan_entry(
    run: Run, request: Request, ref: str, old: Pin | None, pin: Pin, *, use_dir: bool
) -> PlannedSettings:
    """Work out an entry's settings. Raises UsageError rather than replace one of the user's."""
    config, repo, path = run.workspace.config, request.repo, request.folder(ref)
    table = config.corpus[repo].model_dump(exclude_unset=True) if repo in config.corpus else {}
    wanted: dict[str, Any] = {}
    if request.remote and request.remote != filled(config.remote_of(repo), repo):
        wanted["remote"] = request.remote
    if use_dir and path and path != table.get("dir"):
        wanted["dir"] = path
    for key, value in wanted.items():
        fix = (
            f'Set {key} = {json.dumps(value)} under [corpus."{repo}"], or choose a name with --as.'
        )
        if old == pin:
            raise AlreadyPinned(f"it is already pinned at this commit, with another {key}. {fix}")
        if old is not None:
            raise AlreadyPinned(
                f"it is already pinned, with another {key}. Choose a name with --as."
            )
        if key in table:
            raise UsageError(f"the configuration gives it another {key}. {fix}")
    warnings = []
    if path and not use_dir and path != table.get("dir"):
        warnings.append(
            f'the path "{path}" was ignored. To measure one folder, add with --dir, '
            f'or set dir under [corpus."{repo}"].'
        )
    if request.remote and request.address and without_secrets(request.address) != request.address:
        warnings.append("its login was not written down. Give git a credential helper for it.")
    defaults = {key: value for key, value in request.defaults.items() if key not in table}
    folder = (table | wanted).get("dir", ".")
    return PlannedSettings(wanted | defaults, "" if folder == "." else folder, tuple(warnings))


def require_folder(tree: Tree, folder: str) -> None:
    if not folder or any(file.path.startswith(f"{folder}/") for file in tree.files):
        return
    if mode := next((file.mode for file in tree.files if file.path == folder), None):
        what = mode if mode in ("symlink", "submodule") else "file"
        raise UsageError(f'"{folder}" is a {what} at this commit. Name a folder.')
    depth = folder.count("/") + 1
    paths = (file.path.split("/") for file in tree.files)
    others = sorted({"/".join(parts[:depth]) for parts in paths if len(parts) > depth})
    raise UsageError(f'this commit has no folder "{folder}".{did_you_mean(folder, others)}')
