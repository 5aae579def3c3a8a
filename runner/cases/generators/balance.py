"""Keeps a few files from being the answer to most cases, which a reply that never changes would then pass."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
# One file is at least half of an answer of this many.
_SHORT = 2


def balanced(items: Iterable[_Item], answer: Callable[[_Item], Sequence[str]], count: int) -> Iterator[_Item]:
    """In their order, but one with a short answer waits while a file of it is in a tenth of `count` such answers."""
    times: Counter[str] = Counter()
    most = max(count // 10, 1)
    while items:
        waiting = []
        for item in items:
            files = found if len(found := answer(item)) <= _SHORT else ()
            if all(times[file] < most for file in files):
                times.update(files)
                yield item
            else:
                waiting.append(item)
        items, most = waiting, most + 1
