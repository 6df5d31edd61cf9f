"""Months with a workspace: each change on a branch, and then the merge of each pair of them."""

from itertools import combinations

from tests.support.repos import git
from tests.update.living import (
    LEDGER,
    REASON,
    commit,
    files,
    follow,
    merge,
    next_steps,
    pins,
    set_tool,
    source,
)


def add(project):
    project.remotes.commit("acme/large", source("a.py", 60, 30))
    return project.run("add", "acme/large", expect=0)


def add_another(project):
    project.remotes.commit("acme/larger", source("a.py", 70, 30))
    return project.run("add", "acme/larger", expect=0)


def bump(project):
    project.remotes.commit("acme/go", source("a.go", 40, 21))
    return project.run("bump", "acme/go", expect=0)


def remove(project):
    return project.run("remove", "acme/py", expect=0)


def change_the_tool(project):
    set_tool(project, r"/a\.go:.?[^1]: D1/d")
    before = files(project)
    refusal = project.run("update", expect=1)
    assert files(project) == before
    return refusal


CHANGES = [add, add_another, bump, remove, change_the_tool]
LOSSES = [remove, change_the_tool]


def test_the_printed_steps_make_every_change_and_every_merge_green(workspace):
    root, states = workspace.root, {}
    workspace.run("update", "--check", expect=0)
    start = pins(workspace)
    for change in CHANGES:
        git(root, "checkout", "-q", "-b", change.__name__, "main")
        ran = change(workspace)
        if change in LOSSES:
            workspace.run("update", "--select", expect=1)
        workspace.run("update", "--check", expect=1)
        assert follow(workspace, ran) == (change in LOSSES)
        workspace.run("update", "--check", expect=0)
        assert (REASON in str(workspace.read(LEDGER))) == (change in LOSSES)
        commit(workspace)
        states[change] = pins(workspace)

    conflicted = set()
    for ours, theirs in combinations(CHANGES, 2):
        git(root, "checkout", "-q", "--detach", ours.__name__)
        conflicted.update(merge(workspace, theirs.__name__))
        if next_steps(ran := workspace.run("update")):
            follow(workspace, ran)
        workspace.run("update", "--check", expect=0)

        expected = {repo: pin["sha"] for repo, pin in (states[ours] | states[theirs]).items()}
        if bump in (ours, theirs):
            expected["acme/go"] = states[bump]["acme/go"]["sha"]
            assert expected["acme/go"] != start["acme/go"]["sha"]
        if remove in (ours, theirs):
            del expected["acme/py"]
            assert "corpora/baselines/lint/acme+py.txt" not in files(workspace)
        assert {repo: pin["sha"] for repo, pin in pins(workspace).items()} == expected
        commit(workspace)
    documents = {"manifest.json", "selection.json", "observations.json", "corpora/report.md"}
    assert conflicted >= {*documents, LEDGER}
