"""What the tests in a real Chromium share."""

import os
from contextlib import contextmanager

import pytest

CHROMIUM = os.environ.get("FORGE_TEST_CHROMIUM")
IN_BROWSER = [pytest.mark.browser, pytest.mark.skipif(not CHROMIUM, reason="FORGE_TEST_CHROMIUM names no program")]
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
PATIENCE = 90_000


@contextmanager
def window(browser, **options):
    """A page with its own cookies. Any script error or breach of the content security policy fails the test."""
    faults = []
    with browser.new_context(**{"locale": "en-US", "viewport": {"width": 1360, "height": 820}} | options) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield page
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
