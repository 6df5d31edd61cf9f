"""A small linter's workspace in git, and its owner, who does only what `Next:` says."""

import shlex
import subprocess

from tests.support.repos import git
from tests.support.tools import executable

SETTINGS = """\
languages = "auto"
measurer = "lint"

[measurers.lint]
command = ["{root}/lint"]
format = "text"
"""
LEDGER = "corpora/ledger.json"
REASON = "It is meant."


def source(name, defs, calls):
    return {name: "def\n" * defs + "call\n" * calls}


def set_tool(project, edit=""):
    """The linter reports each line that is `def` or `call`. `edit` is sed, run on its output."""
    grep = "grep -rnE --include='*.py' --include='*.go' '^(def|call)$' ."
    shape = "sed -E 's/^..([^:]+:[0-9]+):def/\\1: D1 def/; s/^..([^:]+:[0-9]+):call/\\1: C1 call/'"
    executable(project.root / "lint", f"{grep} | {shape} | sed -E {shlex.quote(edit)}")


def start(project):
    project.configure(SETTINGS)
    project.write("manifest.json", {"corpora": []})
    set_tool(project)
    git(project.root, "init", "-q", "-b", "main")
    project.remotes.commit("acme/go", source("a.go", 20, 20))
    project.remotes.commit("acme/py", source("a.py", 24, 24))
    project.remotes.commit("acme/spare", source("a.py", 2, 2))
    follow(project, project.run("add", "acme/go", "acme/py", "acme/spare", expect=0))
    project.run("bless", "--reason", "First.", expect=0)
    project.run("report", expect=0)
    commit(project)
    return project


def commit(project):
    git(project.root, "add", "-A")
    git(project.root, "commit", "-q", "--allow-empty", "-m", "work")


def next_steps(ran):
    lines = ran.out.partition("Next:\n")[2].splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines]


def follow(project, ran):
    """Run the printed commands, each of which must succeed. Return whether one took a reason."""
    steps = next_steps(ran)
    assert steps, ran.text
    for step in steps:
        project.run(*[REASON if word == "TEXT" else word for word in step], expect=0)
    return any("TEXT" in step for step in steps)


def merge(project, branch):
    """Start to merge a branch, and return the files that have conflicts."""
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "merge", "--no-commit", "--no-ff", branch]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    return git(project.root, "diff", "--name-only", "--diff-filter=U").split()


def files(project):
    found = (path for path in project.root.rglob("*") if ".git" not in path.parts)
    return {str(p.relative_to(project.root)): p.read_bytes() for p in found if p.is_file()}


def pins(project):
    return {each["repo"]: each for each in project.read("manifest.json")["corpora"]}


def edit(project, name, **keys):
    project.write(name, project.read(name) | keys)
