"""Setting equal JSON lines aside must give what parsing every line gives."""

import json
import random
import re

import pytest

from corpora.tool import skimming
from corpora.tool.formats import json_lines
from tests.support.tools import executable

FILES = {"src/a.py": "import os\nx = 1\n", "src/b é.py": "y = 2\n", "src/main.go": "package a\n"}
MEASURER = """
[measurers.{name}]
command = ["new/bin/tool"]
format = "json"
ok-exit-codes = [0, 1]
fatal-kinds = ["E9: No such*"]
fields = {{ line = "at.row", value = "score", cell = "cell", detail = ["end", "fix.edits"] }}
"""
COMPARE = ("compare", "--old", "old/bin/tool", "--json")
USUAL = {"path": "@DIR@/a.py", "at": {"row": 1}, "column": 1, "kind": "K1", "message": "m"}
EDIT = {
    "content": "x",
    "location": {"row": 1, "column": 1},
    "end_location": {"row": 1, "column": 2},
}
VALUES = {
    "path": ["@DIR@/a.py", "@DIR@/b é.py", "a.py", "./main.go", "gone.py", "@TMP@/x", None],
    "at": [{"row": 1}, {"row": 2}, {"row": None}, {"row": -1}, {}, None],
    "column": [1, 2, None],
    "kind": ["K1", "K2", " K1", "", None, "E9"],
    "message": ["m", "n", "in @DIR@/a.py", "@DIR@/a.py", "@OLD@/x", "\x1b[1mm", "took 3", None],
    "score": [None, 1, 1.0, 1.2, 7],
    "cell": [None, None, 1, 2],
    "end": [None, 3, {"a": 1, "b": 2}, {"b": 2, "a": 1}, "@OLD@/x", "@DIR@/a.py", "\ud800"],
    "fix": [None, {"edits": [EDIT]}, {"edits": [EDIT] * 40}, {"edits": []}, {}],
    "unread": [1, 2],
}
GOOD_LINE = json.dumps(USUAL).encode()
FAULTS = {
    "a fatal kind": json.dumps(USUAL | {"kind": "E9", "message": "No such file"}).encode(),
    "a cut-off record": GOOD_LINE[:-9],
    "a line that is no number": json.dumps(USUAL | {"at": {"row": "x"}}).encode(),
    "a line that is too large": json.dumps(USUAL | {"at": {"row": 2**60}}).encode(),
    "a message that is no text": json.dumps(USUAL | {"message": ["m"]}).encode(),
    "a stray byte": GOOD_LINE[:-1] + b', "unread": "\xff"}',
    "deep nesting": GOOD_LINE[:-1] + b', "unread": ' + b"[" * 150 + b"]" * 150 + b"}",
    "an endless number": GOOD_LINE[:-1] + b', "end": ' + b"1" * 5000 + b"}",
    "a crash": b"Traceback (most recent call last):",
}
ODD_LINES = [b"", GOOD_LINE * 2, GOOD_LINE + b"\r", GOOD_LINE.replace(b"1}", b'"1"}')]


class Tools:
    """An old and a new tool in folders of their own, which print the lines that they are given."""

    def __init__(self, project):
        self.project = project
        project.pin("acme/one", FILES)
        self.configure()
        for side in ("old", "new"):
            fill = f"s#@DIR@#$PWD#g; s#@TMP@#$TMPDIR#g; s#@OLD@#{project.root}/old#g"
            script = f'cat a.py b*.py main.go >/dev/null; LC_ALL=C sed "{fill}" "$0.lines"'
            executable(project.root / side / "bin/tool", script)

    def configure(self, more=""):
        scope = '[corpus."acme/one"]\ndir = "src"\n'
        self.project.configure(f'measurer = "a"\n{scope}{MEASURER.format(name="a")}{more}')

    def print(self, old, new, end=b"\n"):
        for side, lines in (("old", old), ("new", new)):
            self.project.write(f"{side}/bin/tool.lines", b"\n".join(lines) + end * bool(lines))

    def result(self, *command):
        ran = self.project.run(*command)
        said = re.sub(r"\S+\.log\b", "", ran.stdout.decode() + ran.err)
        return [f"exit {ran.code}", *said.splitlines()]


@pytest.fixture
def tools(project):
    return Tools(project)


@pytest.fixture
def parsed(monkeypatch):
    """How many records each side parsed after it was skimmed."""
    counts, parse = [], json_lines._parse
    monkeypatch.setattr(
        json_lines, "_parse", lambda *given: counts.append(len(given[-1])) or parse(*given)
    )
    return counts


