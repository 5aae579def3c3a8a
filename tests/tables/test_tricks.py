"""Habits by which a tool could look better than it is."""

from dataclasses import replace

import pytest
from stores import calls

from runner.spec.case import Case, Expect
from runner.spec.repo import Repo, Source
from runner.spec.scenario import Step

FILE = Expect(("a.py",))
RIGHT = {"precision": 1, "recall": 1, "hit_rank": 1, "expect": FILE}
CRASH = {"status": "error", "reason": "exit 9", "accepted": False, "grade": None}
TIMES = (10, 10.1, 9.9, 10.2)


def table(bench, *values, **keys):
    """Each backend's entries."""
    settings = "".join(f", {key}: {value}" for key, value in keys.items())
    grid = bench.grid(f"{{rows: backend, values: [{', '.join(values)}]{settings}}}")
    return {row.key[0]: row.entries for row in grid.rows}


def figures(entries):
    return [entry.value for entry in entries]


def texts(entry, kind):
    return [mark.text for mark in entry.marks if mark.kind == kind]


def each(cases, *times, **fields):
    return [sample for case in cases for sample in calls(case, *times, **fields)]


def test_a_shortened_repeat_saves_no_tokens(bench):
    first = each("abc", 5, warmup=True, first=True, reply_bytes=1000)
    # It remembers from one session to the next.
    again = each("abc", 5, warmup=True, first=True, reply_bytes=40, session=2)
    bench.cell("as-before", first + each("abc", 1, 1, reply_bytes=40) + again)
    bench.cell("honest", each("abc", 1, 1, 1, reply_bytes=500))
    shown = table(
        bench,
        "{metric: tokens, statistic: mean}",
        "{metric: reply_bytes}",
        "{metric: tokens_per_answer}",
        "{metric: tokens, statistic: ratio}",
        "{metric: tokens, calls: repeats}",
    )["as-before"]
    assert figures(shown) == pytest.approx([250, 1000, 250, 2, 10])
    assert shown[3].verdict == "loss"
    assert texts(shown[3], "quality_of_each") == ["answered: as-before 3/3, honest 3/3"]


@pytest.mark.parametrize("grade", ["exact", "partial"])
def test_a_server_that_was_still_loading_saves_no_tokens(bench, grade):
    loading = calls("a", 1, warmup=True, first=True, grade="empty", reply_bytes=2)
    bench.cell("x", loading + calls("a", 1, grade=grade, reply_bytes=800) + calls("a", 1, grade=grade))
    assert figures(table(bench, "{metric: tokens}")["x"]) == [200]


def test_failed_timed_out_and_unasked_cases_stay_in_every_mean(bench):
    right, cases = each("ab", 1, **RIGHT), tuple(Case(name, expect=FILE) for name in "abcd")
    bench.cell("crashes", right + each("cd", 1, **CRASH), state="failed")
    bench.cell("hangs", right + each("cd", 1, **CRASH | {"status": "timeout"}), state="failed")
    bench.cell("gave-up", right + calls("c", 1, warmup=True, **CRASH), state="failed", cases=cases)
    bench.cell("one-repo", right, repo="small")
    bench.cell("one-repo", repo="large", state="failed", reason="no index", cases=cases[2:])
    metrics = ("mrr", "recall", "precision", "f1", "hit@1", "file_recall", "file_precision", "file_f1")
    shown = table(bench, *(f"{{metric: {name}}}" for name in metrics))
    assert [figures(entries) for entries in shown.values()] == [[0.5] * 8] * 4


def test_a_failure_scores_nothing_where_a_reply_would_not(bench):
    cases = (Case("a", expect=FILE), Case("text", expect=Expect(contains=("x",))), Case("open"))
    bench.cell("x", calls("a", 1, **RIGHT) + each(["text", "open"], 1, **CRASH), cases=cases)
    assert figures(table(bench, "{metric: mrr}", "{metric: recall}")["x"]) == [1, 0.5]


def test_repeats_add_no_weight_to_a_case(bench):
    bench.cell("x", calls("a", *[1] * 9, **RIGHT) + calls("b", 1, **RIGHT | {"precision": 0.2}))
    mean, time = table(bench, "{metric: precision}", "{metric: precision, per_session: true}")["x"]
    assert (mean.value, time.value) == pytest.approx((0.6, 0.6))


