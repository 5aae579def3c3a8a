"""What a real run leaves for the next one, and for `plan`. The tool sleeps, so its time has a lower bound."""

import json

import pytest
from project import ALPHA, BETA

from runner.execute.forecast.from_earlier_runs import with_times
from runner.execute.forecast.rates import recall, remember
from runner.execute.progress import Silence
from runner.execute.run import run_plan
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan
from runner.plan.preview import preview
from runner.store.writer import open_store

ASK = {"measure": ["find"], "cases": [ALPHA, BETA], "setup": ["index"], "warmup": 1, "runs": 2, "sessions": 2}


def estimates(project, **flags):
    plan = make_plan(load_spec(project.path), Flags(**flags))
    return [cell.estimated_seconds for cell in with_times(plan, preview(plan, project.cache), project.cache)]


def test_a_run_is_remembered_and_scaled_and_what_was_never_timed_is_named(project):
    sleeper = project.command_backend(tasks={"find": {"run": ["sleep", "0.02"]}})
    project.write({"a": sleeper, "b": project.command_backend()}, scenarios={"ask": ASK, "again": ASK})
    assert estimates(project) == [None] * 4
    project.run(backends=("a",))
    planned = project.cli("plan", "spec.yaml", "--json")
    seconds = [cell["estimated_seconds"] for cell in json.loads(planned.stdout)]
    assert (seconds[0] >= 12 * 0.02, seconds[1], seconds[3]) == (True, None, None)
    assert "for 2 of the 4 cells. They say nothing of the other 2" in planned.stderr

    rates = {"build": 1000, "start": 100, "first": 10, "call": 1, "rest": 0}
    remember(project.cache, {work: rates[work.kind] for work in recall(project.cache)})
    assert estimates(project) == [1130, None, 230, None]
    assert estimates(project, scenarios=("again",), runs=4, sessions=3, cases=("beta",)) == [1242, None]


def test_cells_that_are_kept_add_no_time(project, monkeypatch):
    class Watcher(Silence):
        def advance(self, spent, left, at_most):
            told.append(left)

    monkeypatch.setattr("runner.execute.forecast.time_left._TELL_EVERY_SECONDS", 0)
    project.write({"a": project.command_backend()}, scenarios={"ask": ASK, "slow": ASK})
    project.run(scenarios=("slow",))
    remember(project.cache, {work: 1e6 for work in recall(project.cache) if work.scenario == "slow"})
    monkeypatch.setattr("runner.execute.forecast.rates._pools", lambda work: ())
    told = []
    with open_store(project.out) as store:
        run_plan(
            make_plan(load_spec(project.path), Flags()), store, project.cache, Watcher(), command=["test"]
        )
    assert (0 < max(told) < 1e6, told[-1]) == (True, 0)


@pytest.mark.parametrize(
    "text", [b"", b"\xff", b"{}", b'[[["call"], 1]]', b'[[["call", "", "", "", ""], -1]]']
)
def test_a_damaged_record_is_no_record(project, text):
    project.cache.root.mkdir()
    (project.cache.root / "durations.json").write_bytes(text)
    assert recall(project.cache) == {}
