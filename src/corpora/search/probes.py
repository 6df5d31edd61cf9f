"""What does a side give on these files? Isolation and reduction ask that, and nothing else."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from corpora.errors import ToolError
from corpora.model.measurements import Invocation, Measurement
from corpora.model.trees import Tree, TreeFile
from corpora.runner import file_scope
from corpora.runner.jobs import Side, Worker
from corpora.system.files import make_folders, scratch_folder

Answer = Measurement | ToolError
Listener = Callable[[Invocation], None]


class Probe:
    """Runs one side on parts of a corpus, or on changed files of it. No question is run twice."""

    def __init__(self, worker: Worker, tree: Tree, side: Side, *, outputs: bool = False) -> None:
        self._worker, self._tree, self._side, self._outputs = worker, tree, side, outputs
        self.in_scope = file_scope.in_scope(tree, side.definition)
        self._answers: dict[object, Answer] = {}

    def without(self, paths: Collection[str]) -> Answer:
        """The answer for the files in scope, less these."""
        if (key := frozenset(paths)) not in self._answers:
            self._answers[key] = self._run(self.part_without(key))
        return self._answers[key]

    def part_without(self, paths: Collection[str]) -> Tree:
        files = tuple(file for file in self.in_scope.files if file.path not in paths)
        return replace(self.in_scope, files=files)

    def on(self, files: Mapping[str, bytes]) -> Answer:
        """The answer for exactly these files."""
        key = tuple((path, hashlib.sha256(files[path]).digest()) for path in sorted(files))
        if key not in self._answers:
            self._answers[key] = self.afresh(files)
        return self._answers[key]

    def afresh(self, files: Mapping[str, bytes], listener: Listener | None = None) -> Answer:
        """The same, from a new run."""
        modes = {file.path: file.mode for file in self.in_scope.files if file.regular}
        with scratch_folder() as folder:
            make_folders(root := folder / self._tree.root.name, files)
            for path, data in files.items():
                (root / path).write_bytes(data)
            listed = (TreeFile(p, modes.get(p, "file"), len(files[p])) for p in sorted(files))
            return self._run(Tree(root, tuple(listed), self._tree.pin), listener)

    def _run(self, part: Tree, listener: Listener | None = None) -> Answer:
        try:
            return self._worker.measure(
                self._tree, self._side, part=part, outputs=self._outputs, listener=listener
            )
        except ToolError as error:
            return error
