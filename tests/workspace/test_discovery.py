import pytest

from corpora.workspace import find_workspace, open_workspace
from tests.support.workspaces import run

EMPTY = {"corpora": []}


@pytest.mark.parametrize("place", ["manifest.json", "corpora/manifest.json"])
@pytest.mark.parametrize("start", [".", "corpora", "src/deep", "corpora/baselines"])
def test_the_root_is_found_from_anywhere_below(project, place, start):
    project.write(place, EMPTY)
    (project.root / start).mkdir(parents=True, exist_ok=True)
    workspace = open_workspace(project.root / start)
    assert (workspace.root, workspace.manifest_path) == (project.root, project.root / place)


def test_a_web_apps_manifest_is_passed_over(project):
    project.write("web/manifest.json", {"name": "app", "icons": []})
    assert find_workspace(project.root / "web") is None
    assert 'manifest.json has no "corpora" key' in run("-C", "web", "list", expect=2).err
    project.write("manifest.json", EMPTY)
    assert open_workspace(project.root / "web").root == project.root


@pytest.mark.parametrize("content", ['{"Corpora": []}', '{"corpus": []}', "{", "[]"])
def test_a_broken_manifest_is_reported_not_passed_over(project, content):
    project.write("manifest.json", EMPTY)
    project.write("inner/manifest.json", content)
    assert "manifest.json:1" in run("-C", "inner", "list", expect=2).err


def test_a_clone_named_corpora_is_its_own_root(project):
    project.write("corpora/manifest.json", EMPTY)
    (project.root / "corpora/.git").mkdir()
    assert open_workspace(project.root / "corpora").root == project.root / "corpora"
    assert find_workspace(project.root) is None


def test_without_a_workspace_it_says_how_to_make_one():
    assert "corpora init" in run("check", expect=2).err


def test_pyproject_can_hold_the_configuration(project):
    project.write("manifest.json", EMPTY)
    project.write("pyproject.toml", '[project]\nname = "x"\n\n[tool.corpora]\nthreshold = "any"\n')
    assert open_workspace().config.threshold == "any"
    project.write("pyproject.toml", '[project]\nname = "x"\n\n[tool.corpora]\ntreshold = "any"\n')
    assert "pyproject.toml:5: treshold" in run("list", expect=2).err
    project.configure("")
    assert "Keep one of the two" in run("list", expect=2).err


def test_a_pyproject_that_is_not_about_corpora_is_not_judged(project):
    project.write("manifest.json", EMPTY)
    project.write("pyproject.toml", "not toml at all")
    assert open_workspace().config.measurer == "graph"


def test_the_remote_is_the_flag_then_the_variable_then_the_file(project, monkeypatch):
    project.pin("a/b", {"a.py": ""})
    right = f"{project.remotes.root}/{{repo}}"
    project.configure(f'remote = "{right}"')
    monkeypatch.setenv("CORPORA_REMOTE", "/nowhere/{repo}")
    run("fetch", expect=3)
    run("fetch", "--remote", right, "--cache-dir", "one", expect=0)
    run("--remote", right, "--cache-dir", "two", "fetch", expect=0)
    assert list((project.root / "two").glob("a-b-*"))
    monkeypatch.setenv("CORPORA_REMOTE", "")
    run("fetch", expect=0)


def test_a_corpus_can_have_its_own_remote_relative_to_the_root(project, monkeypatch):
    project.pin("a/b", {"a.py": ""})
    monkeypatch.delenv("CORPORA_REMOTE")
    project.configure('remote = "/nowhere"\n[corpus."a/b"]\nremote = "../remotes/a/b"')
    (project.root / "deep").mkdir()
    run("-C", "deep", "fetch", expect=0)


def test_settings_that_misspell_a_pin_are_refused(project):
    project.pin("a/bee", {"a.py": ""})
    project.configure('\n[corpus."a/Bee"]\nexclude = ["a.py"]')
    for command in (["measure"], ["update", "--check"]):
        said = " ".join(run(*command, expect=2).err.split())
        assert "corpora.toml:2" in said
        assert 'not in the manifest. Did you mean "a/bee"?' in said


def test_settings_may_come_before_add_and_do_not_stop_remove(project):
    project.pin("a/bee", {"a.py": ""})
    project.remotes.commit("a/new", {"a.py": ""})
    project.configure('[corpus."a/new"]\ntimeout = 9\n[corpus."c/later"]\ntimeout = 9')
    run("add", "a/new", "--license", "MIT", expect=0)
    said = run("fetch", expect=0).err
    assert ('[corpus."a/new"]' in said, '[corpus."c/later"]' in said) == (False, True)
    run("remove", "a/bee", expect=0)


@pytest.mark.parametrize(
    "name",
    [
        "pyproject.toml",
        "corpora/ledger.json",
        "corpora/faults.toml",
        "corpora/baselines/a/b.txt",
        "corpora/deps/a+b.txt",
    ],
)
def test_no_output_replaces_another_committed_file(project, name):
    project.pin("a/b", {})
    for command in (["measure"], ["report"], ["schema", "ledger"], ["risk", "--format", "html"]):
        assert "would overwrite" in run(*command, "--out", name, expect=2).err
    assert not (project.root / name).exists()
