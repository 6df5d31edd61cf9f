"""The treemap, in a real browser."""

from pathlib import Path

import pytest

from tests.support.browser import chromium, cut_off_tables, opened
from tests.support.repos import write_files
from tests.support.risk import python_file
from tests.support.workspaces import run

HOSTILE = '"><img src=x onerror=alert(1)>.py'
FILES = {
    "src/big.py": python_file("eval(x)", 300),
    f"src/{'long' * 40}.py": python_file("x = 1", 100),
    HOSTILE: python_file("x = 1", 50),
    "tests/test_big.py": "x = 1",
    "a.lua": "x",
}


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def html():
    write_files(".", FILES)
    run("risk", "--format", "html", "--out", "out/risk.html", expect=0)
    return Path("out/risk.html").absolute()


def test_the_page_is_the_same_on_standard_output(html):
    assert run("risk", "--format", "html", expect=0).stdout == html.read_bytes()
    assert str(Path.cwd()).encode() not in html.read_bytes()


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
def test_area_is_lines_and_a_tile_leads_to_its_row(browser, html, width, scheme):
    with opened(browser, html, width=width, scheme=scheme) as page:
        tiles = page.locator("#safety .tile")
        areas = sorted(
            box["width"] * box["height"] for box in (t.bounding_box() for t in tiles.all())
        )
        assert [area / areas[0] for area in areas] == pytest.approx([1, 2, 6], rel=0.01)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.locator("#safety .tile.moderate").click()
        assert "src/big.py" in page.locator("tr:target").inner_text()
        assert HOSTILE in page.locator("#files").inner_text()
        assert "a.lua" in page.locator("#not-scored ~ div").inner_text()
        assert cut_off_tables(page) == 0


def test_a_score_has_its_reason_and_the_table_sorts(browser, html):
    with opened(browser, html) as page:

        def lines():
            return page.locator("#files td:nth-child(4)").all_inner_texts()

        first, ranked = page.inner_text("#rank-1"), lines()
        assert "Dangers: eval (line" in first
        assert "moderate risk" in first
        assert "No test file was found" in page.inner_text("#rank-2")
        assert page.inner_text("#safety h2").startswith("Unsafe code")
        page.get_by_role("button", name="Lines").click()
        page.keyboard.press("Enter")
        page.reload()
        assert lines() == ["50", "100", "300"] != ranked
        page.go_back()
        page.wait_for_selector("[aria-sort=descending]")
        assert lines() == ["300", "100", "50"]


def test_bands_differ_in_colour_and_in_texture(browser, html):
    with opened(browser, html) as page:
        for style in ("backgroundColor", "backgroundImage"):
            script = f"all => all.map(swatch => getComputedStyle(swatch).{style})"
            assert len(set(page.locator("#safety .swatch").evaluate_all(script))) == 5
