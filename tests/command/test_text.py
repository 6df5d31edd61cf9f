"""`format = "text"`."""

import pytest

from corpora.model.measurements import UNMATCHED, Finding
from corpora.tool.migration import migrated
from corpora.tool.stderr import most_telling
from tests.support.tools import FILES


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a.py:3:7: F401 `os` unused", ("a.py", 3, 7, "F401", "`os` unused")),
        ("./a.py:3: C0114: No docstring [x]", ("a.py", 3, 0, "C0114", "No docstring [x]")),
        ("a.py:3:7: error: No  [arg-type]", ("a.py", 3, 7, "arg-type", "error: No")),
        ("x.c:3:7: warning: y [-Wunused]", ("x.c", 3, 7, "-Wunused", "warning: y")),
        ("x.rs:3:7: error[E0308]: types", ("x.rs", 3, 7, "E0308", "types")),
        ("x.yml:3:7: [truthy] use true", ("x.yml", 3, 7, "truthy", "use true")),
        ("a.py:3:7: invalid-syntax: Expected", ("a.py", 3, 7, "invalid-syntax", "Expected")),
        ("n.ipynb:cell 2:3:7: F401 os", ("n.ipynb", 3, 7, "F401", "os", None, "cell: 2", 2)),
        ("n.ipynb:cell 12:30:45: F4 os", ("n.ipynb", 30, 45, "F4", "os", None, "cell: 12", 12)),
        ("a:b.py:3: E1 at 12:30:45: x", ("a:b.py", 3, 0, "E1", "at 12:30:45: x")),
        ("a.py:3: note: is list[int]", ("a.py", 3, 0, "unclassified", "note: is list[int]")),
        ("a.py:3:7: E1 see b.py:4:5: there", ("a.py", 3, 7, "E1", "see b.py:4:5: there")),
        ("a.py:3:TODO later", ("a.py", 3, 0, "unclassified", "TODO later")),
        ("@DIR@/src/../src/b c.py:3: E1 x", ("src/b c.py", 3, 0, "E1", "x")),
        (".\\src\\b c.py:3: E1 x", ("src/b c.py", 3, 0, "E1", "x")),
        ("/usr/lib/os.py:3: E1 x", ("/usr/lib/os.py", 3, 0, "E1", "x")),
        ("../" * 40 + "usr/os.py:3: E1 x", ("/usr/os.py", 3, 0, "E1", "x")),
    ],
)
def test_the_default_pattern(rig, line, expected):
    result = rig.read(line, "text")
    assert result.findings == [Finding(*expected)]
    assert len(result.warnings) == (expected[0] not in FILES)


@pytest.mark.parametrize("path", ["src/b c.py", "./src/b c.py", "@DIR@/src/b c.py"])
@pytest.mark.parametrize(
    "prefix", ["vet: ", "[lint] ", "lint:", "WARN ", "go vet: E1: ", "error: "]
)
def test_any_words_before_a_file_of_the_corpus_become_its_detail(rig, prefix, path):
    read = rig.read(f"{prefix}{path}:1:1: E1 unused\n", "text", files=FILES | {"c.py": ""})
    detail = f"prefix: {prefix.strip()}"
    assert read.findings == [Finding("src/b c.py", 1, 1, "E1", "unused", None, detail)]
    assert read.warnings == []


def test_a_prefix_that_was_stored_in_the_path_or_dropped_is_migrated(rig):
    found = rig.read("vet: ./a.py:1:1: E1 x\n  why\nerror: a.py:2:1: E1 x\n", "text").findings
    stored = [
        Finding("vet: ./a.py", 1, 1, "E1", "x", None, "  why"),
        Finding("a.py", 2, 1, "E1", "x"),
    ]
    assert migrated(stored, 2, "text", found) == found


def test_unmatched_lines_are_counted_and_shown(rig):
    noise = [
        "12:30:45: starting",
        "2024-01-02 12:30:45: on",
        "   x = a[1:2:3]",
        "\a",
        "b",
        "c",
        "d",
    ]
    result = rig.read("\n".join(["a.py:1: E1 x", "", *noise]), "text")
    assert result.counts == {"E1": 1}
    (warning,) = result.warnings
    assert warning.startswith("7 unmatched lines of output (line 3: 12:30:45: starting; ")
    assert "line 6: \\x07; line 7: b; and 2 more). " in warning
    assert warning.endswith('any other line with "ignore"')


