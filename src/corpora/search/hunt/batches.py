"""One batch of inputs, and the trials that it is put through. Any machine can make it again."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from corpora.errors import ToolError
from corpora.runner.sides import completed, run_side
from corpora.search.hunt import rewriting
from corpora.search.hunt.checks import (
    Seen,
    Sighting,
    inputs_among,
    run_apart,
    try_relation,
    try_rerun,
)
from corpora.search.hunt.material import Material, Syntax, gather
from corpora.search.hunt.mutants import Mutant, make_mutants
from corpora.search.hunt.tools import Files, OutOfTime, Tool, is_settings_file, only

_MUTANTS = 300
_MUTANTS_ONE_BY_ONE = 25
"""The size of a batch for a tool that is started for each file."""


class HuntInputs(NamedTuple):
    tool: Tool
    files: Files
    mutants: Mapping[str, Mutant]


class InputBatch(NamedTuple):
    """The real files of a corpus, or with `material` some mutants of them."""

    trials: Sequence[str]
    seed: str = ""
    material: Material | None = None
    syntax: Mapping[str, Syntax] = {}
    cut: bool = False

    def inputs(self, tool: Tool) -> HuntInputs:
        paths = [file.path for file in tool.tree.files if file.regular]
        if self.material is None:
            return HuntInputs(
                tool, {path: (tool.tree.root / path).read_bytes() for path in paths}, {}
            )
        count = _MUTANTS_ONE_BY_ONE if tool.settings.uses("file") else _MUTANTS
        mutants = make_mutants(self.material, self.syntax, count, Random(self.seed), cut=self.cut)
        files = {path: mutant.text for path, mutant in mutants.items()}
        for path in filter(is_settings_file, paths):
            files[path] = (tool.tree.root / path).read_bytes()
        return HuntInputs(tool.without_paths(), files, mutants)


@dataclass
class Haul:
    """What one batch showed."""

    sightings: list[Sighting] = field(default_factory=list)
    read: int = 0
    trials: list[str] = field(default_factory=list)
    """Those that could be made, and were finished."""
    is_cut_short: bool = False
    seconds: float = 0
    """How long the first run took."""
    material: Material | None = None


def survey(seed: str, tool: Tool) -> Haul:
    """Run the tool on the real files, and take them apart. Raises ToolError if it does not work."""
    files = InputBatch(()).inputs(tool).files
    started = time.monotonic()
    first = run_apart(tool, files)
    haul = Haul([], len(first.read), ["report"], seconds=time.monotonic() - started)
    _require_working_tool(tool, files, first)
    haul.material = gather({path: files[path] for path in first.read}, first.findings, Random(seed))
    haul.sightings += first.sightings
    with suppress(OutOfTime):
        haul.sightings += try_rerun(tool, first)
        haul.trials.append("rerun")
    haul.sightings = [sighting._replace(invocations=()) for sighting in haul.sightings]
    return haul


def _require_working_tool(tool: Tool, files: Files, first: Seen) -> None:
    """A hunt accepts any refusal and any crash, so a wrong command would pass for a result."""
    if first.sightings:
        cause = first.sightings[0].cause
        if {path for each in first.sightings for path in each.paths} < first.read:
            return
        emptied = only(files, ()) | dict.fromkeys(inputs_among(tool, files)[:1], b"\n")
        if all(each.cause != cause for each in run_apart(tool, emptied).sightings):
            return
        raise ToolError(f"it fails even on an empty file: {first.sightings[0].summary}")
    codes = {answer.result.records[0].exit_code for _, answer in first.answers}
    if not first.findings and codes - {None} != {0} and not tool.settings.builtin:
        completed(run_side(tool.worker, tool.tree, tool.side))


def examine(batch: InputBatch, tool: Tool) -> Haul:
    tool, files, mutants = batch.inputs(tool)
    haul, first = Haul(), None
    try:
        for trial in batch.trials:
            if trial == "report":
                first = run_apart(tool, files)
                haul.read = len(first.read & mutants.keys())
            if (found := run_trial(tool, files, trial, first)) is None:
                continue
            for sighting in found:
                if not batch.cut or sighting.check in ("crash", "hang"):
                    haul.sightings.append(rewriting.with_rules(tool, files, sighting))
            haul.trials.append(trial)
    except OutOfTime:
        haul.is_cut_short = True
    haul.sightings = [
        each if each.trial == "verify" else each._replace(invocations=()) for each in haul.sightings
    ]
    return haul


def run_trial(
    tool: Tool, files: Files, trial: str, first: Seen | None = None
) -> Iterable[Sighting] | None:
    """What one trial shows, or None if it cannot be made. `first` is a run already made."""
    if trial == "report":
        return (first or run_apart(tool, files)).sightings
    if trial == "rerun":
        return try_rerun(tool, first or run_apart(tool, files))
    if trial == "verify" and tool.verifies_each_file:
        return rewriting.try_verify_each_file(tool, files)
    if trial == "verify":
        return rewriting.try_verify_tree(tool, files)
    if first and first.sightings:
        faulty = {path for sighting in first.sightings for path in sighting.paths}
        files = {path: data for path, data in files.items() if path not in faulty}
    if trial == "rewrite":
        is_first_pass = tool.settings.format == "tree" and not tool.settings.ignore
        return rewriting.try_rewrite(tool, files, first if is_first_pass else None)
    return try_relation(tool, files, trial)
