"""Puts each label of a chart beside its dot, clear of the rest at every width that the chart may have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len

LINE = 13  # Pixels, like every length here.
HEADROOM = 24  # How far above the chart a label may reach.

_FONT = 11.5
_DOT = 5.5
_GAP = 8
_AT_ONCE = 200


@dataclass(frozen=True)
class Anchor:
    x: float  # A share of the chart's width.
    y: float
    lines: tuple[str, ...] = ()  # None for a dot that is only to be kept clear.


@dataclass(frozen=True)
class Spot:
    """Where a label is, from its dot."""

    side: int  # 1 if it starts at `x`, -1 if it ends there, and 0 if that is its middle.
    x: float
    y: float  # Of its middle.

    @property
    def is_far(self) -> bool:
        return abs(self.x) > _GAP or self.y != 0


def _spots() -> np.ndarray:
    """Side, x and y, from the nearest."""
    downs = np.arange(-60, 61) * LINE / 2
    beside = [(side, side * gap, y) for side in (1, -1) for gap in range(_GAP, 200, 18) for y in downs]
    # A long label near an edge fits only above or below its dot, and off centre.
    over = [(0, x, y) for x in (0, -30, 30, -60, 60) for y in downs if abs(y) >= LINE]
    every = np.array([*beside, *over])
    distance = np.hypot(every[:, 1], every[:, 2] * 1.2) + (every[:, 0] < 1)
    return np.asarray(every[np.argsort(distance, kind="stable")])


_SPOTS = _spots()


def text_width(text: str) -> float:
    """On the safe side, for the widest of the usual system fonts."""

    def ems(letter: str) -> float:
        if letter in "fijlrt .,:-/()":
            return 0.42
        return 1.0 if letter in "mwMW@%…" or cell_len(letter) > 1 else 0.85 if not letter.islower() else 0.65

    return _FONT * sum(map(ems, text))


def place(anchors: Sequence[Anchor], widths: tuple[int, int], height: int) -> list[Spot | None] | None:
    """A spot for each anchor with lines, or None if the chart is too low to hold them all."""
    xs, ys = np.array([each.x for each in anchors]), np.array([each.y for each in anchors])
    # What is taken, as boxes: the share of the width that they hang from, then left, right, top and bottom.
    taken = [(x, -_DOT, _DOT, y - _DOT, y + _DOT) for x, y in zip(xs, ys, strict=True)]
    crowding = (np.hypot((xs[:, None] - xs) * widths[0] / 4, ys[:, None] - ys) < 2 * LINE).sum(axis=1)
    spots: list[Spot | None] = [None] * len(anchors)
    # Those in the open take the spot beside them first, so that only a crowd's labels need lines.
    for at in (at for at in np.argsort(crowding, kind="stable") if anchors[at].lines):
        anchor = anchors[at]
        size = max(map(text_width, anchor.lines)), len(anchor.lines) * LINE
        if (spot := _nearest(anchor, size, np.array(taken), widths, height)) is None:
            return None
        left, top = spot.x + (spot.side - 1) * size[0] / 2, anchor.y + spot.y - size[1] / 2
        taken.append((anchor.x, left - 2, left + size[0] + 2, top, top + size[1]))
        # No later label may lie across its line.
        steps = np.arange(LINE, np.hypot(spot.x, spot.y), LINE / 2) / max(np.hypot(spot.x, spot.y), 1)
        taken += [
            (anchor.x, x, x, y, y) for x, y in zip(steps * spot.x, anchor.y + steps * spot.y, strict=True)
        ]
        spots[at] = spot
    return spots


def _nearest(
    anchor: Anchor, size: tuple[float, float], taken: np.ndarray, widths: tuple[int, int], height: int
) -> Spot | None:
    shares, lefts, rights, tops, bottoms = taken.T
    # How far each box's dot is from this one changes steadily with the width, so its two ends decide.
    apart = np.outer(widths, shares - anchor.x)
    lefts, rights = lefts + apart.min(axis=0), rights + apart.max(axis=0)
    for start in range(0, len(_SPOTS), _AT_ONCE):
        side, x, y = _SPOTS[start : start + _AT_ONCE].T
        left, top = x + (side - 1) * size[0] / 2, anchor.y + y - size[1] / 2
        right, bottom = left + size[0], top + size[1]
        is_inside = (left >= -anchor.x * widths[0]) & (right <= (1 - anchor.x) * widths[0] + _GAP)
        is_inside &= (top >= -HEADROOM) & (bottom <= height + 4)
        across = (left[:, None] < rights) & (right[:, None] > lefts)
        down = (top[:, None] < bottoms - 0.01) & (bottom[:, None] > tops + 0.01)
        if len(free := np.flatnonzero(is_inside & ~(across & down).any(axis=1))):
            return Spot(int(side[free[0]]), float(x[free[0]]), float(y[free[0]]))
    return None
