"""The page of a comparison, in a browser."""

from dataclasses import replace

import pytest

from corpora.model.differences import Change, Excerpt, Flaky
from corpora.model.pins import Failure, Pin
from corpora.reports.differences.page import page
from tests.regression.shown import NASTY, assert_no_command, reworded
from tests.support.baselines import at, corpus, result_of
from tests.support.browser import chromium, opened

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
        assert texts(shown, ".source > div") == ["import os", "x = 1", "    y = 2"]
        assert texts(shown, ".source .here u") == ["y"]
        home = f"https://git.test/x/one/blob/{three.keys['acme/one'][-40:]}"
        assert shown.get_attribute("a.place", "href") == f"{home}/a.py#L3"


def test_the_filters_combine(view):
    one = [*reworded(8, "WORDS"), Change(at(1, "RARE", "went"), None), Change(None, at(2, "RARE"))]
    two = [
        Change(None, at(1, "RARE", "Needle", path="b.py")),
        Change(None, at(1, "changed"), "hunk"),
    ]
    patch = {"a.py": "@@ -1 +1 @@\n-x=1\n+x = 1\n"}
    links = {("a.py", 1): Excerpt("https://git.test/a.py#L1")}
    with view(
        result_of(corpus(one), corpus(two, "acme/two", patch=patch, excerpts=links))
    ) as shown:

        def state():
            return texts(shown, "output")[0], texts(shown, ".section h2")

        assert state() == ("12 changes", ["RARE", "WORDS", "The old output against the new"])
        assert texts(shown, ".patch .came") == ["x = 1"]
        assert shown.get_attribute(".patch a", "href") == "https://git.test/a.py"
        shown.select_option("[name=corpus]", "acme/one")
        assert state() == ("10 of 12 changes", ["RARE", "WORDS"])
        shown.uncheck("[name=changed]")
        assert state() == ("2 of 12 changes", ["RARE"])
        shown.fill("[name=text]", "needle B.py")
        assert state() == ("0 of 12 changes", [])
        shown.select_option("[name=corpus]", "")
        assert texts(shown, ".row .place") == ["b.py:1:1"]
        shown.click("[type=reset]")
        shown.click("nav button:has-text('WORDS')")
        assert state() == ("8 of 12 changes", ["WORDS"])
        shown.select_option("[name=kind]", label="changed")
        assert state() == ("1 of 12 changes", ["The old output against the new"])


def test_rewordings_details_and_cells(view):
    old = at(1, "FIX", "Unused", path="n.ipynb")._replace(detail="end: 2\nfix: drop it", cell=4)
    quoted = {
        "excerpts": {("n.ipynb", 1, 4): Excerpt("https://git.test/n.ipynb", "import re")},
        "sources": {("n.ipynb", 4): {1: "import re"}, ("n.ipynb", 2): {1: "import os"}},
    }
    changes = [*reworded(30), Change(old, old._replace(detail="end: 2"))]
    with view(result_of(corpus(changes, context=3, **quoted))) as shown:
        assert shown.locator(".row").count() == 2
        assert texts(shown, ".rewording mark") == ["argument", "parameter"]
        assert texts(shown, ".change .detail > *") == ["Only the detail changed", "fix: drop it"]
        assert texts(shown, "a.place, .source") == ["n.ipynb:cell 4:1:1", "import re"]
        assert shown.get_attribute("a.place", "href") == "https://git.test/n.ipynb"
        shown.click("text=Show all 30")
        shown.click("text=Show 10 more changes")
        assert texts(shown, ".rewording .change .place") == [f"a.py:{n}:1" for n in range(1, 31)]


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
        assert (shown.locator("img").count(), shown.locator("script").count()) == (0, 2)
        for part in (".failures", "#notices", "#shifts", ".said", ".detail", ".source", ".hunks"):
            assert any(MARKUP in each for each in texts(shown, part)), part
        assert "in 1 of 1 new runs" in texts(shown, ".flaky .head")[0]
        assert not {"\x1b", "\u202e"} & set(texts(shown, ".list")[0])
        assert shown.evaluate("document.documentElement.scrollWidth") <= width


def test_a_hundred_thousand_changes_are_drawn_a_few_at_a_time(view):
    changes = [
        Change(None, at(n, f"K{n % 1000}", f"name{n}.", path=f"f{n % 3001}.py"))
        for n in range(100_000)
    ]
    with view(result_of(corpus(changes))) as shown:
        assert texts(shown, "output") == ["100,000 changes"]
        assert shown.locator("*").count() < 10_000
        shown.fill("[name=text]", "name99999.")
        assert texts(shown, ".said") == ["name99999."]


def test_a_page_without_differences_says_so(view):
    with view(result_of(corpus([]))) as shown:
        assert texts(shown, ".verdict.pass") == ["1 of 1 compared; no differences"]
        assert shown.locator("form").count() == 0
