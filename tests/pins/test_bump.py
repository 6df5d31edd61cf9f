"""`corpora bump`, on real repositories."""

import json
import shlex
import shutil
import sys

import pytest

import corpora
from tests.support.licenses import APACHE, GPL
from tests.support.repos import git

DOCUMENTS = ("manifest.json", "observations.json", "selection.json")
TOOL = """\
import pathlib, sys
for path in sorted(pathlib.Path().glob("*.py")):
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line == "crash":
            sys.exit(70)
        for _ in range({weight}):
            print(f"{{path}}:{{number}}: {{line}}")
"""


def calls(number):
    return {"app.py": "def f():\n    pass\n" + "f()\n" * number}


def documents(project):
    return {name: (project.root / name).read_bytes() for name in DOCUMENTS}


def pins(project):
    return {entry["repo"]: entry["sha"] for entry in project.read("manifest.json")["corpora"]}


def use_tool(project, weight=1):
    """A measurer that reports each line of a corpus as a finding of that kind."""
    project.write("tool.py", TOOL.format(weight=weight))
    command = json.dumps([sys.executable, "-I", "-S", "{root}/tool.py"])
    project.configure(
        f'measurer = "lines"\nlanguages = "auto"\n[measurers.lines]\ncommand = {command}\n'
        "format = 'text'\npattern = '(?P<path>[^:]+):(?P<line>\\d+): (?P<kind>.+)'\n"
    )


@pytest.fixture
def old(project):
    """The commit of acme/lib, measured and locked."""
    project.configure('languages = "auto"\nkinds = ["calls"]\n')
    key = project.pin("acme/lib", calls(4))
    project.run("measure", "-j1", expect=0)
    project.apply_selection()
    return key.partition("@")[2]


def test_a_pin_moves_and_the_printed_commands_make_check_pass(project, remotes, old):
    new = remotes.commit("acme/lib", calls(10) | {"README": ""})
    before = documents(project)
    ran = project.run("bump", expect=0)
    assert f"acme/lib  {old[:12]} -> {new[:12]}" in ran.out
    rows = [line.split() for line in ran.out.splitlines()]
    assert ["calls", "4", "10", "+6", "+150.0%"] in rows
    assert ["(tracked", "files)", "2", "3", "+1", "+50.0%"] in rows
    after = documents(project)
    assert after["manifest.json"] == before["manifest.json"].replace(old.encode(), new.encode())
    assert after["selection.json"] == before["selection.json"]
    observed = project.read("observations.json")["observations"]
    assert set(observed) == {f"acme/lib@{old}", f"acme/lib@{new}"}
    project.run("measure", "--check", expect=0)

    assert ran.out.endswith("Next:\n  corpora update --select\n")
    project.run("check", expect=1)
    project.run("update", "--select", expect=0)
    project.run("check", expect=0)


def test_a_dry_run_shows_the_same_and_writes_nothing(project, remotes, old):
    new = remotes.commit("acme/lib", calls(1))
    before = documents(project)
    assert "Would move 1 pin" in project.run("bump", "--dry-run", expect=0).out
    dry = project.run("bump", "--dry-run", "--json", expect=0).json
    assert documents(project) == before
    (moved,) = dry["moved"]
    assert (moved["oldSha"], moved["sha"], dry["dryRun"], dry["next"]) == (old, new, True, [])
    assert moved["counts"] == {"calls": {"old": 4, "new": 1}}
    assert project.run("bump", "--json", expect=0).json["moved"] == dry["moved"]


def test_the_tool_is_held_fixed(project, remotes):
    use_tool(project)
    project.pin("acme/lib", {"a.py": "same\nmore\nlost\n"})
    project.run("measure", expect=0)
    use_tool(project, weight=3)
    remotes.commit("acme/lib", {"a.py": "same\nmore\nmore\nfresh\n"})
    assert project.run("bump", "--force", "--json", expect=0).json["moved"][0]["counts"] == {
        "fresh": {"old": 0, "new": 3},
        "lost": {"old": 3, "new": 0},
        "more": {"old": 3, "new": 6},
    }


@pytest.mark.parametrize(
    "arguments",
    [("--to", "v1"), ("ACME/lib@v1",), ("https://github.com/acme/lib/releases/tag/v1",)],
)
def test_a_ref_says_where_to(project, remotes, old, arguments):
    tagged = remotes.commit("acme/lib", {"README": ""})
    git(remotes.path("acme/lib"), "tag", "-a", "-m", "release", "v1")
    remotes.commit("acme/lib", calls(9))
    assert "No kind's count changes." in project.run("bump", *arguments, expect=0).out
    assert pins(project) == {"acme/lib": tagged}


def test_a_pin_at_the_tip_stays(project, old):
    before = documents(project)
    assert project.run("bump", expect=0).out == (
        f"acme/lib is already at {old[:12]}.\nNo pin moved.\n"
    )
    assert documents(project) == before


def test_the_scope_is_the_locked_set_unless_more_is_asked(project, remotes):
    project.pin("acme/in", calls(1))
    project.pin("acme/out", calls(1), locked=False)
    before = pins(project)
    tips = {repo: remotes.commit(repo, calls(2)) for repo in before}
    project.run("bump", expect=0)
    assert pins(project) == before | {"acme/in": tips["acme/in"]}
    project.run("bump", "--all", expect=0)
    assert pins(project) == tips


