"""The job of `measure` and `bump`: count what the measurers find in a verified tree."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from corpora.documents.formats.observations import FILES_READ
from corpora.documents.settings.config import Config
from corpora.errors import ToolError
from corpora.model.languages import OTHER
from corpora.model.measurements import UNKNOWN_READS, Measurement
from corpora.model.results import SideResult
from corpora.model.trees import Tree
from corpora.runner.file_scope import in_scope, under
from corpora.runner.jobs import Job, Side, Worker
from corpora.runner.sides import completed, run_side
from corpora.system.file_types import with_file_types

if TYPE_CHECKING:
    from corpora.cache.entries import Verified

REFERENCE = "reference"
_EXAMPLES = 3


class Counted(NamedTuple):
    """What one guarded measurer counted in a corpus."""

    measurement: Measurement
    files_read: Mapping[str, int] | None
    file_types: Mapping[str, int]
    """By language, the files that were not known by a source file's suffix."""


class CorpusCounts(NamedTuple):
    """What the guarded measurers, and any reference, counted in one corpus."""

    tracked_files: int
    tools: Mapping[str, Counted]
    reference: Mapping[str, Any] | None
    """Its counts and examples, as they are stored."""
    warnings: tuple[str, ...]

    @property
    def measurements(self) -> list[Measurement]:
        return [each.measurement for each in self.tools.values()]


def observers(config: Config) -> dict[str, str]:
    """The measurers of a job for `observe`, by side: the guarded ones, and any reference."""
    tools = {f"{prefix}tool": name for name, prefix in config.guarded.items()}
    return tools | ({REFERENCE: config.reference} if config.reference else {})


def typed_tree(tree: Tree, side: Side) -> Tree:
    """The files in a side's scope, with the languages that its measurer gives them."""
    definition = side.definition
    if definition.settings.builtin:
        return tree
    return with_file_types(in_scope(tree, definition), definition.languages, definition.file_types)


def reference_side(job: Job) -> Side:
    """A job's reference. A built-in one keeps to the `paths` that the tools are given."""
    side = job.side(REFERENCE)
    given = [each.definition.paths for each in job.sides if each is not side]
    if not (side.definition.settings.builtin and all(given)):
        return side
    paths = tuple(path for own in given for path in own)
    return side._replace(definition=replace(side.definition, paths=paths))


def observe(worker: Worker, job: Job) -> CorpusCounts:
    """Count what each side of a job finds in its corpus."""
    with worker.open(job) as entry:
        return observe_tree(worker, job, entry, {})


def observe_tree(
    worker: Worker, job: Job, entry: "Verified", done: Mapping[str, SideResult]
) -> CorpusCounts:
    """The same in an open tree. `done` has the result of each measurer that has run already."""
    tools, reference = {}, None
    for side in job.sides:
        name = side.definition.name
        try:
            if side.name == REFERENCE:
                reference = _reference(worker, entry.tree, reference_side(job))
            else:
                result = done.get(name) or run_side(worker, entry.tree, side, findings=False)
                tools[name] = _count(completed(result), entry.tree, side)
        except ToolError as error:
            if side.name == "tool":  # The only guarded measurer needs no name.
                raise
            raise type(error)(f"{name}: {error}") from None
    tracked = under(entry.tree, job.sides[0].definition.dir).files
    return CorpusCounts(len(tracked), tools, reference, tuple(entry.warnings))


def _count(measured: Measurement, tree: Tree, side: Side) -> Counted:
    settings = side.definition.settings
    reads, typed, read = measured.reads, typed_tree(tree, side), None
    # An indexer may count files that have no language here, and those were not watched.
    if reads and reads.read is not None and (reads.expected or settings.format != "status"):
        expected = {typed.language_of(path) or OTHER: 0 for path in reads.expected}
        read = expected | Counter(typed.language_of(path) or OTHER for path in reads.read)
    if read is None and settings.expect == "none" and FILES_READ not in measured.status:
        cause = (
            UNKNOWN_READS if measured.reads_unknown else 'Set "files", and do not ignore "unread".'
        )
        raise ToolError(f'with expect = "none", the files read are the only evidence. {cause}')
    own_files = settings.format == "status"
    return Counted(measured, read, {} if own_files else Counter(typed.file_types.values()))


def _reference(worker: Worker, tree: Tree, side: Side) -> dict[str, Any]:
    command = not side.definition.settings.builtin
    measured = completed(run_side(worker, tree, side, findings=command, examples=True))
    examples = measured.examples or _examples(measured, typed_tree(tree, side))
    return {"edgesByLanguage": by_language(measured), "examples": examples}


def by_language(measured: Measurement) -> Mapping[str, Mapping[str, int]]:
    """The counts by language. Totals go to a language that has at least 90% of the files."""
    if measured.counts_by_language is not None:
        return measured.counts_by_language
    least = max(1, 9 * sum(measured.files.values()))
    return {name: measured.counts for name, files in measured.files.items() if 10 * files >= least}


def _examples(measured: Measurement, tree: Tree) -> dict[str, dict[str, list[str]]]:
    examples: dict[str, dict[str, list[str]]] = {}
    for each in (each for each in measured.findings if each.path):
        row = examples.setdefault(tree.language_of(each.path) or OTHER, {})
        if len(chosen := row.setdefault(each.kind, [])) < _EXAMPLES:
            chosen.append(f"{each.path}:{each.line}" if each.line else each.path)
    return examples
