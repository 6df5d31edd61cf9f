"""corpora/deps/OWNER+NAME.txt: the exact versions of a corpus's `deps`, as a requirements file."""

import json
from collections.abc import Sequence


def _header(deps: Sequence[str], python: str | None) -> str:
    header = f"# Written by `corpora freeze` for deps = {json.dumps(sorted(deps))}"
    return f'{header} and python = "{python}"' if python else header


def encode(deps: Sequence[str], versions: str, python: str | None = None) -> str:
    return f"{_header(deps, python)}\n{versions}"


def decode(text: str, deps: Sequence[str], python: str | None = None) -> str | None:
    """The versions in a file, one a line. None if it was written for other `deps` or `python`."""
    header, *lines = [line.strip() for line in text.splitlines()] or [""]
    if header != _header(deps, python):
        return None
    return "".join(f"{line}\n" for line in lines if line and not line.startswith("#"))
