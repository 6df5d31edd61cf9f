"""The part of a tree that a corpus's `dir`, `include` and `exclude` put in scope."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from corpora.errors import EmptyScope
from corpora.model.languages import language_of
from corpora.model.measurements import Context, Finding, Measurement, Reads
from corpora.model.text import did_you_mean, printable
from corpora.model.trees import Tree
from corpora.system.globs import matcher, narrow

if TYPE_CHECKING:
    from corpora.documents.settings.definitions import Definition


def measure(tree: Tree, definition: "Definition", context: Context) -> Measurement:
    """Run a measurer on the part of a tree that its definition puts in scope."""
    builtin = definition.settings.builtin
    package = f"corpora.measurers.{builtin}" if builtin else "corpora.tool"
    measurer = import_module(f"{package}.measuring")
    # A probe is made of files that are in scope already.
    scoped = tree if context.probe else in_scope(tree, definition)
    measured = measurer.measure(rooted_at(scoped, definition.dir), definition, context)
    measured = from_root(measured, definition.dir)
    if context.probe:
        return measured
    refuse_without_source(scoped, definition, measured)
    return replace(measured, warnings=[*unmatched_patterns(tree, definition), *measured.warnings])


def under(tree: Tree, folder: str) -> Tree:
    """The files of a tree that lie in a folder, with their paths unchanged."""
    if not folder:
        return tree
    if files := tuple(file for file in tree.files if file.path.startswith(f"{folder}/")):
        return replace(tree, files=files)
    folders = sorted({file.path.rpartition("/")[0] for file in tree.files})
    hint = did_you_mean(folder, folders) or " Correct it."
    raise EmptyScope(printable(f'its "dir", "{folder}", is no folder at this commit.{hint}'))


def in_scope(tree: Tree, definition: "Definition") -> Tree:
    """The files to measure. Raises EmptyScope if the settings leave none."""
    whole = under(tree, definition.dir)
    scoped = narrow(whole, definition.include, definition.exclude)
    settings = definition.settings
    if settings.builtin and definition.paths:
        start = len(definition.dir) + bool(definition.dir)
        kept = (file for file in scoped.files if definition.names(file.path[start:]))
        return replace(scoped, files=tuple(kept))
    if whole.files and not scoped.files:
        key = "exclude" if narrow(whole, definition.include, ()).files else "include"
        patterns = printable(", ".join(getattr(definition, key)))
        raise EmptyScope(
            f'its "{key}" ({patterns}) leaves no file in scope at this commit. Correct it. '
            "Patterns start at the root of the repository."
        )
    if definition.paths and not (settings.uses("paths") or settings.runs_on_each_file):
        return _without_other_sources(scoped, definition)
    return scoped


def _without_other_sources(tree: Tree, definition: "Definition") -> Tree:
    """For a tool that takes no paths: leave the files that it is for out, unless under `paths`."""
    globs, start = definition.settings.files, len(definition.dir) + bool(definition.dir)
    is_for_the_tool = matcher(globs) if globs else language_of
    kept = []
    for file in tree.files:
        if definition.names(file.path[start:]) or not is_for_the_tool(file.path[start:]):
            kept.append(file)
    return replace(tree, files=tuple(kept))


def refuse_without_source(scoped: Tree, definition: "Definition", measured: Measurement) -> None:
    """Raise EmptyScope if `include` left no source file, and the tool had nothing to work on."""
    reads = measured.reads
    idle = reads and reads.idle and not reads.expected and not any(measured.counts.values())
    if idle and definition.include and not any(language_of(file.path) for file in scoped.files):
        patterns = printable(", ".join(definition.include))
        raise EmptyScope(
            f'its "include" ({patterns}) leaves no source file in scope at this commit. Correct it.'
        )


def unmatched_patterns(tree: Tree, definition: "Definition") -> list[str]:
    """A warning for each pattern of `include` or `exclude` that matches no file."""
    return [
        printable(f'the "{key}" pattern "{pattern}" matches no file')
        for key in ("include", "exclude")
        for pattern in getattr(definition, key)
        if not any(map(matcher([pattern.removeprefix("!")]), (file.path for file in tree.files)))
    ]


def rooted_at(tree: Tree, folder: str) -> Tree:
    """A tree whose files all lie in a folder, as seen from that folder."""
    if not folder:
        return tree
    files = tuple(file._replace(path=file.path[len(folder) + 1 :]) for file in tree.files)
    return replace(tree, root=tree.root / folder, files=files)


def from_root(measurement: Measurement, folder: str) -> Measurement:
    """A measurement of `rooted_at(tree, folder)`, with paths from the root of the tree."""
    if not folder:
        return measurement

    def moved(path: str) -> str:
        return f"{folder}/{path}" if path and not path.startswith(("/", "{")) else path

    def with_moved_paths(findings: Sequence[Finding]) -> list[Finding]:
        return [each._replace(path=moved(each.path)) for each in findings]

    if unparsed := measurement.unparsed:
        parse = unparsed.parse
        unparsed = unparsed._replace(
            paths={raw: moved(path) for raw, path in unparsed.paths.items()},
            parse=lambda numbers: with_moved_paths(parse(numbers)),
        )
    if reads := measurement.reads:
        opened = reads.opened and frozenset(map(moved, reads.opened))
        reads = Reads([*map(moved, reads.expected)], opened)
    return replace(
        measurement,
        findings=with_moved_paths(measurement.findings),
        unparsed=unparsed,
        examples={
            language: {kind: [*map(moved, sites)] for kind, sites in kinds.items()}
            for language, kinds in measurement.examples.items()
        },
        reads=reads,
        file_exit_codes={moved(path): n for path, n in measurement.file_exit_codes.items()},
        crashes=[each._replace(files=(*map(moved, each.files),)) for each in measurement.crashes],
        outputs=measurement.outputs
        and {moved(path): own for path, own in measurement.outputs.items()},
    )
