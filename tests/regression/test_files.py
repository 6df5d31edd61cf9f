"""The baseline's text: anything goes in and comes back, and damage is never fewer findings."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.documents.formats.baselines import Header, encode
from corpora.errors import CorporaError, InvalidDocument
from corpora.model import limits
from corpora.model.measurements import Finding
from corpora.model.pins import Pin
from corpora.model.results import RunRecord
from corpora.workspace import open_workspace
from corpora.workspace.baseline_files import (
    baseline_path,
    measurers_with_baseline,
    open_baseline,
    write_baseline,
)
from tests.support.baselines import at

HEADER = Header(Pin("acme/one", "a" * 40), "lint", {"format": "json", "env": {"A": "é"}}, "Why")
FINDINGS = [at(1, message="café"), at(2, message="", value=2.5), at(3, message="")]
TEXT = f"""\
corpora baseline, version 3
pin: acme/one@{"a" * 40}
measurer: lint
setting env: {{"A": "\\u00e9"}}
setting format: "json"
reason: Why

a.py:1:1\tK1\tcafé
a.py:2:1\tK1\t\t2.5
a.py:3:1\tK1
end, findings: 3
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("baseline") / "b.txt"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_baseline(path) as baseline:
            return baseline.header(), baseline.findings()

    return read


def test_the_format_stays_as_released(read):
    assert "".join(f"{line}\n" for line in encode(HEADER, FINDINGS)) == TEXT
    assert read(TEXT) == (HEADER, FINDINGS)
    assert read(TEXT.replace("version 3", "version 1")) == (HEADER._replace(version=1), FINDINGS)


PIECES = [*"\\\t\n\r :1tux\0\x1b\x85\xa0\u2028\u202e\ufeff\udcff\U0001f600", "<<<<<<<", "\\x41"]
ODD = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
VALUES = st.none() | st.integers(-(2**53), 2**53) | st.floats(allow_nan=False, allow_infinity=False)
PLACE = st.integers(0, limits.COUNT)


NAME = ODD.filter(bool)
ANY_FINDING = st.builds(Finding, ODD, PLACE, PLACE, NAME, ODD, VALUES, ODD, PLACE)


@given(st.lists(ANY_FINDING), ODD, st.none() | st.lists(NAME))
def test_any_finding_comes_back_even_from_an_editor_that_trims_lines(read, findings, reason, paths):
    header = HEADER._replace(
        reason=f"x{reason}",
        record=RunRecord(paths, 1, [f"x{reason}"], dict.fromkeys(paths or (), 2)),
    )
    lines = [line.rstrip() for line in encode(header, findings)]
    text = "\n".join(lines)
    assert text.splitlines() == lines
    assert read(text) == (header, findings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_how_it_was_saved_makes_no_difference(read, encoding, end):
    assert read((TEXT + "\n").replace("\n", end).encode(encoding)) == (HEADER, FINDINGS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_part_of_a_baseline_is_a_baseline(read, encoding):
    data = TEXT.rstrip().encode(encoding)
    for length in range(len(data)):
        with pytest.raises(InvalidDocument):
            read(data[:length])


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        (TEXT, "", 1, "is empty"),
        ("corpora baseline", "baseline", 1, "does not start with"),
        ("version 3", "version 0", 1, "does not start with"),
        ("version 3", "version 4", 1, "upgrade corpora"),
        ("reason: Why\n", "", 6, 'without "reason"'),
        ("reason: Why", "<<<<<<< HEAD\nreason: Why", 6, "merge conflict"),
        ("a.py:3:1", "<<<<<<< HEAD\na.py:3:1", 10, "merge conflict"),
        ("reason: Why", "measurer: other", 6, "does not belong"),
        ("reason: Why", "colour: red", 6, "does not belong"),
        ("reason: Why", "reason: Why\nfiles read: 2\nread: a.py", 9, "not the number"),
        ('"json"', "json", 5, '"setting format" is damaged'),
        ('"json"', "[" * 100_000, 5, '"setting format" is damaged'),
        ("a.py:3:1\t", "a.py:3:1    ", 10, "a tab"),
        ("café", "c:\\dir", 8, "backslash"),
        ("café", "caf\udce9", 8, "not UTF-8"),
        ("2.5", "nan", 9, "finite number"),
        ("2.5", "1e999", 9, "finite number"),
        ("a.py:3:1\tK1\n", "", 10, "counts 3 findings, and there are 2"),
        ("end, findings: 3\n", "", 10, "cut short"),
        ("findings: 3\n", "findings: 3\na.py:4:1\tK1\n", 12, "text after"),
    ],
    ids=lambda each: ascii(each)[:24],
)
def test_damage_is_named_with_its_line(read, old, new, line, cause):
    with pytest.raises(InvalidDocument) as refusal:
        read(TEXT.replace(old, new).encode(errors="surrogateescape"))
    (problem,) = refusal.value.problems
    assert (os.path.basename(problem.file), problem.line) == ("b.txt", line)
    assert cause in problem.message


def test_bad_lines_are_reported_together_up_to_a_bound(read):
    with pytest.raises(InvalidDocument) as refusal:
        read(TEXT.replace("a.py:3:1\tK1\n", "junk\n" * 500))
    assert [problem.line for problem in refusal.value.problems] == list(range(10, 20))


def test_repositories_never_share_a_file(lint):
    workspace = open_workspace()
    repos = ["a/b-c", "a-b/c", "a_/b", "a/_b", "a/b", "a/b.txt", "a.b/txt", "a/.b"]
    assert len({baseline_path(workspace, "lint", repo) for repo in repos}) == len(repos)
    assert measurers_with_baseline(workspace, "acme/one") == []
    for name in ("lint", "graph", "since-removed"):
        write_baseline(workspace, HEADER._replace(measurer=name), [])
    assert measurers_with_baseline(workspace, "acme/one") == ["graph", "lint"]
    assert measurers_with_baseline(workspace, "acme/two") == []


def test_nothing_is_written_that_is_too_large_to_read(lint, read, monkeypatch):
    workspace = open_workspace()
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", len(TEXT.encode()) - 1)
    with pytest.raises(CorporaError, match="needs no baseline"):
        write_baseline(workspace, HEADER, FINDINGS)
    assert not lint.baseline().exists()
    with pytest.raises(InvalidDocument, match="the limit"):
        read(TEXT)
