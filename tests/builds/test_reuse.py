"""Everything that must end the reuse of a result."""

import os
import shutil

import pytest

import corpora
from corpora.cache.layout import store_dir
from tests.support.repos import git
from tests.support.scanner import FILES
from tests.support.tools import executable


def test_an_equal_run_is_reused_and_gives_the_same(tool, monkeypatch):
    tool.edit({})
    first = tool.compare()
    for name in ("GITHUB_RUN_ID", "ATUIN_HISTORY_ID", "TZ", "UV_INDEX_URL", "CARGO_NET_OFFLINE"):
        monkeypatch.setenv(name, "2")
    tool.project.write("notes.md", "Not named anywhere\n")
    second = tool.compare()
    assert second["corpora"][0].pop("reused") == ["old"]
    assert first["corpora"][0].pop("reused") == []
    assert first == second
    assert tool.count("builds") == 2


@pytest.mark.parametrize(
    "setting",
    [
        "ok-exit-codes = [0]",
        'fatal-kinds = ["X"]',
        "crash-patterns = []",
        'env = { A = "1" }',
        '[corpus."acme/one"]\nexclude = ["b.py"]',
    ],
)
def test_another_setting(tool, setting):
    tool.compare()
    tool.configure(setting)
    assert tool.reused() == []


def test_other_languages(tool):
    tool.compare()
    tool.project.pin("acme/two", {"a.go": "package a\n"}, language="go", locked=False)
    assert tool.reused() == []


def test_another_build(tool):
    tool.compare()
    tool.base = tool.commit({"x": "T2 x"})
    assert tool.reused() == []


def test_other_build_steps(tool):
    tool.compare()
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace("cp tool.py", "cp -f tool.py"))
    assert tool.reused() == []


def test_a_project_file_that_the_build_names(tool):
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace('/builds"]', '/builds", "{root}/flags"]'))
    tool.compare()
    tool.project.write("flags", "-O2\n")
    assert tool.reused() == []


def test_another_pin(tool):
    tool.compare()
    tool.project.pin("acme/one", FILES | {"b.py": "# TODO\n"})
    assert tool.reused() == []


@pytest.mark.parametrize(
    ("word", "file"),
    [
        ("{root}/my rules.txt", "my rules.txt"),
        ("--config={root}/rules.txt", "rules.txt"),
        ("{root}/rules", "rules/deep/one.txt"),
        ("{root}/rules/*.txt", "rules/one.txt"),
        ("{root}/a.txt:{root}/b.txt", "b.txt"),
        ("{root}", "anything"),
    ],
)
def test_a_named_project_file(tool, word, file):
    tool.configure(arguments=[word])
    tool.project.write(".gitignore", f"/{file}\n")  # So only its name makes it count.
    tool.project.write(file, "one")
    tool.compare()
    assert tool.reused() == ["old"]
    tool.project.write(file, "two")
    assert tool.reused() == []


def test_another_program_on_path(tool, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    tool.configure('setup = ["helper"]')
    executable(tmp_path / "helper", "true")
    tool.compare()
    executable(tmp_path / "helper", "rm a.py")
    assert tool.reused() == []


def test_another_program_that_the_build_starts(tool, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace('steps = ["sh"', 'steps = ["helper", "sh"'))
    for script in ('exec "$@"', 'true; exec "$@"'):
        executable(tmp_path / "helper", script)
        assert (tool.reused(), tool.count("builds")) == ([], 1)


@pytest.mark.parametrize("name", ["LINT_STRICT", "UV_NO_BINARY"])
def test_another_value_of_a_passed_variable(tool, monkeypatch, name):
    tool.configure('sandbox.env = ["LINT_*", "UV_NO_BINARY"]')
    tool.compare()
    monkeypatch.setenv(name, "1")
    assert (tool.reused(), tool.count("builds")) == ([], 2)


def test_no_cache_makes_the_build_that_later_runs_get(tool):
    unseen = tool.logs / "unseen"
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace("cp tool.py", f"cat {unseen} >> tool.py && cp tool.py"))
    unseen.write_text("")
    assert tool.compare()["corpora"][0]["oldFindings"] == 2
    unseen.write_text("print('a.py:1: U1 more')")
    for flags in (["--no-cache"], []):
        assert tool.compare(*flags)["corpora"][0]["oldFindings"] == 3
    assert tool.count("builds") == 2


