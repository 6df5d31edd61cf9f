"""The output formats. Each is one module with a `read` function, and one name in the settings."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, cast

from corpora.documents.settings.measurer import MeasurerSettings
from corpora.model.measurements import Measurement, Spread, in_process
from corpora.model.trees import Tree
from corpora.tool.output import Output
from corpora.tool.tally import Tally

_MODULES = {
    "status": "status",
    "sarif": "sarif",
    "json": "json_findings",
    "text": "text",
    "checkstyle": "checkstyle",
    "lcov": "lcov",
    "tree": "tree",
    "stdout": "stdout",
    "exit": "exit_code",
}


class Finished(NamedTuple):
    """A command that ran to its end with an accepted exit code."""

    settings: MeasurerSettings
    output: Output
    before: Tree
    """The files as the command found them."""
    copy: Path
    """The folder as the command left it."""
    spread: Spread = in_process
    may_defer: bool = False
    """Whether the reader may leave its findings unparsed."""


class FormatReader(Protocol):
    def read(self, run: Finished, tally: Tally) -> Measurement:
        """Read the result of a run, or raise Unusable."""


def reader(name: str) -> FormatReader:
    return cast(FormatReader, import_module(f"{__name__}.{_MODULES[name]}"))
