"""Pairs the locations that a reply names with the expected ones, one to one."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from runner.grade.locations import Named
from runner.spec.case import Location

# `free` costs nothing and gains nothing: it is optional, or lies in what another has hit.
Mark = Literal["hit", "miss", "free"]


class Paired(NamedTuple):
    mark: Mark
    gain: int = 0  # The relevance of the expected location that a hit adds to those before it.


def distinct(named: Iterable[Named], *, overlap: bool) -> list[Named]:
    """Once each. A bare path is only a heading where the same file comes with lines."""
    places: dict[object, Named] = {}
    for place in named:
        places.setdefault(place if overlap else place[:2], place)
    with_lines = {place.path for place in places.values() if place.first}
    return [place for place in places.values() if place.first or place.path not in with_lines]


def pair_up(
    named: Sequence[Named],
    expected: Sequence[Location],
    optional: Sequence[Location],
    dead: Container[str],
    *,
    overlap: bool,
    max_extra_lines: int | None = None,
) -> list[Paired]:
    """As many hits as there can be, and of those pairings the one whose hits come earliest."""
    wanted = _by_file(sorted(expected, key=lambda each: -each.relevance))
    allowed = _by_file(optional)
    reaches = partial(_reaches, overlap=overlap, max_extra_lines=max_extra_lines)
    options: dict[int, list[Location]] = {}
    holders: dict[Location, int] = {}
    marked: list[Paired] = []
    for number, place in enumerate(named):
        if place.path in dead:
            marked.append(Paired("miss"))
        elif reached := [each for each in wanted.get(place.path, ()) if reaches(place, each)]:
            options[number] = reached
            added = _pair(number, options, holders)
            marked.append(Paired("hit", added.relevance) if added else Paired("free"))
        else:
            free = (place.first is None or reaches(place, each) for each in allowed.get(place.path, ()))
            marked.append(Paired("free" if any(free) else "miss"))
    return marked


def _by_file(locations: Iterable[Location]) -> Mapping[str, list[Location]]:
    found = defaultdict(list)
    for location in locations:
        found[location.path].append(location)
    return found


def _reaches(place: Named, target: Location, overlap: bool, max_extra_lines: int | None) -> bool:
    if target.first is None or target.last is None:
        return True
    if place.first is None or place.last is None:
        return False
    extra = max(target.first - place.first, 0) + max(place.last - target.last, 0)
    if max_extra_lines is not None and extra > max_extra_lines:
        return False
    return target.first <= (place.last if overlap else place.first) and place.first <= target.last


def _pair(
    number: int, options: Mapping[int, Sequence[Location]], holders: dict[Location, int]
) -> Location | None:
    """Gives it an expected location, if need be by moving earlier hits. Returns the one that is newly held."""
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
            return target
    return None