def test_no_cache_makes_the_result_that_later_runs_get(tool):
    tool.compare()
    tool.compare("--no-cache")
    assert tool.reused() == ["old"]


@pytest.mark.parametrize("file", ["rules/ignored", "elsewhere/linked"])
def test_an_ignored_or_linked_file_in_a_named_folder(tool, file):
    tool.configure(arguments=["{root}/rules"])
    for name in (".gitignore", "rules/ignored", "elsewhere/linked"):
        tool.project.write(name, "ignored\nlinked\n")
    (tool.root / "rules/link").symlink_to("../elsewhere")
    (tool.root / "rules/loop").symlink_to(".")
    tool.compare()
    assert tool.reused() == ["old"]
    tool.project.write(file, "two")
    assert tool.reused() == []


def test_the_cache_is_no_part_of_a_named_folder(tool):
    tool.configure(arguments=["{root}"])
    assert [tool.reused("--cache-dir", tool.root / "cache") for _ in range(2)] == [[], ["old"]]


def test_another_release_of_corpora(tool, monkeypatch):
    tool.compare()
    monkeypatch.setattr(corpora, "__version__", "99.0.0")
    assert tool.reused() == []


def test_another_environment(tool):
    tool.configure('prepare = ["cp", "{root}/stubs.txt", "{env}"]')
    tool.project.write("stubs.txt", "one")
    tool.compare()
    assert tool.reused() == ["old"]
    tool.project.write("stubs.txt", "two")
    assert tool.reused() == []


def test_counts_alone_do_not_stand_in_for_findings(tool, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", tool.root, "tool.git")
    tool.configure(build=f'repo = "{tmp_path}/tool.git"')
    tool.run("measure", expect=0)
    assert tool.compare()["corpora"][0]["oldFindings"] == 2
    tool.count("runs")
    tool.run("measure", "--check", expect=0)
    assert tool.count("runs") == 1


@pytest.mark.parametrize(
    "flags", [["--no-cache"], ["--repeat", "2"], ["--timings"], ["--fail-slower", "100000"]]
)
def test_a_flag_that_asks_for_a_fresh_run(tool, flags):
    tool.compare()
    assert (tool.reused(*flags), tool.count("builds")) == ([], 2 if "--no-cache" in flags else 1)


def test_the_working_tree_and_a_bare_executable(tool):
    executable(tool.root / "other", "cat *.py > /dev/null")
    for _ in range(2):
        assert tool.run("compare", "--old", "./other", "--json").json["corpora"][0]["reused"] == []


@pytest.mark.parametrize("arguments", [[], ["{file}"]])
def test_a_failure(tool, arguments):
    mended = f"pathlib.Path({str(tool.logs / 'mended')!r}).exists()"
    flaky = f"assert sys.argv[1:] not in ([], ['a.py']) or {mended}"
    tool.base = tool.commit({"TODO": "T1 x"}, more=flaky)
    tool.configure(arguments=arguments)
    tool.compare()
    (tool.logs / "mended").touch()
    assert tool.compare(expect=0)["corpora"][0]["reused"] == []


def test_a_damaged_result(tool):
    tool.compare()
    (stored,) = store_dir(tool.project.cache).glob("result/*/content/result")
    stored.write_bytes(stored.read_bytes().replace(b"to do", b"to go"))
    assert tool.compare(expect=0)["corpora"][0]["reused"] == []
    assert tool.reused() == ["old"]


def test_a_build_in_a_cache_that_was_moved(tool, tmp_path):
    tool.compare()
    tool.count("builds")
    tool.compare("--cache-dir", shutil.move(tool.project.cache, tmp_path / "moved"))
    assert tool.count("builds") == 1
