"""`corpora update`: what it writes, what it refuses, and what survives when it is cut short."""

import errno
import os
import signal
import subprocess
import sys

import pytest

import corpora
from corpora.runner import file_scope
from tests.support.repos import git
from tests.support.tools import executable
from tests.update.living import (
    LEDGER,
    REASON,
    SETTINGS,
    edit,
    files,
    follow,
    next_steps,
    pins,
    set_tool,
    source,
)

BASELINE = "corpora/baselines/lint/acme+py.txt"
FEW_IN_GO = r"/a\.go:([2-9]|..): D1/d"
BOTH_IN_PYTHON = {"acme/py": "Wanted.", "acme/spare": "Wanted."}
READING = SETTINGS.replace('"{root}/lint"', '"sh", "-c", "grep -Hn def GLOB"')
KILLED_AT_A_RENAME = """
import os, signal, sys
from corpora.cli import main
left, replace = int(sys.argv[1]), os.replace
def dying(source, target):
    global left
    if str(source).endswith(".corpora-staged") and (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    replace(source, target)
os.replace = dying
main(sys.argv[2:])
"""


def losses(workspace, *flags):
    """The losses for which `update` refuses, having written nothing."""
    before = files(workspace)
    result = workspace.run("update", "--json", *flags, expect=1).json
    assert (result["saved"], files(workspace)) == (False, before)
    return [(each["code"], each["name"]) for each in result["losses"]]


def test_each_corpus_is_measured_once_for_its_counts_and_its_baseline(workspace, monkeypatch):
    measured, measure = [], file_scope.measure

    def counting(tree, *rest):
        measured.append(tree.pin.repo)
        return measure(tree, *rest)

    monkeypatch.setattr(file_scope, "measure", counting)
    before = files(workspace)
    for flags in (["--check"], []):
        measured.clear()
        workspace.run("update", *flags, expect=0)
        assert (sorted(measured), files(workspace)) == (list(pins(workspace)), before)

    measured.clear()
    edit(workspace, "selection.json", keep=BOTH_IN_PYTHON)
    assert corpora.update(select=True).newly_locked == ("acme/spare",)
    assert sorted(measured) == list(pins(workspace))
    workspace.run("diff", "acme/spare", expect=0)


def test_a_fall_in_one_language_is_a_loss_though_another_holds_the_bar(workspace):
    set_tool(workspace, FEW_IN_GO)
    assert losses(workspace) == [("baseline", "lint/acme/go"), ("floor", "go/D1")]
    selection = files(workspace)["selection.json"]
    workspace.run("update", "--reason", "Go has few.", expect=0)
    after = files(workspace)
    assert b"reason: Go has few." in after["corpora/baselines/lint/acme+go.txt"]
    assert b"reason: First." in after[BASELINE]
    assert after["selection.json"] == selection
    for command in (["measure", "--all"], ["gaps"], ["report"]):
        workspace.run(*command, "--check", expect=0)
    workspace.run("diff", expect=0)


def test_a_threshold_falls_only_with_select_and_a_reason(workspace):
    set_tool(workspace, "/D1/d")
    assert ("threshold", "D1") in losses(workspace, "--select")
    ran = workspace.run("update", "--reason", "D1 is retired.", expect=1)
    assert workspace.read("selection.json")["minEdgesPerKind"]["D1"] == 12
    assert follow(workspace, ran)
    assert "Lowered D1 from 12 to 0: It is meant." in str(workspace.read("selection.json"))
    workspace.run("update", "--check", expect=0)


def test_check_fails_on_each_stale_file_and_update_mends_it(workspace):
    good = files(workspace)
    spoiled = {
        "corpora/report.md": b"Old.\n",
        "observations.json": good["observations.json"].replace(b'"C1": 2,', b'"C1": 3,'),
        LEDGER: good[LEDGER].replace(b'"C1": 12', b'"C1": 2'),
        BASELINE: None,
        "corpora/baselines/lint/acme+gone.txt": good[BASELINE],
    }
    for name, content in spoiled.items():
        workspace.write(name, content)
        before = files(workspace)
        ran = workspace.run("update", "--check", expect=1)
        assert (next_steps(ran), files(workspace)) == ([["update"]], before)
        follow(workspace, ran)
        assert files(workspace).keys() == good.keys()
        assert name == BASELINE or files(workspace).get(name) == good.get(name)
    set_tool(workspace, "s/ def$/ definition/")
    assert [code for code, _ in losses(workspace, "--check")] == ["baseline", "baseline"]


def test_locking_what_a_person_rejected_needs_a_reason(workspace):
    rejected = [{"repo": "acme/spare", "reason": "Never lock."}]
    edit(workspace, "selection.json", rejected=rejected, keep=BOTH_IN_PYTHON)
    assert losses(workspace, "--select") == [("rejection", "acme/spare")]
    workspace.run("update", "--select", "--reason", "It is needed now.", expect=0)
    assert pins(workspace)["acme/spare"]["note"] == "Once rejected: Never lock."


