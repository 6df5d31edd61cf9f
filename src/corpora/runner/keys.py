"""What a stored build, environment or result depends on, beside its settings."""

import hashlib
import json
import os
import platform
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from corpora.cache.layout import results_dir
from corpora.documents.settings.command_lines import fill, placeholders
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.sandbox import SandboxSetting, SandboxSettings
from corpora.errors import CorporaError
from corpora.system.confinement import unenforced
from corpora.system.files import walk, write_atomically
from corpora.tool.installations import (
    SYSTEM_FOLDERS,
    editable_folders,
    package_folders,
    programs_in,
    version_files,
)
from corpora.tool.programs import locate
from corpora.tool.sandbox import checkout_of, listed_paths, named_outside_home
from corpora.tool.variables import tool_variables

_SET_BY_SHELLS = {"_", "PWD", "OLDPWD", "SHLVL"}
_LARGEST_HASHED = 1024 * 1024
"""Of a larger file of an installed package, only the size counts, beside its package's record."""
_contents: dict[str, str] = {}


class BuildSite(NamedTuple):
    """Where builds and environments are made, and for which run."""

    project: Path
    cache: Path
    renewal: str = ""
    """Names a run that wants them made afresh."""
    memory: dict[object, object] | None = None
    """What one run has found out about the installed packages, so that it looks only once."""


def key_of(*parts: object) -> str:
    """A name for JSON values that no other values have."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def machine(sandbox: SandboxSetting) -> list[object]:
    """The system, and the variables that every step gets."""
    python = [sys.version, os.path.realpath(sys.executable)]
    if isinstance(sandbox, SandboxSettings):
        variables = tool_variables(sandbox.env)
    else:
        variables = {k: v for k, v in os.environ.items() if k not in _SET_BY_SHELLS}
    return [sys.platform, platform.machine(), python, variables, unenforced()]


def conditions(sandbox: SandboxSetting, site: BuildSite) -> list[object]:
    """The machine, and the state of all that the sandbox's table lets a step read."""
    if not isinstance(sandbox, SandboxSettings):
        return machine(sandbox)
    readable = listed_paths(sandbox.read, site.project)
    states = [_once(site, _state, Path(path)) for path in readable]
    return [*machine(sandbox), sandbox.model_dump(), states]


def search_path(settings: MeasurerSettings, project: Path) -> str:
    """A measurer's PATH, as far as it is known before a run."""
    own = [known_word(each, project) for each in settings.env.get("PATH", "").split(os.pathsep)]
    return os.pathsep.join(filter(None, own)) or os.environ.get("PATH", os.defpath)


def installed_packages(
    settings: MeasurerSettings, steps: Sequence[Sequence[str]], site: BuildSite
) -> object:
    """A digest of the programs that steps may start, and of the packages that those can import."""
    project = site.project
    known = [[known_word(word, project) or os.devnull for word in step] for step in steps]
    path = search_path(settings, project)
    programs = programs_in(known, project, path)
    packages = package_folders(programs)
    if any(program.name == "node" for program in programs):
        packages.append(project / "node_modules")
    folders = [*packages, *version_files(programs)]

    words = [word for step in known for word in step]
    words += [value for name, value in settings.env.items() if name != "PATH"]
    # The project's own files count where they are named, and the tool changes what it may write.
    left_out = [str(checkout_of(project)), "/dev", "/proc", "/sys"]
    if isinstance(settings.sandbox, SandboxSettings):
        left_out += listed_paths(settings.sandbox.write, project)
    for each in (*editable_folders(packages), *map(Path, named_outside_home(words))):
        if str(each) not in SYSTEM_FOLDERS and not any(map(each.is_relative_to, left_out)):
            folders.append(each)

    # A script under {source} or {build} may start Python too. Its packages count by their versions.
    usual = package_folders(programs_in([["python3"]], project, path))
    versions = [sorted({*os.listdir(folder)} - {"__pycache__"}) for folder in usual]
    contents = [_once(site, partial(_content, site.cache), folder) for folder in folders]
    return [[file_digest(program) for program in programs], contents, versions]


