"""A kind that stops firing in one run, while corpora outside it hold counts from before."""

import pytest

from tests.support.tools import executable

SETTINGS = """
measurer = "tool"
threshold = "any"
languages = "auto"
[measurers.tool]
command = ["{root}/tool"]
format = "text"
"""
RULES = {"acme/main": ["E1", "E2"], "acme/spare": ["E2"], "acme/third": ["E2"], "acme/none": ["E1"]}


def break_tool(project, pattern):
    executable(project.root / "tool", f"grep -v '{pattern}' a.py || true")


def doubted(project):
    found = project.read("observations.json").get("doubted", {})
    return {kind: [key.partition("@")[0] for key in keys] for kind, keys in found.items()}


@pytest.fixture
def sound(project):
    """acme/main is locked alone. The fixture's value is the observations' bytes."""
    for repo, rules in RULES.items():
        project.pin(repo, {"a.py": "".join(f"a.py:1: {r} {repo}\n" for r in rules)}, locked=False)
    project.configure(SETTINGS)
    break_tool(project, "nothing")
    project.run("measure", expect=0)
    project.apply_selection()
    return (project.root / "observations.json").read_bytes()


def test_an_older_count_does_not_stand_in_for_a_kind_that_stopped_firing(project, sound):
    break_tool(project, "E2")
    project.run("measure", expect=0)
    assert doubted(project) == {"E2": ["acme/spare", "acme/third"]}
    for command in (["check"], ["select", "--patch"], ["select", "--max", "1"]):
        text = project.run(*command, expect=1).text
        assert "acme/spare, acme/third is set aside until `corpora measure --all`" in text
    (gap,) = project.run("gaps", "--json").json["gaps"]
    assert (gap["kind"], gap["candidates"]) == ("E2", [])


def test_a_doubt_lasts_until_that_corpus_is_measured(project, sound):
    break_tool(project, "E2")
    for repos in (["acme/main"], ["acme/main"], ["acme/none"], ["acme/spare"]):
        project.run("measure", *repos, expect=0)
        assert "acme/third" in doubted(project)["E2"]
    assert doubted(project) == {"E2": ["acme/third"]}
    project.run("measure", "--all", expect=0)
    assert "doubted" not in project.read("observations.json")


def test_a_mended_tool_leaves_no_trace(project, sound):
    for pattern in ("E2", "nothing"):
        break_tool(project, pattern)
        project.run("measure", expect=0)
    assert doubted(project) == {}
    project.run("measure", "--all", expect=0)
    assert (project.root / "observations.json").read_bytes() == sound


def test_a_kind_that_still_fires_elsewhere_is_selected_once_that_is_measured(project, sound):
    break_tool(project, "E2 acme/main")
    project.run("measure", expect=0)
    project.run("select", expect=1)
    project.run("measure", "acme/spare", "acme/third", "acme/none", expect=0)
    project.apply_selection()
    assert project.run("check", "--json", expect=0).json["kinds"]["E2"]["repo"] == "acme/spare"


def test_a_loss_under_other_settings_casts_no_doubt(project, sound):
    project.configure(f'{SETTINGS}[corpus."acme/main"]\nexclude = ["a.py"]\n')
    project.run("measure", expect=0)
    project.run("check", expect=1)
    assert doubted(project) == {}


def test_a_pruned_entry_takes_its_doubt_along(project, sound):
    break_tool(project, "E2")
    project.run("measure", expect=0)
    manifest = project.read("manifest.json")
    manifest["corpora"] = [each for each in manifest["corpora"] if each["repo"] != "acme/third"]
    project.write("manifest.json", manifest)
    project.run("measure", "--prune", expect=0)
    assert doubted(project) == {"E2": ["acme/spare"]}


def report_twice(project):
    executable(project.root / "tool", "cat a.py; sed s/:1:/:2:/ a.py")


def test_drift_in_one_corpus_makes_the_others_stale_for_select(project, sound):
    report_twice(project)
    project.run("measure", expect=0)
    project.run("check", expect=0)
    refusal = project.run("select", "--patch", expect=1)
    assert refusal.out == ""
    assert "acme/spare, acme/third, acme/none are stale" in refusal.err
    for repo in ("acme/spare", "acme/third"):
        project.run("measure", repo, expect=0)
    assert "the counts of acme/none are stale" in project.run("select", expect=1).err
    project.run("measure", "acme/none", expect=0)
    project.run("select", expect=0)
    assert "outdated" not in project.read("observations.json")


def test_drift_that_a_bump_finds_makes_the_others_stale_too(project, sound):
    report_twice(project)
    project.remotes.commit("acme/spare", {"README": "new"})
    project.run("bump", "acme/spare", expect=0)
    assert "acme/main, acme/third, acme/none are stale" in project.run("select", expect=1).err


def test_a_run_without_drift_or_under_other_settings_leaves_the_others_current(project, sound):
    project.run("measure", expect=0)
    project.configure(f'{SETTINGS}[corpus."acme/spare"]\nexclude = ["a.py"]\n')
    assert project.run("measure", "acme/spare", "--json").json["corpora"][0]["drift"]
    project.run("select", expect=0)
