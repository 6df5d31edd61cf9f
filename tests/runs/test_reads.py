"""Which files a tool read, and what follows from that."""

import os
import shutil
import subprocess
import tempfile

import pytest

from corpora.tool import reads
from tests.support.scanner import FILES, WHOLE, Scanner

SKIPS = 'for path in ("a.py", "d.py"): check(path)'
GIVES_UP = 'check(files[0]); sys.exit("fatal: boom")'


def test_measure_shows_and_stores_what_was_read(scan):
    assert "4 of 4" in scan.run("measure", expect=0).out
    assert scan.status()["filesRead"] == {"python": 4}


def test_a_tool_that_gives_up_is_shown_with_its_stderr(scan):
    scan.build(GIVES_UP)
    ran = scan.run("measure", expect=0)
    assert "Read 1 of 4 files. Not read: b.py, c.py, d.py" in ran.err
    assert "fatal: boom" in ran.err
    (corpus,) = scan.run("measure", "--json").json["corpora"]
    assert (corpus["read"], corpus["expected"], len(corpus["unread"])) == (1, 4, 3)


def test_fewer_files_read_is_drift(scan):
    scan.run("measure", expect=0)
    scan.build(SKIPS)
    assert "files read of python: 4 -> 2" in scan.run("measure", "--check", expect=1).out


def test_a_build_that_skips_clean_files_differs(scan):
    scan.build(SKIPS, "new")
    result = scan.compare("--json", expect=1).json
    (corpus,) = result["corpora"]
    assert (corpus["read"], corpus["unread"]) == ({"old": 4, "new": 2}, ["b.py", "c.py"])
    assert (result["ok"], result["changes"]) == (False, [])
    for form in ("text", "markdown"):
        out = scan.compare("--format", form, expect=1).out
        assert "b.py" in out
        assert "2 files no longer read" in out
        assert "no differences" not in out
    scan.compare("--exit-zero", expect=0)


def test_a_build_that_reads_more_does_not_differ(scan):
    scan.build(SKIPS)
    scan.build(WHOLE, "new")
    scan.compare(expect=0)


def test_a_baseline_holds_what_was_read(scan):
    scan.bless()
    scan.build(SKIPS)
    assert scan.run("diff", "--json", expect=1).json["corpora"][0]["unread"] == ["b.py", "c.py"]
    assert "updated" in scan.bless().out
    scan.run("diff", expect=0)


@pytest.mark.parametrize("top", ['languages = "auto"', "[languages]\npython = ['python']", ""])
@pytest.mark.parametrize("main", ["pass", 'open("setup.cfg").read()'])
def test_reading_nothing_and_finding_nothing_fails(project, top, main):
    scan = Scanner(project, FILES | {"setup.cfg": "[x]\n"})
    scan.build(main)
    scan.configure(top=top)
    assert "read 0 of 4 files and found nothing" in scan.run("measure", expect=3).err
    scan.configure('unread = "ignore"', top=top)
    scan.run("measure", expect=0)
    assert "filesRead" not in scan.status()


def test_a_tool_for_other_files_than_source_needs_no_setting(project):
    scan = Scanner(project, FILES | {"README.md": "# Title\n"})
    scan.build('check("README.md")')
    scan.run("measure", expect=0)
    scan.configure('files = ["*.md"]')
    assert "warning" not in scan.run("measure", expect=0).err
    scan.configure('files = ["*.py"]')
    scan.run("measure", expect=3)


def test_unread_fail(scan):
    scan.configure('unread = "fail"')
    scan.run("measure", expect=0)
    scan.build(SKIPS)
    assert "Not read: b.py, c.py" in scan.run("measure", expect=3).err


@pytest.mark.parametrize(
    "main",
    [
        "import mmap; f = open('b.py'); mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ)[0]",
        "open('new', 'w').write('x = 1\\n'); os.replace('new', 'b.py')",
        "open('b.py', 'w').write('x = 2\\n')",
    ],
)
def test_mapping_and_replacing_count_as_reading(scan, main):
    scan.build(f"{main}\ncheck('a.py'); os.stat('c.py'); open('d.py').close()")
    assert scan.run("measure", "--json").json["corpora"][0]["unread"] == ["c.py", "d.py"]


def test_what_setup_reads_does_not_count(scan):
    scan.build(SKIPS)
    scan.configure('setup = ["cat", "b.py"]')
    assert scan.run("measure", "--json").json["corpora"][0]["unread"] == ["b.py", "c.py"]


def test_a_language_that_was_never_opened_is_not_covered(project):
    scan = Scanner(project, FILES | {"main.go": "package main\n"})
    scan.configure(top="[languages]\npython = ['python']\ngo = ['go']")
    scan.build(f"{WHOLE}\ncheck('main.go')\nprint('main.go:1: T1 by name')")
    scan.run("measure", expect=0)
    project.apply_selection()
    scan.run("check", expect=0)
    scan.build(f"{WHOLE}\nprint('main.go:1: T1 by name')")
    scan.run("measure", expect=0)
    assert scan.status()["filesRead"] == {"go": 0, "python": 4}
    failures = scan.run("check", "--json", expect=1).json["failures"]
    assert [each["code"] for each in failures] == ["missing-language"]
    assert "the tool read none" in failures[0]["message"]
    scan.run("gaps", "--strict", expect=1)


@pytest.fixture(params=["imitated", "real"])
def without_access_times(request, monkeypatch, tmp_path):
    """A function that moves the temporary folder to where no access times are kept."""

    def imitate():
        real = reads._signature
        frozen = {"accessed": reads._LONG_AGO_NS}
        monkeypatch.setattr(reads, "_signature", lambda p: (s := real(p)) and s._replace(**frozen))

    if request.param == "imitated":
        return imitate
    # New files inherit the folder's attribute, which is `noatime` for one file.
    if not shutil.which("chattr") or subprocess.run(["chattr", "+A", tmp_path]).returncode:
        pytest.skip("this file system has no attribute that stops access times")
    return lambda: monkeypatch.setattr(tempfile, "tempdir", os.fspath(tmp_path))


def test_without_access_times_it_is_unknown_and_no_alarm(scan, without_access_times):
    scan.project.pin("acme/two", FILES)
    scan.run("measure", expect=0)
    scan.bless()
    stored = scan.project.read("observations.json")
    without_access_times()
    ran = scan.run("measure", "--check", expect=0)
    assert ran.err.count("is unknown") == 1
    assert "unknown" in ran.out
    assert "of 4" not in ran.text
    scan.run("measure", expect=0)
    assert scan.project.read("observations.json") == stored
    ran = scan.run("diff", "--json", expect=0)
    assert ran.json["corpora"][0]["read"] == {"old": 4, "new": None}
    assert ran.err.count("is unknown") == 1
    assert "Nothing to bless" in scan.bless().out
    scan.configure('unread = "fail"')
    assert 'cannot be held to unread = "fail"' in scan.run("measure", expect=3).err
