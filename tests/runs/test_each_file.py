"""A run for each file, or for batches of them."""

import json
import subprocess

import pytest

from corpora.tool import each_file
from tests.support.scanner import FILES, WHOLE, Scanner

PARSER = """
    for path in files:
        text = open(path).read()
        if "BAD" in text: sys.exit(f"{os.getcwd()}/{path}: cannot parse")
        if "CRASH" in text and "{build}" == "new": os.kill(os.getpid(), 11)
        if "HANG" in text and "{build}" == "new": import time; time.sleep(600)
"""
ODD = ["-rf.py", "@args.py", "a b; $(touch x).py", "new\nline.py", "{dir}.py"]


@pytest.fixture(params=["{file}", "{files}"])
def parser(request, project):
    scan = Scanner(project, FILES | {"bad.py": "BAD", "crash.py": "CRASH"})
    for name, build in (("tool", "old"), ("new", "new")):
        scan.build(PARSER.replace("{build}", build), name)
    scan.configure(command=["./tool", request.param], form="exit")
    return scan


def test_a_known_failure_is_a_finding_that_can_be_blessed(parser):
    parser.bless()
    lines = (parser.project.root / "corpora/baselines/scan/acme+one.txt").read_text("utf-8")
    assert "bad.py:0:0\tfailed\tbad.py: cannot parse" in lines
    parser.run("diff", expect=0)
    parser.run("measure", expect=0)
    assert parser.status()["edgesByKind"] == {"failed": 1}
    assert parser.status()["filesRead"] == {"python": 6}


def test_a_new_crash_is_named_first_and_exits_3(parser):
    ran = parser.compare("--exit-zero", expect=3)
    assert "crashed, 1 new: killed by signal SIGSEGV\n  acme/one crash.py\n" in ran.out[:80]
    result = parser.compare("--json", expect=3).json
    assert (result["compared"], result["corpora"][0]["crashes"]) == (1, ["crash.py"])
    parser.run("compare", "--old", "./new", "--exit-zero", expect=0)
    parser.run("compare", "--old", "./new", "--new", "./new", expect=0)


def test_a_hang_is_a_timeout_of_its_file(project):
    scan = Scanner(project, {"a.sh": "true\n", "hang.sh": "sleep 600\n"})
    scan.configure('files = ["*.sh"]\nfile-timeout = 2', command=["sh", "{file}"], form="exit")
    scan.run("measure", expect=0)
    assert scan.status()["edgesByKind"] == {"timeout": 1}
    scan.configure('files = ["*.sh"]\ntimeout = 1', command=["sh", "{file}"], form="exit")
    assert 'raise "timeout"' in scan.run("measure", expect=3).err


def test_a_corpus_in_which_every_file_ends_badly_fails(parser):
    parser.build("sys.exit('no licence key')")
    assert "ended badly on every file (7)" in parser.bless(expect=3).err


@pytest.mark.parametrize("word", ["{file}", "{files}"])
def test_no_name_is_an_option_and_other_formats_are_read(project, word):
    scan = Scanner(project, dict.fromkeys(ODD, "x\n"))
    report = (
        "print(json.dumps({'path': path, 'line': 1, 'kind': 'K', 'message': open(path).read()}))"
    )
    scan.build(f"import json\nfor path in files: assert path[0] not in '-@'; {report}")
    scan.configure(command=["./tool", word], form="json")
    scan.build("for path in files: open(path).read()", "new")
    changes = scan.compare("--json", expect=1).json["changes"]
    assert sorted(each["path"] for each in changes) == sorted(ODD)
    assert {each["kind"] for each in changes} == {"K"}


def test_each_invocation_has_an_output_file_and_earlier_steps_run_once(scan):
    once = ["sh", "-c", 'echo >> "$0"', "{root}/count"]
    each = ["sh", "-c", '"$0" "$1" > "$2"', "{root}/tool", "{file}", "{output}"]
    scan.configure(command=[once, each])
    scan.run("measure", "--jobs", "4", expect=0)
    assert scan.status()["edgesByKind"] == {"T1": 2}
    assert (scan.project.root / "count").read_bytes() == b"\n"


