import json
import shutil
import subprocess

import pytest

import corpora
from tests.support.documents import sound
from tests.support.workspaces import COMMAND, run

ONE = {"a.py": "import os\nos.getcwd()\n", "docs/b.py": "f()\n"}
TWO = {"c.go": "package c\n\nfunc f() { f(); f(); f() }\n"}


@pytest.fixture
def keys(project):
    return project.pin("a/one", ONE), project.pin("a/two", TWO, language="go", locked=False)


def stored(project):
    return project.read("observations.json")["observations"]


def text(project):
    return (project.root / "observations.json").read_text()


def measured(*arguments, expect=0):
    return [
        each["repo"] for each in run("measure", "--json", *arguments, expect=expect).json["corpora"]
    ]


def test_an_observation_is_dense_and_names_its_measurer(project, keys):
    run("measure", expect=0)
    entry = stored(project)[keys[0]]
    assert (entry["trackedFiles"], entry["measurer"]) == (3, "graph")
    counts = entry["status"]["edgesByKind"]
    assert (len(counts), counts["calls"], counts["imports"], counts["extends"]) == (9, 2, 1, 0)
    assert entry["status"]["edgesByLanguage"] == {"python": counts}
    assert entry["status"]["filesByLanguage"] == {"python": 2}
    assert text(project) == json.dumps(project.read("observations.json"), indent=2) + "\n"


def test_the_bytes_depend_on_neither_jobs_nor_cache_nor_order(project, keys, tmp_path):
    run("measure", "--all", "--jobs", "1", expect=0)
    first = text(project)
    (project.root / "observations.json").unlink()
    for repo in ("a/two", "a/one"):
        run("measure", repo, "--jobs", "2", "--cache-dir", tmp_path, expect=0)
    assert text(project) == first


def test_the_scope_is_the_locked_set_unless_told(project, keys):
    assert measured() == ["a/one"]
    assert measured("A/Two") == ["a/two"]
    assert measured("--all") == ["a/one", "a/two"]
    assert 'Did you mean "a/two"?' in run("measure", "two", expect=2).err
    assert "corpora add x/yz" in run("measure", "x/yz", expect=2).err
    run("measure", "a/one", "--all", expect=2)


def test_an_empty_scope_is_an_error_but_for_a_first_fetch_or_measure(project):
    project.write("manifest.json", {"corpora": []})
    assert "corpora add" in run("measure", expect=2).err
    project.pin("a/one", ONE, locked=False)
    assert "a/one" in run("fetch", expect=0).out
    assert "--all" in run("measure", "--check", expect=2).err
    assert "Nothing is locked" in run("measure", expect=0).err


def test_all_skips_what_was_rejected_without_being_measured(project, keys):
    selection = {"schemaVersion": 1, "minEdgesPerKind": {}, "thresholdRationale": "x"}
    rejected = [{"repo": "a/two", "reason": "Too large."}]
    project.write(
        "selection.json", selection | {"lockedSet": [], "rejected": rejected, "syntheticKinds": []}
    )
    before = (project.root / "selection.json").read_bytes()
    assert measured("--all") == ["a/one"]
    run("measure", "a/two", expect=0)
    assert measured("--all") == ["a/one", "a/two"]
    run("measure", "--out", "selection.json", expect=2)
    assert (project.root / "selection.json").read_bytes() == before


def test_entries_outside_the_run_keep_their_bytes(project, keys):
    run("measure", "a/two", expect=0)
    odd = text(project).replace('"calls": 3', '"calls"  :  3').replace('"go"', '"\\u0067o"')
    project.write("observations.json", odd)
    run("measure", "a/one", expect=0)
    assert odd[odd.index(f'"{keys[1]}"') :] in text(project)
    assert list(stored(project)) == list(keys)


def test_nothing_goes_without_prune(project, keys):
    run("measure", "--all", expect=0)
    moved = project.pin("a/one", {"new.py": ""})
    assert "--prune" in run("measure", expect=0).out
    assert set(stored(project)) == {*keys, moved}
    run("measure", "--check", "--prune", expect=1)
    run("measure", "--prune", expect=0)
    assert set(stored(project)) == {keys[1], moved}


def test_a_corpus_that_fails_keeps_its_entry_and_the_others_are_saved(project, keys):
    run("measure", expect=0)
    before = stored(project)[keys[0]]
    project.pin("a/one", {"new.py": ""})
    shutil.rmtree(project.remotes.path("a/one"))
    assert measured("--all", "--prune", expect=3) == ["a/two"]
    assert (stored(project)[keys[0]], list(stored(project))) == (before, list(keys))


