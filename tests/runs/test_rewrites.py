"""Tools that rewrite files: the diff of their outputs, `idempotent` and `verify`."""

import itertools
import json
import os
import sys
import tempfile

import pytest

from corpora.system import files as files_module
from corpora.tool.hunks import hunks
from tests.support.repos import git
from tests.support.scanner import FILES, Scanner


def rewriting(old, new):
    return (
        f"for p in map(pathlib.Path, files): p.write_text(p.read_text().replace({old!r}, {new!r}))"
    )


def findings(scan):
    """The kind and path of what the tool finds, beside plain rewrites."""
    scan.build("for path in files: open(path).read()", "idle")
    result = scan.run("compare", "--old", "./idle", "--json").json
    assert result["failures"] == []
    return [(c["kind"], c["path"]) for c in result["changes"] if c["kind"] != "changed"]


def test_the_patch_goes_from_the_old_output_to_the_new(project):
    lines = "".join(f"line {number}\n" for number in range(30))
    scan = Scanner(project, {"a.py": f"x=1\n{lines}y=2", "b.py": "x=1\n", "same.py": "z\n"})
    scan.configure(form="tree")
    scan.build(rewriting("x=", "x = "))
    scan.build(f"{rewriting('x=', 'x = ')}\n{rewriting('y=', 'y = ')}\nos.remove('b.py')", "new")
    assert scan.compare("--json", expect=1).json["corpora"][0]["patch"] == {
        "a.py": "@@ -29,4 +29,4 @@\n line 27\n line 28\n line 29\n-y=2\n"
        "\\ No newline at end of file\n+y = 2\n\\ No newline at end of file\n",
        "b.py": "@@ -1 +0,0 @@\n-x = 1\n",
    }


@pytest.mark.parametrize("command", [["./tool"], ["./tool", "{file}"], ["./tool", "{files}"]])
def test_a_second_run_that_changes_more_is_unstable(scan, command):
    scan.configure("idempotent = true", command=command, form="tree")
    scan.build(rewriting("x =", "x  ="))
    assert findings(scan) == []
    scan.build(rewriting("1", "1 + 1"))
    assert findings(scan) == [("unstable", "b.py")]


def test_a_tool_that_cannot_read_its_own_output(scan):
    scan.build(f"for path in files: assert '?' not in open(path).read()\n{rewriting('1', '?')}")
    scan.configure("idempotent = true", command=["./tool", "{file}"], form="tree")
    assert findings(scan) == [("unstable", "b.py")]
    scan.configure("idempotent = true", form="tree")
    assert "on its own output" in scan.run("measure", expect=3).err


@pytest.mark.parametrize("form", ["tree", "text"])
def test_verify_of_each_changed_file(project, form):
    scan = Scanner(project, FILES | {"broken.py": "x = 1 +\n"})
    verify = json.dumps([sys.executable, "-IS", "{file}"])
    scan.configure(f"verify = {verify}", form=form)
    scan.build(rewriting("1", "("))
    assert "the rewrite of broken.py cannot be checked" in scan.run("measure", expect=3).err
    scan.configure(f'verify = {verify}\n[corpus."acme/one"]\nexclude = ["broken.py"]', form=form)
    assert findings(scan) == [("broken", "b.py")]
    scan.configure('verify = ["cmp", "-n", "4", "{original}", "{file}"]', form=form)
    assert findings(scan) == []
    scan.build(rewriting("y =", "z ="))
    assert findings(scan) == [("broken", "c.py")]


def test_verify_of_the_tree_has_what_setup_made(project):
    scan = Scanner(project, {"a.py": "from b import x\n", "b.py": "x = 1\n"})
    verify = json.dumps([sys.executable, "-BS", "-c", "open('made'); import a"])
    scan.configure(f"setup = ['touch', 'made']\nverify = {verify}", form="tree")
    scan.build(rewriting("= 1", "= 2"))
    assert findings(scan) == []
    scan.build(rewriting("x =", "y ="))
    assert findings(scan) == [("broken", "")]
    scan.configure("verify = ['no-such-program']", form="tree")
    assert "no-such-program was not found" in scan.run("measure", expect=3).err


@pytest.mark.parametrize(
    ("edits", "edit"),
    [*itertools.product([30, 40, 400], [[b"y\n"], [], [b"y\n", b"y\n"]]), (1500, [b"y\n"])],
)
def test_separate_edits_in_a_repetitive_file_count_apart(edits, edit):
    block = [b"a\n", b"b\n", b"c\n"]
    old, new = [b"x\n", *block] * edits, [*edit, *block] * edits
    assert len(list(hunks(old, new))) == edits


def test_a_tree_that_is_1100_folders_deep(project):
    scan = Scanner(project)
    origin, deep = project.remotes.path("acme/one"), "d/" * 1100 + "deep.py"
    blob = git(origin, "rev-parse", "HEAD:b.py")
    git(origin, "update-index", "--add", "--cacheinfo", f"100644,{blob},{deep}")
    git(origin, "commit", "-qm", "deep")
    sha = git(origin, "rev-parse", "HEAD")
    manifest = project.read("manifest.json")
    manifest["corpora"][0]["sha"] = sha
    project.write("manifest.json", manifest)
    shell = ["sh", "-c", 'cat a.py; echo y >> "$0"; echo z > "$0".made.py', deep]
    scan.configure("setup = ['true']", command=shell, form="tree")
    try:
        assert scan.run("measure", "--json", expect=0).json["corpora"][0]["total"] == 2
        scan.run("verify", expect=0)
    finally:
        files_module.remove_tree(project.cache)


def test_a_socket_fits_in_the_tools_temporary_folder(scan, tmp_path, monkeypatch):
    (long := tmp_path / ("x" * 60)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long))
    manager = "multiprocessing.get_context('fork').Manager().shutdown()"
    scan.build(f"import multiprocessing\n{manager}\ncheck('a.py')")
    scan.run("measure", expect=0)


def test_two_paths_that_the_disk_takes_for_one_are_refused(project, monkeypatch):
    scan = Scanner(project, FILES | {"A.py": "other\n"})
    scan.run("measure", expect=0)
    real = os.path.lexists
    monkeypatch.setattr(
        files_module.os.path,
        "lexists",
        lambda p: real(p) or (str(p).endswith("/a.py") and real(f"{str(p)[:-4]}A.py")),
    )
    assert '"A.py" and "a.py" are one file' in scan.run("measure", expect=3).err
