"""The Pareto front of points with two figures, of which less is better."""

from collections.abc import Sequence


def front(points: Sequence[tuple[float, float]]) -> list[int]:
    """The places of those that no other equals in one figure and beats in the other, or beats in both."""
    kept: list[int] = []
    for at in sorted(range(len(points)), key=points.__getitem__):
        if not kept or points[at][1] < points[kept[-1]][1] or points[at] == points[kept[-1]]:
            kept.append(at)
    return kept
