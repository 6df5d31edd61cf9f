"""`freeze`, `deps` and `prepare`. Real uv installs from a folder of wheels."""

import json
import shutil
import sys
import zipfile

import pytest

from corpora.cache.layout import store_dir
from tests.runner.test_cluster import cluster as cluster
from tests.support.scanner import FILES

REPORT = "import helper; open('a.py').read(); print('a.py:1: V1', helper.VERSION)"


@pytest.fixture
def publish(tmp_path, monkeypatch):
    (wheels := tmp_path / "wheels").mkdir()
    (tmp_path / "uv.toml").write_text(
        f'no-index = true\nfind-links = ["{wheels}"]\n[pip]\nemit-find-links = true\n'
    )
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))

    def publish(name, version, needs="", python=""):
        info = f"{name}-{version}.dist-info"
        with zipfile.ZipFile(wheels / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", f"VERSION = {version!r}\n")
            requires = f"Requires-Dist: {needs}\n" if needs else ""
            requires += f"Requires-Python: {python}\n" if python else ""
            wheel.writestr(
                f"{info}/METADATA",
                f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
            )
            wheel.writestr(
                f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            )
            wheel.writestr(f"{info}/RECORD", "")
        return wheels

    publish("helper", "1.0")
    publish("library", "1.0", needs="helper")
    return publish


def configure(project, deps, repos=("acme/one",)):
    command = json.dumps(["{env}/bin/python", "-c", REPORT])
    tables = "".join(f'[corpus."{repo}"]\ndeps = {json.dumps(deps)}\n' for repo in repos)
    project.configure(
        f'measurer = "m"\nlanguages = "auto"\n[measurers.m]\ncommand = {command}\n'
        f'format = "text"\n{tables}'
    )


def test_frozen_versions_are_installed_once_and_shared(project, publish):
    repos = ["acme/one", "acme/two"]
    for repo in repos:
        project.pin(repo, FILES)
    configure(project, ["library"], repos)
    assert "Run `corpora freeze`" in project.run("measure", expect=2).err
    project.run("freeze", expect=0)
    text = (project.root / "corpora/deps/acme+one.txt").read_text("utf-8")
    assert text.splitlines()[1:] == ["helper==1.0", "library==1.0"]
    wheels = publish("helper", "2.0")
    assert project.run("freeze", "--json").json["corpora"][0]["outcome"] == "unchanged"
    project.run("bless", "--reason", "First", expect=0)
    assert len(list(store_dir(project.cache).glob("environment/*"))) == 1
    shutil.rmtree(wheels)
    project.run("diff", "--offline", expect=0)


def test_changed_dependencies_are_a_changed_definition(project, publish):
    project.pin("acme/one", FILES)
    configure(project, ["library"])
    project.run("freeze", expect=0)
    project.run("measure", expect=0)
    project.apply_selection()
    project.run("bless", "--reason", "First", expect=0)
    publish("helper", "2.0")
    project.run("freeze", "acme/one", expect=0)
    assert "1 changed; definition changed (deps)" in project.run("diff", expect=1).out
    assert "stale-observation" in project.run("check", expect=1).out
    configure(project, ["helper"])
    assert "have changed since" in project.run("diff", expect=2).err


def test_deps_that_cannot_be_resolved_keep_their_file(project, publish):
    project.pin("acme/one", FILES)
    configure(project, ["helper"])
    project.run("freeze", expect=0)
    before = (project.root / "corpora/deps/acme+one.txt").read_bytes()
    configure(project, ["absent"])
    assert "absent" in project.run("freeze", expect=3).err
    assert (project.root / "corpora/deps/acme+one.txt").read_bytes() == before
    configure(project, ["--index-url=x"])
    assert "is no requirement" in project.run("freeze", expect=2).err


@pytest.mark.parametrize("file", ["pyproject.toml", "uv.toml"])
def test_the_projects_settings_for_uv_choose_the_index_and_no_version(
    project, publish, monkeypatch, file
):
    shutil.copytree(publish("helper", "2.0"), project.root / "wheels")
    monkeypatch.delenv("UV_CONFIG_FILE")
    settings = 'no-index = true\nfind-links = ["wheels"]\noverride-dependencies = ["helper==1.0"]\n'
    project.write(file, settings if file == "uv.toml" else f"[tool.uv]\n{settings}")
    project.pin("acme/one", FILES)
    configure(project, ["helper"])
    project.run("freeze", expect=0)
    assert project.run("run", "acme/one", expect=0).out == "a.py:1: V1 2.0\n"


@pytest.mark.parametrize("form", ["./{}", "{}", "helper @ ./{}", "helper @ file://ROOT/{}"])
def test_a_local_wheel_is_frozen_by_its_path_in_the_project(project, publish, form):
    wheel = "wheels/helper-2.0-py3-none-any.whl"
    shutil.copytree(publish("helper", "2.0"), project.root / "wheels")
    publish("helper", "3.0")
    project.pin("acme/one", FILES)
    configure(project, [form.format(wheel).replace("ROOT", str(project.root))])
    (line,) = project.run("freeze", "--json", expect=0).json["corpora"][0]["versions"]
    assert wheel in line
    assert str(project.root) not in line
    assert project.run("run", "acme/one", expect=0).out == "a.py:1: V1 2.0\n"


def test_a_corpus_chooses_its_python(project, publish):
    publish("helper", "2.0", python=">=3.99")
    project.pin("acme/one", FILES)
    configure(project, ["helper"])
    text, frozen = (project.root / "corpora.toml").read_text(), project.root / "corpora/deps"
    project.configure(f'{text}python = "3.99"')
    project.run("freeze", expect=0)
    assert (frozen / "acme+one.txt").read_text().splitlines()[1:] == ["helper==2.0"]
    assert "3.99" in project.run("measure", expect=3).err
    project.configure(text + 'python = "{}.{}"'.format(*sys.version_info))
    assert "Run `corpora freeze`" in project.run("measure", expect=2).err
    project.run("freeze", expect=0)
    assert project.run("run", "acme/one", expect=0).out == "a.py:1: V1 1.0\n"
    project.configure(f"{text}python = 3.10")
    assert "with the quotes" in project.run("freeze", expect=2).err


def test_a_freeze_holds_for_every_python_that_runs_corpora(project, publish, monkeypatch):
    monkeypatch.setattr("corpora.runner.environments._OLDEST_PYTHON", "3.8")
    publish("library", "2.0", needs="helper; python_version < '3.9'")
    project.pin("acme/one", FILES)
    configure(project, ["library"])
    project.run("freeze", expect=0)
    assert "helper==1.0 ;" in (project.root / "corpora/deps/acme+one.txt").read_text()


def test_prepare_fills_the_folder_once_for_each_pin(tool):
    log = str(tool.logs / "prepared")
    first = json.dumps(["sh", "-c", 'cp a.py "$0/stub"; echo >> "$1"', "{env}", log])
    second = json.dumps(["cp", "{env}/stub", "{env}/second"])
    tool.configure(
        f'prepare = {first}\n[corpus."acme/one"]\nprepare = {second}', arguments=["{env}/second"]
    )
    tool.edit({}, more="print('a.py:1: P1', open(sys.argv[1]).read().strip(), sys.argv[1])")
    for _ in range(2):
        messages = [c["new"]["message"] for c in tool.compare()["changes"] if c["new"]]
        assert messages == ["# TODO {env}/second"]
    assert tool.count("prepared") == 1
    tool.project.pin("acme/one", FILES | {"b.py": "pass\n"})
    tool.compare()
    assert tool.count("prepared") == 1


def test_other_variables_or_no_cache_prepare_again(tool, monkeypatch):
    step = ["sh", "-c", 'echo "$CFLAGS" > "$0/flags"; echo >> "$1"', "{env}", f"{tool.logs}/made"]
    tool.configure(
        f'prepare = {json.dumps(step)}\nsandbox.env = ["CFLAGS"]', arguments=["{env}/flags"]
    )
    tool.edit({}, more="print('a.py:1: P1', open(sys.argv[1]).read().strip())")
    for flags in ("-O1", "-O2"):
        monkeypatch.setenv("CFLAGS", flags)
        assert [c["new"]["message"] for c in tool.compare()["changes"] if c["new"]] == [flags]
    tool.compare("--no-cache")
    tool.compare()
    assert tool.count("made") == 3


def test_a_cluster_builds_revisions_and_installs_deps(tool, publish, cluster):
    tool.configure('[corpus."acme/one"]\ndeps = ["library"]', arguments=["{env}/bin/python"])
    tool.run("freeze", expect=0)
    tool.edit({}, more=f"import os; os.execv(sys.argv[1], [sys.argv[1], '-c', {REPORT!r}])")
    cluster.add_workers("one")
    remotely = ("--executor", cluster.address)
    result = tool.compare(*remotely, expect=1)
    assert [c["new"]["message"] for c in result["changes"] if c["new"]] == ["1.0"]
    assert not (store_dir(tool.project.cache) / "environment").exists()
    assert not (store_dir(tool.project.cache) / "build").exists()
    assert tool.compare() == result
    tool.count("builds")
    assert (tool.reused(*remotely, "--offline"), tool.count("builds")) == (["old"], 0)
    assert (tool.reused(*remotely, "--no-cache"), tool.count("builds")) == ([], 2)
    tool.edit({}, more="# BROKEN")
    assert tool.compare(*remotely, expect=3)["failures"][0]["code"] == "build-failed"
