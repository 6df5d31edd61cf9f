"""A command with {file} or {files}. A file on which it ends badly is a finding."""

import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, takewhile
from typing import NamedTuple

from corpora.documents.settings.command_lines import placeholders_in, steps
from corpora.model.measurements import CRASH_KINDS, Crash, Measurement, Reads
from corpora.model.text import counted, some
from corpora.model.timings import Usage
from corpora.model.trees import Tree
from corpora.system.processes import in_threads
from corpora.tool.adding_up import add_up
from corpora.tool.crashes import crash_of
from corpora.tool.formats.tree import measure_changes
from corpora.tool.outcome import BadEnding, Outcome, bad_ending
from corpora.tool.parsing import parse
from corpora.tool.preparing import Prepared, as_operand
from corpora.tool.reads import Watch, expected_files
from corpora.tool.stderr import last_line, most_telling, steady
from corpora.tool.tally import Tally

# Batches are cut alike on every machine. Any system allows this much, as xargs assumes too.
_BATCH_BYTES = 96 * 1024
_BATCH_FILES = 500
_POINTER_BYTES = 8
_SHOWN_WARNINGS = 3
_HANG_FACTOR = 10
"""A batch that times out after so many times what its files took apart has hung."""


class _Part(NamedTuple):
    """What one invocation gave for its files."""

    paths: Sequence[str]
    outcome: Outcome
    result: Measurement | BadEnding


def measure_each_file(prepared: Prepared, reads: Watch) -> Measurement:
    """Run the command on every file that it is for. Raises ToolError if all end badly."""
    directory = prepared.directory
    runner = _Runner(prepared)
    usages = []
    for step in runner.shared_steps:
        if ending := bad_ending(outcome := directory.run(step)):
            raise directory.error(ending)
        usages.append(outcome.usage)
    paths = expected_files(prepared.tree, prepared.definition)
    batches = _batches(paths) if directory.settings.uses("files") else ([path] for path in paths)
    parts: list[_Part] = []
    exit_codes = {}
    for own in in_threads(runner.run, batches, directory.context.cores):
        parts += own
        codes = [part.outcome.status for part in own if isinstance(part.result, Measurement)]
        if any(codes):
            exit_codes[own[0].paths[0]] = max(codes)
    read = reads() if paths else Reads([], frozenset())

    results = [part.result for part in parts if isinstance(part.result, Measurement)]
    if len(results) < len(parts) and not directory.context.probe:
        _refuse_if_all_bad(prepared, parts)
    usages += (part.outcome.usage for part in parts)
    tally = prepared.tally()
    crashes = _add_endings(parts, tally)
    if directory.settings.format == "tree":
        measured = measure_changes(prepared.before, directory.copy, tally)
    elif directory.settings.format == "status":  # An indexer counts its files itself.
        measured = add_up([replace(tally.measurement(), files={}), *results])
    else:
        measured = add_up([tally.measurement(), *results])
    return replace(
        measured,
        warnings=_warnings(parts) + ([] if directory.context.findings else _crash_warning(crashes)),
        reads=read,
        exit_code=max(exit_codes.values(), default=0),
        file_exit_codes=exit_codes,
        crashes=crashes,
        stderr=most_telling([line for each in results for line in each.stderr]),
        usage=Usage.total(filter(None, usages)),
    )


def _refuse_if_all_bad(prepared: Prepared, parts: Sequence[_Part]) -> None:
    """Raise ToolError if the tool ended well on no file, or only on empty ones."""
    empty = {file.path for file in prepared.tree.files if not file.size}
    bad = [(part, part.result) for part in parts if isinstance(part.result, BadEnding)]
    if all(empty.issuperset(p.paths) for p in parts if isinstance(p.result, Measurement)):
        part, ending = bad[0]
        cause = f"ended badly on every file ({len(bad)}). On {part.paths[0]} it {ending.cause}"
        raise prepared.directory.error(ending._replace(cause=cause), part.outcome)


