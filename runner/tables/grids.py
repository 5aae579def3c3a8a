"""Fills the tables that one section of a layout describes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from runner.results.samples import Samples, Series
from runner.results.selection import Key, Slice, answers
from runner.spec.layout import INPUT_PREFIX, Table, Value, operands
from runner.spec.metrics import metric_of, statistic_of
from runner.tables import states
from runner.tables.best_rows import best_rows
from runner.tables.comparing import comparable
from runner.tables.comparing.comparisons import Comparisons, is_comparison
from runner.tables.entries import lanes
from runner.tables.entries.agreement import jaccard
from runner.tables.entries.derived import derived
from runner.tables.entries.facts import cores, fact
from runner.tables.entries.formula import derive
from runner.tables.entries.summaries import summary
from runner.tables.entries.tallies import tally
from runner.tables.model import Column, Entry, Grid, Row
from runner.tables.placement import Placed, Position, place_values
from runner.tables.wording import entries, headings, marks, notes

_SOURCES = {"samples": summary, "tally": tally, "derived": derived}
_Slot = tuple[Placed, Key]  # A column: its value, and its names in the value's column dimensions.
_Order = Callable[[Sequence[str], Iterable[Key]], list[Key]]


def build_grids(samples: Samples, table: Table) -> Iterator[Grid]:
    placed = place_values(samples, table)
    in_order = _ordering(placed)
    split, body = len(table.each), len(table.each) + len(table.rows)
    rows: dict[Key, set[Key]] = defaultdict(set)
    columns: dict[tuple[Key, Placed], set[Key]] = defaultdict(set)
    for item in placed:
        for key in item.slices:
            rows[key[:split]].add(key[split:body])
            columns[key[:split], item].add(key[body:])
    for each in in_order(table.each, rows):
        if table.max_rows is not None and len(rows[each]) > table.max_rows:
            continue
        slots: list[_Slot] = []
        for dimensions, group in groupby(placed, key=lambda item: item.columns):
            items = list(group)
            for key in in_order(dimensions, {key for item in items for key in columns[each, item]}):
                slots += [(item, key) for item in items if key in columns[each, item]]
        if grid := _Sheet(samples, table, placed, each, in_order(table.rows, rows[each]), slots).grid():
            yield grid


def _ordering(placed: Sequence[Placed]) -> _Order:
    """Sorts keys by where each name first appears in the spec's matrix."""
    places: dict[tuple[str, str], int] = {}
    for item in placed:
        for key in item.slices:
            for pair in zip(item.dimensions, key, strict=True):
                places.setdefault(pair, len(places))
    return lambda names, keys: sorted(keys, key=lambda key: [places[p] for p in zip(names, key, strict=True)])


