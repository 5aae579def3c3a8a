"""What was paid for is never lost unasked, and nothing slips past the spending cap."""

from dataclasses import replace

import pytest
from execute.test_lanes import ANSWER, OTHER, WHERE, made_up_key, write  # noqa: F401
from programs.model_server import ModelServer
from project import only

from runner.errors import NotAvailableError
from runner.execute.drive.spend_limit import SpendLimit
from runner.execute.schedule.allowance import Allowance
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan
from runner.spec.agent import FREE, VENDOR_URLS, Agent

ZERO = {"input": 0, "cache_write": 0, "cache_read": 0, "output": 0}
QUICK = {"driver": "pydantic-ai"}


def test_paid_runs_outlive_a_changed_setting_and_a_fresh_run_that_cannot_start(project):
    with ModelServer([ANSWER]) as server:
        write(project, server, agent=QUICK, cases=[WHERE, OTHER])
        paid = project.run(max_spend=1)
        assert project.run(fresh=True) == paid
        for change in ({"max_turns": 60}, {"budget_usd": 1}, {"base_url": f"{server.url}/other"}):
            assert project.run(max_spend=1, cases=("one",), agent=change) == paid
            (cell,) = project.summary.cells
            assert (cell.state, "2 paid run(s)" in cell.reason) == ("failed", True)
        assert (project.run(max_spend=1), len(server.requests)) == (paid, 2)

        assert len(project.run(max_spend=1, fresh=True, agent={"max_turns": 60})) == 2
        assert len(server.requests) == 4


def test_a_fresh_run_of_one_case_keeps_the_others(project):
    with ModelServer([ANSWER]) as server:
        write(project, server, agent=QUICK, cases=[WHERE, OTHER])
        before = {row["case"]: row["seq"] for row in project.run(max_spend=1)}
        after = {row["case"]: row["seq"] for row in project.run(max_spend=1, fresh=True, cases=("one",))}
    assert (after, len(server.requests)) == ({"one": 3, "two": before["two"]}, 3)


def test_runs_beyond_a_lowered_count_stay_with_a_warning(project):
    with ModelServer([ANSWER]) as server:
        write(project, server, agent=QUICK)
        project.run(max_spend=1, runs=2)
        assert len(project.run(max_spend=1, runs=1)) == len(server.requests) == 2
    assert "some cases have 2 runs, not 1" in project.remarks("plain")[0]


def test_an_endpoint_that_reports_no_usage_gets_one_request(project):
    with ModelServer([replace(ANSWER, usage=None)]) as server:
        write(project, server, ("plain", "with-command"), agent=QUICK, runs=3)
        assert len(only(project.run(max_spend=1), status="ok")) == len(server.requests) == 1
    assert "reports no usage" in project.cell("plain").reason


@pytest.mark.parametrize(
    ("prices", "flags", "hold"),
    [
        (ZERO, {"model": "other"}, True),
        (ZERO, {"base_url": "https://models.invalid"}, False),
        ({**ZERO, "output": 1}, {"model": "other"}, False),
        ({**ZERO, "output": 1}, {"base_url": "https://models.invalid"}, True),
    ],
)
def test_prices_do_not_follow_a_flag_to_what_they_were_not_written_for(project, prices, flags, hold):
    with ModelServer([ANSWER]) as server:
        write(project, server, agent={"prices": prices})
    plan = make_plan(load_spec(project.path), Flags(agent=flags))
    assert (plan.spec.scenarios["ask"].agent.prices is not None) == hold


def test_zero_prices_are_refused_for_the_vendor():
    agent = Agent("claude-sonnet-4-6", prices=FREE)
    for base_url in (None, VENDOR_URLS["anthropic"]):
        with pytest.raises(NotAvailableError, match="the vendor charges"):
            SpendLimit(None, [], print).check(replace(agent, base_url=base_url))


def test_an_endpoint_from_the_environment_is_part_of_the_plan(project, monkeypatch):
    with ModelServer([ANSWER]) as server:
        write(project, server, agent=QUICK)
        project.path.write_text(project.path.read_text().replace(f"base_url: {server.url}", "max_turns: 5"))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        project.run(max_spend=1)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.url}/other")
        project.run(max_spend=1)
    assert "1 paid run(s)" in project.summary.cells[0].reason


def test_a_base_url_must_be_a_web_address(project):
    ran = project.cli("plan", "spec.yaml", "--base-url", "nonsense")
    assert (ran.returncode, "must start with http" in ran.stderr) == (2, True)


def test_a_paid_miss_is_kept_however_much_of_the_budget_it_took(project, monkeypatch):
    monkeypatch.setattr(Allowance, "is_reached", True)
    with ModelServer([ANSWER]) as server:
        write(project, server, agent=QUICK, cases=[WHERE | {"expect": {"files": ["notes.md"]}}])
        rows = project.run(max_spend=1, budget=3600)
    assert ([row["accepted"] for row in rows], project.cell("plain").state) == ([False], "done")