def _batches(paths: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    room = _BATCH_BYTES
    for path in paths:
        size = len(os.fsencode(path)) + 3 + _POINTER_BYTES
        if len(batch) == _BATCH_FILES or (batch and size > room):
            yield batch
            batch, room = [], _BATCH_BYTES
        batch.append(path)
        room -= size
    if batch:
        yield batch


class _Runner:
    """Runs the steps that name files. The steps before the first of those are shared."""

    def __init__(self, prepared: Prepared) -> None:
        self._prepared, self._directory = prepared, prepared.directory
        every = steps(self._directory.settings.command)
        self.shared_steps = [
            *takewhile(lambda s: not placeholders_in(s) & {"file", "files"}, every)
        ]
        self._steps = every[len(self.shared_steps) :]
        self._tracked = {file.path for file in prepared.tree.files}
        self._before = {file.path: file for file in prepared.before.files}
        self._numbers = count()
        settings = self._directory.settings
        self._prints_all = not (settings.format in ("tree", "stdout") or settings.uses("output"))
        """Whether a silent invocation says nothing of its files, so that all such are alike."""
        self._silent: dict[int, Measurement] = {}

    def run(self, paths: Sequence[str]) -> list[_Part]:
        """Run on some files. A batch that ends badly is halved until the files are known."""
        directory = self._directory
        written = [_written(f"{directory.copy}/{path}") for path in paths]
        with directory.context.slot:
            outcome = self._execute(paths)
        is_silent = self._prints_all and not (outcome.printed or bad_ending(outcome))
        if is_silent and outcome.status in self._silent:
            return [_Part(paths, outcome, self._silent[outcome.status])]
        result = self._parse(paths, outcome)
        if isinstance(result, Measurement):
            if is_silent:
                self._silent[outcome.status] = result
            outcome.discard()
            outcome.output.unlink(missing_ok=True)
            return [_Part(paths, outcome, result)]
        if result.kind == "unusable" or (outcome.timed_out and outcome.timeout_key == "timeout"):
            raise directory.error(result, outcome)
        self._restore(paths, written)
        if len(paths) == 1:
            return [_Part(paths, outcome, result)]
        half = len(paths) // 2
        parts = self.run(paths[:half]) + self.run(paths[half:])
        if not _explained(result, outcome, parts):
            cause = f"{result.cause} It does so only on files together: {some(paths, 3)}."
            raise directory.error(result._replace(cause=cause), outcome)
        return parts

    def _execute(self, paths: Sequence[str]) -> Outcome:
        directory, settings = self._directory, self._directory.settings
        files = [*map(as_operand, paths)]
        values = {"file": files[0], "output": f"{directory.base}/output.{next(self._numbers)}"}
        # A batch that is merely slow is split too, which costs time and changes no result.
        limit = settings.file_timeout * min(len(paths), 2)
        usages = []
        for step in self._steps:
            ok = settings.ok_exit_codes if step is self._steps[-1] else (0,)
            outcome = directory.run(step, ok, values=values, files=files, limit=limit)
            usages.append(outcome.usage)
            if bad_ending(outcome):
                break
        return replace(outcome, usage=Usage.total(filter(None, usages))) if any(usages) else outcome

    def _parse(self, paths: Sequence[str], outcome: Outcome) -> Measurement | BadEnding:
        directory, settings = self._directory, self._directory.settings
        own = Tree(
            self._prepared.before.root, tuple(self._before[p] for p in paths if p in self._before)
        )
        tally = Tally(
            replace(own, files=(), file_types=self._prepared.tree.file_types),
            directory.copy,
            directory.masks,
            settings,
            keep=directory.context.findings,
            tracked=self._tracked,
            default_path=paths[0] if len(paths) == 1 else "",
        )
        return parse(self._prepared._replace(before=own), outcome, tally)

    def _restore(self, paths: Sequence[str], written: Sequence[int | None]) -> None:
        """Undo what a run that does not count has done to its files."""
        before, copy = self._prepared.before.root, self._directory.copy
        for path, earlier in zip(paths, written, strict=True):
            # A file that was not written to stays, with the time that says whether it was read.
            if path in self._before and _written(f"{copy}/{path}") != earlier:
                (copy / path).unlink(missing_ok=True)
                shutil.copy(before / path, copy / path)
                (copy / path).chmod((copy / path).stat().st_mode | stat.S_IWUSR)


def _explained(ending: BadEnding, batch: Outcome, parts: Sequence[_Part]) -> bool:
    """Whether what the files of a batch gave apart accounts for its bad ending."""
    kinds = {part.result.kind for part in parts if isinstance(part.result, BadEnding)}
    if batch.timed_out:
        slow = _HANG_FACTOR * sum(part.outcome.seconds for part in parts) > batch.timeout
        return slow or "timeout" in kinds
    return bool(kinds if ending.kind == "failed" else kinds.intersection(CRASH_KINDS))


def _written(path: str) -> int | None:
    """When a file was last written to, or None if it is gone."""
    with suppress(OSError):
        return os.lstat(path).st_mtime_ns
    return None


def _add_endings(parts: Sequence[_Part], tally: Tally) -> list[Crash]:
    """Add a finding for each file that ended badly, and give the crashes."""
    crashes = []
    for paths, outcome, ending in parts:
        if not isinstance(ending, BadEnding):
            continue
        detail = f"ending: {outcome.how}"
        if outcome.crash:
            detail += f"\ncrash: {steady(outcome.crash, tally.masks)}"
        message = last_line(outcome.stderr, tally.masks) or outcome.how
        tally.add(paths[0], 0, 0, ending.kind, message, detail=detail)
        crashes.append(crash_of(outcome, ending, tally.masks)._replace(files=(paths[0],)))
    return crashes


def _crash_warning(crashes: Sequence[Crash]) -> list[str]:
    """Name the files that a count of crashes would leave unnamed."""
    paths = [each.files[0] for each in crashes if each.kind in CRASH_KINDS]
    if not paths:
        return []
    return [f"it crashed or timed out on {counted(len(paths), 'file')}: {some(paths)}"]


def _warnings(parts: Sequence[_Part]) -> list[str]:
    every = [
        f"{some(paths, 1)}: {warning}"
        for paths, _, result in parts
        if isinstance(result, Measurement)
        for warning in result.warnings
    ]
    if (rest := len(every) - _SHOWN_WARNINGS) > 0:
        return [*every[:_SHOWN_WARNINGS], f"and {counted(rest, 'more warning')} of other files"]
    return every
