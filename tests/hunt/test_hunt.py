"""`corpora hunt` on tools that only report."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from corpora.search.hunt.tools import Tool
from tests.hunt.stand_ins import bugs, configure, each_file
from tests.runner.test_cluster import cluster  # noqa: F401
from tests.support.tools import shell
from tests.support.workspaces import COMMAND

SOURCES = {
    "app/a.py": "import os\n\n\ndef f():\n    global n\n    n = os.sep\n",
    "app/b.py": "class B:\n    x = 1\n    y = [x, 2]\n",
    "app/c.py": "print(1)\nprint(2)\n",
}
SOUND = each_file("'print' in text and print(f'{path}:1: P1 a print')")
GLOBAL_IN_CLASS = """
import ast
try: tree = ast.parse(text)
except SyntaxError: continue
def visit_class(node):
    if any(isinstance(each, ast.Global) for each in node.body): node.missing
[visit_class(node) for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
"""


@pytest.fixture(autouse=True)
def corpus(project):
    project.pin("acme/shop", SOURCES)


def test_a_crash_that_no_real_file_causes_is_found_once_and_reduced(project, hunt):
    configure(project, each_file(GLOBAL_IN_CLASS))
    (bug,) = hunt("--json", "--out", "bugs", batches=1, size=250, expect=1).json["bugs"]
    assert (bug["check"], bug["signature"]) == (
        "crash",
        "AttributeError in visit_class of <string>",
    )
    assert bug["count"] > 1
    (text,) = bug["case"]["files"].values()
    assert text.split() == ["class", "B:", "global", "n"]
    assert (bug["case"]["repo"], bug["case"]["license"]) == ("acme/shop", "MIT")
    assert bug["case"]["path"] in SOURCES
    folder = project.root / bug["case"]["folder"]
    markdown = (folder / "bug.md").read_text()
    assert f"```python\n{text.rstrip()}\n```" in markdown
    assert "AttributeError: 'ClassDef' object" in markdown
    replayed = subprocess.run(["sh", folder / "replay.sh"], capture_output=True, text=True)
    assert "AttributeError" in replayed.stderr


def test_a_sound_tool_passes_and_is_told_what_was_tried(project, hunt):
    configure(project, SOUND, 'relations = ["crlf"]')
    report = hunt("--json", batches=4, expect=0).json
    assert (report["bugs"], report["unconfirmed"]) == ([], [])
    assert (report["tried"]["realFiles"], report["tried"]["mutants"]) == (3, 30)
    assert report["tried"]["checks"].keys() == {"report", "rerun", "crlf"}
    assert "Tried 3 real files and 0 mutants" in hunt(expect=0).out


def test_a_seed_gives_the_same_inputs_in_order_and_shards_divide_them(project, hunt, monkeypatch):
    def inputs(*arguments):
        seen.clear()
        hunt(*arguments, batches=2, expect=0)
        return list(dict.fromkeys(seen))

    def recorded(tool, files):
        seen.append(tuple(files.items()))
        return report(tool, files)

    seen, report = [], Tool.report
    monkeypatch.setattr(Tool, "report", recorded)
    configure(project, SOUND)
    real, first, second = inputs("--seed", "5")
    assert inputs("--seed", "5", "--shard", "1/2") == [real, first]
    assert inputs("--seed", "5", "--shard", "2/2") == [real, second]
    assert first not in inputs("--seed", "6")


@pytest.mark.parametrize("files", [(), ("{files}",)])
def test_one_crash_does_not_hide_another(project, hunt, files):
    body = "if 'global' in text: {}['k']\nif 'class' in text: os.abort()"
    configure(project, each_file(body, *files))
    found = bugs(hunt("--json", expect=1))
    assert found.keys() == {("crash", "KeyError in <module> of <string>"), ("crash", "status -6")}
    assert max(map(len, found.values())) < 22


def test_each_hang_is_a_bug_of_its_own(project, hunt):
    project.pin("acme/shop", {"a.py": "spin\n", "b.py": "loop\n", "c.py": "x = 1\n"})
    hang = shell('if grep -qE "spin|loop" "$1"; then sleep 60; fi', "{file}")
    configure(project, hang, "file-timeout = 0.3")
    assert bugs(hunt("--json", "--jobs", "3", expect=1)) == {
        ("hang", "timeout on spin"): "spin",
        ("hang", "timeout on loop"): "loop",
    }


def test_an_admitted_error_is_a_bug_but_a_refusal_or_a_quotation_is_none(project, hunt):
    project.pin("acme/shop", SOURCES | {"app/d.py": "x = 'Internal failure'\n"})
    body = """
    print(f"{path}:1: Q1 {text.splitlines()[:1]}")
    if "global" in text: print(f"{path}: INTERNAL ERROR: no scope for 'n'", file=sys.stderr)
    if "class" in text: print(f"error: {path} is not supported", file=sys.stderr)
    """
    configure(project, each_file(body))
    found = bugs(hunt("--json", expect=1))
    assert found == {("internal-error", "INTERNAL ERROR: no scope for _"): "global n"}


def test_a_traceback_that_the_tool_quotes_from_a_file_is_no_crash(project, hunt):
    quoted = '"""\nTraceback (most recent call last):\nKeyError: 1\n"""\n'
    project.pin("acme/shop", SOURCES | {"app/d.py": quoted})
    configure(project, each_file("print(text, file=sys.stderr)"))
    hunt(expect=0)


def test_only_a_crash_counts_on_a_mutant_that_is_cut_off(project, hunt):
    body = """
    try: compile(text, path, "exec")
    except SyntaxError as error:
        print(f"{path}: internal error", file=sys.stderr)
    assert "m0_" not in path
    """
    configure(project, each_file(body, "{files}"))
    found = bugs(hunt("--json", "--shard", "3/3", batches=3, expect=1))
    assert [check for check, _ in found] == ["crash"]


def test_a_result_that_differs_between_runs_is_a_bug(project, hunt):
    configure(
        project, each_file("'global' in text and print(f'{path}:1: R1 {os.urandom(8).hex()}')")
    )
    assert bugs(hunt("--json", expect=1)) == {("flaky", "R1"): "global n"}


def test_only_a_declared_relation_is_a_bug(project, hunt):
    command = each_file("[print(f'{path}:1: P1 a print') for _ in range(text.count('print'))]")
    configure(project, command, 'relations = { comments = ["Q*"] }')
    hunt("--shard", "3/3", batches=3, expect=0)
    configure(project, command, 'relations = ["comments"]')
    assert bugs(hunt("--json", "--shard", "3/3", batches=3, expect=1)) == {
        ("relation", "comments P1"): "print()"
    }


def test_a_crash_that_no_fresh_run_shows_is_no_pass(project, hunt):
    project.pin("acme/shop", {"a.py": "x = 1\n"})
    once = 'cat a.py >/dev/null; if mkdir "$1" 2>/dev/null; then kill -SEGV $$; fi'
    configure(project, shell(once, "{root}/crashed"), 'sandbox = { write = ["{root}"] }')
    result = hunt("--json", expect=3).json
    assert (result["ok"], result["bugs"], len(result["unconfirmed"])) == (False, [], 1)


@pytest.mark.parametrize("files", [(), ("{file}",)])
def test_a_crash_that_only_the_second_run_has_is_a_bug(project, hunt, files):
    crash = 'if grep -qs global ${1:-app/*} && [ "$PYTHONHASHSEED" = 1 ]; then kill -SEGV $$; fi'
    configure(project, shell(crash, *files))
    (bug,) = hunt("--json", expect=1).json["bugs"]
    assert (bug["check"], bug["case"]["runs"]) == ("crash", 2)
    assert [text.strip() for text in bug["case"]["files"].values()] == ["global n"]


def test_a_crash_on_the_changed_files_of_a_relation_is_a_bug(project, hunt):
    project.pin("acme/shop", {"a.py": "x = 1\n"})
    crash = "if grep -qs \"$(printf '\\r')\" *.py; then kill -SEGV $$; fi"
    configure(project, shell(crash), 'relations = ["crlf"]')
    found = bugs(hunt("--json", "--shard", "3/3", batches=3, expect=1))
    assert found.keys() == {("crash", "status -11")}


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (each_file("{}[0]"), "fails even on an empty file"),
        (each_file("sys.exit(2)"), "exit code 2"),
        (["no-such-tool"], "was not found"),
        (["true"], "read no source file"),
    ],
)
def test_a_tool_that_does_not_work_neither_passes_nor_has_a_bug(project, hunt, command, said):
    configure(project, command)
    ran = hunt(expect=3)
    assert said in ran.err
    assert "bug-" not in ran.text


def test_mutants_and_cases_keep_to_the_scope_of_a_corpus(project, hunt):
    project.pin("acme/shop", SOURCES | {"app/skip.py": "boom = 1\n", "other.py": "boom = 2\n"})
    scope = '[corpus."acme/shop"]\ndir = "app"\ninclude = ["/app/a.py", "/app/b.py"]'
    configure(
        project, each_file("'boom' in text and os.abort()\nassert '# note' not in text"), scope
    )
    (bug,) = hunt("--json", batches=1, expect=1).json["bugs"]
    assert [Path(path).parent.name for path in bug["case"]["files"]] == ["app"]


def test_a_known_bug_is_listed_and_fails_nothing(project, hunt):
    def judge(*arguments, expect):
        return project.run("judge", *arguments, "--as", "wrong", "--reason", "Filed", expect=expect)

    configure(project, each_file("assert 'global' not in text"))
    assert "no last hunt" in judge("bug-0", expect=2).err
    saved = hunt("--json", expect=1).json
    (bug,) = saved["bugs"]
    assert f'Did you mean "{bug["id"]}"' in judge(bug["id"][:-1], expect=2).err
    judge(bug["id"], expect=0)
    project.pin("acme/other", {"z.py": "global q\n"})
    configure(project, each_file("pass\nassert 'global' not in text"))
    (again,) = hunt("acme/other", "--json", expect=0).json["bugs"]
    assert (again["id"], again["known"]) == (bug["id"], "Filed")

    shutil.rmtree(project.root / "corpora/verdicts")
    project.write("saved.json", saved)
    (verdict,) = judge(bug["id"], "--from", "saved.json", "--json", expect=0).json["verdicts"]
    assert (verdict["repo"], verdict["of"]) == ("acme/shop", "bug")
    assert "no result of" in judge(bug["id"], "--from", "manifest.json", expect=2).err


def test_a_cluster_finds_and_reduces_a_bug_of_the_mutants(project, hunt, cluster):  # noqa: F811
    cluster.add_workers("one")
    configure(
        project, each_file("'# note' in text and print(path, 'internal error', file=sys.stderr)")
    )
    found = bugs(hunt("--json", "--executor", cluster.address, batches=1, expect=1))
    assert found.keys() == {("internal-error", "internal error")}
    assert len(found["internal-error", "internal error"]) < 30
    assert not list(project.cache.glob("*@*"))


def test_an_interrupt_gives_the_results_so_far(project):
    configure(project, each_file("assert 'global' not in text"))
    command = [*COMMAND, "hunt", "--json", "--jobs", "1"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell starts its background jobs with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert b"found bug-" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, report["interrupted"], len(report["bugs"])) == (130, True, 1)


def test_the_minutes_end_a_hunt_and_must_be_positive(project):
    configure(project, SOUND)
    assert "found no bug" in project.run("hunt", "--minutes", "0.001", expect=0).out
    for minutes in ("0", "-1", "nan"):
        assert "--minutes" in project.run("hunt", "--minutes", minutes, expect=2).err


def test_text_from_a_tool_stays_text_in_markdown(project, hunt):
    configure(project, each_file("if 'global' in text: raise ValueError('<b>@ann ``` \\x1b[2J')"))
    markdown = hunt("--format", "markdown", expect=1).out
    assert "## ValueError: &lt;b&gt;@&#8288;ann" in markdown
    assert "````console" in markdown
    assert "\x1b" not in markdown
