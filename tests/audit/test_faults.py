"""`audit faults`, on small real projects with real test commands."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import corpora
from corpora.audit.faults.copies import load_error_line
from corpora.documents.formats.faults import FaultTests
from tests.support.repos import git

LIMITS = "LIMIT = 10\n\n\ndef allowed(size):\n    return size <= LIMIT\n"
CHECKS = """\
import sys

def inside():
    from shop.limits import allowed
    assert allowed(1)

def edge():
    from shop.limits import allowed
    assert allowed(10)

def unrelated():
    pass

for name in sys.argv[1:] or ["inside", "edge"]:
    globals()[name]()
"""
PYTHON = [sys.executable, "-S"]
EXCLUSIVE = {
    "id": "exclusive",
    "rule": "The limit itself is allowed.",
    "class": "control",
    "file": "src/shop/limits.py",
    "anchor": "size <= LIMIT",
    "replacement": "size < LIMIT",
}
DEFECT = {"id": "ten", "summary": "Ten was refused.", "fault": "exclusive", "test": "edge"}


def table(header, values):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{k} = {json.dumps(v)}" for k, v in value.items()) + "}"
        return json.dumps(value)

    return "\n".join([header, *(f"{key} = {toml(value)}" for key, value in values.items()), ""])


def catalogue(project, *faults, defects=(), **suite):
    suite = {"command": [*PYTHON, "checks.py"]} | {k.replace("_", "-"): v for k, v in suite.items()}
    tables = [table("[[fault]]", EXCLUSIVE | each) for each in faults or [{}]]
    tables += [table("[[defect]]", DEFECT | each) for each in defects]
    project.write("corpora/faults.toml", table("[test]", suite) + "".join(tables))


def outcomes(project, *arguments, expect):
    report = project.run("audit", "faults", "--json", *arguments, expect=expect).json
    assert report["ok"] is (expect == 0)
    return {each["name"]: each["outcome"] for each in report["results"]}


@pytest.fixture
def shop(project):
    project.write("src/shop/__init__.py", "")
    project.write("src/shop/limits.py", LIMITS)
    project.write("checks.py", CHECKS)
    return project


def test_a_fault_is_killed_in_a_copy_and_the_working_tree_is_untouched(shop):
    catalogue(shop)
    before = {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")}
    assert outcomes(shop, expect=0) == {"exclusive": "killed"}
    assert {path: path.stat().st_mtime_ns for path in shop.root.rglob("*")} == before


def test_a_weak_suite_leaves_a_survivor_that_names_its_rule_and_file(shop, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    catalogue(shop, command=[*PYTHON, "checks.py", "inside"])
    ran = shop.run("audit", "faults", expect=1)
    assert "survived exclusive, at src/shop/limits.py:5" in ran.out
    assert "The limit itself is allowed." in ran.out
    assert "file=src/shop/limits.py,line=5" in ran.err


def test_each_fault_is_applied_alone_and_runs_its_own_tests(shop):
    harmless = {"id": "spaced", "anchor": "LIMIT = 10", "replacement": "LIMIT =  10"}
    catalogue(shop, {}, harmless, {"id": "unseen", "tests": ["inside"]})
    expected = {"exclusive": "killed", "spaced": "survived", "unseen": "survived"}
    assert outcomes(shop, expect=1) == expected
    assert outcomes(shop, "exclusive", expect=0) == {"exclusive": "killed"}
    assert 'Did you mean "exclusive"' in shop.run("audit", "faults", "exclusiv", expect=2).err


@pytest.mark.parametrize(
    "named", [[*PYTHON, "checks.py", "{tests}"], [*PYTHON, "{dir}/checks.py", "{test}"]]
)
def test_named_tests_have_a_command_of_their_own(shop, named):
    catalogue(shop, {"tests": ["inside", "edge"]}, command=["false"], named=named)
    assert outcomes(shop, expect=0) == {"exclusive": "killed"}


@pytest.mark.parametrize(
    ("fault", "suite", "said"),
    [
        ({}, {"command": ["false"]}, "`false` ended with exit code 1"),
        ({}, {"command": ["no-such-runner"]}, "could not start"),
        ({}, {"build": ["false"]}, "`false` ended"),
        ({"tests": ["misspelt"]}, {}, "KeyError: 'misspelt'"),
    ],
)
def test_a_command_that_fails_on_the_unchanged_copy_is_refused(shop, fault, suite, said):
    catalogue(shop, fault, **suite)
    ran = shop.run("audit", "faults", expect=1)
    assert "the unchanged copy must pass" in ran.err
    assert said in ran.err
    assert "killed" not in ran.text


def test_an_unchanged_copy_that_times_out_cannot_finish(shop):
    catalogue(shop, command=["sleep", "60"], timeout=0.1)
    assert 'Raise "timeout"' in shop.run("audit", "faults", expect=3).err


@pytest.mark.parametrize(
    ("anchor", "replacement", "said"),
    [
        ("size <= LIMIT", "size <= <= LIMIT", "does not parse"),
        ("LIMIT = 10", "import no_such_module", "does not import: ModuleNotFoundError"),
        ("LIMIT = 10", "LIMIT = 1 // 0", "does not import: ZeroDivisionError"),
        ("size <= LIMIT", "size <= LIMITS", "breaks loudly: NameError"),
        ("size <= LIMIT", "__import__('no_such')", "breaks loudly: ModuleNotFoundError"),
        ("size <= LIMIT", "__import__('os').kill(0, 9)", "signal 9"),
    ],
)
def test_a_loud_break_is_invalid(shop, anchor, replacement, said):
    catalogue(shop, {"anchor": anchor, "replacement": replacement})
    (result,) = shop.run("audit", "faults", "--json", expect=1).json["results"]
    assert result["outcome"] == "invalid"
    assert said in result["detail"]


@pytest.mark.parametrize(
    ("line", "loud"),
    [
        ("E   ModuleNotFoundError: No module named 'x'", True),
        ("ERROR: not found: /x/test_a.py::test_b", True),
        ("______ ERROR collecting test_a.py ______", True),
        ("  name: 'SyntaxError'", True),
        ("  code: 'MODULE_NOT_FOUND'", True),
        ("FAIL\tshop [build failed]", True),
        ("error: could not compile `shop` (lib test) due to 1 previous error", True),
        ("check.sh: 3: tset: not found", True),
        ('t.sh: 2: ./l.sh: Syntax error: end of file unexpected (expecting "}")', True),
        ("./l.sh: line 2: syntax error: unexpected end of file", True),
        ("syntax error at x.pl line 1, at EOF", True),
        ("a.c:1:19: error: 'y' undeclared (first use in this function)", True),
        ("E   AssertionError: expected a syntax error at x line 1", False),
        ("E   AssertionError: assert 1 == 2", False),
        ("    except ImportError:  # An optional extra.", False),
        ("    with pytest.raises(SyntaxError):", False),
        ("  name: 'AssertionError'", False),
        ("FAIL\tshop\t0.002s", False),
    ],
)
def test_a_runner_that_exits_alike_for_both_is_judged_by_its_output(line, loud):
    assert bool(load_error_line(FaultTests(command=["x"]), f"ran\n{line}\n", "")) is loud


def test_an_error_that_the_unchanged_tests_print_too_is_not_the_faults(shop):
    shop.write("checks.py", f"print('ImportError: no optional extra')\n{CHECKS}")
    catalogue(shop)
    assert outcomes(shop, expect=0) == {"exclusive": "killed"}


def test_the_project_says_what_a_failed_test_and_a_loud_break_look_like(shop):
    catalogue(shop, failure_exit_codes=[7])
    assert outcomes(shop, expect=1) == {"exclusive": "invalid"}
    catalogue(shop, invalid_output=["^AssertionError"])
    assert outcomes(shop, expect=1) == {"exclusive": "invalid"}


def test_a_timeout_is_never_a_kill(project):
    project.write("check.sh", "sleep 0\n")
    fault = {"file": "check.sh", "anchor": "sleep 0", "replacement": "sleep 60"}
    catalogue(project, fault, command=["sh", "check.sh"], timeout=1)
    (result,) = project.run("audit", "faults", "--json", expect=1).json["results"]
    assert (result["outcome"], "timeout" in result["detail"]) == ("invalid", True)


def test_only_a_failed_test_of_pytest_is_a_kill(shop):
    test = "from shop.limits import LIMIT, allowed\nassert LIMIT\ndef test_edge():\n"
    shop.write("test_shop.py", f"{test}    assert allowed(10)\n")
    uncollected = {"id": "uncollected", "anchor": "LIMIT = 10", "replacement": "LIMIT = 0"}
    command, env = [sys.executable, "-m", "pytest"], {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    catalogue(shop, {}, uncollected, command=command, env=env, invalid_output=[])
    killed, invalid = shop.run("audit", "faults", "--json", expect=1).json["results"]
    assert (killed["outcome"], killed["detail"]) == ("killed", "test_shop.py::test_edge failed.")
    assert invalid["outcome"] == "invalid"
    assert "exit code 2" in invalid["detail"]


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_a_compiled_project_is_built_in_each_copy(project):
    code = (
        "#include <assert.h>\nint ok(int n) { return n <= 10; }\nint main() { assert(ok(10)); }\n"
    )
    project.write("main.c", code)
    edits = {"killed": "n < 10", "invalid": "n <", "survived": "n <= 11"}
    faults = [
        {"id": name, "file": "main.c", "anchor": "n <= 10", "replacement": text}
        for name, text in edits.items()
    ]
    catalogue(project, *faults, build=["cc", "main.c", "-o", "main"], command=["./main"])
    assert outcomes(project, expect=1) == {name: name for name in edits}


@pytest.mark.parametrize(
    ("folder", "package"), [("src", True), ("src", False), (".", True), ("libs/core", True)]
)
def test_the_copy_comes_before_an_editable_install(project, monkeypatch, folder, package):
    file = (Path(folder) / "shop/limits.py").as_posix()
    project.write(file, LIMITS)
    if package:
        project.write(f"{folder}/shop/__init__.py", "")
    project.write("tests/checks.py", CHECKS)
    monkeypatch.setenv("PYTHONPATH", str(project.root / folder))
    catalogue(project, {"file": file}, command=[*PYTHON, "tests/checks.py"])
    assert outcomes(project, expect=0) == {"exclusive": "killed"}


def test_tests_that_run_the_original_are_refused_even_if_the_build_reads_the_copy(shop):
    build = [*PYTHON, "-m", "py_compile", "src/shop/limits.py"]
    catalogue(shop, env={"PYTHONPATH": "{root}/src"}, build=build)
    assert "do not run the copy" in shop.run("audit", "faults", expect=1).err


def test_a_fault_whose_tests_never_load_its_file_is_unknown(shop):
    catalogue(shop, {}, {"id": "astray", "tests": ["unrelated"]})
    assert outcomes(shop, expect=1) == {"exclusive": "killed", "astray": "unknown"}


def test_the_copy_has_tracked_and_linked_files_and_no_other_ignored_one(shop):
    shop.write(".gitignore", "*.log\nmodules/\n")
    for name in ("kept.log", "stray.log", "modules/big"):
        shop.write(name, "")
    git(shop.root, "init", "-q")
    git(shop.root, "add", "-f", "kept.log")
    there = "[os.path.exists(p) for p in ('kept.log', 'modules/big', 'stray.log', '.git')]"
    shop.write("checks.py", f"import os\nassert {there} == [1, 1, 0, 0]\n{CHECKS}")
    catalogue(shop, link=["modules"])
    assert outcomes(shop, expect=0) == {"exclusive": "killed"}


@pytest.mark.parametrize(("link", "said"), [("src", "already has"), ("gone", "does not exist")])
def test_a_link_never_stands_over_the_code(shop, link, said):
    catalogue(shop, link=[link])
    assert said in shop.run("audit", "faults", expect=2).err


def test_a_fault_is_never_written_through_a_symbolic_link(shop):
    shop.write("alias.py", shop.root / "src/shop/limits.py")
    catalogue(shop, {"file": "alias.py"})
    assert outcomes(shop, expect=1) == {"exclusive": "moved"}
    assert (shop.root / "src/shop/limits.py").read_text(encoding="utf-8") == LIMITS


@pytest.mark.parametrize(
    ("fault", "outcome", "said"),
    [
        ({}, "anchored", ""),
        ({"anchor": "return size <= MOST"}, "moved", "line 5: return size <= LIMIT"),
        ({"anchor": "LIMIT"}, "moved", "on lines 1, 5"),
        ({"file": "src/shop/limit.py"}, "moved", 'Did you mean "src/shop/limits.py"'),
        ({"replacement": "size <"}, "invalid", "does not parse: invalid syntax (line "),
    ],
)
def test_anchors_are_checked_without_running_anything(shop, fault, outcome, said):
    catalogue(shop, fault, command=["false"])
    code = int(outcome != "anchored")
    (result,) = shop.run("audit", "faults", "--anchors", "--json", expect=code).json["results"]
    assert result["outcome"] == outcome
    assert said in result["detail"]


def test_an_anchor_that_overlaps_itself_is_not_unique(shop):
    shop.write("data.txt", "ababa")
    catalogue(shop, {"file": "data.txt", "anchor": "aba"})
    assert outcomes(shop, "--anchors", expect=1) == {"exclusive": "moved"}


@pytest.mark.parametrize(
    ("mark", "codec"),
    [("", codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1")]
    + [("\ufeff", "utf-16-be")],
)
def test_only_the_anchor_changes_however_the_file_was_saved(project, mark, codec):
    def saved(text):
        return f"{mark}caf\xe9\r\n{text}\r\nend\r\n".encode(codec)

    project.write("data.txt", saved("one\r\ntwo"))
    project.write("faulty", saved("two\r\none"))
    fault = {"file": "data.txt", "anchor": "one\ntwo", "replacement": "two\none"}
    catalogue(project, fault, command=["sh", "-c", "! cmp -s data.txt faulty"])
    assert outcomes(project, expect=0) == {"exclusive": "killed"}


@pytest.mark.parametrize(
    ("defect", "outcome"),
    [
        ({}, "killed"),
        ({"overshoot": "inside"}, "killed"),
        ({"test": "inside"}, "survived"),
        ({"overshoot": "edge"}, "invalid"),
    ],
)
def test_a_past_defect_must_fail_its_own_test(shop, defect, outcome):
    catalogue(shop, defects=[defect])
    code = int(outcome != "killed")
    assert outcomes(shop, "exclusive", expect=code) == {"exclusive": "killed", "ten": outcome}


def test_an_overshoot_test_that_fails_after_the_fix_is_refused(shop):
    catalogue(shop, defects=[{"overshoot": "gone"}])
    assert "the unchanged copy must pass" in shop.run("audit", "faults", expect=1).err


@pytest.mark.parametrize(
    ("faults", "more", "said"),
    [
        ([{}, {}], {}, 'fault[1].id: "exclusive" is a duplicate'),
        ([{"class": "contrl"}], {}, 'Did you mean "control"'),
        ([{"anchr": "x"}], {}, 'Did you mean "anchor"'),
        ([{"file": "src/../../x.py"}], {}, "no path inside the project"),
        ([{"file": "/x.py"}], {}, "no path inside the project"),
        ([{"replacement": "size <= LIMIT"}], {}, "changes nothing"),
        ([{"id": "two words"}], {}, "one word"),
        ([], {"defects": [{"fault": "exclusiv"}]}, 'Did you mean "exclusive"'),
        ([], {"command": "pytest -x"}, '["pytest", "-x"]'),
        ([], {"command": []}, "test.command"),
        ([], {"command": ["pytest", "{tests}"]}, "not a placeholder here"),
        ([], {"named": ["pytest", "-x"]}, "must hold either {tests}"),
        ([], {"named": ["pytest", "-k={tests}"]}, "must hold either {tests}"),
        ([], {"env": {"A": "{sha}"}}, "not a placeholder here"),
    ],
)
def test_a_bad_catalogue_is_refused_with_its_line_and_the_fix(shop, faults, more, said):
    catalogue(shop, *faults, **more)
    error = shop.run("audit", "faults", "--anchors", expect=2).err
    assert "corpora/faults.toml:" in error
    assert said in error


def test_the_catalogue_is_found_from_below_and_needs_no_manifest(shop):
    assert "[[fault]]" in shop.run("audit", "faults", expect=2).err
    catalogue(shop)
    result = corpora.audit_faults(anchors=True, root=shop.root / "src/shop")
    assert [(each.outcome, each.line) for each in result.results] == [("anchored", 5)]
