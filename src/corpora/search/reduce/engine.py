"""The order of the passes, and the result of a reduction."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from corpora.model.progress import Progress
from corpora.search.reduce import dropping, hoisting, pruning, tidying
from corpora.search.reduce.cases import Case, Position
from corpora.search.reduce.search import BudgetSpent, Search
from corpora.search.reduce.targets import locate

BUDGET = 400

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
) -> Reduction:
    """Shrink `files`, which the caller knows to be interesting, for as long as they stay so.

    A file's contents are looked up only when needed. `target` must be in one of the files, and is
    kept. After `budget` candidates or a KeyboardInterrupt, the best case so far is returned.
    """
    progress = progress or Progress()
    located = locate(target, files[target.path]) if target else None
    search = Search(files, located, is_interesting, budget, progress)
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
        dropping.drop_files(search)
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
    tidying.tidy(search, path)
