"""What the steps of a run can see and do: their variables, their files and the network.

As a program, `python -m corpora.tool.sandbox JSON COMMAND...` runs a command in the sandbox that
the JSON describes. That is how a replay gets the conditions of the run.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from pathlib import Path

from corpora.documents.settings.command_lines import fill
from corpora.system import commands
from corpora.system.confinement import Confinement, Permissions
from corpora.tool import variables
from corpora.tool.installations import (
    SYSTEM_FOLDERS,
    home_folder,
    installed_folders,
    is_shared_folder,
)

_CREDENTIALS = (".git", ".git-credentials", ".netrc")
_DOWNLOAD_CACHES = {
    "UV_CACHE_DIR": "uv",
    "PIP_CACHE_DIR": "pip",
    "npm_config_cache": "npm",
    "CARGO_HOME": "cargo",
    "GOMODCACHE": "go-modules",
    "GOCACHE": "go-build",
}
_ABSOLUTE_PATH = re.compile(r"(?:file://|(?<![\w:/.~}]))(/[^\s'\",;:<>]+)")


@dataclass(frozen=True)
class Sandbox:
    """The conditions of some steps. Every path is absolute."""

    base: str
    """The run's own folder."""
    project: str
    programs: Sequence[str]
    search_path: str
    passed: Sequence[str]
    """Patterns for the names of the user's variables that are passed on."""
    named: Sequence[str]
    """What the command names. Unlike with `read`, the hidden parts stay hidden."""
    read: Sequence[str]
    write: Sequence[str]
    linked: Sequence[str]
    """Those of `read` and `write` that the tool also finds in its own home folder."""
    hidden: Sequence[str]
    """What stays hidden even if it lies in the project, or in another folder that can be read."""
    network: bool
    installs: bool
    downloads: str = ""
    """Where package managers keep what they download, if that is to outlast the run."""

    @property
    def home(self) -> Path:
        return Path(self.base, "home")

    @cached_property
    def _from_user(self) -> dict[str, str]:
        found = variables.tool_variables(self.passed)
        if self.network or self.installs:
            found |= variables.network_variables(installs=self.installs)
        return found

    @cached_property
    def variables(self) -> dict[str, str]:
        # Java takes neither folder from the usual variables.
        java = f'-Duser.home="{self.home}" -Djava.io.tmpdir="{self.base}/tmp" -XX:-UsePerfData'
        own = {
            "HOME": str(self.home),
            "TMPDIR": f"{self.base}/tmp",
            "JAVA_TOOL_OPTIONS": f"{java} {self._from_user.get('JAVA_TOOL_OPTIONS', '')}".strip(),
        }
        if self.installs:
            # With hard links, an edit of an installed file would also be one of uv's cache.
            own["UV_LINK_MODE"] = "copy"
        if self.downloads:
            for name, folder in _DOWNLOAD_CACHES.items():
                own[name] = f"{self.downloads}/{folder}"
        return self._from_user | own

    @cached_property
    def _settings_files(self) -> dict[str, Path]:
        return variables.settings_files() if self.installs else {}

    @cached_property
    def _settings_texts(self) -> list[str]:
        if not self.installs:
            return []
        files = [*self._settings_files.values(), Path(self.project, "uv.toml")]
        files += [
            Path(value) for name, value in self._from_user.items() if "CONFIG" in name.upper()
        ]
        texts = [os.fsdecode(path.read_bytes()) for path in files if os.path.isfile(path)]
        return [*texts, variables.cargo_sources()]

    def secrets(self) -> set[str]:
        return variables.secrets_in(self._from_user, self._settings_texts)

    def launcher(self) -> list[str]:
        """The words that run a command in this sandbox, when they are put before it."""
        return [sys.executable, "-P", "-m", "corpora.tool.sandbox", json.dumps(asdict(self))]

    def enter(self) -> Confinement:
        """Furnish the home folder, and confine a thread that will start the steps."""
        self.home.mkdir(exist_ok=True)
        links = dict(self._settings_files)
        for path in self.write:
            with suppress(OSError):
                os.makedirs(path)
        home = os.path.abspath(os.path.expanduser("~"))
        for linked in map(Path, sorted(self.linked)):
            for each in linked.iterdir() if str(linked) == home else [linked]:
                if each.is_relative_to(home):
                    links[str(each.relative_to(home))] = each
        for name, target in links.items():
            link = self.home / name
            if Path(os.path.realpath(link.parent)).is_relative_to(os.path.realpath(self.home)):
                with suppress(FileExistsError):
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(target)
        # Cargo needs these also after the download, to find the crates again.
        if self.installs and (sources := variables.cargo_sources()):
            cargo = Path(self.variables.get("CARGO_HOME", self.home / ".cargo"))
            if not cargo.is_symlink():
                cargo.mkdir(exist_ok=True)
                (cargo / "config.toml").unlink(missing_ok=True)
                (cargo / "config.toml").write_text(sources, "utf-8")
        return Confinement(self.access)

    def leave(self, confinement: Confinement) -> None:
        """End what the steps left running, and take the user's settings out of the home folder."""
        confinement.close()
        for name, target in self._settings_files.items():
            with suppress(OSError):
                if (self.home / name).readlink() == target:
                    (self.home / name).unlink()

    @cached_property
    def access(self) -> Permissions:
        home = home_folder()
        checkout = checkout_of(Path(self.project))
        installed = installed_folders([*map(Path, self.programs)], self.search_path)
        hidden = [home, Path(tempfile.gettempdir()), *map(Path, self.hidden)]
        hidden = [each for each in (*hidden, *_user_folders()) if each != checkout]
        hidden += _credentials_in(checkout)
        for folder in installed:
            if os.path.isdir(f"{folder}/.git"):
                hidden += [folder / name for name in _CREDENTIALS]
        folders = [*map(Path, (*SYSTEM_FOLDERS, *self.named)), commands.NODE_PRELOAD, *installed]
        if checkout == home:
            folders += [each for each in home.iterdir() if not each.name.startswith(".")]
        else:
            folders.append(checkout)
        if self.network or self.installs:
            settings = variables.network_variables(installs=self.installs).values()
            folders += paths_in([*settings, *self._settings_texts])
        if self.installs:
            # Cargo also looks for this file above its working folder, which may lie under home.
            folders += [*self._settings_files.values(), variables.cargo_settings_file()]
        read, list_only = _without(folders, hidden)
        write = [Path(each) for each in (self.base, self.downloads, *self.write) if each]
        read += map(Path, self.read)
        return Permissions(read, write, list_only, self.network or self.installs)