def record(chance):
    keys = chance.sample([*VALUES], chance.randint(0, 4))
    own = USUAL | {key: chance.choice(VALUES[key]) for key in keys}
    if chance.random() < 0.1:
        del own[chance.choice([*own])]
    return own


def line(chance, own):
    text = json.dumps(own, ensure_ascii=chance.random() < 0.5 or own.get("end") == "\ud800")
    return (text.replace("/", "\\/") if chance.random() < 0.05 else text).encode()


def outputs(chance):
    old = [record(chance) for _ in range(chance.choice([0, 1, 8, 25, 25]))]
    new, added = [], {"severity": "error"} if chance.random() < 0.3 else {}
    for own in old:
        key = chance.choice([*VALUES])
        changed = own | {key: chance.choice(VALUES[key])}
        new += chance.choices([[own], [], [own, own], [changed]], [12, 1, 1, 3])[0]
    chance.shuffle(new)
    sides = [[line(chance, own) for own in old], [line(chance, own | added) for own in new]]
    if chance.random() < 0.3:
        odd = chance.choice([*FAULTS.values(), *ODD_LINES])
        for lines in chance.choice([sides, sides[:1], sides[1:]]):
            lines.insert(chance.randint(0, len(lines)), odd)
    return sides


@pytest.mark.parametrize("seed", range(40))
def test_the_short_cut_and_the_full_parse_agree(tools, monkeypatch, seed):
    chance = random.Random(seed)
    tools.configure(chance.choice(["", "ignore = ['took \\d']", "tolerance.absolute = 0.5"]))
    tools.print(*outputs(chance), end=chance.choice([b"\n", b"\n", b""]))
    monkeypatch.setattr(skimming, "PIECE_BYTES", chance.choice([2**20] * 5 + [5000, 300]))
    commands = (COMPARE, ("measure", "--out", "seen.json"))
    results = []
    for _ in ("quick", "full"):
        (tools.project.root / "seen.json").unlink(missing_ok=True)
        results.append([said for command in commands for said in tools.result(*command)])
        results[-1] += [each.read_text() for each in tools.project.root.glob("seen.json")]
        monkeypatch.setattr(json_lines, "skim_into", lambda *_: None)
    assert results[0] == results[1]


def test_only_the_records_that_differ_are_parsed_on_several_workers(tools, parsed, monkeypatch):
    monkeypatch.setattr(skimming, "PIECE_BYTES", 2000)
    same = [USUAL | {"column": number} for number in range(1, 200)]
    old = [json.dumps(own).encode() for own in same]
    new = [json.dumps(own | {"severity": "error"}).encode() for own in reversed(same)]
    tools.print([*old, old[0]], [*new, json.dumps(USUAL | {"kind": "K2"}).encode()])
    result = tools.project.run(*COMPARE, expect=1).json
    assert parsed == [2, 2]
    changes = [(each["status"], each["path"], each["kind"]) for each in result["changes"]]
    assert changes == [("removed", "src/a.py", "K1"), ("added", "src/a.py", "K2")]
    assert (result["corpora"][0]["oldFindings"], result["corpora"][0]["newFindings"]) == (200, 200)


@pytest.mark.parametrize("fault", FAULTS)
def test_what_ends_a_run_does_so_although_both_sides_print_it(tools, fault):
    tools.print(*[[GOOD_LINE, FAULTS[fault]]] * 2)
    assert "both sides failed" in tools.project.run(*COMPARE, expect=3).out


@pytest.mark.parametrize(
    "own", [{"message": "see @OLD@/x"}, {"end": "@OLD@/x"}, {"path": "/.@OLD@/x"}, {"path": "@UP@"}]
)
def test_equal_text_that_only_one_side_masks_is_a_change(tools, own):
    around = f"{tools.project.root}/elsewhere/../old/x"
    tools.print(*[[json.dumps(USUAL | own).replace("@UP@", around).encode()]] * 2)
    assert "{build}/x" in tools.project.run(*COMPARE, expect=1).out


def test_equal_records_that_two_measurers_read_differently_are_changes(tools):
    tools.configure(MEASURER.format(name="b").replace("{ line", "{ first-line = 0, line"))
    tools.print([], [GOOD_LINE])
    result = tools.project.run("compare", "a", "b", "--json", expect=1).json
    assert [each["line"] for each in result["changes"]] == [1, 2]


def test_an_equal_finding_is_no_change_beside_one_in_another_cell(tools, monkeypatch):
    monkeypatch.setattr(json_lines, "skim_into", lambda *_: None)
    first, second = (json.dumps(USUAL | {"cell": cell}).encode() for cell in (1, 2))
    tools.print([first, second], [second])
    totals = tools.project.run(*COMPARE, expect=1).json["totals"]
    assert totals == {"added": 0, "removed": 1, "changed": 0}
