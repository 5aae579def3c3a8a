"""Pieces of a spec's text, with where they were written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from runner.errors import UsageError

Json = Any


@dataclass(frozen=True, order=True)
class Place:
    file: str = ""
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True)
class Fault:
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class SpecError(UsageError):
    """Every fault found, in file order."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(sorted(set(faults)))
        super().__init__("\n".join(map(str, self.faults)))


@dataclass(frozen=True)
class Template:
    """Text that may hold placeholders. `here` is the folder of the file that holds it."""

    source: str
    here: str = ""
    place: Place = field(default=Place(), compare=False)


@dataclass(frozen=True)
class JsonTemplate:
    """A JSON value, kept as its text, whose strings may hold placeholders."""

    source: str = "{}"
    # A variant may take its strings from several files: the folder of each that uses `here`.
    here: tuple[tuple[str, str], ...] = ()


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest one that does."""
    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1) or get_close_matches(name.lower(), choices, n=1)
    if nearest:
        advice = f'did you mean "{nearest[0]}"?'
    elif choices:
        advice = "choose from " + ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")
    else:
        advice = "none is defined"
    return f'unknown {kind} "{name}"; {advice}'
