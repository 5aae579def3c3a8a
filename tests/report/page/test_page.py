"""The page, in a real browser."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from stores import Bench, calls

from runner.record.writing import write_record
from runner.report.files import report_files
from runner.report.page import evidence
from runner.spec.case import Expect
from runner.store.reader import open_results
from runner.store.records import AgentFacts, Check, Judgement

HOSTILE = '</script></svg></title><i id="in">&amp;\'"<!-- {{ 1 }}'


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "results")


@pytest.fixture
def visit(browse, tmp_path):
    def visit(folder, **options):
        with open_results(folder) as results:
            (tmp_path / "report.html").write_text(report_files(results)["report.html"], encoding="utf-8")
        return browse(tmp_path / "report.html", **options)

    return visit


def table(page, title):
    return (
        page.locator("section", has=page.get_by_role("heading", name=title, exact=True))
        .locator("table")
        .first
    )


def opened(page, backend):
    table(page, "Time").locator("tr", has_text=backend).locator("button").first.click()
    page.wait_for_selector("dialog[open]")
    return page.locator("dialog")


def under(dialog, heading):
    return dialog.locator(f"h4:text-is('{heading}') + pre").text_content()


def test_one_click_leads_from_a_real_figure_to_its_command_and_reply(project, visit):
    project.write({"tool": project.command_backend()})
    (row,) = project.run()
    dialog = opened(visit(project.out), "tool")
    assert under(dialog, "Command") == row["command"]
    assert under(dialog, "Raw reply") == row["raw_reply"]
    assert under(dialog, "Expected") == "Files:\nsrc/alpha.py"
    assert under(dialog, "Paths that the grader found") == "src/alpha.py"
    line = project.path.read_text().splitlines().index("      find:") + 1
    facts = dict(zip(*(dialog.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True))
    assert facts["Version"] == row["version"]
    assert int(facts["Defined at"].split(":")[-2]) in (line, line + 1)


def test_the_keyboard_alone_reaches_every_sample_counted_or_not(bench, visit):
    bench.cell("tool", calls("a", 5, raw_reply=b"right") + calls("b", 1, grade="wrong", raw_reply=b"off"))
    bench.write()
    page = visit(bench.folder)
    figure = table(page, "Time").locator("td button").first
    figure.press("Enter")
    dialog = page.wait_for_selector("dialog[open]") and page.locator("dialog")
    assert dialog.locator("tbody td:last-child").all_text_contents() == ["no", "yes"]
    assert under(dialog, "Raw reply") == "off"
    for key in ("Tab", "ArrowDown"):
        page.keyboard.press(key)
    assert under(dialog, "Raw reply") == "right"
    page.keyboard.press("Escape")
    expect(figure).to_be_focused()


def test_a_cell_by_case_shows_that_case_alone(bench, visit):
    bench.cell("tool", calls("a", 5, 6) + calls("b", 7))
    bench.write()
    page = visit(bench.folder)
    table(page, "Time by case").locator("td button").last.click()
    expect(page.locator("dialog tbody td:first-child")).to_have_text(["b"])


def test_checks_transcripts_and_judgements_are_shown(bench, visit):
    check = Check("find", "ask added", "b.py", Expect(("a.py",)), "ok", "wrong", False, ("b.py",))
    bench.cell("builder", calls("a", 5, grade="wrong", checks=(check,)))
    facts = AgentFacts("answered", 1, 1, 1, 1, 0.1, 1, {}, 0, 0, 0, False)
    judgement = Judgement("j", "m", 1.0, {}, "It is sound.", "", None, False)
    said = json.dumps([{"role": "user", "content": "Where?\nTell me."}]).encode()
    bench.cell("agent", calls("a", 5, agent=facts, judgement=judgement, raw_reply=said))
    bench.write()
    page = visit(bench.folder)
    dialog = opened(page, "builder")
    assert (under(dialog, "Its command"), under(dialog, "Its reply")) == ("ask added", "b.py")
    page.keyboard.press("Escape")
    assert "content: Where?\n    Tell me." in under(opened(page, "agent"), "Transcript")
    assert "It is sound." in dialog.text_content()


def test_sorting_is_numeric_and_never_puts_a_wrong_backend_first(bench, visit):
    bench.cell("wrong", calls("a", 1, grade="wrong"))
    for name, time in (("hundred", 100), ("nine", 9), ("thousand", 1100)):
        bench.cell(name, calls("a", time))
    bench.write()
    times = table(visit(bench.folder), "Time")
    for order in (["nine", "hundred", "thousand"], ["thousand", "hundred", "nine"]):
        times.get_by_role("button", name="median time").press("Enter")
        expect(times.locator("tbody th:nth-child(2)")).to_have_text([*order, "wrong"])
    times.page.reload()
    expect(times.locator("tbody th:nth-child(2)")).to_have_text([*order, "wrong"])


def test_hostile_text_stays_text(bench, visit):
    bench.about = {"title": HOSTILE, "about": HOSTILE, "author": HOSTILE}
    bench.backend(HOSTILE, caveat=HOSTILE)
    bench.scenario(HOSTILE)
    texts = {"command": HOSTILE, "raw_reply": HOSTILE.encode() + b"\x1b[2J\xe2\x80\xae", "paths": (HOSTILE,)}
    names = {"scenario": HOSTILE, "repo": HOSTILE}
    bench.cell(HOSTILE, calls(HOSTILE, 5, **texts), version=HOSTILE, **names)
    bench.cell("broken", state="failed", reason=HOSTILE, **names)
    bench.write()
    page = visit(bench.folder)
    assert (page.title(), page.locator("h1").text_content()) == (HOSTILE, HOSTILE)
    assert page.locator("svg title").first.text_content().startswith(HOSTILE)
    assert under(opened(page, "5.00 ms"), "Raw reply") == HOSTILE + "\\u001b[2J\\u202e"
    page.keyboard.press("Escape")
    page.locator("#decision strong a").click()
    expect(page.locator(".card h2")).to_have_text(f"{HOSTILE} {HOSTILE}")
    page.locator(".card").get_by_role("link", name="Head to head").click()
    expect(page.locator("#compared")).to_contain_text("no case in common")
    assert (page.locator("i").count(), page.locator("script").count()) == (0, 2)


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 23, 27)")])
def test_a_phone_needs_no_sideways_scrolling(bench, visit, scheme, paper):
    bench.about = {"title": "T" * 90}
    for number in range(8):
        bench.cell(f"a-long-name-{number}" * 3, calls("a", 10**number))
    bench.write()
    page = visit(bench.folder, viewport={"width": 360, "height": 700}, color_scheme=scheme)
    page.locator("svg.field").first.scroll_into_view_if_needed()
    assert page.locator("html").evaluate("html => html.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", paper)


def test_the_page_says_what_it_left_out_and_gives_its_tables(bench, visit, monkeypatch):
    monkeypatch.setattr(evidence, "MOST_SAMPLES", 4)
    monkeypatch.setattr(evidence, "LONGEST_TEXT", 3)
    bench.cell("tool", calls("a", *range(1, 12), raw_reply=b"12345"))
    bench.write()
    page = visit(bench.folder)
    assert "7 samples left out; 1 long text cut short" in page.locator("#data").text_content()
    with page.expect_download() as download:
        page.get_by_role("button", name="as JSON").click()
    assert json.loads(download.value.path().read_text())[0]["value"] == 6
    shown = opened(page, "tool").text_content()
    assert all(words in shown for words in ("4 of 11 samples", "last 2 bytes", "export DIR --replies"))


def test_a_records_page_says_how_to_get_a_reply(bench, visit, tmp_path):
    bench.cell("tool", calls("a", 1, raw_reply=b"12345"))
    bench.write()
    assert "ask-again" not in opened(visit(bench.folder), "tool").text_content()
    with open_results(bench.folder) as results:
        write_record(results, tmp_path / "record")
    page = visit(tmp_path / "record")
    assert "a digest in place of each" in page.locator("#data").text_content()
    assert "bench-run ask-again DIR 1 asks the tool again" in opened(page, "tool").text_content()


def test_each_call_of_a_chain_and_each_location_that_was_read_are_shown(project, visit):
    lookup = {"run": ["echo", "id=alpha"], "pick": {"pattern": r"id=(\w+)"}}
    answer = {
        "first": [lookup],
        "run": ["printf", r"src/%s.py:1\nsrc/alpha.py:2\nsrc/beta.py:4-5\nsrc/gone.py:1\n", "{{ picked }}"],
    }
    expected = {"locations": ["src/alpha.py:1-2", {"at": "src/alpha.py:5", "relevance": 2}]}
    project.write(
        {"tool": project.command_backend(tasks={"find": answer})},
        {"cases": [{"id": "a", "query": "q", "expect": expected}]},
    )
    project.run()
    dialog = opened(visit(project.out), "tool")
    assert (under(dialog, "Call 1"), under(dialog, "Reply to call 1")) == ("echo id=alpha", "id=alpha\n")
    assert under(dialog, "Command").endswith(" alpha")
    assert under(dialog, "Expected") == "Locations:\nsrc/alpha.py:1-2\nsrc/alpha.py:5 (relevance 2)"
    assert (
        under(dialog, "Locations that the grader read")
        == "hit   src/alpha.py:1\nfree  src/alpha.py:2\nmiss  src/beta.py:4-5\nmiss  src/gone.py:1"
    )
    assert under(dialog, "Files that it named and its copy lacked") == "src/gone.py"


def test_the_first_screen_decides_and_variants_unfold(bench, visit):
    for name, time in ((HOSTILE, 2), ("slow", 90), ("slow-tuned", 80)):
        bench.cell(name, calls("a", time, raw_reply=name.encode()))
    bench.backends["slow-tuned"] = replace(bench.backends["slow-tuned"], family="slow")
    bench.write()
    page = visit(bench.folder, viewport={"width": 390, "height": 700})
    expect(page.locator("#decision strong")).to_have_text(HOSTILE)
    expect(page.locator("#decision .badge")).to_be_in_viewport()
    assert page.locator("#field svg.field").count() == 2
    variant = page.locator("#jobs tr", has_text="slow-tuned")
    expect(variant).to_be_hidden()
    page.get_by_label("1 variant").check()
    expect(variant).to_be_visible()
    page.locator("#decision").get_by_role("button", name="2.0 ms").click()
    assert under(page.locator("dialog[open]"), "Raw reply") == HOSTILE
