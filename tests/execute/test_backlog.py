"""The order of work under a budget, with made-up durations and no processes."""

from runner.execute.schedule.backlog import FairBacklog
from runner.plan.matrix import Group, Overrun
from runner.spec.backend import Backend, VersionProbe
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Scenario, Step
from runner.store.records import Cell, Remark

FILES = {"huge": 10_000, "medium": 150, "small": 100}
BACKENDS = tuple(Backend(name, name, VersionProbe(()), {}) for name in ("quick", "slow"))


def taken(seconds, budget, remarks=lambda group: (), stored=()):
    """`seconds` is each scenario's on the small repo. A turn for which `remarks` has any leaves `slow` unfinished."""
    left, turns = [budget], []
    backlog = FairBacklog(FILES, lambda: left[0], stored)
    backlog.add(
        Group(Scenario(name, (Step("index"),)), Repo(repo, Source("path", repo)), BACKENDS, (1,), budget / 10)
        for name in seconds
        for repo in FILES
    )
    for group in backlog:
        turns.append(group)
        took = min(seconds[group.scenario.name] * FILES[group.repo.name] / 100, group.allowance or budget)
        left[0] -= took
        cells = [Cell(*name, "done", 1) for name in group.cells]
        if why := remarks(group):
            cells[-1] = Cell(*cells[-1].name, "running", 1, remarks=why)
        backlog.end(group, took, cells)
    return turns


def test_every_scenario_starts_small_and_a_cheap_one_gets_further():
    assert [str(group) for group in taken({"dear": 100, "cheap": 10}, 7200)] == [
        "dear on small",
        "cheap on small",
        "cheap on medium",
        "dear on medium",
        "cheap on huge",
        "dear on huge",
    ]


def test_a_comparison_that_is_nearly_whole_comes_before_the_next_repo_and_a_hopeless_one_last():
    def order(needs):
        why = (Remark("unfinished", {"left": 5, "seconds": needs}),)
        turns = taken({"ask": 100}, 7200, lambda group: why * (str(group) == "ask on small"))
        return [str(group) for group in turns].index("ask on small, the rest of slow")

    assert (order(20), order(1000), order(100_000)) == (1, 2, 3)


def test_a_resumed_run_begins_new_scenarios_before_it_tries_again_what_did_not_fit():
    why = (Remark("overran", {"step": "index", "seconds": 700}),)
    turns = taken(
        {"old": 10, "new": 10}, 7200, stored=[Cell("old", "small", "slow", "running", 1, remarks=why)]
    )
    assert (str(turns[0]), str(turns[-1])) == ("new on small", "old on small")
    assert (turns[-1].allowance, turns[-1].overruns) == (5600, {})


def test_a_step_that_overran_is_known_to_other_scenarios_and_is_not_tried_for_ever():
    why = (Remark("overran", {"step": "index", "seconds": 700}),)
    turns = taken({"one": 10, "two": 10}, 7200, lambda group: why * (group.repo.name == "small"))
    small = [group for group in turns if group.repo.name == "small"]
    assert [group.overruns for group in small] == [{}] + [{"slow": Overrun("index", 700)}] * 3
    assert [group.allowance for group in small] == [720, 720, None, None]
