"""`corpora reduce`, with real tools."""

import json
import subprocess
import sys

import pytest

import corpora
from tests.support.scanner import WHOLE, Scanner
from tests.support.tools import shell

SOURCE = '''\
"""A module."""

import os


def first(items=[]):
    return [os.sep, items]


class Shelf:
    size = 3

    def put(self, item, seen={}):
        for each in range(self.size):
            if each:
                seen[each] = item  # TODO
        return seen
'''
OTHERS = {f"pkg/m{number}.py": f"value = {number}\n" for number in range(20)}
RUFF = [
    "ruff",
    "check",
    "--isolated",
    "--no-cache",
    "--output-format=concise",
    "--select=B006",
    "-q",
    ".",
]


@pytest.fixture
def scan(project):
    return Scanner(project, {"pkg/shelf.py": SOURCE, **OTHERS})


def cases(scan, *arguments, expect=0):
    return scan.run("reduce", *arguments, "--json", expect=expect).json["cases"]


def test_the_finding_at_a_place_is_followed_and_not_another_of_its_kind(scan):
    scan.configure(command=RUFF)
    (case,) = cases(scan, "acme/one:pkg/shelf.py:13")
    assert case["files"] == {"pkg/shelf.py": "def put(seen={}):\n    pass\n"}
    assert (case["repo"], case["path"], case["line"], case["kind"]) == (
        "acme/one",
        "pkg/shelf.py",
        13,
        "B006",
    )
    assert case["candidates"] <= 35
    assert cases(scan, "acme/one:pkg/shelf.py:13") == [case]
    assert (
        "There is B006 at pkg/shelf.py:13"
        in scan.run("reduce", "acme/one:pkg/shelf.py:12", expect=2).err
    )


def test_a_finding_keeps_its_cause_though_another_of_its_kind_would_remain(project):
    scan = Scanner(project, {"a.py": "cause\nalways\neffect\n"})
    scan.build(
        "lines = open('a.py').read().splitlines()\n"
        "for n, line in enumerate(lines, 1):\n"
        "    if line == 'always' or (line == 'effect' and 'cause' in lines):\n"
        "        print(f'a.py:{n}: T1 found')"
    )
    (case,) = cases(scan, "acme/one:a.py:3")
    assert case["files"] == {"a.py": "cause\neffect\n"}


def test_a_cell_of_the_grid_becomes_an_example(scan):
    (case,) = cases(scan, "--measurer", "graph", "--kind", "python/imports")
    assert case["files"] == {"pkg/shelf.py": "import os\n"}
    scan.run("reduce", "--measurer", "graph", "--kind", "go/imports", expect=1)
    assert "name what to reduce" in scan.run("reduce", expect=2).err


def test_a_cell_may_be_of_a_data_language(project):
    scan = Scanner(project, {"a.py": "# TODO\n", "b.yaml": "x: 1\n# TODO\n"})
    scan.build("for path in pathlib.Path().glob('[ab].*'): check(path)")
    assert [case["path"] for case in cases(scan, "--kind", "yaml/T1")] == ["b.yaml"]


def test_with_sides_each_kind_that_differs_gets_a_case(scan):
    report = "for n, line in enumerate(open(p), 1): 'range' in line and print(f'{p}:{n}: T2 loop')"
    scan.build(f"for p in files:\n    {report}", "new")
    found = {case["kind"]: case for case in cases(scan, "--new", "./new")}
    assert [(kind, case["line"]) for kind, case in found.items()] == [("T1", 16), ("T2", 14)]
    assert "TODO" in found["T1"]["files"]["pkg/shelf.py"]
    assert (found["T1"]["said"]["new"], len(found["T1"]["said"]["old"])) == ([], 1)
    assert all(len(case["files"]["pkg/shelf.py"].splitlines()) <= 2 for case in found.values())


CRASHES = """
    import ast
    for path in files:
        tree = ast.parse(text := open(path).read())
        if not any(isinstance(n, ast.Import) for n in ast.walk(tree)) and "def" in text:
            {}["another crash"]
        for node in ast.walk(tree):
            if isinstance(node, ast.For): node.missing
"""


@pytest.mark.parametrize("command", [["./tool"], ["./tool", "{file}"]])
def test_a_crash_keeps_its_signature(scan, command):
    scan.configure(command=command)
    scan.build(CRASHES, "new")
    scan.build("for path in files: open(path).read()")
    (case,) = cases(scan, "--new", "./new", expect=3)
    text = case["files"]["pkg/shelf.py"]
    assert (case["kind"], len(case["files"])) == ("crashed", 1)
    assert "AttributeError" in " ".join(case["said"]["new"])
    assert "for " in text
    assert len(text.splitlines()) <= 4


