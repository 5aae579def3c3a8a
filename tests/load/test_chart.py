from pathlib import Path

import pytest

from runner.errors import UsageError
from runner.load.layout_file import load_layout
from runner.shipped import ROOT
from runner.spec.benchmark import Spec
from runner.spec.chart import Chart
from runner.spec.text import SpecError

TABLE = "{values: [{name: time}, {name: words, metric: grade}, {name: rank, statistic: rank}]}"


def loaded(folder: Path, text):
    (folder / "layout.yaml").write_text(text)
    return load_layout(str(folder / "layout.yaml"), Spec("test"))


def test_a_chart_is_built(tmp_path):
    text = (
        f"reports: [{{table: {TABLE}, chart: {{kind: scatter, x: [time, rank], y: time, y_scale: linear}}}}]"
    )
    (section,) = loaded(tmp_path, text)
    assert section.chart == Chart("scatter", ("time", "rank"), "time", None, "linear")


@pytest.mark.parametrize(
    ("chart", "at", "message"),
    [
        ("{kind: scater}", "scater", 'did you mean "scatter"?'),
        ("{kind: intervals, x: tiem}", "tiem", 'did you mean "time"?'),
        ("{kind: intervals, y: time}", "y:", 'takes no "y"'),
        ("{kind: lines}", "lines", 'needs "y"'),
        ("{kind: scatter, y: words}", "words", "not one number"),
        ("{kind: distribution, x: rank}", "rank", "a number for each sample"),
        ("{kind: intervals, x: {}}", "{}", "must be text or a list"),
        ("{kind: intervals, x_scale: lg}", "lg", 'did you mean "log"?'),
        ("{x: time}", "chart", 'lacks the key "kind"'),
    ],
)
def test_a_fault_says_where_and_what(tmp_path, chart, at, message):
    line = f"    chart: {chart}"
    with pytest.raises(SpecError) as raised:
        loaded(tmp_path, f"reports:\n  - table: {TABLE}\n{line}\n")
    (fault,) = raised.value.faults
    assert message in fault.message
    assert (fault.place.line, fault.place.column) == (3, line.index(at) + 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [("reports: [{chart: {kind: intervals}}]", 'needs "table"'), ("title: only", "holds no layout")],
)
def test_a_file_with_nothing_to_draw_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        loaded(tmp_path, text)


def test_the_default_layout_has_every_kind_of_chart():
    sections = load_layout(str(ROOT / "reports" / "default.yaml"), Spec("test"))
    kinds = {section.chart.kind for section in sections if section.chart}
    assert kinds == {"intervals", "distribution", "scatter", "lines"}
