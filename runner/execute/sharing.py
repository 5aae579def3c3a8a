"""Result folders are passed around, so a spec's credentials stay out of what is stored."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from runner.spec.backend import Action, Backend
from runner.spec.benchmark import Spec
from runner.spec.credentials import mask_credentials
from runner.spec.redaction import mask_for, masked
from runner.store.records import Call, Sample

Mask = Callable[[str], str]


def shareable(spec: Spec) -> Spec:
    mask = mask_for(spec)
    scenarios = {
        name: replace(scenario, agent=replace(agent, base_url=mask_credentials(agent.base_url)))
        for name, scenario in spec.scenarios.items()
        if (agent := scenario.agent) and agent.base_url
    }
    return replace(
        spec,
        repos={name: replace(repo, source=masked(repo.source, mask)) for name, repo in spec.repos.items()},
        backends={name: _backend(backend, mask) for name, backend in spec.backends.items()},
        scenarios={**spec.scenarios, **scenarios},
    )


def sample_filter(spec: Spec, backend: Backend) -> Callable[[Sample], Sample]:
    """Only a backend that holds a secret is filtered, since a query may itself look like one. Replies stay raw."""
    mask = lru_cache(256)(mask_for(spec))
    if _backend(backend, mask) == backend:
        return lambda sample: sample
    return lambda sample: replace(
        sample,
        **{name: masked(getattr(sample, name), mask) for name in ("command", "reason", "stderr")},
        earlier_calls=_calls(sample.earlier_calls, mask),
        checks=tuple(
            replace(check, command=mask(check.command), earlier_calls=_calls(check.earlier_calls, mask))
            for check in sample.checks
        ),
    )


def _calls(calls: tuple[Call, ...], mask: Mask) -> tuple[Call, ...]:
    return tuple(replace(call, command=mask(call.command)) for call in calls)


def _backend(backend: Backend, mask: Mask) -> Backend:
    """Its patterns stay as they are, or its replies could not be graded again."""
    tasks = {name: _action(action, mask) for name, action in backend.tasks.items()}
    settings = ("install", "parts", "vars", "env", "files", "server")
    return replace(backend, tasks=tasks, **{name: masked(getattr(backend, name), mask) for name in settings})


def _action(action: Action, mask: Mask) -> Action:
    first = tuple(_action(each, mask) for each in action.first)
    asking = {key: masked(getattr(action, key), mask) for key in ("run", "run_again", "args")}
    return replace(action, first=first, **asking)
