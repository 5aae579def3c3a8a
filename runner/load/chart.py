"""Checks a section's chart against the values of its table, and builds it."""

from collections.abc import Collection, Iterator
from typing import Any

from runner.documents.nodes import Map, Text, descend, scalars
from runner.spec import layout, metrics
from runner.spec.chart import KINDS_WITH_Y, Chart
from runner.spec.text import Fault, unknown


def build_chart(node: Map) -> Chart:
    fields: dict[str, Any] = {
        key: str(node[key]) for key in ("kind", "y", "x_scale", "y_scale") if key in node
    }
    return Chart(x=tuple(dict.fromkeys(map(str, scalars(node.get("x"))))), **fields)


def check_chart(section: Map, self_reported: Collection[str]) -> Iterator[Fault]:
    chart, table = section.get("chart"), section.get("table")
    if not isinstance(chart, Map) or not isinstance(table, Map) or "kind" not in chart:
        return
    kind = chart["kind"]
    if kind not in KINDS_WITH_Y:
        for key in chart.keys() & ({"x", "y"} if kind == "curve" else {"y", "y_scale"}):
            yield Fault(key.place, f'a chart of the kind "{kind}" takes no "{key}"; remove it')
    elif not chart.faulty and "y" not in chart:
        yield Fault(
            kind.place, f'a chart of the kind "{kind}" needs "y", the name of one of the table\'s values'
        )
    values = [value for value in descend(table, "values", "*") if isinstance(value, Map)] or [table]
    if kind == "curve":
        yield from _check_curve(kind, table, values, self_reported)
        return
    named = {str(value["name"]): value for value in values if "name" in value}
    drawn = [] if "x" in chart else [(kind, values[0])]
    for name in (*scalars(chart.get("x")), *scalars(chart.get("y"))):
        if name in named:
            drawn.append((name, named[name]))
        elif not table.faulty:
            advice = "" if named else '; give one of the table\'s values a "name"'
            yield Fault(name.place, unknown("value", name, named) + advice)
    for node, value in drawn:
        yield from _check_drawable(node, kind, table | value, self_reported)


def _check_curve(
    kind: Text, table: Map, values: list[Map], self_reported: Collection[str]
) -> Iterator[Fault]:
    names = {str((table | value).get("metric")) for value in values if "formula" not in value}
    families = [metrics.general_name(name) for name in names if metrics.named(name, self_reported).cutoff]
    if len(set(families)) == len(families) and not table.faulty:
        example = "such as recall@500tokens and recall@2000tokens"
        yield Fault(kind.place, f"a curve needs values that differ in their cutoff, {example}; add them")


def _check_drawable(
    node: Text, kind: str, settings: dict[str, Any], self_reported: Collection[str]
) -> Iterator[Fault]:
    name = str(settings.get("metric", layout.Value.metric))
    metric = None if "formula" in settings else metrics.named(name, self_reported)
    if metric and not metric.unit:
        yield Fault(node.place, f'"{name}" is not one number, so it cannot be drawn; name another value')
    elif kind == "distribution" and (
        not metric or not metric.statistics or settings.get("statistic") in layout.COMPARISONS
    ):
        yield Fault(
            node.place, "a distribution needs a number for each sample; name a value such as a median time"
        )
