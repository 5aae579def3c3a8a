"""What a chart shows of a table: its entries as points, those without a figure included."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from runner.results import numbers
from runner.results.samples import Samples
from runner.spec.chart import KINDS_WITH_Y, Chart, Scale
from runner.spec.layout import Table, Value
from runner.spec.metrics import format_of, metric_of
from runner.tables.model import QUANTILES, Axis, Entry, Grid, Plot, Point
from runner.tables.sources import Sources
from runner.tables.wording import headings

_Names = Mapping[str, str]  # Dimensions and their names.
_Joined = tuple[_Names, tuple[Entry, ...]]


def with_plots(samples: Samples, sources: Sources, table: Table, chart: Chart, grid: Grid) -> Grid:
    # A column's value also knows whether its metric is a backend's own.
    shown = [column.value for column in grid.columns if column.value]
    settled = [next((own for own in shown if own == value), value) for value in table.values]
    named = {value.name: value for value in settled}
    plots = []
    for x in [named[name] for name in chart.x] or settled[:1]:
        values = (x, named[chart.y]) if chart.kind in KINDS_WITH_Y else (x,)
        points = []
        for names, entries in _joined(grid, values):
            point = _point(grid, names, entries)
            if chart.kind == "distribution" and not point.lack:
                slices = sources.slices(entries[0], x, {**dict(grid.key), **names})
                quantiles = np.quantile(numbers.figures(samples, slices, x), QUANTILES)
                point = replace(point, quantiles=tuple(quantiles.tolist()))
            points.append(point)
        drawn = [point for point in points if not point.lack]
        # A line needs two places to run between.
        if len({point.entries[0].value for point in drawn}) > (chart.kind == "lines"):
            scales = (chart.x_scale, chart.y_scale)
            axes = (_axis(grid, value, scales[at], drawn, at) for at, value in enumerate(values))
            plots.append(Plot(chart.kind, tuple(axes), tuple(points)))
    return replace(grid, plots=tuple(plots))


def _joined(grid: Grid, values: Sequence[Value]) -> Iterator[_Joined]:
    """In each row, the entries of the values whose columns agree in every name that they share."""
    for row in grid.rows:
        joined: list[_Joined] = [(grid.names(row), ())]
        for value in values:
            found = [
                (dict(column.key), entry)
                for column, entry in zip(grid.columns, row.entries, strict=True)
                if column.value == value
            ]
            joined = [
                ({**names, **own}, (*entries, entry))
                for names, entries in joined
                for own, entry in found
                if all(names.get(dimension, name) == name for dimension, name in own.items())
            ]
        yield from joined


def _point(grid: Grid, names: _Names, entries: tuple[Entry, ...]) -> Point:
    others = ", ".join(name for dimension, name in names.items() if dimension != "backend")
    backend = names.get("backend") or dict(grid.key).get("backend")
    return Point(others, backend, entries) if backend else Point("", others, entries)


def _axis(grid: Grid, value: Value, scale: Scale | None, drawn: Sequence[Point], at: int) -> Axis:
    style = format_of(value)
    spans_decades = style in ("ms", "s", "bytes", "times", "usd") or metric_of(value).spans_decades
    positive = all(min(point.entries[at].value or 0, *point.quantiles, np.inf) > 0 for point in drawn)
    logarithmic = positive and (
        scale == "log" if scale else spans_decades and value.statistic != "difference"
    )
    # A heading that no dimension shares may say more than the value can, such as which model judged.
    own = (column.heading for column in grid.columns if column.value == value and not column.key)
    label = (
        headings.label_of(value, with_statistic=False)
        if drawn[0].quantiles
        else next(own, headings.label_of(value))
    )
    return Axis(label, style, "log" if logarithmic else "linear")