def test_counts_of_a_status_are_added_up(scan):
    status = {"edgesByKind": {"calls": 2}, "filesByLanguage": {"python": 1}}
    scan.build(f"open(files[0]).read()\nprint({json.dumps(status)!r})")
    scan.configure(command=["./tool", "{file}"], form="status")
    scan.run("measure", expect=0)
    assert (scan.status()["edgesByKind"]["calls"], scan.status()["filesByLanguage"]) == (
        10,
        {"python": 5},
    )


def test_a_batch_that_fails_only_together_is_no_pass(scan):
    scan.build(f"{WHOLE}\nassert len(files) < 5")
    scan.configure(command=["./tool", "{files}"])
    assert "only on files together" in scan.run("measure", expect=3).err


def test_a_failed_batch_leaves_no_rewrite_behind(scan):
    scan.build("for p in files: assert p != 'c.py'; open(p, 'a').write('#\\n')")
    scan.configure(command=["./tool", "{files}"], form="tree")
    scan.bless()
    lines = (scan.project.root / "corpora/baselines/scan/acme+one.txt").read_text("utf-8")
    assert lines.count('inserts "#\\\\n"') == 4


def test_batches_fit_the_limit_on_arguments():
    paths = [f"{n:0200}" for n in range(3000)] + [str(n) for n in range(3000)]
    batches = list(each_file._batches(paths))
    assert [path for batch in batches for path in batch] == paths
    assert max(sum(len(path) + 9 for path in batch) for batch in batches) <= 128 * 1024
    assert len(batches) < 20


def test_files_that_match_nothing_anywhere_are_no_pass(scan):
    scan.configure('files = ["*.pyy"]', command=["./tool", "{file}"])
    assert "no file was read" in scan.run("compare", "--new", "./tool", expect=3).out


@pytest.mark.parametrize(
    ("more", "command", "form", "cause"),
    [
        ("", ["sh", "-c", "tool {file}"], "exit", "would be read as code"),
        ("", ["bash", "-c", "{file}"], "exit", "would be read as code"),
        ("", ["tool", "x{files}"], "exit", "an argument by itself"),
        ("", ["tool", "{file}", "{files}"], "exit", "Keep one"),
        ("", ["tool"], "exit", "Put {file} or {files}"),
        ("file-timeout = 1", ["tool"], "text", 'Use "timeout"'),
        ('setup = ["x", "{file}"]', ["tool"], "text", '"setup" has no {file}'),
        ("", ["tool", "{original}"], "text", '"command" has no {original}'),
        ("", ["{build}/tool"], "text", 'needs a "build" table'),
        ("build = {}", ["tool"], "text", "the command has neither"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(scan, more, command, form, cause):
    scan.configure(more, command=command, form=form)
    assert cause in scan.run("measure", expect=2).err


def test_run_shows_the_tools_own_output(scan):
    scan.build(f"{WHOLE}\nprint('::error::\\x1b]0;x', file=sys.stderr)")
    ran = scan.run("run", "acme/one", expect=0)
    assert ran.out == "a.py:1: T1 left to do\nd.py:1: T1 left to do\n"
    assert ran.err.startswith(": :error::\\x1b")
    for command in (["./tool"], ["./tool", "{paths}"], ["./tool", "{file}"]):
        scan.configure(command=command)
        assert scan.run("run", "acme/one", "d.py", expect=0).out == "d.py:1: T1 left to do\n"
    assert 'Did you mean "d.py"' in scan.run("run", "acme/one", "dd.py", expect=2).err
    assert not (scan.project.root / "observations.json").exists()


def test_run_keeps_a_copy_in_which_the_printed_line_works(scan):
    scan.configure('env = { MODE = "it\'s on" }')
    scan.build(f"{WHOLE}\nraise ValueError(os.environ['MODE'])")
    ran = scan.run("run", "acme/one", "--keep", "debug", expect=3)
    again = subprocess.run(ran.out.splitlines()[-1], shell=True, capture_output=True, text=True)
    assert again.stdout == "a.py:1: T1 left to do\nd.py:1: T1 left to do\n"
    assert again.stderr.endswith("ValueError: it's on\n")
    assert "is not empty" in scan.run("run", "acme/one", "--keep", "debug", expect=2).err
