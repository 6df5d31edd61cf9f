"""Permalinks and source lines for the changes that can be shown. No link holds a token.

A job of its own reads the lines, since a cluster's workers share no disk with the parent. It is
asked only for those places, so no tree travels.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from corpora.cache.verification import use_files
from corpora.documents.urls import parse_url
from corpora.errors import UsageError
from corpora.model.differences import MOST_CONTEXT, CorpusDiff, Excerpt, Place
from corpora.model.options import Options
from corpora.model.progress import Progress
from corpora.model.results import portable
from corpora.model.text import some
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, Worker
from corpora.runner.run import Run, open_run
from corpora.syntax.sources import read_source


class _Forge(NamedTuple):
    tree: str = "tree"
    file: str = "blob"
    line: str = "#L"


# By the first word of the host. Any other is taken to be laid out as GitHub is.
_FORGES = {
    "gitlab": _Forge("-/tree", "-/blob"),
    "bitbucket": _Forge("src", "src", "#lines-"),
    "codeberg": _Forge("src/commit", "src/commit"),
}
# A forge renders these, and has no line to jump to unless it is asked for the source.
_RENDERED = (".md", ".markdown", ".rst", ".adoc", ".ipynb", ".csv", ".tsv", ".svg")


@lru_cache
def _home(remote: str) -> tuple[str | None, _Forge]:
    """Find a repository's web page and its layout. A local folder has no page."""
    url = parse_url(remote)
    if url is None or url.scheme == "file" or not re.fullmatch(r"(?a)(?!/)[\w.~%+/-]+", url.path):
        return None, _Forge()
    scheme, port = (url.scheme, url.port) if url.scheme.startswith("http") else ("https", "")
    path = url.path.rstrip("/").removesuffix(".git")
    return f"{scheme}://{url.host}{port}/{path}", _FORGES.get(url.host.partition(".")[0], _Forge())


def commit_link(remote: str, sha: str) -> str | None:
    """Link to the whole tree at a commit."""
    home, forge = _home(remote)
    return home and f"{home}/{forge.tree}/{sha}"


def permalink(remote: str, sha: str, path: str, line: int) -> str | None:
    """Link to a line of a file, or to the whole file if `line` is 0."""
    home, forge = _home(remote)
    plain = "?plain=1" if path.lower().endswith(_RENDERED) else ""
    anchor = f"{plain}{forge.line}{line}" if line else ""
    return home and f"{home}/{forge.file}/{sha}/{quote(path, errors='surrogateescape')}{anchor}"


_WIDTH = 160
_Wanted = Mapping[str, Mapping[int, Collection[int]]]
"""Line numbers, by path and then by cell. Outside a notebook the cell is 0."""
_Lines = dict[tuple[str, int], dict[int, str]]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Quoting(Job):
    """A job that carries its own places, so that a worker is not sent those of every corpus."""

    wanted: _Wanted
    reach: int


def check_context(context: int | None) -> None:
    if not 0 <= (context or 0) <= MOST_CONTEXT:
        raise UsageError(f"--context is {context}, and must be from 0 to {MOST_CONTEXT}.")


def with_excerpts(run: Run, corpora: Sequence[CorpusDiff], context: int | None) -> list[CorpusDiff]:
    """Quote `context` lines on each side of every change, or with None a sample's own lines.

    A corpus that cannot be read stays as it is.
    """
    check_context(context)
    licences = {entry.pin: entry.license for entry in run.manifest.corpora}
    jobs = [
        _Quoting(**vars(run.job(pin, licences[pin])), wanted=wanted, reach=context or 0)
        for each in corpora
        if (pin := each.pin) in licences
        and (wanted := _by_file(replace(each, context=context).quoted))
    ]
    if not jobs:
        return list(corpora)
    results, failures = run.each("Quoting", _read_lines, jobs)
    saved = {each.pin for each in corpora if each.excerpts}
    for failure in failures:
        how = "with the saved source lines" if failure.pin in saved else "without source lines"
        run.progress.note(f"{failure.pin.repo} is shown {how}: {failure.message}")
    found = {job.pin: (job.wanted, results[job]) for job in jobs if job in results}
    return [
        _quoted(run, each, context, *found[each.pin]) if each.pin in found else each
        for each in corpora
    ]


