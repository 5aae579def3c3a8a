import pytest
from stores import calls

from runner.errors import BenchRunError
from runner.load.loader import load_spec
from runner.spec.case import Expect


def scored(bench, name, share, **fields):
    scores = fields.pop("scores", {})
    bench.cell(
        name, calls("a", 1, precision=share, recall=share, scores=scores, expect=Expect(("a.py",))), **fields
    )


@pytest.fixture
def field(bench):
    bench.backend("low", caveat="Loose.")
    scored(bench, "files", 1.0, scores={"by_file": 1})
    for name, share in (("low", 0.2), ("high", 0.9), ("level", 0.9)):
        scored(bench, name, share)
    bench.cell("gated", state="na", reason="too large")
    bench.cell("broken", state="failed", reason="exit 3")
    scored(bench, "low", 0.4, repo="s")
    return bench


def test_rows_are_in_order_with_scores_by_file_and_failures_last(field):
    grid = field.grid("{rows: [backend], where: {repo: r}, metric: f1, best: 9}")
    assert [row.key[0] for row in grid.rows] == ["high", "level", "low", "files", "broken"]
    assert "n/a here are left out" in grid.notes[0]


def test_each_group_keeps_its_best_with_ties_and_only_their_notes(field):
    grid = field.grid("{rows: [repo, backend], metric: f1, best: 1}")
    assert [row.key for row in grid.rows] == [("r", "high"), ("r", "level"), ("s", "low")]
    notes = field.grid("{rows: [backend], where: {repo: r}, metric: f1, best: 1}").notes
    assert notes == ("Only the best by F1 is shown, with any that tie.",)


def test_less_is_better_for_a_cost(bench):
    for name, time in (("slow", 9), ("quick", 2)):
        bench.cell(name, calls("a", time))
    assert list(bench.shown("{rows: [backend], best: 1}")) == ["quick"]


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ({}, "add backend to rows"),
        ({"rows": ["backend"], "values": [{"formula": "1"}]}, "put a metric first"),
    ],
)
def test_best_needs_backends_and_a_metric(project, table, advice):
    project.write({"tool": project.command_backend()}, reports=[{"table": {"best": 1, **table}}])
    with pytest.raises(BenchRunError, match=advice):
        load_spec(project.path)
