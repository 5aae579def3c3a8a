"""Cases: the questions that are asked, and where they come from."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from runner.spec.change import CHANGE_INPUTS, Change, ChangeStep
from runner.spec.text import Json, Place

# The inputs by which a case says which files it is asked on.
COMMIT_INPUT = "repo_commit"
DOCS_REMOVED = {"repo_docs": "removed"}

_LINES = re.compile(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", re.DOTALL)
# What follows a colon in a file's name and cannot be meant as a part of it.
_MISTYPED_LINES = re.compile(r"(?::[^/.]*|#L[0-9][^/.]*|:[0-9]+\.\.[0-9]+)\Z")


@dataclass(frozen=True)
class Location:
    """Lines of a file, counted from 1 with both ends included. Without lines it is the whole file."""

    path: str
    first: int | None = None
    last: int | None = None
    relevance: int = 1  # Of an expected one: its gain in a ranking. 0 is judged to be of no use.

    def __post_init__(self) -> None:
        if self.last is None:
            object.__setattr__(self, "last", self.first)

    def __str__(self) -> str:
        if self.first is None:
            return self.path
        return f"{self.path}:{self.first}" + ("" if self.last == self.first else f"-{self.last}")

    @classmethod
    def parse(cls, text: str, relevance: int = 1) -> "Location":
        """Raises ValueError with a message for the user."""
        found = _LINES.fullmatch(text)
        path = found[1] if found else text
        if not path or _MISTYPED_LINES.search(path):
            raise ValueError(f'"{text}" is not a location; write PATH:LINE or PATH:FIRST-LAST')
        first, last = (int(found[2]), int(found[3] or found[2])) if found else (None, None)
        if first == 0:
            raise ValueError(f'"{text}" names line 0; lines are counted from 1')
        if first and last is not None and last < first:
            raise ValueError(f'"{text}" ends before it starts; write PATH:FIRST-LAST')
        return cls(posixpath.normpath(path), first, last, relevance)


@dataclass(frozen=True)
class Expect:
    files: tuple[str, ...] | None = None
    contains: tuple[str, ...] | None = None
    optional: tuple[str, ...] = ()  # Files or locations that a reply may name or leave out at no cost.
    locations: tuple[Location, ...] | None = None
    # What has no bearing on the question. A reply with all of either lists everything, and is wrong.
    decoy_files: tuple[str, ...] = ()
    decoy_lines: tuple[str, ...] = ()

    @property
    def paths(self) -> tuple[str, ...] | None:
        """The files that a right reply names, whether `files` or `locations` lists them. None if neither does."""
        if self.files is None and self.locations is None:
            return None
        located = (each.path for each in self.locations or () if each.relevance)
        return tuple(dict.fromkeys((*(self.files or ()), *located)))

    @property
    def grades(self) -> bool:
        """Whether it asks anything of a reply."""
        return bool(self.contains) or self.files is not None or self.locations is not None

    @property
    def is_only_decoys(self) -> bool:
        return bool(self.decoy_files) and not self.grades


@dataclass(frozen=True)
class Case:
    id: str
    # Text as typed, or lists and maps of such text.
    inputs: Mapping[str, Json] = field(default_factory=dict)
    repo: str | None = None
    expect: Expect | None = None
    task_expects: Mapping[str, Expect] = field(default_factory=dict)
    key: str = ""  # Where the expectation comes from, in a few words; empty if the spec states it.
    engine: str = ""  # That of the indexer which made the expectation.
    place: Place = Place()
    repo_commit: str | None = None  # Asks it on that commit, in place of the repo as it is pinned.
    without_docs: bool = False  # Asks it on a copy whose functions have no documentation.
    # Until it is planned: a diff whose functions are to be expected, and whether `repo_commit` was merely typed
    # as an input, which in a spec of release 0.1.0 is a note.
    patch: str = ""
    commit_may_be_note: bool = False
    # Its text is a repo's own, such as a commit's subject or a data set's row, so a record leaves that out.
    quotes_repo: bool = False
    change: Change | None = None  # What is done to the repo just before it is asked.

    def expectation(self, task: str) -> Expect | None:
        return self.task_expects.get(task, self.expect)


@dataclass(frozen=True)
class CaseFile:
    """Cases in a YAML, JSON, JSON Lines, CSV or Parquet file."""

    file: str  # Absolute, or relative to `in_repo`.
    in_repo: str | None = None
    at: str | None = None  # The dotted path of the list of rows.
    # Our key (`id`, `repo`, `expect.files`, an input...) to the file's column or dotted path.
    fields: Mapping[str, str] = field(default_factory=dict)
    repo: str | None = None  # Where the cases are asked, unless a row says.
    where: Mapping[str, str] = field(default_factory=dict)  # Our key to a pattern that keeps a row.
    place: Place = Place()
    qrels: str | None = None  # A file of judgements, found as `file` is.
    columns: tuple[str, ...] = ()  # The header of a table that has none.
    relevance: Mapping[str, int] = field(default_factory=dict)  # Of the locations that each field holds.
    paths: Mapping[str, str] = field(default_factory=dict)  # A pattern to what replaces it in expected paths.

    @property
    def files(self) -> tuple[str, ...]:
        return (self.file, self.qrels) if self.qrels else (self.file,)


LeftOut = Literal["total-rows", "blank-rows", "no-judgement", "no-patch", "only-new-files", "outside-repo"]
NoteKind = (
    LeftOut
    | Literal["other-repos", "no-commit", "patch-misfit", "unknown-queries"]
    | Literal["unread-answers", "withheld-files", "commit-as-note"]
)
_MOST_NAMES = 20


@dataclass(frozen=True)
class CaseNote:
    """Rows, a column or files that are passed over, which is no fault but must not go unsaid."""

    kind: NoteKind
    place: Place  # Of the first.
    count: int
    names: tuple[str, ...]  # Lines, repos, the column or the files.
    meant: str = ""  # The likely right name.
    repo: str | None = None  # The one repo that it concerns.

    @classmethod
    def of_rows(cls, kind: LeftOut, places: Sequence[Place]) -> "CaseNote":
        return cls.of_names(kind, places[0], [str(place.line) for place in places])

    @classmethod
    def of_names(
        cls, kind: NoteKind, place: Place, names: Sequence[str], meant: str = "", repo: str | None = None
    ) -> "CaseNote":
        """`names` has one for each that is counted."""
        return cls(kind, place, len(names), tuple(dict.fromkeys(names))[:_MOST_NAMES], meant, repo)


AnswerKind = Literal["declaration", "references", "outline", "bare-outline", "listing", "lines"]


@dataclass(frozen=True)
class Generator:
    """Cases made from the repo itself, with the spec's seed."""

    kind: Literal["symbols", "queries", "definitions", "uses", "callers", "history", "docstrings", "changes"]
    count: int = 10  # For queries: of each kind.
    pick: Literal["spread", "first", "most-used"] = "spread"
    # Backends whose first artifact is a SCIP index; the first that applies to the repo is used.
    indexers: tuple[str, ...] = ()
    answers: Mapping[str, AnswerKind] = field(default_factory=dict)  # By task.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By repo: symbols to ask instead.
    steps: tuple[ChangeStep, ...] = ()  # For changes; none means all.
    repo: str | None = None
    place: Place = Place()

    @property
    def inputs(self) -> tuple[str, ...]:
        if self.kind == "changes":
            return CHANGE_INPUTS
        if self.kind == "queries":
            return ("query", "kind")
        if self.kind in ("history", "docstrings"):
            return ("query", *([COMMIT_INPUT] if self.kind == "history" else DOCS_REMOVED))
        by_line = () if self.kind == "symbols" else ("line", "column", "stratum")
        return ("symbol", "file", "qualified", *by_line)