def test_a_corpus_that_fails_keeps_its_pin_and_the_others_move(project, remotes):
    use_tool(project)
    for name in ("crash", "gone", "good", "gpl"):
        project.pin(f"acme/{name}", {"a.py": "x\n"})
    before = pins(project)
    remotes.commit("acme/crash", {"a.py": "crash\n"})
    shutil.rmtree(remotes.path("acme/gone"))
    good = remotes.commit("acme/good", {"a.py": "y\n"})
    remotes.commit("acme/gpl", {"LICENSE": GPL})
    result = project.run("bump", "--json", expect=3).json
    assert [(each["repo"], each["sha"], each["code"]) for each in result["failures"]] == [
        ("acme/crash", before["acme/crash"], "tool-failed"),
        ("acme/gone", before["acme/gone"], "fetch-failed"),
        ("acme/gpl", before["acme/gpl"], "wrong-license"),
    ]
    assert pins(project) == before | {"acme/good": good}
    assert list(project.read("observations.json")["observations"]) == [f"acme/good@{good}"]


def test_a_new_licence_outside_the_policy_is_refused(project, remotes, old):
    remotes.commit("acme/lib", {"LICENSE": GPL})
    before = documents(project)
    ran = project.run("bump", expect=1)
    for words in ("says MIT", "GPL-3.0 (LICENSE)", "extra-licenses", "Kept 1 pin"):
        assert words in ran.text
    assert documents(project) == before


def test_a_new_licence_within_the_policy_is_entered_and_told(project, remotes, old):
    new = remotes.commit("acme/lib", {"LICENSE": APACHE})
    assert "The licence changes from MIT to Apache-2.0" in project.run("bump", expect=0).out
    assert project.read("manifest.json")["corpora"][0]["license"] == "Apache-2.0"
    observed = project.read("observations.json")["observations"]
    assert observed[f"acme/lib@{new}"]["license"] == "Apache-2.0"


def test_a_licence_that_vanishes_keeps_the_pin_until_a_person_has_read_it(project, remotes, old):
    remotes.commit("acme/lib", {"LICENSE": None})
    assert "MIT is not confirmed: there is no licence file" in project.run("bump", expect=1).err
    assert project.read("manifest.json")["corpora"][0]["sha"] == old
    project.run("bump", "--force", expect=0)
    remotes.commit("acme/lib", {"README": "later"})
    assert "MIT is not confirmed" in project.run("bump", expect=0).err


def test_an_old_commit_that_is_gone_leaves_the_change_unknown(project, remotes):
    sha = project.pin("acme/lib", calls(1)).partition("@")[2]
    project.write("manifest.json", json.dumps(project.read("manifest.json")).replace(sha, "a" * 40))
    assert "counts is unknown" in project.run("bump", "--dry-run", expect=0).out
    ran = project.run("bump", "--json", expect=0)
    assert ran.json["moved"][0]["counts"] is None
    assert "the old commit could not be measured" in ran.err
    assert pins(project) == {"acme/lib": sha}


def test_it_ends_with_a_bless_that_works_for_each_baseline(project, remotes):
    use_tool(project)
    project.pin("acme/lib", {"a.py": "x\n"})
    project.pin("acme/unblessed", {"a.py": "x\n"})
    project.run("bless", "acme/lib", "--reason", "first", expect=0)
    for repo in pins(project):
        remotes.commit(repo, {"a.py": "y\n"})
    blessing, _ = project.run("bump", "--json", expect=0).json["next"]
    assert blessing.startswith("corpora bless acme/lib --measurer lines --reason ")
    assert project.run("diff", "acme/lib").code != 0
    project.run(*shlex.split(blessing)[1:], expect=0)
    project.run("diff", "acme/lib", expect=0)


def test_another_measurer_s_evidence_is_left_only_on_purpose(project, remotes, old):
    new = remotes.commit("acme/lib", calls(5))
    use_tool(project)
    assert "--force" in project.run("bump", expect=2).err
    project.run("bump", "--dry-run", expect=0)
    assert pins(project) == {"acme/lib": old}
    project.run("bump", "--force", expect=0)
    assert pins(project) == {"acme/lib": new}


def test_an_entry_that_is_edited_meanwhile_is_not_overwritten(project, remotes, old):
    remotes.commit("acme/lib", calls(5))
    edited = json.dumps(project.read("manifest.json")).replace(old, "b" * 40)

    class Meanwhile(corpora.Progress):
        def start(self, action, total):
            project.write("manifest.json", edited)

    with pytest.raises(corpora.CorporaError, match="was changed while"):
        corpora.bump(progress=Meanwhile())
    assert pins(project) == {"acme/lib": "b" * 40}


def test_offline_it_moves_only_to_a_cached_commit(project, remotes, old):
    new = remotes.commit("acme/lib", calls(5))
    assert "--offline cannot look up" in project.run("bump", "--offline", expect=3).err
    project.run("bump", "--dry-run", expect=0)
    shutil.rmtree(remotes.path("acme/lib"))
    project.run("bump", "--offline", "--to", new, expect=0)
    assert pins(project) == {"acme/lib": new}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("lib",), 'Did you mean "acme/lib"?'),
        (("other/thing",), "is not in the manifest"),
        (("--to", ""), '--to "" is not a ref'),
        (("--to", "v9"), 'no tag or branch "v9"'),
        (("acme/lib@v1", "--to", "v2"), "not both"),
    ],
)
def test_a_bad_request_says_why(project, arguments, words):
    project.pin("acme/lib", calls(1))
    before = pins(project)
    assert words in project.run("bump", *arguments, expect=2).err
    assert pins(project) == before


def test_a_shard_moves_only_its_own_pins(project, remotes):
    for name in ("a", "b"):
        project.pin(f"acme/{name}", calls(1))
        remotes.commit(f"acme/{name}", calls(2))
    shards = [corpora.bump(dry_run=True, shard=f"{n}/2", jobs=1).moved for n in (1, 2)]
    assert sorted([each.pin.repo for each in moved] for moved in shards) == [["acme/a"], ["acme/b"]]