def test_a_formatters_difference(scan):
    scan.configure(form="tree")
    rewrite = (
        "for p in map(pathlib.Path, files): p.write_text(p.read_text().replace('import', 'use'){})"
    )
    scan.build(rewrite.format(""))
    scan.build(rewrite.format(".replace('range', 'R')"), "new")
    (case,) = cases(scan, "--new", "./new")
    assert case["files"] == {"pkg/shelf.py": "range()\n"}
    assert case["said"] == {"old": [], "new": ["rewrites it to:", "  R()"]}


def test_a_rewrite_that_fails_the_tests_is_put_down_to_one_edit(project):
    sources = {"lib/a.sh": "x=1\n", "lib/b.sh": "x=1\n\ny=1\n", "other.sh": "y=1\n"}
    command = shell("sed -i s/1/2/ *.sh")
    verify = shell('! grep -h "y=2" *.sh')
    Scanner(project, sources).configure(
        f'verify = {json.dumps(verify)}\n[corpus."acme/one"]\ndir = "lib"',
        command=command,
        form="tree",
    )
    (case,) = project.run("reduce", "--kind", "broken", "--json", expect=0).json["cases"]
    assert (case["path"], case["line"], case["files"]) == ("lib/b.sh", 3, {"lib/b.sh": "y=1\n"})
    assert case["said"]["new"][0] == "the rewrite at b.sh:3 fails verify: y=2"


def test_a_mypy_case_that_needs_two_files(project):
    library = "import os\n\n\ndef other() -> str:\n    return os.sep\n\n\n"
    library += "def size(n: int) -> int:\n    return n\n"
    user = "from library import other, size\n\n\n"
    user += "def main() -> None:\n    print(other())\n    size('x')\n"
    scan = Scanner(project, {"library.py": library, "user.py": user, "idle.py": "x = 1\n"})
    cache = f"--cache-dir={project.root / 'mypy'}"
    scan.configure(command=[sys.executable, "-m", "mypy", cache, "--show-column-numbers", "."])
    (case,) = cases(scan, "acme/one:user.py:6")
    assert sorted(case["files"]) == ["library.py", "user.py"]
    assert all(len(text.splitlines()) <= 2 for text in case["files"].values())


def test_a_language_with_no_grammar_says_so(project):
    scan = Scanner(project, {"a.zig": "fn main() {\n    let x = 1;\n    todo(); // TODO\n}\n"})
    scan.configure('files = ["*.zig"]', command=["./tool", "{file}"])
    assert "no grammar for a.zig" in scan.run("reduce", "acme/one:a.zig:3", expect=0).out


def test_the_budget_and_an_interrupt_give_the_best_so_far(scan):
    (case,) = cases(scan, "--kind", "T1", "--budget", "1")
    assert (case["ending"], case["candidates"], [*case["files"]]) == ("budget", 1, ["pkg/shelf.py"])

    class Impatient(corpora.Progress):
        def advance(self, name):
            if "bytes" in name and not hasattr(self, "done"):
                self.done = True
                raise KeyboardInterrupt

    result = corpora.reduce(kind="T1", progress=Impatient())
    assert (result.exit_code, [*result.cases[0].files]) == (130, ["pkg/shelf.py"])


def test_a_case_that_a_fresh_run_does_not_confirm_is_not_shown(scan):
    seen = repr(str(scan.project.root / "seen"))
    once = "text = repr([open(p).read() for p in files]) + '\\n'\n"
    once += f"log = open({seen}, 'a+'); log.seek(0)"
    scan.build(f"{once}\nif text not in log.read():\n    log.write(text)\n    {WHOLE}")
    result = scan.run("reduce", "--kind", "T1", "--json", expect=3).json
    assert result["cases"] == []
    assert "may be flaky" in result["failures"][0]["message"]


def test_out_holds_the_origin_the_licence_and_a_replay(scan):
    scan.build("for path in files: open(path).read()", "new")
    scan.run("reduce", "--new", "./new", "--out", "my cases", expect=0)
    folder = scan.project.root / "my cases/1-T1"
    readme = (folder / "README.txt").read_text("utf-8")
    assert all(each in readme for each in (scan.key, "pkg/shelf.py:16", "MIT", "left to do"))
    assert "Permission is hereby granted" in (folder / "licenses/LICENSE").read_text("utf-8")
    replayed = subprocess.run([folder / "replay.sh"], capture_output=True, text=True, check=True)
    assert replayed.stdout == "== old\npkg/shelf.py:1: T1 left to do\n== new\n"
    assert "is not empty" in scan.run("reduce", "--kind", "T1", "--out", "my cases", expect=2).err