def test_a_cheaper_set_that_would_lose_coverage_leads_to_the_update_that_keeps_it(workspace):
    workspace.remotes.commit("acme/wide", source("a.go", 30, 30) | source("a.py", 1, 1))
    workspace.run("add", "acme/wide", expect=0)
    ran = workspace.run("update", "--select", expect=1)
    assert "python/D1 counts 1, under its floor of 12." in ran.out
    assert not follow(workspace, ran)
    workspace.run("update", "--check", expect=0)


def test_the_baselines_of_a_measurer_that_is_gone_are_a_loss(workspace):
    workspace.configure(SETTINGS.replace('"lint"', '"renamed"').replace(".lint", ".renamed"))
    ran = workspace.run("update", "--check", expect=1)
    assert "baseline of acme/go goes, since the configuration no longer has" in ran.out
    assert follow(workspace, ran)
    workspace.run("update", "--check", expect=0)


def test_the_baselines_of_a_second_measurer_follow_the_locks(workspace):
    workspace.run("bless", "--measurer", "graph", "--reason", "First.", expect=0)
    edit(workspace, "selection.json", keep=BOTH_IN_PYTHON)
    written = corpora.update(select=True).written
    assert "corpora/baselines/graph/acme+spare.txt" in written
    workspace.run("diff", "--measurer", "graph", expect=0)


def test_a_newly_broken_rewrite_needs_force_as_well_as_a_reason(project):
    def formatter(script):
        executable(project.root / "format", script)

    project.pin("acme/py", {"a.py": "x\n"})
    project.configure(
        'languages = "auto"\nmeasurer = "format"\n[measurers.format]\nformat = "tree"\n'
        'command = ["{root}/format"]\nverify = ["grep", "-q", "x", "{file}"]\n'
    )
    formatter("cat a.py > /dev/null; echo xx > a.py")
    project.run("bless", "--reason", "First.", expect=0)
    formatter("cat a.py > /dev/null; echo y > a.py")
    assert "a.py is broken" in project.run("update", "--reason", "Meant.", expect=1).err
    project.run("update", "--reason", "Meant.", "--force", expect=0)
    project.run("update", "--check", expect=0)


def test_one_corpus_that_fails_keeps_every_file_as_it_was(workspace):
    workspace.remotes.commit("acme/new", source("a.py", 1, 1))
    workspace.run("add", "acme/new", expect=0)
    workspace.configure(f'{SETTINGS}[corpus."acme/new"]\ndir = "absent"\n')
    set_tool(workspace, FEW_IN_GO)
    before = files(workspace)
    ran = workspace.run("update", "--select", "--reason", "Meant.", expect=2)
    assert (next_steps(ran), files(workspace)) == ([["remove", "acme/new"]], before)


def test_a_pin_in_a_language_that_the_tool_cannot_read_leads_to_a_green_check(workspace):
    workspace.remotes.commit("acme/zod", {"a.ts": "def\n"})
    ran = workspace.run("add", "acme/zod", expect=0)
    workspace.run("check", expect=0)
    while steps := next_steps(ran):
        assert steps[0][0] in ("update", "remove")
        ran = workspace.run(*steps[0])
    workspace.run("update", "--check", expect=0)


def test_with_no_selection_and_no_baselines_the_check_is_no_pass(project):
    project.pin("acme/py", {"a.py": "f()\n"}, locked=False)
    project.configure('languages = "auto"\n')
    ran = project.run("update", expect=0)
    assert sorted(files(project)) == ["corpora.toml", "manifest.json", "observations.json"]
    assert "nothing is guarded" in project.run("update", "--check", expect=1).out
    follow(project, ran)
    project.run("update", "--check", expect=0)
    project.run("update", "--check", "--reason", "No.", expect=2)


def test_a_file_that_is_edited_during_the_run_is_not_overwritten(workspace):
    class Meanwhile(corpora.Progress):
        def start(self, action, total):
            edit(workspace, "manifest.json", note="Written meanwhile.")
            edit(workspace, "observations.json", manifestPath="edited")

    set_tool(workspace, FEW_IN_GO)
    with pytest.raises(corpora.CorporaError, match="was changed while this command ran"):
        corpora.update(reason="Meant.", progress=Meanwhile())
    assert git(workspace.root, "diff", "--name-only").split() == [
        *("lint", "manifest.json", "observations.json")
    ]


