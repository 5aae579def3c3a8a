"""`compare`, on stored samples whose times are given."""

import random
from dataclasses import replace

import pytest
from project import ALPHA, BETA
from stores import RUN, Bench, calls

from runner.audit.comparison_text import chapters
from runner.audit.regressions import Gate, compare
from runner.report.markdown import chapters_to_markdown
from runner.spec.scenario import Step
from runner.store.reader import open_results
from runner.store.records import RepoFacts

STEADY = (10.0, 10.1, 9.9, 10.05, 9.95, 10.0)


def timed(factor=1.0, case="a", **fields):
    return calls(case, *(time * factor for time in STEADY), **fields)


@pytest.fixture
def runs(tmp_path):
    return Bench(tmp_path / "old"), Bench(tmp_path / "new")


def compared(runs, percent=0):
    for bench in runs:
        bench.write()
    with open_results(runs[0].folder) as old, open_results(runs[1].folder) as new:
        comparison = compare(old, new, Gate(percent))
        return len(comparison.failing), chapters_to_markdown("", chapters(comparison))


@pytest.mark.parametrize(
    ("factor", "percent", "regressions", "verdict"),
    [
        (1, 0, 0, "inconclusive"),
        (1.12, 0, 0, "inconclusive"),
        (2, 10, 1, "slower"),
        (2, 90, 0, "slower"),
        (0.5, 0, 0, "faster"),
    ],
)
def test_only_a_whole_interval_above_the_limit_is_a_regression(runs, factor, percent, regressions, verdict):
    runs[0].cell("x", timed())
    runs[1].cell("x", timed(factor))
    found, text = compared(runs, percent)
    assert (found, f"({verdict})" in text, f"| {round((factor - 1) * 100):+}% [" in text) == (
        regressions,
        True,
        True,
    )


def test_a_server_with_one_session_has_too_few_for_an_interval(runs):
    for bench, factor in zip(runs, (1, 9), strict=True):
        bench.backend("x", server=True)
        bench.cell("x", timed(factor))
    found, text = compared(runs)
    assert (found, "+800% (too few)" in text, "cannot rule out a doubling" in text) == (0, True, True)


def test_a_fast_wrong_answer_is_a_loss_and_no_speedup(runs):
    runs[0].cell("x", timed() + timed(case="b"))
    runs[1].cell("x", timed() + timed(0.01, case="b", grade="empty"))
    found, text = compared(runs)
    assert (found, "Lost right answers: x on r, ask, find: b." in text) == (1, True)
    assert "| +0% [" in text
    assert "2/2 → 1/2" in text


def test_a_reply_that_nothing_graded_is_no_right_answer_to_lose(runs):
    runs[0].cell("x", timed(grade=None))
    runs[1].cell("x", timed(grade="wrong"))
    found, text = compared(runs)
    assert (found, "| ungraded → 0/1 |" in text) == (0, True)


def test_one_case_gained_does_not_make_up_for_one_lost(runs):
    runs[0].cell("x", timed() + timed(case="b", grade="wrong"))
    runs[1].cell("x", timed(grade="wrong") + timed(case="b"))
    found, text = compared(runs)
    assert (found, "Gained right answers" in text, "no answer in both" in text) == (1, True, True)


@pytest.mark.parametrize(("failed_before", "regressions"), [(False, 1), (True, 0)])
def test_only_a_new_failure_counts(runs, failed_before, regressions):
    broken = {"state": "failed", "reason": "it <b>crashed"}
    runs[0].cell("x", **(broken if failed_before else {"samples": timed()}))
    runs[1].cell("x", **broken)
    found, text = compared(runs)
    assert (bool(found), text.count(r"New failure: x on r, ask, find: it \<b>crashed")) == (
        regressions,
        regressions,
    )


