"""`corpora init`: make a workspace. A file that exists is never touched."""

import os
from pathlib import Path

from corpora.documents.schemas import document_schema
from corpora.documents.settings.presets import preset_problem, starter_files, tool_of
from corpora.documents.text.json_text import dump_json, to_bytes
from corpora.errors import UsageError
from corpora.model.options import StrPath
from corpora.model.starting import InitResult
from corpora.system.files import write_atomically
from corpora.system.locks import folder_lock
from corpora.workspace import Workspace
from corpora.workspace.discovery import (
    CONFIGURATION,
    EVIDENCE,
    MANIFEST,
    config_source,
    locate,
    read_config,
)
from corpora.workspace.reading import shown

_AUTO = """\
# Require only the languages that the manifest names.
languages = "auto"
"""
_PRESET = """\
measurer = "{0}"

[measurers.{0}]
preset = "{0}"
"""


def _target_workspace(start: Path) -> Workspace:
    """Return the workspace in this folder, or the one to create. Ignore any further up."""
    found = locate(start)
    if found and start in found:
        return Workspace(*found, read_config(found[0]))
    taken = os.path.lexists(start / MANIFEST)
    return Workspace(start, start / EVIDENCE if taken else start, read_config(start))


def _uses_preset(workspace: Workspace, preset: str) -> bool:
    config = workspace.config
    return any(tool_of(config.settings(name).preset or "") == preset for name in config.guarded)


def _configuration(workspace: Workspace, preset: str | None) -> dict[Path, str]:
    path = workspace.root / CONFIGURATION
    if source := config_source(workspace.root):
        if preset and not _uses_preset(workspace, preset):
            table = ".".join(map(str, (*source.prefix, "measurers")))
            lines = _PRESET.format(preset).replace("[measurers", f"[{table}")
            raise UsageError(
                f"{source.text.file} configures corpora already, and init never overwrites. "
                f"To use the preset, put this in it:\n{lines.rstrip()}"
            )
        return {} if source.prefix else {path: ""}
    schema = workspace.schema_path("config").relative_to(workspace.root).as_posix()
    # "auto" would weaken what a selection that is already there was made to cover.
    languages = "" if workspace.selection_path.exists() else _AUTO
    settings = _PRESET.format(preset) if preset else languages
    return {path: f"#:schema ./{schema}\nschema-version = 1\n\n{settings}".rstrip() + "\n"}


def init(*, preset: str | None = None, root: StrPath | None = None) -> InitResult:
    """Create a manifest, a configuration and schemas for editors in `root`, where they are missing.

    `preset` names a known tool to measure with, in place of the built-in `graph`.
    """
    if preset is not None and (message := preset_problem(preset)):
        raise UsageError(f"--preset: {message}")
    preset = preset and tool_of(preset)
    workspace = _target_workspace(Path(root or ".").resolve())
    corpora = len(workspace.manifest().corpora) if workspace.manifest_path.exists() else 0
    reference = os.path.relpath(workspace.schema_path("manifest"), workspace.folder)
    wanted = {
        workspace.manifest_path: dump_json({"$schema": f"./{reference}", "corpora": []}),
        **_configuration(workspace, preset),
    }
    if preset:
        starters = starter_files(preset)
        wanted |= {workspace.root / name: text for name, text in starters.items()}
    for name in ("manifest", "selection", "config"):
        schema = document_schema(name, workspace.config.extra_licenses)
        wanted[workspace.schema_path(name)] = dump_json(schema)
    with folder_lock(workspace.root):
        kept = [path for path in wanted if os.path.lexists(path)]
        created = [path for path in wanted if path not in kept]
        for path in created:
            write_atomically(path, to_bytes(wanted[path]))
    return InitResult(workspace.root, tuple(map(shown, created)), tuple(map(shown, kept)), corpora)
