"""What a stored build, environment or result depends on, beside its settings."""

import hashlib
import json
import os
import platform
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from corpora.documents.settings.command_lines import fill, placeholders
from corpora.tool.programs import locate

_PASSING_VARIABLES = re.compile(
    # These identify a run,
    r"(?:CORPORA|GITHUB|RUNNER|ACTIONS|CI|GITLAB|BUILDKITE|CIRCLE|SYSTEMD|DASK|PYTEST)(?:_.*)?"
    r"|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|MEMORY_PRESSURE_.*|Image(?:OS|Version)"
    # or belong to a terminal or a shell,
    r"|(?:SSH|XDG|DBUS|TERM|TMUX|VSCODE|ITERM|KITTY|WEZTERM|ALACRITTY|KONSOLE|GNOME|WT)(?:_.*)?"
    r"|_|PWD|OLDPWD|SHLVL|TMPDIR|COLUMNS|LINES|WINDOWID|STY|(?:WAYLAND_)?DISPLAY|XAUTHORITY"
    r"|COLORTERM|LS_COLORS|PS1|EDITOR|VISUAL|PAGER|GPG_TTY|SECURITYSESSIONID"
    # or say only where packages come from.
    r"|.*_(?:PROXY|proxy|TOKEN|OFFLINE|offline)|GOPROXY|(?i:npm_config_registry)|UV|UV_RUN_.*"
    r"|(?:UV|PIP)_(?:.*INDEX.*|FIND_LINKS|.*CACHE.*|.*TIMEOUT|.*_HOST|LINK_MODE)"
)


class Site(NamedTuple):
    """Where builds and environments are made, and for which run."""

    project: Path
    cache: Path
    renewal: str = ""
    """Names a run that wants them made afresh."""


def key_of(*parts: object) -> str:
    """A name for JSON values that no other values have."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def machine() -> list[object]:
    """What every step inherits. A variable, such as CFLAGS, counts unless it is known not to."""
    python = [sys.version, os.path.realpath(sys.executable)]
    variables = {k: v for k, v in os.environ.items() if not _PASSING_VARIABLES.fullmatch(k)}
    return [sys.platform, platform.machine(), python, variables]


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
    steps: Sequence[Sequence[str]], env: Mapping[str, str], site: Site
) -> dict[str, object]:
    """A digest of each program that the steps start, and of each project file that they name."""
    found: dict[str, object] = {}
    project = site.project
    words = [*(word for step in steps for word in step), *env.values()]
    for readings in named_paths(words, "root"):
        path = next((each for each in readings if os.path.exists(project / each)), readings[0])
        found[f"{{root}}/{path}"] = dict(_digests(project / path, site.cache))
    folders = env.get("PATH", os.environ.get("PATH", "")).split(os.pathsep)
    search = {"PATH": os.pathsep.join(filter(None, (_known(each, project) for each in folders)))}
    for step in steps:
        if (name := _known(step[0], project)) and (program := locate(name, project, search)):
            found[step[0]] = _digest(Path(program))
    return found


def _known(word: str, project: Path) -> str | None:
    """A word filled in, unless it names a folder that has a key of its own."""
    return None if set(placeholders(word)) - {"root"} else fill(word, {"root": str(project)})


def _digests(top: Path, cache: Path) -> Iterator[tuple[str, str | None]]:
    """All that a tool could read at or under a path: ignored files too, and through links."""
    pending, seen = [Path()], {os.path.realpath(cache): "{cache}"}
    while pending:
        name = pending.pop()
        if not os.path.isdir(path := top / name):
            yield str(name), _digest(path)
        elif (real := os.path.realpath(path)) in seen:
            yield str(name), seen[real]
        else:
            seen[real] = str(name)
            with suppress(OSError):
                inner = sorted({*os.listdir(path)} - {".git", "__pycache__"})
                pending += (name / each for each in inner)


def _digest(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            now = path.stat()
            return _file_digest(path, now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns)
    return None


@lru_cache(100_000)
def _file_digest(path: Path, *_version: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
