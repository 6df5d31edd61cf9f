"""The tool under test, and the ways in which a hunt runs it: to report, to rewrite, to verify."""

import os
import re
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from corpora.documents.settings.command_lines import placeholders_in, steps, swap
from corpora.documents.settings.definitions import Definition
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.presets import TOOLS, fixing_words
from corpora.model.languages import language_of
from corpora.model.measurements import Invocation
from corpora.model.results import SideResult
from corpora.model.trees import Tree
from corpora.runner import file_scope
from corpora.runner.jobs import Side, Worker
from corpora.runner.sides import run_side
from corpora.search.probes import Probe
from corpora.search.reduce.search import BudgetSpent
from corpora.system.file_types import with_file_types

Files = Mapping[str, bytes]

# A tool may refuse an input with any other exit code. These tell of a fault in the tool itself:
# EX_SOFTWARE, and a signal as a shell passes it on.
CRASH_CODES = {70, *range(129, 160)}
_ORIGINALS = ".corpora-original"
_SETTINGS_FILE = re.compile(
    r"(?:^|/)(?:\.[^/]*|package\.json|[^/]*config[^/]*\.json|go\.(?:mod|sum))$|\.(?:toml|cfg|ini)$"
)


class OutOfTime(BudgetSpent):
    """The hunt's time is up, so no further run may start."""


class ToolAnswer(NamedTuple):
    """What one run gave, and all that it printed."""

    result: SideResult
    invocations: Sequence[Invocation]

    @property
    def stderr(self) -> str:
        return "\n".join(each.stderr for each in self.invocations)


def is_settings_file(path: str) -> bool:
    """Whether, without this file, a part of a project may be no project to the tool."""
    return bool(_SETTINGS_FILE.search(path)) and not language_of(path)


def only(files: Files, paths: Collection[str]) -> dict[str, bytes]:
    """Some of the files, with every settings file among them."""
    wanted = set(paths)
    return {path: files[path] for path in files if path in wanted or is_settings_file(path)}


def _fixing_words(settings: MeasurerSettings) -> Mapping[str, list[str]]:
    """The preset's flags for fixing, unless the measurer is a rewrite as it stands."""
    return fixing_words(settings.preset) if settings.preset and settings.format != "tree" else {}


def rewrite_trials(settings: MeasurerSettings, *, of_mutants: bool = False) -> list[str]:
    """The trials for a tool that changes files. A mutant cannot pass the tests of a whole tree."""
    trials = []
    if (
        settings.format == "tree"
        or settings.verify
        or settings.idempotent
        or _fixing_words(settings)
    ):
        trials.append("rewrite")
    if settings.verify and (not of_mutants or "file" in placeholders_in(settings.verify)):
        trials.append("verify")
    return trials


