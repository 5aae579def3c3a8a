"""One step for one case, with its placeholders filled in."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from runner.documents.shape import pattern_problem
from runner.errors import CellError
from runner.grade.reply import Rubric
from runner.spec.backend import Action
from runner.spec.case import Case, Expect
from runner.spec.placeholders import Fields, Values, render, render_json
from runner.spec.scenario import Step, Task
from runner.spec.text import Json, JsonTemplate, Template
from runner.spec.uses import action_uses, asked_of_touch, step_uses
from runner.transport.calls import At, Call


@dataclass(frozen=True)
class Touch:
    symbol: str
    file: str
    absent: str  # A name that the repo does not hold.


@dataclass(frozen=True)
class Question:
    argv: tuple[str, ...]
    arguments: Mapping[str, Json]
    rubric: Rubric
    prompt: str | None = None
    at: At | None = None
    inputs: Mapping[str, Json] = field(default_factory=dict)  # The case's, and those that the step put in.
    # For a chain, what its calls are filled from, once each has its pick. No expectation is among them.
    values: Values = field(default_factory=dict)

    @property
    def shown(self) -> str:
        """As an auditor would repeat it."""
        if self.prompt is not None:
            return self.prompt
        return str(self.call) if self.rubric.action.call else shlex.join(self.argv)

    @property
    def call(self) -> Call:
        return Call(str(self.rubric.action.call), self.arguments, self.at)


def make_question(
    step: Step,
    action: Action,
    case: Case | None,
    touch: Touch | None,
    values: Values,
    *,
    is_verified: bool = False,
    task: Task | None = None,
) -> Question:
    inputs = {**case.inputs, "id": case.id} if case else {}
    values = {**values, "case": Fields.of(inputs)}
    stand_ins = {name: render(template, values) for name, template in step.inputs.items()}
    values = {**values, "case": Fields.of({**inputs, **stand_ins})}
    expect = expectation(step, action, case, touch.file if touch else None, is_verified=is_verified)
    rules = action.reply
    drop, ignore = (
        tuple(pattern(template, values) for template in kind) for kind in (rules.drop, rules.ignore)
    )
    call = (
        Question((), {}, Rubric(action, None), values=values) if action.first else fill_call(action, values)
    )
    asked = {**(case.inputs if case else {}), **stand_ins}
    rubric = Rubric(action, expect, drop, ignore, asked_texts(action, asked), task or Task(step.name))
    return replace(call, rubric=rubric, inputs=asked)


def expectation(
    step: Step, action: Action, case: Case | None, touched: str | None, *, is_verified: bool
) -> Expect | None:
    """The right answer to a step. `is_verified` says that checks follow it."""
    if touched and "symbol" in asked_of_touch(step, action):
        return Expect(files=(touched,))
    if touched and "absent" in asked_of_touch(step, action):
        return Expect(decoy_files=(touched,))
    if case is None:
        return None
    # A build is asked nothing itself, so its case's answer is for the steps that verify it.
    is_build = is_verified and all(use.root not in ("case", "touch") for use in step_uses(step, action))
    return case.task_expects.get(step.name) if is_build else case.expectation(step.name)


def asked_texts(action: Action, inputs: Mapping[str, Json]) -> tuple[str, ...]:
    """The inputs that the action passes on. A reply cannot echo the others."""
    used = {use.field for use in action_uses(action) if use.root == "case"}
    return tuple(value for name, value in inputs.items() if name in used and isinstance(value, str))


def fill_call(action: Action, values: Values) -> Question:
    return Question(
        argv=tuple(render(template, values) for template in action.run),
        arguments=render_json(action.args, values) if action.call else {},
        rubric=Rubric(action, None),
        prompt=render(action.prompt, values).strip() if action.prompt else None,
        at=fill_at(action.at, values),
    )


def fill_at(template: JsonTemplate | None, values: Values) -> At | None:
    if template is None:
        return None
    place = {name: str(value).strip() for name, value in render_json(template, values).items()}
    file = place.pop("file")
    for name, value in place.items():
        if not re.fullmatch(r"0*[1-9][0-9]{0,8}", value):
            raise CellError(
                f'the {name} of "at" is "{value[:40]}"; it must be a whole number, counted from 1'
            )
    return At(file, **{name: int(value) for name, value in place.items()})


def pattern(template: Template, values: Values) -> str:
    filled = render(template, values)
    if problem := pattern_problem(filled):
        raise CellError(f'{template.place}: {problem}; pass text through the filter "regex_escape"')
    return filled
