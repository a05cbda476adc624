import pytest

from tests.web.browser.driving import CHROMIUM, PATIENCE, expect, playwright, window


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    with window(browser) as page:
        yield page