@dataclass(frozen=True)
class Tool:
    """One side on one corpus. Paths start at the corpus's `dir`."""

    worker: Worker
    tree: Tree
    side: Side
    patience: float
    """The seconds after which a run is taken to hang."""
    deadline: float = float("inf")

    @property
    def definition(self) -> Definition:
        return self.side.definition

    @property
    def settings(self) -> MeasurerSettings:
        return self.side.definition.settings

    @property
    def verifies_each_file(self) -> bool:
        return "file" in placeholders_in(self.settings.verify)

    def without_paths(self) -> "Tool":
        """The same for files that the corpus does not have, which `paths` would not name."""
        return replace(self, side=self.side._replace(definition=replace(self.definition, paths=())))

    def later(self, turns: int) -> "Tool":
        """The same, so many turns on. Each turn has a hash seed of its own."""
        return replace(self, side=self.side._replace(turn=self.side.turn + turns))

    def report(self, files: Files | Tree) -> ToolAnswer:
        """Run the measurer as it is configured."""
        return self._run(files, self.side)

    def rewrite(self, files: Files, *, safely: bool = False) -> ToolAnswer:
        """Let the tool change the files. Without `safely`, a preset applies unsafe fixes too."""
        words = _fixing_words(self.settings).get("safe" if safely else "all")
        command = _with_words(self.settings.command, words)
        return self._run(files, self.side, command=command, format="tree", ignore=[])

    def list_fixes(self, files: Files) -> ToolAnswer | None:
        """A run whose findings carry the edits that a rewrite would make, if there can be one."""
        settings = self.settings
        if settings.format != "tree":
            command = _with_words(settings.command, _fixing_words(settings).get("none"))
            return self._run(files, self.side, command=command, ignore=[])
        name = os.path.basename(settings.tool)
        if name not in TOOLS or "listing" not in (words := fixing_words(name)):
            return None
        # The command reports nothing, but it runs a tool whose preset does.
        preset = MeasurerSettings(preset=name)
        command = _with_words(swap(preset.command or [], name, settings.tool), words["listing"])
        side = self.side._replace(definition=replace(self.definition, args=()))
        reading = {key: getattr(preset, key) for key in ("format", "fields", "default_kind")}
        return self._run(files, side, command=command, ignore=[], **reading)

    def verify(self, files: Files, changed: Files) -> ToolAnswer:
        """Run `verify` on the files as if the tool had changed some, or on each of those."""
        command, extra = list(self.settings.verify or ()), {}
        if "original" in placeholders_in(command):
            original = f"{{dir}}/{_ORIGINALS}" + ("/{file}" if self.verifies_each_file else "")
            command = [word.replace("{original}", original) for word in command]
            extra = {f"{_ORIGINALS}/{path}": data for path, data in files.items()}
        paths = tuple(changed) if self.verifies_each_file else ()
        return self._run(
            {**files, **changed, **extra},
            self.side._replace(definition=replace(self.definition, paths=paths, args=())),
            command=command,
            format="exit",
            stream="stdout",
            ok_exit_codes=[0],
            crash_patterns=[],
            timeout=self.settings.timeout,
            file_timeout=self.settings.file_timeout,
        )

    def _run(self, files: Files | Tree, side: Side, **changes: Any) -> ToolAnswer:
        if time.time() > self.deadline:
            raise OutOfTime
        settings = self.settings
        codes = [c for c in range(256) if c not in CRASH_CODES or c in settings.ok_exit_codes]
        tolerant = {
            "ok_exit_codes": codes,
            "empty_exit_codes": codes,
            "fatal_kinds": [],
            "verify": None,
            "idempotent": False,
            "file_timeout": min(settings.file_timeout, self.patience),
        }
        if not settings.runs_on_each_file:
            tolerant["timeout"] = min(settings.timeout, self.patience)
        if not settings.builtin:
            settings = settings.model_copy(update=tolerant | changes)
        side = side._replace(definition=replace(side.definition, settings=settings))
        invocations: list[Invocation] = []
        if isinstance(files, Tree):
            result = run_side(self.worker, self.tree, side, part=files, listener=invocations.append)
        else:
            result = Probe(self.worker, self.tree, side).fresh_result(files, invocations.append)
        return ToolAnswer(result, invocations)


def tool_on(worker: Worker, tree: Tree, side: Side, patience: float, deadline: float) -> Tool:
    """The scope is applied first, since its patterns would miss the name of a mutant."""
    definition, folder = side.definition, side.definition.dir
    scoped = file_scope.rooted_at(file_scope.in_scope(tree, definition), folder)
    scoped = with_file_types(scoped, definition.languages, definition.file_types, folder)
    side = side._replace(definition=replace(definition, include=(), exclude=(), dir=""))
    return Tool(worker, scoped, side, patience, deadline)


def _with_words(command: list[Any] | None, words: Sequence[str] | None) -> list[list[str]]:
    """A command with further flags in its last step, where the corpus's `args` end."""
    *earlier, last = steps(command)
    at = last.index("{args}") + 1 if "{args}" in last else len(last)
    new = [word for word in words or () if word not in last]
    return [*earlier, [*last[:at], *new, *last[at:]]]
