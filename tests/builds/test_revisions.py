"""`compare --base`: building revisions of the tool."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from corpora.cache.layout import store_dir
from tests.support.repos import git
from tests.support.tools import executable
from tests.support.waiting import wait_for
from tests.support.workspaces import COMMAND

MORE = {"TODO": "T1 to do", "x =": "T2 short name"}


def snapshot(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


def test_the_head_is_the_working_tree_and_the_checkout_is_untouched(tool):
    tool.edit(MORE)
    before = snapshot(tool.root)
    result = tool.run("compare", "--base", "main", "--json", expect=1).json
    assert (result["old"], result["new"]) == (f"main ({tool.base[:12]})", "the working tree")
    assert result["commits"] == {"old": tool.base, "new": None}
    assert [(each["status"], each["path"]) for each in result["changes"]] == [("added", "b.py")]
    assert snapshot(tool.root) == before
    head = tool.commit(None)
    tool.edit({})
    assert tool.compare("--head", head)["changes"] == result["changes"]


def test_after_an_edit_only_the_new_side_is_built_and_run(tool):
    tool.edit(MORE)
    assert (tool.reused(), tool.count("builds"), tool.count("runs")) == ([], 2, 2)
    tool.edit({})
    assert (tool.reused(), tool.count("builds"), tool.count("runs")) == (["old"], 1, 1)


def test_revisions_with_equal_inputs_share_a_build(tool):
    tool.project.write("README.md", "Hello\n")
    assert "they are one build" in tool.compare(expect=0)["warnings"][0]
    assert tool.count("builds") == 1


def test_a_tool_that_runs_from_its_source_with_new_files_and_no_ignored_ones(tool):
    script = 'cat *.py "$0/manifest.json" > /dev/null; ls "$0" | sed "s/^/a.py:1: F1 /"'
    command = json.dumps(["sh", "-c", script, "{source}"])
    tool.project.configure(
        f'measurer = "m"\n[measurers.m]\ncommand = {command}\nformat = "text"\nbuild = {{}}'
    )
    for name in ("new file", "ignored"):
        tool.project.write(name, "")
    tool.project.write(".gitignore", "ignored\n")
    (tool.root / "tool.py").unlink()
    changes = tool.compare(expect=1)["changes"]
    assert [(c["old"]["message"], c["new"]["message"]) for c in changes] == [
        ("tool.py", "new file")
    ]


def test_a_file_that_the_command_names_is_an_input(tool):
    tool.project.write("rules.txt", "one\n")
    tool.configure(arguments=["{source}/rules.txt"])
    tool.base = tool.commit({}, more="print('a.py:1: R1', open(sys.argv[1]).read().strip())")
    tool.project.write("rules.txt", "two\n")
    assert tool.compare(expect=1)["totals"]["changed"] == 1


def test_a_file_that_a_step_names_is_an_input(tool):
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace("cp tool.py", "cat {source}/more >> tool.py && cp tool.py"))
    tool.project.write("more", "")
    tool.base = tool.commit(None)
    tool.project.write("more", "print('a.py:1: M1 more')")
    assert tool.compare(expect=1)["totals"]["added"] == 1


def test_measure_bless_and_diff_build_the_working_tree(tool):
    kinds = json.dumps(["sh", "-c", 'grep -o "T[0-9]" "$0"', "{build}/tool.py"])
    tool.configure(f"kinds-command = {kinds}")
    tool.run("measure", expect=0)
    tool.run("bless", "--reason", "First", expect=0)
    tool.edit(MORE)
    tool.run("diff", expect=1)
    assert tool.run("measure", "--check", "--json", expect=1).json["kindsAdded"] == ["T2"]


def test_a_failed_build_exits_3_with_its_log_and_is_tried_again(tool):
    tool.edit({}, more="# BROKEN")
    for _ in range(2):
        ran = tool.run("compare", "--base", "main", "--exit-zero", expect=3)
        assert "the working tree does not build" in ran.err
        assert os.path.isfile(ran.err.rpartition("Log: ")[2].strip())


def test_the_build_cache_lasts_and_the_folders_are_masked(tool, monkeypatch):
    step = ["sh", "-c", 'echo >> "$0/n"; cp "$0/n" tool.py "$1"', "{build-cache}", "{build}"]
    command = [
        "sh",
        "-c",
        'cat *.py >/dev/null; echo "a.py:$(wc -l < "$0/n"): K1 $0 $1"',
        "{build}",
        "{source}",
    ]
    tool.project.configure(
        f'measurer = "m"\n[measurers.m]\ncommand = {json.dumps(command)}\nformat = "text"\n'
        f'sandbox.env = ["CFLAGS"]\nbuild.steps = {json.dumps(step)}'
    )
    changes = tool.compare(expect=1)["changes"]
    assert [(c["status"], c["line"]) for c in changes] == [("removed", 1), ("added", 2)]
    assert changes[0]["old"]["message"] == "{build} {source}"
    assert [c["line"] for c in tool.compare("--no-cache")["changes"]] == [1, 2]
    monkeypatch.setenv("CFLAGS", "-O3")
    assert [c["line"] for c in tool.compare()["changes"]] == [1, 2]


def test_a_missing_revision_says_how_to_get_it(tool, tmp_path):
    assert "Check its spelling" in tool.run("compare", "--base", "mian", expect=2).err
    assert "no commit" in tool.run("compare", "--base=--all", expect=2).err
    tool.commit(MORE)
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{tool.root}", "shallow")
    ran = tool.run("-C", tmp_path / "shallow", "compare", "--base", tool.base, expect=2)
    assert "git fetch --unshallow" in ran.err


@pytest.mark.parametrize("prefix", ["", "file://"])
def test_the_tool_may_lie_in_another_repository(tool, tmp_path, prefix):
    tool.commit(MORE)
    git(tmp_path, "clone", "-q", "--bare", tool.root, "elsewhere.git")
    tool.edit({})
    tool.configure(build=f'repo = "{prefix}{tmp_path}/elsewhere.git"')
    assert tool.compare(expect=1)["totals"] == {"added": 1, "removed": 0, "changed": 0}
    assert tool.reused("--offline") == ["old", "new"]


def add_submodule(tool):
    tool.project.remotes.commit("acme/rules", {"word": "one\n"})
    url = tool.project.remotes.path("acme/rules")
    git(tool.root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", url, "rules")


def test_a_submodule_that_was_removed_since_is_built(tool):
    add_submodule(tool)
    tool.configure(arguments=["{source}/rules"])
    words = "for p in pathlib.Path(sys.argv[1]).glob('word'): print('a.py:1: R1 word')"
    tool.base = tool.commit({}, more=words)
    git(tool.root, "rm", "-q", "rules")
    assert tool.compare(expect=1)["totals"]["removed"] == 1


@pytest.mark.parametrize("pattern", ["rules", "rules/*.txt", "*.py"])
def test_a_missing_submodule_is_an_error_if_it_may_hold_an_input(tool, tmp_path, pattern):
    add_submodule(tool)
    tool.commit(None)
    git(tmp_path, "clone", "-q", tool.root, "clone")
    compare = ("-C", tmp_path / "clone", "compare", "--base", "HEAD")
    tool.run(*compare, expect=0)
    config = tmp_path / "clone/corpora.toml"
    config.write_text(config.read_text().replace('["tool.py"]', f'["tool.py", "{pattern}"]'))
    assert "submodule rules" in tool.run(*compare, expect=3).err
    assert "submodule rules" in tool.run("-C", tmp_path / "clone", "measure", expect=2).err


def test_every_file_counts_while_a_pattern_matches_none(tool):
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace('["tool.py"]', '["tol.py", "manifest.json"]'))
    assert "tol.py matches no file" in tool.run("bless", "--reason", "First", expect=0).err
    tool.edit(MORE)
    tool.run("diff", expect=1)
    assert "tol.py matches no file" in tool.compare(expect=1)["warnings"][0]


def test_a_changed_input_that_both_sides_take_from_the_project(tool):
    executable(tool.root / "lint", 'cat *.py "$1/tool.py" > /dev/null')
    tool.project.write("rules", "one")
    tool.project.configure(
        'measurer = "m"\n[measurers.m]\ncommand = ["./lint", "{source}", "{root}/rules"]\n'
        'format = "text"\nbuild = {}'
    )
    tool.base = tool.commit(None)
    tool.project.write("rules", "two")
    assert "write {source}/rules" in tool.compare(expect=0)["warnings"][0]
    executable(tool.root / "lint", "true")
    assert "Write {source}/lint" in tool.run("compare", "--base", "main", expect=2).err


def test_the_files_of_a_submodule_are_built(tool):
    add_submodule(tool)
    tool.configure(arguments=["{source}/rules/word"])
    tool.base = tool.commit({}, more="print('a.py:1: R1', open(sys.argv[1]).read().strip())")
    tool.project.write("rules/word", "two\n")
    (change,) = tool.compare(expect=1)["changes"]
    assert (change["old"]["message"], change["new"]["message"]) == ("one", "two")


def waiting_build(tool):
    wait = 'while [ ! -e "$1/go" ]; do sleep 0.05; done'
    script = f'echo >> "$1/builds"; touch "$0/half"; {wait}; cp tool.py "$0"'
    steps = ["sh", "-c", f'test ! -e "$0/half" && {{ {script}; }}', "{build}", str(tool.logs)]
    command = [sys.executable, "-IS", "{build}/tool.py"]
    tool.project.configure(
        f'measurer = "m"\n[measurers.m]\ncommand = {json.dumps(command)}\nformat = "text"\n'
        f'sandbox.write = ["{tool.logs}"]\n'
        f'build = {{ steps = {json.dumps(steps)}, inputs = ["tool.py"] }}'
    )
    return [*COMMAND, "compare", "--base", "main"]


def test_two_processes_make_one_build(tool):
    command = waiting_build(tool)
    processes = [subprocess.Popen(command) for _ in range(2)]
    wait_for((tool.logs / "builds").exists)
    assert tool.run("gc", "--json", expect=0).json["kept"]["inUse"]
    time.sleep(1)
    (tool.logs / "go").touch()
    assert [each.wait() for each in processes] == [0, 0]
    assert tool.count("builds") == 1


def test_after_sigkill_the_next_run_needs_no_clean_up(tool):
    process = subprocess.Popen(waiting_build(tool))
    wait_for(lambda: list(store_dir(tool.project.cache).glob("build/*/content/build/half")))
    process.send_signal(signal.SIGKILL)
    process.wait()
    (tool.logs / "go").touch()
    tool.compare(expect=0)


def test_gc_trims_what_has_not_been_used_for_long(tool):
    tool.compare()
    assert tool.run("gc", "--json").json["removed"] == []
    for mark in store_dir(tool.project.cache).glob("*/*/done"):
        os.utime(mark, (0, 0))
    removed = tool.run("gc", "--json", expect=0).json["removed"]
    # The second "build" holds what builds have downloaded.
    assert sorted(each["kind"] for each in removed) == ["build", "build", "result"]
    assert tool.reused() == []


def test_shards_of_revisions_merge(tool):
    tool.project.pin("acme/two", {"a.py": "x = 1\n"})
    tool.edit(MORE)
    whole = tool.compare("--no-cache")
    for n in (1, 2):
        tool.project.write(f"{n}.json", tool.compare("--no-cache", "--shard", f"{n}/2"))
    assert tool.run("merge", "1.json", "2.json", "--json", expect=1).json == whole


def test_shards_of_other_working_trees_do_not_merge(tool):
    tool.project.pin("acme/two", {"a.py": "x = 1\n"})
    text = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(text.replace('inputs = ["tool.py"]', ""))
    for n in (1, 2):
        tool.project.write(f"{n}.json", tool.compare("--shard", f"{n}/2"))
    tool.run("merge", "1.json", "2.json", expect=0)
    tool.edit(MORE)
    tool.project.write("2.json", tool.compare("--shard", "2/2"))
    assert "mismatched shards" in tool.run("merge", "1.json", "2.json", expect=2).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--head", "main"], "--head needs --base"),
        (["--base", "main", "--old", "x"], "takes no --old"),
        (["--base", ""], "--base is empty"),
        (["--base", "main", "--measurer", "graph"], "[measurers.graph.build]"),
        (["--base", "main", "--fail-slower", "-1"], "percentage"),
    ],
)
def test_sides_that_make_no_sense(tool, arguments, cause):
    assert cause in tool.run("compare", *arguments, expect=2).err
