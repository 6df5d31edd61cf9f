"""`corpora audit faults`: show that a project's tests notice when it is silently wrong."""

import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from corpora.audit.faults.campaign import cases_of, check_anchors, run_cases
from corpora.audit.faults.copies import Project, check_links, import_roots
from corpora.cache import git
from corpora.cache.deadline import Deadline
from corpora.errors import FetchError
from corpora.measurers.risk.layout import is_test
from corpora.model import limits
from corpora.model.audit import FaultsResult
from corpora.model.options import StrPath
from corpora.model.progress import Progress
from corpora.model.trees import Tree, TreeFile
from corpora.runner.arguments import as_list
from corpora.runner.pool import run_locally
from corpora.system.copies import copy_tree
from corpora.system.files import scratch_folder
from corpora.system.folders import folder_tree, is_repository
from corpora.system.processes import worker_count
from corpora.tool.output import end_of
from corpora.tool.programs import locate
from corpora.workspace.faults import CATALOGUE, read_catalogue
from corpora.workspace.reading import shown

J = TypeVar("J")
R = TypeVar("R")


def audit_faults(
    ids: Sequence[str] = (),
    *,
    anchors: bool = False,
    root: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> FaultsResult:
    """Apply each fault of corpora/faults.toml to a copy of the project, and run the tests there.

    `ids` names the faults and defects to run, and the default is all. With `anchors` no test
    runs: each anchor must occur exactly once. Raises Refusal if the unchanged copy fails its
    tests, or if they do not run the copy at all.
    """
    workers = worker_count(jobs)
    origin, catalogue = read_catalogue(root)
    cases, tree = cases_of(catalogue, as_list(ids)), _project_tree(origin)
    if anchors:
        verdicts = check_anchors(cases, tree)
    else:
        roots = import_roots(tree, origin, [fault.file for fault in catalogue.faults])
        read = partial(end_of, most=limits.MIB)
        with scratch_folder() as scratch:
            snapshot = copy_tree(tree, scratch)
            project = Project(snapshot, origin, catalogue.suite, roots, locate, read, is_test([]))
            check_links(project)
            run_all = partial(_run_all, workers, progress or Progress())
            verdicts = run_cases(cases, project, run_all)
    located = tuple(each._replace(file=shown(origin / each.file)) for each in verdicts)
    return FaultsResult(shown(origin / CATALOGUE), located, anchors)


def _run_all(
    jobs: int, progress: Progress, action: str, function: Callable[[J], R], items: Mapping[J, str]
) -> dict[J, R]:
    results = {}
    progress.start(action, len(items))
    try:
        with closing(run_locally(function, list(items), jobs)) as ended:
            for item, result in ended:
                progress.advance(items[item])
                results[item] = result
    finally:
        progress.finish()
    return {item: results[item] for item in items}


def _project_tree(root: Path) -> Tree:
    """The files that no .gitignore excludes, and those that git tracks in spite of one."""
    files = {file.path: file for file in folder_tree(root).files}
    for path in _tracked(root):
        file = root / path
        if path not in files and file.is_file() and file.resolve() == file:
            files[path] = TreeFile(
                path, "executable" if file.stat().st_mode & stat.S_IXUSR else "file"
            )
    return Tree(root, tuple(sorted(files.values())))


def _tracked(root: Path) -> Iterator[str]:
    """List the files that git tracks under `root`: none outside a repository, or without git."""
    top = next((folder for folder in (root, *root.parents) if is_repository(folder)), None)
    if top is None:
        return
    with suppress(FetchError):
        arguments = ["-C", str(top), "--work-tree=.", "ls-files", "-z"]
        listed = git.run(top / ".git", arguments, git.isolated(), Deadline()).output
        for path in (top / os.fsdecode(name) for name in listed.split(b"\0") if name):
            if path.is_relative_to(root):
                yield path.relative_to(root).as_posix()
