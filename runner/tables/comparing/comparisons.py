"""The comparisons of one table, which share its error rate."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from runner.results.samples import Samples
from runner.results.selection import Slice
from runner.spec.layout import AGENT_METRICS, COMPARISONS, Value
from runner.tables import metrics
from runner.tables.comparing import comparable, paired
from runner.tables.comparing.comparison import Contest
from runner.tables.entries import lanes
from runner.tables.model import Entry, not_applicable
from runner.tables.placement import Placed, Position

_Peers = Mapping[str, Sequence[Slice]]


def is_comparison(value: Value) -> bool:
    return not value.formula and (value.statistic in COMPARISONS or value.metric == "dominates")


class Comparisons:
    def __init__(self, samples: Samples, places: Sequence[tuple[Placed, Position]]) -> None:
        self._samples = samples
        self._contests: dict[object, Contest] = {}
        compared = (place for place in places if is_comparison(place[0].value) and place[0].at(place[1]))
        self._count = max(len({pair for place in compared for pair in self._pairs(*place)}), 1)

    def entry(self, item: Placed, position: Position) -> Entry:
        samples, value, ours = self._samples, item.value, item.at(position)
        if value.metric in AGENT_METRICS and not lanes.are_lanes(ours):
            return not_applicable(lanes.NOT_A_LANE)
        rival, peers = _opponents(item, position)
        if reason := comparable.obstacle(samples, [part for parts in peers.values() for part in parts]):
            return not_applicable(reason)
        if value.metric == "dominates":
            return paired.dominated(samples, ours, peers, value, self._count)
        if paired.is_paired(value, ours):
            rival = rival or paired.leader(samples, peers, value)
            return paired.compare(samples, ours, peers.get(rival or "", ()), value, self._count)
        return self._contest(value, peers).entry(ours[0].series.cell.backend, rival, value, self._count)

    def _contest(self, value: Value, peers: _Peers) -> Contest:
        key = (_measure(value), frozenset(map(_identity, peers.values())))
        if key not in self._contests:
            self._contests[key] = Contest(self._samples, peers, value)
        return self._contests[key]

    def _pairs(self, item: Placed, position: Position) -> Iterator[object]:
        """The verdicts that a place could draw. Where the data picks the pairs, all pairs count."""
        value, peers = item.value, _opponents(item, position)[1]
        if value.statistic == "geomean":
            return
        if paired.is_paired(value, item.at(position)):
            measure = Value("solved") if value.metric == "dominates" else value
            names = [name for name in peers if len(metrics.counted(self._samples, peers[name], measure)[0])]
        else:
            names = self._contest(value, peers).ranking
        for pair in combinations(names, 2):
            yield _measure(value), frozenset(_identity(peers[name]) for name in pair)


def _opponents(item: Placed, position: Position) -> tuple[str | None, _Peers]:
    """A named rival is met alone, so that a third backend's missing answers do not narrow the comparison."""
    peers = item.peers[item.peer_key(position)]
    rival = position.get("rival", item.value.baseline)
    if rival is None or item.value.statistic not in ("ratio", "difference"):
        return None, peers
    both = (item.at(position)[0].series.cell.backend, rival)
    return rival, {name: parts for name, parts in peers.items() if name in both}


def _measure(value: Value) -> object:
    """Values that differ only in their statistic share their comparisons."""
    return value.metric, value.calls, value.tokenizer, value.kinds


def _identity(slices: Sequence[Slice]) -> object:
    return tuple((part.series, part.picks.tobytes()) for part in slices)
