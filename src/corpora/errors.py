"""Everything that corpora raises. Each class carries the exit code that it stands for."""

from collections.abc import Iterable
from typing import NamedTuple

from corpora.model.measurements import Crash


class CorporaWarning(UserWarning):
    """Something that is allowed, and probably not meant."""


class CorporaError(Exception):
    """The base of every error. On its own it means that the work could not be finished."""

    exit_code = 3
    code = "error"


class UsageError(CorporaError):
    """The request makes no sense, or a document that it needs is missing."""

    exit_code = 2
    code = "usage"


class EmptyScope(UsageError):
    """The settings of a corpus leave a tool nothing to work on."""

    code = "empty-scope"


class Problem(NamedTuple):
    """One mistake in a document. The message holds the value and the fix."""

    message: str
    file: str = ""
    line: int | None = None
    place: str = ""

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(part for part in (where, self.place, self.message) if part)


class InvalidDocument(UsageError):
    """A document cannot be used. `problems` lists all that was found wrong in it."""

    code = "invalid-document"

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class InvalidRepo(InvalidDocument):
    """A repository is not named `owner/name`."""


class InvalidSha(InvalidDocument):
    """A commit is not 40 lowercase hex characters."""


class DuplicateObservationKey(InvalidDocument):
    """Two observations have the same `repo@sha`."""


class Refusal(CorporaError):
    """A check said no, and the work that depends on it cannot go on."""

    exit_code = 1
    code = "refused"


class NoQualifyingSubset(Refusal):
    """No set of the measured candidates meets every bar and language."""

    code = "no-qualifying-subset"


class AlteredTree(Refusal):
    """A cached tree is not the pinned bytes."""

    code = "altered-tree"


class WrongLicense(Refusal):
    """The licence at a pin contradicts the manifest, or is outside the policy."""

    code = "wrong-license"


class FetchError(CorporaError):
    """Git or the network could not bring a pin."""

    code = "fetch-failed"


class ToolError(CorporaError):
    """A measurer crashed, or printed something that is no result."""

    code = "tool-failed"
    crash: Crash | None = None
    """How the tool ended, if it ran."""


class ToolTimeout(ToolError):
    """A measurer ran past its deadline."""

    code = "tool-timeout"


def crash_error(crash: Crash) -> ToolError:
    message = f"{crash.report}\nLog: {crash.log}" if crash.log else crash.report
    error = ToolTimeout(message) if crash.kind == "timeout" else ToolError(message)
    error.crash = crash
    return error


class BuildError(CorporaError):
    """The tool could not be built, or a corpus's dependencies could not be installed."""

    code = "build-failed"


class WorkerError(CorporaError):
    """A worker process died, or a cluster cannot do the work."""

    code = "worker-failed"


def describe(error: BaseException) -> str:
    """Any exception as a message for the user."""
    if isinstance(error, CorporaError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return (
        f"a bug in corpora ({type(error).__name__}: {error}). "
        "Run again with --debug, and please report the traceback."
    )
