"""`format = "status"`, and what is dropped from a status."""

import copy
import json
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from corpora.model.measurements import Finding
from corpora.tool.volatile import strip_volatile

STATUS = {"edgesByKind": {"imports": 0, "calls": 5}, "filesByLanguage": {"go": 2}}


def test_the_tools_own_counts_and_the_rest_of_its_status_are_kept(rig):
    extra = {"z": 1, "index": {"builtAt": 1, "db": "@DIR@/.index", "pid": 7}, "lastIndexed": 2}
    result = rig.read(STATUS | extra, "status", volatile=["pid"])
    assert result.counts == {"calls": 5, "imports": 0}
    assert result.files == {"go": 2}
    assert result.counts_by_language is None
    assert json.dumps(result.status) == '{"index": {"db": ".index"}, "z": 1}'
    assert result.findings == [Finding("", 0, 0, "calls", "all languages", 5)]


@pytest.mark.parametrize(("java", "total"), [(2, []), (1, [("all languages", 5)])])
def test_there_is_one_finding_for_each_language_and_kind(rig, java, total):
    by_language = {"java": {"calls": java}, "go": {"calls": 3, "imports": 0}}
    result = rig.read(STATUS | {"edgesByLanguage": by_language}, "status")
    assert result.counts_by_language == by_language
    assert [(f.message, f.value) for f in result.findings] == [*total, ("go", 3), ("java", java)]


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "printed nothing"),
        ([STATUS], "one JSON object was expected"),
        ({"edges_by_kind": {}, "filesByLanguage": {}}, '"edgesByKind" is missing (is it "edges_by'),
        ({"nodesByKind": {"class": 1}}, 'list what it found, and set format = "json"'),
        (STATUS | {"edgesByKind": {"calls": "5"}}, 'line 3: edgesByKind.calls is "5", a number in'),
        (
            STATUS | {"edgesByKind": {"a": -1, "b": 1.5}},
            "a is -1, not a count, line 4: edgesByKind.b",
        ),
        (STATUS | {"edgesByKind": {"calls": True}}, "calls is true, not a count"),
        (STATUS | {"edgesByKind": {"calls": 2**53 + 1}}, "not a count"),
        (STATUS | {"edgesByKind": {" ": 1}}, "a blank name"),
        (STATUS | {"edgesByLanguage": {"go": 3}}, "edgesByLanguage.go is 3, not an object"),
        ('{"edgesByKind": {"a": 1,\n"a": 2}, "filesByLanguage": {}}', "line 2: duplicate key a"),
        ('{"edgesByKind": {}, "filesByLanguage": {}, "x": 1e999}', "too large"),
        (json.dumps(STATUS) + "\n" + json.dumps(STATUS), "on line 2: not valid JSON: extra data"),
        (json.dumps(STATUS)[:-1] + ', "x": ' + "[" * 97 + "]" * 97 + "}", "nested more than 97"),
    ],
)
def test_a_status_outside_the_schema_is_refused(rig, output, cause):
    assert cause in rig.refusal(output, "status")


def test_failures_that_a_status_can_hide(rig):
    zeros = STATUS | {"edgesByKind": {"calls": 0}}
    assert "exit code 1 and no finding" in rig.refusal(zeros, "status", exit_code=1)
    assert "reported calls" in rig.refusal(STATUS, "status", fatal_kinds=["calls"])
    assert rig.read(STATUS, "status", fatal_kinds=["imports"]).counts["imports"] == 0
    assert '"volatile" drops' in rig.refusal(STATUS, "status", volatile=["edgesByKind"])


def test_the_published_schema_is_a_schema():
    schema = json.loads(files("corpora.tool").joinpath("status.schema.json").read_bytes())
    assert Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema)


def test_volatile_keys_go_at_any_depth_and_the_input_stays():
    names = ["score", "lastIndexed", "dbSizeBytes", "projectPath", "indexPath", "worktreeMismatch"]
    volatile = dict.fromkeys([*names, "stale", "createdAt", "updated_at", "mine"], 1)
    kept = {"pendingChanges": {"added": 0}, "format": 1, "At_": 1, "scores": 1}
    status = volatile | kept | {"parts": [volatile | kept, [volatile]]}
    before = copy.deepcopy(status)
    stripped = strip_volatile(status, ["mine"])
    assert stripped == kept | {"parts": [kept, [{}]]}
    stripped["pendingChanges"]["added"] = 9
    assert status == before


def test_a_kind_or_language_that_has_a_volatile_name_stays():
    names = {"score": 1, "definedAt": 2, "stale": 3}
    status = dict.fromkeys(("edgesByKind", "nodesByKind", "filesByLanguage"), names)
    status["edgesByLanguage"] = {"stale": names}
    assert strip_volatile(status, ["score"]) == status
    assert strip_volatile({"timeByKind": {"stale": names}}) == {"timeByKind": {"stale": {}}}
