"""Reports of agent lanes, from stored runs whose figures are worked out by hand."""

from dataclasses import replace

import pytest
from stores import calls

from runner.spec.agent import Agent, Judge, Lane, Member
from runner.spec.backend import Action, Backend, VersionProbe
from runner.spec.case import Case, Expect
from runner.spec.text import Template
from runner.store.records import AgentFacts, Judgement

JUDGE = Judge("judge-1", {"a": "A.", "b": "B."}, min_score=0.6)
BY_LANE = "rows: [backend]"


def run(case, tokens=100, *, grade="exact", ending="answered", time=1000, number=1, score=..., **facts):
    """`tokens` is the input alone, or all four kinds."""
    kinds = tokens if isinstance(tokens, tuple) else (tokens, 0, 0, 0)
    agent = replace(AgentFacts(ending, *kinds, 0.5, 2, {}, 0, 0, 0, False), **facts)
    right = grade == "exact"
    scores = (
        {"precision": float(right) if grade != "empty" else None, "recall": float(right)} if grade else {}
    )
    (sample,) = calls(
        case, time, grade=grade, agent=agent, expect=Expect(("a.py",)) if grade else None, **scores
    )
    if ending == "infrastructure":
        sample = replace(sample, status="error", reason="infrastructure: 529", grade=None, accepted=False)
    if score is not ...:
        verdict = Judgement("j", JUDGE.model, score, dict.fromkeys(JUDGE.rubric, True), "", "", 0, False)
        sample = replace(sample, judgement=verdict)
    return replace(sample, run=number, round=number)


def lane(bench, name, runs, *, judge=None, members=(), inputs=None, **fields):
    """Each task lives in a repo of its own. With `inputs`, its case has those and no expected file."""
    tasks = {"find": Action(prompt=Template("Find it."))}
    bench.backends[name] = Backend(name, name, VersionProbe(()), tasks, lane=Lane(members=members))
    bench.scenario(fields.get("scenario", "ask"), agent=Agent("m", judge=judge))
    for case in dict.fromkeys(sample.case for sample in runs):
        cases = {} if inputs is None else {"cases": (Case(case, inputs),)}
        own = [sample for sample in runs if sample.case == case]
        bench.cell(name, own, repo=f"repo-{case}", **({"version": "m through d 1"} | cases | fields))


def shown(bench, *values, table=BY_LANE):
    return bench.shown(f"{{{table}, values: [{', '.join(values)}]}}")


def test_kinds_of_token_are_added_in_each_run(bench):
    lane(bench, "x", [run("a", (1, 10, 1000, 5)), run("b", (2, 900, 20, 7)), run("c", (800, 20, 10, 6))])
    grid = bench.grid(
        f"{{{BY_LANE}, metric: model_tokens, values: [{{}}, {{kinds: [output, cache_write]}}]}}"
    )
    # The medians of the four kinds add up to 48.
    assert [entry.value for entry in grid.rows[0].entries] == [929, 26]
    assert grid.columns[1].heading == "median tokens (cache write + output)"


def test_what_is_unknown_is_not_zero(bench):
    lane(bench, "some", [run("a"), run("b", (None, None, None, None), cost_usd=None)])
    lane(bench, "none", [run("a", (100, None, None, 5), cost_usd=None)])
    values = (
        "{metric: cost_usd, statistic: mean}",
        "{metric: cost_usd, statistic: per_solved}",
        "{metric: model_tokens, statistic: mean}",
        "{metric: model_tokens, kinds: cache_read}",
    )
    unknown = "n/a (unknown: no price, or no token counts)"
    assert shown(bench, *values) == {
        "some": ["$0.500 (1 unknown)", unknown, "100 (1 unknown)", "0 (1 unknown)"],
        "none": [unknown, "n/a (same reason)", "105", "n/a (not reported)"],
    }


def test_a_capped_run_is_a_failure_with_its_cost_and_an_error_is_apart(bench):
    runs = [
        run("a", 100, time=1000),
        run("b", 900, grade="empty", ending="turn-cap", time=9000),
        run("c", 5000, ending="infrastructure"),
    ]
    lane(bench, "x", runs)
    values = (
        "{metric: solved}",
        "{metric: f1}",
        "{metric: model_tokens, statistic: mean}",
        "{metric: model_tokens, statistic: per_solved}",
        "{metric: wall_ms}",
        "{metric: model_tokens, calls: finished}",
        "{metric: endings}",
    )
    *figures, finished, endings = bench.grid(f"{{{BY_LANE}, values: [{', '.join(values)}]}}").rows[0].entries
    assert [entry.value for entry in figures] == [0.5, 0.5, 500, 1000, 1000]
    assert all("partly failed" in [mark.text for mark in entry.marks] for entry in figures)
    assert finished.value == 100
    assert "2 of 3 runs left out" in [mark.text for mark in finished.marks]
    assert endings.text == "1 answered, 1 turn-cap, 1 infrastructure"