def test_a_line_that_is_ignored_whole_is_not_unmatched(rig):
    assert not rig.read("Found 3 errors.\n", "text", ignore=[r"Found \d+ errors\."]).warnings


def test_a_pattern_of_ones_own(rig):
    pattern = r"^(?P<value>\S+)? (?P<message>\w+) (?P<path>\S+)\((?P<line>\w+)\)"
    result = rig.read("7.5 f a.py(2)\n f a.py(2)\n", "text", pattern=pattern, default_kind="cyclo")
    assert result.findings == [
        Finding("a.py", 2, 0, "cyclo", "f", None),
        Finding("a.py", 2, 0, "cyclo", "f", 7.5),
    ]
    for line, cause in (("nan f a.py(2)", 'value is "nan"'), ("1 f a.py(x)", 'line is "x"')):
        assert f"on line 2, but its {cause}" in rig.refusal(f"\n{line}", "text", pattern=pattern)


def test_a_kind_group_leaves_the_message_whole(rig):
    result = rig.read("style E1 x", "text", pattern=r"(?P<kind>\w+) (?P<message>.*)")
    assert result.findings == [Finding("", 0, 0, "style", "E1 x")]


@pytest.mark.parametrize(
    "line",
    [
        "Run started:2026-12-25 10:28:45.090408+00:00",
        "Started at 10:28:45: all is well",
        "106 |     x = a[1:2:3]",
        "Checking a.py",
        "All checks passed!",
    ],
)
def test_chatter_is_no_finding(rig, line):
    result = rig.read(line, "text")
    assert result.findings == []
    assert result.warnings[0].startswith("1 unmatched line")


@pytest.mark.parametrize("exit_code", [0, 1])
@pytest.mark.parametrize(
    "line",
    [
        " --> a.py:5:7",
        "In a.py line 4:",
        "a.py(3,1): error TS1: x",
        '  "filename": "@DIR@/a.py",',
        "@DIR@/a.py",
    ],
)
def test_findings_in_another_layout_are_no_clean_run(rig, line, exit_code):
    refusal = rig.refusal(f"F821 Undefined\n{line}\n", "text", exit_code=exit_code)
    assert "yet line 2 names a file" in refusal
    assert "empty-exit-codes" not in refusal
    assert rig.read(f"{line}\na.py:1: E1 x\n", "text").counts == {"E1": 1}
    assert rig.read(line, "text", ignore=[r".*a\.py.*"]).counts == {}


@pytest.mark.parametrize(
    ("under", "detail"),
    [
        ("  The types differ.\n    Here.", "  The types differ.\n    Here."),
        ("  |\n1 | import os\n  |        ^^ F401\n  |\n  = help: Remove", "  = help: Remove"),
        ("  |\nhelp: Sort\n  |\n  - import os\n2 +\n10 + import a\n...\n  |", "help: Sort"),
        ("  - first\n  - second", "  - first\n  - second"),
        ("    2 | int u;\n      |     ^\n  +++ |+#include <stdio.h>", ""),
        ('    x: int = "a"\n             ^~~', ""),
        ("def f(:\n      ^", ""),
        ("foo(x);\n    ^\n  symbol: x", "  symbol: x"),
        ("  Why.\n\n1 let a = b;\n      ~\n", "  Why."),
        ("==a:[0:1]\n==b:[0:1]\nx = 1 (duplicate-code)", "==a:[0:1]\n==b:[0:1]"),
        ("==a:[0:1]\n    not in a.py", "==a:[0:1]\n    not in a.py"),
        ("  see @DIR@/main.go\n  took 3 s", "  see main.go"),
    ],
)
def test_the_lines_under_a_finding_are_its_detail_but_for_quoted_source(rig, under, detail):
    output = f"a.py:1: E1 x\n{under}\na.py:2: E1 y\n"
    result = rig.read(output, "text", ignore=[r"took \d+ s"])
    assert [finding.detail for finding in result.findings] == [detail, ""]
    assert (result.counts, result.warnings) == ({"E1": 2}, [])


