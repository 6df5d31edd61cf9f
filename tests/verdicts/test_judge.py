"""`corpora judge`: verdicts, what they outlive, and what they make of a comparison."""

import json
import os
import pty
import select
import subprocess
import sys
import termios
import time

import pytest

import corpora
from tests.support.repos import git
from tests.support.revisions import ToolProject
from tests.support.scanner import Scanner

SOURCE = """\
def first():
    call(a, BAD)
    call(
        BAD,
        other,
    )


def second():
    call(a, BAD)
"""
FINDS = """
for path in files:
    for number, line in enumerate(open(path), 1):
        if "BAD" in line and {when}:
            print(f"{{path}}:{{number + {shift}}}:{{line.index('BAD') + 1}}: B1 {message}")
"""
VERDICTS = "corpora/verdicts/scan/acme+one.jsonl"


def finds(message="bad name", when="True", shift=0):
    return FINDS.format(message=message, when=when, shift=shift)


@pytest.fixture
def scan(project):
    scan = Scanner(project, {"a.py": SOURCE})
    scan.build(finds(when="False"))
    scan.build(finds(), "new")
    return scan


def outcomes(scan, *arguments, expect=None):
    changes = scan.compare("--json", *arguments, expect=expect).json["changes"]
    return [(each["line"], each["outcome"]) for each in changes]


def judge(scan, answer, *lines, expect=0):
    """Judge the changes at some lines, or else every group."""
    result = scan.compare("--json").json
    ids = [each["id"] for each in result["changes"] if each["line"] in lines]
    ids = ids or [each["id"] for each in result["groups"]]
    return scan.run("judge", *ids, "--as", answer, "--reason", "Looked at it", expect=expect)


def test_all_improvements_pass_and_the_headline_counts_the_outcomes(scan):
    assert outcomes(scan, expect=1) == [(2, None), (4, None), (10, None)]
    judge(scan, "right", 2)
    judge(scan, "wrong", 4)
    assert "1 improvement, 1 regression, 1 not judged" in scan.compare(expect=1).out
    assert "Recorded 3 verdicts" in judge(scan, "right").out
    assert {outcome for _, outcome in outcomes(scan, expect=0)} == {"improvement"}
    lines = (scan.project.root / VERDICTS).read_text("utf-8").splitlines()
    assert sorted(json.loads(line)["line"] for line in lines) == [2, 4, 10]


def test_a_right_finding_that_is_lost_is_a_regression_and_a_wrong_one_an_improvement(scan):
    judge(scan, "right", 2)
    judge(scan, "wrong", 4, 10)
    scan.build(finds())
    scan.build(finds(when="number == 2"), "new")
    assert outcomes(scan, expect=0) == [(4, "improvement"), (10, "improvement")]
    scan.build(finds(when="number == 4") + "print('a.py:1: Z9 rare')", "new")
    assert outcomes(scan, expect=1) == [(1, None), (2, "regression"), (10, "improvement")]
    assert "B1, 2 removed" in scan.compare().out.splitlines()[0]


def test_a_verdict_outlives_a_rewording_and_a_bump_and_lapses_with_its_code(scan):
    judge(scan, "right")
    scan.build(finds("`BAD` is no good name"), "new")
    scan.project.pin("acme/one", {"a.py": "import os\n\n\n" + SOURCE.replace("a, BAD", "a,  BAD")})
    assert outcomes(scan, expect=0) == [(5, "improvement"), (7, "improvement"), (13, "improvement")]
    scan.project.pin("acme/one", {"a.py": SOURCE.replace("other", "another")})
    assert outcomes(scan, expect=1) == [(2, "improvement"), (4, None), (10, "improvement")]


def test_the_verdict_on_a_group_never_covers_a_later_member(scan):
    judge(scan, "right")
    scan.project.pin("acme/one", {"a.py": SOURCE + "\n\ndef third():\n    call(a, BAD)\n"})
    assert outcomes(scan, expect=1)[2:] == [(10, "improvement"), (14, None)]
    scan.project.pin("acme/one", {"a.py": SOURCE + "    call(a, BAD)\n"})
    assert outcomes(scan, expect=1)[2:] == [(10, None), (11, None)]


