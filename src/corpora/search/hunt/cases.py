"""From a sighting to a bug: see it again, reduce it, and confirm the case with a fresh run."""

import posixpath
import re
import time
from contextlib import suppress
from dataclasses import replace

from corpora.documents.settings.definitions import digest
from corpora.model.cases import ReducedCase
from corpora.model.hunting import Bug
from corpora.model.pins import Pin
from corpora.model.results import portable
from corpora.search.hunt.batches import HuntInputs, InputBatch, run_trial
from corpora.search.hunt.checks import Sighting, inputs_among
from corpora.search.hunt.rewriting import with_rules
from corpora.search.hunt.tidying import tidied
from corpora.search.hunt.tools import Files, OutOfTime, Tool, only
from corpora.search.reduce.engine import reduce

_RERUNS_TO_REDUCE, _RERUNS_TO_CONFIRM = 3, 12
_BUDGET, _HANG_BUDGET = 200, 30
"""The most candidates in one reduction."""
_PYTHON_FRAME = re.compile(r'File "([^"]+)", line \d+, in (\S+)')
_FOLDERS = re.compile(r"\S*/(?=[^/\s]+/[^/\s]+)")


def _seen_again(tool: Tool, files: Files, wanted: Sighting, turns: int) -> Sighting | None:
    for sighting in run_trial(tool, files, wanted.trial, turns=turns) or ():
        if (sighting.check, sighting.cause) == (wanted.check, wanted.cause):
            return sighting
    return None


def investigate(batch: InputBatch, wanted: Sighting, tool: Tool) -> Bug | None:
    """The bug with a small case, or None if a fresh run does not show it."""
    inputs = batch.inputs(tool)
    hurried, tool = inputs.tool, replace(inputs.tool, deadline=float("inf"))
    files: Files = only(inputs.files, wanted.paths) if wanted.paths else inputs.files
    if wanted.trial == "verify" and not tool.verifies_each_file:
        # The tests need the whole tree. The search of the edits has run them on this one alone.
        return _bug(inputs, wanted, {path: files[path] for path in wanted.paths}, 0, "finished")
    if wanted.check == "hang":
        started = time.monotonic()
        tool.report(only(files, ()) | dict.fromkeys(wanted.paths, b"\n"))
        hurried = replace(hurried, patience=0.5 + 4 * (time.monotonic() - started))
        tool = replace(tool, patience=tool.settings.file_timeout)
    elif not _seen_again(tool, files, wanted, _RERUNS_TO_CONFIRM):
        files = inputs.files  # It may need other files than its own.
        if not wanted.paths or not _seen_again(tool, files, wanted, _RERUNS_TO_REDUCE):
            return None
    candidates = 0

    def holds(case: Files) -> bool:
        nonlocal candidates
        candidates += 1
        return bool(_seen_again(hurried, case, wanted, _RERUNS_TO_REDUCE))

    budget = _HANG_BUDGET if wanted.check == "hang" else _BUDGET
    done = reduce(files, lambda case: holds(case.files), budget=budget)
    reduced: Files = dict(sorted(done.case.files.items()))
    if done.ending == "finished" and wanted.check != "hang":
        with suppress(OutOfTime):
            for tidier in tidied(reduced, holds):
                reduced = tidier
    for case in (reduced, files) if reduced != files else (files,):
        if sighting := _seen_again(tool, case, wanted, _RERUNS_TO_CONFIRM):
            sighting = with_rules(tool, case, sighting)
            return _bug(inputs, sighting, case, candidates, done.ending, done.without_grammar)
    return None


def _signature(sighting: Sighting) -> str:
    """What tells this bug from others on any machine, and outlasts most edits of the tool."""
    if sighting.check != "crash":
        return ": ".join(filter(None, (sighting.cause, sighting.shape)))
    cause = re.sub(r"^status \S+ (?=.)", "", sighting.cause)
    frames = _PYTHON_FRAME.findall("".join(each.stderr for each in sighting.invocations))
    if frames and " " in cause:
        file, function = frames[-1]
        return f"{cause.split()[0]} in {function} of {posixpath.basename(file)}"
    return _FOLDERS.sub("", cause)


def _bug(
    inputs: HuntInputs,
    sighting: Sighting,
    files: Files,
    candidates: int,
    ending: str,
    without_grammar: tuple[str, ...] = (),
) -> Bug:
    tool = inputs.tool
    path = next(iter([*sighting.paths, *inputs_among(tool, files), *files]), "")
    line = sighting.edit.line if sighting.edit and not candidates else 0
    if mutant := inputs.mutants.get(path):
        path, line = mutant.path, mutant.line
    case = ReducedCase(
        tool.tree.pin or Pin("", ""),
        "",
        portable(path),
        line,
        sighting.check,
        files,
        candidates,
        {"new": [sighting.summary]},
        ending,
        without_grammar,
        {"new": sighting.invocations},
    )
    signature = _signature(sighting)
    bug_id = digest([tool.definition.name, sighting.check, signature])[:8]
    return Bug(f"bug-{bug_id}", sighting.check, signature, sighting.summary, 1, case, sighting.edit)