def test_a_lane_whose_own_server_failed_has_missed_the_task(bench):
    crashed = replace(run("b", ending="lane-failed"), status="error", grade=None, accepted=False)
    lane(bench, "x", [run("a", 100), crashed, run("c", ending="infrastructure")])
    values = "[{metric: solved}, {metric: recall}, {metric: model_tokens, statistic: per_solved}]"
    entries = bench.grid(f"{{{BY_LANE}, values: {values}}}").rows[0].entries
    assert [entry.value for entry in entries] == [0.5, 0.5, 100]


def test_lanes_of_unknown_quality_get_no_verdict(bench):
    for name, tokens in (("base", 1000), ("idx", 10)):
        lane(bench, name, [run(case, tokens, grade=None) for case in "abc"], inputs={})
    table = f"{{{BY_LANE}, metric: model_tokens, statistic: ratio, values: [{{baseline: base}}, {{}}]}}"
    named, to_leader = bench.grid(table).rows[1].entries
    assert (named.value, named.verdict, to_leader.cause) == (pytest.approx(0.01), None, "ungraded")


def test_quality_stands_beside_a_cost_whatever_the_layout(bench):
    lane(bench, "checked", [run("a"), run("b", grade="wrong")])
    lane(bench, "unchecked", [run("a", grade=None), run("b", grade=None, ending="timeout")], inputs={})
    assert shown(bench, "{metric: model_tokens}", "{metric: solved, where: {case: a}}") == {
        "checked": ["100 (1/2 solved)", "100%"],
        "unchecked": ["100 (quality unknown; 1 hit a cap)", "n/a (ungraded)"],
    }


def test_calls_are_counted_by_tool(bench):
    used = run("a", tool_calls={"read": 1, "idx.find": 4}, backend_calls=4)
    lane(bench, "idx", [used, run("b", tool_calls={"read": 2})], members=(Member("idx"),))
    lane(bench, "plain", [run("a")])
    bench.cell("tool", calls("a", 1.0))
    values = ("{metric: tool_calls, statistic: mean}", "{metric: calls_by_tool}", "{metric: backend_used}")
    assert shown(bench, *values) == {
        "idx": ["3.50", "idx.find 2.00, read 1.50", "50%"],
        "plain": ["0", "none", "n/a (offers no backend)"],
        "tool": ["n/a (not an agent lane)"] * 3,
    }


def test_a_judge_decides_what_is_solved_and_is_named(bench):
    runs = [
        run("a", grade=None, score=1.0, time=1000),
        run("b", grade=None, score=0.6, time=3000),
        run("c", grade=None, score=0.5, time=9),
        run("d", grade="empty", ending="budget-cap"),
        run("e", grade=None, score=None, time=2000),
    ]
    lane(bench, "x", runs, judge=JUDGE, inputs={"reference": "So."})
    grid = bench.grid(f"{{{BY_LANE}, values: [{{metric: solved}}, {{metric: judge_score, label: Q}}, {{}}]}}")
    solved, score, time = grid.rows[0].entries
    assert (solved.value, score.value, time.value) == (0.5, pytest.approx(2.1 / 4), 2000)
    assert [mark.text for mark in solved.marks if mark.text] == ["1 unjudged"]
    assert grid.columns[1].heading == "Q (model-judged by judge-1)"
    assert any(note.startswith("Model-judged by judge-1") for note in grid.notes)


def test_a_former_judges_verdict_does_not_count(bench):
    judge = replace(JUDGE, model="judge-2")
    lane(bench, "x", [run("a", grade=None, score=1.0)], judge=judge, inputs={"reference": "So."})
    assert shown(bench, "{metric: judge_score}") == {"x": ["n/a (the judge gave no verdict)"]}


def test_differences_are_paired_by_task_and_pool_across_repos(bench):
    lane(bench, "base", [run("a", 1000), run("b", 5000), run("c", 9000), run("d", 1)])
    first = [run("a", 800), run("a", 1000, number=2)]
    lane(bench, "idx", [*first, run("b", 4880, grade="wrong"), run("c", 8920)])
    table = f"{BY_LANE}, baseline: base, metric: model_tokens"
    difference = shown(bench, "{statistic: difference}", table=table)
    # -100, -120 and -80: t(2) is 4.303, and the standard error 11.55. That is within 5% of the baseline's 5,000.
    assert difference["idx"] == ["-100 [-150 to -50] (tie; over 3 of 4 tasks; solved 67% against 100%)"]
    assert difference["base"] == ["0 (baseline)"]


