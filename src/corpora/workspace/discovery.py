"""Finding the project root, the folder of its documents, and its configuration."""

import os
import re
import warnings
from pathlib import Path

from corpora.documents.codec import decode_config
from corpora.documents.formats import frozen
from corpora.documents.settings.config import Config
from corpora.documents.text.toml_text import TomlSource, parse_toml
from corpora.errors import CorporaWarning, InvalidDocument, Problem, UsageError
from corpora.model.text import did_you_mean
from corpora.workspace.reading import read_json, read_text, read_toml, shown

MANIFEST = "manifest.json"
CONFIGURATION = "corpora.toml"
PYPROJECT = "pyproject.toml"
EVIDENCE = "corpora"
LEDGER, FAULTS, BASELINES, DEPS = "ledger.json", "faults.toml", "baselines", "deps"
VERDICTS = "verdicts"
"""These five lie in the evidence folder."""


def _is_corpora_manifest(manifest: Path) -> bool:
    """Tell our manifest.json from a web app's. A broken one counts, so that it is reported."""
    if not os.path.isfile(manifest):
        return False
    try:
        data = read_json(manifest).data
    except InvalidDocument:
        return True
    if not isinstance(data, dict) or "corpora" in data:
        return True
    return any(key.lower().startswith("corp") or did_you_mean(key, ["corpora"]) for key in data)


def _is_root(folder: Path) -> bool:
    """Whether a folder named `corpora` is a project itself, as a clone of that name is."""
    return any(os.path.exists(folder / name) for name in (".git", CONFIGURATION, EVIDENCE))


def locate(start: Path) -> tuple[Path, Path] | None:
    """The root and the documents' folder of the workspace around `start`, if there is one."""
    if not start.is_dir():
        raise UsageError(f"{start} is not a folder.")
    for folder in (start, *start.parents):
        if os.path.isfile(folder / EVIDENCE / MANIFEST) and not _is_root(folder / EVIDENCE):
            return folder, folder / EVIDENCE
        if folder.name == EVIDENCE and os.path.isfile(folder / MANIFEST) and not _is_root(folder):
            return folder.parent, folder
        if _is_corpora_manifest(folder / MANIFEST):
            return folder, folder
    return None


def _pyproject_table(root: Path) -> TomlSource | None:
    path = root / PYPROJECT
    if not path.is_file():
        return None
    text = read_text(path)
    # Errors in a pyproject.toml without a corpora table must not stop a command.
    if not re.search(r"corpora[\"']?\s*[].=]", text.content):
        return None
    whole = parse_toml(text)
    tool = whole.data.get("tool")
    if not isinstance(tool, dict) or "corpora" not in tool:
        return None
    return TomlSource(whole.text, tool["corpora"], ("tool", "corpora"))


def config_source(root: Path) -> TomlSource | None:
    """corpora.toml or `[tool.corpora]`. With both, one would be ignored, so that is refused."""
    table = _pyproject_table(root)
    if not os.path.lexists(root / CONFIGURATION):
        return table
    if table is not None:
        message = f"{shown(root / CONFIGURATION)} configures corpora too. Keep one of the two."
        raise InvalidDocument([Problem(message, table.text.file, table.line(), "tool.corpora")])
    source = read_toml(root / CONFIGURATION)
    if not source.text.content.strip():
        message = "the file is empty, so every setting has its default. Restore it, or delete it."
        warnings.warn(str(source.text.problem(0, message)), CorporaWarning, stacklevel=1)
    return source


def read_config(root: Path) -> Config:
    source = config_source(root)
    config = decode_config(source) if source else Config()
    versions = {
        repo: frozen.decode(read_text(path).content, corpus.deps, corpus.python)
        for repo, corpus in config.corpus.items()
        if corpus.deps and (path := frozen_path(root, repo)).exists()
    }
    return config.with_frozen({repo: text for repo, text in versions.items() if text is not None})


def frozen_path(root: Path, repo: str) -> Path:
    """The file with the exact versions of a corpus's `deps`."""
    return root / EVIDENCE / DEPS / f"{repo.replace('/', '+')}.txt"
