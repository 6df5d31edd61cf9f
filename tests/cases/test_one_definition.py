"""`compare`, `bisect`, `reduce` and `--isolate` agree on what differs, and on the exit code."""

import pytest

from tests.support.revisions import TOOL

TODO = {"TODO": "T1 to do"}
X = {"x =": "T2 short"}


def skip_a_file(tool):
    tool.project.write("tool.py", TOOL.format(rules=TODO, more="").replace("*.py", "[abd].py"))
    tool.commit(None)


@pytest.mark.parametrize(
    ("change", "flags", "code"),
    [
        (skip_a_file, [], 1),
        (skip_a_file, ["--kind", "T9"], 1),
        (lambda tool: tool.commit(TODO | {"y =": "crash"}), [], 3),
        (lambda tool: tool.commit(TODO | {"y =": "crash"}), ["--kind", "T9"], 3),
        (lambda tool: tool.commit(TODO | X), ["--kind", "T9"], 1),
    ],
)
def test_one_table_gives_the_exit_code(tool, change, flags, code):
    change(tool)
    for command in ("compare", "bisect", "reduce"):
        tool.run(command, "--base", tool.base, *flags, expect=code)
    for command in ("compare", "bisect"):
        tool.run(
            command, "--base", tool.base, "--exit-zero", *flags, expect=code if code > 1 else 0
        )


def test_a_crash_on_one_file_exits_3_from_all_three(tool):
    tool.configure(arguments=["{file}"])
    tool.commit(TODO, more="assert sys.argv[1] != 'c.py'")
    for command in ("compare", "bisect", "reduce"):
        tool.run(command, "--base", tool.base, expect=3)


def test_a_change_on_a_pin_that_is_not_locked_is_seen(tool):
    tool.project.pin("acme/spare", {"a.py": "spare\n"}, locked=False)
    tool.commit(TODO | {"spare": "T3 new"})
    for command in ("compare", "bisect"):
        assert "acme/spare" in tool.run(command, "--base", tool.base, expect=1).out
        assert "1 left out" in tool.run(command, "--base", tool.base, "--locked", expect=0).out
    tool.run("compare", "--base", tool.base, "--locked", "acme/one", expect=2)


def test_a_change_has_one_id_wherever_it_is_found(tool):
    tool.commit(TODO | X, more="print('b.py:1:1: T2 short')")
    ids = [each["id"] for each in tool.compare()["changes"]]
    assert (ids[0], len(set(ids))) == ("8049a02b60b5", 2)
    assert [each["id"] for each in tool.compare("--kind", "T2", "--jobs", "1")["changes"]] == ids
    (culprit,) = tool.run("bisect", "--base", tool.base, "--json").json["culprits"]
    assert [each["id"] for each in culprit["changes"]] == ids


def test_a_saved_bisection_is_shown_in_every_format(tool):
    tool.commit(TODO | X, "Add T2")
    tool.commit(TODO | X | {"TODO": "T1 reworded"}, "Reword T1")
    bisect = ("bisect", "--base", tool.base, "--head", "main", "--reduce", "--context", "3")
    saved = tool.run(*bisect, "--json", expect=1)
    tool.project.write("saved.json", saved.stdout)
    assert tool.run("merge", "saved.json", "--json", expect=1).json == saved.json
    for form in ("text", "markdown", "html", "patch"):
        fresh = tool.run(*bisect, "--format", form, expect=1).out
        assert tool.run("merge", "saved.json", "--format", form, expect=1).out == fresh
    filtered = tool.run("merge", "saved.json", "--kind", "T2", "--json", expect=1).json
    assert [len(each["changes"]) for each in filtered["culprits"]] == [1, 0]
    edited = saved.json
    edited["culprits"][0]["changes"].clear()
    tool.project.write("saved.json", edited)
    assert "do not add up" in tool.run("merge", "saved.json", expect=2).err


def test_each_commit_that_changes_a_finding_is_named_with_what_it_did(tool):
    first = tool.commit(TODO | X)
    tool.commit(TODO | X, more="# nothing")
    second = tool.commit(TODO | {"x =": "T2 reworded"})
    culprits = tool.run("bisect", "--base", tool.base, "--json", expect=1).json["culprits"]
    assert [(c["commit"], c["changes"][0]["status"]) for c in culprits] == [
        (first, "added"),
        (second, "changed"),
    ]


def test_each_commit_that_changes_what_is_printed_has_its_patch(tool):
    tool.configure()
    config = (tool.root / "corpora.toml").read_text("utf-8")
    tool.project.configure(config.replace('"text"', '"stdout"'))
    tool.commit(TODO | X, "Print T2")
    tool.commit(TODO | X | {"y =": "T3 other"}, "Print T3")
    out = tool.run("bisect", "--base", tool.base, "--format", "patch", expect=1).out
    told = [line[-8:] for line in out.splitlines() if line.startswith(("#", "+b", "+c"))]
    assert told == ["Print T2", "T2 short", "Print T3", "T3 other"]
