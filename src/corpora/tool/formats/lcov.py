"""`format = "lcov"`: the coverage of the tool's own source, with a kind for each function.

A kind is `path::name`, and its count is 1 if the run reached it. Lines and branches are not read,
so that a moved line changes nothing. The later functions of one name in a file are `name@2` on.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from corpora.model.measurements import Measurement
from corpora.model.text import counted, some
from corpora.tool.formats import Finished
from corpora.tool.masks import encodable
from corpora.tool.output import Output, Unusable
from corpora.tool.tally import Tally, path_of_uri

_COUNT = r"(?P<calls>-?\d+(?:\.\d*)?(?:[eE]\+?\d+)?)"
_ENTRIES = {
    "FN": re.compile(r"(?P<line>\d{1,9}),(?:\d+,)?(?P<name>.+)"),
    "FNDA": re.compile(rf"{_COUNT},(?P<name>.+)"),
    "FNL": re.compile(r"(?P<index>\d+),(?P<line>\d{1,9})(?:,\d+)?"),
    "FNA": re.compile(rf"(?P<index>\d+),{_COUNT},(?P<name>.+)"),
}
_REPEATED = re.compile(r"(.+)@([0-9]{1,9})")
_INSTALLED = re.compile(r".*(?:^|/)(?:site-packages|dist-packages|node_modules)/")
_PROJECT = re.compile(r"\{(?:root|source|build)\}/")


def read(run: Finished, tally: Tally) -> Measurement:
    # By file and name, then by line: whether the function was called. Several records may tell.
    functions: defaultdict[tuple[str, str], dict[int, bool]] = defaultdict(dict)
    foreign = set()
    for source, entries in _records(run.output):
        if (path := _portable(source, tally)) is None:
            foreign.add(tally.masks.places(source))
            continue
        for name, line, called in _functions(entries):
            by_line = functions[path, name]
            by_line[line] = called or by_line.get(line, False)
    reached: dict[str, bool] = {}
    for (path, name), by_line in functions.items():
        for number, line in enumerate(sorted(by_line), 1):
            kind = f"{path}::{name}" if number == 1 else f"{path}::{name}@{number}"
            reached[encodable(tally.masks.places(kind))] = by_line[line]
    outside = f"{counted(len(foreign), 'file')} outside the project ({some(sorted(foreign), 3)})"
    if not reached and foreign:
        raise Unusable(f"gave coverage only of {outside}. Have it write relative paths.")
    if not reached:
        raise Unusable("gave no function's coverage: there is no FN or FNA line in an lcov record.")
    if foreign:
        tally.warnings.append(f"the coverage of {outside} was left out")
    for kind in filter(reached.get, reached):
        tally.add("", 0, 0, kind, "reached")
    counts = {kind: int(reached[kind]) for kind in sorted(reached)}
    return replace(tally.measurement(), counts=counts, counts_by_language=None)


def _functions(entries: list[dict[str, str]]) -> Iterator[tuple[str, int, bool]]:
    """The name and line of each function of one record, and whether it was called."""
    lines: defaultdict[str, list[int]] = defaultdict(list)
    counts: defaultdict[str, list[bool]] = defaultdict(list)
    leaders = {each["index"]: each for each in entries if "name" not in each}
    for entry in entries:
        if name := entry.get("name"):
            if line := leaders.get(entry.get("index", ""), entry).get("line"):
                lines[name].append(int(line))
            if "calls" in entry:
                counts[name].append(float(entry["calls"]) > 0)
    names = lines.keys() | counts.keys()
    for name in names:
        own_name, own_lines = name, lines[name] or [0]
        # coverage.py calls a later function of one name `name@LINE`.
        if (repeated := _REPEATED.fullmatch(name)) and repeated[1] in names:
            own_name, own_lines = repeated[1], [int(repeated[2])]
        # A count gives only a name, so the counts of a name are paired with its lines in order.
        for at, called in zip_longest(own_lines, counts[name]):
            yield own_name, own_lines[-1] if at is None else at, bool(called)


def _records(output: Output) -> Iterator[tuple[str, list[dict[str, str]]]]:
    """Each source file, with the parts of its entries about functions."""
    source, entries = "", []
    for number, line in enumerate(output.lines(), 1):
        key, _, rest = line.partition(":")
        if key in _ENTRIES:
            if not (source and (match := _ENTRIES[key].fullmatch(rest.rstrip()))):
                cause = "it is not a function's entry" if source else "no SF line names its file"
                raise Unusable(f"printed `{line[:160]}` on line {number}, but {cause}.")
            entries.append(match.groupdict())
        elif line.startswith("SF:"):
            if source:
                break
            source = line.removeprefix("SF:").strip()
        elif source and line.strip() == "end_of_record":
            yield source, entries
            source, entries = "", []
    if source:
        raise Unusable(f"gave no end_of_record for {source[:160]} by line {number}: it is cut off.")


def _portable(source: str, tally: Tally) -> str | None:
    """A source file's path within the project or its installed package, or None if in neither."""
    path = os.path.normpath(path_of_uri(source) if source.startswith("file:/") else source)
    if installed := _INSTALLED.match(path):
        return path[installed.end() :]
    if not path.startswith(("/", "../")):
        return path
    masked = tally.relative(path)
    return masked[project.end() :] if (project := _PROJECT.match(masked)) else None
