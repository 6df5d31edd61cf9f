"""The baselines of a workspace: corpora/baselines/MEASURER/OWNER+NAME.txt.

No name holds a "+", so no two repositories share a file. The commit is in the header, so that a
bump shows in a pull request as a change to one file.
"""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from corpora.documents.formats.baselines import Decoder, Header, encode
from corpora.documents.settings.config import BUILTIN
from corpora.errors import CorporaError, InvalidDocument, Problem
from corpora.model import limits
from corpora.model.measurements import Finding, Snapshot
from corpora.model.text import detect_encoding
from corpora.system.files import write_atomically
from corpora.system.locks import folder_lock
from corpora.workspace import Workspace
from corpora.workspace.discovery import BASELINES
from corpora.workspace.reading import shown

_TOO_LARGE = f"larger than {limits.DOCUMENT_BYTES // limits.MIB} MiB, which is the limit"


def baselines_folder(workspace: Workspace, measurer: str) -> Path:
    return workspace.evidence / BASELINES / measurer


def baseline_path(workspace: Workspace, measurer: str, repo: str) -> Path:
    return baselines_folder(workspace, measurer) / f"{repo.replace('/', '+')}.txt"


def measurers_with_baseline(workspace: Workspace, repo: str) -> list[str]:
    """The measurers that have a baseline for a repository, at whichever commit."""
    names = sorted({*BUILTIN, *workspace.config.measurers})
    return [name for name in names if os.path.lexists(baseline_path(workspace, name, repo))]


def orphans(workspace: Workspace, measurer: str, repos: Sequence[str]) -> list[Path]:
    """The measurer's baselines for repositories that are not in `repos`."""
    wanted = {baseline_path(workspace, measurer, repo) for repo in repos}
    return sorted(set(baselines_folder(workspace, measurer).glob("*+*.txt")) - wanted)


@contextmanager
def open_baseline(path: Path) -> Iterator[Decoder]:
    """Open a baseline to be read a line at a time."""
    try:
        with path.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size <= limits.DOCUMENT_BYTES:
                encoding = detect_encoding(stream.peek(4))
                with io.TextIOWrapper(stream, encoding, "surrogateescape") as lines:
                    yield Decoder(lines, shown(path))
                return
        message = f"is {_TOO_LARGE}."
    except OSError as error:
        message = f"cannot be read: {error.strerror}."
    except UnicodeError:
        message = "is not whole Unicode text."
    raise InvalidDocument([Problem(message, shown(path))])


def write_baseline(
    workspace: Workspace,
    header: Header,
    findings: Sequence[Finding],
    outputs: Mapping[str, Snapshot] | None = None,
) -> None:
    path = baseline_path(workspace, header.measurer, header.pin.repo)
    with folder_lock(workspace.folder):
        write_atomically(path, _within_limit(encode(header, findings, outputs)))


def _within_limit(lines: Iterator[str]) -> Iterator[bytes]:
    size = 0
    while batch := list(islice(lines, 1000)):
        piece = "\n".join([*batch, ""]).encode()
        size += len(piece)
        if size > limits.DOCUMENT_BYTES:
            raise CorporaError(
                f"its baseline would be {_TOO_LARGE}. `corpora compare` needs no baseline."
            )
        yield piece
