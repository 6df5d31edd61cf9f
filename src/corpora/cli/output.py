"""Where things go: results to standard output, and all else to standard error."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from corpora.errors import Problem
from corpora.model.measurements import NOT_ENFORCED
from corpora.model.pins import Failure, Pin
from corpora.reports.screen import Screen, wary


class Result(Protocol):
    @property
    def exit_code(self) -> int: ...


class Warned(Protocol):
    @property
    def pin(self) -> Pin: ...

    @property
    def warnings(self) -> Sequence[str]: ...


R = TypeVar("R", bound=Result)


def out() -> Screen:
    return Screen(sys.stdout)


def err() -> Screen:
    sys.stdout.flush()  # So that a log of both streams reads in order.
    return Screen(sys.stderr)


def annotate(problems: Iterable[Problem]) -> None:
    """Under GitHub Actions, mark the files. The runner reads standard error too."""
    if os.environ.get("GITHUB_ACTIONS", "").lower() not in ("", "false"):
        from corpora.reports.annotations import annotations

        err().stream.write(annotations(problems, os.environ.get("GITHUB_WORKSPACE") or None))


def warn(corpora: Iterable[Warned]) -> None:
    about_the_system = set()
    for each in corpora:
        for warning in each.warnings:
            if NOT_ENFORCED in warning:
                about_the_system.add(warning[warning.index(NOT_ENFORCED) :])
            else:
                err().message(wary("warning:"), f"{each.pin.repo}: {warning}")
    for warning in sorted(about_the_system):
        err().message(wary("warning:"), warning)


def complain(failures: Sequence[Failure]) -> None:
    """Tell of the corpora that gave no result, and mark their entries in the manifest."""
    err().failures(failures)
    annotate_failures(failures)


def annotate_failures(failures: Sequence[Failure]) -> None:
    annotate(Problem(each.message, each.file, each.line, each.pin.repo) for each in failures)


def finish(
    result: R, as_json: Callable[[R], object], show: Callable[[R, Screen], None], *, json: bool
) -> int:
    """Print a result one way or the other, and give its exit code."""
    if json:
        out().json(as_json(result))
    else:
        show(result, out())
    return result.exit_code
