"""Whole outputs: what `format = "tree"` writes, and what `format = "stdout"` prints."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.comparison.outputs import diff_outputs
from corpora.documents.formats.baselines import Decoder, Header, encode
from corpora.errors import InvalidDocument
from corpora.model.measurements import Snapshot
from corpora.model.pins import Pin
from corpora.tool.formats.tree import quoted
from tests.support.scanner import Scanner

READ = "for path in files: open(path).read()\n"
WRITE = (READ + "os.makedirs('out', exist_ok=True); pathlib.Path({!r}).write_text({!r})").format
HEADER = Header(Pin("acme/one", "a" * 40), "scan", {"format": "tree"}, "Why")


@pytest.mark.parametrize("command", [["./tool"], ["./tool", "{file}"]])
@pytest.mark.parametrize("path", ["out/meta.json", "x.ast", ".hidden"])
def test_every_file_that_the_tool_writes_counts(scan, path, command):
    long = "".join(f"line {number}\n" for number in range(100))
    scan.configure(form="tree", command=command, more='files = ["a.py"]')
    scan.build(WRITE(path, long + "old\n"))
    scan.bless()
    scan.run("diff", expect=0)
    scan.build(WRITE(path, long + "new\n"), "new")
    patch = f"--- a/acme/one/{path}\n+++ b/acme/one/{path}\n@@ -98,4 +98,4 @@\n"
    patch += " line 97\n line 98\n line 99\n-old\n+new\n"
    assert scan.compare("--format", "patch", expect=1).out == patch
    scan.build(WRITE(path, long + "new\n"))
    assert scan.run("diff", "--format", "patch", expect=1).out == patch


@pytest.mark.parametrize(
    ("action", "code"),
    [
        ("os.chmod('a.py', 0o755)", 1),
        ("os.chmod('a.py', 0o600)", 1),
        ("os.symlink('a.py', 'link')", 1),
        ("open('empty', 'w')", 1),
        ("os.remove('e.py')", 1),
        ("os.mkdir('.x_cache'); open('.x_cache/a', 'w')", 0),
        ("os.mkdir('__pycache__'); open('__pycache__/a', 'w')", 0),
        ("os.mkdir('target'); open('target/CACHEDIR.TAG', 'w'); open('target/a', 'w')", 0),
    ],
)
def test_modes_links_and_empty_files_count_and_caches_do_not(scan, action, code):
    scan.configure(form="tree")
    scan.build(READ)
    scan.build(READ + action, "new")
    scan.compare(expect=code)


def test_a_file_that_setup_made_counts_once_the_tool_changes_it(scan):
    scan.configure("setup = ['touch', 'made.txt']", form="tree")
    scan.build(READ)
    scan.build(WRITE("made.txt", "x"), "new")
    assert [each["path"] for each in scan.compare("--json", expect=1).json["changes"]] == [
        "made.txt"
    ]


@pytest.mark.parametrize("word", ["{file}", "{files}"])
def test_a_formatter_that_skips_a_file_has_not_read_it(scan, word):
    scan.configure(form="tree", command=["./tool", word])
    scan.build(READ)
    scan.build("for path in files: path == 'c.py' or open(path).read()", "new")
    assert scan.compare("--json", expect=1).json["corpora"][0]["unread"] == ["c.py"]


def test_the_headline_counts_the_hunks_and_files_of_the_patch(project):
    text = "".join(f"x{number} = {number}\n" for number in range(40))
    scan = Scanner(project, {"a.py": text, "b.py": text})
    scan.configure(form="tree")
    rewrite = "for p in map(pathlib.Path, files): p.write_text(p.read_text(){})".format
    scan.build(rewrite(".replace(' = ', '=')"))
    scan.build(rewrite(".replace(' = ', '=').replace('=9', '=99').replace('=39', '=0')"), "new")
    assert scan.compare(expect=1).out.endswith("1 of 1 compared; 4 hunks in 2 files\n")
    changes = scan.compare("--json").json["changes"]
    assert [(c["type"], c["line"], c["hunk"]["new"]) for c in changes[:2]] == [
        ("hunk", 10, "x9=99\n"),
        ("hunk", 40, "x39=0\n"),
    ]


def test_a_broken_or_unstable_rewrite_is_named_and_needs_force(scan):
    verify = json.dumps([sys.executable, "-IS", "{file}"])
    scan.configure(f"verify = {verify}\nidempotent = true", form="tree")
    scan.build(READ + "open('b.py', 'a').write('(')")
    said = scan.run("measure", expect=0).err
    assert "its rewrite is broken in b.py" in said
    assert "its rewrite is unstable in b.py" in said
    assert "b.py is broken (SyntaxError: '(' was never closed)" in scan.bless(expect=1).err
    assert not (scan.project.root / "corpora/baselines").exists()
    scan.run("bless", "--reason", "Known", "--force", expect=0)
    scan.build(READ + "open('b.py', 'a').write('[')")
    scan.bless()
    scan.build(READ + "open('c.py', 'a').write('[')")
    scan.bless(expect=1)


def test_a_broken_tree_quotes_what_was_wrong_and_not_the_summary(scan):
    script = (
        "grep -q x b.py || { echo 'E   NameError: x is gone'; echo '1 error in 0.1s'; exit 1; }"
    )
    verify = json.dumps(["sh", "-c", script])
    scan.configure(f"verify = {verify}", form="tree")
    scan.build(WRITE("b.py", "y"))
    assert "NameError: x is gone" in scan.bless(expect=1).err


DUMP = "import ast\nfor p in files: print(ast.dump(ast.parse(open(p).read()), indent=1){})".format


@pytest.mark.parametrize("command", [["./tool"], ["./tool", "{file}"]])
def test_what_a_tool_prints_is_blessed_diffed_and_reduced(project, command):
    scan = Scanner(
        project, {"a.py": "import os\n", "b.py": "x = 1\nwhile x:\n    x = 0\nprint(x)\n"}
    )
    scan.configure(form="stdout", command=command)
    scan.build(DUMP(""))
    scan.bless()
    scan.run("diff", expect=0)
    scan.build(DUMP(".replace('While', 'Loop')"), "new")
    (case,) = scan.run("reduce", "--new", "./new", "--json", expect=0).json["cases"]
    assert list(case["files"]) == ["b.py"]
    assert case["files"]["b.py"].startswith("while ")
    scan.build(DUMP(".replace('While', 'Loop')"))
    out = scan.run("diff", expect=1).out
    assert "\n-  While(\n+  Loop(\n" in out
    assert "1 hunk in 1 file" in out


def test_the_order_of_printed_lines_counts_and_what_is_ignored_does_not(scan):
    scan.configure("ignore = ['took \\d+']", form="stdout")
    scan.build(READ + "print('a', os.getcwd()); print('b took 1')")
    scan.build(READ + "print('a', os.getcwd()); print('b took 2')", "new")
    scan.compare(expect=0)
    scan.build(READ + "print('b took 1'); print('a', os.getcwd())", "new")
    scan.compare(expect=1)
    scan.configure(form="stdout", command=["./tool", "{files}"])
    assert "{file} in place of {files}" in scan.compare(expect=2).err


PIECES = [b"a\n", b"b\n", b"\n", b"c", b" ", b"\t", b"\r\n", b"\xff", b"\\", b"end, findings: 0\n"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join)


@given(st.tuples(st.none() | TEXT, TEXT) | st.tuples(TEXT, st.none()), st.sampled_from(["", "a b"]))
def test_any_output_comes_back_from_a_baseline(texts, path):
    outputs = {path: Snapshot.of(*texts)}
    lines = [line.rstrip() for line in encode(HEADER, [], outputs)]
    decoder = Decoder(lines, "file")
    assert (decoder.header(), decoder.findings(), decoder.outputs) == (HEADER, [], outputs)
    cut = Decoder(lines[:-1], "file")
    cut.header()
    with pytest.raises(InvalidDocument, match="cut short"):
        cut.findings()


@given(TEXT, TEXT, TEXT)
def test_the_patch_turns_one_output_into_the_other(tmp_path_factory, original, old, new):
    sides = [{"a": Snapshot.of(original, text)} for text in (old, new)]
    changes, patch = diff_outputs(*sides, {"a": "changed"})
    assert bool(changes) == bool(patch) == (old != new)
    if patch:
        (file := tmp_path_factory.mktemp("patch") / "a").write_bytes(old)
        text = f"--- a\n+++ a\n{patch['a']}".encode(errors="surrogateescape")
        subprocess.run(["patch", "-s", "--binary", "-F0", file], input=text, check=True)
        assert file.read_bytes() == new


def test_a_baseline_of_version_2_is_matched_by_its_output(project):
    scan = Scanner(project, {"a.py": "a\nb\nc\n"})
    scan.configure(form="tree")
    long = "x" * 200 + "\n"
    scan.build(WRITE("a.py", f"{long}b\nC\n"))
    scan.bless()
    file = project.root / "corpora/baselines/scan/acme+one.txt"
    header = file.read_text("utf-8").partition("\n\n")[0].replace("version 3", "version 2")
    message = f"replaces 3 lines with {quoted(f'{long}b{chr(10)}C{chr(10)}'.encode())}"
    project.write(file, f"{header}\n\na.py:1:0\tchanged\t{message}\nend, findings: 1\n")
    scan.run("diff", expect=0)
    scan.build(WRITE("a.py", f"{long}b\nD\n"))
    scan.run("diff", expect=1)


def test_a_hunk_beside_an_edit_that_both_sides_make_keeps_its_own_line():
    old, new = ({"a": Snapshot.of(b"a\nb\nc\n", text)} for text in (b"A\nb\nc\n", b"A\nB\nc\n"))
    ((change,), _) = diff_outputs(old, new, {"a": "changed"})
    assert (change.status, change.finding.line) == ("added", 2)
