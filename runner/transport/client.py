"""The MCP client: negotiation, blocks of timed calls, the wake-up and the tool list, over any channel."""

import gc
import itertools
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from time import monotonic, perf_counter_ns
from typing import Generic, Literal

from runner import __version__
from runner.errors import CellError
from runner.spec.text import Json
from runner.transport.calls import Answer, Call, SessionError, ToolList
from runner.transport.channel import Channel, NoReplyError, Request, Trip
from runner.transport.replies import Reply, encodable, excerpt, read_reply, respond, storable, text_blocks
from runner.transport.revisions import HANDSHAKE_REVISIONS, STATELESS_REVISIONS

_CLIENT_INFO = {"name": "bench-run", "version": __version__}
_META = "io.modelcontextprotocol/"
_LIST_SECONDS = 3.0
_MOST_PAGES = 1000
_WAKE_TRIPS = 20
_WAKE_BUDGET_SECONDS = 0.002
_WAKE_PATIENCE_SECONDS = 0.1
_IGNORED_WAKES = 3

# Servers that died on a wake-up. Their later sessions go without one.
_fragile: set[Hashable] = set()


class Client(Generic[Request]):
    def __init__(self, channel: Channel[Request], *, root: Path, identity: Hashable) -> None:
        self.started_ns = channel.started_ns
        self.protocol = ""
        self.instructions = ""
        self._channel = channel
        self._root = root
        self._identity = identity
        self._numbers = itertools.count(1)
        self._envelope: dict[str, Json] = {}  # What the stateless revision adds to every request.
        self._failure = ""
        self._ignored_wakes = 0

    @property
    def alive(self) -> bool:
        return not self._failure and self._channel.is_open()

    def stderr_tail(self) -> str:
        return self._channel.stderr_tail()

    def close(self) -> None:
        self._failure = self._failure or "The session is closed."
        self._channel.close()

    def negotiate(self, forced: str | None, timeout: float) -> None:
        deadline = monotonic() + timeout
        try:
            if forced in STATELESS_REVISIONS:
                refusal = self._discover(forced, timeout)
            else:
                refusal = self._initialize(forced, timeout)
                if refusal and not forced:
                    refusal = self._fall_back(refusal, deadline - monotonic())
        except NoReplyError as error:
            message = self._with_last_words(f"No session could be opened. {error}")
            raise SessionError(message, timed_out=error.outcome == "timeout") from None
        if refusal:
            raise SessionError(self._with_last_words(f"The server refused the session. {refusal}"))

    def _initialize(self, forced: str | None, timeout: float) -> str:
        offer = forced or HANDSHAKE_REVISIONS[-1]
        params = {"protocolVersion": offer, "capabilities": {}, "clientInfo": _CLIENT_INFO}
        reply = self._ask("initialize", params, timeout)
        if reply.problem:
            return reply.problem
        chosen = excerpt(str(reply.result.get("protocolVersion") or offer))
        if forced and chosen != forced:
            return f"It speaks revision {chosen}, not {forced}; change or remove the server's protocol."
        self.protocol, self.instructions = chosen, _instructions(reply)
        self._channel.use_revision(chosen)
        self._channel.notify("notifications/initialized")
        return ""

    def _fall_back(self, refusal: str, timeout: float) -> str:
        """The first refusal is the one to show. The server that gave it is up, so the wait is short."""
        try:
            return self._discover(STATELESS_REVISIONS[-1], min(timeout, _LIST_SECONDS)) and refusal
        except NoReplyError:
            return refusal

    def _discover(self, revision: str, timeout: float) -> str:
        self._envelope = {
            "_meta": {
                f"{_META}protocolVersion": revision,
                f"{_META}clientInfo": _CLIENT_INFO,
                f"{_META}clientCapabilities": {},
            }
        }
        self._channel.use_revision(revision)
        reply = self._ask("server/discover", {}, timeout)
        offered = reply.result.get("supportedVersions")
        if not isinstance(offered, list) or revision not in offered:
            said = reply.problem or excerpt(f"It offers {offered}.")
            return f"It does not speak revision {revision}; change or remove the server's protocol. {said}"
        self.protocol, self.instructions = revision, _instructions(reply)
        return ""

    def call_block(self, calls: Sequence[Call], *, timeout: float, budget: float) -> list[Answer]:
        if self._failure:
            return [Answer("broken", self._failure, (), b"", 0.0, perf_counter_ns())]
        trips: list[Trip] = []
        failure = None
        collecting = gc.isenabled()
        gc.disable()
        try:
            requests = [self._prepare_call(call) for call in calls]
            self._channel.catch_up()
            round_trip, stateless = self._channel.round_trip, bool(self._envelope)
            stop_ns = perf_counter_ns() + budget * 1e9
            for call, request in zip(calls, requests, strict=True):
                trip = round_trip(request, timeout)
                if stateless and b"input_required" in trip[2]:
                    trip = self._supply_input(call, trip, timeout)
                trips.append(trip)
                if trip[1] >= stop_ns:
                    break
        except NoReplyError as error:
            failure = error
        finally:
            if collecting:
                gc.enable()
        answers = _read_answers(trips)
        if failure:
            self._failure = self._with_last_words(str(failure))
            wall_ms = (failure.ended_ns - failure.started_ns) / 1e6
            answers.append(Answer(failure.outcome, self._failure, (), b"", wall_ms, failure.ended_ns))
        return answers

    def _prepare_call(self, call: Call, **extra: Json) -> Request:
        try:
            return self._prepare("tools/call", {"name": call.tool, "arguments": call.arguments, **extra})
        except (TypeError, ValueError):
            raise CellError(
                f"The arguments of {call.tool} cannot be written as JSON: {excerpt(ascii(call.arguments))}; "
                "use only text, finite numbers, true, false, null, lists and maps."
            ) from None

    def _supply_input(self, call: Call, trip: Trip, timeout: float) -> Trip:
        """A stateless server puts its requests in a result and is called again. All of that is one call."""
        started, ended, line = trip
        while (result := read_reply(line).result).get("resultType") == "input_required":
            wanted = result.get("inputRequests") or {}
            if not isinstance(wanted, dict) or not all(isinstance(item, dict) for item in wanted.values()):
                break
            given = {
                key: respond(item.get("method"), self._root).get("result") for key, item in wanted.items()
            }
            if None in given.values():
                break
            extra = {"inputResponses": given or None, "requestState": result.get("requestState")}
            again = self._prepare_call(
                call, **{key: value for key, value in extra.items() if value is not None}
            )
            left = timeout - (perf_counter_ns() - started) / 1e9
            try:
                if left <= 0:
                    raise NoReplyError("timeout", "", started, perf_counter_ns())
                _, ended, line = self._channel.round_trip(again, left)
            except NoReplyError as error:
                late = f"The server did not finish the call within {timeout:g} s."
                problem = late if error.outcome == "timeout" else str(error)
                raise NoReplyError(error.outcome, problem, started, error.ended_ns) from None
        return started, ended, line

    def wake(self) -> None:
        if not self.alive or self._ignored_wakes >= _IGNORED_WAKES or self._identity in _fragile:
            return
        method = "server/discover" if self._envelope else "ping"  # The stateless revision has no ping.
        self._channel.catch_up()
        deadline = monotonic() + _WAKE_BUDGET_SECONDS
        try:
            for done in range(_WAKE_TRIPS):
                self._channel.round_trip(self._prepare(method, {}), _WAKE_PATIENCE_SECONDS)
                self._ignored_wakes = 0
                if done and monotonic() > deadline:
                    break
        except NoReplyError as error:
            self._ignored_wakes += 1
            if error.outcome == "broken":
                _fragile.add(self._identity)
                self._failure = self._with_last_words(f"The session ended on a {method} request. {error}")

    def list_tools(self, timeout: float) -> ToolList:
        tools: dict[str, Mapping[str, Json]] = {}
        try:
            problem = self._failure or self._read_pages(tools, min(timeout, _LIST_SECONDS))
        except NoReplyError as error:
            problem = self._with_last_words(str(error))
            if error.outcome == "broken":
                self._failure = problem
        listed = tuple(map(storable, tools.values()))
        self._channel.use_tools(listed)
        return ToolList(listed, problem or None)

    def _read_pages(self, tools: dict[str, Mapping[str, Json]], timeout: float) -> str:
        deadline = monotonic() + timeout
        cursors: list[str] = []
        problem = ""
        while len(cursors) < _MOST_PAGES and monotonic() < deadline:
            reply = self._ask("tools/list", {"cursor": cursors[-1]} if cursors else {}, timeout)
            page, cursor = reply.result.get("tools"), reply.result.get("nextCursor")
            if not isinstance(page, list):
                return reply.problem or "The reply holds no list of tools."
            for tool in page:
                if isinstance(tool, dict) and isinstance(tool.get("name"), str):
                    tools.setdefault(tool["name"], tool)
                else:
                    problem = "Some entries of the tool list have no name."
            if not isinstance(cursor, str):  # An empty string is a cursor like any other.
                return problem
            if cursor in cursors:
                return "The tool list never ends: it repeats a cursor."
            cursors.append(cursor)
        return f"The tool list had not ended after {len(cursors)} pages."

    def _prepare(self, method: str, params: Mapping[str, Json]) -> Request:
        return self._channel.prepare(next(self._numbers), method, {**params, **self._envelope})

    def _ask(self, method: str, params: Mapping[str, Json], timeout: float) -> Reply:
        return read_reply(self._channel.round_trip(self._prepare(method, params), timeout)[2])

    def _with_last_words(self, problem: str) -> str:
        words = self._channel.last_words()
        return encodable(f"{problem} Its last words: {words}" if words else problem)


def _instructions(reply: Reply) -> str:
    text = reply.result.get("instructions")
    return encodable(text.strip()) if isinstance(text, str) else ""


def _read_answers(trips: Sequence[Trip]) -> list[Answer]:
    contents = {line: _read_content(line) for line in {trip[2] for trip in trips}}
    return [Answer(*contents[line], (ended - started) / 1e6, ended) for started, ended, line in trips]


def _read_content(line: bytes) -> tuple[Literal["ok", "error"], str, tuple[str, ...], bytes]:
    reply = read_reply(line)
    blocks, problem = text_blocks(reply.result), reply.problem
    if reply.result.get("isError"):
        problem = excerpt("\n".join(blocks)) or "The tool reported an error, with no text."
    elif reply.result.get("resultType") == "input_required":
        problem = "The tool asks for input that a benchmark cannot give, such as a model's reply."
    return "error" if problem else "ok", problem, blocks, reply.raw
