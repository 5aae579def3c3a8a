"""A report's layout: a list of sections."""

from dataclasses import dataclass

from runner.spec.text import Place


@dataclass(frozen=True)
class Section:
    title: str = ""
    text: str = ""
    place: Place = Place()
