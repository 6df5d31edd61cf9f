"""Taking repositories out of every file of a workspace."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any

from corpora.documents.formats.manifest import Entry
from corpora.documents.formats.selection import Selection, is_drafted
from corpora.model.pins import Pin
from corpora.workspace import Workspace
from corpora.workspace.config_edit import remove_corpus_settings
from corpora.workspace.discovery import BASELINES, frozen_path
from corpora.workspace.drafts import Draft


def draft_removal(workspace: Workspace, repos: Collection[str], draft: Draft) -> None:
    """The manifest goes last, so that a removal that was cut short can be run again."""
    for repo in sorted(repos):
        frozen = frozen_path(workspace.root, repo)
        # A baseline has the same file name as the frozen dependencies.
        for path in (frozen, *sorted(workspace.evidence.glob(f"{BASELINES}/*/{frozen.name}"))):
            draft.put(path, None)
    if workspace.observations_path.exists():
        workspace.edit_observations(partial(_edit_observations, repos))
    if workspace.selection_path.exists():
        workspace.edit_selection(partial(_edit_selection, repos))
    remove_corpus_settings(workspace.root, repos)
    workspace.edit_manifest(partial(_edit_manifest, repos))


def _other_keys(repos: Collection[str], keys: Iterable[str]) -> list[str]:
    return [key for key in keys if Pin.from_key(key).repo not in repos]


def _edit_observations(repos: Collection[str], data: dict[str, Any]) -> None:
    entries = data["observations"]
    data["observations"] = {key: entries[key] for key in _other_keys(repos, entries)}
    doubted = {kind: _other_keys(repos, keys) for kind, keys in data.get("doubted", {}).items()}
    data["doubted"] = {kind: keys for kind, keys in doubted.items() if keys}
    data["outdated"] = _other_keys(repos, data.get("outdated", ()))
    for key in ("doubted", "outdated"):
        if not data[key]:
            del data[key]


def _edit_selection(repos: Collection[str], data: dict[str, Any]) -> None:
    data["lockedSet"] = _other_keys(repos, data["lockedSet"])
    if data["rejected"]:
        data["rejected"] = [each for each in data["rejected"] if each["repo"] not in repos]
    for repo in repos:
        data.get("keep", {}).pop(repo, None)
        data.get("never", {}).pop(repo, None)


def _edit_manifest(repos: Collection[str], data: dict[str, Any]) -> None:
    data["corpora"] = [each for each in data["corpora"] if each["repo"] not in repos]


def notes_on(entries: Sequence[Entry], selection: Selection | None) -> dict[str, str]:
    """What people have written about these entries, by where it stands."""
    tables: dict[str, dict[str, str]] = {"note": {e.repo: e.note for e in entries if e.note}}
    if selection:
        rejected = {e.repo: e.reason for e in selection.rejected if not is_drafted(e.reason)}
        tables |= {"keep": selection.keep, "never": selection.never, "rejected": rejected}
    notes = {}
    for entry in entries:
        for name, table in tables.items():
            if entry.repo in table:
                notes[f"{entry.repo} ({name})"] = table[entry.repo]
    return notes
