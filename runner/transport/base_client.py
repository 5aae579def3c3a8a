"""What the clients of MCP and LSP share: blocks of timed calls, the wake-up, and the end of a session."""

import gc
import itertools
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from time import monotonic, perf_counter_ns, sleep
from typing import Generic, Literal

from runner.errors import CellError
from runner.processes.tree import Pace
from runner.transport.calls import Answer, Call, SessionError
from runner.transport.channel import Channel, NoReplyError, Request, Trip
from runner.transport.in_flight import Callers
from runner.transport.replies import encodable, excerpt

_WAKE_TRIPS = 20
_WAKE_BUDGET_SECONDS = 0.002
_WAKE_PATIENCE_SECONDS = 0.1
_IGNORED_WAKES = 3
_LEAD_IN_TRIPS = 4
_LEAD_IN_NS = 400_000

# Servers that died on a wake-up. Their later sessions go without one.
_fragile: set[Hashable] = set()


# An answer's outcome, problem, blocks and raw reply.
Content = tuple[Literal["ok", "error"], str, tuple[str, ...], bytes]


@contextmanager
def _without_collecting() -> Iterator[None]:
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class BaseClient(ABC, Generic[Request]):
    _FOLLOW_UP_PAUSE_SECONDS = 0.0

    def __init__(self, channel: Channel[Request], identity: Hashable) -> None:
        self.started_ns = channel.started_ns
        self.protocol = ""
        self._channel = channel
        self._identity = identity
        self._numbers = itertools.count(1)
        self._failure = ""
        self._ignored_wakes = 0
        self._lead_in_trips = 0
        self.lead_in_ms = 0.0

    @abstractmethod
    def _request(self, call: Call) -> Request: ...

    @abstractmethod
    def _ping(self) -> Request:
        """A request that costs a server next to nothing."""

    @abstractmethod
    def _follow_up(self, call: Call, message: bytes) -> Request | None:
        """What to send, if the reply asks for the call to be made again. All of that is one call."""

    @abstractmethod
    def _read(self, call: Call, message: bytes) -> Content: ...

    @property
    def alive(self) -> bool:
        return not self._failure and self._channel.is_open()

    def stderr_tail(self) -> str:
        return self._channel.stderr_tail()

    def close(self) -> None:
        self._failure = self._failure or "The session is closed."
        self._channel.close()

    def call_block(self, calls: Sequence[Call], *, timeout: float, budget: float) -> list[Answer]:
        if self._failure:
            return [Answer("broken", self._failure, (), b"", 0.0, perf_counter_ns())]
        trips: list[Trip | NoReplyError] = []
        with _without_collecting():
            try:
                requests = [self._checked_request(call) for call in calls]
                self._channel.catch_up()
                round_trip, follow_up = self._channel.round_trip, self._follow_up
                self._lead_in()
                stop_ns = perf_counter_ns() + budget * 1e9
                for call, request in zip(calls, requests, strict=True):
                    trip = round_trip(request, timeout)
                    while again := follow_up(call, trip[2]):
                        trip = self._again(again, trip[0], timeout)
                    trips.append(trip)
                    if trip[1] >= stop_ns:
                        break
            except NoReplyError as error:
                trips.append(error)
        return self._answers(calls, trips)

    def call_together(self, calls: Sequence[Call], pace: Pace) -> list[Answer]:
        if self._failure:
            return [Answer("broken", self._failure, (), b"", 0.0, perf_counter_ns())]

        def follow_up(place: int, message: bytes) -> Request | None:
            return self._follow_up(calls[place], message)

        with _without_collecting():
            requests = [self._checked_request(call) for call in calls]
            self._channel.catch_up()
            self._lead_in()
            trips = Callers(self._channel, pace, follow_up, self._FOLLOW_UP_PAUSE_SECONDS).ask(requests)
        return self._answers(calls, trips)

    def _lead_in(self) -> None:
        """Our work since the wake-up has cooled both ends again, which would triple a fast server's first call."""
        pings = [self._ping() for _ in range(self._lead_in_trips)]
        self._lead_in_trips, self.lead_in_ms = 0, 0.0
        with suppress(NoReplyError):  # The calls will find out.
            for ping in pings:
                started, ended, _ = self._channel.round_trip(ping, _WAKE_PATIENCE_SECONDS)
                self.lead_in_ms += (ended - started) / 1e6

    def _answers(self, calls: Sequence[Call], trips: Sequence[Trip | NoReplyError]) -> list[Answer]:
        """A reply that a block repeats is read once."""
        contents: dict[tuple[str | None, bytes], Content] = {}
        answers = []
        for call, trip in zip(calls, trips, strict=False):
            if isinstance(trip, NoReplyError):
                self._failure = self._with_last_words(str(trip))
                wall_ms = (trip.ended_ns - trip.started_ns) / 1e6
                answers.append(Answer(trip.outcome, self._failure, (), b"", wall_ms, trip.ended_ns))
                continue
            started, ended, message = trip
            key = (call.at.file if call.at else None, message)
            if key not in contents:
                contents[key] = self._read(call, message)
            answers.append(Answer(*contents[key], (ended - started) / 1e6, ended))
        return answers

    def _checked_request(self, call: Call) -> Request:
        try:
            return self._request(call)
        except (TypeError, ValueError):
            raise CellError(
                f"The arguments of {call.tool} cannot be written as JSON: {excerpt(ascii(call.arguments))}; "
                "use only text, finite numbers, true, false, null, lists and maps."
            ) from None

    def _again(self, request: Request, started: int, timeout: float) -> Trip:
        """One more round trip of a call that began at `started`."""
        if self._FOLLOW_UP_PAUSE_SECONDS:
            sleep(self._FOLLOW_UP_PAUSE_SECONDS)
        left = timeout - (perf_counter_ns() - started) / 1e9
        try:
            if left <= 0:
                raise NoReplyError("timeout", "", started, perf_counter_ns())
            _, ended, message = self._channel.round_trip(request, left)
        except NoReplyError as error:
            late = f"The server did not finish the call within {timeout:g} s."
            problem = late if error.outcome == "timeout" else str(error)
            raise NoReplyError(error.outcome, problem, started, error.ended_ns) from None
        return started, ended, message

    def wake(self) -> None:
        if not self.alive or self._ignored_wakes >= _IGNORED_WAKES or self._identity in _fragile:
            return
        self._channel.catch_up()
        deadline = monotonic() + _WAKE_BUDGET_SECONDS
        try:
            for done in range(_WAKE_TRIPS):
                started, ended, _ = self._channel.round_trip(self._ping(), _WAKE_PATIENCE_SECONDS)
                self._ignored_wakes = 0
                self._lead_in_trips = min(_LEAD_IN_TRIPS, _LEAD_IN_NS // max(ended - started, 1))
                if done and monotonic() > deadline:
                    break
        except NoReplyError as error:
            self._ignored_wakes += 1
            self._lead_in_trips = 0
            if error.outcome == "broken":
                _fragile.add(self._identity)
                self._failure = self._with_last_words(f"The session ended on a ping request. {error}")

    def _not_opened(self, error: NoReplyError) -> SessionError:
        message = self._with_last_words(f"No session could be opened. {error}")
        return SessionError(message, timed_out=error.outcome == "timeout")

    def _refused(self, refusal: str) -> SessionError:
        return SessionError(self._with_last_words(f"The server refused the session. {refusal}"))

    def _with_last_words(self, problem: str) -> str:
        words = self._channel.last_words()
        return encodable(f"{problem} Its last words: {words}" if words else problem)
