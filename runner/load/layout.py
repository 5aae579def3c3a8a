"""Checks one section of a layout against the spec's names, and builds it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from runner.documents.names import check_names
from runner.documents.nodes import Map, Text, descend, scalars
from runner.load.chart import build_chart, check_chart
from runner.shipped import locate
from runner.spec import layout, metrics
from runner.spec.layout import ANY, INPUT_PREFIX, Section, Table, Value
from runner.spec.metrics import Metric
from runner.spec.text import Fault, unknown

_TEXT_KEYS = ("metric", "statistic", "name", "label", "formula", "calls", "baseline", "format")
_SWITCHES = ("per_session", "interval", "optional")
# A value takes these from its table only if its metric has a use for them.
_STATISTIC_KEYS = ("statistic", "calls", "per_session", "interval")


@dataclass(frozen=True)
class LayoutNames:
    scenarios: frozenset[str]
    repos: frozenset[str]
    backends: frozenset[str]
    tasks: frozenset[str]
    metrics: frozenset[str]  # Self-reported ones that some backend declares.
    inputs: frozenset[str] | None  # Of cases; None when not all are known.


def build_section(node: Map) -> Section:
    table = _build_table(node["table"]) if "table" in node else None
    chart = build_chart(node["chart"]) if "chart" in node else None
    return Section(str(node.get("title", "")), str(node.get("text", "")), table, node.place, chart)


def _build_table(table: Map) -> Table:
    return Table(
        values=tuple(_build_value(table, value) for value in _values(table)),
        rows=_names(table["rows"]) if "rows" in table else Table.rows,
        each=_names(table.get("each")),
        max_rows=int(table["max_rows"]) if "max_rows" in table else None,
        best=int(table["best"]) if "best" in table else None,
    )


def _build_value(table: Map, value: Map) -> Value:
    settings = _settings(table, value)
    fields: dict[str, Any] = {key: str(settings[key]) for key in _TEXT_KEYS if key in settings}
    fields |= {key: settings[key] == "true" for key in _SWITCHES if key in settings}
    if name := settings.get("tokenizer"):
        is_file = name.endswith(".json")
        fields["tokenizer"] = str(locate(str(name), name.origin.path.parent) if is_file else name)
    if kinds := _names(settings.get("kinds")):
        fields["kinds"] = tuple(kind for kind in layout.TOKEN_KINDS if kind in kinds)
    where = {**table.get("where", {}), **value.get("where", {})}
    return Value(
        where={str(key): _names(names) for key, names in where.items()},
        columns=_names(settings.get("columns")),
        **fields,
    )


def _names(node: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, scalars(node))))


def _values(table: Map) -> list[Map]:
    return [value for value in descend(table, "values", "*") if isinstance(value, Map)] or [table]


def _settings(table: Map, value: Map) -> dict[str, Any]:
    name = str(value.get("metric", table.get("metric", Value.metric)))
    unused = () if metrics.named(name).statistics else _STATISTIC_KEYS
    return {key: node for key, node in table.items() if key not in unused} | value


def check_section(node: Map, names: LayoutNames) -> list[Fault]:
    table = node.get("table")
    if not isinstance(table, Map):
        return []
    faults = [*_check_formulas(table, names), *check_chart(node, names.metrics)]
    faults += _check_best(table)
    for part in (table, *_values(table)):
        faults += _check_filters(part, names)
        faults += check_names("backend", scalars(part.get("baseline")), names.backends)
    for value in _values(table):
        settings = _settings(table, value)
        if "formula" not in value:
            faults += _check_dimensions(settings, names)
            faults += _check_metric(settings, names)
            faults += _check_kinds(value, settings)
    return sorted(set(faults))


def _check_best(table: Map) -> Iterator[Fault]:
    if not isinstance(best := table.get("best"), Text):
        return
    if "backend" not in _names(table.get("rows")):
        yield Fault(best.place, '"best" chooses among backends; add backend to rows')
    if "formula" in _values(table)[0]:
        yield Fault(
            best.place,
            '"best" orders by the first value, and a formula has no better end; put a metric first',
        )


def _check_filters(part: Map, names: LayoutNames) -> Iterator[Fault]:
    where = part.get("where")
    known = {"scenario": names.scenarios, "repo": names.repos, "backend": names.backends, "task": names.tasks}
    for key, node in where.items() if isinstance(where, Map) else ():
        if key in known:
            yield from check_names(str(key), [name for name in scalars(node) if name != ANY], known[key])
        elif key.startswith(INPUT_PREFIX):
            yield from _check_input(key, names)


def _check_input(name: Text, names: LayoutNames) -> list[Fault]:
    if names.inputs is None:
        return []
    return check_names(
        "case input", [name], [INPUT_PREFIX + known for known in (*names.inputs, layout.STRATUM)]
    )


def _check_dimensions(settings: dict[str, Any], names: LayoutNames) -> Iterator[Fault]:
    seen: set[str] = set()
    for name in (name for key in ("each", "rows", "columns") for name in scalars(settings.get(key))):
        if name.startswith(INPUT_PREFIX):
            yield from _check_input(name, names)
        elif name not in layout.DIMENSIONS:
            inputs = [INPUT_PREFIX + known for known in names.inputs or ("INPUT",)]
            yield Fault(name.place, unknown("dimension", name, [*layout.DIMENSIONS, *inputs]))
        if name in Table.rows and "rows" not in settings:
            yield Fault(name.place, f'"{name}" is the default of rows; set rows to something else')
        elif name in seen:
            yield Fault(name.place, f'"{name}" is used twice; keep it in one of each, rows and columns')
        seen.add(name)


def _check_metric(settings: dict[str, Any], names: LayoutNames) -> Iterator[Fault]:
    name = settings.get("metric", Value.metric)
    if not isinstance(name, str):
        return
    if isinstance(name, Text):
        if not metrics.built_in(str(name)) and name not in names.metrics:
            known = [known.replace("@K", "@5") for known in metrics.METRICS]
            yield Fault(name.place, unknown("metric", name, [*known, *names.metrics]))
            return
        if name in metrics.METRICS and metrics.is_reserved(str(name)) and name in names.metrics:
            yield Fault(name.place, f'"{name}" is also a self-reported metric; rename the backend\'s')
    dimensions = [name for key in ("each", "rows", "columns") for name in scalars(settings.get(key))]
    has_rival = "rival" in dimensions or "baseline" in settings
    for key, word in (("metric", "jaccard"), ("statistic", "difference")):
        if settings.get(key) == word and not has_rival:
            advice = 'put "rival" in rows or columns, or name a baseline'
            yield Fault(settings[key].place, f'"{word}" compares two backends; {advice}')
    statistic = settings.get("statistic")
    is_ranked = statistic in ("rank", "geomean") or (statistic == "ratio" and not has_rival)
    if is_ranked and settings.get("calls") == "replied":
        advice = "use a ratio to a named baseline"
        yield Fault(
            settings["calls"].place, f'"replied" counts wrong answers, which are never ranked; {advice}'
        )
    yield from _check_statistic(metrics.named(str(name), names.metrics), settings)


def _check_kinds(value: Map, settings: dict[str, Any]) -> Iterator[Fault]:
    for kind in scalars(settings.get("kinds")):
        if kind not in layout.TOKEN_KINDS:
            yield Fault(kind.place, unknown("kind of token", kind, layout.TOKEN_KINDS))
    takers = [name for name, metric in metrics.METRICS.items() if metric.option == "kinds"]
    if settings.get("metric") not in takers:
        for kind in list(scalars(value.get("kinds")))[:1]:
            yield Fault(kind.place, f'"kinds" is for the metrics {" and ".join(takers)}; remove it')


def _check_statistic(metric: Metric, settings: dict[str, Any]) -> Iterator[Fault]:
    allowed = metric.statistics
    statistic = settings.get("statistic")
    if not allowed:
        for key in _STATISTIC_KEYS:
            for node in scalars(settings.get(key)):
                yield Fault(node.place, f'the metric "{metric.name}" takes no "{key}"; remove it')
    elif isinstance(statistic, Text) and statistic not in allowed:
        yield Fault(statistic.place, unknown(f"{metric.name} statistic", statistic, allowed))


def _check_formulas(table: Map, names: LayoutNames) -> Iterator[Fault]:
    is_number: dict[str, bool] = {}  # Of the values so far, by name.
    for value in _values(table):
        formula, name = value.get("formula"), value.get("name")
        if isinstance(formula, Text):
            yield from _check_formula(formula, is_number)
            for key in value.keys() - {"formula", "name", "label", "format", "optional"}:
                yield Fault(key.place, f'a value with a formula takes no "{key}"; set it on the operands')
        if isinstance(name, Text):
            if name in is_number:
                yield Fault(name.place, f'two values are named "{name}"; rename one')
            if not name.isidentifier():
                yield Fault(name.place, f'a formula cannot use the name "{name}"; use letters, digits and _')
            metric = metrics.named(str(_settings(table, value).get("metric", Value.metric)), names.metrics)
            is_number[name] = bool(formula or metric.unit)


def _check_formula(formula: Text, is_number: dict[str, bool]) -> Iterator[Fault]:
    try:
        operands = layout.operands(formula)
    except ValueError as error:
        advice = "use the names of earlier values, numbers, + - * / and parentheses"
        yield Fault(formula.place, f"the formula {error}; {advice}")
        return
    if not operands:
        yield Fault(formula.place, "the formula names no value; give an earlier value a name, and use it")
    for name in operands:
        if name not in is_number:
            yield Fault(formula.place, unknown("earlier value", name, is_number))
        elif not is_number[name]:
            yield Fault(formula.place, f'"{name}" is not one number; give it another metric')
