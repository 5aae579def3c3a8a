"""What a table's cell shows when there is no plain figure to show."""

import pytest
from stores import calls

from runner.spec.scenario import Step

TIME = "{rows: backend}"


def test_a_wrong_answer_has_no_time_but_its_tokens_count(bench):
    bench.cell("right", calls("a", 5, 6, 7))
    bench.cell("hasty", calls("a", 2, 2, grade="partial", cpu_ms=1, reply_bytes=400, metrics={"own": 1}))
    values = "[{}, {metric: cpu_ms}, {metric: own}, {statistic: rank}, {metric: tokens_per_answer}, {metric: tokens}]"
    assert bench.shown(f"{{rows: backend, values: {values}}}")["hasty"] == [
        *["wrong answer (partial)"] * 5,
        "100 (wrong answer)",
    ]


def test_a_time_for_some_cases_says_how_many_and_how_precise(bench):
    bench.cell("x", calls("a", 10, precision=1) + calls("b", 1, grade="wrong", precision=0))
    assert bench.shown(TIME) == {"x": ["10.0 ms (1/2 answered; precision 50%)"]}


def test_an_entry_names_the_samples_behind_it(bench):
    bench.cell("x", calls("a", 900, warmup=True) + calls("a", 2, 4) + calls("a", 1, grade="wrong"))
    (entry,) = bench.grid(TIME).rows[0].entries
    assert (entry.value, entry.samples.tolist(), entry.cells) == (3, [2, 3], (("ask", "r", "x"),))
    assert entry.marks[0].text == "2/3 runs right"


def test_warm_ups_join_only_the_first_call(bench):
    bench.cell("x", calls("a", 900, warmup=True, first=True) + calls("a", 2, 4))
    shown = bench.shown("{rows: backend, values: [{statistic: max}, {calls: first}, {calls: repeats}]}")
    assert shown["x"] == ["4.00 ms", "900 ms", "3.00 ms"]


@pytest.mark.parametrize(
    "table", [TIME, "{rows: backend, metric: exact}", "{rows: backend, statistic: rank}"]
)
def test_what_was_not_measured_is_never_a_number(bench, table):
    bench.cell("good", calls("a", 3))
    bench.cell("gated", state="na", reason="too large")
    bench.cell("lacking", na_tasks={"find": "no such call"})
    bench.cell("broken", state="failed", reason="install failed")
    bench.cell("slow", calls("a", 9000, status="timeout", reason="no reply", accepted=False), state="failed")
    bench.cell("stopped", calls("a", 1), state="running")
    shown = bench.shown(table)
    del shown["good"]
    assert shown == {
        "gated": ["n/a (too large)"],
        "lacking": ["n/a (no such call)"],
        "broken": ["failed (install failed)"],
        "slow": ["failed (no reply)"],
        "stopped": ["incomplete (the run did not finish)"],
    }


def test_a_cell_that_never_started_shows_in_a_table_by_case(bench):
    bench.cell("good", calls("a", 3) + calls("b", 4))
    bench.cell("gated", state="na", reason="too large")
    assert bench.shown("{rows: case}") == {
        "a": ["3.00 ms", "n/a (too large)"],
        "b": ["4.00 ms", "n/a (too large)"],
    }


def test_a_failure_stands_beside_the_good_samples_of_its_task_only(bench):
    bench.scenario("ask", measure=(Step("find"), Step("build")))
    crash = calls("a", 1, status="error", reason="exit 9", accepted=False)
    bench.cell("x", calls("a", 3) + crash + calls("a", 7, task="build"), state="failed", reason="exit 9")
    assert bench.shown(TIME) == {"x": ["3.00 ms (partly failed: exit 9)", "7.00 ms"]}


def test_a_failed_restart_keeps_the_earlier_session(bench):
    bench.scenario("ask", sessions=2)
    no_start = calls(None, None, session=2, status="error", reason="no start", accepted=False)
    bench.cell("x", calls("a", 3) + no_start, state="failed", reason="no start")
    assert bench.shown(TIME) == {"x": ["3.00 ms (partly failed: no start)"]}


def test_a_capped_reply_stays_in_recall_and_is_marked(bench):
    bench.cell("full", calls("a", 9, recall=1) + calls("b", 9, recall=1))
    bench.cell("cut", calls("a", 2, grade="partial", capped=True, recall=0.1))
    bench.cell(
        "lucky",
        calls("a", 3, capped=True, recall=1) + calls("b", 3, grade="partial", capped=True, recall=0.1),
    )
    shown = bench.shown("{rows: backend, values: [{}, {metric: recall}, {statistic: rank}]}")
    assert shown["cut"] == ["capped", "10% (capped)", "capped"]
    assert shown["lucky"][1:] == ["55% (capped)", "n/a (not ranked: 1/2 answered)"]


def test_marks_for_the_floor_the_slow_rule_and_thin_percentiles(bench):
    bench.scenario("ask", runs=100)
    bench.backend("server", server=True)
    bench.cell("server", calls("a", *[0.0712] * 100))
    bench.cell("spawn", calls("a", *[0.6] * 100))
    bench.cell("slow", calls("a", 5000, 5000))
    assert bench.shown("{rows: backend, statistic: p95}") == {
        "server": ["0.07 ms"],
        "spawn": ["0.60 ms (near floor)"],
        "slow": ["5,000 ms (2 runs; few samples)"],
    }


def test_no_unit_or_ratio_adds_digits_to_a_short_time(bench):
    bench.cell("fast", calls("a", *[0.0674] * 5))
    bench.cell("slow", calls("a", *[33.1] * 5))
    shown = bench.shown("{rows: backend, values: [{format: s}, {statistic: ratio}]}")
    assert [text.split(" ")[0] for text in shown["slow"]] == ["0.0331", "490×"]
    assert shown["fast"][0].startswith("0.00007 s")


def test_ungraded_samples_count_and_the_table_says_so(bench):
    bench.cell("x", calls(None, 3, grade=None))
    grid = bench.grid("{rows: backend, values: [{}, {metric: exact}]}")
    assert [(entry.value, entry.cause) for entry in grid.rows[0].entries] == [(3, None), (None, "ungraded")]
    assert "ungraded" in [mark.kind for mark in grid.rows[0].entries[0].marks]
    assert any(note.startswith("Ungraded: find in ask") for note in grid.notes)
