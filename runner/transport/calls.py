"""What goes into a session and what comes out of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from runner.errors import CellError
from runner.spec.text import Json


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, Json]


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