@pytest.mark.parametrize("between", ["", "Summary:"])
def test_a_blank_or_unmatched_line_ends_the_detail(rig, between):
    result = rig.read(f"a.py:1: E1 x\n{between}\n  Time: 3 s\n", "text")
    assert result.findings[0].detail == ""
    assert "Time: 3 s" in result.warnings[0]


def test_a_note_is_a_finding_only_if_it_fits_the_pattern(rig):
    output = "a.py:1: warning: x\nIn file included from main.go:1:\na.py:2: note: here\n"
    assert rig.read(output, "text").findings == [
        Finding("a.py", 1, 0, "unclassified", "warning: x"),
        Finding("a.py", 2, 0, "unclassified", "note: here"),
        Finding("main.go", 1, 0, "unclassified", "", None, "prefix: In file included from"),
    ]
    pattern = r"^(?P<path>\S+):(?P<line>\d+): (?P<detail>warning): (?P<message>.*)"
    result = rig.read(output, "text", pattern=pattern)
    detail = "warning\na.py:2: note: here"
    assert result.findings == [Finding("a.py", 1, 0, "unclassified", "x", None, detail)]
    assert result.warnings == []


@pytest.mark.parametrize(
    "prefix",
    ["    from ", "error: ", " --> ", "would reformat ", "error: cannot format ", "[WARN] "],
)
@pytest.mark.parametrize("path", ["a.py", "@DIR@/a.py", "gone.py"])
def test_the_usual_prefixes_are_no_part_of_a_path(rig, prefix, path):
    (finding,) = rig.read(prefix + path, "text", pattern="(?P<path>.+)").findings
    assert finding.path == path.removeprefix("@DIR@/")


def test_a_file_may_have_a_name_that_starts_like_a_prefix(rig):
    files = {"from a.py": "", "a.py": ""}
    assert rig.read("from a.py:1: E1 x", "text", files=files).findings[0].path == "from a.py"


@pytest.mark.parametrize("findings", [True, False])
def test_paths_that_are_no_file_get_one_warning(rig, findings):
    output = "b c.py:1: E1 x\nb c.py:2: E2 x\ngone.py:1: E1 x\na.py:1: E1 x\n"
    (warning,) = rig.read(output, "text", findings=findings).warnings
    assert warning.startswith("3 findings name no file of the corpus: b c.py, gone.py. ")
    assert "If b c.py is src/b c.py" in warning


def test_a_usual_prefix_is_known_before_a_file_outside_the_corpus(rig):
    (finding,) = rig.read("error: /usr/os.py:3: E1 x\n", "text").findings
    assert (finding.path, finding.detail) == ("/usr/os.py", "prefix: error:")


@pytest.mark.parametrize(
    "line",
    [
        "a.py line 3 L002 new thing",
        "a.py(3,1): sleeps for {time}",
        "a.py: missing docstring",
        "a.py: error",
        "a.py",
        "L002 in src/b c.py.",
        "would reformat ./a.py",
        "skipped 'app/[id]/(x).py'",
        "build: tabs are mixed with spaces",
        "a.py " + "x" * 2000,
    ],
)
def test_an_unmatched_line_that_tells_of_a_file_is_kept_for_comparison(rig, line):
    files = FILES | {"app/[id]/(x).py": "", "build": ""}
    assert rig.read(f"a.py:1: E1 x\n{line}\n", "text", files=files).stderr == [UNMATCHED + line]


@pytest.mark.parametrize(
    "line",
    [
        "Checking @DIR@/a.py...",
        "[3/10] a.py",
        "a.py (30%)",
        "12:30:45 INFO processing file src/b c.py",
        "a.py 12ms (unchanged)",
        "Slowest was a.py (0.3 s)",
        "a.py: 2 warnings",
        "Found 3 errors in a.py",
        "The build has 3 remarks",
        "a.py: In function 'f':",
        "a.pyc and data.py are no files",
    ],
)
def test_progress_timings_and_counts_are_not_compared(rig, line):
    assert rig.read(f"a.py:1: E1 x\n{line}\n", "text", files=FILES | {"build": ""}).stderr == []


def test_a_run_for_each_file_keeps_every_unmatched_line():
    lines = [f"{UNMATCHED}a.py line {number}" for number in range(500)]
    assert most_telling(lines * 2) == lines
