"""`measure` with the built-in measurers, on real corpora that are already fetched."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.figures import Cost, Figure, program, side_by_side, timed
from benchmarks.workspaces import EIGHT, Scratch, git, real_entries, workspace
from corpora.cache.layout import results_dir
from corpora.measurers import declaration
from corpora.model.languages import language_of
from corpora.system.files import remove_tree


def _sources(tree: Path) -> list[tuple[str, str]]:
    found = ((language_of(path), tree / path) for path in git(tree, "ls-files", "-z").split("\0"))
    languages = declaration("graph").languages
    return [
        (str(each), str(path))
        for each, path in found
        if each in languages and not path.is_symlink()
    ]


def _cold(scratch: Scratch) -> Cost:
    remove_tree(results_dir(scratch.cache))
    return scratch.run("measure")


def cold() -> Iterator[Figure]:
    with workspace(real_entries()) as scratch:
        scratch.run("fetch")
        files = [file for repo in EIGHT for file in _sources(scratch.tree(repo))]
        listing = scratch.root / "files.json"
        listing.write_text(json.dumps(files), "utf-8")
        parse = [sys.executable, Path(__file__).with_name("bare_parse.py"), listing]
        ours, floor = side_by_side(lambda: _cold(scratch), lambda: timed(parse))
    against = f"only parsing the {len(files):,} files"
    yield Figure("Cold `measure`, eight corpora", ours.seconds, "s", 2, floor.seconds, against)
    yield Figure("The same: its largest process", ours.mebibytes, "MiB", 150)


def against_an_indexer() -> Iterator[Figure]:
    indexer = program("codegraph", "npm install --global @colbymchenry/codegraph")
    with workspace(real_entries(["gohugoio/hugo"])) as scratch:
        scratch.run("fetch")
        copy, home = scratch.root / "copy", scratch.root / "home"
        shutil.copytree(scratch.tree("gohugoio/hugo"), copy, symlinks=True)
        home.mkdir()

        def index() -> Cost:
            remove_tree(copy / ".codegraph")
            quiet = {"DO_NOT_TRACK": "1", "HOME": str(home)}
            return timed([indexer, "init", "--yes"], cwd=copy, env=quiet)

        ours, theirs = side_by_side(lambda: _cold(scratch), index, rounds=3)
    against = "codegraph, which also resolves and stores a graph"
    yield Figure("Cold `measure`, hugo", ours.seconds, "s", 0.25, theirs.seconds, against)


# An empty line at the end changes nothing that is measured. At the start, it moves all of it.
_EDITS: dict[str, Callable[[bytes], bytes]] = {
    "gain a last line": lambda text: text + b"\n",
    "have every line moved": lambda text: text.replace(b"\n", b"\n\n", 1),
}


def _bump(scratch: Scratch, repo: str, edit: Callable[[bytes], bytes]) -> str:
    """A commit, in a remote of our own, that changes every hundredth source file."""
    remote = scratch.root / "remotes" / repo
    remove_tree(remote)
    shutil.copytree(scratch.tree(repo), remote, symlinks=True)
    git(remote, "reset", "-q")
    for _, path in _sources(remote)[::100]:
        Path(path).write_bytes(edit(Path(path).read_bytes()))
    git(remote, "commit", "-qam", "Change 1% of the files", "--allow-empty")
    return git(remote, "rev-parse", "HEAD")


def incremental() -> Iterator[Figure]:
    for measurer in ("graph", "risk"):
        yield from _incremental(measurer)


def _incremental(measurer: str) -> Iterator[Figure]:
    with workspace(real_entries()) as scratch:
        scratch.configure(f'measurer = "{measurer}"')
        scratch.run("measure")
        verify = partial(scratch.run, "verify")
        ours, floor = side_by_side(partial(scratch.run, "measure"), verify)
        work = f"`measure` again, with `{measurer}`"
        yield Figure(work, ours.seconds, "s", 1.5, floor.seconds, "`verify`")

        results, before = results_dir(scratch.cache), scratch.root / "results-before"
        shutil.copytree(results, before)

        def after_the_bump() -> Cost:
            remove_tree(results)
            shutil.copytree(before, results)
            return scratch.run("measure")

        for how, edit in _EDITS.items():
            scratch.pin(entries := real_entries())
            scratch.pin([each | {"sha": _bump(scratch, each["repo"], edit)} for each in entries])
            scratch.run("fetch", "--remote", f"file://{scratch.root}/remotes/{{repo}}")
            ours, floor = side_by_side(after_the_bump, verify)
            work = f"The same, when 1% of the files {how}"
            yield Figure(work, ours.seconds, "s", 1.5, floor.seconds, "`verify`")
