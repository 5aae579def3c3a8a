"""What charts show, and where."""

from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stores import Bench, calls

from runner.report.page import labels
from runner.report.page.drawing import bars, field
from runner.report.page.scales import ruler
from runner.tables.model import Axis

SCATTER = "{rows: backend, values: [{name: time}, {name: right, metric: answered, format: percent}]}"


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def plots(bench, table, chart):
    ((grid,),) = (chapter.grids for chapter in bench.report(f"- {{table: {table}, chart: {chart}}}").chapters)
    return grid.plots


@pytest.mark.parametrize("table", ["{rows: backend}", "{rows: repo}", "{rows: [repo, backend]}"])
def test_wrong_and_missing_backends_are_named_and_not_placed(bench, table):
    bench.cell("wrong", calls("a", 0.1, grade="wrong"))
    bench.cell("partly", calls("a", 2) + calls("b", 2, grade="empty"))
    bench.cell("gated", state="na", reason="too large")
    bench.cell("slow", calls("a", 1000))
    bench.cell("quick", calls("a", 10))
    (plot,) = plots(bench, table, "{kind: intervals}")
    rows = [row for row in bars(plot).rows if row.point]
    assert [
        (
            row.point.backend,
            row.point.shortfall.text if row.point.shortfall else "",
            row.text,
            row.at is not None,
        )
        for row in rows
    ] == [
        ("quick", "", "10.0 ms", True),
        ("slow", "", "1,000 ms", True),
        ("partly", "1/2 answered", "2.00 ms", True),
        ("wrong", "", "wrong answer", False),
        ("gated", "", "n/a · too large", False),
    ]


def test_time_is_on_a_log_scale_unless_the_layout_says_otherwise(bench):
    for name, time in (("x", 10), ("y", 100), ("z", 1000)):
        bench.cell(name, calls("a", time))
    for scale, share in (("", 1 / 2), (", x_scale: linear", 1 / 11)):
        (plot,) = plots(bench, "{rows: backend}", f"{{kind: intervals{scale}}}")
        x, y, z = (row.at for row in bars(plot).rows)
        assert (y - x) / (z - x) == pytest.approx(share)


def test_a_zero_makes_an_axis_linear(bench):
    bench.cell("x", calls("a", 1, reply_bytes=0))
    bench.cell("y", calls("a", 1))
    (plot,) = plots(bench, "{rows: backend, metric: tokens}", "{kind: intervals, x_scale: log}")
    assert plot.axes[0].scale == "linear"


def test_a_distribution_covers_the_right_answers_of_its_own_row(bench):
    bench.cell("x", calls("a", *range(1, 102)) + calls("a", 0.01, grade="wrong") + calls("b", 5000))
    (plot,) = plots(bench, "{rows: [case, backend]}", "{kind: distribution}")
    assert [point.quantiles for point in plot.points] == [(1, 6, 26, 51, 76, 96, 101), (5000,) * 7]


def test_a_scatter_names_what_it_cannot_place_and_keeps_labels_apart(bench):
    for name in "abcdef":
        bench.cell(name, calls("a", 10))
    bench.cell("wrong", calls("a", 0.1, grade="wrong"))
    bench.cell("gated", state="na", reason="too large")
    (plot,) = plots(bench, SCATTER, "{kind: scatter, x: time, y: right}")
    drawn = field(plot)
    assert drawn.undrawn == {"wrong answer": ["wrong"], "n/a": ["gated"]}
    assert sorted((*dot.label, dot.y) for dot in drawn.dots) == [(name, 0) for name in "abcdef"]
    assert len({dot.spots for dot in drawn.dots}) == 6


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.sampled_from([0, 3, 200, 460]), st.integers(1, 22)),
        min_size=1,
        max_size=20,
    ),
    st.integers(250, 440),
)
def test_labels_lie_inside_the_chart_and_apart_at_any_width(dots, width):
    anchors = [labels.Anchor(x, y, ("n" * letters,)) for x, y, letters in dots]
    boxes = []
    for anchor, spot in zip(anchors, labels.place(anchors, (250, 440), 460), strict=True):
        size = labels.text_width(anchor.lines[0])
        left = anchor.x * width + spot.x + (spot.side - 1) * size / 2
        boxes.append((left, left + size, anchor.y + spot.y))
    assert all(left > -0.01 and right < width + 8.01 for left, right, _ in boxes)
    assert all(
        a[1] <= b[0] or b[1] <= a[0] or abs(a[2] - b[2]) >= labels.LINE for a, b in combinations(boxes, 2)
    )


def test_lines_join_each_backend_by_size_and_need_two_sizes(bench):
    table = "{values: [{name: files, metric: repo_files}, {name: time}]}"
    for repo, files in (("large", 900), ("small", 10), ("middle", 50)):
        for name in "xy":
            bench.cell(name, calls("a", files), repo=repo)
            cell, *rest = bench.cells.pop()
            bench.cells.append((replace(cell, repo_facts=replace(cell.repo_facts, files=files)), *rest))
        if repo == "large":
            assert plots(bench, table, "{kind: lines, x: files, y: time}") == ()
    (plot,) = plots(bench, table, "{kind: lines, x: files, y: time}")
    assert sorted(
        (a.point.backend, b.point.backend, a.point.group, b.point.group) for a, b in field(plot).joins
    ) == [(name, name, *pair) for name in "xy" for pair in (("middle", "large"), ("small", "middle"))]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.floats(1e-4, 1e12), min_size=1, max_size=3),
    st.sampled_from(["ms", "s", "bytes", "integer", "number", "percent", "times"]),
    st.sampled_from([("log", 1), ("linear", 1), ("linear", -1), ("linear", 0)]),
)
def test_any_axis_holds_its_figures_and_has_a_few_ticks(figures, style, kind):
    figures = [figure * kind[1] for figure in figures]
    made = ruler(Axis("", style, kind[0]), figures)
    assert made.low <= min(figures) * (1 + 1e-9 * kind[1])
    assert max(figures) * (1 - 1e-8 * kind[1]) <= made.high
    assert 2 <= len(made.ticks) <= 6


def test_ticks_are_round():
    assert [text for _, text in ruler(Axis("", "ms", "log"), [0.1, 100]).ticks] == [
        "0.1 ms",
        "1 ms",
        "10 ms",
        "100 ms",
    ]
