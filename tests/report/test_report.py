"""Layouts, notes, warnings and what every report states."""

from stores import calls

from runner.report.assemble import analyse
from runner.results import samples
from runner.results.samples import load_samples
from runner.spec.backend import ReplyRules
from runner.spec.case import Case, Expect
from runner.spec.text import Template
from runner.store.reader import open_results
from runner.store.records import Remark


def points(report, title):
    return next(chapter.points for chapter in report.appendix if chapter.title == title)


def test_one_table_holds_values_from_several_scenarios(bench):
    for name, factor in (("x", 1), ("y", 2)):
        bench.cell(name, calls("a", 300 * factor), scenario="activation")
        bench.cell(name, calls("a", 3 * factor))
    table = """{columns: backend, values: [{metric: repo_files, columns: []},
      {name: start, label: start, where: {scenario: activation}}, {name: call, label: call, where: {scenario: ask}},
      {label: ten calls, formula: start + 10 * call, format: ms}]}"""
    grid = bench.grid(table)
    assert {
        column.heading: entry.text for column, entry in zip(grid.columns, grid.rows[0].entries, strict=True)
    } == {
        "files": "1,234",
        "x: start": "300 ms",
        "x: call": "3.00 ms",
        "x: ten calls": "330 ms",
        "y: start": "600 ms",
        "y: call": "6.00 ms",
        "y: ten calls": "660 ms",
    }


def test_a_formula_passes_on_what_its_operands_lack(bench):
    bench.cell("scan", calls("a", 1, reply_bytes=4000))
    bench.cell("index", calls("a", 1))
    bench.cell("mute", calls("a", 1, reply_bytes=0))
    bench.cell("wrong", calls("a", 1, grade="wrong"))
    bench.cell("gated", state="na", reason="too large")
    values = "[{name: scan, where: {backend: scan}}, {name: own}, {formula: scan / own}]"
    assert bench.shown(f"{{metric: tokens, values: {values}}}")["r"][2::2] == [
        "1.00",
        "100 (answered: scan 1/1, index 1/1)",
        "n/a (division by zero)",
        "100 (own: wrong answer; answered: scan 1/1, wrong 0/1)",
        "n/a (too large)",
    ]


def test_case_inputs_filter_and_group(bench):
    bench.cell("x", calls("a1", 2) + calls("b1", 50) + calls("a2", 4) + calls("c1", 9))
    assert bench.shown("{rows: case.kind, where: {case.kind: [a, b]}}") == {
        "a": ["3.00 ms"],
        "b": ["50.0 ms"],
    }


def test_backends_and_scenarios_never_share_a_figure(bench):
    bench.cell("x", calls("a", 2))
    bench.cell("x", calls("a", 200), scenario="cold")
    bench.cell("y", calls("a", 4))
    assert [column.heading for column in bench.grid("{}").columns] == ["x, ask", "x, cold", "y, ask"]


def test_sections_with_nothing_to_show_are_left_out(bench):
    bench.cell("x", calls("a", 2) + calls("b", 2))
    layout = """
    - {title: prose, text: "One.\\n\\nTwo."}
    - {title: not run, table: {where: {backend: y}}}
    - {title: not measured, table: {metric: cpu_ms, optional: true}}
    - {title: too long, table: {rows: case, max_rows: 1}}
    - {title: asked for, table: {metric: cpu_ms}}
    """
    prose, asked = bench.report(layout).chapters
    assert (prose.paragraphs, asked.title) == (("One.", "Two."), "asked for")


def test_notes_stand_under_the_tables_that_they_touch(bench):
    rules = ReplyRules(drop=(Template("^echo"),))
    bench.backend(
        "x", server=True, caveat="Loose", backend_caveat="Young.", traits={"cap": "20"}, reply=rules
    )
    bench.cell("x", calls("a", 2))
    bench.cell("y", calls("a", 2))
    assert bench.grid("{}").notes == (
        "Transport: MCP over stdio (x); command (y). A command's time includes starting its process.",
        "Unequal work in find, cap: 20 (x); not declared (y).",
        "x: Young.",
        "x (find): Loose.",
        'x (find): What matches "^echo" is dropped from a reply before it is graded and counted.',
    )
    assert bench.grid("{where: {backend: y}}").notes == ("Transport: command (y).",)


def test_the_appendix(bench):
    bench.cell(
        "x",
        calls("a", 2),
        cases=(Case("a", expect=Expect(()), key="a compiler"),),
        remarks=(Remark("sentence", {"text": "no size"}),),
    )
    bench.cell("y", calls("a", 2))
    bench.cell("late", calls("a", 2, batch="later"))
    bench.cell("broken", state="failed", reason="exit 3")
    bench.cell("old", calls("a", 2))
    report = bench.report(hidden=["old"])
    assert points(report, "Failures") == ("broken on r (ask): exit 3.",)
    assert "hidden" in points(report, "Not measured")[-1]
    assert points(report, "Remarks")[0] == "x on r (ask): no size."
    assert points(report, "Remarks")[1].startswith("late on r (ask): not interleaved with x, y")
    assert "Answer keys: " in points(report, "Scenarios")[0]
    for fact in ("2026-01-02", "bench-run 'a spec.yaml'", "Test CPU", "command 0.50 ms (noise 2%)"):
        assert fact in points(report, "Machine and command")[0]


def test_a_store_without_samples_still_has_a_report(bench):
    bench.cell("x", state="failed", reason="no such repo", repo_facts=None, version=None)
    time = bench.report().chapters[0]
    assert time.grids[0].rows[0].entries[0].reason == "no such repo"


def test_reading_in_chunks_changes_nothing(bench, monkeypatch):
    bench.backend("x", metrics={"own": "(.*)"})
    bench.cell("x", calls("a", 1, 2, 3, 4) + calls("b", 5, 6, 7, 8, metrics={"own": 1}))
    whole = bench.report()
    monkeypatch.setattr(samples, "_CHUNK_ROWS", 2)
    with open_results(bench.folder) as results:
        assert analyse(load_samples(results)) == whole
