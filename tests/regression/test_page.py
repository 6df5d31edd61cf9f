"""The page of a comparison, in a browser."""

from dataclasses import replace

import pytest

from corpora.model.differences import Change, Excerpt, FixedCode, Flaky, Hunk, Site
from corpora.model.measurements import Crash, Edit
from corpora.model.pins import Failure, Pin
from corpora.reports.differences.page import change_data, page
from corpora.reports.html import _environment
from tests.regression.shown import NASTY, assert_no_command, reworded
from tests.support.baselines import at, corpus, result_of
from tests.support.browser import chromium, cut_off_tables, opened
from tests.support.scanner import Scanner

MARKUP = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def view(browser, tmp_path):
    def open_page(result, **settings):
        path = tmp_path / "page.html"
        path.write_bytes(result if isinstance(result, bytes) else page(result).encode())
        return opened(browser, path, **settings)

    return open_page


def texts(shown, selector):
    return shown.locator(selector).all_text_contents()


def test_a_run_gives_a_page_with_its_failures_on_top_and_linked_source(three, view):
    three.configure('[corpus."acme/one"]\nremote = "https://git.test/x/{name}.git"')
    three.says(build="old")
    three.says()
    three.says(at(3, message="y is unused", column=5), repo="acme/one")
    three.does("echo kaput >&2; exit 9", "acme/three")
    ran = three.run("compare", "--old", "./old", "--format", "html", expect=3)
    with view(ran.stdout) as shown:
        assert texts(shown, "h2")[0] == "Not compared: 1 of 3"
        assert "kaput" in texts(shown, ".failures pre")[0]
        assert texts(shown, ".quoted") == ["import os\nx = 1\n    y = 2\n"]
        assert texts(shown, ".here u") == ["y"]
        home = f"https://git.test/x/one/blob/{three.keys['acme/one'][-40:]}"
        assert shown.get_attribute("a.place", "href") == f"{home}/a.py#L3"


def press(shown, keys):
    for key in keys.split():
        shown.keyboard.press(key)


def focused(shown):
    """The kind of the group, or the place of the change, that has the focus."""
    return shown.locator(":focus > header :is(.kind, .place)").all_text_contents()


def mixed():
    old = at(9, "FIX", "Use a set")._replace(detail="hidden: 1", fix=(Edit(9, 1, 9, 2, "secret"),))
    new = old._replace(fix=(Edit(9, 1, 9, 2, "other"),))
    fixed = FixedCode(9, ("x = [1]",), ("x = {1}",))
    one = [
        *reworded(8, "WORDS"),
        Change(at(1, "RARE", "went"), None),
        Change(old, new, site=Site("", "code", (), fixed)),
    ]
    two = [Change(None, at(2, "RARE", "Needle", path="b.py"))]
    quoted = {"context": 1, "sources": {("b.py", 0): {1: "haystack", 2: "x", 9: "unseen"}}}
    return result_of(corpus(one), corpus(two, "acme/two", **quoted))


def test_the_filters_combine_and_the_search_finds_only_what_is_shown(view):
    with view(mixed()) as shown:

        def state():
            return texts(shown, "output")[0], texts(shown, ".kind")

        assert state() == ("11 changes in 4 groups", ["FIX", "RARE", "RARE", "WORDS"])
        assert texts(shown, ".diff mark") == ["[", "]", "{", "}"]
        assert texts(shown, ".message mark")[:2] == ["argument", "parameter"]
        for words, kinds in {
            "HAYSTACK b.py": ["RARE"],
            "{1}": ["FIX"],
            "secret": [],
            "hidden": [],
            "unseen": [],
            mixed().groups[3].id: ["WORDS"],
        }.items():
            shown.fill("[name=text]", words)
            assert state()[1] == kinds, words
        shown.click("[type=reset]")
        shown.select_option("[name=corpus]", "acme/one")
        shown.select_option("[name=status]", "changed")
        assert state() == ("9 of 11 changes in 2 groups", ["FIX", "WORDS"])
        shown.check("[name=fixes]")
        assert state() == ("1 of 11 changes in 1 group", ["FIX"])


def test_back_and_a_reload_keep_the_filters_and_the_list_alike(view):
    with view(mixed()) as shown:

        def state():
            fields = (shown.input_value(f"[name={name}]") for name in ("kind", "text"))
            return *fields, texts(shown, ".kind")

        shown.select_option("[name=kind]", "RARE")
        press(shown, "/ w e n t Enter")
        shown.reload()
        assert (state(), focused(shown)) == (("RARE", "went", ["RARE"]), ["RARE"])
        shown.go_back()
        assert state() == ("RARE", "", ["RARE", "RARE"])
        shown.goto("about:blank")
        shown.go_back()
        assert state() == ("RARE", "", ["RARE", "RARE"])
        shown.go_back()
        assert state() == ("", "", ["FIX", "RARE", "RARE", "WORDS"])


