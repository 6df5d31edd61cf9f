"""The steps of action.yml, run on this machine."""

import shutil
import subprocess

import pytest
import yaml

from tests.support.tools import executable
from tests.update.living import SETTINGS, commit, set_tool
from tests.update.runner import ACTION, Runner

PUSH = {"event_name": "push"}
COMPARED = {
    "event_name": "workflow_run",
    "event.workflow_run.event": "pull_request",
    "event.workflow_run.conclusion": "success",
    "event.workflow_run.head_branch": "$(touch obeyed)",
}


@pytest.fixture
def runner(workspace, isolated):
    return Runner(isolated / "runner", workspace.root)


def test_check_passes_saves_the_cache_and_tells_of_a_loss(workspace, runner):
    shutil.rmtree(workspace.cache)
    assert runner.run(PUSH), runner.log
    assert "    Passed: everything is up to date.\n" in runner.summary
    (saved,) = runner.caches.values()
    assert sum(name.startswith("acme-") for name in saved) == 3

    runner.caches.clear()
    set_tool(workspace, "/D1/d")
    assert not runner.run()
    assert "::error file=corpora/ledger.json,title=corpora::loss: go/D1 " in runner.log
    assert "      corpora update --select --reason TEXT\n" in runner.summary
    assert "acme/go" in (runner.artifacts / "corpora-check/review-lint.html").read_text()
    assert runner.caches == {}


def test_a_comparison_is_summarised_and_posted_and_a_forged_one_is_not(workspace, runner):
    workspace.configure(SETTINGS.replace("{root}", "{source}") + 'build = { repo = "." }\n')
    commit(workspace)
    set_tool(workspace, "/D1/d")
    commit(workspace)
    assert not runner.run(mode="compare", fail_on_difference="true")
    assert (runner.summary[:4], "D1" in runner.summary) == ("### ", True), runner.log
    assert "acme/go" in (runner.artifacts / "corpora-compare/review.html").read_text()

    shutil.rmtree(runner.artifacts)
    for shard in ("1/2", "2/2"):
        assert runner.run(mode="compare", shard=shard), runner.log
    posted = runner.folder / "posted"
    gh = (
        f'case "$*" in *pulls*) echo 7 ;; *body=@*) echo "$*" | cat - comment.md > {posted} ;; esac'
    )
    executable(runner.programs / "gh", gh)
    assert runner.run(COMPARED, mode="comment"), runner.log
    request, marker, body = posted.read_text().split("\n", 2)
    assert ("repos/acme/tool/issues/7/comments" in request, marker) == (True, "<!-- corpora -->")
    assert body.startswith("### ")
    assert "D1" in body

    (runner.artifacts / "corpora-compare-2/diff-corpora-compare-2.json").write_text("### <img>")
    assert runner.run(COMPARED, mode="comment")
    assert posted.read_text().endswith("-->\nThe comparison did not finish. See its log.\n")
    assert list(runner.folder.rglob("obeyed")) == []

    posted.unlink()
    assert runner.run(COMPARED | {"event.workflow_run.event": "push"}, mode="comment")
    assert not posted.exists()


def test_an_unknown_mode_fails_and_no_value_is_pasted_into_a_script(project, isolated):
    runner = Runner(isolated / "runner", project.root)
    assert not runner.run(mode="chek")
    assert "mode must be check, compare or comment" in runner.log
    assert [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_its_steps_pass_actionlint(project):
    """actionlint reads only workflows, so the steps are given to it as a reusable one."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    project.write("action-steps.yml", yaml.safe_dump(workflow, width=1000))
    done = subprocess.run(["actionlint", "action-steps.yml"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
