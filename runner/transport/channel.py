"""What a client needs from a way of reaching a server."""

from collections.abc import Collection, Mapping
from typing import Literal, Protocol, TypeVar

from runner.processes.tree import OUTPUT_CAP_TEXT
from runner.spec.text import Json

Request = TypeVar("Request")

# When the clock started and stopped, and the reply: a JSON-RPC message that is not parsed yet.
# Its id has been checked, and may be that of an earlier reply with the same result.
Trip = tuple[int, int, bytes]
# By the number of its request: when a reply came, and the reply.
Arrivals = dict[int, tuple[int, bytes]]

OVERFLOW = f"The server wrote more than {OUTPUT_CAP_TEXT}, the cap on a reply."
SILENCE_SECONDS = 0.25  # After this long without a byte, a channel checks that its server still runs.


class NoReplyError(Exception):
    def __init__(self, outcome: Literal["timeout", "broken"], problem: str, started_ns: int, ended_ns: int):
        super().__init__(problem)
        self.outcome = outcome
        self.started_ns = started_ns
        self.ended_ns = ended_ns


def too_late(timeout: float, started_ns: int, now_ns: int) -> NoReplyError:
    return NoReplyError("timeout", f"The server did not answer within {timeout:g} s.", started_ns, now_ns)


class Channel(Protocol[Request]):
    started_ns: int

    def prepare(self, number: int, method: str, params: Mapping[str, Json]) -> Request:
        """Does all the work that can be done before the clock starts."""

    def round_trip(self, request: Request, timeout: float) -> Trip:
        """Answers the server's own requests meanwhile. Raises NoReplyError."""

    def send(self, request: Request) -> int:
        """Waits for nothing, not even for room in a pipe. Gives the request's number."""

    def receive(self, numbers: Collection[int], seconds: float) -> Arrivals:
        """Those replies to `numbers` that one wait brings, maybe none. Raises NoReplyError if none can come."""

    def catch_up(self) -> None:
        """Deals with what the server sent while nobody was asking."""

    def is_open(self) -> bool: ...

    def stderr_tail(self) -> str: ...

    def last_words(self) -> str: ...

    def close(self) -> None: ...


class McpChannel(Channel[Request], Protocol):
    def notify(self, method: str) -> None: ...

    def use_revision(self, revision: str) -> None: ...

    def use_tools(self, tools: tuple[Mapping[str, Json], ...]) -> None: ...
