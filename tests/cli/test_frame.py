"""What holds for every command."""

import io
import os
import pty
import re
import signal
import subprocess
import sys

import pytest

import corpora
from corpora.cli import main
from corpora.cli.app import GROUPS
from corpora.reports.screen import Screen, bad
from tests.support.workspaces import COMMAND, run, run_process

HOSTILE = "\x1b[2J\x9b1m\r\n::error::x\n  ::stop-commands::y ##[error]z \u202e[bold]w"


def loaded_by(*arguments):
    code = "import sys, corpora.cli; corpora.cli.main(); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert done.stdout
    return {name.partition(".")[0] for name in done.stderr.split()}


def on_a_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80", **variables}
    process = subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    seen = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):  # noqa: PT011, PT012
        while True:
            seen += terminal.read(4096)
    assert process.wait() == 0
    return seen.decode()


def test_help_loads_nothing_heavy():
    assert not loaded_by("--help") & {"pydantic", "git", "jsonschema", "tree_sitter", "jinja2"}


def test_check_loads_neither_git_nor_a_parser_and_needs_no_cache(project, monkeypatch):
    project.configure('languages = "auto"')
    project.pin("a/b", {"a.py": "f()"})
    run("measure", expect=0)
    project.apply_selection()
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("CORPORA_CACHE_DIR", str(project.root / "unused"))
    assert not loaded_by("check") & {"git", "tree_sitter", "jsonschema", "highspy", "numpy"}
    run("check", expect=0)
    assert not (project.root / "unused").exists()


def test_every_public_name_loads_and_is_documented():
    assert [name for name in corpora.__all__ if not getattr(corpora, name).__doc__] == []
    renamed = {"list": "list_corpora", "audit": "audit_guard"}
    commands = {renamed.get(name, name) for group in GROUPS.values() for name in group}
    assert commands <= set(corpora.__all__)


def test_version_and_completion():
    assert run_process("--version", expect=0).out == f"corpora {corpora.__version__}\n"
    words = {"_CORPORA_COMPLETE": "complete_bash", "COMP_WORDS": "corpora me", "COMP_CWORD": "1"}
    assert run_process(env=os.environ | words).out.split() == ["measure", "merge"]
    words |= {"COMP_WORDS": "corpora measure --pr", "COMP_CWORD": "2"}
    assert run_process(env=os.environ | words).out.split() == ["--prune"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["mesure"], "Did you mean 'measure'"),
        (["measure", "--jobs", "0"], "1 or more"),
        (["measure", "--jobs", "x"], "--jobs"),
        (["fetch", "--timeout", "nan"], "above 0"),
        (["-C", "nowhere", "list"], "-C nowhere"),
    ],
)
def test_bad_usage_is_exit_2_on_stderr(arguments, said):
    ran = run(*arguments, expect=2)
    assert (ran.out, said in ran.err) == ("", True)


def test_dash_c_adds_up_as_gits_does(project):
    project.write("a/b/manifest.json", {"corpora": []})
    assert run("-C", "a", "-C", "", "-C", "b", "list", "--json", expect=0).json == []


def test_a_bug_is_exit_3_with_a_traceback_only_on_request(project, monkeypatch, capsys):
    project.pin("a/b", {})
    monkeypatch.setattr("corpora.runner.file_scope.measure", lambda *_: 1 / 0)
    for arguments in (["measure"], ["measure", "--debug"]):
        assert main(arguments) == 3
        said = capsys.readouterr().err
        assert "a bug in corpora (ZeroDivisionError" in said
        assert ("Traceback" in said) == ("--debug" in arguments)


def test_colour_and_bars_are_for_terminals_only(project):
    project.pin("a/b", {"a.py": "f()"})
    colour = re.compile(r"\x1b\[[0-9;]*m")
    assert "\x1b" not in run_process("measure", env=os.environ | {"FORCE_COLOR": "1"}).text
    shown = on_a_terminal("measure")
    assert colour.search(shown)
    assert "Measuring" in shown
    assert not colour.search(on_a_terminal("measure", NO_COLOR="1"))


