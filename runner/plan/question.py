"""One step for one case, with its placeholders filled in."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from runner.documents.shape import pattern_problem
from runner.errors import CellError
from runner.grade.reply import Rubric
from runner.spec.backend import Action
from runner.spec.case import Case, Expect
from runner.spec.placeholders import Fields, Values, render, render_json
from runner.spec.scenario import Step
from runner.spec.text import Json, Template
from runner.spec.uses import Use, step_uses


@dataclass(frozen=True)
class Touch:
    symbol: str
    file: str


@dataclass(frozen=True)
class Question:
    argv: tuple[str, ...]
    arguments: Mapping[str, Json]
    rubric: Rubric
    prompt: str | None = None
    inputs: Mapping[str, Json] = field(default_factory=dict)  # The case's, and those that the step put in.
    # For a chain, what its calls are filled from, once each has its pick. No expectation is among them.
    values: Values = field(default_factory=dict)

    @property
    def shown(self) -> str:
        """As an auditor would repeat it."""
        if self.prompt is not None:
            return self.prompt
        tool = self.rubric.action.call
        return f"{tool} {json.dumps(self.arguments, ensure_ascii=False)}" if tool else shlex.join(self.argv)


def make_question(
    step: Step, action: Action, case: Case | None, touch: Touch | None, values: Values
) -> Question:
    inputs = {**case.inputs, "id": case.id} if case else {}
    values = {**values, "case": Fields.of(inputs)}
    stand_ins = {name: render(template, values) for name, template in step.inputs.items()}
    values = {**values, "case": Fields.of({**inputs, **stand_ins})}
    expect = case.expectation(step.name) if case else None
    if touch and Use("touch", "symbol", optional=False) in step_uses(step, action):
        expect = Expect(files=(touch.file,))
    rules = action.reply
    drop, ignore = (
        tuple(pattern(template, values) for template in kind) for kind in (rules.drop, rules.ignore)
    )
    call = (
        Question((), {}, Rubric(action, None), values=values) if action.first else fill_call(action, values)
    )
    return replace(
        call,
        rubric=Rubric(action, expect, drop, ignore),
        inputs={**(case.inputs if case else {}), **stand_ins},
    )


def fill_call(action: Action, values: Values) -> Question:
    return Question(
        argv=tuple(render(template, values) for template in action.run),
        arguments=render_json(action.args, values) if action.call else {},
        rubric=Rubric(action, None),
        prompt=render(action.prompt, values).strip() if action.prompt else None,
    )


def pattern(template: Template, values: Values) -> str:
    filled = render(template, values)
    if problem := pattern_problem(filled):
        raise CellError(f'{template.place}: {problem}; pass text through the filter "regex_escape"')
    return filled
