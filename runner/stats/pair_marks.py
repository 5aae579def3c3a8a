"""What a table says beside the ratio or difference of two backends."""

from typing import Literal

PairMark = Literal["win", "loss", "tie", "inconclusive", "within floor", "too few", "not interleaved"]
