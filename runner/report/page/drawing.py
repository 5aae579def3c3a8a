"""Lays a chart out. Across, places are shares of its width, so that its text keeps one size on any screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from runner.report.page.scales import Ruler, ruler
from runner.report.wording import one_line, remarks
from runner.tables import formats
from runner.tables.model import Entry, Plot, Point

MOST_POINTS = 200

# In pixels.
_ROW = 40
_BARE_ROW = 24
_FIELD = 260
_LABEL_LINE = 15
_LETTER = 7
_LABEL_GAP = 9
_NARROWEST = 270
_LONGEST_LABEL = 28  # Characters.


@dataclass(frozen=True)
class Bar:
    """One row of `intervals` or `distribution`: a heading, or a point."""

    y: int
    heading: str = ""
    point: Point | None = None
    text: str = ""
    at: float | None = None
    spans: tuple[tuple[float, float], ...] = ()  # Widest first.


@dataclass(frozen=True)
class Bars:
    x: Ruler
    height: int
    rows: tuple[Bar, ...]


@dataclass(frozen=True)
class Dot:
    point: Point
    x: float
    y: float
    across: tuple[float, float] | None
    down: tuple[float, float] | None
    label: str = ""
    label_y: float = 0

    @property
    def label_is_left(self) -> bool:
        return self.x > 0.5 and (1 - self.x) * _NARROWEST < len(self.label) * _LETTER + _LABEL_GAP


@dataclass(frozen=True)
class Field:
    x: Ruler
    y: Ruler
    height: int
    dots: tuple[Dot, ...]
    joins: tuple[tuple[Dot, Dot], ...]
    undrawn: Mapping[str, Sequence[str]]  # Names, by what they have instead of a figure.
    steps: tuple[tuple[Dot, Dot], ...] = ()  # Neighbours on a Pareto front.


def bars(plot: Plot) -> Bars:
    x = _ruler(plot, 0)
    groups: dict[str, list[Point]] = {}
    for point in plot.points:
        groups.setdefault(point.group, []).append(point)
    rows, y = [], 0
    for group, points in groups.items():
        if group:
            rows.append(Bar(y, group))
            y += _BARE_ROW
        for point in sorted(points, key=_standing):
            rows.append(_bar(point, x, y))
            y += _BARE_ROW if point.lack else _ROW
    return Bars(x, y, tuple(rows))


def _standing(point: Point) -> tuple[bool, bool, float]:
    """A backend that missed cases cannot head a chart by being quick on the rest."""
    return point.lack is not None, bool(point.shortfall), point.entries[0].value or 0


def _bar(point: Point, x: Ruler, y: int) -> Bar:
    (entry,) = point.entries
    # The shortfall is written apart and first, where a narrow screen cannot cut it off.
    entry = replace(entry, marks=tuple(mark for mark in entry.marks if mark != point.shortfall))
    if entry.value is None:
        return Bar(y, point=point, text=describe(entry))
    if point.quantiles:
        shares = [x.share(quantile) for quantile in point.quantiles]
        low, middle, high = (formats.write(point.quantiles[at], x.axis.style) for at in (1, 3, 5))
        text = describe(replace(entry, text=f"{middle} ({low} to {high})", interval=None))
        spans = tuple((shares[at], shares[-1 - at]) for at in range(3))
        return Bar(y, point=point, text=text, at=shares[3], spans=spans)
    span = _span(entry, x)
    return Bar(y, point=point, text=describe(entry), at=x.share(entry.value), spans=(span,) if span else ())


def field(plot: Plot) -> Field:
    x, y = _ruler(plot, 0), _ruler(plot, 1)
    dots = sorted((_dot(point, x, y) for point in plot.points if not point.lack), key=lambda dot: dot.x)
    last: dict[object, Dot] = {}
    joins = []
    for dot in dots if plot.kind != "scatter" else ():
        line = dot.point.backend if plot.kind == "lines" else (dot.point.backend, dot.point.group)
        if before := last.get(line):
            joins.append((before, dot))
        last[line] = dot
    named = list(last.values()) or dots
    unnamed = [dot for dot in dots if not any(dot is each for each in named)]
    several = plot.kind != "lines" and len({point.group for point in plot.points}) > 1
    labelled = _label(named, dots, with_group=several)
    undrawn: dict[str, dict[str, None]] = {}
    for point in plot.points:
        if point.lack:
            name = f"{point.backend} on {point.group}" if point.group else point.backend
            undrawn.setdefault(point.lack.text, {})[name] = None
    steps = (pair for front in plot.fronts for pair in pairwise(_dot(point, x, y) for point in front))
    lacking = {state: list(names) for state, names in undrawn.items()}
    return Field(x, y, _FIELD, (*unnamed, *labelled), tuple(joins), lacking, tuple(steps))


def _dot(point: Point, x: Ruler, y: Ruler) -> Dot:
    across, up = point.entries
    span = _span(up, y)
    down = ((1 - span[0]) * _FIELD, (1 - span[1]) * _FIELD) if span else None
    return Dot(
        point, x.share(across.value or 0), (1 - y.share(up.value or 0)) * _FIELD, _span(across, x), down
    )


def _label(named: Sequence[Dot], dots: Sequence[Dot], *, with_group: bool) -> list[Dot]:
    """Moves each label up or down to the nearest line that is free on the narrowest screen."""
    taken = np.zeros((_FIELD + 1, _NARROWEST + 1), bool)  # Pixels that a label may not be centred on.
    for dot in dots:
        taken[_pixels(dot.y, _LABEL_LINE - 2), _pixels(dot.x * _NARROWEST, 5)] = True
    labelled = []
    for dot in sorted(named, key=lambda dot: (dot.y, -abs(dot.x - 0.5))):
        text = f"{dot.point.backend}, {dot.point.group}" if with_group else dot.point.backend
        # What tells a sweep's points apart comes last, so it is shortened on its own.
        text = shortened(dot.point.swept) + shortened(text.removeprefix(dot.point.swept))
        if dot.point.shortfall and dot.point.shortfall.kind == "wrong":
            text += " (wrong)"
        dot, width = replace(dot, label=text), len(text) * _LETTER
        start = dot.x * _NARROWEST + (-_LABEL_GAP - width if dot.label_is_left else _LABEL_GAP)
        lines = (dot.y + sign * step for step in range(0, _FIELD, _LABEL_LINE) for sign in (1, -1))
        across = _pixels(start + width / 2, width / 2)
        is_taken = np.asarray(taken[:, across].any(axis=1))
        y = next((y for y in lines if 0 <= y <= _FIELD and not is_taken[round(y)]), dot.y)
        taken[_pixels(y, _LABEL_LINE - 2), across] = True
        labelled.append(replace(dot, label_y=y))
    return labelled


def _pixels(middle: float, reach: float) -> slice:
    return slice(max(round(middle - reach), 0), max(round(middle + reach) + 1, 0))


def _ruler(plot: Plot, at: int) -> Ruler:
    drawn = [point for point in plot.points if not point.lack]
    figures = [figure for point in drawn for figure in point.quantiles or [point.entries[at].value or 0]]
    intervals = (point.entries[at].interval for point in drawn if not point.quantiles)
    return ruler(plot.axes[at], figures, [end for each in intervals if each for end in (each.low, each.high)])


def _span(entry: Entry, along: Ruler) -> tuple[float, float] | None:
    return (along.share(entry.interval.low), along.share(entry.interval.high)) if entry.interval else None


def describe(entry: Entry) -> str:
    return " · ".join([one_line(entry.with_interval), *remarks(entry)])


def shortened(text: str, most: int = _LONGEST_LABEL) -> str:
    line = one_line(text)
    if len(line) <= most:
        return line
    start = line[: most - 1]
    return f"{start.rpartition(' ')[0].rstrip(',;:.') or start}…"
