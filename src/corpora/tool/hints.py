"""Telling from a failed step's output which line of the `sandbox` table it may lack."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from corpora.model.text import printable
from corpora.tool.installations import home_folder
from corpora.tool.sandbox import Sandbox

_DENIED = re.compile(
    r"permission denied|\bEACCES\b|AccessDenied|operation not permitted|os error 13\b", re.I
)
_NETWORK = re.compile(
    r"(?-i:\b(?:EAI_AGAIN|ENOTFOUND|UnknownHostException)\b)|failure in name resolution"
    r"|resolve host|getaddrinfo(?:\(\))?(?::| failed)|\bgaierror: |\bdns error"
    r"|\bdial (?:tcp|udp|unix)|urlopen error (?!\[Errno 2\]|unknown url)"
    r"|(?:n't|\bcannot|could not|failed to|unable to) connect\b"
    # A refusal that names a path, or follows a name such as socket.py, is that of a file.
    r"|(?<![/-])\b(?:socket|connect|connection)\b(?!\.py|/)(?:.|\n){0,200}"
    r"(?:permission denied|\bEACCES)(?!: permission denied|(?::|, \w+) ['\"])",
    re.I,
)
_PATH = re.compile(r"(?<=['\"`])/[^'\"`\n]+|(?<![\w.:/])/[^\s'\"`:,;)]+")
OTHER_VERSION = "is the working tree's, and this side's revision has another version of it"
_ANY_LINE = 'read = ["FOLDER"], sandbox.write = ["FOLDER"] or sandbox.network = true'


def sandbox_hint(said: str, sandbox: Sandbox, given: set[str], own: list[Path]) -> str:
    """A sentence with the line to add, or "" if nothing points at the sandbox.

    `given` names the variables that the step had, and `own` lists {source}, {build} and {env}.
    """
    # Programs in Rust give the cause on a line of its own.
    for line in reversed(re.sub(r"(?i)\s+(?:cause|caused by):\s+", ": ", said).splitlines()):
        for name in _PATH.findall(line):
            if hint := _hint_for_path(Path(os.path.normpath(name)), line, sandbox, own):
                return printable(hint)
    if _NETWORK.search(said) and not sandbox.access.network:
        return _advice("has no network", "network = true")
    for name in re.findall(r"\b[A-Z][A-Z0-9_]{2,}\b", said):
        if name in os.environ and name not in given:
            return _advice(f"does not get {name}", f'env = ["{name}"]')
    if _DENIED.search(said):
        return _advice("can use only its own files and no network", _ANY_LINE)
    return ""


def _hint_for_path(path: Path, line: str, sandbox: Sandbox, own: list[Path]) -> str:
    if path != sandbox.home and path.is_relative_to(sandbox.home):
        users = home_folder() / path.relative_to(sandbox.home)
        if os.path.exists(users) and not os.path.exists(path):
            return _advice("has an empty home folder", _line("read", users))
    real = Path(os.path.realpath(path))
    if not _DENIED.search(line) or _is_under(real, sandbox.access.write):
        return ""
    if _is_under(real, own):
        return "Runs share {source}, {build} and {env}, so have the tool write to {scratch}."
    if str(real) in sandbox.hidden and real.is_file():
        return f"{real} {OTHER_VERSION}. Have the command take the tool from {{source}}."
    if os.path.exists(real) and not _is_under(real, sandbox.access.read):
        key = "write" if re.search("creat|writ|touch", line, re.I) else "read"
        return _advice(f"cannot {key} {path}", _line(key, path))
    # A line often starts with the program that complains.
    if os.path.isfile(real) and os.access(real, os.X_OK):
        return ""
    folder = path if os.path.isdir(path) else path.parent
    return _advice(f"cannot write in {folder}", _line("write", folder))


def _is_under(path: Path, folders: Sequence[Path]) -> bool:
    return any(path.is_relative_to(os.path.realpath(folder)) for folder in folders)


def _line(key: str, path: Path) -> str:
    if path.is_relative_to(home_folder()):
        path = "~" / path.relative_to(home_folder())
    return f"{key} = [{json.dumps(str(path), ensure_ascii=False)}]"


def _advice(limit: str, line: str) -> str:
    return (
        f"In its sandbox, the tool {limit}. To change that, add this to the measurer's table: "
        f"sandbox.{line}"
    )
