"""What a reader of the comment, the log and the JSON gets to see."""

import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from corpora.comparison.excerpts import commit_link, permalink
from corpora.model.differences import Change, Excerpt, Flaky
from corpora.model.pins import Failure, Pin
from corpora.model.text import printable
from corpora.reports.differences.json import write_json
from corpora.reports.differences.markdown import as_markdown
from corpora.reports.differences.quoting import said
from corpora.reports.differences.text import show
from corpora.reports.markdown import code, escape, link, table
from tests.regression.shown import NASTY, assert_no_command, printed
from tests.support.baselines import Linter, at, corpus, result_of

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()~#$|<>&!@:-+=1. a\n\t\x1b\udcff", "&amp;", "<b>", "www.", "http://", "##["]
MARKUP = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def spans(markdown):
    return [child for token in PARSER.parse(markdown) for child in token.children or ()]


@given(MARKUP)
@example(NASTY)
@example("12. a")
@example("1) a")
@example("- a")
@example("+ a")
@example("_a_ ~~b~~")
def test_escaped_prose_reads_as_it_was_written(text):
    markdown = escape(text)
    assert_no_command(markdown)
    assert [token.type for token in PARSER.parse(markdown)][:1] in ([], ["paragraph_open"])
    for placed in (markdown, table([markdown], [])):
        assert {span.type for span in spans(placed)} <= {"text"}
        shown = "".join(span.content for span in spans(placed))
        assert shown.replace("\u2060", "") == printable(text).strip()


@pytest.mark.parametrize("text", ["@octocat", "#1", "GH-1", "http://a", "www.a", ":tada:"])
def test_github_finds_nothing_to_link_in_prose(text):
    assert text not in "".join(span.content for span in spans(escape(f"see {text}")))
    assert escape("type_of, in 2020.") == "type_of, in 2020."


@given(MARKUP.filter(lambda text: printable(text).strip()))
@example(NASTY)
def test_a_code_span_holds_all_of_its_text(text):
    expected = [("code_inline", printable(text).replace("##[", "## ["))]
    assert_no_command(code(text))
    for placed in (code(text), table([code(text)], [])):
        assert [(span.type, span.content) for span in spans(placed)] == expected


def test_tables_and_links():
    assert table(["a", "b", "c"], [["x", 1, "2%"]], right=[2]) == (
        "| a | b | c |\n| --- | --: | --: |\n| x | 1 | 2% |"
    )
    assert link("a", "https://h/a (b)%20#L1") == "[a](https://h/a%20%28b%29%20#L1)"


def test_what_a_tool_says_stays_text_everywhere():
    old, new = (at(1, NASTY, NASTY + end, n, NASTY) for n, end in enumerate("ab"))
    counts = Change(*(at(0, NASTY, NASTY, n, "") for n in (1, 2)))
    excerpts = {(NASTY, 1): Excerpt("https://forge.invalid/a)b", NASTY)}
    result = result_of(
        corpus([counts, Change(old, new)], flaky=[Flaky("new", new, 1)], excerpts=excerpts),
        corpus([], "acme/two", redefined=[NASTY]),
        failures=[Failure(Pin("acme/three", "b" * 40), "tool-failed", NASTY, 3)],
    )
    comment = as_markdown(result)
    for text in (comment, printed(show, result), printed(write_json, result)):
        assert_no_command(text)
    assert json.loads(printed(write_json, result))["changes"][1]["new"]["message"] == NASTY + "b"
    found = spans(comment)
    assert {span.type for span in found} == {
        *("text", "code_inline", "html_inline"),
        *("link_open", "link_close", "strong_open", "strong_close"),
    }
    assert {span.content for span in found if span.type == "html_inline"} == {"<br>"}
    links = {span.attrs["href"] for span in found if span.type == "link_open"}
    assert links == {"https://forge.invalid/a%29b"}
    assert not any("@octocat" in span.content for span in found if span.type == "text")


def test_the_one_hit_of_a_rare_rule_survives_a_flood():
    flood = [Change(None, at(n, "COMMON", "x" * 200)) for n in range(100_000)]
    flood += [Change(at(1, "COMMON", "the one removal", path="z.py"), None)]
    flood += [Change(None, at(1, "RARE", "the one hit", path="z.py"))]
    others = [corpus(flood[:50], f"other/r{n}") for n in range(40)]
    result = result_of(corpus(flood), *others)
    comment = as_markdown(result)
    assert len(comment.encode()) <= 65_000
    assert "| `COMMON` | 102000 | 1 | 0 |\n| `RARE` | 1 | 0 | 0 |" in comment
    for text in (comment, printed(show, result)):
        assert "102,001 added, 1 removed, 0 changed" in text
        assert all(each in text for each in ("the one hit", "the one removal", "other/r1 a.py"))
    rows = len(re.findall(r"^\| (added|removed) ", comment, re.M))
    assert f"And {102_000 - (rows - 2):,} more.\n\n</details>" in comment
    assert f"{102_002 - rows:,} more did not fit" in comment
    assert "And 101,962 more" in printed(show, result)


