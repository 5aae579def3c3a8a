"""A site as its readers meet it: on a file host under a sub-path, and from the disk."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESKTOP = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}
PHONE = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def hosted(planted):
    handler = partial(SimpleHTTPRequestHandler, directory=planted.site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture
def visit(open_page):
    """Opens a page, which may ask for nothing outside the site."""
    return lambda root, name="index.html", **options: open_page(root + name, root, **options)


def test_a_change_leads_to_its_case_and_both_replies(visit, hosted, planted):
    page = visit(hosted)
    page.get_by_role("link", name="History", exact=True).click()
    expect(page.locator(".news summary")).to_contain_text("aging 1.0 → 2.0")
    page.locator(".news a").click()
    page.get_by_text("Lost 1 right answer").click()
    case = page.locator("details[open] li")
    expect(case).to_contain_text(planted.words.hostile)
    case.get_by_role("link", name="before").click()
    expect(page.locator("dialog pre").filter(has_text="aging.sh")).to_contain_text("beta_two")
    expect(page.locator("dialog")).to_contain_text("exact")
    expect(page.locator("nav.site")).to_contain_text("There are newer results")
    assert page.locator("#in").count() == 0


def test_from_the_disk_the_first_screen_loads_replies_only_when_asked(visit, planted):
    page = visit(f"{planted.site.as_uri()}/")
    assert page.title() == planted.words.hostile
    reply = f"alpha.py:1:def alpha_one({planted.words.quote})"
    assert reply not in page.content()
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.locator("#jobs tr", has_text="Grep.1").locator("[data-entry]").first.click()
    expect(page.locator("dialog")).to_contain_text(reply)
    assert loaded
    assert all("/parts/" in url for url in loaded)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("history.html", PHONE),
        ("tools/aging.html", DESKTOP),
        ("method.html", PHONE),
    ],
)
def test_a_page_is_accessible_and_no_wider_than_the_screen(visit, hosted, name, options):
    page = visit(hosted, name, **options)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    faults = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
    assert page.evaluate("document.documentElement.scrollWidth") == options["viewport"]["width"]
