"""`--isolate`: the files that make a tool for whole trees crash, and a comparison of the rest."""

import pytest

from tests.support.scanner import Scanner

FILES = {f"m{number:03}.py": "x = 1\n" for number in range(100)}
COUNTED = "open(os.path.dirname(sys.argv[0]) + '/runs', 'a').write('.')\n"
# It reads everything first, so the file that it read last says nothing.
CRASHES = """
texts = {path: open(path).read() for path in files}
for path, text in texts.items():
    if "CRASH" in text: raise ValueError(path)
    if "NEW" in text: print(f"{path}:1: T2 new")
for path in files: check(path)
"""


def scanner(project, **contents):
    scan = Scanner(project, FILES | {f"{name}.py": text for name, text in contents.items()})
    scan.build(COUNTED + CRASHES, "new")
    return scan


def test_the_file_is_named_in_few_runs_and_the_rest_compared(project):
    scan = scanner(project, m037="CRASH # TODO\n", m080="NEW\n")
    assert "add --isolate" in scan.compare(expect=3).out
    (project.root / "runs").unlink()
    result = scan.compare("--isolate", "--exit-zero", "--json", expect=3).json
    assert [each["files"] for each in result["failures"]] == [["m037.py"]]
    assert [(each["status"], each["path"]) for each in result["changes"]] == [("added", "m080.py")]
    assert (result["compared"], result["expected"], result["corpora"][0]["unread"]) == (0, 1, [])
    assert len((project.root / "runs").read_bytes()) <= 12
    project.write("1.json", scan.compare("--isolate", "--json", "--shard", "1/1").stdout)
    assert "1 partly compared" in scan.run("merge", "1.json", expect=3).out


def test_several_files_against_a_baseline(project):
    scan = scanner(project, m000="CRASH # TODO\n", m050="CRASH\n", m099="CRASH\n", m060="# TODO\n")
    scan.bless()
    scan.build(CRASHES)
    result = scan.run("diff", "--isolate", "--json", expect=3).json
    assert result["failures"][0]["files"] == ["m000.py", "m050.py", "m099.py"]
    assert (result["changes"], result["corpora"][0]["newFindings"]) == ([], 1)


def test_a_hang_is_found_from_the_file_that_was_read_last(project):
    scan = Scanner(project, {f"{name}.sh": "true\n" for name in "abde"} | {"c.sh": "sleep 600\n"})
    script = 'echo >> "$0"; for f in *.sh; do sleep 0.02; . "./$f"; done'
    scan.configure('files = ["*.sh"]\ntimeout = 3', command=["sh", "-c", script, "{root}/runs"])
    project.write("quiet", "#!/bin/sh\ncat *.sh > /dev/null\n")
    (project.root / "quiet").chmod(0o755)
    (failure,) = scan.run("compare", "--old", "./quiet", "--isolate", "--json").json["failures"]
    assert (failure["code"], failure["files"]) == ("tool-timeout", ["c.sh"])
    assert len((project.root / "runs").read_bytes()) == 2


@pytest.mark.parametrize("main", ["1 / 0", "for path in files: 1 / 0"])
def test_a_tool_that_always_crashes_blames_no_file(project, main):
    scan = Scanner(project)
    scan.build(main, "new")
    result = scan.compare("--isolate", "--json", expect=3).json
    assert (result["failures"][0]["files"], result["corpora"]) == ([], [])
    assert "--isolate found no" in result["failures"][0]["message"]


def test_repeats_and_timings_hold_for_the_files_that_are_left(project):
    scan = Scanner(project, {"a.py": "# TODO\n", "b.py": "x\n", "c.py": "CRASH\n"})
    flaky = "print('a.py:1: F1', os.urandom(8).hex())\n"
    scan.build(flaky + "for path in files: check(path)")
    scan.build(flaky + CRASHES, "new")
    result = scan.compare("--isolate", "--repeat", "3", "--timings", "--json", expect=3).json
    assert (result["changes"], len(result["flaky"])) == ([], 6)
    assert [len(rounds) for rounds in result["corpora"][0]["cpuSeconds"].values()] == [3, 3]
