"""The old output of a formatter against its new output."""

import io
import subprocess

import pytest
from markdown_it import MarkdownIt

from corpora.model.differences import Change, Hunk
from corpora.reports.differences.filter import narrowed
from corpora.reports.differences.json import write_json
from corpora.reports.differences.markdown import as_markdown
from corpora.reports.differences.patches import missing, write_patch
from corpora.reports.differences.text import show
from corpora.reports.screen import Screen
from tests.regression.shown import NASTY, assert_no_command, printed
from tests.support.baselines import at, corpus, result_of

HUNK = "@@ -1,2 +1,2 @@\n keep\n-x=1\n+x = 1\n"
FINDINGS = [
    Change(
        None,
        at(2, "changed", 'replaces 1 line with "x = 1\\n"'),
        "hunk",
        Hunk(2, 2, "x=1\n", "x = 1\n"),
    ),
    Change(None, at(0, "unstable", "a second run changes it")),
    Change(None, at(0, "changed", "has no patch", path="big.bin")),
]
RESULT = result_of(corpus(FINDINGS, patch={"a.py": HUNK}))


def test_the_patch_stands_in_for_the_findings_of_its_files():
    for text in (printed(show, RESULT), as_markdown(RESULT)):
        assert f"--- a/acme/one/a.py\n+++ b/acme/one/a.py\n{HUNK}" in text
        assert all(
            each in text for each in ("a second run", "has no patch", "1 hunk in 1 file; 2 added")
        )
        assert "replaces 1 line" not in text
    assert "replaces 1 line" in printed(write_json, RESULT)


def test_a_filter_narrows_the_patch():
    assert "x = 1" in printed(show, narrowed(RESULT, ["changed"]))
    assert "x = 1" not in printed(show, narrowed(RESULT, ["unstable"]))


@pytest.mark.parametrize("tool", [("patch", "--binary", "-p1"), ("git", "apply")])
def test_the_whole_patch_applies_byte_for_byte(project, tmp_path, tool):
    names = ["a.py", "with space.py", 'odd"\n\\.py', "\udce9.py"]
    hunks = "@@ -1,2 +1,2 @@\n \udcff\r\n-\x1b[0m\n+\té\n\\ No newline at end of file\n"
    result = result_of(corpus(FINDINGS, patch=dict.fromkeys(names, hunks)))
    project.write("saved.json", printed(write_json, result))
    ran = project.run("merge", "saved.json", "--format", "patch", expect=1)
    assert "Not in the patch: 2 changes" in ran.err
    files = [tmp_path / "outputs/acme/one" / name for name in names]
    files[0].parent.mkdir(parents=True)
    for file in files:
        file.write_bytes(b"\xff\r\n\x1b[0m\n")
    subprocess.run(tool, input=ran.stdout, cwd=tmp_path / "outputs", check=True)
    assert {file.read_bytes() for file in files} == {b"\xff\r\n\t\xc3\xa9"}


def test_a_patch_stays_text_on_a_terminal_and_in_a_comment(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    lines = [*NASTY.split("\n"), "```", "````", "~~~", "@octocat"]
    result = result_of(
        corpus([], patch={NASTY: "@@ -1 +1 @@\n" + "".join(f" {x}\n" for x in lines)})
    )
    monkeypatch.setenv("NO_COLOR", "1")
    write_patch(result, Screen(terminal := Terminal()))
    assert "@octocat\n" in terminal.getvalue()
    assert not {"\x1b", "\r", "\u202e"} & set(terminal.getvalue())
    comment = as_markdown(result)
    for text in (comment, printed(show, result)):
        assert_no_command(text)
    (last,) = (token for token in MarkdownIt().parse(comment) if "octocat" in token.content)
    assert (last.type, last.content[-10:]) == ("fence", " @octocat\n")


def test_a_large_patch_is_bounded_and_every_corpus_has_a_turn():
    hunks = "@@ -0,0 +1,500 @@\n" + f"+{'é' * 900}\n" * 500
    flood = [Change(None, at(n, f"K{n % 50}", "x" * 200)) for n in range(2000)]
    large = corpus(flood, patch={f"f{n}.py": hunks for n in range(200)})
    result = result_of(large, corpus([], "zed/two", patch={"a.py": HUNK}))
    terminal, comment = printed(show, result), as_markdown(result)
    assert len(terminal.splitlines()) < 450
    assert 55_000 < len(comment.encode()) <= 65_000
    for text in (terminal, comment):
        rest = 200 * 500 - text.count("\n+é") + 200 - text.count("@@ -0,0")
        assert f"The patch has {rest} more lines, in 200 files" in text
        assert HUNK in text


def test_no_patch_has_a_reason():
    plain = result_of(corpus(FINDINGS[1:]))
    results = {
        "no corpus was compared": result_of(),
        "no finding differs": result_of(corpus([])),
        "--kind hides": narrowed(RESULT, ["other"]),
        '"tree" and "stdout"': plain,
    }
    for reason, result in results.items():
        assert reason in next(missing(result))
