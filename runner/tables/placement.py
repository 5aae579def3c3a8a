"""One value of a table, with the slices that fall in each of its places."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from runner.results.samples import Samples
from runner.results.selection import Key, Slice, arrange, names_of
from runner.spec.layout import ANY, COMPARISONS, Table, Value, operands
from runner.spec.metrics import SELF_REPORTED, metric_of, named

Position = Mapping[str, str]  # Dimensions and their names.


@dataclass(frozen=True, eq=False)
class Placed:
    value: Value
    columns: tuple[str, ...]  # Those of the value, and those that keep unlike things apart.
    dimensions: tuple[str, ...]  # Each, rows, then columns.
    slices: Mapping[Key, Sequence[Slice]]
    # By the key without backend and rival, then by backend.
    peers: Mapping[Key, Mapping[str, Sequence[Slice]]]

    def at(self, position: Position) -> Sequence[Slice]:
        return self.slices.get(tuple(position[name] for name in self.dimensions), ())

    def peer_key(self, position: Position) -> Key:
        return tuple(position[name] for name in _apart_from_backends(self.dimensions))


def place_values(samples: Samples, table: Table) -> list[Placed]:
    placed: list[Placed] = []
    actions = (
        action for backend in samples.results.spec.backends.values() for action in backend.tasks.values()
    )
    declared = {name for action in actions for name in action.metrics}
    for value in table.values:
        if value.formula:
            earlier = {other.value.name: other for other in placed}
            placed.append(_place_formula(table, value, [earlier[name] for name in operands(value.formula)]))
        elif value.metric == SELF_REPORTED.name:
            names = (name for series in samples.series if series.action for name in series.action.metrics)
            placed += [
                _place(samples, table, replace(value, metric=n, label="", self_reported=True))
                for n in dict.fromkeys(names)
            ]
        else:
            is_own = named(value.metric, declared).given_by == "tool"
            placed.append(_place(samples, table, replace(value, self_reported=is_own)))
    return placed


def _place(samples: Samples, table: Table, value: Value) -> Placed:
    dimensions = (*table.each, *table.rows, *value.columns)
    metric = metric_of(value)
    if value.optional and metric.is_of_lanes and "rival" in dimensions:
        # Every pair of the other backends would get an entry, only to say that neither is a lane.
        samples = replace(samples, series=tuple(series for series in samples.series if series.backend.lane))
    wanted = value.where.get("backend", (ANY,))
    if "backend" not in dimensions and value.metric != "repo_files" and (len(wanted) > 1 or ANY in wanted):
        dimensions += ("backend",)
    slices = _arrange_with_rivals(samples, value, dimensions)
    for name in () if metric.source == "fact" else ("scenario", "task"):
        if any(len({names_of(part.series)[name] for part in parts}) > 1 for parts in slices.values()):
            dimensions += (name,)
            slices = _arrange_with_rivals(samples, value, dimensions)
    columns = dimensions[len(table.each) + len(table.rows) :]
    return Placed(value, columns, dimensions, slices, _peers(samples, value, dimensions))


def _arrange_with_rivals(samples: Samples, value: Value, dimensions: Key) -> dict[Key, list[Slice]]:
    slices = arrange(samples.series, value.where, [name for name in dimensions if name != "rival"])
    if "rival" not in dimensions:
        return slices
    at = dimensions.index("rival")
    peers = _peers(samples, value, dimensions)
    own = [name for name in dimensions if name != "rival"]
    shared = [own.index(name) for name in _apart_from_backends(dimensions)]
    return {
        (*key[:at], rival, *key[at:]): parts
        for key, parts in slices.items()
        for rival in peers[tuple(key[place] for place in shared)]
    }


def _peers(samples: Samples, value: Value, dimensions: Key) -> dict[Key, dict[str, list[Slice]]]:
    is_among_peers = value.statistic in COMPARISONS or value.metric in ("jaccard", "dominates")
    if not is_among_peers and "rival" not in dimensions:
        return {}
    where = dict(value.where)
    if value.baseline and "backend" in where:
        where["backend"] += (value.baseline,)
    peers: dict[Key, dict[str, list[Slice]]] = defaultdict(dict)
    for key, parts in arrange(samples.series, where, [*_apart_from_backends(dimensions), "backend"]).items():
        peers[key[:-1]][key[-1]] = parts
    return dict(peers)


def _apart_from_backends(dimensions: Key) -> list[str]:
    return [name for name in dimensions if name not in ("backend", "rival")]


def _place_formula(table: Table, value: Value, sources: Sequence[Placed]) -> Placed:
    """It has a place wherever its operands' places agree."""
    columns = tuple(dict.fromkeys(name for source in sources for name in source.columns))
    shared = len(table.each) + len(table.rows)
    positions: dict[Key, list[dict[str, str]]] = {key[:shared]: [{}] for s in sources for key in s.slices}
    for source in sources:
        keys: dict[Key, list[dict[str, str]]] = defaultdict(list)
        for key in source.slices:
            keys[key[:shared]].append(dict(zip(source.columns, key[shared:], strict=True)))
        for row, known in positions.items():
            positions[row] = [
                a | b for a in known for b in keys[row] if all(a.get(n, b[n]) == b[n] for n in b)
            ]
    places = [(*row, *(names[n] for n in columns)) for row, known in positions.items() for names in known]
    return Placed(value, columns, (*table.each, *table.rows, *columns), dict.fromkeys(places, ()), {})
