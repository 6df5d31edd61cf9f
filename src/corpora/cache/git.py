"""Run git so that it never alters the user's repository, runs a hook, prompts or lingers.

A call to a remote honours the user's configuration, for its proxies and credentials. Any other
call sees no configuration but ours, so nothing of the user's can change a byte.
"""

import os
import selectors
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, cast
from urllib.parse import unquote

from corpora.cache.deadline import Deadline
from corpora.documents.urls import login_of, parse_url, without_secrets
from corpora.errors import FetchError
from corpora.system.processes import REPOSITORY_VARIABLES, end_group, supervised

_SETTINGS = {
    "core.fsmonitor": "",
    # A file that a power cut truncates fails verification, so waiting for the disk buys nothing.
    "core.fsync": "none",
    "core.hooksPath": os.devnull,
    "core.logAllRefUpdates": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_NO_PROMPT = {
    "GCM_INTERACTIVE": "never",
    "GIT_TERMINAL_PROMPT": "0",
    # Desktops set this to a dialog. GIT_ASKPASS and core.askPass are the user's choice, and stay.
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
}
_ISOLATED = {
    "GIT_ALLOW_PROTOCOL": "",  # A partial clone would otherwise fetch what it lacks.
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_CONFIG_NOSYSTEM": "1",
    "HOME": os.devnull,
    "XDG_CONFIG_HOME": os.devnull,
}
_CONFIG = b"[core]\n\trepositoryformatversion = 0\n\tbare = false\n"
_ATTRIBUTES = b"* -text -eol -ident -filter -working-tree-encoding\n"

Settings = Sequence[tuple[str, str]]
"""Keys and values of git's configuration, in order. A key may repeat."""


class Environment(NamedTuple):
    """The variables to set and to remove for a call, and settings that override the user's."""

    added: Mapping[str, str]
    removed: Sequence[str]
    settings: Settings


class GitResult(NamedTuple):
    ok: bool
    output: bytes
    stderr: str


def isolated(**variables: str) -> Environment:
    """Make the environment for local work: no network, and none of the user's configuration."""
    inherited = [name for name in os.environ if name.startswith("GIT_") and name != "GIT_EXEC_PATH"]
    return Environment(_ISOLATED | variables, inherited, ())


def online(settings: Settings, **variables: str) -> Environment:
    """Make the environment for a remote: the user's configuration, and `settings` over it."""
    return Environment(
        _NO_PROMPT | variables, [n for n in REPOSITORY_VARIABLES if n in os.environ], settings
    )


def with_login_apart(url: str) -> tuple[str, Settings, dict[str, str]]:
    """A URL without its token, and the settings and variables that give git the token instead.

    Git passes a URL on as an argument of another program, where any user could read it.
    """
    login, parsed = login_of(url), parse_url(url)
    # A short login with no password is a user's name, for which their own helper has the password.
    if not (parsed and parsed.scheme.startswith("http")) or (":" not in login and len(login) < 20):
        return url, (), {}
    user, _, password = login.partition(":")
    helper = (
        """!f() { printf 'username=%s\\npassword=%s\\n' "$CORPORA_USER" "$CORPORA_PASSWORD"; }; f"""
    )
    # The empty value drops the user's helpers, to which git would hand the password to store.
    site = f"{parsed.scheme}://{parsed.host}{parsed.port}"
    settings = [("credential.helper", ""), (f"credential.{site}.helper", helper)]
    variables = {"CORPORA_USER": unquote(user), "CORPORA_PASSWORD": unquote(password)}
    return without_secrets(url), settings, variables


def create_repository(git_dir: Path) -> None:
    """Lay out an empty SHA-1 repository. `git init` would consult templates and defaults."""
    for folder in ("info", "objects", "refs"):
        (git_dir / folder).mkdir(parents=True)
    (git_dir / "HEAD").write_bytes(b"ref: refs/heads/unborn\n")
    (git_dir / "config").write_bytes(_CONFIG)
    (git_dir / "info" / "attributes").write_bytes(_ATTRIBUTES)


def run(
    git_dir: Path | None, args: Sequence[str], env: Environment, deadline: Deadline
) -> GitResult:
    """Run git to its end, in `git_dir` or else the current folder's repository.

    Raises FetchError if it cannot start or misses the deadline.
    """
    with running(git_dir, args, env, deadline) as process:
        output, errors = _read_outputs(process)
    stderr = errors.decode("utf-8", "replace")
    if process.returncode < 0:
        stderr += f"\nfatal: git died: {signal.strsignal(-process.returncode)}"
    return GitResult(process.returncode == 0, output, stderr)


@contextmanager
def running(
    git_dir: Path | None, args: Sequence[str], env: Environment, deadline: Deadline
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start git with three pipes. At the deadline, its process group is killed."""
    if shutil.which("git") is None:
        raise FetchError("git is not on PATH. Install git 2.30 or later.")
    try:
        # Importing GitPython takes longer than verifying most trees, and it runs git.
        from git.cmd import Git
    except ImportError:
        raise FetchError("git does not work: run `git version` to see why.") from None

    variables = _variables(env)
    # GitPython can only add variables, and an empty GIT_DIR is not an unset one.
    unset = [f"-u{name}" for name in env.removed if name not in variables]
    place = [f"--git-dir={git_dir}"] if git_dir else []
    command = [*(["/usr/bin/env", *unset] if unset else []), "git", *place, *args]
    handle = Git().execute(
        command,
        as_process=True,
        istream=subprocess.PIPE,
        env=variables,
        start_new_session=True,
        # With SIGXFSZ still ignored, git reports a file size limit instead of dying in silence.
        restore_signals=False,
    )
    process = cast("subprocess.Popen[bytes]", handle.proc)
    alarm = threading.Timer(deadline.remaining, end_group, [process.pid])
    alarm.daemon = True
    try:
        with supervised(process):
            alarm.start()
            yield process
    finally:
        alarm.cancel()
        for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
            with suppress(BrokenPipeError):
                pipe.close()
    if process.returncode == -signal.SIGKILL and not deadline.remaining:
        raise deadline.missed("waiting for git")


def _read_outputs(process: "subprocess.Popen[bytes]") -> tuple[bytes, bytes]:
    """Read both outputs until git ends. An SSH or credential agent may keep them open longer."""
    while True:
        ended = process.poll() is not None
        try:
            return process.communicate(timeout=0.25)
        except subprocess.TimeoutExpired as partial:
            # On a busy machine, the time can pass before all that git wrote has been read.
            if ended and not _has_unread_output(process):
                return partial.stdout or b"", partial.stderr or b""


def _has_unread_output(process: "subprocess.Popen[bytes]") -> bool:
    with selectors.DefaultSelector() as selector:
        for pipe in (process.stdout, process.stderr):
            if pipe and not pipe.closed:
                selector.register(pipe, selectors.EVENT_READ)
        return bool(selector.select(0))


def parameters(settings: Settings) -> str:
    """Settings as git reads them from GIT_CONFIG_PARAMETERS."""
    pairs = (f"{key}={value}" for key, value in settings)
    return " ".join("'" + pair.replace("'", r"'\''") + "'" for pair in pairs)


def _variables(env: Environment) -> dict[str, str]:
    # Settings go where `git -c` puts them: an argument would bring a token to GitPython's log.
    name = "GIT_CONFIG_PARAMETERS"
    inherited = "" if name in env.removed else os.environ.get(name, "")
    ours = parameters([*_SETTINGS.items(), *env.settings])
    return {**env.added, "GIT_NO_REPLACE_OBJECTS": "1", name: f"{inherited} {ours}".lstrip()}
