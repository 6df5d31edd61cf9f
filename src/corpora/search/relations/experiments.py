"""One function for each relation. It returns None if the tree cannot be changed in that way."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial

from corpora.model.measurements import Finding
from corpora.search.relations import rewrites
from corpora.search.relations.rewrites import RewritableFile, Rewrite
from corpora.search.relations.workbench import (
    CountComparison,
    Files,
    FileToWrite,
    Table,
    View,
    Workbench,
    by_file,
    by_line,
    identity,
    sum_tables,
    tabulate,
)

Experiment = Callable[[Workbench, Files], CountComparison | None]

_RERUNS = 3
# Names that mean something to a language or its tools.
_RESERVED = re.compile(r"[_.]|(?:build|conftest|index|lib|main|mod|setup|\w+-info)\.|.*\.config\.")


def _kinds(numbers: Table, paths: Collection[str] | None = None) -> set[str]:
    """Return the kinds that were counted, except those found only outside `paths`."""
    seen = {key.kind for key, number in numbers.items() if number or key.path is not None}
    placed = [key for key in numbers if key.path]
    within = {key.kind for key in placed if paths is None or key.path in paths}
    if placed and not within:
        return set()
    return within | (seen - {key.kind for key in placed})


def _same(
    bench: Workbench, files: Files, *, elsewhere: bool = False, backwards: bool = False
) -> CountComparison:
    expected = tabulate(bench.unchanged(files), identity)
    actual = tabulate(bench.measure(files, elsewhere=elsewhere, backwards=backwards), identity)
    return CountComparison(expected, actual, _kinds(expected))


def _rerun(bench: Workbench, files: Files) -> CountComparison:
    """Measure several times, since a result that varies can match twice by chance."""
    for _ in range(_RERUNS):
        if (comparison := _same(bench, files)).differing():
            break
    return comparison


def _creation_order(bench: Workbench, files: Files) -> CountComparison | None:
    return _same(bench, files, backwards=True) if len(files) > 1 else None


def _sources(files: Files) -> Iterator[tuple[FileToWrite, RewritableFile]]:
    for file in files:
        if file.is_source and (source := rewrites.source_of(file.path, file.read())):
            yield file, source


def _rewritten(
    files: Files, rewrite: Rewrite
) -> tuple[list[FileToWrite], dict[str, RewritableFile]]:
    """Apply a rewrite. Return all the files, and the original source of each edited one."""
    edits = {f.path: (old, new) for f, old in _sources(files) if (new := rewrite(old))}
    changed = [
        f._replace(content=edits[f.path][1].encoded()) if f.path in edits else f for f in files
    ]
    return changed, {path: old for path, (old, _) in edits.items()}


def _no_count_changes(rewrite: Rewrite, bench: Workbench, files: Files) -> CountComparison | None:
    changed, edited = _rewritten(files, rewrite)
    if not edited:
        return None
    expected = tabulate(bench.unchanged(files), by_file)
    actual = tabulate(bench.measure(changed), by_file)
    return CountComparison(expected, actual, _kinds(expected, edited))


def _shifted_lines(bench: Workbench, files: Files) -> CountComparison | None:
    files = _without_links(files)
    changed, edited = _rewritten(files, rewrites.shifted)
    if not edited:
        return None
    tested_kinds = set()
    before, after = bench.unchanged(files), bench.measure(changed)
    # What stays on the first line, although no code is there now, is about the whole file.
    staying = Counter(each[:4] for each in after.findings if each.line == 1)

    def lower(finding: Finding) -> Finding:
        if finding.path not in edited or finding.line <= edited[finding.path].header:
            return by_line(finding)
        if staying[finding[:4]]:
            staying[finding[:4]] -= 1
            return by_line(finding)
        tested_kinds.add(finding.kind)
        return by_line(finding)._replace(line=finding.line + rewrites.SHIFT)

    return CountComparison(tabulate(before, lower), tabulate(after, by_line), tested_kinds)


def _non_source_file(bench: Workbench, files: Files) -> CountComparison | None:
    """Add a text file that quotes a source file, both in the root and beside that file."""
    first = next((file for file, _ in _sources(files)), None)
    text = f"{rewrites.CODE_LIKE}\n".encode() + (first.read() if first else b"")
    folders = {"", posixpath.dirname(first.path) if first else ""}
    paths = {posixpath.join(folder, "corpora-audit-note.txt") for folder in folders}
    notes = [FileToWrite(path, "file", text) for path in paths - {file.path for file in files}]
    if not notes:
        return None
    expected = tabulate(bench.unchanged(files), by_file)
    actual = tabulate(bench.measure([*files, *notes]), by_file)
    return CountComparison(expected, actual, _kinds(expected))


def _without_links(files: Files) -> list[FileToWrite]:
    """Drop symlinks, which would repeat an edit under a second name or break on a move."""
    return [file for file in files if file.mode != "symlink"]


def _new_name(path: str) -> str:
    """Change a file's name, but keep its folder, its suffixes and any test prefix."""
    folder, name = posixpath.split(path)
    return posixpath.join(folder, re.sub("^(test_|Test|)", r"\1z", name, count=1))


