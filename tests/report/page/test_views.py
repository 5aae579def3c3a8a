"""Filters, cards, head to head, addresses and exports, in a real browser, on one report of two languages."""

import csv
import io
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from stores import Bench, calls, parse_layout

from runner.report.assemble import analyse
from runner.report.page import links
from runner.report.page.html import Page
from runner.results.samples import load_samples
from runner.spec.backend import ReplyRules
from runner.spec.case import Case, Expect
from runner.spec.text import Template
from runner.store.reader import open_results
from runner.store.records import Asked, NamedLocation, RepoFacts

FORMULA = "=SUM(A1)|*x*"
PHONE = {"width": 390, "height": 800}
LAYOUT = """
- title: Times
  table: {each: [scenario], rows: [repo, backend], values: [{}, {metric: tokens}, {metric: answered}]}
  chart: {kind: intervals}
"""
CASES = tuple(Case(f"c{n}", {"query": f"word {n}"}, expect=Expect(("a.py",))) for n in range(16))
REPLY = {
    "reply": "😀 Hint: a.py:3\na.py:3\nb.py\n  7: x\n  9: y",
    "question": Asked(ignore=("Hint.*",)),
    "locations": (
        NamedLocation("a.py", 3, 3, hit=True),
        NamedLocation("b.py", 7, 7),
        NamedLocation("b.py", 9, 9, True),
    ),
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The same report as one file and as a site."""
    folder = tmp_path_factory.mktemp("views")
    bench = Bench(folder / "results")
    bench.about = {"author": "The makers"}
    bench.backend("plain", reply=ReplyRules(ignore=(Template("Hint.*"),)))
    bench.backends["plain"] = replace(bench.backends["plain"], baseline=True, about="It searches text.")
    for repo, language, own in (
        ("flask", "python", "snake"),
        ("django", "python", "snake"),
        ("gin", "go", "gopher"),
    ):
        facts = {"repo": repo, "cases": CASES, "repo_facts": RepoFacts("s", "d", 1, 1, language)}
        for name, ms, right in (
            (own, 1, range(1, 16)),
            ("plain", 10, range(4)),
            (FORMULA, 10.1, range(4)),
            ("a-tool-with-a-name-that-takes-two-whole-lines", 10.2, range(4)),
        ):
            for scenario in ("ask", "again"):
                grades = ("exact" if n in right else "wrong" for n in range(16))
                taken = [
                    s for n, grade in enumerate(grades) for s in calls(f"c{n}", ms, ms, grade=grade, **REPLY)
                ]
                bench.cell(name, taken, scenario=scenario, **facts)
    bench.write()
    with open_results(bench.folder) as results:
        samples = load_samples(results)
        page = Page(analyse(samples, parse_layout(LAYOUT)), samples)
        (folder / "parts").mkdir()
        for name, text in (("report.html", page.single_file()), *page.site_files()):
            (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def visit(browse, pages):
    return lambda fragment="", name="report.html", **options: browse(pages / name, fragment, **options)


def shown(page, selector):
    page.wait_for_selector("main:not([aria-busy])")
    return page.locator(f"{selector} >> visible=true").all_text_contents()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_text(encoding="utf-8-sig")


@pytest.mark.parametrize("name", ["report.html", "index.html"])
def test_filters_narrow_every_view_and_live_in_the_address(visit, name):
    page = visit(name=name)
    assert shown(page, "#decision .use strong")[:3] == ["snake", "snake", "gopher"]
    page.select_option("#filter-language", "python")
    page.select_option("#filter-job", "again/find")
    page.reload()
    assert shown(page, "#decision .use") == ["Use snake sure on flask, django (python) All 4 tools"]
    assert (shown(page, ".heat thead th"), shown(page, "#section-1 h3")) == (
        ["tool", "find (again)"],
        ["again"],
    )
    assert set(shown(page, "#section-1 tbody th:first-child")) == {"flask", "django"}
    page.select_option("#filter-repo", "gin")
    assert shown(page, "#choice .use strong") == ["gopher"]
    page.select_option("#filter-backend", "plain")
    assert shown(page, ".heat .tool") == shown(page, "#section-1 .tool") == ["plain"]
    assert shown(page, "#standing tbody th") == ["find (again)", "gin"]
    page.go_back()
    page.get_by_label("Against plain").check()
    assert shown(page, ".heat tbody td")[0] == "+69 points 0.10× time, 1.0× tokens"
    page.get_by_role("button", name="Clear").click()
    assert len(shown(page, ".tile")) == 8


@pytest.mark.parametrize("name", ["report.html", "index.html"])
def test_head_to_head_leads_to_the_cases_that_only_one_got_right(visit, name):
    page = visit(links.head_to_head("gopher", "plain") + "&job=ask/find", name)
    assert shown(page, "#compared tbody td")[-3:] == ["12", "1", "16"]
    assert shown(page, "#compared .ahead") == ["94%"]
    expect(page.locator(".only li")).to_have_text("gin: c0 word 0 the right reply, the miss")
    page.get_by_role("link", name="the miss").click()
    expect(page.locator("dialog h2")).to_have_text("gopher on gin, ask: find")
    expect(page.locator("dialog h3")).to_have_text("c0 word 0")


def test_a_card_has_strengths_misses_the_definition_and_a_way_to_dispute(visit):
    page = visit(links.card("snake") + "&repo=flask")
    assert shown(page, ".strengths dt")[0] == "The tool to use"
    assert shown(page, ".standing tbody th:nth-child(2)") == ["flask", "flask"]
    assert "2 of 32 missed: 2 named wrong places." in shown(page, ".misses")[0]
    assert shown(page, ".misses .hint")[0] == "A right answer has all of what was expected."
    assert all(words in shown(page, ".card")[0] for words in ("--backend snake", "Send it to: The makers"))
    page.get_by_role("link", name="django: c0").first.click()
    expect(page.locator("dialog h2")).to_have_text("snake on django, ask: find")


def test_evidence_has_an_address_misses_first_and_marked_replies(visit):
    page = visit()
    page.locator(".heat tr", has_text="plain").locator("button").first.click()
    rows = page.locator("dialog tbody td:nth-child(2)")
    expect(rows).to_have_text(["named wrong places (2 of 2 runs)"] * 36 + ["right (2 of 2 runs)"] * 12)
    marks = page.locator("dialog mark").evaluate_all(
        "all => all.map(mark => [mark.className, mark.textContent])"
    )
    assert marks == [["ignored", "Hint: a.py:3"], ["hit", "a.py:3"], ["miss", "7"], ["hit", "9"]]
    page.locator("dialog tbody button").first.press("End")
    for _ in range(30):
        page.keyboard.press("ArrowUp")
    focus, header = (page.locator(each).first.bounding_box() for each in (":focus", "dialog th"))
    assert focus["y"] >= header["y"] + header["height"]
    case = page.locator("dialog h3").text_content()
    page.locator("dialog pre").first.hover()
    page.mouse.down()
    page.mouse.move(2, 2)
    page.mouse.up()
    page.reload()
    expect(page.locator("dialog[open] h3")).to_have_text(case)
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.go_forward()
    expect(page.locator("dialog")).to_be_visible()
    page.mouse.click(2, 2)
    page.wait_for_url(lambda url: "figure" not in url)


@pytest.mark.parametrize("fragment", ["#tool=gone", "#figure=99999", "#figure=x", "#samples=a/b/c/d"])
def test_an_address_of_another_report_says_so(visit, fragment):
    assert "this report has no" in shown(visit(fragment), "#trouble")[0]


def test_tables_and_charts_can_be_taken_elsewhere_and_text_stays_text(visit):
    page = visit("#repo=gin&job=ask/find")
    jobs = page.locator("#jobs")
    rows = list(csv.reader(io.StringIO(saved(page, jobs.get_by_role("button", name="Save as CSV")))))
    assert rows[:2] == [
        ["tool", "find (ask)", "find (ask), as a number"],
        ["gopher", "94% (1.0 ms, 10 tokens)", "0.9375"],
    ]
    assert rows[3][0] == f"'{FORMULA}"
    markdown = saved(page, jobs.get_by_role("button", name="Save as Markdown"))
    assert f"<td>{FORMULA}</td>" in MarkdownIt("commonmark").enable("table").render(markdown)
    chart = ElementTree.fromstring(saved(page, page.get_by_role("button", name="Save as SVG").first))
    texts = [each.text for each in chart.iter("{http://www.w3.org/2000/svg}text")]
    assert [texts.count(text) for text in (FORMULA, "gopher", "100%", "↑ right answers")] == [1, 1, 1, 1]


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 800}])
def test_labels_are_whole_and_apart_and_names_stay_in_sight(visit, viewport):
    page = visit(viewport=viewport)
    for chart in page.locator("figure").all()[:3]:
        chart.scroll_into_view_if_needed()
        boxes = chart.locator("text:not(.tick) >> visible=true").evaluate_all(
            "all => all.map(text => text.getBBox().width && text.getBoundingClientRect().toJSON())"
        )
        assert all(box["left"] >= 0 and box["right"] <= viewport["width"] for box in boxes)
        for a, b in combinations(boxes, 2):
            assert a["right"] <= b["left"] or b["right"] <= a["left"] or abs(a["top"] - b["top"]) > 12
        assert "…" not in chart.text_content()
    table = page.locator("#choice .scroll")
    table.evaluate("table => table.scrollLeft = 500")
    assert table.locator("tbody th").first.bounding_box()["x"] == table.bounding_box()["x"]
    assert page.locator("html").evaluate("html => html.scrollWidth") == viewport["width"]


@pytest.mark.parametrize(
    ("fragment", "options"),
    [
        ("#job=ask/find", {"color_scheme": "light"}),
        ("#repo=gin&job=ask/find&against=baseline", {"color_scheme": "dark", "viewport": PHONE}),
        ("#tool=plain", {"color_scheme": "dark"}),
        ("#a=snake&b=plain", {"color_scheme": "light", "viewport": PHONE}),
        ("#samples=ask/gin/plain/find", {"color_scheme": "dark"}),
    ],
)
def test_axe_finds_no_fault(visit, fragment, options):
    found = Axe().run(visit(fragment, **options)).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