def test_findings_at_one_place_are_told_apart_by_their_names(project):
    scan = Scanner(project, {"a.py": "from m import one, two\n"})
    scan.build("open('a.py').read()")
    scan.build("open('a.py').read(); print('a.py:1:1: F1 m.one is unused')", "new")
    judge(scan, "right")
    both = "for name in ('one', 'two'): print(f'a.py:1:1: F1 unused import of m.{name}')"
    scan.build(f"open('a.py').read()\n{both}", "new")
    assert outcomes(scan, expect=1) == [(1, "improvement"), (1, None)]


@pytest.mark.parametrize(
    ("judged", "another"),
    [
        (finds("bad word"), finds("odd name")),
        (
            finds(when="number == 2", shift=1) + finds(when="number > 2"),
            finds(when="number == 2", shift=-1) + finds(when="number > 2"),
        ),
    ],
)
def test_a_rewording_or_a_move_is_judged_as_that_very_change(scan, judged, another):
    judge(scan, "right")
    scan.build(finds())
    scan.build(judged, "new")
    assert {outcome for _, outcome in outcomes(scan, expect=1)} == {None}
    judge(scan, "right")
    scan.compare(expect=0)
    scan.build(another, "new")
    assert {outcome for _, outcome in outcomes(scan, expect=1)} == {None}


def test_a_hunk_is_judged_and_no_verdict_excuses_a_crash(scan):
    scan.configure(form="tree", command=["./tool", "{file}"])
    scan.project.pin("acme/one", {"a.py": SOURCE, "b.py": "x\n"})
    rewrite = "p = pathlib.Path(files[0]); p.write_text(p.read_text().replace('other', 'o'))"
    scan.build("open(files[0]).read()")
    scan.build(rewrite, "new")
    judge(scan, "right")
    scan.compare(expect=0)
    scan.build(f"{rewrite}\nassert files != ['b.py']", "new")
    judge(scan, "right")
    assert outcomes(scan, expect=3) == [(5, "improvement"), (0, None)]


def test_two_branches_of_verdicts_merge(scan):
    root = scan.project.root
    git(root, "init", "-q", "--template=", "-b", "main")

    def on_branch(name, answer, line):
        git(root, "checkout", "-q", "-B", name, *(["main"] if name != "main" else []))
        judge(scan, answer, line)
        git(root, "add", "-A")
        git(root, "commit", "-qm", name)

    on_branch("main", "right", 2)
    on_branch("one", "right", 4)
    on_branch("two", "wrong", 10)
    git(root, "merge", "-q", "--no-edit", "one")
    assert outcomes(scan) == [(2, "improvement"), (4, "improvement"), (10, "regression")]
    on_branch("three", "right", 10)
    git(root, "merge", "-q", "--no-edit", "two")
    assert "it contradicts line" in scan.compare(expect=2).err


@pytest.mark.parametrize(
    "damage", ['{"path": "a.py"', "<<<<<<< HEAD", '{"verdict": "maybe"}', "\0"]
)
def test_a_damaged_file_gives_its_line_and_is_left_alone(scan, damage):
    judge(scan, "right", 2, 4)
    (change, *_) = scan.compare("--json").json["changes"]
    file = scan.project.root / VERDICTS
    first, second = file.read_text("utf-8").splitlines()
    file.write_text(damaged := f"{first}\n{damage}\n{second}\n", "utf-8")
    assert f"{VERDICTS}:2" in scan.compare(expect=2).err
    scan.run("judge", change["id"], "--as", "wrong", "--reason", "No", expect=2)
    assert file.read_text("utf-8") == damaged
    file.write_bytes(f"\ufeff{second}\r\n\r\n{first}\r\n{first}".encode())
    assert [outcome for _, outcome in outcomes(scan)] == ["improvement", "improvement", None]


def test_ids_come_from_the_last_comparison_or_from_a_file(scan):
    right = ("--as", "right", "--reason", "Fine")
    assert "no last comparison" in scan.run("judge", "abcdef", *right, expect=2).err
    scan.project.write("saved.json", (ran := scan.compare("--json")).stdout)
    ids = [each["id"] for each in ran.json["changes"]]
    scan.run("compare", "--new", "./tool", expect=0)
    assert "has no change or group" in scan.run("judge", *ids, *right, expect=2).err
    assert not (scan.project.root / VERDICTS).exists()
    scan.run("judge", *(each[:8] for each in ids), "--from", "saved.json", *right, expect=0)
    scan.project.write("judged.json", scan.run("merge", "saved.json", "--json", expect=0).stdout)
    (scan.project.root / VERDICTS).unlink()
    scan.run("merge", "judged.json", expect=1)
    for arguments in (ids, [*ids, "--as", "right"], right, [], ["--kind", "B1"], ["--sample", "0"]):
        scan.run("judge", *arguments, expect=2)


