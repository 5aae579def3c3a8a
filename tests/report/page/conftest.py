import pytest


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
