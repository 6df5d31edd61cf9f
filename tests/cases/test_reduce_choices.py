"""What `corpora reduce` keeps, and how it copes with hangs and flaky crashes."""

from itertools import count

import pytest

import corpora
from corpora.model.results import SideResult
from corpora.reports.cases import remarks
from corpora.search import probes
from tests.support.scanner import WHOLE, Scanner
from tests.support.tools import executable

SOURCE = """\
import os


class Error(Exception):
    size = 3

    def __init__(self):
        self.size = 4  # TODO

    def __reduce__(self):
        return os.sep, self.size
"""


@pytest.fixture
def scan(project):
    return Scanner(project, {"a.py": SOURCE, "b.py": "def __reduce__(): pass\n"})


def only_case(scan, *arguments, expect=0):
    (case,) = scan.run("reduce", *arguments, "--json", expect=expect).json["cases"]
    return case


def test_keep_keeps_the_lines_that_match_in_the_files_that_are_needed(scan):
    case = only_case(scan, "--kind", "T1", "--keep", "def __reduce__", "--keep", "^class")
    lines = [line.strip() for line in case["files"].pop("a.py").splitlines()]
    assert {"class Error(Exception):", "def __reduce__(self):"} <= set(lines)
    assert (case["files"], "import os" in lines) == ({}, False)
    assert "matches no line" in scan.run("reduce", "--kind", "T1", "--keep", "typo").err
    assert "no regular expression" in scan.run("reduce", "--kind", "T1", "--keep=(", expect=2).err


def test_the_users_test_is_a_further_condition(scan):
    executable(scan.project.root / "check.sh", 'grep -q "$1" a.py')
    text = only_case(scan, "--kind", "T1", "--test", "./check.sh os.sep")["files"]["a.py"]
    assert ("os.sep" in text, "TODO" in text, "size" in text) == (True, True, False)
    refused = scan.run("reduce", "--kind", "T1", "--test", "echo no luck; exit 7", expect=2)
    assert "exited with 7 (no luck)" in " ".join(refused.err.split())


def test_two_measurers_with_files_in_scope_that_only_one_has(scan):
    scan.configure(
        '[measurers.quiet]\ncommand = ["./tool"]\nformat = "text"\n'
        '[corpus."acme/one".measurers.quiet]\npaths = ["b.py"]'
    )
    case = only_case(scan, "scan", "quiet", "acme/one:a.py:8", expect=1)  # a.py is unread.
    assert ([*case["files"]], case["said"]["new"]) == (["a.py"], [])
    assert "two sides" in scan.run("reduce", "scan", "acme/one:a.py:8", expect=2).err


@pytest.fixture
def hangs(monkeypatch):
    """The limit of each run of a search that timed out."""
    limits, run_side = [], probes.run_side

    def watched(worker, tree, side, **wanted):
        result = run_side(worker, tree, side, **wanted)
        if probes.timed_out(result):
            settings = side.definition.settings
            limits.append(min(settings.timeout, settings.file_timeout))
        return result

    monkeypatch.setattr(probes, "run_side", watched)
    monkeypatch.setattr(probes, "time_limit", lambda seconds: 0.3 + 2 * seconds)
    return limits


@pytest.mark.parametrize("command", [["./tool"], ["./tool", "{file}"]])
def test_a_candidate_that_hangs_does_not_cost_the_whole_timeout(project, hangs, command):
    scan = Scanner(project, {"a.py": "guard\nTODO\n"})
    scan.configure("file-timeout = 8" if command[1:] else "timeout = 8", command=command)
    scan.build(f"import time\n'guard' in open('a.py').read() or time.sleep(60)\n{WHOLE}")
    (case,) = corpora.reduce(kind="T1").cases
    assert case.files == {"a.py": b"guard\nTODO\n"}
    assert 0 < max(hangs) < 8


