"""The summary, and the table of which backend does which task."""

from dataclasses import replace

import pytest
from stores import calls

import runner
from runner.report.chapters.findings import MOST_FINDINGS
from runner.report.wording import word
from runner.spec.agent import Lane
from runner.spec.backend import Part
from runner.spec.case import Case, Expect
from runner.store.records import AgentFacts

STEADY = (1.0, 1.01, 0.99, 1.0, 1.01, 0.99)


def timed(factor, case="a", **fields):
    return calls(case, *(factor * time for time in STEADY), **fields)


def said(bench):
    (finding,) = bench.report().summary
    return finding.sentences


@pytest.mark.parametrize(
    ("rival", "outcome"),
    [
        (timed(30), "x (10.0 ms) wins: 3.00× as fast as y (30.0 ms)"),
        (calls("a", 500), "x (10.0 ms) wins: 50.0× as fast"),
        (timed(10.1), "No winner: x (10.0 ms) and y (10.1 ms) differ by less"),
        (calls("a", 4, 30, 5, 40, 6, 25), "No winner: x (10.0 ms) is not surely ahead of y"),
    ],
)
def test_the_summary_says_what_the_verdicts_say(bench, rival, outcome):
    bench.cell("x", timed(10))
    bench.cell("y", rival)
    summary = said(bench)
    assert summary[1].startswith(f"Time: {outcome}")
    for verdict in runner.open_results(bench.folder).verdicts:
        assert f"{verdict['measure'].capitalize()}: {verdict['text']}" in summary


def test_a_quick_wrong_backend_never_leads(bench):
    bench.cell("x", timed(10))
    bench.cell("y", timed(20))
    bench.cell("cheat", timed(1, grade="wrong"))
    bench.cell("broken", state="failed", reason="exit 3")
    _, time, *_, failed = said(bench)
    assert time.startswith("Time: x (10.0 ms) wins")
    assert failed == "Failed: broken."


def test_what_is_often_wrong_or_was_not_checked_does_not_lead(bench):
    bench.cell("x", timed(10) + timed(10, "b", grade="wrong"))
    bench.cell("y", timed(20) + timed(20, "b"))
    bench.cell("x", timed(10, grade=None), scenario="blind", cases=(Case("a"),))
    graded, blind = bench.report().summary
    assert graded.sentences[1].startswith("Time: y (20.0 ms) wins: no other tool got 90% as many")
    assert blind.sentences[0] == "Quality: No winner: no backend's replies were checked."


def test_tools_of_one_language_are_judged_on_each_repo(bench):
    for repo, own in (("one", "a"), ("two", "b")):
        bench.cell(own, timed(1), repo=repo)
        bench.cell("c", timed(30), repo=repo)
    assert [(each.subject, each.sentences[1][:21]) for each in bench.report().summary] == [
        ("find in ask, on one", "Time: a (1.00 ms) win"),
        ("find in ask, on two", "Time: b (1.00 ms) win"),
    ]


def test_the_best_blind_control_stands_beside_the_verdicts(bench):
    bench.cell("x", timed(10) + timed(10, "b"))
    for name, grade in (("lucky", "exact"), ("unlucky", "wrong")):
        bench.cell(name, timed(1, grade=grade) + timed(1, "b", grade="wrong"))
        bench.backends[name] = replace(bench.backends[name], blind=True)
    assert said(bench)[-1] == "The best blind control, lucky, looks nothing up and gets 1 of 2 right."


def test_a_large_spec_has_a_short_summary(bench):
    for number in range(20):
        bench.cell("x", timed(10), scenario=f"s{number}")
        bench.cell("y", timed(20 if number < 15 else 10), scenario=f"s{number}")
    overall, *shown, rest = bench.report("- text: t").summary
    assert overall.sentences == ("Of 20 comparisons of time, x wins 15; 5 have no winner.",)
    assert len(shown) == MOST_FINDINGS
    assert rest.sentences[0].startswith(f"{20 - MOST_FINDINGS} more")


@pytest.mark.parametrize("scripted", [True, False])
def test_a_scripted_model_is_the_first_thing_said(bench, scripted):
    bench.backend("x")
    bench.backends["x"] = replace(bench.backends["x"], lane=Lane())
    bench.cell("x", calls("a", 5, agent=AgentFacts("answered", 1, 1, 1, 1, 0.1, 1, {}, 0, 0, 0, scripted)))
    assert str(bench.report("- text: t").summary[0]).startswith("Scripted model: A script stood") == scripted


