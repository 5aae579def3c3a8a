"""A chart: a drawing of some values of its section's table."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["intervals", "distribution", "scatter", "lines", "curve"]
Scale = Literal["log", "linear"]

KINDS_WITH_Y = ("scatter", "lines")


@dataclass(frozen=True)
class Chart:
    kind: Kind
    x: tuple[str, ...] = ()  # Names of values, each drawn apart. Empty: the table's first value.
    y: str = ""
    x_scale: Scale | None = None
    y_scale: Scale | None = None
