"""Permalinks and source lines for the changes that can be shown. No link holds a token.

A job of its own reads the lines, since a cluster's workers share no disk with the parent. It is
asked only for those places, so no tree travels.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from corpora.cache.verification import use_files
from corpora.comparison.sites import SourceText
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


MOST_EXAMINED = 50_000
"""How many changes of one corpus get a site, without which a change cannot be judged."""
_QUOTED = 50
"""How many changes of each other kind and status have their line quoted all the same."""
_WIDTH = 160
_Wanted = Mapping[str, Mapping[int, Collection[int]]]
"""Line numbers, by path and then by cell. Outside a notebook the cell is 0."""
_Lines = dict[tuple[str, int], dict[int, str]]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Quoting(Job):
    """A job that carries its own places, so that a worker is not sent those of every corpus."""

    wanted: _Wanted
    reach: int
    examined: Sequence[Change]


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
        examined, quoted = _chosen(corpus)
        findings = [each.finding for each in (quoted if context is None else corpus.changes)]
        findings += [
            each.finding for each in corpus.flaky[: None if context is not None else _QUOTED]
        ]
        wanted = _by_file({place_of(finding) for finding in findings if finding.path})
        if wanted and corpus.pin in licences:
            job = run.job(corpus.pin, licences[corpus.pin])
            jobs.append(_Quoting(**vars(job), wanted=wanted, reach=context or 0, examined=examined))
    if not jobs:
        return list(corpora)
    results, failures = run.each("Quoting", _read_lines, jobs)
    saved = {each.pin for each in corpora if each.excerpts}
    for failure in failures:
        how = "with the saved source lines" if failure.pin in saved else "without source lines"
        run.progress.note(f"{failure.pin.repo} is shown {how}: {failure.message}")
    found = {job.pin: (job, *results[job]) for job in jobs if job in results}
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
    run: Run,
    corpus: CorpusDiff,
    context: int | None,
    job: _Quoting,
    found: _Lines,
    sites: Sequence[Site | None],
) -> CorpusDiff:
    pin = corpus.pin
    remote = run.workspace.committed_url(pin.repo)
    excerpts: dict[Place, Excerpt] = {}
    for (path, cell), lines in found.items():
        for line in job.wanted[path][cell]:
            # A forge has no anchor for a line of a cell.
            url = permalink(remote, pin.sha, path, 0 if cell else line)
            text = lines[line].strip().replace("\t", " ") if line in lines else None
            excerpts[(path, line, cell) if cell else (path, line)] = Excerpt(url, text)
    sources = {} if context is None else {key: found[key] for key in sorted(found) if found[key]}
    site_of = dict(zip(map(id, job.examined), sites, strict=True))
    changes = [c._replace(site=site_of[id(c)]) if id(c) in site_of else c for c in corpus.changes]
    return replace(corpus, changes=changes, excerpts=excerpts, context=context, sources=sources)


@contextmanager
def _tree(worker: Worker, job: _Quoting) -> Iterator[Tree]:
    """A tree in which the wanted files are verified. To verify all of it again would be slow."""
    with use_files(worker.cache, job.pin, job.wanted.keys()) as tree:
        if tree:
            yield tree
            return
    with worker.open(job) as entry:
        yield entry.tree


def _read_lines(worker: Worker, job: Job) -> tuple[_Lines, list[Site | None]]:
    """The lines at each wanted place that is in a pinned file, and the site of each change."""
    assert isinstance(job, _Quoting)
    found: _Lines = {}
    sites: list[Site | None] = [None] * len(job.examined)
    numbers_of = defaultdict(list)
    for number, change in enumerate(job.examined):
        numbers_of[change.finding.path, change.finding.cell].append(number)
    with _tree(worker, job) as tree:
        for file in tree.files:
            path = portable(file.path)
            if not (cells := job.wanted.get(path)):
                continue
            text = _text_of(tree.root / file.path) if file.regular else ""
            texts = dict(enumerate([text, *(_cells(text) if any(cells) else ())]))
            for cell, lines in cells.items():
                source = SourceText(path, texts.get(cell, ""), cell)
                found[path, cell] = _around(source.text.replace("\r\n", "\n"), lines, job.reach)
                for number in numbers_of.pop((path, cell), ()):
                    sites[number] = source.site_of(job.examined[number])
    for numbers in numbers_of.values():  # These name no file of the corpus, and so no code.
        for number in numbers:
            finding = job.examined[number].finding
            sites[number] = Site("", f"{finding.line}:{finding.column}")
    return found, sites


def _text_of(file: Path) -> str:
    """CRLF stays, since a fix may count its characters."""
    source = read_source(str(file))
    if not isinstance(source, bytes):
        return ""
    text = source.decode()
    return (
        text.replace("\n", "\r\n") if file.read_bytes().count(b"\r\n") == text.count("\n") else text
    )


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
