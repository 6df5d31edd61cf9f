"""Unpacking what a release stored."""

import hashlib
import os
import shutil
import tarfile
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(each.parent for each in HERE.glob("*/git.tar.gz"))
RECORDS = "cache/.corpora/workspaces-v1"


def workspace_record(manifest):
    """The name and content of the file by which a cache knows a workspace.

    It holds an absolute path, so it is written on unpacking. The recording script checks that
    this is what the release wrote.
    """
    content = os.fsencode(manifest)
    return hashlib.sha256(content).hexdigest()[:32], content


def environment(folder, *, remotes):
    """The variables for work on an unpacked release. Without `remotes`, no fetch can succeed."""
    return {
        "UV_CONFIG_FILE": f"{folder}/wheels/uv.toml",
        "CORPORA_CACHE_DIR": f"{folder}/cache",
        "CORPORA_REMOTE": f"file://{folder}/{'remotes' if remotes else 'nowhere'}/{{repo}}",
    }


def write_uv_settings(folder):
    """Have uv install from the stored wheels, and from nowhere else."""
    (folder / "wheels/uv.toml").write_text(f'no-index = true\nfind-links = ["{folder}/wheels"]\n')


def unpack(release, folder):
    """Put a release's workspaces, shards, cache and remotes in a folder."""
    shutil.copytree(release / "files", folder, dirs_exist_ok=True)
    shutil.copy(HERE / "tool.py", folder)
    with tarfile.open(release / "git.tar.gz") as archive:
        for member in archive:
            member.mtime = folder.joinpath("tool.py").stat().st_mtime
            archive.extract(member, folder, filter="tar")
    (folder / "wheels").mkdir(exist_ok=True)
    write_uv_settings(folder)
    for manifest in folder.glob("*/manifest.json"):
        name, content = workspace_record(manifest)
        (folder / RECORDS / name).write_bytes(content)
