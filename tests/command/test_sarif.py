"""`format = "sarif"`."""

import json

import pytest

from corpora.model.measurements import Edit, Finding
from tests.support.sarif import TOOL, log, result


def test_every_run_is_read(rig):
    runs = log(result())["runs"] + log()["runs"] + log(result(ruleId="S", locations=[]))["runs"]
    assert rig.read({"version": "2.1.0", "runs": runs}, "sarif").findings == [
        Finding("", 0, 0, "S", "m", detail="level: warning"),
        Finding("a.py", 3, 5, "R", "m", detail="level: warning"),
    ]


@pytest.mark.parametrize(
    ("keys", "kind"),
    [
        ({"rule": {"id": "ID"}}, "ID"),
        ({"ruleIndex": 0}, "D0"),
        ({"rule": {"index": 1}}, "D1"),
        ({"rule": {"index": -1}, "ruleIndex": 1}, "D1"),
        ({"rule": {"guid": "g-0"}}, "D0"),
        ({"rule": {"index": 0, "toolComponent": {"index": 1}}}, "X0"),
        ({"ruleIndex": 0, "rule": {"toolComponent": {"name": "pack"}}}, "X0"),
        ({"rule": {"index": 0, "toolComponent": {"index": -1}}}, "D0"),
        ({"ruleIndex": -1}, "unclassified"),
    ],
)
def test_where_a_rule_may_be(rig, keys, kind):
    assert rig.read(log(result(ruleId=None, **keys)), "sarif").counts == {kind: 1}


@pytest.mark.parametrize(
    ("keys", "counted"),
    [
        ({"suppressions": []}, True),
        ({"suppressions": [{"kind": "inSource"}]}, False),
        ({"suppressions": [{"status": "accepted"}]}, False),
        ({"suppressions": [{"status": "accepted"}, {"status": "rejected"}]}, False),
        ({"suppressions": [{"status": "underReview"}, {"kind": "external"}]}, False),
        ({"suppressions": [{"status": "underReview"}, {"status": "rejected"}]}, True),
        ({"kind": "informational"}, False),
        ({"suppressions": [{"status": "underReview"}]}, True),
        ({"kind": "pass"}, False),
        ({"kind": "notApplicable"}, False),
        ({"kind": "review"}, True),
        ({"baselineState": "absent"}, False),
        ({"baselineState": "unchanged"}, True),
    ],
)
def test_results_that_report_no_problem_are_skipped(rig, keys, counted):
    assert len(rig.read(log(result(**keys)), "sarif").findings) == counted


@pytest.mark.parametrize(
    ("rule", "message", "text"),
    [
        ("D1", {"id": "m", "arguments": ["a", "{0}"]}, "{0} then a, {0} {2}"),
        ("D0", {"id": "m", "arguments": ["a"]}, "global a"),
        ("D0", {"id": "unknown", "arguments": ["a"]}, "unknown a"),
        ("D0", {"text": "own {0}", "arguments": ["a"]}, "own a"),
        ("D0", {"text": "a {{set}} {0}"}, "a {{set}} {0}"),
    ],
)
def test_messages(rig, rule, message, text):
    (finding,) = rig.read(log(result(ruleId=rule, message=message)), "sarif").findings
    assert (finding.kind, finding.message) == (rule, text)


@pytest.mark.parametrize(
    ("artifact", "path"),
    [
        ({"uri": "file://@DIR@/src/b%20c.py"}, "src/b c.py"),
        ({"uri": "file://localhost@DIR@/c%23%C3%A9.py"}, "c#\u00e9.py"),
        ({"uri": "file:@DIR@/c#\u00e9.py"}, "c#\u00e9.py"),
        ({"uri": "c#\u00e9.py", "uriBaseId": "%SRCROOT%"}, "c#\u00e9.py"),
        ({"uri": "file://@DIR@/d%2520e.py"}, "d%20e.py"),
        ({"uri": "d%20e.py"}, "d%20e.py"),
        ({"uri": "b%20c.py", "uriBaseId": "SRC"}, "src/b c.py"),
        ({"index": 1}, "src/b c.py"),
        ({"uri": "a.py", "index": 1}, "a.py"),
        ({"index": -1}, ""),
    ],
)
def test_locations(rig, artifact, path):
    output = log(
        result(artifact),
        originalUriBaseIds={
            "SRC": {"uri": "src/", "uriBaseId": "TOP"},
            "TOP": {"uri": "file://@DIR@/"},
        },
        artifacts=[{}, {"location": {"uri": "b%20c.py", "uriBaseId": "SRC"}}],
    )
    files = dict.fromkeys(["a.py", "src/b c.py", "c#\u00e9.py", "d%20e.py"], "")
    assert rig.read(output, "sarif", files=files).findings[0].path == path


