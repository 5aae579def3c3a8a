"""From an entry back to the questions that it is about, whether or not their samples counted."""

from collections import defaultdict
from collections.abc import Mapping

from runner.results.samples import Samples, Series
from runner.results.selection import Slice, arrange
from runner.spec.layout import Value
from runner.store.records import CellName
from runner.tables.model import Entry


class Sources:
    def __init__(self, samples: Samples) -> None:
        self._series: dict[CellName, list[Series]] = defaultdict(list)
        for series in samples.series:
            self._series[series.cell.name].append(series)

    def slices(self, entry: Entry, value: Value | None, position: Mapping[str, str]) -> list[Slice]:
        """`position` holds the names of the entry's table, row and column."""
        filters = value.where if value else {}
        # The entry's cells say which backends: a ratio rests on its rival's too.
        where = {name: wanted for name, wanted in filters.items() if name != "backend"}
        dimensions = [name for name in position if name not in ("backend", "rival")]
        every = (series for cell in entry.cells for series in self._series[cell])
        return arrange(every, where, dimensions).get(tuple(position[name] for name in dimensions), [])
