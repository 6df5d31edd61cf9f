"""The state of one reduction: the best case so far, and what has been tried."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Mapping

from corpora.model.progress import Progress
from corpora.model.text import counted
from corpora.search.reduce.outline import Outline
from corpora.search.reduce.source import Case, Files, Source, Target


class BudgetSpent(Exception):
    """One more candidate would be one too many."""


class Search:
    """Passes propose candidates here. One that is still interesting becomes the best case."""

    def __init__(
        self,
        files: Mapping[str, bytes],
        target: Target | None,
        is_interesting: Callable[[Case], bool],
        budget: int,
        progress: Progress,
    ) -> None:
        self.target = target
        self.candidates = 0
        self.improvements = 0
        self.failed: set[Hashable] = set()
        """Steps that lost the case, and would most likely lose it in a smaller file too."""
        self.invalid: dict[Hashable, int] = {}
        """Steps that broke the syntax, with the count of improvements when they last did."""
        self._original = files
        self._is_interesting = is_interesting
        self._budget = budget
        self._progress = progress
        self._outlines: dict[str, Outline] = {}
        self.best = self._case(sorted(files), {})
        self._seen = {_digest(self.best)}

    def outline(self, path: str) -> Outline:
        """The best version of a file."""
        if path not in self._outlines:
            span = self.target.span if self.target and self.target.path == path else None
            self._outlines[path] = Outline(path, Source.of(self._original[path], span))
        return self._outlines[path]

    def use_lines(self, path: str) -> None:
        """From now on, cut this file by lines and brackets."""
        self._outlines[path] = Outline(path, self.outline(path).source, by_lines=True)

    def try_files(self, paths: Iterable[str]) -> bool:
        """Whether the case holds with only these files."""
        case = self._case(paths, self.best.files.edited)
        return bool(case.files) and self._run(case)

    def try_version(self, outline: Outline) -> bool:
        """Whether the case holds with this version of a file. An invalid one costs no run."""
        if not outline.is_as_valid_as(self.outline(outline.path)):
            return False
        edited = {**self.best.files.edited, outline.path: outline.source.data}
        if not self._run(self._case(self.best.files, edited, outline)):
            return False
        self._outlines[outline.path] = outline
        return True

    def _case(
        self, paths: Iterable[str], edited: Mapping[str, bytes], new: Outline | None = None
    ) -> Case:
        files = Files(self._original, paths, edited)
        if self.target is None:
            return Case(files, None)
        outline = new if new and new.path == self.target.path else self.outline(self.target.path)
        return Case(files, self.target.position(outline.source))

    def _run(self, case: Case) -> bool:
        digest = _digest(case)
        if digest in self._seen:
            return False
        if self.candidates >= self._budget:
            raise BudgetSpent
        self._seen.add(digest)
        self.candidates += 1
        interesting = self._is_interesting(case)
        if interesting:
            self.best = case
            self.improvements += 1
        self._progress.advance(_size(self.best.files))
        return interesting


def _digest(case: Case) -> bytes:
    contents = [(path, case.files.edited.get(path)) for path in case.files]
    return hashlib.sha256(ascii(contents).encode()).digest()


def _size(files: Files) -> str:
    """The number of files, and their bytes once editing has begun and so they have been read."""
    size = f", {counted(sum(map(len, files.values())), 'byte')}" if files.edited else ""
    return counted(len(files), "file") + size
