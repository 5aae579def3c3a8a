"""Compares what a reply names with what was expected."""

from collections.abc import Sequence
from dataclasses import dataclass

from runner.audit.rules_1.paths import undressed
from runner.spec.backend import Action
from runner.spec.case import Case, Expect
from runner.spec.scenario import Grade, Scenario, Step, Task
from runner.spec.uses import step_uses

BEST_TO_WORST: tuple[Grade, ...] = ("exact", "extra", "partial", "empty", "wrong")


@dataclass(frozen=True)
class Score:
    """Every field is None for an ungraded reply."""

    grade: Grade | None = None
    precision: float | None = None
    recall: float | None = None
    hit_rank: int | None = None

    def accepted_by(self, task: Task) -> bool:
        if self.grade is None:
            return True
        precise = self.precision is None or self.precision >= task.min_precision
        complete = self.recall is None or self.recall >= task.min_recall
        return self.grade in task.accept and precise and complete


def expectation(scenario: Scenario, step: Step, action: Action, case: Case | None) -> Expect | None:
    """A verified build is asked nothing itself, so its case's answer is for the steps that verify it."""
    if case is None:
        return None
    is_build = all(use.root != "case" for use in step_uses(step, action)) and step in scenario.measure
    return case.task_expects.get(step.name) if is_build and scenario.verify else case.expectation(step.name)


def worst_of(scores: Sequence[tuple[Score, bool]]) -> tuple[Score, bool]:
    """Of a sample and its checks, each with whether it was accepted: the worst grade, and whether all were."""
    graded = [
        ((not accepted, BEST_TO_WORST.index(each.grade)), each) for each, accepted in scores if each.grade
    ]
    worst = max(graded, key=lambda pair: pair[0])[1] if graded else Score()
    return worst, all(accepted for _, accepted in scores)


def score(expect: Expect | None, text: str, named: Sequence[str]) -> Score:
    """`named` is the repo's files that `text` names, in its order."""
    by_files = _score_files(expect, named) if expect and expect.files is not None else None
    by_text = _score_text(expect.contains, text) if expect and expect.contains else None
    if by_files and by_text and by_text.grade != "exact":
        has_some = by_files.recall or (by_text.recall and by_files.grade != "wrong")
        grade: Grade = "partial" if has_some else "wrong" if by_files.grade == "wrong" else "empty"
        return Score(
            grade, by_files.precision, min(by_files.recall or 0, by_text.recall or 0), by_files.hit_rank
        )
    return by_files or by_text or Score()


def no_answer(expect: Expect | None) -> Score:
    """Of an agent that a cap stopped."""
    return Score("empty", recall=0.0 if expect else None)


def _score_files(expect: Expect, named: Sequence[str]) -> Score:
    expected = set(expect.files or ())
    free = set(expect.optional) - expected
    counted = [path for path in named if path not in free]
    hits = sum(path in expected for path in counted)
    precision = hits / len(counted) if counted else None
    if not expected:
        return Score("wrong" if counted else "exact", precision)
    grade: Grade
    if hits == len(expected):
        grade = "exact" if hits == len(counted) else "extra"
    else:
        grade = "partial" if hits else "wrong" if counted else "empty"
    rank = next((place for place, path in enumerate(counted, 1) if path in expected), None)
    return Score(grade, precision, hits / len(expected), rank)


def _score_text(wanted: Sequence[str], text: str) -> Score:
    plain = undressed(text)
    hits = sum(string in text or string in plain for string in wanted)
    return Score(
        "exact" if hits == len(wanted) else "partial" if hits else "empty", recall=hits / len(wanted)
    )