def test_the_reasons_of_the_pages_verdicts_are_checked_like_any_other(scan):
    def take_over(reason, expect):
        verdict = {"path": "a.py", "kind": "T1", "of": "finding", "code": "0", "verdict": "right"}
        verdicts = {"acme/one": [verdict | {"reason": reason}]}
        scan.project.write("saved.json", {"measurer": "scan", "verdicts": verdicts})
        return scan.run("judge", "--from", "saved.json", "--json", expect=expect)

    assert "has no word" in take_over(" ? ", 2).text
    assert not (scan.project.root / "corpora/verdicts").exists()
    assert take_over(" So\x1b[2J ", 0).json["verdicts"][0]["reason"] == "So\\x1b[2J"


def test_in_a_terminal_one_key_answers(scan):
    scan.build(finds() + "print('a.py:1: A1 first')", "new")
    scan.compare(expect=1)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "corpora", "judge"]
    process = subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    try:
        os.close(theirs)
        for key in (b"w", b"e", b"r", b"s", b"q"):
            screen = b""
            while b"[q]uit" not in screen:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 4096)
            while (
                termios.tcgetattr(ours)[3] & termios.ICANON
            ):  # Raw mode drops what came before it.
                time.sleep(0.01)
            os.write(ours, key)
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours)
    assert outcomes(scan) == [(1, "regression"), (2, "improvement"), (4, None), (10, None)]


def sampled(scan):
    lines = (scan.project.root / VERDICTS).read_text("utf-8").splitlines()
    return sorted(each["line"] for each in map(json.loads, lines) if each.get("sampled"))


def test_a_sample_is_seeded_and_only_its_verdicts_count_as_sampled(project):
    scan = Scanner(project, {"a.py": "".join(f"x{n} = BAD\n" for n in range(40))})
    scan.build(finds() + "print('a.py:1: Z1 other')")
    scan.build(finds(when="number > 1"), "new")
    judge(scan, "right", 1)

    def draw(*flags):
        changes = scan.run("judge", "--sample", "5", "--kind", "B*", "--json", *flags).json[
            "changes"
        ]
        return {each["line"]: each["id"] for each in changes}

    assert draw("--seed", "1") != draw() == draw()
    drawn = draw()
    assert (len(drawn), sampled(scan)) == (5, [1] if 1 in drawn else [])
    scan.run("judge", *drawn.values(), "--as", "wrong", "--reason", "No", expect=0)
    assert sampled(scan) == sorted(drawn)
    scan.build(finds(when=f"number != {max(drawn)}"))
    draw()
    assert sampled(scan) == sorted(drawn)[:-1]


def test_a_group_is_reduced_by_its_id_with_the_sides_of_the_last_comparison(scan, monkeypatch):
    scan.build(finds() + "print('a.py:1: A1 first')", "new")
    group = scan.compare("--json").json["groups"][-1]
    (scan.project.root / "below").mkdir()
    monkeypatch.chdir(scan.project.root / "below")
    (case,) = corpora.reduce(group["id"]).cases
    assert (case.kind, list(case.said), case.files["a.py"].count(b"\n")) == (
        "B1",
        ["old", "new"],
        1,
    )
    monkeypatch.chdir(scan.project.root)
    scan.build(finds())
    scan.bless()
    scan.build(finds(when="False"))
    (lost,) = scan.run("diff", "--json").json["groups"]
    assert "a baseline cannot be run" in scan.run("reduce", lost["id"], expect=2).err


def test_bisect_passes_where_compare_does(project):
    tool = ToolProject(project)
    tool.commit({"TODO": "T1 to do", "x =": "T2 short"})
    (group,) = tool.compare(expect=1)["groups"]
    tool.run("judge", group["id"], "--as", "right", "--reason", "Meant", expect=0)
    assert len(tool.run("bisect", "--base", tool.base, "--json", expect=0).json["culprits"]) == 1
