"""`compare`, and the shards of a comparison."""

import json
import os
import pickle
from pathlib import Path

import pytest

import corpora
from corpora.runner.run import Run
from tests.support.baselines import at

BUILDS = ("compare", "--old", "bin/old", "--new", "bin/new")


def test_two_builds_are_compared_with_no_baseline(lint):
    lint.says(at(1), at(2), build="bin/old")
    lint.says(at(1), at(3), at(3), build="bin/new")
    ran = lint.run(*BUILDS, expect=1)
    assert ran.out.endswith("bin/old -> bin/new: 1 of 1 compared; 2 added, 1 removed, 0 changed\n")
    assert lint.run(*BUILDS, "--exit-zero", expect=0).out == ran.out
    lint.run("compare", "--old", "bin/old", "--new", "bin/old", expect=0)
    assert not (lint.project.root / "corpora").exists()


def test_a_build_is_found_from_where_the_user_stands(lint, monkeypatch):
    lint.says(at(1), build="tool")
    lint.says(at(2), build="old")
    lint.says(at(3), build="sub/old")
    lint.says(at(4), build="on-path/old")

    def removed(*arguments):
        changes = lint.run(*arguments, "--json", expect=1).json["changes"]
        return [each["line"] for each in changes if each["status"] == "removed"]

    assert removed("-C", "sub", "compare", "--old", "./old") == [3]
    assert removed("-C", "sub", "compare", "--old", "old") == [3]
    assert removed("-C", "sub", "compare", "--old", "../old") == [2]
    assert removed("compare", "--old", lint.project.root / "sub/old") == [3]
    assert removed("compare", "--new", "./old") == [1]
    monkeypatch.setenv("PATH", f"{lint.project.root / 'on-path'}{os.pathsep}{os.environ['PATH']}")
    assert removed("-C", "tool.does", "compare", "--old", "old") == [4]
    assert corpora.compare(old=Path("sub/old")).corpora[0].changes[1].old == at(3)


@pytest.mark.parametrize("broken", [("old",), ("new",), ("old", "new")])
def test_a_crash_names_its_side_even_when_both_crash_alike(lint, broken):
    for side in ("old", "new"):
        lint.says(at(1), build=f"bin/{side}")
    for side in broken:
        lint.does("echo boom >&2; exit 101", build=f"bin/{side}")
    report = lint.run(*BUILDS, "--exit-zero", "--json", expect=3).json
    assert (report["compared"], report["changes"]) == (0, [])
    (message,) = (each["message"] for each in report["failures"])
    assert tuple(side for side in ("old", "new") if f"{side} side: " in message) == broken
    assert message.startswith("both sides") == (len(broken) == 2)


def test_either_side_can_be_flaky(lint):
    lint.alternates([at(1), at(2)], [at(1)], build="bin/old")
    lint.says(at(1), at(2), build="bin/new")
    report = lint.run(*BUILDS, "--repeat", "2", "--timings", "--json", expect=0).json
    assert [(each["side"], each["line"]) for each in report["flaky"]] == [("old", 2)]
    assert [*report["corpora"][0]["seconds"]] == ["old", "new"]


def test_two_settings_of_a_real_formatter(project):
    project.pin("acme/one", {"a.py": "call(first_argument, second_argument)\n", "b.py": "x=1\n"})
    project.pin("acme/two", {})
    project.configure(
        "".join(
            f'[measurers.{name}]\nformat = "tree"\ncommand = '
            f'["ruff", "format", "--isolated", "--no-cache", "--line-length", "{width}"]\n'
            for name, width in (("wide", 88), ("narrow", 20))
        )
    )
    report = project.run("compare", "wide", "narrow", "acme/one", "--json", expect=1).json
    assert (report["old"], report["new"], report["expected"]) == ("wide", "narrow", 1)
    assert [(each["status"], each["path"]) for each in report["changes"]] == [("added", "a.py")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "two sides"),
        (("lint",), "two sides"),
        (("lint", "lint", "lint"), "two sides"),
        (("lint", "lnit"), 'Did you mean "lint"?'),
        (("one", "--old", "./tool"), "a repository is owner/name"),
        (("lint", "graph", "--measurer", "lint"), "Give two measurers, or else"),
        (("--old", "./tool", "--new", ""), "--new is empty"),
        (("--old", "bin/absent"), '--old "bin/absent" is no file'),
        (("--new", "absent-tool"), '--new "absent-tool" is neither on PATH'),
        (("--old", "./tool", "--measurer", "graph"), "is built in"),
        (("lint", "lint", "--json", "--format", "markdown"), "not both"),
    ],
)
def test_a_request_that_makes_no_sense_runs_nothing(lint, arguments, cause):
    lint.says()
    assert cause in lint.run("compare", *arguments, expect=2).err
    assert not lint.project.cache.exists()


