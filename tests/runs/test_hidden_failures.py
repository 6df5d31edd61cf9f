"""Failures that could hide behind repeats, batches, wrappers, scopes and old baselines."""

import json

import pytest

from tests.support.scanner import FILES, WHOLE, Scanner

RUST = {"a.rs": "// TODO\n", "b.rs": "fn b() {}\n"}
EACH = ["./tool", "{file}"]
SQUEEZE = """
    for path in files:
        text = open(path).read()
        open(path, "w").write(text.replace("  ", " "))
"""


def as_version_1(scan, *findings):
    """Replace the baseline by one that 0.1.0 would have written."""
    path = scan.project.root / "corpora/baselines/scan/acme+one.txt"
    kept = ("pin", "measurer", "setting", "reason")
    header = [line for line in path.read_text("utf-8").splitlines() if line.startswith(kept)]
    lines = [
        "corpora baseline, version 1",
        *header,
        "",
        *findings,
        f"end, findings: {len(findings)}",
    ]
    path.write_text("\n".join(lines) + "\n", "utf-8")


def test_with_no_languages_those_of_the_manifest_are_watched(project):
    scan = Scanner(project, RUST)
    manifest = project.read("manifest.json")
    manifest["corpora"][0]["language"] = "rust"
    (project.root / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    scan.configure(top="")
    scan.build("check('a.rs'); check('b.rs')")
    scan.build("check('a.rs')", "new")
    assert scan.compare("--json", expect=1).json["corpora"][0]["unread"] == ["b.rs"]


def test_a_clean_run_on_files_of_no_watched_language_is_evidence(project):
    scan = Scanner(project, {"notes.md": "fine\n"})
    scan.configure(top="")
    scan.build("check('notes.md')")
    scan.bless()
    scan.run("diff", expect=0)


@pytest.mark.parametrize("when", ["True", "not os.path.exists(MARK) and open(MARK, 'w')"])
def test_repeats_excuse_no_new_crash(scan, when):
    scan.configure(command=EACH)
    scan.bless()
    mark = scan.project.root / "mark"
    crash = f"if files == ['b.py'] and {when}: raise KeyError(os.getpid())"
    scan.build(f"MARK = {str(mark)!r}\n{WHOLE}\n{crash}")
    assert scan.run("diff", "--repeat", "2", "--json", expect=3).json["corpora"][0]["crashes"] == [
        "b.py"
    ]


def test_a_new_finding_whose_message_varies_is_still_new(scan):
    scan.build(f"{WHOLE}\nprint(f'b.py:1: T2 at {{os.getpid()}}')", "new")
    (change,) = scan.compare("--repeat", "2", "--json", expect=1).json["changes"]
    assert (change["path"], change["kind"], change["status"]) == ("b.py", "T2", "added")
    scan.run("compare", "--old", "./new", "--new", "./new", "--repeat", "2", expect=0)


def test_a_tool_that_never_starts_is_no_pass_even_where_reads_are_ignored(scan):
    scan.configure('files = ["*.pyy"]\nunread = "ignore"', command=EACH)
    assert "No corpus has a file" in scan.run("compare", "--old", "./tool", expect=3).out


def test_an_include_that_leaves_no_source_file_is_an_error(project):
    scan = Scanner(project, FILES | {"src/README.md": "It moved.\n"})
    scan.configure('[corpus."acme/one"]\ninclude = ["src/**"]', command=EACH)
    assert "leaves no source file" in scan.bless(expect=2).err


@pytest.mark.parametrize(
    "start", ["print('...', end='', file=sys.stderr)", "sys.stderr = sys.stdout"]
)
def test_a_crash_is_seen_after_a_progress_bar_and_on_stdout(scan, start):
    scan.bless()
    scan.build(f"{WHOLE}\n{start}\n1 / 0")
    assert "Traceback" in scan.run("diff", expect=3).out


def test_a_quoted_traceback_is_no_crash(scan):
    scan.build(f"{WHOLE}\nprint('\\n    Traceback (most recent call last):')")
    scan.bless()


@pytest.mark.parametrize("trouble", ["os.kill(os.getpid(), 11)", "import time; time.sleep(60)"])
def test_a_known_failure_does_not_explain_the_crash_of_its_batch(project, trouble):
    scan = Scanner(project, {"a.py": "BAD\n", "b.py": "x\n"})
    fail = "sys.exit('BAD' in open(files[0]).read())"
    scan.build(f"if len(files) > 1: {trouble}\n{fail}")
    scan.configure("file-timeout = 2", command=["./tool", "{files}"], form="exit")
    assert "only on files together" in scan.bless(expect=3).err


def test_an_empty_file_does_not_save_a_corpus_in_which_all_others_crash(scan):
    scan.build("if open(files[0]).read(): os.kill(os.getpid(), 11)")
    scan.configure('expect = "none"', command=EACH, form="exit")
    assert "ended badly on every file (4)" in scan.run("measure", expect=3).err


def test_a_crash_is_named_and_is_no_kind_to_cover(scan):
    scan.build(f"{WHOLE}\nif files == ['b.py']: os.kill(os.getpid(), 11)")
    scan.configure(command=EACH)
    assert "crashed or timed out on 1 file: b.py" in scan.run("measure", expect=0).err
    assert b"crashed" not in scan.run("select", "--patch", expect=0).out.encode()


def test_a_run_for_each_file_keeps_to_the_paths(scan):
    scan.configure('[corpus."acme/one"]\npaths = ["a.py"]', command=EACH)
    scan.run("measure", expect=0)
    assert scan.status()["edgesByKind"] == {"T1": 1}


def test_each_files_output_is_masked_alike(scan):
    fail = "grep -q TODO $1 && { echo cannot finish $2 >&2; exit 2; }; : > $2"
    scan.configure(command=["sh", "-c", fail, "sh", "{file}", "{output}"])
    scan.bless()
    baseline = (scan.project.root / "corpora/baselines/scan/acme+one.txt").read_text("utf-8")
    assert baseline.count("\tcannot finish {output}\t") == 2


def test_a_formatter_on_batches_is_seen_to_damage_other_files(project):
    scan = Scanner(project, {"a.py": "x  = 1\n", "setup.cfg": "[a]\n"})
    scan.configure(command=["./tool", "{files}"], form="tree")
    scan.build(SQUEEZE)
    scan.build(f"{SQUEEZE}    os.remove('setup.cfg')", "new")
    changes = scan.compare("--json", expect=1).json["changes"]
    assert [(each["path"], each["kind"]) for each in changes] == [("setup.cfg", "deleted")]


def test_a_fixer_that_exits_1_for_what_is_left_can_be_idempotent(project):
    scan = Scanner(project, {"a.py": "x  = 1\n"})
    scan.configure("idempotent = true", form="tree")
    scan.build(f"{SQUEEZE}    sys.exit(1)")
    scan.run("measure", expect=0)
    assert scan.status()["edgesByKind"].get("unstable", 0) == 0


def test_a_pin_stays_where_the_tool_now_crashes_on_its_commit(scan, remotes):
    scan.run("measure", expect=0)
    scan.build(f"{WHOLE}\nif 'x' in open('b.py').read(): 1 / 0")
    remotes.commit("acme/one", {"b.py": "z = 1\n"})
    assert "the pin stays" in scan.run("bump", expect=1).err
    scan.run("bump", "--force", expect=0)


def test_an_old_baseline_with_words_before_its_paths_stays_green(scan):
    scan.build("check('b.py'); print('error: ./a.py:1: T1 left')")
    scan.bless()
    as_version_1(scan, "error: ./a.py:1:0\tT1\tleft")
    scan.run("diff", expect=0)


def test_an_old_baseline_with_many_edits_as_one_hunk_stays_green(project):
    scan = Scanner(project, {"a.py": "x  = 1\ny\nz\n" * 40})
    scan.configure(form="tree")
    scan.build(SQUEEZE)
    scan.bless()
    start = r"x = 1\\ny\\nz\\n" * 16
    hunk = f'replaces 118 lines with "{start}"... (sha256 c916eb0361d7)'
    as_version_1(scan, f"a.py:1:0\tchanged\t{hunk}")
    scan.run("diff", expect=0)
    scan.build(SQUEEZE.replace('" "', '""'))
    scan.run("diff", expect=1)


def test_a_rewrite_that_loses_the_executable_bit_differs(project):
    scan = Scanner(project, {"a.py": "x  = 1\n"})
    scan.configure('setup = ["chmod", "+x", "a.py"]', form="tree")
    scan.build(SQUEEZE)
    scan.build(f"{SQUEEZE}    os.chmod('a.py', 0o644)", "new")
    assert "the mode becomes 644" in scan.compare(expect=1).out


def test_the_program_may_be_in_an_earlier_step(scan):
    command = [["sh", "-c", '"$0" > found', "{root}/tool"], ["cat", "found"]]
    scan.configure('program = "{root}/tool"', command=command)
    scan.build("check('a.py')", "new")
    assert scan.compare("--json", expect=1).json["totals"]["removed"] == 1
