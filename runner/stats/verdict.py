"""What a comparison of two backends can find."""

from typing import Literal

Verdict = Literal["win", "loss", "tie", "inconclusive", "too few", "not interleaved"]
