"""The unified diff between what two sides made of the same files."""

import os
import re
import subprocess
from collections.abc import Mapping

from corpora.comparison.findings import portable
from corpora.errors import ToolError
from corpora.model.trees import Tree
from corpora.system.files import scratch_folder

_FILE_HEADER = re.compile(rb"^diff --git \S*old/(\d+) .*\n(?:[^@].*\n)*", re.MULTILINE)
_HUNK_TITLE = re.compile(rb"^(@@ .*? @@).*", re.MULTILINE)


def patch_between(tree: Tree, old: Mapping[str, bytes], new: Mapping[str, bytes]) -> dict[str, str]:
    """By path, the hunks that turn the old output into the new.

    Each side gives the files that it rewrote. The others are as in the tree.
    """
    paths = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
    if not paths:
        return {}
    pinned = {file.path for file in tree.files if file.regular}
    with scratch_folder() as folder:
        for side, outputs in (("old", old), ("new", new)):
            (folder / side).mkdir()
            # Files are numbered, so that no name has to be read back from git's output.
            for number, path in enumerate(paths):
                data = outputs.get(path)
                if data is None and path in pinned:
                    data = (tree.root / path).read_bytes()
                (folder / side / str(number)).write_bytes(data or b"")
        done = subprocess.run(
            ["git", "diff", "--no-index", "--text", "--no-indent-heuristic", "old", "new"],
            cwd=folder,
            env=_no_settings(str(folder.parent)),
            capture_output=True,
        )
    if done.returncode > 1:
        raise ToolError(
            f"git cannot compare the two outputs: {done.stderr.decode(errors='replace')}"
        )
    _, *parts = _FILE_HEADER.split(done.stdout)
    hunks = {
        portable(paths[int(number)]): _HUNK_TITLE.sub(rb"\1", text).decode(errors="surrogateescape")
        for number, text in zip(parts[::2], parts[1::2], strict=True)
    }
    return dict(sorted(hunks.items()))


def _no_settings(ceiling: str) -> dict[str, str]:
    """An environment in which git finds no repository and no configuration."""
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": ceiling,
    }
