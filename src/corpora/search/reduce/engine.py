"""The order of the passes, the first of which drops whole files, and the result of a reduction."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath
from typing import Literal

from corpora.model.cases import BUDGET
from corpora.model.languages import language_of
from corpora.model.progress import Progress
from corpora.search.narrowing import remove_unneeded, shared
from corpora.search.reduce import hoisting, pruning
from corpora.search.reduce.hints import words
from corpora.search.reduce.search import BudgetSpent, Search, locate
from corpora.search.reduce.source import Case, Position

_FOLDER_FILES = {"__init__", "index", "mod", "lib", "package-info"}
"""Files that go by the name of their folder."""
_MOST_READ = 40
"""How many mentioned files are read to see what they mention in turn."""


def drop_files(search: Search) -> None:
    """Try the target's file alone, and then look for the needed files among the likely ones."""
    files = search.best.files
    kept = [search.target.path] if search.target else []
    others = [path for path in files if path not in kept]
    if not others or search.try_files(kept):
        return
    names = {path: _name(path) for path in others}

    @cache
    def mentions(path: str) -> set[bytes]:
        return words(files[path])

    def mentioned_by(paths: Sequence[str]) -> list[str]:
        known = {word for path in paths for word in mentions(path)}
        return [path for path in others if names[path] and names[path] <= known]

    def chances(needed: Sequence[str]) -> dict[str, float]:
        known = [*kept, *needed]
        folders = {_folder(path) for path in known}
        languages = {language_of(path) for path in known}
        code = {path for path in others if language_of(path) in languages}
        near = [path for path in others if _folder(path) in folders and path in code]
        above = [path for path in others if _configures(path, folders)]
        direct = [path for path in mentioned_by(known) if path in code]
        indirect = [path for path in mentioned_by(direct[:_MOST_READ]) if path in code]
        closest = [path for path in direct if _folder(path) in folders]
        chance = shared(others, 0.1 if known else 1.4)
        hinted = ((near, 0.1), (indirect, 0.1), (above, 0.15), (direct, 0.3), (closest, 0.3))
        # The first hint is worth more, since the target alone is known not to be enough.
        weight = 0.7 if needed else 1.5
        for paths, total in hinted:
            for path, extra in shared(paths, total * weight).items():
                chance[path] += extra
        return chance

    def try_without(paths: list[str]) -> bool:
        gone = set(paths)
        return search.try_files(path for path in files if path not in gone)

    remove_unneeded(others, chances, try_without)


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _name(path: str) -> set[bytes]:
    """The words by which other files would refer to it."""
    file = PurePosixPath(path)
    stem = file.name.partition(".")[0]
    name = file.parent.name if stem in _FOLDER_FILES else stem
    return words(name.encode(errors="surrogateescape"))


def _configures(path: str, folders: set[str]) -> bool:
    """Whether it could be a package marker or the settings for one of those folders."""
    folder = _folder(path)
    if not any(each.startswith(folder) for each in folders):
        return False
    return language_of(path) is None or path[len(folder) :].partition(".")[0] in _FOLDER_FILES


Ending = Literal["finished", "budget", "interrupted"]


@dataclass(frozen=True)
class Reduction:
    case: Case
    """The smallest interesting case. It is the input itself if no candidate was interesting."""
    candidates: int
    """How many distinct inputs were run."""
    without_grammar: tuple[str, ...]
    """The files of the case for which lines and brackets stood in for a grammar."""
    ending: Ending


def reduce(
    files: Mapping[str, bytes],
    is_interesting: Callable[[Case], bool],
    target: Position | None = None,
    *,
    budget: int = BUDGET,
    progress: Progress | None = None,
    keep: Sequence[re.Pattern[str]] = (),
) -> Reduction:
    """Shrink `files`, which the caller knows to be interesting, for as long as they stay so.

    A file's contents are looked up only when needed. `target` must be in one of the files, and is
    kept. After `budget` candidates or a KeyboardInterrupt, the best case so far is returned.
    A file that stays in the case keeps its lines that match a pattern of `keep`.
    """
    progress = progress or Progress()
    located = locate(target, files[target.path]) if target else None
    search = Search(files, located, is_interesting, budget, progress, keep)
    without_grammar: set[str] = set()
    ending: Ending = "finished"
    progress.start("Reducing", budget)
    try:
        _reduce_case(search, without_grammar)
    except BudgetSpent:
        ending = "budget"
    except KeyboardInterrupt:
        ending = "interrupted"
    finally:
        progress.finish()
    plain = tuple(path for path in search.best.files if path in without_grammar)
    return Reduction(search.best, search.candidates, plain, ending)


def _reduce_case(search: Search, without_grammar: set[str]) -> None:
    """Go round until nothing shrinks, since a smaller file may need less of the others."""
    first = search.target.path if search.target else None
    improvements = None
    while improvements != search.improvements:
        improvements = search.improvements
        drop_files(search)
        for path in sorted(search.best.files, key=lambda path: path != first):
            if not search.outline(path).language:
                without_grammar.add(path)
            _reduce_file(search, path)
            if not search.outline(path).parses and path not in without_grammar:
                without_grammar.add(path)
                search.use_lines(path)
                _reduce_file(search, path)


def _reduce_file(search: Search, path: str) -> None:
    hoisting.isolate(search, path)
    hoisting.halve_nesting(search, path)
    while True:
        pruning.prune_statements(search, path)
        pruning.prune_preprocessor(search, path)
        hoisting.hoist_target(search, path)
        hoisting.hoist_statements(search, path)
        if not pruning.prune_details(search, path) and not hoisting.hoist_details(search, path):
            break
    pruning.tidy(search, path)
