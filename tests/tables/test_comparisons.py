import numpy as np
import pytest
from scipy.stats import ttest_rel
from stores import calls

from benchmarks.false_winners import Design, simulate
from runner.spec.backend import ReplyRules
from runner.spec.scenario import Step
from runner.spec.text import Template
from runner.store.records import RepoFacts

RATIO = "{rows: backend, statistic: ratio, baseline: base}"
BASE = np.array([10, 10.2, 9.9, 10.1, 10.3])
WOBBLE = np.array([1, 1.01, 0.99, 1.005, 0.995])


def entries(bench, table):
    return {row.key[0]: row.entries[0] for row in bench.grid(table).rows}


def test_verdicts(bench):
    bench.cell("base", calls("a", *BASE))
    bench.cell("fast", calls("a", *BASE * WOBBLE / 2))
    bench.cell("slow", calls("a", *BASE * WOBBLE * 2))
    bench.cell("same", calls("a", *BASE * WOBBLE))
    bench.cell("noisy", calls("a", 5, 20, 9, 14, 7))
    bench.cell("later", calls("a", *BASE / 2, batch="another day"))
    bench.cell("brief", calls("a", 2, 2))
    assert {name: entry.verdict for name, entry in entries(bench, RATIO).items()} == {
        "base": None,
        "fast": "win",
        "slow": "loss",
        "same": "tie",
        "noisy": "inconclusive",
        "later": "not interleaved",
        "brief": "too few",
    }


def test_a_gap_within_the_floor_wins_in_no_table(bench):
    for name, more_ms in (("base", 0), ("near", 0.4), ("far", 0.6)):  # A command's floor is 0.5 ms here.
        bench.cell(name, calls("a", *BASE / 10 + more_ms))
    assert [entry.verdict for entry in entries(bench, RATIO).values()] == [None, "within floor", "loss"]
    assert bench.shown("{rows: backend, statistic: rank}")["base"] == ["1 (unconfirmed)"]


def test_one_case_gives_the_paired_t_interval_corrected_for_the_table(bench):
    drifting = BASE * [1, 2, 3, 4, 5]
    bench.cell("base", calls("a", *drifting))
    for name in "xy":
        bench.cell(name, calls("a", *drifting * WOBBLE * 1.2))
    expected = ttest_rel(np.log(drifting * WOBBLE * 1.2), np.log(drifting)).confidence_interval(1 - 0.05 / 2)
    interval = entries(bench, RATIO)["x"].interval
    assert (interval.low, interval.high) == pytest.approx(tuple(np.exp(expected)))


@pytest.mark.parametrize(
    ("sessions", "before_each", "verdict"),
    [(2, (), "too few"), (3, (), "loss"), (1, (Step("stop"),), "loss")],
)
def test_repeats_in_one_process_are_one_unit(bench, sessions, before_each, verdict):
    bench.scenario("ask", before_each=before_each)
    for name, factor in (("base", 1), ("x", 2)):
        bench.backend(name, server=True)
        times = BASE * factor * WOBBLE**factor
        bench.cell(name, [s for n in range(sessions) for s in calls("a", *times + n / 10, session=n + 1)])
    assert entries(bench, RATIO)["x"].verdict == verdict
    median = entries(bench, "{rows: backend, interval: true}")["x"]
    assert (median.interval is None) == (verdict == "too few")


def test_missing_the_hard_case_gains_nothing(bench):
    def easy(times):
        return [sample for case in range(9) for sample in calls(f"easy {case}", *times)]

    bench.cell("thorough", easy(BASE) + calls("hard", *BASE * 1e6))
    bench.cell("lazy", calls("hard", *BASE / 10, grade="empty") + easy(BASE * WOBBLE * 2))
    bench.cell(
        "lists-all",
        [
            s
            for case in ("easy 1", "hard")
            for s in calls(case, 1, grade="extra", accepted=False, precision=0.01)
        ],
    )
    assert bench.shown("{rows: backend, statistic: rank}") == {
        "thorough": ["1 (over 9 of 10 cases)"],
        "lazy": ["2 (over 9 of 10 cases; 9/10 answered)"],
        "lists-all": ["wrong answer (extra, precision 1%)"],
    }


def test_cases_are_paired_by_id_whatever_their_order(bench):
    times = {"a": BASE, "b": BASE * 100, "c": BASE * 7}
    bench.cell("base", [s for case in "abc" for s in calls(case, *times[case])])
    bench.cell("x", [s for case in "cab" for s in calls(case, *times[case] * WOBBLE * 3)])
    entry = entries(bench, RATIO)["x"]
    assert 2.9 < entry.interval.low < entry.value < entry.interval.high < 3.1


