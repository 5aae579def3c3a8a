"""The comparisons of one table, which share its error rate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb

from runner.results import numbers
from runner.results.samples import Samples
from runner.results.selection import Slice
from runner.spec.layout import COMPARISONS, Value
from runner.spec.metrics import metric_of
from runner.tables.comparing import comparable, paired
from runner.tables.comparing.comparison import Comparison
from runner.tables.comparing.eligibility import Peers
from runner.tables.model import Cause, Entry
from runner.tables.placement import Placed, Position
from runner.tables.wording import entries


def is_comparison(value: Value) -> bool:
    return not value.formula and (value.statistic in COMPARISONS or paired.is_dominance(value))


@dataclass(eq=False)
class _Rivals:
    """Backends that are compared on one measure. What all their entries need is worked out once."""

    samples: Samples
    peers: Peers
    value: Value
    is_pair: bool

    @cached_property
    def obstacle(self) -> Cause | None:
        every = [part for parts in self.peers.values() for part in parts]
        return comparable.obstacle(self.samples, every, metric_of(self.value))

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.samples, self.peers, self.value, is_pair=self.is_pair)

    @cached_property
    def leader(self) -> str | None:
        return paired.leader(self.samples, self.peers, self.value)

    def compared(self, *, is_paired: bool) -> frozenset[object]:
        if is_paired:
            measure = Value("solved") if paired.is_dominance(self.value) else self.value
            names = [
                n for n, own in self.peers.items() if len(numbers.counted(self.samples, own, measure)[0])
            ]
        else:
            names = self.comparison.ranking
        return frozenset(_identity(self.peers[name]) for name in names)


class Comparisons:
    def __init__(self, samples: Samples, places: Sequence[tuple[Placed, Position]]) -> None:
        self._samples = samples
        self._by_place: dict[object, _Rivals] = {}
        self._by_members: dict[object, _Rivals] = {}
        with_verdicts = {
            (self._rivals(item, position), paired.is_paired(item.value, item.at(position)))
            for item, position in places
            if is_comparison(item.value) and item.value.statistic != "geomean" and item.at(position)
        }
        self._count = max(_pairs(with_verdicts), 1)

    def entry(self, item: Placed, position: Position) -> Entry:
        samples, value, ours = self._samples, item.value, item.at(position)
        backend, rival, rivals = (
            ours[0].series.cell.backend,
            _rival(item, position),
            self._rivals(item, position),
        )
        if backend not in rivals.peers:
            return entries.lacking("control")
        if rivals.obstacle:
            return entries.lacking(rivals.obstacle)
        if paired.is_dominance(value):
            return paired.dominated(samples, ours, rivals.peers, value, self._count)
        if paired.is_paired(value, ours):
            theirs = rivals.peers.get(rival or rivals.leader or "", ())
            return paired.compare(samples, ours, theirs, value, self._count)
        return rivals.comparison.entry(backend, rival, value, self._count)

    def _rivals(self, item: Placed, position: Position) -> _Rivals:
        """A named rival is met alone, so that a third backend's missing answers do not narrow the comparison."""
        rival, key = _rival(item, position), item.peer_key(position)
        pair = rival and (item.at(position)[0].series.cell.backend, rival)
        if (item, key, pair) not in self._by_place:
            every, value = item.peers[key], item.value
            names = (name for name in pair or every if name in every)
            peers = {name: every[name] for name in names if not every[name][0].series.backend.blind}
            members = (_measure(value), bool(pair), frozenset(map(_identity, peers.values())))
            rivals = self._by_members.setdefault(members, _Rivals(self._samples, peers, value, bool(pair)))
            self._by_place[item, key, pair] = rivals
        return self._by_place[item, key, pair]


def _rival(item: Placed, position: Position) -> str | None:
    is_against_one = item.value.statistic in ("ratio", "difference")
    return position.get("rival", item.value.baseline) if is_against_one else None


def _pairs(every: set[tuple[_Rivals, bool]]) -> int:
    """How many verdicts could be drawn. Where the data picks the pairs, all pairs count."""
    groups: dict[object, set[frozenset[object]]] = defaultdict(set)
    for rivals, is_paired in every:
        groups[_measure(rivals.value)].add(rivals.compared(is_paired=is_paired))
    count = 0
    for alike in groups.values():
        holders: dict[object, list[frozenset[object]]] = defaultdict(list)
        for members in sorted(filter(None, alike), key=len, reverse=True):
            if not any(members <= larger for larger in holders[next(iter(members))]):
                count += comb(len(members), 2)
                for member in members if len(members) > 2 else ():
                    holders[member].append(members)
    return count


def _measure(value: Value) -> object:
    """Values that differ only in their statistic share their comparisons."""
    return value.metric, value.self_reported, value.calls, value.tokenizer, value.kinds


def _identity(slices: Sequence[Slice]) -> object:
    return tuple(part.identity for part in slices)
