"""Cases: the questions that are asked, and where they come from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from runner.spec.text import Json, Place


@dataclass(frozen=True)
class Expect:
    files: tuple[str, ...] | None = None
    contains: tuple[str, ...] | None = None
    optional: tuple[str, ...] = ()  # Files that a reply may name or leave out at no cost.


@dataclass(frozen=True)
class Case:
    id: str
    # Text as typed, or lists and maps of such text.
    inputs: Mapping[str, Json] = field(default_factory=dict)
    repo: str | None = None
    expect: Expect | None = None
    task_expects: Mapping[str, Expect] = field(default_factory=dict)
    key: str = ""  # Where the expectation comes from, in a few words; empty if the spec states it.
    place: Place = Place()

    def expectation(self, task: str) -> Expect | None:
        return self.task_expects.get(task, self.expect)


@dataclass(frozen=True)
class CaseFile:
    """Cases in a YAML, JSON, JSON Lines or CSV file."""

    file: str  # Absolute, or relative to `in_repo`.
    in_repo: str | None = None
    at: str | None = None  # The dotted path of the list of rows.
    # Our key (`id`, `repo`, `expect.files`, an input...) to the file's column or dotted path.
    fields: Mapping[str, str] = field(default_factory=dict)
    repo: str | None = None  # Where the cases are asked, unless a row says.
    where: Mapping[str, str] = field(default_factory=dict)  # Our key to a pattern that keeps a row.
    place: Place = Place()


AnswerKind = Literal["declaration", "references", "outline"]


@dataclass(frozen=True)
class Generator:
    """Cases made from the repo itself, with the spec's seed."""

    kind: Literal["symbols", "queries"]
    count: int = 10  # For queries: of each kind.
    pick: Literal["spread", "first", "most-used"] = "spread"
    # Backends whose first artifact is a SCIP index; the first that applies to the repo is used.
    indexers: tuple[str, ...] = ()
    answers: Mapping[str, AnswerKind] = field(default_factory=dict)  # By task.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By repo: symbols to ask instead.
    repo: str | None = None
    place: Place = Place()

    @property
    def inputs(self) -> tuple[str, ...]:
        return ("symbol", "file", "qualified") if self.kind == "symbols" else ("query", "kind")