def test_a_comment_fits_however_much_there_is_of_everything():
    long = "\U0001f600`|" * 300

    def busy(n):
        old, new = (at(1, f"{n}{long}", f"{value}{long}", value, long) for value in (1, 1e300))
        excerpts = {(long, 1): Excerpt("https://forge.invalid/" + "a" * n, long)}
        more = {"flaky": [Flaky("new", new, 1)], "excerpts": excerpts, "redefined": [f"{n}{long}"]}
        return corpus([Change(old, new)], f"acme/r{n}", **more)

    crashes = [Failure(Pin(f"x/r{n}", "b" * 40), "error", f"{long}\n" * 40, 3) for n in range(300)]
    result = result_of(*map(busy, range(700)), failures=crashes)
    comment = as_markdown(result)
    assert len(comment.encode()) <= 65_000
    assert "700 of 1000 compared; 0 added, 0 removed, 700 changed; 700 flaky" in comment
    kinds = comment[comment.index("| Kind | Added") :].partition("\n\n")[0].splitlines()[2:]
    assert sum(int(row.split()[-2]) for row in kinds) == 700
    assert "| changed |" in comment
    assert len(printed(show, result).splitlines()) < 300 * 41 + 700 + 1000


def test_every_failed_corpus_is_named_before_any_is_explained():
    crashes = [
        Failure(Pin(f"x/r{n}", "b" * 40), "error", "cause\n" + "detail\n" * 20, 3)
        for n in range(200)
    ]
    comment = as_markdown(result_of(failures=crashes))
    assert (comment.count("`cause`"), comment.count("detail")) == (200, 0)
    assert as_markdown(result_of(failures=crashes[:2])).count("detail") == 40


def test_long_messages_are_cut_where_they_still_differ():
    was, now = said(Change(*(at(1, message=f"{'x' * 500} {w} {'y' * 500}") for w in "ab")), 100)
    assert (len(was), " a " in was, " b " in now) == (100, True, True)


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("https://github.com/o/n.git", "https://github.com/o/n/blob/SHA/a.py#L3"),
        ("https://me:t@k@github.com/o/n.js/?token=t", "https://github.com/o/n.js/blob/SHA/a.py#L3"),
        ("git@github.com:o/n.git", "https://github.com/o/n/blob/SHA/a.py#L3"),
        ("ssh://git@git.test:22/o/n", "https://git.test/o/n/blob/SHA/a.py#L3"),
        ("http://git.test:81/o/n", "http://git.test:81/o/n/blob/SHA/a.py#L3"),
        ("https://gitlab.com/g/o/n.git", "https://gitlab.com/g/o/n/-/blob/SHA/a.py#L3"),
        ("https://bitbucket.org/o/n", "https://bitbucket.org/o/n/src/SHA/a.py#lines-3"),
        ("https://codeberg.org/o/n", "https://codeberg.org/o/n/src/commit/SHA/a.py#L3"),
        ("file:///srv/o/n", None),
        ("/srv/o/n", None),
        ("https://me:se/cret@git.test/o/n", None),
    ],
)
def test_permalinks_follow_the_forge_and_hold_no_secret(remote, expected):
    assert permalink(remote, "SHA", "a.py", 3) == expected
    tree = expected and expected.partition("/a.py")[0].replace("blob", "tree")
    assert commit_link(remote, "SHA") == tree


def test_only_pinned_files_are_linked_and_quoted(project, tmp_path):
    lint, outside = Linter(project), tmp_path / "outside.py"
    outside.write_text("private\n", "utf-8")
    files = {
        "link.py": Path(outside),
        "wide.py": "a\r\n\tcafé\r\n".encode("utf-16"),
        "long.py": "x" * 999,
        "data.bin": b"\0\0\0\0\1",
        os.fsdecode(b"#\xe9.py"): "odd\n",
    }
    sha = project.pin("acme/one", files)[-40:]
    lint.configure('[corpus."acme/one"]\nremote = "https://me:secret@git.test/x/{name}.git"')
    places = [*((path, 1) for path in files), ("wide.py", 2), ("docs/read me.md", 1)]
    places += [("a.py", 0), ("a.py", 99), (str(outside), 1), ("absent.py", 1), ("", 0)]
    lint.says(*(at(line, path=path) for path, line in places))
    lint.says(build="old")
    ran = lint.run("compare", "--old", "./old", "--json", expect=1)
    home = f"https://git.test/x/one/blob/{sha}/"
    linked = [each for each in ran.json["changes"] if "url" in each]
    assert {each["url"].removeprefix(home): each["source"] for each in linked} == {
        "%23%E9.py#L1": "odd",
        "a.py": None,
        "a.py#L99": None,
        "data.bin#L1": None,
        "docs/read%20me.md?plain=1#L1": "# Title",
        "link.py#L1": None,
        "long.py#L1": "x" * 157 + "...",
        "wide.py#L1": "a",
        "wide.py#L2": "café",
    }
    comment = lint.run("compare", "--old", "./old", "--format", "markdown", expect=1).out
    assert f"| added | [`acme/one wide.py:2:1`]({home}wide.py#L2) | `m` | `café` |" in comment
    assert "| added | `acme/one absent.py:1:1` | `m` |  |" in comment