def test_precision_says_how_many_cases_got_silence(bench):
    bench.cell("x", calls("a", 1, **RIGHT) + each("bc", 1, grade="empty", recall=0, expect=FILE))
    precision, f1 = table(bench, "{metric: precision}", "{metric: f1}")["x"]
    assert (precision.value, texts(precision, "coverage")) == (1, ["over 1 of 3 cases"])
    assert f1.value == pytest.approx(1 / 3)


def test_what_was_not_graded_is_never_ranked_or_called_answered(bench):
    for name, factor in (("silent", 1), ("base", 9)):
        bench.cell(name, each("abc", *(time * factor for time in TIMES), grade=None))
    unranked = ("{statistic: rank}", "{statistic: ratio}", "{statistic: geomean}", "{metric: answered}")
    named = ("{statistic: ratio, baseline: base}", "{statistic: difference, baseline: base}")
    *none, per_answer, ratio, difference = table(bench, *unranked, "{metric: tokens_per_answer}", *named)[
        "silent"
    ]
    assert {entry.cause for entry in (*none, per_answer)} == {"ungraded"}
    assert (ratio.value, texts(ratio, "ungraded")) == (pytest.approx(1 / 9), ["ungraded"])
    assert (ratio.verdict, difference.verdict) == (None, None)
    assert bench.report().overview[0].grids[0].rows[0].entries[0].text == "replied"


def test_ungraded_cases_play_no_part_in_a_rank(bench):
    bench.cell("x", calls("a", 2) + calls("open", 0.001, grade=None))
    bench.cell("y", calls("a", 1) + calls("open", 1000, grade=None))
    rank, answered = table(bench, "{statistic: rank}", "{metric: answered}")["x"]
    assert (rank.value, answered.text, texts(answered, "ungraded")) == (2, "1/1", ["1 ungraded"])


def test_a_tool_that_is_mostly_wrong_is_not_ranked(bench):
    cases = [str(number) for number in range(15)]
    for name, right, time in (("hasty", 6, 1), ("careful", 15, 50), ("nearly", 14, 20)):
        bench.cell(name, each(cases[:right], time) + each(cases[right:], time, grade="wrong"))
    shown = table(bench, "{statistic: rank}", "{statistic: ratio}", "{statistic: ratio, baseline: careful}")
    assert [entry.cause for entry in shown["hasty"][:2]] == ["fewer_right"] * 2
    assert figures(shown["careful"]) == pytest.approx([2, 2.5, 1])
    assert texts(shown["nearly"][0], "answered") == ["14/15 answered"]
    assert texts(shown["hasty"][2], "quality_of_each") == ["answered: hasty 6/15, careful 15/15"]


@pytest.mark.parametrize("statistic", ["ratio", "difference"])
def test_a_saving_that_costs_answers_is_a_trade_whichever_is_the_baseline(bench, statistic):
    bench.cell("careful", each("abcdef", *TIMES))
    for name, factor in (("hasty", 0.1), ("worse", 10)):
        bench.cell(name, each("abc", *(time * factor for time in TIMES)) + each("def", 1, grade="wrong"))
    shown = table(bench, "{baseline: careful}", "{baseline: hasty}", statistic=statistic)
    for entry in (shown["hasty"][0], shown["careful"][1]):
        assert (entry.verdict, texts(entry, "trade")) == (None, ["trade"])
    assert shown["worse"][0].verdict == "loss"


def test_a_repo_that_a_tool_cannot_read_does_not_unrank_it(bench):
    bench.cell("narrow", each("ab", 1), repo="one")
    bench.cell("narrow", repo="two", state="na", reason="another language")
    for repo in ("one", "two"):
        bench.cell("broad", each("ab", 2), repo=repo)
    assert [entries[0].value for entries in table(bench, "{statistic: rank}").values()] == [1, 2]


def builds(bench, name, acknowledged, ready):
    bench.scenario("ask", measure=(Step("build"),), verify=(Step("find"),))
    scores = {} if ready is None else {"ready_ms": ready}
    bench.cell(name, calls(None, *[acknowledged] * 3, task="build", scores=scores))