def test_the_keys_and_show_more_move_the_focus_in_order(view):
    with view(mixed()) as shown:
        order = []
        for key in "jjjjjkjejjjkkkk":
            press(shown, key)
            order += focused(shown)
        assert order == [
            *("FIX", "RARE", "RARE", "WORDS", "WORDS", "RARE", "WORDS"),
            *(f"a.py:{line}:1" for line in (1, 2, 3, 4, 3, 2, 1)),
            "WORDS",
        ]
        shown.reload()
        press(shown, "Tab Tab Tab Tab Tab")  # The link of the group, and those of its examples.
        assert texts(shown, ":focus") == ["Show 5 more changes"]
        press(shown, "Enter")
        assert focused(shown) == ["a.py:4:1"]
        shown.click("nav a:has-text('FIX')")
        assert focused(shown) == ["FIX"]
        shown.go_back()
        assert focused(shown) == ["a.py:4:1"]


def test_several_lists_on_a_page_share_the_keys_and_the_address(view):
    template = _environment().from_string(
        """{% extends "page.html.j2" %}{% from "changes.html.j2" import changes %}
        {% block main %}{{ changes(one) }}{{ changes(two) }}{% endblock %}
        {% block script %}<script>{% include "changes.js" %}</script>{% endblock %}"""
    )
    one, two = (change_data([corpus([Change(None, at(1, kind))])]) for kind in "AB")
    with view(template.render(one=one, two=two).encode()) as shown:
        press(shown, "j j")
        assert focused(shown) == ["B"]
        press(shown, "k")
        shown.reload()
        assert focused(shown) == texts(shown, ".current .kind") == ["A"]
        assert shown.locator(".judge").count() == 0


def test_a_copy_has_the_blank_lines_tabs_and_indentation(view):
    lines = {1: "\tif x:", 2: "", 3: "\t\ty = 2"}
    edit = Change(None, at(7, "changed", path="b.go"), "hunk", Hunk(7, 7, "\tb\n", "\n\tc\n"))
    patch = {"b.go": "@@ -5,4 +5,5 @@\n \ta\n \n-\tb\n+\n+\tc\n d\n"}
    one = corpus([Change(None, at(1)), edit], context=2, sources={("a.py", 0): lines}, patch=patch)
    with view(result_of(one)) as shown:
        for block, code in {
            ".quoted": "\tif x:\n\n\t\ty = 2",
            ".diff": "\ta\n\n\tb\n\n\tc\nd",
        }.items():
            shown.locator(block).select_text()
            assert shown.evaluate("getSelection().toString()").rstrip("\n") == code


def test_details_cells_crashes_and_a_patch_without_hunks(view):
    old = at(1, "FIX", "Unused", path="n.ipynb")._replace(detail="end: 2\nfix: drop it", cell=4)
    crash = Crash("crashed", "KeyError", "k", ("both.py",))
    one = corpus(
        [Change(old, old._replace(detail="end: 2"))],
        context=3,
        excerpts={("n.ipynb", 1, 4): Excerpt("https://git.test/n.ipynb", "import re")},
        sources={("n.ipynb", 4): {1: "import re"}, ("n.ipynb", 2): {1: "import os"}},
        endings={"old": [crash], "new": [crash]},
        patch={"old.py": "@@ -1 +1 @@\n-x=1\n+x = 1\n"},
    )
    with view(result_of(one)) as shown:
        assert texts(shown, "h2 .size") == ["1 on both sides", "1 changed", "1 file"]
        assert texts(shown, ".place") == ["both.py", "n.ipynb:cell 4:1:1", "old.py"]
        assert texts(shown, ".quoted, .detail .line") == ["import re\n", "fix: drop it\n"]
        assert texts(shown, ".diff .came") == ["x = 1\n"]
        assert shown.get_attribute("a.place", "href") == "https://git.test/n.ipynb"


OLD = """
print("a.py:1:1: L1 needed")
print("a.py:2:1: M1 the same")
"""
NEW = """
print("a.py:3:1: M1 the same")
for line in (4, 5, 6):
    print(f"a.py:{line}:1: N1 bad `name{line}`")
"""


