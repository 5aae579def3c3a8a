"""What goes into a session and what comes out of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from runner.errors import CellError
from runner.spec.text import Json


@dataclass(frozen=True)
class At:
    """A file of the repo copy, or a place in it. Lines and columns count from 1, and columns are characters."""

    file: str
    line: int | None = None
    column: int = 1


@dataclass(frozen=True)
class Call:
    tool: str  # For a language server, the method.
    arguments: Mapping[str, Json]
    at: At | None = None

    def __str__(self) -> str:
        at = {"at": vars(self.at) if self.at.line else {"file": self.at.file}} if self.at else {}
        return f"{self.tool} {json.dumps({**at, **self.arguments}, ensure_ascii=False)}"


@dataclass(frozen=True)
class Answer:
    outcome: Literal["ok", "error", "timeout", "broken"]  # The last two end the session.
    problem: str
    blocks: tuple[str, ...]
    raw: bytes  # The result or error as sent, without the JSON-RPC envelope.
    wall_ms: float
    ended_ns: int  # time.perf_counter_ns() when the clock stopped.


@dataclass(frozen=True)
class ToolList:
    tools: tuple[Mapping[str, Json], ...]
    problem: str | None


class SessionError(CellError):
    """No session could be opened."""

    def __init__(self, message: str, *, timed_out: bool = False) -> None:
        super().__init__(message)
        self.timed_out = timed_out
