import pytest


@pytest.fixture
def browse(open_page):
    """Opens a page, which may ask only for its own parts."""

    def browse(path, fragment="", **options):
        own = (path.as_uri(), (path.parent / "parts").as_uri())
        page = open_page(path.as_uri() + fragment, own, **options)
        page.wait_for_selector("main:not([aria-busy])")
        return page

    return browse
