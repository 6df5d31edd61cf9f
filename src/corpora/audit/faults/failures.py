"""The failures that a test runner printed, and whether they are only the code's own exceptions.

Any test that runs the faulted line notices an exception, so such a kill says nothing of what the
tests check. Where the output leaves a doubt, the fault does not count as thrown.
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from corpora.model.trees import Tree

ASSERTED = "assertion"
"""Starts the message of a failure that a test reported with no exception."""

_PYTEST_HEADING = re.compile(r"^_+ (?!_ ).+ _+$", re.M)
_PYTEST_END = re.compile(r"^(?:-+ Captured .*|=+ .* =+)$", re.M)
_PYTEST_FRAME = re.compile(r"^(?!E |>)(\S.*?\.py):(\d+):", re.M)
_PYTEST_ONE_LINE = re.compile(r"^(/.*?\.py):(\d+): (.*)", re.M)
_PYTHON_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):\n((?: .*\n)++)(\S.*)"
    r"(\n(?:(?!Traceback).*\n){1,20}?(?:During handling of the above|The above exception was))?",
    re.M,
)
_PYTHON_FRAME = re.compile(r'^ +File "(.+)", line (\d+)', re.M)
_GO_PANIC = re.compile(
    r"^((?:panic|fatal error): .*)\n(?:.*\n){0,20}?goroutine .*\n((?:.+\n)+)", re.M
)
_GO_FRAME = re.compile(r"^\t(.+\.go):(\d+)", re.M)
_RUST_PANIC = re.compile(r"^thread '.*panicked at (.+\.rs):(\d+):\d+:\n(.*)", re.M)
# Go's `t.Error`, and Rust's tests that should panic or that return an error, print no stack.
_NO_STACK = re.compile(
    r"^ +\S+\.go:\d+: .*|^note: (?:test did not panic|panic did not).*|^---- .* ----\nError: .*",
    re.M,
)
_JAVA_FRAME = re.compile(r"\s++(?:at )?(?:\S*/)?((?:\w+\.)*)[\w$]+\.[\w$<>]+\((\w+\.\w+):(\d+)\)")
_NODE_FRAME = re.compile(
    r"[\s#]++(?:at (?:async )?|\u276f (?:\S+ )?)?"
    r"(?:[^(]*\()?(?:file://)?([^()]+?):(\d+):\d+\)?(?: \{)?$"
)
_NODE_NATIVE_FRAME = re.compile(r"\s.*\((?:<anonymous>|index \d+|Native Method|Unknown Source)\)$")
_ERROR_LINE = re.compile(r"(?<![\w$.])[\w$.]*(?:Error|Exception|Failure)\b(?!\.\w)(?:[: ].*)?$")


class Frame(NamedTuple):
    path: str
    line: int


class PrintedFailure(NamedTuple):
    message: str
    stack: list[Frame]
    """The innermost frame comes first."""


def failures(output: str) -> list[PrintedFailure]:
    """The failures of pytest, unittest, `go test`, `cargo test`, JavaScript runners and JUnit."""
    text = "".join(f"{line[:500]}\n" for line in output.splitlines())
    return list(_pytest(text)) or [*_python(text), *_go_and_rust(text), *_java_and_node(text)]


def _frames(pattern: re.Pattern[str], text: str) -> list[Frame]:
    return [Frame(path, int(line)) for path, line in pattern.findall(text)]


def _pytest(text: str) -> Iterator[PrintedFailure]:
    for section in _PYTEST_HEADING.split(text)[1:]:
        report = _PYTEST_END.split(section)[0]
        # Of chained exceptions, the last is the one that failed the test.
        errors = re.findall(r"^E +(.*)(?:\nE(?: .*)?$)*", report, re.M)
        if errors:
            yield PrintedFailure(errors[-1], _frames(_PYTEST_FRAME, report)[::-1])
        else:
            yield from list(_python(report)) or [PrintedFailure(ASSERTED, [])]


def _python(text: str) -> Iterator[PrintedFailure]:
    for stack, message, chained in _PYTHON_TRACEBACK.findall(text):
        if not chained:
            yield PrintedFailure(message, _frames(_PYTHON_FRAME, stack)[::-1])
    for path, line, message in _PYTEST_ONE_LINE.findall(text):
        yield PrintedFailure(message, [Frame(path, int(line))])


def _go_and_rust(text: str) -> Iterator[PrintedFailure]:
    for message, stack in _GO_PANIC.findall(text):
        yield PrintedFailure(message.partition(" [recovered")[0], _frames(_GO_FRAME, stack))
    for path, line, message in _RUST_PANIC.findall(text):
        yield PrintedFailure(message, [Frame(path, int(line))])
    for line in _NO_STACK.findall(text):
        yield PrintedFailure(f"{ASSERTED} {line}", [])


def _java_and_node(text: str) -> Iterator[PrintedFailure]:
    """Both print an error and then its stack, a frame on each line."""
    message = ""
    lines = (line for line in text.split("\n") if not _NODE_NATIVE_FRAME.match(line))
    for is_stack, group in groupby(((line, _frame(line)) for line in lines), lambda x: bool(x[1])):
        if is_stack:
            yield PrintedFailure(message, [frame for _, frame in group if frame])
        else:
            message = _error_in([line for line, _ in group])


def _frame(line: str) -> Frame | None:
    if java := _JAVA_FRAME.match(line):
        return Frame(java[1].replace(".", "/") + java[2], int(java[3]))
    node = _NODE_FRAME.match(line)
    return Frame(node[1], int(node[2])) if node else None


def _error_in(lines: list[str]) -> str:
    """The last error in the lines before a stack. TAP gives its name and text as YAML."""
    fields = dict(line.strip().partition(": ")[::2] for line in lines)
    if "stack" in fields:
        name, text = (fields.get(key, "").strip("'\"|-") for key in ("name", "error"))
        return f"{name or 'Error'}: {text}"
    errors = [found[0] for line in lines if (found := _ERROR_LINE.search(line))]
    return errors[-1] if errors else ""


_ASSERTION = re.compile(rf"(?:assert|{ASSERTED})\b|[\w.$]*(?:Assertion\w*|ComparisonFailure)\b")
_RUST_TESTS = re.compile(rb"#\[(?:cfg\(test\)\]\s*mod \w+ \{|(?:\w+::)?test\])")


def thrown(output: str, unchanged: str, copy: Tree, is_test: Callable[[str], bool]) -> str | None:
    """The first exception and its place, if every new failure is one from the project's code."""
    usual = {failure.message for failure in failures(unchanged)}
    paths = [file.path for file in copy.files if file.regular]
    found = None
    for message, stack in failures(output):
        if message in usual:
            continue
        if _ASSERTION.match(message):
            return None
        # A frame outside the project is a library's, which the project's code may have called.
        frame = next(filter(None, (_in_project(each, copy.root, paths) for each in stack)), None)
        if frame and (is_test(frame.path) or _in_rust_tests(frame, copy.root)):
            return None
        if frame and not found:
            found = f"{message.strip()[:200] or 'An exception'} ({frame.path}:{frame.line})"
    return found


def _in_project(frame: Frame, root: Path, paths: list[str]) -> Frame | None:
    """The frame with its path from the root. A runner may give only the end of that path."""
    path = frame.path.removeprefix(f"{root.resolve()}/").removeprefix(f"{root}/")
    matches = [path] if path in paths else [each for each in paths if each.endswith(f"/{path}")]
    return Frame(matches[0], frame.line) if len(matches) == 1 else None


def _in_rust_tests(frame: Frame, root: Path) -> bool:
    """Rust's unit tests are in tests.rs, or at the end of the file that they test."""
    file = root / frame.path
    if file.suffix != ".rs" or not file.is_file():
        return False
    before = b"\n".join(file.read_bytes().split(b"\n")[: frame.line])
    return file.stem == "tests" or bool(_RUST_TESTS.search(before))
