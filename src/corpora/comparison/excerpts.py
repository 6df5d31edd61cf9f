"""Permalinks and source lines for the changes that can be shown. No link holds a token.

A job that compares two sides quotes its own corpus. Otherwise a job of its own reads the lines,
since a cluster's workers share no disk with the parent. It is asked only for the wanted places.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple
from urllib.parse import quote

from corpora.cache.verification import use_files
from corpora.comparison.source_lines import WantedFile, read_files
from corpora.documents.urls import parse_url
from corpora.errors import UsageError
from corpora.model.differences import (
    MOST_CONTEXT,
    Change,
    CorpusDiff,
    Excerpt,
    Place,
    Site,
    place_of,
)
from corpora.model.measurements import Spread, in_process
from corpora.model.options import Options
from corpora.model.progress import Progress
from corpora.model.results import portable
from corpora.model.text import some
from corpora.model.trees import Tree
from corpora.runner.jobs import Job, Worker
from corpora.runner.run import Run, open_run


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


MOST_EXAMINED = 50_000
"""How many changes of one corpus get a site, without which a change cannot be judged."""
_QUOTED = 50
"""How many changes of each other kind and status have their line quoted all the same."""
_FILES_IN_A_BATCH = 20
_Wanted = Mapping[str, Mapping[int, Collection[int]]]
"""Line numbers, by path and then by cell. Outside a notebook the cell is 0."""
_Lines = dict[tuple[str, int], dict[int, str]]


class _Request(NamedTuple):
    """What to read of one corpus."""

    wanted: _Wanted
    context: int | None
    examined: Sequence[Change]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Quoting(Job):
    """A job that carries its own places, so that a worker is not sent those of every corpus."""

    request: _Request


def check_context(context: int | None) -> None:
    if not 0 <= (context or 0) <= MOST_CONTEXT:
        raise UsageError(f"--context is {context}, and must be from 0 to {MOST_CONTEXT}.")


def with_excerpts(run: Run, corpora: Sequence[CorpusDiff], context: int | None) -> list[CorpusDiff]:
    """Give the changes their sites, and quote their lines with `context` more on each side.

    A corpus that cannot be read stays as it is.
    """
    check_context(context)
    licences = {entry.pin: entry.license for entry in run.manifest.corpora}
    jobs = []
    for corpus in corpora:
        request = _request(corpus, context)
        if request.wanted and corpus.pin in licences:
            jobs.append(
                _Quoting(**vars(run.job(corpus.pin, licences[corpus.pin])), request=request)
            )
    if not jobs:
        return list(corpora)
    results, failures = run.each("Quoting", _read_for_job, jobs)
    saved = {each.pin for each in corpora if each.excerpts}
    for failure in failures:
        how = "with the saved source lines" if failure.pin in saved else "without source lines"
        run.progress.note(f"{failure.pin.repo} is shown {how}: {failure.message}")
    found = {job.pin: (job.request, *results[job]) for job in jobs if job in results}
    return [
        with_links(run, _quoted(each, *found[each.pin])) if each.pin in found else each
        for each in corpora
    ]


def quoted_from(tree: Tree, spread: Spread, corpus: CorpusDiff, context: int | None) -> CorpusDiff:
    """As `with_excerpts`, for a job that holds the verified tree. The links are left out."""
    request = _request(corpus, context)
    return _quoted(corpus, request, *_read(tree, spread, request)) if request.wanted else corpus


def with_links(run: Run, corpus: CorpusDiff) -> CorpusDiff:
    remote, sha = run.workspace.committed_url(corpus.pin.repo), corpus.pin.sha
    excerpts = {}
    for place, excerpt in corpus.excerpts.items():
        # A forge has no anchor for a line of a cell.
        line = 0 if place[2:] else place[1]
        excerpts[place] = excerpt._replace(url=permalink(remote, sha, place[0], line))
    return replace(corpus, excerpts=excerpts)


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


def _request(corpus: CorpusDiff, context: int | None) -> _Request:
    examined, quoted = _chosen(corpus)
    findings = [each.finding for each in (quoted if context is None else corpus.changes)]
    findings += [each.finding for each in corpus.flaky[: _QUOTED if context is None else None]]
    places = {place_of(finding) for finding in findings if finding.path}
    return _Request(_by_file(places), context, examined)


def _chosen(corpus: CorpusDiff) -> tuple[list[Change], list[Change]]:
    """The changes to examine, which are those of the rarest kinds, and those to quote."""
    examined: list[Change] = []
    others: list[Change] = []
    for changes in sorted(corpus.by_kind.values(), key=len):
        if len(examined) + len(changes) <= MOST_EXAMINED:
            examined += changes
        else:
            others += changes[:_QUOTED]
    return [each for each in examined if each.site is None], examined + others


def _by_file(places: Collection[Place]) -> _Wanted:
    wanted: dict[str, dict[int, list[int]]] = {}
    for path, line, *cell in places:
        wanted.setdefault(path, {}).setdefault(cell[0] if cell else 0, []).append(line)
    return wanted


def _quoted(
    corpus: CorpusDiff, request: _Request, found: _Lines, sites: Sequence[Site | None]
) -> CorpusDiff:
    context = request.context
    excerpts: dict[Place, Excerpt] = {}
    for (path, cell), lines in found.items():
        for line in request.wanted[path][cell]:
            text = lines[line].strip().replace("\t", " ") if line in lines else None
            excerpts[(path, line, cell) if cell else (path, line)] = Excerpt(None, text)
    sources = {} if context is None else {key: found[key] for key in sorted(found) if found[key]}
    site_of = dict(zip(map(id, request.examined), sites, strict=True))
    changes = [c._replace(site=site_of[id(c)]) if id(c) in site_of else c for c in corpus.changes]
    return replace(corpus, changes=changes, excerpts=excerpts, context=context, sources=sources)


def _read_for_job(worker: Worker, job: Job) -> tuple[_Lines, list[Site | None]]:
    assert isinstance(job, _Quoting)
    # Only the wanted files are verified, since to verify the whole tree again would be slow.
    with use_files(worker.cache, job.pin, job.request.wanted.keys()) as tree:
        if tree:
            return _read(tree, worker.spread, job.request)
    with worker.open(job) as entry:
        return _read(entry.tree, worker.spread, job.request)


def _read(tree: Tree, spread: Spread, request: _Request) -> tuple[_Lines, list[Site | None]]:
    """The lines at each wanted place that is in a pinned file, and the site of each change."""
    numbers_of: defaultdict[str, list[int]] = defaultdict(list)
    for number, change in enumerate(request.examined):
        numbers_of[change.finding.path].append(number)
    files = []
    for file in tree.files:
        if cells := request.wanted.get(path := portable(file.path)):
            changes = [request.examined[number] for number in numbers_of[path]]
            location = tree.root / file.path if file.regular else None
            files.append(WantedFile(path, location, cells, request.context or 0, changes))
    batches = [files[at : at + _FILES_IN_A_BATCH] for at in range(0, len(files), _FILES_IN_A_BATCH)]
    read = (spread if len(batches) > 1 else in_process)(read_files, batches)
    found: _Lines = {}
    sites: list[Site | None] = [None] * len(request.examined)
    for wanted, (lines, own) in zip(files, chain.from_iterable(read), strict=True):
        found |= {(wanted.path, cell): lines[cell] for cell in lines}
        for number, site in zip(numbers_of.pop(wanted.path), own, strict=True):
            sites[number] = site
    for number in chain.from_iterable(numbers_of.values()):
        finding = request.examined[number].finding  # It names no file of the corpus, so no code.
        sites[number] = Site("", f"{finding.line}:{finding.column}")
    return found, sites
