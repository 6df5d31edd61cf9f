"""`check` and `select`, which read documents only, and the check that measures too."""

import json
import random
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.figures import CORPORA, Cost, Figure, program, side_by_side, timed
from benchmarks.workspaces import PROJECT, Scratch, real_entries, workspace

_IMPORTS = "import pydantic, typer\nclass Model(pydantic.BaseModel):\n    field: int"
_KINDS = [f"kind{number}" for number in range(45)]
_LANGUAGES = ("go", "java", "csharp", "python", "typescript")
_PYTHON = ("psf/requests", "pydantic/pydantic", "fastapi/fastapi")
_MIXED = (*_PYTHON, "spf13/cobra", "sindresorhus/ky")


def check() -> Iterator[Figure]:
    ours, floor = side_by_side(
        lambda: timed([*CORPORA, "check"], cwd=PROJECT),
        lambda: timed([sys.executable, "-c", _IMPORTS]),
        rounds=21,
    )
    against = "importing pydantic and typer, and one model"
    yield Figure("`check`", ours.seconds, "s", 1.5, floor.seconds, against)


def _invent(scratch: Scratch, candidates: int) -> None:
    """Candidates of log-normal size, each with its own log-normal taste for every kind."""
    chance = random.Random(0)
    entries, observations = [], {}
    for number in range(candidates):
        files, language = int(chance.lognormvariate(5, 1)) + 1, chance.choice(_LANGUAGES)
        pin = {"repo": f"owner/r{number}", "sha": f"{number:040x}"}
        entry = pin | {"license": "MIT", "language": language}
        counts = {kind: int(files * chance.lognormvariate(0, 1)) for kind in _KINDS}
        status = {"edgesByKind": counts, "filesByLanguage": {language: files}}
        entries.append(entry | {"locked": False})
        observations["@".join(pin.values())] = entry | {"trackedFiles": files, "status": status}
    scratch.pin(entries)
    document = {"schemaVersion": 1, "manifestPath": "manifest.json", "observations": observations}
    (scratch.root / "observations.json").write_text(json.dumps(document, indent=2), "utf-8")
    scratch.configure(f"kinds = {_KINDS}")


def _select(scratch: Scratch) -> Cost:
    cost = scratch.run("select", "--json")
    if not json.loads(cost.output)["proven"]:
        raise RuntimeError("the selection is not proven")
    return cost


def select() -> Iterator[Figure]:
    with workspace([]) as many, workspace([]) as few:
        _invent(many, 10_000)
        _invent(few, 1_000)
        large, small = side_by_side(lambda: _select(many), lambda: _select(few), rounds=3)
    work = "`select`, 10,000 candidates x 45 kinds, proven"
    yield Figure(work, large.seconds, "s", 12, small.seconds, "1,000")
    yield Figure("The same: memory", large.mebibytes, "MiB", 12, small.mebibytes, "1,000")


def update_check() -> Iterator[Figure]:
    """With the built-in measurer, and with a linter, whose baselines hold every finding."""
    program("ruff", "pip install ruff")
    settings = {"graph": "", "ruff": 'measurer = "ruff"\n[measurers.ruff]\npreset = "ruff"\n'}
    for name, repos in (("graph", _MIXED), ("ruff", _PYTHON)):
        with workspace(real_entries(repos)) as scratch:
            scratch.configure(f'languages = "auto"\n{settings[name]}')
            scratch.run("update", "--select")
            scratch.run("bless", "--all", "--reason", "A benchmark")
            scratch.run("report")
            ours, measuring = side_by_side(
                partial(scratch.run, "update", "--check"),
                partial(scratch.run, "measure", "--all", "--check"),
                rounds=5,
            )
        work = f"`update --check`, {name} on {len(repos)} repositories, each with a baseline"
        yield Figure(work, ours.seconds, "s", 1.2, measuring.seconds, "`measure --all --check`")
