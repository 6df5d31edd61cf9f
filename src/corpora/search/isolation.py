"""`--isolate`: find the files that make a tool for whole trees crash or hang."""

from collections.abc import Sequence

from corpora.documents.settings.definitions import Definition
from corpora.errors import ToolError
from corpora.model.measurements import CRASH_KINDS
from corpora.search.probes import Answer, Probe
from corpora.system.file_types import with_file_types
from corpora.system.globs import matcher

MOST_FILES = 25
"""A tool that fails on more files than this is simply broken."""


def can_isolate(error: ToolError, definition: Definition) -> bool:
    return error.ending != "unusable" and not definition.settings.runs_on_each_file


def guilty_files(probe: Probe, error: ToolError, definition: Definition) -> list[str]:
    """The files without which a side ends well. Empty if there are no such few files.

    Files are added back in order, and the one whose return brings the failure is left out. So a
    crash that needs two files together names the later one.
    """

    def fails(answer: Answer) -> bool:
        # A part of a corpus may fail for reasons of its own, such as having no file.
        return isinstance(answer, ToolError) and (
            answer.ending in CRASH_KINDS or answer.signature == error.signature
        )

    # A tool that works through its files has last read the one that stopped it.
    last = error.last_read and "/".join(filter(None, (definition.dir, error.last_read)))
    suspects, guilty = _suspects(probe, definition), list[str]()
    if last and len(suspects) > 1 and not isinstance(probe.without([last]), ToolError):
        return [last]
    cleared = 0
    while len(guilty) < MOST_FILES and cleared < len(suspects):
        # The side ends well with the first `cleared` suspects, and fails with the first `high`.
        high = len(suspects)
        while high - cleared > 1:
            middle = (cleared + high) // 2
            if fails(probe.without([*guilty, *suspects[middle:]])):
                high = middle
            else:
                cleared = middle
        if not cleared and not guilty and fails(probe.without(suspects)):
            return []
        guilty.append(suspects.pop(cleared))
        if not fails(answer := probe.without(guilty)):
            return sorted(guilty) if suspects and not isinstance(answer, ToolError) else []
    return []


def _suspects(probe: Probe, definition: Definition) -> list[str]:
    """The files that the tool is for. Its settings, and all else, stay in every run."""
    paths: Sequence[str] = [file.path for file in probe.in_scope.files if file.regular]
    if globs := definition.settings.files:
        wanted, start = matcher(globs), len(definition.dir) + bool(definition.dir)
        return [path for path in paths if wanted(path[start:])]
    tree = with_file_types(probe.in_scope, definition.languages, definition.file_types)
    if definition.languages_stated:
        return [path for path in paths if tree.language_of(path) in definition.languages]
    return [path for path in paths if tree.language_of(path)] or [*paths]
