"""From a sighting to a bug: see it again, reduce it, and confirm the case with a fresh run."""

import posixpath
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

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
_BUDGET, _HANG_BUDGET = 200, 60
"""The most candidates in one reduction."""
_PYTHON_FRAME = re.compile(r'File "([^"]+)", line \d+, in (\S+)')
_FOLDERS = re.compile(r"\S*/(?=[^/\s]+/[^/\s]+)")
_ARBITRARY = re.compile(r"\b(?:[A-Za-z]|\d+)\b")
"""Numbers, and names of one letter, which is what `tidied` makes of those that do not matter."""
_MOST_QUOTED = 80


class _Repeat(NamedTuple):
    """A sighting that came again, and how many fresh runs that took."""

    sighting: Sighting
    files: Files
    runs: int


class _SmallCase(NamedTuple):
    files: Files
    candidates: int = 0
    ending: str = "finished"
    without_grammar: tuple[str, ...] = ()


def _seen_again(tool: Tool, files: Files, wanted: Sighting, most: int) -> _Repeat | None:
    for turn in range(most):
        for sighting in run_trial(tool.later(turn), files, wanted.trial) or ():
            if (sighting.check, sighting.cause) == (wanted.check, wanted.cause):
                return _Repeat(sighting, files, turn + 1)
    return None


def investigate(
    batch: InputBatch, wanted: Sighting, found: Collection[str], tool: Tool
) -> Bug | str | None:
    """The bug with a small case, or why it is no bug. None if no fresh run shows it again.

    `found` has the ids of the bugs that are confirmed already.
    """
    inputs = batch.inputs(tool)
    hurried, tool = inputs.tool, replace(inputs.tool, deadline=float("inf"))
    files: Files = only(inputs.files, wanted.paths) if wanted.paths else inputs.files
    if wanted.trial == "verify" and not tool.verifies_each_file:
        # The tests need the whole tree. The search of the edits has run them on this one alone.
        files = {path: files[path] for path in wanted.paths}
        return _bug(inputs, _Repeat(wanted, files, 1), _SmallCase(files))
    if wanted.check == "hang":
        return _investigate_hang(inputs, files, wanted, found)
    first = _seen_again(tool, files, wanted, _RERUNS_TO_CONFIRM)
    if not first and wanted.paths:  # It may need other files than its own.
        first = _seen_again(tool, inputs.files, wanted, _RERUNS_TO_REDUCE)
    if not first:
        return None
    done = _reduced(hurried, first, _BUDGET)
    last = _seen_again(tool, done.files, wanted, _RERUNS_TO_CONFIRM) or first
    return _bug(inputs, last._replace(sighting=with_rules(tool, last.files, last.sighting)), done)


def _investigate_hang(
    inputs: HuntInputs, files: Files, wanted: Sighting, found: Collection[str]
) -> Bug | str | None:
    """The reduction has a short time limit, and only its result gets the whole `file-timeout`."""
    started = time.monotonic()
    inputs.tool.report(only(files, ()) | dict.fromkeys(wanted.paths, b"\n"))
    hurried = replace(inputs.tool, patience=0.5 + 4 * (time.monotonic() - started))
    if not (first := _seen_again(hurried, files, wanted, _RERUNS_TO_CONFIRM)):
        return None
    done = _reduced(hurried, first, _HANG_BUDGET)
    if (bug := _bug(inputs, first._replace(files=done.files), done)).id in found:
        return bug
    tool = replace(hurried, patience=hurried.settings.file_timeout, deadline=float("inf"))
    last = _seen_again(tool, done.files, wanted, _RERUNS_TO_REDUCE)
    if last := last or _seen_again(tool, files, wanted, 1):
        return _bug(inputs, last, done)
    return "The tool was slow on some inputs, but finished each within file-timeout."


def _reduced(tool: Tool, first: _Repeat, budget: int) -> _SmallCase:
    """What comes only now and then gets several runs on each candidate."""
    is_steady = first.runs == 1 and first.sighting.check != "flaky"
    runs, candidates = 1 if is_steady else max(first.runs, _RERUNS_TO_REDUCE), 0

    def holds(case: Files) -> bool:
        nonlocal candidates
        candidates += 1
        return bool(_seen_again(tool, case, first.sighting, runs))

    done = reduce(first.files, lambda case: holds(case.files), budget=budget)
    files: Files = dict(sorted(done.case.files.items()))
    if done.ending == "finished":
        with suppress(OutOfTime):
            for tidier in tidied(files, holds):
                files = tidier
    return _SmallCase(files, candidates, done.ending, done.without_grammar)


def _signature(sighting: Sighting, files: Files) -> str:
    """What tells this bug from others on any machine, and outlasts most edits of the tool."""
    if sighting.check == "hang":
        text = b" ".join(files.get(path, b"") for path in sighting.paths).decode(errors="replace")
        text = " ".join(_ARBITRARY.sub("_", text).split())
        return f"timeout on {text if len(text) <= _MOST_QUOTED else digest(text)}"
    if sighting.check != "crash":
        return ": ".join(filter(None, (sighting.cause, sighting.shape)))
    cause = re.sub(r"^status \S+ (?=.)", "", sighting.cause)
    frames = _PYTHON_FRAME.findall("".join(each.stderr for each in sighting.invocations))
    if frames and " " in cause:
        file, function = frames[-1]
        return f"{cause.split()[0]} in {function} of {posixpath.basename(file)}"
    return _FOLDERS.sub("", cause)


def _bug(inputs: HuntInputs, repeat: _Repeat, done: _SmallCase) -> Bug:
    tool, (sighting, files, runs) = inputs.tool, repeat
    path = next(iter([*sighting.paths, *inputs_among(tool, files), *files]), "")
    line = sighting.edit.line if sighting.edit and not done.candidates else 0
    if mutant := inputs.mutants.get(path):
        path, line = mutant.path, mutant.line
    case = ReducedCase(
        tool.tree.pin or Pin("", ""),
        "",
        portable(path),
        line,
        sighting.check,
        files,
        done.candidates,
        {"new": [sighting.summary]},
        done.ending,
        done.without_grammar,
        {"new": sighting.invocations},
        runs=runs,
    )
    signature = _signature(sighting, files)
    bug_id = digest([tool.definition.name, sighting.check, signature])[:8]
    return Bug(f"bug-{bug_id}", sighting.check, signature, sighting.summary, 1, case, sighting.edit)