def test_foreign_text_stays_text():
    stream = io.StringIO()
    screen = Screen(stream)
    screen.line(HOSTILE)
    screen.line("  ::", "error::x")
    screen.message(bad("error:"), HOSTILE)
    screen.table(["a"], [["::error::x"], [HOSTILE]])
    screen.json({"a": HOSTILE})
    assert not re.search(r"[\x1b\x9b\r\u202e]|^\s*::|##\[", stream.getvalue(), re.M)
    assert "[bold]w" in stream.getvalue()


def test_problems_become_annotations_under_github_actions(project, monkeypatch):
    project.write("in,ner/manifest.json", {"corpora": [], "100%\n::error::x": 1})
    assert "::error file" not in run("-C", "in,ner", "list").err
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.root))
    said = run("-C", "in,ner", "list", expect=2).err
    (command,) = [line for line in said.splitlines() if line.lstrip().startswith("::")]
    assert command.startswith(
        '::error file=in%2Cner/manifest.json,line=3,title=corpora::"100%25%0A'
    )


def test_a_corpus_that_fails_is_annotated_on_its_entry(project, monkeypatch):
    project.pin("a/b", {})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert "::error file=manifest.json,line=4," in run("measure", "--offline", expect=3).err


def test_a_repeated_signal_does_not_cut_the_clean_up_short(monkeypatch):
    cleaned = []

    def interrupted(*_, **__):
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            signal.raise_signal(signal.SIGTERM)
            cleaned.append(True)

    monkeypatch.setattr(corpora, "path", interrupted)
    assert run("path", expect=130).err == "Interrupted. Nothing is half-written.\n"
    assert cleaned == [True]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_terminal_never_breaks_a_path_or_a_command(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("TERM", "xterm")
    stream, log = io.StringIO(), "/logs/" + "x" * 40
    stream.isatty = lambda: True
    Screen(stream).line(f"It failed, as it may. Run `corpora fetch --repair`. Log: {log}", indent=2)
    assert stream.getvalue().splitlines() == [
        "  It failed, as it may. Run",
        "  `corpora fetch --repair`.",
        "  Log:",
        f"  {log}",
    ]


def test_out_may_be_a_pipe():
    assert run_process("schema", "ledger", "--out", "/dev/stderr", expect=0).err.startswith("{")


@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_closed_stream_does_not_change_the_exit_code(project, descriptor):
    project.pin("a/b", {"a.py": ""})
    run_process("fetch", preexec_fn=lambda: os.close(descriptor), expect=0)


def test_a_deleted_current_folder_is_said_so(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert "current folder was deleted" in run("list", expect=2).err


def test_a_bare_string_is_one_value_and_not_its_letters(project):
    project.pin("a/b", {"a.py": "import os\n"})
    result = corpora.audit_relations("a/b", relations="rerun", jobs=1)
    assert [each.name for each in result.results] == ["rerun"]


@pytest.mark.parametrize(
    ("function", "arguments"),
    [("diff", {}), ("compare", {"old": "x"}), ("bisect", {"base": "main"})],
)
def test_a_bad_context_is_refused_before_any_work(tmp_path, function, arguments):
    with pytest.raises(corpora.UsageError, match="from 0 to 100"):
        getattr(corpora, function)(context=-1, root=tmp_path, **arguments)


def test_a_command_for_this_machine_takes_only_the_local_executor(tmp_path):
    for options in ({"shard": "1/2"}, {"executor": "tcp://127.0.0.1:1"}):
        with pytest.raises(corpora.UsageError, match="works on this machine"):
            corpora.run("a/b", root=tmp_path, **options)
    with pytest.raises(corpora.UsageError, match=r"there is no manifest\.json"):
        corpora.run("a/b", root=tmp_path, executor="local")