def test_which_backend_does_which_task(bench):
    bench.cell("all", calls("a", 1))
    bench.cell("some", calls("a", 1) + calls("b", 1, grade="empty"))
    bench.cell("none", calls("a", 1, grade="wrong"))
    bench.cell("blind", calls("a", 1, grade=None))
    bench.cell("gated", state="na", reason="too large")
    bench.cell("broken", state="failed", reason="exit 3")
    ((grid,),) = (chapter.grids for chapter in bench.report().overview)
    assert dict(word(grid).lines) == {
        "all": "yes",
        "some": "partly (1/2 answered)",
        "none": "wrong answer",
        "blind": "replied (ungraded)",
        "gated": "n/a (too large)",
        "broken": "failed (exit 3)",
    }


@pytest.mark.parametrize("served", [True, False])
def test_the_summary_says_when_a_command_meets_a_server(bench, served):
    bench.backend("x", server=served)
    for name, factor in (("x", 10), ("y", 30)):
        bench.cell(name, [sample for session in range(1, 7) for sample in timed(factor, session=session)])
    unlike = "That sets a command (y), which starts anew for every question, against a running server (x)."
    assert (unlike in said(bench)) == served


def test_a_saving_stands_beside_both_sizes_and_both_qualities(bench):
    cases = [Case(f"c{number}", expect=Expect(("a.py",))) for number in range(10)]
    bench.scenario("ask", cases=tuple(cases))
    grades = ["wrong", *["exact"] * 9]
    bench.cell(
        "x",
        [each for case, grade in zip(cases, grades, strict=True) for each in timed(9, case.id, grade=grade)],
    )
    bench.cell("y", [each for case in cases for each in timed(9, case.id, reply_bytes=400)])
    *_, saving, beside = said(bench)
    assert saving.startswith("Tokens: x (10 tokens) wins: 10.0× as brief as y (100 tokens), over 9 cases")
    assert beside == "Beside that: x 9 of 10 right; y 10 of 10 right."


def test_strata_are_never_pooled(bench):
    cases = tuple(Case(name, {"stratum": name}, expect=Expect(("a.py",))) for name in ("unique", "shared"))
    bench.cell("x", timed(10, "unique") + timed(10, "shared", grade="wrong"), cases=cases)
    bench.cell("y", timed(20, "unique") + timed(20, "shared"), cases=cases)
    shared, unique = bench.report().summary
    assert (shared.subject, shared.sentences[1][:22]) == (
        "find in ask, shared stratum",
        "Time: y (20.0 ms) wins",
    )
    assert (unique.subject, unique.sentences[1][:22]) == (
        "find in ask, unique stratum",
        "Time: x (10.0 ms) wins",
    )
    time = runner.open_results(bench.folder).verdicts[1]
    assert {name: each["winner"] for name, each in time["by_stratum"].items()} == {
        "shared": "y",
        "unique": "x",
    }


def test_a_competitor_on_the_keys_engine_is_named_in_the_summary_and_beside_its_quality(bench):
    cases = (Case("a", expect=Expect(("a.py",)), engine="checker"),)
    for name, fields in {
        "own": {"engine": "checker"},
        "wrapper": {"parts": (Part("server", engine="checker"),)},
        "other": {"engine": "parser"},
        "plain": {},
    }.items():
        bench.cell(name, timed(10), cases=cases)
        bench.backends[name] = replace(bench.backends[name], **fields)
    report = bench.report("[{table: {metric: answered}}, {table: {metric: wall_ms}}]")
    named = "Built on the same engine as the answer key, which favours them: own, wrapper (engine checker)."
    assert report.summary[-1].sentences == (named,)
    assert [named in chapter.grids[0].notes for chapter in report.chapters] == [True, False]


def test_a_tool_that_gives_only_files_is_set_apart(bench):
    bench.cell("files", timed(1, scores={"by_file": 1}))
    bench.cell("x", timed(10))
    bench.cell("y", timed(30))
    _, time, *_, left_out = said(bench)
    assert time.startswith("Time: x (10.0 ms) wins: 3.00× as fast as y")
    assert left_out.startswith("Left out: files (only files named")
