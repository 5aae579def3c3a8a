import json
from dataclasses import replace

import numpy as np
import pytest
from stores import RUN, calls

import runner
from runner.execute.schedule.looks import Looks
from runner.plan.matrix import Flags, make_plan
from runner.report.verdicts import as_lines, records
from runner.results.samples import load_samples
from runner.spec.case import Case, Expect
from runner.spec.scenario import Step
from runner.store.reader import open_results
from runner.store.records import Floor
from runner.tables.verdicts import verdicts


def answers(ms, *, cases=20, right=None, sessions=3, size=40, seed=0, **fields):
    """`right` is the cases that are, or how many of the first."""
    right = range(cases if right is None else right) if not isinstance(right, range) else right
    random = np.random.default_rng([seed, int(ms * 1000)])
    return [
        sample
        for session in range(1, sessions + 1)
        for level in [ms * random.lognormal(0, 0.05)]
        for case in range(cases)
        for sample in calls(
            f"c{case}",
            level * random.lognormal(0, 0.05),
            grade="exact" if case in right else "wrong",
            session=session,
            reply_bytes=size,
            **fields,
        )
    ]


def servers(bench, **samples):
    for name, own in samples.items():
        bench.backend(name, server=True)
        bench.cell(name, own)


def decided(bench):
    bench.write()
    with open_results(bench.folder) as results:
        return {each["measure"]: each for each in records(verdicts(load_samples(results)))}


def test_a_fast_tool_that_is_half_right_is_a_trade_and_never_the_winner(bench):
    servers(bench, half=answers(1, right=10, size=4), good=answers(10), slow=answers(100, size=400))
    found = decided(bench)
    for measure in ("time", "tokens"):
        assert (found[measure]["winner"], found[measure]["trades"]) == ("good", ["half"])
        assert found[measure]["ranks"] == {"good": [1, 1], "slow": [2, 2], "half": [3, 3]}
    assert "Faster but less right: half" in found["time"]["text"]
    assert (found["quality"]["winner"], found["quality"]["cause"]) == (None, "level")
    assert found["quality"]["ranks"] == {"good": [1, 2], "slow": [1, 2], "half": [3, 3]}


def test_the_only_tool_that_is_nearly_right_wins_unopposed(bench):
    servers(bench, half=answers(1, right=10), good=answers(10))
    found = decided(bench)
    assert [(each["winner"], each["cause"]) for each in found.values()] == [
        ("good", "won"),
        ("good", "unopposed"),
        ("good", "unopposed"),
    ]


@pytest.mark.parametrize(("rival_ms", "winner"), [(490, "a"), (10, "a"), (2, None)])
def test_one_session_decides_only_a_large_gap(bench, rival_ms, winner):
    servers(bench, a=answers(1, sessions=1), b=answers(rival_ms, sessions=1))
    time = decided(bench)["time"]
    assert time["winner"] == winner
    assert ("at least 3 sessions" in time["text"]) == (winner is None)


def test_a_weak_third_tool_takes_no_case_from_a_pair(bench):
    servers(bench, a=answers(1), b=answers(3), weak=answers(2, right=1))
    assert "over 20 cases" in decided(bench)["time"]["text"]


def test_a_failure_counts_as_a_miss(bench):
    crashed = [
        replace(each, status="error", grade=None) if not each.accepted else each
        for each in answers(1, right=10)
    ]
    servers(bench, a=crashed, b=answers(5))
    quality = decided(bench)["quality"]
    assert (quality["winner"], quality["figures"]) == ("b", {"a": 0.5, "b": 1})


def test_cases_from_one_file_count_as_one(bench):
    cases = tuple(Case(f"c{n}", {"file": f"{n // 10}.py"}, expect=Expect(("a.py",))) for n in range(20))
    bench.cell("a", answers(1), cases=cases)
    bench.cell("b", answers(1, right=10), cases=cases)
    assert decided(bench)["quality"]["winner"] is None


def test_a_gap_within_the_floor_has_no_winner(bench):
    bench.run = replace(RUN, floors={"stdio": Floor(0.05, 0.5)})
    servers(bench, a=answers(0.02), b=answers(0.06))
    time = decided(bench)["time"]
    assert (time["winner"], time["cause"]) == (None, "floor")


def test_a_sure_gap_under_five_percent_is_level(bench):
    servers(bench, a=answers(5, size=100), b=answers(5, size=103, seed=1))
    assert decided(bench)["tokens"]["cause"] == "level"


def test_what_nothing_graded_or_a_blind_control_is_not_ranked(bench):
    servers(bench, a=answers(5), b=answers(50), blind=answers(0.1))
    bench.backends["blind"] = replace(bench.backends["blind"], blind=True)
    bench.cell("unchecked", calls("c0", 0.1, grade=None), cases=(Case("c0"),))
    time = decided(bench)["time"]
    assert (time["winner"], set(time["ranks"]), time["left_out"]) == (
        "a",
        {"a", "b"},
        {"unchecked": "ungraded"},
    )


def test_tools_of_different_repos_have_a_winner_on_each_and_none_overall(bench):
    for repo, fast in (("one", "a"), ("two", "b")):
        bench.cell(fast, answers(1), repo=repo)
        bench.cell("c", answers(30), repo=repo)
    time = decided(bench)["time"]
    assert (time["winner"], time["cause"]) == (None, "unshared")
    assert {repo: each["winner"] for repo, each in time["by_repo"].items()} == {"one": "a", "two": "b"}


