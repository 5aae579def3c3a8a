"""Where a reply's hits lie, which is all that a ranked metric needs."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from math import log2

# What reading a line of code costs at least, whether the reply prints it or only names it.
TOKENS_PER_LINE = 10


@dataclass(frozen=True)
class Ranking:
    expected: tuple[int, ...]  # The relevance of all that was expected, highest first. Never empty.
    # For each hit: its place from 1, its relevance, and the lines that the reply has named up to and with it.
    ranks: tuple[int, ...] = ()
    gains: tuple[int, ...] = ()
    lines: tuple[int, ...] = ()
    all_lines: int = 0

    def recall(self, most: int) -> float:
        return bisect_right(self.ranks, most) / len(self.expected)

    def ndcg(self, most: int) -> float:
        own = _discounted(zip(self.ranks, self.gains, strict=True), most)
        return own / _discounted(enumerate(self.expected, 1), most)

    def recall_within(self, budget: int, reply_tokens: float) -> float:
        """Results are read in order. The reply's tokens are shared among them by the lines that each names."""
        price = max(TOKENS_PER_LINE, reply_tokens / max(self.all_lines, 1))
        return sum(round(lines * price, 6) <= budget for lines in self.lines) / len(self.expected)


def _discounted(gains: Iterable[tuple[int, int]], most: int) -> float:
    return sum(gain / log2(rank + 1) for rank, gain in gains if rank <= most)
