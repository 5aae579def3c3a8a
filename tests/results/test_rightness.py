import pytest

from runner.results.rightness import AgentRun, was_right
from runner.spec.agent import Judge
from runner.store.records import AgentFacts, Judgement

JUDGE = Judge("judge-1", {"a": "A."}, min_score=0.6)


def run(ending="answered", judge=None, score=None):
    facts = AgentFacts(ending, 1, 0, 0, 1, 0.5, 1, {}, 0, 0, 0, False)
    return AgentRun(
        facts, judge, Judgement("j", "judge-1", score, {"a": True}, "", "", 0, False) if judge else None
    )


@pytest.mark.parametrize(
    ("sample", "right"),
    [
        (("ok", "exact", True), True),
        (("ok", "extra", False), False),
        (("ok", None, True), None),
        (("timeout", None, False), False),
        (("ok", "exact", True, run()), True),
        (("ok", "exact", True, run("turn-cap")), False),
        (("ok", None, True, run(judge=JUDGE, score=0.6)), True),
        (("ok", "exact", True, run(judge=JUDGE, score=0.5)), False),
        (("ok", "wrong", False, run(judge=JUDGE, score=1.0)), False),
        (("ok", "exact", True, run(judge=JUDGE)), None),
    ],
)
def test_the_grade_the_task_the_cap_and_the_judge_all_have_a_say(sample, right):
    assert was_right(*sample) is right