def test_check_shows_each_drifted_count_and_writes_nothing(project, keys, monkeypatch):
    run("measure", expect=0)
    run("measure", "--check", expect=0)
    edited = text(project).replace('"calls": 2', '"calls": 7', 1).replace('Files": 3', 'Files": 4')
    project.write("observations.json", edited)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    ran = run("measure", "--check", expect=1)
    assert "calls: 7 -> 2 (-5)" in ran.out
    assert "trackedFiles: 4 -> 3 (-1)" in ran.out
    assert "::error file=observations.json,line=10," in ran.err
    assert text(project) == edited


def test_check_fails_on_a_corpus_that_was_never_measured(project, keys):
    assert "no stored observation" in run("measure", "--check", expect=1).out
    assert not (project.root / "observations.json").exists()


def test_check_trusts_no_cached_result(project, keys):
    run("measure", "--check", expect=1)
    assert not list(project.cache.glob(".corpora/results-*/*"))
    run("measure", expect=0)
    assert list(project.cache.glob(".corpora/results-*/*"))


def test_being_unable_to_finish_wins_over_drift(project, keys):
    shutil.rmtree(project.remotes.path("a/two"))
    run("measure", "--check", "--all", expect=3)


@pytest.mark.parametrize("name", ["other", None])
def test_another_measurers_entry_is_replaced_only_by_force(project, keys, name):
    run("measure", expect=0)
    document = project.read("observations.json")
    document["observations"][keys[0]]["measurer"] = name
    project.write("observations.json", document)
    assert "--force" in run("measure", expect=2).err
    run("measure", "--check", expect=1 if name else 0)
    assert project.read("observations.json") == document
    run("measure", "--force", expect=0)
    assert stored(project)[keys[0]]["measurer"] == "graph"


@pytest.mark.parametrize("setting", ['exclude = ["docs/**"]', 'include = ["./a.py"]'])
def test_the_files_in_scope_decide_counts_and_fingerprint(project, keys, setting):
    run("measure", expect=0)
    before = stored(project)[keys[0]]
    project.configure('[corpus."a/one"]\ntimeout = 5')
    run("measure", "--check", expect=0)
    project.configure(f'[corpus."a/one"]\n{setting}')
    run("measure", expect=0)
    after = stored(project)[keys[0]]
    assert (after["trackedFiles"], after["status"]["edgesByKind"]["calls"]) == (3, 1)
    assert after["fingerprint"] != before["fingerprint"]


def test_out_leaves_the_observations_alone(project, keys):
    run("measure", expect=0)
    before = text(project)
    run("measure", "--all", "--out", "elsewhere.json", expect=0)
    assert text(project) == before
    assert list(project.read("elsewhere.json")["observations"]) == list(keys)


def test_broken_observations_are_not_replaced(project, keys):
    project.write("observations.json", '{"half": ')
    run("measure", expect=2)
    assert text(project) == '{"half": '


def test_runs_at_once_all_land(project):
    repos = [f"a/r{n}" for n in range(4)]
    keys = [project.pin(repo, ONE) for repo in repos]
    runs = [subprocess.Popen([*COMMAND, "measure", repo]) for repo in repos]
    assert [each.wait() for each in runs] == [0] * 4
    assert list(stored(project)) == keys


def test_the_library_prints_nothing_and_refuses_unknown_options(project, keys, capfd):
    result = corpora.measure(root=project.root, all=True)
    assert ([each.pin.key for each in result.corpora], result.exit_code) == (list(keys), 0)
    assert capfd.readouterr() == ("", "")
    with pytest.raises(TypeError, match="ofline"):
        corpora.measure(ofline=True)


def test_a_licence_that_the_tree_contradicts_is_never_recorded(project):
    project.pin("a/b", ONE, licence="Apache-2.0")
    assert "the manifest says Apache-2.0" in run("measure", expect=1).err
    assert not (project.root / "observations.json").exists()


def test_after_a_change_it_points_to_the_observations_that_it_left_alone(project, keys):
    run("measure", "--all", expect=0)
    project.write("selection.json", sound().selection)
    assert "other observation" not in run("measure", expect=0).out
    project.write("observations.json", text(project).replace('"calls": 2', '"calls": 7', 1))
    assert "sees in 1 of 2 corpora" in run("measure", "--all", "--check", expect=1).out
    assert "corpora update    # 1 other observation" in run("measure", expect=0).out
