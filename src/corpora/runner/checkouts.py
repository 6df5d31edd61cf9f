"""Writing a revision of the tool into a folder, as a checkout with a small .git of its own.

That .git borrows the objects of the user's repository, and has its tags but none of its settings.
Finished checkouts share their equal files through hard links into a pool.
"""

import io
import os
import shutil
import tarfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from corpora.cache.git import parameters
from corpora.errors import BuildError
from corpora.model.text import printable, some
from corpora.runner.keys import key_of
from corpora.runner.repository import ONLINE, GitFailed, git
from corpora.runner.sources import LINK, Origin, Revision, SourceFile, blob_id
from corpora.system.files import make_folders, remove_tree, scratch_folder

_CONVERSIONS = r"^(filter\..*|core\.(autocrlf|eol))$"
_DOWNLOADS = r"^(lfs\.(url|.*access)|remote\..*\.(url|lfsurl)|(credential|http|url)\..*)$"
_POOLED_NS = 1_600_000_000 * 10**9
"""The time of every file in a pool. One with another time has been written to, and is not used."""


def pool_names(revision: Revision) -> dict[str, str]:
    """By path, a name that only files with the same content and mode have."""
    rules: list[object] = [
        (file.path, file.blob) for file in revision.files if file.path.endswith(".gitattributes")
    ]
    for origin in revision.origins if not revision.archive else ():
        settings = _settings(origin, _CONVERSIONS)
        rules += [each for each in settings if rules or each[0].startswith("core.")]
        if revision.prefix:  # The folders above the tool's may have attributes too.
            above = [f"{each}/.gitattributes" for each in Path(revision.prefix).parents]
            listing = ("ls-tree", "--full-tree", origin.sha, "--", *map(os.path.normpath, above))
            rules += os.fsdecode(git(origin.folder, "--work-tree=.", *listing)).splitlines()
    converted, names = rules and key_of(rules), {}
    for file in revision.files:
        if file.mode != LINK:
            conversion = [converted, file.path] if converted and not file.original else None
            names[file.path] = key_of(file.blob, file.mode, file.private, conversion)
    return names


def link_from_pool(pool: Path, names: dict[str, str], source: Path) -> set[str]:
    """Link the files that the pool has into a new folder, and say which they are."""
    make_folders(source, names)
    linked = set()
    for path, name in names.items():
        with suppress(OSError):
            if (pool / name).stat().st_mtime_ns == _POOLED_NS:
                os.link(pool / name, source / path)
                linked.add(path)
    return linked


def share(pool: Path, names: dict[str, str], source: Path) -> None:
    """Swap each of these files for the pool's, or else give it to the pool."""
    spare = source / f".{os.urandom(8).hex()}"
    for path, name in names.items():
        with suppress(OSError):  # Where a link cannot be made, the file stays a copy.
            pooled = pool / name
            if pooled.exists() and pooled.stat().st_mtime_ns == _POOLED_NS:
                if not pooled.samefile(source / path):
                    os.link(pooled, spare)
                    os.replace(spare, source / path)
            else:
                pooled.unlink(missing_ok=True)
                os.utime(source / path, ns=(_POOLED_NS, _POOLED_NS))
                os.link(source / path, pooled)


def check_out(
    revision: Revision, top: Path, inputs: Collection[str], present: Collection[str] = ()
) -> None:
    """Write the files that are not yet `present`. The tool's own go under its prefix in `top`."""
    source = top / revision.prefix
    source.mkdir(parents=True, exist_ok=True)
    if not revision.commit:
        top.chmod(0o700)
    if revision.archive:
        with tarfile.open(fileobj=io.BytesIO(revision.archive)) as archive:
            archive.extraction_filter = lambda member, _: member  # `packed` made it.
            for member in archive:
                if os.path.relpath(top / member.name, source) not in present:
                    archive.extract(member, top)
                    os.utime(top / member.name, follow_symlinks=False)
        return
    wanted = [file for file in revision.files if file.path not in present]
    make_folders(source, (file.path for file in wanted))
    from_git = {revision.prefix + file.path for file in wanted if not file.original}
    needed = {revision.prefix + path for path in inputs}
    try:
        # A submodule comes before the repository that holds it, and takes its own files.
        for origin in sorted(revision.origins, key=lambda each: each.place, reverse=True):
            own = {path for path in from_git if path.startswith(origin.place)}
            from_git -= own
            _make_repository(origin, top / origin.place, "" if origin.place else revision.prefix)
            if own:
                _let_git_write(origin, top / origin.place, own, needed, revision.offline)
    except GitFailed as error:
        raise BuildError(f"git cannot check out the tool's files: {error}") from None
    # Links come last, so that none is written through.
    for file in sorted(wanted, key=lambda file: file.mode == LINK):
        if file.original:
            _copy(file, revision.contents.get(file.path), source / file.path)


