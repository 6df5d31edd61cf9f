"""What does a side give on these files? Every search asks that, and no question is run twice."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from corpora.model.measurements import Invocation
from corpora.model.results import SideResult
from corpora.model.trees import Tree, TreeFile
from corpora.runner import file_scope
from corpora.runner.jobs import Side, Worker
from corpora.runner.sides import run_side
from corpora.system.files import make_folders, scratch_folder


class Probe:
    """Runs one side on parts of a corpus, or on changed files of it."""

    def __init__(self, worker: Worker, tree: Tree, side: Side) -> None:
        self._worker, self._tree, self.side = worker, tree, side
        self.in_scope = file_scope.in_scope(tree, side.definition)
        self._results: dict[object, SideResult] = {}

    def tree_without(self, paths: Collection[str]) -> Tree:
        files = tuple(file for file in self.in_scope.files if file.path not in paths)
        return replace(self.in_scope, files=files)

    def result_without(self, paths: Collection[str]) -> SideResult:
        key = frozenset(paths)
        if key not in self._results:
            part = self.tree_without(key)
            self._results[key] = run_side(self._worker, self._tree, self.side, part=part)
        return self._results[key]

    def result_for_files(self, files: Mapping[str, bytes]) -> SideResult:
        key = tuple((path, hashlib.sha256(files[path]).digest()) for path in sorted(files))
        if key not in self._results:
            self._results[key] = self.fresh_result(files)
        return self._results[key]

    def fresh_result(
        self, files: Mapping[str, bytes], listener: Callable[[Invocation], None] | None = None
    ) -> SideResult:
        modes = {file.path: file.mode for file in self.in_scope.files if file.regular}
        with scratch_folder() as folder:
            root = folder / self._tree.root.name
            make_folders(root, files)
            listed = []
            for path in sorted(files):
                (root / path).write_bytes(files[path])
                listed.append(TreeFile(path, modes.get(path, "file"), len(files[path])))
            part = Tree(root, tuple(listed), self._tree.pin)
            return run_side(self._worker, self._tree, self.side, part=part, listener=listener)