def notified(key, level):
    return [{"executionSuccessful": True, key: [{"level": level, "message": {"text": "bad rule"}}]}]


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "printed nothing"),
        ([], "a SARIF log was expected"),
        ({"version": "2.1.0", "runs": []}, 'no "runs"'),
        ({"version": "2.1.0", "runs": None}, 'no "runs"'),
        (log() | {"version": "1.0.0"}, 'its version is "1.0.0"'),
        (log(results=None), '"results" is null or absent'),
        ({"runs": [{"tool": TOOL}]}, '"results" is null or absent'),
        (log(invocations=[{"executionSuccessful": False}]), '"executionSuccessful" is false'),
        (log(invocations=notified("toolExecutionNotifications", "error")), '"bad rule"'),
        (log(invocations=notified("toolConfigurationNotifications", "error")), '"bad rule"'),
        (log(result(ruleId=None, ruleIndex=2)), "rule 2, and there are only 2"),
        (log(result({"index": 0})), "artifact 0, and there are only 0"),
        (log(result(message="m")), "got `str` - at `$.message`"),
        (log(7), "on line 5: Expected `object`, got `int`"),
        (
            log(
                result({"uri": "a", "uriBaseId": "A"}),
                originalUriBaseIds={"A": {"uri": "x/", "uriBaseId": "A"}},
            ),
            "defined by itself",
        ),
    ],
)
def test_a_log_that_is_no_complete_scan_is_refused(rig, output, cause):
    assert cause in rig.refusal(output, "sarif")


def test_a_warning_of_the_tools_own_fails_nothing(rig):
    output = log(result(), invocations=notified("toolExecutionNotifications", "warning"))
    assert rig.read(output, "sarif").counts == {"R": 1}


def test_several_logs_may_follow_each_other(rig):
    first, second = (json.dumps(log(result(ruleId=rule))) for rule in "AB")
    assert rig.read(f"{first}\n{second}", "sarif").counts == {"A": 1, "B": 1}
    parted = f"{first}\ncompilation terminated.\n{second}"
    assert "more JSON follows" in rig.refusal(parted, "sarif")
    assert rig.read(parted, "sarif", ignore=["compilation.*"]).counts == {"A": 1, "B": 1}
    assert '"results" is null' in rig.refusal(first + json.dumps(log(results=None)), "sarif")


def test_the_detail_has_all_else_that_a_result_says(rig):
    def place(artifact, text, **region):
        physical = {"artifactLocation": artifact, "region": region}
        return {"physicalLocation": physical, "message": {"text": text}}

    here, there = {"uri": "file://@DIR@/a.py"}, {"index": 0}
    edits = [
        {"deletedRegion": {"startLine": 1, "startColumn": 2, "endColumn": 4}},
        {"deletedRegion": {"byteOffset": 7, "byteLength": 2}, "insertedContent": {"text": "x\n"}},
    ]
    change = {"artifactLocation": here, "replacements": edits}
    whole = result(
        level="note",
        locations=[place(here, "", startLine=1, endLine=2, endColumn=9), place(there, "")],
        relatedLocations=[place(there, "declared", startLine=4), {"message": {"text": "why"}}],
        codeFlows=[
            {"threadFlows": [{"locations": [{"location": place(here, "in", startLine=5)}]}]}
        ],
        fixes=[{"description": {"text": "Mend"}, "artifactChanges": [change]}],
    )
    output = log(whole, artifacts=[{"location": {"uri": "src/b%20c.py"}}])
    assert rig.read(output, "sarif").findings[0].detail.splitlines() == [
        "level: note",
        "end: 2:9",
        "location: src/b c.py",
        "related: src/b c.py:4:1 declared",
        "related: why",
        "flow 1: a.py:5:1 in",
        "fix: Mend",
        'edit: a.py:1:2-1:4 becomes ""',
        'edit: a.py@7+2 becomes "x\\n"',
    ]


def at(artifact=None, /, **region):
    physical = {"artifactLocation": artifact or {"uri": "a.py"}, "region": region}
    return [{"physicalLocation": physical}]


def test_the_first_fix_is_kept_as_edits(rig):
    def fix(*uris):
        new = {"deletedRegion": {"startLine": 2, "endColumn": 4}, "insertedContent": {"text": "x"}}
        changes = [{"artifactLocation": {"uri": uri}, "replacements": [new]} for uri in uris]
        return {"artifactChanges": changes}

    output = log(result(fixes=[fix("file://@DIR@/a.py", "main.go"), fix("a.py")]))
    (finding,) = rig.read(output, "sarif").findings
    assert finding.fix == (Edit(2, 1, 2, 4, "x"), Edit(2, 1, 2, 4, "x", "main.go"))
    assert finding.detail == 'level: warning\nfix:\nfix:\nedit: a.py:2:1-2:4 becomes "x"'


