"""A real sweep, as far as its Pareto front and its curve."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.load.loader import load_spec
from runner.report.assemble import analyse
from runner.report.page.html import to_html
from runner.results.samples import load_samples
from runner.spec.text import SpecError
from runner.stats.pareto import front
from runner.store.reader import open_results

# A miss, a hit, a hit, and a miss, each of five lines.
REPLY = "printf 'src/alpha.py:%s\\n' 1-5 11-15 21-25 31-35 | head -n {{ vars.limit }}"
CASE = {"id": "one", "expect": {"locations": ["src/alpha.py:11", "src/alpha.py:21"]}}
BUDGETS = [{"metric": f"recall@{budget}tokens"} for budget in (50, 100, 150)]


def test_a_sweep_is_drawn_with_its_front_and_its_curves(project):
    tool = project.command_backend(vars={"limit": 1}, tasks={"find": {"run": ["sh", "-c", REPLY]}})
    costs = [{"name": "quality", "metric": "recall"}, {"name": "tokens", "metric": "tokens"}]
    project.write(
        {"x": tool, "control": {**tool, "vars": {"limit": 3}, "blind": True}},
        {"cases": [CASE]},
        matrix=[
            {"scenarios": ["ask"], "repos": ["small"], "backends": ["x"], "vars": {"limit": [2, 3, 4]}},
            {"scenarios": ["ask"], "repos": ["small"], "backends": ["control"]},
        ],
        reports=[
            {
                "table": {"rows": ["backend"], "values": costs},
                "chart": {"kind": "scatter", "x": "tokens", "y": "quality"},
            },
            {"table": {"rows": ["backend"], "values": [*BUDGETS, *costs]}, "chart": {"kind": "curve"}},
        ],
    )
    project.run()
    with open_results(project.out) as results:
        samples = load_samples(results)
        report = analyse(samples)
        page = to_html(report, samples)
    scatter, curves = (chapter.grids[0] for chapter in report.chapters)
    assert [point.backend for point in scatter.plots[0].fronts[0]] == ["x@limit=2", "x@limit=3"]
    assert scatter.notes[-1].endswith("by the figures alone: x@limit=2; x@limit=3.")
    (curve,) = curves.plots
    line = [
        tuple(entry.value for entry in each.entries) for each in curve.points if each.backend == "x@limit=4"
    ]
    assert line == [(50, 0), (100, 0.5), (150, 1)]
    page = page[page.index('<section id="section-1"') :]
    assert (page.count('<line class="front"'), page.count('<line class="join')) == (1, 2 * 3)


def test_a_curve_needs_two_cutoffs_of_one_metric(project):
    table = {"values": [BUDGETS[0], {"metric": "recall@5"}]}
    project.write({"x": project.command_backend()}, reports=[{"table": table, "chart": {"kind": "curve"}}])
    with pytest.raises(SpecError, match="differ in their cutoff"):
        load_spec(project.path)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=8))
def test_the_front_is_what_nothing_dominates(points):
    def is_beaten(own):
        return any(other != own and other[0] <= own[0] and other[1] <= own[1] for other in points)

    assert sorted(front(points)) == [at for at, own in enumerate(points) if not is_beaten(own)]
