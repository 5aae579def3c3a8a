"""The limits on tokens and scores, the JSON, and how two definitions differ."""

import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner
from stores import Bench, calls

from runner.cli.compare import compare
from runner.errors import UsageError
from runner.spec.case import Case, Expect
from runner.spec.scenario import Step
from runner.spec.text import Template


def reply(case, size=40, precision=1.0, **fields):
    usual = {"reply_bytes": size, "precision": precision, "recall": 1.0, "expect": Expect(("a.py",))}
    return calls(case, 10.0, 10.1, 9.9, **(usual | fields))


@pytest.fixture
def runs(tmp_path):
    return Bench(tmp_path / "old"), Bench(tmp_path / "new")


def gate(runs, *flags):
    for bench in runs:
        bench.write()
    folders = [str(bench.folder) for bench in runs]
    ran = CliRunner().invoke(compare, [*folders, *flags], standalone_mode=False, catch_exceptions=False)
    return ran.return_value, json.loads(ran.stdout) if "json" in flags else ran.stdout


@pytest.mark.parametrize(
    ("size", "flags", "code"),
    [
        (720, "--fail-above 10", 0),
        (720, "--fail-tokens-above 10", 3),
        (720, "--fail-above 10 --fail-tokens-above 10%", 3),
        (44, "--fail-tokens-above 10", 0),
        (45, "--fail-tokens-above 10", 3),
        (40, "--fail-tokens-above 0", 0),
        (4, "--fail-tokens-above 0", 0),
    ],
)
def test_longer_replies_fail_only_their_own_limit(runs, size, flags, code):
    runs[0].cell("x", reply("a"))
    runs[1].cell("x", reply("a", size))
    found, text = gate(runs, *flags.split())
    assert (found, "Longer replies: x on r, ask, find: 10 → " in text) == (code, bool(code))
    assert f"({size / 40 - 1:+,.0%})" in text


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ({"size": 0, "grade": "empty"}, {"size": 4000}, 0),
        ({}, {"size": 4000, "grade": "wrong"}, 3),
        ({"grade": "wrong"}, {"size": 4000, "grade": "wrong"}, 3),
        ({"grade": None}, {"size": 4000, "grade": None}, 3),
        ({}, {"size": 0, "grade": "empty"}, 0),
    ],
)
def test_every_reply_is_paid_for_but_one_that_was_gained(runs, old, new, code):
    runs[0].cell("x", reply("a") + reply("b", **old))
    runs[1].cell("x", reply("a") + reply("b", **new))
    assert gate(runs, "--fail-tokens-above", "10")[0] == code


def test_a_lost_answer_hides_no_growth(runs):
    runs[0].cell("x", reply("a") + reply("b", 4000))
    runs[1].cell("x", reply("a", 400) + reply("b", 0, grade="empty"))
    code, found = gate(runs, "--fail-tokens-above", "10", "--format", "json")
    assert (code, found["passed"]) == (3, False)
    assert [(each["kind"], each["fails"]) for each in found["regressions"]] == [
        ("lost", False),
        ("tokens", True),
    ]
    assert found["tasks"][0]["lost"] == ["b"]
    assert found["tasks"][0]["tokens"] == {
        "old": 10,
        "new": 100,
        "cases": 1,
        "risen": {"a": [10, 100]},
        "fallen": {},
    }


def test_an_empty_reply_that_grows_is_growth(runs):
    runs[0].cell("x", reply("a", 0))
    runs[1].cell("x", reply("a", 40))
    assert gate(runs, "--fail-tokens-above", "1000")[0] == 3


@pytest.mark.parametrize(
    ("limit", "code"), [("precision=19", 3), ("precision=20", 0), ("f1=5", 3), ("recall=0", 0)]
)
def test_a_score_may_fall_by_its_limit_and_the_cases_are_named(runs, limit, code):
    runs[0].cell("x", reply("a") + reply("b", precision=0.5) + reply("c") + reply("only-old"))
    runs[1].cell("x", reply("a", precision=0.2) + reply("b", precision=0.7) + reply("c"))
    found, text = gate(runs, "--fail-score-drop", limit, "--fail-above", "10")
    assert found == code
    assert "by f1: lost 1: a (1.00 → 0.33); won 1: b (0.67 → 0.82)." in text


