"""Seeded order that is the same on every machine and Python version."""

from collections.abc import Iterable
from hashlib import sha256


def digest(seed: int, text: str) -> bytes:
    return sha256(f"{seed}:{text}".encode(errors="surrogateescape")).digest()


def shuffled(seed: int, texts: Iterable[str]) -> list[str]:
    """Adding or removing one text leaves the order of the others as it was."""
    return sorted(texts, key=lambda text: digest(seed, text))
