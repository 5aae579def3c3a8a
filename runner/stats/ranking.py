"""From the comparisons of pairs to a winner, and a range of ranks for each backend."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from runner.stats.estimates import ERROR_RATE
from runner.stats.pairs import Pair

# In a larger field, a backend meets the leader and this many on either side, so that the work grows in line with it.
NEIGHBOURS = 16


@dataclass(frozen=True)
class Ranking:
    order: tuple[str, ...]  # The leader is first.
    winner: str | None
    ranks: Mapping[str, tuple[int, int]]  # The best and the worst place that each could have.
    against: Mapping[str, Pair]  # The leader against each rival that it must beat, in their order.
    beats: Mapping[str, frozenset[str]]  # For each, those that it met and is surely ahead of.


def rank(guess: Sequence[str], families: Mapping[str, str], compare: Callable[[str, str], Pair]) -> Ranking:
    """`guess` is a first order, by each backend's own figure. Pairs on their shared cases then correct it."""
    pairs: dict[str, dict[str, Pair]] = {name: {} for name in guess}
    sizes = Counter(families[name] for name in guess)

    def pair(first: str, second: str) -> Pair:
        if second not in pairs[first]:
            pairs[first][second] = compare(first, second)
            pairs[second][first] = pairs[first][second].reversed()
        return pairs[first][second]

    def rivals(name: str) -> list[str]:
        """A tool need not beat variants of itself, unless nothing else takes part."""
        others = [other for other in order if other != name]
        return [other for other in others if families[other] != families[name]] or others

    def challenge(name: str, rival: str) -> Pair:
        """Every test must pass, so each may have the whole error. But any variant may win, so they share it."""
        tries = 1 if families[rival] == families[name] else sizes[families[name]]
        return replace(pair(name, rival), p=min(pair(name, rival).p * tries, 1.0))

    def wins(name: str) -> bool:
        tests = (challenge(name, rival) for rival in rivals(name))
        return bool(rivals(name)) and all(each.is_sure and each.gap > 0 for each in tests)

    for place, name in enumerate(guess):
        for other in guess[place + 1 : place + 1 + NEIGHBOURS]:
            pair(name, other)
    order = sorted(guess, key=lambda name: sum(each.gap < 0 for each in pairs[name].values()))
    variants = takewhile(lambda name: families[name] == families[order[0]], order)
    winner = next(filter(wins, variants), None)
    leader = winner or order[0]
    order.sort(key=lambda name: name != leader)
    against = {rival: challenge(leader, rival) for rival in rivals(leader)}
    beaten = {name: _surely_apart(pairs[name], len(order) - 1) for name in order}
    if winner:
        beaten[winner] |= dict.fromkeys(against, 1)
        for rival in against:
            beaten[rival][winner] = -1
    ranks = {name: _range(name, order, beaten[name]) for name in order}
    beats = {name: frozenset(rival for rival, side in beaten[name].items() if side == 1) for name in order}
    return Ranking(tuple(order), winner, ranks, against, beats)


def _surely_apart(pairs: Mapping[str, Pair], tests: int) -> dict[str, int]:
    """By Holm's method: 1 for a rival that it surely beats, -1 for one that surely beats it, and 0 for the rest."""
    ascending = enumerate(sorted(pairs, key=lambda rival: pairs[rival].p))
    sure = takewhile(lambda found: pairs[found[1]].p <= ERROR_RATE / (tests - found[0]), ascending)
    return dict.fromkeys(pairs, 0) | {rival: 1 if pairs[rival].gap > 0 else -1 for _, rival in sure}


def _range(name: str, order: Sequence[str], apart: Mapping[str, int]) -> tuple[int, int]:
    """One that it never met counts as the farthest that it did meet on that side."""
    place, sides = order.index(name), []
    for side in (order[:place][::-1], order[place + 1 :]):
        latest = 0
        sides += [latest := apart.get(other, latest) for other in side]
    return 1 + sides.count(-1), len(order) - sides.count(1)
