"""Pairs the locations that a reply names with the expected ones, one to one."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Literal

from runner.grade.locations import Named
from runner.spec.case import Location

# `free` costs nothing and gains nothing: it is optional, or lies in what another has hit.
Mark = Literal["hit", "miss", "free"]


def distinct(named: Iterable[Named], *, overlap: bool) -> list[Named]:
    """Once each. A bare path is only a heading where the same file comes with lines."""
    places: dict[object, Named] = {}
    for place in named:
        places.setdefault(place if overlap else place[:2], place)
    with_lines = {place.path for place in places.values() if place.first}
    return [place for place in places.values() if place.first or place.path not in with_lines]


def marks(
    named: Sequence[Named],
    expected: Sequence[Location],
    optional: Sequence[Location],
    dead: Container[str],
    *,
    overlap: bool,
) -> list[Mark]:
    """As many hits as there can be, and of those pairings the one whose hits come earliest."""
    wanted, allowed = _by_file(expected), _by_file(optional)
    options: dict[int, list[Location]] = {}
    holders: dict[Location, int] = {}
    marked: list[Mark] = []
    for number, place in enumerate(named):
        if place.path in dead:
            marked.append("miss")
        elif reached := [each for each in wanted.get(place.path, ()) if _reaches(place, each, overlap)]:
            options[number] = reached
            marked.append("hit" if _pair(number, options, holders) else "free")
        else:
            free = (
                place.first is None or _reaches(place, each, overlap) for each in allowed.get(place.path, ())
            )
            marked.append("free" if any(free) else "miss")
    return marked


def _by_file(locations: Iterable[Location]) -> Mapping[str, list[Location]]:
    found = defaultdict(list)
    for location in locations:
        found[location.path].append(location)
    return found


def _reaches(place: Named, target: Location, overlap: bool) -> bool:
    if target.first is None or target.last is None:
        return True
    if place.first is None or place.last is None:
        return False
    return target.first <= (place.last if overlap else place.first) and place.first <= target.last


def _pair(number: int, options: Mapping[int, Sequence[Location]], holders: dict[Location, int]) -> bool:
    """Gives it an expected location, if need be by moving earlier hits to others that they also reach."""
    # For each location that was looked at: who would take it, and what that one would give up.
    steps: dict[Location, tuple[int, Location | None]] = {}
    queue: deque[tuple[int, Location | None]] = deque([(number, None)])
    while queue:
        step = queue.popleft()
        for target in options[step[0]]:
            if target in steps:
                continue
            steps[target] = step
            if target in holders:
                queue.append((holders[target], target))
                continue
            vacant: Location | None = target
            while vacant:
                holders[vacant], vacant = steps[vacant]
            return True
    return False
