"""Where the programs of a command are installed: what they must read, and what they import."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlparse

from corpora.tool.programs import locate

SYSTEM_FOLDERS = (
    *("/bin", "/sbin", "/lib", "/lib32", "/lib64", "/usr", "/etc", "/opt", "/proc", "/sys"),
    *("/nix", "/gnu", "/snap", "/var/lib", "/home/linuxbrew", "/etc/resolv.conf"),
)
# Each variable tells a version manager where its programs are, once HOME no longer does.
_MANAGERS = {
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "RUSTUP_HOME": ".rustup",
    "VOLTA_HOME": ".volta",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "UV_PYTHON_INSTALL_DIR": ".local/share/uv/python",
}
_CHOSEN_VERSIONS = ("PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN")
_TOOL_FOLDERS = (".local/pipx", ".local/share/pipx", ".local/share/uv/tools")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*t?")


def home_folder() -> Path:
    return _resolved(os.path.expanduser("~"))


@cache
def _resolved(path: str) -> Path:
    return Path(os.path.realpath(path))


def _user_base() -> Path:
    """Where `pip install --user` installs."""
    return Path(os.environ.get("PYTHONUSERBASE") or home_folder() / ".local")


def _manager_folders() -> dict[str, Path]:
    folders = {}
    for name, usual in _MANAGERS.items():
        folder = Path(os.environ.get(name) or home_folder() / usual)
        if os.path.isdir(folder):
            folders[name] = folder
    return folders


def program_variables() -> dict[str, str]:
    """The variables that decide which installed program a name stands for."""
    variables = {"PATH": os.environ.get("PATH", os.defpath)}
    for name, folder in _manager_folders().items():
        variables[name] = str(folder)
    for name in _CHOSEN_VERSIONS:
        if name in os.environ:
            variables[name] = os.environ[name]
    if os.path.isdir(_user_base() / "lib"):
        variables["PYTHONUSERBASE"] = str(_user_base())
    return variables


def programs_in(steps: Iterable[Sequence[str]], project: Path, path: str) -> list[Path]:
    """The programs that steps may start, with the links and interpreters that each goes through."""
    names = set()
    for step in steps:
        names.add(step[0])
        for before, word in pairwise(step):
            is_script = before.endswith("c") and step[0].endswith("sh")
            names.update(re.findall(r"[^\s;|&()'\"`]+", word) if is_script else [word])
    found: list[Path] = []
    for name in sorted(names):
        program = None if name.startswith("-") else locate(name, project, {"PATH": path})
        if program and (os.access(program, os.X_OK) or "node_modules" in program):
            _follow(Path(program), project, path, found)
    return found


def _follow(program: Path, project: Path, path: str, found: list[Path]) -> None:
    program = Path(os.path.realpath(program.parent), program.name)
    if program in found or not os.path.isfile(program):
        return
    found.append(program)
    following = []
    if _PYTHON.fullmatch(program.name) and _is_closed_venv(_prefix(program)):
        return  # The Python that it links to adds no packages.
    if program.is_symlink():
        following.append(program.parent / os.readlink(program))
    elif program.parent.name == "shims":
        following += sorted(program.parent.parent.glob(f"versions/*/bin/{program.name}"))
    else:
        for name in _interpreters(program):
            if interpreter := locate(name, project, {"PATH": path}):
                following.append(Path(interpreter))
    for each in following:
        _follow(each, project, path, found)


def _interpreters(script: Path) -> list[str]:
    """The programs in a script's first line. pip puts a long path into the second instead."""
    with suppress(OSError), script.open("rb") as stream:
        start = os.fsdecode(stream.read(1024))
        if long_path := re.match(r"#!/bin/sh\n'''exec' ['\"]?(/.*?)['\"]? \"\$0\"", start):
            return [long_path[1]]
        if start.startswith("#!"):
            return start[2:].partition("\n")[0].split()
    return []


def _prefix(program: Path) -> Path:
    """The folder that holds a program's own files."""
    for folder in reversed(program.parents):
        if folder.name == "node_modules":
            return folder
    if program.parent.name in ("bin", "sbin", "shims", "dist"):
        return program.parent.parent
    return program.parent


