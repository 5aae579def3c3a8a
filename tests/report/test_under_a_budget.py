"""A budget gives cells different runs and sessions by design, and may leave some out."""

from dataclasses import replace

import pytest
from stores import RUN, calls

from runner.report.markdown import to_markdown
from runner.spec.scenario import Step

ENDED = replace(RUN, flags={"budget": 60.0}, seconds={"tools": 54.0})


def looks(bench, name, sessions, batch="batch", more=(), **fields):
    samples = [
        sample
        for session in range(1, sessions + 1)
        for sample in calls(
            "a", *[10.0] * (1 if session == 1 else 4), session=session, batch=f"{batch} {session}"
        )
    ]
    runs = 1 if sessions == 1 else 4
    bench.cell(name, [*samples, *more], in_looks=True, runs=runs, sessions=sessions, **fields)


@pytest.fixture
def budgeted(bench):
    bench.run = ENDED
    bench.scenario("ask", runs=500, sessions=2, warmup=3)
    return bench


def test_the_repeats_are_those_that_were_taken_and_earn_no_remark(budgeted):
    for name, sessions in {"a": 6, "b": 1, "c": 1}.items():
        looks(budgeted, name, sessions)
    text = to_markdown(budgeted.report())
    assert "1 warm-up and 1 to 4 runs, in 6 sessions chosen by the budget" in text
    assert "1 warm-up and 1 run, in 1 session chosen by the budget" in text
    assert text.count("chosen by the budget, as listed under Scenarios") == 1
    for untrue in ("partly interleaved", "fewer than its scenario", "3 warm-ups", "500 runs"):
        assert untrue not in text


def test_a_cell_that_met_no_other_is_still_pointed_out(budgeted):
    for name, batch in {"a": "first", "b": "first", "c": "second"}.items():
        looks(budgeted, name, 1, batch)
    assert "not interleaved with a, b" in to_markdown(budgeted.report())


@pytest.mark.parametrize("run", [ENDED, replace(ENDED, seconds={}), replace(ENDED, flags={})])
def test_only_a_budget_that_ended_is_said_to_have_left_a_cell_out(budgeted, run):
    budgeted.run = run
    looks(budgeted, "a", 1)
    budgeted.cell("late", state="running", in_looks=True, runs=500, sessions=2)
    text = to_markdown(budgeted.report())
    by_budget = (
        "Left out by the budget: late",
        "The time budget left out: late on r",
        "the time budget ran out",
    )
    interrupted = ("Incomplete: late", "Incomplete, and left out", "the run did not finish")
    assert [words in text for words in (*by_budget, *interrupted)] == [run == ENDED] * 3 + [run != ENDED] * 3
    assert "500 runs" not in text


def test_a_failure_in_another_task_leaves_this_one_whole(budgeted):
    budgeted.scenario("ask", runs=500, sessions=2, measure=(Step("find"), Step("build")))
    crash = calls("a", 1.0, task="build", status="error", grade=None, accepted=False, reason="it crashed")
    looks(budgeted, "a", 1, more=crash, state="failed", reason="it crashed")
    shown = budgeted.shown("{rows: [task], values: [wall_ms]}")
    assert ["failed" in shown[task][0] for task in ("find", "build")] == [False, True]
