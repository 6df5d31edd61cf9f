"""Where and how a tool runs, and that no failure is taken for a result."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from corpora.documents.settings.definitions import Definition
from corpora.errors import ToolError, ToolTimeout
from corpora.model import limits
from corpora.model.measurements import Context, Finding
from corpora.runner.file_scope import measure
from tests.support.repos import git
from tests.support.tools import FILES, PIN, Link, executable, make_tree, python, settings, shell

FINDING = "echo 'a.py:1:1: E1 bad'"


def said(rig, script, *arguments, **keys):
    """The lines that a shell script prints, after masking, in order."""
    numbered = f"({script}) | cat -n"
    pattern = r"(?P<line>\d+)\t(?P<message>.*)"
    result = rig.run(command=shell(numbered, *arguments), format="text", pattern=pattern, **keys)
    return [finding.message for finding in result.findings]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (f"{FINDING}; kill -SEGV $$", "killed by signal SIGSEGV"),
        (f"{FINDING}; exit 2", "exit code 2, where 0 or 1 was expected"),
        ("exit 1", "exit code 1 and no finding"),
        ("echo 'Found 0 errors'; exit 1", "exit code 1 and no finding"),
        (f"{FINDING}; echo 'Exception in thread \"main\" x' >&2; exit 1", "uncaught exception"),
        (f"{FINDING}; echo 'Node.js v20.1.0' >&2; exit 1", "uncaught exception"),
    ],
)
def test_a_failed_run_raises_with_the_end_of_stderr_and_a_log(rig, script, cause):
    noise = "echo first words >&2; seq 100 >&2; echo last words >&2"
    with pytest.raises(ToolError) as raised:
        rig.run(command=shell(f"{noise}; {script}"), format="text")
    message = str(raised.value)
    (log,) = rig.logs.iterdir()
    assert type(raised.value) is ToolError
    assert cause in message
    assert "last words" in message
    assert "first words" not in message
    assert message.endswith(f"Log: {log}")
    assert "--- stderr\nfirst words\n1\n" in log.read_text(encoding="utf-8")


def test_a_crash_after_some_findings_is_no_result(rig):
    with pytest.raises(ToolError, match=r"(?s)uncaught exception.*ZeroDivisionError"):
        rig.run(command=python("print('a.py:1: E1 bad'); 1 / 0"), format="text")


def test_a_good_run_keeps_no_log_and_may_exit_one(rig):
    result = rig.run(command=shell(f"{FINDING}; exit 1"), format="text")
    assert result.findings == [Finding("a.py", 1, 1, "E1", "bad")]
    assert not rig.logs.exists()


def test_exit_codes_can_be_configured(rig):
    five = rig.run(command=shell(f"{FINDING}; exit 5"), format="text", ok_exit_codes=[5])
    assert five.counts == {"E1": 1}
    with pytest.raises(ToolError, match="exit code 1, where 0 was expected"):
        rig.run(command=shell(f"{FINDING}; exit 1"), format="text", ok_exit_codes=[0])
    grep = ["grep", "-rn", "no such text", "."]
    assert rig.run(command=grep, format="text", empty_exit_codes=[0, 1]).counts == {}


@pytest.mark.parametrize("key", ["setup", "command"])
def test_a_step_before_the_last_must_exit_zero(rig, key):
    steps = {"command": [shell(FINDING)]}
    steps[key] = [shell("exit 1"), *steps.get(key, [])]
    with pytest.raises(ToolError, match="exit code 1, where 0 was expected"):
        rig.run(format="text", **steps)


def test_steps_run_in_order_in_one_copy_and_the_last_reports(rig):
    result = rig.run(
        setup=shell("echo one > note"),
        command=[shell(f"{FINDING}; echo two >> note"), shell("echo a.py:1: E2 $(cat note)")],
        format="text",
    )
    assert result.findings == [Finding("a.py", 1, 0, "E2", "one two")]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] != b"Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_timeout_ends_the_children_too(rig):
    script = f'{FINDING}; sleep 60 & echo $! > "$1"; wait'
    with pytest.raises(ToolTimeout, match="timed out after 1 s"):
        rig.run(command=shell(script, "{root}/pid"), format="text", timeout=1)
    child = int((rig.project / "pid").read_bytes())
    for _ in range(500):
        if not is_alive(child):
            break
        time.sleep(0.01)
    assert not is_alive(child)


def test_the_timeout_covers_all_steps_together(rig):
    with pytest.raises(ToolTimeout):
        rig.run(command=[["sleep", "0.2"]] * 5, format="text", timeout=0.5)


@pytest.mark.parametrize("target", ["", ' > "$1"'])
def test_output_beyond_the_limit_is_refused(rig, monkeypatch, target):
    monkeypatch.setattr(limits, "TOOL_OUTPUT_BYTES", limits.MIB)
    script = f"head -c {limits.MIB + 1} /dev/zero{target}"
    with pytest.raises(ToolError, match="more than 1 MiB"):
        rig.run(command=shell(script, *["{output}"] * bool(target)), format="text")


def test_a_program_that_cannot_run_is_named(rig):
    with pytest.raises(ToolError, match="no-such-linter was not found on PATH"):
        rig.run(command=["no-such-linter"], format="text")
    executable(rig.project / "lint", FINDING).chmod(0o644)
    with pytest.raises(ToolError, match=r"\./lint could not be started \(Permission denied\)"):
        rig.run(command=["./lint"], format="text")


@pytest.mark.parametrize(("program", "path"), [("bin/lint", ""), ("lint", "bin:")])
def test_a_relative_program_is_the_projects_and_never_the_corpuss(rig, program, path):
    executable(rig.project / "bin/lint", "echo a.py:1: E1 project")
    result = rig.run(
        {"bin/lint": "#!/bin/sh\necho a.py:1: E1 corpus\n"},
        setup=["chmod", "+x", "bin/lint"],
        command=[program],
        env={"PATH": path + os.environ["PATH"]},
        format="text",
    )
    assert result.findings[0].message == "project"


def test_placeholders_are_filled_once(rig):
    words = ["{repo}@{sha}", "{args}", "{{dir}}", '{"a": 1}', "${home}", "{dir}", "{root}/x"]
    assert said(
        rig,
        'printf "%s\\n" "$@" "$WHERE"',
        *words,
        args=("-k", "{sha} x"),
        env={"WHERE": "{scratch}/cache"},
    ) == [
        PIN.key,
        "-k",
        "{sha} x",
        "{dir}",
        '{"a": 1}',
        "${home}",
        "{dir}",
        "{root}/x",
        "{scratch}/cache",
    ]


def test_args_with_nowhere_to_go_are_not_dropped_in_silence(rig):
    assert "{args}" in rig.run(command=["true"], format="text", args=("-x",)).warnings[0]
    assert not rig.run(command=["true", "{args}"], format="text", args=("-x",)).warnings


def test_the_output_file_is_read_in_place_of_stdout(rig):
    script = f'{FINDING}; echo a.py:2: E2 filed > "$1"'
    assert rig.run(command=shell(script, "{output}"), format="text").counts == {"E2": 1}
    with pytest.raises(ToolError, match=r"did not write the \{output} file"):
        rig.run(command=shell(FINDING, "{output}"), format="text")


def test_a_tool_that_reports_on_stderr(rig):
    command = shell(f"{FINDING} >&2")
    assert 'stream = "stderr"' in rig.run(command=command, format="text").warnings[0]
    assert rig.run(command=command, format="text", stream="stderr").counts == {"E1": 1}


def test_the_tool_sees_only_the_files_in_scope_and_no_stdin(rig):
    script = "cat; find . -type f | LC_ALL=C sort"
    assert said(rig, script, exclude=("*.go",)) == ["./README", "./a.py", "./src/b c.py"]


def test_the_users_repository_is_out_of_the_tools_reach(rig, monkeypatch):
    git(rig.project, "init", "-q")
    monkeypatch.setenv("GIT_DIR", str(rig.project / ".git"))
    monkeypatch.setattr(tempfile, "tempdir", str(rig.project))
    assert said(rig, "git rev-parse --git-dir 2>/dev/null || echo none") == ["none"]


def test_a_tool_that_writes_leaves_the_original_alone_and_nothing_behind(rig):
    script = 'echo no > a.py; rm main.go; mkdir new; chmod 0 new; mktemp > "$1"; pwd >> "$1"'
    rig.run(command=shell(script, "{root}/places"), format="text")
    left = {p.relative_to(rig.root).as_posix(): p for p in rig.root.rglob("*") if p.is_file()}
    assert {name: path.read_text(encoding="utf-8") for name, path in left.items()} == FILES
    places = (rig.project / "places").read_text(encoding="utf-8").splitlines()
    assert [os.path.exists(place) for place in places] == [False, False]


def test_a_fixing_tool_cannot_write_through_a_link(rig):
    outside = rig.project / "precious"
    outside.write_bytes(b"kept")
    files = {
        "a.py": "kept",
        "absolute.py": Link(str(rig.root / "a.py")),
        "climbing.py": Link("../" * 30 + str(outside)),
        "dangling.py": Link(str(rig.project / "new")),
        "folder": Link(str(rig.project)),
        "indirect.py": Link("folder/precious"),
        "sub/inside.py": Link("../a.py"),
    }
    script = (
        "for f in absolute.py climbing.py dangling.py indirect.py folder/precious; "
        "do echo fixed > $f; done; echo a.py:1: E1 $(cat sub/inside.py)"
    )
    result = rig.run(files, command=shell(script), format="text")
    assert outside.read_bytes() == (rig.root / "a.py").read_bytes() == b"kept"
    assert not (rig.project / "new").exists()
    assert result.findings[0].message == "kept"
    assert result.warnings[0].endswith("absolute.py, climbing.py, dangling.py, folder, indirect.py")


def test_a_link_to_an_excluded_file_is_left_out_unless_setup_makes_its_target(rig):
    files = {"gone": "", "dangling": Link("gone"), "loop": Link("loop"), "later": Link("built")}
    assert said(rig, "ls", files=files, exclude=("gone",), setup=["touch", "built"]) == [
        "built",
        "later",
    ]


def test_runs_in_other_places_and_threads_are_equal(tmp_path):
    script = 'echo "$PWD/a.py:1: E1 see $PWD/main.go in $PWD, $1/x, file://$2/y, took $$ms $TMPDIR"'
    tool = settings(command=shell(script, "{scratch}", "{root}"), format="text", ignore=[r"\d+ms"])

    def run(name):
        tree = make_tree(tmp_path / name / name, FILES)
        return measure(tree, Definition("tool", tool), Context(tmp_path / name))

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(run, ["one", "two words", "thr.ee", "f+our"]))
    message = "see main.go in {dir}, {scratch}/x, {root}/y, took {ignored} {scratch}/tmp"
    assert [result.findings for result in results] == [[Finding("a.py", 1, 0, "E1", message)]] * 4


def test_a_folder_that_only_resembles_the_project_is_not_masked(rig):
    near = [f"{rig.project}2", f"{rig.project}.bak", f"/mnt{rig.project}"]
    assert said(rig, 'printf "%s\\n" "$@"', *near, "{root}.") == [*near, "{root}."]


@pytest.mark.parametrize(
    ("fatal", "fails"),
    [("E902", True), ("E9*", True), ("E90", False), ("E902: No such*", True), ("E902: x", False)],
)
@pytest.mark.parametrize("findings", [True, False])
def test_fatal_kinds(rig, fatal, fails, findings):
    output, keys = "gone:1:1: E902 No such file", {"fatal_kinds": [fatal], "findings": findings}
    if fails:
        assert "reported E902 at gone:1" in rig.refusal(output, "text", **keys)
    else:
        assert rig.read(output, "text", **keys).counts == {"E902": 1}


def test_counts_by_language_and_files_come_from_the_paths(rig):
    output = "main.go:1: E1 x\na.py:2: E1 x\na.py:2: E1 x\nREADME:1: E2 x\n"
    full, lean = rig.read(output, "text"), rig.read(output, "text", findings=False)
    assert [finding.path for finding in full.findings] == ["README", "a.py", "a.py", "main.go"]
    assert not lean.findings
    for result in (full, lean):
        assert result.counts == {"E1": 3, "E2": 1}
        assert result.counts_by_language == {
            "go": {"E1": 1},
            "other": {"E2": 1},
            "python": {"E1": 2},
        }
        assert result.files == {"go": 1, "python": 2}


def test_what_a_failing_tool_printed_stays_text(rig):
    with pytest.raises(ToolError) as raised:
        rig.run(command=shell(r"printf '\033[31mred\033c\a \377' >&2; exit 3"), format="text")
    assert "  red\\x1bc\\x07 \ufffd\n" in str(raised.value)


def test_a_log_that_cannot_be_kept_does_not_hide_the_failure(rig):
    rig.logs.write_bytes(b"a file is in the way")
    with pytest.raises(ToolError, match=r"(?s)exit code 3.*log could not be kept"):
        rig.run(command=shell("exit 3"), format="text")


def test_an_exit_code_of_the_tools_own_is_answered_with_the_key(rig):
    assert '"ok-exit-codes"' in rig.refusal("a.py:1: C1 x", "text", exit_code=16)
    assert '"ok-exit-codes"' not in rig.refusal("", "text", exit_code=16)


def test_text_that_was_not_read_is_answered_with_the_pattern(rig):
    assert 'set "pattern"' in rig.refusal(">> Issue: B404", "text", exit_code=1)
    assert 'set "pattern"' not in rig.refusal("", "text", exit_code=1)


def test_a_formatter_that_only_checks_is_not_told_to_pass(rig):
    refusal = rig.refusal("would reformat a.py", "tree", exit_code=1)
    assert "must rewrite its copy" in refusal
    assert "empty-exit-codes" not in refusal
