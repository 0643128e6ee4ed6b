"""A real Chromium for the tests of the page. It is found on the machine, and never downloaded."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")
_PATIENCE = 60_000  # milliseconds


@pytest.fixture(name="browser", scope="module")
def _browser():
    named = os.environ.get("WIKIMEM_TEST_BROWSER")
    if not (program := next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)):
        pytest.fail("No browser is found. Install Chromium, or set WIKIMEM_TEST_BROWSER to its path.", pytrace=False)
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _QUIET)]
        launched = playwright.chromium.launch(executable_path=program, args=flags)
        yield launched
        launched.close()


@pytest.fixture(name="visit")
def _visit(browser):
    """Opens a page. The test fails if a script throws, the policy is broken, or another server is asked."""
    contexts, faults = [], []

    def visit(web, place="", **options):
        contexts.append(context := browser.new_context(**{"locale": "en-GB", **options}))
        context.set_default_timeout(_PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(web.url) or faults.append(request.url))
        page.goto(f"{web.url}/{place}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
