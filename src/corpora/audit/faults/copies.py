"""Run a project's tests in a fresh copy of it, and classify how they ended."""

import os
import re
import shlex
import signal
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from posixpath import normpath
from typing import Literal, NamedTuple

from corpora.audit.faults.failures import thrown
from corpora.audit.faults.seeding import Seeded
from corpora.documents.formats.faults import TESTS, FaultTests
from corpora.documents.settings.command_lines import fill
from corpora.errors import UsageError
from corpora.model.trees import Tree
from corpora.system import commands, processes
from corpora.system.commands import Ended
from corpora.system.copies import copy_tree
from corpora.system.files import scratch_folder


def import_roots(project: Tree, origin: Path, targets: Iterable[str]) -> list[str]:
    """Folders for PYTHONPATH, from the project's root. `origin` is the working tree."""
    paths = {file.path for file in project.files}
    holders = {str(up) for p in paths if p.endswith(".py") for up in PurePosixPath(p).parents}
    # An editable install in this environment says exactly where its modules start.
    installed = (Path(os.path.realpath(entry)) for entry in sys.path if entry)
    roots = [up.relative_to(origin).as_posix() for up in installed if up.is_relative_to(origin)]
    roots += [_root_of(target, paths) for target in targets]
    return [root for root in dict.fromkeys(roots) if root in holders]


def module_of(path: str, roots: Iterable[str]) -> str | None:
    """The name by which a file is imported, if it has one."""
    file = PurePosixPath(path)
    if file.suffix != ".py" or file.stem == "__main__":
        return None
    names = [file.with_suffix("").relative_to(r).parts for r in roots if file.is_relative_to(r)]
    parts = min(names, key=len, default=())
    valid = parts and all(part.isidentifier() for part in parts)
    return ".".join(parts).removesuffix(".__init__") if valid else None


def _root_of(target: str, paths: Collection[str]) -> str:
    """A `src` folder, which may hold namespace packages, or else the top package's parent."""
    for folder in reversed(PurePosixPath(target).parents[:-1]):
        if f"{folder}/__init__.py" in paths:
            return str(folder.parent)
        if folder.name == "src":
            return str(folder)
    return "."


_ERRORS = "(?:Import|Indentation|ModuleNotFound|Name|Reference|Syntax|Tab)Error"
# pytest indents the source that it quotes, and marks the error itself with "E".
_LOAD_ERRORS = (
    rf"^(?:E\s.*\b|FAILED .* - |[\s#]*)?{_ERRORS}(?: \[\w+\])?: [^\s#]",
    rf"^\s+name: '{_ERRORS}'$|^\s+code: '(?:ERR_)?MODULE_NOT_FOUND'$",
    r"^ERROR: (?:usage:|not found:|file or directory not found:)|^[= ]*no tests ran in ",
    r"^_+ ERROR collecting |^Interrupted: \d+ errors? during collection|^INTERNALERROR>",
    r"^ImportError while (?:importing test module|loading conftest)",
    r"^FAIL\s.*\[(?:build|setup) failed\]",
    r"^error: could not compile ",
    r"^\[ERROR\] COMPILATION ERROR|Compilation failed; see the compiler",
    r"\berror (?:CS|TS)\d{4}: |^\S+:\d+:(?:\d+:)? (?:fatal )?error: (?:expected|\S+ undeclared) ",
    r"^[\s#]*(?:Error(?: \[\w+\])?: )?Cannot find (?:module|package) '|● Test suite failed to run",
    r"^\S+: (?:line )?\d+: (?:\S+: )?(?:[Ss]yntax error|(?:command )?not found)",
    r"^syntax error at .+ line \d+",
)
# From 126 on, a shell says that it could not run a program. C's assert aborts.
_FAILURE_CODES = (*range(1, 126), -signal.SIGABRT, 128 + signal.SIGABRT)
_FAILED_TEST = re.compile(r"^\s*(?:FAILED|ERROR|FAIL:|--- FAIL:|not ok \d+ -) (\S.*)", re.M)


class SuiteRun(NamedTuple):
    state: Literal["passed", "failed", "broke", "timed-out"]
    why: str = ""
    output: str = ""


def classify(ended: Ended, output: str, failures: Sequence[int]) -> SuiteRun:
    if ended.timed_out:
        return SuiteRun("timed-out", f"ran past the timeout ({ended.seconds:.0f} s)", output)
    if ended.overflowed:
        return SuiteRun("broke", "printed without end", output)
    if ended.status == 0:
        return SuiteRun("passed", "passed", output)
    how = f"signal {-ended.status}" if ended.status < 0 else f"exit code {ended.status}"
    return SuiteRun("failed" if ended.status in failures else "broke", f"ended with {how}", output)


def failure_codes(suite: FaultTests, argv: Sequence[str]) -> Sequence[int]:
    """The exit codes that mean a failed test. pytest's others mean that no test ran."""
    if suite.failure_exit_codes:
        return suite.failure_exit_codes
    names = {os.path.basename(word) for word in argv}
    return (1,) if names & {"pytest", "py.test", "pytest-3"} else _FAILURE_CODES


def load_error_line(suite: FaultTests, output: str, unchanged: str) -> str:
    """Find a line that reports a syntax or import error and is not in the `unchanged` output."""
    patterns = _LOAD_ERRORS if suite.invalid_output is None else suite.invalid_output
    usual = set(unchanged.splitlines())
    lines = (line[:1000] for line in output.splitlines() if line not in usual)
    errors = (line for line in lines if any(re.search(each, line) for each in patterns))
    return next(errors, "").strip()[:200]


def failed_test(output: str) -> str:
    """The first failure that the runner names, if its way of naming one is known."""
    found = _FAILED_TEST.search(output)
    return found[1].partition(" - ")[0].strip()[:200] if found else ""


