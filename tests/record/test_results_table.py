"""The README's table of results, from a small record."""

import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner
from stores import calls

MAIN = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "results_table.py"))["main"]
PAGE = "Before\n<!-- results: {} -->\nstale\n<!-- end of results -->\nAfter\n"


@pytest.fixture
def script(bench, command, tmp_path):
    for backend, grade in (("go|od", "exact"), ("bad", "wrong")):
        answers = [sample for case in range(20) for sample in calls(f"c{case}", 2.0, grade=grade)]
        bench.cell(backend, answers)
        bench.cell(backend, calls("c", 1.0), scenario="other")
    bench.write()
    command("record", bench.folder, "--out", tmp_path / "record")

    def script(*flags, record="record"):
        return CliRunner().invoke(
            MAIN, ["--record", str(tmp_path / record), "--page", str(tmp_path / "page.md"), *flags]
        )

    return script


def test_it_writes_the_chosen_rows_and_the_check_notices_an_edit(script, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(PAGE.format("ask/find"))
    assert (script("--check").exit_code, page.read_text()) == (1, PAGE.format("ask/find"))
    assert (script().exit_code, script("--check").exit_code) == (0, 0)
    text = page.read_text()
    assert text.startswith("Before\n")
    assert text.endswith("-->\nAfter\n")
    (row,) = (line for line in text.splitlines() if line.startswith("| find"))
    assert row.startswith(r"| find (ask) | r (python) | **go\|od** | 100% | 2.0 ms |")
    assert "Of all 2 comparisons in the record, 0 have a winner on time, and in 1 more only one" in text
    assert "42 samples" in text
    page.write_text(text.replace("2.0 ms", "1.9 ms"))
    done = script("--check")
    assert (done.exit_code, "1.9 ms" in done.output) == (1, True)


def test_a_job_that_two_words_name_is_shown_once(script, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(PAGE.format("ask ask/find"))
    assert (script().exit_code, page.read_text().count("| find (ask) |")) == (0, 1)


def test_a_record_needs_a_table_and_a_table_a_record(script, tmp_path):
    for text, record, said in (
        ("No table\n", "record", "needs the lines"),
        (PAGE.format(""), "nowhere", "no results.sqlite here"),
        (PAGE.format("ask/build"), "record", 'no results for "ask/build"'),
    ):
        (tmp_path / "page.md").write_text(text)
        done = script("--check", record=record)
        assert (done.exit_code, said in done.output) == (2, True)
