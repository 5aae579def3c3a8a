"""Notes where the hits lie among a reply's results, and how many lines must be read to reach each."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from runner.grade.locations import Named
from runner.grade.matching import Mark, Paired
from runner.spec.case import Location
from runner.spec.ranking import Ranking


def ranking(named: Sequence[Named], paired: Iterable[Paired], expected: Sequence[Location]) -> Ranking | None:
    """What is free takes no place in the ranking, but has to be read like the rest."""
    if not expected:
        return None
    read = list(
        accumulate(place.last - place.first + 1 if place.first and place.last else 1 for place in named)
    )
    ranked = ((each, lines) for each, lines in zip(paired, read, strict=True) if each.mark != "free")
    hits = [(rank, each.gain, lines) for rank, (each, lines) in enumerate(ranked, 1) if each.mark == "hit"]
    ranks, gains, lines = zip(*hits, strict=True) if hits else ((), (), ())
    relevances = sorted((each.relevance for each in expected), reverse=True)
    return Ranking(tuple(relevances), ranks, gains, lines, read[-1] if hits else 0)


def by_first_mention(named: Iterable[Named], files: Mapping[str, Mark]) -> list[Paired]:
    """For a case that expects files: a file takes its place where the reply first names it."""
    unseen = dict(files)
    marks = (unseen.pop(place.path, "free") for place in named)
    return [Paired(mark, int(mark == "hit")) for mark in marks]
