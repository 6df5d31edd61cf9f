"""Output as tools on every kind of machine print it, and output that is broken or endless."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora.errors import ToolError
from corpora.system import processes
from corpora.tool import output as output_module
from corpora.tool.json_stream import JsonStream
from corpora.tool.masks import Masks
from corpora.tool.output import Output, Unusable
from tests.support.sarif import log, result

SAID = "caf\u00e9"
FINDING = {"path": "a.py", "line": 12345, "kind": "E1", "message": SAID}
SAMPLES = {
    "text": f"a.py:1: E1 {SAID}\na.py:2: E1 two\n",
    "json": json.dumps([FINDING, FINDING], indent=1, ensure_ascii=False),
    "sarif": json.dumps(log(result(message={"text": SAID})), indent=1, ensure_ascii=False),
    "status": json.dumps(
        {"edgesByKind": {SAID: 1}, "filesByLanguage": {}}, indent=1, ensure_ascii=False
    ),
}
VARIANTS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "colour": lambda text: re.sub(r"\w+", "\x1b[1;31m\\g<0>\x1b(B\x1b[m\x1b[K", text).encode(),
    "links": lambda text: text.replace("a.py", "\x1b]8;;file:///x\x1b\\a.py\x1b]8;;\x07").encode(),
}
quick = settings(max_examples=60)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("piece", [output_module.PIECE, 7])
def test_every_way_of_saving_gives_the_same_result(rig, monkeypatch, name, piece):
    clean = rig.read(SAMPLES[name], name)
    assert SAID in clean.findings[0]
    monkeypatch.setattr(output_module, "PIECE", piece)
    for variant, save in VARIANTS.items():
        assert rig.read(save(SAMPLES[name]), name) == clean, variant
    assert rig.read(SAMPLES[name].encode("cp1252"), name, encoding="cp1252") == clean


@pytest.mark.parametrize("name", ["json", "sarif", "status"])
def test_json_in_another_encoding_is_refused_with_the_line_and_the_fix(rig, name):
    line = SAMPLES[name].partition(SAID)[0].count("\n") + 1
    message = rig.refusal(SAMPLES[name].encode("cp1252"), name)
    assert f"line {line} is not valid" in message
    assert 'encoding = "cp1252"' in message


def test_text_may_quote_a_source_file_in_another_encoding(rig):
    read = rig.read(b"a.py:1: E1 x\ncaf\xe9.py:1: E1 caf\xe9\n", "text", files={"caf\udce9.py": ""})
    assert (read.findings[1].path, read.findings[1].message) == ("caf\udce9.py", "caf\\xe9")
    assert "line 2 is not valid" in read.warnings[0]


def test_broken_utf_16_names_its_line(rig):
    data = "a\nb\n".encode("utf-16") + b"\x00\xd8x\x00"
    assert "broken utf-16: line 3" in rig.refusal(data, "text")


def test_escapes_inside_json_strings_are_cleaned_too(rig):
    entry = FINDING | {
        "message": "\x1b[31mred\x1b[0m\r\n\ud800",
        "kind": "\ud800",
        "path": "\ud800",
    }
    (finding,) = rig.read([entry], "json").findings
    assert (finding.path, finding.kind, finding.message) == ("\\ud800", "\\ud800", "red\n\\ud800")


@pytest.mark.parametrize(
    ("third_line", "cause"),
    [
        ('{"path": "a",}]', "Expecting property name enclosed in double quotes at `}]`"),
        ("]", "Expecting value at `]`"),
        ("// why\n{}]", "at `// why`"),
        ("{\u201cpath\u201d: 1}]", "double quotes at `\u201cpath"),
        ("{'path': 'a'}]", "double quotes at `'path'"),
        ('{"path": None}]', "Expecting value at `None}]`"),
        ('{"line": NaN}]', "Not a number that JSON can hold at `NaN"),
        ('{"line": ' + "1" * 5000 + "}]", "Not a number that JSON can hold"),
        ('{"path": "C:\\dir"}]', "Invalid \\escape"),
        ("<<<<<<< HEAD\n{}]", "at `<<<<<<< HEAD`"),
        ("{} {}]", "Expecting ',' delimiter at `{}]`"),
        ('{"path": "cut', "Unterminated string"),
        ('{"path": ', "cut off"),
        ("{}", "cut off"),
        ("[" * 100 + "]" * 100 + "]", "nested more than 100 deep"),
        ("[" * 100_000, "nested more than 100 deep"),
    ],
    ids=range(16),
)
@pytest.mark.parametrize("piece", [output_module.PIECE, 5])
def test_invalid_json_names_the_line_and_the_cause(rig, monkeypatch, piece, third_line, cause):
    monkeypatch.setattr(output_module, "PIECE", piece)
    message = rig.refusal(f"[\n{json.dumps(FINDING)},\n{third_line}", "json")
    assert "on line 3" in message
    assert cause in message


def test_json_lines_that_msgspec_refuses_are_read_or_refused_by_line(rig):
    plain, odd = (json.dumps(FINDING | {"message": text}) for text in ("m", "\udce9"))
    read = rig.read("\n".join([plain, plain, odd, "", plain, plain + plain, ""]), "json")
    assert [finding.message for finding in read.findings] == ["\\xe9", *"mmmmm"]
    for bad in ('{"x": ' + "[" * 100 + "]" * 100 + "}", "[]", '{"x": NaN}'):
        assert "on line 4" in rig.refusal("\n".join([plain] * 3 + [bad, plain]), "json")


@pytest.mark.parametrize("name", ["json", "sarif", "text", "checkstyle"])
def test_a_crash_after_the_report_fails_the_run(rig, name):
    report = SAMPLES.get(name, "<checkstyle/>")
    crash = 'Traceback (most recent call last):\n  File "t.py", line 1\nKeyError: 1\n'
    assert "another crash: `Traceback" in rig.refusal(f"{report}\n{crash}", name)


@pytest.mark.parametrize("name", ["json", "sarif", "text", "checkstyle"])
def test_an_error_beside_the_report_is_kept_like_one_on_stderr(rig, name):
    report = SAMPLES.get(name, "<checkstyle/>")
    read = rig.read(f"{report}\nChecked 3 files\nerror: internal failure\n", name)
    assert read.stderr == ["error: internal failure"]


def test_nesting_up_to_the_limit_is_read(rig):
    deep = json.loads("[" * 98 + "]" * 98)
    assert rig.read([FINDING | {"x": deep, "y": deep}], "json").counts == {"E1": 1}
    assert "nested more than 100" in rig.refusal('{"runs": ' + "[" * 5000, "sarif")


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from(["", "a.py", "file:/", "\0", "\ud800", "{0}", "\u00b2", '"\\', "\U0001f600"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["a", "b", "id", "index", "text"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@quick
@given(value=VALUES, piece=st.integers(1, 9), keys=st.sampled_from(["", "a", "ab"]))
def test_the_stream_reads_what_the_standard_parser_does(tmp_path, monkeypatch, value, piece, keys):
    monkeypatch.setattr(output_module, "PIECE", piece)
    text = json.dumps(value, indent=1)
    (tmp_path / "out").write_text(text, encoding="utf-8")
    assert JsonStream(Output(tmp_path / "out")).load(keys, lambda item: item) == value
    if isinstance(value, dict | list):
        (tmp_path / "out").write_text(text[:-piece], encoding="utf-8")
        with pytest.raises(Unusable):
            JsonStream(Output(tmp_path / "out")).load(keys, lambda item: item)


def survives(rig, output, name, **keys):
    """Whatever the output, there is a result that can be stored, or a refusal."""
    try:
        read = rig.read(output, name, **keys)
    except ToolError as error:
        return bool(str(error).encode())
    stored = [read.counts, read.status, read.warnings, [f[1:] for f in read.findings]]
    return bool(json.dumps(stored, ensure_ascii=False, allow_nan=False).encode())


@pytest.mark.parametrize("name", SAMPLES)
@quick
@given(data=st.data())
def test_no_damaged_output_ends_in_a_traceback(rig, name, data):
    whole = data.draw(st.sampled_from([*VARIANTS.values()]))(SAMPLES[name])
    start = data.draw(st.integers(0, len(whole)))
    damaged = (
        whole[:start]
        + data.draw(st.binary(max_size=6))
        + whole[start + data.draw(st.integers(0, 9)) :]
    )
    assert survives(rig, damaged, name, files={})


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


RICH = {
    "json": {"path": "a.py", "hits": [FINDING | {"column": 1, "n": 1}]},
    "status": {"edgesByKind": {"a": 1}, "filesByLanguage": {}, "edgesByLanguage": {"go": {"a": 1}}},
    "sarif": log(
        result(
            {"index": 0},
            ruleId=None,
            rule={"index": 1, "toolComponent": {"name": "driver"}},
            message={"id": "m", "arguments": ["x"]},
            suppressions=[{"status": "rejected"}],
            relatedLocations=result({"index": 0})["locations"],
            fixes=[{"artifactChanges": [{"replacements": [{"insertedContent": {"text": "x"}}]}]}],
        ),
        artifacts=[{"location": {"uri": "a.py", "uriBaseId": "A"}}],
        originalUriBaseIds={"A": {"uri": "src/"}},
        invocations=[{"toolExecutionNotifications": [{"level": "note"}]}],
    ),
}


@pytest.mark.parametrize("name", RICH)
@settings(quick, max_examples=100)
@given(data=st.data())
def test_no_value_in_the_wrong_place_ends_in_a_traceback(rig, name, data):
    document = json.loads(json.dumps(RICH[name]))
    places = list(slots(document))
    parent, key = places[data.draw(st.integers(0, len(places) - 1))]
    parent[key] = data.draw(VALUES)
    keys = {"fields": {"items": "hits", "value": "n", "detail": ["n"]}} if name == "json" else {}
    assert survives(rig, document, name, files={}, **keys)


def test_further_folders_are_masked_by_their_names(tmp_path):
    others = {Path("/opt/tool"): "{build}", Path("/opt/tool/src"): "{source}", tmp_path: "{env}"}
    masks = Masks(tmp_path / "b/copy", tmp_path / "b", tmp_path, [], others)
    said = f"/opt/tool/lib /opt/tool/src/a /opt/tools /x/opt/tool {tmp_path}/a"
    assert masks.message(said) == "{build}/lib {source}/a /opt/tools /x/opt/tool {root}/a"


@pytest.mark.parametrize("way", [Output.pieces, Output.lines])
def test_reading_notices_a_stop(tmp_path, monkeypatch, way):
    monkeypatch.setattr(output_module, "PIECE", 4)
    (tmp_path / "out").write_text("line\n" * 9, encoding="utf-8")
    reading = way(Output(tmp_path / "out"))
    next(reading)
    with processes.stopping(), pytest.raises(KeyboardInterrupt):
        next(reading)
