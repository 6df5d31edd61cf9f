"""`format = "lcov"`."""

import pytest


def record(path, *lines):
    return "\n".join(["TN:", f"SF:{path}", *lines, "DA:1,1", "end_of_record", ""])


@pytest.mark.parametrize(
    "lines",
    [
        ["FN:1,f(int, int)", "FN:9,g", "FNDA:70,f(int, int)", "FNDA:0,g"],
        ["FN:11,15,f(int, int)", "FNDA:1,f(int, int)", "FN:2,3,g", "FNF:2", "FNH:1"],
        ["FNL:0,1,5", "FNA:0,3,f(int, int)", "FNL:1,9", "FNA:1,0,g"],
    ],
)
def test_each_function_is_reached_or_not(rig, lines):
    result = rig.read(record("src/t.cc", *lines), "lcov")
    assert result.counts == {"src/t.cc::f(int, int)": 1, "src/t.cc::g": 0}
    assert [each.kind for each in result.findings] == ["src/t.cc::f(int, int)"]
    assert (result.counts_by_language, result.warnings) == (None, [])


def test_a_function_is_reached_if_any_record_says_so(rig):
    output = "".join(record("t.c", f"FNDA:{calls},f") for calls in (0, 2, 0))
    assert rig.read(output, "lcov").counts == {"t.c::f": 1}


@pytest.mark.parametrize(
    "lines",
    [
        ["FN:3,f", "FN:9,f", "FNDA:0,f", "FNDA:4,f"],
        ["FN:9,12,f", "FNDA:4,f", "FN:3,5,f", "FNDA:0,f"],
        ["FNL:0,9,12", "FNA:0,4,f", "FNL:1,3", "FNA:1,0,f"],
        ["FN:9,f", "FNDA:4,f", "end_of_record", "SF:t.js", "FN:3,f", "FN:9,f"],
    ],
)
def test_two_functions_of_one_name_are_two_kinds(rig, lines):
    assert rig.read(record("t.js", *lines), "lcov").counts == {"t.js::f": 0, "t.js::f@2": 1}


def test_a_line_number_in_a_repeated_name_becomes_its_position(rig):
    output = record("t.py", "FNDA:1,f", "FNDA:0,f@100", "FNDA:1,f@20", "FNDA:1,_g@8")
    counts = {"t.py::f": 1, "t.py::f@2": 1, "t.py::f@3": 0, "t.py::_g@8": 1}
    assert rig.read(output, "lcov").counts == counts


def test_paths_are_free_of_the_machine(rig):
    paths = [
        f"{rig.project}/src/a.py",
        "../" * 30 + f"{rig.project}/src/b.py"[1:],
        f"{rig.project}/.venv/lib/python3.11/site-packages/tool/c.py",
        "./d.py",
        "/usr/include/vector",
        "@DIR@/a.py",
    ]
    result = rig.read("".join(record(path, "FNDA:1,f") for path in paths), "lcov")
    assert [*result.counts] == ["d.py::f", "src/a.py::f", "src/b.py::f", "tool/c.py::f"]
    assert "2 files outside the project (/usr/include/vector, a.py)" in result.warnings[0]


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "no function's coverage"),
        (record("t.c"), "no function's coverage"),
        (record("/opt/t.c", "FNDA:1,f"), "only of 1 file outside the project"),
        (record("t.c", "FNDA:x,f"), "`FNDA:x,f` on line 3"),
        ("FNDA:1,f\n", "no SF line"),
        (record("t.c", "FNDA:1,f") + "SF:u.c\nFN:1,g\n", "no end_of_record for u.c"),
        ("SF:u.c\nFN:1,g\n" + record("t.c", "FNDA:1,f"), "no end_of_record for u.c by line 4"),
    ],
)
def test_coverage_that_is_incomplete_is_refused(rig, output, cause):
    assert cause in rig.refusal(output, "lcov")
