"""Lays a chart out. Across, places are shares of its width, so that its text keeps one size on any screen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from runner.report.page import labels
from runner.report.page.scales import Ruler, ruler
from runner.report.wording import one_line, remarks, wrapped
from runner.tables import formats
from runner.tables.model import Entry, Plot, Point

MOST_POINTS = 200

# In pixels.
_TEXT_LINE = 16
_BARE_ROW = 24
_ROW = 40
_FIELD = 260
_FIELD_FOR_A_LABEL = 19
# The widths that the style sheet gives a field on a narrow screen, and on a wide one. Each has its own labels.
_WIDTHS = ((250, 440), (400, 660))
# In characters.
_LABEL_LINE = 28
_BAR_LINE = 42
_LONGEST_LABEL = 112


@dataclass(frozen=True)
class Bar:
    """One row of `intervals` or `distribution`: a heading, or a point."""

    y: int
    heading: str = ""
    point: Point | None = None
    text: str = ""
    at: float | None = None
    spans: tuple[tuple[float, float], ...] = ()  # Widest first.

    @property
    def lines(self) -> list[list[tuple[str, str]]]:
        """Its words, each with its style, in lines that fit a phone."""
        point, lines = self.point, list[list[tuple[str, str]]]()
        texts = [(self.heading, "heading")]
        if point:
            shortfall = point.shortfall.text if point.shortfall else ""
            texts = [(point.backend, "name"), (shortfall, "shortfall"), (self.text, point.entries[0].state)]
        for text, style in texts:
            for piece in filter(None, wrapped(shortened(text, _LONGEST_LABEL), _BAR_LINE)):
                if not lines or sum(len(each) + 1 for each, _ in lines[-1]) + len(piece) > _BAR_LINE:
                    lines.append([])
                lines[-1].append((piece, style))
        return lines

    @property
    def height(self) -> int:
        return (_BARE_ROW if self.at is None else _ROW) + _TEXT_LINE * (len(self.lines) - 1)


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
    label: tuple[str, ...] = ()  # Its lines.
    spots: tuple[labels.Spot | None, ...] = ()  # On a narrow screen, and on a wide one.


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
            y += rows[-1].height
        for point in sorted(points, key=_standing):
            rows.append(_bar(point, x, y))
            y += rows[-1].height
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
    """As high as its labels need."""
    drawn = [point for point in plot.points if not point.lack]
    named = len(drawn) if plot.kind == "scatter" else len({_line(plot, point) for point in drawn})
    height = max(_FIELD, named * _FIELD_FOR_A_LABEL)
    for _ in range(4):
        if made := _field(plot, height, with_labels=True):
            return made
        height = round(height * 1.4)
    # So many lie on one spot that no height helps. Each dot still has its name as a tooltip.
    bare = _field(plot, _FIELD, with_labels=False)
    assert bare
    return bare


def _line(plot: Plot, point: Point) -> object:
    return point.backend if plot.kind == "lines" else (point.backend, point.group)


def _field(plot: Plot, height: int, *, with_labels: bool) -> Field | None:
    x, y = _ruler(plot, 0), _ruler(plot, 1)
    dots = sorted(
        (_dot(point, x, y, height) for point in plot.points if not point.lack), key=lambda dot: dot.x
    )
    last: dict[object, Dot] = {}
    joins = []
    for dot in dots if plot.kind != "scatter" else ():
        if before := last.get(_line(plot, dot.point)):
            joins.append((before, dot))
        last[_line(plot, dot.point)] = dot
    named = {id(dot) for dot in last.values() or dots} if with_labels else set()
    several = plot.kind != "lines" and len({point.group for point in plot.points}) > 1
    anchors = [
        labels.Anchor(dot.x, dot.y, _label(dot.point, with_group=several) if id(dot) in named else ())
        for dot in dots
    ]
    narrow, wide = (labels.place(anchors, widths, height) for widths in _WIDTHS)
    if narrow is None or wide is None:
        return None
    placed = zip(dots, anchors, zip(narrow, wide, strict=True), strict=True)
    undrawn: dict[str, dict[str, None]] = {}
    for point in plot.points:
        if point.lack:
            name = f"{point.backend} on {point.group}" if point.group else point.backend
            state = "never right" if point.lack.cause == "no_right_answer" else point.lack.text
            undrawn.setdefault(state, {})[name] = None
    steps = (pair for front in plot.fronts for pair in pairwise(_dot(point, x, y, height) for point in front))
    labelled = tuple(replace(dot, label=anchor.lines, spots=spots) for dot, anchor, spots in placed)
    lacking = {state: list(names) for state, names in undrawn.items()}
    return Field(x, y, height, labelled, tuple(joins), lacking, tuple(steps))


def _dot(point: Point, x: Ruler, y: Ruler, height: int) -> Dot:
    across, up = point.entries
    span = _span(up, y)
    down = ((1 - span[0]) * height, (1 - span[1]) * height) if span else None
    return Dot(
        point, x.share(across.value or 0), (1 - y.share(up.value or 0)) * height, _span(across, x), down
    )


def _label(point: Point, *, with_group: bool) -> tuple[str, ...]:
    text = f"{point.backend}, {point.group}" if with_group else point.backend
    text = shortened(text, _LONGEST_LABEL) + " (wrong)" * bool(
        point.shortfall and point.shortfall.kind == "wrong"
    )
    tried = (tuple(wrapped(text, size)) for size in range(_LABEL_LINE, 4, -4))
    return next(lines for lines in tried if max(map(labels.text_width, lines)) <= _WIDTHS[0][0] * 0.8)


def _ruler(plot: Plot, at: int) -> Ruler:
    drawn = [point for point in plot.points if not point.lack]
    figures = [figure for point in drawn for figure in point.quantiles or [point.entries[at].value or 0]]
    intervals = (point.entries[at].interval for point in drawn if not point.quantiles)
    return ruler(plot.axes[at], figures, [end for each in intervals if each for end in (each.low, each.high)])


def _span(entry: Entry, along: Ruler) -> tuple[float, float] | None:
    return (along.share(entry.interval.low), along.share(entry.interval.high)) if entry.interval else None


def describe(entry: Entry) -> str:
    return " · ".join([one_line(entry.with_interval), *remarks(entry)])


def shortened(text: str, most: int) -> str:
    line = one_line(text)
    if len(line) <= most:
        return line
    start = line[: most - 1]
    return f"{start.rpartition(' ')[0].rstrip(',;:.') or start}…"