def shards(lint, *command, count=4):
    for index in range(1, count + 1):
        ran = lint.run(*command, "--json", "--shard", f"{index}/{count}")
        lint.project.write(f"{index}.json", ran.stdout)
    return [f"{index}.json" for index in range(count, 0, -1)]


@pytest.mark.parametrize("command", [("diff",), ("compare", "--old", "./old")])
def test_merged_shards_are_the_whole_run_byte_for_byte(three, command):
    three.project.pin("acme/one", {os.fsdecode(b"\xe9.py"): "z = 3\n"})
    three.configure("tolerance = { absolute = 0.1 }")
    before = [at(1, value=1), at(2, value=0.5), at(3, value=7), at(1, "K2", "é ##[x]\n")]
    for build in ("tool", "old"):
        three.says(*before, build=build)
    three.bless()
    three.configure('tolerance = { absolute = 0.1 }\nenv = { A = "1" }')
    after = [at(1, value=3), at(2, value=0.55), at(3, value=7.25), at(9, path="gone.py")]
    after += [at(1, path=os.fsdecode(b"\xe9.py")), *(at(n, "MANY") for n in range(70))]
    three.alternates(after, [*after, at(2, "FLAKY")])
    three.says(*after[1:], repo="acme/one")
    three.does("exit 9", "acme/three")
    command = (*command, "--repeat", "2")
    files = shards(three, *command)
    for form in ("json", "markdown"):
        whole = three.run(*command, "--format", form, expect=3)
        assert "FLAKY" in whole.out
        assert three.run("merge", *files, "--format", form, expect=3).stdout == whole.stdout


def test_merge_takes_only_whole_unedited_runs(three):
    three.says(at(1), build="bin/old")
    three.says(at(2), build="bin/new")
    files = shards(three, *BUILDS, count=2)
    assert "3 of 3 compared; 3 added, 3 removed" in three.run("merge", *files, expect=1).out
    three.run("merge", *files, "--exit-zero", expect=0)
    assert "2/2 is missing" in three.run("merge", "1.json", expect=2).err
    assert "repeated" in three.run("merge", *files, "1.json", expect=2).err

    def refusal(content):
        three.project.write("other.json", content)
        return three.run("merge", "2.json", "other.json", expect=2).err

    first = three.project.read("1.json")
    assert "do not add up" in refusal(first | {"changes": first["changes"][1:]})
    stray = first["changes"][0] | {"repo": "else/where"}
    assert "do not add up" in refusal(first | {"changes": [*first["changes"], stray]})
    assert "not the corpora" in refusal(first | {"corpora": [], "changes": []})
    assert "neither" in refusal(first | {"changes": [stray | {"old": None, "new": None}]})
    assert "changes[0].url" in refusal(first | {"changes": [stray | {"url": "javascript:x"}]})
    assert "upgrade corpora" in refusal(first | {"schemaVersion": 2})
    assert "is no shard" in refusal(three.run(*BUILDS, "--json").stdout)
    one = ("--json", "--shard", "1/2")
    assert "mismatched" in refusal(three.run(*BUILDS, *one, "--repeat", "2").stdout)
    three.configure("tolerance = 1")
    assert "mismatched" in refusal(three.run(*BUILDS, *one).stdout)
    assert "shard 1/2" in three.run(*BUILDS, *one[1:]).out
    assert json.loads(three.run(*BUILDS, *one).stdout)["shard"]["index"] == 1


def test_a_cluster_gives_the_local_report_with_no_cache_on_this_side(three, tmp_path):
    from distributed import LocalCluster

    three.says(at(1), at(2))
    three.bless()
    three.says(at(2, message="n"), at(3))
    command = ("diff", "--format", "markdown")
    local = three.run(*command, expect=1)
    assert "`x = 1`" in local.out
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, processes=False, local_directory=tmp_path, **loopback
    ) as cluster:
        elsewhere = ("--executor", cluster.scheduler_address, "--cache-dir", tmp_path / "unused")
        assert three.run(*command, *elsewhere, expect=1).stdout == local.stdout
    assert not list((tmp_path / "unused").glob("*@*"))


def test_what_a_worker_is_sent_does_not_grow_with_the_other_corpora(three, monkeypatch):
    sent, each = [], Run.each

    def weighed(run, action, work, jobs):
        (job,) = (job for job in jobs if job.pin.repo == "acme/one")
        sent.append(len(pickle.dumps((work, job))))
        return each(run, action, work, jobs)

    monkeypatch.setattr(Run, "each", weighed)
    three.says()
    three.bless()
    three.says(at(1), at(2))
    for scope in (["acme/one"], []):
        three.run("diff", *scope, expect=1)
    alone, among_others = sent
    assert among_others <= alone
