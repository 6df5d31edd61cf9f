"""The measured tool's own repository. It is only read: no checkout, index or ref is touched."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from corpora.cache.git import parameters, with_login_apart
from corpora.cache.store import alone, get_or_make, writable
from corpora.documents.settings.definitions import digest
from corpora.documents.urls import mask, without_secrets
from corpora.errors import BuildError, FetchError, UsageError
from corpora.model.text import printable
from corpora.system.processes import clean_environment, supervised

_URL = re.compile(r"[a-z][a-z0-9+]*://|[^/]+@[^/]+:")
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_GET_HISTORY = "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
_LOCAL = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": ""}
"""With no protocol allowed, a partial clone cannot fetch what it lacks into the user's .git."""
ONLINE = {"GIT_ALLOW_PROTOCOL": "as configured"}
"""The `env` for a call of `git` that may reach a remote."""


class Commit(NamedTuple):
    sha: str
    subject: str


class GitFailed(Exception):
    """Git refused. The message is the last that it said."""


def git(folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
    """Run git in a folder with the user's own settings, and give its output."""
    variables = clean_environment() | _LOCAL | dict(env)
    if ONLINE.items() <= env.items():
        del variables["GIT_ALLOW_PROTOCOL"]
        variables = clean_environment() | variables
    # Our own clones, and those that git keeps of submodules, are bare and safe.
    if {".corpora", ".git"}.intersection(folder.parts):
        arguments = ("-c", "safe.bareRepository=all", *arguments)
    process = subprocess.Popen(
        ["git", *arguments],
        cwd=folder,
        env=variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    with process, supervised(process):
        output, errors = process.communicate(stdin)
    if process.returncode:
        said = mask(errors.decode(errors="replace").strip())
        if "safe.directory" in said or "safe.bareRepository" in said:
            lines = [printable(line.strip()) for line in said.splitlines() if line.strip()]
            if "safe.bareRepository" in said:
                lines.append('Name a checkout or a file:// URL in "repo", or change that setting.')
            raise UsageError("\n".join(["git refuses to read the tool's repository:", *lines]))
        raise GitFailed(printable(said[-600:]))
    return output


def with_objects(folders: Sequence[str]) -> dict[str, str]:
    """The `env` for a call of `git` that also finds the objects in these folders."""
    quoted = (json.dumps(folder, ensure_ascii=False) for folder in folders)
    return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(quoted)}


class Repository(NamedTuple):
    """A folder of the tool's source. Only the files under it count, wherever its .git lies."""

    folder: Path
    offline: bool = False

    def _says(self, question: str) -> bool | None:
        """Git's answer to a question of `rev-parse`, or None outside a repository."""
        try:
            return git(self.folder, "rev-parse", question).strip() == b"true"
        except GitFailed:
            return None

    @property
    def is_bare(self) -> bool | None:
        return self._says("--is-bare-repository")

    @property
    def prefix(self) -> str:
        """The folder's path within its repository: empty, or ending with a slash."""
        return os.fsdecode(git(self.folder, "rev-parse", "--show-prefix")).removesuffix("\n")

    def objects(self, options: Sequence[str] = ()) -> list[str]:
        """The folder of its objects, and then those that it borrows from."""
        own = os.fsdecode(git(self.folder, *options, "rev-parse", "--git-path", "objects"))
        folders = [os.path.realpath(self.folder / own.removesuffix("\n"))]
        if os.path.exists(f"{folders[0]}/info/alternates"):
            counts = git(self.folder, *options, "-c", "core.quotePath=off", "count-objects", "-v")
            folders += re.findall(r"^alternate: (/.*)", os.fsdecode(counts), re.M)
        return folders

    def objects_for(self, sha: str, prefix: str, cache: Path, options: Sequence[str]) -> list[str]:
        """Folders with all of a commit's files. What a partial clone lacks goes into the cache."""
        folders = self.objects(options)
        try:
            pattern = r"^remote\..*\.promisor$|^extensions\.partialclone$"
            key, value = git(self.folder, *options, "config", "--get-regexp", pattern).split()[:2]
        except GitFailed:
            return folders
        remote = os.fsdecode(key[7:-9] if key.startswith(b"remote.") else value)
        root = writable(cache)
        with get_or_make(root, "repository", digest(folders), lambda _: None) as fetched:
            env = with_objects(folders) | {"GIT_OBJECT_DIRECTORY": str(fetched)}
            wanted = f"{sha}:{prefix}" if prefix else sha
            listing = ("rev-list", "--objects", "--missing=print", "--no-walk", wanted, "--")
            missing = re.findall(
                rb"^\?(\w+\n)", git(self.folder, *options, *listing, env=env), re.M
            )
            lacks = f"the tool's repository is a partial clone that lacks files of {sha[:12]}"
            if missing and self.offline:
                raise FetchError(f"{lacks}, which --offline cannot fetch. Run once without it.")
            if missing:
                fetch = (
                    *("-c", "fetch.negotiationAlgorithm=noop", "-c", "fetch.writeCommitGraph=no"),
                    *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"),
                    # Without --keep, git would renew the times of the user's equal objects.
                    *("--keep", "--recurse-submodules=no", "--no-filter", "--stdin", "--", remote),
                )
                try:
                    git(self.folder, *options, *fetch, stdin=b"".join(missing), env=env | ONLINE)
                except GitFailed as error:
                    raise BuildError(f"{lacks}, and they cannot be fetched: {error}") from None
        return [*folders, str(fetched)]

    def is_branch(self, revision: str) -> bool:
        name = git(self.folder, "rev-parse", "--verify", "--symbolic-full-name", revision)
        return name.startswith((b"refs/heads/", b"refs/remotes/"))

    def merge_base(self, commit: Commit) -> Commit | None:
        """The last commit that the checkout shares with another, if the history shows one."""
        try:
            heads = ["HEAD"]
            with suppress(GitFailed):  # The working tree has what an unfinished merge brought.
                heads += git(self.folder, "rev-parse", "--verify", "MERGE_HEAD").decode().split()
            return self.commit(git(self.folder, "merge-base", commit.sha, *heads).decode().strip())
        except GitFailed:
            return None

    def commit(self, revision: str) -> Commit:
        """Look up a branch, a tag or any other name that git has for a commit."""
        try:
            asked = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
            sha = git(self.folder, "rev-parse", *asked).decode().strip()
            return self._log("-1", sha)[0]
        except (GitFailed, ValueError):
            raise UsageError(self._why_missing(revision)) from None

    def _why_missing(self, revision: str) -> str:
        name, shallow = printable(revision), self._says("--is-shallow-repository")
        if shallow is None:
            advice = 'Set "repo" in the "build" table.'
            return f'{self.folder} is in no git repository, so it has no "{name}". {advice}'
        advice = "Check its spelling, or get it with `git fetch`."
        if git(self.folder, "for-each-ref", f"refs/remotes/origin/{revision}"):
            advice = f'Did you mean "origin/{name}"?'
        elif shallow:
            advice = f"The clone is shallow. {_GET_HISTORY}"
            advice += f" For one branch or tag, `git fetch origin {name}:{name}` is enough."
        return f'the tool\'s repository has no commit "{name}". {advice}'

    def history(self, base: Commit, head: Commit) -> list[Commit]:
        """The base, and then the head's first-parent commits that it lacks, oldest first."""
        try:
            git(self.folder, "merge-base", "--is-ancestor", base.sha, head.sha)
        except GitFailed:
            advice = "Name one that is, such as the one that `git merge-base` prints."
            if self._says("--is-shallow-repository"):
                advice = f"The clone is shallow. {_GET_HISTORY}"
            raise UsageError(
                f"{base.sha[:12]} is no ancestor of {head.sha[:12]}. {advice}"
            ) from None
        return [base, *self._log("--first-parent", "--reverse", f"{base.sha}..{head.sha}")]

    def _log(self, *arguments: str) -> list[Commit]:
        listed = git(self.folder, "rev-list", "--encoding=UTF-8", "--format=%s", *arguments, "--")
        entries = re.findall(
            r"^commit ([0-9a-f]{40,})\n(?:(?!commit [0-9a-f]{40,}$)(.*)\n)?",
            listed.decode(errors="replace"),
            re.M,
        )
        return [Commit(*entry) for entry in entries]


@contextmanager
def open_repository(
    repo: str, project: Path, cache: Path, wanted: Sequence[str | None], *, offline: bool
) -> Iterator[Repository]:
    """A folder from the project's root, or a cached clone of a URL that has these revisions."""
    if not _URL.match(repo):
        if not (folder := project / Path(repo).expanduser()).is_dir():
            raise UsageError(
                f'"repo" of the "build" table, "{printable(repo)}", is no folder. Correct it.'
            )
        yield Repository(folder.resolve(), offline)
        return

    def update(clone: Path) -> None:
        if offline:
            raise FetchError(f"--offline cannot fetch {mask(repo)}. Run once without it.")
        try:
            refs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", "+HEAD:refs/default")
            address, login, env = with_login_apart(repo)
            inherited = os.environ.get("GIT_CONFIG_PARAMETERS", "")
            env |= ONLINE | {"GIT_CONFIG_PARAMETERS": f"{inherited} {parameters(login)}".strip()}
            if not (clone / "HEAD").exists():
                # Unlike `init`, this finds out which hash function the repository uses.
                git(clone, "clone", "--quiet", "--bare", "--template=", "--", address, ".", env=env)
                git(clone, "config", "remote.origin.url", without_secrets(repo))
            fetch = ("fetch", "--quiet", "--prune", "--no-write-fetch-head")
            git(clone, *fetch, "--", address, *refs, env=env)
            git(clone, "update-ref", "--no-deref", "HEAD", "refs/default")
        except GitFailed as error:
            raise FetchError(f"cannot fetch the tool from {mask(repo)}: {error}") from None
        fetched.append(clone)

    fetched: list[Path] = []
    root = cache if offline else writable(cache)
    with get_or_make(root, "repository", digest(repo), update) as clone:
        # A commit's id always means the same, while a branch may have moved.
        if not (fetched or offline or all(_has(clone, each) for each in wanted)):
            with alone(clone):
                update(clone)
        yield Repository(clone, offline)


def _has(clone: Path, revision: str | None) -> bool:
    if not _COMMIT_ID.fullmatch(revision or ""):
        return False
    return b" commit " in git(clone, "cat-file", "--batch-check", stdin=f"{revision}\n".encode())