def test_a_default_that_is_left_out_equals_one_that_is_given(rig):
    terse, whole = at(startLine=2), at(startLine=2, startColumn=1, endLine=2, charOffset=-1)
    output = log(
        result(locations=terse, relatedLocations=terse),
        result(locations=whole, relatedLocations=whole, level="warning", kind="fail"),
        result(locations=at(startLine="2", endLine=None), relatedLocations=terse, level=None),
    )
    found = rig.read(output, "sarif").findings
    assert found == [found[0]] * 3
    assert found[0][:3] == ("a.py", 2, 1)


def overriding(**descriptor):
    override = {"descriptor": descriptor, "configuration": {"level": "note"}}
    return {"executionSuccessful": True, "ruleConfigurationOverrides": [override]}


@pytest.mark.parametrize(
    ("keys", "invocations", "level"),
    [
        ({}, [], "error"),
        ({"level": "note"}, [], "note"),
        ({"ruleId": "R/sub"}, [], "error"),
        ({"ruleId": "other", "ruleIndex": 0}, [], "error"),
        ({"ruleId": "unknown"}, [], "warning"),
        ({"rule": {"index": 0, "toolComponent": {"index": 0}}}, [], "none"),
        ({}, [overriding(id="R")], "note"),
        ({}, [overriding(index=0)], "note"),
        ({}, [overriding(id="S")], "error"),
        ({"ruleId": "unknown"}, [overriding(id="unknown")], "note"),
        ({"level": "warning"}, [overriding(id="R")], "warning"),
        ({"provenance": {"invocationIndex": 1}}, [{}, overriding(id="R")], "note"),
        ({"provenance": {"invocationIndex": 0}}, [{}, overriding(id="R")], "error"),
        ({"kind": "review"}, [], "none\nkind: review"),
    ],
)
def test_where_a_level_comes_from(rig, keys, invocations, level):
    def rules(default):
        return {"rules": [{"id": "R", "defaultConfiguration": {"level": default}}]}

    tool = {"driver": rules("error"), "extensions": [rules("none")]}
    output = log(result(**keys), tool=tool, invocations=invocations)
    assert rig.read(output, "sarif").findings[0].detail == f"level: {level}"


@pytest.mark.parametrize(
    ("region", "column_kind", "place", "detail"),
    [
        ({"charOffset": 0}, "unicodeCodePoints", (1, 1), ""),
        ({"byteOffset": 4}, "unicodeCodePoints", (1, 2), ""),
        ({"charOffset": 6, "charLength": 3}, "unicodeCodePoints", (2, 3), "\nend: 3:2"),
        ({"charOffset": 7, "charLength": 1}, "utf16CodeUnits", (2, 4), "\nend: 2:5"),
        ({"byteOffset": 14, "byteLength": 1}, "unicodeCodePoints", (2, 3), "\nend: 2:4"),
        ({"byteOffset": 14}, "utf16CodeUnits", (2, 4), ""),
        ({"charOffset": 99, "charLength": 1}, "unicodeCodePoints", (0, 0), "\nregion: @99+1"),
    ],
)
def test_an_offset_gives_a_line_and_a_column(rig, region, column_kind, place, detail):
    files = {"a.py": "\ufeffab\r\n\u20ac\U0001f600x\nyz"}
    output = log(result(locations=at(**region)), columnKind=column_kind)
    (finding,) = rig.read(output, "sarif", files=files).findings
    assert (finding[1:3], finding.detail) == (place, f"level: warning{detail}")


def test_a_malformed_detail_is_shown_and_fails_nothing(rig):
    assert "fixes: [7]" in rig.read(log(result(fixes=[7])), "sarif").findings[0].detail


@pytest.mark.parametrize("indent", [None, 1])
def test_one_odd_result_among_many(rig, indent):
    def output(odd):
        text = json.dumps(log(*[result()] * 700, odd, *[result()] * 700), indent=indent)
        return text, text.partition("ODD")[0].count("\n") + 1

    text, _ = output(result(ruleId="ODD", message={"text": "\udce9"}))
    assert rig.read(text, "sarif").counts == {"ODD": 1, "R": 1400}
    text, line = output({"ruleId": "R", "message": "ODD"})
    assert f"ends on line {line + bool(indent)}: " in rig.refusal(text, "sarif")
    text, _ = output(result(properties=json.loads("[" * 96 + "]" * 96)))
    assert "nested more than 100" in rig.refusal(text, "sarif")
