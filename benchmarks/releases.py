"""Installing a release of a real tool, from PyPI, npm or conda-forge."""

import platform
import sys
from pathlib import Path

from uv import find_uv_bin

from benchmarks.figures import program, timed

_FROM_NPM = {"oxlint"}


def install(package: str, version: str, tools: Path) -> Path:
    """The folder with the programs of a release. It is installed under `tools` if need be."""
    home = tools / f"{package}-{version}"
    if package in _FROM_NPM:
        if not home.exists():
            npm = program("npm", "apt install npm")
            timed([npm, "install", "--no-audit", "--prefix", home, f"{package}@{version}"])
        return home / "node_modules/.bin"
    if package == "clippy-driver":
        if not home.exists():
            # Clippy links nothing, so the C toolchain that Rust depends on is left out.
            micromamba = program("micromamba", "install micromamba")
            library = f"rust-std-{platform.machine()}-unknown-linux-gnu={version}"
            create = ["create", "--yes", "--no-deps", "--prefix", home, "--channel", "conda-forge"]
            timed([micromamba, *create, f"rust={version}", library])
    elif not home.exists():
        timed([find_uv_bin(), "venv", "--python", sys.executable, home])
        timed([find_uv_bin(), "pip", "install", "--python", home, f"{package}=={version}"])
    return home / "bin"
