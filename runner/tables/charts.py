"""What a chart shows of a table: its entries as points, those without a figure included."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from runner.results import numbers
from runner.results.samples import Samples
from runner.spec.chart import KINDS_WITH_Y, Chart, Scale
from runner.spec.layout import Table, Value
from runner.spec.metrics import METRICS, format_of, general_name, metric_of
from runner.stats import pareto
from runner.tables.model import QUANTILES, Axis, Entry, Grid, Plot, Point
from runner.tables.sources import Sources
from runner.tables.wording import headings

_Names = Mapping[str, str]  # Dimensions and their names.
_Joined = tuple[_Names, tuple[Entry, ...]]


def with_plots(samples: Samples, sources: Sources, table: Table, chart: Chart, grid: Grid) -> Grid:
    # A column's value also knows whether its metric is a backend's own.
    shown = [column.value for column in grid.columns if column.value]
    settled = [next((own for own in shown if own == value), value) for value in table.values]
    if chart.kind == "curve":
        return replace(grid, plots=tuple(_curves(grid, chart, settled)))
    backends, named = samples.results.spec.backends, {value.name: value for value in settled}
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
            rivals = [
                point for point in drawn if point.backend in backends and not backends[point.backend].blind
            ]
            fronts = _fronts(rivals, values) if chart.kind == "scatter" else ()
            plots.append(Plot(chart.kind, tuple(axes), tuple(points), tuple(fronts)))
    notes = (_front_note(plot, front) for plot in plots for front in plot.fronts)
    return replace(grid, plots=tuple(plots), notes=(*grid.notes, *notes))


def _fronts(points: Sequence[Point], values: Sequence[Value]) -> Iterator[tuple[Point, ...]]:
    """Only where a quality is set against a cost. A score by file is no rival of one by line."""
    metrics = [metric_of(value) for value in values]
    has_direction = all(not value.formula and value.statistic != "rank" for value in values)
    if not has_direction or metrics[0].better == metrics[1].better:
        return
    x_sign, y_sign = (1 if metric.better == "less" else -1 for metric in metrics)
    groups: dict[str, list[Point]] = defaultdict(list)
    for point in points:
        if not any(entry.is_by_file for entry in point.entries):
            groups[point.group].append(point)
    for own in (own for own in groups.values() if len(own) > 1):
        figures = [(x_sign * (p.entries[0].value or 0), y_sign * (p.entries[1].value or 0)) for p in own]
        yield tuple(own[at] for at in pareto.front(figures))


def _front_note(plot: Plot, front: Sequence[Point]) -> str:
    where = f" on {front[0].group}" if front[0].group else ""
    names = "; ".join(point.backend for point in front)
    return f"Pareto front of {plot.axes[1].label} against {plot.axes[0].label}{where}, by the figures alone: {names}."


def _curves(grid: Grid, chart: Chart, values: Sequence[Value]) -> Iterator[Plot]:
    """One for each set of values that differ only in their cutoff."""
    families: list[tuple[Value, list[Value]]] = []
    for value in (value for value in values if not value.formula and metric_of(value).cutoff):
        general = replace(value, metric=general_name(value.metric), name="", label="")
        if not (members := next((own for other, own in families if other == general), [])):
            families.append((general, members))
        members.append(value)
    for general, members in families:
        points = [
            _point(grid, names, (_cutoff(value), *entries))
            for value in members
            for names, entries in _joined(grid, [value])
        ]
        drawn = [point for point in points if not point.lack]
        if len({point.entries[0].value for point in drawn}) > 1:
            metric = METRICS[general.metric]
            across = Axis(f"K, in {metric.cut_by}", "integer", chart.x_scale or "log")
            up = _axis(grid, members[0], chart.y_scale, drawn, 1)
            yield Plot("curve", (across, replace(up, label=metric.heading or metric.name)), tuple(points))


def _cutoff(value: Value) -> Entry:
    metric = metric_of(value)
    return Entry("value", f"{metric.cutoff:,} {metric.cut_by}", metric.cutoff)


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
