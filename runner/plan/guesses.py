"""Works out whether a scenario's cases can be passed blind, from them and the repo's files alone."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from runner.cases.source.contents import biggest_first
from runner.cases.source.languages import language_of
from runner.grade.grading import score_files, with_decoys, with_strings
from runner.grade.reply import Rubric, read_reply
from runner.plan.corpus import Corpus
from runner.plan.matrix import Group
from runner.spec.backend import Action
from runner.spec.benchmark import Spec
from runner.spec.case import Case, Expect
from runner.spec.placeholders import json_strings
from runner.spec.scenario import Task, gives_away
from runner.spec.uses import asked_of_touch, step_uses

# With fewer cases, that a big file is the answer is luck.
_FEWEST_CASES = 5
_MOST_TRIED = 50

Reply = Literal["nothing", "echo", "every-file", "biggest", "newest"]


@dataclass(frozen=True)
class Guess:
    task: str
    reply: Reply
    files: int  # How many it names.
    passed: int
    tried: int


def blind_passes(spec: Spec, group: Group, corpus: Corpus, cases: Sequence[Case]) -> list[Guess]:
    """For each measured task whose cases give too much away, the reply that passes most."""
    scenario, guesser = group.scenario, _Guesser(corpus)
    if scenario.changes_repo:  # No one reply is right both before and after a change.
        return []
    found = []
    for step in (step for step in scenario.measure if not scenario.verifies(step)):
        actions = filter(None, (backend.action(step.name) for backend in group.backends))
        inputs = {
            str(use.field) for action in actions for use in step_uses(step, action) if use.root == "case"
        }
        found.append(guesser.best(spec.tasks[step.name], cases, sorted(inputs)))
    if _checks_only_the_touched_name(group):
        found += [Guess(step.name, "newest", 1, 1, 1) for step in scenario.measure]
    return list(filter(None, found))


def _checks_only_the_touched_name(group: Group) -> bool:
    """Then a tool that names the changed file, whatever it is asked, passes."""
    scenario = group.scenario
    asked = {
        field
        for step in scenario.verify
        for backend in group.backends
        if (action := backend.action(step.name))
        for field in asked_of_touch(step, action)
    }
    return "symbol" in asked and "absent" not in asked and not scenario.has_cases


class _Guesser:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def best(self, task: Task, cases: Sequence[Case], inputs: Collection[str]) -> Guess | None:
        """`inputs` are those that the tools are given."""
        graded = [
            (case, expect) for case in cases if (expect := case.expectation(task.name)) and expect.grades
        ]
        if not graded:
            return None
        tried = graded[:: math.ceil(len(graded) / _MOST_TRIED)]
        passes = [
            (reply, len(named), sum(_passes(task, expect, named) for _, expect in tried))
            for reply, named in self._replies(len(tried))
        ]
        passes.append(("echo", 0, sum(self._echo_passes(task, *each, inputs) for each in tried)))
        reply, files, passed = max(passes, key=lambda each: each[2])
        return Guess(task.name, reply, files, passed, len(tried)) if gives_away(passed, len(tried)) else None

    def _replies(self, cases: int) -> Iterator[tuple[Reply, Sequence[str]]]:
        yield "nothing", ()
        yield "every-file", self._corpus.snapshot.files
        for count in (1, 3, 10) if cases >= _FEWEST_CASES else ():
            yield "biggest", self._biggest[:count]

    @cached_property
    def _biggest(self) -> list[str]:
        snapshot = self._corpus.snapshot
        return biggest_first(snapshot.root, list(filter(language_of, snapshot.files)) or snapshot.files)

    def _echo_passes(self, task: Task, case: Case, expect: Expect, inputs: Collection[str]) -> bool:
        asked = tuple(text for name in inputs for text in json_strings(case.inputs.get(name)))
        rubric = Rubric(Action(), expect, asked=asked, task=task)
        return read_reply(["\n".join(asked)], rubric, self._corpus.finder, "").score.accepted_by(task)


def _passes(task: Task, expect: Expect, named: Sequence[str]) -> bool:
    if any(each.first for each in expect.locations or ()):
        return False  # A list of files names no line.
    text = "\n".join(named) if expect.contains else ""
    by_place = None if expect.paths is None else score_files(expect, named)
    return with_decoys(with_strings(by_place, expect.contains, text), expect, named, text).accepted_by(task)