def test_cells_that_became_na_or_vanished_are_reported(runs):
    for name in "xyz":
        runs[0].cell(name, timed())
    runs[1].cell("x", timed())
    runs[1].cell("y", state="na", reason="no program")
    found, text = compared(runs)
    assert found == 0
    assert "y on r, ask, find: was run, is now n/a: no program." in text
    assert "z on r, ask, find: was run, is now absent." in text


@pytest.mark.parametrize(
    ("control", "key", "slower"), [(1, "same", True), (2, "same", False), (2, "other", True)]
)
def test_an_unchanged_tool_shows_how_far_the_machine_drifted(runs, control, key, slower):
    runs[0].cell("x", timed(), key="v1")
    runs[0].cell("y", timed(), key="same")
    runs[1].cell("x", timed(2), key="v2")
    runs[1].cell("y", timed(control), key=key)
    assert ("Slower: x" in compared(runs)[1]) == slower


@pytest.mark.parametrize(("load", "regressions"), [(0.1, 1), (3.0, 0)])
def test_a_busy_machine_widens_the_interval(runs, load, regressions):
    runs[0].cell("x", timed())
    runs[1].cell("x", timed(1.4), session={"foreign_load": load})
    found, text = compared(runs)
    assert (found, "The machine was busy" in text) == (regressions, not regressions)


def test_reruns_with_noise_and_drift_do_not_fail(runs):
    noise = random.Random(1)
    for bench in runs:
        for repo in range(100):
            drift = noise.lognormvariate(0, 0.04)
            bench.cell(
                "x",
                calls("a", *(10 * drift * noise.lognormvariate(0, 0.05) for _ in range(30))),
                repo=str(repo),
            )
    found, text = compared(runs)
    assert (found, "corrected for 100 comparisons" in text) == (0, True)


def test_it_says_what_differs_and_only_that(runs):
    runs[0].cell("x", timed())
    runs[1].cell("x", timed())
    assert "differ" not in compared(runs)[1]
    runs[1].cells.clear()
    runs[1].run = replace(RUN, machine=replace(RUN.machine, id="other"))
    facts = RepoFacts("path: r", "e", 1, 1, "go")
    runs[1].cell("x", timed() + timed(case="b"), repo_facts=facts, definition="new", version="2.0")
    text = compared(runs)[1]
    for words in ("machines differ", "repos differ", "answers differ", "definitions differ", "x 1.0 → 2.0"):
        assert words in text


def test_exit_codes(project):
    project.write({"x": project.command_backend()}, {"cases": [ALPHA, BETA], "setup": ["index"]})
    project.run()
    project.out.rename(project.folder / "old")
    index = {"run": [*project.command_backend()["tasks"]["index"]["run"], "nothing"]}
    project.write(
        {"x": project.command_backend(tasks={"index": index})}, {"cases": [ALPHA, BETA], "setup": ["index"]}
    )
    project.run()
    commands = (
        "old old --fail-above 0",
        "old out",
        "old out --fail-above 10%",
        "old out --fail-above nan",
        "old repo",
    )
    assert [project.cli("compare", *words.split()).returncode for words in commands] == [0, 0, 3, 2, 2]


@pytest.mark.parametrize(("old_has_it", "regressions"), [(True, 1), (False, 0)])
def test_a_build_that_puts_its_work_off_is_no_faster(runs, old_has_it, regressions):
    def builds(acknowledged, ready):
        return [
            replace(sample, scores={"ready_ms": ready * sample.wall_ms} if ready else {})
            for sample in timed(acknowledged, None, task="build")
        ]

    for bench in runs:
        bench.scenario("ask", measure=(Step("build"),), verify=(Step("find"),))
    runs[0].cell("x", builds(1, 1 if old_has_it else None))
    runs[1].cell("x", builds(0.1, 30))
    assert compared(runs)[0] == regressions


def test_other_grading_rules_are_pointed_out(runs):
    runs[0].cell("x", timed(rules=1))
    runs[1].cell("x", timed(rules=2))
    assert "run bench-run regrade on the older: rules 1 → 2." in compared(runs)[1]
