"""Check the relations on one tree. One holds only if the change could have moved a count."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from corpora import measurers
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.errors import ToolError
from corpora.model.audit import RelationVerdict, Witness
from corpora.model.kinds import matches
from corpora.model.text import counted, some
from corpora.model.trees import Tree
from corpora.search.narrowing import narrow
from corpora.search.relations.experiments import EXPERIMENTS, Experiment
from corpora.search.relations.workbench import (
    CountComparison,
    CountKey,
    FileToWrite,
    Measure,
    Workbench,
)
from corpora.system.files import scratch_folder

MOST_TRIES = 48
"""How many sets of files are tried in the search for a small one that violates a relation."""
Declared = Mapping[str, Sequence[str]]
"""By relation, the kinds (globs) for which it is claimed."""
Compare = Callable[[str], CountComparison | None]
"""The experiment of a relation on the whole tree, made at most once."""


def declared_relations(settings: MeasurerSettings) -> Declared:
    given = settings.relations
    if given is None and settings.builtin:
        return measurers.declaration(settings.builtin).relations
    return given if isinstance(given, dict) else dict.fromkeys(given or (), ("*",))


def audit(tree: Tree, subject: str, declared: Declared, measure: Measure) -> list[RelationVerdict]:
    """Check each declared relation. Raise if the unchanged tree cannot be measured."""
    verdicts = []
    with scratch_folder() as scratch:
        bench = Workbench(tree, measure, scratch)
        compare = cache(lambda name: EXPERIMENTS[name](bench, bench.files))
        for name in (name for name in EXPERIMENTS if name in declared):
            verdict = RelationVerdict(name, subject, "unknown")
            try:
                verdicts.append(_check_relation(verdict, bench, declared, compare))
            except ToolError as error:
                verdicts.append(verdict._replace(outcome="failed", detail=str(error)))
    return verdicts


def _check_relation(
    verdict: RelationVerdict, bench: Workbench, declared: Declared, compare: Compare
) -> RelationVerdict:
    def claimed(kind: str, relation: str = verdict.name) -> bool:
        return any(matches(kind, glob) for glob in declared.get(relation, ()))

    comparison = compare(verdict.name)
    if comparison is None:
        return verdict._replace(detail="no file can be changed in this way and keep its meaning.")
    if differing := [key for key in comparison.differing() if claimed(key.kind)]:
        # What varies with no change at all is left to `rerun`, but only if that will report it.
        again = compare("rerun") if "rerun" in declared.keys() - {verdict.name} else None
        unsteady = again.differing() if again else ()
        varying = {key.kind for key in unsteady if claimed(key.kind, "rerun")}
        if steady := [key for key in differing if key.kind not in varying]:
            return _violated(verdict, bench, comparison, steady)
        kinds = some(sorted({key.kind for key in differing}), 3)
        return verdict._replace(detail=f"{kinds} varies from run to run with no change at all.")
    if tested_kinds := sum(map(claimed, comparison.tested_kinds)):
        return verdict._replace(outcome="held", detail=f"for {counted(tested_kinds, 'kind')}.")
    globs = declared[verdict.name]
    what = "nothing" if "*" in globs else f"nothing of {some(globs, 3)}"
    return verdict._replace(detail=f"the measurer found {what} that this could have moved.")


def _violated(
    verdict: RelationVerdict,
    bench: Workbench,
    comparison: CountComparison,
    keys: Sequence[CountKey],
) -> RelationVerdict:
    firsts: dict[str, CountKey] = {}
    for key in keys:
        firsts.setdefault(key.kind, key)
    differences = tuple(comparison.at(key) for key in firsts.values())
    verdict = verdict._replace(outcome="violated", differences=differences)
    if verdict.name == "empty":
        return verdict
    own = [key for key in keys if key.kind == keys[0].kind]
    return verdict._replace(witness=_witness(EXPERIMENTS[verdict.name], bench, comparison, own))


def _witness(
    experiment: Experiment, bench: Workbench, comparison: CountComparison, keys: Sequence[CountKey]
) -> Witness:
    """Find a small set of files that still shows a difference in the kind of these keys."""
    difference, tries = comparison.at(keys[0]), 0

    def shows(files: list[FileToWrite]) -> bool:
        nonlocal difference, tries
        tries += 1
        if not files or tries > MOST_TRIES:
            return False
        try:
            smaller = experiment(bench, files)
        except ToolError:  # Part of a project may be no project to the tool.
            return False
        for key in smaller.differing() if smaller else ():
            if smaller and key.kind == difference.kind:
                difference = smaller.at(key)
                return True
        return False

    named = {key.path for key in keys}
    suspect = [file for file in bench.files if file.path in named][:1]
    files = narrow(bench.files, shows, suspect)
    return Witness(tuple(file.path for file in files), difference, tries <= MOST_TRIES)