@pytest.mark.parametrize(("rival", "winner"), [((9, 8, 10, 7, 9), "a"), ((90, 80, 100, 1, 1), None)])
def test_with_five_repos_the_repo_is_the_unit(bench, rival, winner):
    for repo, ms in enumerate(rival):
        bench.cell("a", answers(3, cases=3), repo=str(repo))
        bench.cell("b", answers(ms, cases=3), repo=str(repo))
    time = decided(bench)["time"]
    assert (time["winner"], "repos like these 5" in time["text"]) == (winner, True)


def test_times_from_different_machines_are_not_compared(bench):
    bench.cell("a", answers(1), machine="one")
    bench.cell("b", answers(50), machine="two")
    assert decided(bench)["time"]["cause"] == "unlike"


def test_under_a_budget_sessions_between_two_looks_do_not_count(bench):
    later = [each for each in answers(0.001, sessions=5) if each.session > 3]
    bench.cell("a", answers(10) + later, in_looks=True)
    bench.cell("b", answers(10, sessions=5, seed=1), in_looks=True)
    assert decided(bench)["time"]["winner"] is None


@pytest.mark.parametrize(("has_strata", "sessions"), [(False, []), (True, [(4, 5, 6)])])
def test_a_comparison_that_is_open_only_in_a_stratum_gets_another_look(bench, has_strata, sessions):
    strata = [{"stratum": "near" if number < 5 else "far"} if has_strata else {} for number in range(40)]
    cases = tuple(Case(f"c{number}", own, expect=Expect(("a.py",))) for number, own in enumerate(strata))
    # On the first five cases each is twice as fast as the other in turn.
    near = {f"c{number}": 2 ** (-1) ** number for number in range(5)}
    fast = [
        replace(each, wall_ms=each.wall_ms * near.get(each.case, 0.01)) for each in answers(100, cases=40)
    ]
    bench.cell("a", fast, cases=cases, in_looks=True)
    bench.cell("b", answers(100, cases=40, seed=1), cases=cases, in_looks=True)
    bench.write()
    with open_results(bench.folder) as results:
        again = Looks(make_plan(results.spec, Flags()).groups).next(results)
    assert [group.sessions for group in again] == sessions


def test_a_session_that_a_budget_broke_off_is_compared_on_all_its_cases(bench):
    slow = [each if each.case == "c0" else replace(each, batch="later") for each in answers(500, sessions=1)]
    bench.cell("a", answers(10, sessions=1), in_looks=True)
    bench.cell("b", slow, in_looks=True)
    time = decided(bench)["time"]
    assert (time["winner"], "over 20 cases" in time["text"]) == ("a", True)


def test_the_command_and_the_api_agree(bench, project):
    servers(bench, a=answers(1), b=answers(20, right=19))
    bench.write()
    printed = json.loads(project.cli("verdicts", bench.folder, "--json").stdout)
    assert printed == runner.open_results(bench.folder).verdicts
    assert [(each["scenario"], each["task"], each["measure"], each["winner"]) for each in printed] == [
        ("ask", "find", "quality", None),
        ("ask", "find", "time", "a"),
        ("ask", "find", "tokens", None),
    ]
    assert "Ranks: a 1, b 2." in project.cli("verdicts", bench.folder).stdout


def test_a_task_can_name_the_score_that_quality_is(project):
    backends = {
        "a": project.command_backend(),
        "b": project.command_backend(tasks={"find": {"run": ["ls", "src/alpha.py", "notes.md"]}}),
    }
    project.write(backends, tasks={"find": {"score": "f1"}})
    project.run()
    assert runner.open_results(project.out).verdicts[0]["figures"] == pytest.approx({"a": 1, "b": 2 / 3})
    project.write(backends, tasks={"find": {"score": "wall_ms"}})
    with pytest.raises(runner.UsageError, match='unknown score "wall_ms"'):
        project.run()


def test_variants_of_one_tool_must_beat_each_other_though_a_third_is_often_wrong(bench):
    servers(bench, half=answers(1, right=10), good=answers(10), twin=answers(10, seed=1))
    bench.backends = {name: replace(each, family="good") for name, each in bench.backends.items()}
    found = decided(bench)
    assert (found["time"]["winner"], found["tokens"]["winner"]) == (None, None)


def test_a_build_whose_checks_expected_nothing_takes_no_part(bench):
    bench.scenario("ask", measure=(Step("build"),), verify=(Step("find"),))
    bench.cell("idle", calls(None, 2, 2, 2, task="build", grade=None))
    for name, ms in (("quick", 100), ("slow", 900)):
        bench.cell(name, calls(None, ms, ms, ms, task="build", scores={"ready_ms": ms + 1}))
    time = decided(bench)["time"]
    assert (time["winner"], time["left_out"]) == ("quick", {"idle": "ungraded"})
    ranks = bench.shown("{rows: [backend], statistic: rank}")
    assert [ranks[name][0][0] for name in ("quick", "slow")] == ["1", "2"]


def test_a_winner_is_given_with_the_rivals_that_it_never_met(bench):
    servers(bench, a=answers(1), b=answers(100))
    bench.cell("slow-start", state="running")
    bench.cell("uninstalled", state="failed", reason="no such package")
    bench.cell("other-language", state="na", reason="it reads Go")
    time = decided(bench)["time"]
    assert (time["winner"], time["missing"]) == ("a", {"slow-start": ["r"], "uninstalled": ["r"]})
    assert "no winner has met them: slow-start on r; uninstalled on r." in dict(as_lines([time]))["missing"]
