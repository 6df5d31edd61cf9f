"""What does a side give on these files? Every search asks that, and no question is run twice."""

import hashlib
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from corpora.model.measurements import Invocation
from corpora.model.results import SideResult
from corpora.model.trees import Tree, TreeFile
from corpora.runner import file_scope
from corpora.runner.jobs import Side, Worker
from corpora.runner.sides import run_side
from corpora.system.file_types import with_file_types
from corpora.system.files import make_folders, scratch_folder
from corpora.system.globs import matcher

_SLOWDOWN = 10
_LEAST_SECONDS = 3

Listener = Callable[[Invocation], None]


def time_limit(seconds: float) -> int:
    """When a run counts as hung, if one like it took so long."""
    return max(_LEAST_SECONDS, math.ceil(_SLOWDOWN * seconds))


def timed_out(result: SideResult) -> bool:
    return any(crash and crash.kind == "timeout" for crash in (result.failure, *result.crashes))


class _Pace(NamedTuple):
    """How long a run that ended well took, and on how many bytes."""

    size: int
    seconds: float


class Probe:
    """Runs one side on parts of a corpus, or on changed files of it.

    After `learn_pace`, a run that hangs is ended long before the measurer's own timeout.
    """

    def __init__(self, worker: Worker, tree: Tree, side: Side) -> None:
        self._worker, self._tree, self.side = worker, tree, side
        self.in_scope = file_scope.in_scope(tree, side.definition)
        self._modes = {file.path: file.mode for file in self.in_scope.files if file.regular}
        self._out_of_scope = {f.path for f in tree.files} - {f.path for f in self.in_scope.files}
        self._results: dict[object, SideResult] = {}
        self._is_pacing = False
        self._pace: _Pace | None = None
        """That of the largest input so far."""
        self.cut_off_after = math.inf
        """The shortest limit of that kind which a run has met, in seconds."""

    def learn_pace(self, result: SideResult, part: Tree | None = None) -> None:
        """Take the time limit from this run, or if it failed, from the next that ends well."""
        self._is_pacing = True
        if result.measurements and not timed_out(result):
            seconds = max(each.seconds for each in result.measurements)
            pace = _Pace(_size(part or self.in_scope), seconds)
            self._pace = max(pace, self._pace or pace)

    def source_files(self) -> list[str]:
        """The files that the tool is for, as against its settings and all else."""
        definition, paths = self.side.definition, list(self._modes)
        if globs := definition.settings.files:
            wanted, start = matcher(globs), len(definition.dir) + bool(definition.dir)
            return [path for path in paths if wanted(path[start:])]
        tree = with_file_types(self.in_scope, definition.languages, definition.file_types)
        if definition.languages_stated:
            return [path for path in paths if tree.language_of(path) in definition.languages]
        return [path for path in paths if tree.language_of(path)] or paths

    def tree_without(self, paths: Collection[str]) -> Tree:
        files = tuple(file for file in self.in_scope.files if file.path not in paths)
        return replace(self.in_scope, files=files)

    def result_without(self, paths: Collection[str]) -> SideResult:
        key = frozenset(paths)
        if key not in self._results:
            self._results[key] = self._run(self.tree_without(key))
        return self._results[key]

    def result_for_files(self, files: Mapping[str, bytes]) -> SideResult:
        key = tuple((path, hashlib.sha256(files[path]).digest()) for path in sorted(files))
        if key not in self._results:
            self._results[key] = self.fresh_result(files)
        return self._results[key]

    def fresh_result(
        self, files: Mapping[str, bytes], listener: Listener | None = None, *, patient: bool = False
    ) -> SideResult:
        """Run again, even if these files have run. A patient run has the measurer's own timeout."""
        with self.written(files) as tree:
            # Two measurers may each have files in scope that the other has not.
            own = tuple(file for file in tree.files if file.path not in self._out_of_scope)
            return self._run(replace(tree, files=own), listener, patient)

    @contextmanager
    def written(self, files: Mapping[str, bytes]) -> Iterator[Tree]:
        """The files, in a temporary folder."""
        with scratch_folder() as folder:
            root = folder / self._tree.root.name
            make_folders(root, files)
            listed = []
            for path in sorted(files):
                (root / path).write_bytes(files[path])
                listed.append(TreeFile(path, self._modes.get(path, "file"), len(files[path])))
            yield Tree(root, tuple(listed), self._tree.pin)

    def _run(
        self, part: Tree, listener: Listener | None = None, patient: bool = False
    ) -> SideResult:
        side, limit = self.side, math.inf
        if self._pace and not patient:
            growth = max(1, _size(part) / max(1, self._pace.size))
            limit = time_limit(self._pace.seconds * growth)
            side = _with_limit(side, limit)
        result = run_side(self._worker, self._tree, side, part=part, listener=listener)
        if timed_out(result):
            self.cut_off_after = min(self.cut_off_after, limit)
        if self._is_pacing:
            self.learn_pace(result, part)
        return result


def _size(tree: Tree) -> int:
    return sum(file.size for file in tree.files)


def _with_limit(side: Side, seconds: float) -> Side:
    """With {file}, only the file's limit falls, so that a hang is still put down to its file."""
    settings = side.definition.settings
    key = "file_timeout" if settings.runs_on_each_file else "timeout"
    settings = settings.model_copy(update={key: min(seconds, getattr(settings, key))})
    return side._replace(definition=replace(side.definition, settings=settings))
