"""Groups of changes: what falls together, what stays apart, and what is shown first."""

import json

import pytest

from corpora.model.causes import cause_of
from corpora.model.differences import Change, Hunk
from tests.support.baselines import Linter, at, corpus, result_of
from tests.support.scanner import FILES, WHOLE, Scanner


def told(*changes):
    ordered = sorted(changes, key=lambda change: change.finding[:4])
    return [(each.status, each.count, each.title) for each in result_of(corpus(ordered)).groups]


@pytest.mark.parametrize("name", ["`{}`", "'{}'", '"{}"', "self.{}", "{}_2", "my{}Name"])
def test_names_do_not_part_a_group(name):
    changes = [
        Change(None, at(n, message=f"Unused {name.format('abc'[n])} here")) for n in range(3)
    ]
    assert told(*changes) == [("added", 3, "Unused … here")]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            {"message": "No type for argument `a`"},
            {"message": "No type for parameter `a`"},
            'in the message, "argument" becomes "parameter"',
        ),
        (
            {"message": "Use `a`"},
            {"message": "Use `b`"},
            "the names or notes in the message change",
        ),
        ({"detail": "level: a\nend: 3"}, {"detail": "level: b\nend: 3"}, "level changes"),
        ({"value": 1}, {"value": 2}, "the value rises"),
    ],
)
def test_the_cause_says_what_changed(old, new, cause):
    assert cause_of(Change(at(1)._replace(**old), at(1)._replace(**new))) == cause


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("f(\n  a\n)\n", "f(a)\n", "removes line breaks"),
        ("x = 1\n", "x = (1)\n", "adds `(`, `)`"),
        ("a\n", "a\n\n", "adds blank lines"),
        ("  a\n", "    a\n", "changes the indentation or trailing spaces"),
        ("a+b\n", "a + b\n", "moves spaces or line breaks"),
        ("a\n", "a\r\n", "adds CRLF line ends; removes line breaks"),
        ("'a'\n", '"a"\n', "adds strings; removes strings"),
    ],
)
def test_a_hunk_is_told_by_the_shape_of_its_edit(old, new, cause):
    assert cause_of(Change(None, at(1, "changed"), "hunk", Hunk(1, 1, old, new))) == cause


def test_moves_do_not_bury_a_loss():
    gone = [Change(at(10 * n), None) for n in range(1, 301)]
    came = [Change(None, at(10 * n + 2)) for n in range(1, 301) if n != 150]
    assert told(*gone, *came) == [
        ("removed", 1, "m"),
        ("moved", 598, "the same finding moves down"),
    ]
    (lost, _) = result_of(corpus(sorted(gone + came, key=lambda c: c.finding))).groups
    assert [each.change.old.line for each in lost.members()] == [1500]


@pytest.mark.parametrize("new", [at(7), at(2, message="other"), at(2, "K2"), at(2, path="b.py")])
def test_a_far_or_other_finding_is_no_move(new):
    assert {status for status, *_ in told(Change(at(1), None), Change(None, new))} == {
        "added",
        "removed",
    }


def test_the_syntax_at_the_place_parts_a_group_and_the_json_names_each_change_once(project):
    lint = Linter(project)
    project.pin("acme/one", {"a.py": "f(a)\nf(b)\nx = c\n"})
    lint.says(build="old")
    lint.says(at(1, column=3), at(2, column=3), at(3, column=5))
    result = lint.run("compare", "--old", "./old", "--json", expect=1).json
    assert [(each["count"], each["title"]) for each in result["groups"]] == [
        (1, "m (at a name in assignment)"),
        (2, "m (at a name in argument list)"),
    ]
    ids = [each for group in result["groups"] for each in group["changes"]]
    assert sorted(ids) == sorted(each["id"] for each in result["changes"])
    project.write("saved.json", result)
    assert lint.run("merge", "saved.json", "--json", expect=1).json == result


RUFF_FIX = {
    "content": "[]",
    "location": {"row": 2, "column": 5},
    "end_location": {"row": 2, "column": 11},
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("shape", ["ruff", "eslint"])
def test_a_fix_is_shown_as_code(project, ending, shape):
    first = f"s = '\U0001f600'{ending}"
    scan = Scanner(project, {"a.py": f"{first}x = list(){ending}"})
    scan.configure('fields = { detail = ["fix"] }', form="json")
    for name, text in (("tool", "[]"), ("new", "()")):
        start = len(first) + 1 + 4
        fix = (
            [RUFF_FIX | {"content": text}]
            if shape == "ruff"
            else {"range": [start, start + 6], "text": text}
        )
        finding = {"path": "a.py", "line": 2, "column": 5, "kind": "C1", "message": "m", "fix": fix}
        scan.build(f"open('a.py').read(); print({json.dumps(finding)!r})", name)
    out = scan.compare(expect=1).out
    assert "C1, 1 changed: the fix changes" in out
    assert "- x = []\n        + x = ()\n" in out
    assert "`- x = []`<br>`+ x = ()`" in scan.compare("--format", "markdown").out
    assert "edit" not in out


def test_a_crash_is_printed_once_for_all_corpora_and_a_mended_one_is_no_failure(project):
    scan = Scanner(project)
    for name in ("two", "three"):
        project.pin(f"acme/{name}", FILES | {"name": name})
    project.pin("acme/calm", {"z.py": "x\n"})
    scan.build(f"{WHOLE}\nif 'a.py' in files: {{}}['gone']", "new")
    ran = scan.compare(expect=3)
    assert ran.out.count("KeyError: 'gone'") == 1
    assert "the same way on acme/three, acme/two" in ran.out
    assert "No change in 1 corpus (0 findings): acme/calm." in ran.out
    result = scan.compare("--json").json
    assert [(each["status"], each["count"]) for each in result["groups"]] == [("new", 3)]
    mended = ("compare", "--old", "./new")
    assert "1 of 4 compared; 3 mended crashes" in scan.run(*mended, expect=1).out
    result = scan.run(*mended, "--exit-zero", "--json", expect=0).json
    assert (result["failures"], result["crashes"]) == ([], {"new": 0, "both": 0, "mended": 3})
    project.write("saved.json", result)
    scan.run("merge", "saved.json", expect=1)
    scan.run(*mended, "--isolate", "--exit-zero", expect=0)
    scan.build("sys.exit(2)", "new")
    scan.run(*mended, expect=3)


def test_crashes_on_single_files_are_counted_as_new_mended_or_on_both_sides(scan):
    scan.configure(command=["./tool", "{file}"])
    crashes = "check(files[0])\nif files[0] == 'a.py': 1 / 0\nif files[0] == {!r}: {}".format
    scan.build(crashes("b.py", "[][1]"))
    scan.build(crashes("c.py", "None.x"), "new")
    groups = scan.compare("--json", expect=3).json["groups"]
    assert [(each["status"], each["title"][:10], each["places"][0]["path"]) for each in groups] == [
        ("new", "AttributeE", "c.py"),
        ("both", "ZeroDivisi", "a.py"),
        ("mended", "IndexError", "b.py"),
    ]