def quoted_again(corpora: Sequence[CorpusDiff], context: int, options: Options) -> list[CorpusDiff]:
    """Give saved corpora this much context. What they lack is read from the cache, if it is there.

    Only the pins of the workspace's manifest are read, since a saved result may be a stranger's.
    """
    check_context(context)
    short = [
        each
        for each in corpora
        if (each.context is None or each.context < context) and (each.changes or each.flaky)
    ]
    fresh, pinned = {}, set()
    try:
        run = open_run(options | {"offline": True}) if short else None
    except UsageError:
        run = None
    if run:
        pinned = {entry.pin for entry in run.manifest.corpora}
        fresh = {each.pin: each for each in with_excerpts(run, short, context)}
    if strange := [each.pin.repo for each in short if each.pin not in pinned]:
        (options.get("progress") or Progress()).note(
            f"Only the saved source lines are shown for {some(strange, 3)}, which no manifest "
            f"here pins at that commit. To save more, add --context {context} to --json."
        )
    return [
        replace(each, context=context)
        if (each.context or 0) > context
        else fresh.get(each.pin, each)
        for each in corpora
    ]


def _by_file(places: Collection[Place]) -> _Wanted:
    wanted: dict[str, dict[int, list[int]]] = {}
    for path, line, *cell in places:
        wanted.setdefault(path, {}).setdefault(cell[0] if cell else 0, []).append(line)
    return wanted


def _quoted(
    run: Run, corpus: CorpusDiff, context: int | None, wanted: _Wanted, found: _Lines
) -> CorpusDiff:
    pin = corpus.pin
    remote = run.workspace.committed_url(pin.repo)
    excerpts: dict[Place, Excerpt] = {}
    for (path, cell), lines in found.items():
        for line in wanted[path][cell]:
            # A forge has no anchor for a line of a cell.
            url = permalink(remote, pin.sha, path, 0 if cell else line)
            text = lines[line].strip().replace("\t", " ") if line in lines else None
            excerpts[(path, line, cell) if cell else (path, line)] = Excerpt(url, text)
    sources = {} if context is None else {key: found[key] for key in sorted(found) if found[key]}
    return replace(corpus, excerpts=excerpts, context=context, sources=sources)


@contextmanager
def _tree(worker: Worker, job: _Quoting) -> Iterator[Tree]:
    """A tree in which the wanted files are verified. To verify all of it again would be slow."""
    with use_files(worker.cache, job.pin, job.wanted.keys()) as tree:
        if tree:
            yield tree
            return
    with worker.open(job) as entry:
        yield entry.tree


def _read_lines(worker: Worker, job: Job) -> _Lines:
    """The lines at each wanted place that is in a pinned file. A tool may name any other path."""
    assert isinstance(job, _Quoting)
    found: _Lines = {}
    with _tree(worker, job) as tree:
        for file in tree.files:
            if cells := job.wanted.get(path := portable(file.path)):
                source = read_source(os.path.join(tree.root, file.path)) if file.regular else None
                text = source.decode() if isinstance(source, bytes) else ""
                texts = dict(enumerate([text, *(_cells(text) if any(cells) else ())]))
                for cell, numbers in cells.items():
                    found[path, cell] = _around(texts.get(cell, ""), numbers, job.reach)
    return found


def _cells(notebook: str) -> list[str]:
    """The source of every cell of a Jupyter notebook, whether it holds code or not."""
    try:
        return ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return []


def _around(text: str, numbers: Collection[int], reach: int) -> dict[int, str]:
    lines = text.removesuffix("\n").split("\n") if text else []
    near = {
        each
        for number in numbers
        if 0 < number <= len(lines)
        for each in range(max(1, number - reach), min(len(lines), number + reach) + 1)
    }
    return {number: _clipped(lines[number - 1].rstrip()) for number in sorted(near)}


def _clipped(line: str) -> str:
    """Indentation does not count towards the width, unless it is wider than that itself."""
    body = line.lstrip()
    indentation = line[: min(len(line) - len(body), _WIDTH)]
    return indentation + (body if len(body) <= _WIDTH else f"{body[: _WIDTH - 3]}...")
