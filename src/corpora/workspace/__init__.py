"""Find, read and write the committed files."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpora.documents.codec import decode_manifest, decode_observations, decode_selection
from corpora.documents.formats.manifest import Manifest
from corpora.documents.formats.observations import Observations
from corpora.documents.formats.selection import Selection
from corpora.documents.remotes import remote_url
from corpora.documents.settings.config import Config
from corpora.documents.text.decoding import Text
from corpora.documents.text.json_edit import rewrite
from corpora.documents.text.json_text import JsonSource, dump_json, parse_json, to_bytes
from corpora.errors import UsageError
from corpora.model.options import StrPath
from corpora.system.locks import folder_lock
from corpora.workspace import drafts
from corpora.workspace.discovery import (
    BASELINES,
    CONFIGURATION,
    DEPS,
    EVIDENCE,
    FAULTS,
    LEDGER,
    MANIFEST,
    PYPROJECT,
    VERDICTS,
    locate,
    read_config,
)
from corpora.workspace.reading import read_json, shown

Edit = Callable[[dict[str, Any]], None]
"""Changes a document's raw data in place."""


@dataclass(frozen=True)
class Workspace:
    """A project's root, the folder of its three documents, and its configuration."""

    root: Path
    folder: Path
    config: Config

    @property
    def manifest_path(self) -> Path:
        return self.folder / MANIFEST

    @property
    def observations_path(self) -> Path:
        return self.folder / "observations.json"

    @property
    def selection_path(self) -> Path:
        return self.folder / "selection.json"

    @property
    def evidence(self) -> Path:
        """The folder of reports, the ledger, baselines and faults."""
        return self.root / EVIDENCE

    def blessed_measurers(self) -> list[str]:
        """The measurers that have a folder of baselines, even if `remove` has emptied it."""
        return sorted(path.name for path in (self.evidence / BASELINES).glob("*") if path.is_dir())

    def schema_path(self, name: str) -> Path:
        return self.evidence / "schemas" / f"{name}.schema.json"

    def schema_reference(self, name: str) -> str | None:
        """A document's `$schema`, if `init` has written that schema."""
        path = self.schema_path(name)
        return f"./{os.path.relpath(path, self.folder)}" if path.exists() else None

    def committed_url(self, repo: str) -> str:
        """A repository's address as the configuration gives it, whichever mirror is in use."""
        return remote_url(self.config.remote_of(repo), repo, self.root)

    def manifest(self) -> Manifest:
        return decode_manifest(read_json(self.manifest_path), self.config.extra_licenses)

    def observations(self, *, required: bool = False) -> Observations:
        """The observations. Before the first `measure` there are none, unless `required`."""
        return decode_observations(self._observations_source(required))

    def selection(self) -> Selection:
        hint = "`corpora select --patch | git apply` creates it."
        return decode_selection(read_json(self.selection_path, if_missing=hint))

    def selection_if_any(self) -> Selection | None:
        return self.selection() if drafts.exists(self.selection_path) else None

    def edit_manifest(self, edit: Edit) -> None:
        """Change the manifest under the lock. What the edit leaves alone keeps its bytes."""
        with folder_lock(self.folder):
            source = read_json(self.manifest_path)
            self._replace(
                self.manifest_path,
                source,
                edit,
                lambda each: decode_manifest(each, self.config.extra_licenses),
            )

    def edit_selection(self, edit: Edit) -> None:
        with folder_lock(self.folder):
            source = read_json(self.selection_path)
            self._replace(self.selection_path, source, edit, decode_selection)

    def edit_observations(self, edit: Edit, out: Path | None = None) -> None:
        """Change the observations under the lock. With `out`, write the result there instead."""
        with folder_lock(self.folder):
            source = self._observations_source(required=False)
            self._replace(out or self.observations_path, source, edit, decode_observations)

    def _observations_source(self, required: bool) -> JsonSource:
        if required or drafts.exists(self.observations_path):
            return read_json(self.observations_path, if_missing="`corpora measure` creates it.")
        manifest = self.manifest_path.relative_to(self.root).as_posix()
        empty = {"schemaVersion": 1, "manifestPath": manifest, "observations": {}}
        return parse_json(Text(shown(self.observations_path), dump_json(empty)))

    def _replace(
        self, path: Path, source: JsonSource, edit: Edit, check: Callable[[JsonSource], object]
    ) -> None:
        check(source)
        edit(source.data)
        content = rewrite(source.text.content, source.data)
        # Nothing is written that could not be read back.
        check(parse_json(Text(shown(path), content)))
        is_new = shown(path) != source.text.file or not drafts.exists(path)
        if is_new or content != source.text.content:
            drafts.write(path, to_bytes(content, source.text.encoding))


def find_workspace(start: StrPath | None = None) -> Workspace | None:
    """The workspace around a folder (by default the current one), if there is one."""
    found = locate(Path(start or ".").resolve())
    return Workspace(*found, read_config(found[0])) if found else None


def open_workspace(start: StrPath | None = None) -> Workspace:
    workspace = find_workspace(start)
    if workspace is None:
        folder = Path(start or ".").resolve()
        other = f' {shown(folder / MANIFEST)} has no "corpora" key, so it is another program\'s.'
        raise UsageError(
            f"there is no {MANIFEST} of corpora in {folder} or above it."
            f"{other if (folder / MANIFEST).is_file() else ''} "
            "`corpora init` makes a workspace, and `corpora demo` shows one."
        )
    return workspace


def read_manifest(file: Path) -> Manifest:
    """Read a manifest's file. The workspace around it, if there is one, gives `extra-licenses`."""
    source, workspace = read_json(file), find_workspace(file.parent)
    return decode_manifest(source, workspace.config.extra_licenses if workspace else ())


def output_path(out: StrPath, workspace: Workspace | None, *, observations: bool = False) -> Path:
    """The path of an `--out`, refused if it is a folder or another of the workspace's documents.

    Pass `observations=True` when writing complete observations, to allow observations.json.
    """
    path = Path(out).absolute()
    if workspace is not None:
        protected = [
            *(workspace.manifest_path, workspace.selection_path),
            *(workspace.root / name for name in (CONFIGURATION, PYPROJECT)),
            *(workspace.evidence / name for name in (LEDGER, FAULTS, BASELINES, DEPS, VERDICTS)),
            *([] if observations else [workspace.observations_path]),
        ]
        for each in protected:
            if path.resolve().is_relative_to(each.resolve()):
                raise UsageError(f"--out {out} would overwrite {shown(each)}. Name another file.")
    if path.is_dir():
        raise UsageError(f"--out {out} is a folder. Name a file.")
    return path
