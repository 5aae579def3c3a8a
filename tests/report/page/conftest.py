import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split(), timeout=120_000)


@pytest.fixture
def browse(browser):
    """Opens a page. Any error, breach of its policy, or request for more than its own parts fails the test."""
    problems, pages = [], []

    def browse(path, fragment="", **options):
        page = browser.new_page(**options)
        pages.append(page)
        own = (path.as_uri(), (path.parent / "parts").as_uri())
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.goto(path.as_uri() + fragment)
        page.wait_for_selector("main:not([aria-busy])")
        return page

    yield browse
    for page in pages:
        page.close()
    assert problems == []