def is_shared_folder(folder: Path) -> bool:
    """Whether a folder holds the user's own things, and so cannot be one program's."""
    return os.path.realpath(folder) in _shared_folders(home_folder(), tempfile.gettempdir())


@cache
def _shared_folders(home: Path, temporary: str) -> set[str]:
    shared: set[str] = set()
    for each in (home / ".local/share", home / ".config", home / ".cargo", temporary, "/tmp"):
        real = Path(os.path.realpath(each))
        shared.update(map(str, (real, *real.parents)))
    return shared


def installed_folders(programs: Sequence[Path], path: str) -> list[Path]:
    """All that these programs, and any that they start from PATH, need to read."""
    folders = [*_manager_folders().values(), _user_base() / "lib"]
    folders += [home_folder() / each for each in _TOOL_FOLDERS]
    folders += [Path(sys.prefix), Path(sys.base_prefix)]
    for entry in map(Path, filter(os.path.isabs, path.split(os.pathsep))):
        folders.append(entry)
        if entry.name == "bin" and os.path.isdir(entry.parent / "lib"):
            folders += [entry.parent, entry.parent / "lib"]
    for program in programs:
        folders += [program, program.parent, _prefix(program), _prefix(program.resolve())]
    folders += editable_folders(package_folders(programs))
    present = filter(os.path.exists, dict.fromkeys(folders))
    return [folder for folder in present if not is_shared_folder(folder)]


def package_folders(programs: Sequence[Path]) -> list[Path]:
    """The folders of the packages that these programs can import."""
    folders: list[Path] = []
    for program in programs:
        prefix = _prefix(program)
        if _PYTHON.fullmatch(program.name):
            folders += _python_packages(prefix)
        elif prefix.name == "node_modules":
            folders.append(prefix)
    return sorted({Path(os.path.realpath(folder)) for folder in folders})


def _is_closed_venv(prefix: Path) -> bool:
    """Whether this is a virtual environment that imports only its own packages."""
    with suppress(OSError):
        return b"site-packages = true" not in (prefix / "pyvenv.cfg").read_bytes()
    return False


def _python_packages(prefix: Path) -> Iterator[Path]:
    prefixes = [prefix] if _is_closed_venv(prefix) else [prefix, prefix / "local", _user_base()]
    for each in prefixes:
        yield from each.glob("lib/py*/*-packages")


def editable_folders(packages: Sequence[Path]) -> list[Path]:
    """The folders elsewhere that `pip install -e` or `npm link` has added to these packages."""
    folders = []
    for folder in filter(os.path.isdir, packages):
        for entry in list(os.scandir(folder)):
            with suppress(OSError, ValueError, KeyError):
                if entry.is_symlink():
                    folders.append(Path(os.path.realpath(entry.path)))
                elif entry.name.endswith(".pth"):
                    lines = Path(entry.path).read_text("utf-8").splitlines()
                    folders += [Path(line) for line in lines if os.path.isabs(line)]
                elif entry.name.startswith("__editable___"):
                    # This finder of setuptools is named as the package's record is.
                    name = re.sub(r"^__editable___|_\d.*", "", entry.name)
                    for record in folder.glob(f"{name}-*.dist-info/direct_url.json"):
                        url = json.loads(record.read_bytes())["url"]
                        folders.append(Path(unquote(urlparse(url).path)))
    return sorted(folder for folder in folders if not is_shared_folder(folder))


def version_files(programs: Sequence[Path]) -> list[Path]:
    """The further files that tell which version of these programs runs."""
    files: list[Path] = []
    for program in programs:
        prefix = _prefix(program)
        if program.parent.name == "shims":
            files.append(prefix / "version")
        elif rustup := os.path.exists(program.with_name("rustup")) and _manager_folders().get(
            "RUSTUP_HOME"
        ):
            files += [rustup / "settings.toml", *rustup.glob("toolchains/*/lib/rustlib/*.toml")]
        elif not (_PYTHON.fullmatch(program.name) or is_shared_folder(prefix)):
            files += [*prefix.glob("*.jar"), *prefix.glob("lib/*.jar")]
    return sorted(set(files))
