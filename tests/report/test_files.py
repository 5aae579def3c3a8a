"""The files and formats of `bench-run report`."""

import csv
import io
import json

import pytest
from stores import Bench, calls

from runner.report.exports.table_files import to_csv, to_json
from runner.report.files import report_files
from runner.store.reader import open_results


def test_tables_export_plain_numbers_states_and_safe_text(tmp_path):
    bench = Bench(tmp_path)
    bench.cell("=x()", calls("a", 1234.5678, 1200, 1300))
    bench.cell("y", state="failed", reason='@boom, "quoted"\nline')
    report = bench.report("- {title: +T, table: {each: task, rows: [backend], interval: true}}")
    timed, failed = json.loads(to_json(report))
    assert (timed["backend"], timed["task"], timed["repo"], timed["samples"]) == ("=x()", "find", "r", 3)
    assert timed["low"] < timed["value"] == 1234.5678 < timed["high"]
    assert (failed["state"], failed["value"]) == ("failed", None)
    first, second = csv.DictReader(io.StringIO(to_csv(report)))
    assert (first["section"], first["backend"], first["value"]) == ("'+T", "'=x()", "1234.5678")
    assert (second["value"], second["remarks"]) == ("", '\'@boom, "quoted" line')


def test_a_case_input_cannot_take_the_place_of_another_field(tmp_path):
    bench = Bench(tmp_path)
    bench.cell("x", calls("a1", 2))
    (row,) = csv.DictReader(io.StringIO(to_csv(bench.report("- table: {rows: case.kind}"))))
    assert (row["case.kind"], row["case"], row["backend"]) == ("a", "", "x")


@pytest.fixture
def ran(project):
    project.write({"a": project.command_backend()})
    project.run()
    return project


def test_report_files_are_the_same_in_every_process(ran):
    terminal = ran.cli("report", "out").stdout
    with open_results(ran.out) as results:
        files = report_files(results)
    assert {name: (ran.out / name).read_text() for name in ("report.md", "report.html")} == files
    assert all("Summary" in text for text in (terminal, *files.values()))
    assert ["Fairness findings" in text for text in (terminal, *files.values())] == [False, True, True]
    assert ran.cli("report", "out", "--format", "html").stdout == files["report.html"]


def test_another_layout_gets_its_own_files_and_is_checked(ran):
    layout = ran.folder / "mine.yaml"
    layout.write_text("reports:\n  - {title: Mine, table: {where: {scenario: ask}}}\n")
    assert ran.cli("report", "out", "--layout", "mine.yaml").returncode == 0
    assert sorted(path.name for path in ran.out.glob("report*")) == ["report-mine.html", "report-mine.md"]
    (record,) = json.loads(ran.cli("report", "out", "--layout", "mine.yaml", "--format", "json").stdout)
    assert (record["section"], record["value"]) == ("Mine", ran.rows()[0]["wall_ms"])

    layout.write_text("reports:\n  - {title: Mine, table: {where: {scenario: aks}}}\n")
    refused = ran.cli("report", "out", "--layout", "mine.yaml")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert 'mine.yaml:2:45: unknown scenario "aks"; did you mean "ask"?' in refused.stderr