def _copy(file: SourceFile, content: bytes | None, target: Path) -> None:
    assert file.original is not None
    if file.mode == LINK:
        target.symlink_to(os.fsdecode(content or b""))
        return
    if content is not None:
        target.write_bytes(content)
    else:
        with suppress(FileNotFoundError):
            shutil.copyfile(file.original, target)
        if not target.exists() or blob_id(target, file.blob) != file.blob:
            raise BuildError(f"{printable(file.path)} changed just now. Run the command again.")
    target.chmod(file.mode & (0o700 if file.private else 0o777))


def _own_git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git in one of our checkouts, with no hook and no watcher of the user's."""
    off = ("-c", f"core.hooksPath={folder}/.git/hooks", "-c", "core.fsmonitor=")
    return git(folder, *off, "-c", "core.sparseCheckout=false", *arguments, stdin=stdin)


def _make_repository(origin: Origin, folder: Path, prefix: str) -> None:
    dot_git = folder / ".git"
    for each in ("objects/info", "refs"):
        (dot_git / each).mkdir(parents=True)
    config = "[core]\n\trepositoryformatversion = 0\n"
    if len(origin.sha) == 64:
        config = "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
    tags = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (dot_git / "config").write_text(config, "ascii")
    (dot_git / "HEAD").write_text(f"{origin.sha}\n", "ascii")
    (dot_git / "packed-refs").write_bytes(git(origin.folder, "--work-tree=.", *tags))
    (dot_git / "objects/info/alternates").write_bytes(_joined(origin.objects, b"\n"))
    with suppress(FileNotFoundError):
        shutil.copyfile(Path(origin.objects[0]).with_name("shallow"), dot_git / "shallow")
    _own_git(folder, "read-tree", "HEAD")
    if prefix:  # The rest of the repository is not there, and must not look deleted.
        others = _own_git(folder, "ls-files", "-z", "--", f":(exclude,literal){prefix}")
        _own_git(folder, "update-index", "--skip-worktree", "-z", "--stdin", stdin=others)


def _let_git_write(
    origin: Origin, folder: Path, paths: set[str], needed: set[str], offline: bool
) -> None:
    settings = _settings(origin, _CONVERSIONS)
    if not any(key.startswith("filter.lfs.") for key, _ in settings):
        listed = os.fsdecode(_own_git(folder, "ls-files", "-z", ":(attr:filter=lfs)"))
        if large := sorted({origin.place + path for path in listed.split("\0")} & paths & needed):
            raise BuildError(
                f"Git LFS holds {some(large)}, and is not set up. Run `git lfs install`, "
                'or leave those files out of "inputs".'
            )
    # Git LFS takes what it can from beside the borrowed objects, and downloads the rest.
    settings += [("lfs.url", "file:///offline")] if offline else _settings(origin, _DOWNLOADS)
    settings += [("core.hooksPath", f"{folder}/.git/hooks"), ("core.fsmonitor", "")]
    settings += [("core.bigFileThreshold", "1m"), ("core.packedGitLimit", "32m")]
    settings += [("core.packedGitWindowSize", "8m"), ("core.deltaBaseCacheLimit", "16m")]
    env = {"GIT_CONFIG_PARAMETERS": parameters(settings), "GIT_LFS_SKIP_SMUDGE": "0"}
    names = _joined(sorted(path.removeprefix(origin.place) for path in paths), b"\0")
    command = ("checkout-index", "--index", "--force", "-z", "--stdin")
    git(folder, *command, stdin=names, env=env if offline else env | ONLINE)
    for each in ("lfs", "hooks"):
        remove_tree(folder / ".git" / each)


def _settings(origin: Origin, pattern: str) -> list[tuple[str, str]]:
    """The user's settings whose keys match. They reach git through a variable, never a file."""
    try:
        listed = git(origin.folder, "--work-tree=.", "config", "-z", "--get-regexp", pattern)
    except GitFailed:
        return []
    entries = (entry.partition("\n") for entry in os.fsdecode(listed).split("\0")[:-1])
    return [(key, value if has_value else "true") for key, has_value, value in entries]


def _joined(names: Iterable[str], end: bytes) -> bytes:
    return b"".join(os.fsencode(name) + end for name in names)


def packed(revision: Revision, inputs: Collection[str]) -> Revision:
    """The same with its checkout in it, whose .git then has the commits and tags of its own."""
    with scratch_folder() as scratch:
        check_out(revision, top := scratch / "top", inputs)
        for origin in revision.origins:
            folder, listing = top / origin.place, ("rev-list", "--objects", "--missing=allow-any")
            objects = _own_git(folder, *listing, "--filter=tree:0", "--all")
            objects += _own_git(folder, *listing, "--filter=blob:none", "--no-walk", "HEAD")
            _own_git(folder, "pack-objects", "--quiet", ".git/objects/pack/pack", stdin=objects)
            (folder / ".git/objects/info/alternates").unlink()
        with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
            archive.add(top, ".")
    return replace(revision, origins=(), contents={}, archive=stream.getvalue())


def outward_links(files: Sequence[SourceFile], source: Path) -> Iterator[str]:
    for file in files:
        if file.mode == LINK and not Path(os.path.realpath(source / file.path)).is_relative_to(
            source.resolve()
        ):
            yield file.path
