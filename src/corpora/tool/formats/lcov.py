"""`format = "lcov"`: the coverage of the tool's own source, with a kind for each function.

A kind is `path::name`, and its count is 1 if the run reached it. Lines and branches are not read,
so that a moved line changes nothing.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from corpora.model.measurements import Measurement
from corpora.model.text import counted, some
from corpora.tool.formats import Finished
from corpora.tool.masks import encodable
from corpora.tool.output import Output, Unusable
from corpora.tool.tally import Tally, path_of_uri

_FUNCTION = re.compile(
    r"(?:FN:\d+,(?:\d+,)?|(?:FNDA:|FNA:\d+,)(?P<calls>-?\d+(?:\.\d*)?(?:[eE]\+?\d+)?),)(?P<name>.+)"
)
_REPEATED = re.compile(r"(.+)@([0-9]{1,9})")
_INSTALLED = re.compile(r".*(?:^|/)(?:site-packages|dist-packages|node_modules)/")
_PROJECT = re.compile(r"\{(?:root|source|build)\}/")


def read(run: Finished, tally: Tally) -> Measurement:
    reached: dict[str, bool] = {}
    foreign = set()
    for source, functions in _records(run.output):
        if (path := _portable(source, tally)) is None:
            foreign.add(tally.masks.places(source))
            continue
        numbered = _numbered({name for name, _ in functions})
        for name, called in functions:
            kind = encodable(tally.masks.places(f"{path}::{numbered.get(name, name)}"))
            reached[kind] = called or reached.get(kind, False)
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


def _numbered(names: set[str]) -> dict[str, str]:
    """Map each `name@LINE`, as coverage.py calls a later function of one name, to `name@2` on."""
    lines: dict[str, list[str]] = {}
    for match in filter(None, map(_REPEATED.fullmatch, names)):
        if match[1] in names:
            lines.setdefault(match[1], []).append(match[2])
    return {
        f"{name}@{line}": f"{name}@{number}"
        for name, own in lines.items()
        for number, line in enumerate(sorted(own, key=int), 2)
    }


def _records(output: Output) -> Iterator[tuple[str, list[tuple[str, bool]]]]:
    """Each source file, with its functions and whether they were called. A name may repeat."""
    source, functions = "", []
    for number, line in enumerate(output.lines(), 1):
        if line.startswith(("FN:", "FNDA:", "FNA:")):
            if not (source and (match := _FUNCTION.fullmatch(line.rstrip()))):
                cause = "it is not a function's entry" if source else "no SF line names its file"
                raise Unusable(f"printed `{line[:160]}` on line {number}, but {cause}.")
            functions.append((match["name"], float(match["calls"] or 0) > 0))
        elif line.startswith("SF:"):
            if source:
                break
            source = line.removeprefix("SF:").strip()
        elif source and line.strip() == "end_of_record":
            yield source, functions
            source, functions = "", []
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
