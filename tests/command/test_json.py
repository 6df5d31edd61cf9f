"""`format = "json"`."""

import json

import pytest

from corpora.model.measurements import Edit, Finding
from corpora.tool.fields import as_detail
from corpora.tool.fixes import split_fix
from tests.support.tools import settings

ONE = {"path": "a.py", "line": 1, "column": 2, "kind": "K1", "message": "one", "notes": []}
TWO = {"path": "main.go", "line": 3, "column": 4, "kind": "K2", "message": "two"}
BOTH = [Finding("a.py", 1, 2, "K1", "one"), Finding("main.go", 3, 4, "K2", "two")]


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


@pytest.mark.parametrize(
    ("output", "fields"),
    [
        ([TWO, ONE], {}),
        (lines(ONE, TWO), {}),
        (lines([ONE], [TWO]), {}),
        ({"version": 1, "tags": ["x"], "results": [ONE, TWO]}, {}),
        ({"errors": [], "results": [ONE, TWO]}, {"errors": "errors"}),
        ({"a": [{"b": [ONE]}, {"b": None}, {"b": [TWO]}], "c": []}, {"items": "a.b"}),
        (lines({"found": ONE}, {"found": TWO}), {"items": "found"}),
        (lines({"type": "start", "of": []}, ONE, TWO), {"where": ["!type=start"]}),
        ([ONE, TWO, ONE | {"muted": True}, {"line": 0}], {"where": ["!muted", "line"]}),
        ([ONE, TWO | {"line": "3", "column": 4.0}], {}),
    ],
)
def test_every_shape_gives_the_same_findings(rig, output, fields):
    result = rig.read(output, "json", fields=fields)
    assert (result.findings, result.warnings) == (BOTH, [])


@pytest.mark.parametrize("output", ["", "\n", "[]", '{"results": []}'])
def test_a_clean_run(rig, output):
    assert rig.read(output, "json").counts == {}
    assert "exit code 1 and no finding" in rig.refusal(output, "json", exit_code=1)


def test_the_nearest_parent_supplies_what_a_finding_lacks(rig):
    hits = [{"line": 1}, {"line": 2, "kind": "own"}, {"line": 3, "kind": None}]
    output = {
        "files": [{"hits": hits, "path": "a.py", "kind": "near"}],
        "kind": "far",
        "message": "m",
    }
    assert rig.read(output, "json", fields={"items": "files.hits"}).findings == [
        Finding("a.py", 1, 0, "near", "m"),
        Finding("a.py", 2, 0, "own", "m"),
        Finding("a.py", 3, 0, "unclassified", "m"),
    ]


def test_nested_fields_indexes_values_and_counting_from_zero(rig):
    output = [{"spans": [{"uri": "file://@DIR@/src/b%20c.py", "at": [0, -1]}], "kind": 7, "n": 1.5}]
    fields = {"path": "spans.0.uri", "line": "spans.0.at.0", "column": "spans.0.at.1", "value": "n"}
    result = rig.read(output, "json", fields=fields | {"first-line": 0, "first-column": 0})
    assert result.findings == [Finding("src/b c.py", 1, 0, "7", "", 1.5)]


@pytest.mark.parametrize(
    ("output", "fields", "cause"),
    [
        ([ONE], {"path": "pth"}, 'no field "pth". Did you mean "path"?'),
        ([ONE], {"line": "row"}, 'no field "row"'),
        ([ONE], {"kind": "code"}, 'no field "code"'),
        ({"error": "boom"}, {}, 'no field "path"'),
        ({"results": []}, {"items": "result"}, 'no "result" in'),
        ("", {"items": "results"}, "printed nothing"),
        ({"a": [], "b": [ONE]}, {}, "several arrays (a, b)"),
        ({"results": [], "errors": ["boom"]}, {"errors": "errors"}, 'of its own: ["boom"]'),
        ("[\n1]", {}, "printed 1 on line 2, where a finding"),
        (lines(ONE, ONE | {"line": "x"}), {}, 'ends on line 2, but its line is "x"'),
        ([ONE | {"line": 1.5}], {}, "its line is 1.5"),
        ([ONE | {"line": True}], {}, "its line is true"),
        ([ONE | {"line": 10**30}], {}, "its line is too large"),
        ([ONE | {"message": {"text": "x"}}], {}, 'its message is {"text": "x"}, not text'),
        ([ONE | {"n": True}], {"value": "n"}, "its value is true"),
        ("Scanning...\n[]", {}, "`Scanning...` on line 1: JSON was expected"),
        (lines(ONE) + "Segmentation fault\n", {}, "`Segmentation fault` on line 2"),
        ("[]\ndone\n" + lines([ONE]), {}, "on line 3: more JSON follows"),
        ('{"r": [], "r": []}', {"items": "r"}, 'the key "r" comes twice'),
    ],
)
def test_output_that_would_be_misread_is_refused(rig, output, fields, cause):
    assert cause in rig.refusal(output, "json", fields=fields)


