"""Compares what a reply names with what was expected."""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from runner.grade.escapes import undressed
from runner.grade.matching import Mark
from runner.spec.case import Expect, Location
from runner.spec.scenario import Grade, Task

# The version of all the rules in this package. Samples store it, so that `verify` can tell which graded them.
# Before released rules change, they are frozen under audit/ and this goes up.
RULES = 2
BEST_TO_WORST: tuple[Grade, ...] = ("exact", "extra", "partial", "empty", "wrong")


@dataclass(frozen=True)
class Score:
    """Every field is None for an ungraded reply."""

    grade: Grade | None = None
    precision: float | None = None
    recall: float | None = None
    hit_rank: int | None = None

    def accepted_by(self, task: Task) -> bool:
        """Whether nothing speaks against it. That an ungraded reply is not thereby right, `was_right` says."""
        if self.grade is None:
            return True
        precise = self.precision is None or self.precision >= task.min_precision
        complete = self.recall is None or self.recall >= task.min_recall
        early = not (task.max_rank and self.hit_rank) or self.hit_rank <= task.max_rank
        return self.grade in task.accept and precise and complete and early


def expected_locations(expect: Expect, *, by_file: bool = False) -> list[Location]:
    """Each once, with its highest relevance. One of `files` is expected anywhere, unless `locations` says where."""
    best: dict[Location, int] = {}
    for each in (each for each in expect.locations or () if each.relevance):
        place = Location(each.path) if by_file else Location(each.path, each.first, each.last)
        best[place] = max(best.get(place, 0), each.relevance)
    paths = {place.path for place in best}
    located = (replace(place, relevance=relevance) for place, relevance in best.items())
    return [*located, *(Location(path) for path in dict.fromkeys(expect.files or ()) if path not in paths)]


@lru_cache(1 << 16)
def optional_location(text: str) -> Location:
    with suppress(ValueError):
        return Location.parse(text)
    return Location(text)  # A file's name may hold a colon.


def score_files(expect: Expect, named: Sequence[str], dead: Container[str] = ()) -> Score:
    """`named` is in the reply's order, with the `dead` among them."""
    return score_marks(list(file_marks(expect, named, dead).items()), len(expect.paths or ()), dead)


def file_marks(expect: Expect, named: Sequence[str], dead: Container[str]) -> dict[str, Mark]:
    expected = set(expect.paths or ())
    free = {*expect.optional, *(optional_location(each).path for each in expect.optional)}

    def mark(path: str) -> Mark:
        return "miss" if path in dead else "hit" if path in expected else "free" if path in free else "miss"

    return {path: mark(path) for path in named}


def score_marks(marked: Sequence[tuple[str, Mark]], expected: int, dead: Container[str]) -> Score:
    """Of each named file or location, with its path, against this many expected ones."""
    counted = [mark for _, mark in marked if mark != "free"]
    hits = counted.count("hit")
    precision = hits / len(counted) if counted else None
    if not expected:
        return Score("wrong" if counted else "exact", precision)
    if not hits:
        names_others = any(mark == "miss" and path not in dead for path, mark in marked)
        return Score("wrong" if names_others else "empty", precision, 0.0)
    grade: Grade = "partial" if hits < expected else "exact" if hits == len(counted) else "extra"
    return Score(grade, precision, hits / expected, counted.index("hit") + 1)


def with_strings(by_place: Score | None, wanted: Sequence[str] | None, text: str) -> Score:
    """Takes `expect.contains` into account."""
    if not wanted:
        return by_place or Score()
    plain = undressed(text)
    share = sum(string in text or string in plain for string in wanted) / len(wanted)
    if by_place is None:
        return Score("exact" if share == 1 else "partial" if share else "empty", recall=share)
    if share == 1:
        return by_place
    has_some = by_place.recall or (share and by_place.grade != "wrong")
    grade: Grade = "partial" if has_some else "wrong" if by_place.grade == "wrong" else "empty"
    return replace(by_place, grade=grade, recall=min(by_place.recall or 0, share))


def with_decoys(score: Score, expect: Expect, named: Sequence[str], text: str) -> Score:
    """One decoy may be an honest slip, so only all of them make a reply wrong."""
    plain = undressed(text) if expect.decoy_lines else ""
    has_files = expect.decoy_files and all(path in named for path in expect.decoy_files)
    has_lines = expect.decoy_lines and all(line in text or line in plain for line in expect.decoy_lines)
    if has_files or has_lines:
        return replace(score, grade="wrong")
    return Score("exact") if expect.is_only_decoys else score