def test_a_full_disk_or_a_kill_loses_nothing_and_the_next_run_finishes(workspace, monkeypatch):
    workspace.remotes.commit("acme/large", source("a.py", 60, 30))
    workspace.run("add", "acme/large", expect=0)
    set_tool(workspace, FEW_IN_GO)
    command = ["update", "--select", "--reason", "Meant."]
    before = files(workspace)
    written = workspace.run(*command, "--json", expect=0).json["written"]
    after = files(workspace)
    assert len(written) == 7

    def restore():
        for name in written:
            workspace.write(name, before.get(name))

    def full_at_the_last_file(descriptor):
        if os.readlink(f"/proc/self/fd/{descriptor}").endswith("report.md.corpora-staged"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    restore()
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full_at_the_last_file)
        assert "No space left on device" in workspace.run(*command, expect=3).err
    assert files(workspace) == before

    for renames in (1, 2, 4):
        restore()
        argv = [sys.executable, "-c", KILLED_AT_A_RENAME, str(renames), *command]
        assert subprocess.run(argv, capture_output=True).returncode == -signal.SIGKILL
        now = files(workspace)
        assert all(now.get(name) in (before.get(name), after[name]) for name in after)
        workspace.run(*command, expect=0)
        assert files(workspace) == after


@pytest.fixture
def unblessed(project):
    """A workspace with no baselines, whose only findings are in a.py."""
    project.pin("acme/py", {"a.py": "def\n", "b.py": "x\n", "c.py": "x\n", "d.py": "x\n"})
    project.configure(READING.replace("GLOB", "*.py"))
    project.run("update", "--select", expect=0)
    return project


def test_fewer_files_read_are_a_loss_whose_reason_the_ledger_keeps(unblessed):
    unblessed.configure(READING.replace("GLOB", "a.py"))
    assert losses(unblessed) == [("reads", "acme/py/read:python")]
    ran = unblessed.run("update", "--check", expect=1)
    assert "lint reads 1 python file of acme/py, down from 4." in ran.out
    assert follow(unblessed, ran)
    assert unblessed.read(LEDGER)["accepted"] == [
        {"reason": REASON, "cells": ["acme/py/read:python"]}
    ]
    unblessed.run("update", "--check", expect=0)


def test_a_smaller_scope_excuses_only_the_files_that_left_it(unblessed):
    scope = '[corpus."acme/py"]\nexclude = ["d.py"]\n'
    unblessed.configure(READING.replace("GLOB", "[ab].py") + scope)
    assert losses(unblessed) == [("reads", "acme/py/read:python")]
    unblessed.configure(READING.replace("GLOB", "*.py") + scope)
    unblessed.run("update", expect=0)
    unblessed.configure(READING.replace("GLOB", "a.py") + 'files = ["a.py"]\n' + scope)
    unblessed.run("update", expect=0)


@pytest.mark.parametrize(
    ("kind", "fault"),
    [("broken", "echo y > $1"), ("unstable", "echo x >> $1"), ("crashed", "kill -SEGV $$")],
)
def test_a_new_or_higher_count_of_defects_is_a_loss_without_baselines(project, kind, fault):
    def formatter(faulty):
        script = f"cat $1 > /dev/null; case $1 in {faulty}) {fault};; *) echo xx > $1;; esac"
        executable(project.root / "format", script)

    project.pin("acme/py", dict.fromkeys(["a.py", "b.py", "c.py"], "x\n"))
    project.configure(
        'languages = "auto"\nthreshold = "any"\nmeasurer = "format"\n[measurers.format]\n'
        'format = "tree"\ncommand = ["{root}/format", "{file}"]\nidempotent = true\n'
        'verify = ["grep", "-q", "x", "{file}"]\n'
    )
    for faulty in ("a.py", "[ab].py"):
        formatter(faulty)
        assert losses(project, "--select") == [("defects", f"acme/py/{kind}")]
        project.run("update", "--select", "--reason", "Known.", expect=0)
    formatter("a.py")
    project.run("update", expect=0)


def test_check_fails_without_a_ledger_but_not_with_one_that_has_no_floors(workspace):
    workspace.write(LEDGER, {k: v for k, v in workspace.read(LEDGER).items() if k != "floors"})
    workspace.run("update", "--check", expect=0)
    workspace.write(LEDGER, None)
    ran = workspace.run("update", "--check", expect=1)
    assert "stale" in ran.out
    assert not follow(workspace, ran)
    workspace.run("update", "--check", expect=0)


def test_a_line_that_names_a_file_and_fits_no_pattern_is_compared(workspace):
    line = "a.py line 3 D1 new thing"
    set_tool(workspace, f"$a {line}")
    assert line in workspace.run("diff", expect=1).out
    assert losses(workspace, "--check") == [("baseline", "lint/acme/py")]
    stored = files(workspace)[BASELINE]
    workspace.write(BASELINE, stored.replace(b"version 3", b"version 2"))
    workspace.run("diff", "acme/py", expect=0)
    workspace.write(BASELINE, stored)
    workspace.run("bless", "--reason", "Meant.", expect=0)
    workspace.run("diff", expect=0)
    set_tool(workspace, "$a Checking a.py")
    assert "only the old side printed this, which is" in workspace.run("diff", expect=1).out
    workspace.configure(SETTINGS + "ignore = ['^a.py line .*']\n")
    workspace.run("diff", expect=0)
