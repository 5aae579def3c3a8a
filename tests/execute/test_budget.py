"""A budget here is either ample or spent by a call that hangs, so that no test depends on the machine's speed."""

from collections import Counter

import pytest
from project import ALPHA, BETA, FINDER, only

import runner
from runner.stats.pairs import LOOKS

MANY = {"cases": [ALPHA, BETA], "runs": 1000, "sessions": 50, "setup": ["start"], "warmup": 3}


def sessions(rows):
    return Counter(backend for backend, _ in {(row["backend"], row["session"]) for row in rows})


def test_every_case_comes_first_and_settled_backends_get_only_what_tables_need(project, monkeypatch):
    monkeypatch.setattr("runner.execute.schedule.budget._unsettled", lambda verdict: [])
    ask = {"measure": ["find"], **MANY}
    project.write({name: project.server_backend() for name in "ab"}, scenarios={"ask": ask, "other": ask})
    rows = project.run(budget=3600)
    measured = only(rows, warmup=False)
    assert len({(row["scenario"], row["backend"], row["case"]) for row in measured[:8]}) == 8
    assert sessions(only(rows, scenario="other")) == {"a": 3, "b": 3}
    cell = project.cell("a")
    assert (cell.state, cell.sessions, cell.runs, max(row["run"] for row in rows)) == ("done", 3, 10, 10)


def test_open_comparisons_get_the_sessions_and_the_same_folder_goes_on(project, monkeypatch):
    monkeypatch.setattr("runner.plan.matrix._CALLS_IN_A_LOOK", 2)
    # As if `a` and `b` could never be told apart.
    monkeypatch.setattr("runner.execute.schedule.budget._unsettled", lambda verdict: [("a", "b", "small")])
    project.write({name: project.server_backend() for name in "abc"}, MANY)
    monkeypatch.setattr("runner.stats.pairs.LOOKS", {look: LOOKS[look] for look in (1, 3)})
    first = project.run(budget=3600)
    assert sessions(first) == {"a": 5, "b": 5, "c": 3}

    monkeypatch.setattr("runner.stats.pairs.LOOKS", {look: LOOKS[look] for look in (1, 3, 6)})
    second = project.run(budget=3600)
    assert second[: len(first)] == first
    assert (sessions(second), project.summary.reused) == ({"a": 6, "b": 6, "c": 3}, 1)
    assert {row["run_id"] for row in second[len(first) :]} == {2}


def test_a_tool_that_hangs_is_left_out_and_its_rival_is_whole(project):
    hangs = project.command_backend(tasks={"find": {"run": [*FINDER, "find", "hang"]}})
    project.write({"a": project.command_backend(), "hangs": hangs}, MANY | {"warmup": 0})
    ran = project.cli("spec.yaml", "--out", "out", "--budget", "12s")
    assert (ran.returncode, "1 measured, 1 left out" in ran.stderr) == (0, True)
    assert "hangs on small, ask" in ran.stderr
    assert {(row["backend"], row["status"]) for row in project.rows()} == {("a", "ok")}
    assert project.cli("verify", "out").returncode == 0


def test_a_run_without_a_budget_takes_the_specs_repeats_and_a_budget_keeps_those(project):
    project.write({"a": project.command_backend()}, {"runs": 4})
    project.run(budget=3600)
    rows = project.run()
    assert [(row["session"], row["run"]) for row in rows] == [(1, 1), (1, 2), (1, 3), (1, 4)]
    assert project.run(budget=3600) == rows


@pytest.mark.parametrize("budget", ["90", "0s", "-1m", "2 days", "1e9h", ""])
def test_a_budget_needs_a_number_and_a_unit(project, budget):
    project.write({"a": project.command_backend()})
    with pytest.raises(runner.UsageError, match="as in 90s, 20m or 2h"):
        runner.run(project.path, project.out, budget=budget)