def isolated(project, main, timeout):
    files = {f"m{number}.py": "pass\n" for number in range(4)}
    scan = Scanner(project, files | {"m1.py": "odd\n", "m2.py": "BOOM\n"})
    scan.configure(f"timeout = {timeout}")
    scan.build(f"import time\ntexts = [open(path).read() for path in files]\n{main}", "new")
    return corpora.compare(new="./new", isolate=True).corpora[0].isolated


def test_isolating_a_hang_takes_its_limit_from_the_other_side(project, hangs):
    assert isolated(project, "'odd\\n' in texts and time.sleep(60)", 3) == ["m1.py"]
    assert 0 < max(hangs) < 3


def test_isolating_a_crash_does_not_blame_a_slow_file(project, monkeypatch):
    monkeypatch.setattr(probes, "time_limit", lambda seconds: 0.4)
    main = "assert 'BOOM\\n' not in texts\n'odd\\n' in texts and time.sleep(0.5)"
    assert isolated(project, main, 60) == ["m2.py"]


@pytest.mark.parametrize(("stops", "reproduced"), [(False, 5), (True, 0)])
def test_a_flaky_crash_keeps_its_case_and_says_how_often(project, monkeypatch, stops, reproduced):
    scan = Scanner(project, {"a.py": "one\ntwo\nsep\nthree\n", "b.py": "pass\n"})
    scan.configure(command=["./tool", "{file}"])
    scan.build("for path in files: assert 'sep' not in open(path).read()")
    turns, run_side, searching = count(), probes.run_side, [True]

    class Watcher(corpora.Progress):
        def start(self, action, total):
            self.action = action

        def finish(self):
            searching[0] = self.action != "Reducing"

    def every_other_time(*arguments, **wanted):
        if next(turns) % 2 or (stops and not searching[0]):
            return SideResult()
        return run_side(*arguments, **wanted)

    monkeypatch.setattr(probes, "run_side", every_other_time)
    (case,) = corpora.reduce("acme/one:a.py", kind="crashed", progress=Watcher()).cases
    assert (case.files, case.reproduced, case.runs) == ({"a.py": b"sep\n"}, reproduced, 10)
    assert f"in {reproduced} of 10 fresh runs" in " ".join(remarks(case))
    assert "AssertionError" in case.said["new"][0]


def formatter(project, text, change):
    scan = Scanner(project, {"a.py": text})
    scan.configure(form="tree")
    rewrite = "for p in map(pathlib.Path, files): p.write_bytes(p.read_bytes(){})"
    scan.build(rewrite.format(".replace(b'=', b':=')"))
    scan.build(rewrite.format(f".replace(b'=', b':='){change}"), "new")
    return scan


@pytest.mark.parametrize(("line", "kept"), [(1, "one\n"), (3, "two\n"), (5, "two_more\n")])
def test_a_formatters_case_keeps_the_chosen_hunk(project, line, kept):
    text = "one(1)\npass\ntwo(2)\npass\ntwo_more(3)\n"
    scan = formatter(project, text, ".replace(b'one', b'ONE').replace(b'two', b'TWO')")
    case = only_case(scan, f"acme/one:a.py:{line}", "--new", "./new")
    assert case["files"]["a.py"].replace("()", "") == kept


@pytest.mark.parametrize(
    ("change", "shown"),
    [(".replace(b'\\n', b'\\r\\n')", "\\r"), (".rstrip()", "\\ No newline at end of file")],
)
def test_a_difference_in_line_ends_is_shown(project, change, shown):
    scan = formatter(project, "x = 1\ny = 2\n", change)
    assert shown in scan.run("reduce", "--new", "./new", expect=0).out


def test_a_hunk_does_not_turn_into_another_on_its_line(project):
    change = ".replace(b'a(b)', b'a[b]').replace(b'a()', b'A()').replace(b'b\\n', b'B\\n')"
    scan = formatter(project, "pass\na(b)\n", change)
    assert only_case(scan, "--new", "./new")["files"] == {"a.py": "a(b)\n"}
