"""Have a release write tests/released/VERSION, which every later one is then tested against.

Usage: python scripts/record_release.py VENV/bin/corpora
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.released import inputs, stored
from tests.support.repos import Remotes, git, write_files

PRESETS = ("ruff", "mypy", "eslint", "semgrep", "golangci-lint", "pylint", "black", "clippy")


class Release:
    """An installed release, with the Python of its virtual environment."""

    def __init__(self, program: Path) -> None:
        self.program = program

    def run(self, *arguments: object, expect: int | None = 0) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run([self.program, *map(str, arguments)], capture_output=True)
        if expect not in (None, done.returncode):
            sys.exit(f"{done.args}: exit {done.returncode}\n{(done.stdout + done.stderr).decode()}")
        return done

    def python(self, *arguments: object) -> str:
        command = [self.program.with_name("python"), "-I", *map(str, arguments)]
        return subprocess.check_output(command, text=True).strip()


def make_remotes(folder: Path) -> None:
    """Each repository has the tag v1 to pin, and a later commit to bump to."""
    sources = Remotes(folder / "sources")
    for repo, files in (inputs.REPOSITORIES | inputs.UNPINNED).items():
        sources.commit(repo, files)
        git(sources.path(repo), "tag", "v1")
        sources.commit(repo, {"later.py": "import os\n\nprint(os.getcwd())\n"})
        git(folder, "clone", "-q", "--bare", "--template=", sources.path(repo), f"remotes/{repo}")
        git(folder / "remotes" / repo, "remote", "remove", "origin")


def make_wheel(folder: Path) -> None:
    """The one package that a corpus depends on."""
    (folder / "wheels").mkdir()
    stored.write_uv_settings(folder)
    files = {
        "library.py": "",
        "library-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: library\nVersion: 1.0\n",
        "library-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "library-1.0.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(folder / "wheels/library-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(zipfile.ZipInfo(name), text)


def make_tool_history(folder: Path) -> None:
    """A repository of the tool, in which two commits after the tag v1 change its findings."""
    sources = Remotes(folder / "sources")
    first = (stored.HERE / "tool.py").read_text("utf-8")
    second = first.replace("is left", "remains")
    sources.commit("own/tool", {"tool.py": first})
    git(sources.path("own/tool"), "tag", "v1")
    sources.commit("own/tool", {"tool.py": second})
    sources.commit("own/tool", {"tool.py": second.replace('"FIXME"', '"import"')})
    git(folder, "clone", "-q", "--template=", sources.path("own/tool"), "tool")
    git(folder / "tool", "remote", "remove", "origin")
    shutil.rmtree(folder / "tool/.git/logs")


def save_results(release: Release, folder: Path) -> None:
    """Save comparisons that found differences, as a CI job would."""

    def save(name: str, workspace: str, line: str) -> None:
        done = release.run("-C", folder / workspace, *line.split(), "--json", expect=1)
        write_files(folder, {f"saved/{name}.json": done.stdout})

    for name, (workspace, line) in inputs.SAVED.items():
        save(name, workspace, line)
        for n in (1, 2):
            shard = [*line.split(), "--shard", f"{n}/2", "--json", "--exit-zero"]
            done = release.run("-C", folder / workspace, *shard)
            write_files(folder, {f"shards/{name}-{n}.json": done.stdout})
    save("bisect", "built", "bisect --base v1 --head HEAD")
    os.environ["TOOL_CHANGED"] = "1"
    save("diff", "command", "diff --measurer fixes")
    del os.environ["TOOL_CHANGED"]


def make_workspace(release: Release, root: Path) -> None:
    """Take one workspace from `init` to its report, and write its shards beside it."""

    def run(*arguments: object, expect: int = 0) -> bytes:
        return release.run("-C", root, *arguments, expect=expect).stdout

    configuration, measurers = inputs.WORKSPACES[root.name]
    root.mkdir()
    run("init")
    shutil.rmtree(root / "corpora/schemas")  # Only editors read them.
    write_files(root, {"corpora.toml": configuration})
    run("add", *(f"{repo}@v1" for repo in inputs.REPOSITORIES))
    if root.name == "deps":
        run("freeze")
    run("measure", "--all")
    git(root, "apply", stdin=run("select", "--patch"))
    selection = json.loads((root / "selection.json").read_bytes())
    selection["keep"] = dict.fromkeys(["sample/shapes", "sample/mixed"], "Has baselines.")
    if root.name == "command":
        selection["waivers"] = {"T003": "No sample has it."}
    write_files(root, {"selection.json": json.dumps(selection, indent=2) + "\n"})
    git(root, "apply", stdin=run("select", "--patch"))
    for measurer in measurers:
        run("bless", "--measurer", measurer, "--reason", "First baselines")
    run("gaps", "--write")
    run("report")
    run("check")
    for n in (1, 2) if root.name in ("graph", "command") else ():
        shard, name = ("--shard", f"{n}/2"), f"../shards/{root.name}"
        run("measure", "--all", *shard, "--out", f"{name}-measure-{n}.json")
        write_files(root, {f"{name}-diff-{n}.json": run("diff", *shard, "--json")})
        if root.name == "command":
            os.environ["TOOL_CHANGED"] = "1"
            changed = run("diff", "--measurer", "json", *shard, "--json", expect=1)
            write_files(root, {f"../shards/changed-diff-{n}.json": changed})
            del os.environ["TOOL_CHANGED"]


def preset_fingerprints(release: Release, folder: Path) -> dict[str, dict[str, str]]:
    """The configuration that `init` writes for each preset, and its fingerprint."""
    found = {}
    for preset in PRESETS:
        (root := folder / preset).mkdir(parents=True)
        release.run("-C", root, "init", "--preset", preset)
        code = "import corpora, sys; print(corpora.load_policy(sys.argv[1]).fingerprint)"
        found[preset] = {
            "configuration": (root / "corpora.toml").read_text(encoding="utf-8"),
            "fingerprint": release.python("-c", code, root),
        }
    return found


def remove_machine_state(folder: Path) -> None:
    """Take out of the cache what differs between machines: workspace paths and inode numbers."""
    records = list((folder / stored.RECORDS).iterdir())
    expected = dict(map(stored.workspace_record, folder.glob("*/manifest.json")))
    if {each.name: each.read_bytes() for each in records} != expected:
        sys.exit("This release records workspaces in another way. Teach it to stored.py.")
    for record in records:
        record.unlink()
    (folder / "wheels/uv.toml").unlink()
    # Builds, environments and reused results hold absolute paths, and are made again on demand.
    shutil.rmtree(folder / "cache/.corpora/store-v1")
    for index in folder.glob("cache/*/.git/index"):
        index.unlink()
        git(index.parents[1], "read-tree", "HEAD")


def pack(folder: Path, target: Path) -> None:
    """Archive the cache and the remotes, since git cannot hold a nested repository."""

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        mode = 0o755 if member.mode & 0o100 else 0o644
        return member.replace(mtime=0, mode=mode, uid=0, gid=0, uname="", gname="", deep=False)

    with gzip.GzipFile(target, "wb", mtime=0) as file, tarfile.open(None, "w", file) as archive:
        for name in ("cache", "remotes", "tool", "wheels"):
            archive.add(folder / name, name, filter=anonymous)


def record(release: Release, scratch: Path) -> Path:
    version = release.run("--version").stdout.split()[-1].decode()
    folder, result = scratch / "made", scratch / "result"
    (folder / "shards").mkdir(parents=True)
    shutil.copy(stored.HERE / "tool.py", folder)
    os.environ.update(stored.environment(folder, remotes=True))
    make_remotes(folder)
    make_wheel(folder)
    make_tool_history(folder)
    for name in inputs.WORKSPACES:
        make_workspace(release, folder / name)
    save_results(release, folder)
    write_files(folder / "graph", inputs.FAULTS)
    # An entry that no manifest pins, for `gc` to remove.
    (other := scratch / "other").mkdir()
    release.run("-C", other, "init")
    release.run("-C", other, "add", "sample/spare")
    (folder / stored.RECORDS / stored.workspace_record(other / "manifest.json")[0]).unlink(True)
    remove_machine_state(folder)
    for name in (*inputs.WORKSPACES, "shards", "saved"):
        shutil.copytree(folder / name, result / "files" / name)
    pack(folder, result / "git.tar.gz")

    presets = preset_fingerprints(release, scratch / "presets")
    write_files(result, {"presets.json": json.dumps(presets, indent=2) + "\n"})

    shutil.rmtree(stored.HERE / version, ignore_errors=True)
    return Path(shutil.copytree(result, stored.HERE / version))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    installed = Release(Path(sys.argv[1]).absolute())
    # The preset runs this environment's ruff.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    with tempfile.TemporaryDirectory() as temporary:
        os.chdir(temporary)
        print(record(installed, Path(temporary).resolve()))