def test_a_rank_that_the_samples_do_not_support_says_so(bench):
    bench.cell("x", calls("a", 5, 20, 9, 14, 7))
    bench.cell("y", calls("a", *BASE))
    assert bench.shown("{rows: backend, statistic: rank}") == {
        "x": ["1 (unconfirmed)"],
        "y": ["2 (unconfirmed)"],
    }


def test_geometric_means_cover_the_repos_that_all_answered(bench):
    for repo, time in (("small", 2), ("middle", 8), ("huge", 1000)):
        bench.cell("base", calls("a", time), repo=repo)
    bench.cell("x", calls("a", 4), repo="small")
    bench.cell("x", calls("a", 9) + calls("b", 9), repo="middle")
    bench.cell("x", repo="huge", state="na", reason="too large")
    found = entries(bench, "{rows: backend, statistic: geomean}")
    assert (found["base"].value, found["x"].value) == pytest.approx((4, 6))
    assert "over 2 of 3 repos" in [mark.text for mark in found["base"].marks]


def test_a_baseline_that_is_wrong_gives_no_ratio(bench):
    bench.cell("base", calls("a", 1, grade="wrong"))
    bench.cell("x", calls("a", 5))
    bench.cell("y", calls("a", 6))
    assert entries(bench, RATIO)["x"].reason == "base has no answer to compare with"


def test_equal_backends_rarely_win_and_a_real_difference_is_found():
    design = Design(server=True, sessions=6, rounds=5, cases=4)
    equal = simulate(design, 40)
    assert equal.any_winner <= 0.1 < equal.naive_winner
    assert equal.covered >= 0.85
    assert simulate(design, 10, slowdown=2).last_loses >= 0.9


def test_a_weak_backend_narrows_no_comparison_but_its_own(bench):
    bench.cell("base", [*calls("a", 10.0), *calls("b", 10.0)])
    bench.cell("full", [*calls("a", 10.0), *calls("b", 40.0)])
    bench.cell("cut", [*calls("a", 20.0), *calls("b", 1.0, grade="partial", capped=True)])
    values = "[{statistic: ratio, baseline: base}, {statistic: geomean}, {statistic: ratio, columns: rival}]"
    rows = bench.grid(f"{{rows: backend, values: {values}}}").rows
    figures = [[entry.value for entry in row.entries] for row in rows]
    assert figures == [
        pytest.approx(row) for row in ([1, 10, 1, 0.5, 0.5], [2, 20, 2, 1, 0.5], [2, None, 2, 2, 1])
    ]
    assert ["over 1 of 2 cases" in [mark.text for mark in row.entries[0].marks] for row in rows] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("unlike", "words"),
    [
        ({"machine": "another"}, "on different machines"),
        ({"repo_facts": RepoFacts("path: r", "changed", 1, 1, "python")}, "on different content"),
    ],
)
def test_nothing_is_ranked_across_machines_or_contents(bench, unlike, words):
    for repo, fields in (("mixed", {}), ("alike", unlike)):
        bench.cell("base", calls("a", *BASE), repo=repo, **fields)
        bench.cell("other", calls("a", *BASE * 2), repo=repo, **unlike)
    report = bench.report("- table: {rows: [repo], columns: [backend], statistic: rank}")
    mixed, alike = report.chapters[0].grids[0].rows
    assert [entry.reason for entry in mixed.entries] == [f"measured {words}"] * 2
    assert [entry.value for entry in alike.entries] == [1, 2]
    assert [text.partition(". ")[0] for text in report.warnings] == [
        f"Cells of one repo were measured {words}: mixed"
    ]


def test_a_commands_small_peak_memory_is_marked_as_the_floor(bench):
    bench.backend("server", server=True)
    for name, size in (("small", 9), ("large", 30), ("server", 9)):
        bench.cell(name, calls("a", 1.0, peak_rss_bytes=size << 20))
    assert bench.shown("{rows: backend, metric: peak_rss_bytes}") == {
        "small": ["9.00 MiB (at floor)"],
        "large": ["30.0 MiB"],
        "server": ["9.00 MiB"],
    }


def test_what_the_grader_ignores_is_stated_under_the_table(bench):
    bench.backend("tool", reply=ReplyRules(ignore=(Template("^echo"),)))
    bench.cell("tool", calls("a", 1.0))
    assert any('"^echo" is hidden from the grader' in note for note in bench.grid("{rows: backend}").notes)