def test_a_ratio_counts_the_tasks_that_a_lane_failed(bench):
    lane(bench, "base", [run(case, 1000) for case in "abc"])
    lane(bench, "idx", [run("a", 500), run("b", 500), run("c", 32000, grade="empty", ending="turn-cap")])
    grid = bench.grid(
        f"{{{BY_LANE}, baseline: base, statistic: ratio, values: [{{metric: model_tokens}}, {{}}]}}"
    )
    tokens, time = grid.rows[1].entries
    assert (tokens.value, tokens.verdict) == (pytest.approx(2), "inconclusive")
    assert (time.value, time.interval) == (1, None)
    assert "over 2 of 3 tasks" in [mark.text for mark in time.marks]


@pytest.mark.parametrize(
    ("tasks", "theirs", "verdict"),
    [(3, "wrong", "inconclusive"), (8, "wrong", "win"), (8, "exact", "inconclusive"), (60, "exact", "tie")],
)
def test_a_few_tasks_that_agree_prove_nothing(bench, tasks, theirs, verdict):
    lane(bench, "base", [run(f"t{n}", grade=theirs) for n in range(tasks)])
    lane(bench, "idx", [run(f"t{n}") for n in range(tasks)])
    grid = bench.grid(f"{{{BY_LANE}, metric: solved, statistic: difference, baseline: base}}")
    assert grid.rows[1].entries[0].verdict == verdict


def test_repeats_do_not_narrow_an_interval_over_tasks(bench):
    lane(bench, "once", [run(case) for case in "abcde"])
    lane(bench, "often", [run(case, number=n) for case in "abcde" for n in range(1, 9)])
    # Wilson's interval for five of five.
    assert list(shown(bench, "{metric: solved, interval: true}").values()) == [["100% [57–100]"]] * 2


def test_a_lane_dominates_only_if_it_is_worse_in_nothing(bench):
    for name, tokens, time, grade in (
        ("base", 1000, 1000, "exact"),
        ("better", 500, 900, "exact"),
        ("slow", 400, 5000, "exact"),
        ("hasty", 10, 10, "wrong"),
        ("lost", 2000, 10, "wrong"),
    ):
        lane(bench, name, [run(case, tokens, time=time, grade=grade) for case in "abc"])
    assert shown(bench, "{metric: dominates}") == {
        "base": ["lost (unconfirmed)"],
        "better": ["base (unconfirmed), lost (unconfirmed)"],
        "slow": ["lost (unconfirmed)"],
        "hasty": ["none"],
        "lost": ["none"],
    }


def test_nothing_is_claimed_from_a_scripted_run(bench):
    lane(bench, "base", [run(case, 1000, scripted=True) for case in "abc"])
    lane(bench, "idx", [run(case, 10, scripted=True) for case in "abc"])
    layout = """
    - table: {rows: [backend], metric: model_tokens}
    - table: {rows: [backend], metric: version}
    - table:
        rows: [backend]
        metric: model_tokens
        values: [{statistic: rank}, {statistic: ratio}, {statistic: difference, baseline: base}, {metric: dominates}]
    """
    report = bench.report(layout)
    grids = [chapter.grids[0] for chapter in report.chapters]
    assert report.warnings[0].startswith("A script stood in for the model")
    assert all(grid.notes[0].startswith("Scripted") for grid in grids)
    assert {entry.reason for row in grids[-1].rows for entry in row.entries} == {"scripted model"}


def test_lanes_of_different_models_are_not_compared(bench):
    lane(bench, "base", [run("a", 1000)])
    lane(bench, "idx", [run("a", 10)], version="other through d 1")
    values = (
        "{statistic: ratio, baseline: base, where: {backend: idx}}",
        "{name: ours, where: {backend: idx}}",
        "{name: theirs, where: {backend: base}}",
        "{formula: ours / theirs}",
    )
    refused = "n/a (different models or drivers)"
    assert shown(bench, *values, table="rows: [case], metric: model_tokens") == {
        "a": [refused, "10", "1,000", refused]
    }


def test_the_default_layout_shows_lanes(bench):
    lane(bench, "base", [run(case, 1000) for case in "abc"])
    lane(bench, "idx", [run(case, 500) for case in "abc"])
    grids = {chapter.title: chapter.grids[0] for chapter in bench.report().chapters if chapter.grids}
    assert grids["Agents, tokens task by task"].rows[1].entries[0].value == pytest.approx(0.5)
    assert "tokens (bytes/4)" not in " ".join(c.heading for grid in grids.values() for c in grid.columns)


def test_a_lane_that_solved_less_does_not_lead(bench):
    lane(bench, "hasty", [run(case, 10, grade="wrong") for case in "ab"])
    lane(bench, "base", [run(case, 1000) for case in "ab"])
    lane(bench, "idx", [run("a", 500), run("b", 500, grade="wrong")])
    assert shown(bench, "{metric: model_tokens, statistic: ratio}") == {
        "hasty": ["0.0100× (2 tasks; solved 0% against 100%)"],
        "base": ["1.00× (baseline)"],
        "idx": ["0.500× (2 tasks; solved 50% against 100%)"],
    }
