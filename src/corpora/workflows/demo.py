"""`corpora demo`: the real pipeline, with no network, on sample projects that ship with it."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import corpora
from corpora.cache.authoring import apply_patch, commit_folder
from corpora.documents.text.json_text import dump_json, to_bytes
from corpora.errors import FetchError, UsageError
from corpora.model.coverage import CheckResult
from corpora.model.options import Access, StrPath
from corpora.model.starting import DemoResult
from corpora.system.files import scratch_folder
from corpora.workspace import open_workspace

_SAMPLES = Path(corpora.__file__).with_name("samples")
_LANGUAGES = {
    "shelf": "go",
    "till": "java",
    "beacon": "csharp",
    "patience": "python",
    "slug": "python",
    "toasts": "typescript",
}
_REMOTE = "remotes/{name}"
_LOST_KIND = "imports"
_TOOL = "tidy"
_TOOL_CORPUS = "demo/patience"
_TOOL_BASE = "main~6"
# Each commit's subject, the text that it replaces, and the new text.
_HISTORY = (
    (
        "Check the files in order",
        'pathlib.Path().rglob("*.py")',
        'sorted(pathlib.Path().rglob("*.py"))',
    ),
    ("Allow an unused cls", '{"self", ', '{"self", "cls", '),
    ("Check async functions", "ast.FunctionDef)", "ast.FunctionDef | ast.AsyncFunctionDef)"),
    (
        "Skip loops, to save time",
        "yield from names_in(child)",
        "yield from [] if isinstance(child, ast.While) else names_in(child)",
    ),
    (
        "Allow names that start with an underscore",
        "not in used:",
        'not in used and each.arg[0] != "_":',
    ),
    ("Say what the tool is for", "A very small linter", "tidy, a very small linter"),
)


def _empty_folder(folder: StrPath | None) -> Path:
    path = Path(folder or tempfile.mkdtemp(prefix="corpora-demo-")).resolve()
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise UsageError(f"{folder} is not an empty folder. Name a new one, or none.")
    path.mkdir(parents=True, exist_ok=True)
    return path


def _create_tool(root: Path, source: str) -> str:
    """Make the tool's repository under `root`, and give its part of the configuration."""
    (folder := root / _TOOL).mkdir()
    for subject, old, new in (("Report unused parameters", "", ""), *_HISTORY):
        source = source.replace(old, new)
        (folder / "tidy.py").write_bytes(source.encode())
        commit_folder(folder, subject)
    command = json.dumps([sys.executable, "-IS", "{source}/tidy.py"])
    return (
        f'\n[measurers.{_TOOL}]\ncommand = {command}\nformat = "text"\nfiles = ["*.py"]\n'
        f'build = {{ repo = "{_TOOL}" }}\n'
    )


def _create_repositories(root: Path) -> None:
    """Create a git repository for each sample, and one for the workspace that pins them."""
    entries = []
    for name, language in _LANGUAGES.items():
        remote = root / _REMOTE.format(name=name)
        for source in (_SAMPLES / name).rglob("*"):
            if source.is_file() and "__pycache__" not in source.parts:
                target = remote / source.relative_to(_SAMPLES / name)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        shutil.copyfile(_SAMPLES / "LICENSE", remote / "LICENSE")
        pin = {"repo": f"demo/{name}", "sha": commit_folder(remote)}
        entries.append(pin | {"license": "MIT", "language": language, "locked": False})
    (root / "manifest.json").write_bytes(to_bytes(dump_json({"corpora": entries})))
    tool = _create_tool(root, (_SAMPLES / "tidy/tidy.py").read_text("utf-8"))
    (root / "corpora.toml").write_bytes(f'remote = "{_REMOTE}"\n{tool}'.encode())
    (root / ".gitignore").write_bytes(b"/cache/\n/remotes/\n/tidy/\n")
    commit_folder(root)


def _spoiled(root: Path) -> CheckResult:
    """Run `check` on a copy of the documents in which one kind's counts are all zero."""

    def lose_a_kind(data: dict[str, Any]) -> None:
        for observation in data["observations"].values():
            status = observation["status"]
            for counts in (status["edgesByKind"], *status["edgesByLanguage"].values()):
                counts[_LOST_KIND] = 0

    copy = root / "spoiled"
    copy.mkdir()
    for document in root.glob("*.json"):
        shutil.copyfile(document, copy / document.name)
    open_workspace(copy).edit_observations(lose_a_kind)
    return corpora.check(root=copy)


def demo(folder: StrPath | None = None) -> DemoResult:
    """Run the tour in an empty or new folder, by default a temporary one, and leave it there.

    It has a cache of its own, and touches nothing outside that folder.
    """
    root = _empty_folder(folder)
    _create_repositories(root)
    access = Access(root=root, cache_dir=root / "cache")
    # Given as the flag is, so that it beats any CORPORA_REMOTE.
    access["remote"] = str(root / _REMOTE)
    fetched = corpora.fetch(all=True, **access)
    if fetched.failures:
        raise FetchError(fetched.failures[0].message)
    measured = corpora.measure(all=True, **access)
    selected = corpora.select(patch=True, root=root)
    with scratch_folder() as scratch:
        (scratch / "patch").write_bytes(selected.patch or b"")
        apply_patch(root, scratch / "patch")
    checked = corpora.check(root=root)
    corpora.report(format="html", root=root)
    page = open_workspace(root).evidence / "report.html"
    spoiled, gaps = _spoiled(root), corpora.gaps(root=root)
    repos, base, name = [_TOOL_CORPUS], _TOOL_BASE, _TOOL
    bisected = corpora.bisect(repos, base=base, head="main", measurer=name, reduce=True, **access)
    command = f"corpora bisect {repos[0]} --measurer {name} --base {base} --head main --reduce"
    steps = fetched, measured, selected, checked
    return DemoResult(root, *steps, _LOST_KIND, spoiled, gaps, page, bisected, command)
