"""Lets a backend that does not declare a task be asked one of the task's `asked_as` in its place."""

from dataclasses import replace

from runner.spec.benchmark import Spec


def with_stand_ins(spec: Spec) -> Spec:
    """Only where the matrix asks for the task, so that no backend seems to declare more than it does."""
    backends = dict(spec.backends)
    for entry in spec.matrix:
        scenarios = (spec.scenarios[name] for name in entry.scenarios if name in spec.scenarios)
        tasks = [
            spec.tasks[step.name] for each in scenarios for step in each.steps if step.name in spec.tasks
        ]
        for backend in (backends[name] for name in entry.backends if name in backends):
            stand_ins = {
                task.name: action
                for task in tasks
                if task.name not in backend.tasks
                and (action := next(filter(None, map(backend.action, task.asked_as)), None))
            }
            if stand_ins:
                backends[backend.name] = replace(backend, tasks={**backend.tasks, **stand_ins})
    return replace(spec, backends=backends)
