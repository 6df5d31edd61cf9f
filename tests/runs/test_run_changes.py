"""Differences that are no findings: exit codes of files, errors on stderr, and new flakiness."""

import pytest

from corpora.tool.stderr import is_error
from tests.support.scanner import FILES, WHOLE, Scanner

ENDS = "check(files[0]); print(f'{{files[0]}}:1: K seen'); sys.exit(files[0] in {!r})".format


def run_changes(ran):
    return [(each["type"], each["path"]) for each in ran.json["runChanges"]]


def test_the_exit_code_of_one_file_is_not_hidden_by_anothers(scan):
    scan.configure(command=["./tool", "{file}"])
    scan.build(ENDS(["a.py"]))
    scan.build(ENDS(["a.py", "b.py"]), "new")
    assert run_changes(scan.compare("--json", expect=1)) == [("exit-code", "b.py")]
    scan.bless()
    scan.run("diff", expect=0)
    scan.build(ENDS(["c.py"]))
    assert "a.py: was 1, and is now 0" in scan.run("diff", expect=1).out


@pytest.mark.parametrize("command", [["./tool"], ["./tool", "{file}"]])
def test_a_new_error_on_stderr_differs_however_much_progress_follows(scan, command):
    scan.configure(command=command, more='files = ["[ab].py"]')
    progress = "for n in range(5000): print(f'checked {n} of 5000 in 0.{n} s', file=sys.stderr)"
    scan.build(f"{WHOLE}\n{progress}", "new")
    scan.compare(expect=0)
    error = "if 'a.py' in files: print('error: internal failure', file=sys.stderr)"
    scan.build(f"{WHOLE}\n{error}\n{progress}", "new")
    ran = scan.compare("--json", expect=1)
    assert run_changes(ran) == [("stderr", "")]
    scan.project.write("saved.json", ran.stdout)
    assert "  error: internal failure" in scan.run("merge", "saved.json", expect=1).out


@pytest.mark.parametrize(
    "line",
    [
        "error: internal failure",
        "tool: fatal: no config",
        "{time} ERROR rule B006 gave up",
        "[error] a.py",
        "error[E0308]: mismatched types",
        'level=error msg="no"',
        "warning: Failed to lint a.py: bad encoding",
        "KeyError: 'name'",
        "a.py:3: internal compiler error",
    ],
)
def test_a_line_that_tells_of_trouble(line):
    assert is_error(line)


@pytest.mark.parametrize(
    "line",
    [
        "Found 3 errors in 2 files",
        "0 failed, 12 passed in {time}",
        "Checking src/error.py",
        "reformatted lib/ERROR.md",
        "[3/9] errors.go",
        "Done in {time}",
    ],
)
def test_a_line_of_progress(line):
    assert not is_error(line)


def test_flakiness_that_only_the_new_side_has_is_a_difference(scan):
    flaky = f"{WHOLE}\nprint('a.py:1: F1', os.urandom(8).hex())"
    scan.build(f"{WHOLE}\nprint('a.py:1: F1 steady')")
    scan.build(f"{flaky}\nprint('a.py:1: F1 steady')", "new")
    ran = scan.compare("--repeat", "2", "--json", expect=1)
    assert (ran.json["changes"], run_changes(ran)) == ([], [("flaky", "")])
    scan.run("compare", "--old", "./new", "--repeat", "2", expect=0)
    scan.run("compare", "--old", "./new", "--new", "./new", "--repeat", "2", expect=0)


def test_diff_and_bless_take_a_corpus_that_only_has_a_baseline(scan):
    scan.project.pin("acme/spare", {"z.py": "# TODO\n"}, locked=False)
    scan.project.pin("acme/never", FILES, locked=False)
    scan.run("bless", "acme/one", "acme/spare", "--reason", "Checked", expect=0)
    scan.build("for path in files: open(path).read() and path != 'z.py' and check(path)")
    assert "2 of 2 compared; 0 added, 1 removed" in scan.run("diff", expect=1).out
    scan.bless()
    scan.run("diff", expect=0)


def test_paths_hold_for_a_command_that_takes_none(scan):
    scan.configure('[corpus."acme/one"]\npaths = ["a.py", "b.py"]')
    scan.run("measure", expect=0)
    assert (scan.status()["edgesByKind"], scan.status()["filesRead"]) == ({"T1": 1}, {"python": 2})
    scan.configure('[corpus."acme/one"]\npaths = ["gone"]')
    assert 'has "gone", which is not in scope' in scan.run("measure", expect=2).err


def test_nothing_is_blessed_if_no_corpus_has_a_file_for_the_tool(scan):
    scan.configure('files = ["*.pyy"]', command=["./tool", "{file}"])
    assert "no corpus has a file for the tool" in scan.bless(expect=3).err
    assert "no corpus has a file for the tool" in scan.run("measure", expect=3).err
    assert not (scan.project.root / "corpora/baselines").exists()
    scan.project.pin("acme/two", {"a.pyy": "# TODO\n"})
    assert "Blessed 2 of 2" in scan.bless().out
    scan.run("measure", expect=0)
    scan.run("measure", "acme/one", expect=0)


def test_reduce_reads_a_language_from_the_file_types(project):
    scan = Scanner(project, {"a.py": "# TODO\n", "b.tmpl": "x\n# TODO\n"})
    scan.configure(top='languages = "auto"\nfile-types = { jinja = ["*.tmpl"] }')
    scan.build("for path in pathlib.Path().glob('[ab].*'): check(path)")
    (case,) = scan.run("reduce", "--kind", "jinja/T1", "--json", expect=0).json["cases"]
    assert case["path"] == "b.tmpl"