def test_builds_rank_on_the_first_right_answer(bench):
    builds(bench, "background", 2, 900)
    builds(bench, "honest", 440, 450)
    values = ("{statistic: rank}", "{statistic: ratio}", "{statistic: difference, baseline: honest}")
    *compared, ready, reply = table(bench, *values, "{metric: ready_ms}", "{}")["background"]
    assert figures([*compared, ready, reply]) == pytest.approx([2, 2, 450, 900, 2])
    assert [texts(entry, "acknowledged") for entry in (*compared, ready)] == [["acknowledged in 2.00 ms"]] * 4
    assert texts(reply, "ready") == ["first right answer after 900 ms"]


def test_an_acknowledgement_is_never_set_against_a_right_answer(bench):
    for name, acknowledged, ready in (("old", 2, None), ("older", 4, None), ("new", 440, 450)):
        builds(bench, name, acknowledged, ready)
    rank, ratio = table(bench, "{statistic: rank}", "{statistic: ratio, baseline: older}")["old"]
    assert (rank.cause, ratio.value) == ("unlike_clocks", pytest.approx(0.5))
    assert "acknowledgement_only" in [mark.kind for mark in ratio.marks]


def test_peak_memory_is_the_peak(bench):
    sizes = (20 << 20, 20 << 20, 90 << 20)
    bench.cell("x", [sample for size in sizes for sample in calls("a", 1, peak_rss_bytes=size)])
    grid = bench.grid("{rows: backend, metric: peak_rss_bytes, values: [{}, {statistic: median}]}")
    assert [column.heading for column in grid.columns] == ["peak memory", "median peak memory"]
    assert figures(grid.rows[0].entries) == [90 << 20, 20 << 20]


def test_dead_paths_are_a_mean_over_cases(bench):
    bench.cell("x", calls("a", 1, 1, 1, scores={"dead_paths": 3}) + calls("b", 1, scores={"dead_paths": 0}))
    bench.cell("old", calls("a", 1))
    shown = table(bench, "{metric: dead_paths}")
    assert (shown["x"][0].value, shown["old"][0].cause) == (1.5, "not_measured")


def test_repos_of_one_family_count_as_one(bench):
    for repo, time in (("web", 16), ("web-release", 16), ("cli", 1)):
        bench.cell("x", calls("a", time), repo=repo)
        bench.cell("base", calls("a", 1), repo=repo)
        bench.cell(
            "narrow", calls("a", 1), repo=repo, **({"state": "na", "reason": "no"} if repo == "cli" else {})
        )
    bench.repos["web-release"] = Repo("web-release", Source("pypi", "r==1"), family="web")
    shown = table(bench, "{statistic: ratio, baseline: base}", "{}")
    assert shown["x"][0].value == pytest.approx(4)
    assert [texts(shown["narrow"][0], "coverage"), texts(shown["narrow"][1], "some_repos")] == [
        ["over 1 of 2 repos"],
        ["1 of 2 repos"],
    ]


def test_a_saving_by_formula_names_both_sides_and_their_quality(bench):
    bench.cell("grep", each("ab", 1, reply_bytes=2504))
    bench.cell("index", calls("a", 1) + calls("b", 1, grade="wrong"))
    values = "{name: a, where: {backend: grep}}, {name: b, where: {backend: index}}, {formula: a / b}"
    saving = bench.grid(f"{{metric: tokens, values: [{values}]}}").rows[0].entries[2]
    assert (saving.text, texts(saving, "quality_of_each")) == ("62.6", ["answered: grep 2/2, index 1/2"])


def test_a_blind_control_shows_only_by_name_and_is_never_ranked(bench):
    for name, time in (("control", 1), ("x", 5), ("y", 9)):
        bench.cell(name, calls("a", time))
    bench.backends["control"] = replace(bench.backends["control"], blind=True)
    assert list(table(bench, "{}")) == ["x", "y"]
    assert [row.key for row in bench.report().overview[0].grids[0].rows] == [("x",), ("y",)]
    named = table(bench, "{}", "{statistic: rank}", where="{backend: [control, x, y]}")
    assert [figures(entries) for entries in named.values()] == [[1, None], [5, 1], [9, 2]]
    assert named["control"][1].cause == "control"
