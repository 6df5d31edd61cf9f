"""Pages in a real headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def chromium():
    """A browser, for a module's fixture. Without one the test is skipped, but never in CI."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


@contextmanager
def opened(browser, path, *, width=1200, scheme="light", link=""):
    """The page of a file. It must raise no error, open no dialog and request nothing else."""
    page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme)
    trouble = []
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on(
        "request",
        lambda request: (
            request.url.partition("#")[0] == path.as_uri() or trouble.append(request.url)
        ),
    )
    page.goto(path.as_uri() + link)
    yield page
    page.close()
    assert trouble == []


def cut_off_tables(page):
    """How many tables are wider than their place."""
    script = (
        "all => all.filter(each => each.scrollWidth > each.parentElement.clientWidth + 1).length"
    )
    return page.locator("table").evaluate_all(script)
