"""A budget here is either ample or spent by a call that hangs, so that no test depends on the machine's speed."""

from collections import Counter

import pytest
from project import ALPHA, BETA, FINDER, only

import runner
from runner.execute.schedule.allowance import Allowance
from runner.stats.pairs import LOOKS

MANY = {"cases": [ALPHA, BETA], "runs": 1000, "sessions": 50, "setup": ["start"], "warmup": 3}


def sessions(rows):
    return Counter(backend for backend, _ in {(row["backend"], row["session"]) for row in rows})


def test_every_case_comes_first_and_settled_backends_get_only_what_tables_need(project, monkeypatch):
    monkeypatch.setattr("runner.execute.schedule.looks._unsettled", lambda verdict: [])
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
    monkeypatch.setattr("runner.execute.schedule.looks._unsettled", lambda verdict: [("a", "b", "small")])
    project.write({name: project.server_backend() for name in "abc"}, MANY)
    monkeypatch.setattr("runner.execute.schedule.looks.LOOKS", {look: LOOKS[look] for look in (1, 3)})
    first = project.run(budget=3600)
    assert sessions(first) == {"a": 5, "b": 5, "c": 3}

    monkeypatch.setattr("runner.execute.schedule.looks.LOOKS", {look: LOOKS[look] for look in (1, 3, 6)})
    second = project.run(budget=3600)
    assert second[: len(first)] == first
    assert (sessions(second), project.summary.reused) == ({"a": 6, "b": 6, "c": 3}, 1)
    assert {row["run_id"] for row in second[len(first) :]} == {2}


def test_a_tool_that_hangs_is_left_out_and_its_rival_is_whole(project):
    hangs = project.command_backend(tasks={"find": {"run": [*FINDER, "find", "hang"]}})
    project.write({"a": project.command_backend(), "hangs": hangs}, MANY | {"warmup": 0})
    ran = project.cli("spec.yaml", "--out", "out", "--budget", "12s")
    assert (ran.returncode, "1 measured, 1 left out" in ran.stderr) == (0, True)
    assert "Missing among its rivals: hangs on small (ask)." in ran.stderr
    assert 'hangs on small (ask): its step "find" takes more than' in ran.stderr
    assert {(row["backend"], row["status"]) for row in project.rows()} == {("a", "ok")}
    assert project.cli("verify", "out").returncode == 0


def test_a_tool_that_was_put_off_is_finished_alone_and_keeps_what_it_had(project, monkeypatch):
    turns = iter([True] * 3 + [False] + [True] * 1000)  # Its setup and two blocks.
    grant = Allowance.grant

    def stingy(self, *, is_paid):
        return grant(self, is_paid=is_paid) and (self._tool.workspace.backend.name == "a" or next(turns))

    monkeypatch.setattr(Allowance, "grant", stingy)
    monkeypatch.setattr("runner.execute.schedule.looks.Looks.next", lambda *_: [])
    cases = [ALPHA | {"id": f"case-{number}"} for number in range(5)]
    project.write({name: project.command_backend() for name in "ab"}, {"cases": cases})
    rows = project.run(budget=3600, fresh=True)
    assert [row["batch"] for row in only(rows, backend="b")] == ["1.1"] * 2 + ["1.1.b"] * 3
    assert len({row["case"] for row in only(rows, backend="b")}) == 5
    assert (project.cell("b").state, project.remarks("b")) == ("done", [])


def test_the_steps_of_a_setup_share_one_limit(project):
    slow = {name: {"run": ["sleep", "0.8"]} for name in ("index", "more", "most")}
    project.write(
        {"a": project.command_backend(tasks=slow)}, {"setup": list(slow)}, tasks={"more": {}, "most": {}}
    )
    project.run(budget=2)
    assert project.cell("a").state == "running"


def test_what_a_spent_budget_did_not_reach_is_still_told_apart(project):
    backends = {name: project.command_backend() for name in ("same", "changed")}
    project.write(backends)
    project.run()
    backends |= {"changed": project.command_backend(env={"NEW": "1"}), "new": project.command_backend()}
    backends["unable"] = project.command_backend(tasks={"find": {"na": "It cannot."}})
    project.write(backends)
    project.run(budget=1e-6)
    states = {cell.backend: cell.state for cell in project.summary.cells}
    assert states == {"same": "done", "changed": "running", "new": "running", "unable": "na"}
    assert "could not be checked" in project.remarks("same")[0]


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
