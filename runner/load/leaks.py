"""Finds prompts that give away an expected file."""

import posixpath
import re
from collections.abc import Iterator

from runner.spec.benchmark import Spec
from runner.spec.case import Case
from runner.spec.scenario import Scenario, Task
from runner.spec.text import Fault
from runner.spec.uses import uses


def leaks(spec: Spec) -> Iterator[Fault]:
    """Warnings: a spec that has them still runs."""
    for scenario in (spec.scenarios[name] for name in dict.fromkeys(cell[0] for cell in spec.cells())):
        for task in (spec.tasks[step.name] for step in scenario.measure):
            for case in scenario.cases:
                for path in leaked_files(task, scenario, case):
                    advice = "an agent can answer without searching, so reword it"
                    yield Fault(
                        case.place,
                        f'warning: the prompt of case "{case.id}" names the expected {path}; {advice}',
                    )


def leaked_files(task: Task, scenario: Scenario, case: Case) -> list[str]:
    expect = case.expectation(task.name)
    if task.prompt is None or expect is None:
        return []
    inputs = (case.inputs.get(use.field or "", "") for use in uses(task.prompt.source) if use.root == "case")
    text = "\n".join([task.prompt.source, scenario.agent.system if scenario.agent else "", *map(str, inputs)])
    return [path for path in expect.paths or () if _names(text, posixpath.basename(path))]


def _names(text: str, file: str) -> bool:
    """A stem such as `start-server` gives the file away too, where it is no ordinary word."""
    stem = file.rpartition(".")[0]
    telling = stem if re.search(r"\w[-_]\w|[a-z][A-Z]", stem) else file
    return re.search(rf"(?<![\w-]){re.escape(telling)}(?![\w-])", text) is not None
