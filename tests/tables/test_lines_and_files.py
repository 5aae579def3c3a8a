"""Cases that expect lines, and how far each tool beats or trails a baseline on them."""

import pytest
from scipy.stats import ttest_rel
from stores import calls

from runner.spec.case import Case, Expect, Location

LINES = Expect(locations=(Location("a.py", 3),))
STRATA = {"shared": [f"s{n}" for n in range(12)], "unique": [f"u{n}" for n in range(4)]}
CASES = tuple(
    Case(name, {"stratum": stratum}, expect=LINES) for stratum in STRATA for name in STRATA[stratum]
)
GREP = [0.1 + 0.02 * n for n in range(12)]


def asked(case, precision, time, size, **scores):
    grade = "exact" if precision == 1 else "wrong"
    scores = {"file_precision": 0.5, "file_recall": 1} | scores
    fields = {"precision": precision, "recall": 1, "hit_rank": 1, "expect": LINES, "reply_bytes": size}
    return calls(case, time, time * 1.01, time * 0.99, grade=grade, scores=scores, **fields)


@pytest.fixture
def tools(bench):
    grep = dict(zip(STRATA["shared"], GREP, strict=True))
    bench.cell("grep", [s for c in CASES for s in asked(c.id, grep.get(c.id, 1), 10, 4000)], cases=CASES)
    # Its last shared case crashed it.
    crash = calls("s11", 1, grade=None, status="error", reason="exit 9", accepted=False)
    bench.cell(
        "server", [s for c in CASES if c.id != "s11" for s in asked(c.id, 1, 30, 400)] + crash, cases=CASES
    )
    bench.cell("files", [s for c in CASES for s in asked(c.id, 1, 1, 40, by_file=1)], cases=CASES)

    def shown(*values):
        table = f"{{each: case.stratum, rows: backend, values: [{', '.join(values)}]}}"
        grids = bench.report(f"- table: {table}").chapters[0].grids
        return {(grid.caption, row.key[0]): row.entries for grid in grids for row in grid.rows}

    return shown


def kinds(entry):
    return {mark.kind for mark in entry.marks}


def test_the_difference_in_f1_is_paired_over_every_case_of_a_stratum(tools):
    shown = tools("{metric: f1, statistic: difference, baseline: grep}")
    (shared,), (unique,) = shown["shared", "server"], shown["unique", "server"]
    ours, theirs = [1] * 11 + [0], [2 * precision / (precision + 1) for precision in GREP]
    low, high = ttest_rel(ours, theirs).confidence_interval(1 - 0.05 / 2)
    assert (shared.value, shared.verdict) == (pytest.approx((low + high) / 2), "win")
    assert shared.interval.low <= low + 1e-9
    assert (unique.value, unique.verdict) == (0, "inconclusive")


def test_a_baseline_that_is_wrong_gives_ratios_only_on_request_and_without_a_verdict(tools):
    ratios = (
        f"{{metric: {name}, statistic: ratio, baseline: grep, calls: replied}}"
        for name in ("tokens", "wall_ms")
    )
    tokens, time, usual = tools(*ratios, "{statistic: ratio, baseline: grep}")["shared", "server"]
    assert (tokens.value, time.value) == pytest.approx((0.1, 3))
    assert (tokens.verdict, time.verdict, usual.cause) == (None, None, "rival_unanswered")
    assert {"answered: server 11/12, grep 0/12", "over 11 of 12 cases"} <= {mark.text for mark in time.marks}


def test_no_label_hides_that_wrong_answers_were_timed(bench):
    bench.cell("x", calls("a", 4, grade="wrong"))
    grid = bench.grid("{rows: backend, values: [{calls: replied, label: time}]}")
    assert (grid.columns[0].heading, grid.rows[0].entries[0].value) == ("time (right or wrong)", 4)


def test_a_tool_that_gives_only_files_is_marked_everywhere_and_not_compared_with_lines(tools):
    plain = [
        f"{{metric: {name}}}"
        for name in ("f1", "answered", "grade", "tokens", "wall_ms", "tokens_per_answer")
    ]
    differences = [f"{{metric: {name}, statistic: difference, baseline: grep}}" for name in ("file_f1", "f1")]
    shown = tools(*plain, *differences, "{statistic: rank}")
    *figures, by_line, rank = shown["unique", "files"]
    assert all(entry.state == "value" and "by_file" in kinds(entry) for entry in figures)
    assert (by_line.cause, rank.cause, shown["unique", "grep"][-1].value) == ("unlike_levels", "by_file", 1)
    assert not any("by_file" in kinds(entry) for entry in shown["unique", "server"])


def test_scores_by_file_stand_beside_those_by_line(tools):
    entries = tools(
        *(f"{{metric: {name}}}" for name in ("precision", "file_precision", "file_recall", "file_f1"))
    )
    assert [entry.value for entry in entries["shared", "grep"]] == pytest.approx([0.21, 0.5, 1, 2 / 3])


def test_a_figure_over_both_levels_says_so(bench):
    bench.cell("x", asked("a", 1, 1, 1) + asked("b", 1, 1, 1, by_file=1))
    assert bench.shown("{rows: backend, metric: recall}") == {"x": ["100% (partly by file)"]}
