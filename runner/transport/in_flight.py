"""Keeps several calls in flight on one channel, from one thread."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter_ns
from typing import Generic

from runner.processes.tree import Pace
from runner.transport.channel import SILENCE_SECONDS, Channel, NoReplyError, Request, Trip, too_late


@dataclass
class _Call(Generic[Request]):
    place: int
    request: Request
    started_ns: int = 0
    deadline_ns: float = 0
    again_ns: float = 0  # When it is sent again, if its reply asked for that.


class Callers(Generic[Request]):
    """Each makes its next call when its last is answered, and that call's clock starts at the same moment."""

    def __init__(
        self,
        channel: Channel[Request],
        pace: Pace,
        follow_up: Callable[[int, bytes], Request | None],
        pause: float,
    ) -> None:
        """`follow_up` takes a call's place and its reply, and gives what must be sent after `pause` seconds."""
        self._channel, self._pace, self._follow_up, self._pause_ns = channel, pace, follow_up, pause * 1e9
        self._unsent: deque[_Call[Request]] = deque()
        self._sent: dict[int, _Call[Request]] = {}  # By the request's number, oldest first.
        self._paused: deque[_Call[Request]] = deque()
        self._ended: dict[int, Trip | NoReplyError] = {}
        self._limit_ns = 0.0

    def ask(self, requests: Sequence[Request]) -> list[Trip | NoReplyError]:
        """In the order of `requests`. After a timeout or the limit none is begun, but those in flight may finish."""
        self._unsent.extend(_Call(place, request) for place, request in enumerate(requests))
        began = perf_counter_ns()
        self._limit_ns = began + self._pace.limit * 1e9
        for _ in range(self._pace.in_flight):
            self._begin_next(began)
        try:
            while self._sent or self._paused:
                self._receive()
                self._keep_time()
        except NoReplyError as error:
            for call in (*self._sent.values(), *self._paused):
                self._ended[call.place] = NoReplyError("broken", str(error), call.started_ns, error.ended_ns)
        return [self._ended[place] for place in range(len(self._ended))]

    def _begin_next(self, now: int) -> None:
        if self._unsent and now <= self._limit_ns:
            call = self._unsent.popleft()
            call.started_ns, call.deadline_ns = now, now + self._pace.timeout * 1e9
            self._sent[self._channel.send(call.request)] = call

    def _receive(self) -> None:
        due = [call.deadline_ns for call in self._sent.values()] + [call.again_ns for call in self._paused]
        seconds = min(max(min(due) - perf_counter_ns(), 0) / 1e9, SILENCE_SECONDS)
        for number, (ended, message) in self._channel.receive(self._sent, seconds).items():
            call = self._sent.pop(number)
            if request := self._follow_up(call.place, message):
                call.request, call.again_ns = request, ended + self._pause_ns
                self._paused.append(call)
            else:
                self._ended[call.place] = call.started_ns, ended, message
                self._begin_next(ended)

    def _keep_time(self) -> None:
        now = perf_counter_ns()
        while self._paused and self._paused[0].again_ns <= now:
            call = self._paused.popleft()
            self._sent[self._channel.send(call.request)] = call
        for number in [number for number, call in self._sent.items() if call.deadline_ns <= now]:
            call = self._sent.pop(number)
            self._ended[call.place] = too_late(self._pace.timeout, call.started_ns, now)
            self._unsent.clear()
