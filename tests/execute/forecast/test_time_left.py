"""The time left, on a clock that only made-up work moves. The plans are the shipped ones."""

import math
import random
from dataclasses import replace
from functools import cache

import pytest

from runner.execute.forecast.rates import Rates
from runner.execute.forecast.time_left import Forecast
from runner.execute.forecast.workload import Share, builds_of, likely_cases, repo_key
from runner.execute.progress import Silence, TimeAccount
from runner.load.loader import load_spec
from runner.plan.matrix import Flags, make_plan

FILES = {"flask-release": 221, "gin": 120, "ripgrep": 210, "nx-examples": 400, "django": 6900}
# Seconds for a build, a start and a call on flask-release, near those of a real run of spec/quick.yaml.
QUICK = {
    "ctags": (0.1, 0.02, 0.0035),
    "ripgrep": (0.05, 0.02, 0.013),
    "fts5-trigram": (0.6, 0.1, 0.002),
    "graphify": (9.0, 2.0, 0.003),
}


class Clock(TimeAccount):
    now = 0.0

    def seconds_spent(self):
        return self.now


class Watcher(Silence):
    def __init__(self):
        self.told = []

    def advance(self, spent, left, at_most):
        self.told.append((spent, left, at_most))


@cache
def groups_of(name):
    spec = load_spec(f"builtin:spec/{name}.yaml")
    groups = make_plan(spec, Flags()).groups
    return [group for group in groups if group.repo.name in FILES and not group.has_lanes]


def quick_costs(group, backend, task):
    return QUICK.get(backend.name, (0.5, 1.0, 0.01))


def uneven_costs(seed):
    """Tools lie up to a hundredfold apart, grow with the repo each in its own way, and differ from task to task."""

    def costs(group, backend, task):
        return drawn(group.scenario.name, group.repo.name, backend.family, backend.name, task)

    @cache
    def drawn(scenario, repo, family, backend, task):
        tool = random.Random(f"{seed} {family}")
        growth = (FILES[repo] / 200) ** tool.uniform(0.2, 0.9)
        luck = random.Random(f"{seed} {backend} {scenario} {repo} {task}").lognormvariate(0, 0.5) * growth
        return [
            luck * least * spread ** tool.random() for least, spread in ((0.1, 100), (0.05, 40), (0.001, 100))
        ]

    return costs


def simulate(passes, costs, earlier=None, *, budget=None, pace=1.0):
    """Reports work as `rounds.measure` does, and gives what the watcher was told, the length and the rates."""
    clock, watcher, built, dice = Clock(budget), Watcher(), set(), random.Random(0)
    rates = Rates(earlier or {}, {repo_key(group.repo): FILES[group.repo.name] for group in passes[0]})
    forecast = Forecast(rates, clock, watcher)

    def take(seconds):
        clock.now += seconds * pace * dice.lognormvariate(0, 0.1)

    def shares(group, sessions):
        steps = group.scenario.measure
        na = ((each, {step.name for step in steps if each.na_reason(step.name)}) for each in group.backends)
        return [Share(backend, tasks, sessions) for backend, tasks in na if len(tasks) < len(steps)]

    def ask(group, cases, backends, task):
        scenario = group.scenario
        warmups, runs = group.repeats(cases)
        is_cycle, left = scenario.has_cycles, {}
        for backend in backends:
            build, _, call = costs(group, backend, task)
            allowed = [
                rule.runs for rule in scenario.slow if warmups and (build if is_cycle else call) > rule.over
            ]
            left[backend.name] = cases * (1 if backend.blind else warmups + min([runs, *allowed]))
        for turn, rounds in enumerate((math.inf, 5, 4, 3, 2, 1)):
            for backend in backends:
                build, start, call = costs(group, backend, task)
                calls = min(max(int(left[backend.name] / rounds), 1), left[backend.name])
                left[backend.name] -= calls
                take(calls * build if is_cycle else calls * call + start * (turn == 0) / 2)
                forecast.has_asked(backend, task, calls)

    for groups in passes:
        counts = [
            (group, likely_cases(group, ()), len(group.sessions) or group.scenario.sessions)
            for group in groups
        ]
        forecast.expect((group, cases, shares(group, sessions)) for group, cases, sessions in counts)
        for group, cases, sessions in counts:
            forecast.begin_group(group)
            for session in range(sessions):
                own = shares(group, sessions - session)
                take(0.2)
                forecast.begin_session(cases, own)
                for share in own:
                    build, start, _ = costs(group, share.backend, "")
                    names = set(builds_of(group, [share.backend]).values())
                    take(start + build * bool(names - built))
                    built |= names
                    forecast.has_set_up(share.backend)
                for step in group.scenario.measure:
                    backends = [share.backend for share in own if step.name not in share.na_tasks]
                    ask(group, max(cases, 1), backends, step.name)
            forecast.end_group()
    return watcher.told, clock.now, rates.seen()


def errors(told, length, since=0.1):
    """Told over true. Near the end, a moment is a large factor."""
    return [left / (length - spent) for spent, left, _ in told if since * length <= spent <= 0.98 * length]


CASES = [("quick", quick_costs), *(("full", uneven_costs(seed)) for seed in range(2))]


@pytest.mark.parametrize(("name", "costs"), CASES)
def test_it_is_within_a_factor_of_two_after_the_first_tenth_and_from_the_start_of_a_second_run(name, costs):
    told, length, rates = simulate([groups_of(name)], costs)
    first = errors(told, length)
    second = errors(*simulate([groups_of(name)], costs, rates, pace=1.3)[:2], since=0)
    assert 0.5 <= min(second) <= max(second) <= 2
    assert 0.5 <= min(first) <= max(first) <= 2


def test_under_a_budget_it_never_exceeds_what_is_left_and_the_bound_only_falls():
    passes = [
        [replace(group, sessions=numbers) for group in groups_of("quick")]
        for numbers in ((1,), (2, 3), (4, 5, 6))
    ]
    told, length, _ = simulate(passes, quick_costs, budget=120)
    assert length > 120
    assert all(0 <= left <= at_most <= max(120 - spent, 0) for spent, left, at_most in told)
    bounds = [at_most for _, _, at_most in told]
    assert bounds == sorted(bounds, reverse=True)
    first_pass = simulate(passes[:1], quick_costs)[1]
    assert any(0 < left < at_most for spent, left, at_most in told if spent > first_pass)