@pytest.mark.parametrize(
    ("output", "fields", "warning"),
    [
        (
            lines([ONE]) + "1 issues:\n* K1: 1\n",
            {},
            "report went unread: 1 issues:",
        ),
        ([ONE], {"column": "col"}, 'findings with no field "col"'),
        ([ONE], {"where": ["knd"]}, '"where" left out every entry'),
    ],
)
def test_doubts_are_warnings(rig, output, fields, warning):
    assert warning in rig.read(output, "json", fields=fields).warnings[0]


def test_a_tool_with_no_rules_needs_a_default_kind(rig):
    assert rig.read([{"path": "a.py"}], "json", default_kind="hit").counts == {"hit": 1}


def test_fields_that_were_not_configured_are_suggested_together(rig):
    at = {"row": 5, "column": 7}
    hit = {"code": "F1", "end_location": at, "filename": "a.py", "location": at, "text": "m"}
    right = 'line = "location.row", column = "location.column"'
    table = f'{{ path = "filename", {right}, kind = "code", message = "text" }}'
    assert table in rig.refusal([hit], "json")
    bandit = {"filename": "a.py", "code": "1 import os", "test_id": "B1"}
    assert 'kind = "test_id"' in rig.refusal([bandit], "json")
    refusal = rig.refusal([hit], "json", fields={"path": "filename", "kind": "code"})
    assert f'{{ {right}, message = "text" }}' in refusal


def in_each_shape(*entries):
    """The same findings for each way of reading: as records, as dicts, one by one, and whole."""
    spaced = lines(*entries).replace("\n", "\n\n")
    return [
        (lines(*entries), {}),
        (lines(*entries), {"where": ["!muted"]}),
        (spaced, {}),
        ([*entries], {}),
    ]


def test_the_detail_is_the_same_however_the_output_is_read(rig):
    extras = [
        ({"level": "error", "fix": None}, "level: error"),
        ({"fix": {"z": "x\n@DIR@/a.py", "a": [1.5]}}, 'fix: {"a":[1.5],"z":"x\\na.py"}'),
        ({"level": "one\r\ntwo", "end": {"row": 0}}, "level: one\ntwo\nend.row: 0"),
        ({"fix": [], "end": None, "level": ""}, ""),
        ({"fix": False, "cell": 4}, "cell: 4\nfix: false"),
        ({"fix": [f"\n{rig.project}/x", "\u00e9"]}, 'fix: ["\\n{root}/x","\u00e9"]'),
    ]
    entries = [TWO | {"line": n} | extra for n, (extra, _) in enumerate(extras, 1)]
    fields = {"cell": "cell", "detail": ["level", "end.row", "fix", "cell"]}
    for output, more in in_each_shape(*entries):
        result = rig.read(output, "json", fields=fields | more)
        assert [each.detail for each in result.findings] == [detail for _, detail in extras]
        assert [each.cell for each in result.findings] == [0, 0, 0, 0, 4, 0]
        assert result.warnings == []


def test_a_detail_is_masked_and_may_come_from_a_parent(rig):
    output = [{"path": "a.py", "tag": "at 0x1f", "hits": [{"kind": "K", "fix": ["\udce9"]}]}]
    fields = {"items": "hits", "detail": ["tag", "fix"]}
    (finding,) = rig.read(output, "json", fields=fields, ignore=[r"0x\w+"]).findings
    assert finding.detail == 'tag: at {ignored}\nfix: ["\\xe9"]'


RUFF_EDIT = {
    "content": "x\r\n@DIR@/a.py",
    "location": {"row": 1, "column": 2},
    "end_location": {"row": 3, "column": 4},
}
AS_EDIT = Edit(1, 2, 3, 4, "x\r\na.py")
SHELL_EDIT = {"line": 1, "column": 2, "endLine": 1, "endColumn": 2, "replacement": '"'}