def test_a_case_whose_question_changed_is_not_compared(runs):
    runs[0].cell("x", reply("a") + reply("b"))
    cases = tuple(Case(case, {"kind": "a"}, expect=Expect(("a.py",))) for case in "ab")
    runs[1].cell("x", reply("a") + reply("b", 4000, precision=0.1), cases=cases)
    assert gate(runs, "--fail-tokens-above", "0", "--fail-score-drop", "f1=0")[0] == 0


@pytest.mark.parametrize("flags", ["--fail-tokens-above 10", "--fail-score-drop mrr=1"])
def test_a_limit_that_nothing_can_break_does_not_pass(runs, flags):
    for bench in runs:
        bench.scenario("ask", measure=(Step("build"),), verify=(Step("find"),))
        bench.cell("x", calls(None, 1.0, task="build"))
    with pytest.raises(UsageError, match=r"the limit on (tokens|mrr) cannot be checked"):
        gate(runs, *flags.split())


def test_scores_of_different_grading_rules_neither_fail_nor_pass(runs):
    runs[0].cell("x", reply("a", rules=1))
    runs[1].cell("x", reply("a", precision=0.5))
    assert gate(runs, "--fail-tokens-above", "0")[0] == 0
    with pytest.raises(UsageError, match="bench-run regrade"):
        gate(runs, "--fail-score-drop", "f1=0")


def test_a_long_value_is_shown_from_where_it_differs(runs):
    for bench, ending in zip(runs, ("before", "after"), strict=True):
        bench.cell("x", reply("a"))
        bench.backends["x"] = replace(bench.backends["x"], vars={"pattern": "a." * 400 + ending})
    assert re.search(r"\| …[a.]+before \| …[a.]+after \|", gate(runs)[1])


def test_an_unfinished_run_passes_no_limit(runs):
    for bench, state in zip(runs, ("done", "running"), strict=True):
        bench.cell("x", reply("a"))
        bench.cell("y", reply("a"), state=state)
    assert gate(runs, "--format", "json")[1]["passed"] is None
    with pytest.raises(UsageError, match="unfinished"):
        gate(runs, "--fail-tokens-above", "10")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--fail-tokens-above -1", '--fail-tokens-above: "-1" is not a percentage'),
        ("--fail-score-drop f1", "is not METRIC=POINTS"),
        ("--fail-score-drop f1=inf", "is not a percentage"),
        ("--fail-score-drop recal=1", 'did you mean "recall"'),
        ("--fail-score-drop wall_ms=1", 'unknown score "wall_ms"'),
    ],
)
def test_a_bad_limit_is_refused(runs, flags, words):
    runs[0].cell("x", reply("a"))
    with pytest.raises(UsageError, match=words):
        gate(runs, *flags.split())


def test_definitions_are_set_side_by_side_without_prose_secrets_or_unused_tasks(runs):
    for bench in runs:
        bench.cell("x", reply("a"))
        bench.cell("x", reply("a"), repo="other")
    old = runs[1].backends["x"]
    find = replace(old.tasks["find"], run=(Template("ask"), Template("a | b")), caveat="Prose.")
    env = {"MODE": Template("fast"), "API_KEY": Template("made-up")}
    runs[1].backends["x"] = replace(old, tasks={"find": find}, env=env, about="Prose.")
    runs[1].scenario("ask", warmup=2)
    assert [tuple(each.values()) for each in gate(runs, "--format", "json")[1]["definitions"]] == [
        ("backends.x.env.API_KEY", None, "***"),
        ("backends.x.env.MODE", None, "fast"),
        ("backends.x.tasks.find.run", "ask", "ask 'a | b'"),
        ("scenarios.ask.warmup", None, "2"),
    ]
    assert r"| backends.x.tasks.find.run | ask | ask 'a \| b' |" in gate(runs)[1]
