"""Where a tool runs: a private folder, with the placeholders and environment that go with it."""

import errno
import operator
import os
import re
import shutil
import stat
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from corpora.documents.settings.command_lines import expand, fill, placeholders, steps
from corpora.documents.settings.measurer import MeasurerSettings
from corpora.documents.settings.sandbox import SandboxSettings
from corpora.errors import ToolError
from corpora.model import limits
from corpora.model.measurements import Context, Invocation
from corpora.model.pins import Pin
from corpora.model.text import printable
from corpora.system import commands, processes
from corpora.system.confinement import Confinement
from corpora.system.files import scratch_folder, walk
from corpora.tool.failures import tool_error
from corpora.tool.formats.sarif import admitted_failure
from corpora.tool.hints import sandbox_hint
from corpora.tool.installations import is_shared_folder, programs_in
from corpora.tool.masks import Masks, replace_in_file
from corpora.tool.outcome import BadEnding, Outcome
from corpora.tool.output import Output, Unusable, end_of
from corpora.tool.programs import locate
from corpora.tool.sandbox import Sandbox, listed_paths, named_outside_home
from corpora.tool.stderr import crash_line
from corpora.tool.variables import secrets_in

_LEAST_FREE_BYTES = 4096
# A socket's path may have 104 bytes on macOS, and Python's multiprocessing adds 32 to TMPDIR.
_LONGEST_TMPDIR = 50
_SHORT_FOLDER = Path("/tmp")
_PYTHON_MODULE = re.compile(
    r"python[\d.]*\s(?:.*?\s)??(?:-m\s*|-c\s.*?(?:import|from)\s+)(\w+)", re.S
)


class _Stage(NamedTuple):
    """The steps that install, or else all the others. Without a sandbox, only `env` is set."""

    installs: bool
    env: Mapping[str, str]
    sandbox: Sandbox | None = None
    confinement: Confinement | None = None