def listed_paths(paths: Sequence[str], project: Path) -> list[str]:
    """The absolute paths that the entries of `read` or `write` stand for."""
    filled = [os.path.expanduser(fill(path, {"root": str(project)})) for path in paths]
    return [os.path.abspath(project / path) for path in filled]


def named_outside_home(words: Iterable[str]) -> list[str]:
    """The paths that a command names, such as a file of settings. Home stays closed."""
    names = [name for word in words for name in (word, *re.split("[=:]", word))]
    paths = [Path(name) for name in names if os.path.isabs(name) and os.path.exists(name)]
    return [
        str(path)
        for path in dict.fromkeys(paths)
        if not (is_shared_folder(path) or path.resolve().is_relative_to(home_folder()))
    ]


def _user_folders() -> list[Path]:
    """The user's settings, caches and sockets, which may lie outside the home folder."""
    names = [name for name in os.environ if re.fullmatch("XDG_(?:.*_HOME|RUNTIME_DIR)", name)]
    return [Path(os.environ[name]) for name in names if os.path.isabs(os.environ[name])]


def paths_in(texts: Iterable[str]) -> list[Path]:
    """The existing files and folders that texts name by an absolute path or a file URL."""
    found = []
    for text in texts:
        for name in (text, *_ABSOLUTE_PATH.findall(text)):
            if os.path.isabs(name) and os.path.exists(name) and not is_shared_folder(Path(name)):
                found.append(Path(name))
    return found


def checkout_of(project: Path) -> Path:
    """The working tree that the project is a part of, or else the project."""
    project = Path(os.path.realpath(project))
    for folder in (project, *project.parents):
        if is_shared_folder(folder):
            break
        if os.path.exists(folder / ".git"):
            return folder
    return project


def _credentials_in(checkout: Path) -> list[Path]:
    """Git's own files in a checkout, and in the repositories that were cloned into it."""
    found = [checkout / name for name in _CREDENTIALS]
    return [*found, *checkout.glob("*/.git/"), *checkout.glob("*/*/.git/")]


def _without(folders: Sequence[Path], hidden: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The paths that cover the folders apart from what is hidden, and the folders that were split.

    Landlock can only permit. So a folder that holds something hidden is replaced by its entries.
    """
    real = {os.path.realpath(path) for path in hidden if os.path.lexists(path)}
    holders = {str(parent) for path in real for parent in Path(path).parents}
    pending = sorted({os.path.realpath(folder) for folder in {*folders} if os.path.exists(folder)})
    whole, split = [], []
    while pending:
        path = pending.pop()
        if path in real:
            continue
        if path not in holders:
            whole.append(Path(path))
            continue
        # The right to list a folder extends to all under it, and names in home are private too.
        if not home_folder().is_relative_to(path):
            split.append(Path(path))
        with suppress(OSError), os.scandir(path) as entries:
            pending += [entry.path for entry in entries if not entry.is_symlink()]
    return whole, split


def _replay(description: str, command: Sequence[str]) -> int:
    sandbox = Sandbox(**json.loads(description))
    env = commands.with_blocking_node(sandbox.variables)
    with closing(sandbox.enter()) as confinement:
        start = partial(subprocess.Popen, command, env=env, stdin=subprocess.DEVNULL)
        status = confinement.call(start).wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(_replay(sys.argv[1], sys.argv[2:]))
