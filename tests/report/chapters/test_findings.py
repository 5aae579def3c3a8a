"""The summary, and the table of which backend does which task."""

from dataclasses import replace

import pytest
from stores import calls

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


def test_a_clear_lead_names_the_next_and_the_margin(bench):
    for name, factor in (("slow", 900), ("quick", 10), ("next", 30)):
        bench.cell(name, timed(factor))
    answers, time = said(bench)
    assert answers == "All 3 backends that ran answered right."
    assert time.startswith("quick is fastest: the next, next, takes 3.00× [")


@pytest.mark.parametrize(
    ("rival", "start"),
    [
        (timed(10.1), "x and y tie for the lead in time"),
        (calls("a", 4, 30, 5, 40, 6, 25), "Inconclusive on time: y takes"),
        (calls("a", 500), "Too few runs for a verdict on time: y takes 50.0× as long as x."),
        (timed(500, batch="later"), "Not interleaved, so no verdict on time"),
    ],
)
def test_no_winner_is_named_without_a_verdict(bench, rival, start):
    bench.cell("x", timed(10))
    bench.cell("y", rival)
    assert said(bench)[1].startswith(start)


def test_a_doubtful_third_keeps_the_lead_open(bench):
    bench.cell("x", timed(10))
    bench.cell("y", timed(20))
    bench.cell("z", calls("a", 1, 900, 2, 800, 3, 700))
    assert said(bench)[1].startswith("Inconclusive on time: z takes")


def test_a_quick_wrong_backend_never_leads(bench):
    bench.cell("x", timed(10))
    bench.cell("y", timed(20))
    bench.cell("cheat", timed(1, grade="wrong"))
    bench.cell("broken", state="failed", reason="exit 3")
    answers, failed, time = said(bench)
    assert (answers, failed) == ("Answered: x and y 1/1; cheat 0/1.", "Failed: broken.")
    assert time.startswith("x is fastest")


def test_what_is_often_wrong_or_was_not_checked_does_not_lead(bench):
    bench.cell("x", timed(10) + timed(10, "b", grade="wrong"))
    bench.cell("y", timed(20) + timed(20, "b"))
    bench.cell("x", timed(10, grade=None), scenario="blind")
    graded, blind = bench.report().summary
    assert graded.sentences[0] == "Answered: y 2/2; x 1/2."
    assert graded.sentences[1:] == ("Too few right to be ranked: x, which leaves only y.",)
    assert blind.sentences == ("The answers were not checked, so none is ranked.",)


def test_a_large_spec_has_a_short_summary(bench):
    for number in range(20):
        bench.cell("x", timed(10), scenario=f"s{number}")
        bench.cell("y", timed(20 if number < 15 else 10), scenario=f"s{number}")
    overall, *shown, rest = bench.report("- text: t").summary
    assert overall.sentences == ("Of 20 comparisons of time, x is fastest in 15; 5 have no clear winner.",)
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
    assert saving.startswith("x is briefest (over 9 of 10 cases")
    assert beside == "Mean tokens a reply: x 10, with 9/10 right; y 100, with 10/10 right."


def test_strata_are_never_pooled(bench):
    cases = tuple(Case(name, {"stratum": name}, expect=Expect(("a.py",))) for name in ("unique", "shared"))
    bench.cell("x", timed(10, "unique") + timed(10, "shared", grade="wrong"), cases=cases)
    bench.cell("y", timed(20, "unique") + timed(20, "shared"), cases=cases)
    shared, unique = map(str, bench.report().summary)
    assert shared.startswith("find in ask, shared stratum: Answered: y 1/1; x 0/1.")
    assert unique.startswith(
        "find in ask, unique stratum: Both backends that ran answered right. x is fastest"
    )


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
    answers, by_file, time = said(bench)
    assert (answers, by_file) == ("Answered: x and y 1/1.", "Scored by file, which is far easier: files 1/1.")
    assert time.startswith("x is fastest of those ranked: the next, y,")
