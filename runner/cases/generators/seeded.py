"""Seeded order that is the same on every machine and Python version."""

from collections import deque
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import TypeVar

_Item = TypeVar("_Item")


def digest(seed: int, text: str) -> bytes:
    return sha256(f"{seed}:{text}".encode(errors="surrogateescape")).digest()


def shuffled(seed: int, texts: Iterable[str]) -> list[str]:
    """Adding or removing one text leaves the order of the others as it was."""
    return sorted(texts, key=lambda text: digest(seed, text))


def in_turns(groups: Iterable[Iterator[_Item]]) -> Iterator[_Item]:
    """One item of each group before a second of any. A group is opened only when its turn comes."""
    unopened = iter(groups)
    waiting: deque[Iterator[_Item]] = deque()
    while items := next(unopened, None) or (waiting.popleft() if waiting else None):
        if item := next(items, None):
            yield item
            waiting.append(items)
