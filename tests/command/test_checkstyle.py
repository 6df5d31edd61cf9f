"""`format = "checkstyle"`."""

import pytest

from corpora.model.measurements import Finding
from corpora.tool import output as output_module

ERROR = '<error line="3" column="5" severity="info" message="a &lt; caf\u00e9" source="S"/>'


def report(inner=ERROR):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<checkstyle version="4.3">\n'
        f'<file name="main.go"/><file name="./a.py">\n{inner}\n</file>\n</checkstyle>\n'
    )


@pytest.mark.parametrize("piece", [output_module.PIECE, 3])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_reports_in_a_row(rig, monkeypatch, piece, encoding):
    monkeypatch.setattr(output_module, "PIECE", piece)
    result = rig.read((report() + report('<error message="m"/>')).encode(encoding), "checkstyle")
    assert result.findings == [
        Finding("a.py", 0, 0, "unclassified", "m"),
        Finding("a.py", 3, 5, "S", "a < caf\u00e9", None, "severity: info"),
    ]
    assert result.warnings == []


def test_text_beside_a_report_is_a_warning_unless_ignored(rig):
    output = f"Starting\n{report('')}0 issues.\n"
    assert "2 lines of text beside the report" in rig.read(output, "checkstyle").warnings[0]
    assert rig.read(output, "checkstyle", ignore=["Starting", r"\d+ issues."]).warnings == []


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "no <checkstyle> element"),
        ("<testsuites/>", "<checkstyle> was expected"),
        (report()[:-20], "cut off"),
        (report().partition("message")[0], "cut off"),
        (report("<exception>boom</exception>"), "line 4, but that means that it failed on ./a.py"),
        (report('<error line="x"/>'), 'line 4, but its line is "x"'),
        (report("<error></file>"), "line 4: mismatched tag"),
        (report('<error message="&x;"/>'), "line 4: undefined entity"),
        (f"<checkstyle>{ERROR}</checkstyle>", "not directly within a <file>"),
        ("<checkstyle><file/></checkstyle>", "it has no name"),
        ('<!DOCTYPE c [<!ENTITY a "b">]><checkstyle/>', "a document type is not read"),
        (report("<a>" * 200), "nested more than 100"),
        (report().encode("cp1252"), "line 4 is not valid"),
    ],
    ids=range(13),
)
def test_output_that_is_no_complete_report_is_refused(rig, output, cause):
    assert cause in rig.refusal(output, "checkstyle")
