"""Classify a test run by its exit code and output. Only a test that ran and failed counts."""

import os
import re
import signal
from collections.abc import Sequence
from typing import Literal, NamedTuple

from corpora.documents.formats.faults import FaultTests
from corpora.system.commands import Ended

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
