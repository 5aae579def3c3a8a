"""Text stays text, and whole, in Markdown and on a terminal."""

import io
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console
from stores import Bench, calls

from runner.report.document import Chapter, Report
from runner.report.markdown import block, to_markdown
from runner.report.terminal import print_report
from runner.report.wording import na_marks, one_line
from runner.tables.model import Column, Entry, Grid, Row
from runner.tables.wording.entries import lacking

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"|`*_~\\<>[]()!#&;:-+=.$ \n\ta1",
    "<b>",
    "&amp;",
    "](",
    "1.",
    "---",
    "http://a.b",
    "\x1b[2J",
    "    ",
]


def report_of(*grids):
    return Report("t", (), (), (Chapter("c", grids=grids),), ())


def drawn(report, width=80, **options):
    console = Console(file=io.StringIO(), width=width, **options)
    print_report(report, console)
    return console.file.getvalue()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
@example("[a](http://b) ![c](d) <script>x</script> a\\|b")
@example("[a]: b")
def test_any_text_reads_back_from_markdown_as_itself(text):
    grid = Grid(text, (text,), (Column(text),), (Row((text,), (Entry("value", text),)),), (text,))
    tokens = PARSER.parse(to_markdown(Report(text, (text,), (), (Chapter(text, (), (text,), (grid,)),), ())))
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    assert ["".join(child.content for child in children) for children in inlines] == [one_line(text)] * 10


@pytest.mark.parametrize(
    "text",
    ["fts5_trigram", "src/a-b/c.py", "n/a (over 8,000 files)", "1.20 ms [1.10–1.30] (win)", "a < b & C#"],
)
def test_ordinary_text_is_not_escaped(text):
    assert block(text) == text


def test_a_table_in_markdown(tmp_path):
    bench = Bench(tmp_path)
    bench.cell("x", calls("a", 12.34))
    bench.cell("y", state="failed", reason="Traceback:\n" + "a very long line " * 5)
    markdown = to_markdown(
        bench.report("- {title: Speed, table: {rows: backend, values: [{}, {metric: tokens}]}}")
    )
    assert (
        "## Speed\n\n"
        "| backend | median time | median tokens (bytes/4) |\n"
        "|---|--:|--:|\n"
        "| x | 12.3 ms | 10 |\n"
        "| y | failed (Traceback: a very long line a… see note 1) | failed (same reason) |\n\n"
        f"- Note 1: Traceback:{' a very long line' * 5}\n"
        "- Transport: command (x).\n"
    ) in markdown


def test_a_terminal_gets_no_codes_or_markup_from_text():
    text = "[red]a[/red] :smile: \x1b[2J\x1b]0;x\x07\x9b\u202e"
    grid = Grid(text, ("k",), (Column(text),), (Row((text,), (lacking("declared", text),)),), (text,))
    output = drawn(Report(text, (text,), (text,), (Chapter(text, grids=(grid,)),), ()), width=300)
    assert output.replace("\n", "").isprintable()
    assert output.count("[red]a[/red] :smile: \\x1b[2J") == 9


@pytest.mark.parametrize("width", [40, 80, 200])
def test_a_wide_table_fits_and_loses_no_value(width):
    figures = [[f"{row},{column:03},456.7" for column in range(14)] for row in range(1, 4)]
    rows = tuple(
        Row((f"repo-{n}",), tuple(Entry("value", f"{text} ms", 1) for text in own))
        for n, own in enumerate(figures)
    )
    output = drawn(
        report_of(Grid("", ("repo",), tuple(Column(f"backend-{n}") for n in range(14)), rows)), width
    )
    assert max(map(cell_len, output.splitlines())) <= width
    assert [text for own in figures for text in own if text not in output] == []


def test_a_word_wider_than_the_terminal_is_folded_not_cut():
    output = drawn(
        report_of(Grid("", ("k",), (Column("v"),), (Row(("Z" * 150,), (Entry("value", "Q" * 150),)),)))
    )
    assert (output.count("Z"), output.count("Q")) == (150, 150)


def test_a_terminal_repeats_no_note_and_no_reason():
    rows = tuple(Row((case,), (lacking("declared", "never"),) * 2) for case in "ab")
    grid = Grid("", ("k",), (Column("v"), Column("w")), rows, ("A caveat.",))
    output = drawn(replace(report_of(grid, grid), na_marks=na_marks([grid])))
    assert [output.count(text) for text in ("n/a¹", "never", "A caveat.")] == [8, 0, 1]