@pytest.mark.parametrize(
    ("value", "detail", "fix"),
    [
        ([RUFF_EDIT] * 2, "", (AS_EDIT,) * 2),
        ({"edits": [RUFF_EDIT], "safe": True}, 'fix: {"safe":true}', (AS_EDIT,)),
        ({"range": [0, 3], "text": "let"}, "", (Edit(0, 1, 0, 4, "let"),)),
        ({"replacements": [SHELL_EDIT]}, "", (Edit(1, 2, 1, 2, '"'),)),
        ({"range": [0.5, 3], "text": ""}, 'fix: {"range":[0.5,3],"text":""}', ()),
        ({"range": [-9, 3], "text": ""}, 'fix: {"range":[-9,3],"text":""}', ()),
        ({"range": [0, 3], "text": "", "z": 1}, 'fix: {"range":[0,3],"text":"","z":1}', ()),
        ([{"range": [0, 3], "text": ""}, 7], 'fix: [{"range":[0,3],"text":""},7]', ()),
        ("text", "fix: text", ()),
    ],
)
def test_edits_leave_the_detail_as_they_leave_one_that_was_stored(rig, value, detail, fix):
    for output, more in in_each_shape(*[TWO | {"fix": value}] * 2):
        found = rig.read(output, "json", fields={"detail": ["fix"]} | more).findings
        assert [(each.detail, each.fix) for each in found] == [(detail, fix)] * 2
    stored = f"fix: {as_detail(value)}".replace("@DIR@/", "")
    assert split_fix(stored, "main.go") == (detail, fix)


def test_alternative_fixes_stay_in_the_detail(rig):
    entry = TWO | {"ideas": [{"fix": {"range": [0, 3], "text": ""}}]}
    (finding,) = rig.read([entry], "json", fields={"detail": ["ideas[*].fix"]}).findings
    assert (finding.detail, finding.fix) == ('ideas[*].fix: [{"range":[0,3],"text":""}]', ())


def test_a_detail_that_no_finding_has_is_a_warning(rig):
    (warning,) = rig.read([ONE], "json", fields={"detail": ["note"]}).warnings
    assert 'no field "note". Did you mean "notes"?' in warning


@pytest.mark.parametrize("pick", ["main", "!other", "role.name=a.b"])
def test_a_path_picks_from_a_list(rig, pick):
    spans = [
        {"at": 1, "other": True, "label": "x"},
        {"at": 2, "main": True, "role": {"name": "a.b"}, "label": None},
        {"at": 3, "main": True, "label": "y"},
    ]
    entries = [TWO | {"spans": spans}] * 3 + [TWO | {"spans": spans[:1]}]
    fields = {"line": f"spans[{pick}].at", "detail": ["spans[*].label"]}
    for output, more in in_each_shape(*entries):
        found = rig.read(output, "json", fields=fields | more).findings
        assert [each.line for each in found] == [0, 2, 2, 2]
        assert found[1].detail == 'spans[*].label: ["x","y"]'
    assert rig.read(entries, "json", fields={"where": [f"spans[{pick}].at=2"]}).counts == {"K2": 3}


@pytest.mark.parametrize("path", ["spans[0].at", "spans[].at", "spans[a.at", "spans[a]at", "[a].b"])
def test_brackets_hold_a_condition(path):
    with pytest.raises(ValueError, match="not a field path"):
        settings(command=["lint"], format="json", fields={"line": path})


@pytest.mark.parametrize("findings", [True, False])
def test_a_bad_value_among_many_lines_names_its_own(rig, findings):
    entries = [ONE] * 3000
    entries[2345] = ONE | {"column": "x"}
    refusal = rig.refusal(lines(*entries), "json", findings=findings)
    assert 'ends on line 2346, but its column is "x"' in refusal


def test_a_parent_of_another_type_is_absent_on_any_line(rig):
    entries = [TWO | {"at": at} for at in ({"row": 1}, {"row": 2}, "none", None, {"row": -3}, {})]
    found = rig.read(lines(*entries), "json", fields={"line": "at.row"}).findings
    assert [each.line for each in found] == [0, 0, 0, 0, 1, 2]


def test_ignore_covers_prose_but_never_json(rig):
    output = f"[INFO] start\n{lines(ONE)}   Checking x\n{lines(TWO)}Done\n"
    for ignore in ([r"^\[INFO\].*", r"^ +Checking \w+$", "Done"], [".+"]):
        result = rig.read(output, "json", ignore=ignore)
        assert (result.counts, result.warnings) == ({"K1": 1, "K2": 1}, [])
    assert "`Checking x` on line 3" in rig.refusal(output, "json", ignore=[".*start", "Checking"])
    assert "Unterminated string" in rig.refusal(lines(ONE) + '{"pa', "json", ignore=[".+"])


def test_new_keys_leave_a_fingerprint_alone():
    tool = settings(command=["lint"], format="json", fields={"path": "file", "detail": []})
    assert tool.decisive()["fields"] == {"path": "file"}
