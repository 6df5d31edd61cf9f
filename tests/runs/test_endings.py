"""How a run ended is part of its result."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from corpora.system import commands
from corpora.tool.stderr import crash_line
from tests.support.scanner import WHOLE
from tests.support.tools import executable
from tests.support.waiting import alive, wait_for
from tests.support.workspaces import COMMAND

CRASHES = [
    "Traceback (most recent call last):",
    "  + Exception Group Traceback (most recent call last):",
    "Fatal Python error: Segmentation fault",
    "thread 'main' panicked at src/main.rs:2:5:",
    "thread '<unnamed>' (4711) panicked at src/lib.rs:9:1:",
    "thread 'main' has overflowed its stack",
    "panic: runtime error: index out of range [5] with length 0",
    "fatal error: all goroutines are asleep - deadlock!\n\ngoroutine 1 [chan receive]:",
    'Exception in thread "pool-1-thread-3" java.lang.NullPointerException',
    "Node.js v20.1.0",
    "TypeError: x is not a function\n    at run (/tool/index.js:3:9)",
    "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory",
    "Unhandled exception. System.NullReferenceException: Object reference not set",
    "==12==ERROR: AddressSanitizer: heap-use-after-free on address 0x602",
    "WARNING: ThreadSanitizer: data race (pid=9)",
    "lex.c:3:5: runtime error: signed integer overflow",
    "terminate called after throwing an instance of 'std::bad_alloc'",
    "Segmentation fault",
    "Aborted (core dumped)",
    "Killed",
    "bash: line 1:  4711 Segmentation fault      (core dumped) tool a.py",
    "run.sh: line 3: 4711 Killed: 9               tool",
    "find: 'tool' terminated by signal 11",
    "xargs: tool: terminated by signal 6",
    "sh: 1: tool: not found",
    "\x1b[31mpanic: \x1b[0mboom",
]
HARMLESS = [
    "a.py:3: E1 do not print 'Traceback (most recent call last):'",
    '    print("panic: no")',
    "fatal error: too many errors emitted, stopping now",
    "Killed 3 mutants",
    "Aborted transactions: 0",
    "warning: Segmentation fault handlers are off",
    "TypeError: is a name that this rule checks",
]


@pytest.mark.parametrize("text", CRASHES + HARMLESS)
def test_the_usual_crashes(tmp_path, text):
    (tmp_path / "err").write_text(f"starting\n{text}\ndone\n", encoding="utf-8")
    assert bool(crash_line(tmp_path / "err", None)) == (text in CRASHES)


@pytest.mark.parametrize("before", [0, 2**20 - 5, 2**21])
def test_a_crash_is_found_anywhere_in_a_long_stderr(tmp_path, before):
    noise = "noise\n" * 400_000
    (tmp_path / "err").write_text(f"{noise[:before]}\npanic: boom\n{noise}", encoding="utf-8")
    assert crash_line(tmp_path / "err", None) == "panic: boom"


def test_an_exception_in_a_task_group_fails(scan):
    group = """
        import asyncio
        async def broken(): 1 / 0
        async def main():
            async with asyncio.TaskGroup() as group: group.create_task(broken())
        for path in files: check(path)
        asyncio.run(main())
    """
    scan.build(group)
    assert "ZeroDivisionError" in scan.run("measure", expect=3).err


def test_a_panic_with_exit_code_zero_fails(scan):
    scan.build(f"""{WHOLE}\nprint("thread 'main' panicked at a.rs:1:1:", file=sys.stderr)""")
    assert "panicked" in scan.run("measure", expect=3).err
    scan.configure("crash-patterns = ['^BUG']")
    scan.run("measure", expect=0)
    scan.build(f"{WHOLE}\nprint('BUG: oh', file=sys.stderr)")
    scan.run("measure", expect=3)


def test_a_crash_behind_find_fails(scan):
    scan.configure(command=["sh", "-c", "find . -name '*.py' -exec \"$0\" {} +", "{root}/tool"])
    scan.bless()
    scan.build(f"{WHOLE}\nos.kill(os.getpid(), 11)")
    assert "terminated by signal 11" in scan.run("diff", expect=3).out


def test_a_traceback_that_setup_recovers_from_is_no_crash(scan):
    scan.configure("setup = ['sh', '-c', 'echo \"Traceback (most recent call last):\" >&2']")
    scan.run("measure", expect=0)


def test_a_tool_that_opens_dev_stdout_for_each_file_loses_nothing(scan):
    scan.build("for p in files[:4]: print(f'{p}:1: T1 x', file=open('/dev/stdout', 'w'))")
    scan.run("measure", expect=0)
    assert scan.status()["edgesByKind"] == {"T1": 4}


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
@pytest.mark.parametrize("each_line", [True, False])
def test_node_may_exit_before_its_output_has_drained(scan, each_line):
    lines = "Array.from(Array(60000), (_, n) => 'a.py:' + (n + 1) + ': T1 left to do, once more')"
    write = (
        f"{lines}.forEach(l => console.log(l))"
        if each_line
        else f"console.log({lines}.join('\\n'))"
    )
    # Like a formatter, it has nothing to say of a copy in which it has run before.
    once = "if (fs.existsSync('done')) process.exit(0); fs.writeFileSync('done', '')"
    scan.configure(command=["node", "-e", f"{once}; {write}; process.exit(1)"])
    scan.run("measure", expect=0)
    assert scan.status()["edgesByKind"] == {"T1": 60000}


def test_output_that_cannot_be_saved_fails(scan, monkeypatch):
    real = commands._Capture.__init__
    full = Path("/dev/full")
    monkeypatch.setattr(commands._Capture, "__init__", lambda self, _: real(self, full))
    assert os.strerror(errno.ENOSPC) in scan.run("measure", expect=3).err


def test_a_disk_that_the_tool_filled_fails(scan, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "the disk is full" in scan.run("measure", expect=3).err


def test_no_output_and_an_error_is_not_an_empty_result(scan):
    reads = "for path in files: open(path).read()"
    scan.configure(form="json")
    scan.build(f"{reads}\nprint('warning: two rules clash', file=sys.stderr)")
    scan.bless()
    scan.build(f"{reads}\nprint('fatal: no config', file=sys.stderr)")
    assert "fatal: no config" in scan.bless(expect=3).err


def test_another_exit_code_with_equal_findings_differs(scan):
    scan.bless()
    scan.build(f"{WHOLE}\nsys.exit(1)", "new")
    assert scan.compare("--json", expect=1).json["corpora"][0]["exitCodes"] == {"old": 0, "new": 1}
    shutil.copy(scan.project.root / "new", scan.project.root / "tool")
    assert "the exit code was 0, and is now 1" in scan.run("diff", expect=1).out


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_stderr_of_one_side_stands_at_the_top(scan, form):
    both = f"{WHOLE}\nprint(f'done in 0.{{os.getpid()}}s in {{os.getcwd()}}', file=sys.stderr)"
    scan.build(both)
    scan.build(f"{both}\nprint('plug-in not loaded', file=sys.stderr)", "new")
    out = scan.compare("--format", form, expect=0).out
    assert "only the new side printed this on stderr" in out
    assert "plug-in not loaded" in out[:400]
    assert "done in" not in out


def test_merged_shards_keep_how_the_runs_differ(scan):
    scan.build("check('a.py'); check('d.py'); sys.exit('oops')", "new")
    scan.project.write("1.json", scan.compare("--shard", "1/1", "--json", expect=1).stdout)
    assert scan.run("merge", "1.json", "--json", expect=1).json == scan.compare("--json").json


def test_both_streams(scan):
    scan.build(f"{WHOLE}\nprint('b.py:1: T2 syntax', file=sys.stderr)")
    scan.configure('stream = "both"')
    scan.run("measure", expect=0)
    assert scan.status()["edgesByKind"] == {"T1": 2, "T2": 1}


def test_after_sigkill_the_tool_ends_and_gc_removes_its_copy(scan, tmp_path, monkeypatch):
    executable(scan.project.root / "tool", f"echo $$ > {tmp_path}/pid; exec sleep 600")
    scan.configure(f'sandbox.write = ["{tmp_path}"]')
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "corpora-of-someone-else").mkdir()
    process = subprocess.Popen([*COMMAND, "measure"])
    tool = int(wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_bytes()))
    assert scan.run("gc", "--json", expect=0).json["removed"] == []
    process.send_signal(signal.SIGKILL)
    process.wait()
    wait_for(lambda: not alive(tool))
    assert [each["kind"] for each in scan.run("gc", "--json").json["removed"]] == ["copy"]
    assert [each.name for each in tmp_path.glob("corpora-*")] == ["corpora-of-someone-else"]


def test_a_daemon_that_holds_the_pipes_does_not_hold_up_the_run(tmp_path):
    code = """if True:
        import subprocess
        print(subprocess.Popen(["sleep", "600"], start_new_session=True, close_fds=False).pid)
    """
    log, env = tmp_path / "log", os.environ
    ended = commands.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=env, stdout=log, stderr=log, timeout=300
    )
    os.kill(int(log.read_bytes()), signal.SIGKILL)
    assert (ended.status, ended.timed_out) == (0, False)