def _once(site: BuildSite, look: Callable[[Path], str], path: Path) -> object:
    memory = {} if site.memory is None else site.memory
    name = (look is _state, path)
    if name not in memory:
        memory[name] = look(path)
    return memory[name]


def _files(top: Path) -> list[tuple[str, int, int]]:
    """The name, the size and the time of each file at or under a path."""
    found = []
    with suppress(OSError):
        entries = (
            walk(top, {".git", "__pycache__", ".cache"}.__contains__) if top.is_dir() else [top]
        )
        for entry in entries:
            if entry.is_file():
                status = entry.stat()
                found.append((os.fspath(entry), status.st_size, status.st_mtime_ns))
    return sorted(found)


def _state(top: Path) -> str:
    return key_of(_files(top))


def _content(cache: Path, top: Path) -> str:
    """A digest that a fresh installation of the same packages shares, as in each run of CI."""
    files = _files(top)
    state = key_of(files)

    kept = results_dir(cache) / f"packages-{state}"
    if state not in _contents:
        with suppress(OSError):
            _contents[state] = kept.read_text("ascii")
            kept.touch()
    if state not in _contents:
        digest = hashlib.sha256()
        for name, size, _ in files:
            digest.update(os.fsencode(f"{name}\0{size}\0"))
            if size <= _LARGEST_HASHED:
                with suppress(OSError), open(name, "rb") as stream:
                    digest.update(stream.read())
        _contents[state] = digest.hexdigest()
        with suppress(CorporaError):  # The cache may be read-only.
            write_atomically(kept, _contents[state].encode())
    return _contents[state]


def named_paths(words: Iterable[str], placeholder: str) -> Iterator[list[str]]:
    """For each use of a folder's placeholder, the paths under it that it may mean, longest first.

    A path ends with its word, or where a separator or a wildcard starts. "" is the whole folder.
    """
    for word in words:
        for use in re.finditer(rf"\{{{placeholder}\}}(?=/?(.*))", word):
            rest = use[1] if word.startswith("/", use.end()) else ""
            whole = re.sub(r"/?[^/\s]*[*?\[{$].*", "", rest)
            cuts = [whole[: cut.start()] for cut in re.finditer(r"[\s:;,\"'|&<>)]", whole)]
            yield [rest, whole, *reversed(cuts)]


def project_files(
    steps: Sequence[Sequence[str]], env: Mapping[str, str], site: BuildSite
) -> dict[str, object]:
    """A digest of each program that the steps start, and of each project file that they name."""
    found: dict[str, object] = {}
    project = site.project
    words = [*(word for step in steps for word in step), *env.values()]
    for readings in named_paths(words, "root"):
        path = next((each for each in readings if os.path.exists(project / each)), readings[0])
        found[f"{{root}}/{path}"] = dict(digests_under(project / path, site.cache))
    folders = env.get("PATH", os.environ.get("PATH", "")).split(os.pathsep)
    search = {
        "PATH": os.pathsep.join(filter(None, (known_word(each, project) for each in folders)))
    }
    for step in steps:
        if (name := known_word(step[0], project)) and (program := locate(name, project, search)):
            found[step[0]] = file_digest(Path(program))
    return found


def known_word(word: str, project: Path) -> str | None:
    """A word filled in, unless it names a folder that has a key of its own."""
    return None if set(placeholders(word)) - {"root"} else fill(word, {"root": str(project)})


def digests_under(
    top: Path, cache: Path, skipped: Sequence[str] = ()
) -> Iterator[tuple[str, str | None]]:
    """All that a tool could read at or under a path: ignored files too, and through links."""
    pending, seen = [Path()], {os.path.realpath(cache): "{cache}"}
    while pending:
        name = pending.pop()
        if not os.path.isdir(path := top / name):
            yield str(name), file_digest(path)
        elif (real := os.path.realpath(path)) in seen:
            yield str(name), seen[real]
        else:
            seen[real] = str(name)
            with suppress(OSError):
                inner = sorted({*os.listdir(path)} - {".git", "__pycache__", *skipped})
                pending += (name / each for each in inner)


def file_digest(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            now = path.stat()
            return _hashed(path, now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns)
    return None


@lru_cache(100_000)
def _hashed(path: Path, *_version: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