Tests = tuple[str, ...]
"""Names for the test runner. None at all stands for the whole suite."""


class Project(NamedTuple):
    """The project under test, from which every copy is made."""

    snapshot: Tree
    """The files as they were at the start, so that an edit during the run changes no outcome."""
    origin: Path
    suite: FaultTests
    import_roots: Sequence[str]
    locate: Callable[[str, Path, Mapping[str, str]], str | None]
    """The path of a program, given its name, a project's root and the environment."""
    read: Callable[[Path], str]
    """The end of a log, as plain text."""
    is_test: Callable[[str], bool]
    """Whether a path is that of a test file, by its name or folder."""


@dataclass(frozen=True)
class Copy:
    project: Project
    root: Path
    private: Path

    def build(self) -> SuiteRun:
        build = self.project.suite.build
        return self._run(self._filled(build), ()) if build else SuiteRun("passed")

    def test(self, tests: Tests) -> SuiteRun:
        """Run the tests. Return the first run that does not pass, or the output of all."""
        printed = []
        for argv in self._commands(tests):
            ended = self._run(argv, failure_codes(self.project.suite, argv))
            if ended.state != "passed":
                return ended
            printed.append(ended.output)
        return SuiteRun("passed", "passed", "\n".join(printed))

    def thrown(self, output: str, unchanged: str) -> str | None:
        """The exception in `output`, if only the project's own code threw. See throws.py."""
        suite = self.project.suite
        scripts = {normpath(word.removeprefix("{dir}/")) for word in suite.command}
        copy = replace(self.project.snapshot, root=self.root)
        return thrown(output, unchanged, copy, lambda p: p in scripts or self.project.is_test(p))

    def import_error(self, file: str) -> str:
        """Import a Python file and return its error, which in a test looks like any failure."""
        if not (module := module_of(file, self.project.import_roots)):
            return ""
        output = self._run([self._python(), "-c", f"import {module}"], ()).output
        return output.strip().splitlines()[-1][:200] if "Traceback (most" in output else ""

    def _commands(self, tests: Tests) -> Iterator[list[str]]:
        suite = self.project.suite
        if not tests or not suite.named:
            yield [*self._filled(suite.command), *tests]
        elif TESTS in suite.named:
            at = suite.named.index(TESTS)
            before, after = suite.named[:at], [w for w in suite.named[at:] if w != TESTS]
            yield [*self._filled(before), *tests, *self._filled(after)]
        else:
            yield from (self._filled(suite.named, test=name) for name in tests)

    def _filled(self, words: Sequence[str], **more: str) -> list[str]:
        values = {"dir": str(self.root), "root": str(self.project.origin), **more}
        return [fill(word, values) for word in words]

    def _environment(self) -> dict[str, str]:
        given = self.project.suite.env
        own = dict(zip(given, self._filled([*given.values()]), strict=True))
        env = processes.clean_environment() | {
            "PWD": str(self.root),
            "TMPDIR": str(self.private / "tmp"),
            "NO_COLOR": "1",
            "GIT_CEILING_DIRECTORIES": str(self.root.parent),
        }
        roots = [str(self.root / each) for each in self.project.import_roots]
        search = [own.pop("PYTHONPATH", ""), *roots, env.get("PYTHONPATH", "")]
        if joined := os.pathsep.join(filter(None, search)):
            env["PYTHONPATH"] = joined
        return env | own

    def _program(self, name: str) -> str:
        """Find a program in the copy, or else in the working tree, which has .venv."""
        env, locate = self._environment(), self.project.locate
        if found := locate(name, self.root, env) or locate(name, self.project.origin, env):
            return found
        raise FileNotFoundError(0, "no such program")

    def _python(self) -> str:
        """The interpreter of the tests, as far as their command shows it."""
        program = Path(self._program(self._filled(self.project.suite.command)[0]))
        if re.fullmatch(r"python[\d.]*", program.name):
            return str(program)
        beside = program.with_name("python")
        return str(beside) if beside.exists() else sys.executable

    def _run(self, argv: Sequence[str], failures: Sequence[int]) -> SuiteRun:
        log = self.private / "log"
        log.unlink(missing_ok=True)
        log.touch()
        try:
            ended = commands.run(
                [self._program(argv[0]), *argv[1:]],
                cwd=self.root,
                env=self._environment(),
                stdout=log,
                stderr=log,
                timeout=self.project.suite.timeout,
            )
        except OSError as error:
            return SuiteRun("broke", f"`{shlex.join(argv)}` could not start ({error.strerror})")
        result = classify(ended, self.project.read(log), failures)
        return result._replace(why=f"`{shlex.join(argv)}` {result.why}")


@contextmanager
def fresh_copy(project: Project, change: Seeded | None = None) -> Iterator[Copy]:
    """Copy the project anew, so that no stale build or bytecode can hide a fault."""
    with scratch_folder() as private:
        (private / "tmp").mkdir()
        root = copy_tree(project.snapshot, private / "copy" / project.origin.name).root
        for path in project.suite.link:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).symlink_to(project.origin / path)
        if change:
            (root / change.file).write_bytes(change.data)
        yield Copy(project, root, private)


def check_links(project: Project) -> None:
    """Refuse a link that overlaps the copy, since a fault could be written through it."""
    taken = [file.path for file in project.snapshot.files]
    for path in project.suite.link:
        if not (project.origin / path).exists():
            raise UsageError(f'"link" names {path}, which does not exist. Create it, or remove it.')
        for other in taken:
            if f"{other}/".startswith(f"{path}/") or path.startswith(f"{other}/"):
                raise UsageError(
                    f'"link" names {path}, but the copy already has {other}. '
                    "Link only what .gitignore excludes."
                )
        taken.append(path)
