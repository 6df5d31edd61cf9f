"""`--kind`: take the changes of other kinds out of a result, and keep its totals and verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from corpora.model.differences import Change, CorpusDiff, DiffResult, Totals
from corpora.model.kinds import matches


def narrowed(result: DiffResult, globs: Sequence[str]) -> DiffResult:
    """The result with only the kinds that match a glob, and new crashes. No glob keeps all."""
    if not globs:
        return result

    @cache
    def is_wanted(kind: str) -> bool:
        # A kind such as "error[E0308]" is not a glob that matches itself.
        return any(matches(kind, glob) for glob in globs)

    earlier = [list(each) for each in result.kind_filters]
    return replace(
        result,
        corpora=[_narrowed(corpus, is_wanted) for corpus in result.corpora],
        shifts=[shift for shift in result.shifts if is_wanted(shift.kind)],
        kind_filters=earlier if list(globs) in earlier else [*earlier, list(globs)],
    )


def _narrowed(corpus: CorpusDiff, is_wanted: Callable[[str], bool]) -> CorpusDiff:
    kept: list[Change] = []
    hidden: list[Change] = []
    for change in corpus.changes:
        shown = is_wanted(change.finding.kind) or change.is_fatal
        (kept if shown else hidden).append(change)
    flaky = [each for each in corpus.flaky if is_wanted(each.finding.kind)]
    paths = {each.finding.path for each in kept} | {each.finding.path for each in flaky}
    unpatched = _rewritten(hidden) - _rewritten(kept) if corpus.patch else set()
    return replace(
        corpus,
        changes=kept,
        flaky=flaky,
        hidden=Totals.of((corpus.hidden, Totals.counting(hidden))),
        patch={path: text for path, text in corpus.patch.items() if path not in unpatched},
        sources={key: lines for key, lines in corpus.sources.items() if key[0] in paths},
    )


def _rewritten(changes: Sequence[Change]) -> set[str]:
    return {each.finding.path for each in changes if each.type == "hunk"}