class RunDirectory:
    """The folders of a run. All the steps that run in it share one timeout."""

    def __init__(
        self, settings: MeasurerSettings, context: Context, base: Path, name: str, label: str
    ) -> None:
        self.settings, self.context, self.base = settings, context, base
        self.project, self.copy = context.project.absolute(), base / "copy" / name
        self.tmp = base / "tmp"
        self.values = {
            "dir": str(self.copy),
            "root": str(self.project),
            "scratch": str(base / "scratch"),
            "output": str(base / "output"),
            **{placeholder: str(folder) for placeholder, folder in context.folders.items()},
        }
        self.lists: dict[str, Sequence[str]] = {"args": (), "paths": (".",)}
        for folder in (self.copy, base / "scratch", self.tmp):
            folder.mkdir(parents=True)
        self._label, self._numbers, self._spent = label, count(), 0.0
        self._history: list[Outcome] = []
        self._last: Outcome
        self._programs: dict[str, str] = {}
        self._stage: _Stage | None = None
        self._staging = threading.Lock()
        self._replacements: dict[bytes, bytes] = {}
        self._slot: ExitStack | None = None
        self._each_file = settings.runs_on_each_file

    @cached_property
    def masks(self) -> Masks:
        others = {folder: f"{{{name}}}" for name, folder in self.context.folders.items()}
        others[self.tmp] = "{scratch}/tmp"
        return Masks(self.copy, self.base, self.project, self.settings.ignore, others)

    @property
    def remaining(self) -> float:
        """The seconds that are left of the timeout."""
        return max(self.settings.timeout - self._spent, 0)

    def run(
        self,
        step: Sequence[str],
        ok_exit_codes: Sequence[int] = (0,),
        *,
        cwd: Path | None = None,
        crashes: bool = True,
        values: Mapping[str, str] | None = None,
        files: Sequence[str] = (),
        limit: float | None = None,
        installs: bool = False,
    ) -> Outcome:
        """Run one step to its end, however it ends. Several threads may do so at once.

        `crashes` looks for one on its stderr, and `values` and `files` fill further placeholders.
        A step with a `limit` of its own, in seconds, is one of many that share the cores. One that
        `installs` gets the network and the settings of package managers.
        """
        if not (self._slot or self._each_file):
            self._slot = ExitStack()
            self._slot.enter_context(self.context.slot)
        values = self.values | dict(values or {})
        argv = tuple(expand(step, values, self.lists | {"files": files}))
        number = next(self._numbers)
        stdout, stderr = self.base / f"{number}.out", self.base / f"{number}.err"
        own = limit is not None and limit < self.remaining
        planned = Outcome(
            argv,
            stdout,
            stderr,
            Path(values["output"]),
            tuple(ok_exit_codes),
            timeout=limit if limit and own else self.settings.timeout,
            timeout_key="file-timeout" if own else "timeout",
        )
        cwd = cwd or self.copy
        stage, started = self._stage_for(installs), time.time()
        added = self._variables(cwd, values)
        outcome = self._invoke(planned, stage, cwd, added, min(planned.timeout, self.remaining))
        for path in (stdout, stderr, outcome.output) if outcome.printed else [outcome.output]:
            self._clean(path)
        if (
            self.settings.format == "tree"
            and b"***" in self._replacements.values()
            and not installs
        ):
            self._clean_rewritten(files, started)
        if crashes and outcome.printed:
            outcome = replace(outcome, crash=crash_line(stderr, self.settings.crash_patterns))
        self._last = outcome
        if limit is None:
            self._history.append(outcome)
        self._spent += outcome.seconds / (1 if limit is None else self.context.cores)
        if listener := self.context.listener:
            listener(self._invocation(outcome, stage, cwd, added))
        return outcome

    def _invocation(
        self, outcome: Outcome, stage: _Stage, cwd: Path, added: Mapping[str, str]
    ) -> Invocation:
        said = []
        for path in (outcome.stdout, outcome.output, outcome.stderr):
            too_large = path.is_file() and path.stat().st_size > limits.TOOL_OUTPUT_BYTES
            is_endless = outcome.overflowed or outcome.timed_out or too_large
            said.append(end_of(path, limits.MIB if is_endless else limits.TOOL_OUTPUT_BYTES))
        printed, written, errors = said
        name, *arguments = outcome.argv
        argv = (self._programs.get(name, name), *arguments)
        launcher = stage.sandbox.launcher() if stage.sandbox else ()
        return Invocation(argv, cwd, added, outcome.status, printed + written, errors, launcher)

    def _stage_for(self, installs: bool) -> _Stage:
        with self._staging:
            if not (self._stage and self._stage.installs == installs):
                self.end_stage()
                self._stage = self._begin_stage(installs)
            return self._stage

    def _begin_stage(self, installs: bool) -> _Stage:
        if not isinstance(self.settings.sandbox, SandboxSettings):
            stage = _Stage(installs, processes.clean_environment())
            secrets = secrets_in(stage.env)
        else:
            sandbox = self._sandbox(self.settings.sandbox, installs)
            stage = _Stage(installs, sandbox.variables, sandbox, sandbox.enter())
            secrets = sandbox.secrets()
            notice = f"Picked up JAVA_TOOL_OPTIONS: {stage.env['JAVA_TOOL_OPTIONS']}\n"
            self._replacements[os.fsencode(notice)] = b""
        self._replacements |= dict.fromkeys(map(os.fsencode, secrets), b"***")
        return stage

    def end_stage(self) -> None:
        """End every process that the steps so far have left running."""
        stage, self._stage = self._stage, None
        if stage and stage.sandbox and stage.confinement:
            stage.sandbox.leave(stage.confinement)

    def _sandbox(self, table: SandboxSettings, installs: bool) -> Sandbox:
        settings, context = self.settings, self.context
        # What the corpus's own code can have written must not widen the sandbox.
        known = dict.fromkeys(self.values, os.devnull) | {"root": str(self.project)}
        known |= {name: self.values[name] for name in context.folders.keys() - {"env"}}
        known |= dict.fromkeys(("file", "original"), os.devnull)
        lists = self.lists | {"paths": (), "files": ()}
        written = (settings.setup, settings.command, settings.verify, settings.kinds_command)
        every = [expand(step, known, lists) for each in written for step in steps(each)]
        env = {name: fill(value, known) for name, value in settings.env.items()}
        path = env.get("PATH", os.environ.get("PATH", os.defpath))
        programs = programs_in(every, self.project, path)
        if settings.program and os.path.isabs(program := fill(settings.program, known)):
            programs.append(Path(program))
        words = [word for step in every for word in step] + [*env.values()]
        read, write = (listed_paths(each, self.project) for each in (table.read, table.write))
        folders = [str(each) for each in context.folders.values() if not is_shared_folder(each)]
        return Sandbox(
            base=str(self.base),
            project=str(self.project),
            programs=[str(program) for program in programs],
            search_path=path,
            passed=table.env,
            named=[*named_outside_home(words), *folders],
            read=read,
            write=[*write, *map(str, context.writable)],
            linked=[*read, *write],
            hidden=[os.path.realpath(each) for each in context.hidden],
            network=table.network,
            installs=installs,
            downloads=str(context.downloads or ""),
        )

    def _clean(self, path: Path) -> None:
        """Mask the secrets in a file of output, before anything reads it."""
        try:
            status = os.lstat(path)
        except OSError:
            return
        if stat.S_ISLNK(status.st_mode):
            # We can read more than the tool can, so a link must not lead us out of its folder.
            if path.resolve().is_relative_to(self.base.resolve()):
                self._clean(path.resolve())
            else:
                path.unlink()
        elif stat.S_ISREG(status.st_mode) and status.st_size and self._replacements:
            replace_in_file(path, self._replacements)

    def _clean_rewritten(self, files: Sequence[str], started: float) -> None:
        """The files that a formatter rewrote are its output."""
        paths = [self.copy / file for file in files] or [Path(each) for each in walk(self.copy)]
        for path in paths:
            with suppress(FileNotFoundError):
                status = path.lstat()
                # A file's time comes from a clock that may lag by a tick.
                if stat.S_ISREG(status.st_mode) and status.st_mtime >= started - 0.01:
                    self._clean(path)

    def release_slot(self) -> None:
        """Let another tool start. A run on a whole tree holds a slot from its first step on."""
        if self._slot:
            self._slot.close()
        self._slot = None

    def _invoke(
        self, planned: Outcome, stage: _Stage, cwd: Path, added: Mapping[str, str], seconds: float
    ) -> Outcome:
        env, (name, *arguments) = {**stage.env, **added}, planned.argv
        if (program := self._programs.get(name) or locate(name, self.project, env)) is None:
            where = "under the project root" if os.sep in name else "on PATH"
            why = f"was not found {'there' if os.path.isabs(name) else where}."
            return replace(planned, not_started=f"{why} Install it, or correct the command.")
        self._programs[name] = program
        try:
            ended = commands.run(
                [program, *arguments],
                cwd=cwd,
                env=env,
                stdout=planned.stdout,
                stderr=planned.stderr,
                timeout=seconds,
                usage=self.context.usage,
                caller=stage.confinement.call if stage.confinement else operator.call,
            )
        except (OSError, ValueError) as error:
            why = (
                f"could not be started ({getattr(error, 'strerror', error)}). "
                "Check that it is executable, and that a script's first line names its interpreter."
            )
            return replace(planned, not_started=why)
        # A tool that writes files of its own may not notice that the disk is full.
        disk = shutil.disk_usage(self.base)
        full = "the disk is full" if disk.free < _LEAST_FREE_BYTES < disk.total else ""
        return replace(
            planned,
            status=ended.status,
            printed=ended.printed,
            timed_out=ended.timed_out,
            overflowed=ended.overflowed,
            unsaved=ended.unsaved or full,
            seconds=ended.seconds,
            usage=ended.usage,
        )

    def _variables(self, cwd: Path, values: Mapping[str, str]) -> dict[str, str]:
        private = {
            "PWD": str(cwd),
            "TMPDIR": str(self.tmp),
            "NO_COLOR": "1",
            # The copy is no repository, and git must not take one above it for the corpus's.
            "GIT_CEILING_DIRECTORIES": str(self.base),
        }
        if self._stage and "PYTHONHASHSEED" not in self._stage.env and self._stage.sandbox:
            private["PYTHONHASHSEED"] = str(self.context.hash_seed)
        if self._is_shadowed:
            private["PYTHONSAFEPATH"] = "1"
        return private | {name: fill(value, values) for name, value in self.settings.env.items()}

    @cached_property
    def _is_shadowed(self) -> bool:
        """Whether `python -m tool` would import the corpus's module in place of the built one."""
        if "build" not in self.context.folders:
            return False
        for step in steps(self.settings.command):
            for name in _PYTHON_MODULE.findall(" ".join(step)):
                if (self.copy / name).is_dir() or (self.copy / f"{name}.py").is_file():
                    return True
        return False

    def output(self, outcome: Outcome, every: Sequence[Sequence[str]], stream: str) -> Output:
        """What a step reported: the `{output}` file if the commands name it, or else a stream."""
        path = outcome.stream(stream)
        words = [word for step in every for word in step] + [*self.settings.env.values()]
        if any("output" in placeholders(word) for word in words):
            path = outcome.output
            if not path.is_file():
                raise Unusable("did not write the {output} file.")
        elif stream == "both":
            path = outcome.stdout.with_suffix(".both")
            with path.open("w", encoding="utf-8", errors="surrogateescape") as both:
                for each in (outcome.stdout, outcome.stderr):
                    both.writelines(Output(each, self.settings.encoding).pieces())
                    both.write("\n")
            return Output(path)
        return Output(path, self.settings.encoding)

    def error(self, ending: BadEnding, outcome: Outcome | None = None) -> ToolError:
        """The error for a step that did not count, by default the last. It keeps a log."""
        last = outcome or self._last
        output, history = last.output, [s for s in self._history if s.stdout != last.stdout]
        # Semgrep tells of a broken rule only in its SARIF, and of success on stderr.
        if ending.kind == "failed" and self.settings.format == "sarif":
            log = output if output.is_file() else last.stream(self.settings.stream)
            with suppress(Unusable):
                if reason := admitted_failure(Output(log, self.settings.encoding)):
                    ending = ending._replace(cause=f"{ending.cause} In its output, {reason}.")
        if self._stage and (sandbox := self._stage.sandbox):
            said = "\n".join([end_of(last.stdout, 4096), end_of(last.stderr, 4096), ending.cause])
            given = {*self._stage.env, *self._variables(self.copy, self.values)}
            if hint := sandbox_hint(said, sandbox, given, [*self.context.folders.values()]):
                ending = ending._replace(cause=f"{ending.cause} {hint}")
        return tool_error(ending, [*history, last], self.masks, self._label, self.context)


