import html
import json
import random
import re

import pytest

from tests.reports.test_markdown_report import hostile
from tests.support.browser import chromium, cut_off_tables, opened
from tests.support.documents import Documents, indexed, sound
from tests.support.workspaces import run


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def page_of(project, documents, configuration=""):
    documents.save(project, configuration=configuration)
    run("report", "--format", "html", expect=0)
    return project.root / "corpora/report.html"


def many_kinds(project):
    chance, documents = random.Random(1), Documents.empty()
    kinds = [f"R{number:03}" for number in range(900)]
    for number in range(12):
        counts = {kind: int(chance.lognormvariate(1, 2)) for kind in chance.sample(kinds, 250)}
        language = ("go", "python")[number % 2]
        documents.add(f"o/r{number}", counts, language=language, locked=number < 8)
    settings = f'kinds = {kinds}\nthreshold = "any"\nlanguages = "auto"'
    return page_of(project, documents.state(dict.fromkeys(kinds, 0)), settings)


def names(page, table="candidates"):
    return page.locator(f"#{table} tbody tr:not([hidden]) th").all_inner_texts()


def test_candidates_sort_and_filter(project, browser):
    with opened(browser, page_of(project, indexed())) as page:
        size = page.locator("#candidates").get_by_role("button", name="Tracked files")
        size.click()
        assert names(page)[:4] == [
            "apache/arrow",
            "psf/requests",
            "serilog/serilog",
            "pydantic/pydantic",
        ]
        size.press("Enter")
        assert names(page)[0] == "google/guava"
        page.get_by_label("Filter candidates").fill("PYTHON rejected")
        assert names(page) == ["tiangolo/fastapi", "pydantic/pydantic", "apache/arrow"]
        page.reload()
        assert names(page) == ["tiangolo/fastapi", "pydantic/pydantic", "apache/arrow"]
        page.go_back()
        assert page.get_by_label("Filter candidates").input_value() == ""
        assert (len(names(page)), names(page)[0]) == (9, "google/guava")


def test_the_advice_to_lock_has_steps_that_close_the_gap(project):
    documents = sound()
    documents.counts("b/py")["calls"] = 0
    text = html.unescape(page_of(project, documents).read_text("utf-8"))
    keep, command = re.findall("<pre>(.*?)</pre>", text, re.S)
    assert command == "corpora update --select"
    documents.selection |= json.loads(f"{{{keep}}}")
    documents.save(project)
    assert '"locked": true' in run("select", "--patch").out.partition("\n+")[2]


def test_the_grid_and_margins_need_no_colour(project, browser):
    with opened(browser, page_of(project, indexed())) as page:
        cells = page.locator("#grid td").all_inner_texts()
        assert (len(cells), cells.count("unknown"), cells[1]) == (45, 13, "~58,812")
        assert page.get_by_role("img", name="58812 against a bar of 29406").is_visible()
        widths = page.locator(".track").first.evaluate(
            "t => [t.offsetWidth, t.firstChild.offsetWidth]"
        )
        assert widths[1] / widths[0] == pytest.approx(2 / 3, abs=0.02)


_CONTRAST = """() => {
  const light = (colour) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d");
    for (const layer of [getComputedStyle(document.body).backgroundColor, colour]) {
      canvas.fillStyle = layer;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ratios = [...document.querySelectorAll("#grid td, .verdicts span, .muted")].map((each) => {
    const style = getComputedStyle(each);
    const ratio = light(style.color) / light(style.backgroundColor);
    return Math.max(ratio, 1 / ratio);
  });
  return [Math.min(...ratios), light("transparent") > 0.5];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_legible_on_a_phone(project, browser, scheme):
    with opened(browser, page_of(project, indexed()), width=360, scheme=scheme) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert cut_off_tables(page) == 0
        contrast, is_light = page.evaluate(_CONTRAST)
        assert contrast >= 4.5
        assert is_light == (scheme == "light")


def test_nine_hundred_kinds_stay_a_short_page(project, browser):
    with opened(browser, many_kinds(project)) as page:
        assert page.evaluate("document.documentElement.scrollHeight") < 4000
        assert len(names(page, "grid")) == 900
        page.get_by_label("Only kinds with a gap").check()
        gaps = {each["kind"] for each in run("gaps", "--json").json["gaps"]}
        assert names(page, "grid") == sorted(gaps)


def test_notes_and_reasons_stay_text(project, browser):
    with opened(browser, page_of(project, hostile(), 'kinds = ["calls", "imports"]')) as page:
        assert page.locator("script").count() == 1
        assert page.inner_text("main").count("<script>alert(1)</script>") >= 7