class _Sheet:
    """One table while it is filled."""

    def __init__(
        self,
        samples: Samples,
        table: Table,
        placed: list[Placed],
        each: Key,
        rows: list[Key],
        slots: list[_Slot],
    ) -> None:
        self._samples, self._table, self._each, self._rows, self._slots = samples, table, each, rows, slots
        self._named = {item.value.name: item for item in placed}
        self._placed = list(dict.fromkeys(item for item, _ in slots))
        self._several_values = len(placed) > 1
        self._comparisons = Comparisons(samples, [place for slot in slots for place in self._places(slot)])

    def grid(self) -> Grid | None:
        filled = [(slot, [self._entry(*place) for place in self._places(slot)]) for slot in self._slots]
        measured = {item for (item, _), own in filled if any(entry.state == "value" for entry in own)}
        filled = [(slot, own) for slot, own in filled if slot[0] in measured or not slot[0].value.optional]
        if not filled:
            return None
        slots, by_column = zip(*filled, strict=True)
        rows = tuple(map(Row, self._rows, zip(*by_column, strict=True)))
        chosen: tuple[str, ...] = ()
        if self._table.best:
            # The verdicts stay corrected for every row, since the data picks the ones that are shown.
            best, is_cut = best_rows(self._table, rows)
            chosen = (notes.best(self._table.best, self._label(slots[0]), is_cut=is_cut),)
            chosen = chosen if len(best) < len(rows) else ()
            rows, self._rows = tuple(best), [row.key for row in best]
            if not rows:
                return None
        remarks = (mark.note for row in rows for entry in row.entries for mark in entry.marks if mark.note)
        caption = [", ".join(self._each)]
        if not self._several_values and slots[0][1]:
            caption.append(self._label(slots[0]))
        return Grid(
            ": ".join(filter(None, caption)),
            tuple(name.removeprefix(INPUT_PREFIX) for name in self._table.rows),
            tuple(map(self._column, slots)),
            rows,
            tuple(dict.fromkeys((*chosen, *self._notes(slots), *remarks))),
            key=tuple(zip(self._table.each, self._each, strict=True)),
        )

    def _places(self, slot: _Slot) -> Iterator[tuple[Placed, Position]]:
        item, column = slot
        for row in self._rows:
            yield item, dict(zip(item.dimensions, (*self._each, *row, *column), strict=True))

    def _label(self, slot: _Slot) -> str:
        every = (part.series for item, position in self._places(slot) for part in item.at(position))
        return headings.label_of(slot[0].value, lanes.judges(every))

    def _column(self, slot: _Slot) -> Column:
        item, key = slot
        value = item.value
        label = [self._label(slot)] if self._several_values or not key else []
        heading = ": ".join(filter(None, [", ".join(key), *label]))
        names = tuple(zip(item.columns, key, strict=True))
        return Column(heading, names, "" if value.formula else value.metric, statistic_of(value), value=value)

    def _entry(self, item: Placed, position: Position) -> Entry:
        samples, value, slices = self._samples, item.value, item.at(position)
        if value.formula:
            return self._formula(value, position)
        if metric_of(value).source == "fact":
            return fact(samples, slices, value)
        if missing := states.absence(samples, slices):
            return missing
        if metric_of(value).is_of_lanes and not lanes.are_lanes(slices):
            return entries.lacking("not_a_lane")
        entry = self._measured(item, position)
        return entry if entry.state == "na" else entry.marked(*states.by_file(samples, slices))

    def _measured(self, item: Placed, position: Position) -> Entry:
        samples, value, slices = self._samples, item.value, item.at(position)
        if value.metric == "jaccard" and not value.self_reported:
            rival = position.get("rival", value.baseline)
            return jaccard(samples, slices, item.peers[item.peer_key(position)].get(rival or "", ()), value)
        if is_comparison(value):
            return self._comparisons.entry(item, position)
        entry = _SOURCES[metric_of(value).source](samples, slices, value)
        if lanes.are_lanes(slices) and self._shows_solved(item):
            entry = replace(entry, marks=tuple(mark for mark in entry.marks if mark.kind != "solved"))
        return entry.marked(marks.SCRIPTED) if lanes.is_scripted(samples, slices) else entry

    def _formula(self, value: Value, position: Position) -> Entry:
        """One that sets backends against each other must name them, and say how right each was."""
        sources = {name: self._named[name] for name in operands(value.formula)}
        entry = derive(value, {name: self._entry(source, position) for name, source in sources.items()})
        results = self._samples.results
        if comparable.unlike_agents(results, (results.cells[name] for name in entry.cells)):
            return entries.lacking("unlike_agents")
        sides: dict[str, dict[object, Slice]] = defaultdict(dict)
        for source in (source for source in sources.values() if metric_of(source.value).source != "fact"):
            for part in source.at(position):
                sides[part.series.cell.backend][part.identity] = part
        if entry.state != "value" or len(sides) < 2:
            return entry
        return entry.marked(
            marks.answered_by_each({name: answers(own.values()) for name, own in sides.items()})
        )

    def _shows_solved(self, item: Placed) -> bool:
        """Whether the same row has the share of these runs that was solved, so that no mark need repeat it."""
        return any(
            other.value.metric == "solved"
            and not is_comparison(other.value)
            and (other.value.where, other.value.calls) == (item.value.where, item.value.calls)
            for other in self._placed
        )

    def _notes(self, slots: Sequence[_Slot]) -> Iterator[str]:
        touched: dict[Series, None] = {}
        timed: dict[Series, None] = {}
        parts: dict[Slice, None] = {}
        for slot in slots:
            value = slot[0].value
            if value.formula:
                yield from notes.formula(value)
            parts |= dict.fromkeys(part for item, at in self._places(slot) for part in item.at(at))
            if value.formula or metric_of(value).source == "fact":
                continue
            for item, position in self._places(slot):
                slices = list(item.at(position))
                if slices and value.baseline and item.peers:
                    slices += item.peers[item.peer_key(position)].get(value.baseline, ())
                every = dict.fromkeys(part.series for part in slices)
                touched |= every
                parts |= dict.fromkeys(slices)
                timed |= every if metric_of(value).counts == "right" or value.metric == "throughput" else {}
        agents = [part for part in parts if part.series.backend.lane and part.series.has_samples]
        if lanes.is_scripted(self._samples, agents):
            yield marks.SCRIPTED.note
        yield from notes.models([part.series for part in agents])
        yield from notes.transports(
            series for series in timed if series.has_samples and not series.backend.lane
        )
        if together := [series for series in touched if series.scenario.in_flight and series.has_samples]:
            yield notes.in_flight(together, cores(self._samples, together))
        yield from notes.unequal_traits([series for series in touched if series.has_samples])
        yield from notes.caveats(list(touched))
