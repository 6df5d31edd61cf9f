from pathlib import Path

from tests.support.workspaces import run


def test_the_tour_runs_the_real_pipeline_and_leaves_a_working_workspace(project, monkeypatch):
    told = run("demo", "tour", expect=0).out
    assert told.index("Passed: 9 kinds and 5 corpora") < told.index("[below-threshold]")
    assert told.index("[below-threshold]") < told.index("Lock demo/patience.")
    assert Path(told.split()[-1]).read_text(encoding="utf-8").startswith("<!doctype html>")
    assert [each["repo"] for each in project.read("tour/selection.json")["rejected"]] == [
        "demo/patience"
    ]
    assert "corpora update --select" in told.partition("start on real repositories")[2]
    assert "Skip loops, to save time" in told
    assert "| def call(function):\n  |     while True:\n" in told
    assert not project.cache.exists()

    monkeypatch.delenv("CORPORA_REMOTE")
    for command in (["check"], ["measure", "--check"], ["audit", "guard"]):
        run("-C", "tour", *command, expect=0)


def test_the_tour_ignores_the_users_git_setup_and_spares_a_full_folder(project, isolated):
    settings = "[commit]\ngpgsign = true\n[core]\nautocrlf = true\n[apply]\nwhitespace = error\n"
    (isolated / "home/.gitconfig").write_text(settings)
    result = run("demo", "one", "--json", expect=0).json
    assert (result["check"]["ok"], result["spoiled"]["ok"]) == (True, False)
    assert "not an empty folder" in run("demo", "one", expect=2).err
