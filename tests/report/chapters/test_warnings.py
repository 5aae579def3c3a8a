"""Each warning says what was seen, and whether the winners still stand."""

from dataclasses import replace

import pytest
from stores import RUN, calls

from runner.grade.grading import RULES
from runner.store.records import Floor

STEADY = (1.0, 1.01, 0.99, 1.0, 1.01, 0.99)


def timed(factor, case="a", **fields):
    return calls(case, *(factor * time for time in STEADY), **fields)


def asked_in_turn(*first_times, repeat=2):
    firsts = [calls(f"c{n}", time, warmup=True, first=True)[0] for n, time in enumerate(first_times)]
    return firsts + [sample for first in firsts for sample in timed(repeat, first.case)]


def warnings(bench):
    return bench.report("- text: t").warnings


@pytest.mark.parametrize(
    ("taken", "session", "start"),
    [
        (asked_in_turn(900, 2, 2), {"foreign_load": 0.2, "idle_cpu_ms": 20, "idle_ms": 9000}, None),
        (asked_in_turn(900), {}, None),
        (asked_in_turn(900, 80, 70), {}, "Repeats were far faster"),
        (calls("a", *[2] * 8, 50, 60), {}, "Many times are over"),
        (
            calls("a", 2),
            {"foreign_load": 1.8},
            "The machine was busy with other programs: ask on r (1.8 cores)",
        ),
        (calls("a", 2), {"idle_cpu_ms": 800, "idle_ms": 1000}, "A backend used CPU"),
        (calls("a", 2, grade=None), {}, "Some replies were timed but not checked: find in ask on r"),
        (calls("a", 2, rules=RULES - 1), {}, "Graded by the rules of an earlier bench-run"),
    ],
)
def test_what_is_seen(bench, taken, session, start):
    bench.cell("x", taken, session=session)
    found = warnings(bench)
    assert [warning[: len(start or "")] for warning in found] == ([start] if start else [])
    assert all("No winner" in warning for warning in found)


def test_one_warning_covers_many_cells(bench):
    for number in range(9):
        bench.cell(f"x{number}", calls("a", *[2] * 8, 50, 60))
    (outliers,) = warnings(bench)
    assert "and 5 more" in outliers


@pytest.mark.parametrize(("time", "warns"), [(2, True), (100, False)])
def test_a_noisy_floor_is_not_a_busy_machine_and_matters_only_to_short_times(bench, time, warns):
    bench.run = replace(RUN, floors={"command": Floor(0.5, 0.9)})
    bench.cell("x", timed(time), session={"foreign_load": 0.05})
    found = [warning.partition(".")[0] for warning in warnings(bench)]
    assert (
        found
        == ["Calls that do nothing took unsteady times, enough to show in those of: x (90% noise)"] * warns
    )


@pytest.mark.parametrize(
    ("rival", "standing"),
    [
        (50, "The winners on time stand, as each leads by 2× or more, or is unopposed."),
        (15, "may not stand, as their lead is under 2×: x for find in ask."),
        (10, "No winner on time is named there."),
    ],
)
def test_only_a_wide_lead_outlasts_a_busy_machine(bench, rival, standing):
    bench.cell("x", timed(10), session={"foreign_load": 3})
    bench.cell("y", timed(rival), session={"foreign_load": 3})
    # A narrow lead on a quiet machine is in no doubt.
    bench.cell("y", timed(10), scenario="quiet")
    bench.cell("x", timed(15), scenario="quiet")
    (busy,) = warnings(bench)
    assert standing in busy
    assert "quiet" not in busy


@pytest.mark.parametrize(("rival", "standing"), [(20, "may not stand"), (500, "lead on first calls too")])
def test_a_cache_puts_a_lead_in_doubt_unless_first_calls_bear_it_out(bench, rival, standing):
    bench.cell("x", asked_in_turn(80, 80, 80))
    bench.cell("y", asked_in_turn(rival, rival, rival, repeat=rival))
    (cache,) = warnings(bench)
    assert standing in cache


@pytest.mark.parametrize("state", ["failed", "running"])
def test_a_winner_has_not_met_a_backend_without_results(bench, state):
    bench.cell("x", timed(10))
    bench.cell("y", timed(30))
    bench.cell("z", state=state, reason="exit 3")
    (lacking,) = warnings(bench)
    assert (
        "z on r, ask. These winners stand only against what was measured: x on time for find in ask."
        in lacking
    )


def test_a_blind_control_raises_no_warning(bench):
    bench.cell("x", timed(10))
    bench.cell("control", calls("a", *[2] * 8, 50, 60), session={"idle_cpu_ms": 800, "idle_ms": 1000})
    bench.backends["control"] = replace(bench.backends["control"], blind=True)
    assert [warning for warning in warnings(bench) if "control on r" in warning] == []
