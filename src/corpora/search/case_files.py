"""`--out DIR`: a folder for each reduced case, with its origin and a script that replays it."""

import re
from collections.abc import Sequence
from pathlib import Path

from corpora.comparison.excerpts import permalink
from corpora.model.cases import ReducedCase
from corpora.reports.replays import description, replay_script
from corpora.system.files import make_folders
from corpora.workspace import Workspace
from corpora.workspace.reading import shown


def write_cases(
    workspace: Workspace, cases: Sequence[ReducedCase], folder: Path
) -> list[ReducedCase]:
    """Write each case, and give them back with their folders."""
    written, config = [], workspace.config
    for number, case in enumerate(cases, 1):
        own = folder / f"{number}-{re.sub(r'[^A-Za-z0-9_-]+', '-', case.kind)[:60]}"
        remote = workspace.committed_url(case.pin.repo)
        link = permalink(remote, case.pin.sha, case.path, case.line)
        files = {f"files/{path}": data for path, data in case.files.items()}
        files |= {f"licenses/{path}": data for path, data in case.license_files.items()}
        files["README.txt"] = description(case, link).encode()
        start = config.corpus[case.pin.repo].dir if case.pin.repo in config.corpus else "."
        files["replay.sh"] = replay_script(case, start).encode(errors="surrogateescape")
        make_folders(own, files)
        for path, data in files.items():
            (own / path).write_bytes(data)
        (own / "replay.sh").chmod(0o755)
        written.append(case._replace(folder=shown(own)))
    return written