def _moved(view: View, place: Callable[[str], str]) -> View:
    return lambda finding: view(finding)._replace(path=place(finding.path))


def _rename(bench: Workbench, files: Files) -> CountComparison | None:
    files = _without_links(files)
    taken = {file.path.casefold() for file in files}
    names = {
        file.path: _new_name(file.path)
        for file in files
        if file.is_source
        if not _RESERVED.match(posixpath.basename(file.path))
        if _new_name(file.path).casefold() not in taken
    }
    if not names:
        return None
    renamed = _moved(by_line, lambda path: names.get(path, path))
    expected = tabulate(bench.unchanged(files), renamed)
    actual = bench.measure([f._replace(path=names.get(f.path, f.path)) for f in files])
    return CountComparison(
        expected, tabulate(actual, by_line), _kinds(expected, set(names.values()))
    )


def _under(folder: str, files: Files) -> list[FileToWrite]:
    return [file._replace(path=f"{folder}/{file.path}") for file in _without_links(files)]


def _add(bench: Workbench, files: Files) -> CountComparison | None:
    """Split the source files into two trees, whose counts must add up. Both get the rest."""
    sources = [file.path for file in files if file.is_source]
    if len(sources) < 2:
        return None
    one, two = (
        _under(folder, [file for file in files if file.path not in others])
        for folder, others in (("one", set(sources[1::2])), ("two", set(sources[::2])))
    )
    parts = [tabulate(bench.measure(part), by_file) for part in (one, two)]
    actual = tabulate(bench.measure(one + two), by_file)
    return CountComparison(sum_tables(parts), actual, _kinds(parts[0]) & _kinds(parts[1]))


def _double(bench: Workbench, files: Files) -> CountComparison | None:
    one, two = _under("one", files), _under("two", files)
    single = bench.measure(one)
    twin = _moved(by_file, lambda path: re.sub("^one(?=/|$)", "two", path))
    expected = sum_tables([tabulate(single, by_file), tabulate(single, twin)])
    return CountComparison(expected, tabulate(bench.measure(one + two), by_file), _kinds(expected))


def _empty(bench: Workbench, files: Files) -> CountComparison:
    """Measure an empty tree. Only kinds that the full tree has can make this hold."""
    tested_kinds = _kinds(tabulate(bench.unchanged(files), by_file))
    return CountComparison({}, tabulate(bench.measure([]), by_file), tested_kinds)


EXPERIMENTS: dict[str, Experiment] = {
    "rerun": _rerun,
    "other-folder": partial(_same, elsewhere=True),
    "creation-order": _creation_order,
    "crlf": partial(_no_count_changes, rewrites.toggle_line_ends),
    "bom": partial(_no_count_changes, rewrites.toggle_bom),
    "comments": partial(_no_count_changes, rewrites.with_comments),
    "blank-lines": partial(_no_count_changes, rewrites.with_blank_lines),
    "non-source-file": _non_source_file,
    "shifted-lines": _shifted_lines,
    "rename": _rename,
    "add": _add,
    "double": _double,
    "empty": _empty,
}
