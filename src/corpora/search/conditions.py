"""`--test COMMAND`: the user's own condition on a case."""

import math
import os
import re
import shlex
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

from corpora.model.text import printable
from corpora.search.probes import Probe, time_limit
from corpora.system.processes import clean_environment, supervised

_RELATIVE_PROGRAM = re.compile(r"\s*([\w.-]+/[\w./-]+)(?=\s|$)")
_SHOWN = 300


class UserTest:
    """A shell command that exits 0 in a folder of files that are worth keeping.

    It is the user's own program, so it has their environment and their rights.
    """

    def __init__(self, command: str) -> None:
        # A script such as ./check.sh lies where the user is, and not among the files.
        program = _RELATIVE_PROGRAM.match(command)
        if program and os.path.isfile(program[1]):
            command = shlex.quote(os.path.abspath(program[1])) + command[program.end() :]
        self._command = command
        self._seconds = math.inf

    def objection_to_original(self, probe: Probe, files: Mapping[str, bytes]) -> str:
        """Why the command rejects a whole corpus, or "". This run sets the limit for the others."""
        self._seconds = probe.side.definition.settings.timeout
        started = time.monotonic()
        objection = self.objection(probe, files)
        self._seconds = min(self._seconds, time_limit(time.monotonic() - started))
        return objection

    def objection(self, probe: Probe, files: Mapping[str, bytes]) -> str:
        with probe.written(files) as tree:
            for file in tree.files:
                if file.mode == "executable":
                    (tree.root / file.path).chmod(0o755)
            log = tree.root.with_name(f"{tree.root.name}.log")
            try:
                status = self._run(tree.root, log)
            except subprocess.TimeoutExpired:
                return f"it did not end in {self._seconds:g} s"
            if not status:
                return ""
            said = printable(log.read_bytes()[-_SHOWN:].decode(errors="replace").strip())
            return f"it exited with {status}" + (f" ({said})" if said else "")

    def _run(self, folder: Path, log: Path) -> int:
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["sh", "-c", self._command],
                cwd=folder,
                env=clean_environment(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        with supervised(process):
            return process.wait(self._seconds)