@contextmanager
def run_directory(
    settings: MeasurerSettings,
    context: Context,
    label: str,
    *,
    name: str = "",
    pin: Pin | None = None,
    at: Path | None = None,
) -> Iterator[RunDirectory]:
    """An empty run directory that is removed afterwards. Unusable output becomes a ToolError.

    `name` is that of the copy's folder, and `label` starts a log's. A caller that chooses the
    place with `at` also removes it.
    """
    try:
        with nullcontext(at) if at else scratch_folder() as base:
            directory = RunDirectory(settings, context, base, name or "corpus", label)
            directory.values |= (pin or Pin("", ""))._asdict()
            try:
                with _short_name(directory.tmp) as directory.tmp:
                    yield directory
            except Unusable as unusable:
                raise directory.error(BadEnding("unusable", str(unusable))) from None
            finally:
                directory.release_slot()
                directory.end_stage()
    except OSError as error:
        cause, fix = (
            str(error),
            "If the temporary folder is full, free some space or point TMPDIR elsewhere.",
        )
        if error.errno == errno.ENAMETOOLONG:
            cause = f"a path is too long (...{str(error.filename)[-100:]})"
            fix = 'Point TMPDIR at a shorter folder, or list that path under "exclude".'
        raise ToolError(
            f"cannot make or read the tool's copy: {printable(cause)}. {fix}"
        ) from error


@contextmanager
def _short_name(folder: Path) -> Iterator[Path]:
    """The folder, or a link to it if its path leaves no room for the name of a socket in it."""
    if len(os.fsencode(folder)) <= _LONGEST_TMPDIR or not os.access(_SHORT_FOLDER, os.W_OK):
        yield folder
        return
    with scratch_folder(_SHORT_FOLDER) as short:
        (short / "t").symlink_to(folder)
        yield short / "t"
