"""Where a figure lies on a chart's axis, and the axis's ticks."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from runner.tables import formats
from runner.tables.model import Axis

_MOST_TICKS = 5
_LOG_MARGIN = 1.3
_LEAST_LOG_SPAN = 5
# An interval may reach this many times past the figures before the axis cuts it off.
_FURTHEST_REACH = 10
_TRAILING_ZEROS = re.compile(r"(\.\d*?[1-9])0+(?!\d)|\.0+(?!\d)")


@dataclass(frozen=True)
class Ruler:
    axis: Axis
    low: float
    high: float
    steps: tuple[float, ...]

    def share(self, value: float) -> float:
        """From 0 at the axis's start to 1 at its end."""
        value = min(max(value, self.low), self.high)
        if self.axis.scale == "log":
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        texts = (formats.write(step, self.axis.style) for step in self.steps)
        shares = map(self.share, self.steps)
        return [(share, _TRAILING_ZEROS.sub(r"\1", text)) for share, text in zip(shares, texts, strict=True)]

    @property
    def title(self) -> str:
        return f"{self.axis.label}, log scale" if self.axis.scale == "log" else self.axis.label


def ruler(axis: Axis, figures: Sequence[float], reaches: Sequence[float] = ()) -> Ruler:
    """`reaches` are the ends of intervals."""
    low, high = min([*figures, *reaches]), max([*figures, *reaches])
    if axis.scale == "log":
        low = max(low, min(figures) / _FURTHEST_REACH) / _LOG_MARGIN
        high = min(high, max(figures) * _FURTHEST_REACH) * _LOG_MARGIN
        # Near-equal figures must look near-equal, and the axis needs two ticks.
        widening = max(math.sqrt(_LEAST_LOG_SPAN * low / high), 1)
        low, high = low / widening, high * widening
        steps = next(steps for steps in _log_ladders(axis, low, high) if len(steps) <= _MOST_TICKS)
        return Ruler(axis, low, high, steps)
    furthest = max(map(abs, figures)) * _FURTHEST_REACH
    low = max(low, -furthest) if min(figures) < 0 else 0
    high = max(min(high, furthest), 0)
    if axis.style == "percent" and max(figures) > 0.5:
        high = max(1, *figures)
    step = _linear_step(axis, (high - low or 1) / (_MOST_TICKS - 1))
    first = math.floor(low / step)
    steps = tuple(n * step for n in range(first, max(math.ceil(high / step - 1e-9), first + 1) + 1))
    return Ruler(axis, steps[0], steps[-1], steps)


def _log_ladders(axis: Axis, low: float, high: float) -> Iterator[tuple[float, ...]]:
    """Round numbers from `low` to `high`, ever more sparse."""
    base = 2 if axis.style == "bytes" and low >= 1024 else 10
    powers = range(math.floor(math.log(low, base)), math.ceil(math.log(high, base)) + 1)
    fine: list[tuple[tuple[int, ...], int]] = [((1, 2, 5), 1), ((1, 3), 1)] if base == 10 else []
    for factors, stride in (*fine, *(((1,), stride) for stride in range(1, len(powers) + 1))):
        steps = (
            factor * float(base) ** power for power in powers if power % stride == 0 for factor in factors
        )
        yield tuple(step for step in steps if low <= step <= high)


def _linear_step(axis: Axis, least: float) -> float:
    if axis.style == "bytes":
        return 2.0 ** math.ceil(math.log2(max(least, 1)))
    whole = axis.style == "integer"
    least = max(least, 1) if whole else least
    power = 10.0 ** math.floor(math.log10(least))
    factors = (1, 2, 5, 10) if whole else (1, 2, 2.5, 5, 10)
    return next(factor * power for factor in factors if factor * power >= least * (1 - 1e-9))
