import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from project import Project
from stores import Bench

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
def open_page(browser):
    """Any error, breach of a page's policy, or request for an address that `own` does not start fails the test."""
    problems, pages = [], []

    def open_page(url, own, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "results")


@pytest.fixture(autouse=True)
def no_model_credentials(monkeypatch):
    """No test may reach a developer's own key or endpoint."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_", "CLAUDE")):
            monkeypatch.delenv(name)