def test_verdicts_by_keyboard_outlive_a_reload_and_are_those_that_judge_records(project, view):
    scan = Scanner(project, {"a.py": "".join(f"name{line} = 1\n" for line in range(1, 7))})
    scan.build(OLD)
    scan.build(NEW, "new")
    stored = project.root / "corpora/verdicts/scan/acme+one.jsonl"
    with view(scan.compare("--format", "html", expect=1).stdout) as shown:
        press(shown, "r")  # Nothing has the focus yet, so this only goes to the first group.
        assert (focused(shown), texts(shown, ".progress")[0][-12:]) == (["L1"], "6 not judged")
        press(shown, "w u r r e j n")
        shown.keyboard.type("Not a word\n")
        press(shown, "w Escape r")
        shown.reload()
        assert texts(shown, ".progress") == ["4 improvements, 2 regressions, 0 not judged"]
        shown.select_option("[name=outcome]", "regression")
        assert texts(shown, ".place") == ["a.py:1:1", "a.py:5:1"]
        with shown.expect_download() as download:
            shown.locator(".group").first.press("d")
        download.value.save_as(project.root / "verdicts.json")
    assert "Recorded 5 verdicts" in scan.run("judge", "--from", "verdicts.json", expect=0).out
    from_page = stored.read_text("utf-8")
    stored.unlink()
    for change in scan.compare("--json").json["changes"]:
        default = ("right", "Judged on the review page")
        answer, reason = ("wrong", "Not a word") if change["line"] == 5 else default
        scan.run("judge", change["id"], "--as", answer, "--reason", reason, expect=0)
    assert from_page == stored.read_text("utf-8")
    with view(scan.compare("--format", "html", expect=1).stdout) as shown:
        assert texts(shown, ".progress") == ["4 improvements, 2 regressions, 0 not judged"]
        assert texts(shown, ".group > header [aria-pressed=true]") == ["Right", "Right"]


def test_a_verdict_covers_only_what_passes_the_filters_and_never_a_new_crash(view):
    changes = [Change(None, at(n, path=f"f{n % 2}.py"), site=Site("", str(n))) for n in range(6)]
    changes.append(Change(None, at(0, "crashed", "KeyError"), "crash", site=Site("", "all")))
    with view(result_of(corpus(changes))) as shown:
        press(shown, "j r")
        assert texts(shown, ".said") == ["This cannot be judged."]
        shown.set_viewport_size({"width": 1200, "height": 300})
        press(shown, "j")
        shown.evaluate("scrollTo(0, 0)")
        press(shown, "r")  # The current group is off the screen, so it is not judged.
        press(shown, "/ f 1 Enter w")
        assert texts(shown, ".progress") == ["0 improvements, 3 regressions, 3 not judged"]


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
def test_outside_text_stays_text_and_within_the_width(view, width, scheme):
    text = f"{MARKUP}{NASTY}\udcff{'w' * 300}"
    old, new = (
        at(1, text, text + end, n, text)._replace(detail=end + text) for n, end in enumerate("ab")
    )
    one = corpus(
        [Change(old, new), *[Change(old, new._replace(value=0))] * 5, Change(None, at(1))],
        flaky=[Flaky("new", new, 1)],
        excerpts={(text, 1): Excerpt("https://git.test/a#L1", text)},
        patch={text: f"@@ -1 +1 @@\n-{text}\n+{text}!\n"},
        stderr={"new": [text]},
        warnings=[text],
        redefined=[text],
    )
    result = result_of(one, failures=[Failure(Pin("acme/two", "b" * 40), "tool-failed", text, 3)])
    result = replace(result, sides=result.sides._replace(old=text), kind_filters=[[text]])
    assert_no_command(page(result))
    with view(result, width=width, scheme=scheme) as shown:
        assert (shown.locator("img").count(), shown.locator("script").count()) == (0, 3)
        for part in (".failures", "#notices", "#shifts", ".message", ".detail", ".quoted", ".diff"):
            assert any(MARKUP in each for each in texts(shown, part)), part
        assert "in 1 of 1 new runs" in texts(shown, ".flaky .where")[0]
        assert not {"\x1b", "\u202e"} & set(texts(shown, ".list")[0])
        assert shown.evaluate("document.documentElement.scrollWidth") <= width
        assert cut_off_tables(shown) == 0


def test_a_hundred_thousand_changes_are_drawn_a_few_at_a_time(view):
    changes = [
        Change(None, at(n, f"K{n % 1000}", f"name{n}.", path=f"f{n % 3001}.py"))
        for n in range(100_000)
    ]
    result = result_of(corpus(changes))
    with view(result, link=f"#at={result.corpora[0].ids[99_998]}") as shown:
        assert texts(shown, "output") == ["100,000 changes in 1,000 groups"]
        assert focused(shown) == [f"f{99_998 % 3001}.py:99998:1"]
        assert shown.locator("*").count() < 10_000
        shown.fill("[name=text]", "name99999.")
        assert texts(shown, ".message") == ["name99999."]


def test_a_page_without_differences_says_so(view):
    with view(result_of(corpus([]))) as shown:
        assert texts(shown, ".verdict.pass") == ["1 of 1 compared; no differences"]
        assert shown.locator("form").count() == 0
