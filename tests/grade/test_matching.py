"""Grades by line."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.grade.grading import Score
from runner.grade.locations import Named
from runner.grade.matching import pair_up
from runner.grade.paths import PathFinder
from runner.grade.reply import Rubric, read_reply
from runner.spec.backend import Action, ReplyRules
from runner.spec.case import Expect, Location
from runner.spec.scenario import Task

FINDER = PathFinder(["a.py", "b.py", "c.py"])


def graded(text, expected, *, overlap=False, lines=True, **more):
    expect = Expect(locations=tuple(map(Location.parse, expected.split())), **more)
    rubric = Rubric(Action(reply=ReplyRules(lines=lines)), expect, task=Task("find", overlap=overlap))
    return read_reply([text], rubric, FINDER, "/repo")


@pytest.mark.parametrize(
    ("text", "expected", "score"),
    [
        ("a.py:3 b.py:12", "a.py:3 b.py:10-12", Score("exact", 1, 1, 1)),
        ("a.py:2 a.py:3", "a.py:3", Score("extra", 0.5, 1, 2)),
        ("a.py:3", "a.py:3 a.py:4", Score("partial", 1, 0.5, 1)),
        ("a.py:4", "a.py:3", Score("wrong", 0, 0)),
        ("nothing", "a.py:3", Score("empty", None, 0)),
        ("a.py", "a.py:3", Score("wrong", 0, 0)),
        ("a.py\n  a.py:3:1 a.py:3:9", "a.py:3", Score("exact", 1, 1, 1)),
        ("a.py:1-99", "a.py:3", Score("wrong", 0, 0)),
        ("a.py:3-99", "a.py:3 a.py:5", Score("partial", 1, 0.5, 1)),
        ("a.py:11 a.py:12 a.py:13", "a.py:10-20 a.py:30-40", Score("partial", 1, 0.5, 1)),
        ("a.py:4 a.py:9", "a.py:1-10 a.py:3-5", Score("exact", 1, 1, 1)),
        ("a.py:7 a.py:8 b.py", "a.py b.py", Score("exact", 1, 1, 1)),
        ("", "", Score("exact")),
        ("a.py:1", "", Score("wrong", 0)),
    ],
)
def test_grades_by_line(text, expected, score):
    assert graded(text, expected).score == score


def test_with_overlap_a_chunk_hits_what_it_touches_but_only_once():
    assert graded("a.py:1-3", "a.py:3-9", overlap=True).score == Score("exact", 1, 1, 1)
    assert graded("a.py:1-2", "a.py:3-9", overlap=True).score == Score("wrong", 0, 0)
    assert graded("a.py:1-999", "a.py:3 a.py:9", overlap=True).score == Score("partial", 1, 0.5, 1)


def test_optional_locations_and_files_cost_nothing():
    reading = graded("a.py:2 c.py:5 a.py:3 a.py:8", "a.py:3", optional=("a.py:1-4", "c.py"))
    assert (reading.score, reading.marks) == (Score("extra", 0.5, 1, 1), ("free", "free", "hit", "miss"))


def test_a_location_of_no_relevance_is_a_miss():
    expect = Expect(locations=(Location("a.py", 1, relevance=2), Location("b.py", 1, relevance=0)))
    reading = read_reply(["b.py:1 a.py:1"], Rubric(Action(), expect), FINDER, "/repo")
    assert (reading.score, reading.scores["file_precision"]) == (Score("extra", 0.5, 1, 2), 0.5)


def test_files_are_scored_beside_lines():
    scores = graded("a.py:9 c.py:1", "a.py:3 a.py:4 b.py:1", files=("a.py",)).scores
    assert scores == {"dead_paths": 0, "file_precision": 0.5, "file_recall": 0.5}


@pytest.mark.parametrize(
    ("text", "score"), [("a.py b.py", Score("exact", 1, 1, 1)), ("", Score("empty", None, 0))]
)
def test_a_tool_that_gives_only_files_is_scored_by_file_and_marked(text, score):
    reading = graded(text, "a.py:3 a.py:9", lines=False, optional=("b.py:1",))
    assert (reading.score, reading.scores["by_file"]) == (score, 1)


_SPANS = st.lists(st.tuples(st.integers(1, 8), st.integers(0, 4)), max_size=4, unique=True)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(_SPANS, _SPANS, st.booleans())
def test_no_pairing_has_more_hits_in_any_first_part_of_the_reply(named, expected, overlap):
    named, expected = (
        [range(first, first + more + 1) for first, more in spans] for spans in (named, expected)
    )
    paired = pair_up(
        [Named("a", span[0], span[-1]) for span in named],
        [Location("a", span[0], span[-1]) for span in expected],
        [],
        (),
        overlap=overlap,
    )
    reach = [set(span if overlap else span[:1]) for span in named]
    pairings = set(permutations([*expected, *[()] * (len(named) - len(expected))]))
    for length in range(len(named) + 1):
        best = max(
            sum(bool(own & set(other)) for own, other in zip(reach[:length], each, strict=False))
            for each in pairings
        )
        assert sum(each.mark == "hit" for each in paired[:length]) == best
