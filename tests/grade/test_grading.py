import pytest

from runner.grade.grading import Score
from runner.grade.paths import PathFinder
from runner.grade.reply import Rubric, read_reply
from runner.spec.backend import Action, ReplyRules
from runner.spec.case import Expect
from runner.spec.scenario import Task

BOTH = Expect(files=("a.py", "b.py"))
FINDER = PathFinder(["a.py", "b.py", "c.py", "d.py"])


def score(expect, text):
    return read_reply([text], Rubric(Action(), expect), FINDER, "/repo").score


@pytest.mark.parametrize(
    ("expect", "named", "wanted"),
    [
        (BOTH, ["b.py", "a.py"], Score("exact", 1, 1, 1)),
        (BOTH, ["c.py", "d.py", "a.py", "b.py"], Score("extra", 0.5, 1, 3)),
        (BOTH, ["a.py"], Score("partial", 1, 0.5, 1)),
        (BOTH, ["c.py"], Score("wrong", 0, 0)),
        (BOTH, [], Score("empty", None, 0)),
        (Expect(files=()), [], Score("exact")),
        (Expect(files=()), ["a.py"], Score("wrong", 0)),
        (Expect(files=("a.py",), optional=("b.py",)), ["b.py", "a.py"], Score("exact", 1, 1, 1)),
        (Expect(files=("a.py",), optional=("b.py",)), ["b.py"], Score("empty", None, 0)),
        (None, ["a.py"], Score()),
        (Expect(), ["a.py"], Score()),
    ],
)
def test_grades_by_files(expect, named, wanted):
    assert score(expect, "\n".join(named)) == wanted


@pytest.mark.parametrize(
    ("text", "grade"),
    [("One Two", "exact"), (r'"One", "Tw\u006f"', "exact"), ("One", "partial"), ("one", "empty")],
)
def test_grades_by_strings(text, grade):
    assert score(Expect(contains=("One", "Two")), text).grade == grade


def test_the_right_file_without_the_string_is_partial():
    expect = Expect(files=("a.py",), contains=("main",))
    assert score(expect, "a.py main").grade == "exact"
    assert score(expect, "a.py").grade == "partial"
    assert score(expect, "b.py main").grade == "wrong"


def test_a_task_sets_what_counts_as_answered():
    assert Score("extra", 0.01, 1).accepted_by(Task("t"))
    assert not Score("extra", 0.01, 1).accepted_by(Task("t", min_precision=0.1))
    assert not Score("partial", 1, 0.9).accepted_by(Task("t"))
    lenient = Task("t", accept=("exact", "partial"), min_recall=0.5)
    assert Score("partial", 1, 0.5).accepted_by(lenient)
    assert not Score("partial", 1, 0.4).accepted_by(lenient)
    assert Score().accepted_by(Task("t", accept=("exact",)))


def read(*blocks, drop=(), ignore=(), **action):
    rubric = Rubric(Action(call="find", **action), Expect(files=("a.py",)), drop, ignore)
    return read_reply(blocks, rubric, PathFinder(["a.py", "b.py"]), "/repo")


def test_a_failure_reported_as_success_is_an_error_on_any_line():
    assert read("a.py", "\x1b[31mError: no index", error_if="^Error").error.endswith("Error: no index")


def test_an_echo_of_the_question_is_no_answer():
    assert read("No node matching a.py", empty_if="^No node").score.grade == "empty"


def test_dropped_text_is_not_counted_and_ignored_text_is():
    dropped, ignored = read("a.py\nsee b.py", drop=("\nsee .*",)), read("a.py\nsee b.py", ignore=("^see .*",))
    assert (dropped.text, dropped.score.grade) == ("a.py", "exact")
    assert (ignored.text, ignored.score.grade) == ("a.py\nsee b.py", "exact")


def test_metrics_and_caps_are_read_outside_the_chosen_block():
    rules = {
        "metrics": {"ms": r"took (\S+)", "absent": r"size (\d+)", "word": r"(cut)"},
        "capped_if": "cut off",
    }
    reading = read("b.py took 0.25 cut off", "a.py", reply=ReplyRules(block=2), **rules)
    assert (reading.text, reading.paths, reading.capped, reading.metrics) == (
        "a.py",
        ("a.py",),
        True,
        {"ms": 0.25},
    )
    assert "has 1" in read("a.py", reply=ReplyRules(block=2)).error
